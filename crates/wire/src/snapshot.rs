//! The state at one moment of one path, written as C over the program's inputs.

use serde::{Deserialize, Serialize};

use crate::{Finding, Input, Place, Site};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Snapshot {
    pub site: Site,
    /// What the last step did.
    pub sentence: String,
    /// What goes wrong on the example inputs, if the step has stopped at a fault.
    pub fault: Option<String>,
    /// The innermost calls, of which the outermost comes first. Those of the thread that runs come last.
    pub frames: Vec<FrameView>,
    /// How many more calls are under way.
    pub earlier_calls: u32,
    /// Globals, heap blocks, and whatever else a pointer in view points to.
    pub blocks: Vec<Block>,
    /// How many more globals and live heap blocks there are.
    pub more_blocks: u32,
    /// The inputs so far, with the values that all examples use.
    pub inputs: Vec<Input>,
    pub clauses: Vec<Clause>,
    /// The questions that the last step asked, in the order of its `Query` events.
    pub queries: Vec<QueryView>,
    /// The newest entries of the undo log that concern the program's own variables and objects, oldest first.
    pub log: Vec<LogEntry>,
    /// How many such entries there are, without the marks. Missing if the path is too long to tell.
    pub log_length: Option<u32>,
    /// What the path has printed, on the example inputs.
    pub output: String,
    /// Empty unless there are several.
    pub threads: Vec<ThreadView>,
    /// The path so far, if it has several threads. It is HTML, in which the program's text is escaped.
    pub lanes: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ThreadView {
    pub name: String,
    /// What follows its name: "holds `m` and runs".
    pub status: String,
    /// Missing once it has ended.
    pub site: Option<Site>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FrameView {
    pub thread: u32,
    pub function: String,
    pub site: Site,
    /// The variables in scope.
    pub variables: Vec<Block>,
}

/// A variable or another object: one box in a picture of memory.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Block {
    /// What pointers name it by. Missing for a variable whose address is never taken.
    pub id: Option<u32>,
    pub name: String,
    pub ty: String,
    /// The size of a heap block, or the line of a variable whose name is not the only one of its kind.
    pub note: String,
    /// Whether a variable of an inner block has its name.
    pub is_shadowed: bool,
    /// Whether the fault is about it.
    pub is_faulty: bool,
    pub region: Region,
    /// False once it is freed or out of scope.
    pub alive: bool,
    /// Its scalars, in order. A scalar variable has one, without a name.
    pub cells: Vec<CellView>,
    pub layout: Layout,
}

/// How an object's type arranges its cells.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Layout {
    /// An index into [`Block::cells`].
    Cell(u32),
    /// Each part has its index, or the range `3…99` of elements that all hold the same or are left out.
    Array(Vec<(String, Layout)>),
    /// Each part has its name, as in `.key`.
    Struct(Vec<(String, Layout)>),
    Union(Vec<(String, Layout)>),
    #[default]
    Omitted,
    /// No part of the object, though its type or the faulting access says so.
    Outside,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Region {
    #[default]
    Stack,
    Global,
    Literal,
    Heap,
    /// Made by Pathfold for a pointer that is an input.
    Input,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct CellView {
    /// `[2]`, `.next`, `[0].key`.
    pub name: String,
    pub offset: u64,
    /// Missing while it is uninitialised.
    pub value: Option<String>,
    /// Its value on the example inputs, if it depends on inputs.
    pub example: Option<String>,
    /// The [`Block::id`] and byte offset that it points to, on the example inputs. Outside the block it is -1.
    pub target: Option<(u32, i64)>,
    /// Whether it is a pointer to the type of its own object, as in a list or a tree.
    pub is_link: bool,
    /// Whether the last step wrote it.
    pub changed: bool,
    /// Whether the faulting access touches it.
    pub is_faulty: bool,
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
    /// Whether it is what makes the step's fault happen.
    pub is_fault: bool,
    /// Whether it only says what a string is, and so is not shown.
    pub is_definition: bool,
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
    /// As in [`Snapshot::lanes`].
    pub lanes: String,
}

/// The name of the `count`th input that is called `name`: `coin`, `coin₂`.
pub fn numbered(name: &str, count: u32) -> String {
    let digits = if count > 1 { count.to_string() } else { String::new() };
    let subscript = digits.bytes().filter_map(|digit| char::from_u32('₀' as u32 + u32::from(digit - b'0')));
    name.chars().chain(subscript).collect()
}
