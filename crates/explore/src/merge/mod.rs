//! Path merging. `docs/merging.md` says why each rule is sound.

mod exit;
mod grouping;
mod join;
mod question;
mod region;
mod trie;
mod values;

use pathfold_exec::{Halt, Path, Step};
use pathfold_ir::NodeKind;
use pathfold_state::Location;
use pathfold_state::cell::{FORKS, LAST_ITERATION_FORKED};
use pathfold_wire::{Merge, TreeId};

pub(crate) use self::exit::ExitCache;
pub(crate) use self::join::{JoinCache, OpenJoin};
pub(crate) use self::question::clauses_about;
pub(crate) use self::region::Region;
pub(crate) use self::values::Groups;
use crate::search::Search;

/// What a merge key was made of, so that the page can strike out the rest.
#[derive(Default)]
pub struct Live {
    pub locations: Vec<Location>,
    /// Positions in the path condition.
    pub clauses: Vec<usize>,
}

impl Search {
    /// A function is about to return. Ends the path if a twin has been here.
    pub(crate) fn merge_at_exit(&mut self, path: &mut Path) -> Step {
        match has_forked_in_call(path) && !path.state.has_threads() {
            true if self.merge == Merge::Exit => self.merge_by_context(path),
            true if self.merges_at_joins => self.merge_by_reads(path),
            _ => Ok(()),
        }
    }

    /// A step begins. If that is at a join, it ends the path if a twin has been here.
    #[inline(always)]
    pub(crate) fn merge_at_join(&mut self, path: &mut Path) -> Step {
        let at = path.state.at();
        let is_join = || at.instr == 0 && path.state.frame().body.nodes[at.node].kind == NodeKind::Connector;
        if !self.may_merge_at_joins(path) || !is_join() {
            return Ok(());
        }
        // Without a fork in this iteration, the paths that could meet here have had their chance before.
        let (loops, node) = (path.loops(), at.node);
        let has_news = match loops.innermost(node) {
            Some(around) if loops.head(around) == node => path.state.peek(LAST_ITERATION_FORKED),
            Some(around) => path.has_forked_in(around),
            None => true,
        };
        if has_news { self.merge_by_reads(path) } else { Ok(()) }
    }

    /// Until the path forks again or leaves the current call.
    #[inline(always)]
    pub(crate) fn may_merge_at_joins(&self, path: &Path) -> bool {
        self.merges_at_joins && has_forked_in_call(path)
    }

    fn prune<T>(&mut self, path: &Path, twin: TreeId, live: &Live) -> Step<T> {
        self.results.merged += 1;
        self.tell(|it| it.merge(path, twin, live));
        Err(Halt::PathEnded)
    }
}

#[inline]
fn has_forked_in_call(path: &Path) -> bool {
    path.state.peek(FORKS) > path.state.frame().entry.at.get(FORKS)
}
