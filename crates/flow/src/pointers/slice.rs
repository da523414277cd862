//! What has a bearing on a sink. This only guides the search: what it passes over becomes unknown, so any
//! answer is sound as long as the way to the sink is in the slice.

use std::collections::VecDeque;

use fixedbitset::FixedBitSet;
use pathfold_ir::{Body, FunctionId, Id, NodeId, Op, Operand, Scalar, SlotId, Table, Type};
use petgraph::algo::dominators;
use petgraph::graph::NodeIndex;
use rustc_hash::FxHashSet;

use super::memory_ssa::carried;
use super::{Distances, Facts, Point, Role, SetId, Summary, body};
use crate::graph;

/// The most slots through which the sink's pointer is followed back.
const MOST_CARRIERS: usize = 200;
/// A function of up to this many nodes, with all that it calls, is cheap to follow.
const SMALL: usize = 60;
/// One of more than this many is not followed unless the report passes through it.
const LARGE: usize = 600;

/// Where the pointer at a sink may come from.
pub struct Slice {
    carriers: FxHashSet<(FunctionId, SlotId)>,
    /// The cells through which it may pass.
    cells: FixedBitSet,
    /// The cells of what it points to, if it matters whether that is freed.
    targets: FixedBitSet,
    on_report: Vec<FunctionId>,
    /// Whether to leave out what only decides whether the run gets to the sink: exits, results and flags in memory.
    pub is_narrow: bool,
}

/// The part of a slice that lies in one function.
pub struct Relevance {
    slots: FixedBitSet,
    nodes: FixedBitSet,
    post_dominators: Table<NodeId, Option<NodeId>>,
}

impl Slice {
    /// `functions` are those that the search starts in or that the report passes through.
    pub fn new(
        facts: &Facts,
        pointers: &[(FunctionId, Operand)],
        minds_frees: bool,
        functions: &[FunctionId],
    ) -> Self {
        let (carriers, cells, targets) = Default::default();
        let mut slice = Self { carriers, cells, targets, on_report: functions.to_vec(), is_narrow: false };
        if minds_frees {
            let cells =
                pointers.iter().flat_map(|&(function, it)| facts.cells(facts.footprint(function, it, None)));
            slice.targets.extend(cells.map(|cell| cell.index()));
        }
        let mut pending: VecDeque<_> = pointers.iter().copied().collect();
        while let Some((function, operand)) =
            pending.pop_front().filter(|_| slice.carriers.len() < MOST_CARRIERS)
        {
            if let Operand::Slot(slot) = operand
                && slice.carriers.insert((function, slot))
            {
                slice.follow(facts, function, slot, &mut pending);
            }
        }
        slice
    }

    fn follow(
        &mut self,
        facts: &Facts,
        function: FunctionId,
        slot: SlotId,
        pending: &mut VecDeque<(FunctionId, Operand)>,
    ) {
        let program = &*facts.program;
        if let Some(index) = body(program, function).parameters.iter().position(|&it| it == slot) {
            let calls = facts.callers(function).iter().filter(|call| self.on_report.contains(&call.function));
            pending.extend(
                calls.filter_map(|it| Some((it.function, it.call(program)?.arguments.get(index)?.value))),
            );
        }
        for (point, op) in Point::all(program, function).filter(|(_, op)| op.result() == Some(slot)) {
            pending.extend(carried(op).map(|from| (function, from)));
            let result = |&callee: &FunctionId| {
                Some((callee, Operand::Slot(program.functions[callee].body.as_ref()?.result?)))
            };
            pending.extend(facts.callees(point).iter().filter_map(result));
            if let Op::Load { address, .. } = *op {
                self.follow_memory(facts, facts.footprint(function, address, Some(8)), pending);
            }
        }
    }

    fn follow_memory(&mut self, facts: &Facts, cells: SetId, pending: &mut VecDeque<(FunctionId, Operand)>) {
        if facts.cells(cells).iter().all(|cell| self.cells.contains(cell.index())) {
            return;
        }
        self.cells.extend(facts.cells(cells).iter().map(|cell| cell.index()));
        let ops = || self.on_report.iter().flat_map(|&function| Point::all(&facts.program, function));
        // A record is often copied a few times on its way, and mostly further down the text.
        for _ in 0..2 {
            for (Point { function, .. }, op) in ops().collect::<Vec<_>>().into_iter().rev() {
                match *op {
                    Op::Store { address, ty: Scalar::Pointer, value, .. } => {
                        let is_read = facts.meets(facts.footprint(function, address, Some(8)), &self.cells);
                        pending.extend(is_read.then_some((function, value)));
                    }
                    Op::CopyBytes { target, source, size } => {
                        let written = facts.cells(facts.footprint(function, target, Some(size))).iter();
                        let read = written.filter(|cell| self.cells.contains(cell.index()));
                        let origins: Vec<_> = read
                            .flat_map(|&it| facts.copied(function, source, target, Some(size), it))
                            .collect();
                        self.cells.extend(origins.into_iter().map(Id::index));
                    }
                    _ => {}
                }
            }
        }
    }

    fn carries(&self, function: FunctionId, operand: Operand) -> bool {
        matches!(operand, Operand::Slot(slot) if self.carriers.contains(&(function, slot)))
    }

    /// Whether the callee may free the block, or write a place through which the pointer passes.
    fn is_affected_by(&self, facts: &Facts, callee: FunctionId) -> bool {
        let effects = facts.effects(callee);
        !effects.writes.is_disjoint(&self.cells) || !effects.frees.is_disjoint(&self.targets)
    }

    /// Whether following a call tells more about the sink than its summary does, at a fair price.
    pub fn is_worth_entering(
        &self,
        facts: &Facts,
        point: Point,
        callee: FunctionId,
        within: &Relevance,
        summary: &Summary,
    ) -> bool {
        let Some(call) = point.call(&facts.program) else { return false };
        let size = if self.on_report.contains(&callee) { 0 } else { size(facts, callee) };
        let open_result = call.to.filter(|_| summary.result.is_none());
        let is_carried = open_result.is_some_and(|to| self.carries(point.function, Operand::Slot(to)));
        let is_tested = open_result.is_some_and(|to| within.slots.contains(to.index()));
        let effects = facts.effects(callee);
        let is_summarised = |cell| {
            let stores = summary.stores.iter().filter_map(|(store, ..)| store.get(&facts.program));
            stores.into_iter().any(|it| matches!(it.op, Op::Store { address, .. } if facts.touches(callee, address, Some(8), Id::new(cell))))
        };
        let is_affected = !effects.frees.is_disjoint(&self.targets)
            || !effects.writes.intersection(&self.cells).all(is_summarised);
        (size <= LARGE && (is_carried || is_affected || self.is_checked_by(facts, point, callee)))
            || (size <= SMALL && is_tested && !self.is_narrow)
    }

    /// Whether the callee is given the pointer and may refuse to return.
    fn is_checked_by(&self, facts: &Facts, point: Point, callee: FunctionId) -> bool {
        let mut arguments = point.call(&facts.program).into_iter().flat_map(|call| &call.arguments);
        arguments.any(|it| self.carries(point.function, it.value))
            && facts.reached_from(callee).any(|it| {
                !facts.may_return(it) || facts.external(it).is_some_and(|it| it.role == Role::Assume)
            })
    }

    /// `is_goal` marks the instructions that the search must not pass over.
    pub fn within(&self, facts: &Facts, function: FunctionId, is_goal: impl Fn(Point) -> bool) -> Relevance {
        let body = body(&facts.program, function);
        let mut relevance = Relevance::new(body);
        for point in Point::with_decisions(&facts.program, function) {
            if is_goal(point)
                || point.get(&facts.program).is_some_and(|it| self.bears_on(facts, point, &it.op))
            {
                relevance.nodes.insert(point.node.index());
            }
        }
        for (id, node) in body.nodes.iter() {
            if node.terminator.operands().into_iter().any(|it| self.carries(function, it)) {
                relevance.nodes.insert(id.index());
            }
        }
        let is_number = |slot: &SlotId| matches!(facts.program.types[body.slots[*slot].ty], Type::Int(_));
        relevance.slots.extend(body.result.filter(|it| is_number(it) && !self.is_narrow).map(Id::index));
        relevance.close(facts, function, self.is_narrow);
        relevance
    }

    /// Whether the instruction assigns a slot or a cell through which the pointer may pass.
    pub fn moves_pointer(&self, facts: &Facts, point: Point, op: &Op) -> bool {
        let is_carrying = |it: &super::Access| {
            facts.meets(facts.footprint(point.function, it.pointer, it.size), &self.cells)
        };
        op.result().is_some_and(|to| self.carries(point.function, Operand::Slot(to)))
            || facts.accesses(point, op).iter().any(|it| it.writes && is_carrying(it))
    }

    fn bears_on(&self, facts: &Facts, point: Point, op: &Op) -> bool {
        // A null pointer that is used on the way never gets to the sink.
        let crashes = |it: &super::Access| it.is_required && self.carries(point.function, it.pointer);
        self.moves_pointer(facts, point, op)
            || (self.targets.is_clear() && facts.accesses(point, op).iter().any(crashes))
            || facts
                .freed_at(point)
                .is_some_and(|it| facts.meets(facts.footprint(point.function, it, None), &self.targets))
            || (!self.is_narrow && facts.halts_at(point, op))
            || facts.externals_at(point).any(|it| matches!(it.role, Role::Assume | Role::SetJump))
            || facts
                .callees(point)
                .iter()
                .any(|&it| self.is_affected_by(facts, it) || self.is_checked_by(facts, point, it))
    }
}

fn size(facts: &Facts, function: FunctionId) -> usize {
    let all = facts.reached_from(function).chain([function]);
    all.filter_map(|it| facts.program.functions[it].body.as_ref()).map(|body| body.nodes.len()).sum()
}

impl Relevance {
    fn new(body: &Body) -> Self {
        let reversed =
            graph::digraph(body.nodes.len(), graph::edges(body).map(|(from, to)| (to.index(), from.index())));
        let tree = dominators::simple_fast(&reversed, NodeIndex::new(body.exit.index()));
        let parent =
            |node: NodeId| Some(NodeId::new(tree.immediate_dominator(NodeIndex::new(node.index()))?.index()));
        Self {
            slots: FixedBitSet::with_capacity(body.slots.len()),
            nodes: FixedBitSet::with_capacity(body.nodes.len()),
            post_dominators: body.nodes.ids().map(parent).collect(),
        }
    }

    /// Adds what the relevant nodes depend on, by data or by control.
    fn close(&mut self, facts: &Facts, function: FunctionId, is_narrow: bool) {
        let body = body(&facts.program, function);
        let mut read = FixedBitSet::new();
        let mut done = FixedBitSet::with_capacity(body.nodes.len());
        if is_narrow {
            let is_seed = |point: Point| self.nodes.contains(point.node.index()).then_some(0);
            let to_seed = Distances::new(facts, function, is_seed);
            let is_too_late = |id: &NodeId| to_seed.from(*id).is_none() && !self.nodes.contains(id.index());
            done.extend(body.nodes.ids().filter(is_too_late).map(Id::index));
        }
        let mut has_grown = true;
        while std::mem::take(&mut has_grown) {
            for (id, node) in body.nodes.iter().rev() {
                let ops = || Point::in_node(&facts.program, function, id);
                let accesses = || ops().flat_map(|(point, op)| facts.accesses(point, op));
                let cells = |access: super::Access| facts.footprint(function, access.pointer, access.size);
                let is_new = !done.contains(id.index())
                    && (self.nodes.contains(id.index())
                        || ops()
                            .any(|(_, op)| op.result().is_some_and(|to| self.slots.contains(to.index())))
                        || accesses().any(|it| it.writes && facts.meets(cells(it), &read))
                        || self.controls_something(body, id));
                if !is_new {
                    continue;
                }
                has_grown = true;
                done.insert(id.index());
                self.nodes.insert(id.index());
                // The data of a statement matters less than that of a test, and would pull in everything.
                let is_test = node.terminator.successors().nth(1).is_some();
                let is_needed = |op: &Op, slots: &FixedBitSet| {
                    is_test || op.result().is_none_or(|to| slots.contains(to.index()))
                };
                self.add_slots(node.terminator.operands());
                for instr in node.instrs.iter().rev() {
                    if is_needed(&instr.op, &self.slots) {
                        self.add_slots(instr.op.operands());
                    }
                }
                let loads = accesses().filter(|it| is_test && !is_narrow && !it.writes);
                read.extend(loads.flat_map(|it| facts.cells(cells(it))).map(|cell| cell.index()));
            }
        }
    }

    fn add_slots(&mut self, operands: Vec<Operand>) {
        for operand in operands {
            if let Operand::Slot(slot) = operand {
                self.slots.insert(slot.index());
            }
        }
    }

    fn controls_something(&self, body: &Body, decision: NodeId) -> bool {
        let end = self.post_dominators[decision];
        let is_relevant =
            |node: NodeId| self.nodes.contains(node.index()) || self.post_dominators[node].is_none();
        body.nodes[decision].terminator.successors().any(|side| {
            let certain = std::iter::successors(Some(side), |&node| self.post_dominators[node]);
            certain.take_while(|&node| Some(node) != end).any(is_relevant)
        })
    }

    /// Where the sides of a decision meet, if nothing between has a bearing on the sink.
    pub fn bypass(&self, decision: NodeId) -> Option<NodeId> {
        self.post_dominators[decision].filter(|_| !self.nodes.contains(decision.index()))
    }
}
