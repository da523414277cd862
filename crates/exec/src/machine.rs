//! A path in the hands of its host.

use std::ops::{Deref, DerefMut};

use pathfold_smt::NotReady;

use crate::{Host, Notice, Path};

/// Why an instruction did not run to its end. The host has been told of faults, cuts and the like.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Halt {
    PathEnded,
    /// Z3 is still loading, or a watcher interrupts. The instruction will be run again.
    NeedsZ3,
}

impl From<NotReady> for Halt {
    fn from(_: NotReady) -> Self {
        Self::NeedsZ3
    }
}

pub type Step<T = ()> = Result<T, Halt>;

pub struct Machine<'m, 'p> {
    pub path: &'m mut Path<'p>,
    pub(crate) host: &'m mut dyn Host,
}

impl<'m, 'p> Machine<'m, 'p> {
    #[inline(always)]
    pub fn new(path: &'m mut Path<'p>, host: &'m mut dyn Host) -> Self {
        Self { path, host }
    }

    /// What the path does next can't be made conditional.
    pub fn escape(&mut self) -> Step {
        self.host.escape()
    }

    pub fn notice(&mut self, notice: Notice) {
        self.host.notice(self.path, notice);
    }
}

impl<'p> Deref for Machine<'_, 'p> {
    type Target = Path<'p>;

    #[inline(always)]
    fn deref(&self) -> &Path<'p> {
        self.path
    }
}

impl DerefMut for Machine<'_, '_> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut Self::Target {
        self.path
    }
}
