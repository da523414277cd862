//! Path merging. `docs/merging.md` says why each rule is sound.

mod exit;
mod join;
mod key;
mod question;
mod region;
mod trie;
mod values;

use pathfold_wire::Merge;

pub(crate) use self::exit::ExitCache;
pub(crate) use self::join::{JoinCache, OpenJoin};
pub(crate) use self::region::Region;
pub(crate) use self::values::Groups;
use crate::machine::{Machine, Step};
use crate::state::Location;

/// What a merge key was made of, so that the page can strike out the rest.
#[derive(Default)]
pub(crate) struct Live {
    pub(crate) locations: Vec<Location>,
    /// Positions in the path condition.
    pub(crate) clauses: Vec<usize>,
}

impl Machine<'_> {
    /// A function is about to return. Ends the path if a twin has been here.
    pub(crate) fn meet_at_exit(&mut self) -> Step {
        match self.settings.merge {
            Merge::Exit if self.has_forked_in_call() => self.merge_by_context(),
            Merge::Join | Merge::Values if self.has_forked_in_call() => self.merge_by_reads(),
            _ => Ok(()),
        }
    }

    /// The path is at a connector. Ends it if a twin has been here.
    #[inline]
    pub(crate) fn meet_at_join(&mut self) -> Step {
        if !matches!(self.settings.merge, Merge::Join | Merge::Values) || !self.has_forked_in_call() {
            return Ok(());
        }
        // Without a fork in this iteration, the paths that could meet here have had their chance before.
        let loops = &self.state.frame().routine.loops;
        let node = self.state.at.node;
        let has_news = match loops.innermost(node) {
            Some(around) if loops.head(around) == node => self.state.at.last_iteration_forked,
            Some(around) => self.has_forked_in(around),
            None => true,
        };
        if has_news { self.merge_by_reads() } else { Ok(()) }
    }

    #[inline]
    fn has_forked_in_call(&self) -> bool {
        self.state.at.forks > self.state.frame().entry.at.forks
    }
}
