//! Floating-point constants as their bits, computed alike on every host.

use std::cmp::Ordering;

use pathfold_ir::{Arithmetic, FloatKind};
use rustc_apfloat::ieee::{Double, Single, X87DoubleExtended as Widest};
use rustc_apfloat::{Float, FloatConvert, Status};

/// Evaluates `$body` with `$format` naming the format of `$kind`.
macro_rules! with_format {
    ($kind:expr, $format:ident => $body:expr) => {
        match $kind {
            FloatKind::Float => {
                type $format = Single;
                $body
            }
            FloatKind::Double => {
                type $format = Double;
                $body
            }
            FloatKind::LongDouble => {
                type $format = Widest;
                $body
            }
        }
    };
}

pub(crate) fn parse(text: &str, kind: FloatKind) -> Option<u128> {
    // The time to parse grows with the square of the digits, and no format tells this many apart.
    const LONGEST: usize = 20_000;
    if text.len() > LONGEST || !text.ends_with(|last: char| last.is_ascii_digit() || last == '.') {
        return None;
    }
    with_format!(kind, F => text.parse::<F>().ok().map(F::to_bits))
}

pub(crate) fn arithmetic(op: Arithmetic, kind: FloatKind, left: u128, right: u128) -> Option<u128> {
    with_format!(kind, F => {
        let (left, right) = (F::from_bits(left), F::from_bits(right));
        let result = match op {
            Arithmetic::Add => left + right,
            Arithmetic::Subtract => left - right,
            Arithmetic::Multiply => left * right,
            Arithmetic::Divide => left / right,
            _ => return None,
        };
        Some(result.value.to_bits())
    })
}

pub(crate) fn negate(bits: u128, kind: FloatKind) -> u128 {
    with_format!(kind, F => (-F::from_bits(bits)).to_bits())
}

pub(crate) fn compare(kind: FloatKind, left: u128, right: u128) -> Option<Ordering> {
    widen(left, kind).partial_cmp(&widen(right, kind))
}

pub(crate) fn convert(bits: u128, from: FloatKind, to: FloatKind) -> u128 {
    narrow(widen(bits, from), to)
}

pub(crate) fn from_integer(value: i128, kind: FloatKind) -> u128 {
    narrow(Widest::from_i128(value).value, kind)
}

pub(crate) fn from_wide(bits: u128, is_signed: bool, kind: FloatKind) -> u128 {
    with_format!(kind, F => if is_signed { F::from_i128(bits as i128) } else { F::from_u128(bits) }.value.to_bits())
}

/// Rounds toward zero.
pub(crate) fn to_integer(bits: u128, kind: FloatKind) -> Option<i128> {
    let result = widen(bits, kind).to_i128(128);
    (!result.status.contains(Status::INVALID_OP)).then_some(result.value)
}

fn widen(bits: u128, kind: FloatKind) -> Widest {
    with_format!(kind, F => F::from_bits(bits).convert(&mut false).value)
}

fn narrow(value: Widest, kind: FloatKind) -> u128 {
    with_format!(kind, F => FloatConvert::<F>::convert(value, &mut false).value.to_bits())
}
