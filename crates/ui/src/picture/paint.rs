//! Draws one frame of the tree.

use pathfold_wire::Decision;
use rustc_hash::FxHashSet;

use super::arrow;
use super::fold::Label;
use super::geometry::curve_up_to;
use super::glyph::{CHEVRON, LEGIBLE, Stamp, TEXT_SIZE};
use super::layout::{BESIDE, is_boxed};
use super::mark::badge;
use super::motion::Sprite;
use super::{Face, Figure, Glyph, Ink, Lens, Mark, Motion, Pen, Point, Rect};
use crate::run::Contents;

/// Below this zoom, glyphs are dots.
const DETAIL: f64 = 0.28;
/// The zoom up to which a glyph grows where the tree around it is smaller.
const ROOMY: f64 = 0.7;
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
    /// The items that are pointed at or current. Their arrows show whole.
    pub attended: [Option<usize>; 2],
    /// Whether nothing can be pointed at, as on paper, so that no arrow may be a stub.
    pub is_print: bool,
}

impl Emphasis {
    /// How many arrows are stubs.
    pub fn stubs(&self, motion: &Motion) -> usize {
        (0..motion.scene.items.len()).filter(|&index| self.is_remote(&motion.sprites, index)).count()
    }

    /// Whether a sprite has an arrow that is long or ends in something closed, with neither end attended to.
    fn is_remote(&self, sprites: &[Sprite], index: usize) -> bool {
        let item = &sprites[index].item;
        let Some(&twin) = item.links.first().filter(|_| item.glyph == Glyph::Merged) else { return false };
        (arrow::is_long(item.at, sprites[twin].item.at) || sprites[twin].item.hides.is_some())
            && !self.attended.contains(&Some(index))
            && !self.attended.contains(&Some(twin))
    }
}

pub fn paint_tree(motion: &Motion, lens: &Lens, emphasis: &Emphasis) -> Vec<Mark> {
    let sprites = &motion.sprites;
    let mut painter = Painter { sprites, lens, zoom: lens.zoom(), marks: Vec::new() };
    let is_crowded = sprites.iter().filter(|sprite| sprite.is_in_flight()).count() > CROWD;
    let (crowd, rest): (Vec<_>, Vec<_>) =
        sprites.iter().partition(|sprite| is_crowded && sprite.is_in_flight());
    painter.crowd(&crowd);
    let (ink, wash) =
        if emphasis.is_faulty { (Ink::Fault, Ink::FaultWash) } else { (Ink::Now, Ink::NowWash) };
    // Edges that have the colours of threads keep them, and the current path glows behind.
    let has_threads = rest.iter().any(|sprite| !sprite.item.threads.is_empty());
    let glow = has_threads.then(|| painter.trail(motion, wash, 15.0));
    emphasis.traced.iter().for_each(|&index| painter.trace(&sprites[index]));
    rest.iter().for_each(|sprite| painter.edge(sprite));
    for (index, sprite) in sprites.iter().enumerate().filter(|(_, it)| it.item.glyph == Glyph::Merged) {
        painter.link(sprite, emphasis.is_remote(sprites, index), emphasis.is_print);
    }
    let cursor = glow.unwrap_or_else(|| painter.trail(motion, ink, 3.6));
    for &index in &emphasis.linked {
        painter.halo(painter.at(&sprites[index]), Ink::Link, Ink::LinkWash);
    }
    rest.iter().rev().for_each(|sprite| painter.label(sprite));
    if let Some(at) = cursor {
        painter.halo(at, ink, wash);
    }
    // What is leaving comes last among the sprites, and slides in under what stays.
    let is_labelled_fold = |sprite: &Sprite| sprite.item.glyph == Glyph::Fold && is_boxed(&sprite.item);
    rest.iter().rev().filter(|it| !is_labelled_fold(it)).for_each(|sprite| painter.glyph(sprite));
    rest.iter().rev().filter(|it| is_labelled_fold(it)).for_each(|sprite| painter.fold(sprite));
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

    /// From 0 to 1 as a text gets the room to show.
    fn legibility(&self, crowding: f64) -> f64 {
        let Point { x, y } = self.lens.scale;
        let slack = (x / self.lens.text_zoom() - crowding).min(y - LEGIBLE);
        (1.0 + slack * 50.0 / crowding.clamp(0.01, 1.0)).clamp(0.0, 1.0)
    }

    /// An edge bends over to its item's column, and has got there where its label stands.
    fn curve(&self, sprite: &Sprite) -> Option<[Point; 4]> {
        let parent = &self.sprites[sprite.item.parent?];
        let mut from = self.at(parent);
        if let (Glyph::Merged, Some(&twin)) = (parent.item.glyph, parent.item.links.first()) {
            // The top of a folding ghost rides along the link.
            let link = arrow::swing(from, self.at(&self.sprites[twin]), 0.0, self.zoom, parent.item.flank);
            from = curve_up_to(link, 1.0 - sprite.unfolded())[3];
        }
        let to = self.at(sprite);
        let bend = if sprite.item.label.is_empty() { 0.0 } else { self.legibility(sprite.item.crowding[0]) };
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
            Glyph::Spared => return self.spared(sprite),
            Glyph::Fault | Glyph::Cut if item.is_aside && !item.threads.is_empty() => {
                Pen::stroke(item.glyph.ink(), self.width(1.8))
            }
            glyph if !item.threads.is_empty() && (glyph != Glyph::Bud || item.badge.is_none()) => {
                return self.turns(sprite);
            }
            Glyph::Combined | Glyph::Fold => Pen::stroke(Ink::Fold, self.width(2.0)),
            Glyph::Fault | Glyph::Differs => Pen::stroke(Ink::Fault, self.width(1.8)),
            Glyph::Bud | Glyph::Infeasible | Glyph::Undecided | Glyph::Question => {
                Pen::stroke(Ink::Line, self.width(1.4)).dashed(is_detailed)
            }
            _ => Pen::stroke(Ink::Line, self.width(1.8)),
        };
        self.stroke(sprite, pen);
    }

    /// Each thread that runs along an edge has its part of it.
    fn turns(&mut self, sprite: &Sprite) {
        let Some(curve) = self.curve(sprite).filter(|it| self.lens.sees(it[0], it[3], 8.0)) else { return };
        let threads = &sprite.item.threads;
        for (index, &thread) in threads.iter().enumerate().rev() {
            let part = curve_up_to(curve, (index + 1) as f64 / threads.len() as f64);
            let pen = Pen::stroke(Ink::of_thread(thread), self.width(3.0)).faded(sprite.alpha());
            self.marks.push(pen.draw(Figure::Curve(part.into())));
        }
    }

    /// A side that is left out turns back to the path that covers it.
    fn spared(&mut self, sprite: &Sprite) {
        let pen = Pen::stroke(Ink::Fold, self.width(1.5));
        if let Some([fork, _, _, at]) = self.curve(sprite).filter(|_| self.zoom >= DETAIL) {
            self.stroke(sprite, pen.dashed(true));
            let hook = arrow::stub(at, Point::new(fork.x, at.y), self.zoom * 0.8);
            arrow::draw(hook, pen.faded(sprite.alpha()), 8.0 * self.zoom, &mut self.marks);
        }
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

    fn link(&mut self, sprite: &Sprite, is_far: bool, is_print: bool) {
        let Some(twin) = sprite.item.links.first().map(|&twin| &self.sprites[twin]) else { return };
        let (from, to) = (self.at(sprite), self.at(twin));
        if !self.lens.sees(from, to, 100.0) {
            return;
        }
        let gap = if twin.item.glyph == Glyph::Rung {
            twin.item.glyph.width(&twin.item.caption) / 2.0 + 6.0
        } else {
            12.0
        };
        let curve = if is_far && !is_print {
            arrow::stub(from, to, self.zoom)
        } else {
            arrow::swing(from, to, gap * self.zoom, self.zoom, sprite.item.flank)
        };
        let (width, alpha) = if is_far && is_print { (1.0, 0.5) } else { (2.0, 1.0) };
        let (head, alpha) = if self.zoom < DETAIL { (0.0, alpha * 0.55) } else { (10.0 * self.zoom, alpha) };
        let pen = Pen::stroke(Ink::Fold, self.width(width)).faded(sprite.alpha() * alpha);
        arrow::draw(curve_up_to(curve, sprite.link_progress()), pen, head, &mut self.marks);
    }

    fn fold(&mut self, sprite: &Sprite) {
        let label = Label::new(&sprite.item, self.at(sprite), self.lens);
        if let Some(head) = sprite.item.links.first().map(|&head| &self.sprites[head]) {
            let lane = self.lens.project(head.at() + Point::new(sprite.item.lane, 0.0)).x;
            let gap = (head.item.glyph.width(&head.item.caption) / 2.0 + 2.0) * self.lens.text_zoom();
            let pen = Pen::stroke(Ink::Fold, self.width(2.6)).faded(sprite.alpha() * sprite.link_progress());
            label.draw_arrow(lane, self.at(head), gap, pen, &mut self.marks);
        }
        label.draw(sprite.alpha(), &mut self.marks);
    }

    /// Draws the current path as far as the cursor has come, and returns where that is.
    fn trail(&mut self, motion: &Motion, ink: Ink, width: f64) -> Option<Point> {
        let pen = Pen::stroke(ink, self.width(width));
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
        let rise = match item.glyph {
            Glyph::Infeasible | Glyph::Spared => 19.0,
            _ if is_boxed(item) => LABEL_RISE + 8.0,
            _ => LABEL_RISE,
        };
        let (zoom, legibility) = (self.lens.text_zoom(), self.legibility(item.crowding[0]));
        let at = self.at(sprite) - Point::new(0.0, rise * (zoom + self.zoom.max(0.5)) / 2.0);
        // Where there is no room for the words, there may be for the thread's number.
        if let Some(thread) =
            item.badge.filter(|_| legibility < 1.0 && !is_ghostly(sprite) && self.lens.sees(at, at, 20.0))
        {
            let alpha = sprite.alpha() * (1.0 - legibility) * self.legibility(item.crowding[2] * 0.8);
            let marks = badge(thread, Ink::of_thread(thread), at, TEXT_SIZE * zoom, alpha);
            self.marks.extend(marks.into_iter().filter(|_| alpha > 0.0));
        }
        if item.label.is_empty() || legibility == 0.0 || !self.lens.sees(at, at, 200.0) {
            return;
        }
        let size = TEXT_SIZE * zoom;
        let alpha = sprite.alpha() * legibility * sprite.unfolded().powi(12);
        let rect = Rect::around(at, Point::new(Face::Code.width(&item.label, size) + size * 0.4, size * 1.3));
        self.marks.push(Pen::fill(Ink::Paper).faded(alpha).draw(Figure::Box { rect, radius: size * 0.3 }));
        let ink = match item.glyph {
            _ if is_ghostly(sprite) => Ink::Fold,
            Glyph::Spared => Ink::Fold,
            Glyph::Bud | Glyph::Infeasible | Glyph::Undecided => Ink::Muted,
            Glyph::Fault if item.is_aside => Ink::Fault,
            _ => Ink::Text,
        };
        let alpha = alpha * if is_ghostly(sprite) { 0.75 } else { 1.0 };
        let (mut text, mut middle) = (item.label.as_str(), at);
        if let Some(thread) = item.badge.filter(|_| !is_ghostly(sprite)) {
            let (number, deed) = text.split_once(' ').unwrap_or((text, ""));
            // Each of the two keeps its place in the line, but for a little more air between them.
            let shift =
                |part| (Face::Code.width(text, size) - Face::Code.width(part, size)) * 0.5 + 2.0 * zoom;
            let center = if deed.is_empty() { at } else { at - Point::new(shift(number), 0.0) };
            self.marks.extend(badge(thread, Ink::of_thread(thread), center, size, alpha));
            (middle.x, text) = (at.x + shift(deed), deed);
        }
        self.marks.push(Mark::Text { text: text.to_owned(), at: middle, size, face: Face::Code, ink, alpha });
        if item.glyph == Glyph::Infeasible {
            let strike = vec![Point::new(rect.min.x, at.y), Point::new(rect.max.x, at.y)];
            self.marks.push(Pen::stroke(ink, zoom).faded(alpha * 0.7).draw(Figure::Line(strike)));
        }
    }

    fn glyph(&mut self, sprite: &Sprite) {
        let (item, at, is_ghost) = (&sprite.item, self.at(sprite), is_ghostly(sprite));
        if !self.lens.sees(at, at, 200.0) || (item.glyph == Glyph::Spared && self.zoom < DETAIL) {
            return;
        }
        if let Some(pulse) = sprite.pulse() {
            let radius = (9.0 + 26.0 * (1.0 - (1.0 - pulse).powi(3))) * self.zoom.max(0.4);
            let pen = Pen::stroke(Ink::Fold, self.width(2.5)).faded((1.0 - pulse).powi(2));
            self.marks.push(pen.draw(Figure::Circle { center: at, radius }));
        }
        let ink = if is_ghost { Ink::Fold } else { item.glyph.ink() };
        // In a narrowed tree, a glyph takes what room it has.
        let Point { x, y } = self.lens.scale;
        let stamp = Stamp {
            at,
            zoom: (x / item.crowding[2]).min(y).min(ROOMY).max(self.zoom),
            ink,
            alpha: sprite.alpha() * if is_ghost { 0.8 } else { 1.0 },
            is_ghost,
        };
        let legibility = match item.glyph {
            _ if item.caption.is_empty() => 0.0,
            // Nothing stands above a root, so only its neighbours can crowd it.
            Glyph::Root if x / self.lens.text_zoom() >= item.crowding[1] => 1.0,
            _ => self.legibility(item.crowding[1]),
        };
        let zoom = self.lens.text_zoom();
        if item.glyph.holds_caption() && legibility > 0.0 {
            Stamp { zoom, ..stamp }.draw_around(item.glyph, &item.caption, &mut self.marks);
        } else if stamp.zoom < DETAIL {
            stamp.draw_small(item.glyph, &mut self.marks);
        } else {
            stamp.draw(item.glyph, &mut self.marks);
        }
        if let Some(stretch) = item.hides.as_ref().filter(|_| item.glyph == Glyph::Summary && !is_ghost) {
            self.badges(stretch.contents, stamp);
        }
        if legibility > 0.0 {
            let offset = match item.glyph {
                Glyph::Rung | Glyph::Handle => Point::new(-CHEVRON / 2.0 * zoom, 0.0),
                glyph if glyph.holds_caption() => Point::default(),
                glyph => match item.caption_flank() {
                    Some(flank) => {
                        Point::new(BESIDE * self.zoom.max(0.5) + glyph.width(&item.caption) / 2.0 * zoom, 0.0)
                            * flank
                    }
                    None => Point::new(0.0, 12.0 * (zoom + stamp.zoom)),
                },
            };
            let (text, size, face) = (item.caption.clone(), TEXT_SIZE * zoom, item.glyph.caption_face());
            self.marks.push(Mark::Text {
                text,
                at: at + offset,
                size,
                face,
                ink,
                alpha: stamp.alpha * legibility,
            });
        }
    }

    /// A summary wears the signs of the faults and cuts in it.
    fn badges(&mut self, contents: Contents, summary: Stamp) {
        for (count, glyph, x) in [(contents.faults, Glyph::Fault, 9.0), (contents.cuts, Glyph::Cut, -13.0)] {
            let (at, zoom) = (summary.at + Point::new(x, -4.0) * self.zoom, 0.7 * self.zoom.max(0.5));
            if count > 0 {
                Stamp { at, zoom, ink: glyph.ink(), ..summary }.draw(glyph, &mut self.marks);
            }
        }
    }
}

fn is_ghostly(sprite: &Sprite) -> bool {
    sprite.item.is_ghost || sprite.is_folding()
}
