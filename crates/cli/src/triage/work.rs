//! The work of `pathfold triage`, which leaves each thing that it has done where the waiting thread can see it.

use std::num::NonZero;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, OnceLock};
use std::{fs, thread};

use pathfold::{
    CutReason, Diagnostic, Disk, File, Place, Progress, SLICE, SarifLog, Severity, Supervisor, Triage,
    TriageReport, Triaged,
};

use super::TriageArguments;
use crate::refusal::Refusal;
use crate::{database, sources};

const BAR_WIDTH: usize = 30;

#[derive(Default)]
pub(super) struct Work {
    log: OnceLock<Arc<SarifLog>>,
    files: OnceLock<Vec<File>>,
    judging: OnceLock<(Triage, Vec<OnceLock<Triaged>>)>,
}

impl Work {
    pub(super) fn run(&self, arguments: &TriageArguments, supervisor: &Supervisor) -> Result<(), Refusal> {
        let triage = self.set_up(arguments)?;
        let results = triage.alarms().map(|_| OnceLock::new()).collect();
        let (triage, results) = self.judging.get_or_init(|| (triage, results));
        let next = AtomicUsize::new(0);
        let investigate = || {
            let z3 = supervisor.z3();
            while supervisor.reason_to_stop().is_none() {
                let index = next.fetch_add(1, Ordering::Relaxed);
                let Some(mut investigation) = triage.investigate(index, z3.clone()) else { return };
                while supervisor.reason_to_stop().is_none() && investigation.advance(SLICE) != Progress::Done
                {
                }
                investigation.stop(why_stopped(supervisor));
                results[index].get_or_init(|| investigation.result());
            }
        };
        let jobs = arguments.jobs.or(thread::available_parallelism().ok()).map_or(1, NonZero::get);
        thread::scope(|scope| {
            for _ in 0..jobs.min(results.len()) {
                scope.spawn(investigate);
            }
        });
        Ok(())
    }

    fn set_up(&self, arguments: &TriageArguments) -> Result<Triage, Refusal> {
        let (options, settings) = arguments.options();
        let (paths, flags) = match &arguments.database {
            Some(path) => database::units(path, &arguments.files)?,
            None => (arguments.files.clone(), Vec::new()),
        };
        if !arguments.report.is_empty() {
            let refuse =
                |why| Refusal::Invalid(vec![Diagnostic::new(Severity::Error, Place::default(), why)]);
            _ = self
                .log
                .set(Arc::new(SarifLog::read(&database::reports(&arguments.report)?).map_err(refuse)?));
        }
        let compiled = sources::compile_project(&paths, &options, Some(&flags))?;
        _ = self.files.set(compiled.files);
        let program = compiled.program.map_err(Refusal::Invalid)?;
        let triage = match self.log.get() {
            Some(log) => Triage::from_log(&program, &options, &settings, log.clone(), Some(&RealDisk)),
            None => Triage::new(&program, &options, &settings),
        };
        triage.map_err(|diagnostic| Refusal::Invalid(vec![*diagnostic]))
    }

    pub(super) fn files(&self) -> &[File] {
        self.files.get().map_or(&[], |it| it)
    }

    pub(super) fn progress(&self) -> String {
        let Some((_, results)) = self.judging.get() else {
            return if self.files.get().is_none() { "reading the program" } else { "following its pointers" }
                .to_owned();
        };
        let done = results.iter().filter(|it| it.get().is_some()).count();
        let bar = "#".repeat(BAR_WIDTH * done / results.len().max(1));
        format!("[{bar:<BAR_WIDTH$}] {done} of {} reports", results.len())
    }

    /// From this index on, up to the first that is not there yet.
    pub(super) fn verdicts_from(&self, index: usize) -> Option<Vec<&Triaged>> {
        Some(self.judging.get()?.1[index..].iter().map_while(OnceLock::get).collect())
    }

    pub(super) fn warnings(&self) -> Vec<Diagnostic> {
        self.judging.get().map_or(Vec::new(), |it| it.0.report(Vec::new()).warnings)
    }

    /// The verdicts so far. The other reports are undecided.
    pub(super) fn report(&self, supervisor: &Supervisor) -> TriageReport {
        let why = why_stopped(supervisor);
        let Some((triage, results)) = self.judging.get() else {
            return Triage::unstarted(self.log.get().map(|it| &**it), why);
        };
        let result = |(index, result): (_, &OnceLock<_>)| {
            result.get().cloned().or_else(|| triage.unjudged(index, why))
        };
        triage.report(results.iter().enumerate().filter_map(result).collect())
    }

    pub(super) fn sarif(&self, report: &TriageReport) -> String {
        match self.judging.get() {
            Some((triage, _)) => triage.sarif(report),
            // A log that was read only after the report was made is not the report's.
            None => pathfold::triage_sarif(
                report,
                self.log.get().filter(|_| !report.reports.is_empty()).map(|it| &**it),
                None,
            ),
        }
    }
}

fn why_stopped(supervisor: &Supervisor) -> &'static str {
    match supervisor.reason_to_stop() {
        Some(CutReason::Timeout) => "the time was up (--timeout)",
        _ => "the run was stopped",
    }
}

struct RealDisk;

impl Disk for RealDisk {
    fn real_path(&self, path: &str) -> Option<String> {
        let path = fs::canonicalize(path).ok().filter(|it| it.is_file())?;
        Some(path.to_string_lossy().trim_start_matches(r"\\?\").to_owned())
    }

    fn bytes(&self, path: &str) -> Option<Vec<u8>> {
        fs::read(self.real_path(path)?).ok()
    }
}
