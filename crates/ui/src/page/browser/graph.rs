//! The control-flow graph on its stage.

use std::rc::Rc;

use pathfold_ui::app::{App, Pane, Pointer};
use pathfold_ui::picture::{Camera, GraphEmphasis, GraphPicture, Lens, Mark, Point};
use pathfold_wire::Site;
use web_sys::DomStringMap;
use yew::NodeRef;

use super::stage::{Shared, Stage, Subject, Touch};
use crate::root::Handle;

pub(super) struct GraphPane {
    stage: Shared<GraphSubject>,
}

#[derive(Default)]
struct GraphSubject {
    function: Option<u32>,
    picture: Option<Rc<GraphPicture>>,
    emphasis: Vec<GraphEmphasis>,
}

impl GraphPane {
    pub(super) fn new(canvas: &NodeRef, handle: &Handle) -> Self {
        Self { stage: Stage::mount(canvas, GraphSubject::default(), Camera::new(1.1, false), handle) }
    }

    pub(super) fn show(&mut self, app: &App) {
        let Some(picture) = app.graph_picture() else { return };
        let subject =
            GraphSubject { function: app.shown_function(), picture, emphasis: app.graph_emphasis() };
        let mut stage = self.stage.borrow_mut();
        let is_new =
            stage.subject.picture.as_ref().map(Rc::as_ptr) != subject.picture.as_ref().map(Rc::as_ptr);
        if !is_new && stage.subject.emphasis == subject.emphasis {
            return;
        }
        if let Some(picture) = &subject.picture {
            let focus = app.graph_focus().and_then(|node| picture.center(node));
            if is_new {
                stage.camera.follow();
                stage.camera.show(picture.bounds, focus);
                stage.camera.settle();
            } else if focus.is_some() && stage.hovered.is_none() {
                stage.camera.show(picture.bounds, focus);
            }
        }
        stage.subject = subject;
        drop(stage);
        Stage::wake(&self.stage);
    }
}

impl Subject for GraphSubject {
    fn advance(&mut self, _: f64) -> bool {
        false
    }

    fn paint(&self, lens: &Lens) -> Vec<Mark> {
        self.picture.as_ref().map_or_else(Vec::new, |picture| picture.paint(lens, &self.emphasis))
    }

    fn publish(&self, data: &DomStringMap) {
        let count =
            |wanted: fn(&GraphEmphasis) -> bool| self.emphasis.iter().filter(|&node| wanted(node)).count();
        let counts = [
            ("items", self.emphasis.len()),
            ("highlighted", count(|it| it.is_linked)),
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
