//! What Pathfold and Clang's analyzer find in Juliet, and how fast.
//!
//! A case is found if the build with only its bad half has a finding of its class's kind. It is a false alarm
//! if the build with only its good half has one.

use std::thread;

use anyhow::Result;

use super::cases::{Case, Set};
use super::measure::{self, Measured, median};
use super::peers::Clang;
use super::{Bench, heading, list};

pub(super) const ONLY_BAD: &str = "-DOMITGOOD";
pub(super) const ONLY_GOOD: &str = "-DOMITBAD";

/// Table I of Ibing's paper. The costs are of builds with both halves, which go on after a fault, as there.
pub(super) fn table_one(bench: &Bench, cases: &[&Case]) -> Result<()> {
    let columns =
        "Programs | Merging | Found | False alarms | Incomplete | Paths | Merged | Queries | CPU ms";
    heading("Ibing's Table I", columns);
    for family in cases.chunk_by(|a, b| a.family() == b.family()) {
        for merge in ["none", "exit"] {
            let flag = format!("--merge {merge}");
            let scores = each(bench, family, |case| {
                score(case, |half| pathfold(bench, case, &format!("{flag} {half}")))
            })?;
            let both =
                each(bench, family, |case| check(bench, case, &format!("{flag} --on-fault continue")))?;
            let [paths, merged, queries] =
                ["paths", "merged", "queries"].map(|it| both.iter().map(|run| run.stat(it)).sum::<u64>());
            let time: f64 = both.iter().map(|run| run.milliseconds).sum();
            let (name, count, totals) = (family[0].family(), family.len(), totals(&scores));
            println!(
                "| `{name}`, {count} | `{merge}` | {totals} | {paths} | {merged} | {queries} | {time:.0} |"
            );
        }
    }
    Ok(())
}

pub(super) fn by_class(bench: &Bench, set: Set, cases: &[&Case]) -> Result<()> {
    let clang = Clang::find(bench, cases)?;
    let peer_columns = if clang.is_some() { " | Clang found | Clang's false alarms" } else { "" };
    heading(
        &format!("Juliet: the {} set", set.name()),
        &format!("Class | Cases | Found | False alarms | Incomplete{peer_columns}"),
    );
    let (mut ours, mut theirs) = (Vec::new(), Vec::new());
    for class in cases.chunk_by(|a, b| a.class == b.class) {
        let scores = each(bench, class, |case| {
            let peer = clang.as_ref().map(|clang| score(case, |half| clang.analyse(bench, case, half)));
            Ok((score(case, |half| pathfold(bench, case, half))?, peer.transpose()?))
        })?;
        let start = (ours.len(), theirs.len());
        for (own, peer) in scores {
            ours.push(own);
            theirs.extend(peer);
        }
        row(class[0].class, &ours[start.0..], &theirs[start.1..]);
    }
    row("All", &ours, &theirs);
    print_times(&ours, &theirs);
    list("Missed", &families(cases, &ours, |score| (!score.found).then(String::new)));
    list("False alarms", &families(cases, &ours, |score| score.false_alarm.then(String::new)));
    list("Incomplete", &families(cases, &ours, |score| score.gap.as_ref().map(|gap| format!(": {gap}"))));
    Ok(())
}

/// What a tool said about one build.
pub(super) struct Answer {
    pub(super) kinds: Vec<String>,
    pub(super) gap: Option<String>,
    pub(super) milliseconds: f64,
}

struct Score {
    found: bool,
    false_alarm: bool,
    gap: Option<String>,
    milliseconds: [f64; 2],
}

fn score(case: &Case, tool: impl Fn(&str) -> Result<Answer>) -> Result<Score> {
    let (bad, good) = (tool(ONLY_BAD)?, tool(ONLY_GOOD)?);
    Ok(Score {
        found: bad.kinds.iter().any(|kind| case.is_found_by(kind)),
        false_alarm: good.kinds.iter().any(|kind| kind == case.kind),
        gap: good
            .gap
            .map(|gap| format!("good half, {gap}"))
            .or(bad.gap.map(|gap| format!("bad half, {gap}"))),
        milliseconds: [bad.milliseconds, good.milliseconds],
    })
}

fn pathfold(bench: &Bench, case: &Case, flags: &str) -> Result<Answer> {
    let run = check(bench, case, flags)?;
    let report = run.report();
    let kinds = report["findings"].as_array().into_iter().flatten().filter_map(|it| it["kind"].as_str());
    Ok(Answer { kinds: kinds.map(str::to_owned).collect(), gap: run.gap(), milliseconds: run.milliseconds })
}

pub(super) fn check(bench: &Bench, case: &Case, flags: &str) -> Result<Measured> {
    let mut command = bench.pathfold(&format!("check --format json -DINCLUDEMAIN {flags}"));
    command.args(case.needs_failing_allocation().then_some("--malloc-may-fail"));
    command.arg("-I").arg(&case.support).args(&case.files).arg(case.support.join("io.c"));
    measure::once(command)
}

pub(super) fn each<C: Sync, T: Send>(
    bench: &Bench,
    cases: &[&C],
    work: impl Fn(&C) -> Result<T> + Sync,
) -> Result<Vec<T>> {
    thread::scope(|scope| {
        let shares = cases.chunks(cases.len().div_ceil(bench.settings.jobs).max(1));
        let threads: Vec<_> =
            shares.map(|share| scope.spawn(|| share.iter().map(|it| work(it)).collect::<Vec<_>>())).collect();
        threads.into_iter().flat_map(|thread| thread.join().expect("a measurement does not panic")).collect()
    })
}

fn row(name: &str, ours: &[Score], theirs: &[Score]) {
    let peer = format!(" {} | {} |", count(theirs, |it| it.found), count(theirs, |it| it.false_alarm));
    println!("| {name} | {} | {} |{}", ours.len(), totals(ours), if theirs.is_empty() { "" } else { &peer });
}

fn totals(scores: &[Score]) -> String {
    let (found, false_alarms) = (count(scores, |it| it.found), count(scores, |it| it.false_alarm));
    format!("{found} | {false_alarms} | {}", count(scores, |it| it.gap.is_some()))
}

fn count(scores: &[Score], test: fn(&Score) -> bool) -> usize {
    scores.iter().filter(|it| test(it)).count()
}

fn print_times(ours: &[Score], theirs: &[Score]) {
    let [own, peer] = [ours, theirs].map(|scores| median(scores.iter().flat_map(|it| it.milliseconds)));
    let mean = ours.iter().flat_map(|it| it.milliseconds).sum::<f64>() / (2 * ours.len()) as f64;
    print!("\nCPU time of a whole process: median {own:.1} ms, mean {mean:.1} ms.");
    if !theirs.is_empty() {
        print!(" Clang's median is {peer:.1} ms, {:.1} times as long (target: at least 3).", peer / own);
    }
    println!();
}

/// One line for each family that has a problem: the variants that have one, and the first's description.
fn families(cases: &[&Case], scores: &[Score], problem: fn(&Score) -> Option<String>) -> Vec<String> {
    let problems = cases
        .iter()
        .zip(scores)
        .filter_map(|(case, score)| Some((case.name.rsplit_once('_')?, problem(score)?)));
    let problems: Vec<_> = problems.collect();
    let lines = problems.chunk_by(|a, b| a.0.0 == b.0.0).map(|family| {
        let variants: Vec<_> = family.iter().map(|((_, variant), _)| *variant).collect();
        let ((name, _), description) = &family[0];
        format!("{name}_{{{}}}{description}", variants.join(","))
    });
    lines.collect()
}
