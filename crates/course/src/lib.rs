//! The lessons of `www/lessons` and the gallery of `www/examples`. Internal to Pathfold.
//!
//! The build script reads their Markdown, so the page needs no parser. `docs/teaching.md` has the format.

mod model;

use std::sync::OnceLock;

pub use model::{Block, Cue, Experiment, Lesson};

/// The page has this in a file of its own, which it fetches when it needs it.
pub const JSON: &str = include_str!(concat!(env!("OUT_DIR"), "/course.json"));

static COURSE: OnceLock<(Vec<Lesson>, Lesson)> = OnceLock::new();
static NOTHING: Lesson = Lesson { name: String::new(), title: String::new(), blocks: Vec::new() };

/// Gives whether the text is a course.
pub fn install(json: &str) -> bool {
    serde_json::from_str(json).map(|course| COURSE.get_or_init(|| course)).is_ok()
}

/// In a browser, nothing until it is installed.
fn course() -> Option<&'static (Vec<Lesson>, Lesson)> {
    #[cfg(not(target_arch = "wasm32"))]
    assert!(COURSE.get().is_some() || install(JSON), "the build script writes these types");
    COURSE.get()
}

pub fn lessons() -> &'static [Lesson] {
    course().map_or(&[], |it| &it.0)
}

/// Its headings name the groups, and its experiments are the programs.
pub fn gallery() -> &'static Lesson {
    course().map_or(&NOTHING, |it| &it.1)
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
