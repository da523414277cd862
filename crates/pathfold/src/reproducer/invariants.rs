//! Loop invariants and contracts, which no compiler checks.

use pathfold_ir::{Body, Callee, Op, Program, Sources, StatedInvariants};
use pathfold_wire::Finding;

const CLAUSES: [&str; 6] = [
    "__CPROVER_loop_invariant",
    "__CPROVER_assigns",
    "__CPROVER_decreases",
    "__CPROVER_requires",
    "__CPROVER_ensures",
    "__CPROVER_frees",
];
/// What no compiler reads.
const LOGIC: [&str; 4] = ["__CPROVER_forall", "__CPROVER_exists", "__CPROVER_is_fresh", "==>"];

/// Macros that take CBMC's clauses out of the text.
pub(super) fn definitions(sources: &Sources) -> String {
    let used = CLAUSES
        .iter()
        .filter(|&name| sources.values().any(|file| !file.built_in && file.text.contains(name)));
    let calls = ["__CPROVER_assume", "__CPROVER_assert", "assume"]
        .into_iter()
        .filter(|name| has_logic(sources, name));
    let calls = calls.map(|name| format!("#define {name}(...) ((void)0)\n"));
    used.map(|name| format!("#define {name}(...)\n")).chain(calls).collect()
}

/// Whether some call of the function states more than C can say.
fn has_logic(sources: &Sources, function: &str) -> bool {
    let mut calls =
        sources.values().filter(|file| !file.built_in).flat_map(|file| file.text.split(function).skip(1));
    calls.any(|rest| {
        rest.trim_start().starts_with('(')
            && LOGIC.iter().any(|it| rest.split(");").next().is_some_and(|call| call.contains(it)))
    })
}

fn is_in_contract(program: &Program, finding: &Finding) -> bool {
    let is_named = |op: &Op, name: &str| matches!(op, Op::Call(call) if matches!(call.callee, Callee::Direct(it) if program.functions[it].name == name));
    let is_unchecked = |op: &Op| {
        is_named(op, "__pathfold_ensures")
            || (is_named(op, "__CPROVER_assert") && has_logic(&program.sources, "__CPROVER_assert"))
    };
    let bodies = program.functions.values().flat_map(|function| &function.body);
    let calls = bodies
        .clone()
        .flat_map(|it| it.nodes.values())
        .flat_map(|node| &node.instrs)
        .filter(|it| is_unchecked(&it.op));
    let spans = calls.map(|it| it.span).chain(bodies.flat_map(|it| &it.clauses).map(|it| it.span));
    let places = spans.map(|span| pathfold_exec::place(&program.sources, span));
    let mut own = [&finding.place].into_iter().chain(finding.related.iter().map(|it| &it.place));
    own.any(|at| {
        places.clone().any(|it| {
            it.file == at.file
                && ((it.line, it.column)..(it.end_line, it.end_column)).contains(&(at.line, at.column))
        })
    })
}

pub(super) fn remark(program: &Program, finding: &Finding) -> Option<&'static str> {
    if is_in_contract(program, finding) {
        return Some(
            "No sanitizer of gcc sees this fault, since it is in a contract. The program may seem to work.",
        );
    }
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
