//! Runs the program in each merge mode, or in each order, one after the other, in a worker of its own.

use pathfold_wire::protocol::{Command, News, Reply, Task};
use pathfold_wire::{Merge, Request, SearchOrder, Stats};

use super::{App, Effect, Panel, Status};

/// Seconds for each run. Without merging, many a program would take years.
const TIME_LIMIT: u32 = 3;
/// What is compared for threads, which merge alike in all modes: each with a name, and whether it has reduction.
pub const REDUCTIONS: [(&str, Merge, bool); 4] = [
    ("Neither", Merge::None, false),
    ("Reduction", Merge::None, true),
    ("Merging", Merge::Values, false),
    ("Both", Merge::Values, true),
];
/// Each has its comparison.
const PANELS: [Panel; 2] = [Panel::Compare, Panel::Search];

#[derive(Debug, Default)]
pub struct Comparison {
    /// For the first so many of [`Merge::ALL`], [`REDUCTIONS`] or [`SearchOrder::ALL`]. Nothing for a run whose worker crashed.
    pub results: Vec<Option<Effort>>,
    /// What is compared, as for the first run.
    request: Option<Request>,
    /// The run whose request was last held against that.
    checked: u32,
    has_threads: bool,
    is_counting: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Effort {
    pub stats: Stats,
    /// If not, the counts are those of a part of the work.
    pub is_complete: bool,
    /// The line of the first finding.
    pub fault: Option<u32>,
}

/// The request for one of a panel's runs, if it has so many.
fn variant(panel: Panel, request: &Request, index: usize, has_threads: bool) -> Option<Request> {
    let mut request = request.clone();
    match panel {
        Panel::Search => request.options.search = *SearchOrder::ALL.get(index)?,
        _ if has_threads => {
            let options = &mut request.options;
            // In another order, a stage that merges may finish first, and the counts would be its own.
            ((_, options.merge, options.reduction), options.search) =
                (*REDUCTIONS.get(index)?, SearchOrder::Dfs);
        }
        _ => request.options.merge = *Merge::ALL.get(index)?,
    }
    request.options.timeout = request.options.timeout.min(TIME_LIMIT);
    Some(request)
}

impl App {
    fn comparison_of(&mut self, panel: Panel) -> &mut Comparison {
        if panel == Panel::Search { &mut self.race } else { &mut self.comparison }
    }

    fn counting(&mut self) -> Option<Panel> {
        PANELS.into_iter().find(|&panel| self.comparison_of(panel).is_counting)
    }

    pub fn counted(&mut self, reply: Reply) {
        let awaited = self.counting().map(|panel| self.comparison_of(panel).results.len());
        match reply.news {
            _ if Some(reply.run as usize) != awaited => {}
            News::Finished(report) => {
                let fault = report.findings.first().map(|finding| finding.place.line);
                self.note_effort(Some(Effort { stats: report.stats, is_complete: report.complete, fault }))
            }
            News::Rejected(_) => self.note_effort(None),
            _ => {}
        }
    }

    pub fn counter_crashed(&mut self) {
        self.effects.push(Effect::EndCounter);
        self.note_effort(None);
    }

    fn note_effort(&mut self, effort: Option<Effort>) {
        let Some(panel) = self.counting() else { return };
        let Comparison { results, is_counting, .. } = self.comparison_of(panel);
        results.push(effort);
        *is_counting = false;
        // The worker may hold a second Z3, and all its memory.
        if variant(panel, &Request::default(), results.len(), false).is_none() {
            self.effects.push(Effect::EndCounter);
        }
    }

    pub(super) fn request_comparisons(&mut self) {
        PANELS.into_iter().for_each(|panel| self.request_comparison(panel));
    }

    fn request_comparison(&mut self, panel: Panel) {
        if !self.panels.contains(&panel) {
            return self.stop_counting(panel);
        }
        let (id, has_threads) = (self.analysis.id, self.run.has_threads);
        let is_alike = self.comparison_of(panel).has_threads == has_threads;
        if std::mem::replace(&mut self.comparison_of(panel).checked, id) != id || !is_alike {
            let request = variant(panel, &self.document.request, 0, has_threads);
            if self.comparison_of(panel).request != request || !is_alike {
                self.stop_counting(panel);
                *self.comparison_of(panel) =
                    Comparison { request, checked: id, has_threads, ..Comparison::default() };
            }
        }
        if !self.is_current() || self.analysis.status == Status::Rejected || self.counting().is_some() {
            return;
        }
        let Comparison { results, request, is_counting, .. } = self.comparison_of(panel);
        let (run, runs) =
            (results.len(), if panel == Panel::Search { SearchOrder::ALL.len() } else { Merge::ALL.len() });
        if let Some(request) =
            request.as_ref().filter(|_| run < runs).and_then(|it| variant(panel, it, run, has_threads))
        {
            *is_counting = true;
            let (request, task) =
                (Box::new(request), if panel == Panel::Search { Task::Race } else { Task::Count });
            self.effects.push(Effect::Count(Command::Load { run: run as u32, request, task, stage: None }));
        }
    }

    fn stop_counting(&mut self, panel: Panel) {
        if std::mem::take(&mut self.comparison_of(panel).is_counting) {
            self.effects.push(Effect::EndCounter);
        }
    }
}
