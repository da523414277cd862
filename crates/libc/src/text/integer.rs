//! Integers in text, as `strtol` reads them (C17 7.22.1.4).

use pathfold_exec::Step;
use pathfold_smt::UnaryOp;
use pathfold_state::{Value, Word};

use super::tape::Run;
use super::{ByteSet, Places, Tape};
use crate::Call;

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
        call: &mut Call,
        from: &Places,
        base: u8,
        is_signed: bool,
    ) -> Step<Parsed> {
        self.integer_with(call, from, base, is_signed, false)
    }

    /// The same for `scanf`, which can't put back the `x` of a prefix without digits, and takes that for zero.
    pub(crate) fn scanned_integer(
        &mut self,
        call: &mut Call,
        from: &Places,
        base: u8,
        is_signed: bool,
    ) -> Step<Parsed> {
        self.integer_with(call, from, base, is_signed, true)
    }

    fn integer_with(
        &mut self,
        call: &mut Call,
        from: &Places,
        base: u8,
        is_signed: bool,
        takes_bare_prefix: bool,
    ) -> Step<Parsed> {
        let (after_sign, is_negative) = self.sign(call, from)?;
        let mut prefixed = Places::default();
        if base == 0 || base == 16 {
            prefixed = self.after_word(call, &after_sign, b"0x")?;
        }
        if !takes_bare_prefix {
            let has_digit = self.step(call, &prefixed, ByteSet::digits(16))?[0].any(call);
            prefixed = prefixed.only_if(call, has_digit);
        }
        let (mut magnitude, mut ends) = (Magnitude::ZERO, Places::default());
        let mut is_found = prefixed.any(call);
        for (base, starts) in self.bases(call, after_sign, prefixed, base)? {
            let digits = self.run(call, &starts, ByteSet::digits(base))?;
            let own = Magnitude::ZERO.followed_by(call, &digits, base);
            // In the other bases it has no digits, and is zero.
            magnitude = Magnitude {
                value: call.or(magnitude.value, own.value),
                overflows: call.or(magnitude.overflows, own.overflows),
                most: magnitude.most.max(own.most),
            };
            is_found = call.or(is_found, digits.has_letters(call));
            ends = ends.with(call, &digits.ends);
        }
        let (value, is_out_of_range) = magnitude.with_sign(call, is_negative, is_signed);
        if let (Word::Symbolic { term, .. }, 0 | 10, Some(&(start, _))) = (value, base, from.0.first()) {
            let text: Vec<_> = self.codes_from(start).map(|code| call.term(code)).collect();
            call.terms_mut().hint_decimal(term, &text);
        }
        Ok(Parsed { value: value.into(), is_found, is_out_of_range, ends })
    }

    /// Where the digits start, for each base that they may have.
    fn bases(
        &mut self,
        call: &mut Call,
        from: Places,
        hexadecimal: Places,
        base: u8,
    ) -> Step<Vec<(u8, Places)>> {
        if base != 0 && base != 16 {
            return Ok(vec![(base, from)]);
        }
        let plain = from.only_if(call, call.not(hexadecimal.any(call)));
        if base == 16 {
            return Ok(vec![(16, hexadecimal.with(call, &plain))]);
        }
        let [after_zero, decimal] = self.step(call, &plain, ByteSet::of(b"0"))?;
        Ok(vec![(10, decimal), (8, plain.only_if(call, after_zero.any(call))), (16, hexadecimal)])
    }
}

impl Magnitude {
    pub(super) const ZERO: Self = Self { value: Word::size(0), overflows: Word::FALSE, most: 0 };

    pub(super) fn followed_by(mut self, call: &Call, digits: &Run, base: u8) -> Self {
        let radix = u64::from(base);
        for (_, letter) in &digits.taken {
            let digit = call.resize(digit_value(call, letter.code, base), 64, false);
            let next = call.add(call.mul(self.value, Word::size(radix)), digit);
            self.most = self.most.saturating_add(1).saturating_mul(base.into()) - 1;
            if self.most > u64::MAX.into() {
                let wraps =
                    call.or(call.below(Word::size(u64::MAX / radix), self.value), call.below(next, digit));
                self.overflows = call.or(self.overflows, call.and(letter.is_there, wraps));
            }
            self.value = call.ite(letter.is_there, next, self.value);
        }
        self
    }

    /// The signed or unsigned long that is closest, and whether it differs.
    fn with_sign(self, call: &Call, is_negative: Word, is_signed: bool) -> (Word, Word) {
        let value = call.ite(is_negative, call.unary(UnaryOp::Neg, self.value, 64), self.value);
        if self.most <= i64::MAX as u128 {
            return (value, Word::FALSE);
        }
        let signed_limit = call.ite(is_negative, Word::size(i64::MIN as u64), Word::size(i64::MAX as u64));
        let limit = if is_signed { signed_limit } else { Word::size(u64::MAX) };
        let is_out_of_range = call.or(self.overflows, call.below(limit, self.value));
        (call.ite(is_out_of_range, limit, value), is_out_of_range)
    }
}

fn digit_value(call: &Call, code: Word, base: u8) -> Word {
    let word = |byte: u8| Word::new(byte.into(), code.width());
    let decimal = call.sub(code, word(b'0'));
    if base <= 10 {
        return decimal;
    }
    let alphabetic = call.sub(call.or(code, word(b'a' - b'A')), word(b'a' - 10));
    call.ite(call.at_most(code, word(b'9')), decimal, alphabetic)
}
