//! The one mutable state. Every change goes through here, so that it can be undone and compared.

mod frame;
mod log;
mod object;
mod reads;

use std::rc::Rc;

use pathfold_ir::{Id, NodeId, Table};

pub(crate) use self::frame::Frame;
pub(crate) use self::log::{Epoch, Mark, Undo};
pub(crate) use self::object::{Background, Header, Image, Layer, Life, Object, ObjectId, Origin};
pub(crate) use self::reads::{Location, Reads};
use crate::inputs::Entry;
use crate::value::{Byte, Value};

/// The slots below those of the first frame: state that belongs to no function.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Static {
    /// Where the next object goes whose address the program looks at.
    NextAddress,
    /// Where `strtok` goes on.
    NextToken,
    /// Lists, newest first.
    Files,
    Environment,
    ExitHandlers,
    /// Objects that the library makes when they are first needed.
    Generator,
    ClassTable,
    LowerTable,
    UpperTable,
    /// A hunt's next waypoint, and the bytes that hold its bad pointer.
    Waypoint,
    Held,
    HeldSize,
}

impl Static {
    pub(crate) const ALL: &[(Self, &str)] = &[
        (Self::NextAddress, "the next free address"),
        (Self::NextToken, "the position of strtok"),
        (Self::Files, "the files"),
        (Self::Environment, "the environment"),
        (Self::ExitHandlers, "the functions given to atexit"),
        (Self::Generator, "the state of rand"),
        (Self::ClassTable, "the table of character classes"),
        (Self::LowerTable, "the table of tolower"),
        (Self::UpperTable, "the table of toupper"),
        (Self::Waypoint, "the progress along the report"),
        (Self::Held, "the place of the reported pointer"),
        (Self::HeldSize, "the extent of the reported pointer"),
    ];
    pub(crate) const COUNT: usize = Self::ALL.len();
}

/// The part of the state that is so small that a [`Mark`] just copies it.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Registers {
    pub(crate) node: NodeId,
    /// The next instruction. The terminator comes after the last.
    pub(crate) instr: u32,
    /// Whether the step that runs this node has yet to begin.
    pub(crate) arriving: bool,
    pub(crate) depth: u32,
    /// The first slot of the current frame.
    pub(crate) base: u32,
    /// The forks with several feasible sides on this path.
    pub(crate) forks: u32,
    /// Whether the iteration that has just led back to a loop's head held one.
    pub(crate) last_iteration_forked: bool,
    pub(crate) symbols: u32,
    pub(crate) live_blocks: u32,
    /// How many notes a search for a trace has taken on this path.
    pub(crate) notes: u32,
}

/// A part of the state, with when it was last written and which join last saw it read.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Tracked<T> {
    content: T,
    written: Epoch,
    seen_by: u32,
}

#[derive(Default)]
pub(crate) struct State<'p> {
    pub(crate) at: Registers,
    /// Frames and slots above the current ones are left in place: a return that is undone needs them.
    frames: Vec<Tracked<Frame<'p>>>,
    slots: Vec<Tracked<Value>>,
    pub(crate) objects: Table<ObjectId, Object<'p>>,
    /// What the path has taken in and put out.
    pub(crate) journal: Vec<Entry>,
    pub(crate) log: log::Log<'p>,
    pub(crate) reads: Reads,
    /// At least as many as the objects have.
    cells: usize,
}

impl<'p> State<'p> {
    #[inline]
    pub(crate) fn slot(&mut self, index: usize) -> Value {
        let slot = &mut self.slots[index];
        self.reads.note(Location::Slot(index as u32), slot.written, &mut slot.seen_by);
        slot.content
    }

    /// The same, if it holds a concrete number.
    #[inline(always)]
    pub(crate) fn known_slot(&mut self, index: usize) -> Option<u64> {
        let slot = &mut self.slots[index];
        self.reads.note(Location::Slot(index as u32), slot.written, &mut slot.seen_by);
        if let Value::Known(bits) = slot.content { Some(bits) } else { None }
    }

    /// Reads a slot for the engine's own purposes: the program's future does not depend on it.
    #[inline]
    pub(crate) fn peek_slot(&self, index: usize) -> Value {
        self.slots[index].content
    }

    #[inline(always)]
    pub(crate) fn set_slot(&mut self, index: usize, value: Value) {
        let slot = &mut self.slots[index];
        if self.log.wants(slot.written) {
            self.log.push(slot.written, Undo::Slot(index as u32, slot.content));
        }
        (slot.content, slot.written) = (value, self.log.now);
    }

    /// Steps a counter. Its new value depends on the old one, so it keeps the old one's date.
    pub(crate) fn bump_slot(&mut self, index: usize, value: Value) {
        let slot = &mut self.slots[index];
        if self.log.wants(slot.written) {
            self.log.push(slot.written, Undo::Slot(index as u32, slot.content));
        }
        slot.content = value;
    }

    pub(crate) fn reserve_slots(&mut self, count: usize) {
        if self.slots.len() < count {
            self.slots.resize(count, Tracked::default());
        }
    }

    #[inline]
    pub(crate) fn frame(&self) -> &Frame<'p> {
        self.frame_at(self.at.depth)
    }

    #[inline]
    pub(crate) fn frame_at(&self, depth: u32) -> &Frame<'p> {
        &self.frames[depth as usize - 1].content
    }

    /// The calls under way, outermost first.
    pub(crate) fn frames(&self) -> impl DoubleEndedIterator<Item = &Frame<'p>> + ExactSizeIterator {
        self.frames[..self.at.depth as usize].iter().map(|frame| &frame.content)
    }

    pub(crate) fn push_frame(&mut self, frame: Frame<'p>) {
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
        self.reserve_slots(frame.end());
        self.at.depth += 1;
        self.at.base = frame.base;
    }

    pub(crate) fn pop_frame(&mut self) {
        self.at.depth -= 1;
        self.at.base = self.frame().base;
    }

    pub(crate) fn add_object(&mut self, origin: Origin<'p>, header: Header) -> ObjectId {
        self.objects.push(Object::new(origin, header, self.log.now))
    }

    /// Drops the newest objects while nothing refers to them, so that concrete code runs in constant space.
    pub(crate) fn drop_forgotten_objects(&mut self) {
        while let Some(last) = self.objects.values().next_back()
            && matches!(last.header.life, Life::Forgotten)
            && !self.log.guards(last.born)
        {
            self.objects.truncate(self.objects.len() - 1);
        }
    }

    /// An object's size, life and background, which every access depends on.
    #[inline]
    pub(crate) fn header(&mut self, id: ObjectId) -> &Header {
        let object = &mut self.objects[id];
        // Dated from the object's birth: a return ends an object without having read anything.
        self.reads.note(Location::Header(id), object.born, &mut object.seen_by);
        &object.header
    }

    pub(crate) fn change_header(&mut self, id: ObjectId, change: impl FnOnce(&mut Header)) {
        let object = &mut self.objects[id];
        if self.log.wants(object.born) {
            self.log.push(object.born, Undo::Header(id, Box::new(object.header.clone())));
        }
        change(&mut object.header);
    }

    #[inline]
    pub(crate) fn byte(&mut self, id: ObjectId, offset: u64) -> Byte {
        let object = &mut self.objects[id];
        if !self.reads.is_older(object.born) {
            return object.peek(offset);
        }
        let born = object.born;
        let cell = object.cell(offset, &mut self.cells);
        self.reads.note(Location::Byte(id, offset), cell.written.max(born), &mut cell.seen_by);
        cell.content
    }

    /// A concrete number, if it can be read at one stroke.
    #[inline]
    pub(crate) fn known_bytes(&self, id: ObjectId, offset: u64, size: u8) -> Option<u64> {
        let object = &self.objects[id];
        let cells = object.cells(offset, size).filter(|_| size <= 8)?;
        cells.iter().rev().try_fold(0, |high, cell| match cell.content {
            Byte::Known(byte) if !self.reads.is_news(cell.written.max(object.born), cell.seen_by) => {
                Some(high << 8 | u64::from(byte))
            }
            _ => None,
        })
    }

    #[inline]
    pub(crate) fn set_byte(&mut self, id: ObjectId, offset: u64, byte: Byte) {
        let object = &mut self.objects[id];
        let born = object.born;
        let cell = object.cell(offset, &mut self.cells);
        let written = cell.written.max(born);
        if self.log.wants(written) {
            self.log.push(written, Undo::Byte(id, offset, cell.content));
        }
        (cell.content, cell.written) = (byte, self.log.now);
        if matches!(byte, Byte::Pointer(..) | Byte::Rare(..)) {
            object.may_hold_pointers = true;
        }
    }

    /// All of an object's contents as they are now.
    pub(crate) fn image(&mut self, id: ObjectId) -> Rc<Image> {
        self.note_read(Location::Contents(id));
        let background = self.header(id).background.clone();
        Rc::new(Image { bytes: self.objects[id].written_bytes().collect(), background })
    }

    /// Counts a location as read now.
    pub(crate) fn note_read(&mut self, location: Location) {
        match location {
            Location::Slot(index) => _ = self.slot(index as usize),
            Location::Header(object) => _ = self.header(object),
            Location::Byte(object, offset) => _ = self.byte(object, offset),
            Location::Contents(object) => self.reads.note(location, self.objects[object].born, &mut 0),
            Location::Addresses | Location::Heap => self.reads.note(location, 0, &mut 0),
        }
    }

    /// Whether the state and its log take more than about this many bytes.
    pub(crate) fn exceeds(&mut self, bytes: usize) -> bool {
        let rest = self.log.length() as usize * size_of::<(Epoch, Undo)>()
            + self.objects.len() * size_of::<Object>()
            + self.slots.len() * size_of::<Tracked<Value>>()
            + self.journal.len() * 4 * size_of::<Entry>();
        let exceeds = |cells: usize| rest + cells * size_of::<Tracked<Byte>>() > bytes;
        if exceeds(self.cells) {
            self.cells = self.objects.values().map(Object::cell_count).sum();
        }
        exceeds(self.cells)
    }

    /// The objects made after the first `count`.
    pub(crate) fn objects_since(&self, count: u32) -> impl Iterator<Item = (ObjectId, &Object<'p>)> {
        (count as usize..self.objects.len()).map(ObjectId::new).map(|id| (id, &self.objects[id]))
    }
}
