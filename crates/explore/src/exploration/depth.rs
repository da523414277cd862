//! How far one entry function has been explored, and which bounds to raise next.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use pathfold_exec::{Bounds, Settings, stated_bound};
use pathfold_flow::Sizes;
use pathfold_wire::{Cut, CutReason, Options, Size};

use crate::policy::LARGEST_BOUND;
use crate::{Explorer, Setup};

/// What an exploration of one entry function has left out.
#[derive(Clone, Default)]
pub(super) struct Remainder {
    pub(super) cuts: Vec<Cut>,
    pub(super) covered: BTreeMap<Size, u64>,
    /// The bounds that held it back, with their values.
    limits: Limits,
}

#[derive(Clone, Default)]
struct Limits {
    sizes: BTreeMap<Size, u64>,
    iterations: Option<u64>,
}

impl Remainder {
    pub(super) fn take(Explorer { path, search, .. }: &mut Explorer) -> Self {
        let ledger = &mut path.ledger;
        let (cuts, covered, sized) = (
            std::mem::take(&mut search.results.cuts),
            std::mem::take(&mut ledger.covered),
            std::mem::take(&mut ledger.sized),
        );
        // A loop over a long input meets its own bound first.
        let has_long_loop = cuts.iter().any(|cut| cut.reason == CutReason::LoopBound);
        let sizes = covered.keys().copied().chain(sized.into_iter().filter(|_| has_long_loop));
        let fitted = sizes.filter(|&size| stated_bound(path.options(), size).is_none());
        let limits = Limits {
            sizes: fitted.map(|size| (size, path.bound(size))).collect(),
            iterations: has_long_loop.then_some(path.options().loop_bound.into()),
        };
        Self { limits, cuts, covered }
    }

    /// Whether keeping values apart may explore more.
    pub(super) fn may_come_from_merging(&self) -> bool {
        use CutReason::{Coverage, Extent, InputBound, NoPath};
        self.cuts.iter().any(|cut| !matches!(cut.reason, Coverage | Extent | InputBound | NoPath))
    }

    fn has(&self, reason: CutReason) -> bool {
        self.cuts.iter().any(|cut| cut.reason == reason)
    }
}

/// How far one entry function has been taken.
#[derive(Clone, Default)]
pub(super) struct Depth {
    /// Those of the exploration that the tree, the counts and the tests describe.
    pub(super) shown: Bounds,
    /// Of the exploration that says the most.
    pub(super) remainder: Remainder,
    pub(super) is_from_probe: bool,
    probed: Bounds,
    limits: Limits,
}

impl Depth {
    pub(super) fn explored(&mut self, remainder: Remainder) {
        if !self.is_from_probe {
            self.limits.clone_from(&remainder.limits);
            self.remainder = remainder;
        }
    }

    /// The bounds for the next probe, if there is a reason for one.
    pub(super) fn next_bounds(&mut self, sizes: impl Fn() -> Rc<Sizes>, stated: &Options) -> Option<Bounds> {
        let (limits, before) = (std::mem::take(&mut self.limits), self.probed);
        for (size, bound) in limits.sizes {
            if let Some(next) = next_bound(&sizes(), size == Size::Characters, bound) {
                self.probed.raise(size, next);
            }
        }
        if let Some(bound) = limits.iterations.filter(|_| self.probed == before && fits_loops(stated))
            && let Some(next) = next_bound(&sizes(), false, bound - 1)
        {
            self.probed.raise_iterations(next);
        }
        (self.probed != before).then_some(self.probed)
    }

    /// A probe has used up its work.
    pub(super) fn given_up(&mut self, remainder: Remainder) {
        self.limits = remainder.limits;
    }

    /// A probe has come to its end. Gives whether it changes the verdict or the findings, and so should be shown.
    pub(super) fn probed(&mut self, remainder: Remainder, has_found: bool) -> bool {
        self.limits.clone_from(&remainder.limits);
        let is_news =
            has_found || !(remainder.has(CutReason::InputBound) || remainder.has(CutReason::LoopBound));
        let is_known = |cut: &Cut| cut.reason == CutReason::InputBound || self.remainder.has(cut.reason);
        let is_settled = !remainder.has(CutReason::Solver);
        if is_settled && (is_news || remainder.cuts.iter().all(is_known)) {
            (self.remainder, self.is_from_probe) = (remainder, true);
        }
        if is_news && is_settled {
            self.shown = self.probed;
        }
        is_news && is_settled
    }
}

/// One more than a size in the program. The steps at least double, so all probes cost about as much as the last.
fn next_bound(sizes: &Sizes, is_text: bool, bound: u64) -> Option<u64> {
    let digits = sizes.digits.iter().filter(|_| is_text).copied();
    let beyond = sizes.lengths.iter().chain(&sizes.constants).map(|size| size.saturating_add(1));
    let mut wanted: BTreeSet<_> =
        beyond.chain(digits).filter(|&it| bound < it && it <= LARGEST_BOUND).collect();
    let mut next = wanted.pop_last()?;
    while let Some(&smaller) = wanted.range(..=next / 2).next_back() {
        next = smaller;
    }
    Some(next)
}

fn fits_loops(stated: &Options) -> bool {
    stated.loop_bound == Options::default().loop_bound
}

impl Setup {
    /// A loop may go once around for each element, unless the user has bounded it.
    pub(super) fn within(self, bounds: Bounds, stated: &Options) -> Self {
        let most = if fits_loops(stated) { bounds.largest() as u32 + 1 } else { 0 };
        let settings =
            Settings { bounds, ..self.settings.with(|it| it.loop_bound = stated.loop_bound.max(most)) };
        Self { settings, ..self }
    }
}
