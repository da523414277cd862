//! Side explorations, so that a shallow fault can't hide behind a deep explosion. Only their findings count.

use pathfold_exec::Given;
use pathfold_ir::FunctionId;
use pathfold_wire::{Merge, Witness};

use crate::strategy::{Budget, Sweep};
use crate::{Exploration, Explorer, Progress, Setup};

pub(super) struct Sweeps<'p> {
    /// Those that have been run, and then those that are waiting.
    pub(super) long_inputs: Vec<(FunctionId, Witness)>,
    pub(super) next_input: usize,
    pub(super) input_work: u64,
    /// Those of the current round, the next one last, each with its budget.
    pub(super) waiting: Vec<(FunctionId, Budget)>,
    pub(super) running: Option<Explorer<'p>>,
    pub(super) next_work: u64,
    pub(super) next_steps: u64,
}

impl Sweeps<'_> {
    pub(super) fn are_due(&self) -> bool {
        self.running.is_some() || !self.waiting.is_empty() || self.next_input < self.long_inputs.len()
    }
}

impl<'p> Exploration<'p> {
    pub(super) fn plan_long_inputs(&mut self) {
        let collected = self.explorer.search.results.long_inputs.iter_mut();
        self.sweeps.long_inputs.extend(collected.flat_map(|it| std::mem::take(&mut it.waiting)));
    }

    pub(super) fn plan_sweeps(&mut self, unit: fn(u64) -> Budget, amount: u64) {
        self.plan_long_inputs();
        // With no other side waiting, a sweep of the current entry would only go the same way.
        let first = self.current + usize::from(self.explorer.search.pending.is_empty());
        let entries = &self.entries[first..];
        self.sweeps.waiting =
            entries.iter().rev().map(|&entry| (entry, unit(amount / entries.len() as u64))).collect();
    }

    pub(super) fn advance_sweep(&mut self, work: u64) -> Progress {
        let Some(mut sweep) = self.sweeps.running.take().or_else(|| self.next_sweep()) else {
            return Progress::Running;
        };
        let most_work = if sweep.path.given.is_some() { self.sweeps.input_work / 2 } else { u64::MAX };
        let until_work = sweep.path.work().saturating_add(work).min(most_work);
        let (progress, is_out_of_steps) = self.advance_aside(&mut sweep, until_work);
        if progress == Progress::Done || is_out_of_steps || sweep.path.work() >= most_work {
            if sweep.path.given.is_some() {
                self.sweeps.input_work = self.sweeps.input_work.saturating_sub(sweep.path.work());
            }
            self.absorb(&sweep.path);
        } else {
            self.sweeps.running = Some(sweep);
        }
        progress
    }

    fn next_sweep(&mut self) -> Option<Explorer<'p>> {
        if let Some((entry, witness)) = self.sweeps.long_inputs.get(self.sweeps.next_input) {
            let mut run = self.aside(Setup { merge: Merge::None, ..self.explorer.setup() }, *entry);
            run.give(Given::from_witness(witness));
            self.sweeps.next_input += 1;
            return Some(run);
        }
        let (entry, budget) = self.sweeps.waiting.pop()?;
        let mut sweep = self.aside(self.explorer.setup().unconditional(), entry);
        sweep.search.strategies.insert(0, Box::new(Sweep::new(budget)));
        Some(sweep)
    }
}
