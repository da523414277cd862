//! Which loops have a test that could end them.

use pathfold_ir::{Body, FunctionId, NodeId, Program, Role, library_function};

use crate::{CallGraph, LoopId, Loops};

impl Loops {
    /// Whether an edge leaves the loop, or a call in it can end the program or jump away. A loop without either,
    /// such as a plain `for (;;)`, is meant to run for ever.
    pub fn can_end(&self, of: LoopId, program: &Program, body: &Body, calls: &CallGraph) -> bool {
        let inside = || body.nodes.iter().filter(|&(id, _)| self.contains(of, id)).map(|(_, node)| node);
        if inside().any(|node| node.terminator.successors().any(|next| !self.contains(of, next))) {
            return true;
        }
        let callees: Vec<_> = inside().flat_map(|node| calls.called_at(node)).collect();
        let start_of = |&callee: &FunctionId| Some((callee, program.functions[callee].body.as_ref()?.start));
        let calls_to_leave = |function: FunctionId, node: NodeId| {
            let mut nodes = program.functions[function].body.iter().map(|body| &body.nodes[node]);
            nodes.any(|node| calls.called_at(node).any(|callee| leaves(program, callee)))
        };
        callees.iter().any(|&callee| leaves(program, callee))
            || calls.leads_to(program, callees.iter().filter_map(start_of).collect(), calls_to_leave)
    }
}

/// A failed assertion and `abort` are crashes, which no loop is waiting for.
fn leaves(program: &Program, function: FunctionId) -> bool {
    let function = &program.functions[function];
    let name = function.name.as_str();
    let is_crash = matches!(name, "abort" | "__assert_fail" | "klee_abort" | "klee_report_error")
        || name.starts_with("__builtin_")
        || pathfold_ir::is_error_call(name);
    function.body.is_none()
        && !is_crash
        && (function.never_returns || library_function(name).role == Role::Leave)
}
