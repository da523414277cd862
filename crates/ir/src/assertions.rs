//! The places at which a program states that something holds.

use crate::{Callee, FunctionId, Op, Program, Span, is_error_call};

/// The functions that are given a condition which must hold.
pub const ASSERTS: [&str; 8] = [
    "__pathfold_ensures",
    "__pathfold_assert",
    "__CPROVER_assert",
    "__VERIFIER_assert",
    "klee_assert",
    "assert",
    "__CPROVER_precondition",
    "__CPROVER_postcondition",
];
/// Those that must not be reached, besides the ones of [`is_error_call`].
pub const FAILURES: [&str; 4] = ["__assert_fail", "klee_report_error", "klee_abort", "__builtin_unreachable"];

impl Program {
    /// Where a function's assertions and stated invariants would be reported to fail.
    pub fn assertions_in(&self, function: FunctionId) -> impl Iterator<Item = Span> {
        let asserts = |op: &Op| match op {
            Op::Call(call) => matches!(call.callee, Callee::Direct(callee) if {
                let (name, is_modelled) = (self.functions[callee].name.as_str(), self.functions[callee].body.is_none());
                is_error_call(name) || (is_modelled && (ASSERTS.contains(&name) || FAILURES.contains(&name)))
            }),
            _ => matches!(op, Op::Invariant { .. }),
        };
        let function = &self.functions[function];
        let body = function
            .body
            .iter()
            .filter(|body| !self.is_built_in(body.span) && !is_error_call(&function.name));
        let instrs = body.flat_map(|body| body.nodes.values()).flat_map(|node| &node.instrs);
        instrs.filter(move |it| asserts(&it.op)).map(|it| Span { start: it.caret, ..it.span })
    }
}
