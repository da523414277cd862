//! From C text to typed control-flow graphs. Internal to Pathfold: this API may change in any release.

mod diagnostic;

pub use diagnostic::{Diagnostic, Fix, Severity};
use pathfold_ir::{Program, SourceFile, Sources, Span};

/// Compiles and links `files`. `read` gives the text of a path that an `#include` tries.
///
/// The files keep their order in the result's sources: the first is `FileId(0)`.
pub fn compile(files: &[File], _config: &Config, _read: &dyn Fn(&str) -> Option<String>) -> Compiled {
    let sources = files.iter().map(|file| SourceFile::new(&file.name, file.text.clone(), false)).collect();
    let message = "the front end is not built yet".to_owned();
    let error = Diagnostic {
        severity: Severity::Error,
        message,
        span: Span::default(),
        notes: Vec::new(),
        fix: None,
    };
    Compiled { program: Err(sources), diagnostics: vec![error] }
}

/// A translation unit.
#[derive(Clone, Debug)]
pub struct File {
    pub name: String,
    pub text: String,
}

#[derive(Clone, Debug, Default)]
pub struct Config {
    /// As for `-I`.
    pub include_dirs: Vec<String>,
    /// As for `-D`: `NAME` or `NAME=VALUE`.
    pub defines: Vec<String>,
    /// A function that can't be lowered loses its body with a warning, instead of failing the program.
    pub lenient: bool,
}

#[derive(Debug)]
pub struct Compiled {
    /// After an error, only the sources to which the diagnostics point.
    pub program: Result<Program, Sources>,
    pub diagnostics: Vec<Diagnostic>,
}
