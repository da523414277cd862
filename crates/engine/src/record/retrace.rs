//! Following one path again from its decisions, to show the state at a step of it.
//!
//! This is the only replay in Pathfold, and only the page asks for it. It spares the event stream a copy of
//! every value, and works as well for a step whose events were left out.

use std::rc::Rc;

use pathfold_ir::{FunctionId, Span};
use pathfold_smt::{Answer, SharedZ3, Term};
use pathfold_wire::{Coverage, Decision, Merge, Position, Snapshot, TreeKind};

use super::Recorder;
use crate::code::Code;
use crate::explore::Purpose;
use crate::machine::{Halt, Machine, Progress, Settings, Step};

/// Keeps a damaged position from running for long.
const MOST_WORK: u64 = 200_000_000;

#[derive(Debug)]
pub enum Inspection {
    Found(Box<Snapshot>),
    NeedsZ3,
    /// The program has no such path.
    Missing,
}

pub(crate) struct Retracer<'p> {
    code: &'p Code,
    z3: SharedZ3,
    /// The last machine, whose terms and solver caches serve the next.
    last: Option<Machine<'p>>,
}

/// Where to go, and what has been seen on the way.
#[derive(Default)]
pub(crate) struct Guide {
    position: Position,
    /// How many decisions have been followed.
    followed: usize,
    /// While a region is explored for the sake of this one of its groups.
    group: Option<u32>,
    /// The origin of each clause of the path condition, and the decision that added it.
    pub(super) clauses: Vec<(Span, Option<u32>)>,
    pub(super) step: LastStep,
}

/// What the step that is running, or has just run, has done.
#[derive(Default)]
pub(super) struct LastStep {
    pub(super) at: crate::state::Registers,
    pub(super) log: u32,
    /// Each with the length of the path condition at the time.
    pub(super) queries: Vec<(Term, Purpose, Answer, usize)>,
    pub(super) nodes: Vec<TreeKind>,
    pub(super) side: Option<u32>,
}

impl<'p> Retracer<'p> {
    pub(crate) fn new(code: &'p Code, z3: SharedZ3) -> Self {
        Self { code, z3, last: None }
    }

    pub(crate) fn inspect(
        &mut self,
        settings: &Settings,
        entry: FunctionId,
        position: &Position,
    ) -> Inspection {
        let mut options = (*settings.options).clone();
        (options.tests, options.coverage) = (false, Coverage::Paths);
        let merge = if settings.merge == Merge::Values { Merge::Values } else { Merge::None };
        let mut machine = Machine::new(
            self.code,
            Settings { options: Rc::new(options), merge, ..settings.clone() },
            entry,
            self.z3.clone(),
        );
        if let Some(mut last) = self.last.take() {
            last.solver.truncate(0);
            (machine.solver, machine.terms) = (last.solver, last.terms);
        }
        machine.ledger.recorder = Some(Box::<Recorder>::default());
        machine.prepare();
        machine.steering.guide = Some(Guide { position: position.clone(), ..Guide::default() });
        machine.steering.is_active = true;
        let inspection = match machine.retrace() {
            Progress::NeedsZ3 => Inspection::NeedsZ3,
            _ if !machine.has_followed_all() => Inspection::Missing,
            _ => machine
                .snapshot()
                .map_or(Inspection::NeedsZ3, |snapshot| Inspection::Found(Box::new(snapshot))),
        };
        self.last = Some(machine);
        inspection
    }
}

impl Machine<'_> {
    /// Like [`Machine::explore`], but the end of the path is the end, and its state is kept.
    fn retrace(&mut self) -> Progress {
        let until = self.work() + MOST_WORK;
        while self.work() < until {
            match self.step() {
                Ok(()) => {}
                Err(Halt::PathEnded) if self.is_retracing_region() && self.backtrack() => {}
                Err(Halt::PathEnded) => break,
                Err(Halt::NeedsZ3) => return Progress::NeedsZ3,
            }
        }
        Progress::Done
    }

    pub(crate) fn is_guided(&self) -> bool {
        self.steering.guide.is_some()
    }

    pub(crate) fn is_retracing_region(&self) -> bool {
        self.steering.guide.as_ref().is_some_and(|guide| guide.group.is_some())
    }

    fn has_followed_all(&self) -> bool {
        self.steering
            .guide
            .as_ref()
            .is_some_and(|guide| guide.followed == guide.position.decisions.len() && guide.group.is_none())
    }

    /// Called before each step.
    pub(crate) fn stop_if_guide_is_done(&mut self) -> Step {
        let is_visible = !self.state.frame().routine.is_built_in;
        let (has_followed_all, at, log) = (self.has_followed_all(), self.state.at, self.state.log.length());
        let steps = self.ledger.recorder.as_ref().map_or(0, |recorder| recorder.steps_since_decision);
        let Some(guide) = self.steering.guide.as_mut().filter(|guide| is_visible && guide.group.is_none())
        else {
            return Ok(());
        };
        if has_followed_all && steps >= guide.position.steps {
            return Err(Halt::PathEnded);
        }
        guide.step = LastStep { at, log, ..LastStep::default() };
        Ok(())
    }

    /// Puts the guide's side next, or ends the path if it has none. Gives whether the sides may be combined.
    pub(crate) fn follow_guide(&mut self, sides: &mut Vec<u32>) -> Step<bool> {
        let Some(guide) = self.steering.guide.as_mut().filter(|guide| guide.group.is_none()) else {
            return Ok(true);
        };
        match *guide.position.decisions.get(guide.followed).ok_or(Halt::PathEnded)? {
            Decision::Side(side) => {
                let index = sides.iter().position(|&feasible| feasible == side).ok_or(Halt::PathEnded)?;
                sides.truncate(index + 1);
                guide.step.side = Some(side);
            }
            Decision::Both(group) => guide.group = Some(group),
        }
        guide.followed += 1;
        Ok(guide.group.is_some())
    }

    /// The region that the guide asked for has been explored.
    pub(crate) fn group_to_retrace(&mut self) -> Option<usize> {
        self.steering.guide.as_mut()?.group.take().map(|group| group as usize)
    }

    pub(crate) fn record_clause(&mut self, is_decision: bool) {
        if self.is_guided() {
            let (span, position) = (self.span(), self.solver.depth());
            let Some(guide) = &mut self.steering.guide else { return };
            guide.clauses.truncate(position);
            guide.clauses.push((
                span,
                guide.followed.checked_sub(1).filter(|_| is_decision).map(|index| index as u32),
            ));
        }
    }

    pub(super) fn note_query_for_guide(&mut self, condition: Term, purpose: Purpose, answer: Answer) {
        if let Some(guide) = self.steering.guide.as_mut().filter(|guide| guide.group.is_none()) {
            guide.step.queries.push((condition, purpose, answer, self.solver.depth()));
        }
    }

    pub(super) fn note_node_for_guide(&mut self, kind: &TreeKind) {
        if let Some(guide) = self.steering.guide.as_mut().filter(|guide| guide.group.is_none()) {
            guide.step.nodes.push(kind.clone());
            guide.step.side = None;
        }
    }
}
