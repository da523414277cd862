//! Symbolic execution of C programs, with path merging.
//!
//! ```
//! use pathfold::{File, Kind, Options, Request};
//!
//! let text = "int share(unsigned char guests) { return 12 / guests; }";
//! let request = Request::new(vec![File::new("share.c", text)], Options::default());
//! let report = pathfold::check(&request).expect("the program compiles");
//!
//! let finding = &report.findings[0];
//! assert_eq!(finding.kind, Kind::DivisionByZero);
//! assert_eq!(finding.witness.inputs[0].value, "0");
//! ```
//!
//! [`check`] runs to the end. For a timeout, progress or a Z3 of your own, compile a [`Program`] and drive
//! an [`Analysis`].

mod analysis;
mod program;
mod reproducer;
mod sarif;
mod triage;

#[doc(hidden)]
pub use pathfold_engine::Inspection;
pub use pathfold_engine::{Console, Progress, Ran, Stream};
pub use pathfold_front::Flags;
pub use pathfold_smt::{Z3 as Z3Backend, Z3Error};
#[cfg(not(target_family = "wasm"))]
pub use pathfold_smt::{Z3Process, Z3Stopper};
pub use pathfold_wire::{
    Alarm, Calls, Conflict, Coverage, Cut, CutReason, Diagnostic, File, Finding, Fix, FlowEdge, FlowGraph,
    FlowNode, FlowRole, Input, Judgement, Kind, Merge, OnFault, Options, Place, Remark, Report, Request,
    Severity, Stats, TriageOptions, TriageReport, Triaged, Verdict, Witness,
};

pub use self::analysis::{Analysis, Z3};
pub use self::program::Program;
pub use self::sarif::sarif;
pub use self::triage::{Investigation, Triage};

/// Explores all inputs of a program, within its step budget but without a clock.
///
/// # Errors
///
/// The compiler's diagnostics if the program is not valid C, or one that says that it has no entry function.
#[cfg(not(target_family = "wasm"))]
pub fn check(request: &Request) -> Result<Report, Vec<Diagnostic>> {
    let program = Program::compile(request)?;
    let mut analysis =
        Analysis::new(&program, &request.options, Z3::from_environment()).map_err(|error| vec![*error])?;
    while analysis.advance(u64::MAX) != Progress::Done {}
    Ok(analysis.report())
}
