//! `tests.c`, which runs each test of a suite and checks its results.

use std::collections::BTreeSet;

use pathfold_front::Config;
use pathfold_ir::{Program, SourceFile, Type};
use pathfold_suite::{NOT_NULL, NULL, RESULT};
use pathfold_wire::{Expected, Input, Kind, Witness};

use super::functions::{self, Functions};
use super::{
    Run, SUPPORT, about_clashes, comment, entry, home, in_unit, prelude, source, string_literal, values,
};

/// By this a driver is told from a file of the user's.
pub const FIRST_LINE: &str = "// Tests that Pathfold has written.";

pub(super) fn runner() -> String {
    pathfold_deferred::text!("src/reproducer/driver.c")
}

pub(crate) fn driver(
    program: &Program,
    config: &Config,
    units: usize,
    tests: &[Witness],
    locate: &dyn Fn(&str) -> Option<String>,
) -> String {
    let runs: Vec<_> = tests.iter().map(run_of).collect();
    let functions = functions::define(program, &runs);
    let home = tests.first().map_or(0, |it| home(program, units, it));
    let mut text = introduction(config, &functions, units);
    text += &in_unit(home, units, format!("#define PATHFOLD_OPTIONS \"\"\n{SUPPORT}{}", runner()));
    text += &prelude(program, config, &functions);
    if let Some(main) = program.definition("main") {
        // Under another C name it would not return 0 at its closing brace.
        let declaration = program.types.declare(program.signature(main).result, "main()");
        text += &format!("{declaration} __asm__(\"pathfold_main\");\n");
    }
    for (index, unit) in program.sources.values().take(units).enumerate() {
        text += &in_unit(index, units, included(program, config, unit, units == 1, locate));
    }
    let mut harness = "#line 1 \"pathfold-tests\"\n".to_owned() + &entry::undefined_globals(program);
    harness += &declare_callees(program, tests);
    harness += &functions.support;
    harness += &functions.definitions;
    let mut cases = String::new();
    for (number, run) in (1..).zip(&runs) {
        let (function, case) = test(program, &functions, number, run);
        harness += &function;
        cases += &case;
    }
    harness += &format!(
        "static const struct pathfold_case pathfold_cases[] = {{\n{cases}    {{0}},\n}};\n\n\
         int pathfold_driver(int, char **) PATHFOLD_AS(main);\n\
         int pathfold_driver(int pathfold_count, char **pathfold_numbers) {{\n\
         #ifdef PATHFOLD_HAS_COPY\n    \
         pathfold_dprintf(1, \"This tests a copy of the program, as it was when the tests were written.\\n\");\n\
         #endif\n    \
         return pathfold_try_all(pathfold_cases, {}, pathfold_count, pathfold_numbers);\n}}\n",
        tests.len()
    );
    text + &in_unit(home, units, harness)
}

fn run_of(witness: &Witness) -> Run<'_> {
    let fault = witness.expected.as_ref().and_then(|it| it.fault.as_ref());
    Run { witness, kind: fault.map(|it| it.kind), message: fault.map_or("", |it| &it.message) }
}

fn introduction(config: &Config, functions: &Functions, units: usize) -> String {
    let includes: String = config.include_dirs.iter().map(|it| format!(" -I {it}")).collect();
    let mut lines = vec![
        "It includes the program, so build it by itself:".to_owned(),
        format!("    cc -std=gnu17{}{includes} tests.c -lm && ./a.out", functions.flags),
        "The exit status is 1 if a test fails. `./a.out 3` runs the third test alone.".to_owned(),
        "A test that meets a fault has no right result, and is only run. -fsanitize=address,undefined shows most."
            .to_owned(),
    ];
    let other = "To test another file in the program's place, add -DPATHFOLD_SOURCE='\"/path/to/other.c\"'.";
    lines.push(about_clashes(units).unwrap_or_else(|| other.to_owned()));
    format!("{FIRST_LINE}\n//\n{}\n", lines.iter().map(|line| comment(line)).collect::<String>())
}

/// The file as it is when the driver is built, or else a copy.
fn included(
    program: &Program,
    config: &Config,
    unit: &SourceFile,
    is_only: bool,
    locate: &dyn Fn(&str) -> Option<String>,
) -> String {
    let mut own = program.sources.values().filter(|it| !it.built_in);
    let needs_mending = own.any(|it| it.text.contains("klee.h") || it.text.contains('\u{a0}'));
    let is_spellable =
        |path: &String| !path.contains(|it: char| it.is_control() || it == '"') && !path.contains("??");
    let mut text =
        if is_only { "#ifdef PATHFOLD_SOURCE\n#include PATHFOLD_SOURCE\n" } else { "#if 0\n" }.to_owned();
    if let Some(path) = locate(&unit.name).filter(|path| !needs_mending && is_spellable(path)) {
        text += &format!("#elif __has_include(\"{path}\")\n#include \"{path}\"\n");
    }
    let copy = source::flatten(&program.sources, &config.include_dirs, unit);
    text + &format!("#else\n#define PATHFOLD_HAS_COPY\n{copy}#endif\n")
}

/// Its function, and its row in the table of cases.
fn test(program: &Program, functions: &Functions, number: usize, run: &Run) -> (String, String) {
    let (unknown, name) = (Expected::default(), &run.witness.entry);
    let expected = run.witness.expected.as_deref().unwrap_or(&unknown);
    let script = entry::script(program, run);
    let remark = match expected {
        _ if script.is_none() => Some(format!("the program does not define {name}")),
        _ if run.witness.expected.is_none() => Some("its results are not known".to_owned()),
        Expected { fault: Some(fault), .. } if fault.kind != Kind::MemoryLeak => {
            Some(format!("{} at {}:{}", fault.kind, fault.place.file, fault.place.line))
        }
        _ if !run.witness.schedule.is_empty() => Some("its results are those of one schedule".to_owned()),
        Expected { uncertain: Some(why), .. } => Some(why.clone()),
        _ => run.unfed(functions).into_iter().next(),
    };
    let mut lines = Vec::new();
    if let Some(script) = script {
        lines = script.lines;
        for (number, call) in (1..).zip(script.calls) {
            let is_void = program.types[program.signature(call.function).result] == Type::Void;
            let callee = &program.functions[call.function].name;
            let text = format!("{callee}({})", call.arguments);
            let suffix = if name == Witness::SEQUENCE { format!("_{number}") } else { String::new() };
            lines.push(match (name == "main", is_void) {
                (true, true) => format!("{text};\n    __builtin_exit(0);"),
                (true, false) => format!("__builtin_exit({text});"),
                (false, true) => format!("{text};"),
                (false, false) => {
                    format!("__attribute__((unused)) __auto_type pathfold_result{suffix} = {text};")
                }
            });
        }
        lines.extend(expected.values.iter().filter(|_| remark.is_none()).map(|value| check(program, value)));
    }
    let ending = match expected {
        _ if remark.is_some() => "UNCHECKED",
        Expected { aborts: true, .. } => "ABORTS",
        Expected { status: Some(_), .. } => "EXITS",
        _ if name == "main" => "ENDS",
        _ => "RETURNS",
    };
    let output = expected.output_bytes.as_deref().unwrap_or(run.witness.output.as_bytes());
    let function = format!(
        "{}static void pathfold_test_{number}(void) {{\n    {}\n}}\n\n",
        comment(&format!("test-{number:04}: {}", expected.in_words())),
        lines.join("\n    ")
    );
    let case = format!(
        "    {{pathfold_test_{number}, PATHFOLD_{ending}, {}, {}, {}, {}}},\n",
        expected.status.unwrap_or_default(),
        string_literal(output),
        output.len(),
        string_literal(remark.unwrap_or_default().as_bytes())
    );
    (function, case)
}

/// A function that is only `inline` has no code unless it is also declared `extern`.
fn declare_callees(program: &Program, tests: &[Witness]) -> String {
    let calls = tests.iter().filter_map(|it| entry::callees(program, it)).flatten();
    let names: BTreeSet<_> = calls.map(|call| &program.functions[call.0].name).collect();
    names.into_iter().map(|name| format!("extern __typeof__({name}) {name};\n")).collect()
}

fn check(program: &Program, value: &Input) -> String {
    let as_code = |text: &str| entry::lvalue(program, &text.replace(RESULT, "pathfold_result"));
    let as_words = |text: &str| {
        string_literal(
            if text == RESULT { "the result".to_owned() } else { text.replace(RESULT, "result") }.as_bytes(),
        )
    };
    let (name, got) = (as_words(&value.name), as_code(&value.name));
    if values::is_pointer(value) {
        let is_right = match value.value.as_str() {
            NULL => format!("{got} == 0"),
            NOT_NULL => format!("{got} != 0"),
            other => format!("(void *){got} == (void *)({})", as_code(other)),
        };
        return format!("pathfold_pointer({name}, {is_right}, {});", as_words(&value.value));
    }
    let number = values::number(value);
    match value.ty.as_str() {
        "float" => format!("pathfold_real({name}, {got}, {number}, 1e-6);"),
        "double" => format!("pathfold_real({name}, {got}, {number}, 1e-12);"),
        _ if value.value.starts_with('-') => format!("pathfold_integer({name}, {got}, (long){number});"),
        _ => format!("pathfold_integer({name}, {got}, {number});"),
    }
}
