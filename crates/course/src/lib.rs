//! The lessons of `www/lessons` and the gallery of `www/examples`. Internal to Pathfold.
//!
//! The build script reads their Markdown, so the page needs no parser. `docs/teaching.md` has the format.

mod model;

use std::sync::LazyLock;

pub use model::{Block, Cue, Experiment, Lesson};

static COURSE: LazyLock<(Vec<Lesson>, Lesson)> = LazyLock::new(|| {
    serde_json::from_str(include_str!(concat!(env!("OUT_DIR"), "/course.json")))
        .expect("the build script writes these types")
});

pub fn lessons() -> &'static [Lesson] {
    &COURSE.0
}

/// Its headings name the groups, and its experiments are the programs.
pub fn gallery() -> &'static Lesson {
    &COURSE.1
}

impl Lesson {
    /// In reading order, with those inside answers.
    pub fn experiments(&self) -> Vec<&Experiment> {
        experiments(&self.blocks)
    }
}

fn experiments(blocks: &[Block]) -> Vec<&Experiment> {
    let within = blocks.iter().flat_map(|block| match block {
        Block::Run(experiment) => vec![&**experiment],
        Block::Question(_, answer) => experiments(answer),
        Block::Heading(_) | Block::Prose(_) => Vec::new(),
    });
    within.collect()
}
