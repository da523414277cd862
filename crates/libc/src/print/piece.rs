//! Output that is to be compared. A number stays a value with its format for as long as that will do.

use pathfold_exec::{ForkLabels, Machine, Step};
use pathfold_ir::Span;
use pathfold_smt::{BinaryOp, UnaryOp, mask};
use pathfold_state::{Values, Word};

use super::format::Spec;
use super::real::Real;

#[derive(Clone, Copy)]
pub struct Piece {
    pub what: Printed,
    /// The call that has printed it.
    pub at: Span,
    /// Whether it is written in the program as text, and is no value.
    pub is_literal: bool,
}

#[derive(Clone, Copy)]
pub enum Printed {
    Byte(Word),
    Number(Number),
}

/// An integer or a `double`.
#[derive(Clone, Copy)]
pub struct Number {
    pub(super) spec: Spec,
    pub(super) value: Word,
}

/// Where a number may have spaces.
#[derive(PartialEq)]
pub enum Padding {
    None,
    Before,
    After,
}

impl Piece {
    pub fn value(self) -> Word {
        match self.what {
            Printed::Byte(value) | Printed::Number(Number { value, .. }) => value,
        }
    }

    pub fn with_value(mut self, new: Word) -> Self {
        let (Printed::Byte(value) | Printed::Number(Number { value, .. })) = &mut self.what;
        *value = new;
        self
    }
}

impl Number {
    /// An integer that `scanf` reads back in this base.
    pub(crate) fn plain(value: Word, base: u8, is_signed: bool) -> Self {
        let conversion = match base {
            8 => b'o',
            16 => b'x',
            _ if is_signed => b'd',
            _ => b'u',
        };
        Self { spec: Spec { conversion, ..Spec::default() }, value }
    }

    pub(crate) fn base(self) -> u64 {
        self.spec.base()
    }

    pub(crate) fn is_signed(self) -> bool {
        self.spec.is_signed()
    }

    pub fn is_integer(self) -> bool {
        b"diuoxXb".contains(&self.spec.conversion)
    }

    pub fn known_text(self) -> Option<String> {
        let bits = self.value.known()?;
        Some(if self.is_integer() {
            self.spec.integer(bits, self.value.width())
        } else {
            // The NaN that x86-64's arithmetic makes has its sign set.
            self.spec.real(Real::of_double(bits | u64::from(f64::from_bits(bits).is_nan()) << 63))
        })
    }

    pub fn has_format_of(self, other: Self) -> bool {
        self.spec == other.spec
    }

    pub fn padding(self) -> Padding {
        match self.spec {
            Spec { width: 0 | 1, .. } => Padding::None,
            Spec { is_left_aligned: true, .. } => Padding::After,
            Spec { pads_with_zeros: true, .. } => Padding::None,
            _ => Padding::Before,
        }
    }

    pub fn without_width(self) -> Self {
        Self { spec: Spec { width: 0, pads_with_zeros: false, is_left_aligned: false, ..self.spec }, ..self }
    }

    pub fn in_lowercase(self) -> Self {
        Self { spec: Spec { conversion: self.spec.conversion.to_ascii_lowercase(), ..self.spec }, ..self }
    }

    /// If the two have one format: the inputs on which their values differ. On all others they print alike.
    pub fn differs(self, other: Self, values: &Values) -> Option<Word> {
        let format = |Self { spec, .. }: Self| {
            let is_decimal = b"diu".contains(&spec.conversion);
            let padding =
                (spec.width > 1).then_some((spec.width, spec.is_left_aligned, spec.pads_with_zeros));
            let precision = spec.precision.or(b"fFeEgG".contains(&spec.conversion).then_some(6));
            let sign = if spec.conversion == b'u' { "" } else { spec.positive_sign };
            (if is_decimal { b'd' } else { spec.conversion }, padding, precision, spec.is_alternative, sign)
        };
        let [own, others] = [self, other].map(|it| match self.value.width() == other.value.width() {
            true => it.value,
            false => values.resize(it.value, 64, it.is_signed()),
        });
        let is_negative = values.binary(BinaryOp::Slt, own, Word::new(0, own.width()));
        let signs_differ = values.and(Word::truth(self.is_signed() != other.is_signed()), is_negative);
        (format(self) == format(other)).then(|| values.or(signs_differ, values.not(values.eq(own, others))))
    }

    /// Its bytes. An integer forks on its sign and its number of digits, and a float that depends on inputs has none.
    pub fn spell(self, machine: &mut Machine) -> Step<Option<Vec<Word>>> {
        let bytes = |text: String| Vec::from_iter(text.bytes().map(|it| Word::new(it.into(), 8)));
        if self.value.known().is_some() || !self.is_integer() {
            return Ok(self.known_text().map(bytes));
        }
        let (value, width, base) = (self.value, self.value.width(), self.base());
        let word = |bits| Word::new(bits, width);
        let is_negative =
            machine.and(Word::truth(self.is_signed()), machine.binary(BinaryOp::Slt, value, word(0)));
        let negated = machine.unary(UnaryOp::Neg, value, width);
        let largest = mask(width) >> u8::from(self.is_signed());
        let powers = std::iter::successors(Some(1u64), |it| it.checked_mul(base).filter(|&it| it <= largest));
        let powers = Vec::from_iter(powers);
        // Each shape has its condition, its count of digits and its sign.
        let mut shapes = vec![(machine.is(value, 0), 0, false)];
        for (has_minus, magnitude, has_sign) in
            [(false, value, machine.not(is_negative)), (true, negated, is_negative)]
        {
            for (index, &power) in powers.iter().enumerate().filter(|_| has_sign != Word::FALSE) {
                let is_short =
                    powers.get(index + 1).map_or(Word::TRUE, |&next| machine.below(magnitude, word(next)));
                let has_length = machine.and(machine.at_most(word(power), magnitude), is_short);
                shapes.push((machine.and(has_sign, has_length), index + 1, has_minus));
            }
        }
        let label = |&(_, count, has_minus): &(Word, usize, bool)| match count {
            0 => "zero".to_owned(),
            _ => format!("{}{}", if has_minus { "-" } else { "" }, "#".repeat(count)),
        };
        let labels = || ForkLabels {
            question: "the digits of a number".to_owned(),
            sides: shapes.iter().map(label).collect(),
        };
        let (_, count, has_minus) =
            shapes[machine.branch(&Vec::from_iter(shapes.iter().map(|it| it.0)), |_| labels())?];
        // The least number of that shape has all the other characters in their places.
        let least = count.checked_sub(1).map_or(0, |index| powers[index]);
        let text =
            self.spec.integer(if has_minus { least.wrapping_neg() & mask(width) } else { least }, width);
        let (end, mut bytes) = (text.trim_end().len(), bytes(text));
        for (byte, &power) in bytes[..end].iter_mut().rev().zip(&powers[..count]) {
            let digit = machine.binary(BinaryOp::UDiv, if has_minus { negated } else { value }, word(power));
            let digit = machine.resize(machine.binary(BinaryOp::URem, digit, word(base)), 8, false);
            let is_decimal = machine.or(Word::truth(base <= 10), machine.below(digit, Word::new(10, 8)));
            let ten = if self.spec.conversion == b'X' { b'A' } else { b'a' };
            let [zero, before_ten] = [b'0', ten - 10].map(|it| Word::new(it.into(), 8));
            *byte = machine.add(digit, machine.ite(is_decimal, zero, before_ten));
        }
        Ok(Some(bytes))
    }
}
