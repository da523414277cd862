//! A whole comparison in one call.

use std::sync::{Arc, Mutex};

use pathfold_exec::Watcher;
use pathfold_ir::Span;

use crate::check::STACK_BYTES;
use crate::supervisor::lock;
use crate::{
    CompareOptions, Compared, Comparison, Cut, CutReason, Finding, Likeness, Options, Place, Program,
    Progress, Rejection, Request, SLICE, Supervisor,
};

/// Compares a submission with a reference, until that is done or its steps or its time are spent. The options for
/// that are the reference's. The time is kept as by [`check`](crate::check).
///
/// # Errors
///
/// If the reference is not valid C, or has no single entry function. A submission that is not valid C is
/// [`Likeness::Rejected`].
///
/// # Panics
///
/// If the system cannot start a thread.
pub fn compare(
    reference: &Request,
    submission: &Request,
    settings: &CompareOptions,
) -> Result<Compared, Rejection> {
    let (options, file) = (&reference.options, submission.files.first().map_or("", |it| &it.name));
    let requests = (reference.clone(), submission.clone());
    let compile = move || Ok((Program::compile(&requests.0)?, Program::compile(&requests.1)));
    compare_under(&Supervisor::new(options.timeout), file, (options, settings), compile, || {})
}

/// The same under a supervisor, for programs that `compile` gives. It calls `tick` now and then.
#[doc(hidden)]
pub fn compare_under(
    supervisor: &Supervisor,
    file: &str,
    (options, settings): (&Options, &CompareOptions),
    compile: impl FnOnce() -> Result<(Program, Result<Program, Rejection>), Rejection> + Send + 'static,
    tick: impl FnMut(),
) -> Result<Compared, Rejection> {
    let board = Arc::new(Board { supervisor: supervisor.clone(), result: Mutex::default() });
    let shared = (board.clone(), options.clone(), settings.clone());
    let work = move || {
        let (board, options, settings) = shared;
        match compile()? {
            (reference, Ok(submission)) => board.compare(&reference, &submission, (&options, &settings)),
            (_, Err(rejection)) => {
                *lock(&board.result) = (Compared::rejected("", rejection.into()), true);
                Ok(())
            }
        }
    };
    supervisor.run(STACK_BYTES, work, tick)?;
    let (mut result, is_last) = std::mem::take(&mut *lock(&board.result));
    if !is_last && result.verdict == Likeness::Unknown {
        let (reason, message) = match supervisor.reason_to_stop() {
            Some(CutReason::Timeout) => (
                CutReason::Timeout,
                format!("the comparison takes more than {} seconds (--timeout)", options.timeout),
            ),
            _ => (CutReason::Stopped, "the comparison was stopped".to_owned()),
        };
        if result.covered.is_empty() {
            result.message = format!("no difference was found, but {message}");
        }
        result.cuts.push(Cut::new(reason, Place::default(), message));
    }
    result.file = file.to_owned();
    Ok(result)
}

/// Where the waiting thread finds the result so far, and whether that is the last.
struct Board {
    supervisor: Supervisor,
    result: Mutex<(Compared, bool)>,
}

impl Board {
    fn compare(
        self: &Arc<Self>,
        reference: &Program,
        submission: &Program,
        options: (&Options, &CompareOptions),
    ) -> Result<(), Rejection> {
        let mut comparison =
            Comparison::watched(reference, submission, options, self.supervisor.z3(), Some(self.clone()))?;
        while comparison.advance(SLICE) != Progress::Done {
            match self.supervisor.reason_to_stop() {
                Some(reason) => comparison.stop(reason),
                None => *lock(&self.result) = (comparison.result(), false),
            }
        }
        *lock(&self.result) = (comparison.result(), true);
        self.supervisor.answered();
        Ok(())
    }
}

impl Watcher for Board {
    fn found(&self, _: &Finding) {}

    fn entered(&self, _: Span) {}

    fn interrupts(&self) -> bool {
        self.supervisor.reason_to_stop().is_some()
    }
}
