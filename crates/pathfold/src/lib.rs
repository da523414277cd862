//! Symbolic execution of C programs, with path merging.
//!
//! ```
//! use pathfold::{File, Kind, Options, Request};
//!
//! let text = "int share(unsigned char guests) { return 12 / guests; }";
//! let request = Request::new(vec![File::new("share.c", text)], Options::default());
//! let report = pathfold::check(&request)?;
//!
//! let finding = &report.findings[0];
//! assert_eq!(finding.kind, Kind::DivisionByZero);
//! assert_eq!(finding.witness.inputs[0].value, "0");
//! # Ok::<(), pathfold::Rejection>(())
//! ```
//!
//! [`check`] runs to the end. For progress, an early stop or a Z3 of your own, compile a [`Program`] and
//! drive an [`Analysis`]. [`Triage`] judges the reports of a static analyzer. With [`Options::tests`] a report has
//! a suite of tests and its coverage, which a [`TestSearch`] also gives by itself.
//! [`compare`] and a [`Comparison`] look for an input on which a submission differs from a reference.
//!
//! # Stability
//!
//! What these pages show keeps working in later versions. Structures and enums may gain fields and variants, so
//! start from a `new` or a `default` and then set fields. The wording of messages, the inputs that are chosen and
//! the counts in [`Stats`] may change. So may anything hidden from these pages, and the `pathfold-*` crates.
//!
//! # Stack
//!
//! Compiling recurses as deep as the program nests, up to fixed limits. [`check`] has a stack of its own for
//! that. To call [`Program::compile`] on programs from strangers, use a thread with 16 MiB of stack.

mod advice;
mod analysis;
#[cfg(not(target_family = "wasm"))]
mod bulletin;
#[cfg(not(target_family = "wasm"))]
mod check;
#[cfg(not(target_family = "wasm"))]
mod compare;
mod comparison;
mod entries;
mod lcov;
mod pair;
mod parameters;
mod program;
mod rejection;
mod reproducer;
mod sarif;
mod suite;
#[cfg(not(target_family = "wasm"))]
mod supervisor;
mod triage;

#[doc(hidden)]
pub use pathfold_exec::{Console, Stream};
pub use pathfold_explore::{Progress, Ran};
pub use pathfold_front::Flags;
#[doc(hidden)]
pub use pathfold_record::Inspection;
pub use pathfold_record::Listing;
pub use pathfold_smt::{Z3 as Z3Backend, Z3Error};
#[cfg(not(target_family = "wasm"))]
pub use pathfold_smt::{Z3Process, Z3Stopper};
#[doc(hidden)]
pub use pathfold_triage::{Disk, Log as SarifLog};
pub use pathfold_wire::{
    Alarm, Calls, CompareOptions, Compared, ComparisonReport, Conflict, Convention, Coverage, Covered, Cut,
    CutReason, Diagnostic, Difference, Expected, ExpectedFault, File, Finding, Fix, Ignore, Input, Invariant,
    Judgement, Kind, Likeness, Merge, OnFault, Options, PathCondition, Place, Precondition, Proved, Reach,
    Remark, Report, Request, SearchOrder, Severity, Size, Stats, Stop, Suite, Tally, TestCoverage,
    TriageOptions, TriageReport, Triaged, Turn, Verdict, Witness,
};

pub use self::advice::Advice;
pub use self::analysis::{Analysis, Z3};
#[doc(hidden)]
#[cfg(not(target_family = "wasm"))]
pub use self::bulletin::{Bulletin, SLICE};
#[cfg(not(target_family = "wasm"))]
pub use self::check::check;
#[cfg(not(target_family = "wasm"))]
pub use self::compare::{compare, compare_under};
pub use self::comparison::Comparison;
pub use self::lcov::lcov;
#[doc(hidden)]
pub use self::pair::Pair;
pub use self::program::Program;
pub use self::rejection::Rejection;
#[doc(hidden)]
pub use self::reproducer::FIRST_LINE as DRIVER_FIRST_LINE;
pub use self::sarif::{failure_sarif, sarif, triage_sarif};
pub use self::suite::TestSearch;
#[doc(hidden)]
#[cfg(not(target_family = "wasm"))]
pub use self::supervisor::Supervisor;
pub use self::triage::{Investigation, Triage};
