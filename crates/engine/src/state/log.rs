//! The undo log: Ibing's ActionLog.
//!
//! Only the first change to a place after a mark needs an entry, and a place that is younger than the newest
//! mark needs none. So code that runs between two forks logs no more than it has memory.

use pathfold_ir::Id;

use super::{Frame, Header, Location, ObjectId, Registers, State};
use crate::value::{Byte, Value};

/// A time on the current path. Each mark begins a new one.
pub(crate) type Epoch = u32;

#[derive(Default)]
pub(crate) struct Log<'p> {
    /// Each with the time at which the old content was written.
    entries: Vec<(Epoch, Undo<'p>)>,
    pub(super) now: Epoch,
    /// The time of the newest mark that can still be returned to.
    floor: Epoch,
    /// Logs every change, as the paper does, for those who watch the log.
    pub(crate) is_verbose: bool,
}

/// What a place held before.
pub(crate) enum Undo<'p> {
    Slot(u32, Value),
    Byte(ObjectId, u64, Byte),
    Header(ObjectId, Box<Header>),
    Frame(u32, Box<Frame<'p>>),
}

/// A state that can be returned to.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Mark {
    pub(crate) at: Registers,
    pub(crate) epoch: Epoch,
    outer_floor: Epoch,
    pub(crate) log: u32,
    pub(crate) objects: u32,
    pub(crate) journal: u32,
    /// The length of the path condition, which the solver holds.
    pub(crate) constraints: u32,
}

impl Undo<'_> {
    /// The slot or byte that it restores.
    pub(crate) fn location(&self) -> Option<Location> {
        match *self {
            Self::Slot(index, _) => Some(Location::Slot(index)),
            Self::Byte(object, offset, _) => Some(Location::Byte(object, offset)),
            Self::Header(..) | Self::Frame(..) => None,
        }
    }
}

impl Mark {
    /// Only keeps the registers.
    pub(crate) fn unrestorable(at: Registers) -> Self {
        Self { at, ..Self::default() }
    }
}

impl<'p> Log<'p> {
    /// Whether a mark depends on what was there at this time.
    #[inline]
    pub(super) fn guards(&self, written: Epoch) -> bool {
        written < self.floor
    }

    #[inline]
    pub(super) fn wants(&self, written: Epoch) -> bool {
        self.guards(written) || self.is_verbose
    }

    #[inline(never)]
    pub(super) fn push(&mut self, written: Epoch, undo: Undo<'p>) {
        self.entries.push((written, undo));
    }

    pub(crate) fn length(&self) -> u32 {
        self.entries.len() as u32
    }

    pub(crate) fn since(&self, position: u32) -> impl DoubleEndedIterator<Item = &Undo<'p>> {
        self.entries[position as usize..].iter().map(|(_, undo)| undo)
    }
}

impl State<'_> {
    pub(crate) fn mark(&mut self, constraints: usize) -> Mark {
        self.log.now += 1;
        Mark {
            at: self.at,
            epoch: self.log.now,
            outer_floor: std::mem::replace(&mut self.log.floor, self.log.now),
            log: self.log.length(),
            objects: self.objects.len() as u32,
            journal: self.journal.len() as u32,
            constraints: constraints as u32,
        }
    }

    /// Gives up the newest mark, and the entries that only it needed.
    pub(crate) fn release(&mut self, mark: &Mark) {
        let log = &mut self.log;
        log.floor = mark.outer_floor;
        if log.is_verbose {
            return;
        }
        let mut kept = mark.log as usize;
        for index in mark.log as usize..log.entries.len() {
            if log.guards(log.entries[index].0) {
                log.entries.swap(kept, index);
                kept += 1;
            }
        }
        log.entries.truncate(kept);
    }

    /// Undoes everything since the mark, which stays in force.
    pub(crate) fn restore(&mut self, mark: &Mark) {
        self.objects.truncate(mark.objects as usize);
        for (written, undo) in self.log.entries.drain(mark.log as usize..).rev() {
            match undo {
                Undo::Byte(object, ..) | Undo::Header(object, _) if object.index() >= self.objects.len() => {}
                Undo::Slot(index, old) => self.slots[index as usize].reset(old, written),
                Undo::Frame(index, old) => self.frames[index as usize].reset(*old, written),
                Undo::Byte(object, offset, old) => {
                    self.objects[object].cell(offset, &mut self.cells).reset(old, written)
                }
                Undo::Header(object, old) => self.objects[object].header = *old,
            }
        }
        self.journal.truncate(mark.journal as usize);
        self.at = mark.at;
        (self.log.now, self.log.floor) = (mark.epoch, mark.epoch);
    }
}

impl<T> super::Tracked<T> {
    fn reset(&mut self, content: T, written: Epoch) {
        *self = Self { content, written, seen_by: 0 };
    }
}
