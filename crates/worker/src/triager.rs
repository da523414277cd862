//! Judges a program's static reports, one after the other.

use std::sync::Arc;

use pathfold::{Analysis, Investigation, Program, Progress, SarifLog, Triage, Z3};
use pathfold_wire::protocol::{Inquiry, Listing, News};
use pathfold_wire::{Options, Triaged};

use crate::host;
use crate::session::{SLICE, STRIDE};

/// A report file for a large project can have many more, of which few concern the files in the page.
const MOST_REPORTS: usize = 500;

pub(crate) struct Triager {
    run: u32,
    triage: Triage,
    z3: Z3,
    selected: Option<usize>,
    whole_trace: bool,
    /// The reports that are still to be judged, the last first.
    waiting: Vec<usize>,
    current: Option<(usize, Investigation)>,
    search: Option<Analysis>,
}

pub(crate) fn start(run: u32, program: &Program, options: &Options, inquiry: &Inquiry) -> Option<Triager> {
    let triage = read(program, options, inquiry).and_then(unless_misleading);
    let triage = triage.map_err(|why| host::reply(run, News::Alarms(Err(why)))).ok()?;
    let alarms: Vec<_> = triage.alarms().take(MOST_REPORTS).cloned().collect();
    let selected = inquiry.selected.map(|index| index as usize);
    let is_wanted = |index: &usize| *index >= inquiry.judged || Some(*index) == selected;
    let waiting = (0..alarms.len()).rev().filter(is_wanted).collect();
    let stale = (0..alarms.len() as u32).filter(|&index| triage.is_stale(index as usize)).collect();
    let omitted = triage.alarms().len() - alarms.len();
    host::reply(run, News::Alarms(Ok(Listing { alarms, omitted, stale })));
    Some(Triager {
        run,
        triage,
        z3: host::z3(),
        selected,
        whole_trace: inquiry.whole_trace,
        waiting,
        current: None,
        search: None,
    })
}

/// As `pathfold triage` prints them.
pub(crate) fn write(
    program: &Program,
    options: &Options,
    inquiry: &Inquiry,
    verdicts: &[Triaged],
    as_sarif: bool,
) -> Option<String> {
    let triage = read(program, options, inquiry).ok()?;
    let rest = (verdicts.len()..).map_while(|index| triage.unjudged(index, "the page has not judged it"));
    let report = triage.report(verdicts.iter().cloned().chain(rest).collect());
    if as_sarif { Some(triage.sarif(&report)) } else { serde_json::to_string_pretty(&report).ok() }
}

fn read(program: &Program, options: &Options, inquiry: &Inquiry) -> Result<Triage, String> {
    let settings = &inquiry.options;
    let triage = if inquiry.sarif.is_empty() {
        Triage::new(program, options, settings)
    } else {
        let mut log = SarifLog::read(&inquiry.sarif)?;
        log.analysed.clone_from(&inquiry.analysed);
        Triage::from_log(program, options, settings, Arc::new(log), None)
    };
    triage.map_err(|error| error.message)
}

/// An empty list would say that there is nothing to report.
fn unless_misleading(triage: Triage) -> Result<Triage, String> {
    let mut report = triage.report(Vec::new());
    match report.warnings.pop() {
        Some(why) if !report.complete && triage.alarms().len() == 0 => Err(why.message),
        _ => Ok(triage),
    }
}

impl Triager {
    /// The search that best shows the selected report's verdict.
    pub(crate) fn into_search(self) -> Option<Analysis> {
        self.search
    }

    /// Works for one slice.
    pub(crate) fn work(&mut self) -> Progress {
        let start = host::now();
        while host::now() - start < SLICE {
            let Some((index, investigation)) = &mut self.current else {
                let Some(next) = self.waiting.pop() else { return Progress::Done };
                self.current = self.triage.investigate(next, self.z3.clone()).map(|it| (next, it));
                continue;
            };
            match investigation.advance(STRIDE) {
                Progress::Done => {
                    host::reply(self.run, News::Judged(*index, Box::new(investigation.result())))
                }
                Progress::Running => continue,
                waiting => return waiting,
            }
            if let Some(search) =
                (self.selected == Some(*index)).then(|| investigation.search(self.whole_trace)).flatten()
            {
                host::reply(
                    self.run,
                    News::Searching(self.triage.graph(*index).cloned().unwrap_or_default()),
                );
                self.search = Some(search);
            }
            self.current = None;
        }
        Progress::Running
    }
}
