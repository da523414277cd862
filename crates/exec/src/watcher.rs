//! How another thread follows a run, and ends it, even in the middle of a long step.

use pathfold_ir::Span;
use pathfold_wire::Finding;

use crate::{Halt, Path, Step};

/// Is told of a run while it goes on. It changes no result, except by interrupting.
pub trait Watcher {
    fn found(&self, finding: &Finding);

    /// An instruction starts here that may take long.
    fn entered(&self, span: Span);

    /// If so, the run pauses as it does for a Z3 that is not ready, and its owner can stop it.
    fn interrupts(&self) -> bool;
}

impl Path<'_> {
    /// Only for an instruction that can be undone.
    pub fn heed_watcher(&self) -> Step {
        match &self.settings.watcher {
            Some(watcher) if watcher.interrupts() => Err(Halt::NeedsZ3),
            _ => Ok(()),
        }
    }
}
