//! Frames a picture in a pane. It keeps up with the picture by itself until the user takes over.

use super::glyph::{LEGIBLE, READABLE};
use super::spring::Spring;
use super::{Overview, Point, Rect};

/// Pixels between a fitted picture and the edge of its pane.
const MARGIN: f64 = 20.0;
/// How much of its height a tree gives up to keep its text readable.
const SQUEEZE: f64 = 0.7;
/// A picture that fits at this part of the readable zoom is better whole than with its edges cut off.
const NEARLY: f64 = 0.85;
/// How much a picture whose text is readable may be stretched.
const STRETCH: f64 = 1.6;
const EASING: f64 = (1.0 - READABLE * SQUEEZE) / (1.0 - READABLE);
/// Wider than this, a bitmap is a strip that fits no slide. The other limits are those of browsers.
const BITMAP: Point = Point::new(3200.0, 15_000.0);
const BITMAP_AREA: f64 = 15e6;
const RATE: f64 = 6.5;

#[derive(Debug)]
pub struct Camera {
    size: Point,
    bounds: Rect,
    focus: Option<Point>,
    /// Where reading starts.
    top: Point,
    mode: Mode,
    /// Whether the picture is one to read, like a page of text, rather than a shape to take in.
    is_text: bool,
    has_overview: bool,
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
    pub(super) scale: Point,
    /// Whether some of the picture will be outside the pane when the camera comes to rest.
    pub crops: bool,
}

impl Lens {
    /// Shows all of `bounds` at its natural size, as an exported picture does.
    pub fn natural(bounds: Rect) -> Self {
        Self::scaled(bounds, Point::new(1.0, 1.0))
    }

    /// The same, but narrowed and flattened as far as it takes to be a bitmap that any browser can make.
    pub fn bitmap(bounds: Rect) -> Self {
        let natural = bounds.size();
        let width = natural.x.min(BITMAP.x);
        let height = natural.y.min(BITMAP.y).min(BITMAP_AREA / (width + 2.0 * MARGIN));
        Self::scaled(bounds, Point::new(width / natural.x, height / natural.y))
    }

    fn scaled(bounds: Rect, scale: Point) -> Self {
        let size =
            Point::new(bounds.size().x * scale.x + 2.0 * MARGIN, bounds.size().y * scale.y + 2.0 * MARGIN);
        Self { size, center: bounds.center(), scale, crops: false }
    }

    /// The scale of glyphs.
    pub fn zoom(&self) -> f64 {
        zoom_at(self.scale)
    }

    pub(super) fn text_zoom(&self) -> f64 {
        self.zoom().max(READABLE)
    }

    pub fn project(&self, point: Point) -> Point {
        let offset = point - self.center;
        Point::new(offset.x * self.scale.x, offset.y * self.scale.y) + self.size * 0.5
    }

    pub fn unproject(&self, pixel: Point) -> Point {
        let offset = pixel - self.size * 0.5;
        Point::new(offset.x / self.scale.x, offset.y / self.scale.y) + self.center
    }

    /// Whether a point of the picture is in the pane.
    pub fn shows(&self, point: Point) -> bool {
        Rect { min: Point::default(), max: self.size }.contains(self.project(point))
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
            top: Point::default(),
            mode: Mode::Follow,
            is_text: !stretches,
            has_overview: false,
            closest,
            stretches,
            hold: 0.0,
            x: rest,
            y: rest,
            scales: [rest; 2],
        }
    }

    pub fn lens(&self) -> Lens {
        let lens = |read: fn(&Spring) -> f64, crops| {
            let (center, [x, y]) =
                (Point::new(read(&self.x), read(&self.y)), self.scales.map(|it| read(&it).exp()));
            Lens { size: self.size, center, scale: Point::new(x, y), crops }
        };
        let at_rest = lens(|spring| spring.goal, false);
        lens(|spring| spring.value, !at_rest.shows(self.bounds.min) || !at_rest.shows(self.bounds.max))
    }

    pub fn resize(&mut self, size: Point) {
        let was_hidden = self.size.x.min(self.size.y) < 1.0;
        self.size = size;
        self.aim();
        if was_hidden {
            self.settle();
        }
    }

    pub fn show(&mut self, bounds: Rect, top: Point, focus: Option<Point>) {
        let was_empty = self.bounds == Rect::default();
        let lens = self.lens();
        let is_lost = |&at: &Point| self.focus != focus && !lens.shows(at);
        // The user's zoom is theirs, but a step that cannot be seen is no use to them.
        if let Some(at) = focus.filter(is_lost).filter(|_| self.mode == Mode::Manual) {
            (self.x.goal, self.y.goal) = (at.x, at.y);
        }
        (self.bounds, self.top, self.focus) = (bounds, top, focus);
        self.aim();
        if was_empty {
            self.settle();
        }
    }

    /// Takes effect with the next picture.
    pub fn frame_as(&mut self, is_text: bool, has_overview: bool) {
        (self.is_text, self.has_overview) = (is_text, has_overview);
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
        let scale = self.scales_at((lens.zoom() * factor).clamp(zoom_at(fit).min(1.0) * 0.7, 4.0));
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
        let mut zoom = if self.stretches { zoom_at(fit) } else { fit.x.min(fit.y) }.min(self.closest);
        let nearly = if self.is_text { READABLE } else { READABLE * NEARLY };
        // A narrow picture has little shape to take in, so it is not flattened until it has no words either.
        let is_read = self.is_text || self.focus.is_some() || (fit.y < LEGIBLE && fit.x >= READABLE);
        if self.mode == Mode::Follow && is_read && zoom < nearly {
            zoom = READABLE;
        }
        let scale = self.scales_at(zoom);
        let focus = self.focus.unwrap_or(self.top);
        let (Rect { min, max }, room) = (self.bounds, self.room());
        let half = Point::new(room.x / scale.x, room.y / scale.y) * 0.5;
        let aside = self.gutter() / 2.0 / scale.x;
        let x = keep_in_view(self.x.goal - aside, focus.x, half.x, min.x, max.x);
        self.x.goal = x.unwrap_or(self.bounds.center().x) + aside;
        // A short picture hangs from the top, so that a growing tree keeps its root still.
        self.y.goal = keep_in_view(self.y.goal, focus.y, half.y, min.y, max.y).unwrap_or(min.y + half.y);
        (self.scales[0].goal, self.scales[1].goal) = (scale.x.ln(), scale.y.ln());
    }

    /// Pixels at the right that are kept free.
    fn gutter(&self) -> f64 {
        if self.has_overview { Overview::frame(self.size).size().x } else { 0.0 }
    }

    fn room(&self) -> Point {
        Point::new(
            (self.size.x - 2.0 * MARGIN - self.gutter()).max(1.0),
            (self.size.y - 2.0 * MARGIN).max(1.0),
        )
    }

    fn fitting_scales(&self) -> Point {
        let (room, size) = (self.room(), self.bounds.size());
        Point::new(room.x / size.x.max(1.0), room.y / size.y.max(1.0))
    }

    fn scales_at(&self, zoom: f64) -> Point {
        if !self.stretches {
            return Point::new(zoom, zoom);
        }
        let fit = self.fitting_scales();
        let stretched = |fit: f64| fit.min(self.closest).min(zoom.max(0.6) * STRETCH);
        // Spreading a readable picture sideways would only make it wobble as it grows.
        let (x, y) = (stretched(fit.x).min(1.0).max(zoom), stretched(fit.y).max(flattest(zoom)));
        Point::new(x, y)
    }
}

/// The least vertical scale that glyphs of some zoom need. From the natural size up, nothing is squeezed.
fn flattest(zoom: f64) -> f64 {
    (zoom * SQUEEZE).max(zoom.min(1.0 - (1.0 - zoom) * EASING))
}

/// The inverse of [`flattest`], where the width allows.
fn zoom_at(scale: Point) -> f64 {
    scale.x.min(scale.y / SQUEEZE).min(scale.y.max(1.0 - (1.0 - scale.y) / EASING))
}

/// Moves a center as little as it takes to have the focus well in view. Nothing, if the whole range fits.
fn keep_in_view(center: f64, focus: f64, half: f64, min: f64, max: f64) -> Option<f64> {
    let slack = half * 0.4;
    (max - min > 2.0 * half + 0.01)
        .then(|| center.clamp(focus - slack, focus + slack).clamp(min + half, max - half))
}
