//! Confirming or refuting the reports of a static analyzer.

use std::sync::Arc;

use pathfold_exec::Code;
use pathfold_explore::Progress;
use pathfold_flow::Facts;
use pathfold_triage::{Case, Disk, Investigation as Inquiry, Log, Runs};
use pathfold_wire::{
    Alarm, Diagnostic, FlowGraph, Options, Place, Severity, TriageOptions, TriageReport, Triaged,
};

use crate::{Analysis, Program, Z3, sarif};

/// A program's static reports. Threads can share it, each investigating other reports.
///
/// ```
/// use pathfold::{File, Judgement, Options, Program, Request, Triage, TriageOptions, Z3};
///
/// let text = "int get(int ready) { int x = 1, *p = 0; if (ready) p = &x; return ready ? *p : 0; }";
/// let program = Program::compile(&Request::new(vec![File::new("get.c", text)], Options::default())).unwrap();
/// let triage = Triage::new(&program, &Options::default(), &TriageOptions::default()).unwrap();
///
/// assert_eq!(triage.run(&Z3::from_environment()).reports[0].verdict, Judgement::Refuted);
/// ```
pub struct Triage {
    program: Program,
    options: Options,
    settings: TriageOptions,
    facts: Arc<Facts>,
    runs: Runs,
    cases: Vec<Case>,
    /// The SARIF that the reports were read from.
    log: Option<Arc<Log>>,
    is_complete: bool,
    warnings: Vec<Diagnostic>,
}

impl Triage {
    /// With the reports of Pathfold's own reporter.
    ///
    /// # Errors
    ///
    /// If the program has no entry function.
    pub fn new(
        program: &Program,
        options: &Options,
        settings: &TriageOptions,
    ) -> Result<Self, Box<Diagnostic>> {
        let mut triage = Self::empty(program, options, settings)?;
        let has_followed_all;
        (triage.cases, has_followed_all) = pathfold_triage::report(&triage.facts);
        let gaps = [
            program
                .is_partial
                .then_some("code that could not be compiled was left out, so it has no reports"),
            (!has_followed_all).then_some(
                "the value-flow graph is too large to follow to its end, so some reports are missing",
            ),
        ];
        triage.is_complete = gaps == [None; 2];
        triage.warnings.extend(gaps.into_iter().flatten().map(warning));
        Ok(triage)
    }

    /// With the reports in these SARIF files.
    ///
    /// # Errors
    ///
    /// If the program has no entry function, or a file is not SARIF, or says that its analyzer failed.
    pub fn from_sarif(
        program: &Program,
        options: &Options,
        settings: &TriageOptions,
        files: &[crate::File],
    ) -> Result<Self, Box<Diagnostic>> {
        let log = Log::read(files).map_err(|why| Diagnostic::new(Severity::Error, Place::default(), why))?;
        Self::from_log(program, options, settings, Arc::new(log), None)
    }

    #[doc(hidden)]
    pub fn from_log(
        program: &Program,
        options: &Options,
        settings: &TriageOptions,
        log: Arc<Log>,
        disk: Option<&dyn Disk>,
    ) -> Result<Self, Box<Diagnostic>> {
        let mut triage = Self::empty(program, options, settings)?;
        triage.cases = log.cases(&triage.facts, disk);
        triage.warnings.extend(warnings(&log));
        (triage.is_complete, triage.log) = (log.gaps.is_empty(), Some(log));
        Ok(triage)
    }

    /// The report of a triage that was stopped, for this reason, before it was set up.
    #[doc(hidden)]
    pub fn unstarted(log: Option<&Log>, reason: &str) -> TriageReport {
        let mut report = TriageReport::default();
        report.reports =
            log.into_iter().flat_map(Log::alarms).map(|alarm| undecided(alarm, reason)).collect();
        report.complete = !report.reports.is_empty() && log.is_some_and(|it| it.gaps.is_empty());
        report.warnings.extend(log.into_iter().flat_map(warnings));
        report.warnings.push(warning(&format!("{reason} before the program was analysed")));
        report
    }

    fn empty(
        program: &Program,
        options: &Options,
        settings: &TriageOptions,
    ) -> Result<Self, Box<Diagnostic>> {
        if options.entry.is_some() {
            program.code().entries(options.entry.as_deref())?;
        }
        let program = program.for_triage();
        let entry = program.ir().definition(options.entry.as_deref().unwrap_or("main"));
        Ok(Self {
            program: program.clone(),
            options: options.clone(),
            settings: settings.clone(),
            facts: Arc::new(Facts::new(program.shared_ir(), entry, options.malloc_may_fail)),
            runs: Runs::default(),
            cases: Vec::new(),
            log: None,
            is_complete: true,
            warnings: program.warnings().to_vec(),
        })
    }

    pub fn alarms(&self) -> impl ExactSizeIterator<Item = &Alarm> {
        self.cases.iter().map(|case| &case.alarm)
    }

    /// The value flow of the report with this index.
    pub fn graph(&self, index: usize) -> Option<&FlowGraph> {
        self.cases.get(index).map(|case| &case.graph)
    }

    /// Whether the report with this index is about code that has changed since.
    #[doc(hidden)]
    pub fn is_stale(&self, index: usize) -> bool {
        self.cases.get(index).is_some_and(|case| case.is_stale)
    }

    /// Starts on the report with this index.
    pub fn investigate(&self, index: usize, z3: Z3) -> Option<Investigation> {
        let case = self.cases.get(index)?;
        let run =
            Run::new((self.program.code(), self.facts.clone(), self.runs.clone()), |(code, facts, runs)| {
                Inquiry::new(code, facts, runs, case, &self.options, &self.settings, z3.0.clone())
            });
        Some(Investigation { program: self.program.clone(), options: self.options.clone(), z3, run })
    }

    /// The result of a report that is not investigated, for this reason.
    #[doc(hidden)]
    pub fn unjudged(&self, index: usize, reason: &str) -> Option<Triaged> {
        Some(self.cases.get(index)?.unsearched(reason))
    }

    /// Investigates every report in turn, with a Z3 that is ready.
    pub fn run(&self, z3: &Z3) -> TriageReport {
        let investigations = (0..self.cases.len()).filter_map(|index| self.investigate(index, z3.clone()));
        let results = investigations.map(|mut investigation| {
            while investigation.advance(u64::MAX) == Progress::Running {}
            investigation.stop("Z3 is not ready");
            investigation.result()
        });
        self.report(results.collect())
    }

    /// `reports` are the results of all investigations, in order.
    pub fn report(&self, reports: Vec<Triaged>) -> TriageReport {
        let mut report = TriageReport::default();
        (report.reports, report.warnings) = (reports, self.warnings.clone());
        report.complete = self.is_complete;
        report.assumptions = pathfold_triage::assumptions(&self.facts);
        report
    }

    /// The SARIF that was read, or else the reporter's, with each verdict in the result's `properties.pathfold`
    /// and each trace as a further code flow.
    pub fn sarif(&self, report: &TriageReport) -> String {
        sarif::triage_sarif(report, self.log.as_deref(), Some(&self.program))
    }
}

fn warning(message: &str) -> Diagnostic {
    Diagnostic::new(Severity::Warning, Place::default(), message)
}

fn warnings(log: &Log) -> impl Iterator<Item = Diagnostic> {
    log.notes.iter().chain(&log.gaps).map(|it| warning(it))
}

fn undecided(alarm: Alarm, reason: &str) -> Triaged {
    let mut triaged = Triaged::default();
    (triaged.alarm, triaged.reason) = (alarm, reason.to_owned());
    triaged
}

self_cell::self_cell! {
    struct Run {
        owner: (Code, Arc<Facts>, Runs),
        #[not_covariant]
        dependent: Inquiry,
    }
}

/// The work on one report, which its caller drives a slice at a time.
pub struct Investigation {
    program: Program,
    options: Options,
    z3: Z3,
    run: Run,
}

impl Investigation {
    /// As [`Analysis::advance`].
    pub fn advance(&mut self, work: u64) -> Progress {
        self.run.with_dependent_mut(|_, inquiry| inquiry.advance(work))
    }

    /// Ends it with what is known so far. `reason` is given if that decides nothing.
    pub fn stop(&mut self, reason: &str) {
        self.run.with_dependent_mut(|_, inquiry| inquiry.stop(reason));
    }

    /// Undecided until the investigation is done.
    pub fn result(&self) -> Triaged {
        self.run.with_dependent(|_, inquiry| inquiry.result().clone())
    }

    /// The search that best shows the verdict, at its start. Nothing if there was no search. That of a confirmed
    /// report starts near the fault, unless it is to have every step of the trace.
    #[doc(hidden)]
    pub fn search(&self, whole_trace: bool) -> Option<Analysis> {
        let plan = self.run.with_dependent(|_, inquiry| {
            inquiry.confirming().filter(|_| whole_trace).or_else(|| inquiry.shown())
        })?;
        Some(Analysis::of(&self.program, &self.options, |code| {
            plan.search(code, &self.options, self.z3.0.clone())
        }))
    }
}
