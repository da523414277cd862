//! The symbols of the tree. Each has its own shape, so that none depends on colour.

use pathfold_wire::TreeKind;

use super::{Face, Figure, Ink, Mark, Pen, Point, Rect};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Glyph {
    Root,
    Fork,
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
    Dropped,
    Cut,
    /// A path that is still to be explored.
    Bud,
    Infeasible,
    Undecided,
    /// Hides an answer from someone who is guessing it.
    Question,
    /// Stands for a whole subtree.
    Summary,
    /// Stands for everything above.
    Earlier,
}

pub(super) const TEXT_SIZE: f64 = 14.0;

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
            TreeKind::Dropped { .. } => Self::Dropped,
            TreeKind::Cut { .. } => Self::Cut,
        }
    }

    /// Whether it is the picture of its spot's node, rather than of something next to that node.
    pub(super) fn is_node(self) -> bool {
        !matches!(self, Self::Junction | Self::Bud | Self::Infeasible | Self::Undecided)
    }

    /// Whether its caption stands inside it, rather than below.
    pub(super) fn holds_caption(self) -> bool {
        matches!(self, Self::Root | Self::Earlier | Self::Combined | Self::Skipped)
    }

    pub(super) fn caption_face(self) -> Face {
        if matches!(self, Self::Root | Self::Combined) { Face::Code } else { Face::Prose }
    }

    pub(super) fn width(self, caption: &str) -> f64 {
        let padding = if self.holds_caption() { 24.0 } else { 0.0 };
        (self.caption_face().width(caption, TEXT_SIZE) + padding).max(22.0)
    }

    pub(super) fn ink(self) -> Ink {
        match self {
            Self::Root | Self::Fork | Self::Junction => Ink::Text,
            Self::MergePoint | Self::Merged | Self::Parked | Self::Combined | Self::Question => Ink::Fold,
            Self::Fault => Ink::Fault,
            Self::End => Ink::Safe,
            _ => Ink::Muted,
        }
    }
}

/// Where and how one glyph is drawn.
pub(super) struct Stamp {
    pub(super) at: Point,
    pub(super) zoom: f64,
    pub(super) ink: Ink,
    pub(super) alpha: f64,
    pub(super) is_ghost: bool,
}

impl Stamp {
    pub(super) fn draw(&self, glyph: Glyph, caption: &str, marks: &mut Vec<Mark>) {
        let ring = self.pen(self.ink, 2.0).filled(if self.is_ghost { Ink::FoldWash } else { Ink::Paper });
        let solid = if self.is_ghost { ring } else { Pen::fill(self.ink).faded(self.alpha) };
        let sign = self.pen(if self.is_ghost { self.ink } else { Ink::Paper }, 2.0);
        let thin = self.pen(self.ink, 1.6);
        match glyph {
            Glyph::Root | Glyph::Earlier | Glyph::Combined if !caption.is_empty() => {
                let rect = Rect::around(self.at, Point::new(glyph.width(caption), 26.0) * self.zoom);
                let wash = if self.ink == Ink::Fold { Ink::FoldWash } else { Ink::Wash };
                marks.push(thin.filled(wash).draw(Figure::Box { rect, radius: 13.0 * self.zoom }));
            }
            Glyph::Skipped => {
                let rect = Rect::around(self.at, Point::new(glyph.width(caption), 24.0) * self.zoom);
                marks.push(
                    thin.filled(Ink::Paper).dashed(true).draw(Figure::Box { rect, radius: 5.0 * self.zoom }),
                );
            }
            Glyph::Fork => marks.push(solid.draw(self.polygon(&[(0., -8.), (8., 0.), (0., 8.), (-8., 0.)]))),
            Glyph::Junction | Glyph::Parked => marks.push(solid.draw(self.circle(3.5))),
            Glyph::Root | Glyph::Earlier | Glyph::Combined | Glyph::Merged => {
                marks.push(solid.draw(self.circle(6.0)))
            }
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
            Glyph::Dropped => {
                marks.extend([ring.draw(self.circle(7.0)), thin.draw(self.line(&[(-3.5, 0.0), (3.5, 0.0)]))]);
            }
            Glyph::Cut => {
                marks.extend([0.0, 5.0].map(|y| ring.draw(self.line(&[(-8.0, y + 3.0), (8.0, y - 3.0)]))))
            }
            Glyph::Bud => marks.push(thin.filled(Ink::Paper).draw(self.circle(4.5))),
            Glyph::Infeasible => marks.push(ring.draw(self.line(&[(-6.0, 0.0), (6.0, 0.0)]))),
            Glyph::Undecided | Glyph::Question => {
                let (at, size, ink, alpha) = (self.at, TEXT_SIZE * self.zoom, self.ink, self.alpha);
                marks.push(ring.draw(self.circle(10.0)));
                marks.push(Mark::Text { text: "?".into(), at, size, face: Face::Prose, ink, alpha });
            }
            Glyph::Summary => {
                marks.push(thin.filled(Ink::Wash).draw(self.polygon(&[(0., -6.), (11., 11.), (-11., 11.)])));
            }
        }
    }

    /// From far away a glyph is a dot, and only leaves and merges are worth one.
    pub(super) fn draw_small(&self, glyph: Glyph, marks: &mut Vec<Mark>) {
        let radius = match glyph {
            Glyph::Fault => 3.5,
            Glyph::Root | Glyph::Summary | Glyph::Cut => 2.5,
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
