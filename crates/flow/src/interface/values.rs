//! Where the values in one function come from, whatever the order of its statements.

use pathfold_ir::{Arithmetic, Body, InputPath, NodeId, Op, Operand, Scalar, SlotId, Storage, Table};
use rustc_hash::FxHashSet;

use crate::temporaries;

/// Longer ways from a parameter are not followed.
const MOST_LOADS: usize = 4;

/// Where a pointer may point, in terms of an input.
#[derive(Clone, PartialEq)]
pub(super) struct Target {
    pub(super) input: InputPath,
    /// Within one element.
    pub(super) offset: u64,
    /// Whether it points into a member, so that moving it does not lead to another element.
    pub(super) is_member: bool,
    pub(super) is_moved: bool,
}

/// What holds an integer.
#[derive(Clone, PartialEq)]
pub(super) enum Variable {
    Slot(SlotId),
    Loaded(InputPath),
}

pub(super) struct Values {
    pub(super) body: Body,
    assignments: Table<SlotId, Vec<(NodeId, Op)>>,
}

impl Values {
    pub(super) fn new(body: &Body) -> Self {
        let mut body = body.clone();
        temporaries::separate(&mut body);
        let mut assignments: Table<_, Vec<_>> = body.slots.ids().map(|_| Vec::new()).collect();
        let object = |operand| match operand {
            Operand::Slot(slot) if body.slots[slot].storage == Storage::Object => Some(slot),
            _ => None,
        };
        // A variable that lives in memory is treated like one in a slot.
        for (id, node) in body.nodes.iter() {
            for instr in &node.instrs {
                let op = match instr.op {
                    Op::Unset { .. } | Op::Create { .. } => None,
                    Op::Store { address, value: from, .. }
                    | Op::CopyBytes { target: address, source: from, .. } => {
                        object(address).map(|to| Op::Copy { to, from })
                    }
                    Op::Load { to, address, .. }
                        if object(address).is_some() && is_scalar(&body, address) =>
                    {
                        Some(Op::Copy { to, from: address })
                    }
                    ref op => Some(op.clone()),
                };
                if let Some((to, op)) = op.and_then(|op| Some((op.result()?, op))) {
                    assignments[to].push((id, op));
                }
            }
        }
        Self { body, assignments }
    }

    pub(super) fn assignments(&self, slot: SlotId) -> impl Iterator<Item = &Op> {
        self.assignments[slot].iter().map(|(_, op)| op)
    }

    pub(super) fn placed_assignments(&self, slot: SlotId) -> &[(NodeId, Op)] {
        &self.assignments[slot]
    }

    /// Whether an operand is a quotient, as what is added to `low` for a midpoint is.
    pub(super) fn is_fraction(&self, operand: Operand) -> bool {
        let divides = |op: &Op| {
            matches!(op, Op::Arithmetic { op: Arithmetic::Divide, .. } | Op::Shift { leftward: false, .. })
        };
        matches!(operand, Operand::Slot(slot) if self.assignments(slot).any(divides))
    }

    /// The nodes that assign a slot from its own old value.
    pub(super) fn steps(&self, slot: SlotId) -> impl Iterator<Item = NodeId> {
        let is_step = move |op: &Op| op.operands().contains(&Operand::Slot(slot));
        self.assignments[slot].iter().filter(move |(_, op)| is_step(op)).map(|&(node, _)| node)
    }

    pub(super) fn parameter(&self, slot: SlotId) -> Option<InputPath> {
        self.body.parameters.iter().position(|&it| it == slot).map(InputPath::parameter)
    }

    pub(super) fn targets(&self, pointer: Operand) -> Vec<Target> {
        self.targets_avoiding(pointer, &mut FxHashSet::default())
    }

    fn targets_avoiding(&self, pointer: Operand, seen: &mut FxHashSet<SlotId>) -> Vec<Target> {
        let Operand::Slot(slot) = pointer else { return Vec::new() };
        let start = |input| Target { input, offset: 0, is_member: false, is_moved: false };
        let mut targets: Vec<_> = self.parameter(slot).map(start).into_iter().collect();
        if !seen.insert(slot) {
            return targets;
        }
        for op in self.assignments(slot) {
            let source = match op {
                Op::Copy { .. }
                | Op::Widen { .. }
                | Op::Offset { .. }
                | Op::Member { .. }
                | Op::Load { .. } => op.operands()[0],
                _ => continue,
            };
            for target in self.targets_avoiding(source, seen) {
                let target = match *op {
                    Op::Offset { .. } => Target { is_moved: true, ..target },
                    Op::Member { offset, .. } => {
                        Target { offset: target.offset + offset, is_member: true, ..target }
                    }
                    Op::Load { .. } => start(target.input.then(target.offset)),
                    _ => target,
                };
                if target.input.offsets.len() <= MOST_LOADS && !targets.contains(&target) {
                    targets.push(target);
                }
            }
        }
        targets
    }

    /// The input that a load gives.
    pub(super) fn loaded(&self, address: Operand) -> Option<InputPath> {
        let target = self.targets(address).into_iter().next()?;
        Some(target.input.then(target.offset))
    }

    /// The variable of which an operand is a copy, give or take a constant, and whether there is no constant.
    pub(super) fn variable(&self, mut operand: Operand) -> Option<(Variable, bool)> {
        let mut is_exact = true;
        loop {
            let Operand::Slot(slot) = operand else { return None };
            let only = match &self.assignments[slot][..] {
                [(_, op)] if self.body.slots[slot].name.is_none() => Some(op),
                _ => None,
            };
            operand = match only {
                Some(&(Op::Copy { from, .. } | Op::Convert { operand: from, .. })) => from,
                Some(&Op::Arithmetic {
                    op: Arithmetic::Add | Arithmetic::Subtract,
                    left,
                    right: Operand::Constant(_),
                    ..
                }) => {
                    is_exact = false;
                    left
                }
                Some(&Op::Load { address, .. }) => {
                    return Some((Variable::Loaded(self.loaded(address)?), is_exact));
                }
                _ => return Some((Variable::Slot(slot), is_exact)),
            };
        }
    }

    /// The address from which a character is loaded that the operand is a copy of.
    pub(super) fn character_address(&self, operand: Operand) -> Option<Operand> {
        let mut operand = operand;
        // A load, a promotion, and a variable with its own promotion.
        for _ in 0..4 {
            let Operand::Slot(slot) = operand else { break };
            match *self.assignments(slot).next()? {
                Op::Load { address, ty: Scalar::Int { bits: 8, .. }, .. } => return Some(address),
                Op::Copy { from, .. } | Op::Convert { operand: from, .. } => operand = from,
                _ => break,
            }
        }
        None
    }
}

/// Whether an object is only ever stored to as a whole, unlike a structure that is copied in.
fn is_scalar(body: &Body, object: Operand) -> bool {
    let mut instrs = body.nodes.values().flat_map(|node| &node.instrs);
    !instrs.any(|instr| matches!(instr.op, Op::CopyBytes { target, .. } if target == object))
}

pub fn is_read(body: &Body, slot: SlotId) -> bool {
    let operand = Operand::Slot(slot);
    body.nodes.values().any(|node| {
        node.terminator.operands().contains(&operand)
            || node.instrs.iter().any(|instr| instr.op.operands().contains(&operand))
    })
}
