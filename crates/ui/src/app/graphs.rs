//! Which control-flow graph shows, and the layouts that a worker has made so far.

use std::rc::Rc;

use pathfold_wire::{Graph, GraphNode, Outline, Shape, Site};
use rustc_hash::FxHashMap;

use super::{App, Effect};
use crate::picture::{GraphEmphasis, GraphLayout, GraphPicture, GraphShape};

/// Layout takes a second or more beyond this, and nobody could read the result.
const MAX_NODES: usize = 600;

#[derive(Debug, Default)]
pub(super) struct Graphs {
    /// Without a picture if the layout failed.
    pictures: FxHashMap<u32, Option<Rc<GraphPicture>>>,
    /// The function that is being laid out, as it was when it was sent.
    asked: Option<(u32, Graph)>,
}

impl Graphs {
    pub(super) fn keep_valid(&mut self, old: &Outline, new: &Outline) {
        self.pictures.retain(|&function, _| {
            old.functions.get(function as usize) == new.functions.get(function as usize)
        });
    }
}

impl App {
    /// The function that is pointed at, or else the one that runs, or else the first in which a path forks.
    pub fn shown_function(&self) -> Option<u32> {
        if let Some(flow) = self.shown_flow() {
            return Some(flow);
        }
        if self.run.outline.reference.is_some_and(|it| it.is_hidden) {
            let own = self.attended_site().filter(|&site| !self.run.is_hidden(site));
            return own.map(|site| site.function).or(self.run.outline.entries.last().copied());
        }
        let first_fork =
            || self.run.tree.iter().take(100).find(|node| !node.sides().is_empty()).map(|node| node.site);
        self.attended_site().or_else(first_fork).map(|site| site.function).or(self
            .run
            .outline
            .entries
            .first()
            .copied())
    }

    pub fn shown_flow(&self) -> Option<u32> {
        self.run.value_flow.filter(|&flow| {
            self.reports.shows_flow && !self.run.outline.functions[flow as usize].nodes.is_empty()
        })
    }

    pub fn show_flow(&mut self, shows_flow: bool) {
        (self.reports.shows_flow, self.selection) = (shows_flow, None);
    }

    /// A node of the value flow stands out with the line that it comes from.
    fn flow_emphasis(&self, flow: u32) -> Vec<GraphEmphasis> {
        let line = |site: Option<Site>| self.run.place(site?).map(|place| (&place.file, place.line));
        let (current, linked) =
            (line(self.live_moment().map(|it| it.site)), line(self.pointer().map(|it| it.site)));
        let emphasis = |node: &GraphNode| {
            let here = Some((&node.place.file, node.place.line));
            let is_current = node.shape != Shape::Branch && here == current;
            GraphEmphasis {
                is_visited: true,
                is_dead: false,
                is_faulty: node.successors.is_empty(),
                is_current,
                is_linked: here == linked,
            }
        };
        self.run.outline.functions[flow as usize].nodes.iter().map(emphasis).collect()
    }

    /// Nothing until the shown function is laid out, and then its picture if it can be drawn.
    pub fn graph_picture(&self) -> Option<Option<Rc<GraphPicture>>> {
        self.graphs.pictures.get(&self.shown_function()?).cloned()
    }

    /// The node that the graph's camera keeps in view.
    pub fn graph_focus(&self) -> Option<u32> {
        self.attended_site().filter(|site| Some(site.function) == self.shown_function()).map(|site| site.node)
    }

    fn attended_site(&self) -> Option<Site> {
        self.pointer().map(|pointer| pointer.site).or(self.live_moment().map(|moment| moment.site))
    }

    pub fn graph_emphasis(&self) -> Vec<GraphEmphasis> {
        let Some(function) = self.shown_function() else { return Vec::new() };
        if self.shown_flow().is_some() {
            return self.flow_emphasis(function);
        }
        let leaves = (0..self.run.findings.len()).filter_map(|finding| self.run.leaf_of(finding));
        let faulty: Vec<_> = leaves.map(|leaf| leaf.site).collect();
        let nodes = self.run.outline.functions.get(function as usize).map_or(0, |graph| graph.nodes.len());
        let emphasis = |site: Site| GraphEmphasis {
            is_visited: self.is_visited(site),
            is_dead: self.is_dead(site),
            is_faulty: self.is_visited(site) && faulty.contains(&site),
            is_current: self.live_moment().is_some_and(|moment| moment.site == site),
            is_linked: self.pointer().is_some_and(|pointer| pointer.site == site)
                || self.route().is_some_and(|route| route.sites.contains(&site)),
        };
        (0..nodes as u32).map(|node| emphasis(Site { function, node })).collect()
    }

    /// The threads that are in the shown function, each with its node.
    pub fn graph_threads(&self) -> Vec<(u32, u32)> {
        let here = self.thread_sites().into_iter().filter(|it| Some(it.1.function) == self.shown_function());
        here.map(|(thread, site)| (thread, site.node)).collect()
    }

    pub(super) fn is_visited(&self, site: Site) -> bool {
        self.run.timeline.first_visit(site).is_some_and(|first| first <= self.player.horizon)
    }

    /// Known only of a complete run, and shown only at its end.
    pub(super) fn is_dead(&self, site: Site) -> bool {
        self.player.horizon == self.last_moment()
            && self.run.knows_dead_code(site.function)
            && !self.is_visited(site)
    }

    /// The layout worker's answer. Nothing, if it failed.
    pub fn laid_out(&mut self, layout: Option<GraphLayout>) {
        let Some((function, graph)) = self.graphs.asked.take() else { return };
        if self.run.outline.functions.get(function as usize) == Some(&graph) {
            let is_code = self.run.value_flow != Some(function);
            let picture = layout.map(|layout| Rc::new(GraphPicture::layered(&graph, layout, is_code)));
            self.graphs.pictures.insert(function, picture);
        }
    }

    pub(super) fn request_layout(&mut self) {
        let Some(function) = self.shown_function() else { return };
        let Some(graph) = self.run.outline.functions.get(function as usize) else { return };
        if self.graphs.pictures.contains_key(&function) {
            return;
        }
        let is_code = self.run.value_flow != Some(function);
        if graph.nodes.len() > MAX_NODES {
            self.graphs.pictures.insert(function, None);
        } else if let Some(picture) = is_code.then(|| GraphPicture::of_loop(graph)).flatten() {
            self.graphs.pictures.insert(function, Some(Rc::new(picture)));
        } else if self.graphs.asked.is_none() {
            self.effects.push(Effect::LayOut(GraphShape::of(graph)));
            self.graphs.asked = Some((function, graph.clone()));
        }
    }
}
