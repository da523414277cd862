//! A finding as one C file that a compiler builds: the user's source, and definitions that feed it the witness.
//!
//! The added code includes no header and names everything `pathfold_...`, so that it can't clash with the
//! user's. It defines a function such as `rand` through an assembler name, whatever the user's prototype is.

mod entry;
mod failures;
mod functions;
mod invariants;
mod source;
mod streams;
mod tools;
mod values;
mod writes;

use pathfold_front::Config;
use pathfold_ir::Program;
use pathfold_wire::{Finding, Kind};

const SUPPORT: &str = include_str!("support.c");
const WATCHDOG: &str = include_str!("watchdog.c");

pub(crate) fn reproducer(program: &Program, config: &Config, units: usize, finding: &Finding) -> String {
    let functions = functions::define(program, finding);
    let units: Vec<_> = program.sources.values().take(units).collect();
    let mut text = introduction(program, finding, &functions, units.len());
    for define in &config.defines {
        let (name, value) = define.split_once('=').unwrap_or((define, "1"));
        text += &format!("#define {}\n", one_line(&format!("{name} {value}")));
    }
    text += &functions.declarations;
    text += &invariants::definitions(&program.sources);
    text += "#define main pathfold_main\n";

    let entry = program.definition(&finding.witness.entry);
    let entry_file = entry.map(|entry| &program.sources[program.functions[entry].span.file].name);
    let home = units.iter().position(|unit| Some(&unit.name) == entry_file).unwrap_or_default();
    let in_unit = |index: usize, code: String| match units.len() {
        1 => code,
        _ => format!("#if !defined UNIT || UNIT == {}\n{code}#endif\n", index + 1),
    };
    for (index, unit) in units.iter().enumerate() {
        text += &in_unit(index, source::flatten(&program.sources, &config.include_dirs, unit));
    }
    let options = tools::showing(finding).options;
    let harness = [
        format!(
            "#undef main\n#line 1 \"pathfold-inputs\"\n#define PATHFOLD_OPTIONS \"{options}\"\n{SUPPORT}"
        ),
        if finding.kind == Kind::EndlessLoop { WATCHDOG } else { "" }.to_owned(),
        functions.support,
        functions.definitions,
        entry.map(|entry| entry::main(program, entry, finding)).unwrap_or_default(),
    ];
    text + &in_unit(home, harness.concat())
}

fn introduction(
    program: &Program,
    finding: &Finding,
    functions: &functions::Functions,
    units: usize,
) -> String {
    let tools::Tools { compile, remark, .. } = tools::showing(finding);
    let mut lines = vec![
        format!("{}: {}: {}", finding.place, finding.kind, finding.message),
        String::new(),
        "Save this as reproducer.c, then:".to_owned(),
        format!("    {compile}{} reproducer.c -lm && ./a.out", functions.flags),
    ];
    lines.extend(invariants::remark(program, finding).or(remark).map(str::to_owned));
    if units > 1 {
        lines.push(format!(
            "If the names in its {units} files clash, compile it with -c -DUNIT=1 and so on, and link those."
        ));
    }
    if finding.witness.inputs.len() > 1 {
        lines.push(
            "Inputs are in the order of evaluation from left to right, which Clang keeps to and gcc may not."
                .to_owned(),
        );
    }
    let is_fed = |source: &str| {
        let is_written = source.contains(", ");
        is_written || entry::SOURCES.contains(&source) || functions.sources.iter().any(|fed| fed == source)
    };
    let unfed = finding.witness.inputs.iter().filter(|input| !is_fed(&input.source));
    lines.extend(
        unfed.map(|it| format!("This file can't arrange that {} is {} ({}).", it.name, it.value, it.source)),
    );
    lines.iter().map(|line| comment(line)).collect::<String>() + "\n"
}

/// A whole line of comment, whatever the text holds.
fn comment(text: &str) -> String {
    format!("// {}", one_line(text)).trim_end_matches(['\\', ' ']).to_owned() + "\n"
}

fn one_line(text: &str) -> String {
    text.replace(char::is_control, " ")
}

/// Octal escapes, since they end after three digits.
fn string_literal(bytes: &[u8]) -> String {
    let escaped = bytes.iter().map(|&byte| match byte {
        b'\n' => r"\n".to_owned(),
        b'"' | b'\\' | b'?' => format!("\\{}", char::from(byte)),
        b' '..=b'~' => char::from(byte).to_string(),
        _ => format!("\\{byte:03o}"),
    });
    format!("\"{}\"", escaped.collect::<String>())
}
