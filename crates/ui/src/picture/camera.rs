//! Frames a picture in a pane. It keeps up with the picture by itself until the user takes over.

use super::spring::Spring;
use super::{Point, Rect};

/// Pixels between a fitted picture and the edge of its pane.
const MARGIN: f64 = 20.0;
/// Below this zoom, text is too small to follow along with.
const READABLE: f64 = 0.7;
/// How much a picture whose text is readable may be stretched.
const STRETCH: f64 = 1.6;
const RATE: f64 = 6.5;

#[derive(Debug)]
pub struct Camera {
    size: Point,
    bounds: Rect,
    focus: Option<Point>,
    mode: Mode,
    /// The zoom that a small picture gets.
    closest: f64,
    /// Whether a picture that is far wider than high, or the reverse, may be stretched to fill the pane.
    stretches: bool,
    hold: f64,
    x: Spring,
    y: Spring,
    /// The logarithms of the horizontal and vertical scales.
    scales: [Spring; 2],
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Mode {
    /// Shows everything, unless that would make the focus unreadable.
    Follow,
    Whole,
    Manual,
}

/// Maps the picture's plane to the pane's pixels.
#[derive(Clone, Copy, Debug)]
pub struct Lens {
    pub size: Point,
    center: Point,
    scale: Point,
}

impl Lens {
    /// Shows all of `bounds` at its natural size, as an exported picture does.
    pub fn natural(bounds: Rect) -> Self {
        Self { size: bounds.grown(MARGIN).size(), center: bounds.center(), scale: Point::new(1.0, 1.0) }
    }

    /// The scale of glyphs and text.
    pub fn zoom(&self) -> f64 {
        self.scale.x.min(self.scale.y)
    }

    pub fn project(&self, point: Point) -> Point {
        let offset = point - self.center;
        Point::new(offset.x * self.scale.x, offset.y * self.scale.y) + self.size * 0.5
    }

    pub fn unproject(&self, pixel: Point) -> Point {
        let offset = pixel - self.size * 0.5;
        Point::new(offset.x / self.scale.x, offset.y / self.scale.y) + self.center
    }

    /// Whether anything within `margin` pixels of the box between two pixels is in the pane.
    pub(super) fn sees(&self, a: Point, b: Point, margin: f64) -> bool {
        a.x.max(b.x) > -margin
            && a.y.max(b.y) > -margin
            && a.x.min(b.x) < self.size.x + margin
            && a.y.min(b.y) < self.size.y + margin
    }
}

impl Camera {
    pub fn new(closest: f64, stretches: bool) -> Self {
        let (size, bounds, rest) = (Point::default(), Rect::default(), Spring::default());
        Self {
            size,
            bounds,
            focus: None,
            mode: Mode::Follow,
            closest,
            stretches,
            hold: 0.0,
            x: rest,
            y: rest,
            scales: [rest; 2],
        }
    }

    pub fn lens(&self) -> Lens {
        let [x, y] = self.scales.map(|scale| scale.value.exp());
        Lens { size: self.size, center: Point::new(self.x.value, self.y.value), scale: Point::new(x, y) }
    }

    pub fn resize(&mut self, size: Point) {
        let was_hidden = self.size.x.min(self.size.y) < 1.0;
        self.size = size;
        self.aim();
        if was_hidden {
            self.settle();
        }
    }

    pub fn show(&mut self, bounds: Rect, focus: Option<Point>) {
        let was_empty = self.bounds == Rect::default();
        (self.bounds, self.focus) = (bounds, focus);
        self.aim();
        if was_empty {
            self.settle();
        }
    }

    /// Gives control back to the camera, for a new picture.
    pub fn follow(&mut self) {
        self.mode = Mode::Follow;
    }

    /// Shows the whole picture. If it did so already, follows the focus again.
    pub fn fit(&mut self) {
        self.mode = if self.mode == Mode::Whole { Mode::Follow } else { Mode::Whole };
        self.aim();
    }

    pub fn pan(&mut self, pixels: Point) {
        let lens = self.lens();
        let center = lens.unproject(self.size * 0.5 - pixels);
        self.take_over(center, lens.scale);
    }

    /// Zooms so that what is under `pixel` stays there.
    pub fn zoom(&mut self, factor: f64, pixel: Point) {
        let lens = self.lens();
        let fit = self.fitting_scales();
        let scale = self.scales_at((lens.zoom() * factor).clamp(fit.x.min(fit.y).min(1.0) * 0.7, 4.0));
        let moved = Lens { scale, ..lens }.unproject(pixel) - lens.unproject(pixel);
        self.take_over(lens.center - moved, scale);
    }

    fn take_over(&mut self, center: Point, scale: Point) {
        self.mode = Mode::Manual;
        self.x = Spring::at(center.x.clamp(self.bounds.min.x, self.bounds.max.x));
        self.y = Spring::at(center.y.clamp(self.bounds.min.y, self.bounds.max.y));
        self.scales = [scale.x, scale.y].map(|scale| Spring::at(scale.ln()));
    }

    /// Keeps still for a while, so that something else is seen to move.
    pub fn hold(&mut self, seconds: f64) {
        self.hold = seconds;
    }

    /// Returns whether it is still moving.
    pub fn advance(&mut self, seconds: f64) -> bool {
        self.hold = (self.hold - seconds).max(0.0);
        if self.hold > 0.0 {
            return true;
        }
        let [horizontal, vertical] = &mut self.scales;
        let springs = [(&mut self.x, 0.1), (&mut self.y, 0.1), (horizontal, 0.0005), (vertical, 0.0005)];
        springs
            .into_iter()
            .fold(false, |moving, (spring, precision)| spring.advance(seconds, RATE, precision) | moving)
    }

    pub fn settle(&mut self) {
        self.advance(1000.0);
    }

    fn aim(&mut self) {
        if self.mode == Mode::Manual {
            return;
        }
        let fit = self.fitting_scales();
        let mut zoom = fit.x.min(fit.y).min(self.closest);
        if self.mode == Mode::Follow && self.focus.is_some() {
            // A picture that nearly fits is better whole than with its edges cut off.
            zoom = if zoom < READABLE * 0.82 { READABLE } else { zoom };
        } else if self.mode == Mode::Follow && !self.stretches {
            // Like a page of text, a long graph is fitted to the width and read from its top.
            zoom = zoom.max(fit.x.clamp(0.45, READABLE));
        }
        let scale = self.scales_at(zoom);
        let focus = self.focus.unwrap_or(Point::new(self.bounds.center().x, self.bounds.min.y));
        let (Rect { min, max }, room) = (self.bounds, self.room());
        let half = Point::new(room.x / scale.x, room.y / scale.y) * 0.5;
        self.x.goal =
            keep_in_view(self.x.goal, focus.x, half.x, min.x, max.x).unwrap_or(self.bounds.center().x);
        // A short picture hangs from the top, so that a growing tree keeps its root still.
        self.y.goal = keep_in_view(self.y.goal, focus.y, half.y, min.y, max.y).unwrap_or(min.y + half.y);
        (self.scales[0].goal, self.scales[1].goal) = (scale.x.ln(), scale.y.ln());
    }

    fn room(&self) -> Point {
        Point::new((self.size.x - 2.0 * MARGIN).max(1.0), (self.size.y - 2.0 * MARGIN).max(1.0))
    }

    fn fitting_scales(&self) -> Point {
        let (room, size) = (self.room(), self.bounds.size());
        Point::new(room.x / size.x.max(1.0), room.y / size.y.max(1.0))
    }

    fn scales_at(&self, zoom: f64) -> Point {
        let fit = self.fitting_scales();
        let stretched = |fit: f64| {
            if self.stretches { zoom.max(fit.min(self.closest).min(zoom.max(0.6) * STRETCH)) } else { zoom }
        };
        // Spreading a readable picture sideways would only make it wobble as it grows.
        Point::new(stretched(fit.x).min(zoom.max(1.0)), stretched(fit.y))
    }
}

/// Moves a center as little as it takes to have the focus well in view. Nothing, if the whole range fits.
fn keep_in_view(center: f64, focus: f64, half: f64, min: f64, max: f64) -> Option<f64> {
    let slack = half * 0.4;
    (max - min > 2.0 * half + 0.01)
        .then(|| center.clamp(focus - slack, focus + slack).clamp(min + half, max - half))
}
