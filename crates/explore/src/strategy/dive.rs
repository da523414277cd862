//! Staying in a loop for as long as possible, whichever side of its test that is.

use pathfold_exec::Path;

use crate::Strategy;

pub(crate) struct Dive;

impl Strategy for Dive {
    fn order(&mut self, path: &mut Path, sides: &mut Vec<u32>) {
        let (at, loops) = (path.state.at(), path.loops());
        let node = &path.state.frame().body.nodes[at.node];
        if let Some(around) = loops.innermost(at.node).filter(|_| at.instr as usize == node.instrs.len()) {
            let stays: Vec<_> = node.terminator.successors().map(|it| loops.contains(around, it)).collect();
            let (staying, leaving): (Vec<_>, _) =
                sides.iter().partition(|&&it| stays.get(it as usize) == Some(&true));
            *sides = [leaving, staying].concat();
        }
    }
}
