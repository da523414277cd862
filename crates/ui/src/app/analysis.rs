//! The conversation with the engine's worker.

use pathfold_wire::protocol::{Command, News, Reply, Task};
use pathfold_wire::{CutReason, Diagnostic, Event, Outline, Report, TreeKind};

use super::player::Arrival;
use super::proof::Explanation;
use super::{Alarm, App, Content, Effect, Testing, in_page_words};
use crate::run::Run;

/// Milliseconds for a busy worker to answer, before it is ended. It may be deep in one query of Z3's.
const PATIENCE: u32 = 500;

#[derive(Debug, Default)]
pub struct Analysis {
    pub status: Status,
    /// The compiler's errors and warnings about the text as it is now.
    pub diagnostics: Vec<Diagnostic>,
    /// In percent, while the run waits for Z3.
    pub z3_download: Option<u32>,
    /// What a run that is still going has found no fault for.
    pub(super) coverage: Option<String>,
    pub(super) explanation: Explanation,
    pub testing: Testing,
    /// The run that matches the document. It changes with every edit.
    pub(super) id: u32,
    /// When its first events came.
    pub(super) began: u64,
    /// Held back until there are events, so that the old picture gives way to a new one and not to nothing.
    outline: Option<Outline>,
    awaited: Option<Awaited>,
    /// Notices about this run, which go with it.
    troubles: Vec<String>,
    /// Whether the worker may be in the middle of something.
    pub(super) is_busy: bool,
    /// Whether the worker holds the run's program, and so can answer questions about it.
    pub(super) is_loaded: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Status {
    #[default]
    Running,
    Done,
    Stopped,
    /// The text does not compile.
    Rejected,
    Crashed,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Awaited {
    Acceptance,
    Stop,
}

impl Status {
    /// As in the body's `data-status`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Running => "running",
            Self::Done => "done",
            Self::Stopped => "stopped",
            Self::Rejected | Self::Crashed => "error",
        }
    }
}

impl App {
    /// Whether the run on show is that of the text on show.
    pub fn is_current(&self) -> bool {
        self.run.id == self.analysis.id
    }

    pub fn rerun(&mut self) {
        self.expect_run(Arrival::End);
        self.analyse();
    }

    pub(super) fn expect_run(&mut self, arrival: Arrival) {
        self.pause();
        self.player.arrival = Some(arrival);
        self.forget_refusal();
        self.notices.retain(|notice| !self.analysis.troubles.contains(notice));
        let Analysis { id, is_busy, .. } = self.analysis;
        let is_busy =
            is_busy || self.inspector.is_waiting() || self.analysis.explanation == Explanation::Awaited;
        let is_busy = is_busy || self.analysis.testing == Testing::Awaited;
        self.analysis = Analysis { id: id + 1, is_busy, ..Analysis::default() };
        (self.hover, self.selection) = (None, None);
    }

    pub(super) fn analyse(&mut self) {
        if self.analysis.status != Status::Running || self.analysis.is_loaded {
            return;
        }
        if self.analysis.is_busy {
            self.wait_for(Awaited::Acceptance);
        }
        let task = self.task();
        self.send_program(task);
        self.analysis.is_busy = true;
    }

    /// Gives a worker that has replaced a crashed one the program, so that it can answer questions.
    pub(super) fn reload_program(&mut self) {
        if !self.analysis.is_loaded {
            // A search could only be had again by judging its report again.
            if self.run.value_flow.is_none() {
                self.send_program(Task::Nothing);
            }
        }
    }

    fn send_program(&mut self, task: Task) {
        let request = Box::new(self.document.request.clone());
        // A worker that only answers questions must know the tree that they are about.
        let stage = if task == Task::Nothing { self.run.stage.or(self.stage) } else { self.stage };
        self.effects.push(Effect::Send(Command::Load { run: self.analysis.id, request, task, stage }));
        self.analysis.is_loaded = true;
        self.inspector.forget_questions();
    }

    pub fn stop(&mut self) {
        if self.analysis.status != Status::Running {
            return;
        } else if !self.is_current() {
            self.end_worker();
            return self.conclude(Status::Stopped, None);
        }
        self.effects.push(Effect::Send(Command::Stop));
        self.wait_for(Awaited::Stop);
    }

    fn wait_for(&mut self, awaited: Awaited) {
        self.analysis.awaited = Some(awaited);
        self.effects.push(Effect::Alarm(Alarm::Patience, PATIENCE));
    }

    pub(super) fn lose_patience(&mut self) {
        let Some(awaited) = self.analysis.awaited.take() else { return };
        self.end_worker();
        match awaited {
            Awaited::Acceptance => self.analyse(),
            Awaited::Stop => {
                self.conclude(Status::Stopped, None);
                self.send_program(Task::Nothing);
            }
        }
    }

    fn end_worker(&mut self) {
        self.effects.push(Effect::EndWorker);
        (self.analysis.is_busy, self.analysis.is_loaded) = (false, false);
        if self.analysis.testing == Testing::Awaited {
            self.analysis.testing = Testing::Lost;
        }
        if self.analysis.explanation == Explanation::Awaited {
            self.analysis.explanation = Explanation::Given(Vec::new());
        }
        self.inspector.forget_questions();
    }

    pub fn worker_crashed(&mut self, why: &str) {
        self.end_worker();
        self.report_trouble(format!(
            "The analysis crashed ({why}). Your text and the findings so far are kept."
        ));
        if self.analysis.status == Status::Running {
            self.conclude(Status::Crashed, None);
        }
    }

    pub fn z3_failed(&mut self, why: &str) {
        self.analysis.z3_download = None;
        self.report_trouble(format!(
            "Z3 is not available ({why}). What needs it stays undecided; the next run tries again."
        ));
    }

    pub(super) fn report_trouble(&mut self, message: String) {
        self.notify(&message);
        self.analysis.troubles.push(message);
    }

    pub fn receive(&mut self, reply: Reply) {
        if reply.run != self.analysis.id {
            return;
        }
        let is_running = self.analysis.status == Status::Running;
        match reply.news {
            News::Accepted => drop(self.analysis.awaited.take_if(|awaited| *awaited == Awaited::Acceptance)),
            News::Inspected(position, snapshot) => self.inspector.receive(position, snapshot),
            News::Retraced(route, events) => self.retraced(route, events),
            News::Tried(trial) => self.tried(*trial),
            News::TriedBoth(leaf) => self.tried_both(*leaf),
            News::Followed(input, route, events) => self.follow(input, route, events),
            News::Explained(invariants) => self.analysis.explanation = Explanation::Given(invariants),
            News::Tested(suite) => self.analysis.testing = Testing::Given(suite),
            News::Archived { name, bytes } => self.save(&name, Content::Bytes(bytes)),
            News::Written { name, text } => self.save(&name, Content::Text(text)),
            News::Restaging => {
                (self.analysis.status, self.analysis.is_busy) = (Status::Running, true);
                self.pause();
                self.player.arrival = Some(Arrival::End);
            }
            _ if !is_running => {}
            News::Alarms(listed) => self.reports.list(listed),
            News::Judged(index, verdict) => self.reports.judge(index, *verdict),
            News::Searching(flow) => self.reports.flow = Some(flow),
            News::Rejected(diagnostics) => {
                (self.analysis.diagnostics, self.analysis.is_loaded) = (diagnostics, false);
                self.conclude(Status::Rejected, None);
            }
            News::Loaded { outline, warnings } => {
                (self.analysis.outline, self.analysis.diagnostics) = (Some(outline), warnings);
            }
            News::Progress { events, stats } => {
                self.begin_run();
                if self.is_stepping() && events.iter().any(|it| matches!(it, Event::Restart)) {
                    self.player.disclosure = Default::default();
                }
                let restarts = self.run.restarts;
                events.into_iter().for_each(|event| self.run.apply(reworded(event)));
                self.run.stats = stats;
                if self.run.restarts != restarts {
                    self.rewind();
                    if !self.player.is_playing {
                        self.player.arrival.get_or_insert(Arrival::End);
                    }
                }
                self.keep_up();
            }
            News::Standing { stage, is_drawn, coverage } => {
                self.analysis.coverage = coverage;
                self.run.note_stage(stage, is_drawn);
                self.keep_up();
            }
            News::Compared { result, is_last } => self.compared(*result, is_last),
            News::Finished(report) => {
                self.begin_run();
                let was_stopped = report.cuts.iter().any(|cut| cut.reason == CutReason::Stopped);
                self.conclude(if was_stopped { Status::Stopped } else { Status::Done }, Some(*report));
            }
        }
        self.keep_address_blank();
    }

    fn begin_run(&mut self) {
        if let Some(outline) = self.analysis.outline.take() {
            let old = std::mem::replace(&mut self.run, Run::new(self.analysis.id, outline));
            match self.reports.flow.take() {
                Some(flow) => self.run.add_value_flow(&flow),
                None if self.run.is_comparison() => {}
                None => self.run.order = self.document.request.options.search,
            }
            (self.analysis.began, self.inspector.detour) = (self.environment.now, None);
            self.graphs.keep_valid(&old.outline, &self.run.outline);
            self.rewind();
        }
    }

    pub(super) fn conclude(&mut self, status: Status, report: Option<Report>) {
        let analysis = &mut self.analysis;
        (analysis.status, analysis.is_busy, analysis.awaited, analysis.z3_download) =
            (status, false, None, None);
        if self.is_current() {
            self.run.finish(report);
            self.keep_up();
        }
    }
}

fn reworded(mut event: Event) -> Event {
    if let Event::Node(node) = &mut event
        && let TreeKind::Cut { cut, .. } = &mut node.kind
    {
        cut.message = in_page_words(&cut.message);
    }
    event
}
