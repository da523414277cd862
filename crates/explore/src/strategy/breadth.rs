//! Breadth-first order, with one path in memory: each round goes one fork deeper than the last.
//!
//! A round leaves what is deeper to the next, which starts again with no twins. The last leaves nothing, so it is a
//! depth-first search, and merging is as sound as it is there.

use pathfold_exec::{Ledger, Path};
use pathfold_state::cell::FORKS;

use crate::{Explorer, Strategy};

#[derive(Default)]
pub(crate) struct Breadth {
    forks: u32,
    has_deferred: bool,
}

impl Strategy for Breadth {
    fn defers(&mut self, path: &Path) -> bool {
        let is_deeper = path.state.peek(FORKS) > self.forks;
        self.has_deferred |= is_deeper;
        is_deeper
    }

    fn repeats(&self, path: &Path) -> bool {
        path.state.peek(FORKS) < self.forks
    }

    fn wants_another_round(&mut self) -> bool {
        self.forks += u32::from(self.has_deferred);
        std::mem::take(&mut self.has_deferred)
    }
}

/// What keeps the counts of several rounds like those of one search.
#[derive(Default)]
pub(crate) struct Rounds {
    /// The steps before the current round.
    start: u64,
    /// Those that the statistics leave out, so that each node counts once.
    pub(crate) repeated_steps: u64,
}

impl Explorer<'_> {
    /// The tree is finished, but for what a strategy has deferred. Gives whether another round begins.
    pub(crate) fn begin_next_round(&mut self) -> bool {
        let Self { path, search, .. } = self;
        let (results, rounds) = (&mut search.results, &mut search.rounds);
        rounds.repeated_steps = rounds.start;
        let is_given_up = results.is_undecided_on_conditional_values(&path.ledger);
        if is_given_up || !search.strategies.iter_mut().any(|it| it.wants_another_round()) {
            return false;
        }
        (rounds.start, results.paths, results.merged) = (path.ledger.steps, 0, 0);
        (search.exits, search.joins, search.schedules) = Default::default();
        let new = Path::new(path.code, path.settings.clone(), path.entry, path.z3.clone());
        let old = std::mem::replace(path, new);
        path.ledger = Ledger { extra_work: old.ledger.extra_work + old.solver.work(), ..old.ledger };
        search.tell(|it| it.begin(search.entry, search.merge));
        true
    }
}
