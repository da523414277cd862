//! A path, as something to describe.

use std::ops::Deref;

use pathfold_exec::Path;

/// Each module adds what it can tell of it.
pub(crate) struct View<'v, 'p>(pub(crate) &'v Path<'p>);

impl<'p> Deref for View<'_, 'p> {
    type Target = Path<'p>;

    fn deref(&self) -> &Path<'p> {
        self.0
    }
}
