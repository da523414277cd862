//! The law of merging, on generated programs: every mode finds the same faults, and they are the faults that
//! running every input finds.

use std::collections::BTreeSet;
use std::sync::Mutex;
use std::{fmt, mem};

use pathfold::{
    Analysis, Cut, CutReason, Finding, Kind, Merge, Options, Program, Progress, Report, SearchOrder,
};

use crate::oracle::Runs;
use crate::{compile, forgetful, generator, options, oracle, shrink, start};

/// Far more than any of these small programs should take.
const MOST_WORK: u64 = 1 << 26;

/// A fault's kind, line and column.
pub(crate) type Fault = (Kind, u32, u32);

pub(crate) fn fault(finding: &Finding) -> Fault {
    (finding.kind, finding.place.line, finding.place.column)
}

pub fn check_seed(seed: u64, engine: Engine, tally: &Mutex<Tally>) -> Result<(), Box<Failure>> {
    let source = source(seed);
    let (reports, runs) = check(&source, seed, engine)
        .map_err(|problem| Box::new(Failure { seed, engine, source, problem }))?;
    tally.lock().expect("no thread panics while it counts").add(&reports, &runs);
    Ok(())
}

/// The seed's program, whose last line has the flags to check it with.
pub fn source(seed: u64) -> String {
    let flags = flags(seed);
    let program = match flags.contains("uninitialized-read") {
        true => generator::program_with_small_objects(seed),
        false => generator::program(seed, flags.contains("--entry")),
    };
    program + &format!("// options: {flags}\n")
}

#[derive(Clone, Copy, PartialEq)]
pub enum Engine {
    Real,
    /// Leaves the constraints out of merge keys, which the test must notice.
    Forgetful,
}

/// How much the checked programs exercised.
#[derive(Default)]
pub struct Tally {
    programs: u64,
    /// The programs that were also run on every input.
    exhausted: u64,
    concrete_runs: u64,
    /// The programs in which a bound on inputs was met.
    bounded: u64,
    findings: u64,
    /// Those that the oracle came upon by itself, and not only through their witnesses.
    met: u64,
    kinds: BTreeSet<Kind>,
    /// For each mode but `none`, the programs in which it ran fewer paths than the mode before.
    folded: [u64; 3],
}

impl Tally {
    fn add(&mut self, reports: &[Report], runs: &Runs) {
        self.programs += 1;
        self.exhausted += u64::from(runs.is_exhaustive);
        self.concrete_runs += runs.count;
        self.bounded += u64::from(reports[0].cuts.iter().any(is_at_bound));
        self.met += faults(&reports[0]).intersection(&runs.faults).count() as u64;
        self.findings += reports[0].findings.len() as u64;
        self.kinds.extend(reports[0].findings.iter().map(|finding| finding.kind));
        for (folded, pair) in self.folded.iter_mut().zip(reports.windows(2)) {
            *folded += u64::from(pair[1].stats.paths < pair[0].stats.paths);
        }
    }
}

impl fmt::Display for Tally {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { programs, exhausted, concrete_runs, bounded, findings, met, kinds, folded } = self;
        let ([exit, join, values], kinds) = (folded, kinds.len());
        write!(formatter, "{programs} programs ({bounded} meet a bound), {exhausted} run on every input, ")?;
        write!(
            formatter,
            "{concrete_runs} concrete runs; {findings} findings of {kinds} kinds, {met} in those runs; "
        )?;
        write!(formatter, "fewer paths than the mode before: exit {exit}, join {join}, values {values}")
    }
}

pub struct Failure {
    seed: u64,
    engine: Engine,
    source: String,
    problem: Problem,
}

impl Failure {
    /// The same problem, in as few lines as still show it.
    pub fn shrunk(mut self) -> Self {
        if matches!(self.problem, Problem::Effort(_)) {
            return self;
        }
        self.source = shrink::shrink(&self.source, |source| match check(source, self.seed, self.engine) {
            Err(problem) if problem.is_like(&self.problem) => {
                self.problem = problem;
                true
            }
            _ => false,
        });
        self
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let text = match &self.problem {
            Problem::Cut(run, cut) => &format!("{run} is cut at line {}: {}", cut.place.line, cut.message),
            Problem::Compile(text)
            | Problem::Effort(text)
            | Problem::Replay(text)
            | Problem::Law(text)
            | Problem::Oracle(text) => text,
        };
        writeln!(formatter, "seed {} {}: {text}\n{}", self.seed, flags(self.seed), self.source)
    }
}

pub(crate) enum Problem {
    Compile(String),
    Cut(String, Cut),
    Effort(String),
    Replay(String),
    Law(String),
    Oracle(String),
}

impl Problem {
    fn is_like(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Cut(_, own), Self::Cut(_, other)) => own.message == other.message,
            _ => mem::discriminant(self) == mem::discriminant(other),
        }
    }
}

/// The flags that a seed's program is checked with.
fn flags(seed: u64) -> String {
    let (variant, links) = match seed % 20 {
        0 => ("--malloc-may-fail", 2),
        1 => ("--no-check uninitialized-read", 2),
        2 | 3 => ("--entry with_parameters", 2),
        4 => ("--on-fault continue", 2),
        5 => ("--no-check memory-leak,signed-overflow", 2),
        6 | 7 => ("--loop-bound 1", 2),
        8 => ("--entry with_parameters", 1),
        9 => ("--entry with_parameters", 3),
        _ => ("", 2),
    };
    let bounds = "--max-elements 2 --max-string 2 --max-args 1 --max-calls 1 --max-steps 500000";
    format!("--max-links {links} {bounds} {variant}")
}

/// Gives the report of each mode, and the concrete runs.
fn check(source: &str, seed: u64, engine: Engine) -> Result<(Vec<Report>, Runs), Problem> {
    let flags = flags(seed);
    let options = options(&flags);
    let program = compile(source, &options).map_err(|errors| Problem::Compile(format!("{errors:?}")))?;
    let reports = Merge::ALL.iter().map(|&merge| explore(&program, &options, merge, engine));
    let reports = reports.collect::<Result<Vec<_>, _>>()?;
    let runs = oracle::run_every_input(&program, &options, &begin(&program, &options)?);
    if let Some(cut) = runs.cuts.iter().find(|cut| !is_at_bound(cut)) {
        return Err(Problem::Cut("a concrete run".to_owned(), cut.clone()));
    }
    let reference = &reports[0];
    let may_loop_on = flags.contains("--loop-bound") && !covers_bounds(reference);
    for (merge, report) in Merge::ALL.iter().zip(&reports) {
        let is_expected =
            |cut: &&Cut| is_at_bound(cut) || (may_loop_on && cut.reason == CutReason::LoopBound);
        if let Some(cut) = report.cuts.iter().find(|cut| !is_expected(cut)) {
            return Err(Problem::Cut(format!("`{merge}`"), cut.clone()));
        }
        if covers_bounds(reference) {
            compare(report, reference)
                .map_err(|it| Problem::Law(format!("against `none`, `{merge}` {it}")))?;
        }
        // No fault is invented, since each has been replayed.
        let missed = &runs.faults - &faults(report);
        if covers_bounds(report) && !missed.is_empty() {
            return Err(Problem::Oracle(format!("against concrete runs, `{merge}` misses {missed:?}")));
        }
    }
    if engine == Engine::Real && covers_bounds(reference) {
        check_order(&program, &options, seed, reference)?;
    }
    Ok((reports, runs))
}

/// The seed picks an order and a mode, apart from what it picks for the flags.
fn check_order(program: &Program, options: &Options, seed: u64, reference: &Report) -> Result<(), Problem> {
    let (mut options, mut rng) = (options.clone(), fastrand::Rng::with_seed(seed));
    options.search = SearchOrder::ALL[rng.usize(1..SearchOrder::ALL.len())];
    options.seed = reference.findings.last().map(|finding| finding.witness.clone());
    // Each round of a breadth-first search takes the steps of the last again.
    options.max_steps = u64::MAX;
    let merge = Merge::ALL[rng.usize(..Merge::ALL.len())];
    compare(&explore(program, &options, merge, Engine::Real)?, reference).map_err(|it| {
        Problem::Law(format!("against `none`, `{merge}` in the order `{}` {it}", options.search))
    })
}

fn begin(program: &Program, options: &Options) -> Result<Analysis, Problem> {
    start(program, options).map_err(|error| Problem::Compile(error.to_string()))
}

fn explore(program: &Program, options: &Options, merge: Merge, engine: Engine) -> Result<Report, Problem> {
    let mut options = options.clone();
    options.merge = merge;
    if engine == Engine::Forgetful && merge != Merge::None {
        return forgetful::explore(program, options, MOST_WORK);
    }
    let mut analysis = begin(program, &options)?;
    if analysis.advance(MOST_WORK) != Progress::Done {
        return Err(Problem::Effort(format!("`{merge}` takes more work than {MOST_WORK}")));
    }
    let report = analysis.report();
    match report.cuts.iter().find(|cut| cut.message.contains("a bug in Pathfold")) {
        Some(cut) => Err(Problem::Replay(format!("`{merge}` at line {}: {}", cut.place.line, cut.message))),
        None => Ok(report),
    }
}

/// Such a cut leaves out only inputs that are too large, or paths that no input takes.
fn is_at_bound(cut: &Cut) -> bool {
    matches!(cut.reason, CutReason::InputBound | CutReason::Extent | CutReason::NoPath)
}

/// Whether the run has explored every input within the bounds.
fn covers_bounds(report: &Report) -> bool {
    report.cuts.iter().all(is_at_bound)
}

/// Merging may neither lose nor invent a fault or a cut.
fn compare(report: &Report, reference: &Report) -> Result<(), String> {
    // These are named only where they are first met, which depends on the order of the paths.
    let has_place = |cut: &Cut| !matches!(cut.reason, CutReason::Extent | CutReason::NoPath);
    let describe = |cut: &Cut| (cut.message.clone(), has_place(cut).then_some(cut.place.line));
    let cuts = |report: &Report| report.cuts.iter().map(describe).collect();
    same(&faults(report), &faults(reference))?;
    same(&cuts(report), &cuts(reference))
}

fn same<T: Clone + Ord + fmt::Debug>(found: &BTreeSet<T>, expected: &BTreeSet<T>) -> Result<(), String> {
    if found == expected {
        return Ok(());
    }
    Err(format!("misses {:?} and adds {:?}", expected - found, found - expected))
}

fn faults(report: &Report) -> BTreeSet<Fault> {
    report.findings.iter().map(fault).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    const PROGRAMS: u64 = 1_000;

    #[test]
    fn every_mode_finds_what_running_every_input_finds() {
        let tally = Mutex::default();
        if let Err(failure) = (0..PROGRAMS).try_for_each(|seed| check_seed(seed, Engine::Real, &tally)) {
            panic!("{}", failure.shrunk());
        }
        let tally = tally.into_inner().unwrap();
        // The law says little about programs in which nothing merges or nothing fails.
        assert!(tally.folded.iter().all(|&programs| programs >= PROGRAMS / 20), "{tally}");
        // Nor does an oracle that overlooks inputs.
        assert!(tally.met >= tally.findings * 9 / 10, "{tally}");
        // The generator's loops all end, and it makes no threads.
        assert_eq!(tally.kinds.len(), Kind::ALL.len() - 4, "{:?}", tally.kinds);
    }

    #[test]
    fn keys_without_constraints_break_the_law() {
        let mut failures =
            (0..PROGRAMS).filter_map(|seed| check_seed(seed, Engine::Forgetful, &Mutex::default()).err());
        assert!(failures.any(|failure| matches!(failure.problem, Problem::Law(_))));
    }
}
