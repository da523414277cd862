//! What the front end tells the user about their text.

use pathfold_ir::{FileId, Span};

use crate::limits;

/// The file of an error in the options.
pub(crate) const NO_FILE: FileId = FileId(u32::MAX);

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

pub(crate) type Result<T> = std::result::Result<T, Problem>;

/// A diagnostic on its way up. It is empty if it only follows from an error that is reported already.
#[derive(Debug)]
pub(crate) struct Problem(Option<Box<Diagnostic>>);

impl Problem {
    pub(crate) const REPORTED: Self = Self(None);

    pub(crate) fn new(span: Span, message: impl Into<String>) -> Self {
        let (severity, message) = (Severity::Error, message.into());
        Self(Some(Box::new(Diagnostic { severity, message, span, notes: Vec::new(), fix: None })))
    }

    pub(crate) fn message(&self) -> &str {
        self.0.as_ref().map_or("", |diagnostic| &diagnostic.message)
    }

    pub(crate) fn note(mut self, span: Span, note: impl Into<String>) -> Self {
        if let Some(diagnostic) = &mut self.0 {
            diagnostic.notes.push((span, note.into()));
        }
        self
    }

    pub(crate) fn fix(mut self, title: impl Into<String>, edits: Vec<(Span, String)>) -> Self {
        if let Some(diagnostic) = &mut self.0 {
            diagnostic.fix = Some(Fix { title: title.into(), edits });
        }
        self
    }
}

pub(crate) fn fail<T>(span: Span, message: impl Into<String>) -> Result<T> {
    Err(Problem::new(span, message))
}

pub(crate) type Shortfall = (usize, usize);

/// The diagnostics of one compilation.
#[derive(Default)]
pub(crate) struct Log {
    pub(crate) diagnostics: Vec<Diagnostic>,
    /// Counts also those that are not listed.
    pub(crate) errors: usize,
    pub(crate) has_left_out: bool,
    /// Headers and declarations of functions that are missing, and what is left out.
    pub(crate) gaps: usize,
    warnings: usize,
}

impl Log {
    /// How far the result is from the whole program. Less is better.
    pub(crate) fn shortfall(&self) -> Shortfall {
        (self.errors, self.gaps)
    }

    pub(crate) fn error(&mut self, problem: Problem) {
        self.errors += 1;
        if self.errors <= limits::DIAGNOSTICS {
            self.add(problem, Severity::Error);
        }
    }

    pub(crate) fn warning(&mut self, problem: Problem) {
        self.warnings += 1;
        if self.warnings <= limits::DIAGNOSTICS {
            self.add(problem, Severity::Warning);
        }
    }

    pub(crate) fn warn(&mut self, span: Span, message: impl Into<String>) {
        self.warning(Problem::new(span, message));
    }

    /// Turns an error into the warning that `name` is left out.
    pub(crate) fn excuse(&mut self, mut problem: Problem, name: Option<&str>) {
        if let (Some(diagnostic), Some(name)) = (&mut problem.0, name) {
            diagnostic.message = format!("the body of '{name}' is left out: {}", diagnostic.message);
        }
        self.has_left_out = true;
        self.gaps += 1;
        self.add(problem, Severity::Warning);
    }

    /// Turns an error into the warning that an invariant is left out.
    pub(crate) fn ignore_invariant(&mut self, problem: Problem) {
        self.ignore("loop invariant", problem);
    }

    /// The same for any annotation.
    pub(crate) fn ignore(&mut self, what: &str, mut problem: Problem) {
        if let Some(diagnostic) = &mut problem.0 {
            diagnostic.message = format!("this {what} is ignored: {}", diagnostic.message);
        }
        self.warning(problem);
    }

    /// An error in an assumption from the options, which has no place in any of the user's files.
    pub(crate) fn refuse_assumption(&mut self, text: &str, why: &str) {
        let nowhere = Span { file: NO_FILE, start: 0, end: 0 };
        self.error(Problem::new(nowhere, format!("`{text}` can't be assumed: {why}")));
    }

    pub(crate) fn replace_from(&mut self, first: usize, cause: Problem) {
        self.diagnostics.truncate(first);
        self.add(cause, Severity::Error);
    }

    fn add(&mut self, problem: Problem, severity: Severity) {
        let Some(diagnostic) = problem.0 else { return };
        let diagnostic = Diagnostic { severity, ..*diagnostic };
        // A header that several files include has the same faults each time.
        if !self.diagnostics.contains(&diagnostic) {
            self.diagnostics.push(diagnostic);
        }
    }
}
