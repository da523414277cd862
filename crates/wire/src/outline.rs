//! The control-flow graphs of a program, as people see them.

use serde::{Deserialize, Serialize};

use crate::Place;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Outline {
    /// Indexed by [`Site::function`]. A function without a body of the user's has no nodes.
    pub functions: Vec<Graph>,
    /// The functions in which the exploration starts, one after the other.
    pub entries: Vec<u32>,
    /// Of a comparison, whose entries are the reference's and then the program's.
    pub reference: Option<Reference>,
    /// Those of the entry functions.
    pub parameters: Vec<Parameter>,
}

/// What a run takes a parameter for.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Parameter {
    pub function: String,
    pub name: String,
    pub ty: String,
    /// Such as "`n` elements" or "a string".
    pub meaning: String,
    /// Whether an assumption can say how much it points to, and whether that can be a string.
    pub has_extent: bool,
    pub may_be_string: bool,
}

/// Which part of an outline is the reference.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Reference {
    /// The first so many.
    pub functions: u32,
    /// Whether their graphs are blank.
    pub is_hidden: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Graph {
    pub name: String,
    pub place: Place,
    /// Indexed by [`Site::node`].
    pub nodes: Vec<GraphNode>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct GraphNode {
    pub shape: Shape,
    /// The source text; for a branch `true`, `false`, `case 1` or `default`.
    pub label: String,
    pub place: Place,
    pub successors: Vec<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Shape {
    Start,
    Statement,
    Decision,
    Branch,
    Connector,
    Exit,
}

/// A node of a control-flow graph.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Site {
    pub function: u32,
    pub node: u32,
}
