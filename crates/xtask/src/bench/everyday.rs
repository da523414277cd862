//! Whether everyday programs get an answer: first-year homework, Code2Inv's loops and `fixtures/finishing`.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;
use serde_json::Value;

use super::cases::{self, Set, c_files};
use super::juliet::{self, ONLY_BAD, ONLY_GOOD, each};
use super::measure::{self, Measured, median};
use super::targets::{self, row};
use super::{Bench, heading, list, peers};

const SUBMISSIONS_OF_AN_EXERCISE: usize = 4;
/// An overflow that takes so many rounds needs more input than anyone gives.
const ENDLESS_INPUT: u64 = 1_000_000;
/// The programs of Code2Inv whose assertion can fail.
const FAILING: [&str; 9] = ["26", "27", "31", "32", "61", "62", "72", "75", "106"];
/// Its programs declare nothing, and their unset variables are inputs.
const CODE2INV_FLAGS: &str = "--no-check uninitialized-read \
    -Dunknown=__VERIFIER_nondet_int -Dassume=__VERIFIER_assume -Dassert=__VERIFIER_assert";

/// One program's run.
struct Outcome {
    name: String,
    /// Why it does not count.
    miss: Option<String>,
    milliseconds: f64,
    megabytes: f64,
}

impl Outcome {
    fn new(name: &str, run: &Measured, miss: Option<String>) -> Self {
        Self { name: name.to_owned(), miss, milliseconds: run.milliseconds, megabytes: run.megabytes }
    }

    fn of_file(file: &Path, run: &Measured, miss: Option<String>) -> Self {
        let folder = file.parent().and_then(Path::parent).and_then(Path::file_name).unwrap_or_default();
        let lab = folder.to_str().filter(|it| it.starts_with("lab")).map(|it| format!("{it}/"));
        Self::new(&format!("{}{}.c", lab.unwrap_or_default(), stem(file)), run, miss)
    }
}

pub(super) fn measure(bench: &Bench) -> Result<()> {
    heading("Everyday programs", "Work | Target | Measured | Holds");
    let settings = &bench.settings;
    let own = Some(bench.shell.root.join("fixtures/finishing")).filter(|it| it.is_dir());
    type Part = fn(&Bench, &Path) -> Result<Vec<Outcome>>;
    let parts: [(&str, &Option<PathBuf>, Part); 4] = [
        ("Submissions that are left open", &settings.cpack, submissions),
        ("Code2Inv's programs that are open or wrong", &settings.code2inv, code2inv),
        ("Programs that do not finish as they should", &settings.finishing.clone().or(own), finishing),
        ("Juliet's cases that are incomplete", &settings.juliet, wide_set),
    ];
    let mut sets = Vec::new();
    for (title, directory, part) in parts {
        sets.extend(directory.as_ref().map(|it| part(bench, it)).transpose()?.map(|it| (title, it)));
    }
    let sieve = Outcome::new("sieve.c", &targets::against_gcc(bench)?, None);
    let all = sets.iter().flat_map(|(_, outcomes)| outcomes);
    let largest = all.fold(&sieve, |most, it| if it.megabytes > most.megabytes { it } else { most });
    let measured = format!("{:.0} MB, for `{}`", largest.megabytes, largest.name);
    row("Peak memory on all of these", "under 500 MB", &measured, largest.megabytes < 500.0);
    for (title, outcomes) in sets {
        let misses = outcomes.iter().filter_map(|it| Some(format!("{}: {}", it.name, it.miss.as_ref()?)));
        list(title, &misses.collect::<Vec<_>>());
    }
    Ok(())
}

fn submissions(bench: &Bench, checkout: &Path) -> Result<Vec<Outcome>> {
    let mut files = c_files(&checkout.join("correct_submissions/year-1"))?;
    files.retain(|file| stem(file).contains("-stu_"));
    let exercises = files.chunk_by(|a, b| a.parent() == b.parent());
    let chosen = selected(bench, exercises.flat_map(|it| it.iter().take(SUBMISSIONS_OF_AN_EXERCISE)));
    let outcomes = each(bench, &chosen, |file| {
        let run = check(bench, file, "--timeout 3")?;
        Ok(Outcome::of_file(file, &run, open_question(&run)))
    })?;
    let (count, time) = tally(&outcomes);
    row(
        "Correct year-1 submissions in 3 s: complete, or open only on overflows that need endless input",
        "80 of 100, with a median under 0.2 s",
        &format!("{count} of {}, with a median of {time:.0} ms", outcomes.len()),
        count * 100 >= 80 * outcomes.len() && time < 200.0,
    );
    Ok(outcomes)
}

/// The first cut that is no overflow after endless input.
fn open_question(run: &Measured) -> Option<String> {
    let (gap, report) = (run.gap()?, run.report());
    let is_remote = |cut: &Value| {
        cut["reason"] == "unproved"
            && cut["kind"] == "signed-overflow"
            && cut["rounds"].as_u64().is_some_and(|rounds| rounds >= ENDLESS_INPUT)
    };
    match report["cuts"].as_array().filter(|cuts| !cuts.is_empty()) {
        Some(cuts) => cuts.iter().find(|cut| !is_remote(cut)).map(measure::describe_cut),
        None => Some(gap),
    }
}

fn code2inv(bench: &Bench, checkout: &Path) -> Result<Vec<Outcome>> {
    const WRONG: &str = "WRONG";
    let mut files = c_files(&checkout.join("benchmarks/C_instances/c"))?;
    files.retain(|file| stem(file).parse::<u32>().is_ok());
    let files = selected(bench, files.iter());
    let outcomes = each(bench, &files, |file| {
        let run = check(bench, file, &format!("--timeout 3 {CODE2INV_FLAGS}"))?;
        let miss = match (assertion_fails(&run.report()), FAILING.contains(&stem(file))) {
            (None, _) => run.gap(),
            (Some(true), false) => Some(format!("{WRONG}: the assertion holds, but is a finding")),
            (Some(false), true) => Some(format!("{WRONG}: the assertion can fail, but is proved")),
            _ => None,
        };
        Ok(Outcome::of_file(file, &run, miss))
    })?;
    let (count, time) = tally(&outcomes);
    let wrong = outcomes.iter().flat_map(|it| &it.miss).filter(|miss| miss.starts_with(WRONG)).count();
    let mut measured =
        format!("{count} of {}, {wrong} wrongly, with a median of {time:.0} ms", outcomes.len());
    if let Some(eva) = peers::Eva::find(bench)? {
        let runs = each(bench, &files, |file| eva.prove(bench, file))?;
        let (proved, time) = (runs.iter().filter(|it| it.0).count(), median(runs.iter().map(|it| it.1)));
        measured += &format!("; Frama-C's Eva proves {proved}, with a median of {time:.0} ms");
    }
    row(
        "Code2Inv in 3 s: the assertion proved or failed",
        "130 of 133, none wrongly, with a median under 50 ms",
        &measured,
        count * 133 >= 130 * outcomes.len() && wrong == 0 && time < 50.0,
    );
    Ok(outcomes)
}

/// Nothing if that is left open.
fn assertion_fails(report: &Value) -> Option<bool> {
    let fails = lists(&report["findings"], "kind", "assertion");
    (fails || report["complete"] == true || lists(&report["proved"], "kind", "assertion")).then_some(fails)
}

fn finishing(bench: &Bench, directory: &Path) -> Result<Vec<Outcome>> {
    let files = c_files(directory)?;
    let outcomes = each(bench, &selected(bench, files.iter()), |file| {
        let source = fs::read_to_string(file)?;
        let want = source.lines().find_map(|line| line.strip_prefix("// want: ")).unwrap_or("finishes");
        let (want, options) = want.split_once(" with ").unwrap_or((want, ""));
        let run = check(bench, file, &format!("--timeout 5 {options}"))?;
        let miss = || {
            let gap = run.gap().map(|gap| format!(", {gap}")).unwrap_or_default();
            format!("wants `{want}`, but is {}{gap}", run.report()["verdict"])
        };
        Ok(Outcome::of_file(file, &run, (!meets(&run.report(), want)).then(miss)))
    })?;
    let count = tally(&outcomes).0;
    let measured = format!("{count} of {}", outcomes.len());
    row("`fixtures/finishing`, in 5 s", "all", &measured, count == outcomes.len());
    Ok(outcomes)
}

/// A fault counts once it is found. Any other answer counts only if the run has ended by itself.
pub(super) fn meets(report: &Value, want: &str) -> bool {
    let has_ended = report["verdict"].is_string()
        && !["timeout", "max-steps"].iter().any(|reason| lists(&report["cuts"], "reason", reason));
    match want.split_whitespace().collect::<Vec<_>>()[..] {
        ["finishes"] => has_ended,
        ["not", verdict] => report["verdict"] != verdict && (has_ended || report["verdict"] == "faulty"),
        [verdict] => report["verdict"] == verdict,
        [verdict, kind] => report["verdict"] == verdict && lists(&report["findings"], "kind", kind),
        _ => false,
    }
}

fn wide_set(bench: &Bench, checkout: &Path) -> Result<Vec<Outcome>> {
    let cases = cases::list(checkout)?;
    let outcomes = each(bench, &bench.select(&cases, Set::Wide), |case| {
        let (bad, good) = (juliet::check(bench, case, ONLY_BAD)?, juliet::check(bench, case, ONLY_GOOD)?);
        let larger = if bad.megabytes > good.megabytes { &bad } else { &good };
        Ok(Outcome::new(&case.name, larger, good.gap().or_else(|| bad.gap())))
    })?;
    let count = tally(&outcomes).0;
    let measured = format!("{count} of {} cases", outcomes.len());
    row("Juliet's wide set, default options", "all classes complete", &measured, count == outcomes.len());
    Ok(outcomes)
}

fn selected<'a>(bench: &Bench, files: impl Iterator<Item = &'a PathBuf>) -> Vec<&'a PathBuf> {
    files.filter(|file| file.to_string_lossy().contains(&bench.settings.only)).collect()
}

fn check(bench: &Bench, file: &Path, flags: &str) -> Result<Measured> {
    let mut command = bench.pathfold(&format!("check --format json {flags}"));
    command.arg(file);
    measure::once(command)
}

/// How many count, and the median time of all.
fn tally(outcomes: &[Outcome]) -> (usize, f64) {
    (
        outcomes.iter().filter(|it| it.miss.is_none()).count(),
        median(outcomes.iter().map(|it| it.milliseconds)),
    )
}

fn lists(items: &Value, field: &str, text: &str) -> bool {
    items.as_array().into_iter().flatten().any(|item| item[field] == text)
}

fn stem(file: &Path) -> &str {
    file.file_stem().and_then(|stem| stem.to_str()).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use std::process::ExitStatus;

    use serde_json::json;

    use super::*;

    #[test]
    fn only_overflows_after_a_million_rounds_may_stay_open() {
        let counts = |cuts: Value| {
            let output = json!({"complete": cuts == json!([]), "cuts": cuts}).to_string();
            open_question(&Measured {
                status: ExitStatus::default(),
                output,
                milliseconds: 0.0,
                megabytes: 0.0,
            })
            .is_none()
        };
        let cut = |kind, rounds| json!({"reason": "unproved", "kind": kind, "rounds": rounds});
        let remote = cut("signed-overflow", 1_000_000);
        assert!(counts(json!([])) && counts(json!([remote])));
        assert!(
            !counts(json!([cut("signed-overflow", 999_999)]))
                && !counts(json!([cut("assertion", 1_000_000)]))
        );
        assert!(!counts(json!([remote, {"reason": "timeout"}])));
    }

    #[test]
    fn an_assertion_is_decided_by_a_finding_a_proof_or_a_complete_run() {
        let reports = [
            json!({"complete": false, "findings": [{"kind": "assertion"}]}),
            json!({"complete": false, "proved": [{"kind": "assertion"}]}),
            json!({"complete": true, "findings": [{"kind": "signed-overflow"}]}),
            json!({"complete": false, "findings": [{"kind": "signed-overflow"}]}),
        ];
        assert_eq!(reports.each_ref().map(assertion_fails), [Some(true), Some(false), Some(false), None]);
    }

    #[test]
    fn a_run_that_was_stopped_has_not_finished() {
        let stopped = json!({"verdict": "unknown", "cuts": [{"reason": "timeout"}]});
        let open = json!({"verdict": "unknown", "cuts": [{"reason": "unproved"}]});
        for want in ["finishes", "not safe"] {
            assert_eq!(
                [&open, &stopped, &Value::Null].map(|report| meets(report, want)),
                [true, false, false]
            );
        }
    }
}
