//! Merging wherever control flow meets, on exactly what is still read.
//!
//! Depth-first order gives that for free. When backtracking comes back to a join, the subtree below it is
//! finished, so the places that it read are known, and the state is again the one at the join. A later path
//! that agrees on those places would do the very same things.

use pathfold_ir::{FunctionId, NodeId};
use pathfold_wire::Merge;
use rustc_hash::FxHashMap;

use super::Live;
use super::key::Key;
use super::question::Questionnaire;
use super::trie::{Finished, Trie};
use crate::explore::Pending;
use crate::machine::{Machine, Step};
use crate::record::Twin;
use crate::state::Mark;

/// Past this many words in all, the largest tree of twins is dropped, which only costs merges.
const MOST_WORDS: usize = 1 << 25;
/// A join may always spend this much work on keys, plus what it has saved, plus a share of all work.
const ALLOWANCE: u64 = 40_000;
const SHARE_OF_WORK: u64 = 96;
const WORDS_PER_WORK: u64 = 2;

#[derive(Default)]
pub(crate) struct JoinCache {
    /// By chain of calls and node.
    places: FxHashMap<(u32, NodeId), Place>,
    /// What each node has spent and saved, in all chains of calls.
    accounts: FxHashMap<(FunctionId, NodeId), Account>,
    contexts: FxHashMap<(u32, NodeId, u32, FunctionId), u32>,
    words: usize,
    saved: u64,
}

#[derive(Default)]
struct Place {
    twins: Trie,
    latest: Option<Twin>,
}

#[derive(Default)]
struct Account {
    spent: u64,
    saved: u64,
}

/// A join on the current path, whose future is being explored.
pub(crate) struct OpenJoin {
    pub(crate) mark: Mark,
    twin: Twin,
    worth_before: u64,
    abandoned_before: u64,
}

impl Machine<'_> {
    /// Numbers the chain of calls that a call from here makes.
    pub(crate) fn context_of_call(&mut self, callee: FunctionId) -> u32 {
        let at = self.state.at;
        if at.depth == 0 || !matches!(self.settings.merge, Merge::Join | Merge::Values) {
            return 0;
        }
        self.joins.context(self.state.frame().context, at.node, at.instr, callee)
    }

    pub(super) fn merge_by_reads(&mut self) -> Step {
        // A path inside a region stops at its end, without having read its future.
        if self.region.is_some()
            || self.is_guided()
            || self.state.frame().context == UNNUMBERED
            || !self.can_afford_join()
        {
            return Ok(());
        }
        let closest = match self.joins.places.remove(&self.place()) {
            Some(place) => self.look_for_twin(place)?,
            None => None,
        };
        let has_later_paths = !self.pending.is_empty();
        if has_later_paths || closest.is_some() {
            let twin = self.record_merge_point(closest.as_ref(), None);
            if has_later_paths {
                self.open_join(twin);
            }
        }
        Ok(())
    }

    /// Ends the path if it has a twin. Otherwise gives the latest one, to explain the difference.
    fn look_for_twin(&mut self, place: Place) -> Step<Option<Twin>> {
        let mut key = Key::new(0, self.fixed_objects());
        let walk = place.twins.find(self, &mut key);
        let latest = place.latest.clone();
        self.joins.places.insert(self.place(), place);
        self.spend(walk.cost);
        let Some((finished, questions)) = walk.found else { return Ok(latest) };

        let mut live = Live::default();
        questions.iter().for_each(|question| question.add_locations(&key, &mut live.locations));
        // The twin's future is ours now, and so are its reads.
        live.locations.iter().for_each(|&location| self.state.note_read(location));
        if self.is_recording() {
            live.clauses = self.clauses_about(&key);
        }
        self.joins.saved = self.joins.saved.wrapping_add(finished.worth);
        let account = self.account();
        account.saved = account.saved.saturating_add(finished.worth);
        self.merge_into(&finished.twin, &live)
    }

    fn open_join(&mut self, twin: Twin) {
        let mark = self.mark();
        self.state.reads.open(mark.epoch);
        let abandoned_before = self.steering.abandoned;
        self.pending.push(Pending::Join(OpenJoin {
            mark,
            twin,
            worth_before: self.worth(),
            abandoned_before,
        }));
    }

    /// The join's future is finished, and its state restored.
    pub(crate) fn close_join(&mut self, join: OpenJoin) {
        let reads = self.state.reads.close();
        self.spend(reads.len());
        if join.abandoned_before != self.steering.abandoned || self.pending.is_empty() {
            return;
        }
        let worth = self.worth().wrapping_sub(join.worth_before).min(1 << 40);
        let mut place = self.joins.places.remove(&self.place()).unwrap_or_default();
        let mut key = Key::new(0, self.fixed_objects());
        self.joins.words -= place.twins.words;
        let cost = place.twins.insert(
            self,
            &mut key,
            Questionnaire::new(&reads),
            Finished { twin: join.twin.clone(), worth },
        );
        self.joins.words += place.twins.words;
        self.spend(cost);
        if self.is_recording() {
            let clauses = self.clauses_about(&key);
            self.record_liveness(&join.twin, &Live { locations: reads, clauses });
            place.latest = Some(join.twin);
        }
        self.joins.places.insert(self.place(), place);
        self.joins.evict();
    }

    fn place(&self) -> (u32, NodeId) {
        (self.state.frame().context, self.state.at.node)
    }

    /// The work so far, with what merging has saved.
    fn worth(&self) -> u64 {
        self.work().wrapping_add(self.joins.saved)
    }

    fn account(&mut self) -> &mut Account {
        self.joins.accounts.entry((self.state.frame().function, self.state.at.node)).or_default()
    }

    fn spend(&mut self, words: usize) {
        let work = words as u64 / WORDS_PER_WORK;
        self.account().spent += work;
        self.ledger.extra_work += work;
    }

    fn can_afford_join(&mut self) -> bool {
        let share = self.work() / SHARE_OF_WORK;
        let account = self.account();
        account.spent <= account.saved.saturating_add(ALLOWANCE + share)
    }
}

/// The context of calls beyond the most that are told apart. No merging happens in them.
const UNNUMBERED: u32 = u32::MAX;
const MOST_CONTEXTS: usize = 1 << 20;

impl JoinCache {
    fn context(&mut self, caller: u32, node: NodeId, instr: u32, callee: FunctionId) -> u32 {
        let (call, next) = ((caller, node, instr, callee), self.contexts.len() as u32 + 1);
        if self.contexts.len() < MOST_CONTEXTS {
            return *self.contexts.entry(call).or_insert(next);
        }
        self.contexts.get(&call).copied().unwrap_or(UNNUMBERED)
    }

    /// Drops the largest trees until half of the room is free.
    fn evict(&mut self) {
        if self.words <= MOST_WORDS {
            return;
        }
        let mut sizes: Vec<_> = self.places.iter().map(|(&name, place)| (place.twins.words, name)).collect();
        sizes.sort_unstable();
        while self.words > MOST_WORDS / 2
            && let Some((words, name)) = sizes.pop()
        {
            self.places.remove(&name);
            self.words -= words;
        }
    }
}
