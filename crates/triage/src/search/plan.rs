//! One search: its target and route, and the static facts that it has needed so far.

use std::cell::{Cell, OnceCell, RefCell};
use std::collections::VecDeque;
use std::hash::Hash;
use std::rc::Rc;
use std::sync::Arc;

use pathfold_flow::{
    Distances, Effects, Facts, FixedBitSet, Places, Point, Relevance, SetId, Slice, Summary, Used,
};
use pathfold_ir::{FunctionId, Id, NodeId, Op, Operand, SlotId};
use pathfold_state::ObjectId;
use pathfold_wire::{Kind, Merge, Options, TriageOptions};
use rustc_hash::FxHashMap;

use super::invariant::{Case, Variable};
use super::notes::{Evidence, Note};
use super::{Route, Target, Zeal};
use crate::Fault;

/// What one call on the way to the sink counts for, in nodes.
const CALL_DISTANCE: u32 = 20;

pub struct Plan {
    pub(super) facts: Arc<Facts>,
    pub(super) target: Target,
    pub(super) route: Route,
    pub(super) options: TriageOptions,
    pub(super) budget: u64,
    pub(super) slice: Slice,
    /// The fewest calls from each function to one with a sink.
    calls_to_sink: FxHashMap<FunctionId, u32>,

    /// The current path's, followed by stale ones.
    pub(super) notes: RefCell<Vec<(Point, Note)>>,
    pub(super) evidence: RefCell<Evidence>,
    /// The cells that a byte at this distance from such a pointer may belong to.
    pub(super) tags: RefCell<FxHashMap<(SetId, u64), SetId>>,
    /// The places, by types, of the last access that has made a byte of an object known.
    pub(super) places: RefCell<FxHashMap<(ObjectId, u64), Places>>,
    distances: Memo<(usize, FunctionId), Distances>,
    to_source: Memo<FunctionId, Distances>,
    /// The index of the note at which a path passed the source.
    pub(super) source_note: Cell<usize>,
    relevance: Memo<(Option<usize>, FunctionId), Relevance>,
    summaries: Memo<FunctionId, Summary>,
    pub(super) stretches: Memo<(FunctionId, Nodes), Stretch>,
    pub(super) entered: Memo<(Option<usize>, Point, FunctionId), bool>,
    bits: Memo<SetId, FixedBitSet>,
    to_origin: Memo<Point, Distances>,
    /// Of each loop, by its head.
    pub(super) variables: Memo<(Option<usize>, FunctionId, NodeId), Vec<Variable>>,
    pub(super) cases: Numbering<Vec<Case>>,
    pub(super) invariants: Numbering<String>,
}

/// Names some nodes of a function.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Nodes {
    Node(NodeId),
    /// By its head.
    Loop(NodeId),
    /// All that can run from one node on, before another.
    Between(NodeId, Option<NodeId>),
}

/// What some nodes may do.
pub(super) struct Stretch {
    pub(super) nodes: Vec<NodeId>,
    pub(super) kept: OnceCell<Used>,
    pub(super) dereferenced: OnceCell<Used>,
    pub(super) effects: Effects,
    pub(super) read: Vec<SlotId>,
    pub(super) assigned: Vec<SlotId>,
}

impl Plan {
    pub(crate) fn new(
        facts: Arc<Facts>,
        target: Target,
        route: Route,
        options: &TriageOptions,
        budget: u64,
    ) -> Rc<Self> {
        let pointers = target.sinks.iter().flat_map(|&sink| {
            target.operands_at(&facts, sink).into_iter().map(move |operand| (sink.function, operand))
        });
        let mut functions = target.through.clone();
        functions.extend(if let Route::Lazy { chain, .. } = &route { &chain[..] } else { &[] });
        functions.sort_unstable();
        functions.dedup();
        let mut slice =
            Slice::new(&facts, &pointers.collect::<Vec<_>>(), target.fault.minds_frees(), &functions);
        slice.minds_numbers = matches!(target.fault, Fault::Bounds | Fault::Division);
        let (notes, evidence, tags, distances, relevance, summaries, stretches, entered, bits) =
            Default::default();
        Rc::new(Self {
            places: RefCell::default(),
            variables: Memo::default(),
            to_origin: Memo::default(),
            cases: Numbering(RefCell::default()),
            invariants: Numbering(RefCell::default()),
            calls_to_sink: calls_to_sink(&facts, &target.sinks),
            options: options.clone(),
            to_source: Memo::default(),
            source_note: Cell::default(),
            facts,
            target,
            route,
            budget,
            slice,
            notes,
            evidence,
            tags,
            distances,
            relevance,
            summaries,
            stretches,
            entered,
            bits,
        })
    }

    /// What the search has found so far.
    pub(crate) fn evidence(&self) -> Evidence {
        self.evidence.borrow().clone()
    }

    pub(super) fn start(&self) -> FunctionId {
        match &self.route {
            Route::Exact(entry, _) => *entry,
            Route::Lazy { chain, .. } => chain[0],
        }
    }

    /// The user's options as this search needs them.
    pub(super) fn adapt(&self, options: &Options) -> Options {
        let mut options = options.clone();
        options.merge = if options.merge == Merge::None { Merge::None } else { Merge::Join };
        (options.coverage, options.tests, options.max_steps) =
            (pathfold_wire::Coverage::Paths, false, u64::MAX);
        options.no_check.retain(|&kind| self.is_exact() && kind != self.target.fault.kind());
        options
            .no_check
            .extend((!self.is_exact() || !self.target.fault.is_leak()).then_some(Kind::MemoryLeak));
        options.no_check.extend((!self.is_exact()).then_some(Kind::SignedOverflow));
        options
    }

    pub(super) fn is_exact(&self) -> bool {
        matches!(self.route, Route::Exact(..))
    }

    pub(super) fn zeal(&self) -> Zeal {
        if let Route::Lazy { zeal, .. } = self.route { zeal } else { Zeal::Trace }
    }

    /// Whether further paths can't change what the search is for.
    pub(super) fn is_answered(&self) -> bool {
        let evidence = self.evidence.borrow();
        evidence.trace.is_some() || (self.zeal() == Zeal::Proof && evidence.doubt.is_some())
    }

    /// The function that the chain calls from this level.
    pub(super) fn next_in_chain(&self, level: usize) -> Option<FunctionId> {
        let Route::Lazy { chain, .. } = &self.route else { return None };
        chain.get(level + 1).copied()
    }

    /// For a sink or a call towards one, the distance that is left from there.
    fn goal(&self, level: usize, point: Point) -> Option<u32> {
        let callees = || self.facts.callees(point);
        match self.next_in_chain(level) {
            Some(next) => callees().contains(&next).then_some(0),
            None if self.target.sinks.contains(&point) => Some(0),
            None if self.is_exact() => callees()
                .iter()
                .filter_map(|it| Some((self.calls_to_sink.get(it)? + 1) * CALL_DISTANCE))
                .min(),
            None => None,
        }
    }

    pub(super) fn distances(&self, level: usize, function: FunctionId) -> Rc<Distances> {
        let level = if self.is_exact() { 0 } else { level };
        self.distances
            .get((level, function), || Distances::new(&self.facts, function, |point| self.goal(level, point)))
    }

    pub(super) fn distances_to_source(&self, function: FunctionId) -> Rc<Distances> {
        let rest = |point| {
            let source = self.target.source?;
            let leads_there = |&callee: &FunctionId| {
                self.target.through.contains(&callee)
                    && (callee == source.function || self.facts.reaches(callee, source.function))
            };
            if point == source {
                Some(0)
            } else {
                self.facts.callees(point).iter().any(leads_there).then_some(CALL_DISTANCE)
            }
        };
        self.to_source.get(function, || Distances::new(&self.facts, function, rest))
    }

    pub(super) fn distances_to(&self, goal: Point) -> Rc<Distances> {
        self.to_origin
            .get(goal, || Distances::new(&self.facts, goal.function, |it| (it == goal).then_some(0)))
    }

    pub(super) fn has_goal_from(&self, level: usize, from: Point) -> bool {
        let (program, distances) = (&self.facts.program, self.distances(level, from.function));
        let end = Point::in_node(program, from.function, from.node).count() as u32;
        let mut rest = (from.instr..=end).map(|instr| Point { instr, ..from });
        let body = program.functions[from.function].body.iter();
        let mut next = body.flat_map(|body| body.nodes[from.node].terminator.successors());
        distances.from(from.node).is_some()
            && (next.any(|node| distances.from(node).is_some())
                || rest.any(|point| self.goal(level, point).is_some()))
    }

    pub(super) fn relevance(&self, level: Option<usize>, function: FunctionId) -> Rc<Relevance> {
        let is_goal = |point| {
            level.is_some_and(|level| self.goal(level, point).is_some())
                || self.target.origin.contains(&point)
        };
        self.relevance.get((level, function), || self.slice.within(&self.facts, function, is_goal))
    }

    pub(super) fn summary(&self, function: FunctionId) -> Rc<Summary> {
        self.summaries.get(function, || Summary::new(&self.facts, function))
    }

    pub(super) fn bits(&self, set: SetId) -> Rc<FixedBitSet> {
        self.bits.get(set, || {
            self.facts.with_aliases(&self.facts.cells(set).iter().map(|cell| cell.index()).collect())
        })
    }
}

impl Stretch {
    pub(super) fn new(facts: &Facts, function: FunctionId, nodes: &[NodeId]) -> Self {
        let ops = || {
            nodes.iter().flat_map(|&node| Point::in_node(&facts.program, function, node)).map(|(_, op)| op)
        };
        let read = ops().flat_map(Op::operands).filter_map(|operand| match operand {
            Operand::Slot(slot) => Some(slot),
            _ => None,
        });
        let (mut read, mut assigned): (Vec<_>, Vec<_>) =
            (read.collect(), ops().filter_map(Op::result).collect());
        for slots in [&mut read, &mut assigned] {
            slots.sort_unstable();
            slots.dedup();
        }
        let (effects, (kept, dereferenced)) = (facts.effects_of(function, nodes), Default::default());
        Self { nodes: nodes.to_vec(), kept, dereferenced, effects, read, assigned }
    }
}

pub(crate) fn calls_to_sink(facts: &Facts, sinks: &[Point]) -> FxHashMap<FunctionId, u32> {
    let mut calls = FxHashMap::default();
    let mut pending: VecDeque<_> = sinks.iter().map(|sink| (sink.function, 0)).collect();
    while let Some((function, count)) = pending.pop_front() {
        calls.entry(function).or_insert_with(|| {
            pending.extend(facts.callers(function).iter().map(|call| (call.function, count + 1)));
            count
        });
    }
    calls
}

pub(super) struct Memo<K, V>(RefCell<FxHashMap<K, Rc<V>>>);

impl<K, V> Default for Memo<K, V> {
    fn default() -> Self {
        Self(RefCell::default())
    }
}

impl<K: Eq + Hash, V> Memo<K, V> {
    pub(super) fn get(&self, key: K, make: impl FnOnce() -> V) -> Rc<V> {
        self.0.borrow_mut().entry(key).or_insert_with(|| Rc::new(make())).clone()
    }

    pub(super) fn peek(&self, key: &K) -> Option<Rc<V>> {
        self.0.borrow().get(key).cloned()
    }
}

/// Gives equal values equal numbers, which a cell of the state can hold.
pub(super) struct Numbering<V>(RefCell<(Vec<V>, FxHashMap<V, u64>)>);

impl<V: Clone + Eq + Hash> Numbering<V> {
    pub(super) fn number(&self, value: V) -> u64 {
        let (values, numbers) = &mut *self.0.borrow_mut();
        *numbers.entry(value).or_insert_with_key(|value| {
            values.push(value.clone());
            values.len() as u64 - 1
        })
    }

    pub(super) fn get(&self, number: u64) -> V {
        self.0.borrow().0[number as usize].clone()
    }
}
