//! A whole analysis in one call.

use crate::{Bulletin, Program, Rejection, Report, Request, Supervisor};

/// Enough for the deepest program that the front end allows, even in a build without optimisation.
pub(crate) const STACK_BYTES: usize = 64 << 20;

/// Explores all inputs of a program, until it is done or its steps or its time are spent.
///
/// The time includes compiling. When it is up, this returns within a second with what was found. The thread that
/// did the work may live on until its current step ends, and while it frees its memory.
///
/// # Errors
///
/// If the program is not valid C, or has no entry function.
///
/// # Panics
///
/// If the system cannot start a thread.
pub fn check(request: &Request) -> Result<Report, Rejection> {
    let supervisor = Supervisor::new(request.options.timeout);
    let bulletin = Bulletin::new(&supervisor, &request.options);
    let (request, shared) = (request.clone(), bulletin.clone());
    supervisor.run(STACK_BYTES, move || shared.explore(Program::compile(&request)?), || {})?;
    Ok(bulletin.take_report())
}
