//! What the build script makes of the Markdown files. It shares this file with the library.

use pathfold_wire::{Request, Stage};
use serde::{Deserialize, Serialize};

#[derive(Debug, Serialize, Deserialize)]
pub struct Lesson {
    /// Its file's name without the number. Links hold it, so it never changes.
    pub name: String,
    pub title: String,
    pub blocks: Vec<Block>,
}

#[derive(Debug, Serialize, Deserialize)]
pub enum Block {
    /// The text of a second-level heading.
    Heading(String),
    /// As HTML.
    Prose(String),
    /// What to predict, as HTML, and what stays hidden until the student asks for it.
    Question(String, Vec<Block>),
    Run(Box<Experiment>),
}

/// A program, and how the page is to show it.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Experiment {
    pub label: String,
    /// One line under the label.
    pub about: String,
    pub request: Request,
    pub panels: Vec<String>,
    pub stage: Stage,
    pub cue: Cue,
    /// Values to type into the input panel.
    pub inputs: Vec<String>,
    /// The verdict, the counts, the findings and the cuts, which the tests hold the engine to.
    pub expected: String,
}

/// What the page does once it has the run. Landmarks count from 1.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Cue {
    #[default]
    Play,
    Start,
    End,
    Fork(usize),
    Backtrack(usize),
    /// The end of a path.
    Leaf(usize),
    Merge(usize),
    Fault(usize),
    /// The first step on this line.
    Line(usize),
    Steer,
    Predict,
}
