//! What the futures of the open joins have read (the RWset idea). These sets survive backtracking.

use crate::{Epoch, ObjectId, State, Tracked, Value};

/// A part of the state that can be read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Location {
    Slot(u32),
    Header(ObjectId),
    Byte(ObjectId, u64),
    /// Every byte of an object.
    Contents(ObjectId),
    /// Which objects have numeric addresses.
    Addresses,
    /// Which heap blocks are alive, and which pointers lead to them.
    Heap,
}

#[derive(Default)]
pub(crate) struct Reads {
    /// Each with the time of the write that it saw. The newest join's reads are last.
    locations: Vec<(Location, Epoch)>,
    newest: Open,
    older: Vec<Open>,
    opened: u32,
}

#[derive(Clone, Copy, Default)]
struct Open {
    epoch: Epoch,
    serial: u32,
    first: usize,
    /// The number of locations at which to remove duplicates again.
    compact_at: usize,
}

impl State<'_> {
    /// Starts to collect the reads of what was there before this time.
    pub fn open_reads(&mut self, epoch: Epoch) {
        self.reads.open(epoch);
    }

    /// Ends the newest collection, and gives its reads in order. Those that are older than the one before it count
    /// for that one too.
    pub fn close_reads(&mut self) -> Vec<Location> {
        self.reads.close()
    }
}

impl Reads {
    /// Whether something from that time belongs to the state at an open join.
    #[inline]
    pub(crate) fn is_older(&self, written: Epoch) -> bool {
        written < self.newest.epoch
    }

    /// Whether a read has yet to be noted.
    #[inline]
    pub(crate) fn is_news(&self, written: Epoch, seen_by: u32) -> bool {
        self.is_older(written) && seen_by != self.newest.serial
    }

    #[inline]
    pub(crate) fn note(&mut self, location: Location, written: Epoch, seen_by: &mut u32) {
        if self.is_news(written, *seen_by) {
            *seen_by = self.newest.serial;
            self.push(location, written);
        }
    }

    #[inline(always)]
    pub(crate) fn note_slot(&mut self, index: usize, slot: &mut Tracked<Value>) {
        if self.is_news(slot.written, slot.seen_by) {
            self.push_slot(index, slot);
        }
    }

    #[cold]
    #[inline(never)]
    fn push_slot(&mut self, index: usize, slot: &mut Tracked<Value>) {
        self.note(Location::Slot(index as u32), slot.written, &mut slot.seen_by);
    }

    fn open(&mut self, epoch: Epoch) {
        self.opened += 1;
        let first = self.locations.len();
        let open = Open { epoch, serial: self.opened, first, compact_at: first + 64 };
        self.older.push(std::mem::replace(&mut self.newest, open));
    }

    fn close(&mut self) -> Vec<Location> {
        self.compact();
        let own = self.locations.split_off(self.newest.first);
        self.newest = self.older.pop().unwrap_or_default();
        for &(location, written) in &own {
            if self.is_older(written) {
                self.push(location, written);
            }
        }
        own.into_iter().map(|(location, _)| location).collect()
    }

    #[inline(never)]
    fn push(&mut self, location: Location, written: Epoch) {
        self.locations.push((location, written));
        if self.locations.len() > self.newest.compact_at {
            self.compact();
        }
    }

    fn compact(&mut self) {
        let mut own = self.locations.split_off(self.newest.first);
        own.sort();
        own.dedup_by_key(|(location, _)| *location);
        self.newest.compact_at = self.newest.first + 64 + 3 * own.len();
        self.locations.append(&mut own);
    }
}
