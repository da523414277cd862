//! Why a program can't be analysed.

use std::fmt;
use std::ops::Deref;

use pathfold_wire::Diagnostic;

/// The compiler's diagnostics, of which at least one is an error. It is used as a slice of them.
///
/// ```
/// use pathfold::{File, Options, Program, Request};
///
/// let request = Request::new(vec![File::new("a.c", "int a = b;")], Options::default());
/// let rejection = Program::compile(&request).unwrap_err();
/// assert_eq!(rejection[0].place.column, 9);
/// assert!(rejection.to_string().starts_with("a.c:1:9: error: "));
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Rejection(pub(crate) Vec<Diagnostic>);

impl Deref for Rejection {
    type Target = [Diagnostic];

    fn deref(&self) -> &[Diagnostic] {
        &self.0
    }
}

impl From<Box<Diagnostic>> for Rejection {
    fn from(error: Box<Diagnostic>) -> Self {
        Self(vec![*error])
    }
}

impl From<Rejection> for Vec<Diagnostic> {
    fn from(rejection: Rejection) -> Self {
        rejection.0
    }
}

impl fmt::Display for Rejection {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.iter().map(Diagnostic::to_string).collect::<Vec<_>>().join("\n"))
    }
}

impl std::error::Error for Rejection {}
