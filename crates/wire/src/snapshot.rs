//! The state at one moment of one path, written as C over the program's inputs.

use serde::{Deserialize, Serialize};

use crate::{Finding, Place, Site};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Snapshot {
    pub site: Site,
    /// What the last step did.
    pub sentence: String,
    /// The entry function first.
    pub frames: Vec<FrameView>,
    /// Globals, heap blocks, and whatever else a pointer in view points to.
    pub blocks: Vec<Block>,
    /// The inputs so far, with the values that all examples use.
    pub inputs: Vec<InputView>,
    pub clauses: Vec<Clause>,
    /// The questions that the last step asked, in the order of its `Query` events.
    pub queries: Vec<QueryView>,
    /// The newest entries of the undo log that concern what is in view, oldest first.
    pub log: Vec<LogEntry>,
    /// What the path has printed, on the example inputs.
    pub output: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FrameView {
    pub function: String,
    pub site: Site,
    /// The variables in scope.
    pub variables: Vec<Block>,
}

/// A variable or another object: one box in a picture of memory.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Block {
    /// What pointers name it by. Missing for a variable whose address is never taken.
    pub id: Option<u32>,
    pub name: String,
    pub ty: String,
    pub region: Region,
    /// False once it is freed or out of scope.
    pub alive: bool,
    /// Its scalars, in order. A scalar variable has one, without a name.
    pub cells: Vec<CellView>,
    /// How many more there are.
    pub omitted: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Region {
    Stack,
    Global,
    Literal,
    Heap,
    /// Made by Pathfold for a pointer that is an input.
    Input,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CellView {
    /// `[2]`, `.next`, `[0].key`.
    pub name: String,
    pub offset: u64,
    /// Missing while it is uninitialised.
    pub value: Option<String>,
    /// Its value on the example inputs, if it depends on inputs.
    pub example: Option<String>,
    /// The [`Block::id`] and byte offset that it points to, on the example inputs.
    pub target: Option<(u32, i64)>,
    /// Whether the last step wrote it.
    pub changed: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct InputView {
    pub name: String,
    pub ty: String,
    pub example: String,
}

/// One part of the path condition.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Clause {
    pub text: String,
    /// The branch, check or assumption that added it.
    pub place: Place,
    /// The index into [`Position::decisions`](crate::Position::decisions), if a fork added it.
    pub decision: Option<u32>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct QueryView {
    /// What the answer is for: "Can the true side be taken?"
    pub purpose: String,
    pub condition: String,
    pub smtlib: String,
    pub satisfiable: Option<bool>,
    /// If it is unsatisfiable, the indices of the clauses that conflict with it.
    pub conflict: Vec<u32>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LogEntry {
    /// What undoing it does: "x goes back to 3".
    pub text: String,
    /// Whether this is the mark of a fork, to which the engine can backtrack.
    pub is_mark: bool,
}

/// A concrete run on inputs that the user typed.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Trial {
    /// Its steps, each with the labels of the library outcomes that it met (see [`Side::label`](crate::Side)).
    pub steps: Vec<(Site, Vec<String>)>,
    /// The inputs that it asked for. Those that were not given are 0.
    pub inputs: Vec<InputView>,
    pub finding: Option<Finding>,
    /// How it ended, as a phrase.
    pub ending: String,
    pub output: String,
}

/// The name of the `count`th input that is called `name`: `coin`, `coin₂`.
pub fn numbered(name: &str, count: u32) -> String {
    let digits = if count > 1 { count.to_string() } else { String::new() };
    let subscript = digits.bytes().filter_map(|digit| char::from_u32('₀' as u32 + u32::from(digit - b'0')));
    name.chars().chain(subscript).collect()
}
