//! Tests of the whole engine, through the library's facade. The library part is what the long run shares.

mod forgetful;
mod generator;
pub mod induction;
mod oracle;
pub mod schedules;
mod shrink;
pub mod soundness;

#[cfg(test)]
mod bounds;
#[cfg(test)]
mod compiler;
#[cfg(test)]
mod contracts;
#[cfg(test)]
mod expressions;
#[cfg(test)]
mod fixtures;
#[cfg(test)]
mod inputs;
#[cfg(test)]
mod loop_findings;
#[cfg(test)]
mod merging;
#[cfg(test)]
mod orders;
#[cfg(test)]
mod page;
#[cfg(test)]
mod proofs;
#[cfg(test)]
mod recording;
#[cfg(test)]
mod reproducers;
#[cfg(test)]
mod suites;
#[cfg(test)]
mod threads;
#[cfg(test)]
mod triage;

use pathfold::{Analysis, File, Options, Program, Rejection, Request, Z3};
#[cfg(test)]
use pathfold::{Progress, Report};
use serde_json::Value;

/// Compiles one file, which is named `test.c`.
fn compile(source: &str, options: &Options) -> Result<Program, Rejection> {
    Program::compile(&Request::new(vec![File::new("test.c", source)], options.clone()))
}

/// Each flag of the command line has the name of its field, whose default shows what value it takes.
fn options(flags: &str) -> Options {
    let mut fields = serde_json::to_value(Options::default()).expect("options are plain data");
    let flags = format!(" {flags}").replace(" -D", " --defines ");
    let mut words = flags.split_whitespace();
    while let Some(flag) = words.next() {
        let field = fields.get_mut(flag.trim_start_matches('-').replace('-', "_"));
        let mut value = || words.next().unwrap_or_else(|| panic!("{flag} needs a value"));
        match field.unwrap_or_else(|| panic!("unknown option {flag}")) {
            Value::Bool(on) => *on = true,
            Value::Array(items) => items.extend(value().split(',').map(Value::from)),
            other => {
                let text = value();
                *other = text.parse().map_or_else(|_| text.into(), Value::Number);
            }
        }
    }
    serde_json::from_value(fields).expect("the options are valid")
}

fn start(program: &Program, options: &Options) -> Result<Analysis, Rejection> {
    thread_local! {
        /// Starting Z3 takes longer than most analyses here.
        static SOLVER: Z3 = Z3::from_environment();
    }
    Analysis::new(program, options, SOLVER.with(Z3::clone))
}

#[cfg(test)]
fn finish(mut analysis: Analysis) -> Report {
    while analysis.advance(1 << 20) == Progress::Running {}
    analysis.report()
}

#[cfg(test)]
fn analyse(source: &str, options: &Options) -> Report {
    let program = compile(source, options).unwrap_or_else(|errors| panic!("{errors:#?}\n{source}"));
    finish(start(&program, options).expect("the program has an entry function"))
}
