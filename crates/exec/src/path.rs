//! The path that is being run: its state, its path condition, and where it is in the program.

use std::ops::Deref;
use std::rc::Rc;
use std::sync::Arc;

use pathfold_flow::Loops;
use pathfold_ir::{FunctionId, Instr, NodeId, Program, Span};
use pathfold_smt::{SharedZ3, Solver};
use pathfold_state::{Frame, State, Values, Word};
use pathfold_wire::{Kind, Options, Site};

use crate::attempt::Attempt;
use crate::{Bounds, Code, Contested, Given, Ledger, Threading, Watcher};

/// How to run a program.
#[derive(Clone)]
pub struct Settings {
    pub options: Rc<Options>,
    pub bounds: Bounds,
    /// Whether the library forks on the length of a string, instead of making it conditional.
    pub splits_text: bool,
    /// Whether a loop forks on every value of the inputs, where those are few.
    pub splits_inputs: bool,
    /// Whether to try both orders of operands, and to check what C forbids though compiled code goes on.
    pub is_pedantic: bool,
    /// In a concrete run of a comparison: whether operands whose order matters go from right to left.
    pub reverses_operands: bool,
    /// Whether the run may admit more than can happen, in return for inputs of any size and few forks.
    pub is_proof: bool,
    /// Whether the host can schedule threads. If not, their library is unsupported.
    pub runs_threads: bool,
    /// Where they switch, besides where they synchronise.
    pub contested: Rc<[Contested]>,
    pub watcher: Option<Arc<dyn Watcher>>,
}

impl Settings {
    pub fn new(options: Options) -> Self {
        Self {
            options: Rc::new(options),
            bounds: Bounds::default(),
            splits_text: false,
            splits_inputs: false,
            is_pedantic: true,
            reverses_operands: false,
            is_proof: false,
            runs_threads: false,
            contested: Rc::default(),
            watcher: None,
        }
    }

    pub fn with(&self, change: impl FnOnce(&mut Options)) -> Self {
        let mut changed = self.clone();
        change(Rc::make_mut(&mut changed.options));
        changed
    }
}

/// Nothing that it does by itself can fork or fail. That takes a [`Machine`](crate::Machine).
pub struct Path<'p> {
    pub code: &'p Code,
    pub program: &'p Program,
    pub settings: Settings,
    pub entry: FunctionId,
    pub state: State<'p>,
    pub values: Values<'p>,
    /// Holds the path condition.
    pub solver: Solver,
    pub z3: SharedZ3,
    /// The inputs of a concrete run.
    pub given: Option<Given<'p>>,
    /// In a comparison: where the library keeps what the two programs read and print.
    pub transcript: Option<Rc<dyn std::any::Any>>,
    pub ledger: Ledger,
    pub threading: Threading,
    pub(crate) attempt: Attempt,
}

impl<'p> Deref for Path<'p> {
    type Target = Values<'p>;

    #[inline(always)]
    fn deref(&self) -> &Values<'p> {
        &self.values
    }
}

impl<'p> Path<'p> {
    pub fn new(code: &'p Code, settings: Settings, entry: FunctionId, z3: SharedZ3) -> Self {
        let (state, values, given, ledger, threading, attempt) = Default::default();
        Self {
            code,
            program: &code.program,
            settings,
            entry,
            state,
            values,
            solver: Solver::new(z3.clone()),
            z3,
            given,
            transcript: None,
            ledger,
            threading,
            attempt,
        }
    }

    /// Steps, with the effort of the solver and of bulk operations counted in the same unit.
    #[inline]
    pub fn work(&self) -> u64 {
        self.ledger.steps + self.ledger.extra_work + self.solver.work()
    }

    #[inline(always)]
    pub fn begin_step(&mut self) {
        self.state.begin_step();
        self.ledger.steps += 1;
    }

    pub fn options(&self) -> &Options {
        &self.settings.options
    }

    pub fn checks(&self, kind: Kind) -> bool {
        !self.options().no_check.contains(&kind)
    }

    /// Where each call under way is, innermost first.
    pub fn activations(&self) -> impl Iterator<Item = Activation<'_, 'p>> {
        self.activations_of(self.state.running())
    }

    /// The same for any thread.
    pub fn activations_of(&self, thread: usize) -> impl Iterator<Item = Activation<'_, 'p>> {
        let stack = self.state.stack(thread);
        let mut at = (stack.at.node, stack.at.instr);
        stack.frames().rev().map(move |frame| {
            let (node, index) = std::mem::replace(&mut at, frame.call_site());
            Activation { frame, node, index, instr: frame.body.nodes[node].instrs.get(index as usize) }
        })
    }

    /// Whether the run is that of a whole program, and not of a function that has a caller.
    pub fn is_program(&self) -> bool {
        self.program.functions[self.entry].name == "main"
    }

    /// Those in the user's own code. What happens in a built-in body is reported at its call.
    pub fn own_activations(&self) -> impl Iterator<Item = Activation<'_, 'p>> {
        self.activations().filter(|it| !it.frame.is_built_in)
    }

    /// The source of the current instruction.
    pub fn span(&self) -> Span {
        self.own_activations().next().map_or(self.program.functions[self.entry].span, |it| it.span())
    }

    /// The same, from its operator on.
    pub fn caret(&self) -> Span {
        let span = self.span();
        let caret = self.own_activations().next().and_then(|it| it.instr).map(|instr| instr.caret);
        Span { start: caret.unwrap_or(span.start), ..span }
    }

    /// The text of the current instruction.
    pub fn excerpt(&self) -> String {
        self.program.sources.excerpt(self.span())
    }

    /// Unsigned bounds that hold on this path. They cost no query, and may not be tight.
    pub fn range(&mut self, word: Word) -> (u64, u64) {
        match word {
            Word::Known { bits, .. } => (bits, bits),
            Word::Symbolic { term, .. } => self.solver.range(&self.values.terms_mut(), term),
        }
    }

    /// The same with signs.
    pub fn signed_range(&mut self, word: Word) -> (i64, i64) {
        let term = self.term(word);
        self.solver.signed_range(&self.values.terms_mut(), term)
    }

    /// Those of the current function.
    #[inline(always)]
    pub fn loops(&self) -> &'p Loops {
        self.code.loops(self.state.frame())
    }

    /// The node of the user's own code that is running.
    pub fn site(&self) -> Site {
        let site =
            self.own_activations().next().map(|it| Site { function: it.frame.function.0, node: it.node.0 });
        site.unwrap_or(Site { function: self.entry.0, node: 0 })
    }
}

pub struct Activation<'m, 'p> {
    pub frame: &'m Frame<'p>,
    pub node: NodeId,
    pub index: u32,
    /// Missing at the terminator.
    pub instr: Option<&'p Instr>,
}

impl Activation<'_, '_> {
    pub fn span(&self) -> Span {
        self.instr.map_or(self.frame.body.nodes[self.node].span, |instr| instr.span)
    }
}
