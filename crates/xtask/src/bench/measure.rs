//! Runs a whole process and takes its cost from the kernel.

use std::io::{self, Read};
use std::process::{Command, ExitStatus, Stdio};
use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use anyhow::{Context, Result};
use serde_json::Value;
use wait4::Wait4;

const PATIENCE: Duration = Duration::from_secs(600);

pub(super) struct Measured {
    pub(super) status: ExitStatus,
    /// Standard output and error together.
    pub(super) output: String,
    /// User and system time, with that of the children that the process waited for, such as Z3.
    pub(super) milliseconds: f64,
    pub(super) megabytes: f64,
}

impl Measured {
    /// The report that `pathfold check --format json` printed, or null.
    pub(super) fn report(&self) -> Value {
        serde_json::from_str(&self.output).unwrap_or_default()
    }

    pub(super) fn stat(&self, name: &str) -> u64 {
        self.report()["stats"][name].as_u64().unwrap_or_default()
    }

    /// Why the run left something unexplored, if it did.
    pub(super) fn gap(&self) -> Option<String> {
        let report = self.report();
        match report["complete"].as_bool() {
            Some(true) => None,
            Some(false) => Some(describe_cut(&report["cuts"][0])),
            None => Some(format!("{}: {}", self.status, self.first_error())),
        }
    }

    pub(super) fn first_error(&self) -> &str {
        let is_error = |line: &&str| ["error", "unexplored", "thread"].iter().any(|it| line.starts_with(it));
        self.output.lines().find(is_error).unwrap_or_default()
    }
}

pub(super) fn describe_cut(cut: &Value) -> String {
    format!("{} at line {}: {}", cut["reason"], cut["line"], cut["message"])
}

pub(super) fn once(mut command: Command) -> Result<Measured> {
    let (mut reader, writer) = io::pipe()?;
    command.stdin(Stdio::null()).stdout(writer.try_clone()?).stderr(writer);
    let mut child = command.spawn().with_context(|| format!("cannot start {:?}", command.get_program()))?;
    // It holds the pipe open.
    drop(command);
    let (sender, receiver) = mpsc::channel();
    thread::spawn(move || {
        let mut bytes = Vec::new();
        _ = sender.send(reader.read_to_end(&mut bytes).map(|_| bytes));
    });
    let bytes = match receiver.recv_timeout(PATIENCE) {
        Ok(bytes) => bytes?,
        Err(_) => child.kill().map(|()| Vec::new())?,
    };
    let ended = child.wait4()?;
    Ok(Measured {
        status: ended.status,
        output: String::from_utf8_lossy(&bytes).into_owned(),
        milliseconds: (ended.rusage.utime + ended.rusage.stime).as_secs_f64() * 1e3,
        megabytes: ended.rusage.maxrss as f64 / 1e6,
    })
}

/// The median run, of as many as fit in about two seconds.
pub(super) fn typical(command: impl Fn() -> Command) -> Result<Measured> {
    let mut runs = vec![once(command())?];
    for _ in 1..((2000.0 / runs[0].milliseconds) as usize | 1).min(21) {
        runs.push(once(command())?);
    }
    runs.sort_by(|a, b| a.milliseconds.total_cmp(&b.milliseconds));
    Ok(runs.swap_remove(runs.len() / 2))
}

pub(super) fn median(values: impl Iterator<Item = f64>) -> f64 {
    let mut values: Vec<_> = values.collect();
    values.sort_by(f64::total_cmp);
    values.get(values.len() / 2).copied().unwrap_or(f64::NAN)
}
