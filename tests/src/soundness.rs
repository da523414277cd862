//! The law of merging, on generated programs: every mode finds the same faults, and they are the faults that
//! running every input finds.

use std::collections::BTreeSet;
use std::{fmt, mem};

use pathfold::{Finding, Kind, Merge, OnFault, Options, Program, Report};

use crate::{compile, finish, generator, oracle, shrink, start};

/// A fault's kind, line and column.
pub(crate) type Fault = (Kind, u32, u32);

pub(crate) fn fault(finding: &Finding) -> Fault {
    (finding.kind, finding.place.line, finding.place.column)
}

pub fn check_seed(seed: u64, engine: Engine, tally: &mut Tally) -> Result<(), Box<Failure>> {
    let source = generator::program(seed);
    check(&source, seed, engine, tally).map_err(|problem| Box::new(Failure { seed, engine, source, problem }))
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
    concrete_runs: u64,
    findings: u64,
    kinds: BTreeSet<Kind>,
    /// For each mode but `none`, the programs in which it ran fewer paths than the mode before.
    folded: [u64; 3],
}

impl fmt::Display for Tally {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { programs, concrete_runs, findings, kinds, folded: [exit, join, values] } = self;
        write!(
            formatter,
            "{programs} programs, {concrete_runs} concrete runs, {findings} findings of {} kinds; ",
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

/// Most programs run under the default options, which have no flags.
fn variant(seed: u64) -> (&'static str, Options) {
    let mut options = Options::default();
    let flags = match seed % 20 {
        0 => {
            options.malloc_may_fail = true;
            "--malloc-may-fail"
        }
        1 => {
            options.on_fault = OnFault::Continue;
            "--on-fault continue"
        }
        2 => {
            options.no_check = vec![Kind::MemoryLeak, Kind::SignedOverflow];
            "--no-check memory-leak,signed-overflow"
        }
        _ => "",
    };
    (flags, options)
}

fn check(source: &str, seed: u64, engine: Engine, tally: &mut Tally) -> Result<(), Problem> {
    let (_, options) = variant(seed);
    let program = compile(source, &options).map_err(|errors| Problem::Compile(format!("{errors:?}")))?;
    let reports = Merge::ALL.iter().map(|&merge| explore(&program, &options, merge, engine));
    let reports = reports.collect::<Result<Vec<_>, _>>()?;
    let faults = |report: &Report| report.findings.iter().map(fault).collect::<BTreeSet<_>>();
    let expected = faults(&reports[0]);
    for (merge, found) in Merge::ALL.iter().zip(reports.iter().map(faults)) {
        if found != expected {
            return Err(Problem::Law(format!(
                "`{merge}`, against `none`, {}",
                difference(&found, &expected)
            )));
        }
    }
    // The oracle does not know where an allocation can fail.
    if !options.malloc_may_fail {
        let runs = oracle::run_every_input(source, &options).map_err(Problem::Incomplete)?;
        tally.concrete_runs += runs.count;
        if expected != runs.faults {
            return Err(Problem::Oracle(format!(
                "`none`, against every input, {}",
                difference(&expected, &runs.faults)
            )));
        }
    }
    tally.programs += 1;
    tally.findings += expected.len() as u64;
    tally.kinds.extend(expected.iter().map(|fault| fault.0));
    for (folded, pair) in tally.folded.iter_mut().zip(reports.windows(2)) {
        *folded += u64::from(pair[1].stats.paths < pair[0].stats.paths);
    }
    Ok(())
}

fn explore(program: &Program, options: &Options, merge: Merge, engine: Engine) -> Result<Report, Problem> {
    let mut options = options.clone();
    options.merge = merge;
    let mut analysis = start(program, &options);
    if engine == Engine::Forgetful {
        analysis.forget_constraints_in_keys();
    }
    let report = finish(analysis);
    if !report.complete {
        return Err(Problem::Incomplete(format!("`{merge}` is cut: {:?}", report.cuts)));
    }
    match report.findings.iter().find(|finding| !finding.replayed) {
        Some(finding) => Err(Problem::Replay(format!("`{merge}` can't replay {:?}", fault(finding)))),
        None => Ok(report),
    }
}

fn difference(found: &BTreeSet<Fault>, expected: &BTreeSet<Fault>) -> String {
    format!("misses {:?} and adds {:?}", expected - found, found - expected)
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
