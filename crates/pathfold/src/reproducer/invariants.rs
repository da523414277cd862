//! Loop invariants, which no compiler checks.

use pathfold_ir::{Body, Program, Sources, StatedInvariants};
use pathfold_wire::Finding;

const CLAUSES: [&str; 3] = ["__CPROVER_loop_invariant", "__CPROVER_assigns", "__CPROVER_decreases"];

/// Macros that take CBMC's clauses out of the text.
pub(super) fn definitions(sources: &Sources) -> String {
    let used = CLAUSES.iter().filter(|&name| sources.values().any(|file| file.text.contains(name)));
    used.map(|name| format!("#define {name}(...)\n")).collect()
}

pub(super) fn remark(program: &Program, finding: &Finding) -> Option<&'static str> {
    let at = (finding.place.line, finding.place.column);
    let holds_finding = |body: &Body, stated: &StatedInvariants| {
        let nodes = body.nodes.iter().filter(|(id, _)| stated.head < *id && *id < stated.end);
        nodes.map(|(_, node)| pathfold_exec::place(&program.sources, node.span)).any(|it| {
            it.file == finding.place.file
                && ((it.line, it.column)..(it.end_line, it.end_column)).contains(&at)
        })
    };
    let mut bodies = program.functions.values().flat_map(|function| &function.body);
    bodies.any(|body| body.invariants.iter().any(|stated| holds_finding(body, stated))).then_some(
        "No sanitizer of gcc sees this fault, since it is in a loop invariant. The program may seem to work.",
    )
}
