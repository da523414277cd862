//! Formatting integers and strings that depend on inputs, as pieces whose lengths do too.

use pathfold_smt::{BinaryOp, UnaryOp};

use super::format::Spec;
use crate::library::text::{Letter, Letters};
use crate::machine::Machine;
use crate::value::Word;

impl Spec {
    pub(super) fn integer_pieces(&self, machine: &mut Machine, value: Word) -> Vec<Letters> {
        let zero = Word::new(0, value.width());
        let is_negative =
            machine.and(Word::truth(self.is_signed()), machine.binary(BinaryOp::Slt, value, zero));
        let magnitude = machine.ite(is_negative, machine.unary(UnaryOp::Neg, value, value.width()), value);
        let mut pieces = match self.is_signed() {
            true => vec![only_if(is_negative, "-"), only_if(machine.not(is_negative), self.positive_sign)],
            false => vec![only_if(machine.not(machine.is(value, 0)), self.base_prefix())],
        };
        let digits = self.digits(machine, magnitude);
        let is_marked_octal = self.conversion == b'o' && self.is_alternative;
        let mut zeros = filler(machine, b'0', self.precision.unwrap_or(1), digits.length(machine));
        if is_marked_octal {
            let length = machine.add(digits.length(machine), Word::size(1));
            pieces.push(only_if(Word::TRUE, "0"));
            zeros = filler(machine, b'0', self.precision.unwrap_or(1), length);
        }
        let after_prefix = pieces.len();
        pieces.extend([zeros, digits]);
        self.padded_pieces(machine, pieces, self.fills_integer().then_some(after_prefix))
    }

    /// Fills up the field with spaces, or with zeros before the piece at an index.
    pub(super) fn padded_pieces(
        &self,
        machine: &Machine,
        mut pieces: Vec<Letters>,
        zeros_at: Option<usize>,
    ) -> Vec<Letters> {
        if self.width > 0 {
            let length = pieces.iter().fold(Word::size(0), |sum, it| machine.add(sum, it.length(machine)));
            let padding = filler(machine, if zeros_at.is_some() { b'0' } else { b' ' }, self.width, length);
            pieces.insert(zeros_at.unwrap_or(if self.is_left_aligned { pieces.len() } else { 0 }), padding);
        }
        pieces
    }

    /// The digits from the first that is not zero on. Zero itself has one only if there is no precision.
    fn digits(&self, machine: &mut Machine, magnitude: Word) -> Letters {
        let most = machine.range(magnitude).1;
        // Division is dear for a solver, and less so in fewer bits.
        let magnitude = machine.resize(magnitude, (most.max(1).ilog2() as u8 + 1).max(8), false);
        let word = |bits| Word::new(bits, magnitude.width());
        let powers = std::iter::successors(Some(1u64), |power| power.checked_mul(self.base()));
        let shows_zero = self.precision.is_none() && !(self.conversion == b'o' && self.is_alternative);
        let mut letters: Vec<Letter> = Vec::new();
        for power in powers.take_while(|&power| power <= most.max(1)) {
            let is_there =
                machine.or(Word::truth(power == 1 && shows_zero), machine.at_most(word(power), magnitude));
            let digit = machine.binary(BinaryOp::UDiv, magnitude, word(power));
            let digit = machine.binary(BinaryOp::URem, digit, word(self.base()));
            // Where the number has this digit, the lower ones move one place to the right.
            let mut code = self.digit_code(machine, machine.resize(digit, 8, false));
            for letter in &mut letters {
                (letter.code, code) = (machine.ite(is_there, code, letter.code), letter.code);
            }
            letters.push(Letter { is_there, code });
        }
        Letters(letters)
    }

    fn digit_code(&self, machine: &Machine, digit: Word) -> Word {
        let plus = |first: u8| machine.add(digit, Word::new(first.into(), 8));
        let ten = if self.conversion == b'X' { b'A' } else { b'a' };
        machine.ite(machine.below(digit, Word::new(10, 8)), plus(b'0'), plus(ten - 10))
    }
}

fn only_if(is_there: Word, text: &str) -> Letters {
    Letters(text.bytes().map(|byte| Letter { is_there, code: Word::new(byte.into(), 8) }).collect())
}

/// As many of one character as make `length` up to `width`.
fn filler(machine: &Machine, byte: u8, width: usize, length: Word) -> Letters {
    let code = Word::new(byte.into(), 8);
    let is_there = (1..=width as u64).rev().map(|missing| machine.below(length, Word::size(missing)));
    Letters(is_there.take_while(|&it| it != Word::FALSE).map(|is_there| Letter { is_there, code }).collect())
}
