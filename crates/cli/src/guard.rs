//! The clock and Ctrl-C: the outer guard of a run, which is otherwise deterministic.

use std::io::{IsTerminal, Write};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};
use std::{env, io, process, thread};

use pathfold::{CutReason, Z3, Z3Backend, Z3Error, Z3Process};

/// The status with which a shell reports a process that Ctrl-C ended.
const INTERRUPTED: i32 = 130;
const QUIET_START: Duration = Duration::from_millis(500);
const PROGRESS_PERIOD: Duration = Duration::from_millis(100);

/// Says when a run must stop, and shows its progress on a terminal until it is dropped.
pub(crate) struct Guard {
    reason: Arc<OnceLock<CutReason>>,
    start: Instant,
    /// Missing if there is no terminal to show progress on.
    next_progress: Option<Duration>,
}

impl Guard {
    /// Also returns the Z3 to use, whose running query ends when the time is up. A process has one guard.
    pub(crate) fn start(timeout_seconds: u32) -> (Self, Z3) {
        let process = Z3Process::from_environment();
        let reason = Arc::new(OnceLock::new());
        let (shared, stopper) = (reason.clone(), process.stopper());
        let z3 = Z3::new(GuardedZ3 { process, reason: reason.clone() });
        let stop = move |why| {
            let is_first = shared.set(why).is_ok();
            stopper.stop();
            is_first
        };
        let stop_in_time = stop.clone();
        if timeout_seconds > 0 {
            thread::spawn(move || {
                thread::sleep(Duration::from_secs(timeout_seconds.into()));
                stop_in_time(CutReason::Timeout);
            });
        }
        // Without a handler, Ctrl-C still ends the process, as a second Ctrl-C does.
        _ = ctrlc::set_handler(move || {
            if !stop(CutReason::Stopped) {
                process::exit(INTERRUPTED);
            }
        });
        let shows_progress = io::stderr().is_terminal() && env::var_os("TERM").is_none_or(|it| it != "dumb");
        (Self { reason, start: Instant::now(), next_progress: shows_progress.then_some(QUIET_START) }, z3)
    }

    pub(crate) fn reason_to_stop(&self) -> Option<CutReason> {
        self.reason.get().copied()
    }

    pub(crate) fn show_progress(&mut self, line: impl FnOnce() -> String) {
        let elapsed = self.start.elapsed();
        if self.next_progress.is_some_and(|due| due <= elapsed) {
            self.next_progress = Some(elapsed + PROGRESS_PERIOD);
            overwrite_line(&format!("{} s: {}", elapsed.as_secs(), line()));
        }
    }
}

impl Drop for Guard {
    fn drop(&mut self) {
        if self.next_progress.is_some_and(|due| due > QUIET_START) {
            overwrite_line("");
        }
    }
}

/// A query that the guard ends is postponed, not undecided, so the report has one cut, with the real reason.
struct GuardedZ3 {
    process: Z3Process,
    reason: Arc<OnceLock<CutReason>>,
}

impl Z3Backend for GuardedZ3 {
    fn eval(&mut self, script: &str) -> Result<String, Z3Error> {
        self.process
            .eval(script)
            .map_err(|error| if self.reason.get().is_some() { Z3Error::NotReady } else { error })
    }
}

/// Wrapping is off meanwhile, since a wrapped line could not be erased.
fn overwrite_line(text: &str) {
    _ = io::stderr().write_all(format!("\r\x1b[K\x1b[?7l{text}\x1b[?7h").as_bytes());
}
