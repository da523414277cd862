//! The loops of a function, found in its graph so that cycles of `goto`s count too.

use pathfold_ir::{Body, Comparison, Condition, Id, NodeId, Operand, Scalar, Table, Terminator, id};
use rustc_hash::FxHashMap;

use crate::graph;

id!(pub LoopId);

/// Keeps the work linear where thousands of empty nodes follow each other.
const MOST_SKIPPED: u32 = 8;

pub struct Loops {
    loops: Table<LoopId, Loop>,
    nodes: Table<NodeId, Membership>,
    tests: u32,
}

struct Loop {
    head: NodeId,
    parent: Option<LoopId>,
    tests: Vec<usize>,
}

#[derive(Clone, Copy, Default)]
struct Membership {
    innermost: Option<LoopId>,
    is_head: bool,
    test: Option<u32>,
    past_empty: (NodeId, u32),
}

impl Loops {
    /// Every cycle of the graph passes through the head of some loop.
    pub fn new(body: &Body) -> Self {
        let nodes = body.nodes.ids().map(|_| Membership::default()).collect();
        let mut loops = Self { loops: Table::default(), nodes, tests: 0 };
        let ranks = graph::preorder(body);
        let mut pending = vec![(body.nodes.ids().collect::<Vec<_>>(), None)];
        while let Some((nodes, parent)) = pending.pop() {
            for mut members in cycles_among(body, &nodes) {
                members.sort_by_key(|node| std::cmp::Reverse(ranks[node.index()]));
                let Some(head) = members.pop() else { continue };
                let innermost = Some(loops.loops.push(Loop { head, parent, tests: Vec::new() }));
                loops.nodes[head] = Membership { innermost, is_head: true, ..Membership::default() };
                members.iter().for_each(|&node| loops.nodes[node].innermost = innermost);
                pending.push((members, innermost));
            }
        }
        loops.number_tests(body);
        loops.skip_empty_nodes(body);
        loops
    }

    pub fn count(&self) -> usize {
        self.loops.len()
    }

    pub fn head(&self, of: LoopId) -> NodeId {
        self.loops[of].head
    }

    #[inline]
    pub fn innermost(&self, node: NodeId) -> Option<LoopId> {
        self.nodes[node].innermost
    }

    /// The loops that hold a node, from the inside out.
    pub fn around(&self, node: NodeId) -> impl Iterator<Item = LoopId> {
        std::iter::successors(self.innermost(node), |&inner| self.loops[inner].parent)
    }

    #[inline]
    pub fn contains(&self, outer: LoopId, node: NodeId) -> bool {
        self.around(node).any(|around| around == outer)
    }

    /// Whether an edge can start a loop or one of its iterations.
    #[inline]
    pub fn is_boundary(&self, from: NodeId, to: NodeId) -> bool {
        let target = self.nodes[to];
        target.is_head || (target.innermost.is_some() && target.innermost != self.innermost(from))
    }

    /// For a two-way decision that can leave its loop, its number among [`Self::test_count`] and that loop.
    #[inline]
    pub fn test(&self, node: NodeId) -> Option<(usize, LoopId)> {
        let membership = self.nodes[node];
        Some((membership.test? as usize, membership.innermost?))
    }

    /// The first node from this one on that does anything or leads over a boundary, and how many come before it.
    #[inline]
    pub fn past_empty_nodes(&self, node: NodeId) -> (NodeId, u32) {
        self.nodes[node].past_empty
    }

    pub fn tests(&self, of: LoopId) -> impl Iterator<Item = usize> {
        self.loops[of].tests.iter().copied()
    }

    pub fn test_count(&self) -> usize {
        self.tests as usize
    }

    fn skip_empty_nodes(&mut self, body: &Body) {
        for id in body.nodes.ids() {
            let next = |&from: &NodeId| match body.nodes[from].terminator {
                Terminator::Jump(to) if body.nodes[from].instrs.is_empty() => {
                    (!self.is_boundary(from, to)).then_some(to)
                }
                _ => None,
            };
            let chain = std::iter::successors(Some(id), next).zip(0..=MOST_SKIPPED);
            self.nodes[id].past_empty = chain.last().unwrap_or((id, 0));
        }
    }

    fn number_tests(&mut self, body: &Body) {
        for (id, node) in body.nodes.iter() {
            if let (Some(innermost), Terminator::Branch { condition, .. }) =
                (self.innermost(id), &node.terminator)
                && node.terminator.successors().any(|next| !self.contains(innermost, next))
                && !is_foregone(condition)
            {
                self.nodes[id].test = Some(self.tests);
                self.loops[innermost].tests.push(self.tests as usize);
                self.tests += 1;
            }
        }
    }
}

/// Whether it asks if a number lies beyond the range of its own type, as `u >= 0` does.
fn is_foregone(condition: &Condition) -> bool {
    let Scalar::Int { bits, signed } = condition.ty else { return false };
    let all = u64::MAX >> (64 - bits);
    let most = all >> u8::from(signed);
    let (low, high) = match condition.comparison {
        Comparison::Less | Comparison::GreaterOrEqual => (condition.right, condition.left),
        Comparison::Greater | Comparison::LessOrEqual => (condition.left, condition.right),
        Comparison::Equal | Comparison::NotEqual => return false,
    };
    low == Operand::Constant(all - most) || high == Operand::Constant(most)
}

fn cycles_among(body: &Body, nodes: &[NodeId]) -> Vec<Vec<NodeId>> {
    let numbers: FxHashMap<_, _> = nodes.iter().copied().zip(0..).collect();
    let edges = nodes.iter().enumerate().flat_map(|(from, &node)| {
        let successors = body.nodes[node].terminator.successors();
        successors.filter_map(|to| numbers.get(&to)).map(move |&to| (from, to))
    });
    let graph = graph::digraph(nodes.len(), edges);
    graph::cycles(&graph).map(|cycle| cycle.into_iter().map(|number| nodes[number]).collect()).collect()
}
