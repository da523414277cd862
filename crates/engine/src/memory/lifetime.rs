//! The beginning and the end of objects on the stack and on the heap.

use pathfold_ir::{Slot, SlotId, Span, Storage};
use pathfold_wire::Kind;

use super::Area;
use crate::inputs::FirstUse;
use crate::machine::{Machine, Step};
use crate::state::{Header, Life, ObjectId, Origin};
use crate::value::{Byte, Pointer, Value, Word};

const MOST_OBJECTS: usize = 1 << 21;

impl<'p> Machine<'p> {
    pub(crate) fn create_variable(&mut self, slot: SlotId, size: Word) -> Step<Pointer> {
        let slot = &self.state.frame().body.slots[slot];
        // C17 6.7.6.2: the length of an array is positive. A negative one arrives here as a huge size.
        self.check(Kind::OutOfBounds, self.below(Word::size(i64::MAX as u64), size), |_, _| {
            format!("the array {} has a negative length", slot.name.as_deref().unwrap_or_default())
        })?;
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

    /// An object that lasts until the current function returns.
    pub(crate) fn alloca(&mut self, size: Word) -> Step<Pointer> {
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
        let origin = Origin::Stack { slot, span, depth: self.state.at.depth, older: self.newest_object() };
        let pointer = Pointer::to(self.state.add_object(origin, Header::new(size, Byte::Unset)));
        self.state.set_slot(self.state.frame().newest_object(), pointer.into());
        pointer
    }

    pub(crate) fn make_room(&mut self) -> Step {
        if self.state.objects.len() >= MOST_OBJECTS {
            return self.limit(&format!("a path makes more than {MOST_OBJECTS} objects"));
        }
        Ok(())
    }

    fn newest_object(&self) -> ObjectId {
        match self.state.peek_slot(self.state.frame().newest_object()) {
            Value::Pointer(pointer) => pointer.object,
            _ => ObjectId::NULL,
        }
    }

    /// Notes that a pointer is kept where it may outlive its object.
    #[inline]
    pub(crate) fn note_kept(&mut self, value: Value) {
        if let Value::Pointer(pointer) = value
            && let Some(object) = self.state.objects.get_mut(pointer.object)
        {
            object.may_be_pointed_to = true;
        }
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
                self.note_kept(value);
            } else {
                self.state.set_slot(frame.slot(other), Value::Unset);
            }
        }
        self.end_stack_object(object);
        let mut newest = self.newest_object();
        while let Origin::Stack { older, .. } = self.state.objects[newest].origin
            && self.state.objects[newest].header.life != Life::Alive
        {
            newest = older;
        }
        self.state.set_slot(frame.newest_object(), Pointer::to(newest).into());
        self.state.drop_forgotten_objects();
    }

    pub(crate) fn end_frame_objects(&mut self) {
        let mut object = self.newest_object();
        while let Origin::Stack { older, .. } = self.state.objects[object].origin {
            self.end_stack_object(object);
            object = older;
        }
    }

    fn end_stack_object(&mut self, id: ObjectId) {
        let object = &self.state.objects[id];
        if object.header.life == Life::Alive {
            let life = if object.may_be_pointed_to { Life::OutOfScope(self.span()) } else { Life::Forgotten };
            self.state.end_object(id, life);
        }
    }

    /// A heap block, zeroed or uninitialised.
    pub(crate) fn allocate(&mut self, size: Word, is_zeroed: bool) -> Step<Pointer> {
        self.make_room()?;
        if self.program.functions[self.entry].name != "main" {
            self.ledger.assume("leaks are looked for only when main returns");
        }
        let fill = if is_zeroed { Byte::Known(0) } else { Byte::Unset };
        let object = self.state.add_object(Origin::Heap(self.caret()), Header::new(size, fill));
        self.state.at.live_blocks += 1;
        if !is_zeroed {
            self.fill_with_uninitialised_inputs(object)?;
        }
        Ok(Pointer::to(object))
    }

    /// The block that may be freed through this address, or nothing for null.
    pub(crate) fn block_to_free(&mut self, address: Value) -> Step<Option<ObjectId>> {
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
        let life = self.state.header(pointer.object).life;
        let is_block =
            matches!(self.state.objects[pointer.object].origin, Origin::Heap(_) | Origin::Input(_));
        let is_start = self.and(Word::truth(is_block), self.is(self.offset_of(pointer), 0));
        self.check(Kind::InvalidFree, self.not(is_start), |machine, example| {
            machine.explain_invalid_free(example, pointer)
        })?;
        self.check(Kind::DoubleFree, Word::truth(life != Life::Alive), |machine, _| {
            machine.explain_double_free(pointer.object)
        })?;
        Ok(Some(pointer.object))
    }

    pub(crate) fn free(&mut self, block: ObjectId) {
        self.state.at.live_blocks -= u32::from(self.state.objects[block].is_live_block());
        self.state.end_object(block, Life::Freed(self.span()));
    }
}
