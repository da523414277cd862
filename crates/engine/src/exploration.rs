//! A whole run: each entry function in turn, within the budgets, and its report.

use std::rc::Rc;

use pathfold_ir::FunctionId;
use pathfold_smt::{Layer, SharedZ3};
use pathfold_wire::{Cut, CutReason, Event, Finding, Merge, Options, Position, Report, Stats, Verdict};

use crate::code::Code;
use crate::explore::Budget;
use crate::ledger::Ledger;
use crate::machine::{Machine, Progress, Settings};
use crate::record::{Inspection, Retracer};

/// The work after which a run that is still going looks at its other branches, and again each time that
/// it has grown by [`SWEEP_GROWTH`]. A sweep may use the work so far divided by [`SWEEP_SHARE`].
const FIRST_SWEEP: u64 = 1 << 21;
const SWEEP_GROWTH: u64 = 4;
const SWEEP_SHARE: u64 = 8;
/// The retry of a run that came to its end may use this much work, or a multiple of the first try's.
const LEAST_RETRY: u64 = 1 << 23;
const RETRY_FACTOR: u64 = 8;

/// After this much work in the solver, on queries that cost more than [`HARD_QUERY`] on average, a run starts
/// again with one path for each length of a string.
const PATIENCE_WITH_TEXT: u64 = 1 << 22;
const HARD_QUERY: u64 = 40_000;

pub struct Exploration<'p> {
    code: &'p Code,
    z3: SharedZ3,
    entries: Vec<FunctionId>,
    /// The index of the entry that `machine` explores.
    current: usize,
    /// Holds the ledger of the whole run.
    machine: Machine<'p>,
    /// The queries of the machines that are gone.
    queries: Stats,
    sweeps: Sweeps<'p>,
    retry: Option<Retry>,
    retracer: Option<Retracer<'p>>,
    is_done: bool,
}

/// Side explorations, so that a shallow fault can't hide behind a deep explosion. Only their findings count.
struct Sweeps<'p> {
    /// Those of the current round, the next one last, each with its budget.
    waiting: Vec<(FunctionId, Budget)>,
    running: Option<Machine<'p>>,
    next_work: u64,
    next_steps: u64,
}

/// What a run under `values` left unexplored, while it is tried again under `join`.
struct Retry {
    cuts: Vec<Cut>,
    until_work: u64,
}

impl<'p> Exploration<'p> {
    /// `entries` must not be empty.
    pub fn new(code: &'p Code, options: &Options, entries: Vec<FunctionId>, z3: SharedZ3) -> Self {
        let settings = Settings::new(Rc::new(options.clone()), options.merge);
        let machine = Machine::new(code, settings, entries[0], z3.clone());
        let sweeps = Sweeps {
            waiting: Vec::new(),
            running: None,
            next_work: FIRST_SWEEP,
            next_steps: options.max_steps / 2,
        };
        Self {
            code,
            z3,
            entries,
            current: 0,
            machine,
            queries: Stats::default(),
            sweeps,
            retry: None,
            retracer: None,
            is_done: false,
        }
    }

    /// A search for one static report's fault. It ends at the first trace, or with the plan's budget.
    pub fn along(code: &'p Code, options: &Options, plan: Rc<crate::trace::Plan>, z3: SharedZ3) -> Self {
        let mut search = Self::new(code, &plan.adapt(options), vec![plan.start()], z3);
        (search.sweeps.next_work, search.machine.settings.trace) =
            (u64::MAX, Some(crate::trace::Course::new(plan)));
        search
    }

    /// Goes on for about this much work. The result does not depend on how the work is sliced.
    pub fn advance(&mut self, work: u64) -> Progress {
        let until = self.work().saturating_add(work.max(1));
        while !self.is_done && self.work() < until {
            let left = until - self.work();
            let is_sweeping = self.sweeps.running.is_some() || !self.sweeps.waiting.is_empty();
            if (if is_sweeping { self.advance_sweep(left) } else { self.advance_main(left) })
                == Progress::NeedsZ3
            {
                return Progress::NeedsZ3;
            }
        }
        if self.is_done { Progress::Done } else { Progress::Running }
    }

    /// Steps, with the effort of the solver counted in the same unit.
    pub fn work(&self) -> u64 {
        self.machine.work() + self.sweeps.running.as_ref().map_or(0, Machine::work)
    }

    fn advance_main(&mut self, work: u64) -> Progress {
        let most_steps = self.machine.options().max_steps;
        let retry_work = self.retry.as_ref().map_or(u64::MAX, |retry| retry.until_work);
        let until_work = self.machine.work().saturating_add(work).min(self.sweeps.next_work).min(retry_work);
        let progress = self.machine.explore(most_steps.min(self.sweeps.next_steps), until_work);
        let (steps, work) = (self.machine.ledger.steps, self.machine.work());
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
                    self.start_again(self.machine.settings.unconditional());
                } else {
                    self.plan_sweeps(Budget::Work, work / SWEEP_SHARE);
                }
            }
            Progress::Running => {}
        }
        progress
    }

    fn is_stuck_on_text(&self) -> bool {
        let solver = &self.machine.solver;
        self.machine.ledger.has_conditional_text
            && solver.work() > PATIENCE_WITH_TEXT.max(solver.stats().queries * HARD_QUERY)
    }

    fn finish_entry(&mut self) {
        let (work, ledger) = (self.machine.work(), &self.machine.ledger);
        if ledger.is_undecided_on_conditional_values() {
            self.start_again(self.machine.settings.unconditional());
        } else if self.current + 1 < self.entries.len() {
            self.replace_machine(self.current + 1, self.machine.settings.clone());
        } else if ledger.has_combined && ledger.cuts.iter().any(|cut| cut.reason != CutReason::Coverage) {
            let until_work = work + (work * RETRY_FACTOR).max(LEAST_RETRY);
            self.retry = Some(Retry { cuts: ledger.cuts.clone(), until_work });
            self.start_again(Settings { merge: Merge::Join, ..self.machine.settings.clone() });
        } else {
            self.is_done = true;
        }
    }

    /// Conditional values can make a query too hard, a loop fork, or an argument unfit for a library model.
    fn start_again(&mut self, settings: Settings) {
        let ledger = &mut self.machine.ledger;
        ledger.cuts.clear();
        (ledger.paths, ledger.merged) = (0, 0);
        (ledger.has_combined, ledger.has_conditional_text) = (false, false);
        ledger.tests.clear();
        if let Some(recorder) = &mut ledger.recorder {
            recorder.restart();
        }
        self.replace_machine(0, settings);
    }

    fn replace_machine(&mut self, entry: usize, settings: Settings) {
        let next = Machine::new(self.code, settings, self.entries[entry], self.z3.clone());
        let old = std::mem::replace(&mut self.machine, next);
        add_queries(&mut self.queries, &old);
        self.machine.ledger = Ledger { extra_work: old.ledger.extra_work + old.solver.work(), ..old.ledger };
        self.machine.prepare();
        self.current = entry;
    }

    fn plan_sweeps(&mut self, unit: fn(u64) -> Budget, amount: u64) {
        // With no other side waiting, a sweep of the current entry would only go the same way.
        let first = self.current + usize::from(self.machine.pending.is_empty());
        let entries = &self.entries[first..];
        self.sweeps.waiting =
            entries.iter().rev().map(|&entry| (entry, unit(amount / entries.len() as u64))).collect();
    }

    fn advance_sweep(&mut self, work: u64) -> Progress {
        let Some(mut sweep) = self.sweeps.running.take().or_else(|| self.next_sweep()) else {
            return Progress::Running;
        };
        let ledger = &mut self.machine.ledger;
        let (known, steps_left) =
            (ledger.findings.list.len(), sweep.options().max_steps.saturating_sub(ledger.steps));
        std::mem::swap(&mut sweep.ledger.findings, &mut ledger.findings);
        let progress = sweep.explore(steps_left, sweep.work().saturating_add(work));
        std::mem::swap(&mut sweep.ledger.findings, &mut ledger.findings);
        if let Some(recorder) = &mut ledger.recorder {
            ledger.findings.list[known..].iter().for_each(|finding| recorder.add_finding(finding));
        }
        if progress == Progress::Done || sweep.ledger.steps >= steps_left {
            ledger.steps += sweep.ledger.steps;
            ledger.extra_work += sweep.work() - sweep.ledger.steps;
            sweep.ledger.assumptions.iter().for_each(|assumption| ledger.assume(assumption));
            add_queries(&mut self.queries, &sweep);
        } else {
            self.sweeps.running = Some(sweep);
        }
        progress
    }

    fn next_sweep(&mut self) -> Option<Machine<'p>> {
        let (entry, budget) = self.sweeps.waiting.pop()?;
        let mut options = self.machine.options().clone();
        options.tests = false;
        let settings = Settings { options: Rc::new(options), ..self.machine.settings.unconditional() };
        let mut sweep = Machine::new(self.code, settings, entry, self.z3.clone());
        sweep.sweep(budget);
        Some(sweep)
    }

    /// Ends the run where it is.
    pub fn stop(&mut self, reason: CutReason) {
        if std::mem::replace(&mut self.is_done, true) {
            return;
        }
        let options = self.machine.options();
        let message = match reason {
            CutReason::MaxSteps => {
                format!("the run takes more than {} steps (--max-steps)", options.max_steps)
            }
            CutReason::Timeout => format!("the run takes more than {} seconds (--timeout)", options.timeout),
            _ => "the run was stopped".to_owned(),
        };
        match self.retry.take() {
            // The first try came to its end, so its cuts say what is left.
            Some(retry) => self.machine.ledger.cuts = retry.cuts,
            None => self.machine.note_cut(reason, message, false),
        }
    }

    pub fn findings(&self) -> &[Finding] {
        &self.machine.ledger.findings.list
    }

    pub fn stats(&self) -> Stats {
        let mut stats = self.queries.clone();
        add_queries(&mut stats, &self.machine);
        let ledger = &self.machine.ledger;
        (stats.paths, stats.merged, stats.steps) = (ledger.paths, ledger.merged, ledger.steps);
        stats
    }

    pub fn report(&self) -> Report {
        let ledger = &self.machine.ledger;
        let mut report = Report::default();
        report.complete = self.is_done && ledger.cuts.is_empty();
        report.verdict = match (self.findings(), report.complete) {
            ([], true) => Verdict::Safe,
            ([], false) => Verdict::Unknown,
            _ => Verdict::Faulty,
        };
        (report.findings, report.cuts) = (self.findings().to_vec(), ledger.cuts.clone());
        (report.assumptions, report.tests) = (ledger.assumptions.clone(), ledger.tests.clone());
        let unchecked = self.machine.options().no_check.iter();
        report.assumptions.extend(unchecked.map(|kind| format!("{kind} is not checked (--no-check)")));
        report.notes.extend((!ledger.has_inputs && report.complete).then(|| NO_INPUTS.to_owned()));
        report.notes.extend((ledger.paths == 0 && report.complete).then(|| NO_PATHS.to_owned()));
        report.stats = self.stats();
        report
    }

    /// Collects events from now on. Call it before the first [`Self::advance`].
    pub fn record(&mut self) {
        self.machine.ledger.recorder = Some(Box::default());
        self.machine.prepare();
    }

    pub fn take_events(&mut self) -> Vec<Event> {
        self.machine.ledger.recorder.as_mut().map(|recorder| recorder.take_events()).unwrap_or_default()
    }

    /// The state at a position, found by following that one path again.
    pub fn inspect(&mut self, position: &Position) -> Inspection {
        let Some(&entry) = self.entries.get(position.entry as usize) else { return Inspection::Missing };
        let retracer = self.retracer.get_or_insert_with(|| Retracer::new(self.code, self.z3.clone()));
        retracer.inspect(&self.machine.settings, entry, position)
    }

    pub fn entries(&self) -> &[FunctionId] {
        &self.entries
    }

    /// Makes merging unsound, so that a test can show that it would notice.
    pub fn forget_constraints_in_keys(&mut self) {
        self.machine.settings.forgets_constraints = true;
    }
}

const NO_INPUTS: &str = "Nothing in this program is an input, so it has one path. To make one, read stdin, \
    write `int x = __VERIFIER_nondet_int();`, or name a function with --entry to make its parameters inputs.";
const NO_PATHS: &str = "No path reaches the end of the program: the assumptions may contradict each other.";

fn add_queries(stats: &mut Stats, machine: &Machine) {
    let own = machine.solver.stats();
    stats.queries += own.queries;
    stats.z3_queries += own.z3_queries;
    for (layer, count) in Layer::ALL.iter().zip(own.by_layer) {
        *stats.layers.entry(layer.name().to_owned()).or_default() += count;
    }
}
