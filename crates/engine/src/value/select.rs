//! Values that depend on a condition, and numbers that are initialised only in part.

use super::{Byte, Rare, Value, Word};
use crate::machine::{Machine, Step};

/// Bounds the unfolding of a value that has many alternatives.
const MOST_ALTERNATIVES: usize = 1 << 16;

/// A number, with a mask of its uninitialised bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Shadowed {
    pub(crate) bits: Word,
    pub(crate) unset: Word,
}

impl Shadowed {
    pub(crate) fn initialised(bits: Word) -> Self {
        Self { bits, unset: Word::new(0, bits.width()) }
    }

    /// Moves the bits and their mask alike.
    pub(crate) fn map(self, rearrange: impl Fn(Word) -> Word) -> Self {
        Self { bits: rearrange(self.bits), unset: rearrange(self.unset) }
    }

    fn is_all_unset(self) -> bool {
        self.unset == Word::new(u64::MAX, self.unset.width())
    }
}

impl Machine<'_> {
    /// `condition ? then : otherwise`
    pub(crate) fn select(&self, condition: Word, then: Value, otherwise: Value, width: u8) -> Value {
        let term = match condition {
            Word::Known { bits: 0, .. } => return otherwise,
            Word::Symbolic { term, .. } if then != otherwise => term,
            _ => return then,
        };
        if let (Some(a), Some(b)) = (self.as_number(then, width), self.as_number(otherwise, width)) {
            return self.shadowed_value(self.select_number(condition, a, b));
        }
        if let (Value::Pointer(a), Value::Pointer(b)) = (then, otherwise)
            && (a.object, a.window) == (b.object, b.window)
        {
            return self.with_offset(a, self.ite(condition, self.offset_of(a), self.offset_of(b))).into();
        }
        self.rare_value(Rare::Either { condition: term, then, otherwise, width })
    }

    pub(crate) fn select_number(&self, condition: Word, then: Shadowed, otherwise: Shadowed) -> Shadowed {
        // Uninitialised bits are never looked at, so they may as well equal the other side's.
        let bits = match (then.is_all_unset(), otherwise.is_all_unset()) {
            (true, _) => otherwise.bits,
            (_, true) => then.bits,
            _ => self.ite(condition, then.bits, otherwise.bits),
        };
        Shadowed { bits, unset: self.ite(condition, then.unset, otherwise.unset) }
    }

    pub(crate) fn select_byte(&self, condition: Word, then: Byte, otherwise: Byte) -> Byte {
        match condition {
            Word::Known { bits: 0, .. } => otherwise,
            Word::Symbolic { .. } if then != otherwise => self
                .byte_of(self.select(condition, self.assemble(&[then]), self.assemble(&[otherwise]), 8), 0),
            _ => then,
        }
    }

    /// Nothing if the value holds a pointer, or is a `long double`.
    pub(crate) fn as_number(&self, value: Value, width: u8) -> Option<Shadowed> {
        let number = match value {
            _ if width > 64 => return None,
            Value::Unset => Shadowed { bits: Word::new(0, width), unset: Word::new(u64::MAX, width) },
            Value::Known(bits) => Shadowed::initialised(Word::new(bits, width)),
            Value::Symbolic(term) => Shadowed::initialised(Word::of(&self.terms.borrow(), term)),
            Value::Rare(id) => match self.rare(id) {
                Rare::Partial(number) => number,
                _ => return None,
            },
            Value::Pointer(_) => return None,
        };
        // The widths differ only where a function is called against its definition.
        Some(if number.bits.width() == width {
            number
        } else {
            number.map(|it| self.resize(it, width, false))
        })
    }

    pub(crate) fn shadowed_value(&self, number: Shadowed) -> Value {
        match number.unset.known() {
            Some(0) => number.bits.into(),
            _ if number.is_all_unset() => Value::Unset,
            _ => self.rare_value(Rare::Partial(number)),
        }
    }

    /// What a value may be, under conditions that exclude each other and cover all inputs.
    pub(crate) fn alternatives(&mut self, value: Value) -> Step<Vec<(Word, Value)>> {
        let mut alternatives = Vec::new();
        let mut pending = vec![(Word::TRUE, value)];
        while let Some((guard, value)) = pending.pop() {
            match self.split(value) {
                _ if guard == Word::FALSE => {}
                None => alternatives.push((guard, value)),
                Some((condition, then, otherwise)) => {
                    pending.push((self.and(guard, self.not(condition)), otherwise));
                    pending.push((self.and(guard, condition), then));
                }
            }
            if alternatives.len() > MOST_ALTERNATIVES {
                return self.limit("a pointer has too many possible targets");
            }
        }
        Ok(alternatives)
    }

    /// The condition on which a value depends, and the value on both of its sides.
    pub(crate) fn split(&self, value: Value) -> Option<(Word, Value, Value)> {
        let Value::Rare(id) = value else { return None };
        match self.rare(id) {
            Rare::Either { condition, then, otherwise, .. } => {
                Some((Word::Symbolic { term: condition, width: 1 }, then, otherwise))
            }
            Rare::Bytes(bytes) => {
                let (condition, ..) = bytes.iter().find_map(|byte| self.split(byte.source().0))?;
                let side = |holds: bool| {
                    let bytes: Vec<_> =
                        bytes.iter().map(|&byte| self.byte_where(byte, condition, holds)).collect();
                    self.assemble(&bytes)
                };
                Some((condition, side(true), side(false)))
            }
            _ => None,
        }
    }

    fn byte_where(&self, byte: Byte, condition: Word, holds: bool) -> Byte {
        let (whole, index) = byte.source();
        match self.split(whole) {
            Some((own, then, otherwise)) if own == condition => {
                self.byte_of(if holds { then } else { otherwise }, index)
            }
            _ => byte,
        }
    }
}
