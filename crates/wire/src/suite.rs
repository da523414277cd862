//! A suite of tests, what it covers, and the conditions of paths.

use serde::{Deserialize, Serialize};

use crate::wording::{input_rows, quoted, sequence};
use crate::{Convention, Input, Kind, Place, Witness, named_enum};

/// Few inputs that together take every branch that a search could reach.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Suite {
    /// Each says what is [expected](Witness::expected) of it. Those that meet a fault come last.
    pub tests: Vec<Witness>,
    pub coverage: TestCoverage,
}

/// How the run of a test ends.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Expected {
    /// The exit status, if `main` returns or the program calls `exit`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub status: Option<i32>,
    /// What an entry function other than `main` returns, if that is a number or a pointer, as C.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub returns: Option<String>,
    /// What it leaves in its result, behind its parameters and in globals. Each is named by a C expression.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub values: Vec<Input>,
    /// All that it prints, where [`Witness::output`] is shortened or not UTF-8.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub output_bytes: Option<Vec<u8>>,
    /// The first fault that it meets.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fault: Option<ExpectedFault>,
    /// Why a real run may give other results, as when Pathfold could not follow this one to its end.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub uncertain: Option<String>,
    /// Whether it ends in a call of `abort`.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub aborts: bool,
}

/// The fault that a test meets.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ExpectedFault {
    pub kind: Kind,
    #[serde(flatten)]
    pub place: Place,
    pub message: String,
}

#[doc(hidden)]
impl ExpectedFault {
    pub fn new(kind: Kind, place: Place, message: String) -> Self {
        Self { kind, place, message }
    }
}

named_enum! {
    /// Whether the tests get to a piece of code.
    #[derive(Default)]
    Reach {
        Reached = "reached",
        /// It is proved that no input gets there without a fault on the way.
        Unreachable = "unreachable",
        /// No test gets there, but some input may.
        #[default]
        NotReached = "not-reached",
    }
}

/// The lines and branches that a suite takes.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct TestCoverage {
    pub lines: Tally,
    pub branches: Tally,
    /// These three are in the order of the source.
    pub by_function: Vec<Covered>,
    pub by_line: Vec<Covered>,
    pub by_branch: Vec<Covered>,
    /// What the proof that code is unreachable takes for granted.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub conventions: Vec<Convention>,
    /// Whether the search for tests was stopped before its end.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub stopped: bool,
}

/// How many lines or branches there are of each [`Reach`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Tally {
    pub reached: u32,
    pub unreachable: u32,
    pub not_reached: u32,
}

/// A function, a line, or one side of a decision.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Covered {
    #[serde(flatten)]
    pub place: Place,
    /// The function's name, or what the decision tests.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub text: String,
    /// Of a decision: `true`, `false`, `case 1` or `default`.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub side: String,
    /// Of a decision: its number, which its sides share.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub decision: Option<u32>,
    pub status: Reach,
    /// How often the tests get there, all together.
    pub hits: u64,
    /// The first test that does, from 1.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub test: Option<u32>,
}

/// One path of a search, from its entry function to its end.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct PathCondition {
    /// C expressions over the inputs, all of which hold on the path.
    pub condition: Vec<String>,
    /// How it ends, such as `main returns 0`.
    pub ending: String,
    /// Where it ends.
    #[serde(flatten)]
    pub place: Place,
    /// An input that takes it.
    #[serde(flatten)]
    pub witness: Witness,
}

impl Tally {
    /// Such as "9 of 10 reached, 1 not reached; 2 more are unreachable".
    #[doc(hidden)]
    pub fn in_words(self) -> String {
        let Self { reached, unreachable, not_reached } = self;
        if self == Self::default() {
            return "there are none".to_owned();
        }
        let mut words = format!("{reached} of {} reached", reached + not_reached);
        if not_reached > 0 {
            words += &format!(", {not_reached} not reached");
        }
        if unreachable > 0 {
            words +=
                &format!("; {unreachable} more {} unreachable", if unreachable == 1 { "is" } else { "are" });
        }
        words
    }
}

impl TestCoverage {
    /// The sides with this status, of the decisions that have another too.
    #[doc(hidden)]
    pub fn sides_left(&self, status: Reach) -> impl Iterator<Item = &Covered> {
        let decisions = self.by_branch.chunk_by(|a, b| a.decision == b.decision);
        let mixed = decisions.filter(move |sides| sides.iter().any(|it| it.status != status));
        mixed.flatten().filter(move |it| it.status == status)
    }

    /// Those sides and the runs of such lines, in words and in the order of the source.
    #[doc(hidden)]
    pub fn gaps(&self, status: Reach) -> Vec<(&Place, String)> {
        let mut gaps = Vec::<(&Place, String)>::new();
        for side in self.sides_left(status) {
            let verb = if ["true", "false"].contains(&side.side.as_str()) { "is" } else { "goes to" };
            gaps.push((&side.place, format!("`{}` {verb} {}", side.text, side.side)));
        }
        let is_same = |a: &Covered, b: &Covered| (a.status, &a.place.file) == (b.status, &b.place.file);
        for run in self.by_line.chunk_by(is_same).filter(|run| run[0].status == status) {
            let (first, last) = (&run[0].place, run[run.len() - 1].place.line);
            let words =
                if run.len() > 1 { format!("lines {} to {last}", first.line) } else { "the line".to_owned() };
            gaps.insert(gaps.partition_point(|it| it.0 < first), (first, words));
        }
        gaps
    }

    /// Sentences that the counts need beside them.
    #[doc(hidden)]
    pub fn remarks(&self) -> Vec<String> {
        let stopped = self.stopped.then(|| "The search for tests was stopped before its end.".to_owned());
        let conventions =
            self.conventions.iter().map(|it| format!("Code is unreachable only if {}.", it.clause()));
        stopped.into_iter().chain(conventions).collect()
    }
}

impl Witness {
    /// Such as `f with x = 1, y = 2` or `stdin "3\n"`.
    #[doc(hidden)]
    pub fn in_a_line(&self) -> String {
        const MOST_ROWS: usize = 12;
        let mut parts: Vec<_> = input_rows(&self.inputs).take(MOST_ROWS + 1).map(|it| it.0).collect();
        parts.iter_mut().skip(MOST_ROWS).for_each(|it| *it = "...".to_owned());
        parts.extend((!self.stdin.is_empty()).then(|| format!("stdin {}", quoted(&self.stdin))));
        if let Some(calls) = sequence(&self.inputs) {
            return if parts.is_empty() { calls } else { format!("{calls} with {}", parts.join(", ")) };
        }
        let inputs = if parts.is_empty() { "no input".to_owned() } else { parts.join(", ") };
        if self.entry == "main" || self.entry.is_empty() {
            inputs
        } else {
            format!("{} with {inputs}", self.entry)
        }
    }
}

impl Expected {
    /// Such as "returns 3" or "division-by-zero on line 4".
    #[doc(hidden)]
    pub fn in_words(&self) -> String {
        match self {
            Self { fault: Some(fault), .. } => format!("{} on line {}", fault.kind, fault.place.line),
            Self { uncertain: Some(why), .. } => format!("no sure result: {why}"),
            Self { aborts: true, .. } => "aborts".to_owned(),
            Self { status: Some(status), .. } => format!("exit status {status}"),
            Self { returns: Some(value), .. } => format!("returns {value}"),
            _ => "returns".to_owned(),
        }
    }
}
