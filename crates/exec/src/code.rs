//! A program, with what the engine needs to know about it. Each fact is worked out when first needed.

use std::cell::{OnceCell, RefCell};
use std::rc::Rc;
use std::sync::Arc;

use pathfold_flow::{CallGraph, Drift, Liveness, LoopId, Loops, Regions, Steering};
use pathfold_ir::{Body, Call, Function, FunctionId, Id, NodeId, Program, Span, Table};
use pathfold_state::{Frame, Mark, Value};
use pathfold_wire::{Diagnostic, Options, Place, Severity, Witness};
use rustc_hash::FxHashMap;

use crate::inputs::Interfaces;
use crate::{LiveSlots, Machine, Step};

/// The functions that have no body.
pub trait Library {
    /// Gives the result, in any width. There is no callee if the pointer to it is an input.
    fn call<'m, 'p>(
        &'m self,
        machine: Machine<'m, 'p>,
        callee: Option<FunctionId>,
        site: &'p Call,
        arguments: Vec<Value>,
    ) -> Step<Value>;

    /// The names and sizes of its objects that exist from the start. A global of such a name points to the object.
    fn objects(&self) -> &'static [(&'static str, u64)];

    /// Whether a function of this name is about threads, and says itself what it touches.
    fn synchronises(&self, _name: &str) -> bool {
        false
    }
}

pub struct Code {
    pub program: Arc<Program>,
    pub(crate) library: Box<dyn Library>,
    pub(crate) library_objects: usize,
    routines: Table<FunctionId, Routine>,
    calls: OnceCell<CallGraph>,
    steering: OnceCell<Steering>,
    may_be_interrupted: OnceCell<bool>,
    has_clauses: OnceCell<bool>,
    pub(crate) interfaces: Interfaces,
    /// By function, node and instruction. Only looked up, so it steers nothing.
    pub(crate) live_slots: RefCell<FxHashMap<(FunctionId, NodeId, u32), Rc<LiveSlots>>>,
}

/// The facts about one function that has a body.
#[derive(Default)]
struct Routine {
    loops: OnceCell<Box<Loops>>,
    /// For each loop, whether it can end, and what each iteration does.
    endings: OnceCell<Vec<OnceCell<(bool, Drift)>>>,
    regions: OnceCell<Regions>,
    liveness: OnceCell<Liveness>,
    is_built_in: OnceCell<bool>,
}

impl Code {
    pub fn new(program: Arc<Program>, library: Box<dyn Library>) -> Self {
        let routines = program.functions.ids().map(|_| Routine::default()).collect();
        let (calls, steering, may_be_interrupted, has_clauses, interfaces, live_slots) = Default::default();
        Self {
            program,
            library_objects: library.objects().len(),
            library,
            routines,
            calls,
            steering,
            may_be_interrupted,
            has_clauses,
            interfaces,
            live_slots,
        }
    }

    /// Those that the options ask for.
    pub fn entries_for(&self, options: &Options) -> Result<Vec<FunctionId>, Box<Diagnostic>> {
        let mut entries = self.entries(options.entry.as_deref())?;
        if options.all_entries && options.entry.is_none() {
            let is_public = |id: &FunctionId| !self.program.functions[*id].is_static;
            let others: Vec<_> = self
                .own_functions()
                .into_iter()
                .filter(is_public)
                .filter(|it| !entries.contains(it))
                .collect();
            entries.extend(others);
        }
        Ok(entries)
    }

    /// In the order of the text.
    fn own_functions(&self) -> Vec<FunctionId> {
        let program = &self.program;
        let own =
            program.functions.iter().filter(|(_, it)| it.body.is_some() && !program.is_built_in(it.span));
        let mut own: Vec<_> = own.filter(|(_, it)| it.name != Witness::SEQUENCE).map(|(id, _)| id).collect();
        own.sort_by_key(|&function| program.functions[function].span);
        own
    }

    /// The named function, or `main`, or else each of the user's functions that no other calls.
    pub fn entries(&self, name: Option<&str>) -> Result<Vec<FunctionId>, Box<Diagnostic>> {
        let program = &self.program;
        if let Some(entry) = program.definition(name.unwrap_or("main")) {
            return Ok(vec![entry]);
        }
        let own = self.own_functions();
        let message = match name {
            Some(name) => format!("the entry function `{name}` is not defined"),
            None if own.is_empty() => "there is no function to analyse".to_owned(),
            None => return Ok(self.calls().roots(&own)),
        };
        Err(Box::new(Diagnostic::new(Severity::Error, Place::default(), message)))
    }

    pub fn place(&self, span: Span) -> Place {
        place(&self.program.sources, span)
    }

    /// A frame for a call of the function, at this slot.
    pub fn frame<'p>(
        &self,
        function: FunctionId,
        body: &'p Body,
        base: u32,
        (entry, context): (Mark, u32),
    ) -> Frame<'p> {
        let routine = &self.routines[function];
        let is_built_in = *routine.is_built_in.get_or_init(|| self.program.is_built_in(body.span));
        let loops = routine.loops.get_or_init(|| Box::new(Loops::new(body)));
        let layout = Frame::layout(base, body, loops.count(), loops.test_count());
        Frame { function, body, is_built_in, base, layout, entry, context }
    }

    #[inline(always)]
    pub fn loops(&self, frame: &Frame) -> &Loops {
        self.routines[frame.function].loops.get().expect("they are found when a frame is made")
    }

    /// Whether a loop has a test that could end it. One that has none is meant to be endless.
    pub fn loop_can_end(&self, frame: &Frame, of: LoopId) -> bool {
        self.ending(frame, of).0 && self.program.functions[frame.function].name != Witness::SEQUENCE
    }

    pub(crate) fn drift(&self, frame: &Frame, of: LoopId) -> Drift {
        self.ending(frame, of).1
    }

    /// Whether a signal may change a variable or end the program, between any two steps.
    pub(crate) fn may_be_interrupted(&self) -> bool {
        *self.may_be_interrupted.get_or_init(|| {
            let mut library = self.program.functions.values().filter(|function| function.body.is_none());
            library.any(|it| matches!(&*it.name, "signal" | "sigaction" | "alarm" | "setitimer"))
        })
    }

    /// Whether a run from this function may call the thread library.
    pub fn may_synchronise(&self, entry: FunctionId) -> bool {
        let is_one = |it: &Function| it.body.is_none() && self.library.synchronises(&it.name);
        self.program.functions.values().any(is_one)
            && self.calls().callees_first(entry).into_iter().any(|it| is_one(&self.program.functions[it]))
    }

    /// Whether anything states a precondition or a postcondition.
    pub(crate) fn has_clauses(&self) -> bool {
        let mut bodies = self.program.functions.values().flat_map(|function| &function.body);
        *self.has_clauses.get_or_init(|| bodies.any(|body| !body.clauses.is_empty()))
    }

    fn ending(&self, frame: &Frame, of: LoopId) -> (bool, Drift) {
        let loops = self.loops(frame);
        let endings =
            self.routines[frame.function].endings.get_or_init(|| vec![OnceCell::new(); loops.count()]);
        *endings[of.index()].get_or_init(|| {
            (loops.can_end(of, &self.program, frame.body, self.calls()), loops.drift(of, frame.body))
        })
    }

    pub fn regions(&self, frame: &Frame) -> &Regions {
        self.routines[frame.function].regions.get_or_init(|| Regions::new(frame.body, self.loops(frame)))
    }

    pub fn liveness(&self, frame: &Frame) -> &Liveness {
        self.routines[frame.function].liveness.get_or_init(|| Liveness::new(frame.body))
    }

    pub fn calls(&self) -> &CallGraph {
        self.calls.get_or_init(|| CallGraph::new(&self.program))
    }

    pub fn steering(&self) -> &Steering {
        let is_indifferent = |function| pathfold_ir::is_indifferent(&self.program.functions[function].name);
        self.steering.get_or_init(|| Steering::new(&self.program, self.calls(), is_indifferent))
    }
}

/// A span in lines and columns.
pub fn place(sources: &pathfold_ir::Sources, span: Span) -> Place {
    let file = &sources[span.file];
    Place::new(&file.name, file.position(span.start), file.position(span.end))
}
