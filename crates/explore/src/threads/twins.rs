//! The states that a search through schedules has been to. One that lies on a cycle is finished with the cycle's first.

use pathfold_exec::Path;
use pathfold_wire::{Size, TreeId};
use rustc_hash::FxHashMap;

use super::Reach;
use super::futures::FutureId;
use super::key::{Naming, StateId};

#[derive(Default)]
pub(super) struct Twins {
    /// Only looked up, so it steers nothing.
    known: FxHashMap<StateId, Twin>,
    /// Tarjan's stack.
    open: Vec<Open>,
    open_words: usize,
}

struct Twin {
    point: TreeId,
    spent: Spent,
    /// Its place among the open ones, or else its future.
    standing: Result<FutureId, u32>,
}

struct Open {
    state: StateId,
    naming: Naming,
    is_on_path: bool,
}

/// What a path has used of the walk's bounds.
#[derive(Clone, Copy)]
pub(super) struct Spent {
    choices: u32,
    operations: u32,
    /// Whether some path has met the bound on operations, so that they count.
    is_long: bool,
}

pub(super) enum Lookup<'t> {
    Missing,
    Open { point: TreeId, number: u32, naming: &'t Naming, is_on_path: bool },
    Finished { point: TreeId, future: FutureId },
}

impl Spent {
    pub(super) fn of(path: &Path, reach: Reach) -> Self {
        let tally = path.state.roster().tally;
        let choices = reach.switches.map(|_| tally.switches).or(reach.preemptions.map(|_| tally.preemptions));
        let is_long = path.ledger.covered.contains_key(&Size::Operations);
        Self { choices: choices.unwrap_or_default(), operations: tally.operations as u32, is_long }
    }
}

impl Twins {
    pub(super) fn words(&self) -> usize {
        10 * self.known.len() + self.open_words
    }

    /// A twin that had less of the bounds left has not been everywhere that the path can go.
    pub(super) fn look_up(&self, state: StateId, spent: Spent, reach: Reach) -> Lookup<'_> {
        let covers = |it: &&Twin| {
            reach == Reach::default()
                || (it.spent.choices <= spent.choices
                    && (!spent.is_long || it.spent.operations <= spent.operations))
        };
        match self.known.get(&state).filter(covers) {
            None => Lookup::Missing,
            Some(&Twin { point, standing: Ok(future), .. }) => Lookup::Finished { point, future },
            Some(&Twin { point, standing: Err(number), .. }) => {
                let Open { naming, is_on_path, .. } = &self.open[number as usize];
                Lookup::Open { point, number, naming, is_on_path: *is_on_path }
            }
        }
    }

    /// Gives its number.
    pub(super) fn open(&mut self, state: StateId, spent: Spent, point: TreeId, naming: Naming) -> u32 {
        let number = self.open.len() as u32;
        self.known.insert(state, Twin { point, spent, standing: Err(number) });
        self.open_words += naming.words();
        self.open.push(Open { state, naming, is_on_path: true });
        number
    }

    /// All its sides are explored. If it is the root of its cycles, they are finished, and share its future.
    pub(super) fn close(
        &mut self,
        number: u32,
        is_root: bool,
        merges: bool,
        mut future: impl FnMut(&Naming) -> FutureId,
    ) {
        self.open[number as usize].is_on_path = false;
        if merges && !is_root {
            return;
        }
        for Open { state, naming, .. } in self.open.drain(number as usize..) {
            self.open_words -= naming.words();
            match self.known.get_mut(&state) {
                Some(twin) if merges => twin.standing = Ok(future(&naming)),
                _ => _ = self.known.remove(&state),
            }
        }
    }
}
