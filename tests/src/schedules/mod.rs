//! The merging law with threads: with and without reduction, in every merge mode, the findings are the same, and they
//! are those of a plain enumeration of all schedules.

mod oracle;
mod program;

use std::collections::BTreeSet;
use std::fmt::{self, Display};
use std::sync::Mutex;

use pathfold::{CutReason, Kind, Merge, Options, Progress, Report};

use self::oracle::Truth;
use self::program::Program;
use crate::{compile, start};

/// Without merging, some of these programs have millions of schedules.
const MOST_UNMERGED_STEPS: u64 = 5_000;

#[derive(Default)]
pub struct Tally {
    programs: u64,
    /// Those that have each kind of fault, and none.
    faulty: [u64; 4],
    safe: u64,
    /// Those in which reduction has saved steps, and the runs without merging that were too long to compare in full.
    reduced: u64,
    too_long: u64,
}

impl Display for Tally {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { programs, faulty: [assertions, misuses, races, stuck], safe, reduced, too_long } = self;
        write!(
            out,
            "{programs} programs: {assertions} fail an assertion, {misuses} misuse a lock, {races} race, {stuck} get stuck, \
             {safe} are safe; {reduced} are reduced; {too_long} runs without merging were cut"
        )
    }
}

pub fn source(seed: u64) -> String {
    Program::new(seed).source().0
}

pub fn check_seed(seed: u64, tally: &Mutex<Tally>) -> Result<(), String> {
    let program = Program::new(seed);
    let (source, lines) = program.source();
    let truth = oracle::enumerate(&program, &lines);
    let failure = |what: String| format!("seed {seed}: {what}\n{source}");
    let compiled = compile(&source, &Options::default()).map_err(|errors| failure(format!("{errors:?}")))?;
    let analyse = |merge, reduction, max_preemptions| {
        let mut options = Options::default();
        (options.merge, options.reduction, options.max_preemptions) = (merge, reduction, max_preemptions);
        if merge == Merge::None {
            (options.max_steps, options.search) = (MOST_UNMERGED_STEPS, pathfold::SearchOrder::Dfs);
        }
        let mut analysis = start(&compiled, &options).expect("it has a main");
        while analysis.advance(1 << 20) == Progress::Running {}
        analysis.report()
    };
    let places = |report: &Report| {
        BTreeSet::from_iter(report.findings.iter().map(|it| (it.kind, it.place.line, it.place.column)))
    };

    let usual = analyse(Merge::Values, true, Options::FITTED);
    // An assumption that every path meets leaves nothing to be safe about.
    let is_complete = |report: &Report| report.cuts.iter().all(|it| it.reason == CutReason::NoPath);
    if !is_complete(&usual) || truth_of(&usual) != truth {
        return Err(failure(format!(
            "all schedules give {truth:?}, but Pathfold {:?} {:?}",
            places(&usual),
            usual.cuts
        )));
    }
    let merge = [Merge::Exit, Merge::Join, Merge::Values][seed as usize % 3];
    let (mut too_long, mut is_reduced) = (0, false);
    let others = [
        (merge, false, Options::FITTED),
        (merge, true, 1000),
        (Merge::None, true, Options::FITTED),
        (Merge::None, false, Options::FITTED),
    ];
    for (merge, reduction, preemptions) in others {
        let other = analyse(merge, reduction, preemptions);
        let is_cut = other.cuts.iter().any(|it| it.reason == CutReason::MaxSteps) && merge == Merge::None;
        let agrees = if is_cut {
            places(&other).is_subset(&places(&usual))
        } else {
            is_complete(&other) && places(&other) == places(&usual)
        };
        if !agrees {
            let (own, usual) = (places(&other), places(&usual));
            return Err(failure(format!(
                "{merge}, reduction {reduction}, {preemptions} preemptions: {own:?} {:?}, not {usual:?}",
                other.cuts
            )));
        }
        too_long += u64::from(is_cut);
        is_reduced |= merge != Merge::None && !reduction && other.stats.steps > usual.stats.steps;
    }

    let mut tally = tally.lock().expect("no thread panics while it counts");
    let faults = [!truth.assertions.is_empty(), !truth.misuses.is_empty(), truth.races, truth.gets_stuck];
    tally.faulty.iter_mut().zip(faults).for_each(|(count, is_met)| *count += u64::from(is_met));
    (tally.programs, tally.safe) = (tally.programs + 1, tally.safe + u64::from(!faults.contains(&true)));
    (tally.reduced, tally.too_long) = (tally.reduced + u64::from(is_reduced), tally.too_long + too_long);
    Ok(())
}

fn truth_of(report: &Report) -> Truth {
    let lines = |kind| {
        BTreeSet::from_iter(report.findings.iter().filter(|it| it.kind == kind).map(|it| it.place.line))
    };
    Truth {
        assertions: lines(Kind::Assertion),
        misuses: lines(Kind::ThreadMisuse),
        races: !lines(Kind::DataRace).is_empty(),
        gets_stuck: !lines(Kind::Deadlock).is_empty() || !lines(Kind::EndlessLoop).is_empty(),
    }
}

#[cfg(test)]
#[test]
fn reduction_and_merging_lose_no_finding() {
    const PROGRAMS: u64 = 40;
    let tally = Mutex::default();
    // In these a spinner's reads, and the mutex of a sleeper, decide which schedules are needed.
    const TELLING: [u64; 2] = [2921, 4979];
    (0..PROGRAMS)
        .chain(TELLING)
        .for_each(|seed| check_seed(seed, &tally).unwrap_or_else(|failure| panic!("{failure}")));
    let tally = tally.into_inner().unwrap();
    let [assertions, _, races, stuck] = tally.faulty;
    // The law says little about programs in which nothing fails or nothing is left out.
    assert!(
        [assertions, races, stuck, tally.safe, tally.reduced].iter().all(|&it| it >= PROGRAMS / 20),
        "{tally}"
    );
}
