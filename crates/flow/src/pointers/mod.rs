//! What triage knows about a whole program before it follows any path (Li et al., section III-A).
//!
//! `points_to` is Andersen's analysis over the `cells` of abstract objects. `facts` derives the call graph and
//! the mod and ref sets from it, and `typed` checks both against the types. `memory_ssa` annotates instructions with mu and chi, and `value_flow` follows
//! the graph that results. `summary`, `slice` and `distance` serve the search for a trace.
//! `null_tests` stands apart: it tells the engine which allocations the program tests.

mod cells;
mod constraints;
mod distance;
mod facts;
mod holders;
mod library;
mod memory_ssa;
mod null_tests;
mod ownership;
mod points_to;
mod relevance;
mod slice;
mod sparse;
mod summary;
mod typed;
mod uses;
mod value_flow;
mod wrappers;

use pathfold_ir::{Body, Call, FunctionId, Instr, NodeId, Op, Operand, Program, Span};

pub use self::cells::{CellId, Object};
pub use self::distance::Distances;
pub use self::facts::{Effects, Facts, SetId};
pub use self::holders::{Dangling, dangling_after};
pub use self::library::{Access, External, Handling, may_store_pointer};
pub use self::memory_ssa::{Definition, Stored, Variable};
pub use self::null_tests::{NullTests, Testing};
pub use self::ownership::owned_structure;
pub use self::relevance::Relevance;
pub use self::slice::Slice;
pub use self::summary::{Incoming, Summary};
pub use self::typed::{Changes, Places, Region, Typed};
pub use self::uses::{Use, Used};
pub use self::value_flow::{Edge, Reach, Tracked, VisitId};

/// An instruction. The terminator comes after a node's last.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Point {
    pub function: FunctionId,
    pub node: NodeId,
    pub instr: u32,
}

impl Point {
    /// The instructions of a function, none if it has no body.
    pub fn all(program: &Program, function: FunctionId) -> impl Iterator<Item = (Self, &Op)> {
        let nodes = program.functions[function].body.iter().flat_map(|body| body.nodes.ids());
        nodes.flat_map(move |node| Self::in_node(program, function, node))
    }

    /// The same, and the terminators that decide something.
    pub fn with_decisions(program: &Program, function: FunctionId) -> impl Iterator<Item = Self> {
        let nodes = program.functions[function].body.iter().flat_map(|body| body.nodes.iter());
        nodes.flat_map(move |(node, it)| {
            let count = it.instrs.len() + usize::from(it.terminator.has_several_sides());
            (0..count as u32).map(move |instr| Self { function, node, instr })
        })
    }

    /// The instructions and all terminators.
    pub fn with_terminators(program: &Program, function: FunctionId) -> impl Iterator<Item = Self> {
        let nodes = program.functions[function].body.iter().flat_map(|body| body.nodes.iter());
        nodes.flat_map(move |(node, it)| {
            (0..=it.instrs.len() as u32).map(move |instr| Self { function, node, instr })
        })
    }

    pub fn in_node(
        program: &Program,
        function: FunctionId,
        node: NodeId,
    ) -> impl Iterator<Item = (Self, &Op)> {
        let instrs = body(program, function).nodes[node].instrs.iter().zip(0..);
        instrs.map(move |(it, instr)| (Self { function, node, instr }, &it.op))
    }

    pub fn get(self, program: &Program) -> Option<&Instr> {
        body(program, self.function).nodes[self.node].instrs.get(self.instr as usize)
    }

    pub fn operands(self, program: &Program) -> Vec<Operand> {
        let terminator = &body(program, self.function).nodes[self.node].terminator;
        self.get(program).map_or_else(|| terminator.operands(), |instr| instr.op.operands())
    }

    pub fn call(self, program: &Program) -> Option<&Call> {
        match &self.get(program)?.op {
            Op::Call(call) => Some(call),
            _ => None,
        }
    }

    pub fn span(self, program: &Program) -> Span {
        self.get(program).map_or(body(program, self.function).nodes[self.node].span, |instr| instr.span)
    }

    /// The return of a function with a body.
    pub fn exit(program: &Program, function: FunctionId) -> Self {
        let body = body(program, function);
        Self { function, node: body.exit, instr: body.nodes[body.exit].instrs.len() as u32 }
    }

    /// The terminator of its node.
    pub fn end(self, program: &Program) -> Self {
        Self { instr: body(program, self.function).nodes[self.node].instrs.len() as u32, ..self }
    }

    fn next(self) -> Self {
        Self { instr: self.instr + 1, ..self }
    }
}

fn body(program: &Program, function: FunctionId) -> &Body {
    program.functions[function].body.as_ref().expect("only a function with a body has instructions")
}
