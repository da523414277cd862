//! The reference that the page compares a request's program with, and the exercise that is made of the two.

use serde::{Deserialize, Serialize};

use crate::{File, Ignore, Request};

/// Links and drafts hold it: add to it, but never rename or remove.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Pairing {
    /// Its C file, and then any headers.
    pub reference: Vec<File>,
    pub ignore: Vec<Ignore>,
    /// What a student is asked to do, as plain text.
    pub task: String,
    /// The files that a student starts from. Only an exercise has them.
    pub start: Vec<File>,
}

impl Pairing {
    /// Whether the reference is out of sight.
    pub fn is_exercise(&self) -> bool {
        !self.start.is_empty()
    }

    /// The reference and the program, each to be compiled by itself. The reference decides what input is valid, so
    /// the preconditions are its own. It may include the program's headers, but not as a student has changed them.
    pub fn requests(&self, whole: &Request) -> [Request; 2] {
        let shared = if self.is_exercise() { &self.start } else { &whole.files };
        let is_needed =
            |file: &&File| file.is_header() && self.reference.iter().all(|it| it.name != file.name);
        let files = self.reference.iter().chain(shared.iter().filter(is_needed)).cloned().collect();
        let mut program = Request::new(whole.files.clone(), whole.options.clone());
        program.options.assume.clear();
        [Request::new(files, whole.options.clone()), program]
    }
}
