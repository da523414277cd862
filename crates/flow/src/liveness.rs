//! Which slots a function may still read.

use std::cell::OnceCell;

use pathfold_ir::{Body, Node, NodeId, Operand, SlotId, Table, Terminator};
use rustc_hash::FxHashSet;

use crate::graph;

pub struct Liveness {
    pub(crate) predecessors: Table<NodeId, Vec<NodeId>>,
    assigned: FxHashSet<(NodeId, SlotId)>,
    slots: Table<SlotId, Uses>,
}

#[derive(Default)]
struct Uses {
    readers: Vec<NodeId>,
    /// Worked out when it is first asked for, since all slots together can take the square of the function's size.
    live_on_entry: OnceCell<FxHashSet<NodeId>>,
}

impl Liveness {
    pub fn new(body: &Body) -> Self {
        let mut slots: Table<SlotId, Uses> = body.slots.ids().map(|_| Uses::default()).collect();
        let mut assigned = FxHashSet::default();
        for (id, node) in body.nodes.iter() {
            assigned.extend(node.instrs.iter().filter_map(|it| Some((id, it.op.result()?))));
            read_before_assigned(body, node).into_iter().for_each(|slot| slots[slot].readers.push(id));
        }
        Self { predecessors: graph::predecessors(body), assigned, slots }
    }

    /// Whether some path from the start of the node reads the slot before assigning it.
    pub fn is_live(&self, node: NodeId, slot: SlotId) -> bool {
        let Uses { readers, live_on_entry } = &self.slots[slot];
        let live = live_on_entry.get_or_init(|| {
            let (mut pending, mut live) = (readers.clone(), FxHashSet::default());
            while let Some(node) = pending.pop() {
                if live.insert(node) {
                    pending.extend(
                        self.predecessors[node].iter().filter(|&&it| !self.assigned.contains(&(it, slot))),
                    );
                }
            }
            live
        });
        live.contains(&node)
    }
}

fn read_before_assigned(body: &Body, node: &Node) -> FxHashSet<SlotId> {
    let slots = |operands: Vec<Operand>| {
        operands.into_iter().filter_map(|operand| match operand {
            Operand::Slot(slot) => Some(slot),
            _ => None,
        })
    };
    let mut read: FxHashSet<_> = slots(node.terminator.operands()).collect();
    if matches!(node.terminator, Terminator::Return) {
        read.extend(body.result);
    }
    for instr in node.instrs.iter().rev() {
        if let Some(slot) = instr.op.result() {
            read.remove(&slot);
        }
        read.extend(slots(instr.op.operands()));
    }
    read
}
