//! Integers in text, as `strtol` reads them (C17 7.22.1.4).

use pathfold_smt::UnaryOp;

use super::tape::Run;
use super::{ByteSet, Places, Tape};
use crate::machine::{Machine, Step};
use crate::value::{Value, Word};

pub(crate) struct Parsed {
    /// Zero where there is no number.
    pub(crate) value: Value,
    pub(crate) is_found: Word,
    pub(crate) is_out_of_range: Word,
    /// Where the parser stops, with or without a number.
    pub(crate) ends: Places,
}

/// The value of some digits, modulo 2 to the 64th.
#[derive(Clone, Copy)]
pub(super) struct Magnitude {
    pub(super) value: Word,
    overflows: Word,
    /// A bound that ignores which digits there are.
    most: u128,
}

impl Tape {
    /// Reads a sign and digits into 64 bits, which saturate. Base 0 takes the base from a prefix.
    pub(crate) fn integer(
        &mut self,
        machine: &mut Machine,
        from: &Places,
        base: u8,
        is_signed: bool,
    ) -> Step<Parsed> {
        let (after_sign, is_negative) = self.sign(machine, from)?;
        let (mut magnitude, mut is_found, mut ends) = (Magnitude::ZERO, Word::FALSE, Places::default());
        for (base, starts) in self.bases(machine, after_sign, base)? {
            let digits = self.run(machine, &starts, ByteSet::digits(base))?;
            let own = Magnitude::ZERO.followed_by(machine, &digits, base);
            // In the other bases it has no digits, and is zero.
            magnitude = Magnitude {
                value: machine.or(magnitude.value, own.value),
                overflows: machine.or(magnitude.overflows, own.overflows),
                most: magnitude.most.max(own.most),
            };
            is_found = machine.or(is_found, digits.has_letters(machine));
            ends = ends.with(machine, &digits.ends);
        }
        let (value, is_out_of_range) = magnitude.with_sign(machine, is_negative, is_signed);
        if let (Word::Symbolic { term, .. }, 0 | 10, Some(&(start, _))) = (value, base, from.0.first()) {
            let text: Vec<_> = self.codes_from(start).map(|code| machine.term(code)).collect();
            machine.terms.get_mut().hint_decimal(term, &text);
        }
        Ok(Parsed { value: value.into(), is_found, is_out_of_range, ends })
    }

    /// Where the digits start, for each base that they may have.
    fn bases(&mut self, machine: &mut Machine, from: Places, base: u8) -> Step<Vec<(u8, Places)>> {
        if base != 0 && base != 16 {
            return Ok(vec![(base, from)]);
        }
        let prefixed = self.after_word(machine, &from, b"0x")?;
        let is_prefixed = self.step(machine, &prefixed, ByteSet::digits(16))?[0].any(machine);
        let hexadecimal = prefixed.only_if(machine, is_prefixed);
        let plain = from.only_if(machine, machine.not(is_prefixed));
        if base == 16 {
            return Ok(vec![(16, hexadecimal.with(machine, &plain))]);
        }
        let [after_zero, decimal] = self.step(machine, &plain, ByteSet::of(b"0"))?;
        Ok(vec![(10, decimal), (8, plain.only_if(machine, after_zero.any(machine))), (16, hexadecimal)])
    }
}

impl Magnitude {
    pub(super) const ZERO: Self = Self { value: Word::size(0), overflows: Word::FALSE, most: 0 };

    pub(super) fn followed_by(mut self, machine: &Machine, digits: &Run, base: u8) -> Self {
        let radix = u64::from(base);
        for (_, letter) in &digits.taken {
            let digit = machine.resize(digit_value(machine, letter.code, base), 64, false);
            let next = machine.add(machine.mul(self.value, Word::size(radix)), digit);
            self.most = self.most.saturating_add(1).saturating_mul(base.into()) - 1;
            if self.most > u64::MAX.into() {
                let wraps = machine
                    .or(machine.below(Word::size(u64::MAX / radix), self.value), machine.below(next, digit));
                self.overflows = machine.or(self.overflows, machine.and(letter.is_there, wraps));
            }
            self.value = machine.ite(letter.is_there, next, self.value);
        }
        self
    }

    /// The signed or unsigned long that is closest, and whether it differs.
    fn with_sign(self, machine: &Machine, is_negative: Word, is_signed: bool) -> (Word, Word) {
        let value = machine.ite(is_negative, machine.unary(UnaryOp::Neg, self.value, 64), self.value);
        if self.most <= i64::MAX as u128 {
            return (value, Word::FALSE);
        }
        let signed_limit = machine.ite(is_negative, Word::size(i64::MIN as u64), Word::size(i64::MAX as u64));
        let limit = if is_signed { signed_limit } else { Word::size(u64::MAX) };
        let is_out_of_range = machine.or(self.overflows, machine.below(limit, self.value));
        (machine.ite(is_out_of_range, limit, value), is_out_of_range)
    }
}

fn digit_value(machine: &Machine, code: Word, base: u8) -> Word {
    let word = |byte: u8| Word::new(byte.into(), code.width());
    let decimal = machine.sub(code, word(b'0'));
    if base <= 10 {
        return decimal;
    }
    let alphabetic = machine.sub(machine.or(code, word(b'a' - b'A')), word(b'a' - 10));
    machine.ite(machine.at_most(code, word(b'9')), decimal, alphabetic)
}
