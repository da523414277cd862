//! `scanf` on input that is made as it is read. A field meets the end, a mismatch or a fresh value, which
//! becomes text only in a witness.

use pathfold_ir::{FloatKind, IntKind};
use pathfold_smt::{BinaryOp, UnaryOp, sign_extend};

use super::format::{Conversion, Directive, Field};
use crate::inputs::{InputType, Text};
use crate::library::MINUS_ONE;
use crate::library::stream::{Unseen, Wanted};
use crate::library::text::{ByteSet, UNLIMITED};
use crate::machine::{Machine, Step};
use crate::value::{Value, Word};

const WELL_FORMED: &str =
    "where scanf wants a number, the input has a valid one or a character that starts none";

#[derive(PartialEq)]
enum Met {
    Match,
    Mismatch,
    End,
}

pub(super) fn scan(machine: &mut Machine, stream: Unseen, directives: &[Directive]) -> Step<Value> {
    let mut assigned = 0;
    for (index, directive) in directives.iter().enumerate() {
        let met = match directive {
            Directive::Space => {
                skip_space(machine, stream, if index == 0 { b'\n' } else { b' ' })?;
                continue;
            }
            Directive::Literal(byte) => literal(machine, stream, *byte)?,
            Directive::Count(..) => return machine.unsupported("%n on input that is not yet known"),
            Directive::Field(field) => read_field(machine, stream, field)?,
        };
        match met {
            Met::Match => {
                assigned += u64::from(matches!(directive, Directive::Field(Field { target: Some(_), .. })))
            }
            Met::End if assigned == 0 => return Ok(MINUS_ONE),
            Met::End | Met::Mismatch => break,
        }
    }
    Ok(Value::Known(assigned))
}

/// The program can't tell how much space there was, so the witness has one character of it, where it needs any.
fn skip_space(machine: &mut Machine, stream: Unseen, preferred: u8) -> Step {
    if let Some(byte) = stream.ahead(machine) {
        if machine.usually("no space", machine.not(ByteSet::SPACE.contains(machine, byte)), "white space")? {
            return Ok(());
        }
        stream.set_ahead(machine, None);
    }
    if stream.has_ended(machine) {
        stream.end(machine);
        return Ok(());
    }
    let excluded = stream.excluded(machine);
    let spaces = std::iter::once(preferred).chain(*b"\n \t\r\x0b\x0c");
    let Some(space) = spaces.into_iter().find(|&space| !excluded.has(space)) else { return Ok(()) };
    if excluded != ByteSet::NONE {
        stream.spell(machine, Text::new(Vec::new(), move |_| vec![space]));
    }
    stream.exclude(machine, ByteSet::SPACE);
    Ok(())
}

/// Forks on whether the next byte is one of those that start a match. If it is not, it stays unread.
fn meet(machine: &mut Machine, stream: Unseen, label: &str, starts: ByteSet) -> Step<Met> {
    let outcomes = [
        (label, stream.may_start_with(machine, starts)),
        ("no match", stream.may_start_with(machine, starts.complement())),
        (Unseen::END, stream.may_end(machine)),
    ];
    Ok(match machine.outcome(&outcomes)? {
        0 => Met::Match,
        1 => {
            stream.look(machine, "mismatch", starts.complement());
            Met::Mismatch
        }
        _ => {
            stream.end(machine);
            Met::End
        }
    })
}

fn literal(machine: &mut Machine, stream: Unseen, byte: u8) -> Step<Met> {
    let met = meet(machine, stream, &format!("'{}'", byte.escape_ascii()), ByteSet::of(&[byte]))?;
    if met == Met::Match {
        if stream.ahead(machine).is_none() {
            stream.spell(machine, Text::new(Vec::new(), move |_| vec![byte]));
        }
        stream.set_ahead(machine, None);
        stream.exclude(machine, ByteSet::NONE);
    }
    Ok(met)
}

fn read_field(machine: &mut Machine, stream: Unseen, field: &Field) -> Step<Met> {
    let name = field.target.as_ref().map_or("skipped", |target| &target.name);
    let starts = match field.conversion {
        Conversion::Letters { set, unit, .. } => {
            return read_letters(machine, stream, field, name, set, unit);
        }
        Conversion::Integer { base: 0, .. } => ByteSet::DIGIT,
        Conversion::Integer { base, .. } => ByteSet::digits(base),
        Conversion::Real(_) => ByteSet::DIGIT.with(ByteSet::of(b".iInN")),
    };
    machine.ledger.assume(WELL_FORMED);
    if stream.excluded(machine).without(ByteSet::SPACE) != ByteSet::NONE {
        stream.peek(machine, "next")?;
    }
    let met = meet(machine, stream, "a number", starts.with(ByteSet::SIGN))?;
    if met == Met::Match {
        let value = match field.conversion {
            Conversion::Integer { base, bits, is_signed } => {
                integer(machine, stream, name, field.width, base, kind_of(bits, is_signed))?
            }
            Conversion::Real(kind) if field.width.is_none() => real(machine, stream, name, kind)?,
            _ => return machine.unsupported("a width for a float in input that is not yet known"),
        };
        field.store_number(machine, Word::TRUE, value.into())?;
    }
    Ok(met)
}

fn kind_of(bits: u8, is_signed: bool) -> IntKind {
    use IntKind::*;
    let kinds = if is_signed {
        [SignedChar, Short, Int, Long]
    } else {
        [UnsignedChar, UnsignedShort, UnsignedInt, UnsignedLong]
    };
    kinds[bits.ilog2() as usize - 3]
}

fn integer(
    machine: &mut Machine,
    stream: Unseen,
    name: &str,
    width: Option<u64>,
    base: u8,
    kind: IntKind,
) -> Step<Word> {
    let value = machine.hidden_input(name.to_owned(), InputType::Int(kind));
    let wide = machine.resize(value, 64, kind.is_signed());
    let is_negative =
        machine.and(Word::truth(kind.is_signed()), machine.binary(BinaryOp::Slt, wide, Word::size(0)));
    let magnitude = machine.ite(is_negative, machine.unary(UnaryOp::Neg, wide, 64), wide);
    let radix = if base == 0 { 10 } else { u64::from(base) };
    let width = width.filter(|&width| width <= 64).map(|width| width as usize);
    if let Some(bound) = width.and_then(|width| radix.checked_pow(width as u32)) {
        let bound = machine.ite(is_negative, Word::size(bound / radix), Word::size(bound));
        machine.constrain(machine.below(magnitude, bound));
    }
    let first = stream.ahead(machine);
    if let Some(first) = first {
        if base != 10 || width.is_some() || stream.has_ended(machine) {
            return machine.unsupported("this conversion of a number whose first character was put back");
        }
        let is_possible = may_start_with(machine, first, is_negative, magnitude, kind);
        machine.assume(is_possible, |_| "the number is out of range".to_owned())?;
        stream.set_ahead(machine, None);
    }
    // Zeros fill a width, so that whatever follows is no part of the number. `%i` would take them for octal.
    let filled = width.filter(|_| base != 0);
    let spell = move |values: &[u64]| {
        let number =
            if kind.is_signed() { sign_extend(values[0], kind.bits()).into() } else { i128::from(values[0]) };
        let (width, put_back) = (filled.unwrap_or(0), values.get(1).map(|&first| first as u8));
        let text = match (radix, put_back) {
            (_, Some(b'+' | b'-' | b'0')) => number.abs().to_string(),
            (_, Some(_)) => number.to_string().split_off(1),
            (8, _) => format!("{number:0width$o}"),
            (16, _) => format!("{number:0width$x}"),
            _ => format!("{number:0width$}"),
        };
        text.into_bytes()
    };
    stream.spell(machine, Text::new([value].into_iter().chain(first).collect(), spell));
    let prefix = if base == 0 || base == 16 { ByteSet::of(b"xX") } else { ByteSet::NONE };
    stream.exclude(
        machine,
        if filled.is_some() { ByteSet::NONE } else { ByteSet::digits(radix as u8).with(prefix) },
    );
    Ok(wide)
}

/// Whether a decimal number can be written with this first character.
fn may_start_with(machine: &Machine, first: Word, is_negative: Word, magnitude: Word, kind: IntKind) -> Word {
    let digit = machine.resize(machine.sub(first, Word::new(b'0'.into(), 8)), 64, false);
    let powers =
        (0..=pathfold_smt::mask(kind.bits()).ilog10().min(18)).map(|power| Word::size(10u64.pow(power)));
    let leads = powers.fold(Word::FALSE, |any, power| {
        let least = machine.mul(digit, power);
        machine.or(
            any,
            machine
                .and(machine.at_most(least, magnitude), machine.below(magnitude, machine.add(least, power))),
        )
    });
    let is_unsigned_match = machine.or(ByteSet::of(b"+0").contains(machine, first), leads);
    let is_minus_match = machine.or(is_negative, machine.is(magnitude, 0));
    machine.ite(
        machine.is(first, b'-'.into()),
        is_minus_match,
        machine.and(machine.not(is_negative), is_unsigned_match),
    )
}

fn real(machine: &mut Machine, stream: Unseen, name: &str, kind: FloatKind) -> Step<Word> {
    if kind == FloatKind::LongDouble || stream.ahead(machine).is_some() {
        return machine.unsupported("reading a long double, or a float whose first character was put back");
    }
    let value = machine.hidden_input(name.to_owned(), InputType::Float(kind));
    let plain_nan = if kind == FloatKind::Float { f32::NAN.to_bits().into() } else { f64::NAN.to_bits() };
    machine
        .constrain(machine.or(machine.binary(BinaryOp::FloatEq, value, value), machine.is(value, plain_nan)));
    let spell = move |values: &[u64]| match InputType::Float(kind).spell(values[0]) {
        text if text.starts_with("nan") => b"nan".to_vec(),
        text => text.replace("inf", "infinity").into_bytes(),
    };
    stream.spell(machine, Text::new(vec![value], spell));
    stream.exclude(machine, ByteSet::DIGIT.with(ByteSet::of(b"eE(")));
    Ok(value)
}

fn read_letters(
    machine: &mut Machine,
    stream: Unseen,
    field: &Field,
    name: &str,
    set: ByteSet,
    unit: u8,
) -> Step<Met> {
    let met = meet(machine, stream, if field.width == Some(1) { "a character" } else { "a word" }, set)?;
    if met != Met::Match {
        return Ok(met);
    }
    let target = field.target.as_ref().map(|target| (target.address, unit));
    let wanted = Wanted { name: name.to_owned(), limit: field.width.map_or(UNLIMITED, Word::size), target };
    let most = if target.is_none() && field.width.is_none() { 1 } else { wanted.most(machine)? };
    // A byte outside the set stands for the end of the word. If there is none, a count does.
    let count = (set == ByteSet::ALL && most > 1).then(|| machine.hidden_count(name));
    let letters = stream.take(machine, name, set, most, |machine, index, _, code| {
        count.map_or_else(|| set.contains(machine, code), |count| machine.below(Word::size(index), count))
    });
    field.store_letters(machine, &letters)?;
    let is_full = field.width.map_or(Word::FALSE, |width| letters.get(width as usize - 1).is_there);
    let is_short = machine.happens("shorter than the width", machine.not(is_full), "fills the width")?;
    match () {
        _ if is_short && stream.has_ended(machine) => stream.end(machine),
        _ if is_short => stream.exclude(machine, set),
        _ => {}
    }
    Ok(met)
}
