//! Which globals can carry something from one call to the next.

use pathfold_ir::{FunctionId, GlobalId, Initial, Op, Operand, Program};
use rustc_hash::{FxHashMap, FxHashSet};

/// The globals that these functions may read: all whose address is used for anything but a store.
pub fn read_globals(program: &Program, functions: &[FunctionId]) -> FxHashSet<GlobalId> {
    let initials = program.globals.values().flat_map(|global| global.initial.iter().flatten());
    let mut read: FxHashSet<_> = initials
        .filter_map(
            |(_, initial)| if let Initial::Global(global, _) = initial { Some(*global) } else { None },
        )
        .collect();
    for body in functions.iter().filter_map(|&function| program.functions[function].body.as_ref()) {
        for node in body.nodes.values() {
            // The temporaries that hold an address inside a global, until they are used.
            let mut inside = FxHashMap::default();
            for instr in &node.instrs {
                for (index, operand) in instr.op.operands().into_iter().enumerate() {
                    let global = match operand {
                        Operand::Global(global) => Some(global),
                        Operand::Slot(slot) => inside.get(&slot).copied(),
                        _ => None,
                    };
                    match (&instr.op, global) {
                        (Op::Store { .. } | Op::CopyBytes { .. } | Op::ZeroBytes { .. }, _) if index == 0 => {
                        }
                        (Op::Offset { to, .. } | Op::Member { to, .. }, Some(global))
                            if body.slots[*to].name.is_none() && is_stored_to(node, *to) =>
                        {
                            inside.insert(*to, global);
                        }
                        _ => read.extend(global),
                    }
                }
            }
        }
    }
    read
}

fn is_stored_to(node: &pathfold_ir::Node, slot: pathfold_ir::SlotId) -> bool {
    node.instrs
        .iter()
        .any(|instr| matches!(instr.op, Op::Store { address, .. } if address == Operand::Slot(slot)))
}
