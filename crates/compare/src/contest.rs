//! A whole comparison: its walks in order, and its result.

use std::collections::VecDeque;
use std::rc::Rc;
use std::sync::Arc;

use pathfold_exec::{Code, Watcher};
use pathfold_explore::{Explorer, Progress, SharedObserver};
use pathfold_ir::FunctionId;
use pathfold_smt::SharedZ3;
use pathfold_wire::{
    CompareOptions, Compared, Cut, CutReason, Leaf, Likeness, Options, Position, Stats, Witness,
};

use crate::dice::Throws;
use crate::pair::Pair;
use crate::policy::{FIRST_STAGES_WORK, FIRST_THROWS, THROWS, TRIAL_STEPS};
use crate::proof::Proof;
use crate::search::Evidence;
use crate::showing::Showing;
use crate::stages::{Stage, Stages};
use crate::{doubts, trial};

pub struct Contest<'p> {
    code: &'p Code,
    pair: Rc<Pair>,
    z3: SharedZ3,
    evidence: Rc<Evidence>,
    are_alike: bool,
    stages: Stages<'p>,
    agenda: VecDeque<Errand>,
    current: Option<Task<'p>>,
    /// Of the tasks that are over, but for the stages.
    spent: u64,
    /// What a proof takes for granted, once there is one.
    proof: Option<Vec<String>>,
    stop: Option<Cut>,
    observer: Option<SharedObserver>,
    /// The stage on show, and whether a difference was known when it was chosen.
    shown: Option<(Stage, bool)>,
}

#[derive(Clone, Copy)]
enum Errand {
    Throw(u64, u64),
    /// Up to so much work, or to the end.
    Search(Option<u64>),
    Prove,
    Show,
}

enum Task<'p> {
    Throws(Box<Throws<'p>>),
    Search(Option<u64>),
    Proof(Box<Proof<'p>>),
    Showing(Box<Showing<'p>>),
}

impl<'p> Contest<'p> {
    pub fn new(
        code: &'p Code,
        entries: [FunctionId; 2],
        are_alike: bool,
        (options, own): (&Options, &CompareOptions),
        z3: SharedZ3,
        watcher: Option<Arc<dyn Watcher>>,
    ) -> Self {
        use Errand::*;
        let (pair, evidence) = (Pair::new(code, entries, options, own, watcher), Rc::default());
        let stages = Stages::new(code, &pair, &evidence, z3.clone());
        let agenda = [
            Throw(0, FIRST_THROWS),
            Search(Some(FIRST_STAGES_WORK)),
            Show,
            Throw(FIRST_THROWS, THROWS),
            Prove,
            Search(None),
            Show,
        ];
        let (current, spent, proof, stop, observer, shown) = Default::default();
        Self {
            code,
            pair,
            z3,
            evidence,
            are_alike,
            stages,
            agenda: agenda.into(),
            current,
            spent,
            proof,
            stop,
            observer,
            shown,
        }
    }

    /// Call it before the first [`Self::advance`].
    pub fn observe(&mut self, observer: SharedObserver, draws_merges: bool) {
        self.pair.draws_merges.set(draws_merges);
        *self.pair.routes.borrow_mut() = Some(Vec::new());
        self.observer = Some(observer);
    }

    /// Goes on for about this much work. The result does not depend on how the work is sliced.
    pub fn advance(&mut self, work: u64) -> Progress {
        let until = self.work().saturating_add(work.max(1));
        while self.work() < until {
            let left = until - self.work();
            let progress = match &mut self.current {
                Some(Task::Throws(throws)) => throws.advance(left),
                Some(Task::Search(until)) => self.stages.advance(left, *until),
                Some(Task::Proof(proof)) => proof.advance(left),
                Some(Task::Showing(showing)) => {
                    let progress = showing.advance(left);
                    self.shown.iter_mut().for_each(|it| it.0 = showing.chosen);
                    progress
                }
                None if self.agenda.is_empty() => return Progress::Done,
                None => Progress::Done,
            };
            match progress {
                Progress::Done => self.begin_next(),
                Progress::NeedsZ3 => return progress,
                _ => {}
            }
        }
        Progress::Running
    }

    fn work(&self) -> u64 {
        self.spent + self.stages.work() + self.current.as_ref().map_or(0, Task::work)
    }

    fn begin_next(&mut self) {
        if let Some(task) = self.current.take() {
            self.spent += task.work();
            if let Task::Proof(proof) = task {
                self.proof = proof.assumptions;
            }
        }
        let (code, pair, differs) = (self.code, &self.pair, self.evidence.cost().is_some());
        let is_proved = self.is_proved();
        self.current = self.agenda.pop_front().and_then(|errand| match errand {
            Errand::Show if self.shown.is_some_and(|it| it.1 == differs) => None,
            Errand::Show => {
                let observer = self.observer.as_mut()?;
                if self.shown.is_some() {
                    let fresh = observer.borrow_mut().restart()?;
                    *observer = fresh;
                }
                let first =
                    if is_proved { Stage::FIRST.with_patience_of(self.stages.stage) } else { Stage::FIRST };
                self.shown = Some((first, differs));
                Some(Task::Showing(Box::new(Showing::new(
                    code,
                    pair,
                    &self.z3,
                    first,
                    differs,
                    observer.clone(),
                ))))
            }
            _ if is_proved => None,
            Errand::Search(until) => Some(Task::Search(until)),
            _ if differs => None,
            Errand::Throw(first, end) => {
                Some(Task::Throws(Box::new(Throws::new(code, pair, &self.evidence, first..end))))
            }
            Errand::Prove => Some(Task::Proof(Box::new(Proof::new(code, pair)))),
        });
    }

    /// A reference that handles no input agrees with anything, which is no result.
    fn is_proved(&self) -> bool {
        let is_covered = self.stages.is_complete() || self.proof.is_some() || self.are_alike;
        is_covered && self.evidence.agreed.get() > 0 && self.evidence.cost().is_none()
    }

    /// Ends it where it is.
    pub fn stop(&mut self, reason: CutReason) {
        if self.current.is_some() || !self.agenda.is_empty() {
            let message = match reason {
                CutReason::Timeout => format!(
                    "the comparison takes more than {} seconds (--timeout)",
                    self.pair.settings.options.timeout
                ),
                _ => "the comparison was stopped".to_owned(),
            };
            self.stop = Some(self.stages.cut_here(reason, message));
            self.spent += self.current.take().as_ref().map_or(0, Task::work);
            self.agenda.clear();
        }
    }

    pub fn result(&self) -> Compared {
        let mut result = Compared::default();
        if let Some((_, leaf)) = &*self.evidence.best.borrow() {
            (result.verdict, result.message, result.difference) =
                (leaf.verdict, leaf.message.clone(), leaf.example.clone());
            return result;
        }
        result.assumptions.clone_from(&self.stages.assumptions);
        let further = self.proof.iter().flatten().filter(|it| !self.stages.assumptions.contains(it));
        result.assumptions.extend(further.cloned());
        let reservation = doubts::reservation(self.code, self.pair.entries).filter(|_| !self.are_alike);
        if let Some(cut) = reservation.clone().filter(|_| self.is_proved()) {
            (result.message, result.cuts) =
                (format!("no difference was found, but {}", cut.message), vec![cut]);
            return result;
        } else if self.is_proved() {
            (result.verdict, result.message) =
                (Likeness::Same, "the two agree on every valid input".to_owned());
            return result;
        }
        result.cuts = self.stages.cuts();
        let is_over = self.current.is_none() && self.agenda.is_empty();
        result.cuts.extend(self.stop.clone().or_else(|| is_over.then(|| self.last_cut()).flatten()));
        result.cuts.extend(reservation);
        let has_agreed = self.evidence.agreed.get() > 0;
        result.covered = if has_agreed { self.stages.covered.clone() } else { Default::default() };
        let mut report = pathfold_wire::Report::default();
        report.covered.clone_from(&result.covered);
        let is_limit =
            |it: &&Cut| matches!(it.reason, CutReason::NoPath | CutReason::Timeout | CutReason::Stopped);
        let is_bound = |it: &&Cut| matches!(it.reason, CutReason::LoopBound | CutReason::InputBound);
        result.message = match (
            report.coverage(),
            result.cuts.iter().find(is_limit).or(result.cuts.iter().min_by_key(is_bound)),
        ) {
            (Some(sizes), _) => format!("the two agree for {sizes}"),
            (None, Some(cut)) => format!("no difference was found, but {}", cut.message),
            (None, None) => "no difference was found so far".to_owned(),
        };
        result
    }

    /// Why a search has ended by itself without a proof, where its stages do not say.
    fn last_cut(&self) -> Option<Cut> {
        let (reason, message) = match () {
            _ if self.stages.is_complete() => (
                CutReason::NoPath,
                "the reference meets a fault or a false assumption on every input".to_owned(),
            ),
            _ if self.stages.has_finished_a_stage() => return None,
            _ => (
                CutReason::MaxSteps,
                format!("the comparison takes more than {} steps", self.pair.settings.options.max_steps),
            ),
        };
        Some(self.stages.cut_here(reason, message))
    }

    pub fn stats(&self) -> Stats {
        self.stages.stats()
    }

    pub fn try_input(&self, witness: &Witness) -> Leaf {
        trial::run(self.code, &self.pair, witness, TRIAL_STEPS, true).into_leaf(&self.pair)
    }

    /// An explorer that is set up like the one that has been to a position.
    pub fn retracer(&self, position: &Position) -> Option<Explorer<'p>> {
        let Some(detour) = &position.detour else {
            return Some(self.shown?.0.walk(self.code, &self.pair, &Rc::default(), &self.z3, true));
        };
        let witness = self.pair.routes.borrow().as_ref()?.get(detour.finding as usize)?.clone();
        Some(trial::retracer(self.code, &self.pair, &witness, TRIAL_STEPS, self.try_input(&witness)))
    }
}

impl Task<'_> {
    fn work(&self) -> u64 {
        match self {
            Self::Throws(throws) => throws.work(),
            Self::Search(_) => 0,
            Self::Proof(proof) => proof.work(),
            Self::Showing(showing) => showing.work(),
        }
    }
}
