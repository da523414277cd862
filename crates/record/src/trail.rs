//! The way that the current path has come. It is kept even where no events are.

use std::hash::BuildHasher;

use pathfold_flow::{LoopId, Loops};
use pathfold_ir::NodeId;
use pathfold_state::Word;
use pathfold_wire::{Decision, TreeId};
use rustc_hash::FxBuildHasher;

#[derive(Default)]
pub(super) struct Trail {
    turns: Vec<Turn>,
    /// The loops that are under way, outermost first.
    rounds: Vec<Round>,
}

struct Turn {
    fork: TreeId,
    rounds: Vec<Round>,
    decision: Option<Decision>,
    /// The conditions of the paths that went on from here as one.
    arms: Vec<Word>,
}

#[derive(Clone, Copy, Hash)]
struct Round {
    depth: u32,
    of: LoopId,
    number: u64,
}

impl Trail {
    pub(super) fn fork(&mut self, fork: TreeId) {
        self.turns.push(Turn { fork, rounds: self.rounds.clone(), decision: None, arms: Vec::new() });
    }

    /// The path leaves a fork, to which it may have backtracked.
    pub(super) fn decide(&mut self, fork: TreeId, decision: Decision, arms: Vec<Word>) {
        while self.turns.pop_if(|turn| turn.fork != fork).is_some() {}
        if let Some(turn) = self.turns.last_mut() {
            (turn.decision, turn.arms) = (Some(decision), arms);
            self.rounds.clone_from(&turn.rounds);
        }
    }

    pub(super) fn step(&mut self, depth: u32, loops: &Loops, node: NodeId) {
        let is_over =
            |it: &mut Round| it.depth > depth || (it.depth == depth && !loops.contains(it.of, node));
        while self.rounds.pop_if(is_over).is_some() {}
        let Some(of) = loops.innermost(node).filter(|&of| loops.head(of) == node) else { return };
        match self.rounds.last_mut() {
            Some(round) if (round.depth, round.of) == (depth, of) => round.number += 1,
            _ => self.rounds.push(Round { depth, of, number: 0 }),
        }
    }

    /// Equal for paths that are in the same iteration of each loop.
    pub(super) fn round(&self) -> u64 {
        FxBuildHasher.hash_one(&self.rounds)
    }

    pub(super) fn forks(&self) -> u32 {
        self.turns.len() as u32
    }

    pub(super) fn decisions(&self) -> Vec<Decision> {
        self.turns.iter().filter_map(|turn| turn.decision).collect()
    }

    /// The conditions of the arms, for each place where several were combined.
    pub(super) fn combinations(&self) -> impl Iterator<Item = &[Word]> {
        self.turns.iter().map(|turn| &turn.arms[..]).filter(|arms| arms.len() > 1)
    }
}

#[cfg(test)]
#[test]
fn backtracking_drops_the_decisions_below_the_fork() {
    let mut trail = Trail::default();
    for fork in [1, 4, 6] {
        trail.fork(fork);
        trail.decide(fork, Decision::Side(0), Vec::new());
    }
    trail.decide(4, Decision::Side(1), Vec::new());
    assert_eq!(trail.decisions(), [Decision::Side(0), Decision::Side(1)]);
}
