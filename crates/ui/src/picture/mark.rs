//! What a picture is made of. Marks name their colours by role, so they suit any theme.

use super::{Point, Rect};

#[derive(Clone, Debug, PartialEq)]
pub enum Mark {
    Shape {
        figure: Figure,
        pen: Pen,
    },
    /// `at` is the middle of the text.
    Text {
        text: String,
        at: Point,
        size: f64,
        face: Face,
        ink: Ink,
        alpha: f64,
    },
}

#[derive(Clone, Debug, PartialEq)]
pub enum Figure {
    Circle {
        center: Point,
        radius: f64,
    },
    Box {
        rect: Rect,
        radius: f64,
    },
    Polygon(Vec<Point>),
    Line(Vec<Point>),
    /// A start, then two control points and an end for each cubic Bézier curve.
    Curve(Vec<Point>),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pen {
    pub fill: Option<Ink>,
    pub stroke: Option<Ink>,
    pub width: f64,
    pub dashed: bool,
    pub alpha: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Face {
    Code,
    Prose,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ink {
    Paper,
    Wash,
    Line,
    Muted,
    Text,
    Now,
    NowWash,
    Fold,
    FoldWash,
    Fault,
    FaultWash,
    Safe,
    Link,
    LinkWash,
    Thread0,
    Thread1,
    Thread2,
    Thread3,
    Thread4,
    Thread5,
}

impl Ink {
    /// In the order of the variants, each with the CSS custom property that holds its colour.
    pub const ALL: [(Self, &str); 20] = [
        (Self::Paper, "--paper"),
        (Self::Wash, "--wash"),
        (Self::Line, "--line"),
        (Self::Muted, "--muted"),
        (Self::Text, "--text"),
        (Self::Now, "--now"),
        (Self::NowWash, "--now-wash"),
        (Self::Fold, "--fold"),
        (Self::FoldWash, "--fold-wash"),
        (Self::Fault, "--fault"),
        (Self::FaultWash, "--fault-wash"),
        (Self::Safe, "--safe"),
        (Self::Link, "--link"),
        (Self::LinkWash, "--link-wash"),
        (Self::Thread0, "--thread-0"),
        (Self::Thread1, "--thread-1"),
        (Self::Thread2, "--thread-2"),
        (Self::Thread3, "--thread-3"),
        (Self::Thread4, "--thread-4"),
        (Self::Thread5, "--thread-5"),
    ];

    pub(super) fn of_thread(thread: u32) -> Self {
        Self::ALL[Self::Thread0 as usize + pathfold_wire::thread_colour(thread) as usize].0
    }
}

impl Mark {
    pub fn text_size(&self) -> Option<f64> {
        if let Self::Text { size, .. } = self { Some(*size) } else { None }
    }

    pub fn fade(&mut self, factor: f64) {
        let (Self::Shape { pen: Pen { alpha, .. }, .. } | Self::Text { alpha, .. }) = self;
        *alpha *= factor;
    }
}

impl Pen {
    /// The lengths of a dash and of the gap after it.
    pub const DASHES: [f64; 2] = [3.0, 5.0];

    pub fn fill(ink: Ink) -> Self {
        Self { fill: Some(ink), stroke: None, width: 0.0, dashed: false, alpha: 1.0 }
    }

    pub(super) fn stroke(ink: Ink, width: f64) -> Self {
        Self { fill: None, stroke: Some(ink), width, dashed: false, alpha: 1.0 }
    }

    pub(super) fn filled(self, ink: Ink) -> Self {
        Self { fill: Some(ink), ..self }
    }

    pub(super) fn dashed(self, dashed: bool) -> Self {
        Self { dashed, ..self }
    }

    pub(super) fn faded(self, alpha: f64) -> Self {
        Self { alpha: self.alpha * alpha, ..self }
    }

    pub(super) fn draw(self, figure: Figure) -> Mark {
        Mark::Shape { figure, pen: self }
    }
}

impl Face {
    /// Exact for code, whose font has one width, and a fair guess for prose.
    pub(super) fn width(self, text: &str, size: f64) -> f64 {
        text.chars().count() as f64 * size * if self == Self::Code { 0.6 } else { 0.52 }
    }
}

/// A thread's number on a disc. There are fewer colours than threads, and not everyone can tell them apart.
pub(super) fn badge(thread: u32, ink: Ink, center: Point, size: f64, alpha: f64) -> [Mark; 2] {
    let text = thread.to_string();
    let rect = Rect::around(center, Point::new(Face::Code.width(&text, size) + size * 0.8, size * 1.4));
    [
        Pen::fill(ink).faded(alpha).draw(Figure::Box { rect, radius: size * 0.7 }),
        Mark::Text { text, at: center, size, face: Face::Code, ink: Ink::Paper, alpha },
    ]
}

pub(super) fn arrowhead(tip: Point, from: Point, size: f64) -> Figure {
    let back = (from - tip).unit() * size;
    let across = Point::new(-back.y, back.x) * 0.45;
    Figure::Polygon(vec![tip, tip + back + across, tip + back * 0.78, tip + back - across])
}
