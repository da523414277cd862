//! A whole analysis in one call.

use std::time::{Duration, Instant};
use std::{panic, thread};

use crate::{Analysis, CutReason, Program, Progress, Rejection, Report, Request, Z3, Z3Process};

/// Enough for the deepest program that the front end allows, even in a build without optimisation.
const STACK_BYTES: usize = 64 << 20;
/// About a millisecond of work between two looks at the clock.
const SLICE: u64 = 20_000;

/// Explores all inputs of a program, until it is done or its steps or its time are spent.
///
/// # Errors
///
/// If the program is not valid C, or has no entry function.
///
/// # Panics
///
/// If the system cannot start a thread.
pub fn check(request: &Request) -> Result<Report, Rejection> {
    thread::scope(|scope| {
        let thread = thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, || explore(request));
        thread.expect("a thread can be started").join().unwrap_or_else(|panic| panic::resume_unwind(panic))
    })
}

fn explore(request: &Request) -> Result<Report, Rejection> {
    let program = Program::compile(request)?;
    let seconds = request.options.timeout;
    let deadline = (seconds > 0).then(|| Instant::now() + Duration::from_secs(seconds.into()));
    let z3 = deadline.into_iter().fold(Z3Process::from_environment(), Z3Process::with_deadline);
    let mut analysis = Analysis::new(&program, &request.options, Z3::new(z3))?;
    while analysis.advance(SLICE) != Progress::Done {
        if deadline.is_some_and(|deadline| Instant::now() > deadline) {
            analysis.stop(CutReason::Timeout);
        }
    }
    Ok(analysis.report())
}
