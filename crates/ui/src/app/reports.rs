//! Static reports and their verdicts. While their panel is open, each run begins by judging them, and the
//! tree of a selected report is the search for its trace.

use pathfold_wire::protocol::{Inquiry, Task};
use pathfold_wire::{Alarm, File, FlowGraph, Place, Request, Triaged, View};

use super::{App, Panel};

#[derive(Debug, Default)]
pub struct Reports {
    /// Without any, the reports are those of the built-in reporter.
    pub sarif: Vec<File>,
    pub selected: Option<u32>,
    /// Whether the graph pane shows the value flow, rather than the control flow.
    pub shows_flow: bool,
    /// Missing until the worker has listed them. An error says why it could not.
    pub alarms: Option<Result<Vec<Alarm>, String>>,
    /// How many more there are than the page lists.
    pub omitted: usize,
    /// For the first so many alarms.
    pub verdicts: Vec<Triaged>,
    /// What the verdicts are about.
    request: Request,
    /// The selected report's graph, until its search begins.
    pub(super) flow: Option<FlowGraph>,
    /// A run that was started with the panel closed.
    run_without: Option<u32>,
}

impl Reports {
    pub(super) fn new(view: &View) -> Self {
        Self { sarif: view.sarif.clone(), selected: view.report, shows_flow: true, ..Self::default() }
    }

    pub(super) fn list(&mut self, listed: Result<(Vec<Alarm>, usize), String>) {
        self.omitted = listed.as_ref().map_or(0, |(alarms, all)| all - alarms.len());
        self.alarms = Some(listed.map(|(alarms, _)| alarms));
    }

    pub(super) fn judge(&mut self, index: usize, verdict: Triaged) {
        if index == self.verdicts.len() {
            self.verdicts.push(verdict);
        }
    }
}

pub(super) fn is_sarif(file: &File) -> bool {
    file.name.ends_with(".sarif") || file.name.ends_with(".json")
}

impl App {
    /// Selecting the selected report again goes back to the whole program.
    pub fn select_report(&mut self, index: u32) {
        self.reports.selected = Some(index).filter(|_| self.reports.selected != Some(index));
        self.reports.shows_flow = true;
        self.rerun();
    }

    /// Lists the reports of SARIF files, or with none those of the built-in reporter.
    pub fn open_reports(&mut self, request: Request, sarif: Vec<File>) {
        let mut view = self.view_of_panels();
        view.panels.push(Panel::Reports.name().to_owned());
        view.sarif = sarif;
        self.open(request, view);
    }

    /// The selected report's verdict, if the tree shows its search.
    pub fn searched_report(&self) -> Option<&Triaged> {
        let index = self.reports.selected.filter(|_| self.is_current() && self.run.value_flow.is_some())?;
        self.reports.verdicts.get(index as usize)
    }

    /// Shows a step of a trace, at the last time that the search passes it.
    pub fn select_step(&mut self, place: &Place) {
        let site = self.pointer_at(place).map(|pointer| pointer.site);
        let moments = &self.run.timeline.moments[..self.last_moment()];
        if let Some(index) =
            moments.iter().rposition(|moment| Some(moment.site) == site && moment.what.is_forward())
        {
            self.visit(index);
        }
        self.select_place(place);
    }

    /// What the worker is to do with the document.
    pub(super) fn task(&mut self) -> Task {
        let reports = &mut self.reports;
        reports.flow = None;
        if !self.panels.contains(&Panel::Reports) {
            reports.run_without = Some(self.analysis.id);
            return Task::Record;
        }
        if reports.request != self.document.request {
            (reports.request, reports.verdicts) = (self.document.request.clone(), Vec::new());
        }
        Task::Triage(Inquiry {
            sarif: reports.sarif.clone(),
            selected: reports.selected,
            judged: reports.verdicts.len(),
        })
    }

    pub(super) fn follow_reports_panel(&mut self) {
        let is_outdated = match self.panels.contains(&Panel::Reports) {
            true => self.reports.run_without == Some(self.analysis.id),
            false => self.reports.selected.take().is_some(),
        };
        if is_outdated {
            self.rerun();
        }
    }
}
