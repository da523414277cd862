//! Giving each value a temporary of its own.
//!
//! The compiler uses a temporary again and again, which keeps frames small. An analysis that knows a slot only
//! as a whole would mix up all those values.

use pathfold_ir::{
    Body, Callee, Condition, NodeId, Op, Operand, Program, Slot, SlotId, Span, Storage, Terminator,
};
use petgraph::unionfind::UnionFind;
use rustc_hash::FxHashMap;

use crate::graph;

/// The same program with the same nodes, for triage. That follows one order of evaluation, and has no use
/// for the checks of alignment, types and sequencing.
pub fn with_separate_temporaries(program: &Program) -> Program {
    let mut program = program.clone();
    for body in program.functions.values_mut().filter_map(|function| function.body.as_mut()) {
        for node in body.nodes.values_mut() {
            node.instrs.retain(|instr| {
                !matches!(
                    instr.op,
                    Op::CheckPointer { .. } | Op::CheckSequenced { .. } | Op::Meet { .. } | Op::Turn { .. }
                )
            });
        }
        separate(body);
        crate::from_null::convert(body);
    }
    program
}

/// A value of a temporary: one that an instruction assigns, or the one that a node starts with.
type Version = usize;

pub(crate) fn separate(body: &mut Body) {
    // Of each mention in order, and what each node starts and ends with.
    let (mut versions, mut first, mut last) = (Vec::new(), FxHashMap::default(), FxHashMap::default());
    let mut pending = Vec::new();
    let mut same = UnionFind::<Version>::new_empty();
    for_each_mention(body, |Mention { node, slot, assigns, .. }| {
        let place = (node, *slot);
        if assigns {
            last.insert(place, same.new_set());
        }
        versions.push(last.get(&place).copied().unwrap_or_else(|| {
            *first.entry(place).or_insert_with(|| {
                pending.push(place);
                same.new_set()
            })
        }));
    });
    let predecessors = graph::predecessors(body);
    while let Some((node, slot)) = pending.pop() {
        for place in predecessors[node].iter().map(|&before| (before, slot)) {
            let arriving = last.get(&place).copied().unwrap_or_else(|| {
                *first.entry(place).or_insert_with(|| {
                    pending.push(place);
                    same.new_set()
                })
            });
            same.union(arriving, first[&(node, slot)]);
        }
    }
    let (mut slots, mut own) = (body.slots.clone(), FxHashMap::default());
    let mut versions = versions.into_iter();
    for_each_mention(body, |Mention { slot, span, .. }| {
        let version = versions.next().map(|version| same.find_mut(version));
        *slot = *own.entry(version).or_insert_with(|| slots.push(Slot { span, ..slots[*slot].clone() }));
    });
    body.slots = slots;
}

struct Mention<'b> {
    node: NodeId,
    slot: &'b mut SlotId,
    span: Span,
    assigns: bool,
}

/// Of temporaries, in the order in which a node reads and assigns them.
fn for_each_mention(body: &mut Body, mut visit: impl FnMut(Mention)) {
    let Body { slots, parameters, variadic, result, nodes, .. } = body;
    let is_temporary = |id: SlotId| {
        slots[id].name.is_none()
            && slots[id].storage == Storage::Value
            && !parameters.iter().chain(&*variadic).chain(&*result).any(|&it| it == id)
    };
    for (id, node) in nodes.ids().zip(nodes.values_mut()) {
        let instrs = node.instrs.iter_mut().map(|instr| (parts(&mut instr.op), instr.span));
        let tested = slots_of(tested(&mut node.terminator));
        for ((read, assigned), span) in instrs.chain([((tested, None), node.span)]) {
            let read = read.into_iter().map(|slot| (slot, false));
            let mentions = read.chain(assigned.map(|slot| (slot, true))).filter(|it| is_temporary(*it.0));
            mentions.for_each(|(slot, assigns)| visit(Mention { node: id, slot, span, assigns }));
        }
    }
}

fn tested(terminator: &mut Terminator) -> Vec<&mut Operand> {
    match terminator {
        Terminator::Branch { condition, .. } => vec![&mut condition.left, &mut condition.right],
        Terminator::Switch { value, .. } => vec![value],
        Terminator::Jump(_) | Terminator::Return => Vec::new(),
    }
}

fn slots_of(operands: Vec<&mut Operand>) -> Vec<&mut SlotId> {
    let slots = operands.into_iter().filter_map(|operand| match operand {
        Operand::Slot(slot) => Some(slot),
        _ => None,
    });
    slots.collect()
}

/// The slots of [`Op::operands`] and [`Op::result`], to be changed.
fn parts(op: &mut Op) -> (Vec<&mut SlotId>, Option<&mut SlotId>) {
    let mut also_read = None;
    let (operands, result) = match op {
        Op::CheckSequenced { address, other, .. } => {
            also_read = Some(other);
            (vec![address], None)
        }
        Op::SpanRows { slot, count, size } => {
            also_read = Some(slot);
            (vec![count, size], None)
        }
        Op::LongDouble { to, .. } | Op::Unset { slot: to } => (Vec::new(), Some(to)),
        Op::Copy { to, from: operand }
        | Op::Unary { to, operand, .. }
        | Op::Convert { to, operand, .. }
        | Op::Member { to, base: operand, .. }
        | Op::Widen { to, pointer: operand, .. }
        | Op::Load { to, address: operand, .. }
        | Op::Create { slot: to, size: operand } => (vec![operand], Some(to)),
        Op::Arithmetic { to, left, right, .. }
        | Op::Shift { to, value: left, count: right, .. }
        | Op::Compare { to, condition: Condition { left, right, .. } }
        | Op::Offset { to, base: left, index: right, .. }
        | Op::Distance { to, left, right, .. } => (vec![left, right], Some(to)),
        Op::CheckIndex { index: operand, .. }
        | Op::CheckList { list: operand, .. }
        | Op::Invariant { holds: operand }
        | Op::CheckPointer { pointer: operand, .. }
        | Op::ZeroBytes { target: operand, .. } => (vec![operand], None),
        Op::Store { address: left, value: right, .. } | Op::CopyBytes { target: left, source: right, .. } => {
            (vec![left, right], None)
        }
        Op::Call(call) => {
            let callee = match &mut call.callee {
                Callee::Direct(_) => None,
                Callee::Indirect(pointer) => Some(pointer),
            };
            let arguments = call.arguments.iter_mut().map(|argument| &mut argument.value);
            (callee.into_iter().chain(arguments).chain(&mut call.record).collect(), call.to.as_mut())
        }
        Op::SetReadOnly { .. }
        | Op::Destroy { .. }
        | Op::Meet { .. }
        | Op::Turn { .. }
        | Op::NoResult
        | Op::Unsupported(_) => (Vec::new(), None),
    };
    (slots_of(operands).into_iter().chain(also_read).collect(), result)
}
