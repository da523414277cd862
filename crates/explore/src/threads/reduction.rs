//! Partial-order reduction, with a stubborn set that is worked out after the fact.
//!
//! Once one side has been explored, all that each thread may touch from here on is known. A set of threads is enough
//! if no other thread may ever touch what their next steps do: whatever the others do first, they could do afterwards.

use indexmap::IndexSet;
use pathfold_exec::{Path, Touch};
use pathfold_state::{ObjectId, Thread};
use rustc_hash::FxBuildHasher;

use super::crossing::Crossing;
use super::futures::{Future, Futures};

impl Crossing {
    /// A side that the seed's set has, and that has not been explored.
    pub(super) fn next_needed(&self, path: &Path, futures: &Futures, seed: usize) -> Option<usize> {
        let (Future::Known(sets), threads) = (&self.future, &path.state.roster().threads) else {
            return None;
        };
        let (mut members, mut next) = (IndexSet::<usize, FxBuildHasher>::default(), 0);
        members.insert(self.sides[seed].candidate.thread);
        while let Some(&member) = members.get_index(next) {
            next += 1;
            let (own, awaited) = (&threads[member], threads[member].wait().and_then(Touch::awaited));
            let side =
                self.sides.iter().position(|it| it.candidate.thread == member && it.omission.is_none());
            let touches = match side.map(|it| self.stand_in(it)) {
                Some(side) if !self.sides[side].is_taken => return Some(side),
                Some(side) => futures.touches(self.sides[side].footprint),
                None => {
                    // It stays blocked as long as any of these does not move.
                    let blockers = || {
                        own.wait()
                            .and_then(|it| path.awaited_by(member, it))
                            .into_iter()
                            .chain(path.later_joins(member))
                    };
                    if let Some(blocker) =
                        blockers().find(|it| members.contains(it)).or_else(|| blockers().next())
                    {
                        members.insert(blocker);
                        continue;
                    }
                    awaited.as_slice()
                }
            };
            let interferes = |theirs: &[Touch]| touches.iter().any(|it| conflicts(it, own, theirs));
            for (other, thread) in threads.iter().enumerate().filter(|it| !it.1.has_ended()) {
                let mut first = thread.wait().into_iter().flat_map(Touch::intended);
                if !members.contains(&other)
                    && (first.any(|it| interferes(&[it])) || interferes(futures.touches(sets[other])))
                {
                    members.insert(other);
                }
            }
        }
        None
    }
}

/// What another thread does only under a lock that the member holds, it cannot do before the member has moved.
fn conflicts(touch: &Touch, member: &Thread, theirs: &[Touch]) -> bool {
    let is_held =
        |guard: (ObjectId, u64)| member.held.iter().any(|it| (it.lock.object, it.lock.offset) == guard);
    let later = &theirs[theirs.partition_point(|it| it.object < touch.object)..];
    later.iter().take_while(|it| it.object == touch.object).any(|it| {
        (touch.writes || it.writes)
            && touch.start < it.end
            && it.start < touch.end
            && !it.guard.is_some_and(is_held)
    })
}
