//! What has a bearing on a sink. This only guides the search: what it passes over becomes unknown, so any
//! answer is sound as long as the way to the sink is in the slice.

use std::collections::VecDeque;

use fixedbitset::FixedBitSet;
use pathfold_ir::{FunctionId, Id, Op, Operand, Role, Scalar, SlotId, Type};
use rustc_hash::FxHashSet;

use super::memory_ssa::carried;
use super::{Facts, Point, Relevance, SetId, Summary, body};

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
    minds_null: bool,
    /// Whether it matters how the value is computed, as for an index or a divisor.
    pub minds_numbers: bool,
    on_report: Vec<FunctionId>,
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
        let mut slice = Self {
            carriers,
            cells,
            targets,
            on_report: functions.to_vec(),
            minds_null: !minds_frees,
            minds_numbers: false,
        };
        if minds_frees {
            let cells =
                pointers.iter().flat_map(|&(function, it)| facts.cells(facts.footprint(function, it, None)));
            slice.targets.extend(cells.map(|cell| cell.index()));
        }
        let is_pointer = |&(function, operand): &(FunctionId, Operand)| {
            matches!(operand, Operand::Slot(slot)
            if matches!(facts.program.types[body(&facts.program, function).slots[slot].ty], Type::Pointer(_)))
        };
        slice.minds_null &= pointers.iter().any(is_pointer);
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

    pub fn carries(&self, function: FunctionId, operand: Operand) -> bool {
        matches!(operand, Operand::Slot(slot) if self.carriers.contains(&(function, slot)))
    }

    /// Whether the callee may free the block, or write a place through which the pointer passes.
    fn is_affected_by(&self, facts: &Facts, callee: FunctionId) -> bool {
        let effects = facts.effects(callee);
        !effects.writes.is_disjoint(&self.cells) || !effects.frees.is_disjoint(&self.targets)
    }

    /// Whether a function is short enough to follow, if its own calls are skipped.
    pub fn can_afford(facts: &Facts, callee: FunctionId) -> bool {
        body(&facts.program, callee).nodes.len() <= LARGE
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
        let size = if self.on_report.contains(&callee) { 0 } else { facts.size(callee) };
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
            || self.is_used_by(facts, point, callee)
            || (size <= SMALL && is_tested)
    }

    /// Whether the node has so far derived the operand from a null pointer that the slice is about. A run that
    /// uses it never gets to the sink.
    fn may_be_the_null(&self, facts: &Facts, point: Point, mut operand: Operand) -> bool {
        let before = &body(&facts.program, point.function).nodes[point.node].instrs[..point.instr as usize];
        let mut is_loaded = false;
        for op in before.iter().rev().map(|instr| &instr.op) {
            if op.result().map(Operand::Slot) == Some(operand) && !self.carries(point.function, operand) {
                is_loaded = matches!(*op, Op::Load { address, .. }
                    if facts.meets(facts.footprint(point.function, address, Some(8)), &self.cells));
                let Some(from) = carried(op) else { break };
                operand = from;
            }
        }
        self.minds_null && (is_loaded || self.carries(point.function, operand))
    }

    /// Whether the callee is small, and may crash on the null pointer.
    fn is_used_by(&self, facts: &Facts, point: Point, callee: FunctionId) -> bool {
        let mut arguments = point.call(&facts.program).into_iter().flat_map(|call| &call.arguments);
        facts.external(callee).is_none()
            && arguments.any(|it| self.may_be_the_null(facts, point, it.value))
            && facts.size(callee) <= SMALL
    }

    /// Whether the callee is given the pointer and may refuse to return.
    fn is_checked_by(&self, facts: &Facts, point: Point, callee: FunctionId) -> bool {
        let mut arguments = point.call(&facts.program).into_iter().flat_map(|call| &call.arguments);
        arguments.any(|it| self.carries(point.function, it.value)) && facts.may_refuse(callee)
    }

    /// `is_goal` marks the instructions that the search must not pass over.
    pub fn within(&self, facts: &Facts, function: FunctionId, is_goal: impl Fn(Point) -> bool) -> Relevance {
        let body = body(&facts.program, function);
        let mut relevance = Relevance::new(body);
        for point in Point::with_terminators(&facts.program, function) {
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
        relevance.slots.extend(body.result.filter(is_number).map(Id::index));
        let carriers = self.carriers.iter().filter(|it| self.minds_numbers && it.0 == function);
        relevance.slots.extend(carriers.map(|it| it.1.index()));
        relevance.close(facts, function);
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
        self.moves_pointer(facts, point, op)
            || facts
                .accesses(point, op)
                .iter()
                .any(|it| it.is_required && self.may_be_the_null(facts, point, it.pointer))
            || facts
                .freed_at(point)
                .is_some_and(|it| facts.meets(facts.footprint(point.function, it, None), &self.targets))
            || facts.halts_at(point, op)
            || facts.externals_at(point).any(|it| matches!(it.role, Role::Assume | Role::SetJump))
            || facts.callees(point).iter().any(|&it| {
                self.is_affected_by(facts, it)
                    || self.is_checked_by(facts, point, it)
                    || self.is_used_by(facts, point, it)
            })
    }
}
