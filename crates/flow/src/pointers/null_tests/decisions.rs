//! Recognising a test for null, what it is for, and what it can see.

use pathfold_ir::{
    Body, Callee, Comparison, Condition, NodeId, Op, Operand, Program, SlotId, Table, Terminator,
};
use rustc_hash::FxHashSet;

use crate::Point;

/// The slot that is compared with a constant here. That also covers a status, as `posix_memalign` returns.
pub(super) fn test_at(program: &Program, point: Point) -> Option<SlotId> {
    let node = &program.functions[point.function].body.as_ref()?.nodes[point.node];
    let Condition { left, right, .. } = match (point.get(program).map(|instr| &instr.op), &node.terminator) {
        (Some(Op::Compare { condition, .. }), _) | (None, Terminator::Branch { condition, .. }) => *condition,
        _ => return None,
    };
    match (left, right) {
        (Operand::Slot(slot), Operand::Constant(_)) | (Operand::Constant(_), Operand::Slot(slot)) => {
            Some(slot)
        }
        _ => None,
    }
}

pub(super) enum Test {
    /// Says that the pointer is not null, and handles nothing.
    Assertion,
    /// `if (p) free(p);`
    BeforeFree,
    Failure,
}

impl Test {
    pub(super) fn purpose(program: &Program, point: Point, slot: SlotId) -> Self {
        let Some(body) = &program.functions[point.function].body else { return Self::Failure };
        let callee = |op: &Op| match op {
            Op::Call(call) if let Callee::Direct(callee) = call.callee => &*program.functions[callee].name,
            _ => "",
        };
        let span = point.span(program);
        let mut instrs = body.nodes.values().flat_map(|node| &node.instrs);
        if instrs.any(|instr| instr.span.contains(span) && is_assertion(callee(&instr.op))) {
            return Self::Assertion;
        }
        let (None, &Terminator::Branch { condition, then, otherwise }) =
            (point.get(program), &body.nodes[point.node].terminator)
        else {
            return Self::Failure;
        };
        let first_call = |side: NodeId| {
            Some(&body.nodes[body.nodes[side].terminator.successors().next()?].instrs.last()?.op)
        };
        let (null, other) =
            if condition.comparison == Comparison::Equal { (then, otherwise) } else { (otherwise, then) };
        if first_call(null).is_some_and(|op| callee(op) == "__assert_fail") {
            return Self::Assertion;
        }
        if let Some(op @ Op::Call(call)) = first_call(other)
            && let ("free", [freed]) = (callee(op), &call.arguments[..])
            && Some(program.sources.excerpt(freed.span)) == text_of(program, body, point.node, slot)
        {
            return Self::BeforeFree;
        }
        Self::Failure
    }
}

/// The variable or the lvalue whose value a slot has at the end of a node.
fn text_of(program: &Program, body: &Body, node: NodeId, slot: SlotId) -> Option<String> {
    let source = body.nodes[node].instrs.iter().rfind(|instr| instr.op.result() == Some(slot));
    body.slots[slot].name.clone().or_else(|| Some(program.sources.excerpt(source?.span)))
}

pub(super) fn is_assertion(function: &str) -> bool {
    function.contains("assert") || function.contains("assume")
}

/// Whether a slot, at a point, is a copy of a call's result on every path, or else perhaps a constant.
pub(super) fn only_source(
    program: &Program,
    predecessors: &Table<NodeId, Vec<NodeId>>,
    at: Point,
    slot: SlotId,
    call: Point,
    or_constant: bool,
) -> bool {
    let Some(body) = &program.functions[at.function].body else { return false };
    let (mut pending, mut seen) = (vec![(at, slot)], FxHashSet::default());
    let mut meets_call = false;
    while let Some((at, slot)) = pending.pop() {
        let earlier = &body.nodes[at.node].instrs[..at.instr as usize];
        let Some(index) = earlier.iter().rposition(|instr| instr.op.result() == Some(slot)) else {
            if at.node == body.start {
                return false;
            }
            let end =
                |&node: &NodeId| (Point { node, instr: body.nodes[node].instrs.len() as u32, ..at }, slot);
            pending.extend(predecessors[at.node].iter().map(end).filter(|&it| seen.insert(it)));
            continue;
        };
        let source = Point { instr: index as u32, ..at };
        match earlier[index].op {
            _ if source == call => meets_call = true,
            Op::Copy { from: Operand::Constant(_), .. } if or_constant => {}
            Op::Copy { from: Operand::Slot(from), .. } | Op::Widen { pointer: Operand::Slot(from), .. } => {
                pending.push((source, from));
            }
            _ => return false,
        }
    }
    meets_call
}
