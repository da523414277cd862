//! Formatting integers and strings that depend on inputs, as pieces whose lengths do too.

use pathfold_smt::{BinaryOp, UnaryOp};
use pathfold_state::Word;

use super::format::Spec;
use crate::Call;
use crate::text::{Letter, Letters};

impl Spec {
    pub(super) fn integer_pieces(&self, call: &mut Call, value: Word) -> Vec<Letters> {
        let zero = Word::new(0, value.width());
        let is_negative = call.and(Word::truth(self.is_signed()), call.binary(BinaryOp::Slt, value, zero));
        let magnitude = call.ite(is_negative, call.unary(UnaryOp::Neg, value, value.width()), value);
        let mut pieces = match self.is_signed() {
            true => vec![only_if(is_negative, "-"), only_if(call.not(is_negative), self.positive_sign)],
            false => vec![only_if(call.not(call.is(value, 0)), self.base_prefix())],
        };
        let digits = self.digits(call, magnitude);
        let is_marked_octal = self.conversion == b'o' && self.is_alternative;
        let mut zeros = filler(call, b'0', self.precision.unwrap_or(1), digits.length(call));
        if is_marked_octal {
            let length = call.add(digits.length(call), Word::size(1));
            pieces.push(only_if(Word::TRUE, "0"));
            zeros = filler(call, b'0', self.precision.unwrap_or(1), length);
        }
        let after_prefix = pieces.len();
        pieces.extend([zeros, digits]);
        self.padded_pieces(call, pieces, self.fills_integer().then_some(after_prefix))
    }

    /// Fills up the field with spaces, or with zeros before the piece at an index.
    pub(super) fn padded_pieces(
        &self,
        call: &Call,
        mut pieces: Vec<Letters>,
        zeros_at: Option<usize>,
    ) -> Vec<Letters> {
        if self.width > 0 {
            let length = pieces.iter().fold(Word::size(0), |sum, it| call.add(sum, it.length(call)));
            let padding = filler(call, if zeros_at.is_some() { b'0' } else { b' ' }, self.width, length);
            pieces.insert(zeros_at.unwrap_or(if self.is_left_aligned { pieces.len() } else { 0 }), padding);
        }
        pieces
    }

    /// The digits from the first that is not zero on. Zero itself has one only if there is no precision.
    fn digits(&self, call: &mut Call, magnitude: Word) -> Letters {
        let most = call.range(magnitude).1;
        // Division is dear for a solver, and less so in fewer bits.
        let magnitude = call.resize(magnitude, (most.max(1).ilog2() as u8 + 1).max(8), false);
        let word = |bits| Word::new(bits, magnitude.width());
        let powers = std::iter::successors(Some(1u64), |power| power.checked_mul(self.base()));
        let shows_zero = self.precision.is_none() && !(self.conversion == b'o' && self.is_alternative);
        let mut letters: Vec<Letter> = Vec::new();
        for power in powers.take_while(|&power| power <= most.max(1)) {
            let is_there =
                call.or(Word::truth(power == 1 && shows_zero), call.at_most(word(power), magnitude));
            let digit = call.binary(BinaryOp::UDiv, magnitude, word(power));
            let digit = call.binary(BinaryOp::URem, digit, word(self.base()));
            // Where the number has this digit, the lower ones move one place to the right.
            let mut code = self.digit_code(call, call.resize(digit, 8, false));
            for letter in &mut letters {
                (letter.code, code) = (call.ite(is_there, code, letter.code), letter.code);
            }
            letters.push(Letter { is_there, code });
        }
        Letters(letters)
    }

    fn digit_code(&self, call: &Call, digit: Word) -> Word {
        let plus = |first: u8| call.add(digit, Word::new(first.into(), 8));
        let ten = if self.conversion == b'X' { b'A' } else { b'a' };
        call.ite(call.below(digit, Word::new(10, 8)), plus(b'0'), plus(ten - 10))
    }
}

fn only_if(is_there: Word, text: &str) -> Letters {
    Letters(text.bytes().map(|byte| Letter { is_there, code: Word::new(byte.into(), 8) }).collect())
}

/// As many of one character as make `length` up to `width`.
fn filler(call: &Call, byte: u8, width: usize, length: Word) -> Letters {
    let code = Word::new(byte.into(), 8);
    let is_there = (1..=width as u64).rev().map(|missing| call.below(length, Word::size(missing)));
    Letters(is_there.take_while(|&it| it != Word::FALSE).map(|is_there| Letter { is_there, code }).collect())
}
