//! The clock: the outer guard of work that is otherwise deterministic.
//!
//! The work runs on a thread of its own, and leaves what it has found where the waiting thread can see it. When
//! the time is up it is asked to stop. If one long step keeps it from answering, it is left behind.

use std::sync::{Arc, Condvar, Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::{Duration, Instant};
use std::{panic, thread};

use crate::{CutReason, Z3, Z3Backend, Z3Error, Z3Process, Z3Stopper};

/// How long work may take to stop.
const GRACE: Duration = Duration::from_millis(200);
const TICK: Duration = Duration::from_millis(50);

/// For one piece of work. Clones share it.
#[derive(Clone)]
pub struct Supervisor(Arc<Shared>);

struct Shared {
    deadline: Option<Instant>,
    stop: OnceLock<(CutReason, Instant)>,
    state: Mutex<State>,
    has_news: Condvar,
}

#[derive(Default)]
struct State {
    solvers: Vec<Z3Stopper>,
    has_answered: bool,
    has_ended: bool,
}

pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Supervisor {
    /// The time runs from now. 0 means that it is never up.
    pub fn new(timeout_seconds: u32) -> Self {
        let deadline =
            (timeout_seconds > 0).then(|| Instant::now() + Duration::from_secs(timeout_seconds.into()));
        Self(Arc::new(Shared {
            deadline,
            stop: OnceLock::new(),
            state: Mutex::default(),
            has_news: Condvar::new(),
        }))
    }

    /// Ends every Z3, and asks the work to stop. The first reason counts.
    pub fn stop(&self, reason: CutReason) {
        self.0.stop.get_or_init(|| (reason, Instant::now()));
        self.end_solvers();
    }

    pub fn reason_to_stop(&self) -> Option<CutReason> {
        self.0.stop.get().map(|it| it.0)
    }

    /// How long ago the time was up, or the work was stopped.
    pub fn overtime(&self) -> Duration {
        let ends = self.0.stop.get().map(|it| it.1).into_iter().chain(self.0.deadline);
        ends.min().map_or(Duration::ZERO, |end| end.elapsed())
    }

    /// The Z3 of the environment, whose running query ends when the work must stop.
    pub fn z3(&self) -> Z3 {
        let process = Z3Process::from_environment();
        lock(&self.0.state).solvers.push(process.stopper());
        Z3::new(SupervisedZ3 { process, supervisor: self.clone() })
    }

    /// The work calls this once all that it has found can be seen. Freeing its memory may take long.
    pub fn answered(&self) {
        lock(&self.0.state).has_answered = true;
        self.0.has_news.notify_all();
    }

    /// Waits until the work has answered or ended, or has had its time to stop. Calls `tick` now and then.
    ///
    /// # Errors
    ///
    /// Those of the work.
    ///
    /// # Panics
    ///
    /// If the work does, or the system cannot start a thread.
    pub fn run<E: Send + 'static>(
        &self,
        stack_bytes: usize,
        work: impl FnOnce() -> Result<(), E> + Send + 'static,
        mut tick: impl FnMut(),
    ) -> Result<(), E> {
        let ending = Ending(self.clone());
        let thread = thread::Builder::new().stack_size(stack_bytes).spawn(move || {
            let _ending = ending;
            work()
        });
        let thread = thread.expect("a thread can be started");
        let has_ended = loop {
            let is_busy = |state: &mut State| !state.has_answered && !state.has_ended;
            let waited = self.0.has_news.wait_timeout_while(lock(&self.0.state), TICK, is_busy);
            let State { has_answered, has_ended, .. } = *waited.unwrap_or_else(PoisonError::into_inner).0;
            if has_answered || has_ended {
                break !has_answered;
            }
            match self.0.stop.get() {
                Some((_, since)) if since.elapsed() >= GRACE => break false,
                None if !self.overtime().is_zero() => self.stop(CutReason::Timeout),
                _ => tick(),
            }
        };
        self.end_solvers();
        if has_ended { thread.join().unwrap_or_else(|panic| panic::resume_unwind(panic)) } else { Ok(()) }
    }

    fn end_solvers(&self) {
        lock(&self.0.state).solvers.iter().for_each(Z3Stopper::stop);
    }
}

/// Tells of the work's end when it is dropped, which a panic does too.
struct Ending(Supervisor);

impl Drop for Ending {
    fn drop(&mut self) {
        lock(&self.0.0.state).has_ended = true;
        self.0.0.has_news.notify_all();
    }
}

/// A query that is ended is postponed, not undecided, so the report has one cut, with the real reason.
struct SupervisedZ3 {
    process: Z3Process,
    supervisor: Supervisor,
}

impl Z3Backend for SupervisedZ3 {
    fn eval(&mut self, script: &str) -> Result<String, Z3Error> {
        let unless_stopped = || self.supervisor.reason_to_stop().map_or(Ok(()), |_| Err(Z3Error::NotReady));
        unless_stopped()?;
        self.process.eval(script).or_else(|error| unless_stopped().and(Err(error)))
    }
}

#[cfg(test)]
mod tests {
    use std::sync::mpsc;

    use super::*;

    #[test]
    fn work_that_does_not_stop_is_left_behind() {
        let (supervisor, (_release, released)) = (Supervisor::new(0), mpsc::channel::<()>());
        let stop = || supervisor.stop(CutReason::Stopped);
        assert_eq!(supervisor.run(1 << 20, move || released.recv(), stop), Ok(()));
        assert_eq!(supervisor.reason_to_stop(), Some(CutReason::Stopped));
    }
}
