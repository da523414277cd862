//! Sets of targets flow along edges, as in `points_to`. Memory has one node for each place, whatever the object.

use std::collections::VecDeque;

use indexmap::{IndexMap, IndexSet};
use pathfold_ir::{FunctionId, Id, Program, SlotId, Table, id};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::layout::{Kinds, Layout, PlaceId, Target};
use crate::pointers::sparse::Sparse;
use crate::{External, Point};

id!(pub(super) NodeId);
id!(pub(super) TargetId);

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Holder {
    Slot(FunctionId, SlotId),
    Just(Target),
    Contents(PlaceId),
    /// What a copy of bytes carries.
    Copy(Point),
    /// What a slot gets from memory, from a `void *` or from unknown code, which all mix up types.
    Mixed(FunctionId, SlotId),
    Integers,
    /// All that unknown code is given, and may hand back.
    Handed,
    /// The functions that it may keep, and call at any later time.
    Kept,
    /// That of which it knows the types, so that it can follow the pointers there.
    Understood,
}

#[derive(Clone, Copy)]
pub(super) enum Rule {
    Load(NodeId, Option<u64>),
    Store(NodeId, Option<u64>),
    Member {
        to: NodeId,
        offset: u64,
        is_array: bool,
    },
    Index {
        to: NodeId,
        scale: u64,
    },
    /// Passes on what a pointer to such a scalar can point to.
    Narrow(NodeId, Kinds),
    /// Passes on what can be called.
    Callable(NodeId),
    Call(Point),
    Escape,
}

#[derive(Default)]
struct Node {
    set: Sparse<TargetId>,
    news: Sparse<TargetId>,
    edges: Vec<NodeId>,
    rules: Vec<Rule>,
}

pub(super) struct Solver<'p> {
    pub(super) program: &'p Program,
    pub(super) externals: &'p Table<FunctionId, Option<External>>,
    pub(super) is_library: bool,
    pub(super) layout: Layout,
    pub(super) targets: IndexSet<Target, FxBuildHasher>,
    pub(super) callees: IndexMap<Point, Vec<FunctionId>, FxBuildHasher>,
    /// The calls through a pointer that may lead to code which we can't see.
    pub(super) open_calls: FxHashSet<Point>,
    pub(super) escaped: FxHashSet<FunctionId>,
    nodes: Table<NodeId, Node>,
    ids: FxHashMap<Holder, NodeId>,
    edges: FxHashSet<(NodeId, NodeId)>,
    touched: FxHashMap<(TargetId, Option<u64>), Vec<PlaceId>>,
    fitting: FxHashMap<(TargetId, Kinds), bool>,
    /// What a member's address or an index makes of a target.
    moved: FxHashMap<(TargetId, u64, Option<bool>), Target>,
    waiting: VecDeque<NodeId>,
}

impl<'p> Solver<'p> {
    pub(super) fn new(
        program: &'p Program,
        externals: &'p Table<FunctionId, Option<External>>,
        is_library: bool,
    ) -> Self {
        let (targets, callees, open_calls, escaped, nodes, ids, edges, touched, waiting) = Default::default();
        let (layout, (fitting, moved)) = (Layout::new(program), Default::default());
        Self {
            program,
            externals,
            is_library,
            layout,
            targets,
            callees,
            open_calls,
            escaped,
            nodes,
            ids,
            edges,
            touched,
            fitting,
            moved,
            waiting,
        }
    }

    pub(super) fn solve(&mut self) {
        while let Some(node) = self.waiting.pop_front() {
            let news = std::mem::take(&mut self.nodes[node].news);
            for rule in self.nodes[node].rules.clone() {
                news.iter().for_each(|target| self.apply(rule, target));
            }
            for index in 0..self.nodes[node].edges.len() {
                self.add(self.nodes[node].edges[index], &news);
            }
        }
    }

    pub(super) fn node(&mut self, holder: Holder) -> NodeId {
        if let Some(&id) = self.ids.get(&holder) {
            return id;
        }
        let id = self.nodes.push(Node::default());
        self.ids.insert(holder, id);
        if let Holder::Just(target) = holder {
            self.give(id, target);
        }
        id
    }

    pub(super) fn has_node(&self, holder: Holder) -> bool {
        self.ids.contains_key(&holder)
    }

    pub(super) fn set(&self, node: NodeId) -> &Sparse<TargetId> {
        &self.nodes[node].set
    }

    pub(super) fn targets_of(&self, node: NodeId) -> impl Iterator<Item = Target> {
        self.set(node).iter().map(|it| self.targets[it.index()])
    }

    pub(super) fn give(&mut self, node: NodeId, target: Target) {
        let id = TargetId::new(self.targets.insert_full(target).0);
        self.add(node, &Sparse::of(id));
    }

    pub(super) fn edge(&mut self, from: NodeId, to: NodeId) {
        if from != to && self.edges.insert((from, to)) {
            self.nodes[from].edges.push(to);
            self.add(to, &self.nodes[from].set.clone());
        }
    }

    pub(super) fn rule(&mut self, node: NodeId, rule: Rule) {
        let Node { set, news, rules, .. } = &mut self.nodes[node];
        rules.push(rule);
        set.without(news).iter().for_each(|target| self.apply(rule, target));
    }

    fn add(&mut self, to: NodeId, targets: &Sparse<TargetId>) {
        let Node { set, news, .. } = &mut self.nodes[to];
        let added = targets.without(set);
        if !added.is_empty() {
            self.waiting.extend(news.is_empty().then_some(to));
            set.include(&added);
            news.include(&added);
        }
    }

    pub(super) fn touched(&mut self, id: TargetId, size: Option<u64>) -> &[PlaceId] {
        let touched = || self.layout.touched(self.program, self.targets[id.index()], size);
        self.touched.entry((id, size)).or_insert_with(touched)
    }

    /// What a cast has laid over a place is known only now.
    pub(super) fn forget_touched(&mut self) {
        self.touched.clear();
    }

    fn contents(&mut self, id: TargetId, size: Option<u64>) -> Vec<NodeId> {
        if self.targets[id.index()] == Target::Foreign {
            return vec![self.node(Holder::Understood)];
        }
        let places = self.touched(id, size).to_vec();
        places.into_iter().map(|it| self.node(Holder::Contents(it))).collect()
    }

    fn apply(&mut self, rule: Rule, id: TargetId) {
        let (program, target) = (self.program, self.targets[id.index()]);
        match rule {
            Rule::Load(to, size) => self.contents(id, size).into_iter().for_each(|from| self.edge(from, to)),
            Rule::Store(from, size) => self.contents(id, size).into_iter().for_each(|to| self.edge(from, to)),
            Rule::Member { to, offset, is_array } => {
                let moved = *self
                    .moved
                    .entry((id, offset, Some(is_array)))
                    .or_insert_with(|| self.layout.advanced(program, target, offset, is_array));
                self.give(to, moved);
            }
            Rule::Index { to, scale } => {
                let moved = *self
                    .moved
                    .entry((id, scale, None))
                    .or_insert_with(|| self.layout.strayed(program, target, scale));
                self.give(to, moved);
            }
            Rule::Narrow(to, kinds)
                if *self
                    .fitting
                    .entry((id, kinds))
                    .or_insert_with(|| self.layout.fits(program, target, kinds)) =>
            {
                self.give(to, target)
            }
            Rule::Callable(to)
                if matches!(target, Target::Function(_) | Target::Library | Target::Foreign) =>
            {
                self.give(to, target)
            }
            Rule::Narrow(..) | Rule::Callable(_) => {}
            Rule::Call(point) => self.call_target(point, target),
            Rule::Escape => {
                if let Target::Function(function) = target {
                    self.enter_from_outside(function);
                }
            }
        }
    }
}
