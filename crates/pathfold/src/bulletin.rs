//! What an analysis has found so far, kept where another thread can take it in the middle of a step.

use std::sync::{Arc, Mutex, OnceLock};
use std::time::{Duration, Instant};

use pathfold_exec::Watcher;
use pathfold_ir::Span;

use crate::supervisor::{Supervisor, lock};
use crate::{
    Advice, Analysis, Cut, CutReason, Finding, Listing, Options, Program, Progress, Rejection, Report, Stats,
    Verdict,
};

/// About a millisecond of work between two looks at the supervisor.
pub const SLICE: u64 = 20_000;
/// Findings are posted at once. The rest is copied this often, or more seldom if that takes long.
const PERIOD: Duration = Duration::from_millis(50);
const WORK_PER_COPY: u32 = 50;

pub struct Bulletin {
    supervisor: Supervisor,
    options: Options,
    program: OnceLock<Program>,
    listing: OnceLock<Listing>,
    queries: Mutex<String>,
    /// The report, and whether it is the last.
    report: Mutex<(Report, bool)>,
    /// Of the latest instruction that may take long.
    span: Mutex<Option<Span>>,
}

impl Bulletin {
    pub fn new(supervisor: &Supervisor, options: &Options) -> Arc<Self> {
        let (program, listing, queries, report, span) = Default::default();
        Arc::new(Self {
            supervisor: supervisor.clone(),
            options: options.clone(),
            program,
            listing,
            queries,
            report,
            span,
        })
    }

    /// The supervisor's work: explores all inputs, until that is done or must stop.
    ///
    /// # Errors
    ///
    /// If the program has no entry function.
    pub fn explore(self: &Arc<Self>, program: Program) -> Result<(), Rejection> {
        let program = self.program.get_or_init(|| program);
        let mut analysis = Analysis::new(program, &self.options, self.supervisor.z3())?;
        analysis.watch(self.clone());
        self.listing.get().into_iter().for_each(|&listing| analysis.list(listing));
        let (began, mut due, mut advice) = (Instant::now(), Instant::now(), None);
        loop {
            let now = Instant::now();
            if now >= due {
                self.post(&analysis, false);
                due = now + PERIOD.max(now.elapsed() * WORK_PER_COPY);
                if advice.is_none()
                    && began.elapsed().as_secs_f64() > Advice::PATIENCE_SECONDS
                    && !analysis.findings().is_empty()
                {
                    advice = Some(self.advise(program));
                }
            }
            if analysis.advance(SLICE) == Progress::Done {
                break;
            }
            if let Some(reason) = self.supervisor.reason_to_stop() {
                analysis.stop(reason);
                break;
            }
        }
        self.post(&analysis, true);
        advice.iter().for_each(|advice| advice.add_to(&mut lock(&self.report).0));
        if self.supervisor.reason_to_stop().is_none() {
            self.advise(program).add_to(&mut lock(&self.report).0);
        }
        self.supervisor.answered();
        Ok(())
    }

    /// As [`Analysis::list`].
    pub fn list(&self, listing: Listing) {
        _ = self.listing.set(listing);
    }

    pub fn take_queries(&self) -> String {
        std::mem::take(&mut lock(&self.queries))
    }

    fn post(&self, analysis: &Analysis, is_last: bool) {
        let (report, queries) = (analysis.report(), analysis.queries());
        *lock(&self.queries) = queries;
        // The old one is freed with the lock open.
        let _old = std::mem::replace(&mut *lock(&self.report), (report, is_last));
    }

    /// For the findings that have been posted. The report is whole without it, and so may be taken meanwhile.
    fn advise(&self, program: &Program) -> Advice {
        let mut advice = Advice::new(program, &self.options, &lock(&self.report).0, self.supervisor.z3());
        while self.supervisor.reason_to_stop().is_none() && advice.advance() == Progress::Running {}
        advice
    }

    /// Nothing until it is compiled.
    pub fn program(&self) -> Option<&Program> {
        self.program.get()
    }

    /// The number of findings, and the counts.
    pub fn progress(&self) -> (usize, Stats) {
        let report = &lock(&self.report).0;
        (report.findings.len(), report.stats.clone())
    }

    /// Once the supervisor has stopped waiting: the last report, or else what there is, with a cut.
    pub fn take_report(&self) -> Report {
        let (mut report, is_last) = std::mem::take(&mut *lock(&self.report));
        if is_last {
            return report;
        }
        let reason = self.supervisor.reason_to_stop().unwrap_or(CutReason::Stopped);
        let mut message = match reason {
            CutReason::Timeout => {
                format!("the run takes more than {} seconds (--timeout)", self.options.timeout)
            }
            _ => "the run was stopped".to_owned(),
        };
        if self.program().is_none() {
            message += ", and the program was not yet compiled";
        }
        let at = self.program().zip(*lock(&self.span));
        let place = at.map(|(program, span)| pathfold_exec::place(&program.ir().sources, span));
        report.cuts.push(Cut::new(reason, place.unwrap_or_default(), message));
        report.verdict = if report.findings.is_empty() { Verdict::Unknown } else { Verdict::Faulty };
        report
    }
}

impl Watcher for Bulletin {
    fn found(&self, finding: &Finding) {
        lock(&self.report).0.findings.push(finding.clone());
    }

    fn entered(&self, span: Span) {
        *lock(&self.span) = Some(span);
    }

    fn interrupts(&self) -> bool {
        self.supervisor.reason_to_stop().is_some()
    }
}
