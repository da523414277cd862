//! Stages from the smallest on. In stage `k` a loop or a recursion forks `k` times, and inputs are as small.
//!
//! They find a shallow fault early, leave a true sentence if the run is stopped, and shorten witnesses: a stage
//! replaces each one that takes more rounds than it allows.

use std::collections::BTreeSet;

use pathfold_exec::{Bounds, stated_bound};

use super::schedule::Schedule;
use super::walk::{Plan, Walk};
use crate::policy::{LARGEST_MADE, SINGLE_STAGES};
use crate::results::CONCRETE;
use crate::{Exploration, Explorer};

#[derive(Default)]
pub(super) struct SmallStages {
    /// Those that have been walked, to their end or to the end of their steps.
    tried: BTreeSet<u64>,
    /// From the deepest of those to the next, and the work that the deepest took.
    stride: u64,
    work: u64,
    is_at_top: bool,
}

impl SmallStages {
    fn next_deeper(&self) -> Option<u64> {
        let next = self.tried.last().map_or(0, |deepest| deepest + self.stride);
        (!self.is_at_top && next < LARGEST_MADE).then_some(next)
    }

    /// The stage that best narrows down how few rounds reach a fault, which is known to take no more than these.
    fn next_below(&self, rounds: u64) -> Option<u64> {
        let least = self.tried.range(..rounds).next_back().map_or(0, |without_it| without_it + 1);
        let is_from_stage = self.tried.range(rounds..).next().is_some();
        match rounds - least {
            0 => None,
            _ if least < rounds / 8 || least == 0 => Some(2 * least),
            // Most faults that no small stage has take just as many rounds as they took.
            _ if !is_from_stage => Some(rounds - 1),
            open => Some(least + open / 2),
        }
    }

    pub(super) fn end(&mut self, Explorer { path, .. }: &Explorer, is_finished: bool) {
        let stage = path.settings.bounds.stage.unwrap_or_default();
        if self.tried.last() < Some(&stage) {
            // Each stage should take about twice the work of the last, however fast that grows with the depth.
            let is_cheap = stage >= SINGLE_STAGES && path.work() < 2 * self.work;
            self.stride = if is_cheap { self.stride * 2 } else { self.stride / 2 }.max(1);
            self.work = path.work();
            let can_grow = |&size| stated_bound(path.options(), size).is_none_or(|it| path.bound(size) < it);
            self.is_at_top |= !is_finished || !path.ledger.covered.keys().any(can_grow);
        }
        self.tried.insert(stage);
    }
}

impl<'p> Exploration<'p> {
    pub(super) fn next_small_stage(&self, schedule: &Schedule) -> Option<Walk<'p>> {
        let (entry, small) = (self.outcomes.len(), &schedule.small);
        let deeper = schedule.main().and_then(|_| small.next_deeper());
        // While the stages get deeper, a finding beyond them waits for them.
        let is_due =
            |&rounds: &u64| rounds != CONCRETE && deeper.is_none_or(|_| Some(&rounds) <= small.tried.last());
        let rounds = self.findings.rounds_of(&self.code.program.functions[self.entries[entry]].name);
        let stage = rounds.filter(is_due).filter_map(|it| small.next_below(it)).min().or(deeper)?;
        let mut walk = self.walk(entry, Plan { bounds: Bounds::of_stage(stage), ..schedule.plan }, |_| {});
        walk.explorer.search.shortens_above = stage;
        Some(walk)
    }
}

#[cfg(test)]
#[test]
fn few_stages_find_the_least_number_of_rounds() {
    for (least, first) in (0..=100).flat_map(|least| [(least, least), (least, 100)]) {
        let (mut small, mut rounds) = (SmallStages::default(), first);
        while let Some(stage) = small.next_below(rounds) {
            assert!(stage < rounds && small.tried.insert(stage));
            rounds = if stage >= least { stage } else { rounds };
        }
        assert!(rounds == least && small.tried.len() <= 14, "{least} from {first}: {:?}", small.tried);
    }
}
