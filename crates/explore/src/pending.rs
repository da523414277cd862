//! Forks, and backtracking to them.

use pathfold_exec::{Fork, Halt, Host, Loss, Path, Step};
use pathfold_smt::Answer;
use pathfold_state::Mark;
use pathfold_wire::{CutReason, TreeId};

use crate::Choice;
use crate::merge::{Groups, OpenJoin, Region};
use crate::search::Search;

/// A state to come back to when the current path has ended.
pub(crate) enum Pending {
    /// To take its next side.
    Fork(OpenFork),
    /// To remember it, now that its future is known.
    Join(OpenJoin),
    /// To combine the paths that have crossed it.
    Region(Box<Region>),
    /// To go on with the next of those combinations.
    Groups(Box<Groups>),
    /// To let another thread go on.
    Crossing(Mark),
}

pub(crate) struct OpenFork {
    mark: Mark,
    /// The answers that lead from the start of the instruction to this fork.
    script: Vec<u64>,
    /// The feasible sides that are left, the next one last.
    sides: Vec<u32>,
    region: Option<usize>,
    tree: TreeId,
}

impl Pending {
    pub(crate) fn mark(&self) -> &Mark {
        match self {
            Self::Fork(fork) => &fork.mark,
            Self::Join(join) => &join.mark,
            Self::Region(region) => &region.mark,
            Self::Groups(groups) => &groups.region.mark,
            Self::Crossing(mark) => mark,
        }
    }
}

impl Search {
    /// Undoes the path back to the newest choice that is left, and takes it. False if there is none.
    pub(crate) fn backtrack(&mut self, path: &mut Path) -> bool {
        self.leave_region();
        if path.state.has_threads() {
            self.end_schedule(path);
        }
        while let Some(pending) = self.pending.pop() {
            path.backtrack(pending.mark());
            self.exits.forget_after(pending.mark().epoch);
            let goes_on = match pending {
                Pending::Fork(fork) => self.take_next_side(path, fork),
                Pending::Groups(groups) => self.take_next_group(path, groups),
                Pending::Region(region) => self.group_arms(path, *region),
                Pending::Crossing(mark) => self.take_next_thread(path, mark),
                Pending::Join(join) => {
                    self.close_join(path, join);
                    false
                }
            };
            if goes_on {
                return true;
            }
        }
        false
    }

    /// Notes the later sides for backtracking, and gives the first.
    pub(crate) fn open_fork<'p>(&mut self, path: &mut Path<'p>, fork: &Fork<'_, 'p>) -> Step<u32> {
        let (tree, answers) = (self.tell(|it| it.fork(path, fork)), fork.answers);
        if answers.contains(&Answer::Unknown) {
            let cut = path.cut_here(CutReason::Solver, path.undecided("whether a side can be taken"));
            self.cut(path, cut, Loss::SomeInputs);
        }
        let feasible = (0..answers.len() as u32).rev().filter(|&side| answers[side as usize] == Answer::Sat);
        let (mut sides, mark): (Vec<_>, _) = (feasible.collect(), path.begin_attempt());
        self.strategies.iter_mut().for_each(|it| it.order(path, &mut sides));
        if let Some(wanted) = self.strategies.iter_mut().find_map(|it| it.first_side(path, fork)) {
            sides.retain(|&side| side != wanted);
            sides.push(wanted);
        }
        let first = sides.pop().ok_or(Halt::PathEnded)?;
        if !sides.is_empty() {
            self.open_region(path, mark, tree);
            self.strategies.iter_mut().for_each(|it| it.take(path, self.pending.len(), sides.len()));
            let script = path.script().to_vec();
            self.pending.push(Pending::Fork(OpenFork { mark, script, sides, region: self.region, tree }));
        }
        self.tell(|it| it.take(tree, first));
        Ok(first)
    }

    fn take_next_side(&mut self, path: &mut Path, mut fork: OpenFork) -> bool {
        let Some(side) = self.next_side(path, &mut fork) else { return false };
        self.strategies.iter_mut().for_each(|it| it.take(path, self.pending.len(), fork.sides.len()));
        // The instruction runs again, which for a wide `switch` is far more than a step.
        path.ledger.extra_work += fork.script.len() as u64 / 8;
        self.tell(|it| it.backtrack(path, fork.tree));
        self.tell(|it| it.take(fork.tree, side));
        path.repeat(fork.mark, &fork.script, side.into());
        self.reenter_region(path, fork.region);
        if !fork.sides.is_empty() {
            self.pending.push(Pending::Fork(fork));
        }
        true
    }

    /// The next one that no strategy leaves out.
    fn next_side(&mut self, path: &mut Path, fork: &mut OpenFork) -> Option<u32> {
        loop {
            let (side, index) = (fork.sides.pop()?, self.pending.len());
            let mut choices = self.strategies.iter_mut().map(|it| it.resume(path, index, side));
            let Some(choice) = choices.find(|it| !matches!(it, Choice::Take)) else { return Some(side) };
            if let Choice::Negate(remark) = choice {
                self.results.negations.push(remark);
                return Some(side);
            }
            self.abandoned += 1;
            self.reenter_region(path, fork.region);
            self.leave_region();
            if let Choice::Cut(cut) = choice {
                self.results.add_cut(&cut);
            }
        }
    }
}
