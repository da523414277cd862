//! Programs with threads: those of SCTBench, and those of the textbook Operating Systems: Three Easy Pieces.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Stdio;

use anyhow::Result;
use serde_json::Value;

use super::cases::c_files;
use super::everyday::meets;
use super::juliet::each;
use super::measure::{self, Measured, median};
use super::targets::row;
use super::{Bench, heading, list};

const SECONDS: f64 = 5.0;
const MEGABYTES: f64 = 500.0;
/// A run does not stop at a finding, so the time to one is that of a run which is interrupted after the
/// fewest of these seconds, and has it.
const SHORTER_RUNS: [f64; 8] = [0.01, 0.02, 0.04, 0.08, 0.15, 0.3, 0.8, 2.0];
const NATIVE_RUNS: usize = 100;

/// The bug in each program of SCTBench is a failed assertion, but for these.
const SCTBENCH_BUGS: [(&str, &str); 6] = [
    ("carter01_bad", "deadlock"),
    ("deadlock01_bad", "deadlock"),
    ("phase01_bad", "deadlock"),
    ("sync01_bad", "deadlock"),
    ("sync02_bad", "deadlock"),
    ("fsbench_bad", "out-of-bounds assertion"),
];
/// What the book shows with each program that has a bug.
const TEXTBOOK_BUGS: [(&str, &str); 9] = [
    ("threads-intro/t1", "data-race"),
    ("threads-bugs/atomicity", "null-dereference"),
    ("threads-bugs/ordering", "null-dereference"),
    ("threads-bugs/deadlock", "deadlock"),
    ("threads-cv/join_no_lock", "deadlock"),
    ("threads-cv/join_no_state_var", "deadlock"),
    ("threads-cv/pc_single_cv", "deadlock"),
    ("threads-sema/dining_philosophers_deadlock", "deadlock"),
    ("threads-sema/dining_philosophers_deadlock_print", "deadlock"),
];

struct Case {
    name: String,
    file: PathBuf,
    /// The kinds of finding that count as its planted bug, if it has one.
    bug: Option<&'static str>,
}

struct Outcome {
    name: String,
    has_bug: bool,
    run: Measured,
    report: Value,
    /// In milliseconds, if the planted bug is found.
    found_after: Option<f64>,
}

pub(super) fn measure(bench: &Bench) -> Result<()> {
    own_programs(bench)?;
    if let Some(checkout) = &bench.settings.sctbench {
        sctbench(bench, &checkout.join("benchmarks/concurrent-software-benchmarks"))?;
    }
    bench.settings.ostep.as_ref().map_or(Ok(()), |checkout| textbook(bench, checkout))
}

/// Those of the fixtures that say what they want.
fn own_programs(bench: &Bench) -> Result<()> {
    let fixtures = bench.shell.root.join("fixtures");
    let counters = fixtures.join("finishing/six_locked_counters.c");
    let (mut count, mut right, mut time) = (0, 0, 0.0);
    for file in c_files(&fixtures.join("threads"))?.into_iter().chain([counters]) {
        let source = fs::read_to_string(&file)?;
        let Some(want) = source.lines().find_map(|line| line.strip_prefix("// want: ")) else { continue };
        let mut check = bench.pathfold(&format!("check --format json --timeout {SECONDS}"));
        check.arg(&file);
        let run = measure::once(check)?;
        (count, right, time) = (count + 1, right + usize::from(meets(&run.report(), want)), run.milliseconds);
    }
    heading("Threads", "Work | Target | Measured | Holds");
    row(&format!("{count} fixtures"), "all right", &right.to_string(), right == count);
    row("`six_locked_counters.c`", "under a second", &format!("{time:.0} ms"), time < 1e3);
    Ok(())
}

fn sctbench(bench: &Bench, directory: &Path) -> Result<()> {
    let cases = cases(bench, directory, |name| {
        let is_faulty = name.ends_with("_bad") || name.ends_with("_sat");
        is_faulty.then(|| bug_in(&SCTBENCH_BUGS, name).unwrap_or("assertion"))
    })?;
    let outcomes = outcomes(bench, &cases, directory)?;
    let (faulty, correct): (Vec<_>, Vec<_>) = outcomes.iter().partition(|it| it.has_bug);
    let times: Vec<_> = faulty.iter().filter_map(|it| it.found_after).collect();
    let time = median(times.iter().copied());
    let failing = correct.iter().filter(|it| has_finding(&it.report, "assertion")).count();
    let complete = correct.iter().filter(|it| it.report["complete"] == true).count();

    heading("SCTBench", "Work | Target | Measured | Holds");
    row(
        &format!("{} programs with a bug", faulty.len()),
        "28 found, with a median under 100 ms",
        &format!("{} found, with a median of {time:.0} ms", times.len()),
        times.len() >= 28 && time < 100.0,
    );
    row(
        &format!("{} correct programs", correct.len()),
        "no failed assertion; 18 complete",
        &format!("{failing} with a failed assertion; {complete} complete"),
        failing == 0 && complete >= 18,
    );
    memory_and_details(&outcomes);
    if bench.settings.native {
        native(bench, &Vec::from_iter(cases.iter().filter(|it| it.bug.is_some())))?;
    }
    Ok(())
}

fn textbook(bench: &Bench, checkout: &Path) -> Result<()> {
    let mut cases = cases(bench, checkout, |name| bug_in(&TEXTBOOK_BUGS, name))?;
    cases.retain(|it| it.name.starts_with("threads-"));
    let outcomes = outcomes(bench, &cases, &checkout.join("include"))?;
    let count = |test: fn(&Outcome) -> bool| outcomes.iter().filter(|it| test(it)).count();
    let compiled = count(|it| it.report["complete"].is_boolean());
    let (planted, found) = (count(|it| it.has_bug), count(|it| it.found_after.is_some()));
    let incomplete = count(|it| it.report["complete"] == false);
    let covered = count(|it| it.report["complete"] == false && it.report["covered"].is_object());

    heading("The textbook's programs", "Work | Target | Measured | Holds");
    row(&format!("{} programs", cases.len()), "all compile", &compiled.to_string(), compiled == cases.len());
    row(&format!("{planted} planted bugs"), "all found", &found.to_string(), found == planted);
    let work = format!("{incomplete} incomplete runs");
    row(&work, "each says what was covered", &covered.to_string(), covered == incomplete);
    memory_and_details(&outcomes);
    Ok(())
}

fn bug_in(table: &[(&str, &'static str)], name: &str) -> Option<&'static str> {
    table.iter().find(|it| it.0 == name).map(|it| it.1)
}

fn cases(bench: &Bench, directory: &Path, bug: impl Fn(&str) -> Option<&'static str>) -> Result<Vec<Case>> {
    let case = |file: PathBuf| {
        let name =
            file.strip_prefix(directory).unwrap_or(&file).with_extension("").to_string_lossy().into_owned();
        Case { bug: bug(&name), name, file }
    };
    Ok(c_files(directory)?
        .into_iter()
        .map(case)
        .filter(|it| it.name.contains(&bench.settings.only))
        .collect())
}

fn outcomes(bench: &Bench, cases: &[Case], headers: &Path) -> Result<Vec<Outcome>> {
    each(bench, &Vec::from_iter(cases), |case| {
        let check = |interrupt_after: f64| {
            let pathfold = bench.pathfold(&format!("check --format json --timeout {SECONDS} -I"));
            let mut command = bench.shell.command(&format!("timeout --foreground -s INT {interrupt_after}"));
            command.arg(pathfold.get_program()).args(pathfold.get_args()).arg(headers).arg(&case.file);
            measure::once(command)
        };
        let has_bug = |run: &Measured| case.bug.is_some_and(|kinds| has_finding(&run.report(), kinds));
        let run = check(2.0 * SECONDS)?;
        let mut found_after = has_bug(&run).then_some(run.milliseconds);
        for seconds in SHORTER_RUNS {
            if found_after > Some(seconds * 1e3) {
                let short = check(seconds)?;
                if has_bug(&short) {
                    found_after = Some(short.milliseconds);
                    break;
                }
            }
        }
        Ok(Outcome {
            name: case.name.clone(),
            has_bug: case.bug.is_some(),
            report: run.report(),
            run,
            found_after,
        })
    })
}

fn kinds(report: &Value) -> Vec<&str> {
    let findings = report["findings"].as_array().into_iter().flatten();
    let mut kinds: Vec<_> = findings.filter_map(|it| it["kind"].as_str()).collect();
    kinds.sort_unstable();
    kinds.dedup();
    kinds
}

fn has_finding(report: &Value, wanted: &str) -> bool {
    kinds(report).iter().any(|kind| wanted.split(' ').any(|it| it == *kind))
}

fn memory_and_details(outcomes: &[Outcome]) {
    let most = outcomes.iter().map(|it| it.run.megabytes).fold(0.0, f64::max);
    row("Peak memory", &format!("{MEGABYTES} MB"), &format!("{most:.0} MB"), most <= MEGABYTES);
    println!("\n| Program | Its bug | Findings | Complete | Time | Memory |\n|---|---|---|---|---|---|");
    for Outcome { name, has_bug, run, report, found_after } in outcomes {
        let missing = if *has_bug { "**not found**" } else { "" };
        let bug = found_after.map_or(missing.to_owned(), |time| format!("within {time:.0} ms"));
        let complete = run.gap().map_or("yes".to_owned(), |gap| gap.replace('|', "\\|"));
        let (kinds, time, memory) = (kinds(report).join(", "), run.milliseconds, run.megabytes);
        println!("| {name} | {bug} | {kinds} | {complete} | {time:.0} ms | {memory:.0} MB |");
    }
}

/// What testing shows without Pathfold.
fn native(bench: &Bench, cases: &[&Case]) -> Result<()> {
    const SIGNS: [&str; 2] = ["ThreadSanitizer: ", "Assertion `"];
    let signs = each(bench, cases, |case| {
        let scratch = tempfile::tempdir_in(bench.scratch()?)?;
        let mut compile = bench.shell.command("gcc -w -g -fsanitize=thread -pthread -o a");
        let is_built = compile.arg(&case.file).current_dir(&scratch).status()?.success();
        anyhow::ensure!(is_built, "gcc does not build {}", case.name);
        let mut seen = [false; 2];
        for _ in 0..NATIVE_RUNS {
            // Without `setarch`, ThreadSanitizer fails on kernels that place memory more randomly.
            let mut run = bench.shell.command("timeout -s KILL 0.3 setarch -R ./a");
            run.env("TSAN_OPTIONS", "atexit_sleep_ms=0:symbolize=0:report_thread_leaks=0");
            let said = run.current_dir(&scratch).stdin(Stdio::null()).output()?.stderr;
            let said = String::from_utf8_lossy(&said);
            anyhow::ensure!(!said.contains("FATAL: ThreadSanitizer"), "{said}");
            seen.iter_mut().zip(SIGNS).for_each(|(seen, sign)| *seen |= said.contains(sign));
            if seen[1] {
                break;
            }
        }
        Ok(seen)
    })?;
    let (shown, failing) =
        (signs.iter().filter(|it| it[0] || it[1]).count(), signs.iter().filter(|it| it[1]).count());
    println!(
        "\nIn {NATIVE_RUNS} native runs of each, ThreadSanitizer or a failed assertion shows something in {shown} of {}. \
         An assertion fails in {failing}.",
        cases.len()
    );
    let missed = cases.iter().zip(&signs).filter(|it| it.1 == &[false; 2]);
    list("Nothing is shown", &Vec::from_iter(missed.map(|it| it.0.name.clone())));
    Ok(())
}
