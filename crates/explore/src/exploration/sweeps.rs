//! Walks of which only the findings count: sweeps, so that a shallow fault can't hide behind an explosion that no
//! bound limits, and concrete runs on inputs that are too long for any stage.

use std::collections::VecDeque;

use pathfold_exec::Given;
use pathfold_wire::{Merge, Options, Witness};

use super::walk::{Plan, Walk};
use crate::policy::{FIRST_SWEEP, LONG_INPUT_WORK, LONG_SCHEDULE_WORK, SWEEP_GROWTH, SWEEP_SHARE};
use crate::strategy::{Budget, Sweep};
use crate::{Exploration, Explorer};

/// What is waiting comes with the index of its entry function.
pub(super) struct Sweeps {
    long_inputs: VecDeque<(usize, Witness)>,
    input_work: u64,
    /// Those of the current round, the next one last.
    waiting: Vec<(usize, Budget)>,
    /// The work of the run, and the steps of its main walks, at which the next round is due.
    next_work: u64,
    next_steps: u64,
}

impl Sweeps {
    pub(super) fn new(options: &Options) -> Self {
        let (long_inputs, waiting) = Default::default();
        let next_steps = options.max_steps / 2;
        Self { long_inputs, input_work: LONG_INPUT_WORK, waiting, next_work: FIRST_SWEEP, next_steps }
    }

    pub(super) fn take_long_inputs(&mut self, main: &mut Explorer, entry: usize) {
        let inputs =
            main.search.results.long_inputs.iter_mut().flat_map(|it| std::mem::take(&mut it.waiting));
        self.add_long_inputs(entry, inputs);
    }

    pub(super) fn add_long_inputs(&mut self, entry: usize, inputs: impl Iterator<Item = Witness>) {
        self.long_inputs.extend(inputs.map(|input| (entry, input)));
    }

    pub(super) fn end(&mut self, Explorer { path, .. }: &Explorer) {
        if path.given.is_some() {
            self.input_work = self.input_work.saturating_sub(path.work());
        }
    }
}

impl<'p> Exploration<'p> {
    pub(super) fn steps_before_sweep(&self, most: u64) -> u64 {
        if self.is_single_pass {
            most
        } else {
            most.min(self.sweeps.next_steps.saturating_sub(self.ledger.steps))
        }
    }

    /// Gives whether it was.
    pub(super) fn sweep_if_due(&mut self, main: &mut Explorer) -> bool {
        let deepens = self.deepens();
        let (sweeps, steps) = (&mut self.sweeps, self.ledger.steps + main.path.ledger.steps);
        let (unit, amount): (fn(u64) -> Budget, _) = if steps >= sweeps.next_steps {
            sweeps.next_steps = u64::MAX;
            (Budget::Steps, steps / 2)
        } else if self.work >= sweeps.next_work {
            sweeps.next_work = self.work.saturating_mul(SWEEP_GROWTH);
            (Budget::Work, self.work / SWEEP_SHARE)
        } else {
            return false;
        };
        sweeps.take_long_inputs(main, self.outcomes.len());
        // With no other side waiting, a sweep of the current entry would only go the same way.
        let entries = self.outcomes.len() + usize::from(main.search.pending.is_empty())..self.entries.len();
        let count = entries.len() as u64;
        sweeps.waiting =
            entries.rev().filter(|_| deepens).map(|entry| (entry, unit(amount / count))).collect();
        true
    }

    pub(super) fn next_aside(&mut self, plan: Plan) -> Option<Walk<'p>> {
        if let Some((entry, witness)) = self.sweeps.long_inputs.pop_front() {
            let mut walk = self.walk(entry, Plan { merge: Merge::None, ..plan }, |_| {});
            walk.explorer.give(Given::from_witness(&witness));
            let limit =
                if witness.schedule.is_empty() { self.sweeps.input_work / 2 } else { LONG_SCHEDULE_WORK };
            return Some(Walk { limit, ..walk });
        }
        let (entry, budget) = self.sweeps.waiting.pop()?;
        let mut walk = self.walk(entry, plan.unconditional(), |_| {});
        walk.explorer.search.strategies.insert(0, Box::new(Sweep::new(budget)));
        Some(walk)
    }
}
