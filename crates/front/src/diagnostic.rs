//! What the front end tells the user about their text.

use pathfold_ir::Span;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    pub severity: Severity,
    pub message: String,
    pub span: Span,
    /// Related places, such as an earlier declaration.
    pub notes: Vec<(Span, String)>,
    pub fix: Option<Fix>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Severity {
    Error,
    Warning,
}

/// A repair that an editor can apply in one click.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fix {
    pub title: String,
    /// Replacements in source order. They do not overlap.
    pub edits: Vec<(Span, String)>,
}
