//! The execution tree on its stage.

use pathfold_ui::app::{App, Status};
use pathfold_ui::picture::{
    Bearings, Camera, Click, Emphasis, Glyph, Item, Lens, Mark, Motion, Overview, Point, Scene, Viewpoint,
    paint_tree,
};
use pathfold_wire::TreeId;
use web_sys::DomStringMap;
use yew::NodeRef;

use super::stage::{Shared, Stage, Subject, Touch};
use crate::root::Handle;

/// A scene with fewer items can be made out when it is fitted to the pane.
const SMALL: usize = 80;

pub(super) struct TreePane {
    stage: Shared<TreeSubject>,
    /// The run, its restarts, reviews and size, and the viewpoint that the scene was built for.
    built: Option<([u32; 4], Viewpoint)>,
    cursor: Option<(usize, f64)>,
    focus: Option<Point>,
    generation: u32,
}

/// Its things are the items of the scene, and after them the nodes of the overview.
#[derive(Default)]
struct TreeSubject {
    motion: Motion,
    emphasis: Emphasis,
    overview: Overview,
    /// Missing while an overview would give away what the user is to find out.
    bearings: Option<Bearings>,
    /// Whether the scene leaves so much out that the overview is always there.
    needs_overview: bool,
}

impl TreePane {
    pub(super) fn new(canvas: &NodeRef, handle: &Handle) -> Self {
        let stage = Stage::mount(canvas, TreeSubject::default(), Camera::new(1.3, true), handle);
        Self { stage, built: None, cursor: None, focus: None, generation: 0 }
    }

    pub(super) fn show(&mut self, app: &App) {
        let mut guard = self.stage.borrow_mut();
        let stage = &mut *guard;
        let wanted = (
            [app.drawn().id, app.drawn().restarts, app.drawn().reviews, app.drawn().tree.len()],
            app.viewpoint(),
        );
        let is_rearranged =
            self.built.as_ref().is_some_and(|it| it.1.disclosure.is_whole != wanted.1.disclosure.is_whole);
        if std::mem::replace(&mut self.generation, app.document.generation) != app.document.generation
            || is_rearranged
        {
            stage.camera.follow();
        }
        stage.subject.survey(app, self.built.as_ref().is_none_or(|built| built.0[..3] != wanted.0[..3]));
        let (nodes, is_new) = (wanted.1.nodes, self.built.as_ref() != Some(&wanted));
        if is_new {
            let stillness = stage.subject.motion.show(Scene::new(app.drawn(), &wanted.1));
            stage.camera.hold(stillness);
            (self.built, stage.hovered) = (Some(wanted), None);
        }
        let (subject, hovered) = (&stage.subject, stage.hovered.filter(|_| !app.player.is_playing));
        let scene = &subject.motion.scene;
        stage.tip(hovered.and_then(|index| subject.tip(app, &stage.camera.lens(), index)));
        let cursor = app.cursor_in(scene);
        let attended = [cursor.map(|(index, _)| index), hovered.filter(|&index| index < scene.items.len())];
        let emphasis = Emphasis { attended, ..app.emphasis_in(scene) };
        let current = cursor.and(app.moment()).map(|moment| moment.spot.node);
        let bearings =
            (!app.mode.is_interactive()).then(|| subject.overview.bearings(app.drawn(), nodes, current));
        let focus = focus(app, scene, attended[0]);
        if is_new
            || (cursor, focus) != (self.cursor, self.focus)
            || emphasis != subject.emphasis
            || bearings != subject.bearings
        {
            let needs_overview = scene.is_compact && bearings.is_some();
            stage.camera.frame_as(scene.is_compact, needs_overview);
            stage.camera.show(scene.bounds, scene.top(), focus);
            let subject = &mut stage.subject;
            subject.motion.point_at(cursor);
            // A compact tree is another picture at each beat, and gliding would only smear them together.
            if app.is_passing() && subject.motion.scene.is_compact {
                subject.motion.settle();
            }
            (subject.emphasis, subject.bearings, subject.needs_overview) =
                (emphasis, bearings, needs_overview);
            (self.cursor, self.focus) = (cursor, focus);
            drop(guard);
            Stage::wake(&self.stage);
        }
    }
}

/// What the camera keeps in view.
fn focus(app: &App, scene: &Scene, cursor: Option<usize>) -> Option<Point> {
    let is_toggled = |item: &&Item| item.part.is_some() && item.part == app.player.toggled;
    // A ghost is seen best beside its twin.
    let shows_all =
        scene.items.len() < SMALL && scene.items.iter().any(|item| item.is_ghost) && !scene.is_compact;
    let current = cursor.filter(|_| !shows_all).map(|index| &scene.items[index]);
    scene.items.iter().find(is_toggled).or(current).map(|item| item.at)
}

impl TreeSubject {
    /// Keeps the overview up with the tree. While that streams in, it waits for it to grow by a good part.
    fn survey(&mut self, app: &App, is_another_run: bool) {
        let (known, nodes) = (self.overview.nodes(), app.drawn().tree.len());
        let slack = if app.analysis.status == Status::Running { known / 4 } else { 0 };
        if is_another_run || !(known..=known + slack).contains(&nodes) {
            (self.overview, self.bearings) = (Overview::new(app.drawn()), None);
        }
    }

    /// If the overview shows.
    fn bearings(&self, lens: &Lens) -> Option<&Bearings> {
        let is_lost = self.motion.scene.items.len() >= SMALL && lens.crops;
        self.bearings.as_ref().filter(|_| self.needs_overview || is_lost)
    }

    fn overview_node(&self, index: usize) -> Option<TreeId> {
        index.checked_sub(self.motion.scene.items.len()).map(|node| node as TreeId)
    }

    fn tip(&self, app: &App, lens: &Lens, index: usize) -> Option<(String, Point)> {
        match self.overview_node(index) {
            Some(node) => {
                let at = self.overview.place(Overview::frame(lens.size), node)?;
                Some((app.drawn().describe(node.into()), at))
            }
            None => self.motion.scene.items.get(index).map(|item| (app.tooltip(item), lens.project(item.at))),
        }
    }
}

impl Subject for TreeSubject {
    fn advance(&mut self, seconds: f64) -> bool {
        self.motion.advance(seconds)
    }

    fn paint(&self, lens: &Lens) -> Vec<Mark> {
        let mut marks = paint_tree(&self.motion, lens, &self.emphasis);
        if let Some(bearings) = self.bearings(lens) {
            let items =
                self.motion.scene.items.iter().filter(|it| lens.crops && !it.is_ghost && lens.shows(it.at));
            let in_sight: Vec<_> = items.map(|item| item.spot.node).collect();
            self.overview.paint(Overview::frame(lens.size), bearings, &in_sight, &mut marks);
        }
        marks
    }

    fn publish(&self, lens: &Lens, data: &DomStringMap) {
        let items = &self.motion.scene.items;
        let glyphs = |glyph| items.iter().filter(|item| item.glyph == glyph).count();
        let counts = [
            ("items", items.len()),
            ("ghosts", items.iter().filter(|item| item.is_ghost).count()),
            ("folding", self.motion.folding()),
            ("links", glyphs(Glyph::Merged)),
            ("stubs", self.emphasis.stubs(&self.motion)),
            ("combined", glyphs(Glyph::Combined)),
            ("summaries", glyphs(Glyph::Summary)),
            ("invariants", items.iter().filter(|it| it.glyph == Glyph::Fold && !it.links.is_empty()).count()),
            ("cuts", glyphs(Glyph::Cut)),
            ("switches", glyphs(Glyph::Switch)),
            ("pleats", glyphs(Glyph::Pleat)),
            ("spared", glyphs(Glyph::Spared)),
            ("rungs", glyphs(Glyph::Rung)),
            ("overview", self.bearings(lens).is_some().into()),
            ("highlighted", self.emphasis.linked.len() + self.emphasis.traced.len()),
        ];
        counts.iter().for_each(|(name, count)| drop(data.set(name, &count.to_string())));
    }

    fn pick(&self, lens: &Lens, pixel: Point) -> Option<usize> {
        let frame = Overview::frame(lens.size);
        if frame.contains(pixel) && self.bearings(lens).is_some() {
            return self
                .overview
                .pick(frame, pixel)
                .map(|node| self.motion.scene.items.len() + node as usize);
        }
        self.motion.pick(lens, pixel)
    }

    fn touch(&self, index: Option<usize>, is_tap: bool) -> Touch {
        let surveyed = index.and_then(|index| self.overview_node(index));
        let item = index.and_then(|index| self.motion.scene.items.get(index));
        let spot = item.map(|item| item.spot).or(surveyed.map(Into::into));
        let click = item.filter(|item| !item.is_ghost).map(Click::on);
        Box::new(move |app| match (click, surveyed) {
            (Some(click), _) if is_tap => app.click_tree(click),
            (_, Some(node)) if is_tap => app.click_tree(Click::Select(node.into())),
            _ if is_tap && spot.is_none() => app.selection = None,
            _ => app.hover = spot.and_then(|spot| app.pointer_in_tree(spot)),
        })
    }
}
