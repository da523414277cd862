//! Small stretches without a cycle, from a decision to the node where all its sides meet.

use pathfold_ir::{Body, Id, NodeId, NodeKind, Table};
use petgraph::algo::dominators;
use petgraph::graph::NodeIndex;

use crate::{Loops, graph};

const MOST_NODES: usize = 64;

pub struct Regions {
    ends: Table<NodeId, Option<NodeId>>,
}

impl Regions {
    pub fn new(body: &Body, loops: &Loops) -> Self {
        let reversed = graph::edges(body).map(|(from, to)| (to.index(), from.index()));
        let reversed = graph::digraph(body.nodes.len(), reversed);
        let post_dominators = dominators::simple_fast(&reversed, NodeIndex::new(body.exit.index()));
        let end_of = |decision: NodeId| {
            let end = post_dominators.immediate_dominator(NodeIndex::new(decision.index()))?;
            Some(NodeId::new(end.index())).filter(|&end| is_small_and_acyclic(body, loops, decision, end))
        };
        let decisions = body.nodes.iter().map(|(id, node)| (node.kind == NodeKind::Decision).then_some(id));
        Self { ends: decisions.map(|decision| end_of(decision?)).collect() }
    }

    /// Where the region that starts at this decision ends, if one does.
    pub fn end(&self, decision: NodeId) -> Option<NodeId> {
        self.ends[decision]
    }
}

fn is_small_and_acyclic(body: &Body, loops: &Loops, decision: NodeId, end: NodeId) -> bool {
    let mut inside = Vec::new();
    let mut pending: Vec<_> = body.nodes[decision].terminator.successors().collect();
    while let Some(node) = pending.pop() {
        if node == end || inside.contains(&node) {
            continue;
        }
        let is_head = loops.innermost(node).is_some_and(|around| loops.head(around) == node);
        if is_head || node == decision || inside.len() == MOST_NODES {
            return false;
        }
        inside.push(node);
        pending.extend(body.nodes[node].terminator.successors());
    }
    true
}
