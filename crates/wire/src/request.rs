//! What to analyse, and how.

use serde::{Deserialize, Serialize};

use crate::{Kind, Pairing, Witness, named_enum};

/// A program and the options to analyse it with.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Request {
    /// Each is compiled and linked, unless it is a header (see [`File::is_header`]).
    pub files: Vec<File>,
    pub options: Options,
    /// For the page, which then compares the program with a reference.
    #[doc(hidden)]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pairing: Option<Box<Pairing>>,
}

impl Request {
    pub fn new(files: Vec<File>, options: Options) -> Self {
        Self { files, options, pairing: None }
    }
}

/// A file's name, as `#include` and reports spell it, and its text.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct File {
    pub name: String,
    pub text: String,
    /// Marks a file that is only there to be included, whatever its name.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub included: bool,
}

impl File {
    pub fn new(name: impl Into<String>, text: impl Into<String>) -> Self {
        Self { name: name.into(), text: text.into(), included: false }
    }

    /// Whether it is only there to be included.
    pub fn is_header(&self) -> bool {
        self.included || self.name.ends_with(".h")
    }
}

/// The options of `pathfold check`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Options {
    /// `-I`
    pub include_dirs: Vec<String>,
    /// `-D`, each as `NAME` or `NAME=VALUE`.
    pub defines: Vec<String>,
    /// Where to start. By default `main`, or else each function that no other calls.
    pub entry: Option<String>,
    /// Whether every function that is not static is an entry, even beside a `main`.
    pub all_entries: bool,
    /// Conditions in C on the parameters of an entry function, or on variables where they are read from input. One that
    /// starts with `NAME:` is only for that function. Like [`Self::defines`], they are compiled into the program.
    pub assume: Vec<String>,
    /// Whether each read finds what its format asks for, unless the program tests its result, and files open.
    pub valid_input: bool,
    pub merge: Merge,
    pub coverage: Coverage,
    pub search: SearchOrder,
    /// The input that concolic search starts from. It also picks the order of a random search.
    pub seed: Option<Witness>,
    /// Forking iterations of one loop, or forking levels of one recursion, or [`Self::FITTED`].
    #[serde(with = "fitted")]
    pub loop_bound: u32,
    /// Steps of the search within the usual bounds, and of each other stage. A step is one node of a control-flow graph.
    pub max_steps: u64,
    pub on_fault: OnFault,
    /// Every allocation may return null, not only one whose result is tested.
    pub malloc_may_fail: bool,
    /// The kinds of finding that are not looked for.
    pub no_check: Vec<Kind>,
    /// In seconds, or 0 for none. An `Analysis` has no clock: whoever drives it stops it.
    pub timeout: u32,
    /// The bytes that the calls under way may take together.
    pub stack_size: u64,
    /// The most arguments in `argv`, after the program's name, or [`Self::FITTED`].
    #[serde(with = "fitted")]
    pub max_args: u32,
    /// The most characters in an input string: an argument, an environment variable, a `char *` parameter.
    /// By default it is fitted to the program.
    pub max_string: Option<u32>,
    /// The most elements behind a pointer parameter, or [`Self::FITTED`].
    #[serde(with = "fitted")]
    pub max_elements: u32,
    /// The most objects in a chain of pointers from a parameter, such as the nodes of a list, or
    /// [`Self::FITTED`].
    #[serde(with = "fitted")]
    pub max_links: u32,
    /// Whether a pointer parameter may be null even if the function never tests it.
    pub null_parameters: bool,
    /// Whether pointer parameters may point to the same object.
    pub alias_parameters: bool,
    /// The most calls in a sequence, for functions that share globals, or [`Self::FITTED`].
    #[serde(with = "fitted")]
    pub max_calls: u32,
    /// Whether to leave out the schedules that differ from another only in the order of independent operations, or in
    /// the names of threads.
    pub reduction: bool,
    /// The most times that a thread is stopped while it could go on, or [`Self::FITTED`].
    #[serde(with = "fitted")]
    pub max_preemptions: u32,
    /// Whether to report a suite of tests, and its coverage.
    pub tests: bool,
}

impl Options {
    /// Stands for a bound that is fitted to the program, as each is by default. In JSON it is `null`.
    pub const FITTED: u32 = u32::MAX;
}

mod fitted {
    use serde::{Deserialize, Deserializer, Serialize, Serializer};

    use super::Options;

    pub(super) fn serialize<S: Serializer>(bound: &u32, serializer: S) -> Result<S::Ok, S::Error> {
        (*bound != Options::FITTED).then_some(bound).serialize(serializer)
    }

    pub(super) fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<u32, D::Error> {
        Ok(Option::deserialize(deserializer)?.unwrap_or(Options::FITTED))
    }
}

impl Default for Options {
    fn default() -> Self {
        Self {
            include_dirs: Vec::new(),
            defines: Vec::new(),
            entry: None,
            all_entries: false,
            assume: Vec::new(),
            valid_input: false,
            merge: Merge::Values,
            coverage: Coverage::Paths,
            search: SearchOrder::Deepening,
            seed: None,
            loop_bound: Self::FITTED,
            max_steps: 100_000_000,
            on_fault: OnFault::Stop,
            malloc_may_fail: false,
            no_check: Vec::new(),
            timeout: 60,
            stack_size: 8 << 20,
            max_args: Self::FITTED,
            max_string: None,
            max_elements: Self::FITTED,
            max_links: Self::FITTED,
            null_parameters: false,
            alias_parameters: false,
            max_calls: Self::FITTED,
            reduction: true,
            max_preemptions: Self::FITTED,
            tests: false,
        }
    }
}

named_enum! {
    /// Where paths are merged. Each mode finds the same faults.
    #[non_exhaustive]
    Merge {
        None = "none",
        /// At function exits, as in Ibing's paper.
        Exit = "exit",
        /// Also after branches and at loops, on what is still read.
        Join = "join",
        /// Also across small regions, whose results become conditional values.
        Values = "values",
    }
}

named_enum! {
    /// The order in which paths are explored. Complete runs find the same faults in each.
    #[derive(Default)]
    #[non_exhaustive]
    SearchOrder {
        /// Depth first, in stages from small inputs to large ones.
        #[default]
        Deepening = "deepening",
        /// Depth first, with the true side first.
        Dfs = "dfs",
        /// Paths with fewer forks first.
        Bfs = "bfs",
        /// Depth first, with the sides of each fork shuffled.
        Random = "random",
        /// The seed's path first, and then each time its last open decision is negated.
        Concolic = "concolic",
    }
}

named_enum! {
    /// What a run sets out to cover.
    #[non_exhaustive]
    Coverage {
        Paths = "paths",
        /// Skips sides that lead to no new branch, which makes the run incomplete.
        Branches = "branches",
    }
}

named_enum! {
    /// What a path does after a write that overflows its buffer.
    #[non_exhaustive]
    OnFault {
        Stop = "stop",
        /// Does the part of the write that is in bounds, and goes on.
        Continue = "continue",
    }
}
