//! A whole run: each entry function in turn, within the budgets, and its report.
//!
//! An entry function is walked several times, within different bounds. `schedule.rs` shares the work among those
//! walks, and `small.rs`, `deep.rs`, `proving.rs` and `sweeps.rs` say which come next.

mod audition;
mod deep;
mod outcome;
mod proving;
mod report;
mod schedule;
mod sequences;
mod showing;
mod small;
mod sweeps;
mod turns;
mod walk;
mod well_formed;

use std::collections::BTreeSet;

use pathfold_exec::{Bounds, Code, Contested, Given, Ledger, Watcher};
use pathfold_ir::{FunctionId, GlobalId};
use pathfold_smt::SharedZ3;
use pathfold_wire::{Coverage, Cut, CutReason, Finding, Merge, Position, Remark};

use self::outcome::Outcome;
use self::schedule::Schedule;
use self::showing::Showing;
use self::sweeps::Sweeps;
use self::walk::Plan;
use crate::results::Findings;
use crate::{Explorer, Progress, Setup, SharedObserver, StartProver};

pub struct Exploration<'p> {
    code: &'p Code,
    z3: SharedZ3,
    /// As the user has stated it.
    setup: Setup,
    entries: Vec<FunctionId>,
    /// It becomes the last entry, if the others turn out to change what a later call reads.
    sequence: Option<FunctionId>,
    /// The work at which that is given up.
    sequence_limit: u64,
    /// One for each entry that is over.
    outcomes: Vec<Outcome>,
    /// The walks of the next entry. Missing once the search is over.
    current: Option<Box<Schedule<'p>>>,
    sweeps: Sweeps,
    showing: Showing<'p>,
    /// Each walk borrows them for its turn.
    findings: Findings,
    /// What the walks that are over have taken for granted, and the steps of the main ones.
    ledger: Ledger,
    /// Cuts that no later walk takes back.
    lasting_cuts: Vec<Cut>,
    changed_globals: BTreeSet<GlobalId>,
    /// Where threads must be able to switch, in the order in which that was learnt.
    contested: Vec<Contested>,
    steps: u64,
    /// Of all walks but those that are only for show.
    work: u64,
    /// The first of those that concolic search has made.
    negations: Vec<Remark>,
    is_single_pass: bool,
    start_prover: Option<StartProver>,
}

impl<'p> Exploration<'p> {
    /// `entries` must not be empty.
    pub fn new(code: &'p Code, setup: Setup, entries: Vec<FunctionId>, z3: SharedZ3) -> Self {
        let (outcomes, showing, findings, ledger, lasting_cuts, changed_globals) = Default::default();
        Self {
            code,
            z3,
            sweeps: Sweeps::new(&setup.settings.options),
            current: Some(Schedule::new(Plan::first(&setup), entries.len())),
            contested: setup.settings.contested.to_vec(),
            setup,
            entries,
            sequence: None,
            sequence_limit: u64::MAX,
            outcomes,
            showing,
            findings,
            ledger,
            lasting_cuts,
            changed_globals,
            work: 0,
            steps: 0,
            negations: Vec::new(),
            is_single_pass: false,
            start_prover: None,
        }
    }

    /// Without a prover, a loop that meets its bound stays cut.
    pub fn with_prover(self, start: StartProver) -> Self {
        Self { start_prover: Some(start), ..self }
    }

    /// The main walk of one entry function, and no other.
    pub fn single_pass(code: &'p Code, setup: Setup, entry: FunctionId, z3: SharedZ3) -> Self {
        Self { is_single_pass: true, ..Self::new(code, setup, vec![entry], z3) }
    }

    /// Goes on for about this much work. The result does not depend on how the work is sliced.
    pub fn advance(&mut self, work: u64) -> Progress {
        let until = self.work().saturating_add(work.max(1));
        while !self.is_done() && self.work() < until {
            let left = until - self.work();
            let progress = if self.showing.is_due() { self.advance_showing(left) } else { self.search(left) };
            if progress == Progress::NeedsZ3 {
                return Progress::NeedsZ3;
            }
        }
        if self.is_done() { Progress::Done } else { Progress::Running }
    }

    fn is_done(&self) -> bool {
        self.current.is_none() && !self.showing.is_due()
    }

    /// Steps, with the effort of the solver counted in the same unit.
    pub fn work(&self) -> u64 {
        self.work + self.showing.work
    }

    /// Of all walks, by which orders of search compare.
    pub fn steps(&self) -> u64 {
        self.steps
    }

    fn search(&mut self, work: u64) -> Progress {
        let Some(mut schedule) = self.current.take() else { return Progress::Done };
        let progress = match self.sequence_limit.saturating_sub(self.work) {
            0 => self.give_up_sequences(&mut schedule),
            left => self.take_turn(&mut schedule, work.min(left)),
        };
        if progress != Progress::Done {
            self.current = Some(schedule);
        } else {
            self.end_entry(*schedule);
            let has_next = self.outcomes.len() < self.entries.len() && !self.is_stopped();
            self.current = has_next.then(|| Schedule::new(Plan::first(&self.setup), self.entries.len()));
            self.begin_sequences_if_due();
        }
        self.review_showing();
        progress
    }

    /// Drops the entry's walks wherever they are, and keeps what they have shown.
    fn end_entry(&mut self, mut schedule: Schedule<'p>) {
        self.drop_walks(&mut schedule, |_| true);
        self.outcomes.push(schedule.outcome);
    }

    fn is_stopped(&self) -> bool {
        self.outcomes.last().is_some_and(|it| it.is_stopped)
    }

    /// Ends the run where it is.
    pub fn stop(&mut self, reason: CutReason) {
        if let Some(mut schedule) = self.current.take() {
            self.cut_short(&mut schedule, reason);
            self.end_entry(*schedule);
        }
        self.showing.stop();
    }

    pub fn findings(&self) -> &[Finding] {
        &self.findings.list
    }

    /// Call it before the first [`Self::advance`].
    pub fn observe(&mut self, observer: SharedObserver) {
        self.showing.observer = Some(observer);
    }

    /// Call it before the first [`Self::advance`].
    pub fn watch(&mut self, watcher: std::sync::Arc<dyn Watcher>) {
        self.setup.settings.watcher = Some(watcher);
    }

    /// An explorer that is set up like the one that has been to a position.
    pub fn retracer(&self, position: &Position) -> Option<Explorer<'p>> {
        let entry = Some(position.entry as usize).filter(|&it| it < self.entries.len())?;
        let mut plan = self.shown_plan(entry);
        let mut combines_values = plan.merge == Merge::Values;
        if let Some(detour) = &position.detour {
            (plan.bounds, plan.splits_text) = (Bounds::from_list(&detour.bounds), detour.splits_text);
            (combines_values, plan.splits_inputs) = (detour.combines_values, detour.splits_inputs);
            plan.contested = (detour.contested as usize).min(self.contested.len());
        }
        plan.merge = if combines_values { Merge::Values } else { Merge::None };
        let mut retracer = self.explorer(entry, plan, |it| it.coverage = Coverage::Paths);
        let concrete = position.detour.as_ref().filter(|detour| detour.is_concrete);
        if let Some(finding) = concrete.and_then(|it| self.findings().get(it.finding as usize)) {
            retracer.give(Given::from_witness(&finding.witness));
        }
        Some(retracer)
    }

    /// Those that are explored, or may yet be.
    pub fn entries(&self) -> Vec<FunctionId> {
        self.entries.iter().copied().chain(self.sequence.filter(|it| !self.entries.contains(it))).collect()
    }
}
