//! Splitting values into bytes, and putting them together again without loss.

use pathfold_smt::{BinaryOp, Term};

use crate::{Compound, CompoundId, Pointer, Shadowed, Value, Values, Word};

/// A byte of memory. One that is part of a larger value keeps that value and its index in it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Byte {
    /// Never written by itself: the object's background decides.
    #[default]
    Background,
    Unset,
    Unknown,
    Known(u8),
    Symbolic(Term, u8),
    Pointer(Pointer, u8),
    Compound(CompoundId, u8),
}

impl Byte {
    /// The value that it is a part of, and which part.
    pub fn source(self) -> (Value, u8) {
        match self {
            Self::Background | Self::Unset => (Value::Unset, 0),
            Self::Unknown => (Value::Unknown, 0),
            Self::Known(byte) => (Value::Known(byte.into()), 0),
            Self::Symbolic(term, index) => (Value::Symbolic(term), index),
            Self::Pointer(pointer, index) => (Value::Pointer(pointer), index),
            Self::Compound(id, index) => (Value::Compound(id), index),
        }
    }
}

impl Values<'_> {
    #[inline]
    pub fn byte_of(&self, value: Value, index: u8) -> Byte {
        match value {
            Value::Unset => Byte::Unset,
            Value::Unknown => Byte::Unknown,
            Value::Known(bits) => Byte::Known(bits.unbounded_shr(8 * u32::from(index)) as u8),
            Value::Symbolic(term) => Byte::Symbolic(term, index),
            Value::Pointer(pointer) => Byte::Pointer(pointer, index),
            Value::Compound(id) => self.byte_of_compound(id, index),
        }
    }

    fn byte_of_compound(&self, id: CompoundId, index: u8) -> Byte {
        match self.compound(id) {
            Compound::Bytes(bytes) => bytes.get(usize::from(index)).copied().unwrap_or(Byte::Unset),
            Compound::LongDouble(bits) => Byte::Known((bits >> (8 * index)) as u8),
            _ => Byte::Compound(id, index),
        }
    }

    /// The value that these bytes hold, least significant first.
    pub fn assemble(&self, bytes: &[Byte]) -> Value {
        let (whole, _) = bytes[0].source();
        let is_part = |(byte, index): (&Byte, u8)| byte.source() == (whole, index);
        if self.own_width(whole) == Some(8 * bytes.len() as u8) && bytes.iter().zip(0..).all(is_part) {
            return whole;
        }
        let is_number = if bytes.len() <= 8 { self.concatenate(bytes) } else { None };
        is_number.map(|number| self.shadowed_value(number)).unwrap_or_else(|| self.assemble_other(bytes))
    }

    fn assemble_other(&self, bytes: &[Byte]) -> Value {
        const SIGNIFICANT: usize = 10;
        let known = |bits: u128, byte: &Byte| match byte {
            Byte::Known(byte) => Some(bits << 8 | u128::from(*byte)),
            _ => None,
        };
        match bytes.get(..SIGNIFICANT).and_then(|bytes| bytes.iter().rev().try_fold(0, known)) {
            Some(bits) => self.compound_value(Compound::LongDouble(bits)),
            None if bytes.contains(&Byte::Unknown) => Value::Unknown,
            None if bytes.iter().all(|&byte| byte == Byte::Unset) => Value::Unset,
            None => self.compound_value(Compound::Bytes(bytes.into())),
        }
    }

    fn concatenate(&self, bytes: &[Byte]) -> Option<Shadowed> {
        let mut numbers = bytes.iter().map(|&byte| self.byte_as_number(byte));
        let first = numbers.next()??;
        numbers.try_fold(first, |low, high| Some(self.join_numbers(high?, low)))
    }

    pub fn join_numbers(&self, high: Shadowed, low: Shadowed) -> Shadowed {
        let bits = self.binary(BinaryOp::Concat, high.bits, low.bits);
        Shadowed { bits, unset: self.binary(BinaryOp::Concat, high.unset, low.unset) }
    }

    /// Nothing if the byte belongs to a pointer.
    pub fn byte_as_number(&self, byte: Byte) -> Option<Shadowed> {
        let (whole, index) = byte.source();
        let whole = self.as_number(whole, self.own_width(whole).unwrap_or(8))?;
        Some(self.byte_of_number(whole, index))
    }

    pub fn byte_of_number(&self, whole: Shadowed, index: u8) -> Shadowed {
        whole.map(
            |word| if 8 * index < word.width() { self.extract(word, 8 * index, 8) } else { Word::new(0, 8) },
        )
    }

    /// The width of a value that has one by itself.
    pub fn own_width(&self, value: Value) -> Option<u8> {
        match value {
            Value::Unset | Value::Unknown | Value::Known(_) => None,
            Value::Symbolic(term) => Some(self.terms.borrow().width(term)),
            Value::Pointer(_) => Some(64),
            Value::Compound(id) => Some(match self.compound(id) {
                Compound::Partial(number) => number.bits.width(),
                Compound::Either { width, .. } => width,
                Compound::Bytes(bytes) => 8 * bytes.len() as u8,
                Compound::LongDouble(_) => 128,
                Compound::Lazy(_) => 64,
            }),
        }
    }
}
