//! Taking switches out of a schedule, by joining and dropping turns for as long as a concrete run still meets the fault.

use pathfold_exec::{Code, Given};
use pathfold_ir::{FunctionId, Span};
use pathfold_wire::{Kind, Options, Turn, Witness};

use crate::Explorer;
use crate::report::Reporting;

pub(crate) struct Tidying<'t> {
    pub(crate) code: &'t Code,
    pub(crate) options: &'t Options,
    pub(crate) entry: FunctionId,
    pub(crate) work_left: u64,
}

impl Tidying<'_> {
    /// Nothing if no turn could go.
    pub(crate) fn shorten(&mut self, (kind, at): (Kind, Span), witness: &Witness) -> Option<Witness> {
        let (mut best, mut index) = (witness.clone(), witness.schedule.len());
        while index > 0 && self.work_left > 0 {
            index -= 1;
            let with = |schedule| {
                let mut trial = best.clone();
                trial.schedule = schedule;
                trial
            };
            if let Some(shorter) =
                without_turn(&best.schedule, index).into_iter().map(with).find(|it| self.meets(kind, at, it))
            {
                (index, best) = (shorter.schedule.len(), shorter);
            }
        }
        (best.schedule.len() < witness.schedule.len()).then_some(best)
    }

    fn meets(&mut self, kind: Kind, at: Span, witness: &Witness) -> bool {
        let mut given = Given::from_witness(witness);
        given.end_with_schedule();
        let mut options = self.options.clone();
        options.valid_input = false;
        let mut run = Explorer::on_input(self.code, options, self.entry, given);
        run.search.reporting = Reporting::Bare;
        run.explore(u64::MAX, self.work_left);
        self.work_left = self.work_left.saturating_sub(run.path.work().max(1));
        run.results().findings.number(kind, at).is_some()
    }
}

/// The turn is dropped if it is its thread's last, or else it and the thread's next are one, at the place of either.
fn without_turn(schedule: &[Turn], index: usize) -> Vec<Vec<Turn>> {
    let without = |dropped: usize, heir: Option<usize>| {
        let mut turns = schedule.to_vec();
        heir.into_iter().for_each(|heir| turns[heir].operations += schedule[dropped].operations);
        turns.remove(dropped);
        turns.dedup_by(|next, last| {
            let joins = next.thread == last.thread && !next.spurious;
            last.operations += if joins { next.operations } else { 0 };
            joins
        });
        turns
    };
    match (index + 1..schedule.len()).find(|&it| schedule[it].thread == schedule[index].thread) {
        Some(next) => vec![without(index, Some(next)), without(next, Some(index))],
        None => vec![without(index, None)],
    }
}
