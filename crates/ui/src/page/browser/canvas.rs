//! Draws marks on a canvas.

use std::f64::consts::TAU;

use pathfold_ui::picture::{Face, Figure, Ink, Mark, Pen, Point, Rect};
use wasm_bindgen::{JsCast, JsValue};
use web_sys::js_sys::Array;
use web_sys::{CanvasRenderingContext2d, HtmlCanvasElement};

/// Shapes with the same pen are drawn together, but one huge path is slower to fill than several.
const BATCH: usize = 16;

pub(super) struct Canvas {
    pub(super) element: HtmlCanvasElement,
    context: CanvasRenderingContext2d,
    colours: Vec<String>,
    code_font: String,
    prose_font: String,
    /// CSS pixels in one unit of a picture. It grows with the page's type.
    pub(super) unit: f64,
}

impl Canvas {
    pub(super) fn new(element: HtmlCanvasElement) -> Self {
        let context = element.get_context("2d").ok().flatten().expect("a canvas can draw").unchecked_into();
        let colours = vec![String::new(); Ink::ALL.len()];
        Self { element, context, colours, code_font: String::new(), prose_font: String::new(), unit: 1.0 }
    }

    /// Reads the theme and the size again, and returns the size in units.
    pub(super) fn refresh(&mut self) -> Point {
        if let Ok(Some(style)) = super::window().get_computed_style(&self.element) {
            let read = |name: &str| style.get_property_value(name).unwrap_or_default();
            self.colours = Ink::ALL.iter().map(|(_, property)| read(property)).collect();
            (self.code_font, self.prose_font) = (read("--code-font"), read("--prose-font"));
            self.unit = read("font-size").trim_end_matches("px").parse().unwrap_or(16.0) / 16.0;
        }
        let size = Point::new(self.element.client_width().into(), self.element.client_height().into());
        let pixels = size * super::window().device_pixel_ratio();
        self.element.set_width(pixels.x.round() as u32);
        self.element.set_height(pixels.y.round() as u32);
        let scale = self.unit * super::window().device_pixel_ratio();
        self.context.set_transform(scale, 0.0, 0.0, scale, 0.0, 0.0).ok();
        self.context.set_line_cap("round");
        self.context.set_line_join("round");
        self.context.set_text_align("center");
        size * (1.0 / self.unit)
    }

    pub(super) fn draw(&self, size: Point, marks: &[Mark]) {
        let context = &self.context;
        context.clear_rect(0.0, 0.0, size.x + 1.0, size.y + 1.0);
        let (mut last_pen, mut last_face) = (None, None);
        let same_pen = |a: &Mark, b: &Mark| matches!((a, b), (Mark::Shape { pen: a, .. }, Mark::Shape { pen: b, .. }) if a == b);
        for batch in marks.chunk_by(same_pen).flat_map(|run| run.chunks(BATCH)) {
            match &batch[0] {
                Mark::Shape { pen, .. } => {
                    self.take_up(*pen, last_pen.replace(*pen));
                    self.draw_shapes(batch, *pen);
                }
                Mark::Text { text, at, size, face, ink, alpha } => {
                    let pen = Pen { alpha: *alpha, ..Pen::fill(*ink) };
                    self.take_up(pen, last_pen.replace(pen));
                    self.draw_text(
                        text,
                        *at,
                        *size,
                        (last_face.replace(*face) != Some(*face)).then_some(*face),
                    );
                }
            }
        }
    }

    fn take_up(&self, pen: Pen, last: Option<Pen>) {
        let context = &self.context;
        if last == Some(pen) {
            return;
        }
        context.set_global_alpha(pen.alpha);
        if let Some(ink) = pen.fill.filter(|_| last.is_none_or(|last| last.fill != pen.fill)) {
            context.set_fill_style_str(&self.colours[ink as usize]);
        }
        if let Some(ink) = pen.stroke {
            context.set_stroke_style_str(&self.colours[ink as usize]);
            context.set_line_width(pen.width);
        }
        if last.is_none_or(|last| last.dashed != pen.dashed) {
            let dashes: Array =
                Pen::DASHES.iter().filter(|_| pen.dashed).map(|&length| JsValue::from(length)).collect();
            context.set_line_dash(&dashes).ok();
        }
    }

    /// The font keeps one size and the text is scaled, since making a font anew for each zoom is slow.
    fn draw_text(&self, text: &str, at: Point, size: f64, new_face: Option<Face>) {
        let context = &self.context;
        match new_face {
            Some(Face::Code) => context.set_font(&format!("500 16px {}", self.code_font)),
            Some(Face::Prose) => context.set_font(&format!("500 16px {}", self.prose_font)),
            None => {}
        }
        context.save();
        context.transform(size / 16.0, 0.0, 0.0, size / 16.0, at.x, at.y).ok();
        context.fill_text(text, 0.0, 5.2).ok();
        context.restore();
    }

    fn draw_shapes(&self, marks: &[Mark], pen: Pen) {
        self.context.begin_path();
        for mark in marks {
            if let Mark::Shape { figure, .. } = mark {
                self.trace(figure);
            }
        }
        if pen.fill.is_some() {
            self.context.fill();
        }
        if pen.stroke.is_some() {
            self.context.stroke();
        }
    }

    fn trace(&self, figure: &Figure) {
        let context = &self.context;
        match figure {
            Figure::Circle { center, radius } => {
                context.move_to(center.x + radius, center.y);
                context.arc(center.x, center.y, *radius, 0.0, TAU).ok();
            }
            Figure::Box { rect: Rect { min, max }, radius } => {
                context.round_rect_with_f64(min.x, min.y, max.x - min.x, max.y - min.y, *radius).ok();
            }
            Figure::Line(points) | Figure::Polygon(points) => {
                context.move_to(points[0].x, points[0].y);
                points[1..].iter().for_each(|point| context.line_to(point.x, point.y));
                if matches!(figure, Figure::Polygon(_)) {
                    context.close_path();
                }
            }
            Figure::Curve(points) => {
                context.move_to(points[0].x, points[0].y);
                for [a, b, end] in points[1..].as_chunks().0 {
                    context.bezier_curve_to(a.x, a.y, b.x, b.y, end.x, end.y);
                }
            }
        }
    }
}
