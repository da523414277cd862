//! Stages beyond the usual bounds, as deep as the sizes in the program ask.
//!
//! Such a stage stays in each loop for as long as it can. So it meets the 101st element first, and has found what is
//! wrong there even if it is given up.

use std::collections::{BTreeMap, BTreeSet};

use pathfold_exec::{Bounds, stated_bound};
use pathfold_flow::Sizes;
use pathfold_state::cell::FORKS;
use pathfold_wire::Size;

use super::schedule::Schedule;
use super::walk::{Plan, Walk};
use crate::policy::{DEEP_WORK, LARGEST_MADE, LEAST_DEPTH_GAIN, MOST_ITERATIONS, PATIENCE_WITH_DEPTH};
use crate::results::CONCRETE;
use crate::strategy::Dive;
use crate::{Exploration, Explorer};

#[derive(Default)]
pub(super) struct DeepStages {
    /// Those of the latest stage.
    bounds: Bounds,
    /// The bounds that have held the latest walk back, with their values.
    limits: BTreeMap<Size, u64>,
    /// The least numbers of rounds in which the checks that a proof has left open can fail.
    pub(super) needed_rounds: Vec<u64>,
    work_left: u64,
    /// Of the stage that is under way: its work, and the forks on its path when that was last doubled.
    share: u64,
    forks: u32,
}

impl DeepStages {
    pub(super) fn new(entries: usize) -> Self {
        Self { work_left: DEEP_WORK / entries as u64, ..Self::default() }
    }

    pub(super) fn note_limits(&mut self, explorer: &Explorer) {
        self.limits = limits(explorer, false);
    }

    /// Doubles a stage's work while that is within its share, or while its path has grown enough.
    pub(super) fn grant_more(&mut self, walk: &mut Walk) -> bool {
        let (forks, before) = (walk.explorer.path.state.peek(FORKS), self.forks);
        let patience = if forks > before + before / LEAST_DEPTH_GAIN { PATIENCE_WITH_DEPTH } else { 1 };
        (self.forks, walk.limit) = (forks, walk.limit * 2);
        walk.limit <= self.share * patience
    }

    /// Gives whether the stage has a finding of its own.
    pub(super) fn end(&mut self, explorer: &Explorer) -> bool {
        self.work_left -= explorer.path.work().min(self.share);
        self.note_limits(explorer);
        explorer.results().has_found
    }

    /// Inputs grow first, and a loop may then go round once for each of their elements.
    fn next_bounds(&mut self, sizes: &Sizes) -> Option<Bounds> {
        let (mut limits, before) = (std::mem::take(&mut self.limits), self.bounds);
        let iterations = limits.remove(&Size::Iterations).max(limits.remove(&Size::Levels));
        let beyond = || sizes.lengths.iter().chain(&sizes.constants).map(|size| size.saturating_add(1));
        for (size, bound) in limits {
            let digits = sizes.digits.iter().copied().filter(|_| size == Size::Characters);
            // What calls have filled, they may also empty.
            let twice = beyond().map(|it| it.saturating_mul(2)).filter(|_| size == Size::Calls);
            let wanted = beyond().chain(digits).chain(twice).filter(|&it| it <= LARGEST_MADE).collect();
            self.bounds.raise(size, next_bound(&wanted, bound.max(before.raised(size))));
        }
        if let Some(bound) = iterations.filter(|_| self.bounds == before) {
            let needed = self.needed_rounds.iter().map(|rounds| rounds.saturating_add(1));
            let wanted = &beyond().chain(needed).filter(|&it| it <= MOST_ITERATIONS).collect();
            let bound = bound.saturating_sub(1).max(before.raised(Size::Iterations));
            self.bounds.raise(Size::Iterations, next_bound(wanted, bound));
        }
        (self.bounds != before).then_some(self.bounds)
    }
}

/// The steps at least double, so all stages cost about as much as the last. It is 0 if no more is wanted.
fn next_bound(wanted: &BTreeSet<u64>, bound: u64) -> u64 {
    let larger = wanted.iter().rev().copied().take_while(|&it| it > bound);
    larger.reduce(|next, it| if it <= next / 2 { it } else { next }).unwrap_or_default()
}

/// Those that the user has not set. A walk that `is_stuck` may be far from the bound on its loops, and still have one.
fn limits(Explorer { path, .. }: &Explorer, is_stuck: bool) -> BTreeMap<Size, u64> {
    let ledger = &path.ledger;
    let mut sizes: BTreeSet<_> =
        ledger.covered.keys().copied().filter(|&it| it < Size::Preemptions).collect();
    sizes.extend((is_stuck && ledger.has_rounds).then_some(Size::Iterations));
    // A loop over a long input meets its own bound first.
    if sizes.contains(&Size::Iterations) || sizes.contains(&Size::Levels) {
        sizes.extend(&ledger.sized);
    }
    let fitted = sizes.into_iter().filter(|&size| stated_bound(path.options(), size).is_none());
    fitted.map(|size| (size, path.bound(size))).collect()
}

impl<'p> Exploration<'p> {
    /// It gets half of the work that is left, since a fault at the next size may be near even if this one explodes.
    pub(super) fn next_deep_stage(&self, schedule: &mut Schedule) -> Option<Walk<'p>> {
        let entry = self.outcomes.len();
        if let Some(main) = schedule.main().filter(|_| schedule.deep.bounds == Bounds::default()) {
            schedule.deep.limits = limits(main, true);
        }
        let deep = Some(&mut schedule.deep).filter(|it| it.work_left > 1 && !it.limits.is_empty())?;
        let bounds = deep.next_bounds(&self.code.sizes(self.entries[entry]))?;
        (deep.share, deep.forks) = (deep.work_left / 2, 0);
        let mut walk = self.walk(entry, Plan { bounds, ..schedule.plan }, |_| {});
        walk.explorer.search.strategies.push(Box::new(Dive));
        walk.explorer.search.shortens_above = CONCRETE - 1;
        Some(Walk { limit: (deep.share / 2).max(1), ..walk })
    }
}
