//! Confirms or refutes the reports of static analyzers, after Li et al., "Exposing Vulnerable Paths" (SATracer).
//! Internal to Pathfold: this API may change in any release.
//!
//! A [`Case`] comes from our own `reporter` or from `sarif`. An [`Investigation`] runs the engine's searches
//! on it until it has a verdict.

mod code_flow;
mod graph;
mod investigation;
mod locate;
mod reporter;
mod sarif;
mod schedule;
mod search;

use pathfold_ir::FunctionId;
use pathfold_wire::{Alarm, FlowGraph};

pub use self::investigation::{Investigation, assumptions};
pub use self::reporter::report;
pub use self::sarif::{Disk, Log};
pub use self::search::Plan;
use self::search::Target;

/// A report, tied to the program.
pub struct Case {
    pub alarm: Alarm,
    pub graph: FlowGraph,
    /// Whether it is about code that has changed since, so that it is not traced.
    pub is_stale: bool,
    /// Or why the report can't be traced.
    target: Result<Target, String>,
    /// The calls that the report says lead to the sink. It starts in the source's function, or in the caller
    /// that the value is returned to.
    chain: Vec<FunctionId>,
    /// Why the target may be narrower than what the report claims, so that it can't be refuted.
    reservation: Option<&'static str>,
}

impl Case {
    /// Why it can't be traced, if it can't.
    pub fn obstacle(&self) -> Option<&str> {
        self.target.as_ref().err().map(String::as_str)
    }
}
