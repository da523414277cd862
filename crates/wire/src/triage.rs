//! Reports of a static analyzer and their verdicts, which are also the output of `pathfold triage --format json`.

use serde::{Deserialize, Serialize};

use crate::{Diagnostic, Place, Remark, Stats, Witness, named_enum};

/// The options that `pathfold triage` has besides those of `check`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct TriageOptions {
    pub calls: Calls,
    /// Whether to pass over the branches and loops that have no bearing on the sink.
    pub slice: bool,
    /// Whether the side that is closer to the sink is taken first.
    pub steer: bool,
    /// The work for one report, in steps or as much effort of the solver.
    pub budget: u64,
    /// The forking iterations of a loop that are followed before the rest is summarised.
    pub unroll: u32,
    /// Whether to search from the program's entry as well, for a witness.
    pub confirm: bool,
}

impl Default for TriageOptions {
    fn default() -> Self {
        Self { calls: Calls::Skip, slice: true, steer: true, budget: 8_000_000, unroll: 2, confirm: true }
    }
}

named_enum! {
    /// What a search does at a call that does not lead to the sink.
    #[non_exhaustive]
    Calls {
        /// Skips it unless a result that matters has several incoming values.
        Skip = "skip",
        /// The paper's `step-in`.
        Enter = "enter",
        /// The paper's `no-step-in`.
        Summarize = "summarize",
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct TriageReport {
    pub version: u32,
    pub reports: Vec<Triaged>,
    /// False if the analyzer may have more reports than these. The last warning then says why.
    pub complete: bool,
    /// What a refutation takes for granted.
    pub assumptions: Vec<String>,
    /// The compiler's warnings, and those about the reports as a whole.
    pub warnings: Vec<Diagnostic>,
}

impl Default for TriageReport {
    fn default() -> Self {
        Self {
            version: 1,
            reports: Vec::new(),
            complete: true,
            assumptions: Vec::new(),
            warnings: Vec::new(),
        }
    }
}

/// What a static analyzer claims: a source, a sink and the steps between them.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Alarm {
    /// The name of a [`Kind`](crate::Kind), or else the analyzer's rule.
    pub kind: String,
    /// The sink.
    #[serde(flatten)]
    pub place: Place,
    pub message: String,
    /// The analyzer's rule, for a report that was read from SARIF.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rule: Option<String>,
    /// The source first.
    pub steps: Vec<Remark>,
}

named_enum! {
    #[derive(Default)]
    Judgement {
        /// The witness replays from a real entry, with no call skipped. A dead store needs none.
        Confirmed = "confirmed",
        /// There is a trace, but it rests on lazily made inputs or on summaries.
        Likely = "likely",
        /// An exhaustive search that over-approximates what it does not know found no trace.
        Refuted = "refuted",
        #[default]
        Undecided = "undecided",
    }
}

/// A report with its verdict.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Triaged {
    #[serde(flatten)]
    pub alarm: Alarm,
    pub verdict: Judgement,
    /// One sentence that says why.
    pub reason: String,
    /// The way to the fault, for `confirmed` and `likely`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub trace: Vec<Remark>,
    /// What a `likely` trace rests on.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub approximations: Vec<Remark>,
    /// The input, for `confirmed`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub witness: Option<Witness>,
    /// For `refuted`: the first few ways in which a path missed the fault.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub conflicts: Vec<Conflict>,
    /// The functions whose calls were skipped.
    pub skipped: Vec<String>,
    pub stats: Stats,
}

/// Why one path does not fault.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Conflict {
    /// The last decisions that the path took.
    pub conditions: Vec<Remark>,
    /// What they rule out.
    pub outcome: Remark,
}

/// The part of the value-flow graph that a report follows.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct FlowGraph {
    pub nodes: Vec<FlowNode>,
    pub edges: Vec<FlowEdge>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FlowNode {
    pub label: String,
    pub place: Place,
    pub role: FlowRole,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum FlowRole {
    Source,
    /// A variable or a temporary.
    Value,
    /// A version of a place in memory.
    Memory,
    Free,
    Sink,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FlowEdge {
    /// Indices into [`FlowGraph::nodes`].
    pub from: u32,
    pub to: u32,
    /// Such as `call at line 25`. Empty within a function.
    pub label: String,
    /// Whether it stands for a way through a callee.
    pub is_summary: bool,
}
