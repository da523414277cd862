//! A finding, or a suite of tests, as one C file that a compiler builds: the user's source, and definitions that feed it
//! the inputs.
//!
//! The added code includes no header and names everything `pathfold_...`, so that it can't clash with the
//! user's. It defines a function such as `rand` through an assembler name, whatever the user's prototype is.

mod driver;
mod entry;
mod failures;
mod functions;
mod invariants;
mod source;
mod streams;
mod threads;
mod tools;
mod values;
mod writes;

use pathfold_front::Config;
use pathfold_ir::Program;
use pathfold_wire::{Finding, Input, Kind, Witness};

pub use self::driver::FIRST_LINE;
pub(crate) use self::driver::driver;

const SUPPORT: &str = include_str!("support.c");
const WATCHDOG: &str = include_str!("watchdog.c");

/// An input, and the fault that it leads to.
#[derive(Clone, Copy)]
struct Run<'a> {
    witness: &'a Witness,
    kind: Option<Kind>,
    message: &'a str,
}

impl<'a> Run<'a> {
    fn of_finding(finding: &'a Finding) -> Self {
        Self { witness: &finding.witness, kind: Some(finding.kind), message: &finding.message }
    }

    fn inputs_from(&self, source: &str) -> Vec<&'a Input> {
        self.witness.inputs.iter().filter(|input| input.source == source).collect()
    }

    /// A sentence for each input that no definition feeds.
    fn unfed(&self, functions: &functions::Functions) -> Vec<String> {
        let is_fed = |source: &str| {
            let is_written = source.contains(", ");
            is_written
                || entry::SOURCES.contains(&source)
                || functions.sources.iter().any(|fed| fed == source)
        };
        let unfed = self.witness.inputs.iter().filter(|input| !is_fed(&input.source));
        unfed
            .map(|it| format!("This file can't arrange that {} is {} ({}).", it.name, it.value, it.source))
            .collect()
    }
}

/// Statements for each run, of which a driver's `pathfold_test` picks one.
fn by_run(bodies: Vec<String>) -> String {
    if bodies.iter().all(|body| *body == bodies[0]) {
        return bodies.into_iter().next().unwrap_or_default();
    }
    let numbered = (1..).zip(bodies).filter(|it| !it.1.is_empty());
    numbered.map(|(number, body)| format!("  if (pathfold_test == {number}) {{\n{body}  }}\n")).collect()
}

/// What goes before the user's source.
fn prelude(program: &Program, config: &Config, functions: &functions::Functions) -> String {
    let define = |define: &String| {
        let (name, value) = define.split_once('=').unwrap_or((define, "1"));
        format!("#define {}\n", one_line(&format!("{name} {value}")))
    };
    config.defines.iter().map(define).collect::<String>()
        + &rename_namesakes(
            program,
            &[SUPPORT, WATCHDOG, &driver::runner(), &threads::source(), &functions.support].concat(),
        )
        + &functions.declarations
        + &invariants::definitions(&program.sources)
}

/// The added code calls `fork` and the like by their assembler names, which must not lead to a definition of the user's.
fn rename_namesakes(program: &Program, added: &str) -> String {
    let functions =
        program.functions.values().filter(|it| it.body.is_some() && !program.is_built_in(it.span));
    let globals = program.globals.values().filter(|it| it.owner.is_none() && !program.is_built_in(it.span));
    let names = functions.map(|it| &it.name).chain(globals.filter_map(|it| it.name.as_ref()));
    let clashing = names.filter(|name| added.contains(&format!("PATHFOLD_AS({name});")));
    clashing.map(|name| format!("#define {name} pathfold_own_{name}\n")).collect()
}

/// The index of the translation unit that holds the entry function.
fn home(program: &Program, units: usize, witness: &Witness) -> usize {
    let entry = entry::callees(program, witness).and_then(|calls| Some(calls.first()?.0));
    let file = entry.map(|entry| &program.sources[program.functions[entry].span.file].name);
    program.sources.values().take(units).position(|unit| Some(&unit.name) == file).unwrap_or_default()
}

fn in_unit(index: usize, units: usize, code: String) -> String {
    match units {
        1 => code,
        _ => format!("#if !defined UNIT || UNIT == {}\n{code}#endif\n", index + 1),
    }
}

fn about_clashes(units: usize) -> Option<String> {
    (units > 1).then(|| {
        format!(
            "If the names in its {units} files clash, compile it with -c -DUNIT=1 and so on, and link those."
        )
    })
}

pub(crate) fn reproducer(program: &Program, config: &Config, units: usize, finding: &Finding) -> String {
    let functions = functions::define(program, &[Run::of_finding(finding)]);
    let (tools, home) = (tools::showing(finding), home(program, units, &finding.witness));
    let has_threads = threads::needs_scheduler(finding);
    let watchdog = if has_threads || finding.kind == Kind::EndlessLoop { WATCHDOG } else { "" };
    let mut support = format!("#define PATHFOLD_OPTIONS \"{}\"\n{SUPPORT}{watchdog}", tools.options);
    let mut text = introduction(program, finding, &functions, units);
    if has_threads {
        // Here no macro of the user's can get at it.
        let scheduler = threads::scheduler(program, finding, tools.is_seen());
        text += &(in_unit(home, units, std::mem::take(&mut support) + &scheduler.code) + &scheduler.macros);
    }
    text += &prelude(program, config, &functions);
    text += "#define main pathfold_main\n";

    for (index, unit) in program.sources.values().take(units).enumerate() {
        text += &in_unit(index, units, source::flatten(&program.sources, &config.include_dirs, unit));
    }
    let harness = [
        format!("#undef main\n#line 1 \"pathfold-inputs\"\n{support}"),
        functions.support,
        functions.definitions,
        entry::main(program, finding),
    ];
    text + &in_unit(home, units, harness.concat())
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
    if threads::needs_scheduler(finding) {
        lines.push("On Linux, the threads run one at a time, as in the finding's schedule.".to_owned());
        lines.push("If the sanitizer complains of a memory mapping, run `setarch -R ./a.out`.".to_owned());
    }
    lines.extend(about_clashes(units));
    if finding.witness.inputs.len() > 1 {
        lines.push(
            "Inputs are in the order of evaluation from left to right, which Clang keeps to and gcc may not."
                .to_owned(),
        );
    }
    lines.extend(Run::of_finding(finding).unfed(functions));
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
