//! The result of an analysis, which is also the output of `pathfold check --format json`.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::{Convention, Expected, Invariant, PathCondition, Proved, Size, TestCoverage, Turn, named_enum};

/// The result of an analysis. As JSON, it is what `pathfold check --format json` prints.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Report {
    /// The version of the JSON format.
    pub version: u32,
    pub verdict: Verdict,
    /// Whether nothing was cut, unsupported or left undecided by the solver.
    pub complete: bool,
    /// One for each kind and place: those on ordinary input, those that need an extreme value, and those with a cause.
    pub findings: Vec<Finding>,
    /// If some finding has a cause: the verdict on the runs in which no unchecked call fails.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub well_formed: Option<Verdict>,
    pub cuts: Vec<Cut>,
    /// Of an incomplete run: the sizes up to which every input was explored.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub covered: BTreeMap<Size, u64>,
    /// The assertions that hold for all inputs, even if the run is incomplete.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub proved: Vec<Proved>,
    /// What was proved of each loop that was summarised.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub invariants: Vec<Invariant>,
    /// What the verdict takes for granted.
    pub assumptions: Vec<String>,
    /// The assumptions that a correct caller or machine may well break.
    pub conventions: Vec<Convention>,
    /// The conditions that the options or the entry functions' contracts put on the input.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub preconditions: Vec<String>,
    /// The kinds of fault that were not looked for.
    pub unchecked: Vec<Kind>,
    /// Advice, such as how to give inputs to a program that has none.
    pub notes: Vec<String>,
    /// The compiler's warnings.
    pub warnings: Vec<Diagnostic>,
    /// Those of a [`Suite`](crate::Suite), if [`Options::tests`](crate::Options::tests) asks for one.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub tests: Vec<Witness>,
    /// What those tests reach.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub coverage: Option<TestCoverage>,
    /// The paths of the main search, if they were asked for.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub paths: Vec<PathCondition>,
    /// The first decisions that concolic search has negated, in order.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub negations: Vec<Remark>,
    pub stats: Stats,
}

impl Default for Report {
    fn default() -> Self {
        Self {
            version: 1,
            verdict: Verdict::Unknown,
            complete: false,
            findings: Vec::new(),
            well_formed: None,
            preconditions: Vec::new(),
            cuts: Vec::new(),
            covered: BTreeMap::new(),
            proved: Vec::new(),
            invariants: Vec::new(),
            assumptions: Vec::new(),
            conventions: Vec::new(),
            unchecked: Vec::new(),
            notes: Vec::new(),
            warnings: Vec::new(),
            tests: Vec::new(),
            coverage: None,
            paths: Vec::new(),
            negations: Vec::new(),
            stats: Stats::default(),
        }
    }
}

named_enum! {
    /// What an analysis says of the whole program.
    Verdict {
        /// No finding under the listed assumptions, in a complete run.
        Safe = "safe",
        /// There is a finding.
        Faulty = "faulty",
        /// There is no finding, but there is a cut.
        Unknown = "unknown",
    }
}

named_enum! {
    /// A kind of fault.
    #[non_exhaustive]
    Kind {
        OutOfBounds = "out-of-bounds",
        NullDereference = "null-dereference",
        UseAfterFree = "use-after-free",
        UseAfterScope = "use-after-scope",
        DoubleFree = "double-free",
        InvalidFree = "invalid-free",
        UninitializedRead = "uninitialized-read",
        DivisionByZero = "division-by-zero",
        SignedOverflow = "signed-overflow",
        InvalidShift = "invalid-shift",
        Assertion = "assertion",
        MemoryLeak = "memory-leak",
        InvalidPointer = "invalid-pointer",
        InvalidConversion = "invalid-conversion",
        InvalidCall = "invalid-call",
        FormatMismatch = "format-mismatch",
        OverlappingCopy = "overlapping-copy",
        Unsequenced = "unsequenced",
        StackOverflow = "stack-overflow",
        EndlessLoop = "endless-loop",
        DataRace = "data-race",
        Deadlock = "deadlock",
        ThreadMisuse = "thread-misuse",
    }
}

/// A range of source text. Lines and columns count from 1, columns in characters; the end is exclusive.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Place {
    pub file: String,
    pub line: u32,
    pub column: u32,
    pub end_line: u32,
    pub end_column: u32,
}

impl Place {
    pub fn new(file: impl Into<String>, start: (u32, u32), end: (u32, u32)) -> Self {
        Self { file: file.into(), line: start.0, column: start.1, end_line: end.0, end_column: end.1 }
    }
}

impl std::fmt::Display for Place {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "{}:{}:{}", self.file, self.line, self.column)
    }
}

/// A fault that some input reaches.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Finding {
    pub kind: Kind,
    #[serde(flatten)]
    pub place: Place,
    pub message: String,
    /// Such as where the block was allocated and where it was freed.
    #[serde(default)]
    pub related: Vec<Remark>,
    /// The calls that lead to the fault, innermost first.
    #[serde(default)]
    pub callers: Vec<Remark>,
    #[serde(flatten)]
    pub witness: Witness,
    /// Whether a concrete run on the witness met the same fault. If not, that is a bug in Pathfold.
    #[serde(default)]
    pub replayed: bool,
    /// The unchecked call, if the finding needs that to fail, and what follows from its failure.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cause: Option<Remark>,
    /// Whether the only inputs that were found for it have a huge number, an infinity or a NaN.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub extreme: bool,
    /// A condition on the entry function's arguments under which the fault is not met.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub precondition: Option<Precondition>,
}

/// What a caller could promise, to rule a finding out.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Precondition {
    /// For [`Options::assume`](crate::Options::assume).
    pub assume: String,
    /// Whether that is shown for inputs of any size. Otherwise a search has not met the fault under it.
    pub proved: bool,
}

#[doc(hidden)]
impl Precondition {
    pub fn new(assume: String, proved: bool) -> Self {
        Self { assume, proved }
    }
}

#[doc(hidden)]
impl Finding {
    pub fn new(kind: Kind, place: Place, message: String, witness: Witness) -> Self {
        let (related, callers, replayed, cause, extreme, precondition) = Default::default();
        Self { kind, place, message, related, callers, witness, replayed, cause, extreme, precondition }
    }
}

/// A message about a place.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Remark {
    #[serde(flatten)]
    pub place: Place,
    pub message: String,
}

#[doc(hidden)]
impl Remark {
    pub fn new(place: Place, message: impl Into<String>) -> Self {
        Self { place, message: message.into() }
    }
}

/// Everything that decides one run of a program.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Witness {
    /// The function in which the run starts, or [`Self::SEQUENCE`].
    pub entry: String,
    /// In the order in which the program asks for them.
    pub inputs: Vec<Input>,
    /// The bytes before the end of input.
    pub stdin: Vec<u8>,
    /// With threads: which runs when. After the last turn, each goes on in turn until it has to wait.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub schedule: Vec<Turn>,
    /// What the run prints, up to its fault or its end.
    pub output: String,
    /// Of a test: how its run ends.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub expected: Option<Box<Expected>>,
}

impl Witness {
    /// The entry of a run that calls several functions in turn. Each call is an input whose source is [`Input::CALL`],
    /// and the names of its parameters end in its number: `x_3`.
    pub const SEQUENCE: &str = "a sequence of calls";
}

/// One value of a [`Witness`].
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Input {
    /// The C lvalue that receives the value (`n`, `text[2]`, `list->next`), or else the call (`rand()`).
    pub name: String,
    /// An integer in decimal, or a float as C reads it. A pointer that Pathfold made is 0 if it is null,
    /// and else the number of elements that it points to, or [`Self::EMPTY`]. The contents of a file are a C string literal.
    pub value: String,
    /// The C type.
    #[serde(rename = "type")]
    pub ty: String,
    /// The function that gave the value, or `parameter`, `global`, `file`, `uninitialized`, `call` or `alias`.
    pub source: String,
}

impl Input {
    /// The value of a pointer that is not null, but points to an array of no elements.
    pub const EMPTY: &str = "empty";
    /// The source of a call in a sequence, whose name is the call as C: `push(x_3)`.
    pub const CALL: &str = "call";
    /// The source of the fact that two pointer parameters are equal, whose name says so: `b == a`.
    pub const ALIAS: &str = "alias";

    pub fn new(name: impl Into<String>, value: impl Into<String>) -> Self {
        Self { name: name.into(), value: value.into(), ..Self::default() }
    }
}

/// A place beyond which something was left unexplored.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Cut {
    pub reason: CutReason,
    #[serde(flatten)]
    pub place: Place,
    #[serde(default)]
    pub message: String,
    /// Of an [unproved](CutReason::Unproved) check.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub kind: Option<Kind>,
    /// Such a check cannot fail until the program's loops have gone round so many times in all.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub rounds: Option<u64>,
}

#[doc(hidden)]
impl Cut {
    pub fn new(reason: CutReason, place: Place, message: String) -> Self {
        Self { reason, place, message, kind: None, rounds: None }
    }
}

named_enum! {
    /// Why something was left unexplored.
    #[non_exhaustive]
    CutReason {
        LoopBound = "loop-bound",
        MaxSteps = "max-steps",
        Timeout = "timeout",
        /// The user ended the run.
        Stopped = "stopped",
        /// A construct or library call that is not modelled.
        Unsupported = "unsupported",
        /// The solver could not decide.
        Solver = "solver",
        /// One of the engine's fixed limits, such as the depth of calls.
        Limit = "limit",
        /// A side was skipped because it leads to no new branch.
        Coverage = "coverage",
        /// A path could have gone past a bound on the size of the input.
        InputBound = "input-bound",
        /// Nothing says how many elements lie behind a pointer input, and an access depends on it.
        Extent = "extent",
        /// Every path of an entry function ended in an assumption.
        NoPath = "no-path",
        /// A loop was summarised, and a check could be neither proved nor shown to fail.
        Unproved = "unproved",
        /// A bound on the preemptions or on the length of a schedule.
        ScheduleBound = "schedule-bound",
    }
}

/// The work that was done.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Stats {
    /// Paths that ran to the program's end or to a certain fault.
    pub paths: u64,
    /// Paths that were folded into another.
    pub merged: u64,
    /// This and the queries leave out sweeps, probes and earlier tries, though budgets count them.
    pub steps: u64,
    pub queries: u64,
    pub z3_queries: u64,
    /// How many queries each layer of the solver chain answered.
    pub layers: BTreeMap<String, u64>,
}

/// An error or a warning from the compiler.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Diagnostic {
    pub severity: Severity,
    /// Its line is 0 if the problem has no place, as when the entry function is missing.
    #[serde(flatten)]
    pub place: Place,
    pub message: String,
    #[serde(default)]
    pub notes: Vec<Remark>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub fix: Option<Fix>,
}

#[doc(hidden)]
impl Diagnostic {
    pub fn new(severity: Severity, place: Place, message: impl Into<String>) -> Self {
        Self { severity, place, message: message.into(), notes: Vec::new(), fix: None }
    }
}

impl std::fmt::Display for Diagnostic {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        if self.place.line > 0 {
            write!(formatter, "{}: ", self.place)?;
        }
        write!(formatter, "{}: {}", self.severity, self.message)
    }
}

impl std::error::Error for Diagnostic {}

named_enum! {
    /// Whether a [`Diagnostic`] keeps the program from being analysed.
    #[non_exhaustive]
    Severity {
        Error = "error",
        Warning = "warning",
    }
}

/// A way to mend what a diagnostic is about.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Fix {
    pub title: String,
    /// Ranges that do not overlap, each with the text that replaces it.
    pub edits: Vec<(Place, String)>,
}

#[doc(hidden)]
impl Fix {
    pub fn new(title: String, edits: Vec<(Place, String)>) -> Self {
        Self { title, edits }
    }
}
