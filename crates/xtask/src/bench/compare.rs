//! `pathfold compare` on first-year homework, with gcc as the judge of each difference.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::Result;
use serde_json::Value;

use super::cases::c_files;
use super::juliet::each;
use super::measure::{self, Measured, median};
use super::targets::row;
use super::{Bench, heading, list};

/// A wrong program may run, and print, for ever.
const GUARDED_RUN: &str = "ulimit -f 4096; exec timeout 5 \"$0\" < \"$1\" > \"$2\"";

struct Outcome {
    name: String,
    run: Measured,
    result: Value,
    /// Of a difference: what gcc's builds do otherwise.
    doubt: Option<String>,
}

impl Outcome {
    fn is(&self, verdict: &str) -> bool {
        self.result["verdict"] == verdict
    }

    fn is_caught(&self) -> bool {
        self.is("different") || self.is("faulty")
    }

    fn describe(&self) -> String {
        format!("{}: {}, {}", self.name, self.result["verdict"], self.result["message"])
    }
}

pub(super) fn measure(bench: &Bench, checkout: &Path) -> Result<()> {
    let wrong = outcomes(bench, checkout, "semantically_incorrect_submissions")?;
    let correct = outcomes(bench, checkout, "correct_submissions")?;
    let title = format!(
        "Comparing {} wrong and {} correct year-1 submissions, in 3 s each",
        wrong.len(),
        correct.len()
    );
    heading(&title, "Work | Target | Measured | Holds");
    let count = |outcomes: &[Outcome], verdict| outcomes.iter().filter(|it| it.is(verdict)).count();
    let caught = |outcomes: &[Outcome]| {
        let (different, faulty) = (count(outcomes, "different"), count(outcomes, "faulty"));
        format!("{} of {}: {different} differ, {faulty} have a fault", different + faulty, outcomes.len())
    };
    let missed = Vec::from_iter(wrong.iter().filter(|it| !it.is_caught()).map(Outcome::describe));
    row(
        "Wrong submissions with a difference or a fault",
        "95%",
        &caught(&wrong),
        20 * missed.len() <= wrong.len(),
    );
    let time = median(wrong.iter().map(|it| it.run.milliseconds));
    row("Their median time", "under 300 ms", &format!("{time:.0} ms"), time < 300.0);
    let same = count(&wrong, "same");
    row("Wrong submissions that are called `same`", "none", &same.to_string(), same == 0);

    let all = || wrong.iter().chain(&correct);
    let doubts = Vec::from_iter(all().filter_map(|it| Some(format!("{}: {}", it.name, it.doubt.as_ref()?))));
    let differences = all().filter(|it| it.is("different")).count();
    let measured = format!("{} of {differences}", differences - doubts.len());
    row("Differences that gcc confirms, with both outputs", "all", &measured, doubts.is_empty());
    for (lab, target) in [("lab02", "half"), ("lab03", "-"), ("lab04", "-")] {
        let rest = Vec::from_iter(correct.iter().filter(|it| it.name.starts_with(lab) && !it.is_caught()));
        let proved = rest.iter().filter(|it| it.is("same")).count();
        let work = format!("Correct submissions to {lab} without a difference that are proved `same`");
        row(&work, target, &format!("{proved} of {}", rest.len()), target == "-" || 2 * proved >= rest.len());
    }
    row("\"Correct\" submissions that turn out wrong", "-", &caught(&correct), true);
    let memory = all().map(|it| it.run.megabytes).fold(0.0, f64::max);
    row("Peak memory", "under 500 MB", &format!("{memory:.0} MB"), memory < 500.0);
    list("Wrong submissions that are not caught", &missed);
    list("Differences that gcc does not confirm", &doubts);
    Ok(())
}

/// One of each exercise in turn, so that a larger sample holds every smaller one.
fn outcomes(bench: &Bench, checkout: &Path, kind: &str) -> Result<Vec<Outcome>> {
    let year = checkout.join(kind).join("year-1");
    let mut files = c_files(&year)?;
    let is_own = |file: &PathBuf| file.strip_prefix(&year).is_ok_and(|it| it.components().count() == 3);
    files.retain(|it| is_own(it) && name(it).contains("-stu_") && name(it).contains(&bench.settings.only));
    let exercises = files.chunk_by(|a, b| a.parent() == b.parent());
    let mut chosen = Vec::from_iter(exercises.flat_map(|it| it.iter().enumerate()));
    chosen.sort();
    let chosen = Vec::from_iter(chosen.into_iter().take(bench.settings.sample).map(|it| it.1));
    each(bench, &chosen, |file| {
        let exercise = file.strip_prefix(&year)?.parent().unwrap_or(file);
        let reference = checkout.join("reference_implementations").join(exercise).with_extension("c");
        let mut command = bench.pathfold("compare --format json --timeout 3");
        command.args([&reference, file]);
        let run = measure::once(command)?;
        let result = run.report()["results"][0].clone();
        let doubt =
            if result["verdict"] == "different" { doubt(bench, [&reference, file], &result)? } else { None };
        Ok(Outcome { name: name(file), run, result, doubt })
    })
}

fn doubt(bench: &Bench, files: [&PathBuf; 2], result: &Value) -> Result<Option<String>> {
    let directory = tempfile::tempdir_in(bench.scratch()?)?;
    let [program, input, output] = ["program", "input", "output"].map(|it| directory.path().join(it));
    fs::write(&input, bytes(&result["stdin"]))?;
    let mut outputs = Vec::new();
    for (index, (file, field)) in files.into_iter().zip(["expected", "got"]).enumerate() {
        let built = Command::new("gcc")
            .args(["-w", "-std=gnu17", "-o"])
            .args([&program, file])
            .arg("-lm")
            .output()?;
        if !built.status.success() {
            return Ok(Some(format!("gcc does not build {}", file.display())));
        }
        let ran = Command::new("sh")
            .args(["-c", GUARDED_RUN])
            .args([&program, &input, &output])
            .stderr(Stdio::null())
            .status()?;
        let (theirs, ours) =
            (fs::read(&output)?, bytes(result["output_bytes"].get(index).unwrap_or(&result[field])));
        // Of a run that does not end, Pathfold has only the start.
        let was_stopped = matches!(ran.code(), None | Some(124));
        if theirs != ours && !(was_stopped && theirs.starts_with(&ours)) {
            let start = |it: &[u8]| it[..it.len().min(80)].escape_ascii().to_string();
            return Ok(Some(format!(
                "`{field}` is \"{}\", but gcc's build prints \"{}\"",
                start(&ours),
                start(&theirs)
            )));
        }
        outputs.push(theirs);
    }
    Ok((outputs[0] == outputs[1]).then(|| "gcc's builds print the same".to_owned()))
}

/// Of a text, or of a list of numbers.
fn bytes(value: &Value) -> Vec<u8> {
    let listed =
        || value.as_array().into_iter().flatten().filter_map(Value::as_u64).map(|it| it as u8).collect();
    value.as_str().map_or_else(listed, |text| text.as_bytes().to_vec())
}

/// Such as `lab02/ex01-stu_002-sub_001`.
fn name(file: &Path) -> String {
    let lab = file.ancestors().nth(2).and_then(Path::file_name).unwrap_or_default();
    format!("{}/{}", lab.to_string_lossy(), file.file_stem().unwrap_or_default().to_string_lossy())
}
