//! What the machine has spent, and taken for granted. Backtracking does not touch it.

use std::collections::{BTreeMap, BTreeSet};

use pathfold_wire::Size;

use crate::{Assumption, Contested};

#[derive(Default)]
pub struct Ledger {
    pub assumptions: Vec<Assumption>,
    /// The least of the bounds that a path could have gone past.
    pub covered: BTreeMap<Size, u64>,
    /// The sizes in which some input may exceed its bound.
    pub sized: BTreeSet<Size>,
    pub has_inputs: bool,
    /// Whether a loop or a recursion has gone on after a fork.
    pub has_rounds: bool,
    /// Whether one has that does not count between concrete values.
    pub has_open_rounds: bool,
    /// Whether a loop has gone on forking on inputs that have few values.
    pub has_few_inputs: bool,
    pub has_conditional_text: bool,
    /// Whether a thread has been created.
    pub has_threads: bool,
    /// Where threads should have been able to switch, and were not.
    pub contested: Vec<Contested>,
    pub steps: u64,
    /// The effort of what is no step, and of the solvers of earlier explorations.
    pub extra_work: u64,
}

impl Ledger {
    /// Lists something that the verdict takes for granted.
    pub fn assume(&mut self, assumption: impl Into<Assumption>) {
        let assumption = assumption.into();
        if !self.assumptions.contains(&assumption) {
            self.assumptions.push(assumption);
        }
    }

    /// Whether smaller bounds could give a smaller tree.
    pub fn has_sizes(&self) -> bool {
        self.has_rounds || !self.sized.is_empty() || !self.covered.is_empty()
    }

    pub fn cover(&mut self, size: Size, most: u64) {
        let covered = self.covered.entry(size).or_insert(most);
        *covered = most.min(*covered);
    }
}
