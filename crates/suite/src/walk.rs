//! One search for code that no test has reached.
//!
//! A path that has met such code *carries* it. It merges with no other, and where it ends, its input gets a trial. A path
//! that carries nothing is left as soon as nothing that is wanted can follow.

use std::cell::RefCell;
use std::rc::Rc;

use pathfold_exec::{Halt, Settings, Step};
use pathfold_explore::{Explorer, Progress, Setup};
use pathfold_smt::Answer;
use pathfold_state::cell::FORKS;
use pathfold_state::{Happening, Word};
use pathfold_wire::{CutReason, Kind, Merge, Size};

use crate::aim::{Aim, Aiming};
use crate::pass::{Admits, Obstacles, Plan};
use crate::pool::{Grade, Pool};
use crate::possible::SILENT_FAULTS;
use crate::trial::Trial;
use crate::{Context, Entry};

/// So many paths may carry a point in vain, before it is left to the next pass.
const MOST_ATTEMPTS: u8 = 12;
/// A path that carries something may take so many times the work of its pass.
const PATIENCE_WITH_PATH: u64 = 4;
/// After a test the walk starts again if that costs no more, since a path that is free from its start carries more.
const CHEAP_WALK: u64 = 1 << 14;
/// A trial gets the steps of the walk, and these for what follows a cut.
const SPARE_STEPS: u64 = 1 << 15;
const UNINITIALISED: &str = "uninitialized";

pub(crate) struct Walk<'p> {
    plan: Plan,
    explorer: Explorer<'p>,
    aim: Rc<RefCell<Aim>>,
    phase: Phase<'p>,
    attempts: Vec<u8>,
    obstacles: Obstacles,
    /// Whether the explorer has given a test that the suite needs.
    has_gained: bool,
    /// The work at which the path was last resumed or had nothing to carry.
    idle_until: u64,
    /// The entries of the journal that have been looked through for uninitialised values.
    settled: usize,
    /// Of the explorers before this one.
    earlier_work: u64,
}

enum Phase<'p> {
    Stepping,
    Ended,
    Trying(Box<Trial<'p>>),
    Over,
}

impl<'p> Walk<'p> {
    /// Nothing if nothing is wanted.
    pub(crate) fn new(context: &Context<'p>, entry: &Entry, pool: &Pool, plan: Plan) -> Option<Box<Self>> {
        Self::start(context, entry, pool, plan, vec![0; context.map.len()]).map(Box::new)
    }

    fn start(
        context: &Context<'p>,
        entry: &Entry,
        pool: &Pool,
        plan: Plan,
        attempts: Vec<u8>,
    ) -> Option<Self> {
        let wanted = Some(wanted(context, entry, pool, &plan, &attempts)).filter(|it| it.contains(&true))?;
        let mut options = context.options.clone();
        options.valid_input |= plan.admits != Admits::Any;
        options.no_check.push(Kind::MemoryLeak);
        options.no_check.extend(SILENT_FAULTS.iter().filter(|_| plan.admits == Admits::Faulty));
        let settings = Settings { bounds: plan.bounds, ..Settings::new(options) };
        let setup = Setup { settings, merge: plan.merge, semantics: None };
        let mut explorer = Explorer::new(&context.subject.code, setup, entry.function, context.z3.clone());
        let aim = Rc::new(RefCell::new(Aim::new(&context.map, wanted, plan.work)));
        explorer.report_barely();
        explorer.steer(Box::new(Aiming(aim.clone())));
        explorer.path.solver.set_patience(plan.patience);
        let (obstacles, has_gained, idle_until, settled, earlier_work) = Default::default();
        let phase = Phase::Stepping;
        Some(Self {
            plan,
            explorer,
            aim,
            phase,
            attempts,
            obstacles,
            has_gained,
            idle_until,
            settled,
            earlier_work,
        })
    }

    fn work(&self) -> u64 {
        let trial = if let Phase::Trying(trial) = &self.phase { trial.work() } else { 0 };
        self.earlier_work + self.explorer.path.work() + trial
    }

    /// Also gives the work that it took.
    pub(crate) fn advance(
        &mut self,
        context: &Context<'p>,
        entry: &mut Entry,
        pool: &mut Pool,
        work: u64,
    ) -> (Progress, u64) {
        let (before, mut progress) = (self.work(), Progress::Running);
        while progress == Progress::Running && self.work() - before < work {
            let left = work - (self.work() - before);
            let step = match &mut self.phase {
                Phase::Stepping => self.step(context),
                Phase::Ended => self.begin_trial(context, entry, pool),
                Phase::Trying(trial) => match trial.advance(left) {
                    Progress::Done => {
                        self.end_trial(context, entry, pool);
                        Ok(())
                    }
                    Progress::Running => Ok(()),
                    _ => Err(Halt::NeedsZ3),
                },
                Phase::Over => {
                    progress = self.finish(context, entry, pool);
                    Ok(())
                }
            };
            if step.is_err() {
                progress = Progress::NeedsZ3;
            }
        }
        (progress, self.work() - before)
    }

    /// These fail only for want of Z3.
    fn step(&mut self, context: &Context) -> Step {
        if self.plan.admits == Admits::Faulty && self.explorer.path.state.at().arriving {
            self.zero_uninitialised_values()?;
        }
        let (at, work) = (self.explorer.path.state.at(), self.explorer.path.work());
        if at.depth > 0 && at.arriving {
            self.aim.borrow_mut().arrive(&self.explorer.path, self.explorer.choices());
        }
        let is_carrying = self.aim.borrow().is_carrying();
        let patience =
            if self.plan.is_long { context.options.max_steps } else { PATIENCE_WITH_PATH * self.plan.work };
        if !is_carrying {
            self.idle_until = work;
        } else if work - self.idle_until > patience {
            self.give_up_long_path();
            return Ok(());
        }
        self.explorer.keep_apart(is_carrying);
        match self.explorer.watch_footprint().and_then(|_| self.explorer.step()) {
            Ok(()) if self.explorer.path.state.peek(FORKS) == at.get(FORKS) => {}
            Ok(()) if self.aim.borrow().may_gain(&self.explorer.path) => {}
            Err(Halt::NeedsZ3) => {
                self.explorer.path.undo_attempt();
                return Err(Halt::NeedsZ3);
            }
            _ if is_carrying => self.phase = Phase::Ended,
            _ => self.backtrack(),
        }
        Ok(())
    }

    /// No test can choose them, and 0 is what a compiled program most often finds.
    fn zero_uninitialised_values(&mut self) -> Step {
        let path = &mut self.explorer.path;
        while let Some(entry) = path.state.journal().get(self.settled) {
            if let Happening::Input(input) = &entry.what
                && input.source == UNINITIALISED
            {
                let is_zero = path.term(path.is(input.value, 0));
                if path.solver.check(&mut path.values.terms_mut(), is_zero)?.answer == Answer::Sat {
                    path.solver.assume(&mut path.values.terms_mut(), is_zero);
                }
            }
            self.settled += 1;
        }
        Ok(())
    }

    /// What it has met since its last choice is left to a pass with more patience.
    fn give_up_long_path(&mut self) {
        let mut aim = self.aim.borrow_mut();
        let (mut wanted, last) = (aim.wanted.clone(), aim.carried.last().map(|it| it.1));
        for &(point, _) in aim.carried.iter().filter(|it| Some(it.1) == last) {
            (self.attempts[point], wanted[point]) = (MOST_ATTEMPTS, false);
        }
        aim.want(wanted);
        drop(aim);
        self.obstacles.long_path = true;
        self.backtrack();
    }

    fn backtrack(&mut self) {
        if self.plan.merge == Merge::Values {
            // A strategy is not told when a group of combined paths is resumed.
            self.aim.borrow_mut().back_to(None);
        }
        self.phase = Phase::Over;
        while self.explorer.backtrack() {
            let path = &self.explorer.path;
            if path.work() > self.plan.work && !self.aim.borrow().is_carrying() {
                self.obstacles.work = true;
                return;
            } else if self.aim.borrow().may_gain(path) {
                (self.phase, self.idle_until) = (Phase::Stepping, path.work());
                self.settled = self.settled.min(path.state.journal().len());
                return;
            }
        }
    }

    fn begin_trial(&mut self, context: &Context<'p>, entry: &Entry, pool: &Pool) -> Step {
        let path = &mut self.explorer.path;
        let Some(example) = path.example(Word::TRUE)? else {
            self.obstacles.solver = true;
            self.go_on(context, entry, pool, false);
            return Ok(());
        };
        let mut input = path.witness(&example);
        if !context.options.no_check.contains(&Kind::UninitializedRead) {
            input.inputs.retain(|it| it.source != UNINITIALISED);
        }
        let steps = path.ledger.steps + SPARE_STEPS;
        self.phase = Phase::Trying(Box::new(Trial::of_input(context, entry.function, input, steps)));
        Ok(())
    }

    fn end_trial(&mut self, context: &Context<'p>, entry: &Entry, pool: &mut Pool) {
        let Phase::Trying(trial) = std::mem::replace(&mut self.phase, Phase::Stepping) else { return };
        self.explorer.path.ledger.extra_work += trial.work();
        let has_gained = trial.into_candidate().is_some_and(|mut candidate| {
            match (candidate.grade, self.plan.admits) {
                (Grade::Clean, Admits::WellFormed) => candidate.grade = Grade::Ordinary,
                (Grade::Faulty, Admits::Faulty) => {
                    candidate.beyond = self.aim.borrow().carried.iter().map(|it| it.0).collect();
                }
                _ => {}
            }
            pool.add(candidate)
        });
        self.go_on(context, entry, pool, has_gained);
    }

    /// After a path that carried something.
    fn go_on(&mut self, context: &Context<'p>, entry: &Entry, pool: &Pool, has_gained: bool) {
        for &(point, _) in &self.aim.borrow().carried {
            self.attempts[point] += 1;
        }
        self.has_gained |= has_gained;
        self.explorer.path.ledger.extra_work += context.map.len() as u64 / 4;
        let wants_more = self.aim.borrow_mut().want(wanted(context, entry, pool, &self.plan, &self.attempts));
        if !wants_more || (has_gained && self.explorer.path.work() < CHEAP_WALK) {
            (self.phase, self.obstacles.work) = (Phase::Over, true);
        } else {
            self.backtrack();
        }
    }

    /// The explorer has come to its end, or is given up. Another follows if that may give more.
    fn finish(&mut self, context: &Context<'p>, entry: &mut Entry, pool: &Pool) -> Progress {
        let (shared, Explorer { path, .. }) = (self.aim.clone(), &self.explorer);
        let (aim, cuts) = (shared.borrow(), &self.explorer.results().cuts);
        let is_cut = |reasons: &[CutReason]| cuts.iter().any(|cut| reasons.contains(&cut.reason));
        let mut obstacles = self.obstacles;
        obstacles.bounds |= is_cut(&[CutReason::LoopBound, CutReason::InputBound]);
        obstacles.solver |= is_cut(&[CutReason::Solver]);
        obstacles.silent_fault |= aim.has_met_silent_fault;
        obstacles.work |= aim.has_left_sides;
        entry.agenda.bounded.extend(path.ledger.covered.keys().chain(&path.ledger.sized));
        entry.agenda.bounded.extend(obstacles.bounds.then_some(Size::Iterations));

        let is_exhaustive = cuts.is_empty() && !obstacles.work && !obstacles.long_path;
        let has_one_start = context.is_main(entry.function) || context.subject.in_any_state.is_none();
        let admits_all = self.plan.admits == Admits::Any && !obstacles.silent_fault;
        if is_exhaustive && has_one_start && admits_all && self.plan.merge == Merge::Join {
            entry.possible.narrow(&context.map, path, &aim.footprints, |it| aim.wanted[it]);
        }
        if self.has_gained
            && obstacles.work
            && let Some(next) = Self::start(context, entry, pool, self.plan, self.attempts.clone())
        {
            *self =
                Self { earlier_work: self.work(), obstacles: Obstacles { work: false, ..obstacles }, ..next };
            return Progress::Running;
        }
        obstacles.work |= (0..context.map.len())
            .any(|it| self.attempts[it] >= MOST_ATTEMPTS && pool.lacks(it, self.plan.admits));
        entry.agenda.note(self.plan, obstacles);
        Progress::Done
    }
}

fn wanted(context: &Context, entry: &Entry, pool: &Pool, plan: &Plan, attempts: &[u8]) -> Vec<bool> {
    let is_wanted = |point: usize| {
        context.map.goals[point].is_some()
            && entry.possible.points[point]
            && attempts[point] < MOST_ATTEMPTS
            && pool.lacks(point, plan.admits)
    };
    (0..context.map.len()).map(is_wanted).collect()
}
