//! Numbers from strings (C17 7.22.1), and conversions between narrow and wide characters (C17 7.22.8).

use pathfold_ir::{FloatKind, Scalar};

use super::errno::{EINVAL, ERANGE};
use super::text::{ByteSet, Letters, Parsed, Places, Tape, UNLIMITED};
use super::{Invocation, Model, ctype};
use crate::machine::{Machine, Step};
use crate::value::{Value, Word};

pub(super) fn model(name: &str) -> Option<Model> {
    Some(match name {
        "atoi" | "atol" | "atoll" => |machine, call| Ok(integer(machine, call, 10, true)?.value),
        "strtol" | "strtoll" | "strtoimax" | "wcstol" | "wcstoll" | "wcstoimax" => {
            |machine, call| to_integer(machine, call, true)
        }
        "strtoul" | "strtoull" | "strtoumax" | "wcstoul" | "wcstoull" | "wcstoumax" => {
            |machine, call| to_integer(machine, call, false)
        }
        "atof" => |machine, call| Ok(real(machine, call, FloatKind::Double)?.value),
        "strtof" | "wcstof" => |machine, call| to_real(machine, call, FloatKind::Float),
        "strtod" | "wcstod" => |machine, call| to_real(machine, call, FloatKind::Double),
        "strtold" | "wcstold" => |machine, call| to_real(machine, call, FloatKind::LongDouble),
        "mbstowcs" => |machine, call| change_width(machine, call, 1, 4),
        "wcstombs" => |machine, call| change_width(machine, call, 4, 1),
        _ => return None,
    })
}

/// The start of the first argument that may belong to a number, and the places after its white space.
fn subject(machine: &mut Machine, call: &Invocation, body: ByteSet) -> Step<(Tape, Places)> {
    let mut is_leading = Word::TRUE;
    let letters = machine.string_while(call.argument(0), call.unit(), UNLIMITED, |machine, code| {
        let is_sign = machine.and(is_leading, ByteSet::SIGN.contains(machine, code));
        is_leading = machine.and(is_leading, ByteSet::SPACE.contains(machine, code));
        machine.or(machine.or(is_leading, is_sign), body.contains(machine, code))
    })?;
    let mut tape = Tape::new(letters);
    let places = tape.run(machine, &Places::start(), ByteSet::SPACE)?.ends;
    Ok((tape, places))
}

fn integer(machine: &mut Machine, call: &Invocation, base: u8, is_signed: bool) -> Step<Parsed> {
    let body = match base {
        0 | 16 => ByteSet::digits(16).with(ByteSet::of(b"xX")),
        _ => ByteSet::digits(base),
    };
    let (mut tape, places) = subject(machine, call, body)?;
    tape.integer(machine, &places, base, is_signed)
}

fn real(machine: &mut Machine, call: &Invocation, kind: FloatKind) -> Step<Parsed> {
    const BODY: ByteSet = ByteSet::digits(16).with(ByteSet::of(b".+-xXpPiInNtTyY"));
    let (mut tape, places) = subject(machine, call, BODY)?;
    tape.real(machine, &places, kind)
}

fn to_integer(machine: &mut Machine, call: &Invocation, is_signed: bool) -> Step<Value> {
    let base = machine.known_argument(call, 2, "a base")?;
    if !matches!(base, 0 | 2..=36) {
        machine.set_errno(EINVAL)?;
        return Ok(Value::Known(0));
    }
    let parsed = integer(machine, call, base as u8, is_signed)?;
    deliver(machine, call, &parsed)
}

fn to_real(machine: &mut Machine, call: &Invocation, kind: FloatKind) -> Step<Value> {
    let parsed = real(machine, call, kind)?;
    deliver(machine, call, &parsed)
}

/// Sets the end pointer and `errno`.
fn deliver(machine: &mut Machine, call: &Invocation, parsed: &Parsed) -> Step<Value> {
    if let Some(end) = machine.optional_argument(call, 1)? {
        let used = machine.ite(parsed.is_found, parsed.ends.index(machine), Word::size(0));
        let start = machine.pointer_argument(call, 0)?;
        machine.store(end, Scalar::Pointer, machine.past(start, used, call.unit()))?;
    }
    machine.set_errno_if(parsed.is_out_of_range, ERANGE)?;
    Ok(parsed.value)
}

fn change_width(machine: &mut Machine, call: &Invocation, from: u8, to: u8) -> Step<Value> {
    let target = machine.optional_argument(call, 0)?;
    let room = if target.is_some() { machine.size_argument(call, 2)? } else { UNLIMITED };
    let text = machine.string_within(call.argument(1), from, room)?;
    machine.require_ascii(&text)?;
    let length = text.length(machine);
    if let Some(target) = target {
        let is_terminated = machine.below(length, room);
        machine.store_string(is_terminated, target, to, &text)?;
        machine.store_letters(machine.not(is_terminated), target, to, &text)?;
    }
    Ok(length.into())
}

impl Machine<'_> {
    /// For text that changes its width: C libraries differ on what else the "C" locale can convert.
    pub(super) fn require_ascii(&mut self, text: &Letters) -> Step {
        let has_other = text.any(self, |code| self.not(ctype::is_ascii(self, code)));
        self.leave_out(has_other, "converting a character outside ASCII between narrow and wide")
    }
}
