//! The main loop: Ibing's depth-first search by backtracking (section II of the paper).

use std::rc::Rc;

use pathfold_exec::{Code, Halt, Host, Loss, Machine, Next, Path, Settings, Step};
use pathfold_ir::{FunctionId, Span};
use pathfold_smt::{Patience, SharedZ3};
use pathfold_state::{Mark, Word};
use pathfold_wire::{Coverage, Cut, CutReason, Finding, Merge, Options};

use crate::pending::Pending;
use crate::policy::{HARD_QUERY, PATIENCE_WITH_TEXT};
use crate::report::Reporting;
use crate::results::Results;
use crate::search::Search;
use crate::strategy::BranchCoverage;
use crate::{Detail, SharedObserver, Strategy};

/// How far an analysis has come.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Progress {
    /// There is more to do.
    Running,
    /// Nothing more can be done until Z3 has loaded.
    NeedsZ3,
    /// Nothing is left, or it was stopped.
    Done,
}

/// How to explore.
#[derive(Clone)]
pub struct Setup {
    pub settings: Settings,
    pub merge: Merge,
    pub semantics: Option<Rc<dyn Semantics>>,
}

/// Other rules for a step than those of [`Explorer::step`].
pub trait Semantics {
    fn step(&self, explorer: &mut Explorer) -> Step;

    /// The order in which each exploration under these rules takes sides.
    fn strategy(self: Rc<Self>) -> Option<Box<dyn Strategy>>;

    fn patience(&self) -> Patience {
        Patience::Full
    }
}

/// Walks the execution tree of one entry function, with a single path in memory.
pub struct Explorer<'p> {
    pub path: Path<'p>,
    pub(crate) search: Search,
    semantics: Option<Rc<dyn Semantics>>,
}

impl<'p> Explorer<'p> {
    /// Goes on until the tree is finished, or one of the two budgets is spent.
    pub fn explore(&mut self, until_steps: u64, until_work: u64) -> Progress {
        while self.is_within(until_steps, until_work) {
            match self.follow_path(until_steps, until_work) {
                Ok(()) => {}
                Err(Halt::PathEnded) if self.search.backtrack(&mut self.path) => {}
                Err(Halt::PathEnded) if self.begin_next_round() => {}
                Err(Halt::PathEnded) => return Progress::Done,
                Err(Halt::NeedsZ3) => {
                    self.path.undo_attempt();
                    return Progress::NeedsZ3;
                }
            }
        }
        Progress::Running
    }

    #[inline(never)]
    fn follow_path(&mut self, until_steps: u64, until_work: u64) -> Step {
        let until_work = until_work.min(self.watch_footprint()?);
        while self.is_within(until_steps, until_work) {
            match &self.semantics {
                None if self.path.state.has_threads() => self.step_thread()?,
                None if self.path.state.at().depth == 0 || self.search.minds_each_step() => self.step()?,
                None => self.stride(until_steps, until_work)?,
                Some(semantics) => semantics.clone().step(self)?,
            }
        }
        Ok(())
    }

    /// Runs one node. A fork in it takes its first side, and leaves the others for backtracking.
    #[inline(always)]
    pub fn step(&mut self) -> Step {
        if self.path.state.at().depth == 0 {
            return self.machine().start();
        } else if self.path.state.has_threads() {
            return self.step_thread();
        }
        self.arrive()?;
        let next = self.machine().run_node()?;
        self.proceed(next)
    }

    /// The same on a path with threads, which merges only where they pause.
    #[inline(never)]
    fn step_thread(&mut self) -> Step {
        // The joins that are open do not learn what such a future reads.
        self.search.abandoned += 1;
        if self.path.state.roster().is_choosing {
            return self.machine().choose_thread();
        } else if self.path.state.at().arriving {
            self.search.begin_step(&mut self.path)?;
        }
        let next = self.machine().run_thread()?;
        self.proceed(next)
    }

    /// One step, and those after it while they are concrete and no path can merge.
    #[inline(always)]
    fn stride(&mut self, until_steps: u64, until_work: u64) -> Step {
        self.arrive()?;
        let further = (until_steps - self.path.ledger.steps).min(until_work.saturating_sub(self.path.work()));
        let passes_joins = !self.search.may_merge_at_joins(&self.path);
        let next = self.machine().run_nodes(further, passes_joins)?;
        self.proceed(next)
    }

    /// Begins a step, unless an instruction is being run again. At a join, the path may merge.
    #[inline(always)]
    pub fn arrive(&mut self) -> Step {
        let Self { path, search, .. } = self;
        if !path.state.at().arriving {
            return Ok(());
        }
        search.begin_step(path)?;
        search.merge_at_join(path)
    }

    /// Leaves a node. At a function's exit or a region's end, the path may merge.
    #[inline(always)]
    pub fn proceed(&mut self, next: Next) -> Step {
        match next {
            Next::Node(node) => {
                self.search.park_if_region_ends(&self.path, node)?;
                self.machine().go_to(node)?;
            }
            Next::Return => {
                self.search.merge_at_exit(&mut self.path)?;
                self.machine().return_from_call();
            }
            Next::Moved => {}
        }
        Ok(())
    }

    #[inline(always)]
    fn is_within(&self, steps: u64, work: u64) -> bool {
        self.path.ledger.steps < steps && self.path.work() < work
    }

    pub fn new(code: &'p Code, setup: Setup, entry: FunctionId, z3: SharedZ3) -> Self {
        let Setup { settings, merge, semantics } = setup;
        let mut search = Search::new(merge);
        if settings.options.coverage == Coverage::Branches {
            search.strategies.push(Box::<BranchCoverage>::default());
        }
        search.strategies.extend(semantics.clone().and_then(Semantics::strategy));
        Self { path: Path::new(code, settings, entry, z3), search, semantics }
    }

    pub(crate) fn counted_steps(&self) -> u64 {
        self.path.ledger.steps - self.search.rounds.repeated_steps
    }

    /// Whether conditional lengths are the obstacle, so that one path for each length would be quicker.
    pub(crate) fn is_stuck_on_text(&self) -> bool {
        let solver = &self.path.solver;
        self.path.ledger.has_conditional_text
            && solver.work() > PATIENCE_WITH_TEXT.max(solver.stats().queries * HARD_QUERY)
    }

    /// Call it before the first step. `entry` is the index of the entry function among those of the run.
    pub fn observe(&mut self, observer: SharedObserver, entry: usize) {
        observer.borrow_mut().begin(entry, self.search.merge);
        self.path.state.log_every_change(observer.borrow().detail() == Detail::Steps);
        (self.search.observer, self.search.entry) = (Some(observer), entry);
    }

    /// Follows the one path that the strategy leaves, and keeps the state at its end. No twin prunes it.
    pub fn retrace(&mut self, guide: Box<dyn Strategy>, most_work: u64) -> Progress {
        self.search.strategies.push(guide);
        (self.search.reporting, self.search.merges_at_joins) = (Reporting::Explained, false);
        (self.search.next_look, self.search.is_retracing) = (u64::MAX, true);
        let until_work = self.path.work() + most_work;
        loop {
            match self.follow_path(u64::MAX, until_work) {
                Err(Halt::PathEnded)
                    if self.search.is_confined() && self.search.backtrack(&mut self.path) => {}
                Err(Halt::NeedsZ3) => return Progress::NeedsZ3,
                _ => return Progress::Done,
            }
        }
    }

    /// For a proof, whose faults have no input and whose states have no keys. Call it before the first step.
    pub fn approximate(&mut self) {
        (self.search.reporting, self.search.merges_at_joins) = (Reporting::Bare, false);
    }

    pub fn take_cuts(&mut self) -> Vec<Cut> {
        std::mem::take(&mut self.search.results.cuts)
    }

    /// Whether it looks for paths, as opposed to following one that is known.
    pub fn is_searching(&self) -> bool {
        self.search.is_searching()
    }

    #[inline(always)]
    pub fn machine(&mut self) -> Machine<'_, 'p> {
        Machine::new(&mut self.path, &mut self.search)
    }

    /// For a [`Semantics`] that puts a host of its own before the search.
    pub fn path_and_host(&mut self) -> (&mut Path<'p>, &mut dyn Host) {
        (&mut self.path, &mut self.search)
    }

    /// Whether it must be told of each step, so that the machine may not run on by itself.
    pub fn minds_each_step(&self) -> bool {
        self.search.minds_each_step()
    }

    /// Whether the strategies would let another step begin.
    pub fn goes_on(&mut self) -> bool {
        self.search.strategies.iter_mut().all(|it| it.goes_on(&self.path))
    }

    pub fn observer(&self) -> Option<&SharedObserver> {
        self.search.observer.as_ref()
    }

    pub fn results(&self) -> &Results {
        &self.search.results
    }

    /// The states that backtracking will come back to, oldest first.
    pub fn marks(&self) -> impl Iterator<Item = &Mark> {
        self.search.pending.iter().map(Pending::mark)
    }

    /// How many of those there are.
    pub fn choices(&self) -> usize {
        self.search.pending.len()
    }

    /// For whoever takes the steps itself: leaves the path for the newest choice that is left. False if there is none.
    pub fn backtrack(&mut self) -> bool {
        self.search.backtrack(&mut self.path)
    }

    /// Call it before the first step.
    pub fn steer(&mut self, strategy: Box<dyn Strategy>) {
        self.search.strategies.push(strategy);
    }

    /// While this is set, no twin ends the path at a join.
    pub fn keep_apart(&mut self, is_apart: bool) {
        self.search.is_kept_apart = is_apart;
    }

    /// Faults then get no input. Call it before the first step.
    pub fn report_barely(&mut self) {
        self.search.reporting = Reporting::Bare;
    }

    /// The exploration is done when the current path ends.
    pub fn give_up(&mut self) {
        self.search.pending.clear();
    }

    /// Notes that the rest of the current path is left out.
    pub fn cut(&mut self, reason: CutReason, message: String) {
        self.search.cut(&self.path, self.path.cut_here(reason, message), Loss::Path);
    }

    /// The path has ended in a fault for which there is no input to replay.
    pub fn end_with(&mut self, at: Span, finding: Finding) {
        let number = self.search.add_finding(&self.path, at, finding);
        self.search.tell(|it| it.fault(&self.path, number, Word::TRUE, true));
        self.search.results.paths += 1;
    }
}

impl Setup {
    pub fn new(options: Options) -> Self {
        Self { merge: options.merge, settings: Settings::new(options), semantics: None }
    }
}
