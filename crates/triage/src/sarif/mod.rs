//! Reads the SARIF 2.1.0 of other tools, such as Clang's analyzer and GCC.
//!
//! A [`Log`] holds what they claim, and needs no program. `paths` decides which of the program's files a claim
//! is about, `changes` whether that file is still as the tool saw it, `moves` where its lines have gone if not, and
//! `case` and `aim` tie the claim to instructions.

mod aim;
mod case;
mod changes;
mod moves;
mod paths;
mod rules;
mod run;

use pathfold_wire::{Alarm, File, Place, Remark};
use serde_json::Value;

use self::changes::Evidence;
pub use self::paths::Disk;
use self::run::Run;
use crate::Fault;

/// The results of one or more SARIF files.
#[derive(Default)]
pub struct Log {
    /// The first file, with the runs of all.
    document: Value,
    claims: Vec<Claim>,
    /// For each run, what it says about files, by their paths.
    evidence: Vec<Vec<(String, Evidence)>>,
    /// Says which results were left out, because they claim no fault.
    pub notes: Vec<String>,
    /// Why the tools may have more to report than the log holds.
    pub gaps: Vec<String>,
    /// The earlier texts of files that have been edited since the tools saw them. Claims follow those edits.
    pub analysed: Vec<File>,
}

/// A result that says there is a fault. Its places have the tool's paths.
struct Claim {
    run: usize,
    result: usize,
    rule: String,
    fault: Option<Fault>,
    message: String,
    place: Place,
    has_other_places: bool,
    steps: Vec<Remark>,
}

impl Claim {
    fn alarm(&self) -> Alarm {
        let mut alarm = Alarm::default();
        alarm.kind = self.fault.and_then(Fault::checked).map_or(&*self.rule, |kind| kind.name()).to_owned();
        (alarm.place, alarm.steps) = (self.place.clone(), self.steps.clone());
        (alarm.message, alarm.rule) = (self.message.clone(), Some(self.rule.clone()));
        alarm
    }
}

impl Log {
    /// # Errors
    ///
    /// If a file is not SARIF, or says that its tool failed. No results is then not the same as no faults.
    pub fn read(files: &[File]) -> Result<Self, String> {
        let mut log = Self::default();
        for file in files {
            log.add(file).map_err(|why| format!("cannot use {}: {why}", file.name))?;
        }
        Ok(log)
    }

    fn add(&mut self, file: &File) -> Result<(), String> {
        let mut document: Value = serde_json::from_str(file.text.trim_start_matches('\u{feff}'))
            .map_err(|error| format!("it is not JSON: {error}"))?;
        if let Some(version) = document["version"].as_str().filter(|it| !it.starts_with("2.")) {
            return Err(format!("it is of version {version}, not SARIF 2.1.0"));
        }
        let runs = document.get_mut("runs").and_then(Value::as_array_mut);
        let runs = runs.ok_or("it is not SARIF: it has no list of `runs`")?;
        if runs.is_empty() {
            return Err("it holds no run of an analyzer".to_owned());
        }
        for run in runs.iter() {
            self.add_run(&file.name, Run(run))?;
        }
        match self.document.get_mut("runs").and_then(Value::as_array_mut) {
            Some(all) => all.append(runs),
            None => self.document = document,
        }
        Ok(())
    }

    fn add_run(&mut self, name: &str, run: Run) -> Result<(), String> {
        let (results, number) = (run.results()?, self.evidence.len());
        let mut evidence = run.artifacts();
        let mut left_out = std::collections::BTreeMap::<_, usize>::new();
        for (index, result) in results.iter().enumerate() {
            match why_left_out(result) {
                Some(why) => *left_out.entry(why).or_default() += 1,
                None => self.claims.push(run.claim((number, index), result, &mut evidence)),
            }
        }
        self.evidence.push(evidence);
        self.notes.extend(left_out.into_iter().map(|(why, count)| match count {
            1 => format!("1 result in {name} is left out, because it is {why}"),
            _ => format!("{count} results in {name} are left out, because they are {why}"),
        }));
        self.gaps.extend(run.gap().map(|why| format!("{name} may lack some reports: {why}")));
        Ok(())
    }

    /// One for each result that claims a fault, in order.
    pub fn alarms(&self) -> impl Iterator<Item = Alarm> {
        self.claims.iter().map(Claim::alarm)
    }

    /// The log, after `change` has had each of those results with its number.
    pub fn rewritten(&self, mut change: impl FnMut(usize, &mut Value)) -> Value {
        let mut document = self.document.clone();
        for (number, claim) in self.claims.iter().enumerate() {
            change(number, &mut document["runs"][claim.run]["results"][claim.result]);
        }
        document
    }
}

/// Some writers of JSON give every number a fraction.
fn whole_number(value: &Value) -> Option<usize> {
    value.as_f64().filter(|it| *it >= 0.0 && it.fract() == 0.0).map(|it| it as usize)
}

/// Whatever is not clearly one of these is judged.
fn why_left_out(result: &Value) -> Option<&'static str> {
    let is_accepted = |it: &Value| it.is_object() && it["status"].as_str().is_none_or(|it| it == "accepted");
    let suppressions = result["suppressions"].as_array().filter(|it| !it.is_empty());
    if suppressions.is_some_and(|it| it.iter().all(is_accepted)) {
        Some("suppressed")
    } else if matches!(result["kind"].as_str(), Some("pass" | "notApplicable" | "informational")) {
        Some("of a kind that is no fault")
    } else {
        (result["baselineState"] == "absent").then_some("gone since the baseline")
    }
}
