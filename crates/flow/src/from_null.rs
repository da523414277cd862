//! Addresses as distances from null. `(char *) 0 + (p - (char *) 0)` is how obstacks, among others, turn a pointer into
//! a number and back. Taken for a null pointer, it would make all that follows seem unreachable.

use fixedbitset::FixedBitSet;
use pathfold_ir::{Body, Comparison, Id, NodeId, Op, Operand, Scalar, SlotId, Terminator};
use rustc_hash::FxHashMap;

/// Makes conversions of them. Each temporary must have one value.
pub(crate) fn convert(body: &mut Body) {
    // For each temporary, whether it only ever gets null.
    let mut is_null = FxHashMap::<SlotId, bool>::default();
    for op in reachable(body).ones().flat_map(|it| &body.nodes[NodeId::new(it)].instrs).map(|it| &it.op) {
        if let Some(to) = op.result().filter(|&it| body.slots[it].name.is_none()) {
            *is_null.entry(to).or_insert(true) &= matches!(op, Op::Copy { from: Operand::Constant(0), .. });
        }
    }
    let is_null = |operand| match operand {
        Operand::Slot(slot) => is_null.get(&slot) == Some(&true),
        _ => operand == Operand::Constant(0),
    };
    for instr in body.nodes.values_mut().flat_map(|node| &mut node.instrs) {
        instr.op = match instr.op {
            Op::Distance { to, left, right, scale: 1 } if is_null(right) => {
                Op::Convert { to, from_ty: Scalar::Pointer, to_ty: Scalar::LONG, operand: left }
            }
            Op::Offset {
                to,
                base,
                index: operand @ Operand::Slot(_),
                index_ty,
                scale: 1,
                is_checked: true,
            } if is_null(base) => Op::Convert { to, from_ty: index_ty, to_ty: Scalar::Pointer, operand },
            _ => continue,
        };
    }
}

/// A macro may choose null by a condition that is constant.
fn reachable(body: &Body) -> FixedBitSet {
    let (mut seen, mut pending) = (FixedBitSet::with_capacity(body.nodes.len()), vec![body.start]);
    while let Some(node) = pending.pop() {
        if !seen.put(node.index()) {
            pending.extend(possible_sides(&body.nodes[node].terminator));
        }
    }
    seen
}

/// Without the one that `if (0)` never takes.
pub fn possible_sides(terminator: &Terminator) -> impl Iterator<Item = NodeId> {
    let never = match *terminator {
        Terminator::Branch { condition, then, otherwise } => {
            match (condition.comparison, condition.left, condition.right) {
                (Comparison::NotEqual, Operand::Constant(value), Operand::Constant(0)) => {
                    Some(if value == 0 { then } else { otherwise })
                }
                _ => None,
            }
        }
        _ => None,
    };
    terminator.successors().filter(move |&it| Some(it) != never)
}
