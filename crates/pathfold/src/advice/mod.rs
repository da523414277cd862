//! Preconditions that rule findings out, by guessing and checking.
//!
//! A guess excludes the finding's input. The function is explored again under it, and an input that still meets the fault
//! leads to a stronger guess. So each run but the last is short.

mod guesses;

use std::collections::VecDeque;

use pathfold_exec::{Code, UNDEFINED_PRECONDITION};
use pathfold_explore::NoZ3;
use pathfold_ir::FunctionId;
use pathfold_wire::{CutReason, Finding, Options, Place, Precondition, Report, SearchOrder};

use self::guesses::{Guess, Guesser};
use crate::{Analysis, Program, Progress, Z3};

/// Runs look for the fault between slices of this much work, however the caller slices its own.
const SLICE: u64 = 1 << 12;
/// For one run, about a tenth of a second, and for all of them.
const RUN_WORK: u64 = 1 << 21;
const WHOLE_WORK: u64 = 1 << 23;
const MOST_RUNS: u8 = 24;
/// What compiling costs, for a program and for each byte of it.
const COMPILING_WORK: [u64; 2] = [1 << 15, 16];

/// The search for the [`Precondition`]s of a report's findings. [`check`](crate::check) makes it by itself.
pub struct Advice {
    program: Program,
    code: Code,
    options: Options,
    z3: Z3,
    /// The findings that are still to be looked at, the current one last.
    waiting: Vec<Finding>,
    /// For that one: the guesses to try, the shorter ones first, and how many have been.
    guesses: VecDeque<Guess>,
    runs: u8,
    trial: Option<Trial>,
    found: Vec<(Finding, Precondition)>,
    work: u64,
}

struct Trial {
    guess: Guess,
    text: String,
    analysis: Analysis,
    work: u64,
}

impl Advice {
    /// How long a run may go on before the findings so far get theirs, in case it is stopped.
    #[doc(hidden)]
    pub const PATIENCE_SECONDS: f64 = 2.0;

    /// The report is about this program under these options.
    pub fn new(program: &Program, options: &Options, report: &Report, z3: Z3) -> Self {
        let is_bare = |it: &&Finding| {
            it.cause.is_none()
                && it.witness.entry != "main"
                && program.ir().definition(&it.witness.entry).is_some()
        };
        // Whoever has managed without Z3 must not have to wait for it now.
        let z3 = if report.stats.z3_queries > 0 { z3 } else { Z3::new(NoZ3) };
        let mut options = options.clone();
        (options.tests, options.seed, options.search) = (false, None, SearchOrder::Deepening);
        (options.merge, options.coverage) = (Options::default().merge, Options::default().coverage);
        let waiting = report.findings.iter().rev().filter(is_bare).cloned().collect();
        let (guesses, runs, trial, found, work) = Default::default();
        Self {
            program: program.clone(),
            code: program.code(),
            options,
            z3,
            waiting,
            guesses,
            runs,
            trial,
            found,
            work,
        }
    }

    /// Goes on for a moment.
    pub fn advance(&mut self) -> Progress {
        let Some(finding) = self.waiting.last().filter(|_| self.work < WHOLE_WORK) else {
            return Progress::Done;
        };
        let Some(trial) = &mut self.trial else {
            self.begin_trial();
            return Progress::Running;
        };
        let progress = trial.analysis.advance(SLICE);
        if progress == Progress::NeedsZ3 {
            return progress;
        }
        (trial.work, self.work) = (trial.work + SLICE, self.work + SLICE);
        if let Some(again) = trial.analysis.findings().iter().find(|it| is_same(it, finding)) {
            let guesser =
                Guesser::new(&self.code, again).filter(|_| again.witness.entry == finding.witness.entry);
            self.guesses.extend(guesser.into_iter().flat_map(|it| it.strengthen(&trial.guess)));
            self.trial = None;
        } else if trial.analysis.has_ruled_out(finding.kind, &finding.place) {
            self.accept(true);
        } else if progress == Progress::Done || trial.work >= RUN_WORK {
            let report = trial.analysis.report();
            let has_lost_paths = report.cuts.iter().any(|it| {
                matches!(it.reason, CutReason::NoPath | CutReason::Solver)
                    || it.message.starts_with(UNDEFINED_PRECONDITION)
            });
            if !has_lost_paths {
                self.accept(false);
            }
            self.trial = None;
        }
        Progress::Running
    }

    /// Gives the findings what has been found for them so far.
    pub fn add_to(&self, report: &mut Report) {
        for finding in &mut report.findings {
            finding.precondition =
                self.found.iter().find(|it| is_same(&it.0, finding)).map(|it| it.1.clone());
        }
    }

    fn accept(&mut self, proved: bool) {
        let precondition = self.trial.take().map(|trial| Precondition::new(trial.text, proved));
        self.found.extend(self.waiting.pop().zip(precondition));
        (self.guesses, self.runs) = Default::default();
    }

    fn begin_trial(&mut self) {
        let Some(finding) = self.waiting.last() else { return };
        if self.runs == 0 {
            self.guesses.extend(
                Guesser::new(&self.code, finding).into_iter().flat_map(|it| it.strengthen(&Guess::default())),
            );
        }
        let Some(guess) = self.guesses.pop_front().filter(|_| self.runs < MOST_RUNS) else {
            self.waiting.pop();
            return (self.guesses, self.runs) = Default::default();
        };
        let (name, mut options) = (&finding.witness.entry, self.options.clone());
        let entries = self.code.entries_for(&options).unwrap_or_default();
        let text = if entries.len() > 1 { format!("{name}: {guess}") } else { guess.to_string() };
        options.assume.push(text.clone());
        if options.assume.len() == 1 && self.is_alone(finding, &entries) {
            (options.entry, options.all_entries) = (Some(name.clone()), false);
        }
        let bytes: usize =
            self.program.ir().sources.values().filter(|it| !it.built_in).map(|it| it.text.len()).sum();
        (self.runs, self.work) =
            (self.runs + 1, self.work + COMPILING_WORK[0] + COMPILING_WORK[1] * bytes as u64);
        let analysis =
            self.program.recompiled(&options).and_then(|it| Analysis::new(&it, &options, self.z3.clone()));
        self.trial = analysis.ok().map(|analysis| Trial { guess, text, analysis, work: 0 });
    }

    /// Whether no other entry function leads to the fault's, or can prepare a global for it.
    fn is_alone(&self, finding: &Finding, entries: &[FunctionId]) -> bool {
        let program = &*self.code.program;
        let holds_fault = |function: &FunctionId| {
            let body = program.functions[*function].body.as_ref().map(|it| self.code.place(it.span));
            body.is_some_and(|Place { file, line, end_line, .. }| {
                file == finding.place.file && (line..=end_line).contains(&finding.place.line)
            })
        };
        let (own, others): (Vec<_>, Vec<_>) =
            entries.iter().partition(|it| program.functions[**it].name == finding.witness.entry);
        let reached = |entries: Vec<FunctionId>| {
            Vec::from_iter(entries.into_iter().flat_map(|it| self.code.calls().callees_first(it)))
        };
        let is_variable = |global: &pathfold_ir::GlobalId| {
            !program.globals[*global].read_only && !program.is_built_in(program.globals[*global].span)
        };
        !reached(others).iter().any(holds_fault)
            && !pathfold_flow::read_globals(program, &reached(own)).iter().any(is_variable)
    }
}

fn is_same(one: &Finding, other: &Finding) -> bool {
    one.kind == other.kind && one.place == other.place
}
