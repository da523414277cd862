//! The symbols of the tree. Each has its own shape, so that none depends on colour.

use pathfold_wire::{Likeness, TreeKind};

use super::{Face, Figure, Ink, Mark, Pen, Point, Rect};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Glyph {
    Root,
    Fork,
    /// A fork among threads.
    Switch,
    /// Stands for forks among threads at which one side covers the others.
    Pleat,
    /// One of those others.
    Spared,
    /// Where a possible fault leaves the path.
    Junction,
    MergePoint,
    Refused,
    /// A call that a search passed over.
    Skipped,
    Merged,
    Parked,
    Combined,
    Fault,
    End,
    /// A program and its reference print different things.
    Differs,
    Dropped,
    Cut,
    /// A proved loop goes round again. The first of each loop holds the invariant.
    Fold,
    /// The tree stops where the verdict does not.
    Onward,
    /// A path that is still to be explored.
    Bud,
    Infeasible,
    Undecided,
    /// Hides an answer from someone who is guessing it.
    Question,
    /// Stands for a whole subtree.
    Summary,
    /// Stands for the rounds of a loop, or for a call.
    Rung,
    /// Stands over rounds or a call that are open.
    Handle,
}

pub(super) const TEXT_SIZE: f64 = 14.0;
/// Text is never smaller than at this zoom. Where that leaves it no room, it is left out.
pub(super) const READABLE: f64 = 12.0 / TEXT_SIZE;
/// Below this vertical scale there is no room for text between the rows.
pub(super) const LEGIBLE: f64 = 0.45;
/// The room for the sign that says whether a part is open.
pub(super) const CHEVRON: f64 = 14.0;

impl Glyph {
    pub(super) fn of(kind: &TreeKind) -> Self {
        match kind {
            TreeKind::Root => Self::Root,
            TreeKind::Fork { .. } => Self::Fork,
            TreeKind::Skipped { .. } => Self::Skipped,
            TreeKind::MergePoint { refused: None, .. } => Self::MergePoint,
            TreeKind::MergePoint { .. } => Self::Refused,
            TreeKind::Merged { .. } => Self::Merged,
            TreeKind::Parked => Self::Parked,
            TreeKind::Combined { .. } => Self::Combined,
            TreeKind::Fault { .. } => Self::Fault,
            TreeKind::End { .. } => Self::End,
            TreeKind::Compared { leaf, .. } => match leaf.verdict {
                Likeness::Same => Self::End,
                Likeness::Different => Self::Differs,
                Likeness::Faulty => Self::Fault,
                Likeness::Unknown | Likeness::Rejected => Self::Undecided,
            },
            TreeKind::Dropped { .. } => Self::Dropped,
            TreeKind::Cut { .. } => Self::Cut,
        }
    }

    /// Whether it is the picture of its spot's node, rather than of something next to that node.
    pub(super) fn is_node(self) -> bool {
        !matches!(
            self,
            Self::Junction
                | Self::Pleat
                | Self::Spared
                | Self::Bud
                | Self::Infeasible
                | Self::Undecided
                | Self::Summary
                | Self::Rung
                | Self::Handle
                | Self::Fold
        )
    }

    /// Whether its caption stands inside it, rather than below.
    pub(super) fn holds_caption(self) -> bool {
        matches!(self, Self::Root | Self::Rung | Self::Handle | Self::Combined | Self::Skipped | Self::Fold)
    }

    pub(super) fn caption_face(self) -> Face {
        if matches!(
            self,
            Self::Root | Self::Combined | Self::Rung | Self::Handle | Self::Fold | Self::Differs
        ) {
            Face::Code
        } else {
            Face::Prose
        }
    }

    pub(super) fn width(self, caption: &str) -> f64 {
        let padding = match self {
            Self::Rung | Self::Handle => 22.0 + CHEVRON,
            _ if self.holds_caption() => 24.0,
            _ => 0.0,
        };
        let lines = caption.lines().map(|line| self.caption_face().width(line, TEXT_SIZE));
        (lines.fold(0.0, f64::max) + padding).max(22.0)
    }

    pub(super) fn ink(self) -> Ink {
        match self {
            Self::Root | Self::Fork | Self::Switch | Self::Junction | Self::Rung => Ink::Text,
            Self::MergePoint | Self::Merged | Self::Parked | Self::Combined | Self::Question => Ink::Fold,
            Self::Fold | Self::Onward | Self::Pleat | Self::Spared => Ink::Fold,
            Self::Fault | Self::Differs => Ink::Fault,
            Self::End => Ink::Safe,
            _ => Ink::Muted,
        }
    }
}

/// Where and how one glyph is drawn.
#[derive(Clone, Copy)]
pub(super) struct Stamp {
    pub(super) at: Point,
    pub(super) zoom: f64,
    pub(super) ink: Ink,
    pub(super) alpha: f64,
    pub(super) is_ghost: bool,
}

impl Stamp {
    /// A glyph that holds a caption, without the text.
    pub(super) fn draw_around(&self, glyph: Glyph, caption: &str, marks: &mut Vec<Mark>) {
        let (thin, width) = (self.pen(self.ink, 1.6), glyph.width(caption));
        let wash = if self.ink == Ink::Fold { Ink::FoldWash } else { Ink::Wash };
        let mut frame = |pen: Pen, height: f64, radius: f64, offset: f64| {
            let center = self.at + Point::new(offset, offset) * self.zoom;
            let rect = Rect::around(center, Point::new(width, height) * self.zoom);
            marks.push(pen.draw(Figure::Box { rect, radius: radius * self.zoom }));
        };
        let x = width / 2.0 - CHEVRON;
        match glyph {
            Glyph::Skipped => frame(thin.filled(Ink::Paper).dashed(true), 24.0, 5.0, 0.0),
            Glyph::Rung => {
                // A stack of cards.
                frame(thin.filled(Ink::Paper), 24.0, 6.0, 3.5);
                frame(thin.filled(wash), 24.0, 6.0, 0.0);
                marks.push(thin.draw(self.line(&[(x - 1.0, -4.0), (x + 3.0, 0.0), (x - 1.0, 4.0)])));
            }
            Glyph::Handle => {
                frame(self.pen(Ink::Line, 1.0).filled(Ink::Paper), 22.0, 6.0, 0.0);
                marks.push(thin.draw(self.line(&[(x - 3.0, -2.0), (x + 1.0, 2.0), (x + 5.0, -2.0)])));
            }
            _ => frame(thin.filled(wash), 26.0, 13.0, 0.0),
        }
    }

    pub(super) fn draw(&self, glyph: Glyph, marks: &mut Vec<Mark>) {
        let ring = self.pen(self.ink, 2.0).filled(if self.is_ghost { Ink::FoldWash } else { Ink::Paper });
        let solid = if self.is_ghost { ring } else { Pen::fill(self.ink).faded(self.alpha) };
        let sign = self.pen(if self.is_ghost { self.ink } else { Ink::Paper }, 2.0);
        let thin = self.pen(self.ink, 1.6);
        match glyph {
            Glyph::Rung | Glyph::Skipped => {
                let rect = Rect::around(self.at, Point::new(26.0, 12.0) * self.zoom);
                marks.push(thin.filled(Ink::Wash).draw(Figure::Box { rect, radius: 3.0 * self.zoom }));
            }
            Glyph::Fork => marks.push(solid.draw(self.polygon(&[(0., -8.), (8., 0.), (0., 8.), (-8., 0.)]))),
            Glyph::Switch => {
                let rect = Rect::around(self.at, Point::new(17.0, 17.0) * self.zoom);
                marks.push(solid.draw(Figure::Box { rect, radius: 4.0 * self.zoom }));
                marks.extend([-2.6, 2.6].map(|x| sign.draw(self.line(&[(x, -3.8), (x, 3.8)]))));
            }
            Glyph::Pleat => {
                // A way that leaves the path, and comes back to it.
                let way = [(0., -9.), (16., -10.), (18., 6.), (7., 8.)];
                marks.push(thin.draw(Figure::Curve(self.points(&way))));
                marks.push(solid.draw(self.polygon(&[(1.5, 9.), (7.5, 4.), (9., 11.5)])));
            }
            Glyph::Junction | Glyph::Spared | Glyph::Parked | Glyph::Handle => {
                marks.push(solid.draw(self.circle(3.5)))
            }
            Glyph::Root | Glyph::Combined | Glyph::Merged => marks.push(solid.draw(self.circle(6.0))),
            Glyph::MergePoint => marks.extend([ring.draw(self.circle(8.0)), solid.draw(self.circle(3.0))]),
            Glyph::Refused => {
                marks
                    .extend([ring.draw(self.circle(7.0)), thin.draw(self.line(&[(-4.5, 4.5), (4.5, -4.5)]))]);
            }
            Glyph::Fault => {
                let octagon = [
                    (-4., -10.),
                    (4., -10.),
                    (10., -4.),
                    (10., 4.),
                    (4., 10.),
                    (-4., 10.),
                    (-10., 4.),
                    (-10., -4.),
                ];
                marks.push(solid.draw(self.polygon(&octagon)));
                marks.extend([-3.6, 3.6].map(|x| sign.draw(self.line(&[(x, -3.6), (-x, 3.6)]))));
            }
            Glyph::End => {
                let tick = self.line(&[(-3.8, 0.3), (-1.1, 3.0), (3.9, -2.8)]);
                marks.extend([solid.draw(self.circle(9.0)), sign.draw(tick)]);
            }
            Glyph::Differs => {
                let strokes =
                    [[(-5.0, -2.2), (5.0, -2.2)], [(-5.0, 2.2), (5.0, 2.2)], [(2.6, -5.6), (-2.6, 5.6)]];
                marks.push(solid.draw(self.circle(10.5)));
                marks.extend(strokes.map(|it| self.pen(Ink::Paper, 1.6).draw(self.line(&it))));
            }
            Glyph::Dropped => {
                marks.extend([ring.draw(self.circle(7.0)), thin.draw(self.line(&[(-3.5, 0.0), (3.5, 0.0)]))]);
            }
            Glyph::Cut => {
                marks.extend([0.0, 5.0].map(|y| ring.draw(self.line(&[(-8.0, y + 3.0), (8.0, y - 3.0)]))))
            }
            Glyph::Fold => {
                // Three quarters of a circle, and an arrowhead.
                let arc = [
                    (7., 0.),
                    (7., 4.),
                    (4., 7.),
                    (0., 7.),
                    (-4., 7.),
                    (-7., 4.),
                    (-7., 0.),
                    (-7., -4.),
                    (-4., -7.),
                    (0., -7.),
                ];
                marks.push(Pen::fill(Ink::FoldWash).faded(self.alpha).draw(self.circle(11.0)));
                marks.push(self.pen(self.ink, 2.0).draw(Figure::Curve(self.points(&arc))));
                marks.push(solid.draw(self.polygon(&[(-0.5, -11.), (6., -7.), (-0.5, -3.)])));
            }
            Glyph::Onward => marks.extend([-7.0, 0.0, 7.0].map(|x| {
                solid.draw(Self { at: self.at + Point::new(x, 3.0) * self.zoom, ..*self }.circle(2.3))
            })),
            Glyph::Bud => marks.push(thin.filled(Ink::Paper).draw(self.circle(4.5))),
            Glyph::Infeasible => marks.push(ring.draw(self.line(&[(-6.0, 0.0), (6.0, 0.0)]))),
            Glyph::Undecided | Glyph::Question => {
                // Drawn, since text this small could not be read.
                let hook =
                    [(-3., -2.5), (-3., -6.5), (3.4, -6.5), (3.2, -2.6), (3., -0.3), (0., -0.6), (0., 1.8)];
                marks.push(ring.draw(self.circle(10.0)));
                marks.extend(
                    [Figure::Curve(self.points(&hook)), self.line(&[(0., 5.), (0., 5.2)])]
                        .map(|it| thin.draw(it)),
                );
            }
            Glyph::Summary => {
                marks.push(thin.filled(Ink::Wash).draw(self.polygon(&[(0., -6.), (11., 11.), (-11., 11.)])));
            }
        }
    }

    /// From far away a glyph is a dot, and only leaves and merges are worth one.
    pub(super) fn draw_small(&self, glyph: Glyph, marks: &mut Vec<Mark>) {
        let radius = match glyph {
            Glyph::Fault | Glyph::Differs => 3.5,
            Glyph::Root | Glyph::Summary | Glyph::Rung | Glyph::Cut | Glyph::Fold => 2.5,
            Glyph::End | Glyph::Merged | Glyph::Combined => (9.0 * self.zoom).max(1.3),
            _ => return,
        };
        marks.push(Pen::fill(self.ink).faded(self.alpha).draw(Figure::Circle { center: self.at, radius }));
    }

    fn pen(&self, ink: Ink, width: f64) -> Pen {
        Pen::stroke(ink, width * self.zoom * if self.is_ghost { 0.7 } else { 1.0 }).faded(self.alpha)
    }

    fn circle(&self, radius: f64) -> Figure {
        Figure::Circle { center: self.at, radius: radius * self.zoom }
    }

    fn line(&self, points: &[(f64, f64)]) -> Figure {
        Figure::Line(self.points(points))
    }

    fn polygon(&self, points: &[(f64, f64)]) -> Figure {
        Figure::Polygon(self.points(points))
    }

    fn points(&self, points: &[(f64, f64)]) -> Vec<Point> {
        points.iter().map(|&(x, y)| self.at + Point::new(x, y) * self.zoom).collect()
    }
}
