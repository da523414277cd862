//! Values that depend on a condition, and numbers that are initialised only in part.

use crate::{Byte, Compound, Value, Values, Word};

/// Bounds the unfolding of a value that has many alternatives.
const MOST_ALTERNATIVES: usize = 1 << 16;

/// A number, with a mask of its uninitialised bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Shadowed {
    pub bits: Word,
    pub unset: Word,
}

impl Shadowed {
    pub fn initialised(bits: Word) -> Self {
        Self { bits, unset: Word::new(0, bits.width()) }
    }

    /// Moves the bits and their mask alike.
    pub fn map(self, rearrange: impl Fn(Word) -> Word) -> Self {
        Self { bits: rearrange(self.bits), unset: rearrange(self.unset) }
    }

    fn is_all_unset(self) -> bool {
        self.unset == Word::new(u64::MAX, self.unset.width())
    }
}

impl Values<'_> {
    /// `condition ? then : otherwise`
    pub fn select(&self, condition: Word, then: Value, otherwise: Value, width: u8) -> Value {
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
        self.compound_value(Compound::Either { condition: term, then, otherwise, width })
    }

    pub fn select_number(&self, condition: Word, then: Shadowed, otherwise: Shadowed) -> Shadowed {
        // Uninitialised bits are never looked at, so they may as well equal the other side's.
        let bits = match (then.is_all_unset(), otherwise.is_all_unset()) {
            (true, _) => otherwise.bits,
            (_, true) => then.bits,
            _ => self.ite(condition, then.bits, otherwise.bits),
        };
        Shadowed { bits, unset: self.ite(condition, then.unset, otherwise.unset) }
    }

    pub fn select_byte(&self, condition: Word, then: Byte, otherwise: Byte) -> Byte {
        match condition {
            Word::Known { bits: 0, .. } => otherwise,
            Word::Symbolic { .. } if then != otherwise => self
                .byte_of(self.select(condition, self.assemble(&[then]), self.assemble(&[otherwise]), 8), 0),
            _ => then,
        }
    }

    /// Nothing if the value holds a pointer, is unknown, or is a `long double`.
    pub fn as_number(&self, value: Value, width: u8) -> Option<Shadowed> {
        let number = match value {
            _ if width > 64 => return None,
            Value::Unset => Shadowed { bits: Word::new(0, width), unset: Word::new(u64::MAX, width) },
            Value::Known(bits) => Shadowed::initialised(Word::new(bits, width)),
            Value::Symbolic(term) => Shadowed::initialised(Word::of(&self.terms.borrow(), term)),
            Value::Compound(id) => match self.compound(id) {
                Compound::Partial(number) => number,
                _ => return None,
            },
            Value::Pointer(_) | Value::Unknown => return None,
        };
        // The widths differ only where a function is called against its definition.
        Some(if number.bits.width() == width {
            number
        } else {
            number.map(|it| self.resize(it, width, false))
        })
    }

    pub fn shadowed_value(&self, number: Shadowed) -> Value {
        match number.unset.known() {
            Some(0) => number.bits.into(),
            _ if number.is_all_unset() => Value::Unset,
            _ => self.compound_value(Compound::Partial(number)),
        }
    }

    /// What a value may be, under conditions that exclude each other and cover all inputs. Nothing if that is
    /// too much.
    pub fn unfold(&self, value: Value) -> Option<Vec<(Word, Value)>> {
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
                return None;
            }
        }
        Some(alternatives)
    }

    /// The condition on which a value depends, and the value on both of its sides.
    pub fn split(&self, value: Value) -> Option<(Word, Value, Value)> {
        let Value::Compound(id) = value else { return None };
        match self.compound(id) {
            Compound::Either { condition, then, otherwise, .. } => {
                Some((Word::Symbolic { term: condition, width: 1 }, then, otherwise))
            }
            Compound::Bytes(bytes) => {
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
