//! Confirms or refutes the reports of static analyzers, after Li et al., "Exposing Vulnerable Paths" (SATracer).
//! Internal to Pathfold: this API may change in any release.
//!
//! A [`Case`] comes from our own `reporter` or from `sarif`. An [`Investigation`] runs the engine's searches
//! on it until it has a verdict.

mod backward;
mod block_size;
mod code_flow;
mod dead_store;
mod entries;
mod fault;
mod graph;
mod investigation;
mod locate;
mod reporter;
mod runs;
mod sarif;
mod schedule;
mod search;

use pathfold_ir::FunctionId;
use pathfold_wire::{Alarm, FlowGraph, Judgement, Remark, Triaged};

use self::fault::{Fault, Unset};
pub use self::investigation::{Investigation, assumptions};
pub use self::reporter::report;
pub use self::runs::Runs;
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
    /// Whether the report may be about something that a run does not take for a fault.
    may_be_unchecked: bool,
    ruling: Option<Ruling>,
}

/// A verdict that needs no search.
#[derive(Clone)]
struct Ruling {
    verdict: Judgement,
    reason: String,
    trace: Vec<Remark>,
}

impl Case {
    fn new(alarm: Alarm, graph: FlowGraph, target: Result<Target, String>) -> Self {
        let (is_stale, chain, reservation, may_be_unchecked, ruling) = Default::default();
        Self { alarm, graph, is_stale, target, chain, reservation, may_be_unchecked, ruling }
    }

    /// Its result without a search, with this reason unless it has its own.
    pub fn unsearched(&self, reason: &str) -> Triaged {
        let mut result = Triaged::default();
        result.alarm = self.alarm.clone();
        result.reason = self.target.as_ref().err().map_or(reason, String::as_str).to_owned();
        if let Some(ruling) = self.ruling.clone() {
            (result.verdict, result.reason, result.trace) = (ruling.verdict, ruling.reason, ruling.trace);
        }
        result
    }
}
