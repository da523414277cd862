//! The `pathfold` command: files in, a report out.

mod arguments;
mod check;
mod compare;
mod database;
mod excerpts;
mod guard;
mod link;
mod refusal;
mod run;
mod sources;
mod suite;
mod terminal;
mod text;
mod triage;

use std::process::ExitCode;

use anyhow::Result;
use clap::{CommandFactory, Parser};

use crate::arguments::Command;

/// The exit status for bad input or usage. Clap uses the same.
const BAD_INPUT: u8 = 2;

/// The parser recurses, down to the front end's limits on nesting. Pages that it does not touch cost nothing.
const STACK_BYTES: usize = 256 << 20;

fn main() -> ExitCode {
    let command = Command::parse();
    let status = match std::thread::Builder::new().stack_size(STACK_BYTES).spawn(|| execute(command)) {
        Ok(thread) => thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)),
        Err(error) => Err(anyhow::Error::new(error).context("cannot start a thread")),
    };
    ExitCode::from(status.unwrap_or_else(|error| {
        terminal::complain(&excerpts::error(&format!("{error:#}")));
        BAD_INPUT
    }))
}

fn execute(command: Command) -> Result<u8> {
    match command {
        Command::Check(arguments) => check::check(arguments),
        Command::Run(arguments) => run::run(&arguments),
        Command::Compare(arguments) => compare::compare(&arguments),
        Command::CompareJob => compare::serve(),
        Command::Triage(arguments) => triage::triage(arguments),
        Command::Link(arguments) => link::link(&arguments),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Command::command(), "pathfold", &mut script);
            terminal::print(&String::from_utf8_lossy(&script)).map(|()| 0)
        }
    }
}
