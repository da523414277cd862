//! The part of the value-flow graph that one report follows, without its temporaries.

use pathfold_exec::place;
use pathfold_flow::{Definition, Facts, Object, Point, Variable};
use pathfold_ir::{FunctionId, Op, Span};
use pathfold_wire::{FlowEdge, FlowGraph, FlowNode, FlowRole, Remark};

pub(crate) struct Drawing<'f> {
    facts: &'f Facts,
    graph: FlowGraph,
    /// The nodes on the value's way so far, each with its function.
    way: Vec<(u32, Option<FunctionId>)>,
}

impl<'f> Drawing<'f> {
    pub(crate) fn new(facts: &'f Facts, source: &str, span: Span) -> Self {
        let mut drawing = Self { facts, graph: FlowGraph::default(), way: Vec::new() };
        let node = drawing.node(source.to_owned(), span, FlowRole::Source);
        drawing.way.push((node, None));
        drawing
    }

    /// Goes on through these definitions, each with the call whose summary makes it.
    pub(crate) fn follow(&mut self, history: &[(Definition, Option<Point>)]) {
        for &(definition, call) in history {
            let function = definition.from.function;
            self.way[0].1.get_or_insert(function);
            let Some((label, span, role)) = self.describe(definition, call.is_some()) else { continue };
            let before_call = self.way.iter().rev().find(|it| it.1 == Some(function)).map(|it| it.0);
            let to = self.node(label, span, role);
            self.advance(to, function);
            if let Some((from, call)) = before_call.zip(call) {
                let label = format!(
                    "summary of line {}",
                    place(&self.facts.program.sources, call.span(&self.facts.program)).line
                );
                self.graph.edges.push(FlowEdge { from, to, label, is_summary: true });
            }
        }
    }

    pub(crate) fn free(&mut self, call: Point) {
        let span = call.span(&self.facts.program);
        let to = self.node(self.facts.program.sources.excerpt(span), span, FlowRole::Free);
        let from = self.way.get(1).unwrap_or(&self.way[0]).0;
        self.graph.edges.push(FlowEdge { from, to, label: String::new(), is_summary: false });
    }

    /// The graph, and the same as the report's steps.
    pub(crate) fn finish(mut self, sink: Point) -> (FlowGraph, Vec<Remark>) {
        let step = |node: &FlowNode| {
            let message = match node.role {
                FlowRole::Source => format!("{} comes from here", node.label),
                FlowRole::Free => "the block may be freed".to_owned(),
                _ => format!("it flows to {}", node.label),
            };
            Remark::new(node.place.clone(), message)
        };
        let steps = self.graph.nodes.iter().map(step).collect();
        let span = sink.span(&self.facts.program);
        let to = self.node(self.facts.program.sources.excerpt(span), span, FlowRole::Sink);
        self.advance(to, sink.function);
        (self.graph, steps)
    }

    fn node(&mut self, label: String, span: Span, role: FlowRole) -> u32 {
        self.graph.nodes.push(FlowNode { label, place: place(&self.facts.program.sources, span), role });
        self.graph.nodes.len() as u32 - 1
    }

    fn advance(&mut self, to: u32, function: FunctionId) {
        let (from, last) = self.way[self.way.len() - 1];
        let is_crossing = last.is_some_and(|last| last != function);
        let label = if is_crossing {
            format!("to {}", self.facts.program.functions[function].name)
        } else {
            String::new()
        };
        self.graph.edges.push(FlowEdge { from, to, label, is_summary: false });
        self.way.push((to, Some(function)));
    }

    fn describe(&self, definition: Definition, is_summary: bool) -> Option<(String, Span, FlowRole)> {
        let program = &*self.facts.program;
        let function = &program.functions[definition.from.function];
        let (body, point) = (function.body.as_ref()?, definition.point());
        let span = point.map(|point| point.span(program));
        match definition.variable {
            Variable::Slot(slot) => {
                let about = &body.slots[slot];
                let result = (body.result == Some(slot) || is_summary).then(|| "the result".to_owned());
                Some((about.name.clone().or(result)?, span.unwrap_or(about.span), FlowRole::Value))
            }
            Variable::Cell(cell) => {
                let is_store =
                    point.and_then(|it| it.get(program)).is_some_and(|it| matches!(it.op, Op::Store { .. }));
                let name = match self.facts.object(cell) {
                    _ if is_store => span.map(|span| program.sources.excerpt(span)),
                    Object::Global(global) => program.globals[global].name.clone(),
                    Object::Local(owner, slot) => {
                        program.functions[owner].body.as_ref()?.slots[slot].name.clone()
                    }
                    _ => None,
                };
                Some((
                    name.unwrap_or_else(|| "memory".to_owned()),
                    span.unwrap_or(function.span),
                    FlowRole::Memory,
                ))
            }
        }
    }
}
