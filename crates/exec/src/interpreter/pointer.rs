//! Pointer arithmetic and comparison, and the bounds of members and rows.

use pathfold_ir::{Comparison, MemberArray, Operand, Scalar, SlotId};
use pathfold_smt::BinaryOp;
use pathfold_state::{ObjectId, Origin, Pointer, Value, Window, WindowId, Word};
use pathfold_wire::Kind;

use crate::{FirstUse, Machine, Step};

/// An index this far from zero is outside every object, and multiplying it could wrap back into one.
const FAR_BITS: u8 = 48;

impl<'p> Machine<'_, 'p> {
    #[inline]
    pub(super) fn index(
        &mut self,
        base: Operand,
        index: Operand,
        index_ty: Scalar,
        scale: i64,
        is_checked: bool,
    ) -> Step<Value> {
        let base = self.pointer_operand(base, FirstUse::Access)?;
        let index = self.use_operand(index, index_ty)?;
        let mut wide = self.resize(index, 64, index_ty.is_signed());
        if index.width() == 64 && scale.unsigned_abs() > 1 && self.range(wide).1 >> (FAR_BITS - 1) != 0 {
            let near = self.resize(self.resize(wide, FAR_BITS, true), 64, true);
            wide = self.ite(self.eq(near, wide), near, Word::size(1 << (FAR_BITS - 1)));
        }
        let bytes = self.mul(wide, Word::size(scale as u64));
        if is_checked {
            self.check_move(base, bytes, scale.unsigned_abs())?;
        }
        Ok(self.advanced(base, bytes))
    }

    /// A pointer or an address, that many bytes further on.
    #[inline]
    pub fn advanced(&self, base: Value, bytes: Word) -> Value {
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
            value => self.use_pointer_if(Word::TRUE, value, first_use, &|path| path.operand_name(operand)),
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
            (Value::Pointer(pointer), Some(member)) if !self.extends(pointer.object, member)? => {
                self.narrowed(pointer, member).into()
            }
            (value, _) => value,
        })
    }

    /// Whether a block may have been allocated with room for a longer last member than its type declares.
    fn extends(&mut self, object: ObjectId, member: &MemberArray) -> Step<bool> {
        let (Some(record), Origin::Heap(_)) = (member.trailing_in, &self.state[object].origin) else {
            return Ok(false);
        };
        let size = self.state.header(object).size;
        self.may(self.and(self.below(Word::size(record), size), self.not(self.is_multiple(size, record))))
    }

    pub(super) fn is_multiple(&self, number: Word, of: u64) -> Word {
        self.is(self.remainder(number, of), 0)
    }

    pub(super) fn remainder(&self, number: Word, of: u64) -> Word {
        if of.is_power_of_two() {
            self.binary(BinaryOp::And, number, Word::size(of - 1))
        } else {
            self.binary(BinaryOp::URem, number, Word::size(of))
        }
    }

    fn narrowed(&mut self, pointer: Pointer, member: &'p MemberArray) -> Pointer {
        let start = self.offset_of(pointer);
        // The bounds of a row can be lifted again, and those of the member around it must then remain.
        let is_replaced = |outer: Window| match member.is_row {
            true => outer.member.is_row,
            false => {
                self.fits(start, Word::size(member.size), outer.start, Word::size(outer.member.size))
                    == Word::TRUE
            }
        };
        let outer = match self.windows(pointer).next() {
            Some(outer) if is_replaced(outer) => outer.outer,
            _ => pointer.window,
        };
        Pointer { window: self.values.window(Window { start, member, outer }), ..pointer }
    }

    /// As in `memset(a[0], 0, sizeof a)`, where a row's name stands for the rows from there on.
    pub(super) fn span_rows(&mut self, slot: SlotId, count: Operand, size: Operand) -> Step {
        let Value::Pointer(pointer) = self.operand(Operand::Slot(slot)) else { return Ok(()) };
        let Some(row) = self.windows(pointer).next().filter(|it| it.member.is_row) else { return Ok(()) };
        let (count, size) = (self.use_operand(count, Scalar::SIZE)?, self.use_operand(size, Scalar::SIZE)?);
        let length = self.mul(count, size);
        let is_several = self.below(Word::size(row.member.size), length);
        let is_whole =
            self.and(self.eq(self.offset_of(pointer), row.start), self.is_multiple(length, row.member.size));
        let spans = self.and(is_several, is_whole);
        let sides = [("not several whole rows", self.not(spans)), ("several whole rows", spans)];
        if self.may(spans)? && (!self.may(self.not(spans))? || self.variation(&sides)? == 1) {
            self.assign(slot, Pointer { window: row.outer, ..pointer }.into());
        }
        Ok(())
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
        self.check(Kind::OutOfBounds, self.not(is_inside), |path, example| {
            let index = example.integer(path, index, ty.is_signed());
            format!("`{}` uses index {index}, but a row has {length} elements", path.excerpt())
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
        // A number that is 0 gives the object no address, as it does not when the witness is run.
        let has_null = match (object(left), object(right)) {
            (Some(_), None) | (None, Some(_)) if is_equality && !has_null => {
                let number = self.use_value(if object(left).is_some() { right } else { left }, 64)?;
                self.rarely("an address", self.is(number, 0), "null")?
            }
            _ => has_null,
        };
        match (object(left), object(right)) {
            (Some(a), Some(b)) if a.object == b.object => Ok((self.offset_of(a), self.offset_of(b), true)),
            (Some(_), Some(_)) if is_equality => Ok((Word::TRUE, Word::FALSE, false)),
            (Some(_), None) | (None, Some(_)) if has_null && is_equality => {
                Ok((Word::TRUE, Word::FALSE, false))
            }
            _ => {
                if !is_equality {
                    self.check_related(left, right)?;
                }
                Ok((self.use_value(left, 64)?, self.use_value(right, 64)?, false))
            }
        }
    }
}
