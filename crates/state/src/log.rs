//! The undo log: Ibing's ActionLog.
//!
//! Only the first change to a place after a mark needs an entry, and a place that is younger than the newest
//! mark needs none. So code that runs between two forks logs no more than it has memory.

use std::rc::Rc;

use pathfold_ir::Id;

use crate::{Byte, Frame, Header, Location, ObjectId, Registers, Roster, State, Tracked, Value};

/// A time on the current path. Each mark begins a new one.
pub type Epoch = u32;

#[derive(Default)]
pub struct Log<'p> {
    /// Each with the time at which the old content was written.
    entries: Vec<(Epoch, Undo<'p>)>,
    pub(crate) now: Epoch,
    /// The time of the newest mark that can still be returned to.
    floor: Epoch,
    is_verbose: bool,
}

/// What a place held before.
pub enum Undo<'p> {
    Slot(u32, Value),
    Byte(ObjectId, u64, Byte),
    Header(ObjectId, Box<Header>),
    Frame(u32, Box<Frame<'p>>),
    Roster(Option<Rc<Roster>>),
}

/// A state that can be returned to.
#[derive(Clone, Copy, Debug, Default)]
pub struct Mark {
    pub at: Registers,
    pub epoch: Epoch,
    outer_floor: Epoch,
    pub log: u32,
    pub objects: u32,
    pub journal: u32,
    /// The length of the path condition, which the solver holds.
    pub constraints: u32,
}

impl Undo<'_> {
    /// The slot or byte that it restores.
    pub fn location(&self) -> Option<Location> {
        match *self {
            Self::Slot(index, _) => Some(Location::Slot(index)),
            Self::Byte(object, offset, _) => Some(Location::Byte(object, offset)),
            Self::Header(..) | Self::Frame(..) | Self::Roster(_) => None,
        }
    }
}

impl Mark {
    /// Only keeps the registers.
    pub fn unrestorable(at: Registers) -> Self {
        Self { at, ..Self::default() }
    }

    pub fn is_restorable(&self) -> bool {
        self.epoch != 0
    }
}

impl<'p> Log<'p> {
    /// Whether a mark depends on what was there at this time.
    #[inline]
    pub(crate) fn guards(&self, written: Epoch) -> bool {
        written < self.floor
    }

    #[inline]
    pub(crate) fn wants(&self, written: Epoch) -> bool {
        self.guards(written) || self.is_verbose
    }

    /// Inlined, since passing an entry through memory stalls the processor.
    #[inline(always)]
    pub(crate) fn push(&mut self, written: Epoch, undo: Undo<'p>) {
        self.entries.push((written, undo));
    }

    #[cold]
    #[inline(never)]
    pub(crate) fn push_slot(&mut self, index: usize, slot: &Tracked<Value>) {
        self.push(slot.written, Undo::Slot(index as u32, slot.content));
    }

    #[cold]
    #[inline(never)]
    pub(crate) fn push_byte(&mut self, written: Epoch, object: ObjectId, offset: u64, old: &Byte) {
        self.push(written, Undo::Byte(object, offset, *old));
    }

    pub fn length(&self) -> u32 {
        self.entries.len() as u32
    }

    pub fn since(&self, position: u32) -> impl DoubleEndedIterator<Item = &Undo<'p>> {
        self.entries[position as usize..].iter().map(|(_, undo)| undo)
    }
}

impl<'p> State<'p> {
    pub fn log(&self) -> &Log<'p> {
        &self.log
    }

    /// As the paper does, for those who watch the log. Gives the setting so far.
    pub fn log_every_change(&mut self, is_wanted: bool) -> bool {
        std::mem::replace(&mut self.log.is_verbose, is_wanted)
    }

    pub fn mark(&mut self, constraints: usize) -> Mark {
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
    pub fn release(&mut self, mark: &Mark) {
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
    pub fn restore(&mut self, mark: &Mark) {
        self.objects.truncate(mark.objects as usize);
        while self.log.length() > mark.log
            && let Some((written, undo)) = self.log.entries.pop()
        {
            match undo {
                Undo::Byte(object, ..) | Undo::Header(object, _) if object.index() >= self.objects.len() => {}
                Undo::Slot(index, old) => self.slots[index as usize].reset(old, written),
                Undo::Frame(index, old) => self.frames[index as usize].reset(*old, written),
                Undo::Byte(object, offset, old) => {
                    let object = &mut self.objects[object];
                    object.place(offset, &mut self.bytes).reset(old, written);
                    object.digest = None;
                }
                Undo::Header(object, old) => {
                    let object = &mut self.objects[object];
                    (object.header, object.digest) = (*old, None);
                }
                Undo::Roster(old) => self.restore_roster(old, written),
            }
        }
        self.journal.truncate(mark.journal as usize);
        self.at = mark.at;
        (self.log.now, self.log.floor) = (mark.epoch, mark.epoch);
    }
}

impl<T> Tracked<T> {
    fn reset(&mut self, content: T, written: Epoch) {
        *self = Self { content, written, seen_by: 0 };
    }
}
