//! What a thread does that another may notice: as a search needs to know it, and as a watcher does.

use std::ops::Range;

use pathfold_state::{Manner, ObjectId, Reach, Spot, Wait};
use pathfold_wire::Stop;

use super::Use;
use crate::Path;

/// Bytes that a thread depends on or changes. Two threads' steps commute unless one changes what the other touches.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Touch {
    pub object: ObjectId,
    pub writes: bool,
    /// A lock without which the thread does not get to do this.
    pub guard: Option<(ObjectId, u64)>,
    pub start: u64,
    pub end: u64,
}

/// How a [`Touch`] bears on the step that notes it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Done,
    /// An earlier access becomes ordered, so that it is too late to race with it.
    Ordered,
    /// The thread's next step will do it, if it ever can.
    Intended,
}

#[derive(Clone, Copy)]
pub enum Deed {
    /// The current thread begins a turn, and that of the one before has ended in this way.
    Turn {
        from: usize,
        stop: Stop,
        is_spurious: bool,
    },
    Create(usize),
    Join(usize),
    End,
    /// It takes a lock, or one from a semaphore.
    Acquire(Spot),
    Release(Spot),
    /// It tries that in vain.
    Fail(Spot),
    /// It begins to wait on a condition variable or at a barrier, and later goes on.
    Sleep(Spot),
    Resume,
    /// It signals or broadcasts, or is the last at a barrier. A `Wake` follows for each thread that this wakes.
    Signal(Spot),
    Wake(usize),
    Access {
        object: ObjectId,
        reach: Reach,
        manner: Manner,
        is_atomic: bool,
    },
}

/// What belongs to no object has a place in the null object, after the path's cells.
pub(super) mod nowhere {
    pub(crate) const ROSTER: u64 = 1 << 10;
    /// One for each key follows, and one for each thread.
    pub(crate) const KEYS: u64 = ROSTER + 1;
    pub(crate) const HANDLES: u64 = 1 << 12;
}

impl Touch {
    /// The object's first byte stands for taking from it, and its second for giving to it.
    pub fn of(spot: Spot, how: Use, guard: Option<Spot>) -> Self {
        let (writes, bytes) = match how {
            Use::Take => (true, 0..1),
            Use::Give => (false, 1..2),
            _ => (how != Use::Shared, 0..2),
        };
        let guard = guard.map(|it| (it.object, it.offset));
        Self {
            object: spot.object,
            writes,
            guard,
            start: spot.offset + bytes.start,
            end: spot.offset + bytes.end,
        }
    }

    /// What another thread must touch to end a wait.
    pub fn awaited(wait: Wait) -> Option<Self> {
        if let Wait::Count(spot) = wait { Some(Self::of(spot, Use::Other, None)) } else { Self::first(wait) }
    }

    /// What a paused thread does first, if it may never get to. Any other step leaves its own trace.
    pub fn intended(wait: Wait) -> impl Iterator<Item = Self> {
        let mutex = if let Wait::Signal { mutex, .. } = wait { Some(mutex) } else { None };
        Self::first(wait).into_iter().chain(mutex.map(|it| Self::of(it, Use::Exclusive, Some(it))))
    }

    fn first(wait: Wait) -> Option<Self> {
        Some(match wait {
            Wait::Nothing | Wait::Slice | Wait::Yield | Wait::Use(_) => return None,
            Wait::Lock { lock, is_shared: true } => Self::of(lock, Use::Shared, None),
            Wait::Lock { lock, is_shared: false } => Self::of(lock, Use::Exclusive, Some(lock)),
            Wait::Count(spot) => Self::of(spot, Use::Take, None),
            Wait::Barrier(spot) => Self::of(spot, Use::Other, None),
            Wait::Signal { condition, mutex, is_timed } => {
                Self::of(condition, Use::Other, (!is_timed).then_some(mutex))
            }
            Wait::Join { thread, .. } => {
                let start = nowhere::HANDLES + thread as u64;
                Self { object: ObjectId::NULL, writes: true, guard: None, start, end: start + 1 }
            }
        })
    }
}

impl Path<'_> {
    pub(super) fn trace_range(&mut self, role: Role, object: ObjectId, range: Range<u64>, writes: bool) {
        let guard = self.innermost_lock().map(|it| (it.object, it.offset));
        self.trace(role, Touch { object, writes, guard, start: range.start, end: range.end });
    }

    pub(super) fn innermost_lock(&self) -> Option<Spot> {
        self.state.thread().held.iter().rfind(|it| !it.is_shared).map(|it| it.lock)
    }

    pub(super) fn trace(&mut self, role: Role, touch: Touch) {
        /// A loop seldom goes through more arrays at once.
        const RECENT: usize = 6;
        if self.given.is_some() && !self.threading.is_looking {
            return;
        }
        let goes_on = |(own, it): &&mut (Role, Touch)| {
            (*own, it.object, it.writes, it.guard) == (role, touch.object, touch.writes, touch.guard)
                && it.start <= touch.end
                && touch.start <= it.end
        };
        match self.threading.footprint.iter_mut().rev().take(RECENT).find(goes_on) {
            Some((_, it)) => (it.start, it.end) = (it.start.min(touch.start), it.end.max(touch.end)),
            None => self.threading.footprint.push((role, touch)),
        }
    }
}
