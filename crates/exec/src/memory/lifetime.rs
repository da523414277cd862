//! The beginning and the end of objects on the stack and on the heap.

use pathfold_ir::{Slot, SlotId, Span, Storage};
use pathfold_state::cell::{Cell, Content, NEWEST_OBJECT};
use pathfold_state::{
    Byte, Header, Life, Manner, ObjectId, Origin, Pointer, PointerKind, Reach, Value, Word,
};
use pathfold_wire::Kind;

use crate::{Area, FirstUse, Machine, Notice, Step};

const MOST_OBJECTS: usize = 1 << 21;

impl<'p> Machine<'_, 'p> {
    pub fn create_variable(&mut self, slot: SlotId, size: Word) -> Step<Pointer> {
        let slot = &self.state.frame().body.slots[slot];
        if self.has_variable_size(slot) {
            self.check_length(slot, size)?;
            self.grow_stack(slot.name.as_deref(), size)?;
        } else {
            self.check_room_for_variable(slot)?;
        }
        self.make_room()?;
        if !self.checks(Kind::UninitializedRead) {
            self.begin_attempt();
        }
        let pointer = self.create_on_stack(Some(slot), slot.span, size);
        if slot.name.is_some() {
            self.fill_with_uninitialised_inputs(pointer.object)?;
        }
        Ok(pointer)
    }

    fn has_variable_size(&self, slot: &Slot) -> bool {
        self.program.types.size(slot.ty).is_none()
    }

    /// C17 6.7.6.2: the length of an array is positive. A negative one arrives here as a huge size.
    fn check_length(&mut self, slot: &Slot, size: Word) -> Step {
        let name = slot.name.as_deref().unwrap_or_default();
        self.check(Kind::OutOfBounds, self.below(Word::size(i64::MAX as u64), size), |_, _| {
            format!("the array {name} has a negative length")
        })?;
        if self.checks(Kind::OutOfBounds) && self.settings.is_pedantic {
            // Compiled code goes on with an empty array, and may then meet a worse fault.
            self.check_and_go_on(Kind::OutOfBounds, self.is(size, 0), self.caret(), &|_, _| {
                format!("the array {name} has the length 0, but an array needs at least one element").into()
            })?;
        }
        Ok(())
    }

    /// An object that lasts until the current function returns.
    pub fn alloca(&mut self, size: Word) -> Step<Pointer> {
        self.grow_stack(None, size)?;
        self.make_room()?;
        let pointer = self.create_on_stack(None, self.span(), size);
        self.fill_with_uninitialised_inputs(pointer.object)?;
        Ok(pointer)
    }

    pub(crate) fn create_with_bytes(&mut self, span: Span, bytes: &[Byte]) -> Pointer {
        let pointer = self.create_on_stack(None, span, Word::size(bytes.len() as u64));
        self.set_bytes(&Area::start_of(pointer.object), 0, bytes.iter().copied());
        pointer
    }

    fn create_on_stack(&mut self, slot: Option<&'p Slot>, span: Span, size: Word) -> Pointer {
        let origin = Origin::Stack { slot, span, depth: self.state.at().depth, older: self.newest_object() };
        let pointer = Pointer::to(self.state.add_object(origin, Header::new(size, Byte::Unset)));
        self.state.set(NEWEST_OBJECT, Some(pointer.object));
        pointer
    }

    pub fn make_room(&mut self) -> Step {
        if self.state.objects().len() >= MOST_OBJECTS {
            return self.limit(&format!("a path makes more than {MOST_OBJECTS} objects"));
        }
        Ok(())
    }

    fn newest_object(&self) -> ObjectId {
        self.state.peek(NEWEST_OBJECT).unwrap_or(ObjectId::NULL)
    }

    pub(crate) fn destroy_variable(&mut self, slot: SlotId) {
        let frame = *self.state.frame();
        let Value::Pointer(Pointer { object, .. }) = self.state.slot(frame.slot(slot)) else { return };
        for (other, about) in frame.body.slots.iter() {
            let value = self.state.peek_slot(frame.slot(other));
            if !matches!(value, Value::Pointer(pointer) if pointer.object == object) {
                continue;
            }
            if about.storage == Storage::Value && (about.name.is_some() || Some(other) == frame.body.result) {
                self.state.note_kept(value);
            } else {
                self.state.set_slot(frame.slot(other), Value::Unset);
            }
        }
        self.end_stack_object(object);
        let mut newest = self.newest_object();
        while let Origin::Stack { older, .. } = self.state[newest].origin
            && self.state[newest].header.life != Life::Alive
        {
            newest = older;
        }
        self.state.set(NEWEST_OBJECT, Some(newest));
        if self.has_variable_size(&frame.body.slots[slot]) {
            self.shrink_stack(&self.variable_sizes());
        }
        self.state.drop_forgotten_objects();
    }

    /// The sizes of the frame's live objects that its fixed size leaves out.
    fn variable_sizes(&self) -> Vec<Word> {
        let (mut sizes, mut object) = (Vec::new(), &self.state[self.newest_object()]);
        while let Origin::Stack { slot, older, .. } = object.origin {
            if object.is_alive() && slot.is_none_or(|slot| self.has_variable_size(slot)) {
                sizes.push(object.header.size);
            }
            object = &self.state[older];
        }
        sizes
    }

    pub(crate) fn end_frame_objects(&mut self) {
        self.end_objects_at(self.state.at().depth);
    }

    #[inline]
    pub(crate) fn end_objects_at(&mut self, depth: u32) {
        let mut object = self.state.peek(NEWEST_OBJECT.at_depth(depth)).unwrap_or(ObjectId::NULL);
        while let Origin::Stack { older, .. } = self.state[object].origin {
            self.end_stack_object(object);
            object = older;
        }
    }

    fn end_stack_object(&mut self, id: ObjectId) {
        let object = &self.state[id];
        if object.header.life == Life::Alive {
            let life =
                if object.may_be_pointed_to() { Life::OutOfScope(self.span()) } else { Life::Forgotten };
            if self.state.has_threads() {
                self.end_in_thread(id);
            }
            self.state.end_object(id, life);
        }
    }

    /// One in which the library keeps its state. It is zeroed, and never leaks.
    pub fn library_object(&mut self, name: &'static str, size: Word) -> Step<ObjectId> {
        self.make_room()?;
        Ok(self.state.add_object(Origin::Library(name), Header::new(size, Byte::Known(0))))
    }

    /// Adds such an object to a list, whose links are the first 8 bytes of its objects.
    pub fn link(&mut self, list: Cell<Option<ObjectId>>, item: ObjectId) {
        let rest = self.state.get(list).into_value();
        self.write_at(item, 0, 8, rest);
        self.state.set(list, Some(item));
    }

    /// A heap block, zeroed or uninitialised.
    pub fn allocate(&mut self, size: Word, is_zeroed: bool) -> Step<Pointer> {
        self.make_room()?;
        let fill = if is_zeroed { Byte::Known(0) } else { Byte::Unset };
        let object = self.path.state.add_object(Origin::Heap(self.caret()), Header::new(size, fill));

        if !is_zeroed {
            self.fill_with_uninitialised_inputs(object)?;
        }
        Ok(Pointer::to(object))
    }

    /// The block that may be freed through this address, or nothing for null.
    pub fn block_to_free(&mut self, address: Value) -> Step<Option<ObjectId>> {
        let pointer = match self.use_pointer_if(Word::TRUE, address, FirstUse::Access, &|_| None)? {
            Value::Pointer(pointer) => pointer,
            address => {
                let address = self.use_value(address, 64)?;
                let is_null = self.is(address, 0);
                if self.outcome(&[("null", is_null), ("not null", self.not(is_null))])? == 0 {
                    return Ok(None);
                }
                self.pointer_at_address(address)?.unwrap_or(Pointer::to(ObjectId::NULL))
            }
        };
        self.notice(Notice::Access(pointer, Word::size(0)));
        let life = self.state.header(pointer.object).life;
        let is_block = match &self.state[pointer.object].origin {
            Origin::Heap(_) => true,
            Origin::Input(lazy) if matches!(lazy.kind, PointerKind::Plain | PointerKind::Link) => true,
            Origin::Input(lazy) => {
                let message = format!("frees {}, which belongs to the system, not to malloc", lazy.name);
                self.check(Kind::InvalidFree, Word::TRUE, |_, _| message.clone())?;
                false
            }
            _ => false,
        };
        let is_start = self.and(Word::truth(is_block), self.is(self.offset_of(pointer), 0));
        self.check(Kind::InvalidFree, self.not(is_start), |path, example| {
            path.explain_invalid_free(example, pointer)
        })?;
        if life != Life::Alive {
            self.note_late_access(pointer.object);
        }
        self.check(Kind::DoubleFree, Word::truth(life != Life::Alive), |path, _| {
            path.explain_double_free(pointer.object)
        })?;
        self.touch(pointer.object, Reach::of(0..u64::MAX), Manner::Free)?;
        Ok(Some(pointer.object))
    }

    pub fn free(&mut self, block: ObjectId) {
        self.path.state.end_object(block, Life::Freed(self.span()));
    }
}
