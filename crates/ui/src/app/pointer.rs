//! Links the three panes: what is pointed at in one of them stands out in all.

use pathfold_wire::{Place, Site, TreeKind};
use rustc_hash::FxHashSet;

use super::{App, Mode};
use crate::picture::{Emphasis, Glyph, Item, Scene, Viewpoint};
use crate::run::{Happening, Moment, Node, Spot};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Pointer {
    pub pane: Pane,
    pub site: Site,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pane {
    Editor,
    Graph,
    Tree,
    Panel,
}

impl App {
    pub fn pointer(&self) -> Option<Pointer> {
        self.hover.or(self.selection)
    }

    /// What a line and column of a file stand for.
    pub fn pointer_in_editor(&self, file: &str, line: u32, column: u32) -> Option<Pointer> {
        let site = self.run.site_at(file, line, column).filter(|_| self.is_current())?;
        Some(Pointer { pane: Pane::Editor, site })
    }

    pub fn pointer_in_tree(&self, spot: Spot) -> Option<Pointer> {
        self.drawn().tree.has(spot).then(|| Pointer { pane: Pane::Tree, site: self.drawn().site_of(spot) })
    }

    pub fn pointer_at(&self, place: &Place) -> Option<Pointer> {
        self.run
            .site_at(&place.file, place.line, place.column)
            .map(|site| Pointer { pane: Pane::Panel, site })
    }

    pub fn select_place(&mut self, place: &Place) {
        self.pause();
        self.selection = self.pointer_at(place).filter(|_| self.is_current());
        if let Some(file) = self.document.request.files.iter().position(|file| file.name == place.file) {
            self.document.file = file;
        }
    }

    /// Goes to the next time that a path passes a node of the graph, if any does.
    pub fn select_site(&mut self, site: Site) {
        match self.run.next_visit(site, self.player.at) {
            Some(index) => self.visit(index),
            None => self.pause(),
        }
        self.selection = Some(Pointer { pane: Pane::Graph, site });
        self.document.file = self.file_of(site).unwrap_or(self.document.file);
    }

    pub(super) fn file_of(&self, site: Site) -> Option<usize> {
        let place = self.run.place(site).filter(|_| self.is_current())?;
        self.document.request.files.iter().position(|file| file.name == place.file)
    }

    /// The open tab, unless the mouse is on something from another file.
    pub fn shown_file(&self) -> usize {
        let hover = self.hover.filter(|_| !self.environment.is_editing);
        hover.and_then(|hover| self.file_of(hover.site)).unwrap_or(self.document.file)
    }

    pub fn viewpoint(&self) -> Viewpoint {
        if self.is_stepping() {
            let (nodes, disclosure) = (self.drawn().tree.len(), self.player.disclosure.clone());
            return Viewpoint { nodes, disclosure, tried: self.followed_leaf(), ..Viewpoint::default() }
                .normalized(self.drawn());
        }
        let (Some(moment), Some(horizon)) =
            (self.moment(), self.run.timeline.moments.get(self.player.horizon))
        else {
            return Viewpoint::default();
        };
        let seen = self.seen();
        let viewpoint = Viewpoint {
            nodes: if seen.is_some() { self.run.tree.len() } else { horizon.nodes },
            seen,
            focus: self.followed_moment().map(|moment| moment.spot.node),
            twin: self.followed_moment().and_then(|moment| match &self.run.tree[moment.spot.node].kind {
                TreeKind::Merged { twins } if !self.is_passing() && self.secret().is_none() => {
                    Some(twins.twin)
                }
                _ => None,
            }),
            tried: self.route().and_then(|route| route.nodes.iter().copied().max()),
            disclosure: self.player.disclosure.clone(),
            ghost: (moment.what == Happening::Meeting).then_some(moment.spot.node),
            secret: self.secret(),
            unfolded: Some(moment.spot.node).filter(|&it| {
                moment.what == Happening::Fork && !self.run.tree[it].left_out.is_empty() && !self.is_passing()
            }),
            is_steered: matches!(self.mode, Mode::Steer(_)),
        };
        viewpoint.normalized(&self.run)
    }

    /// The current moment, unless the page is only keeping up with a run that is still going.
    fn followed_moment(&self) -> Option<&Moment> {
        self.live_moment().filter(|_| self.player.arrival.is_none() || !self.is_current())
    }

    /// The item at which the cursor stands, and by what part of an edge it is short of that item.
    pub fn cursor_in(&self, scene: &Scene) -> Option<(usize, f64)> {
        let moment = self.followed_moment().filter(|_| !self.is_stepping())?;
        let find = |wanted: &dyn Fn(&Item) -> bool| {
            scene.items.iter().position(|item| !item.is_ghost && wanted(item))
        };
        let mut spot = Spot { side: self.player.side.or(moment.spot.side), ..moment.spot };
        let is_between = matches!(moment.what, Happening::Step | Happening::Take);
        if let Some(index) =
            find(&|item| item.spot == spot && !matches!(item.glyph, Glyph::Junction | Glyph::Handle))
                .filter(|_| !is_between)
        {
            return Some((index, 0.0));
        }
        spot = self.shown_before(spot, &|spot| scene.items.iter().any(|item| item.from == Some(spot)))?;
        let is_ahead = |item: &Item| item.glyph == Glyph::Bud || item.spot.node >= moment.nodes;
        let index = find(&|item| item.from == Some(spot) && is_ahead(item))?;
        Some((index, if scene.items[index].glyph == Glyph::Bud { 0.0 } else { 0.5 }))
    }

    /// A spot, or else the last before it that the picture has not passed over.
    fn shown_before(&self, mut spot: Spot, is_shown: &dyn Fn(Spot) -> bool) -> Option<Spot> {
        let is_minor =
            |node: &Node| matches!(node.kind, TreeKind::MergePoint { .. }) || node.forced.is_some();
        while is_minor(&self.run.tree[spot.node]) && !is_shown(spot) {
            spot = self.run.tree[spot.node].origin()?;
        }
        Some(spot)
    }

    pub fn emphasis_in(&self, scene: &Scene) -> Emphasis {
        let those = |wanted: &dyn Fn(&Item) -> bool| -> FxHashSet<usize> {
            scene
                .items
                .iter()
                .enumerate()
                .filter(|(_, it)| !it.is_ghost && wanted(it))
                .map(|(index, _)| index)
                .collect()
        };
        if self.is_stepping() {
            let leaf = self.followed_leaf();
            let index = scene.items.iter().rposition(|item| Some(item.spot) == leaf.map(Spot::from));
            let traced = std::iter::successors(index, |&index| scene.items[index].parent).collect();
            return Emphasis { traced, ..Emphasis::default() };
        }
        let mut emphasis = Emphasis { is_faulty: self.selected_finding().is_some(), ..Emphasis::default() };
        if let Some(Pointer { site, .. }) = self.pointer() {
            let is_place =
                |item: &Item| item.glyph != Glyph::Bud && (item.part.is_none() || item.glyph == Glyph::Rung);
            emphasis.linked = those(&|item| is_place(item) && self.run.site_of(item.spot) == site);
            if emphasis.linked.is_empty() {
                let stretches = self.stretches_through(site, scene);
                emphasis.traced =
                    those(&|item| !item.is_aside && item.from.is_some_and(|from| stretches.contains(&from)));
            }
        }
        if let Some(route) = self.route() {
            emphasis.traced.extend(those(&|item| match item.glyph {
                Glyph::Junction => item.from.is_some_and(|from| route.sides.contains(&from)),
                Glyph::Summary if item.is_aside => false,
                _ => {
                    item.spot.side.is_none()
                        && item.glyph != Glyph::Bud
                        && route.nodes.contains(&item.spot.node)
                }
            }));
        }
        emphasis
    }

    /// The spots from which a path goes through a site before it comes to its next node.
    fn stretches_through(&self, site: Site, scene: &Scene) -> FxHashSet<Spot> {
        let moments = self
            .run
            .timeline
            .moments
            .iter()
            .take(self.player.horizon + 1)
            .filter(|moment| moment.site == site);
        let spots: FxHashSet<_> = moments.map(|moment| moment.spot).collect();
        let starts: FxHashSet<_> = scene.items.iter().filter_map(|item| item.from).collect();
        spots.into_iter().filter_map(|spot| self.shown_before(spot, &|spot| starts.contains(&spot))).collect()
    }
}
