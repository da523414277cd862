//! One submission in a process of its own, so that no crash, hang or use of memory can touch the others.
//!
//! The job is one line of JSON on that process's stdin. It stops when its stdin is closed, and so never outlives its parent.

use std::io::{self, Read, Write};
use std::process::{Command, Stdio};
use std::{env, thread};

use anyhow::{Context, Result, ensure};
use pathfold::{
    CompareOptions, Compared, Cut, CutReason, Diagnostic, File, Options, Place, Program, Request, Severity,
};
use serde::{Deserialize, Serialize};

use crate::guard::Guard;
use crate::{sources, terminal};

#[derive(Serialize, Deserialize)]
pub(super) struct Job {
    /// With the files that it includes.
    pub(super) reference: Vec<File>,
    pub(super) submission: File,
    pub(super) options: Options,
    pub(super) settings: CompareOptions,
}

impl Job {
    pub(super) fn run(&self) -> Compared {
        self.run_apart().unwrap_or_else(|error| {
            unfinished(
                &self.submission.name,
                CutReason::Limit,
                &format!("Pathfold could not compare it: {error:#}"),
            )
        })
    }

    fn run_apart(&self) -> Result<Compared> {
        let mut command = Command::new(env::current_exe()?);
        command.arg("compare-job").stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = command.spawn().context("no process could be started")?;
        let mut stdin = child.stdin.take().context("the process has no input")?;
        // If it has died, its status says more than this error would.
        _ = stdin.write_all((serde_json::to_string(self)? + "\n").as_bytes());
        let output = child.wait_with_output()?;
        let complaint = String::from_utf8_lossy(&output.stderr);
        ensure!(output.status.success(), "its process ended with {}. {}", output.status, complaint.trim());
        Ok(serde_json::from_slice(&output.stdout)?)
    }
}

/// The other side.
pub(crate) fn serve() -> Result<u8> {
    let mut line = String::new();
    io::stdin().read_line(&mut line)?;
    let Job { reference, submission, options, settings } =
        serde_json::from_str(&line).context("the input is no job")?;
    let guard = Guard::start(options.timeout);
    let supervisor = guard.supervisor.clone();
    thread::spawn(move || {
        _ = io::stdin().read(&mut [0]);
        supervisor.stop(CutReason::Stopped);
    });
    let (name, reference) = (submission.name.clone(), Request::new(reference, options.clone()));
    let mut submission = Request::new(vec![submission], options.clone());
    // They name the reference's variables.
    submission.options.assume.clear();
    let compile = move || {
        let read = |name: &str| sources::read_included(name.as_ref());
        Ok((Program::compile(&reference)?, Program::compile_with(&submission, &read)))
    };
    let result = pathfold::compare_under(&guard.supervisor, &name, (&options, &settings), compile, || {})?;
    terminal::print_json(&serde_json::to_string(&result)?).map(|()| 0)
}

pub(super) fn unfinished(file: &str, reason: CutReason, message: &str) -> Compared {
    let mut result = Compared::default();
    (result.file, result.message) = (file.to_owned(), message.to_owned());
    result.cuts.push(Cut::new(reason, Place::default(), message.to_owned()));
    result
}

pub(super) fn unreadable(file: &str, error: &anyhow::Error) -> Compared {
    Compared::rejected(file, vec![Diagnostic::new(Severity::Error, Place::default(), format!("{error:#}"))])
}
