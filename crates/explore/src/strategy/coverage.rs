//! Taking only the sides that may lead to a branch which no path has taken yet.

use pathfold_exec::Path;
use pathfold_ir::{FunctionId, NodeId, NodeKind};
use pathfold_wire::CutReason;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::policy::MOST_FRUITLESS_VISITS;
use crate::{Choice, Strategy};

#[derive(Default)]
pub(crate) struct BranchCoverage {
    covered: FxHashSet<(FunctionId, NodeId)>,
    /// How often each side was taken since a new branch was last found.
    fruitless: FxHashMap<(FunctionId, NodeId), u32>,
}

impl Strategy for BranchCoverage {
    fn goes_on(&mut self, path: &Path) -> bool {
        let (frame, node) = (path.state.frame(), path.state.at().node);
        if frame.body.nodes[node].kind == NodeKind::Branch && self.covered.insert((frame.function, node)) {
            self.fruitless.clear();
        }
        true
    }

    fn resume(&mut self, path: &Path, _: usize, side: u32) -> Choice {
        let mut starts: Vec<_> = path.activations().map(|it| (it.frame.function, it.node)).collect();
        let node = &path.state.frame().body.nodes[path.state.at().node];
        if path.state.at().instr as usize == node.instrs.len()
            && let Some(target) = node.terminator.successors().nth(side as usize)
        {
            starts[0].1 = target;
        }
        let visits = self.fruitless.entry(starts[0]).or_default();
        *visits += 1;
        let is_new = |function: FunctionId, node: NodeId| {
            let body = path.program.functions[function].body.as_ref();
            body.is_some_and(|body| body.nodes[node].kind == NodeKind::Branch)
                && !self.covered.contains(&(function, node))
        };
        if *visits <= MOST_FRUITLESS_VISITS && path.code.calls().leads_to(path.program, starts, is_new) {
            return Choice::Take;
        }
        Choice::Cut(
            path.cut_here(CutReason::Coverage, "a side that leads to no new branch was skipped".to_owned()),
        )
    }
}
