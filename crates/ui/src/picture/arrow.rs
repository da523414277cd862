//! The arrow from a merged path to its twin.

use super::geometry::curve_up_to;
use super::mark::arrowhead;
use super::{Figure, Item, Mark, Pen, Point, Rect};

/// A longer arrow would cross other branches, so it is a stub until it is pointed at.
const LONG: f64 = 240.0;
const STUB: f64 = 28.0;

pub(super) fn is_long(from: Point, twin: Point) -> bool {
    (twin - from).length() > LONG
}

/// The curve from a merged node to `gap` short of its twin.
pub(super) fn swing(from: Point, twin: Point, gap: f64, zoom: f64, flank: Option<f64>) -> [Point; 4] {
    let span = twin - from;
    let dip = (span.x.abs() * 0.22 + 12.0 * zoom).min(70.0 * zoom.max(0.4));
    // A steep arrow bows out to the side, clear of the path that it runs along.
    let bow =
        (span.y.abs() - span.x.abs()).clamp(0.0, 110.0 * zoom) * 0.45 * flank.unwrap_or(-span.x.signum());
    let control = Point::new(twin.x - span.x * 0.3 + bow, twin.y + dip);
    [from, from + Point::new(span.x * 0.2 + bow, dip), control, twin + (control - twin).unit() * gap]
}

/// A short hook that points the way to the twin.
pub(super) fn stub(from: Point, twin: Point, zoom: f64) -> [Point; 4] {
    let (way, length) = ((twin - from).unit(), STUB * zoom);
    let tip = from + Point::new(length * 0.85 * way.x.signum(), length * (0.3 + 0.35 * way.y));
    [
        from,
        from + Point::new(0.0, length * 0.5),
        tip - Point::new(way.x.signum(), way.y).unit() * (length * 0.4),
        tip,
    ]
}

/// What the arrow takes up at its natural size.
pub(super) fn bounds(item: &Item, twin: Point) -> Rect {
    let from = item.at;
    let places = [0.25, 0.5, 0.75].map(|part| curve_up_to(swing(from, twin, 0.0, 1.0, item.flank), part)[3]);
    places.iter().fold(Rect::around(from, Point::default()), |all, &at| {
        all.union(Rect::around(at, Point::new(8.0, 8.0)))
    })
}

/// Without a head if that has no size.
pub(super) fn draw(curve: [Point; 4], pen: Pen, head: f64, marks: &mut Vec<Mark>) {
    if let Some(ink) = pen.stroke.filter(|_| head > 0.0) {
        let tip = curve[3] + (curve[3] - curve[2]).unit() * (head * 0.2);
        marks.push(Pen::fill(ink).faded(pen.alpha).draw(arrowhead(tip, curve_up_to(curve, 0.9)[3], head)));
    }
    marks.push(pen.draw(Figure::Curve(curve.into())));
}
