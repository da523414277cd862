//! Merging wherever control flow meets, on exactly what is still read.
//!
//! Depth-first order gives that for free. When backtracking comes back to a join, the subtree below it is
//! finished, so the places that it read are known, and the state is again the one at the join. A later path
//! that agrees on those places would do the very same things.

use pathfold_exec::{Path, Step};
use pathfold_ir::{FunctionId, NodeId};
use pathfold_state::{Key, Mark};
use pathfold_wire::TreeId;
use rustc_hash::FxHashMap;

use super::question::{Questionnaire, clauses_about};
use super::trie::{Finished, Trie};
use crate::Live;
use crate::pending::Pending;
use crate::policy::{
    JOIN_ALLOWANCE, JOIN_OVERDRAFT, JOIN_SHARE, JOIN_WORDS_PER_WORK, MOST_CALL_CHAINS, MOST_JOIN_WORDS,
};
use crate::search::Search;

#[derive(Default)]
pub(crate) struct JoinCache {
    /// By chain of calls and node.
    places: FxHashMap<(u32, NodeId), Twins>,
    /// What each node has spent and saved, in all chains of calls.
    accounts: FxHashMap<(FunctionId, NodeId), Account>,
    contexts: FxHashMap<(u32, NodeId, u32, FunctionId), u32>,
    words: usize,
    saved: u64,
}

#[derive(Default)]
struct Twins {
    trie: Trie,
    /// For the page: the latest twin of each round.
    latest: FxHashMap<u64, TreeId>,
}

#[derive(Default)]
struct Account {
    spent: u64,
    saved: u64,
}

/// A join on the current path, whose future is being explored.
pub(crate) struct OpenJoin {
    pub(crate) mark: Mark,
    point: TreeId,
    round: u64,
    worth_before: u64,
    abandoned_before: u64,
}

impl Search {
    pub(super) fn merge_by_reads(&mut self, path: &mut Path) -> Step {
        // A path inside a region stops at its end, without having read its future.
        if self.region.is_some()
            || self.is_kept_apart
            || path.state.frame().context == UNNUMBERED
            || self.has_spent(path, 1)
        {
            return Ok(());
        }
        let closest = match self.joins.places.remove(&join_of(path)) {
            Some(place) => self.look_for_twin(path, place)?,
            None => None,
        };
        let has_later_paths = !self.pending.is_empty();
        if has_later_paths || closest.is_some() {
            let point = self.tell(|it| it.merge_point(path, closest, None));
            if has_later_paths {
                self.open_join(path, point);
            }
        }
        Ok(())
    }

    /// Ends the path if it has a twin. Otherwise gives the latest one of its round, to explain the difference.
    fn look_for_twin(&mut self, path: &mut Path, place: Twins) -> Step<Option<TreeId>> {
        let mut key = Key::new(0, path.fixed_objects());
        let walk = place.trie.find(path, &mut key);
        let latest = place.latest.get(&self.tell(|it| it.round())).copied();
        self.joins.places.insert(join_of(path), place);
        self.spend(path, walk.cost);
        let Some((finished, questions)) = walk.found else { return Ok(latest) };

        let mut live = Live::default();
        questions.iter().for_each(|question| question.add_locations(&key, &mut live.locations));
        // The twin's future is ours now, and so are its reads.
        live.locations.iter().for_each(|&location| path.state.note_read(location));
        if self.is_drawn() {
            live.clauses = clauses_about(path, &key);
        }
        self.joins.saved = self.joins.saved.wrapping_add(finished.worth);
        let account = self.account(path);
        account.saved = account.saved.saturating_add(finished.worth);
        self.prune(path, finished.twin, &live)
    }

    fn open_join(&mut self, path: &mut Path, point: TreeId) {
        let mark = path.mark();
        path.state.open_reads(mark.epoch);
        let abandoned_before = self.abandoned;
        self.pending.push(Pending::Join(OpenJoin {
            mark,
            point,
            round: self.tell(|it| it.round()),
            worth_before: self.worth(path),
            abandoned_before,
        }));
    }

    /// The join's future is finished, and its state restored.
    pub(crate) fn close_join(&mut self, path: &mut Path, join: OpenJoin) {
        let reads = path.state.close_reads();
        self.spend(path, reads.len());
        // A deep path opens a join in each round for nothing, and pays for them all here.
        if join.abandoned_before != self.abandoned
            || self.pending.is_empty()
            || self.has_spent(path, JOIN_OVERDRAFT)
        {
            return;
        }
        let worth = self.worth(path).wrapping_sub(join.worth_before).min(1 << 40);
        let mut place = self.joins.places.remove(&join_of(path)).unwrap_or_default();
        let mut key = Key::new(0, path.fixed_objects());
        self.joins.words -= place.trie.words;
        let cost = place.trie.insert(
            path,
            &mut key,
            Questionnaire::new(&reads),
            Finished { twin: join.point, worth },
        );
        self.joins.words += place.trie.words;
        self.spend(path, cost);
        if self.is_drawn() {
            let clauses = clauses_about(path, &key);
            self.tell(|it| it.liveness(path, join.point, &Live { locations: reads, clauses }));
            place.latest.insert(join.round, join.point);
        }
        self.joins.places.insert(join_of(path), place);
        self.joins.evict();
    }

    /// The work so far, with what merging has saved.
    fn worth(&self, path: &Path) -> u64 {
        path.work().wrapping_add(self.joins.saved)
    }

    fn account(&mut self, path: &Path) -> &mut Account {
        self.joins.accounts.entry((path.state.frame().function, path.state.at().node)).or_default()
    }

    fn spend(&mut self, path: &mut Path, words: usize) {
        let work = words as u64 / JOIN_WORDS_PER_WORK;
        self.account(path).spent += work;
        path.ledger.extra_work += work;
    }

    /// Whether the join has spent more than so many times its budget.
    #[inline(always)]
    fn has_spent(&self, path: &Path, times: u64) -> bool {
        let allowance = JOIN_ALLOWANCE + path.work() / JOIN_SHARE;
        let account = self.joins.accounts.get(&(path.state.frame().function, path.state.at().node));
        account.is_some_and(|it| it.spent / times > it.saved.saturating_add(allowance))
    }
}

/// The context of calls beyond the most that are told apart. No merging happens in them.
const UNNUMBERED: u32 = u32::MAX;

impl JoinCache {
    /// Numbers the chain of calls that a call from here makes.
    pub(crate) fn context(&mut self, path: &Path, callee: FunctionId) -> u32 {
        let at = path.state.at();
        let (call, next) =
            ((path.state.frame().context, at.node, at.instr, callee), self.contexts.len() as u32 + 1);
        if self.contexts.len() < MOST_CALL_CHAINS {
            return *self.contexts.entry(call).or_insert(next);
        }
        self.contexts.get(&call).copied().unwrap_or(UNNUMBERED)
    }

    /// Drops the largest trees until half of the room is free.
    fn evict(&mut self) {
        if self.words <= MOST_JOIN_WORDS {
            return;
        }
        let mut sizes: Vec<_> = self.places.iter().map(|(&name, place)| (place.trie.words, name)).collect();
        sizes.sort_unstable();
        while self.words > MOST_JOIN_WORDS / 2
            && let Some((words, name)) = sizes.pop()
        {
            self.places.remove(&name);
            self.words -= words;
        }
    }
}

fn join_of(path: &Path) -> (u32, NodeId) {
    (path.state.frame().context, path.state.at().node)
}
