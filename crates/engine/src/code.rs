//! A program, with what the engine needs to know about it. Each fact is worked out when first needed.

use std::cell::OnceCell;
use std::sync::Arc;

use pathfold_flow::{CallGraph, Liveness, Loops, Regions, Steering};
use pathfold_ir::{Body, FunctionId, Program, Span, Table};
use pathfold_wire::{Diagnostic, Place, Severity};

use crate::library::{self, Model};

pub struct Code {
    pub(crate) program: Arc<Program>,
    routines: Table<FunctionId, OnceCell<Routine>>,
    models: Table<FunctionId, OnceCell<Model>>,
    calls: OnceCell<CallGraph>,
    steering: OnceCell<Steering>,
}

/// The facts about one function that has a body.
pub(crate) struct Routine {
    pub(crate) loops: Loops,
    pub(crate) is_built_in: bool,
    regions: OnceCell<Regions>,
    liveness: OnceCell<Liveness>,
}

impl Code {
    pub fn new(program: Arc<Program>) -> Self {
        let routines = program.functions.ids().map(|_| OnceCell::new()).collect();
        let models = program.functions.ids().map(|_| OnceCell::new()).collect();
        Self { program, routines, models, calls: OnceCell::new(), steering: OnceCell::new() }
    }

    /// The named function, or `main`, or else each of the user's functions that no other calls.
    pub fn entries(&self, name: Option<&str>) -> Result<Vec<FunctionId>, Box<Diagnostic>> {
        let program = &self.program;
        if let Some(entry) = program.definition(name.unwrap_or("main")) {
            return Ok(vec![entry]);
        }
        let own =
            program.functions.iter().filter(|(_, it)| it.body.is_some() && !program.is_built_in(it.span));
        let mut own: Vec<_> = own.map(|(id, _)| id).collect();
        own.sort_by_key(|&function| program.functions[function].span);
        let message = match name {
            Some(name) => format!("the entry function `{name}` is not defined"),
            None if own.is_empty() => "there is no function to analyse".to_owned(),
            None => return Ok(self.calls().roots(&own)),
        };
        Err(Box::new(Diagnostic::new(Severity::Error, Place::default(), message)))
    }

    pub(crate) fn place(&self, span: Span) -> Place {
        place(&self.program.sources, span)
    }

    pub(crate) fn routine(&self, function: FunctionId, body: &Body) -> &Routine {
        self.routines[function].get_or_init(|| Routine {
            loops: Loops::new(body),
            is_built_in: self.program.is_built_in(body.span),
            regions: OnceCell::new(),
            liveness: OnceCell::new(),
        })
    }

    /// What a call does, for a function without a body.
    pub(crate) fn model(&self, function: FunctionId) -> Model {
        *self.models[function].get_or_init(|| library::model(&self.program, function))
    }

    pub(crate) fn calls(&self) -> &CallGraph {
        self.calls.get_or_init(|| CallGraph::new(&self.program))
    }

    pub(crate) fn steering(&self) -> &Steering {
        let is_indifferent = |function| library::is_indifferent(&self.program.functions[function].name);
        self.steering.get_or_init(|| Steering::new(&self.program, self.calls(), is_indifferent))
    }
}

impl Routine {
    pub(crate) fn regions(&self, body: &Body) -> &Regions {
        self.regions.get_or_init(|| Regions::new(body, &self.loops))
    }

    pub(crate) fn liveness(&self, body: &Body) -> &Liveness {
        self.liveness.get_or_init(|| Liveness::new(body))
    }
}

/// A span in lines and columns.
pub fn place(sources: &pathfold_ir::Sources, span: Span) -> Place {
    let file = &sources[span.file];
    Place::new(&file.name, file.position(span.start), file.position(span.end))
}
