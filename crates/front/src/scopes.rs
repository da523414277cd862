//! Names in nested scopes.

use rustc_hash::FxHashMap;

pub(crate) struct Scopes<'a, T> {
    /// The innermost meaning of each name, and the depth of its scope.
    visible: FxHashMap<&'a str, (T, usize)>,
    /// For each open inner scope, its names and what they hide.
    inner: Vec<Vec<Hidden<'a, T>>>,
}

type Hidden<'a, T> = (&'a str, Option<(T, usize)>);

impl<'a, T: Copy> Scopes<'a, T> {
    pub(crate) fn get(&self, name: &str) -> Option<T> {
        self.visible.get(name).map(|entry| entry.0)
    }

    /// Looks only in the innermost scope.
    pub(crate) fn get_here(&self, name: &str) -> Option<T> {
        self.visible.get(name).filter(|entry| entry.1 == self.depth()).map(|entry| entry.0)
    }

    pub(crate) fn declare(&mut self, name: &'a str, meaning: T) {
        let hidden = self.visible.insert(name, (meaning, self.depth()));
        if let Some(scope) = self.inner.last_mut() {
            scope.push((name, hidden));
        }
    }

    /// The scope of the file has depth 0.
    pub(crate) fn depth(&self) -> usize {
        self.inner.len()
    }

    pub(crate) fn enter(&mut self) {
        self.inner.push(Vec::new());
    }

    /// Gives what the scope declared, the latest first.
    pub(crate) fn leave(&mut self) -> Vec<(&'a str, T)> {
        let restore = |(name, hidden)| {
            let declared = match hidden {
                Some(hidden) => self.visible.insert(name, hidden),
                None => self.visible.remove(name),
            };
            Some((name, declared?.0))
        };
        self.inner.pop().unwrap_or_default().into_iter().rev().filter_map(restore).collect()
    }

    pub(crate) fn names(&self) -> impl Iterator<Item = &'a str> {
        self.visible.keys().copied()
    }
}

impl<T> Default for Scopes<'_, T> {
    fn default() -> Self {
        Self { visible: FxHashMap::default(), inner: Vec::new() }
    }
}
