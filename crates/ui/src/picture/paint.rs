//! Draws one frame of the tree.

use pathfold_wire::Decision;
use rustc_hash::FxHashSet;

use super::geometry::curve_up_to;
use super::glyph::{Stamp, TEXT_SIZE};
use super::mark::arrowhead;
use super::motion::Sprite;
use super::{Face, Figure, Glyph, Ink, Lens, Mark, Motion, Pen, Point, Rect};

/// Below this zoom, glyphs are dots.
const DETAIL: f64 = 0.28;
/// Below this one there is no text.
const LEGIBLE: f64 = 0.38;
/// More sprites than this in flight at once are drawn as threads alone.
const CROWD: usize = 400;
/// How far above its item a label stands.
const LABEL_RISE: f64 = 27.0;

/// What stands out, as indices of the scene's items.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Emphasis {
    /// The items of the place that is pointed at, in any pane.
    pub linked: FxHashSet<usize>,
    /// The items whose edges pass that place, or carry the user's own input.
    pub traced: FxHashSet<usize>,
    /// Whether the cursor's path leads to a fault.
    pub is_faulty: bool,
}

pub fn paint_tree(motion: &Motion, lens: &Lens, emphasis: &Emphasis) -> Vec<Mark> {
    let sprites = &motion.sprites;
    let mut painter = Painter { sprites, lens, zoom: lens.zoom(), marks: Vec::new() };
    let is_crowded = sprites.iter().filter(|sprite| sprite.is_in_flight()).count() > CROWD;
    let (crowd, rest): (Vec<_>, Vec<_>) =
        sprites.iter().partition(|sprite| is_crowded && sprite.is_in_flight());
    painter.crowd(&crowd);
    emphasis.traced.iter().for_each(|&index| painter.trace(&sprites[index]));
    rest.iter().for_each(|sprite| painter.edge(sprite));
    rest.iter().filter(|sprite| sprite.item.glyph == Glyph::Merged).for_each(|sprite| painter.link(sprite));
    let (ink, wash) =
        if emphasis.is_faulty { (Ink::Fault, Ink::FaultWash) } else { (Ink::Now, Ink::NowWash) };
    let cursor = painter.trail(motion, ink);
    for &index in &emphasis.linked {
        painter.halo(painter.at(&sprites[index]), Ink::Link, Ink::LinkWash);
    }
    if painter.zoom >= LEGIBLE {
        rest.iter().rev().for_each(|sprite| painter.label(sprite));
    }
    if let Some(at) = cursor {
        painter.halo(at, ink, wash);
    }
    // What is leaving comes last among the sprites, and slides in under what stays.
    rest.iter().rev().for_each(|sprite| painter.glyph(sprite));
    painter.marks
}

struct Painter<'a> {
    sprites: &'a [Sprite],
    lens: &'a Lens,
    zoom: f64,
    marks: Vec<Mark>,
}

impl Painter<'_> {
    fn at(&self, sprite: &Sprite) -> Point {
        self.lens.project(sprite.at())
    }

    fn width(&self, natural: f64) -> f64 {
        natural * self.zoom.max(0.55)
    }

    /// From 0 to 1 as text becomes large enough to show.
    fn legibility(&self) -> f64 {
        ((self.zoom - LEGIBLE) * 30.0).clamp(0.0, 1.0)
    }

    /// An edge bends over to its item's column, and has got there where its label stands.
    fn curve(&self, sprite: &Sprite) -> Option<[Point; 4]> {
        let parent = &self.sprites[sprite.item.parent?];
        let mut from = self.at(parent);
        if let (Glyph::Merged, Some(&twin)) = (parent.item.glyph, parent.item.links.first()) {
            // The top of a folding ghost rides along the link.
            from =
                curve_up_to(self.swing(from, self.at(&self.sprites[twin]), 0.0), 1.0 - sprite.unfolded())[3];
        }
        let to = self.at(sprite);
        let bend = if sprite.item.label.is_empty() { 0.0 } else { self.legibility() };
        let level = |fraction: f64| from.y + (to.y - from.y) * fraction;
        Some([
            from,
            Point::new(from.x, level(0.5 - 0.12 * bend)),
            Point::new(to.x, level(0.5 - 0.5 * bend)),
            to,
        ])
    }

    /// The curves that lead into an item: from its parent, or from the arms that it combines.
    fn curves(&self, sprite: &Sprite) -> Vec<Vec<Point>> {
        if !matches!(sprite.item.decision, Some(Decision::Both(_))) || sprite.item.links.is_empty() {
            return self.curve(sprite).into_iter().map(Vec::from).collect();
        }
        let to = self.at(sprite);
        let arm = |&arm: &usize| {
            let from = self.at(&self.sprites[arm]);
            let turn =
                Point::new(from.x, from.y.max(self.lens.project(sprite.at() - Point::new(0.0, 40.0)).y));
            let middle = (turn.y + to.y) / 2.0;
            vec![
                from,
                from,
                turn,
                turn,
                Point::new(from.x, middle),
                Point::new(to.x, middle - 6.0 * self.zoom),
                to,
            ]
        };
        sprite.item.links.iter().map(arm).collect()
    }

    fn stroke(&mut self, sprite: &Sprite, pen: Pen) {
        for curve in self.curves(sprite) {
            if self.lens.sees(curve[0], curve[curve.len() - 1], 8.0) {
                self.marks.push(pen.faded(sprite.alpha()).draw(Figure::Curve(curve)));
            }
        }
    }

    fn edge(&mut self, sprite: &Sprite) {
        let item = &sprite.item;
        let is_detailed = self.zoom >= DETAIL;
        let pen = match item.glyph {
            _ if is_ghostly(sprite) => {
                Pen::stroke(Ink::Fold, self.width(1.5)).dashed(is_detailed).faded(0.65)
            }
            Glyph::Combined => Pen::stroke(Ink::Fold, self.width(2.0)),
            Glyph::Fault => Pen::stroke(Ink::Fault, self.width(1.8)),
            Glyph::Bud | Glyph::Infeasible | Glyph::Undecided | Glyph::Question => {
                Pen::stroke(Ink::Line, self.width(1.4)).dashed(is_detailed)
            }
            _ => Pen::stroke(Ink::Line, self.width(1.8)),
        };
        self.stroke(sprite, pen);
    }

    /// Threads in a few shades, which a canvas can draw together. Those that coincide are drawn once.
    fn crowd(&mut self, crowd: &[&Sprite]) {
        const SHADES: f64 = 6.0;
        let mut threads: Vec<_> = crowd.iter().filter_map(|&it| Some((it, self.curve(it)?))).collect();
        let mut drawn = FxHashSet::default();
        threads.retain(|(_, [from, _, _, to])| {
            self.lens.sees(*from, *to, 1.0)
                && drawn.insert([from.x, from.y, to.x, to.y].map(|it| (it / 2.0) as i32))
        });
        for (sprite, curve) in threads {
            let pen = Pen::stroke(if is_ghostly(sprite) { Ink::Fold } else { Ink::Line }, 0.9);
            self.marks.push(
                pen.faded((sprite.alpha() * SHADES).round() / SHADES * 0.8).draw(Figure::Curve(curve.into())),
            );
        }
    }

    fn trace(&mut self, sprite: &Sprite) {
        self.stroke(sprite, Pen::stroke(Ink::LinkWash, self.width(12.0)));
        self.stroke(sprite, Pen::stroke(Ink::Link, self.width(4.0)));
    }

    /// The curve from a merged node to `gap` short of its twin.
    fn swing(&self, from: Point, twin: Point, gap: f64) -> [Point; 4] {
        let span = twin - from;
        let dip = (span.x.abs() * 0.22 + 12.0 * self.zoom).min(70.0 * self.zoom.max(0.4));
        let control = Point::new(twin.x - span.x * 0.3, twin.y + dip);
        [from, from + Point::new(span.x * 0.2, dip), control, twin + (control - twin).unit() * gap]
    }

    fn link(&mut self, sprite: &Sprite) {
        let Some(&twin) = sprite.item.links.first() else { return };
        let (from, twin) = (self.at(sprite), self.at(&self.sprites[twin]));
        if !self.lens.sees(from, twin, 100.0) {
            return;
        }
        let curve = curve_up_to(self.swing(from, twin, 12.0 * self.zoom), sprite.link_progress());
        let alpha = sprite.alpha() * if self.zoom < DETAIL { 0.55 } else { 1.0 };
        if self.zoom >= DETAIL {
            let tip = curve[3] + (curve[3] - curve[2]).unit() * (2.0 * self.zoom);
            self.marks.push(Pen::fill(Ink::Fold).faded(alpha).draw(arrowhead(
                tip,
                curve_up_to(curve, 0.9)[3],
                10.0 * self.zoom,
            )));
        }
        self.marks
            .push(Pen::stroke(Ink::Fold, self.width(2.0)).faded(alpha).draw(Figure::Curve(curve.into())));
    }

    /// Draws the current path as far as the cursor has come, and returns where that is.
    fn trail(&mut self, motion: &Motion, ink: Ink) -> Option<Point> {
        let pen = Pen::stroke(ink, self.width(3.6));
        let cursor = &motion.cursor;
        let mut tip = self.at(&self.sprites[*cursor.trail.first()?]);
        for (edge, &index) in cursor.trail[1..].iter().enumerate() {
            let (sprite, part) = (&self.sprites[index], (cursor.progress.value - edge as f64).min(1.0));
            if part <= 0.0 {
                break;
            } else if sprite.item.glyph == Glyph::Combined {
                self.region(sprite, pen.faded(part));
                tip = tip.towards(self.at(sprite), part);
            } else if let Some(curve) = self.curve(sprite).map(|curve| curve_up_to(curve, part)) {
                tip = curve[3];
                self.marks.push(pen.draw(Figure::Curve(curve.into())));
            }
        }
        Some(tip)
    }

    /// The path has come down all the arms of a combined item.
    fn region(&mut self, combined: &Sprite, pen: Pen) {
        let sprites = self.sprites;
        let (mut pending, mut drawn) = (combined.item.links.clone(), FxHashSet::default());
        self.stroke(combined, pen);
        while let Some(index) = pending.pop() {
            if Some(index) != combined.item.parent && drawn.insert(index) {
                let sprite = &sprites[index];
                self.stroke(sprite, pen);
                pending.extend(sprite.item.parent.iter().chain(&sprite.item.links));
            }
        }
    }

    fn halo(&mut self, center: Point, ink: Ink, wash: Ink) {
        let radius = 14.0 * self.zoom.max(0.45);
        self.marks
            .push(Pen::stroke(ink, self.width(1.6)).filled(wash).draw(Figure::Circle { center, radius }));
    }

    fn label(&mut self, sprite: &Sprite) {
        let item = &sprite.item;
        let rise = if item.glyph == Glyph::Infeasible { 19.0 } else { LABEL_RISE };
        let at = self.at(sprite) - Point::new(0.0, rise * self.zoom);
        if item.label.is_empty() || !self.lens.sees(at, at, 200.0) {
            return;
        }
        let size = TEXT_SIZE * self.zoom;
        let alpha = sprite.alpha() * self.legibility() * sprite.unfolded().powi(12);
        let rect = Rect::around(at, Point::new(Face::Code.width(&item.label, size) + size * 0.4, size * 1.3));
        self.marks.push(Pen::fill(Ink::Paper).faded(alpha).draw(Figure::Box { rect, radius: size * 0.3 }));
        let ink = match item.glyph {
            _ if is_ghostly(sprite) => Ink::Fold,
            Glyph::Bud | Glyph::Infeasible | Glyph::Undecided => Ink::Muted,
            Glyph::Fault if item.is_aside => Ink::Fault,
            _ => Ink::Text,
        };
        let alpha = alpha * if is_ghostly(sprite) { 0.75 } else { 1.0 };
        self.marks.push(Mark::Text { text: item.label.clone(), at, size, face: Face::Code, ink, alpha });
        if item.glyph == Glyph::Infeasible {
            let strike = vec![Point::new(rect.min.x, at.y), Point::new(rect.max.x, at.y)];
            self.marks.push(Pen::stroke(ink, self.zoom).faded(alpha * 0.7).draw(Figure::Line(strike)));
        }
    }

    fn glyph(&mut self, sprite: &Sprite) {
        let (item, at, is_ghost) = (&sprite.item, self.at(sprite), is_ghostly(sprite));
        if !self.lens.sees(at, at, 200.0) {
            return;
        }
        if let Some(pulse) = sprite.pulse() {
            let radius = (9.0 + 26.0 * (1.0 - (1.0 - pulse).powi(3))) * self.zoom.max(0.4);
            let pen = Pen::stroke(Ink::Fold, self.width(2.5)).faded((1.0 - pulse).powi(2));
            self.marks.push(pen.draw(Figure::Circle { center: at, radius }));
        }
        let ink = if is_ghost { Ink::Fold } else { item.glyph.ink() };
        let stamp = Stamp {
            at,
            zoom: self.zoom,
            ink,
            alpha: sprite.alpha() * if is_ghost { 0.8 } else { 1.0 },
            is_ghost,
        };
        if self.zoom < DETAIL {
            return stamp.draw_small(item.glyph, &mut self.marks);
        }
        stamp.draw(item.glyph, &item.caption, &mut self.marks);
        if !item.caption.is_empty() && self.zoom >= LEGIBLE {
            let at = at + Point::new(0.0, if item.glyph.holds_caption() { 0.0 } else { 24.0 * self.zoom });
            let (size, face) = (TEXT_SIZE * self.zoom, item.glyph.caption_face());
            self.marks.push(Mark::Text {
                text: item.caption.clone(),
                at,
                size,
                face,
                ink,
                alpha: stamp.alpha,
            });
        }
    }
}

fn is_ghostly(sprite: &Sprite) -> bool {
    sprite.item.is_ghost || sprite.is_folding()
}
