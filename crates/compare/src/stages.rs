//! The search for a difference, within bounds that grow. A stage without a cut has covered every input.

use std::collections::BTreeMap;
use std::rc::Rc;

use pathfold_exec::{Bounds, Code, Settings};
use pathfold_explore::{Explorer, Progress};
use pathfold_smt::{Patience, SharedZ3};
use pathfold_wire::{Cut, CutReason, Merge, Size, Stats};

use crate::pair::Pair;
use crate::policy::{BOUNDED_SHARE, FIRST_PATH_STEPS, LAST_STAGE};
use crate::rules::Rules;
use crate::search::{Evidence, Searcher};

/// How one walk is bounded.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Stage {
    pub(crate) number: u64,
    path_steps: u64,
    patience: Patience,
}

impl Stage {
    pub(crate) const FIRST: Self =
        Self { number: 1, path_steps: FIRST_PATH_STEPS, patience: Patience::Glance };

    /// They go 1, 2, 3, 4, 6, 8, 12, 16.
    pub(crate) fn next(self) -> Self {
        let number = self.number + (1u64 << self.number.ilog2()).div_ceil(2);
        Self { number, path_steps: self.path_steps.saturating_mul(2), ..self }
    }

    pub(crate) fn with_patience_of(self, other: Self) -> Self {
        Self { patience: other.patience, ..self }
    }

    pub(crate) fn walk<'p>(
        self,
        code: &'p Code,
        pair: &Rc<Pair>,
        evidence: &Rc<Evidence>,
        z3: &SharedZ3,
        draws: bool,
    ) -> Explorer<'p> {
        let path_steps = self.path_steps.min(pair.settings.options.max_steps);
        let mut searcher = Searcher::new(pair, evidence, path_steps);
        searcher.draws = draws;
        let merge = if draws && !pair.draws_merges.get() { Merge::None } else { pair.settings.options.merge };
        let settings =
            Settings { bounds: Bounds::of_stage(self.number), ..pair.settings.with(|it| it.merge = merge) };
        let mut walk =
            Rules::new(pair, Rc::new(searcher), path_steps, &[]).walk(code, settings, z3.clone(), None);
        walk.path.solver.set_patience(self.patience);
        walk
    }
}

pub(crate) struct Stages<'p> {
    code: &'p Code,
    pair: Rc<Pair>,
    evidence: Rc<Evidence>,
    z3: SharedZ3,
    pub(crate) stage: Stage,
    /// Missing once no further stage would help.
    walk: Option<Explorer<'p>>,
    spent: u64,
    stats: Stats,
    /// Those of the latest stage that is over.
    cuts: Option<Vec<Cut>>,
    bounds: BTreeMap<Size, u64>,
    /// The sizes up to which the two agree.
    pub(crate) covered: BTreeMap<Size, u64>,
    pub(crate) assumptions: Vec<String>,
}

impl<'p> Stages<'p> {
    pub(crate) fn new(code: &'p Code, pair: &Rc<Pair>, evidence: &Rc<Evidence>, z3: SharedZ3) -> Self {
        let walk = Some(Stage::FIRST.walk(code, pair, evidence, &z3, false));
        let (spent, stats, cuts, bounds, covered, assumptions) = Default::default();
        let (pair, evidence) = (pair.clone(), evidence.clone());
        Self {
            code,
            pair,
            evidence,
            z3,
            stage: Stage::FIRST,
            walk,
            spent,
            stats,
            cuts,
            bounds,
            covered,
            assumptions,
        }
    }

    pub(crate) fn work(&self) -> u64 {
        self.spent + self.walk.as_ref().map_or(0, |it| it.path.work())
    }

    pub(crate) fn is_complete(&self) -> bool {
        self.cuts.as_ref().is_some_and(Vec::is_empty)
    }

    /// Without `until`, it goes on to the end of its budget. With it, it also stops before it would wait for Z3.
    pub(crate) fn advance(&mut self, work: u64, until: Option<u64>) -> Progress {
        let (max_steps, spent) = (self.pair.settings.options.max_steps, self.spent);
        let Some(walk) = &mut self.walk else { return Progress::Done };
        let is_bounded = !self.bounds.is_empty();
        let most = until
            .unwrap_or(if is_bounded { max_steps / BOUNDED_SHARE } else { max_steps })
            .saturating_sub(spent);
        if walk.path.work() >= most
            || (until.is_some() && is_bounded && self.stage.patience > Patience::Glance)
        {
            return Progress::Done;
        }
        match walk.explore(u64::MAX, walk.path.work().saturating_add(work).min(most)) {
            Progress::Done => {
                self.end_stage();
                Progress::Running
            }
            progress => progress,
        }
    }

    fn end_stage(&mut self) {
        (self.spent, self.stats) = (self.work() + 1, self.stats());
        let Some(mut walk) = self.walk.take() else { return };
        let (cuts, ledger) = (walk.take_cuts(), std::mem::take(&mut walk.path.ledger));
        let has = |reason| cuts.iter().any(|it| it.reason == reason);
        let may_run_longer =
            has(CutReason::MaxSteps) && self.stage.path_steps < self.pair.settings.options.max_steps;
        let grows = (may_run_longer || (!ledger.covered.is_empty() && ledger.covered != self.bounds))
            && self.stage.number < LAST_STAGE;
        let with_patience = |patience| Some(Stage { patience, ..self.stage });
        let next = match (self.evidence.cost(), self.stage.patience) {
            // Each round of a loop takes at least a letter or a number.
            (Some(best), _) => Some(self.stage.next())
                .filter(|it| grows && !self.evidence.is_final() && 2 * it.number <= best.units + 2),
            (_, Patience::Glance) if has(CutReason::Solver) => with_patience(Patience::Brief),
            (_, Patience::Brief) if has(CutReason::Solver) && ledger.covered.is_empty() => {
                with_patience(Patience::Full)
            }
            _ => grows.then(|| self.stage.next()),
        };
        if cuts.iter().all(|it| matches!(it.reason, CutReason::LoopBound | CutReason::InputBound)) {
            self.covered.clone_from(&ledger.covered);
        }
        // A stage that is tried again has not yet met its bounds.
        let is_again = next.is_some_and(|it| it.number == self.stage.number);
        self.bounds = ledger
            .covered
            .into_iter()
            .map(|(size, most)| (size, most - u64::from(is_again && most > 0)))
            .collect();
        self.assumptions = ledger.assumptions.iter().map(ToString::to_string).collect();
        self.cuts = Some(cuts);
        self.stage = next.unwrap_or(self.stage);
        self.walk = next.map(|it| it.walk(self.code, &self.pair, &self.evidence, &self.z3, false));
    }

    /// Why it is not complete.
    pub(crate) fn cuts(&self) -> Vec<Cut> {
        let own = self.walk.iter().flat_map(|it| &it.results().cuts);
        self.cuts.clone().unwrap_or_else(|| own.cloned().collect())
    }

    /// Where the current walk is.
    pub(crate) fn cut_here(&self, reason: CutReason, message: String) -> Cut {
        match &self.walk {
            Some(walk) => walk.path.cut_here(reason, message),
            None => Cut::new(
                reason,
                self.code.place(self.code.program.functions[self.pair.entries[1]].span),
                message,
            ),
        }
    }

    pub(crate) fn has_finished_a_stage(&self) -> bool {
        self.cuts.is_some()
    }

    pub(crate) fn stats(&self) -> Stats {
        let mut stats = self.stats.clone();
        stats.paths = self.evidence.agreed.get() + self.evidence.differed.get();
        if let Some(Explorer { path, .. }) = &self.walk {
            stats.steps += path.ledger.steps;
            stats.queries += path.solver.stats().queries;
            stats.z3_queries += path.solver.stats().z3_queries;
        }
        stats
    }
}
