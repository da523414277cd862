//! One analysis, as the page knows it from the engine's events.

mod bookmark;
mod breadth;
mod comparison;
mod count;
mod describe;
mod detour;
mod flow;
mod navigate;
mod negation;
mod proof;
mod story;
mod structure;
mod timeline;
mod tree;
mod trial;

use pathfold_wire::{
    Convention, Event, Finding, GraphNode, Outline, Place, Position, Report, SearchOrder, Shape, Site, Stage,
    Stats, TreeId, TreeKind,
};
use rustc_hash::FxHashMap;

pub use comparison::outcome;
pub use count::Count;
pub use navigate::Stride;
pub use negation::Negation;
pub use proof::{ProvedLoop, Sequel};
pub use structure::{Contents, Structure};
pub use timeline::{Happening, Moment, Timeline};
pub use tree::{Node, Spot, Tally, Tree};
pub use trial::Route;

#[derive(Debug, Default)]
pub struct Run {
    pub id: u32,
    pub outline: Outline,
    pub order: SearchOrder,
    /// That of the tree, if the program has stages.
    pub stage: Option<Stage>,
    pub tree: Tree,
    pub structure: Structure,
    pub timeline: Timeline,
    pub findings: Vec<Finding>,
    pub stats: Stats,
    /// Missing while it runs, and for good if its worker was ended.
    pub report: Option<Report>,
    /// Whether some path has created a thread.
    pub has_threads: bool,
    pub steps_omitted: bool,
    pub tree_omitted: bool,
    /// How often the engine has thrown the tree away.
    pub restarts: u32,
    /// If this is the search for a static report, which of the outline's graphs is its value flow.
    pub value_flow: Option<u32>,
    /// In the order of the report's invariants.
    pub proved_loops: Vec<ProvedLoop>,
    /// How often a report has been held against the tree, which changes how its cuts are drawn.
    pub reviews: u32,
    /// Whether a comparison has proved that the two programs agree.
    is_same: bool,
    /// Whether no path of the finished tree is cut or left out.
    is_exhaustive: bool,
    fault_leaves: FxHashMap<usize, TreeId>,
    /// How many nodes the tree had when the steps ran out.
    nodes_with_steps: TreeId,
    /// Where each finding was met.
    routes: Vec<Position>,
    /// During a detour: its route, and the whole run.
    behind: Option<Box<(Position, Run)>>,
}

impl Run {
    pub fn new(id: u32, outline: Outline) -> Self {
        Self { id, outline, ..Self::default() }
    }

    pub fn apply(&mut self, event: Event) {
        let Some(event) = self.pass_behind(event) else { return };
        match event {
            Event::Step(step) => {
                let shape = self.graph_node(step.site).map(|node| node.shape);
                self.structure.step(step, shape == Some(Shape::Start));
                let last = self.timeline.moments.last();
                let is_unseen = self.is_hidden(step.site) && last.is_some_and(|it| self.is_hidden(it.site));
                let is_resumed =
                    last.is_some_and(|it| it.steps == 0 && self.tree[it.spot.node].is_schedule());
                self.timeline.step(step, is_resumed || shape == Some(Shape::Branch), is_unseen);
            }
            Event::Query { layer, .. } => self.timeline.query(layer),
            Event::Node(node) => {
                self.has_threads |= node.thread.is_some();
                let id = self.tree.grow(*node, self.is_comparison());
                if let TreeKind::Fault { finding, .. } = self.tree[id].kind {
                    self.fault_leaves.entry(finding as usize).or_insert(id);
                }
                self.structure.grow(&self.tree[id], &self.tree, !self.steps_omitted);
                self.timeline.node(id, &self.tree);
            }
            Event::Take { fork, side } => {
                self.structure.resume(fork);
                self.timeline.take(fork, side, &self.tree);
            }
            Event::Backtrack { to, log } => {
                self.structure.resume(to);
                self.timeline.backtrack(to, log, &self.tree);
            }
            Event::LeftOut(left_out) => self.tree.leave_out(*left_out),
            Event::Found(finding) => self.findings.push(*finding),
            Event::Shortened(number, finding) => {
                self.findings.get_mut(number as usize).into_iter().for_each(|old| old.clone_from(&finding));
            }
            Event::Route(route) => self.routes.push(*route),
            Event::StepsOmitted => (self.steps_omitted, self.nodes_with_steps) = (true, self.tree.len()),
            Event::TreeOmitted => self.tree_omitted = true,
            Event::Restart => {
                let (outline, findings) =
                    (std::mem::take(&mut self.outline), std::mem::take(&mut self.findings));
                *self = Self {
                    findings,
                    routes: std::mem::take(&mut self.routes),
                    value_flow: self.value_flow,
                    restarts: self.restarts + 1,
                    report: self.report.take(),
                    has_threads: self.has_threads,
                    order: self.order,
                    stage: self.stage,
                    ..Self::new(self.id, outline)
                };
            }
        }
    }

    /// The worker has said which stage its events are of, and whether more will come.
    pub fn note_stage(&mut self, stage: Option<Stage>, is_drawn: bool) {
        self.stage = stage.filter(|_| self.value_flow.is_none());
        match self.behind.as_deref_mut() {
            Some((_, whole)) => whole.note_stage(stage, is_drawn),
            None if is_drawn => self.end_timeline(),
            None => {}
        }
    }

    /// Whether the tree is finished, though the search may go on.
    pub fn is_drawn(&self) -> bool {
        self.timeline.moments.last().is_some_and(|last| last.what == Happening::Finish)
    }

    pub fn finish(&mut self, report: Option<Report>) {
        if let Some(report) = &report {
            // The report ranks its findings, and the tree knows them by the order in which they were found.
            for finding in &report.findings {
                match self.findings.iter_mut().find(|it| it.kind == finding.kind && it.place == finding.place)
                {
                    Some(known) => known.clone_from(finding),
                    None => self.findings.push(finding.clone()),
                }
            }
            self.stats = report.stats.clone();
        }
        match self.behind.as_deref_mut() {
            Some((_, whole)) => whole.finish(report.clone()),
            None => self.end_timeline(),
        }
        // A search has no verdict on the program.
        self.report = report.filter(|_| self.value_flow.is_none());
        self.review_cuts();
    }

    pub fn graph_node(&self, site: Site) -> Option<&GraphNode> {
        self.outline.functions.get(site.function as usize)?.nodes.get(site.node as usize)
    }

    pub fn place(&self, site: Site) -> Option<&Place> {
        self.graph_node(site).map(|node| &node.place)
    }

    pub fn function_name(&self, function: u32) -> &str {
        self.outline.functions.get(function as usize).map_or("", |graph| &graph.name)
    }

    pub fn sites(&self) -> impl Iterator<Item = (Site, &GraphNode)> {
        let functions =
            (0..).zip(&self.outline.functions).filter(|&(index, _)| Some(index) != self.value_flow);
        functions.flat_map(|(function, graph)| {
            (0..).zip(&graph.nodes).map(move |(node, it)| (Site { function, node }, it))
        })
    }

    /// The graph node that stands for a place in the text: the innermost around it, or else one on its line.
    pub fn site_at(&self, file: &str, line: u32, column: u32) -> Option<Site> {
        let candidates = self.sites().filter(|(_, node)| {
            let place = &node.place;
            let is_text = !matches!(node.shape, Shape::Branch | Shape::Connector);
            is_text && place.file == file && (place.line..=place.end_line).contains(&line)
        });
        let closest = candidates.min_by_key(|(_, node)| {
            let place = &node.place;
            let around =
                ((place.line, place.column)..=(place.end_line, place.end_column)).contains(&(line, column));
            (!around, place.end_line - place.line, place.end_column.saturating_sub(place.column))
        });
        closest.map(|(site, _)| site)
    }

    /// Whether the recorded steps are all that any input can reach in a function, so that the rest is dead code.
    pub fn knows_dead_code(&self, function: u32) -> bool {
        // Breaking one of these leads to a fault, not to other code.
        let harmless = [Convention::AllocationsSucceed, Convention::NonNullPointers].map(Convention::clause);
        let is_whole = |report: &Report| {
            report.complete && report.assumptions.iter().all(|it| harmless.contains(&it.as_str()))
        };
        // Without `main`, the functions that an entry calls may have other callers.
        let is_closed = |&entry: &u32| entry == function || self.function_name(entry) == "main";
        self.report.as_ref().is_some_and(is_whole)
            && self.outline.entries.iter().any(is_closed)
            && !matches!(self.stage, Some(Stage::Small(_)))
            && self.is_exhaustive
            && !self.steps_omitted
            && !self.tree_omitted
            && self.behind.is_none()
    }

    /// The first leaf of the tree that shows a finding.
    pub fn leaf_of(&self, finding: usize) -> Option<&Node> {
        self.fault_leaves.get(&finding).map(|&leaf| &self.tree[leaf])
    }
}

#[cfg(test)]
mod tests;
