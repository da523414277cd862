//! Floating-point numbers in text, as `strtod` reads them (C17 7.22.1.3).

use pathfold_exec::Step;
use pathfold_ir::{FloatKind, Scalar};
use pathfold_smt::{BinaryOp, UnaryOp};
use pathfold_state::{Compound, Value, Word};
use rustc_apfloat::ieee::{Double, Single, X87DoubleExtended as Extended};
use rustc_apfloat::{Float, Round, Status};

use super::integer::{Magnitude, Parsed};
use super::tape::Run;
use super::{ByteSet, Places, Tape};
use crate::Call;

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
    pub(crate) fn real(&mut self, call: &mut Call, from: &Places, kind: FloatKind) -> Step<Parsed> {
        let shape = self.shape(call, from)?;
        let (value, is_out_of_range) = match self.known_text(call, from, &shape)? {
            Some(text) => known_value(call, &text, kind),
            None => (plain_value(call, &shape, kind)?.into(), false),
        };
        let is_out_of_range = Word::truth(is_out_of_range);
        Ok(Parsed { value, is_found: shape.is_found, is_out_of_range, ends: shape.ends })
    }

    /// The same for `scanf`, which can put back only one letter. glibc keeps all that could have led to a
    /// number, and succeeds if a number starts it: `1e+` is 1.
    pub(crate) fn scanned_real(&mut self, call: &mut Call, from: &Places, kind: FloatKind) -> Step<Parsed> {
        let parsed = self.real(call, from, kind)?;
        let (start, _) = self.sign(call, from)?;
        let [nan, not_nan] = self.spelled_out(call, &start, b"nan")?;
        let [infinity, not_infinity] = self.spelled_out(call, &start, b"inf")?;
        let [in_full, not_in_full] = self.spelled_out(call, &infinity, b"inity")?;
        let misspelt = not_nan.with(call, &not_infinity).with(call, &not_in_full);
        let named = longest(call, &infinity, in_full).with(call, &nan);

        let prefixed = self.after_word(call, &start, b"0x")?;
        let prefixed = prefixed.only_if(call, call.below(prefixed.index(call), self.limit));
        let is_bare = self.step(call, &prefixed, ByteSet::digits(16).with(ByteSet::of(b".")))?[1].any(call);
        let hexadecimal = self.scanned_digits(call, &prefixed, 16, b"p")?;
        let decimal = self.scanned_digits(call, &start, 10, b"e")?;

        let is_found = call.and(parsed.is_found, call.not(call.or(is_bare, misspelt.any(call))));
        let ends = [hexadecimal, named, misspelt].into_iter().fold(decimal, |a, b| longest(call, &a, b));
        Ok(Parsed { is_found, ends, ..parsed })
    }

    /// Where the first letter of a word is met: the places after the word, and after a letter that is wrong.
    fn spelled_out(&mut self, call: &mut Call, from: &Places, word: &[u8]) -> Step<[Places; 2]> {
        let (mut places, mut wrong) = (self.after_word(call, from, &word[..1])?, Places::default());
        for letter in &word[1..] {
            let [moved, stayed] =
                self.step(call, &places, ByteSet::of(&[*letter, letter.to_ascii_uppercase()]))?;
            let [taken, at_end] = self.step(call, &stayed, ByteSet::ALL)?;
            (places, wrong) = (moved, wrong.with(call, &taken).with(call, &at_end));
        }
        Ok([places, wrong])
    }

    /// The places after as much of a mantissa and an exponent as there is.
    fn scanned_digits(&mut self, call: &mut Call, from: &Places, base: u8, marker: &[u8]) -> Step<Places> {
        let (mantissa, whole, fraction) = self.mantissa(call, from, base)?;
        let marked = self.after_word(call, &mantissa, marker)?;
        let (signed, _) = self.sign(call, &marked)?;
        let scaled = self.run(call, &signed, ByteSet::DIGIT)?.ends;
        Ok(longest(call, &longest(call, &whole.ends, fraction.ends), scaled))
    }

    fn shape(&mut self, call: &mut Call, from: &Places) -> Step<Shape> {
        let (start, is_negative) = self.sign(call, from)?;
        let infinity = self.after_word(call, &start, b"inf")?;
        let in_full = self.after_word(call, &infinity, b"inity")?;
        let named = longest(call, &infinity, in_full);
        let nan = self.after_word(call, &start, b"nan")?;
        let prefixed = self.after_word(call, &start, b"0x")?;
        let (hexadecimal, ..) = self.mantissa(call, &prefixed, 16)?;
        let scaled = self.exponent(call, &hexadecimal, b"p")?;
        let hexadecimal = longest(call, &hexadecimal, scaled);
        let (decimal, whole, fraction) = self.mantissa(call, &start, 10)?;
        let scaled = self.exponent(call, &decimal, b"e")?;
        let unusual = named.with(call, &nan).with(call, &hexadecimal).with(call, &scaled);
        let is_plain = call.not(unusual.any(call));
        let found = longest(call, &decimal, unusual);
        let is_found = found.any(call);
        Ok(Shape { is_negative, whole, fraction, is_plain, is_found, ends: longest(call, &start, found) })
    }

    /// The places after digits with an optional point, and the digits on its two sides.
    fn mantissa(&mut self, call: &mut Call, from: &Places, base: u8) -> Step<(Places, Run, Run)> {
        let whole = self.run(call, from, ByteSet::digits(base))?;
        let [after_point, without_point] = self.step(call, &whole.ends, ByteSet::of(b"."))?;
        let fraction = self.run(call, &after_point, ByteSet::digits(base))?;
        let has_digits = call.or(whole.has_letters(call), fraction.has_letters(call));
        Ok((without_point.with(call, &fraction.ends).only_if(call, has_digits), whole, fraction))
    }

    fn exponent(&mut self, call: &mut Call, from: &Places, marker: &[u8]) -> Step<Places> {
        let marked = self.after_word(call, from, marker)?;
        let (signed, _) = self.sign(call, &marked)?;
        let digits = self.run(call, &signed, ByteSet::DIGIT)?;
        Ok(digits.ends.only_if(call, digits.has_letters(call)))
    }

    fn known_text(&mut self, call: &mut Call, from: &Places, shape: &Shape) -> Step<Option<String>> {
        if shape.is_found == Word::FALSE {
            return Ok(Some("0".to_owned()));
        }
        let (&[(start, _)], &[(end, _)]) = (&*from.0, &*shape.ends.0) else { return Ok(None) };
        let mut text = String::new();
        for index in start..end {
            let Some(code) = self.look(call, Word::TRUE, index)?.code.known() else { return Ok(None) };
            text.push(char::from(code as u8).to_ascii_lowercase());
        }
        Ok(Some(text))
    }
}

/// `longer` where it applies, and else `shorter`.
fn longest(call: &Call, shorter: &Places, longer: Places) -> Places {
    shorter.only_if(call, call.not(longer.any(call))).with(call, &longer)
}

/// The value, and whether it is out of range.
fn known_value(call: &Call, text: &str, kind: FloatKind) -> (Value, bool) {
    let (bits, is_out_of_range) = match kind {
        FloatKind::Float => parse::<Single>(text),
        FloatKind::Double => parse::<Double>(text),
        FloatKind::LongDouble => parse::<Extended>(text),
    };
    let is_long = kind == FloatKind::LongDouble;
    (
        if is_long { call.compound_value(Compound::LongDouble(bits)) } else { Value::Known(bits as u64) },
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
fn plain_value(call: &mut Call, shape: &Shape, kind: FloatKind) -> Step<Word> {
    let most_digits = match kind {
        FloatKind::Float => 7,
        FloatKind::Double => 15,
        FloatKind::LongDouble => return call.unsupported("a long double that depends on inputs"),
    };
    let count = |run: &Run| {
        let add =
            |sum, &(_, letter): &(_, super::Letter)| call.add(sum, call.resize(letter.is_there, 16, false));
        run.taken.iter().fold(Word::new(0, 16), add)
    };
    let decimals = count(&shape.fraction);
    let is_short = call.at_most(call.add(count(&shape.whole), decimals), Word::new(most_digits, 16));
    let what = format!("a float in unknown text, unless it is a plain decimal of up to {most_digits} digits");
    call.leave_out(call.not(call.and(shape.is_plain, is_short)), &what)?;

    let width = Scalar::Float(kind).bits();
    let float = |integer| call.unary(UnaryOp::UnsignedToFloat, integer, width);
    let digits = Magnitude::ZERO.followed_by(call, &shape.whole, 10).followed_by(call, &shape.fraction, 10);
    let scale = (1..=most_digits).fold(float(Word::size(1)), |rest, power| {
        call.ite(call.is(decimals, power), float(Word::size(10u64.pow(power as u32))), rest)
    });
    let magnitude = call.binary(BinaryOp::FloatDiv, float(digits.value), scale);
    let negated = call.or(magnitude, Word::new(1 << (width - 1), width));
    Ok(call.ite(call.and(shape.is_negative, shape.is_found), negated, magnitude))
}
