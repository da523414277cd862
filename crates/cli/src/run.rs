//! `pathfold run`: one concrete run.

use std::io::{self, BufRead, BufWriter, ErrorKind, IsTerminal, StdoutLock, Write};
use std::path::Path;
use std::process;

use anyhow::{Context, Result};
use pathfold::{Console, Options, Program, Ran, Stream, Witness};

use crate::arguments::RunArguments;
use crate::excerpts::Excerpts;
use crate::{BAD_INPUT, sources, terminal, text};

// A shell reports these for a process that SIGABRT or SIGPIPE ended.
const FAULT: u8 = 134;
const BROKEN_PIPE: i32 = 141;
/// As for `env` and `timeout`: the fault is the runner's, not the program's.
const CANNOT_RUN: u8 = 125;

pub(crate) fn run(arguments: &RunArguments) -> Result<u8> {
    let options = arguments.program.options();
    let compiled = sources::compile(&arguments.program.files, &options)?;
    let excerpts = Excerpts::new(&compiled.files);
    let program = match compiled.program {
        Ok(program) => program,
        Err(diagnostics) => {
            terminal::complain(&excerpts.diagnostics(&diagnostics));
            return Ok(BAD_INPUT);
        }
    };
    let mut console = StandardStreams::new();
    let ran = match &arguments.input {
        Some(path) => replay(&program, &options, path, &mut console)?,
        None => {
            let name = arguments.program.files[0].with_extension("").to_string_lossy().into_owned();
            program.run(&[&[name], &arguments.arguments[..]].concat(), &mut console)
        }
    };
    console.flush();
    for finding in &ran.findings {
        terminal::complain(&excerpts.message(text::fault(finding)));
    }
    if let Some(cut) = &ran.cut {
        terminal::complain(&text::cut(cut, &excerpts));
    }
    Ok(match ran.status {
        Some(status) => status as u8,
        None if ran.findings.is_empty() => CANNOT_RUN,
        None => FAULT,
    })
}

fn replay(program: &Program, options: &Options, path: &Path, console: &mut impl Console) -> Result<Ran> {
    let witness: Witness = serde_json::from_str(&sources::read_named(path)?.text)
        .with_context(|| format!("{} is not a test or a finding", path.display()))?;
    let ran = program.replay(options, &witness);
    console.write(Stream::Out, ran.output.as_bytes());
    Ok(ran)
}

/// Buffers as C does: output to a terminal shows at once, and all output shows before the program waits.
struct StandardStreams {
    out: BufWriter<StdoutLock<'static>>,
    is_terminal: bool,
}

impl StandardStreams {
    fn new() -> Self {
        Self { out: BufWriter::new(io::stdout().lock()), is_terminal: io::stdout().is_terminal() }
    }

    fn flush(&mut self) {
        exit_on_failure(self.out.flush());
    }
}

impl Console for StandardStreams {
    fn read(&mut self) -> Vec<u8> {
        self.flush();
        let mut stdin = io::stdin().lock();
        let chunk = stdin.fill_buf().map(<[u8]>::to_vec).unwrap_or_default();
        stdin.consume(chunk.len());
        chunk
    }

    fn write(&mut self, stream: Stream, bytes: &[u8]) {
        if stream == Stream::Err {
            self.flush();
            return exit_on_failure(io::stderr().write_all(bytes));
        }
        exit_on_failure(self.out.write_all(bytes));
        if self.is_terminal {
            self.flush();
        }
    }
}

/// A program that prints for ever must end when its reader does.
fn exit_on_failure(written: io::Result<()>) {
    match written {
        Ok(()) => {}
        Err(error) if error.kind() == ErrorKind::BrokenPipe => process::exit(BROKEN_PIPE),
        Err(error) => {
            terminal::complain(&crate::excerpts::error(&format!(
                "cannot write the program's output: {error}"
            )));
            process::exit(CANNOT_RUN.into());
        }
    }
}
