//! A whole run: each entry function in turn, within the budgets, and its report.

mod deepening;
mod depth;
mod report;
mod sweeps;

use std::collections::BTreeSet;

use pathfold_exec::{Bounds, Code, Given, Ledger, Path, Watcher};
use pathfold_ir::{FunctionId, GlobalId};
use pathfold_smt::SharedZ3;
use pathfold_wire::{Coverage, Cut, CutReason, Finding, Merge, Options, Position, Stats};

use self::deepening::Deepening;
use self::depth::{Depth, Remainder};
use self::report::add_queries;
use self::sweeps::Sweeps;
use crate::long_inputs::LongInputs;
use crate::policy::{
    FIRST_SWEEP, HARD_QUERY, LEAST_RETRY, LONG_INPUT_WORK, PATIENCE_WITH_TEXT, RETRY_FACTOR, SWEEP_GROWTH,
    SWEEP_SHARE,
};
use crate::results::Results;
use crate::strategy::Budget;
use crate::{Explorer, Progress, Setup, SharedObserver};

pub struct Exploration<'p> {
    code: &'p Code,
    entries: Vec<FunctionId>,
    /// The index of the entry that `explorer` explores.
    current: usize,
    /// Holds the results and the ledger of the whole run.
    explorer: Explorer<'p>,
    /// The queries of the entries before the current one.
    queries: Stats,
    /// The steps that count towards the budget, but belong to no tree of the report.
    other_steps: u64,
    sweeps: Sweeps<'p>,
    /// One for each entry.
    depths: Vec<Depth>,
    stage: Stage<'p>,
    /// Cuts that no later exploration takes back.
    lasting_cuts: Vec<Cut>,
    /// The paths of the entries before the current one.
    earlier_paths: u64,
    changed_globals: BTreeSet<GlobalId>,
    stated: Options,
    is_single_pass: bool,
    is_done: bool,
}

/// After the first stage each entry has its remainder, which stands if the run stops.
enum Stage<'p> {
    First,
    Deepening(Deepening<'p>),
    /// Again, within the bounds at which a probe has changed the result.
    Showing,
    /// Again under `join`, for what `values` left unexplored, until this work.
    Retry(u64),
}

impl<'p> Exploration<'p> {
    /// `entries` must not be empty.
    pub fn new(code: &'p Code, setup: Setup, entries: Vec<FunctionId>, z3: SharedZ3) -> Self {
        let options = (*setup.settings.options).clone();
        let mut explorer = Explorer::new(code, setup, entries[0], z3);
        explorer.search.results.long_inputs = Some(LongInputs::default());
        let sweeps = Sweeps {
            long_inputs: Vec::new(),
            next_input: 0,
            input_work: LONG_INPUT_WORK,
            waiting: Vec::new(),
            running: None,
            next_work: FIRST_SWEEP,
            next_steps: options.max_steps / 2,
        };
        Self {
            code,
            depths: vec![Depth::default(); entries.len()],
            entries,
            current: 0,
            explorer,
            queries: Stats::default(),
            other_steps: 0,
            sweeps,
            stage: Stage::First,
            lasting_cuts: Vec::new(),
            earlier_paths: 0,
            changed_globals: BTreeSet::new(),
            stated: options,
            is_single_pass: false,
            is_done: false,
        }
    }

    /// One entry function within its first bounds, with no sweep and no probe.
    pub fn single_pass(code: &'p Code, setup: Setup, entry: FunctionId, z3: SharedZ3) -> Self {
        let mut run = Self::new(code, setup, vec![entry], z3);
        (run.explorer.search.results.long_inputs, run.sweeps.next_work, run.is_single_pass) =
            (None, u64::MAX, true);
        run
    }

    /// Goes on for about this much work. The result does not depend on how the work is sliced.
    pub fn advance(&mut self, work: u64) -> Progress {
        let until = self.work().saturating_add(work.max(1));
        while !self.is_done && self.work() < until {
            let left = until - self.work();
            let progress = match self.stage {
                _ if self.sweeps.are_due() => self.advance_sweep(left),
                Stage::Deepening(_) => self.advance_deepening(left),
                _ => self.advance_main(left),
            };
            if progress == Progress::NeedsZ3 {
                return Progress::NeedsZ3;
            }
        }
        if self.is_done { Progress::Done } else { Progress::Running }
    }

    /// Steps, with the effort of the solver counted in the same unit.
    pub fn work(&self) -> u64 {
        let probe = match &self.stage {
            Stage::Deepening(deepening) => deepening.probe.as_ref().map(|probe| &probe.explorer),
            _ => None,
        };
        self.explorer.path.work()
            + self.sweeps.running.iter().chain(probe).map(|it| it.path.work()).sum::<u64>()
    }

    fn advance_main(&mut self, work: u64) -> Progress {
        let most_steps = self.explorer.path.options().max_steps;
        let retry_work = if let Stage::Retry(until_work) = self.stage { until_work } else { u64::MAX };
        let until_work =
            self.explorer.path.work().saturating_add(work).min(self.sweeps.next_work).min(retry_work);
        let progress = self.explorer.explore(most_steps.min(self.sweeps.next_steps), until_work);
        let (steps, work) = (self.explorer.path.ledger.steps, self.explorer.path.work());
        match progress {
            Progress::Done => self.finish_entry(),
            Progress::NeedsZ3 => {}
            Progress::Running if steps >= most_steps => self.stop(CutReason::MaxSteps),
            Progress::Running if work >= retry_work => self.stop(CutReason::LoopBound),
            Progress::Running if steps >= self.sweeps.next_steps => {
                self.sweeps.next_steps = u64::MAX;
                self.plan_sweeps(Budget::Steps, steps / 2);
            }
            Progress::Running if work >= self.sweeps.next_work => {
                self.sweeps.next_work = work.saturating_mul(SWEEP_GROWTH);
                if self.is_stuck_on_text() {
                    self.start_again(self.explorer.setup().unconditional());
                } else {
                    self.plan_sweeps(Budget::Work, work / SWEEP_SHARE);
                }
            }
            Progress::Running => {}
        }
        progress
    }

    fn is_stuck_on_text(&self) -> bool {
        let solver = &self.explorer.path.solver;
        self.explorer.path.ledger.has_conditional_text
            && solver.work() > PATIENCE_WITH_TEXT.max(solver.stats().queries * HARD_QUERY)
    }

    fn finish_entry(&mut self) {
        let is_undecided =
            self.explorer.results().is_undecided_on_conditional_values(&self.explorer.path.ledger);
        if self.is_single_pass && !is_undecided {
            return self.is_done = true;
        }
        keep_bugs(&mut self.lasting_cuts, &self.explorer);
        if is_undecided {
            return self.start_again(self.explorer.setup().unconditional());
        }
        self.explorer.search.results.note_if_pathless(&self.explorer.path, self.earlier_paths);
        self.changed_globals.extend(self.explorer.path.changed_globals());
        self.depths[self.current].explored(Remainder::take(&mut self.explorer));
        match self.stage {
            _ if self.current + 1 < self.entries.len() => {
                self.begin_entry(self.current + 1, self.explorer.setup());
            }
            Stage::First => {
                self.plan_long_inputs();
                self.explorer.search.results.long_inputs = None;
                self.stage = Stage::Deepening(Deepening::new(self.entries.len()));
            }
            _ => self.conclude(),
        }
    }

    fn conclude(&mut self) {
        let is_retry = matches!(self.stage, Stage::Retry(_));
        let mut is_worth_a_retry = false;
        for depth in self.depths.iter_mut().filter(|depth| depth.remainder.may_come_from_merging()) {
            (is_worth_a_retry, depth.is_from_probe) = (true, false);
        }
        if self.explorer.search.results.has_combined && is_worth_a_retry && !is_retry {
            let work = self.explorer.path.work();
            self.stage = Stage::Retry(work + (work * RETRY_FACTOR).max(LEAST_RETRY));
            self.start_again(Setup { merge: Merge::Join, ..self.explorer.setup() });
        } else {
            self.is_done = true;
        }
    }

    /// Conditional values can make a query too hard, a loop fork, or an argument unfit for a library model.
    fn start_again(&mut self, setup: Setup) {
        Remainder::take(&mut self.explorer);
        if matches!(self.stage, Stage::First) {
            self.depths.fill(Depth::default());
        }
        let Explorer { path, search, .. } = &mut self.explorer;
        (search.results.paths, search.results.merged) = (0, 0);
        (search.results.has_combined, path.ledger.has_conditional_text) = (false, false);
        search.results.tests.clear();
        search.tell(|it| it.restart());
        self.other_steps = path.ledger.steps;
        self.begin_entry(0, setup);
        self.queries = Stats::default();
    }

    fn begin_entry(&mut self, entry: usize, setup: Setup) {
        let setup = setup.within(self.depths[entry].shown, &self.stated);
        let next = Explorer::new(self.code, setup, self.entries[entry], self.explorer.path.z3.clone());
        let Explorer { path, search, .. } = std::mem::replace(&mut self.explorer, next);
        add_queries(&mut self.queries, &path);
        self.explorer.path.ledger =
            Ledger { extra_work: path.ledger.extra_work + path.solver.work(), ..path.ledger };
        (self.current, self.earlier_paths) = (entry, search.results.paths);
        self.explorer.search.results = Results { dropped: None, ..search.results };
        search.observer.into_iter().for_each(|observer| self.explorer.observe(observer, entry));
    }

    /// An explorer for [`Self::advance_aside`].
    fn aside(&self, mut setup: Setup, entry: FunctionId) -> Explorer<'p> {
        setup.settings = setup.settings.with(|it| it.tests = false);
        let mut aside = Explorer::new(self.code, setup, entry, self.explorer.path.z3.clone());
        if let Some(observer) = self.explorer.search.tell(|it| it.aside()) {
            aside.observe(observer, self.entries.iter().position(|&it| it == entry).unwrap_or_default());
        }
        aside
    }

    /// Runs an explorer that shares only the findings of the run. Also gives whether the run's steps are spent.
    fn advance_aside(&mut self, aside: &mut Explorer, until_work: u64) -> (Progress, bool) {
        let Explorer { path, search, .. } = &mut self.explorer;
        let steps_left = path.options().max_steps.saturating_sub(path.ledger.steps);
        std::mem::swap(&mut aside.search.results.findings, &mut search.results.findings);
        let progress = aside.explore(steps_left, until_work);
        std::mem::swap(&mut aside.search.results.findings, &mut search.results.findings);
        (progress, aside.path.ledger.steps >= steps_left)
    }

    fn absorb(&mut self, aside: &Path) {
        let ledger = &mut self.explorer.path.ledger;
        ledger.steps += aside.ledger.steps;
        ledger.extra_work += aside.work() - aside.ledger.steps;
        aside.ledger.assumptions.iter().for_each(|assumption| ledger.assume(assumption.clone()));
        self.other_steps += aside.ledger.steps;
    }

    /// Ends the run where it is.
    pub fn stop(&mut self, reason: CutReason) {
        if std::mem::replace(&mut self.is_done, true) {
            return;
        }
        let options = self.explorer.path.options();
        let message = match reason {
            CutReason::MaxSteps => {
                format!("the run takes more than {} steps (--max-steps)", options.max_steps)
            }
            CutReason::Timeout => format!("the run takes more than {} seconds (--timeout)", options.timeout),
            _ => "the run was stopped".to_owned(),
        };
        keep_bugs(&mut self.lasting_cuts, &self.explorer);
        if matches!(self.stage, Stage::First)
            || self.depths.iter().all(|depth| depth.remainder.cuts.is_empty())
        {
            self.explorer.cut(reason, message);
        } else {
            Remainder::take(&mut self.explorer);
        }
    }

    pub fn findings(&self) -> &[Finding] {
        &self.explorer.search.results.findings.list
    }

    /// Call it before the first [`Self::advance`].
    pub fn observe(&mut self, observer: SharedObserver) {
        self.explorer.observe(observer, 0);
    }

    /// Call it before the first [`Self::advance`].
    pub fn watch(&mut self, watcher: std::sync::Arc<dyn Watcher>) {
        self.explorer.path.settings.watcher = Some(watcher);
    }

    /// An explorer that is set up like the one that has been to a position.
    pub fn retracer(&self, position: &Position) -> Option<Explorer<'p>> {
        let (entry, mut setup) = (*self.entries.get(position.entry as usize)?, self.explorer.setup());
        let (mut bounds, mut combines_values) =
            (self.depths[position.entry as usize].shown, setup.merge == Merge::Values);
        if let Some(detour) = &position.detour {
            (bounds, combines_values) = (Bounds::from_list(&detour.bounds), detour.combines_values);
            setup.settings.splits_text = detour.splits_text;
        }
        setup.merge = if combines_values { Merge::Values } else { Merge::None };
        setup.settings = setup.settings.with(|it| (it.tests, it.coverage) = (false, Coverage::Paths));
        let mut retracer = Explorer::new(
            self.code,
            setup.within(bounds, &self.stated),
            entry,
            self.explorer.path.z3.clone(),
        );
        let concrete = position.detour.as_ref().filter(|detour| detour.is_concrete);
        if let Some(finding) = concrete.and_then(|it| self.findings().get(it.finding as usize)) {
            retracer.give(Given::from_witness(&finding.witness));
        }
        Some(retracer)
    }

    pub fn entries(&self) -> &[FunctionId] {
        &self.entries
    }
}

/// A witness that did not replay shows that an exploration went wrong, which a later one must not hush up.
fn keep_bugs(lasting: &mut Vec<Cut>, explorer: &Explorer) {
    lasting.extend(
        explorer.search.results.cuts.iter().filter(|cut| cut.message.contains("a bug in Pathfold")).cloned(),
    );
}
