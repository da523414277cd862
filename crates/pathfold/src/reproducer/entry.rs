//! The reproducer's `main`, which builds the globals and parameters of a witness and calls its entry function.

use pathfold_ir::{FunctionId, Program, Record, Type, TypeId, Types};
use pathfold_wire::wording::call_parts;
use pathfold_wire::{Finding, Input, Kind, Witness};

use super::{Run, string_literal, threads, values};

/// The inputs that `main` arranges. The names of the first two are lvalues.
pub(super) const SOURCES: [&str; 4] = ["parameter", "global", Input::ALIAS, Input::CALL];

/// The statements that make the inputs of a run, and the calls that follow them: one, or those of a sequence.
pub(super) struct Script<'a> {
    pub(super) lines: Vec<String>,
    pub(super) calls: Vec<Call<'a>>,
}

pub(super) struct Call<'a> {
    pub(super) function: FunctionId,
    pub(super) arguments: String,
    names: Vec<&'a str>,
}

pub(super) fn main(program: &Program, finding: &Finding) -> String {
    let run = Run::of_finding(finding);
    let Some(Script { mut lines, calls }) = script(program, &run) else { return String::new() };
    if matches!(finding.kind, Kind::EndlessLoop | Kind::Deadlock) {
        let what = match finding.kind {
            Kind::Deadlock => "deadlock: no thread gets any further",
            _ => "the program has not ended within a second",
        };
        let message = format!("{}: {what}\n", finding.place);
        lines.push(format!("pathfold_stop_soon({});", string_literal(message.as_bytes())));
    }
    for (number, Call { function, arguments, names }) in (1..).zip(&calls) {
        let name = &program.functions[*function].name;
        let call = format!("{}({arguments})", if name == "main" { "pathfold_main" } else { name });
        if number == calls.len() {
            lines.extend(call_and_use(program, *function, &call, names, &run));
        } else {
            let harmless = Run { kind: None, ..run };
            lines.push(format!(
                "{{ {} }}",
                call_and_use(program, *function, &call, names, &harmless).join(" ")
            ));
        }
    }
    if threads::needs_scheduler(finding) {
        lines.insert(0, "{ volatile char pathfold_room[pathfold_follow_schedule()];".to_owned());
        lines.push("(void)pathfold_room[0]; }".to_owned());
    }
    format!(
        "{}int main(void) {{\n    {}\n    return 0;\n}}\n",
        undefined_globals(program),
        lines.join("\n    ")
    )
}

/// The functions that a run calls, each with the names of its arguments. Nothing if one is not defined.
pub(super) fn callees<'a>(
    program: &'a Program,
    witness: &'a Witness,
) -> Option<Vec<(FunctionId, Vec<&'a str>)>> {
    if witness.entry == Witness::SEQUENCE {
        let calls = witness.inputs.iter().filter(|it| it.source == Input::CALL).map(call_parts);
        return calls
            .map(|(name, arguments)| Some((program.definition(name)?, arguments.collect())))
            .collect();
    }
    let entry = program.definition(&witness.entry)?;
    let body = program.functions[entry].body.as_ref()?;
    Some(vec![(entry, body.parameters.iter().map(|&slot| body.parameter_name(slot)).collect())])
}

pub(super) fn script<'a>(program: &'a Program, run: &Run<'a>) -> Option<Script<'a>> {
    let (mut lines, mut calls, mut flat) = (Vec::new(), Vec::new(), Vec::new());
    for (function, names) in callees(program, run.witness)? {
        let (body, types) =
            (program.functions[function].body.as_ref()?, &program.signature(function).parameters);
        let mut passed = Vec::new();
        // Static, so that the blocks that they point to are no leaks.
        for (index, (&slot, name)) in body.parameters.iter().zip(&names).enumerate() {
            let ty = types.get(index).copied().unwrap_or(body.slots[slot].ty);
            let row = element_of_rows(&program.types, ty);
            let declaration = match row {
                Some(element) => program.types.declare(element, &format!("(*{name})")),
                None => program.types.declare(ty, name),
            };
            lines.push(format!("static {declaration};"));
            passed.push(format!("{}{name}", if row.is_some() { "(void *)" } else { "" }));
            flat.extend(row.map(|_| *name));
        }
        calls.push(Call { function, arguments: passed.join(", "), names });
    }
    let (is_main, names) = (run.witness.entry == "main", calls.first().map_or(&[][..], |it| &it.names));
    if is_main {
        lines.extend(arguments(names, run));
    }
    let inputs = run.witness.inputs.iter().filter(|input| SOURCES.contains(&input.source.as_str()));
    // A pointer may equal one that is made after it.
    let (aliases, others): (Vec<_>, Vec<_>) = inputs.partition(|input| input.source == Input::ALIAS);
    let inputs = others.into_iter().chain(aliases.into_iter().rev());
    lines.extend(inputs.filter(|input| input.source != Input::CALL).map(|input| {
        if input.source == Input::ALIAS {
            return format!("{};", input.name.replace("== ", "= (void *)"));
        }
        let mut input = input.clone();
        if let Some(length) = listed_length(&input.name, run).filter(|_| flat.contains(&&*input.name)) {
            input.value = length.to_string();
        }
        values::assignment(&lvalue(program, &input.name), &input, run)
    }));
    lines.extend(
        stack_limit(run)
            .map(|bytes| format!("pathfold_setrlimit(3, (unsigned long[]){{{bytes}, {bytes}}});")),
    );
    let stdin = &run.witness.stdin;
    lines.push(format!("pathfold_stdin({}, {});", string_literal(stdin), stdin.len()));
    if let (true, Some(envp)) = (is_main, names.get(2)) {
        let length = listed_count(envp, run) - 1;
        lines.push(format!(
            "for (int pathfold_at = 0; pathfold_at < {length}; pathfold_at++) \
             if (!{envp}[pathfold_at]) {envp}[pathfold_at] = \"A=\";"
        ));
    }
    Some(Script { lines, calls })
}

/// A witness lists rows of variable length end to end.
fn element_of_rows(types: &Types, pointer: TypeId) -> Option<TypeId> {
    let is_variable = |ty| matches!(types[ty], Type::Array(..)) && types.size(ty).is_none();
    let rows = types.element(pointer).filter(|&ty| is_variable(ty));
    std::iter::successors(rows, |&ty| types.element(ty)).find(|&ty| !is_variable(ty))
}

fn listed_length(array: &str, run: &Run) -> Option<usize> {
    let index = |name: &str| name.strip_prefix(array)?.strip_prefix('[')?.split_once(']')?.0.parse().ok();
    run.witness.inputs.iter().rev().find_map(|input| index(&input.name)).map(|last: usize| last + 1)
}

/// `argc`, with empty strings for the arguments that the run never looks at, and an empty environment.
fn arguments(names: &[&str], run: &Run) -> Vec<String> {
    let [count, arrays @ ..] = names else { return Vec::new() };
    let length = listed_count(count, run);
    let mut lines = vec![format!("{count} = {length};")];
    for (array, length) in arrays.iter().zip([length, 0]) {
        lines.push(format!("PATHFOLD_NEW({array}, {length} + 1);"));
        lines.extend((0..length).map(|index| format!("PATHFOLD_NEW({array}[{index}], 1);")));
    }
    lines
}

/// The halves of an `__int128` are members only in the graphs.
pub(super) fn lvalue(program: &Program, name: &str) -> String {
    let is_half = |member: &str| {
        let has_it =
            |record: &&Record| record.fields.iter().any(|field| field.name.as_deref() == Some(member));
        program.types.records.values().filter(has_it).all(|record| record.name.ends_with("__int128"))
    };
    match name.rsplit_once('.') {
        Some((whole, half @ ("low" | "high"))) if is_half(half) => {
            format!("((unsigned long *)&{whole})[{}]", u8::from(half == "high"))
        }
        _ => name.to_owned(),
    }
}

/// The size that a stack overflow's message names.
fn stack_limit(run: &Run) -> Option<u64> {
    let (_, limit) =
        run.message.split_once("the stack's ").filter(|_| run.kind == Some(Kind::StackOverflow))?;
    let (number, unit) = limit.split_once(' ')?;
    Some(number.parse::<u64>().ok()? << if unit.starts_with("MiB") { 20 } else { 0 })
}

fn listed_count(name: &str, run: &Run) -> usize {
    let input = run.witness.inputs.iter().find(|input| input.source == SOURCES[0] && input.name == name);
    input.and_then(|input| input.value.parse().ok()).unwrap_or(1).max(1)
}

/// The caller keeps the result, so that it does not leak, and uses it as the finding says.
fn call_and_use(program: &Program, entry: FunctionId, call: &str, names: &[&str], run: &Run) -> Vec<String> {
    let (types, signature) = (&program.types, program.signature(entry));
    let (mut lines, mut pointers) = (Vec::new(), Vec::new());
    if types[signature.result] == Type::Void {
        lines.push(format!("{call};"));
    } else {
        lines.push(format!("__auto_type pathfold_result = {call};"));
        lines.push(
            "static volatile char pathfold_kept[sizeof pathfold_result] __attribute__((aligned(16)));"
                .to_owned(),
        );
        lines.push(
            "__builtin_memcpy((void *)pathfold_kept, (void *)&pathfold_result, sizeof pathfold_result);"
                .to_owned(),
        );
        if run.kind == Some(Kind::UninitializedRead) {
            lines.push("if (pathfold_kept[0]) pathfold_kept[0] = 0;".to_owned());
        }
        add_pointers(types, signature.result, "pathfold_result", &mut pointers);
    }
    for (&ty, name) in signature.parameters.iter().zip(names) {
        if types.element(ty).is_some_and(|it| matches!(types[it], Type::Pointer(_))) {
            pointers.push(format!("{name} && *{name}"));
        }
    }
    if matches!(run.kind, Some(Kind::UseAfterScope | Kind::UseAfterFree)) {
        let touch = |test: &String| {
            format!("if ({test}) *(volatile char *){};", test.rsplit(' ').next().unwrap_or(test))
        };
        lines.extend(pointers.iter().map(touch));
    }
    lines
}

fn add_pointers(types: &Types, ty: TypeId, name: &str, pointers: &mut Vec<String>) {
    match types[ty] {
        Type::Pointer(_) => pointers.push(name.to_owned()),
        Type::Record(record) if !types.records[record].is_union => {
            for field in &types.records[record].fields {
                let name = field.name.as_ref().map_or(name.to_owned(), |member| format!("{name}.{member}"));
                add_pointers(types, field.ty, &name, pointers);
            }
        }
        _ => {}
    }
}

pub(super) fn undefined_globals(program: &Program) -> String {
    let globals = program.globals.values().filter(|it| it.initial.is_none() && !program.is_built_in(it.span));
    globals
        .filter_map(|global| global.name.as_ref())
        .map(|name| format!("__typeof__({name}) {name};\n"))
        .collect()
}
