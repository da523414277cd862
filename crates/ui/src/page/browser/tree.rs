//! The execution tree on its stage.

use pathfold_ui::app::App;
use pathfold_ui::picture::{
    Camera, Emphasis, Glyph, Lens, Mark, Motion, Point, Scene, Viewpoint, paint_tree,
};
use web_sys::DomStringMap;
use yew::NodeRef;

use super::stage::{Shared, Stage, Subject, Touch};
use crate::root::Handle;

/// How near the pointer must be to an item, in pixels.
const REACH: f64 = 20.0;
/// A scene with fewer items can be made out when it is fitted to the pane.
const SMALL: usize = 80;

pub(super) struct TreePane {
    stage: Shared<TreeSubject>,
    /// The run, its size and restarts, and the viewpoint that the scene was built for.
    built: Option<([u32; 3], Viewpoint)>,
    cursor: Option<(usize, f64)>,
    generation: u32,
}

#[derive(Default)]
struct TreeSubject {
    motion: Motion,
    emphasis: Emphasis,
}

impl TreePane {
    pub(super) fn new(canvas: &NodeRef, handle: &Handle) -> Self {
        let stage = Stage::mount(canvas, TreeSubject::default(), Camera::new(1.3, true), handle);
        Self { stage, built: None, cursor: None, generation: 0 }
    }

    pub(super) fn show(&mut self, app: &App) {
        let mut guard = self.stage.borrow_mut();
        let stage = &mut *guard;
        if std::mem::replace(&mut self.generation, app.document.generation) != app.document.generation {
            stage.camera.follow();
        }
        let wanted = ([app.run.id, app.run.tree.len(), app.run.restarts], app.viewpoint());
        let is_new = self.built.as_ref() != Some(&wanted);
        if is_new {
            let stillness = stage.subject.motion.show(Scene::new(&app.run, &wanted.1));
            stage.camera.hold(stillness);
            (self.built, stage.hovered) = (Some(wanted), None);
        }
        let scene = &stage.subject.motion.scene;
        let (cursor, emphasis) = (app.cursor_in(scene), app.emphasis_in(scene));
        let hovered =
            stage.hovered.filter(|_| !app.player.is_playing).and_then(|index| scene.items.get(index));
        stage.tip(hovered.map(|item| (app.describe(item), item.at)));
        if is_new || cursor != self.cursor || emphasis != stage.subject.emphasis {
            // A ghost is seen best beside its twin.
            let shows_all = scene.items.len() < SMALL && scene.items.iter().any(|item| item.is_ghost);
            stage
                .camera
                .show(scene.bounds, cursor.filter(|_| !shows_all).map(|(index, _)| scene.items[index].at));
            stage.subject.motion.point_at(cursor);
            (self.cursor, stage.subject.emphasis) = (cursor, emphasis);
            drop(guard);
            Stage::wake(&self.stage);
        }
    }
}

impl Subject for TreeSubject {
    fn advance(&mut self, seconds: f64) -> bool {
        self.motion.advance(seconds)
    }

    fn paint(&self, lens: &Lens) -> Vec<Mark> {
        paint_tree(&self.motion, lens, &self.emphasis)
    }

    fn publish(&self, data: &DomStringMap) {
        let items = &self.motion.scene.items;
        let glyphs = |glyph| items.iter().filter(|item| item.glyph == glyph).count();
        let counts = [
            ("items", items.len()),
            ("ghosts", items.iter().filter(|item| item.is_ghost).count()),
            ("folding", self.motion.folding()),
            ("links", glyphs(Glyph::Merged)),
            ("combined", glyphs(Glyph::Combined)),
            ("summaries", glyphs(Glyph::Summary)),
            ("highlighted", self.emphasis.linked.len() + self.emphasis.traced.len()),
        ];
        counts.iter().for_each(|(name, count)| drop(data.set(name, &count.to_string())));
    }

    fn pick(&self, lens: &Lens, pixel: Point) -> Option<usize> {
        let distances = self.motion.places().map(|at| (lens.project(at) - pixel).length()).enumerate();
        distances
            .filter(|&(_, distance)| distance < REACH)
            .min_by(|a, b| a.1.total_cmp(&b.1))
            .map(|(index, _)| index)
    }

    fn touch(&self, index: Option<usize>, is_tap: bool) -> Touch {
        let spot = index.map(|index| &self.motion.scene.items[index]).map(|item| (item.spot, item.is_ghost));
        Box::new(move |app| match spot {
            Some((spot, false)) if is_tap => app.select_spot(spot),
            None if is_tap => app.selection = None,
            _ => app.hover = spot.and_then(|(spot, _)| app.pointer_in_tree(spot)),
        })
    }
}
