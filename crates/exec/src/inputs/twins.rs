//! The inputs of a comparison, in which one path runs a reference and then a submission.
//!
//! The two get the same numbers, but each has objects of its own. So a pointer input has a twin, and whichever
//! program uses its pointer first makes both objects, before it can change one.

use std::rc::Rc;

use pathfold_ir::{IntKind, Scalar, Type};
use pathfold_state::cell::IS_SUBMISSION;
use pathfold_state::{
    Ask, Byte, Compound, Happening, Input, InputType, LazyPointer, ObjectId, Origin, Pointer, Value, Word,
};
use pathfold_wire::CutReason;

use super::strings::Room;
use crate::{Machine, Path, Step};

/// Where the holder of a pointer input has the address of its twin.
const TWIN: u64 = 8;

impl Path<'_> {
    pub const OTHER_NAN: &'static str = "not supported: the sign of this NaN";

    /// Whether it is in the first program of a comparison.
    pub fn is_reference(&self) -> bool {
        self.transcript.is_some() && !self.state.peek(IS_SUBMISSION)
    }

    pub fn is_submission(&self) -> bool {
        self.transcript.is_some() && self.state.peek(IS_SUBMISSION)
    }

    /// The inputs that calls have given to the reference, and how many of them the submission has taken.
    pub fn drawn_inputs(&self) -> (Vec<Word>, usize) {
        let (mut drawn, mut taken) = (Vec::new(), 0);
        for entry in self.state.journal() {
            match &entry.what {
                Happening::Input(input) if is_drawn(&input.source) => drawn.push(input.value),
                Happening::Hidden(input) if input.is_usual => taken += 1,
                _ => {}
            }
        }
        (drawn, taken)
    }
}

fn is_drawn(source: &str) -> bool {
    !matches!(source, "parameter" | "global" | "uninitialized" | "the compiler" | pathfold_wire::Input::ALIAS)
}

impl Machine<'_, '_> {
    /// The sign of a NaN is not modelled. A concrete run of a comparison notes one that arithmetic has not made.
    pub fn note_other_nan(&mut self, value: Value, ty: Scalar) -> Step {
        let is_nan = match (value, ty.bits()) {
            _ if self.transcript.is_none() || self.given.is_none() => false,
            (Value::Known(bits), 32) => f32::from_bits(bits as u32).is_nan(),
            (Value::Known(bits), 64) => f64::from_bits(bits).is_nan(),
            _ => false,
        };
        if is_nan { self.note_cut(CutReason::Unsupported, Path::OTHER_NAN) } else { Ok(()) }
    }

    /// The submission's calls give what the reference's have given, in the same order.
    pub(super) fn drawn_again(&mut self, ask: Ask, ty: InputType) -> Option<Word> {
        if !self.is_submission() || !is_drawn(ask.source) {
            return None;
        }
        let (drawn, taken) = self.drawn_inputs();
        let (name, source) = Default::default();
        let mark = Input { name, ty, source, value: Word::FALSE, symbol: None, is_usual: true };
        self.note(Word::TRUE, Happening::Hidden(Rc::new(mark)));
        Some(self.resize(*drawn.get(taken)?, ty.scalar().bits(), false))
    }

    /// A pointer input has just been made, or found to be null.
    pub(super) fn make_twin(&mut self, holder: ObjectId, pointer: Value) {
        if let Value::Pointer(twin) = self.read_at(holder, TWIN, 8) {
            let copy = self.twin_of(pointer);
            self.write_at(twin.object, 0, 8, copy);
        }
    }

    /// The other program's copy of an input that neither has changed.
    pub fn twin_of(&mut self, value: Value) -> Value {
        if let Some((condition, then, otherwise)) = self.split(value) {
            let (then, otherwise) = (self.twin_of(then), self.twin_of(otherwise));
            return self.select(condition, then, otherwise, 64);
        }
        match value {
            Value::Pointer(pointer) => Pointer { object: self.twin_object(pointer.object), ..pointer }.into(),
            Value::Compound(id) if let Compound::Lazy(holder) = self.compound(id) => {
                let twin = self.twin_holder(holder);
                self.compound_value(Compound::Lazy(twin))
            }
            _ => value,
        }
    }

    /// Whether the holder of a parameter is the submission's.
    pub(super) fn is_twin(&mut self, holder: ObjectId) -> bool {
        self.transcript.is_some()
            && matches!(self.read_at(holder, TWIN, 8), Value::Pointer(it) if it.object < holder)
    }

    /// In a proof, arbitrary contents differ at offsets that are written differently. So the submission reads at the
    /// reference's offset where its own must equal that.
    pub(crate) fn familiar_offset(&mut self, object: ObjectId, offset: Word) -> Step<Word> {
        let others = if self.is_submission() { self.sampled_offsets(object) } else { Vec::new() };
        for &other in others.iter().rev().filter(|_| !others.contains(&offset)) {
            if !self.may(self.not(self.eq(offset, other)))? {
                return Ok(other);
            }
        }
        Ok(offset)
    }

    fn twin_holder(&mut self, holder: ObjectId) -> ObjectId {
        if let Value::Pointer(twin) = self.read_at(holder, TWIN, 8) {
            return twin.object;
        }
        let (origin, header) = (self.state[holder].origin.clone(), self.state[holder].header.clone());
        let twin = self.state.add_object(origin, header);
        let made = self.read_at(holder, 0, 8);
        let made = self.twin_of(made);
        self.write_at(twin, 0, 8, made);
        self.write_at(holder, TWIN, 8, Pointer::to(twin).into());
        self.write_at(twin, TWIN, 8, Pointer::to(holder).into());
        twin
    }

    fn twin_object(&mut self, object: ObjectId) -> ObjectId {
        if let Some(twin) = self.existing_twin(object) {
            return twin;
        }
        let (origin, header) = (self.state[object].origin.clone(), self.state[object].header.clone());
        let twin = self.state.add_object(origin, header);
        for (offset, byte) in Vec::from_iter(self.state[object].written_bytes()) {
            let byte = match byte {
                Byte::Compound(..) => {
                    let (whole, index) = byte.source();
                    let whole = self.twin_of(whole);
                    self.byte_of(whole, index)
                }
                _ => byte,
            };
            self.state.set_byte(twin, offset, byte);
        }
        twin
    }

    /// An object has one already if another pointer input leads to it too.
    fn existing_twin(&mut self, object: ObjectId) -> Option<ObjectId> {
        let holders = self.state.objects().iter().filter(|it| matches!(it.1.origin, Origin::Lazy(_)));
        Vec::from_iter(holders.map(|it| it.0)).into_iter().find_map(|holder| {
            let mut target = |holder, at| match self.read_at(holder, at, 8) {
                Value::Pointer(pointer) => Some(pointer.object),
                _ => None,
            };
            let twin = target(holder, 0).filter(|&it| it == object).and(target(holder, TWIN))?;
            target(twin, 0)
        })
    }

    /// Whether a pointer input is taken for a string, and not for an array.
    pub fn is_string_input(&self, lazy: &LazyPointer) -> bool {
        let types = &self.program.types;
        types.element(lazy.ty).is_some_and(|it| types[it] == Type::Int(IntKind::Char))
            && (matches!(self.room_of(lazy), Room::Unknown) || self.extent_of(lazy).is_string)
    }
}
