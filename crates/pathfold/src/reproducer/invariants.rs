//! Loop invariants and contracts, which no compiler checks.

use pathfold_ir::{Body, Program, Sources, StatedInvariants};
use pathfold_wire::{Finding, Kind};

const CLAUSES: [&str; 6] = [
    "__CPROVER_requires",
    "__CPROVER_ensures",
    "__CPROVER_frees",
    "__CPROVER_loop_invariant",
    "__CPROVER_assigns",
    "__CPROVER_decreases",
];

/// Macros that take CBMC's clauses out of the text.
pub(super) fn definitions(sources: &Sources) -> String {
    let mut own = sources.values().filter(|file| !file.built_in);
    let is_used = |name: &&str| own.clone().any(|file| file.text.contains(name));
    let mut names: Vec<_> = CLAUSES.into_iter().filter(is_used).collect();
    // Quantifiers are no C.
    if own.any(|file| file.text.contains("__CPROVER_forall") || file.text.contains("__CPROVER_exists")) {
        names.extend(["__CPROVER_assume", "__CPROVER_assert"]);
    }
    names.iter().map(|name| format!("#define {name}(...)\n")).collect()
}

pub(super) fn remark(program: &Program, finding: &Finding) -> Option<&'static str> {
    let is_about = |clause| finding.kind == Kind::Assertion && finding.message.contains(clause);
    if is_about("the precondition `") || is_about("the postcondition `") {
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
