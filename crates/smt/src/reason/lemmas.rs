//! Arithmetic that the path has been shown not to overflow.
//!
//! A check that can't fail adds no constraint, but later queries often rest on it, and proving it again would
//! take as long as the first time. A lemma follows from the constraints connected to its operands, so from
//! any slice in which its arithmetic occurs.

use rustc_hash::FxHashSet;

use crate::term::Node;

#[derive(Default)]
pub(crate) struct Lemmas {
    exact: FxHashSet<Node>,
    /// Each lemma, with the number of constraints that it was proved from.
    trail: Vec<(usize, Node)>,
}

impl Lemmas {
    /// Learns from a query that the first `depth` constraints refute, if it is an overflow test.
    pub(crate) fn note_refuted(&mut self, query: Node, depth: usize) {
        if let Node::Binary(test, a, b) = query
            && let Some(op) = test.tested_arithmetic()
            && self.exact.insert(Node::Binary(op, a, b))
        {
            self.trail.push((depth, Node::Binary(op, a, b)));
        }
    }

    pub(crate) fn truncate(&mut self, depth: usize) {
        while let Some((_, arithmetic)) = self.trail.pop_if(|(needed, _)| *needed > depth) {
            self.exact.remove(&arithmetic);
        }
    }

    pub(super) fn is_exact(&self, arithmetic: Node) -> bool {
        self.exact.contains(&arithmetic)
    }
}
