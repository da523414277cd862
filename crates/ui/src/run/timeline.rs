//! The moments at which the play bar can stop, in the order in which the engine lived them.

use std::ops::Range;

use pathfold_wire::{Site, Step, TreeId, TreeKind};
use rustc_hash::FxHashMap;

use super::{Spot, Tree};

#[derive(Debug, Default)]
pub struct Timeline {
    pub moments: Vec<Moment>,
    /// Whether they are in another order than the tree's nodes.
    pub(super) is_rearranged: bool,
    /// The moment at which each tree node appears.
    births: Vec<usize>,
    takes: FxHashMap<Spot, usize>,
    first_visits: FxHashMap<Site, usize>,
    /// The layer of the solver chain that answered each query.
    layers: Vec<String>,
    /// Where the path is. This differs from the last moment's spot after a leaf beside the path.
    path: Spot,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Moment {
    pub what: Happening,
    pub site: Site,
    /// The node that this moment is about, or else the last spot that the path has passed.
    pub spot: Spot,
    /// As in [`Position::steps`](pathfold_wire::Position::steps).
    pub steps: u32,
    /// The number of calls that are under way.
    pub depth: u32,
    /// The one that runs, once the path has several.
    pub thread: Option<u32>,
    /// The length of the undo log.
    pub log: u32,
    /// How many tree nodes exist by now.
    pub nodes: TreeId,
    queries: Range<usize>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Happening {
    #[default]
    Start,
    Step,
    Fork,
    Take,
    Backtrack,
    MergePoint,
    /// The path is compared with a twin, and differs.
    Refusal,
    /// The path is compared with a twin, and agrees. The ghost of its future shows.
    Meeting,
    /// The ghost collapses into the twin.
    Fold,
    Combination,
    Fault,
    Leaf,
    Finish,
}

impl Happening {
    /// Whether the path comes to the moment's site just then, rather than back to it or being done with it.
    pub fn is_forward(self) -> bool {
        !matches!(self, Self::Backtrack | Self::Fold | Self::Finish)
    }
}

impl Timeline {
    pub fn birth(&self, node: TreeId) -> usize {
        self.births[node as usize]
    }

    /// The moment that shows a spot: the taking of a side if it is ever taken, or else the node's birth.
    pub fn moment_of(&self, spot: Spot) -> usize {
        self.takes.get(&spot).copied().unwrap_or_else(|| self.birth(spot.node))
    }

    pub fn first_visit(&self, site: Site) -> Option<usize> {
        self.first_visits.get(&site).copied()
    }

    /// Which layer answered each query of a moment's step.
    pub fn layers(&self, moment: &Moment) -> &[String] {
        &self.layers[moment.queries.clone()]
    }

    /// Steps that follow each other unseen, as in an exercise's reference, are one moment.
    pub(super) fn step(&mut self, step: Step, is_branch: bool, is_unseen: bool) {
        let Some(last) = self.moments.pop() else { return };
        let asked = self.layers.len();
        let mut next = Moment {
            what: Happening::Step,
            site: step.site,
            spot: self.path,
            steps: last.steps + 1,
            depth: step.depth,
            thread: step.thread,
            log: step.log,
            nodes: last.nodes,
            queries: asked..asked,
        };
        // Taking a side and entering its branch node are one thing to the eye, and so are a root and its start.
        if last.what == Happening::Take && is_branch || last.what == Happening::Start && last.steps == 0 {
            next.what = last.what;
        } else if !(is_unseen && last.what == Happening::Step) {
            self.moments.push(last);
        }
        self.first_visits.entry(step.site).or_insert(self.moments.len());
        self.moments.push(next);
    }

    pub(super) fn query(&mut self, layer: String) {
        self.layers.push(layer);
        if let Some(last) = self.moments.last_mut() {
            last.queries.end = self.layers.len();
        }
    }

    pub(super) fn node(&mut self, id: TreeId, tree: &Tree) {
        let node = &tree[id];
        let what = match &node.kind {
            TreeKind::Root => Happening::Start,
            TreeKind::Fork { .. } => Happening::Fork,
            TreeKind::MergePoint { refused: Some(_), .. } if !node.is_repeat => Happening::Refusal,
            TreeKind::MergePoint { .. } | TreeKind::Skipped { .. } => Happening::MergePoint,
            TreeKind::Merged { .. } => Happening::Meeting,
            TreeKind::Combined { .. } => Happening::Combination,
            TreeKind::Fault { .. } => Happening::Fault,
            TreeKind::Compared { .. } if node.differs() => Happening::Fault,
            TreeKind::Parked
            | TreeKind::End { .. }
            | TreeKind::Compared { .. }
            | TreeKind::Dropped { .. }
            | TreeKind::Cut { .. } => Happening::Leaf,
        };
        if !node.is_aside() {
            self.path = id.into();
        }
        // The step that made the node becomes its moment. The engine goes back to combine, unseen.
        let made_it = |last: &mut Moment| match last.what {
            Happening::Step => last.steps == node.steps && what != Happening::Start,
            Happening::Backtrack => what == Happening::Combination,
            _ => false,
        };
        let before = self.moments.pop_if(made_it).unwrap_or_else(|| self.last());
        let moment = Moment {
            what,
            site: node.site,
            spot: id.into(),
            steps: node.steps,
            nodes: id + 1,
            thread: node.thread,
            ..before
        };
        self.births.push(self.moments.len());
        self.moments.push(moment);
        if what == Happening::Meeting {
            self.moments.push(Moment { what: Happening::Fold, ..self.last() });
        }
    }

    pub(super) fn take(&mut self, fork: TreeId, side: u32, tree: &Tree) {
        self.path = Spot { node: fork, side: Some(side) };
        self.takes.insert(self.path, self.moments.len());
        let (site, asked) = (tree[fork].site, self.layers.len());
        let what = Happening::Take;
        self.moments.push(Moment {
            what,
            site,
            spot: self.path,
            steps: 0,
            thread: if tree[fork].is_schedule() { Some(side) } else { tree[fork].thread },
            queries: asked..asked,
            ..self.last()
        });
    }

    pub(super) fn backtrack(&mut self, to: TreeId, log: u32, tree: &Tree) {
        self.path = to.into();
        let fork = self.moments[self.birth(to)].clone();
        self.moments.push(Moment { what: Happening::Backtrack, log, nodes: tree.len(), ..fork });
    }

    /// Keeps these moments, in this order. No event may follow.
    pub(super) fn rearrange(&mut self, order: &[usize]) {
        let mut places = vec![0; self.moments.len()];
        order.iter().enumerate().for_each(|(new, &old)| places[old] = new);
        self.births.iter_mut().chain(self.takes.values_mut()).for_each(|index| *index = places[*index]);
        (self.moments, self.is_rearranged) =
            (order.iter().map(|&old| self.moments[old].clone()).collect(), true);
        for (index, moment) in self.moments.iter().enumerate().rev().filter(|(_, it)| it.what.is_forward()) {
            self.first_visits.entry(moment.site).and_modify(|first| *first = index);
        }
    }

    pub(super) fn finish(&mut self) {
        if !self.moments.is_empty() {
            self.moments.push(Moment { what: Happening::Finish, ..self.last() });
        }
    }

    fn last(&self) -> Moment {
        self.moments.last().cloned().unwrap_or_default()
    }
}
