//! Runs the program in each merge mode, one after the other, in a worker of its own.

use pathfold_wire::protocol::{Command, News, Reply, Task};
use pathfold_wire::{Merge, Request, Stats};

use super::{App, Effect, Panel, Status};

/// Seconds for each mode. Without merging, many a program would take years.
const TIME_LIMIT: u32 = 3;

#[derive(Debug, Default)]
pub struct Comparison {
    /// For the first so many of [`Merge::ALL`]. Nothing for a mode whose worker crashed.
    pub results: Vec<Option<Effort>>,
    /// What is compared, with merging off.
    request: Option<Request>,
    /// The run whose request was last held against that.
    checked: u32,
    is_counting: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Effort {
    pub stats: Stats,
    /// If not, the counts are those of a part of the work.
    pub is_complete: bool,
}

impl App {
    pub fn counted(&mut self, reply: Reply) {
        match reply.news {
            _ if reply.run as usize != self.comparison.results.len() => {}
            News::Finished(report) => {
                self.note_effort(Some(Effort { stats: report.stats, is_complete: report.complete }))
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
        if std::mem::take(&mut self.comparison.is_counting) {
            self.comparison.results.push(effort);
            // The worker may hold a second Z3, and all its memory.
            if self.comparison.results.len() == Merge::ALL.len() {
                self.effects.push(Effect::EndCounter);
            }
        }
    }

    pub(super) fn request_comparison(&mut self) {
        if !self.panels.contains(&Panel::Compare) {
            return self.stop_counting();
        }
        if std::mem::replace(&mut self.comparison.checked, self.analysis.id) != self.analysis.id {
            let mut request = self.document.request.clone();
            request.options.merge = Merge::None;
            request.options.timeout = request.options.timeout.min(TIME_LIMIT);
            if self.comparison.request.as_ref() != Some(&request) {
                self.stop_counting();
                (self.comparison.request, self.comparison.results) = (Some(request), Vec::new());
            }
        }
        let compiles = self.is_current() && self.analysis.status != Status::Rejected;
        let Comparison { results, request, is_counting, .. } = &mut self.comparison;
        if let (Some(request), Some(&merge)) = (request, Merge::ALL.get(results.len()))
            && compiles
            && !std::mem::replace(is_counting, true)
        {
            let mut request = Box::new(request.clone());
            request.options.merge = merge;
            self.effects.push(Effect::Count(Command::Load {
                run: results.len() as u32,
                request,
                task: Task::Count,
            }));
        }
    }

    fn stop_counting(&mut self) {
        if std::mem::take(&mut self.comparison.is_counting) {
            self.effects.push(Effect::EndCounter);
        }
    }
}
