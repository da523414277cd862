//! Numbers from strings (C17 7.22.1), and conversions between narrow and wide characters (C17 7.22.8).

use pathfold_exec::Step;
use pathfold_ir::{FloatKind, Scalar};
use pathfold_state::{Value, Word};

use super::errno::{EINVAL, ERANGE};
use super::text::{ByteSet, Letters, Parsed, Places, Tape, UNLIMITED};
use super::{Model, ctype};
use crate::Call;

pub(super) fn model(name: &str) -> Option<Model> {
    Some(match name {
        "atoi" | "atol" | "atoll" => |call| {
            let parsed = integer(call, 10, true)?;
            value_of(call, &parsed)
        },
        "strtol" | "strtoll" | "strtoimax" | "wcstol" | "wcstoll" | "wcstoimax" => {
            |call| to_integer(call, true)
        }
        "strtoul" | "strtoull" | "strtoumax" | "wcstoul" | "wcstoull" | "wcstoumax" => {
            |call| to_integer(call, false)
        }
        "atof" => |call| {
            let parsed = real(call, FloatKind::Double)?;
            value_of(call, &parsed)
        },
        "strtof" | "wcstof" => |call| to_real(call, FloatKind::Float),
        "strtod" | "wcstod" => |call| to_real(call, FloatKind::Double),
        "strtold" | "wcstold" => |call| to_real(call, FloatKind::LongDouble),
        "mbstowcs" => |call| change_width(call, 1, 4),
        "wcstombs" => |call| change_width(call, 4, 1),
        _ => return None,
    })
}

/// The start of the first argument that may belong to a number, and the places after its white space.
fn subject(call: &mut Call, body: ByteSet) -> Step<(Tape, Places)> {
    let mut is_leading = Word::TRUE;
    let letters = call.string_while(call.argument(0), call.unit(), UNLIMITED, |call, code| {
        let is_sign = call.and(is_leading, ByteSet::SIGN.contains(call, code));
        is_leading = call.and(is_leading, ByteSet::SPACE.contains(call, code));
        call.or(call.or(is_leading, is_sign), body.contains(call, code))
    })?;
    let mut tape = Tape::new(letters);
    let places = tape.run(call, &Places::start(), ByteSet::SPACE)?.ends;
    Ok((tape, places))
}

fn integer(call: &mut Call, base: u8, is_signed: bool) -> Step<Parsed> {
    let body = match base {
        0 | 16 => ByteSet::digits(16).with(ByteSet::of(b"xX")),
        _ => ByteSet::digits(base),
    };
    let (mut tape, places) = subject(call, body)?;
    tape.integer(call, &places, base, is_signed)
}

fn real(call: &mut Call, kind: FloatKind) -> Step<Parsed> {
    const BODY: ByteSet = ByteSet::digits(16).with(ByteSet::of(b".+-xXpPiInNtTyY"));
    let (mut tape, places) = subject(call, BODY)?;
    tape.real(call, &places, kind)
}

fn to_integer(call: &mut Call, is_signed: bool) -> Step<Value> {
    let base = call.known_argument(2, "a base")?;
    if !matches!(base, 0 | 2..=36) {
        call.set_errno(EINVAL)?;
        return Ok(Value::Known(0));
    }
    let parsed = integer(call, base as u8, is_signed)?;
    deliver(call, &parsed)
}

fn to_real(call: &mut Call, kind: FloatKind) -> Step<Value> {
    let parsed = real(call, kind)?;
    deliver(call, &parsed)
}

/// Sets the end pointer and `errno`.
fn deliver(call: &mut Call, parsed: &Parsed) -> Step<Value> {
    if let Some(end) = call.optional_argument(1)? {
        let used = call.ite(parsed.is_found, parsed.ends.index(call), Word::size(0));
        let start = call.pointer_argument(0)?;
        call.store(end, Scalar::Pointer, call.past(start, used, call.unit()))?;
    }
    value_of(call, parsed)
}

fn value_of(call: &mut Call, parsed: &Parsed) -> Step<Value> {
    call.set_errno_if(parsed.is_out_of_range, ERANGE)?;
    Ok(parsed.value)
}

fn change_width(call: &mut Call, from: u8, to: u8) -> Step<Value> {
    let target = call.optional_argument(0)?;
    let room = if target.is_some() { call.size_argument(2)? } else { UNLIMITED };
    let text = call.string_within(call.argument(1), from, room)?;
    call.require_ascii(&text)?;
    let length = text.length(call);
    if let Some(target) = target {
        let is_terminated = call.below(length, room);
        call.store_string(is_terminated, target, to, &text)?;
        call.store_letters(call.not(is_terminated), target, to, &text)?;
    }
    Ok(length.into())
}

impl Call<'_, '_> {
    /// For text that changes its width: C libraries differ on what else the "C" locale can convert.
    pub(super) fn require_ascii(&mut self, text: &Letters) -> Step {
        let has_other = text.any(self, |code| self.not(ctype::is_ascii(self, code)));
        self.leave_out(has_other, "converting a character outside ASCII between narrow and wide")
    }
}
