//! Sets of what threads touch. Equal sets are one, so a state's future costs a word for each thread.

use indexmap::IndexSet;
use pathfold_exec::{Path, Touch};
use pathfold_state::ObjectId;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::key::Naming;

pub(super) type SetId = u32;
pub(super) type FutureId = u32;

pub(super) const NOTHING: SetId = 0;
pub(super) const UNKNOWN: FutureId = u32::MAX;

/// Past so many ranges of one object, a set has all that lies between them too.
const MOST_RANGES: usize = 32;
const WORDS_PER_ENTRY: usize = 10;

pub(super) enum Future {
    /// By thread.
    Known(Vec<SetId>),
    Unknown,
}

pub(super) struct Futures {
    /// Each is sorted.
    sets: IndexSet<Box<[Touch]>, FxBuildHasher>,
    /// One more than the highest object in each.
    ceilings: Vec<u32>,
    /// Only looked up, so it steers nothing.
    unions: FxHashMap<(SetId, SetId), SetId>,
    /// Those of finished states, in the names of their keys.
    futures: IndexSet<Box<[SetId]>, FxBuildHasher>,
    words: usize,
    buffer: Vec<Touch>,
}

impl Default for Futures {
    fn default() -> Self {
        let (unions, futures, words, buffer) = Default::default();
        Self {
            sets: IndexSet::from_iter([Box::default()]),
            ceilings: vec![0],
            unions,
            futures,
            words,
            buffer,
        }
    }
}

impl Futures {
    pub(super) fn words(&self) -> usize {
        self.words + 4 * self.unions.len()
    }

    pub(super) fn touches(&self, set: SetId) -> &[Touch] {
        &self.sets[set as usize]
    }

    pub(super) fn set(&mut self, touches: impl Iterator<Item = Touch>) -> SetId {
        self.buffer.clear();
        self.buffer.extend(touches);
        self.intern()
    }

    fn intern(&mut self) -> SetId {
        let touches = &mut self.buffer;
        touches.sort_unstable();
        coalesce(touches, 0);
        if touches.chunk_by(are_of_a_kind).any(|it| it.len() > MOST_RANGES) {
            coalesce(touches, u64::MAX);
        }
        if let Some(known) = self.sets.get_index_of(&touches[..]) {
            return known as SetId;
        }
        let objects = touches.iter().flat_map(|it| it.guard.map(|it| it.0).into_iter().chain([it.object]));
        self.ceilings.push(objects.map(|it| it.0 + 1).max().unwrap_or_default());
        self.words += WORDS_PER_ENTRY + 12 * touches.len();
        self.sets.insert_full(touches[..].into()).0 as SetId
    }

    pub(super) fn union(&mut self, one: SetId, other: SetId) -> SetId {
        let pair = (one.min(other), one.max(other));
        if pair.0 == NOTHING || one == other {
            return pair.1;
        } else if let Some(&known) = self.unions.get(&pair) {
            return known;
        }
        self.buffer.clear();
        self.buffer.extend(self.sets[one as usize].iter().chain(&self.sets[other as usize]));
        let union = self.intern();
        self.unions.insert(pair, union);
        union
    }

    /// Without the objects from this one on, which did not exist yet.
    pub(super) fn before(&mut self, set: SetId, objects: u32) -> SetId {
        self.rename(set, objects, |_| None)
    }

    /// The objects from `first` on get other ids, or are left out.
    fn rename(&mut self, set: SetId, first: u32, new: impl Fn(ObjectId) -> Option<ObjectId>) -> SetId {
        if self.ceilings[set as usize] <= first {
            return set;
        }
        let new = |object: ObjectId| if object.0 < first { Some(object) } else { new(object) };
        let renamed = |it: &Touch| {
            let guard = it.guard.and_then(|(object, offset)| Some((new(object)?, offset)));
            Some(Touch { object: new(it.object)?, guard, ..*it })
        };
        self.buffer.clear();
        self.buffer.extend(self.sets[set as usize].iter().filter_map(renamed));
        self.intern()
    }

    /// The future of the current state, for a state of its cycles that has this naming.
    pub(super) fn remember(&mut self, future: &Future, naming: &Naming, path: &Path) -> FutureId {
        let (fixed, objects) = (path.fixed_objects(), path.state.objects().len() as u32);
        let sets = match future {
            Future::Known(sets)
                if naming.threads.iter().all(|it| usize::from(it.0) < sets.len())
                    && naming.objects.iter().all(|it| it.0 < objects) =>
            {
                sets
            }
            _ => return UNKNOWN,
        };
        let named = |object| {
            naming.objects.iter().position(|&it| it == object).map(|index| ObjectId(fixed + index as u32))
        };
        let named: Box<[_]> =
            naming.threads.iter().map(|it| self.rename(sets[usize::from(it.0)], fixed, named)).collect();
        let words = WORDS_PER_ENTRY + named.len();
        let (id, is_new) = self.futures.insert_full(named);
        self.words += if is_new { words } else { 0 };
        id as FutureId
    }

    /// A twin's future, in the names of the current state.
    pub(super) fn recall(&mut self, future: FutureId, naming: &Naming, fixed: u32) -> Future {
        if future == UNKNOWN {
            return Future::Unknown;
        }
        let mut sets =
            vec![NOTHING; naming.threads.iter().map(|it| usize::from(it.0) + 1).max().unwrap_or_default()];
        for (index, &(thread, _)) in naming.threads.iter().enumerate() {
            let set = self.futures[future as usize][index];
            sets[usize::from(thread)] =
                self.rename(set, fixed, |it| naming.objects.get((it.0 - fixed) as usize).copied());
        }
        Future::Known(sets)
    }
}

fn are_of_a_kind(one: &Touch, other: &Touch) -> bool {
    (one.object, one.writes, one.guard) == (other.object, other.writes, other.guard)
}

/// Joins the sorted ranges that are no further apart than this.
fn coalesce(touches: &mut Vec<Touch>, gap: u64) {
    touches.dedup_by(|next, last| {
        let joins = are_of_a_kind(next, last) && next.start <= last.end.saturating_add(gap);
        last.end = if joins { last.end.max(next.end) } else { last.end };
        joins
    });
}
