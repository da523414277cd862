//! Static reports and their verdicts. While their panel is open, each run begins by judging them, and the
//! tree of a selected report is the search for its trace.

use pathfold_wire::protocol::{Command, Inquiry, Listing, Task, Writing};
use pathfold_wire::{File, FlowGraph, Remark, Request, TriageOptions, Triaged, View};

use super::{App, Effect, Field, Pane, Panel, Pointer, Status};

/// A link may ask for any budget, and a report's search does not yield to the next one.
const MOST_BUDGET: u64 = 1_000_000_000;

#[derive(Debug, Default)]
pub struct Reports {
    /// Without any, the reports are those of the built-in reporter.
    pub sarif: Vec<File>,
    /// The texts that those are about, for each file that has been edited since.
    pub analysed: Vec<File>,
    pub selected: Option<u32>,
    pub options: TriageOptions,
    /// Whether a confirmed report's search is the one with every step of its trace. Only an old link's is not.
    pub(super) whole_trace: bool,
    /// Whether the graph pane shows the value flow, rather than the control flow.
    pub shows_flow: bool,
    /// Missing until the worker has listed them. An error says why it could not.
    pub listing: Option<Result<Listing, String>>,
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
        let (sarif, analysed) = (view.sarif.clone(), view.analysed.clone());
        let whole_trace = view.whole_trace || view.step.is_none();
        let mut options = view.triage.clone().unwrap_or_default();
        options.budget = options.budget.min(MOST_BUDGET);
        Self {
            options,
            sarif,
            analysed,
            whole_trace,
            selected: view.report,
            shows_flow: !view.control_flow,
            ..Self::default()
        }
    }

    /// As a link has them.
    pub(super) fn stated_options(&self) -> Option<TriageOptions> {
        Some(self.options.clone()).filter(|it| *it != TriageOptions::default())
    }

    pub(super) fn list(&mut self, listing: Result<Listing, String>) {
        self.listing = Some(listing);
    }

    /// A file is about to change from this text.
    pub(super) fn note_edit(&mut self, name: &str, text: &str) {
        let is_first = self.analysed.iter().all(|file| file.name != name);
        if is_first && !self.sarif.is_empty() && !text.trim().is_empty() {
            self.analysed.push(File::new(name, text));
        }
    }

    pub(super) fn note_renaming(&mut self, old: &str, new: &str) {
        self.analysed.retain(|file| file.name != new);
        self.analysed.iter_mut().filter(|file| file.name == old).for_each(|file| file.name = new.to_owned());
    }

    fn inquiry(&self) -> Inquiry {
        let (sarif, analysed) = (self.sarif.clone(), self.analysed.clone());
        Inquiry {
            sarif,
            analysed,
            selected: self.selected,
            whole_trace: self.whole_trace,
            options: self.options.clone(),
            judged: self.verdicts.len(),
        }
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
        (self.reports.shows_flow, self.reports.whole_trace) = (true, true);
        self.rerun();
    }

    /// Judges all reports again.
    pub fn set_triage_option(&mut self, field: &Field, text: &str) {
        match field.set(&self.reports.options, text) {
            None => self.refuse(format!("“{text}” is not a value for “{}”.", field.label)),
            Some(options) if options.budget > MOST_BUDGET => {
                self.refuse(format!("In the page, “{}” is held to {MOST_BUDGET}.", field.label));
            }
            Some(options) if options != self.reports.options => {
                (self.reports.options, self.reports.verdicts) = (options, Vec::new());
                self.rerun();
            }
            Some(_) => {}
        }
    }

    /// Lists the reports of SARIF files, or with none those of the built-in reporter.
    pub fn open_reports(&mut self, request: Request, sarif: Vec<File>) {
        let mut view = self.view_of_panels();
        view.panels.push(Panel::Reports.name().to_owned());
        (view.sarif, view.triage) = (sarif, self.reports.stated_options());
        self.open(request, view);
    }

    /// A view that keeps the panels and the reports, for another version of the open program.
    pub(super) fn view_of_reports(&self) -> View {
        let mut view = self.view_of_panels();
        (view.sarif, view.analysed) = (self.reports.sarif.clone(), self.reports.analysed.clone());
        view.triage = self.reports.stated_options();
        view
    }

    /// Whether the listed reports and their verdicts are about the text as it is now.
    pub fn are_reports_current(&self) -> bool {
        self.reports.request == self.document.request && self.analysis.status != Status::Rejected
    }

    /// As `pathfold triage` prints them: as SARIF, or else as JSON.
    pub fn save_verdicts(&mut self, as_sarif: bool) {
        self.reload_program();
        let (inquiry, verdicts) = (self.reports.inquiry(), self.reports.verdicts.clone());
        self.effects.push(Effect::Send(Command::Write(Writing::Verdicts { inquiry, verdicts, as_sarif })));
    }

    /// The selected report's verdict, if the tree shows its search.
    pub fn searched_report(&self) -> Option<&Triaged> {
        let index = self.reports.selected.filter(|_| self.is_current() && self.run.value_flow.is_some())?;
        self.reports.verdicts.get(index as usize)
    }

    /// Shows one step of a trace, where the search takes it.
    pub fn select_step(&mut self, trace: &[Remark], index: usize) {
        let is_searched = self.searched_report().is_some();
        if let Some(moment) = is_searched.then(|| self.run.moment_of_remark(trace, index)).flatten() {
            self.visit(moment);
        }
        self.select_place(&trace[index].place);
        let site = self.run.site_of_remark(&trace[index]).filter(|_| self.is_current());
        self.selection = site.map(|site| Pointer { pane: Pane::Panel, site });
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
        Task::Triage(reports.inquiry())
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
