//! The pointers that C forbids though no access has left its object: stray, unrelated, misaligned and mistyped.
//!
//! The path goes on after each, as a real machine does, so that what the pointer then breaks is found too.

use pathfold_ir::{Op, Operand, Scalar, Type, TypeId};
use pathfold_smt::BinaryOp;
use pathfold_state::{Compound, ObjectId, Origin, Pointer, Value, Word};
use pathfold_wire::{CutReason, Kind};

use crate::{Example, Explanation, Machine, Path, Step, leaves};

/// A record that is copied is held against its object in this many scalars.
const MOST_COMPARED_SCALARS: usize = 64;

impl<'p> Machine<'_, 'p> {
    pub(super) fn watches(&self, kind: Kind) -> bool {
        self.settings.is_pedantic && self.checks(kind)
    }

    pub(super) fn note_fault(
        &mut self,
        kind: Kind,
        fault: Word,
        explain: &dyn Fn(&Path<'p>, &Example) -> Explanation,
    ) -> Step {
        if fault != Word::FALSE {
            self.check_and_go_on(kind, fault, self.caret(), explain)?;
        }
        Ok(())
    }

    /// What a pointer may be, without a fork. One that is an input has no object before its first use.
    pub(super) fn known_targets(&mut self, pointer: Value) -> Step<Vec<(Word, Value)>> {
        let mut targets = self.alternatives(pointer)?;
        for (_, target) in &mut targets {
            if let Value::Compound(id) = *target
                && let Compound::Lazy(holder) = self.compound(id)
            {
                *target = self.read_at(holder, 0, 8);
            }
        }
        Ok(targets)
    }

    /// Reports the step by which a pointer leaves its object (C17 6.5.6p8).
    pub(super) fn check_move(&mut self, base: Value, bytes: Word, stride: u64) -> Step {
        if !self.watches(Kind::InvalidPointer) {
            return Ok(());
        }
        let pointer = match base {
            Value::Pointer(pointer) if pointer.object != ObjectId::NULL => pointer,
            Value::NULL => {
                return self.note_fault(Kind::InvalidPointer, self.not(self.is(bytes, 0)), &|path, _| {
                    format!("`{}` does arithmetic on a null pointer", path.excerpt()).into()
                });
            }
            _ => return Ok(()),
        };
        let end = self.known_end(pointer.object);
        let (from, to) = (self.offset_of(pointer), self.add(self.offset_of(pointer), bytes));
        let is_outside = |offset| match end {
            Some(end) => self.below(end, offset),
            None => self.binary(BinaryOp::Slt, offset, Word::size(0)),
        };
        let leaves = self.and(self.not(is_outside(from)), is_outside(to));
        self.note_fault(Kind::InvalidPointer, leaves, &|path, example| {
            let (subject, name) = (path.excerpt(), path.object_name(pointer.object));
            let (offset, stride) = (example.signed(path, to), stride.max(1));
            let message = match end.filter(|_| offset >= 0) {
                None => format!("`{subject}` makes a pointer to before the start of {name}"),
                Some(end) => format!(
                    "`{subject}` makes a pointer to element {} of {name}, which has only {}: a pointer may go \
                     just past the last element, but no further",
                    (offset as u64).div_ceil(stride),
                    example.get(path, end) / stride,
                ),
            };
            Explanation { message, related: path.history(pointer.object) }
        })
    }

    /// The size of an object, unless its real owner may have made it larger.
    fn known_end(&mut self, object: ObjectId) -> Option<Word> {
        let header = self.state.header(object);
        let size = Some(header.size).filter(|_| !header.is_elastic && !header.is_text);
        match self.state[object].origin {
            Origin::Function(_) => None,
            Origin::Global(global) if self.program.globals[global].initial.is_none() => None,
            _ => size,
        }
    }

    /// For the subtraction or ordering of pointers that share no object (C17 6.5.6p9, 6.5.8p5).
    pub(super) fn check_related(&mut self, left: Value, right: Value) -> Step {
        let object = |value| match value {
            Value::Pointer(pointer) => Some(pointer.object),
            Value::NULL => Some(ObjectId::NULL),
            _ => None,
        };
        let (Some(left), Some(right)) = (object(left), object(right)) else { return Ok(()) };
        if left == right || !self.settings.is_pedantic {
            return Ok(());
        }
        let [one, other] = [left, right].map(|object| self.object_name(object));
        let is_null = left == ObjectId::NULL || right == ObjectId::NULL;
        let is_input = |object| matches!(self.state[object].origin, Origin::Input(_));
        if !is_null && (is_input(left) || is_input(right)) {
            let message = format!(
                "`{}` rests on whether {one} and {other} point into one array, and nothing says",
                self.excerpt()
            );
            return if self.given.is_some() { Ok(()) } else { self.cut(CutReason::Extent, message) };
        }
        let instr = self.activations().next().and_then(|it| it.instr);
        let verb = if instr.is_some_and(|it| matches!(it.op, Op::Distance { .. })) {
            "subtracts"
        } else {
            "compares"
        };
        let fault = Word::truth(self.watches(Kind::InvalidPointer));
        self.note_fault(Kind::InvalidPointer, fault, &|path, _| {
            let pointers = match () {
                _ if is_null => {
                    format!(
                        "a null pointer and a pointer into {}",
                        if left == ObjectId::NULL { &other } else { &one }
                    )
                }
                _ if one == other => format!("pointers into two different objects, each of them {one}"),
                _ => format!("a pointer into {one} and a pointer into {other}"),
            };
            let message =
                format!("`{}` {verb} {pointers}, but both must point into the same array", path.excerpt());
            Explanation {
                message,
                related: [left, right].into_iter().flat_map(|it| path.history(it)).collect(),
            }
        })
    }

    /// Every object starts at an address that is aligned for all types. What its access finds is left to that.
    pub(super) fn check_pointer(
        &mut self,
        pointer: Operand,
        target: TypeId,
        align: u64,
        is_accessed: bool,
    ) -> Step {
        if !self.watches(Kind::InvalidPointer) {
            return Ok(());
        }
        let value = self.operand(pointer);
        for (mut guard, value) in self.known_targets(value)? {
            let pointer = match value {
                Value::Pointer(pointer) => Some(pointer),
                Value::Known(address @ 1..) if is_accessed => self.pointer_at_address(Word::size(address))?,
                _ => None,
            };
            let Some(pointer) = pointer.filter(|it| it.object != ObjectId::NULL) else { continue };
            let offset = self.offset_of(pointer);
            if is_accessed {
                let size = Word::size(self.program.types.size(target).unwrap_or(0));
                let is_inside = self.in_bounds(pointer, offset, size);
                guard =
                    self.and(guard, self.and(is_inside, Word::truth(self.state[pointer.object].is_alive())));
            }
            let is_aligned = self.is_multiple(offset, align);
            self.note_fault(
                Kind::InvalidPointer,
                self.and(guard, self.not(is_aligned)),
                &|path, example| {
                    let message = format!(
                        "`{}` {} `{}` at byte {} of {}, but the address of one must be a multiple of {align}",
                        path.excerpt(),
                        if is_accessed { "uses a misaligned" } else { "makes a pointer to a misaligned" },
                        path.program.types.name(target),
                        example.signed(path, offset),
                        path.object_name(pointer.object),
                    );
                    Explanation { message, related: path.history(pointer.object) }
                },
            )?;
            if is_accessed {
                self.check_type(self.and(guard, is_aligned), pointer, target)?;
            }
        }
        Ok(())
    }

    /// The type that an object is declared with, or that of its innermost elements.
    #[inline]
    pub(super) fn declared_element(&self, object: ObjectId) -> Option<TypeId> {
        let mut ty = match self.state[object].origin {
            Origin::Global(global) => self.program.globals[global].ty,
            Origin::Stack { slot, .. } => slot?.ty,
            _ => return None,
        };
        while let Type::Array(element, _) = self.program.types[ty] {
            ty = element;
        }
        Some(ty)
    }

    /// C17 6.5p7, scalar by scalar. Integers of one size count as one type, and so do all pointers.
    fn check_type(&mut self, guard: Word, pointer: Pointer, target: TypeId) -> Step {
        let Some(declared) = self.declared_element(pointer.object).filter(|&it| it != target) else {
            return Ok(());
        };
        let (types, offset) = (&self.program.types, self.offset_of(pointer));
        let clash = match types.scalar(target) {
            Some(scalar) => self.clashes_in_array(declared, offset, scalar),
            None => {
                let scalars = leaves(types, target, types.size(target).unwrap_or(0), MOST_COMPARED_SCALARS);
                scalars.iter().filter(|leaf| leaf.bits.is_none()).fold(Word::FALSE, |clash, leaf| {
                    let offset = self.add(offset, Word::size(leaf.offset));
                    let own =
                        types.scalar(leaf.ty).map(|scalar| self.clashes_in_array(declared, offset, scalar));
                    self.or(clash, own.unwrap_or(Word::FALSE))
                })
            }
        };
        self.note_fault(Kind::InvalidPointer, self.and(guard, clash), &|path, _| {
            let (types, name) = (&path.program.types, path.object_name(pointer.object));
            let message = format!(
                "`{}` uses {name} through the type `{}`, but it is declared as `{}`: use memcpy to move bytes \
                 between types",
                path.excerpt(),
                types.name(target),
                types.name(path.object_type(pointer.object).unwrap_or(declared)),
            );
            Explanation { message, related: path.history(pointer.object) }
        })
    }

    fn clashes_in_array(&self, element: TypeId, offset: Word, used: Scalar) -> Word {
        let types = &self.program.types;
        let record = match types[element] {
            _ if used.size() == 1 => return Word::FALSE,
            Type::Array(inner, _) => return self.clashes_in_array(inner, offset, used),
            Type::Record(record) => &types.records[record],
            _ => return Word::truth(types.scalar(element).is_some_and(|own| !own.is_alike(used))),
        };
        let Some(size @ 1..) = record.size.filter(|_| !record.is_union) else { return Word::FALSE };
        // A flexible member lies past the record's end, and such a record is no element of an array.
        let is_flexible = record.fields.last().is_some_and(|last| types.size(last.ty).unwrap_or(0) == 0);
        let offset = if is_flexible { offset } else { self.remainder(offset, size) };
        record.fields.iter().filter(|field| field.bits.is_none()).fold(Word::FALSE, |clash, field| {
            let inner = self.sub(offset, Word::size(field.offset));
            match self.below(inner, Word::size(types.size(field.ty).unwrap_or(0))) {
                Word::FALSE => clash,
                is_here => self.or(clash, self.and(is_here, self.clashes_in_array(field.ty, inner, used))),
            }
        })
    }
}
