//! Judges a program's static reports, one after the other.

use pathfold::{Analysis, Investigation, Program, Progress, Triage, Z3};
use pathfold_wire::protocol::{Inquiry, News};
use pathfold_wire::{Options, TriageOptions};

use crate::host;
use crate::session::{Judging, SLICE, STRIDE};

/// A report file for a large project can have many more, of which few concern the files in the page.
const MOST_REPORTS: usize = 500;

struct Triager {
    run: u32,
    triage: Triage,
    z3: Z3,
    selected: Option<usize>,
    /// The reports that are still to be judged, the last first.
    waiting: Vec<usize>,
    current: Option<(usize, Investigation)>,
    search: Option<Analysis>,
}

pub(crate) fn start(
    run: u32,
    program: &Program,
    options: &Options,
    inquiry: &Inquiry,
) -> Option<Box<dyn Judging>> {
    let triage = match inquiry.sarif.as_slice() {
        [] => Triage::new(program, options, &TriageOptions::default()),
        files => Triage::from_sarif(program, options, &TriageOptions::default(), files),
    };
    let triage = triage.map_err(|error| host::reply(run, News::Alarms(Err(error.message)))).ok()?;
    let alarms: Vec<_> = triage.alarms().take(MOST_REPORTS).cloned().collect();
    let selected = inquiry.selected.map(|index| index as usize);
    let is_wanted = |index: &usize| *index >= inquiry.judged || Some(*index) == selected;
    let waiting = (0..alarms.len()).rev().filter(is_wanted).collect();
    host::reply(run, News::Alarms(Ok((alarms, triage.alarms().len()))));
    Some(Box::new(Triager { run, triage, z3: host::z3(), selected, waiting, current: None, search: None }))
}

impl Judging for Triager {
    fn into_search(self: Box<Self>) -> Option<Analysis> {
        self.search
    }

    fn work(&mut self) -> Progress {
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
            if let Some(search) = (self.selected == Some(*index)).then(|| investigation.search()).flatten() {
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
