//! The functions from which a run may confirm a report.

use pathfold_flow::{Facts, Object};
use pathfold_ir::{FunctionId, Role, Type};

use crate::search::{Target, calls_to_sink};

pub(crate) fn leads_to(facts: &Facts, from: FunctionId, target: &Target) -> bool {
    target.sinks.iter().any(|it| it.function == from || facts.reaches(from, it.function))
}

/// The program's entry, or in a library every public function that leads to the sink. The nearest comes last.
pub(crate) fn steered(facts: &Facts, target: &Target, roots: &[FunctionId]) -> Vec<FunctionId> {
    let calls = calls_to_sink(facts, &target.sinks);
    let is_entry = |it: &FunctionId| roots.contains(it) || (facts.is_library && is_public(facts, *it));
    let mut entries: Vec<_> = calls.keys().copied().filter(is_entry).collect();
    entries.sort_by_key(|it| std::cmp::Reverse((calls[it], *it)));
    entries
}

fn is_public(facts: &Facts, function: FunctionId) -> bool {
    let about = &facts.program.functions[function];
    !about.is_static && !facts.program.is_built_in(about.span)
}

/// In a program with an entry: the public function on a trace that is nearest to the sink, among those that take only
/// numbers and read no variable global. A run of any other could start in a state that the program never has.
pub(crate) fn public(facts: &Facts, chain: &[FunctionId]) -> Option<FunctionId> {
    let program = &*facts.program;
    chain.iter().rev().copied().find(|&function| {
        let reads = facts.with_aliases(&facts.effects(function).reads);
        let is_read = |&it| facts.meets(facts.extent(facts.address(Object::of_global(program, it))), &reads);
        let is_own = |&&it: &&_| !program.is_built_in(program.globals[it].span);
        is_public(facts, function)
            && !facts.is_called_from_outside(function)
            && program
                .signature(function)
                .parameters
                .iter()
                .all(|&it| matches!(program.types[it], Type::Int(_)))
            && !facts.variables.iter().filter(is_own).any(is_read)
    })
}

/// Whether the entry's own calls are the only way to the sinks.
pub(crate) fn is_only_way(facts: &Facts, entry: FunctionId, target: &Target) -> bool {
    let is_other_way = |function| {
        let jumps_back = facts.external(function).is_some_and(|it| it.role == Role::SetJump);
        (jumps_back && facts.can_run(function))
            || (function != entry
                && facts.is_called_from_outside(function)
                && leads_to(facts, function, target))
    };
    !facts.is_library
        && facts.is_called_from_outside(entry)
        && !facts.program.functions.ids().any(is_other_way)
}
