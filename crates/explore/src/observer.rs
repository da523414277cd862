//! Watching an exploration.

use std::cell::RefCell;
use std::rc::Rc;

use pathfold_exec::{Ending, Fork, Notice, Path, Step};
use pathfold_state::{Location, Word};
use pathfold_wire::{Cut, Finding, Leaf, Merge, TreeId};

use crate::{Likeness, Live, Omission};

/// Its owner keeps a handle, to read what it has seen.
pub type SharedObserver = Rc<RefCell<dyn Observer>>;

/// Is told what happens, and can change nothing. Where it gives a [`TreeId`], that is its name for the place, which
/// it is told again later.
#[expect(unused_variables, reason = "the names document the methods")]
pub trait Observer {
    fn detail(&self) -> Detail {
        Detail::Findings
    }

    /// The exploration of the entry function with this index.
    fn begin(&mut self, entry: usize, merge: Merge) {}
    /// All trees so far are void, and the first entry function follows. It may give one to see those in its place, and
    /// go on as if it were aside.
    fn restart(&mut self) -> Option<SharedObserver> {
        None
    }
    /// One for an exploration of which only the findings count.
    fn aside(&self) -> Option<SharedObserver> {
        None
    }

    fn step(&mut self, path: &Path) {}
    fn notice(&mut self, path: &Path, notice: Notice) {}
    /// The path condition is about to get one.
    fn clause(&mut self, path: &Path, is_decision: bool) {}

    fn fork<'p>(&mut self, path: &Path<'p>, fork: &Fork<'_, 'p>) -> TreeId {
        0
    }
    fn take(&mut self, fork: TreeId, side: u32) {}
    fn backtrack(&mut self, path: &Path, fork: TreeId) {}

    /// The first of its kind at its place.
    fn found(&mut self, path: &Path, number: u32, finding: &Finding) {}
    /// A known one has a shorter witness.
    fn shortened(&mut self, path: &Path, number: u32, finding: &Finding) {}
    fn fault(&mut self, path: &Path, finding: u32, condition: Word, is_certain: bool) {}
    fn cut(&mut self, path: &Path, cut: Cut, is_partial: bool) {}
    fn end(&mut self, path: &Path, ending: Ending) -> Step {
        Ok(())
    }

    /// In a comparison, in place of a fault or an end.
    fn compared(&mut self, path: &Path, leaf: Leaf, is_partial: bool) {}

    /// The path has found no twin, not even the closest, and goes on. What is live may be known only later.
    fn merge_point(&mut self, path: &Path, closest: Option<TreeId>, live: Option<&Live>) -> TreeId {
        0
    }
    /// The future of a merge point is finished, and its state restored.
    fn liveness(&mut self, path: &Path, point: TreeId, live: &Live) {}
    fn merge(&mut self, path: &Path, twin: TreeId, live: &Live) {}
    /// Equal for paths in the same iteration of each loop. The closest twin is the latest of its round.
    fn round(&self) -> u64 {
        0
    }

    /// Threads may switch here, and later paths may merge into this one. A fork follows if there is a choice.
    fn crossing(&mut self, path: &Path) -> TreeId {
        self.merge_point(path, None, Some(&Live::default()))
    }
    /// The path ends, since its state is that of a crossing.
    fn rejoin(&mut self, path: &Path, twin: TreeId, likeness: Likeness) {
        self.merge(path, twin, &Live::default());
    }
    /// A side of a fork among threads is not explored. The state is the fork's: that is new, or all else below it is done.
    fn leave_out(&mut self, path: &Path, fork: TreeId, thread: usize, why: Omission) {}

    /// The path has come to the end of a region, and waits for the others.
    fn park(&mut self, path: &Path) -> TreeId {
        0
    }
    /// These go on as one group of the region that starts at the fork. Each comes with its condition.
    fn combine(
        &mut self,
        path: &Path,
        fork: TreeId,
        group: u32,
        arms: &[(TreeId, Word)],
        changes: &[Location],
    ) {
    }
}

/// How much an observer wants to know. The explorer works out no more.
#[derive(Clone, Copy, Default, PartialEq, PartialOrd)]
pub enum Detail {
    #[default]
    Findings,
    Tree,
    /// With every change in the undo log.
    Steps,
}
