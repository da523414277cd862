//! What the engine does, in order. The execution tree is a function of these events.

use serde::{Deserialize, Serialize};

use crate::{Cut, Finding, Kind, Leaf, Place, Site, Witness};

/// Tree nodes are numbered from 0 in the order of their [`Event::Node`]s.
pub type TreeId = u32;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Event {
    /// The path enters a node of the graph, or comes back to it from a call. The events up to the next
    /// `Step` are what it does there. A library call is part of its caller's step.
    Step(Step),
    /// The solver answered a question.
    Query { satisfiable: Option<bool>, layer: String },
    /// The tree grows by one node, and the path is now there.
    Node(Box<TreeNode>),
    /// The path leaves a fork by one of its sides.
    Take { fork: TreeId, side: u32 },
    /// The engine undoes its log back to this fork. A `Take`, or a `Combined` node, follows.
    Backtrack { to: TreeId, log: u32 },
    /// A side of a fork among threads is not explored.
    LeftOut(Box<LeftOut>),
    /// A new finding. They are numbered from 0, as in the report.
    Found(Box<Finding>),
    /// The finding with this number has a shorter witness.
    Shortened(u32, Box<Finding>),
    /// Where the finding of the last event was met, in case the tree does not get to show that path.
    Route(Box<Position>),
    /// There were too many steps: no more `Step`s and `Query`s follow, but the tree still grows.
    StepsOmitted,
    /// There were too many nodes: only findings follow.
    TreeOmitted,
    /// Another tree follows. Forget this one, not the findings.
    Restart,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Step {
    pub site: Site,
    /// The number of calls that are under way; 1 in the entry function.
    pub depth: u32,
    /// How many changes to the program's own variables and objects the undo log holds, before the step.
    pub log: u32,
    /// The thread that runs, once the path has several.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub thread: Option<u32>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TreeNode {
    /// Missing for a root. Each entry function has its own.
    pub parent: Option<TreeId>,
    /// How the path left the parent, if that is a fork.
    pub decision: Option<Decision>,
    pub site: Site,
    /// The number of `Step`s since the path's last `Take`, `Combined` or root: see [`Position`].
    pub steps: u32,
    pub kind: TreeKind,
    /// At the end of a path that was combined from several: the decimal logarithm of how many of those some input
    /// takes. Missing if that is not known.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub paths: Option<f64>,
    /// As in [`Step::thread`].
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub thread: Option<u32>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum TreeKind {
    Root,
    /// A decision that depends on inputs, a library call with several outcomes, or a choice among threads, which
    /// has a side for each. All sides but one may be infeasible.
    Fork {
        question: String,
        sides: Vec<Side>,
        /// Whether the first side is what usually happens, and the others are rare turns of the world.
        is_variation: bool,
    },
    /// A place where later paths may merge into this one. `refused` says why this path could not merge
    /// into the closest earlier one. The path goes on.
    MergePoint {
        title: String,
        refused: Option<Twins>,
    },
    /// A search for a trace passes over a call, and the path goes on. What the callee may change is unknown
    /// from here on, except for the results that its summary gives, if it `is_summarised`.
    Skipped {
        callee: String,
        is_summarised: bool,
    },
    /// A leaf: the path is pruned, since its future is that of the subtree below `twins.twin`.
    Merged {
        twins: Twins,
    },
    /// A leaf: the path waits at the end of a region, for a `Combined` node that lists it.
    Parked,
    /// The parked paths go on as one. Its parent is the region's first fork, left by [`Decision::Both`].
    Combined {
        arms: Vec<TreeId>,
        values: Vec<Binding>,
    },
    /// A leaf. If the fault is not `certain`, the path stays at the parent and goes on without the fault.
    Fault {
        finding: u32,
        condition: String,
        certain: bool,
    },
    /// A leaf: the program ends, on this input for example.
    End {
        how: String,
        witness: Witness,
    },
    /// A leaf of a comparison, in place of `End` and `Fault`. If it is `partial`, the path stays at the parent and
    /// goes on.
    Compared {
        leaf: Box<Leaf>,
        partial: bool,
    },
    /// A leaf: an assumption does not hold, or the path meets a fault whose check is switched off.
    Dropped {
        why: String,
    },
    /// A leaf: what follows was not explored. If it is `partial`, the path stays at the parent and goes on.
    Cut {
        cut: Cut,
        partial: bool,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Side {
    /// `true`, `false`, `case 1`, `end of input`.
    pub label: String,
    /// What the side demands of the inputs, as C. Empty for an outcome that is a free choice.
    pub condition: String,
    /// Missing if the solver could not decide; such a side is not taken.
    pub feasible: Option<bool>,
    /// If the side is a thread.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub prospect: Option<Box<Prospect>>,
}

/// What a thread would do if it were chosen.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Prospect {
    /// A few words, such as `lock m`, or else why it cannot run.
    pub deed: String,
    /// The same as a sentence.
    pub about: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LeftOut {
    pub fork: TreeId,
    pub side: u32,
    pub sparing: Sparing,
    /// One sentence.
    pub reason: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Sparing {
    /// Another side covers it.
    Folded,
    /// No other thread could tell that it has run.
    Needless,
    /// Nothing covers it.
    Bound,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Binding {
    pub name: String,
    pub value: String,
}

/// Why the current path did, or did not, merge into an earlier one.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Twins {
    /// The earlier path's `MergePoint`.
    pub twin: TreeId,
    /// One sentence, in the program's names.
    pub reason: String,
    pub rows: Vec<TwinRow>,
}

/// A variable or a clause in both states. A side is empty where that path has no such thing.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TwinRow {
    /// Empty for a clause of the path condition.
    pub name: String,
    pub theirs: String,
    pub ours: String,
    /// Whether the future can tell: what is not live is left out of the comparison.
    pub live: bool,
    /// Whether this row keeps the paths apart.
    pub blocks: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Decision {
    /// An index into the fork's sides.
    Side(u32),
    /// The sides together. Paths that can't be combined with each other form groups, numbered from 0.
    Both(u32),
}

/// Which tree of a run is on show.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Stage {
    /// The one that the report describes.
    #[default]
    Full,
    /// That in which a loop or a recursion forks at most so many times.
    Small(u32),
}

/// A moment on a path, named by what leads to it, so that it outlives changes to the engine.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Position {
    /// An index into [`Outline::entries`](crate::Outline::entries).
    pub entry: u32,
    /// One for each `Fork` on the way, even if it has only one feasible side.
    pub decisions: Vec<Decision>,
    /// How many more `Step`s are done. The last of them stops at a fork, before any side is taken.
    pub steps: u32,
    /// If not, forks that are variations have no decision, and the path takes their usual side.
    #[serde(default)]
    pub names_variations: bool,
    /// The last step stops at this fault, with the inputs that meet it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub fault: Option<Box<(Kind, Place)>>,
    /// If the path is not one of the tree's.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub detour: Option<Box<Detour>>,
}

/// The exploration that met a finding. It may be a sweep, another stage, or one that was started again.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Detour {
    pub finding: u32,
    pub combines_values: bool,
    pub splits_text: bool,
    #[serde(default)]
    pub splits_inputs: bool,
    /// Whether it was a run on the finding's own input.
    pub is_concrete: bool,
    /// How far each size of the input was raised, and then the number of a small stage.
    pub bounds: Vec<u64>,
    /// How many objects were known to be raced for, so that threads switch at their accesses.
    #[serde(default)]
    pub contested: u32,
}
