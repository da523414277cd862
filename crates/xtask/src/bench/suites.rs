//! Whether generated tests take as many branches as a course's own, as gcov counts them.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Stdio;

use anyhow::Result;
use serde_json::Value;

use super::cases::c_files;
use super::juliet::each;
use super::measure::{self, Measured, median};
use super::targets::row;
use super::{Bench, heading, list};
use crate::shell::Run;

const MOST_TESTS: usize = 40;

struct Outcome {
    name: String,
    run: Measured,
    tests: usize,
    /// Taken by the generated tests, and by the course's.
    ours: usize,
    theirs: usize,
    /// What gcc's build does otherwise than the suite says.
    disagreement: Option<String>,
}

pub(super) fn measure(bench: &Bench, checkout: &Path) -> Result<()> {
    let mut files = c_files(&checkout.join("correct_submissions/year-1"))?;
    files.retain(|it| name(it).contains("-stu_") && name(it).contains(&bench.settings.only));
    // One of each exercise in turn, so that a larger sample holds every smaller one.
    let exercises = files.chunk_by(|a, b| a.parent() == b.parent());
    let mut chosen: Vec<_> = exercises.flat_map(|it| it.iter().enumerate()).collect();
    chosen.sort();
    let chosen: Vec<_> = chosen.into_iter().take(bench.settings.sample).map(|it| it.1).collect();
    let outcomes: Vec<_> =
        each(bench, &chosen, |file| outcome(bench, checkout, file))?.into_iter().flatten().collect();

    heading(
        &format!("Generated tests for {} correct year-1 submissions", outcomes.len()),
        "Work | Target | Measured | Holds",
    );
    let [ours, theirs] =
        [|it: &Outcome| it.ours, |it: &Outcome| it.theirs].map(|of| outcomes.iter().map(of).sum::<usize>());
    let fewer: Vec<_> = outcomes.iter().filter(|it| it.ours < it.theirs).collect();
    let more = outcomes.iter().filter(|it| it.ours > it.theirs).count();
    row(
        "Branches taken under gcov, in all",
        "at least the course's",
        &format!("{ours}, against {theirs}"),
        ours >= theirs,
    );
    let measured = format!("more in {more}, fewer in {}", fewer.len());
    row("The same for each program", "fewer in none", &measured, fewer.is_empty());
    let most = |of: fn(&Outcome) -> f64| {
        (median(outcomes.iter().map(of)), outcomes.iter().map(of).fold(0.0, f64::max))
    };
    let (tests, time, memory) =
        (most(|it| it.tests as f64), most(|it| it.run.milliseconds), most(|it| it.run.megabytes));
    row(
        "Tests for a program",
        "at most 40",
        &format!("median {}, at most {}", tests.0, tests.1),
        tests.1 <= MOST_TESTS as f64,
    );
    // The timeout of 3 s is kept to within a second.
    let measured = format!("median {:.0} ms, at most {:.0} ms and {:.0} MB", time.0, time.1, memory.1);
    row("Cost, with `--timeout 3`", "3 s and 500 MB", &measured, time.1 < 3300.0 && memory.1 < 500.0);
    let wrong: Vec<_> = outcomes
        .iter()
        .filter_map(|it| Some(format!("{}: {}", it.name, it.disagreement.as_ref()?)))
        .collect();
    row(
        "Suites whose `tests.c` fails with gcc, or whose unreachable lines it runs",
        "none",
        &wrong.len().to_string(),
        wrong.is_empty(),
    );
    list(
        "Fewer branches",
        &Vec::from_iter(fewer.iter().map(|it| format!("{}: {} against {}", it.name, it.ours, it.theirs))),
    );
    list("Disagreements with gcc", &wrong);
    Ok(())
}

/// Nothing if gcc rejects the program.
fn outcome(bench: &Bench, checkout: &Path, file: &Path) -> Result<Option<Outcome>> {
    let scratch = tempfile::tempdir_in(bench.scratch()?)?;
    let command = |line: &str| {
        let mut command = bench.shell.command(line);
        command.current_dir(&scratch).stdin(Stdio::null()).stderr(Stdio::null());
        command
    };
    fs::copy(file, scratch.path().join("a.c"))?;
    if !command("gcc -w -O0 --coverage a.c -o a -lm").status()?.success() {
        return Ok(None);
    }
    let mut check = bench.pathfold("check a.c --tests out --timeout 3 --format json");
    check.current_dir(&scratch);
    let run = measure::once(check)?;

    let lines_run_by = |directory: &Path| -> Result<Vec<Value>> {
        _ = fs::remove_file(scratch.path().join("a.gcda"));
        for input in inputs(directory) {
            command("timeout 1 ./a").stdin(File::open(input)?).stdout(Stdio::null()).status()?;
        }
        if !scratch.path().join("a.gcda").exists() {
            return Ok(Vec::new());
        }
        let counts: Value = serde_json::from_str(&command("gcov -b --json-format --stdout a.gcda").read()?)?;
        Ok(items(&counts["files"])
            .flat_map(|file| items(&file["lines"]))
            .filter(is_counted)
            .cloned()
            .collect())
    };
    let exercise: PathBuf =
        file.parent().into_iter().flat_map(|it| it.iter().rev().take(2).collect::<Vec<_>>()).rev().collect();
    let (ours, theirs) =
        (lines_run_by(&scratch.path().join("out"))?, lines_run_by(&checkout.join("tests").join(exercise))?);
    let disagreement = match command("gcc -w out/tests.c -o tests -lm").status()?.success() {
        true => {
            let output = bench.shell.program(&scratch.path().join("tests")).current_dir(&scratch).output()?;
            let said = String::from_utf8_lossy(&output.stdout).into_owned();
            let failure = said.lines().skip_while(|it| !it.ends_with("FAILED")).take(3);
            (!output.status.success()).then(|| failure.map(str::trim).collect::<Vec<_>>().join(" "))
        }
        false => Some("it does not build".to_owned()),
    };
    let report = run.report();
    let is_run = |line: &&Value| ours.iter().chain(&theirs).any(|it| it["line_number"] == line["line"]);
    let dead = items(&report["coverage"]["by_line"]).filter(|it| it["status"] == "unreachable").find(is_run);
    let disagreement = disagreement.or(dead.map(|it| format!("line {} is called unreachable", it["line"])));
    let [ours, theirs] = [ours, theirs]
        .map(|lines| lines.iter().flat_map(|it| items(&it["branches"])).filter(is_counted).count());
    let tests = items(&report["tests"]).count();
    Ok(Some(Outcome { name: name(file), run, tests, ours, theirs, disagreement }))
}

fn inputs(directory: &Path) -> Vec<PathBuf> {
    let files = fs::read_dir(directory).into_iter().flatten().flatten().map(|it| it.path());
    files.filter(|it| it.extension().is_some_and(|it| it == "in")).collect()
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

fn is_counted(item: &&Value) -> bool {
    item["count"].as_i64() > Some(0)
}

/// `lab02/ex01/ex01-stu_001-sub_001.c`
fn name(file: &Path) -> String {
    let parts: Vec<_> = file.iter().map(|it| it.to_string_lossy()).collect();
    parts[parts.len().saturating_sub(3)..].join("/")
}
