//! Joining several threads in a row. Whoever does that cannot tell in which order they end, nor which is which.

use pathfold_state::{Accessor, Fate, Gate, Manner, ObjectId, Reach, Thread, Wait};

use super::deed::nowhere;
use super::look::Look;
use super::{Contested, Role, Touch};
use crate::{Machine, Path, Step};

/// From one join to the next, a loop takes a dozen operations, or some more if it prints or tests the result.
const LONGEST_GAP: u32 = 64;

impl Machine<'_, '_> {
    /// If the current thread has just come to wait for another, notes which it will join after that.
    pub(super) fn foresee_joins(&mut self) -> Step {
        let (running, thread, at) = (self.state.running(), self.state.thread(), self.caret());
        let is_new = matches!(thread.wait(), Some(Wait::Join { takes_result: false, .. }))
            && thread.awaited.is_empty();
        if !is_new
            || !self.options().reduction
            || self.given.is_some()
            || self.is_alone()
            || self.is_contested(Contested::Join(at))
        {
            return Ok(());
        }
        // Each look would find the same, and the joins that are left will take no time.
        let has_ended = |it: &Thread| it.has_ended() || it.fate != Fate::Joinable;
        if self
            .state
            .roster()
            .threads
            .iter()
            .enumerate()
            .all(|(number, it)| number == running || has_ended(it))
        {
            return Ok(());
        }
        let (awaited, touches) = self.look_at(running, |look| look.follow_joins())?;
        if awaited.len() > 1 {
            self.state.thread_mut(running).awaited = awaited;
            for Touch { object, start, end, .. } in touches {
                self.trace_range(Role::Done, object, start..end, object == ObjectId::NULL);
                self.check_races(object, Reach::of(start..end), Manner::Foreseen)?;
                self.leave_unordered(
                    Accessor { object, at, manner: Manner::Foreseen },
                    Reach::of(start..end),
                );
            }
        }
        Ok(())
    }
}

impl Path<'_> {
    /// Some awaited thread may never end, so it matters how far its joiner gets. Gives whether there is a joiner.
    pub fn distrust_joins(&mut self) -> bool {
        let joiners = self.state.roster().threads.iter().filter(|it| !it.awaited.is_empty());
        let foreseen =
            joiners.filter_map(|it| it.unordered.all().iter().find(|it| it.0.manner == Manner::Foreseen));
        let places: Vec<_> = foreseen.map(|it| it.0.at).collect();
        places.iter().for_each(|&at| self.contest(Contested::Join(at)));
        !places.is_empty()
    }

    /// One that the thread joins after the next, and that has not ended.
    pub fn later_joins(&self, thread: usize) -> impl Iterator<Item = usize> {
        let threads = &self.state.roster().threads;
        threads[thread].awaited.iter().copied().filter(|&it| !threads[it].has_ended())
    }

    pub(super) fn waits_for_later_join(&self, thread: usize) -> bool {
        self.later_joins(thread).next().is_some()
    }
}

impl Look<'_, '_> {
    /// Gives the threads, and what is touched up to the last of them.
    fn follow_joins(&mut self) -> Step<(Vec<usize>, Vec<Touch>)> {
        let (mut awaited, mut touches, mut gap) = (Vec::new(), Vec::new(), 0);
        let objects = self.path.state.objects().len() as u32;
        while let Some(pause) = self.path.state.thread().pause.filter(|_| gap < LONGEST_GAP) {
            match pause.wait {
                Wait::Join { thread, takes_result: false }
                    if self.path.state.roster().threads[thread].fate == Fate::Joinable =>
                {
                    let done = self
                        .path
                        .threading
                        .footprint
                        .drain(..)
                        .filter(|it| it.0 != Role::Ordered && it.1.object.0 < objects);
                    touches.extend(done.map(|it| it.1));
                    awaited.push(thread);
                    gap = 0;
                }
                _ if pause.gate == Gate::Synchronising => break,
                _ => gap += 1,
            }
            let is_seen = |path: &Path, &(role, it): &(Role, Touch)| {
                role == Role::Done
                    && it.writes
                    && if it.object == ObjectId::NULL {
                        it.start < nowhere::HANDLES
                    } else {
                        path.is_shared(it.object)
                    }
            };
            if !self.advance()? || self.path.threading.footprint.iter().any(|it| is_seen(self.path, it)) {
                break;
            }
        }
        Ok((awaited, touches))
    }
}
