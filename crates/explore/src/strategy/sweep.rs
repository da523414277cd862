//! Sharing a budget among the sides of the early forks, so that no subtree can hide its siblings.

use pathfold_exec::Path;

use crate::policy::LEAST_SIDE_SHARE;
use crate::{Choice, Strategy};

#[derive(Clone, Copy)]
pub enum Budget {
    Steps(u64),
    Work(u64),
}

pub struct Sweep {
    budget: Budget,
    /// The spending at which the current subtree is given up.
    deadline: u64,
    /// The forks that have sides left, each with the deadline for all of them.
    forks: Vec<(usize, u64)>,
}

impl Sweep {
    pub fn new(budget: Budget) -> Self {
        let (Budget::Steps(deadline) | Budget::Work(deadline)) = budget;
        Self { budget, deadline, forks: Vec::new() }
    }

    fn spent(&self, path: &Path) -> u64 {
        if matches!(self.budget, Budget::Steps(_)) { path.ledger.steps } else { path.work() }
    }
}

impl Strategy for Sweep {
    fn goes_on(&mut self, path: &Path) -> bool {
        self.spent(path) <= self.deadline
    }

    fn resume(&mut self, path: &Path, fork: usize, _: u32) -> Choice {
        while self.forks.pop_if(|(newer, _)| *newer > fork).is_some() {}
        let is_late = self.forks.last().is_some_and(|&(_, deadline)| self.spent(path) > deadline);
        if is_late { Choice::Leave } else { Choice::Take }
    }

    fn take(&mut self, path: &Path, fork: usize, later_sides: usize) {
        let (Budget::Steps(whole) | Budget::Work(whole)) = self.budget;
        let deadline = self.forks.pop_if(|(own, _)| *own == fork).map_or(self.deadline, |it| it.1);
        let left = deadline.saturating_sub(self.spent(path));
        let least = if self.forks.is_empty() { 0 } else { left.min(whole / LEAST_SIDE_SHARE) };
        self.deadline = self.spent(path) + least.max(left / (later_sides as u64 + 1));
        self.forks.extend((later_sides > 0).then_some((fork, deadline)));
    }
}
