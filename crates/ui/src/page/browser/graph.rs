//! The control-flow graph on its stage.

use std::rc::Rc;

use pathfold_ui::app::{App, Pane, Pointer};
use pathfold_ui::picture::{Camera, GraphEmphasis, GraphPicture, Lens, Mark, Point};
use pathfold_wire::Site;
use web_sys::DomStringMap;
use yew::NodeRef;

use super::stage::{Shared, Stage, Subject, Touch};
use crate::root::Handle;

const FADE_SECONDS: f64 = 0.2;

pub(super) struct GraphPane {
    stage: Shared<GraphSubject>,
}

#[derive(Default)]
struct GraphSubject {
    function: Option<u32>,
    picture: Option<Rc<GraphPicture>>,
    emphasis: Vec<GraphEmphasis>,
    threads: Vec<(u32, u32)>,
    /// Rises to 1 after a change of function.
    opacity: f64,
}

impl GraphPane {
    pub(super) fn new(canvas: &NodeRef, handle: &Handle) -> Self {
        Self { stage: Stage::mount(canvas, GraphSubject::default(), Camera::new(1.1, false), handle) }
    }

    pub(super) fn show(&mut self, app: &App) {
        let Some(picture) = app.graph_picture() else { return };
        let (mut stage, function) = (self.stage.borrow_mut(), app.shown_function());
        let opacity = if function == stage.subject.function { stage.subject.opacity } else { 0.25 };
        let subject = GraphSubject {
            function,
            picture,
            emphasis: app.graph_emphasis(),
            threads: app.graph_threads(),
            opacity,
        };
        let is_new =
            stage.subject.picture.as_ref().map(Rc::as_ptr) != subject.picture.as_ref().map(Rc::as_ptr);
        if !is_new && stage.subject.emphasis == subject.emphasis && stage.subject.threads == subject.threads {
            return;
        }
        if let Some(picture) = &subject.picture {
            let focus = app.graph_focus().and_then(|node| picture.center(node));
            let top = picture.top();
            if is_new {
                stage.camera.follow();
                stage.camera.show(picture.bounds, top, focus);
                stage.camera.settle();
            } else if focus.is_some() && stage.hovered.is_none() {
                stage.camera.show(picture.bounds, top, focus);
            }
        }
        stage.subject = subject;
        drop(stage);
        Stage::wake(&self.stage);
    }
}

impl Subject for GraphSubject {
    fn advance(&mut self, seconds: f64) -> bool {
        self.opacity = (self.opacity + seconds / FADE_SECONDS).min(1.0);
        self.opacity < 1.0
    }

    fn paint(&self, lens: &Lens) -> Vec<Mark> {
        let mut marks =
            self.picture.as_ref().map_or_else(Vec::new, |picture| picture.paint(lens, &self.emphasis));
        self.picture.iter().for_each(|picture| picture.paint_threads(lens, &self.threads, &mut marks));
        marks.iter_mut().for_each(|mark| mark.fade(self.opacity));
        marks
    }

    fn publish(&self, _: &Lens, data: &DomStringMap) {
        let count =
            |wanted: fn(&GraphEmphasis) -> bool| self.emphasis.iter().filter(|&node| wanted(node)).count();
        let counts = [
            ("items", self.emphasis.len()),
            ("highlighted", count(|it| it.is_linked)),
            ("threads", self.threads.len()),
            ("dead", count(|it| it.is_dead)),
        ];
        counts.iter().for_each(|(name, count)| drop(data.set(name, &count.to_string())));
    }

    fn pick(&self, lens: &Lens, pixel: Point) -> Option<usize> {
        self.picture.as_ref()?.node_at(lens.unproject(pixel))
    }

    fn touch(&self, index: Option<usize>, is_tap: bool) -> Touch {
        let site = self.function.zip(index).map(|(function, node)| Site { function, node: node as u32 });
        Box::new(move |app| match site {
            Some(site) if is_tap => app.select_site(site),
            None if is_tap => app.selection = None,
            _ => app.hover = site.map(|site| Pointer { pane: Pane::Graph, site }),
        })
    }
}
