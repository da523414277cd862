//! The clock and Ctrl-C, and the progress of the work that they end.

use std::io::{IsTerminal, Write};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};
use std::{env, io, process};

use pathfold::{CutReason, Supervisor};

use crate::STACK_BYTES;

/// The status with which a shell reports a process that Ctrl-C ended.
const INTERRUPTED: i32 = 130;
const QUIET_START: Duration = Duration::from_millis(500);
/// So long after the time is up, messages do without excerpts, which are slow to draw.
const PATIENCE_WITH_EXCERPTS: Duration = Duration::from_millis(500);

/// A process has one.
pub(crate) struct Guard {
    pub(crate) supervisor: Supervisor,
    /// Whether the next Ctrl-C ends the process at once.
    is_impatient: Arc<AtomicBool>,
}

impl Guard {
    pub(crate) fn start(timeout_seconds: u32) -> Self {
        let guard = Self { supervisor: Supervisor::new(timeout_seconds), is_impatient: Arc::default() };
        let (supervisor, is_impatient) = (guard.supervisor.clone(), guard.is_impatient.clone());
        // Without a handler, Ctrl-C still ends the process, as a second Ctrl-C does.
        _ = ctrlc::set_handler(move || {
            // Asked first, since the answer may be out before `stop` returns.
            let is_further = is_impatient.swap(true, Ordering::Relaxed);
            supervisor.stop(CutReason::Stopped);
            if is_further {
                process::exit(INTERRUPTED);
            }
        });
        guard
    }

    /// As [`Supervisor::run`], with a line of progress on a terminal.
    pub(crate) fn run<E: Send + 'static>(
        &self,
        work: impl FnOnce() -> Result<(), E> + Send + 'static,
        progress: impl Fn() -> String,
    ) -> Result<(), E> {
        self.run_telling(work, progress, || None)
    }

    /// The same, and prints the `news` that there is from time to time.
    pub(crate) fn run_telling<E: Send + 'static>(
        &self,
        work: impl FnOnce() -> Result<(), E> + Send + 'static,
        progress: impl Fn() -> String,
        mut news: impl FnMut() -> Option<String>,
    ) -> Result<(), E> {
        let is_watched = io::stderr().is_terminal() && env::var_os("TERM").is_none_or(|it| it != "dumb");
        let (start, mut has_shown) = (Instant::now(), false);
        let result = self.supervisor.run(STACK_BYTES, work, || {
            if let Some(text) = news() {
                if has_shown {
                    overwrite_line("");
                }
                // The last print meets the same error, and reports it.
                _ = crate::terminal::print(&text);
            }
            if is_watched && start.elapsed() >= QUIET_START {
                overwrite_line(&format!("{} s: {}", start.elapsed().as_secs(), progress()));
                has_shown = true;
            }
        });
        if has_shown {
            overwrite_line("");
        }
        result
    }

    pub(crate) fn is_late(&self) -> bool {
        self.supervisor.overtime() > PATIENCE_WITH_EXCERPTS
    }

    /// The answer is out, so Ctrl-C has nothing to wait for.
    pub(crate) fn stand_down(&self) {
        self.is_impatient.store(true, Ordering::Relaxed);
    }
}

/// Wrapping is off meanwhile, since a wrapped line could not be erased.
fn overwrite_line(text: &str) {
    _ = io::stderr().write_all(format!("\r\x1b[K\x1b[?7l{text}\x1b[?7h").as_bytes());
}
