//! Locks and the other things that threads wait for.

use pathfold_ir::Span;
use pathfold_state::{Byte, Hold, Manner, Pause, Pointer, Reach, Sleep, Spot, Thread, Value, Wait, Word};

use super::{Deed, Role, Touch};
use crate::{Access, Machine, Notice, Path, Step};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Readiness {
    Ready,
    /// It goes on if its time runs out.
    Timed,
    /// It goes on if it wakes up without a signal, which nobody may count on.
    Spurious,
    Blocked,
}

/// How a call depends on an object of the thread library.
#[derive(Clone, Copy, PartialEq)]
pub enum Use {
    /// It takes or gives up a lock of which it is then the only holder.
    Exclusive,
    Shared,
    /// It waits for a semaphore, or posts one. Posts commute with both.
    Take,
    Give,
    Other,
}

impl Path<'_> {
    /// A thread that has ended is blocked.
    pub fn readiness(&self, thread: usize) -> Readiness {
        self.state.roster().threads[thread]
            .wait()
            .map_or(Readiness::Blocked, |it| self.readiness_for(thread, it))
    }

    pub(super) fn readiness_for(&self, thread: usize, wait: Wait) -> Readiness {
        let is_ready = match wait {
            Wait::Nothing | Wait::Slice | Wait::Yield | Wait::Use(_) => true,
            Wait::Lock { .. } | Wait::Join { .. } => self.awaited_by(thread, wait).is_none(),
            Wait::Count(Spot { object, offset, .. }) => {
                !self.state[object].is_alive() || self.state[object].peek(offset) != Byte::Known(0)
            }
            Wait::Signal { is_timed: true, .. } => return Readiness::Timed,
            Wait::Signal { mutex, .. } if self.holders(mutex).next().is_none() => return Readiness::Spurious,
            Wait::Signal { .. } | Wait::Barrier(_) => false,
        };
        if is_ready { Readiness::Ready } else { Readiness::Blocked }
    }

    /// A thread without whose next steps this wait cannot end.
    pub fn awaited_by(&self, waiter: usize, wait: Wait) -> Option<usize> {
        let threads = &self.state.roster().threads;
        match wait {
            Wait::Lock { lock, is_shared } => {
                let mut holders = self.holders(lock).filter(|(_, hold)| !is_shared || !hold.is_shared);
                let first = holders.next()?.0;
                Some(
                    holders
                        .map(|it| it.0)
                        .find(|&it| it == waiter || threads[it].has_ended())
                        .unwrap_or(first),
                )
            }
            Wait::Signal { mutex, is_timed: false, .. } => self.holders(mutex).next().map(|it| it.0),
            Wait::Join { thread, .. } => (!threads[thread].has_ended()).then_some(thread),
            _ => None,
        }
    }

    pub fn holders(&self, lock: Spot) -> impl Iterator<Item = (usize, Hold)> {
        let threads = self.state.roster().threads.iter().enumerate();
        threads.filter_map(move |(number, thread)| Some((number, thread.hold(lock)?)))
    }

    /// Those that wait on a condition variable, a barrier or a semaphore, and have not been woken.
    pub fn sleepers(&self, spot: Spot) -> Vec<usize> {
        let sleeps = |it: &Thread| match it.wait() {
            Some(Wait::Signal { condition: own, .. } | Wait::Barrier(own)) => own == spot,
            Some(Wait::Count(own)) => {
                own == spot && self.state[own.object].peek(own.offset) == Byte::Known(0)
            }
            _ => false,
        };
        self.state.roster().threads.iter().enumerate().filter(|it| sleeps(it.1)).map(|it| it.0).collect()
    }
}

impl Machine<'_, '_> {
    /// Where an argument points. Whether something usable lies there is for [`Self::use_spot`] to say.
    pub fn spot(&mut self, address: Value, size: u8, text: Span) -> Step<Spot> {
        let pointer =
            self.target_if(Word::TRUE, address)?.expect("an address without an object ends the path");
        let offset = match self.offset_of(pointer).known() {
            Some(offset) => offset,
            None => {
                let area =
                    self.checked_area(Word::TRUE, pointer.into(), Word::size(size.into()), Access::Read)?;
                self.pin_offset(&area.expect("an access that can't succeed ends the path"), size)?
            }
        };
        Ok(Spot { object: pointer.object, offset, size, text })
    }

    /// A call that has got to [synchronise](Self::synchronise) is about to look at the object, or change it.
    pub fn use_spot(&mut self, spot: Spot, how: Use) -> Step {
        let guard = if how == Use::Exclusive { Some(spot) } else { self.innermost_lock() };
        self.trace(Role::Done, Touch::of(spot, how, guard));
        let (start, size) = (Word::size(spot.offset), Word::size(spot.size.into()));
        let address = self.with_offset(Pointer::to(spot.object), start).into();
        self.checked_area(Word::TRUE, address, size, Access::Write)?;
        self.check_races(spot.object, Reach { guard: Word::TRUE, offset: start, length: size }, Manner::Read)
    }

    pub fn acquire(&mut self, hold: Hold) {
        let running = self.state.running();
        let held = &mut self.state.thread_mut(running).held;
        match held.iter_mut().find(|it| it.lock == hold.lock) {
            Some(known) => known.count += hold.count,
            None => held.push(hold),
        }
        self.tell(Deed::Acquire(hold.lock));
    }

    /// Gives up a lock that the thread holds, so many times.
    pub fn release(&mut self, lock: Spot, count: u32) {
        let running = self.state.running();
        self.state.thread_mut(running).held.retain_mut(|it| {
            it.count -= if it.lock == lock { count } else { 0 };
            it.count > 0
        });
        self.tell(Deed::Release(lock));
    }

    /// A sleeper goes on, as soon as it gets its mutex back if it has one.
    pub fn wake(&mut self, sleeper: usize) {
        let thread = self.state.thread_mut(sleeper);
        let wait = thread.wait_after_sleep();
        thread.sleep = thread.sleep.map(|it| Sleep { is_over: true, ..it });
        thread.pause = thread.pause.map(|it| Pause { wait, ..it });
        self.tell(Deed::Wake(sleeper));
    }

    pub fn tell(&mut self, deed: Deed) {
        self.notice(Notice::Deed(deed));
    }
}
