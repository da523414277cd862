//! Which slots a function may still read.

use pathfold_ir::{Body, Node, NodeId, Operand, SlotId, Table, Terminator};
use rustc_hash::FxHashSet;

use crate::graph;

pub struct Liveness {
    on_entry: FxHashSet<(NodeId, SlotId)>,
}

impl Liveness {
    pub fn new(body: &Body) -> Self {
        let predecessors = graph::predecessors(body);
        let assigned: Table<NodeId, FxHashSet<SlotId>> = body
            .nodes
            .values()
            .map(|node| node.instrs.iter().filter_map(|it| it.op.result()).collect())
            .collect();
        let mut pending: Vec<_> = (body.nodes.iter())
            .flat_map(|(id, node)| read_before_assigned(body, node).into_iter().map(move |slot| (id, slot)))
            .collect();
        let mut on_entry = FxHashSet::default();
        while let Some((node, slot)) = pending.pop() {
            if on_entry.insert((node, slot)) {
                let passing = predecessors[node].iter().filter(|&&before| !assigned[before].contains(&slot));
                pending.extend(passing.map(|&before| (before, slot)));
            }
        }
        Self { on_entry }
    }

    /// Whether some path from the start of the node reads the slot before assigning it.
    pub fn is_live(&self, node: NodeId, slot: SlotId) -> bool {
        self.on_entry.contains(&(node, slot))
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
