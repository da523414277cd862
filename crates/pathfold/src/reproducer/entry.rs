//! The reproducer's `main`, which builds the globals and parameters of a witness and calls its entry function.

use pathfold_ir::{FunctionId, Program};
use pathfold_wire::Finding;

use super::{string_literal, values};

/// The inputs whose names are lvalues that `main` can assign.
pub(super) const SOURCES: [&str; 2] = ["parameter", "global"];

pub(super) fn main(program: &Program, entry: FunctionId, finding: &Finding) -> String {
    let function = &program.functions[entry];
    let Some(body) = &function.body else { return String::new() };
    let types = &program.signature(entry).parameters;
    let names: Vec<_> = body.parameters.iter().map(|&slot| body.parameter_name(slot)).collect();
    let mut lines = Vec::new();
    // Static, so that the blocks that they point to are no leaks.
    for (index, (&slot, name)) in body.parameters.iter().zip(&names).enumerate() {
        let ty = types.get(index).copied().unwrap_or(body.slots[slot].ty);
        lines.push(format!("static {};", program.types.declare(ty, name)));
    }
    let is_main = function.name == "main";
    if is_main {
        lines.extend(arguments(&names, finding));
    }
    let inputs = finding.witness.inputs.iter().filter(|input| SOURCES.contains(&input.source.as_str()));
    lines.extend(inputs.map(|input| values::assignment(&input.name, input, finding)));
    let stdin = &finding.witness.stdin;
    lines.push(format!("pathfold_stdin({}, {});", string_literal(stdin), stdin.len()));
    lines.push(format!("{}({});", if is_main { "pathfold_main" } else { &function.name }, names.join(", ")));
    format!(
        "{}int main(void) {{\n    {}\n    return 0;\n}}\n",
        undefined_globals(program),
        lines.join("\n    ")
    )
}

/// `argc`, with empty strings for the arguments that the run never looks at, and an empty environment.
fn arguments(names: &[&str], finding: &Finding) -> Vec<String> {
    let [count, arrays @ ..] = names else { return Vec::new() };
    let input =
        finding.witness.inputs.iter().find(|input| input.source == SOURCES[0] && input.name == *count);
    let length: usize = input.and_then(|input| input.value.parse().ok()).unwrap_or(1);
    let mut lines = vec![format!("{count} = {length};")];
    for (array, length) in arrays.iter().zip([length, 0]) {
        lines.push(format!("PATHFOLD_NEW({array}, {length} + 1);"));
        lines.extend((0..length).map(|index| format!("PATHFOLD_NEW({array}[{index}], 1);")));
    }
    lines
}

fn undefined_globals(program: &Program) -> String {
    let globals = program.globals.values().filter(|it| it.initial.is_none() && !program.is_built_in(it.span));
    globals
        .filter_map(|global| global.name.as_ref())
        .map(|name| format!("__typeof__({name}) {name};\n"))
        .collect()
}
