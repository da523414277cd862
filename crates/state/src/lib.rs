//! The one mutable state of a path. Internal to Pathfold: this API may change in any release.
//!
//! Every change goes through [`State`], so that it can be undone (`log`) and compared (`reads`, `key`). It holds the
//! program's variables and objects, and whatever else a path's future depends on is a [`cell`].

pub mod cell;
mod frame;
mod journal;
mod key;
mod lazy;
mod log;
mod object;
mod pages;
mod reads;
#[cfg(test)]
mod tests;
mod threads;
mod value;

use std::num::NonZeroU32;
use std::ops::Index;
use std::rc::Rc;

use pathfold_ir::{Id, NodeId, Table};

use self::cell::LIVE_BLOCKS;
pub use self::frame::Frame;
pub use self::journal::{Ask, Happening, Input, InputType, JournalEntry, Rest, Switch, Text};
pub use self::key::Key;
pub use self::lazy::{Count, Frontier, LazyPointer, Lineage, PointerKind, StatedRange};
pub use self::log::{Epoch, Log, Mark, Undo};
pub use self::object::{Alias, Arbitrary, Background, Header, Image, Layer, Life, Object, ObjectId, Origin};
pub use self::pages::PAGE;
pub use self::reads::Location;
use self::reads::Reads;
use self::threads::Shelf;
pub use self::threads::{
    Accessor, Extent, Fate, Gate, Hold, Manner, Pause, Reach, Roster, Sleep, Spot, Stack, Tally, Thread,
    Unordered, Wait,
};
pub use self::value::{
    Byte, Compound, CompoundId, Offset, Pointer, Shadowed, Value, Values, Window, WindowId, Word,
};

/// The part of the state that is so small that a [`Mark`] just copies it.
#[derive(Clone, Copy, Debug, Default)]
pub struct Registers {
    pub node: NodeId,
    /// The next instruction. The terminator comes after the last.
    pub instr: u32,
    /// Whether the step that runs this node has yet to begin.
    pub arriving: bool,
    pub depth: u32,
    /// The first slot of the current frame.
    pub base: u32,
    cells: [u32; cell::REGISTERS.len()],
}

/// A part of the state, with when it was last written and which join last saw it read.
#[derive(Clone, Copy, Debug, Default)]
struct Tracked<T> {
    content: T,
    written: Epoch,
    seen_by: u32,
}

pub struct State<'p> {
    at: Registers,
    /// Frames and slots above the current ones are left in place: a return that is undone needs them.
    frames: Vec<Tracked<Frame<'p>>>,
    slots: Vec<Tracked<Value>>,
    objects: Table<ObjectId, Object<'p>>,
    roster: Tracked<Option<Rc<Roster>>>,
    /// The thread whose frames and slots these are, and those of the others.
    running: usize,
    shelves: Vec<Shelf<'p>>,
    /// What the path has taken in and put out.
    journal: Vec<JournalEntry>,
    log: Log<'p>,
    reads: Reads,
    /// At least as many as the objects have.
    bytes: usize,
    /// Whether keys hold each object's [`Alias`].
    keeps_aliases: bool,
}

/// An object as it is, which does not count as read.
impl<'p> Index<ObjectId> for State<'p> {
    type Output = Object<'p>;

    #[inline]
    fn index(&self, id: ObjectId) -> &Object<'p> {
        &self.objects[id]
    }
}

impl Default for State<'_> {
    fn default() -> Self {
        let zero = Tracked { content: Value::Known(0), ..Tracked::default() };
        let (at, frames, objects, journal, log, reads, bytes, keeps_aliases) = Default::default();
        let (roster, running, shelves) = Default::default();
        Self {
            roster,
            running,
            shelves,
            slots: vec![zero; cell::PATH.len()],
            at,
            frames,
            objects,
            journal,
            log,
            reads,
            bytes,
            keeps_aliases,
        }
    }
}

impl<'p> State<'p> {
    #[inline(always)]
    pub fn at(&self) -> Registers {
        self.at
    }

    /// The next step starts at this instruction of the current function.
    #[inline(always)]
    pub fn move_to(&mut self, node: NodeId, instr: u32) {
        (self.at.node, self.at.instr, self.at.arriving) = (node, instr, true);
    }

    #[inline(always)]
    pub fn begin_step(&mut self) {
        self.at.arriving = false;
    }

    #[inline(always)]
    pub fn pass_instruction(&mut self) {
        self.at.instr += 1;
    }

    #[inline]
    pub fn objects(&self) -> &Table<ObjectId, Object<'p>> {
        &self.objects
    }

    pub fn journal(&self) -> &[JournalEntry] {
        &self.journal
    }

    pub fn add_to_journal(&mut self, entry: JournalEntry) {
        self.journal.push(entry);
    }

    /// What the current instruction has just added to the journal happens only on these inputs.
    pub fn guard_last_entry(&mut self, guard: Word) {
        self.journal.last_mut().into_iter().for_each(|entry| entry.guard = guard);
    }

    pub fn keep_aliases(&mut self) {
        self.keeps_aliases = true;
    }

    #[inline(always)]
    pub fn slot(&mut self, index: usize) -> Value {
        let slot = &mut self.slots[index];
        self.reads.note_slot(index, slot);
        slot.content
    }

    /// The same, if it holds a concrete number.
    #[inline(always)]
    pub fn known_slot(&mut self, index: usize) -> Option<u64> {
        let slot = &mut self.slots[index];
        self.reads.note_slot(index, slot);
        if let Value::Known(bits) = slot.content { Some(bits) } else { None }
    }

    /// Reads a slot for the engine's own purposes: the program's future does not depend on it.
    #[inline]
    pub fn peek_slot(&self, index: usize) -> Value {
        self.slots[index].content
    }

    #[inline(always)]
    pub fn set_slot(&mut self, index: usize, value: Value) {
        let slot = &mut self.slots[index];
        if self.log.wants(slot.written) {
            self.log.push_slot(index, slot);
        }
        (slot.content, slot.written) = (value, self.log.now);
    }

    /// Steps a counter. Its new value depends on the old one, so it keeps the old one's date.
    pub fn bump_slot(&mut self, index: usize, value: Value) {
        let slot = &mut self.slots[index];
        if self.log.wants(slot.written) {
            self.log.push_slot(index, slot);
        }
        slot.content = value;
    }

    #[inline]
    pub fn frame(&self) -> &Frame<'p> {
        self.frame_at(self.at.depth)
    }

    #[inline]
    pub fn frame_at(&self, depth: u32) -> &Frame<'p> {
        &self.frames[depth as usize - 1].content
    }

    /// The calls under way, outermost first.
    pub fn frames(&self) -> impl DoubleEndedIterator<Item = &Frame<'p>> + ExactSizeIterator {
        self.frames[..self.at.depth as usize].iter().map(|frame| &frame.content)
    }

    /// Where the next frame starts.
    #[inline]
    pub fn free_slot(&self) -> u32 {
        if self.at.depth == 0 { cell::PATH.len() as u32 } else { self.frame().layout[3] }
    }

    pub fn push_frame(&mut self, frame: Frame<'p>) {
        let index = self.at.depth as usize;
        let tracked = Tracked { content: frame, written: self.log.now, seen_by: 0 };
        match self.frames.get_mut(index) {
            None => self.frames.push(tracked),
            Some(old) => {
                if self.log.wants(old.written) {
                    self.log.push(old.written, Undo::Frame(index as u32, Box::new(old.content)));
                }
                *old = tracked;
            }
        }
        self.slots.resize(self.slots.len().max(frame.layout[3] as usize), Tracked::default());
        self.at.depth += 1;
        self.at.base = frame.base;
        self.move_to(frame.body.start, 0);
    }

    pub fn pop_frame(&mut self) {
        self.at.depth -= 1;
        self.at.base = self.frame().base;
    }

    /// For another entry function to begin. The objects of the calls stay.
    pub fn drop_frames(&mut self) {
        self.at.depth = 0;
    }

    pub fn add_object(&mut self, origin: Origin<'p>, header: Header) -> ObjectId {
        self.update(LIVE_BLOCKS, |count| count + u32::from(matches!(origin, Origin::Heap(_))));
        self.objects.push(Object::new(origin, header, self.log.now))
    }

    pub fn end_object(&mut self, id: ObjectId, life: Life) {
        let is_block = self[id].is_live_block();
        self.update(LIVE_BLOCKS, |count| count - u32::from(is_block));
        self.change_header(id, |header| header.life = life);
        if !self.log.wants(self.objects[id].born) {
            self.objects[id].discard_bytes();
        }
    }

    /// Notes that a pointer is kept where it may outlive its object.
    #[inline]
    pub fn note_kept(&mut self, value: Value) {
        if let Value::Pointer(pointer) = value
            && let Some(object) = self.objects.get_mut(pointer.object)
        {
            object.may_be_pointed_to = true;
        }
    }

    /// What has been written so far was there from the start.
    pub fn forget_writes(&mut self) {
        self.objects.values_mut().for_each(|object| object.was_written = false);
    }

    /// Drops the newest objects while nothing refers to them, so that concrete code runs in constant space.
    pub fn drop_forgotten_objects(&mut self) {
        while let Some(last) = self.objects.values().next_back()
            && matches!(last.header.life, Life::Forgotten)
            && !matches!(last.origin, Origin::Null)
            && !self.log.guards(last.born)
        {
            self.objects.truncate(self.objects.len() - 1);
        }
    }

    /// An object's size, life and background, which every access depends on.
    #[inline]
    pub fn header(&mut self, id: ObjectId) -> &Header {
        let object = &mut self.objects[id];
        // Dated from the object's birth: a return ends an object without having read anything.
        self.reads.note(Location::Header(id), object.born, &mut object.seen_by);
        &object.header
    }

    pub fn change_header(&mut self, id: ObjectId, change: impl FnOnce(&mut Header)) {
        let object = &mut self.objects[id];
        if self.log.wants(object.born) {
            self.log.push(object.born, Undo::Header(id, Box::new(object.header.clone())));
        }
        change(&mut object.header);
        object.may_hold_pointers |= object.header.background.layers.is_some();
        (object.was_written, object.digest) = (true, None);
    }

    #[inline]
    pub fn byte(&mut self, id: ObjectId, offset: u64) -> Byte {
        let object = &mut self.objects[id];
        if !self.reads.is_older(object.born) {
            return object.peek(offset);
        }
        let born = object.born;
        let place = object.place(offset, &mut self.bytes);
        self.reads.note(Location::Byte(id, offset), place.written.max(born), &mut place.seen_by);
        place.content
    }

    /// A concrete number, if it can be read at one stroke.
    #[inline]
    pub fn known_bytes(&self, id: ObjectId, offset: u64, size: u8) -> Option<u64> {
        let object = &self.objects[id];
        let places = object.run(offset, size.into()).filter(|_| size <= 8)?;
        places.iter().rev().try_fold(0, |high, place| match place.content {
            Byte::Known(byte) if !self.reads.is_news(place.written.max(object.born), place.seen_by) => {
                Some(high << 8 | u64::from(byte))
            }
            _ => None,
        })
    }

    pub fn set_byte(&mut self, id: ObjectId, offset: u64, byte: Byte) {
        self.set_bytes(id, offset, &[byte]);
    }

    pub fn set_bytes(&mut self, id: ObjectId, offset: u64, bytes: &[Byte]) {
        self.write(id, offset, bytes.len(), |index| bytes[index]);
        let object = &mut self.objects[id];
        object.may_hold_pointers = object.may_hold_pointers
            || bytes.iter().any(|it| matches!(it, Byte::Pointer(..) | Byte::Compound(..)));
    }

    /// The low bytes of a concrete number.
    #[inline(always)]
    pub fn set_known_bytes(&mut self, id: ObjectId, offset: u64, size: u8, bits: u64) {
        self.write(id, offset, size.into(), |index| Byte::Known((bits >> (8 * index)) as u8));
    }

    #[inline(always)]
    fn write(&mut self, id: ObjectId, start: u64, count: usize, byte: impl Fn(usize) -> Byte) {
        let object = &mut self.objects[id];
        let (born, now, mut done) = (object.born, self.log.now, 0);
        // Not looking at the old byte spares a wait for memory.
        let may_log = self.log.wants(born);
        (object.was_written, object.digest) = (object.was_written | (count > 0), None);
        while done < count {
            for place in object.places(start.wrapping_add(done as u64), count - done, &mut self.bytes) {
                if may_log && self.log.wants(place.written) {
                    let offset = start.wrapping_add(done as u64);
                    self.log.push_byte(place.written.max(born), id, offset, &place.content);
                }
                (place.content, place.written) = (byte(done), now);
                done += 1;
            }
        }
    }

    /// Keeps a number that stands for all of an object, until that changes.
    pub fn set_digest(&mut self, id: ObjectId, digest: NonZeroU32) {
        self.objects[id].digest = Some(digest);
    }

    /// All of an object's contents as they are now.
    pub fn image(&mut self, id: ObjectId) -> Rc<Image> {
        self.note_read(Location::Contents(id));
        let background = self.header(id).background.clone();
        Rc::new(Image { bytes: self.objects[id].written_bytes().collect(), background, arbitrary: None })
    }

    /// Counts a location as read now.
    pub fn note_read(&mut self, location: Location) {
        match location {
            Location::Slot(index) => _ = self.slot(index as usize),
            Location::Header(object) => _ = self.header(object),
            Location::Byte(object, offset) => _ = self.byte(object, offset),
            Location::Contents(object) => self.reads.note(location, self.objects[object].born, &mut 0),
            Location::Addresses | Location::Heap => self.reads.note(location, 0, &mut 0),
        }
    }

    /// Whether the state and its log take more than about this many bytes.
    pub fn exceeds(&mut self, most: usize) -> bool {
        let rest = self.log.length() as usize * size_of::<(Epoch, Undo)>()
            + self.objects.len() * size_of::<Object>()
            + self.slots.len() * size_of::<Tracked<Value>>()
            + self.journal.len() * 4 * size_of::<JournalEntry>();
        let exceeds = |places: usize| rest + places * size_of::<Tracked<Byte>>() > most;
        if exceeds(self.bytes) {
            self.bytes = self.objects.values().map(Object::byte_count).sum();
        }
        exceeds(self.bytes)
    }

    /// The objects made after the first `count`.
    pub fn objects_since(&self, count: u32) -> impl Iterator<Item = (ObjectId, &Object<'p>)> {
        (count as usize..self.objects.len()).map(ObjectId::new).map(|id| (id, &self.objects[id]))
    }
}
