//! The front end through its public interface. What programs compute is tested by `fixtures/language`.

mod contracts;
mod damage;
mod errors;
mod graphs;
mod invariants;
mod limits;
mod linking;
mod machine;
mod mutation;
mod preprocessor;

use pathfold_front::{Compiled, Config, Diagnostic, File, Severity, compile};
use pathfold_ir::{Program, Sources};

/// Compiles the `.c` files among `files`. The others can be included.
fn build_with(files: &[(&str, &str)], config: &Config) -> Compiled {
    let units = files.iter().filter(|(name, _)| name.ends_with(".c"));
    let units: Vec<_> = units.map(|&(name, text)| File { name: name.into(), text: text.into() }).collect();
    let read = |path: &str| files.iter().find(|(name, _)| *name == path).map(|&(_, text)| text.to_owned());
    compile(&units, config, &read)
}

fn build(text: &str) -> Compiled {
    build_with(&[("a.c", text)], &Config::default())
}

#[track_caller]
fn program(compiled: Compiled) -> Program {
    let messages = messages(&compiled);
    compiled.program.unwrap_or_else(|_| panic!("{messages:#?}"))
}

fn sources(compiled: &Compiled) -> &Sources {
    compiled.program.as_ref().map_or_else(|sources| sources, |program| &program.sources)
}

/// Each diagnostic as ``error `text`: message``.
fn messages(compiled: &Compiled) -> Vec<String> {
    let show = |diagnostic: &Diagnostic| {
        let severity = if diagnostic.severity == Severity::Error { "error" } else { "warning" };
        format!("{severity} `{}`: {}", sources(compiled).text(diagnostic.span), diagnostic.message)
    };
    compiled.diagnostics.iter().map(show).collect()
}

/// The text after the first fix that is offered.
#[track_caller]
fn fixed(text: &str) -> String {
    let fix =
        build(text).diagnostics.into_iter().find_map(|diagnostic| diagnostic.fix).expect("a fix is offered");
    let mut text = text.to_owned();
    for (span, replacement) in fix.edits.iter().rev() {
        text.replace_range(span.start as usize..span.end as usize, replacement);
    }
    text
}
