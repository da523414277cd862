//! A canvas with a camera: it pans, zooms, and draws frames for as long as anything moves.

use std::cell::RefCell;
use std::rc::Rc;

use gloo_render::{AnimationFrame, request_animation_frame};
use pathfold_ui::picture::{Camera, Lens, Mark, Point};
use wasm_bindgen::prelude::*;
use web_sys::DomStringMap;
use yew::NodeRef;

use super::canvas::Canvas;
use super::host;
use crate::root::Handle;

/// What a stage shows.
pub(super) trait Subject: 'static {
    /// Returns whether anything is still moving.
    fn advance(&mut self, seconds: f64) -> bool;
    fn paint(&self, lens: &Lens) -> Vec<Mark>;
    /// Describes the frame in the canvas's `data-` attributes.
    fn publish(&self, lens: &Lens, data: &DomStringMap);
    /// The index of the thing at a pixel.
    fn pick(&self, lens: &Lens, pixel: Point) -> Option<usize>;
    /// What to tell the app when a thing is tapped, or else pointed at or left.
    fn touch(&self, index: Option<usize>, is_tap: bool) -> Touch;
}

pub(super) type Touch = Box<dyn FnOnce(&mut pathfold_ui::app::App)>;

pub(super) struct Stage<S> {
    pub(super) subject: S,
    pub(super) camera: Camera,
    /// Forgotten when the subject changes under a mouse that keeps still.
    pub(super) hovered: Option<usize>,
    canvas: Canvas,
    frame: Option<AnimationFrame>,
    /// The time of the last frame, while things move.
    clock: Option<f64>,
}

pub(super) type Shared<S> = Rc<RefCell<Stage<S>>>;

impl<S: Subject> Stage<S> {
    pub(super) fn mount(canvas: &NodeRef, subject: S, camera: Camera, handle: &Handle) -> Shared<S> {
        let canvas = Canvas::new(canvas.cast().expect("both pictures are always there"));
        let element = canvas.element.clone();
        let stage =
            Rc::new(RefCell::new(Self { subject, camera, hovered: None, canvas, frame: None, clock: None }));
        let (shared, handle) = (stage.clone(), handle.clone());
        let on_gesture = Closure::<dyn Fn(String, f64, f64, f64)>::new(move |kind: String, x, y, factor| {
            // The app shows itself on this stage again, so the borrow must end before it hears of the touch.
            let touch = shared.borrow_mut().gesture(&kind, Point::new(x, y), factor);
            if !matches!(kind.as_str(), "hover" | "tap") {
                Self::wake(&shared);
            }
            touch.into_iter().for_each(|touch| handle.change(touch));
        });
        host::watch_stage(&element, on_gesture.into_js_value());
        stage
    }

    /// The kinds are those of `Gesture` in `www/src/stage.ts`.
    fn gesture(&mut self, kind: &str, pixel: Point, factor: f64) -> Option<Touch> {
        let pixel = pixel * (1.0 / self.canvas.unit);
        match kind {
            "refresh" => {
                self.camera.resize(self.canvas.refresh());
                self.draw();
            }
            "pan" => self.camera.pan(pixel),
            "zoom" => self.camera.zoom(factor, pixel),
            "fit" => self.camera.fit(),
            _ => {}
        }
        let picked =
            matches!(kind, "hover" | "tap").then(|| self.subject.pick(&self.camera.lens(), pixel)).flatten();
        let was_pointing = self.canvas.element.has_attribute("data-pointing");
        let has_changed =
            std::mem::replace(&mut self.hovered, picked) != picked || was_pointing != picked.is_some();
        self.canvas.element.toggle_attribute_with_force("data-pointing", picked.is_some()).ok();
        (has_changed || kind == "tap").then(|| self.subject.touch(picked, kind == "tap"))
    }

    /// Shows a tooltip at a point of the pane, or hides it.
    pub(super) fn tip(&self, tip: Option<(String, Point)>) {
        let (text, at) = tip.unwrap_or_default();
        let pixel = at * self.canvas.unit;
        host::show_tip(&self.canvas.element, &text, pixel.x, pixel.y);
    }

    pub(super) fn wake(stage: &Shared<S>) {
        let shared = stage.clone();
        let mut stage = stage.borrow_mut();
        if stage.frame.is_none() {
            stage.canvas.element.toggle_attribute_with_force("data-moving", true).ok();
            stage.frame = Some(request_animation_frame(move |time| {
                if shared.borrow_mut().run_frame(time) {
                    Self::wake(&shared);
                }
            }));
        }
    }

    fn run_frame(&mut self, time: f64) -> bool {
        // A slow frame slows the motion down rather than making it jump.
        let elapsed = self.clock.map_or(0.016, |last| ((time - last) / 1000.0).clamp(0.0, 0.1));
        let seconds = if super::reduces_motion() { 1000.0 } else { elapsed };
        let is_moving = self.subject.advance(seconds) | self.camera.advance(seconds);
        (self.frame, self.clock) = (None, is_moving.then_some(time));
        self.draw();
        self.canvas.element.toggle_attribute_with_force("data-moving", is_moving).ok();
        is_moving
    }

    fn draw(&self) {
        let (lens, data) = (self.camera.lens(), self.canvas.element.dataset());
        let marks = self.subject.paint(&lens);
        self.canvas.draw(lens.size, &marks);
        let smallest = marks.iter().filter_map(Mark::text_size).reduce(f64::min).unwrap_or(0.0);
        data.set("textSize", &((smallest * self.canvas.unit + 0.01) as u32).to_string()).ok();
        self.subject.publish(&lens, &data);
        data.set("scale", &((lens.zoom() * 100.0).round() as u32).to_string()).ok();
    }
}
