//! Floating-point numbers in text, as `strtod` reads them (C17 7.22.1.3).

use pathfold_ir::{FloatKind, Scalar};
use pathfold_smt::{BinaryOp, UnaryOp};
use rustc_apfloat::ieee::{Double, Single, X87DoubleExtended as Extended};
use rustc_apfloat::{Float, Round, Status};

use super::integer::{Magnitude, Parsed};
use super::tape::Run;
use super::{ByteSet, Places, Tape};
use crate::machine::{Machine, Step};
use crate::value::{Rare, Value, Word};

/// The parts of a number's text.
struct Shape {
    is_negative: Word,
    whole: Run,
    fraction: Run,
    /// Whether it is decimal digits, with or without a point, and nothing else.
    is_plain: Word,
    is_found: Word,
    ends: Places,
}

impl Tape {
    pub(crate) fn real(&mut self, machine: &mut Machine, from: &Places, kind: FloatKind) -> Step<Parsed> {
        let shape = self.shape(machine, from)?;
        let (value, is_out_of_range) = match self.known_text(machine, from, &shape)? {
            Some(text) => known_value(machine, &text, kind),
            None => (plain_value(machine, &shape, kind)?.into(), false),
        };
        let is_out_of_range = Word::truth(is_out_of_range);
        Ok(Parsed { value, is_found: shape.is_found, is_out_of_range, ends: shape.ends })
    }

    fn shape(&mut self, machine: &mut Machine, from: &Places) -> Step<Shape> {
        let (start, is_negative) = self.sign(machine, from)?;
        let infinity = self.after_word(machine, &start, b"inf")?;
        let in_full = self.after_word(machine, &infinity, b"inity")?;
        let named = longest(machine, &infinity, in_full);
        let nan = self.after_word(machine, &start, b"nan")?;
        let prefixed = self.after_word(machine, &start, b"0x")?;
        let (hexadecimal, ..) = self.mantissa(machine, &prefixed, 16)?;
        let scaled = self.exponent(machine, &hexadecimal, b"p")?;
        let hexadecimal = longest(machine, &hexadecimal, scaled);
        let (decimal, whole, fraction) = self.mantissa(machine, &start, 10)?;
        let scaled = self.exponent(machine, &decimal, b"e")?;
        let unusual = named.with(machine, &nan).with(machine, &hexadecimal).with(machine, &scaled);
        let is_plain = machine.not(unusual.any(machine));
        let found = longest(machine, &decimal, unusual);
        let is_found = found.any(machine);
        Ok(Shape { is_negative, whole, fraction, is_plain, is_found, ends: longest(machine, &start, found) })
    }

    /// The places after digits with an optional point, and the digits on its two sides.
    fn mantissa(&mut self, machine: &mut Machine, from: &Places, base: u8) -> Step<(Places, Run, Run)> {
        let whole = self.run(machine, from, ByteSet::digits(base))?;
        let [after_point, without_point] = self.step(machine, &whole.ends, ByteSet::of(b"."))?;
        let fraction = self.run(machine, &after_point, ByteSet::digits(base))?;
        let has_digits = machine.or(whole.has_letters(machine), fraction.has_letters(machine));
        Ok((without_point.with(machine, &fraction.ends).only_if(machine, has_digits), whole, fraction))
    }

    fn exponent(&mut self, machine: &mut Machine, from: &Places, marker: &[u8]) -> Step<Places> {
        let marked = self.after_word(machine, from, marker)?;
        let (signed, _) = self.sign(machine, &marked)?;
        let digits = self.run(machine, &signed, ByteSet::DIGIT)?;
        Ok(digits.ends.only_if(machine, digits.has_letters(machine)))
    }

    fn known_text(&mut self, machine: &mut Machine, from: &Places, shape: &Shape) -> Step<Option<String>> {
        if shape.is_found == Word::FALSE {
            return Ok(Some("0".to_owned()));
        }
        let (&[(start, _)], &[(end, _)]) = (&*from.0, &*shape.ends.0) else { return Ok(None) };
        let mut text = String::new();
        for index in start..end {
            let Some(code) = self.look(machine, Word::TRUE, index)?.code.known() else { return Ok(None) };
            text.push(char::from(code as u8).to_ascii_lowercase());
        }
        Ok(Some(text))
    }
}

/// `longer` where it applies, and else `shorter`.
fn longest(machine: &Machine, shorter: &Places, longer: Places) -> Places {
    shorter.only_if(machine, machine.not(longer.any(machine))).with(machine, &longer)
}

/// The value, and whether it is out of range.
fn known_value(machine: &Machine, text: &str, kind: FloatKind) -> (Value, bool) {
    let (bits, is_out_of_range) = match kind {
        FloatKind::Float => parse::<Single>(text),
        FloatKind::Double => parse::<Double>(text),
        FloatKind::LongDouble => parse::<Extended>(text),
    };
    let is_long = kind == FloatKind::LongDouble;
    (
        if is_long { machine.rare_value(Rare::LongDouble(bits)) } else { Value::Known(bits as u64) },
        is_out_of_range,
    )
}

fn parse<F: Float>(text: &str) -> (u128, bool) {
    let unsigned = text.trim_start_matches(['+', '-']);
    let exponent = if unsigned.starts_with("0x") && !unsigned.contains('p') { "p0" } else { "" };
    let (magnitude, status) = match F::from_str_r(&format!("{unsigned}{exponent}"), Round::NearestTiesToEven)
    {
        _ if unsigned.starts_with("inf") => (F::INFINITY, Status::OK),
        Ok(parsed) if unsigned != "nan" => (parsed.value, parsed.status),
        _ => (F::NAN, Status::OK),
    };
    let value = if text.starts_with('-') { -magnitude } else { magnitude };
    (value.to_bits(), status.intersects(Status::OVERFLOW | Status::UNDERFLOW))
}

/// With few digits, both they and the power of ten are exact, so one division rounds correctly.
fn plain_value(machine: &mut Machine, shape: &Shape, kind: FloatKind) -> Step<Word> {
    let most_digits = match kind {
        FloatKind::Float => 7,
        FloatKind::Double => 15,
        FloatKind::LongDouble => return machine.unsupported("a long double that depends on inputs"),
    };
    let count = |run: &Run| {
        let add = |sum, &(_, letter): &(_, super::Letter)| {
            machine.add(sum, machine.resize(letter.is_there, 16, false))
        };
        run.taken.iter().fold(Word::new(0, 16), add)
    };
    let decimals = count(&shape.fraction);
    let is_short = machine.at_most(machine.add(count(&shape.whole), decimals), Word::new(most_digits, 16));
    let what = format!("a float in unknown text, unless it is a plain decimal of up to {most_digits} digits");
    machine.leave_out(machine.not(machine.and(shape.is_plain, is_short)), &what)?;

    let width = Scalar::Float(kind).bits();
    let float = |integer| machine.unary(UnaryOp::UnsignedToFloat, integer, width);
    let digits =
        Magnitude::ZERO.followed_by(machine, &shape.whole, 10).followed_by(machine, &shape.fraction, 10);
    let scale = (1..=most_digits).fold(float(Word::size(1)), |rest, power| {
        machine.ite(machine.is(decimals, power), float(Word::size(10u64.pow(power as u32))), rest)
    });
    let magnitude = machine.binary(BinaryOp::FloatDiv, float(digits.value), scale);
    let negated = machine.or(magnitude, Word::new(1 << (width - 1), width));
    Ok(machine.ite(machine.and(shape.is_negative, shape.is_found), negated, magnitude))
}
