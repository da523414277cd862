//! Pointer arithmetic and comparison. Moving a pointer never faults; using it may.

use pathfold_ir::{Comparison, MemberArray, Operand, Scalar};
use pathfold_smt::BinaryOp;
use pathfold_wire::Kind;

use crate::inputs::FirstUse;
use crate::machine::{Machine, Step};
use crate::state::{ObjectId, Origin};
use crate::value::{Pointer, Value, Window, WindowId, Word};

/// An index this far from zero is outside every object, and multiplying it could wrap back into one.
const FAR_BITS: u8 = 48;

impl<'p> Machine<'p> {
    #[inline]
    pub(super) fn index(
        &mut self,
        base: Operand,
        index: Operand,
        index_ty: Scalar,
        scale: i64,
    ) -> Step<Value> {
        let base = self.pointer_operand(base, FirstUse::Access)?;
        let index = self.use_operand(index, index_ty)?;
        let mut wide = self.resize(index, 64, index_ty.is_signed());
        if index.width() == 64 && scale.unsigned_abs() > 1 && self.range(wide).1 >> (FAR_BITS - 1) != 0 {
            let near = self.resize(self.resize(wide, FAR_BITS, true), 64, true);
            wide = self.ite(self.eq(near, wide), near, Word::size(1 << (FAR_BITS - 1)));
        }
        Ok(self.advanced(base, self.mul(wide, Word::size(scale as u64))))
    }

    /// A pointer or an address, that many bytes further on.
    #[inline]
    pub(crate) fn advanced(&self, base: Value, bytes: Word) -> Value {
        match base {
            Value::Pointer(pointer) => self.moved(pointer, bytes).into(),
            Value::NULL => self.moved(Pointer::to(ObjectId::NULL), bytes).into(),
            _ => self.as_number(base, 64).map_or(base, |address| self.add(address.bits, bytes).into()),
        }
    }

    /// An operand as a pointer with one target, or as an initialised address.
    #[inline]
    pub(super) fn pointer_operand(&mut self, operand: Operand, first_use: FirstUse) -> Step<Value> {
        match self.operand(operand) {
            value @ (Value::Pointer(_) | Value::Known(_)) => Ok(value),
            value => {
                self.use_pointer_if(Word::TRUE, value, first_use, &|machine| machine.operand_name(operand))
            }
        }
    }

    pub(super) fn member(
        &mut self,
        base: Operand,
        offset: u64,
        array: Option<&'p MemberArray>,
    ) -> Step<Value> {
        let base = self.pointer_operand(base, FirstUse::Access)?;
        Ok(match (self.advanced(base, Word::size(offset)), array) {
            (Value::Pointer(pointer), Some(member)) if !self.extends(pointer.object, member) => {
                self.narrowed(pointer, member).into()
            }
            (value, _) => value,
        })
    }

    /// Whether a block was allocated with room for a longer last member than its type declares.
    fn extends(&mut self, object: ObjectId, member: &MemberArray) -> bool {
        let Some(record_size) = member.trailing_in else { return false };
        let is_block = matches!(self.state.objects[object].origin, Origin::Heap(_));
        is_block
            && self
                .state
                .header(object)
                .size
                .known()
                .is_none_or(|size| size > record_size && size % record_size != 0)
    }

    fn narrowed(&mut self, pointer: Pointer, member: &'p MemberArray) -> Pointer {
        let start = self.offset_of(pointer);
        let is_inside = |outer: Window| {
            self.fits(start, Word::size(member.size), outer.start, Word::size(outer.member.size))
        };
        let outer = match self.windows(pointer).next() {
            Some(outer) if is_inside(outer) == Word::TRUE => outer.outer,
            _ => pointer.window,
        };
        Pointer { window: self.windows.intern(Window { start, member, outer }), ..pointer }
    }

    /// Drops the bounds that a record at the pointer can't lie in, as after `container_of`.
    pub(super) fn widen(&mut self, pointer: Operand, size: u64) -> Value {
        let value = self.operand(pointer);
        let Value::Pointer(pointer) = value else { return value };
        let holds_record = self.windows(pointer).all(|window| {
            let is_before = self.binary(BinaryOp::Slt, self.offset_of(pointer), window.start) == Word::TRUE;
            size <= window.member.size && !is_before
        });
        if holds_record { value } else { Pointer { window: WindowId::WHOLE, ..pointer }.into() }
    }

    pub(super) fn check_index(&mut self, index: Operand, ty: Scalar, length: u64) -> Step {
        let index = self.use_operand(index, ty)?;
        let is_inside = self.below(self.resize(index, 64, ty.is_signed()), Word::size(length));
        self.check(Kind::OutOfBounds, self.not(is_inside), |machine, example| {
            let index = example.integer(machine, index, ty.is_signed());
            format!("`{}` uses index {index}, but a row has {length} elements", machine.excerpt())
        })
    }

    pub(super) fn distance(&mut self, left: Operand, right: Operand, scale: u64) -> Step<Word> {
        let (left, right, _) = self.comparable_pointers(Comparison::Less, left, right)?;
        let bytes = self.sub(left, right);
        Ok(if scale.is_power_of_two() {
            self.binary(BinaryOp::AShr, bytes, Word::size(scale.ilog2().into()))
        } else {
            self.binary(BinaryOp::SDiv, bytes, Word::size(scale.max(1)))
        })
    }

    /// Numbers that compare as the pointers do, and whether they are signed. Addresses are the last resort.
    pub(super) fn comparable_pointers(
        &mut self,
        comparison: Comparison,
        left: Operand,
        right: Operand,
    ) -> Step<(Word, Word, bool)> {
        let is_equality = matches!(comparison, Comparison::Equal | Comparison::NotEqual);
        let has_null = [left, right].into_iter().any(|operand| self.operand(operand) == Value::NULL);
        let first_use = if is_equality && has_null { FirstUse::NullTest } else { FirstUse::Access };
        let (left, right) = (self.pointer_operand(left, first_use)?, self.pointer_operand(right, first_use)?);
        let object = |value| match value {
            Value::Pointer(pointer) if pointer.object != ObjectId::NULL => Some(pointer),
            _ => None,
        };
        match (object(left), object(right)) {
            (Some(a), Some(b)) if a.object == b.object => Ok((self.offset_of(a), self.offset_of(b), true)),
            (Some(_), Some(_)) if is_equality => Ok((Word::TRUE, Word::FALSE, false)),
            (Some(_), None) | (None, Some(_)) if has_null && is_equality => {
                Ok((Word::TRUE, Word::FALSE, false))
            }
            _ => Ok((self.use_value(left, 64)?, self.use_value(right, 64)?, false)),
        }
    }
}
