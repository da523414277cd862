//! The numbers that `scanf` finds in input that is not yet known: fresh values, and their text for a witness.

use pathfold_exec::{Step, StreamAssumption};
use pathfold_ir::{FloatKind, IntKind};
use pathfold_smt::{BinaryOp, UnaryOp};
use pathfold_state::{InputType, Text, Word};

use super::format::{Conversion, Field};
use crate::Call;
use crate::stream::Unseen;
use crate::text::ByteSet;

pub(super) fn read(call: &mut Call, stream: Unseen, field: &Field, name: &str) -> Step<Word> {
    match field.conversion {
        Conversion::Integer { base, bits, is_signed } => {
            integer(call, stream, name, field.width, base, kind_of(bits, is_signed))
        }
        Conversion::Real(kind) if field.width.is_none() => real(call, stream, name, kind),
        _ => call.unsupported("a width for a float in input that is not yet known"),
    }
}

pub(super) fn kind_of(bits: u8, is_signed: bool) -> IntKind {
    use IntKind::*;
    let kinds = if is_signed {
        [SignedChar, Short, Int, Long]
    } else {
        [UnsignedChar, UnsignedShort, UnsignedInt, UnsignedLong]
    };
    kinds[bits.ilog2() as usize - 3]
}

fn integer(
    call: &mut Call,
    stream: Unseen,
    name: &str,
    width: Option<u64>,
    base: u8,
    kind: IntKind,
) -> Step<Word> {
    let value = call.hidden_input(name.to_owned(), InputType::Int(kind));
    let wide = call.resize(value, 64, kind.is_signed());
    let radix = if base == 0 { 10 } else { u64::from(base) };
    let width = width.filter(|&width| width <= 64).map(|width| width as usize);
    let limit = width.and_then(|width| radix.checked_pow(width as u32));
    // A minus sign wraps an unsigned number around, which reaches what its digits alone can't.
    let signed = call.resize(value, 64, true);
    let wraps = limit.map_or(Word::FALSE, |limit| call.at_most(Word::size(limit), wide));
    let is_negative = call.binary(BinaryOp::Slt, signed, Word::size(0));
    let is_negative = call.and(call.or(Word::truth(kind.is_signed()), wraps), is_negative);
    let magnitude = call.ite(is_negative, call.unary(UnaryOp::Neg, signed, 64), wide);
    if let Some(limit) = limit {
        let limit = call.ite(is_negative, Word::size(limit / radix), Word::size(limit));
        call.constrain(call.below(magnitude, limit));
    }
    let first = stream.ahead(call);
    if let Some(first) = first {
        if base != 10 || width.is_some() || stream.has_ended(call) {
            return call.unsupported("this conversion of a number whose first character was put back");
        }
        let is_possible = may_start_with(call, first, is_negative, magnitude, kind);
        call.take_for_granted(StreamAssumption::NumberFits);
        call.assume(is_possible, |_| "the number is out of range".to_owned())?;
        stream.set_ahead(call, None);
    }
    // Zeros fill a width, so that whatever follows is no part of the number. `%i` would take them for octal.
    let filled = width.filter(|_| base != 0);
    let spell = move |values: &[u64]| {
        let (magnitude, sign) = (values[0], if values[1] == 1 { "-" } else { "" });
        let width = filled.unwrap_or(0).saturating_sub(sign.len());
        let text = match (radix, values.get(2).map(|&first| first as u8)) {
            (_, Some(b'-')) if !kind.is_signed() => {
                (magnitude.wrapping_neg() & pathfold_smt::mask(kind.bits())).to_string()
            }
            (_, Some(b'+' | b'-' | b'0')) => magnitude.to_string(),
            (_, Some(_)) => magnitude.to_string().split_off(1),
            (8, _) => format!("{sign}{magnitude:0width$o}"),
            (16, _) => format!("{sign}{magnitude:0width$x}"),
            _ => format!("{sign}{magnitude:0width$}"),
        };
        text.into_bytes()
    };
    stream.spell(call, Text::new([magnitude, is_negative].into_iter().chain(first).collect(), spell));
    // glibc looks at the next byte even when the width is used up.
    let excluded = if filled.is_some() { ByteSet::NONE } else { ByteSet::digits(radix as u8) };
    stream.exclude_if(call, Word::TRUE, excluded);
    Ok(wide)
}

/// Whether a decimal number can be written with this first character.
fn may_start_with(call: &Call, first: Word, is_negative: Word, magnitude: Word, kind: IntKind) -> Word {
    let digit = call.resize(call.sub(first, Word::new(b'0'.into(), 8)), 64, false);
    let powers =
        (0..=pathfold_smt::mask(kind.bits()).ilog10().min(18)).map(|power| Word::size(10u64.pow(power)));
    let leads = powers.fold(Word::FALSE, |any, power| {
        let least = call.mul(digit, power);
        call.or(any, call.and(call.at_most(least, magnitude), call.below(magnitude, call.add(least, power))))
    });
    let is_unsigned_match = call.or(ByteSet::of(b"+0").contains(call, first), leads);
    let is_minus_match = call.or(is_negative, call.is(magnitude, 0));
    let is_minus_match = call.or(is_minus_match, Word::truth(!kind.is_signed()));
    call.ite(call.is(first, b'-'.into()), is_minus_match, call.and(call.not(is_negative), is_unsigned_match))
}

fn real(call: &mut Call, stream: Unseen, name: &str, kind: FloatKind) -> Step<Word> {
    if kind == FloatKind::LongDouble || stream.ahead(call).is_some() {
        return call.unsupported("reading a long double, or a float whose first character was put back");
    }
    let value = call.hidden_input(name.to_owned(), InputType::Float(kind));
    let plain_nan = if kind == FloatKind::Float { f32::NAN.to_bits().into() } else { f64::NAN.to_bits() };
    call.constrain(call.or(call.binary(BinaryOp::FloatEq, value, value), call.is(value, plain_nan)));
    // Only `feof` can tell `inf`, after which scanf looks for more, from `infinity`.
    let is_short = match call.mentions(&["feof"]) {
        true => call.hidden_input(format!("short({name})"), InputType::Int(IntKind::Bool)),
        false => Word::FALSE,
    };
    let is_short = call.not(call.is(is_short, 0));
    let spell = move |values: &[u64]| match InputType::Float(kind).spell(values[0]) {
        text if text.starts_with("nan") => b"nan".to_vec(),
        text if values[1] == 1 => text.into_bytes(),
        text => text.replace("inf", "infinity").into_bytes(),
    };
    stream.spell(call, Text::new(vec![value, is_short], spell));
    let infinity =
        if kind == FloatKind::Float { f32::INFINITY.to_bits().into() } else { f64::INFINITY.to_bits() };
    let size = call.extract(value, 0, value.width() - 1);
    let is_finite = call.below(size, Word::new(infinity, size.width()));
    let has_looked = call.or(is_finite, call.and(is_short, call.is(size, infinity)));
    stream.exclude_if(call, has_looked, ByteSet::DIGIT);
    Ok(value)
}
