//! The tables of docs/triage.md: `pathfold triage` on Juliet, and on whole projects.

use std::path::Path;

use anyhow::{Context, Result};
use serde_json::Value;

use super::cases::Case;
use super::juliet::{ONLY_BAD, ONLY_GOOD, each};
use super::measure::{self, Measured};
use super::{Bench, heading, list};

const VERDICTS: [&str; 4] = ["confirmed", "likely", "refuted", "undecided"];
/// The configurations of the paper's Figure 8.
const SWITCHES: [&str; 5] = ["", "--no-slice", "--no-steer", "--calls enter", "--calls summarize"];

pub(super) fn juliet(bench: &Bench, cases: &[&Case]) -> Result<()> {
    heading(
        "Triage on Juliet's SATracer set",
        "Class | Cases | Bad builds with a trace | Good builds with a trace",
    );
    for class in cases.chunk_by(|a, b| a.class == b.class) {
        let traced = each(bench, class, |case| {
            Ok([has_trace(bench, case, ONLY_BAD)?, has_trace(bench, case, ONLY_GOOD)?])
        })?;
        let [bad, good] = [0, 1].map(|half| traced.iter().filter(|it| it[half]).count());
        println!("| {} | {} | {bad} | {good} |", class[0].class, class.len());
        let wrong = class.iter().zip(&traced).filter(|(_, it)| **it != [true, false]);
        list("Wrong", &wrong.map(|(case, _)| case.name.clone()).collect::<Vec<_>>());
    }
    Ok(())
}

fn has_trace(bench: &Bench, case: &Case, half: &str) -> Result<bool> {
    let mut command = bench.pathfold(&format!("triage --format json -j1 -DINCLUDEMAIN {half}"));
    command.arg("-I").arg(&case.support).args(&case.files).arg(case.support.join("io.c"));
    let reports = reports(&measure::once(command)?)?;
    Ok(reports
        .iter()
        .any(|it| it["kind"] == case.kind && VERDICTS[..2].iter().any(|verdict| it["verdict"] == *verdict)))
}

/// `project` is a directory with a compile_commands.json, followed by any flags. Other tools' reports are
/// taken from its folder `sarif`. Nothing in it is built or run.
pub(super) fn project(bench: &Bench, project: &str) -> Result<()> {
    let (directory, flags) =
        project.split_once(" -").map_or((project, String::new()), |it| (it.0, format!("-{}", it.1)));
    heading(
        &format!("Triage of {project}"),
        &format!("Flags | Reports | {} | Decided | CPU s | MB", VERDICTS.join(" | ")),
    );
    let sarif = Path::new(directory).join("sarif").is_dir().then_some("--report sarif");
    // The rows with default settings come first.
    for switch in sarif.into_iter().chain(SWITCHES) {
        let mut command = bench.pathfold(&format!("triage -p . --format json {flags} {switch}"));
        command.current_dir(std::path::absolute(directory)?);
        let run = measure::once(command)?;
        let reports = reports(&run)?;
        let counts =
            VERDICTS.map(|verdict| reports.iter().filter(|it| it["verdict"] == verdict).count().to_string());
        let (total, seconds) = (reports.len(), run.milliseconds / 1000.0);
        let decided = 100 * reports.iter().filter(|it| it["verdict"] != "undecided").count() / total.max(1);
        println!(
            "| {switch} | {total} | {} | {decided}% | {seconds:.1} | {:.0} |",
            counts.join(" | "),
            run.megabytes
        );
    }
    Ok(())
}

fn reports(run: &Measured) -> Result<Vec<Value>> {
    run.report()["reports"]
        .as_array()
        .cloned()
        .with_context(|| format!("triage failed: {}", run.first_error()))
}
