//! State that is too large for a cell, and that backtracking restores all the same.

use std::cell::RefCell;

use pathfold_exec::Path;
use pathfold_state::cell::Cell;

/// The versions of a `T` along the current path. The cell holds the index of the latest.
pub struct History<T> {
    cell: Cell<u32>,
    versions: RefCell<Vec<T>>,
}

impl<T: Clone + Default> History<T> {
    pub fn new(cell: Cell<u32>) -> Self {
        Self { cell, versions: RefCell::new(vec![T::default()]) }
    }

    pub fn read<R>(&self, path: &Path, read: impl FnOnce(&T) -> R) -> R {
        read(&self.versions.borrow()[path.state.peek(self.cell) as usize])
    }

    pub fn get(&self, path: &Path) -> T {
        self.read(path, T::clone)
    }

    /// The path must not be in a region, whose arms would overwrite each other's versions.
    pub fn change(&self, path: &mut Path, change: impl FnOnce(&mut T)) {
        let (mut version, index) = (self.get(path), path.state.peek(self.cell) + 1);
        change(&mut version);
        let mut versions = self.versions.borrow_mut();
        versions.truncate(index as usize);
        versions.push(version);
        path.state.set(self.cell, index);
    }
}
