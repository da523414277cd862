//! The symbolic machine for one entry function, and its main loop.

use std::cell::RefCell;
use std::rc::Rc;

use pathfold_ir::{FunctionId, Instr, NodeId, Program, Span};
use pathfold_smt::{NotReady, SharedZ3, Solver, Terms};
use pathfold_wire::{Kind, Merge, Options};

use crate::code::Code;
use crate::explore::{Attempt, Pending, Steering};
use crate::inputs::Given;
use crate::ledger::Ledger;
use crate::merge::{ExitCache, JoinCache};
use crate::state::{Frame, State};
use crate::value::{Interner, Rare, RareId, Window, WindowId};

/// Why an instruction did not run to its end. Faults, cuts and the like are in the ledger by then.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Halt {
    PathEnded,
    /// Z3 is still loading. The instruction will be run again.
    NeedsZ3,
}

impl From<NotReady> for Halt {
    fn from(_: NotReady) -> Self {
        Self::NeedsZ3
    }
}

pub(crate) type Step<T = ()> = Result<T, Halt>;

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

/// The options, and the switches that only tests and retries set.
#[derive(Clone)]
pub(crate) struct Settings {
    pub(crate) options: Rc<Options>,
    pub(crate) merge: Merge,
    /// Whether the library forks on the length of a string, instead of making it conditional.
    pub(crate) splits_text: bool,
    /// Makes merging unsound, to show that the tests of its soundness can fail.
    pub(crate) forgets_constraints: bool,
    /// Makes the run a search for one static report's fault.
    pub(crate) trace: Option<crate::trace::Course>,
}

impl Settings {
    pub(crate) fn new(options: Rc<Options>, merge: Merge) -> Self {
        Self { options, merge, splits_text: false, forgets_constraints: false, trace: None }
    }

    /// Makes more paths, with easier queries.
    pub(crate) fn unconditional(&self) -> Self {
        Self { merge: self.merge.min(Merge::Join), splits_text: true, ..self.clone() }
    }
}

pub(crate) struct Machine<'p> {
    pub(crate) code: &'p Code,
    pub(crate) program: &'p Program,
    pub(crate) settings: Settings,
    pub(crate) entry: FunctionId,

    pub(crate) state: State<'p>,
    /// Holds the path condition.
    pub(crate) solver: Solver,
    /// Finds examples for the page, so that recording leaves the run's own solver as it is.
    pub(crate) observer: Option<Solver>,
    pub(crate) z3: SharedZ3,
    pub(crate) terms: RefCell<Terms>,
    pub(crate) rares: RefCell<Interner<RareId, Rare>>,
    pub(crate) windows: Interner<WindowId, Window<'p>>,

    /// What to come back to, oldest first.
    pub(crate) pending: Vec<Pending>,
    pub(crate) attempt: Attempt,
    /// The index in `pending` of the region that the path is in.
    pub(crate) region: Option<usize>,
    pub(crate) exits: ExitCache,
    pub(crate) joins: JoinCache,
    pub(crate) steering: Steering,
    /// The work at which to look at the memory in use.
    pub(crate) next_look: u64,

    /// The inputs of a concrete run.
    pub(crate) given: Option<Given<'p>>,
    pub(crate) ledger: Ledger,
}

impl<'p> Machine<'p> {
    pub(crate) fn new(code: &'p Code, settings: Settings, entry: FunctionId, z3: SharedZ3) -> Self {
        let steering = Steering::new(&settings.options);
        Self {
            code,
            program: &code.program,
            settings,
            entry,
            state: State::default(),
            solver: Solver::new(z3.clone()),
            observer: None,
            z3,
            terms: RefCell::default(),
            rares: RefCell::new(Interner::new()),
            windows: Interner::new(),
            pending: Vec::new(),
            attempt: Attempt::default(),
            region: None,
            exits: ExitCache::default(),
            joins: JoinCache::default(),
            steering,
            next_look: 0,
            given: None,
            ledger: Ledger::default(),
        }
    }

    /// Walks the execution tree depth first, until it is done or has used one of the two budgets.
    pub(crate) fn explore(&mut self, until_steps: u64, until_work: u64) -> Progress {
        while self.ledger.steps < until_steps && self.work() < until_work {
            match self.run(until_steps, until_work) {
                Ok(()) => {}
                Err(Halt::PathEnded) if self.backtrack() => {}
                Err(Halt::PathEnded) => return Progress::Done,
                Err(Halt::NeedsZ3) => {
                    self.undo_attempt();
                    return Progress::NeedsZ3;
                }
            }
        }
        Progress::Running
    }

    /// Follows the current path.
    fn run(&mut self, until_steps: u64, until_work: u64) -> Step {
        if self.work() >= self.next_look {
            self.watch_footprint()?;
        }
        let until_work = until_work.min(self.next_look);
        while self.ledger.steps < until_steps && self.work() < until_work {
            self.step()?;
        }
        Ok(())
    }

    /// Steps, with the effort of the solver and of bulk operations counted in the same unit.
    #[inline]
    pub(crate) fn work(&self) -> u64 {
        self.ledger.steps + self.ledger.extra_work + self.solver.work()
    }

    pub(crate) fn options(&self) -> &Options {
        &self.settings.options
    }

    pub(crate) fn checks(&self, kind: Kind) -> bool {
        !self.options().no_check.contains(&kind)
    }

    /// Where each call under way is, innermost first.
    pub(crate) fn activations(&self) -> impl Iterator<Item = Activation<'_, 'p>> {
        let mut at = (self.state.at.node, self.state.at.instr);
        self.state.frames().rev().map(move |frame| {
            let (node, instr) = std::mem::replace(&mut at, frame.call_site());
            Activation { frame, node, instr: frame.body.nodes[node].instrs.get(instr as usize) }
        })
    }

    /// Those in the user's own code. What happens in a built-in body is reported at its call.
    pub(crate) fn own_activations(&self) -> impl Iterator<Item = Activation<'_, 'p>> {
        self.activations().filter(|it| !it.frame.routine.is_built_in)
    }

    /// The source of the current instruction.
    pub(crate) fn span(&self) -> Span {
        self.own_activations().next().map_or(self.program.functions[self.entry].span, |it| it.span())
    }

    /// The same, from its operator on.
    pub(crate) fn caret(&self) -> Span {
        let span = self.span();
        let caret = self.own_activations().next().and_then(|it| it.instr).map(|instr| instr.caret);
        Span { start: caret.unwrap_or(span.start), ..span }
    }

    /// The text of the current instruction.
    pub(crate) fn excerpt(&self) -> String {
        self.program.sources.excerpt(self.span())
    }
}

pub(crate) struct Activation<'m, 'p> {
    pub(crate) frame: &'m Frame<'p>,
    pub(crate) node: NodeId,
    /// Missing at the terminator.
    pub(crate) instr: Option<&'p Instr>,
}

impl Activation<'_, '_> {
    pub(crate) fn span(&self) -> Span {
        self.instr.map_or(self.frame.body.nodes[self.node].span, |instr| instr.span)
    }
}
