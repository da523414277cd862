//! Walking the execution tree: forks, checks, the ends of paths, and backtracking.

mod attempt;
mod check;
mod ending;
mod footprint;
mod fork;
mod steering;

use pathfold_wire::TreeId;

pub(crate) use self::attempt::Attempt;
pub(crate) use self::check::Explanation;
pub(crate) use self::fork::Purpose;
pub(crate) use self::steering::{Budget, Steering};
use crate::machine::Machine;
use crate::merge::{Groups, OpenJoin, Region};
use crate::state::Mark;

/// A state to come back to when the current path has ended.
pub(crate) enum Pending {
    /// To take its next side.
    Fork(Fork),
    /// To remember it, now that its future is known.
    Join(OpenJoin),
    /// To combine the paths that have crossed it.
    Region(Box<Region>),
    /// To go on with the next of those combinations.
    Groups(Box<Groups>),
}

pub(crate) struct Fork {
    mark: Mark,
    /// The answers that lead from the start of the instruction to this fork.
    script: Vec<u64>,
    /// The feasible sides that are left, the next one last.
    sides: Vec<u32>,
    region: Option<usize>,
    tree: TreeId,
    deadline: u64,
}

impl Pending {
    pub(crate) fn mark(&self) -> &Mark {
        match self {
            Self::Fork(fork) => &fork.mark,
            Self::Join(join) => &join.mark,
            Self::Region(region) => &region.mark,
            Self::Groups(groups) => &groups.region.mark,
        }
    }
}

impl Machine<'_> {
    /// Undoes the path back to the newest choice that is left, and takes it. False if there is none.
    pub(crate) fn backtrack(&mut self) -> bool {
        self.leave_region();
        while let Some(pending) = self.pending.pop() {
            self.attempt.reset();
            self.restore(pending.mark());
            let goes_on = match pending {
                Pending::Fork(fork) => self.take_next_side(fork),
                Pending::Groups(groups) => self.take_next_group(groups),
                Pending::Region(region) => self.group_arms(*region),
                Pending::Join(join) => {
                    self.close_join(join);
                    false
                }
            };
            if goes_on {
                return true;
            }
        }
        false
    }

    fn restore(&mut self, mark: &Mark) {
        self.state.restore(mark);
        self.solver.truncate(mark.constraints as usize);
        self.exits.forget_after(mark.epoch);
    }

    pub(crate) fn mark(&mut self) -> Mark {
        self.state.mark(self.solver.depth())
    }

    fn take_next_side(&mut self, mut fork: Fork) -> bool {
        let Some(side) = self.next_side(&mut fork) else { return false };
        // The instruction runs again, which for a wide `switch` is far more than a step.
        self.ledger.extra_work += fork.script.len() as u64 / 8;
        self.record_backtrack(fork.tree);
        self.record_take(fork.tree, side);
        self.attempt.repeat(fork.mark, &fork.script, side.into());
        self.reenter_region(fork.region);
        if !fork.sides.is_empty() {
            self.pending.push(Pending::Fork(fork));
        }
        true
    }
}
