//! The law of merging, on generated programs: every mode finds the same faults, and they are the faults that
//! running every input finds.

use std::collections::BTreeSet;
use std::{fmt, mem};

use pathfold::{Finding, Kind, Merge, Options, Program, Report};

use crate::{compile, finish, generator, options, oracle, shrink, start};

/// A fault's kind, line and column.
pub(crate) type Fault = (Kind, u32, u32);

pub(crate) fn fault(finding: &Finding) -> Fault {
    (finding.kind, finding.place.line, finding.place.column)
}

pub fn check_seed(seed: u64, engine: Engine, tally: &mut Tally) -> Result<(), Box<Failure>> {
    let source = source(seed);
    check(&source, seed, engine, tally).map_err(|problem| Box::new(Failure { seed, engine, source, problem }))
}

/// The seed's program, whose last line has the flags to check it with.
pub fn source(seed: u64) -> String {
    let (flags, _) = variant(seed);
    generator::program(seed, flags.contains("--entry")) + &format!("// options: {flags}\n")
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
    findings: u64,
    kinds: BTreeSet<Kind>,
    /// For each mode but `none`, the programs in which it ran fewer paths than the mode before.
    folded: [u64; 3],
}

impl Tally {
    fn add(&mut self, reports: &[Report]) {
        self.programs += 1;
        self.findings += reports[0].findings.len() as u64;
        self.kinds.extend(reports[0].findings.iter().map(|finding| finding.kind));
        for (folded, pair) in self.folded.iter_mut().zip(reports.windows(2)) {
            *folded += u64::from(pair[1].stats.paths < pair[0].stats.paths);
        }
    }
}

impl fmt::Display for Tally {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { programs, exhausted, concrete_runs, findings, kinds, folded: [exit, join, values] } = self;
        write!(
            formatter,
            "{programs} programs, {exhausted} of them in {concrete_runs} concrete runs; {findings} findings of {} kinds; ",
            kinds.len()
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
        self.source = shrink::shrink(&self.source, |source| {
            match check(source, self.seed, self.engine, &mut Tally::default()) {
                Err(problem) if mem::discriminant(&problem) == mem::discriminant(&self.problem) => {
                    self.problem = problem;
                    true
                }
                _ => false,
            }
        });
        self
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (Problem::Compile(text)
        | Problem::Incomplete(text)
        | Problem::Replay(text)
        | Problem::Law(text)
        | Problem::Oracle(text)) = &self.problem;
        writeln!(formatter, "seed {} {}: {text}\n{}", self.seed, variant(self.seed).0, self.source)
    }
}

enum Problem {
    Compile(String),
    Incomplete(String),
    Replay(String),
    Law(String),
    Oracle(String),
}

/// The flags that a seed's program is checked with. The oracle knows nothing of the inputs that some add.
fn variant(seed: u64) -> (&'static str, bool) {
    match seed % 20 {
        0 => ("--malloc-may-fail", false),
        1 => ("--no-check uninitialized-read", false),
        2 | 3 => ("--entry with_parameters", false),
        4 => ("--on-fault continue", true),
        5 => ("--no-check memory-leak,signed-overflow", true),
        6 | 7 => ("--loop-bound 1", true),
        _ => ("", true),
    }
}

fn check(source: &str, seed: u64, engine: Engine, tally: &mut Tally) -> Result<(), Problem> {
    let (flags, has_oracle) = variant(seed);
    let options = options(flags);
    let program = compile(source, &options).map_err(|errors| Problem::Compile(format!("{errors:?}")))?;
    let reports = Merge::ALL.iter().map(|&merge| explore(&program, &options, merge, engine));
    let reports = reports.collect::<Result<Vec<_>, _>>()?;
    let may_be_cut = flags.contains("--loop-bound") && !reports[0].complete;
    if let Some((merge, cut)) = Merge::ALL.iter().zip(&reports).find(|(_, it)| !it.complete && !may_be_cut) {
        return Err(Problem::Incomplete(format!("`{merge}` is cut: {:?}", cut.cuts)));
    }
    if reports[0].complete {
        compare(&reports, &faults(&reports[0]))
            .map_err(|it| Problem::Law(format!("against `none`, {it}")))?;
    }
    if has_oracle {
        let runs = oracle::run_every_input(source, &options).map_err(Problem::Incomplete)?;
        compare(&reports, &runs.faults)
            .map_err(|it| Problem::Oracle(format!("against every input, {it}")))?;
        tally.exhausted += 1;
        tally.concrete_runs += runs.count;
    }
    tally.add(&reports);
    Ok(())
}

fn explore(program: &Program, options: &Options, merge: Merge, engine: Engine) -> Result<Report, Problem> {
    let mut options = options.clone();
    options.merge = merge;
    let mut analysis = start(program, &options).map_err(|error| Problem::Compile(error.to_string()))?;
    if engine == Engine::Forgetful {
        analysis.forget_constraints_in_keys();
    }
    let report = finish(analysis);
    match report.findings.iter().find(|finding| !finding.replayed) {
        Some(finding) => Err(Problem::Replay(format!("`{merge}` can't replay {:?}", fault(finding)))),
        None => Ok(report),
    }
}

/// No run may invent a fault, and a complete one may miss none.
fn compare(reports: &[Report], expected: &BTreeSet<Fault>) -> Result<(), String> {
    for (merge, report) in Merge::ALL.iter().zip(reports) {
        let found = faults(report);
        if !found.is_subset(expected) || (report.complete && found != *expected) {
            return Err(format!("`{merge}` misses {:?} and adds {:?}", expected - &found, &found - expected));
        }
    }
    Ok(())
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
        let mut tally = Tally::default();
        if let Err(failure) = (0..PROGRAMS).try_for_each(|seed| check_seed(seed, Engine::Real, &mut tally)) {
            panic!("{}", failure.shrunk());
        }
        // The law says little about programs in which nothing merges or nothing fails.
        assert!(tally.folded.iter().all(|&programs| programs >= PROGRAMS / 20), "{tally}");
        assert_eq!(tally.kinds.len(), Kind::ALL.len(), "{:?}", tally.kinds);
    }

    #[test]
    fn keys_without_constraints_break_the_law() {
        let mut failures =
            (0..PROGRAMS).filter_map(|seed| check_seed(seed, Engine::Forgetful, &mut Tally::default()).err());
        assert!(failures.any(|failure| matches!(failure.problem, Problem::Law(_))));
    }
}
