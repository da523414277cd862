//! What a page and its worker say to each other, as JSON.

use serde::{Deserialize, Serialize};

use crate::{
    Alarm, Compared, Diagnostic, Event, File, Finding, FlowGraph, Invariant, Leaf, Outline, Position, Report,
    Request, Snapshot, Stage, Stats, Suite, Triaged, Trial, Witness,
};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Command {
    /// Replaces the worker's program. The replies that follow carry this `run`.
    Load {
        run: u32,
        request: Box<Request>,
        task: Task,
        /// Without one, the run chooses.
        #[serde(default)]
        stage: Option<Stage>,
    },
    /// Asks for the tree of another stage. The run is then finished once more.
    Show(Stage),
    Stop,
    Inspect(Position),
    /// Asks for the events of the one path to a position.
    Retrace(Position),
    Try(Witness),
    /// In a comparison, asks for the events of both programs' run on one input.
    Follow(Witness),
    /// Asks for the invariants of a run that is over, with their guesses.
    Explain,
    /// Asks for a suite of tests, with one for each of these findings.
    Test(Vec<Finding>),
    Write(Writing),
}

/// A file that the worker writes for the user. The page sends what it is about, which outlives a worker.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Writing {
    Reproducer(Box<Finding>),
    Sarif(Box<Report>),
    /// Its files, as one archive.
    Suite(Box<Suite>),
    /// The verdicts on the first so many reports, as SARIF or else as JSON.
    Verdicts {
        inquiry: Inquiry,
        verdicts: Vec<Triaged>,
        as_sarif: bool,
    },
}

/// What to do with a program, besides answering questions about it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Task {
    /// Explore it and send the events.
    Record,
    /// Explore it for the report alone.
    Count,
    /// Explore it up to its first finding. The report counts the steps of all stages.
    Race,
    /// Judge its static reports. Then record the selected one's search, or else the exploration.
    Triage(Inquiry),
    Nothing,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Inquiry {
    /// Without any, the built-in reporter makes the reports.
    pub sarif: Vec<File>,
    /// As in [`View::analysed`](crate::View::analysed).
    pub analysed: Vec<File>,
    pub selected: Option<u32>,
    /// As in [`View::whole_trace`](crate::View::whole_trace).
    pub whole_trace: bool,
    pub options: crate::TriageOptions,
    /// How many verdicts the page has already.
    pub judged: usize,
}

/// A program's static reports.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Listing {
    pub alarms: Vec<Alarm>,
    /// How many more there are.
    pub omitted: usize,
    /// The indices of those that are about code which has changed since.
    pub stale: Vec<u32>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Reply {
    pub run: u32,
    pub news: News,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum News {
    /// The worker has read a `Load`, so it is not stuck in earlier work.
    Accepted,
    Rejected(Vec<Diagnostic>),
    Loaded {
        outline: Outline,
        warnings: Vec<Diagnostic>,
    },
    Progress {
        events: Vec<Event>,
        stats: Stats,
    },
    /// Follows a batch of `Progress` that changes it, or has another tree.
    Standing {
        /// That of the events, if the program has stages.
        stage: Option<Stage>,
        /// Whether they make its whole tree.
        is_drawn: bool,
        /// What is known to have no fault, while there is no finding.
        coverage: Option<String>,
    },
    /// The worker has read a `Show`.
    Restaging,
    Finished(Box<Report>),
    /// Without a snapshot if no path has that position.
    Inspected(Position, Option<Box<Snapshot>>),
    Retraced(Position, Vec<Event>),
    Tried(Box<Trial>),
    /// What a comparison knows so far. The last takes the place of `Finished`.
    Compared {
        result: Box<Compared>,
        is_last: bool,
    },
    /// A comparison's answer to `Try`.
    TriedBoth(Box<Leaf>),
    /// The input, the end of its run, and the events up to there.
    Followed(Witness, Position, Vec<Event>),
    Explained(Vec<Invariant>),
    Tested(Box<Suite>),
    Archived {
        name: String,
        bytes: Vec<u8>,
    },
    /// The reports, or why there are none.
    Alarms(Result<Listing, String>),
    Judged(usize, Box<Triaged>),
    /// The events that follow are those of the search for the selected report, which has this graph.
    Searching(FlowGraph),
    Written {
        name: String,
        text: String,
    },
}
