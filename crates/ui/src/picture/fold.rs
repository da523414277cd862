//! A proved loop: its path ends in the invariant, and an arrow leads from there back to the loop's head.

use super::glyph::{LEGIBLE, TEXT_SIZE};
use super::layout::ROW;
use super::mark::arrowhead;
use super::{Face, Figure, Glyph, Ink, Item, Lens, Mark, Pen, Point, Rect};
use crate::text::shortened;

/// The characters in a line of the label, and its lines.
const COLUMNS: usize = 26;
const LINES: usize = 4;
const LEADING: f64 = 18.0;
const HEIGHT: f64 = 28.0;
/// From the arrow to what it goes round.
pub(super) const CLEARANCE: f64 = 18.0;

/// The invariant in a few short lines. They break between its parts if they can.
pub(super) fn label(invariant: &str) -> String {
    let text = match invariant {
        "1" => "/* any state */",
        _ if invariant.starts_with("1 /*") => &invariant[2..],
        _ => invariant,
    };
    let text = text.replace("__CPROVER_loop_", "");
    let (mut lines, length) = (Vec::<String>::new(), |it: &str| it.trim_end().chars().count());
    for part in text.split_inclusive(" && ") {
        let mut depth = 0;
        let is_gap = |character| {
            depth += i32::from(character == '[') - i32::from(character == ']');
            character == ' ' && depth == 0
        };
        let claim = part.split("/*").next().unwrap_or(part);
        for (index, word) in part.split_inclusive(is_gap).enumerate() {
            let needed = length(if index == 0 { claim } else { word });
            let goes_on = |line: &str| match word.trim_end() {
                "&&" | "*/" => true,
                "/*" => false,
                _ => line.chars().count() + needed <= COLUMNS,
            };
            match lines.last_mut() {
                Some(line) if goes_on(line) => *line += word,
                _ => lines.push(word.to_owned()),
            }
        }
    }
    if lines.len() > LINES {
        lines[LINES - 1] += "…";
    }
    let lines = lines.iter().take(LINES).map(|line| shortened(line.trim_end(), COLUMNS + 5));
    lines.collect::<Vec<_>>().join("\n")
}

/// The rows that a label takes below its own, even in a tree that is squeezed.
pub(super) fn rows_below(item: &Item) -> usize {
    if item.glyph != Glyph::Fold || item.caption.is_empty() {
        return 0;
    }
    (extra_height(item) / (ROW * (LEGIBLE + 1.0) / 2.0)).ceil() as usize + 1
}

fn extra_height(item: &Item) -> f64 {
    item.caption.matches('\n').count() as f64 * LEADING
}

/// A labelled fold in a pane. The label keeps its size however small the tree is, since it is what the tree says.
pub(super) struct Label<'a> {
    item: &'a Item,
    at: Point,
    zoom: f64,
}

impl<'a> Label<'a> {
    pub(super) fn new(item: &'a Item, mut at: Point, lens: &Lens) -> Self {
        let zoom = lens.text_zoom();
        // It is not to reach over the edge of the pane.
        let margin = item.glyph.width(&item.caption) / 2.0 * zoom + 4.0;
        if (0.0..lens.size.x).contains(&at.x) && lens.size.x > 2.0 * margin {
            at.x = at.x.clamp(margin, lens.size.x - margin);
        }
        Self { item, at, zoom }
    }

    fn frame(&self) -> Rect {
        let size = Point::new(self.item.glyph.width(&self.item.caption), HEIGHT);
        let first = Rect::around(self.at, size * self.zoom);
        Rect { max: first.max + Point::new(0.0, extra_height(self.item) * self.zoom), ..first }
    }

    /// `gap` is how far the head reaches to its sides.
    pub(super) fn draw_arrow(&self, lane: f64, head: Point, gap: f64, pen: Pen, marks: &mut Vec<Mark>) {
        let (frame, out) = (self.frame(), self.item.lane.signum());
        let (tip, least) = (head + Point::new(out * gap, 0.0), CLEARANCE * self.zoom * 0.8);
        let (edge, outermost) = (if out < 0.0 { frame.min.x } else { frame.max.x }, |a: f64, b: f64| {
            out * (out * a).max(out * b)
        });
        let mut lane = outermost(lane, tip.x + out * 1.5 * least);
        // It leaves by the top of the label if that reaches as far as the lane, and else by its side.
        let mut from = Point::new(lane, frame.min.y);
        if out * (edge - lane) < least * 0.5 {
            (from, lane) = (Point::new(edge, frame.center().y), outermost(lane, edge + out * least));
        }
        let end = tip + Point::new(out * 6.0 * self.zoom, 0.0);
        let height = ((from.y - tip.y) / 2.0).max(0.0);
        let [low, high] = [from, end].map(|it| (lane - it.x).abs().min(height).min(50.0 * self.zoom));
        let (foot, top) = (Point::new(lane, from.y), Point::new(lane, tip.y));
        let (before, after) = (foot - Point::new(out * low, 0.0), top - Point::new(out * high, 0.0));
        let (rise, crest) = (foot - Point::new(0.0, low), top + Point::new(0.0, high));
        let bend =
            |from: Point, corner, to: Point| [from.towards(corner, 0.55), to.towards(corner, 0.55), to];
        let legs = [
            [from, before, before],
            bend(before, foot, rise),
            [rise, crest, crest],
            bend(crest, top, after),
            [after, end, end],
        ];
        marks.push(pen.draw(Figure::Curve([from].into_iter().chain(legs.into_iter().flatten()).collect())));
        marks.push(Pen::fill(Ink::Fold).faded(pen.alpha).draw(arrowhead(tip, top, 13.0 * self.zoom)));
    }

    pub(super) fn draw(&self, alpha: f64, marks: &mut Vec<Mark>) {
        let pen = Pen::stroke(Ink::Fold, 2.0 * self.zoom).filled(Ink::FoldWash).faded(alpha);
        marks.push(pen.draw(Figure::Box { rect: self.frame(), radius: 8.0 * self.zoom }));
        for (index, line) in self.item.caption.lines().enumerate() {
            let (at, size) =
                (self.at + Point::new(0.0, index as f64 * LEADING * self.zoom), TEXT_SIZE * self.zoom);
            marks.push(Mark::Text {
                text: line.to_owned(),
                at,
                size,
                face: Face::Code,
                ink: Ink::Fold,
                alpha,
            });
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_label_breaks_between_the_parts_and_ends_after_four_lines() {
        assert_eq!(label("hour >= 0 && hour <= 11"), "hour >= 0 && hour <= 11");
        assert_eq!(
            label("jug >= 0 && pot >= 0 && (long)jug + pot == cups"),
            "jug >= 0 && pot >= 0 &&\n(long)jug + pot == cups"
        );
        assert_eq!(label("n <= __CPROVER_loop_entry(n)"), "n <= entry(n)");
        assert_eq!(label("1"), "/* any state */");
        assert_eq!(label("1 /* s ends */"), "/* s ends */");
        assert_eq!(
            label("i >= 0 && i <= n /* a[0] to a[i - 1] are initialised */"),
            "i >= 0 && i <= n\n/* a[0] to a[i - 1] are\ninitialised */"
        );
        assert_eq!(label("1 <= i"), "1 <= i");
        let long = label(&["counter <= limit_of_it"; 9].join(" && "));
        assert!(long.lines().count() == 4 && long.ends_with("&& …"), "{long}");
    }
}
