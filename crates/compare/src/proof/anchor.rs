//! The node of a loop at which a proof stops it, so that two loops of different forms are at the same point of their work.

use std::collections::VecDeque;

use pathfold_exec::Path;
use pathfold_flow::LoopId;
use pathfold_ir::{Comparison, NodeId, Operand, Terminator};
use pathfold_state::Value;
use rustc_hash::FxHashSet;

/// After a test it does not matter whether the loop reads before it or at the end of the body.
#[derive(Clone, Copy)]
pub(super) enum Anchor {
    Head,
    /// Just after the first, or the last, test that every iteration must pass.
    FirstTest,
    LastTest,
}

impl Anchor {
    pub(super) fn node(self, path: &Path, of: LoopId) -> NodeId {
        let (loops, nodes) = (path.loops(), &path.state.frame().body.nodes);
        let is_passed_always = |&test: &NodeId| !reached(path, of, Some(test)).contains(&loops.head(of));
        let mut tests = tests(path, of).into_iter().filter(is_passed_always);
        let test = match self {
            Self::Head => None,
            Self::FirstTest => tests.next(),
            Self::LastTest => tests.next_back(),
        };
        let inside = test
            .and_then(|test| nodes[test].terminator.successors().find(|&it| loops.innermost(it) == Some(of)));
        inside.unwrap_or(loops.head(of))
    }
}

/// Those that can end the loop, the nearest to its head first.
pub(super) fn tests(path: &Path, of: LoopId) -> Vec<NodeId> {
    reached(path, of, None)
        .into_iter()
        .filter(|&node| path.loops().test(node).is_some_and(|it| it.1 == of))
        .collect()
}

pub(super) fn is_innermost(path: &Path, of: LoopId) -> bool {
    reached(path, of, None).into_iter().all(|node| path.loops().innermost(node) == Some(of))
}

/// Whether each test of the loop orders two numbers that are known, as in `i < 3`.
pub(super) fn is_counted(path: &Path, of: LoopId) -> bool {
    let frame = path.state.frame();
    let is_known = |operand| match operand {
        Operand::Slot(slot) => matches!(path.state.peek_slot(frame.slot(slot)), Value::Known(_)),
        _ => true,
    };
    let is_count = |&test: &NodeId| {
        matches!(frame.body.nodes[test].terminator, Terminator::Branch { condition, .. }
            if !matches!(condition.comparison, Comparison::Equal | Comparison::NotEqual)
                && is_known(condition.left) && is_known(condition.right))
    };
    let tests = tests(path, of);
    !tests.is_empty() && tests.iter().all(is_count)
}

/// The nodes of the loop that follow its head without passing one, breadth first.
fn reached(path: &Path, of: LoopId, avoided: Option<NodeId>) -> Vec<NodeId> {
    let (loops, nodes) = (path.loops(), &path.state.frame().body.nodes);
    let (mut pending, mut seen, mut order) =
        (VecDeque::from([loops.head(of)]), FxHashSet::default(), Vec::new());
    while let Some(node) = pending.pop_front() {
        for next in nodes[node].terminator.successors().filter(|_| Some(node) != avoided) {
            if loops.contains(of, next) && seen.insert(next) {
                pending.push_back(next);
                order.push(next);
            }
        }
    }
    order
}
