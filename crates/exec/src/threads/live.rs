//! Which of a frame's slots matter, where a thread is stopped in the middle of a node.

use std::rc::Rc;

use pathfold_ir::{Op, Operand, SlotId, Terminator};

use crate::{Activation, Path};

pub struct LiveSlots {
    /// Those that may be read before they are assigned.
    pub read: Vec<SlotId>,
    /// The other variables in scope, which still keep a block from leaking.
    pub holding: Vec<SlotId>,
}

impl Path<'_> {
    pub fn live_slots(&self, activation: &Activation) -> Rc<LiveSlots> {
        let place = (activation.frame.function, activation.node, activation.index);
        self.code
            .live_slots
            .borrow_mut()
            .entry(place)
            .or_insert_with(|| Rc::new(self.find_live_slots(activation)))
            .clone()
    }

    fn find_live_slots(&self, activation: &Activation) -> LiveSlots {
        let (body, liveness) = (activation.frame.body, self.code.liveness(activation.frame));
        let node = &body.nodes[activation.node];
        let is_read_later = |slot: SlotId| {
            let reads = |operands: Vec<Operand>| operands.contains(&Operand::Slot(slot));
            for instr in node.instrs.iter().skip(activation.index as usize) {
                if reads(instr.op.operands()) || instr.op.result() == Some(slot) {
                    return reads(instr.op.operands());
                }
            }
            reads(node.terminator.operands())
                || (matches!(node.terminator, Terminator::Return) && body.result == Some(slot))
                || node.terminator.successors().any(|next| liveness.is_live(next, slot))
        };
        // Neither a jump back to `setjmp` nor the other order of operands follows the edges.
        let is_jump = |op: &Op| match op {
            Op::Call(call) => self
                .code
                .calls()
                .targets(&call.callee)
                .iter()
                .any(|&it| self.program.functions[it].name.ends_with("setjmp")),
            _ => matches!(op, Op::Turn { .. }),
        };
        let has_jumps = body.nodes.values().flat_map(|it| &it.instrs).any(|it| is_jump(&it.op));
        let (read, dead): (Vec<_>, Vec<_>) =
            body.slots.ids().partition(|&slot| has_jumps || is_read_later(slot));
        let at = activation.span();
        let is_in_scope = |&id: &SlotId| {
            let slot = &body.slots[id];
            slot.name.is_some() && (slot.scope.contains(at) || body.parameters.contains(&id))
        };
        LiveSlots { read, holding: dead.into_iter().filter(is_in_scope).collect() }
    }
}
