//! The formats of `scanf` (C17 7.21.6.2).

use pathfold_ir::{FloatKind, Scalar};

use crate::library::Invocation;
use crate::library::arguments::Variadic;
use crate::library::print::Reader;
use crate::library::text::ByteSet;
use crate::machine::{Machine, Step};
use crate::value::Value;

pub(super) enum Directive {
    /// Any amount of white space.
    Space,
    Literal(u8),
    /// `%n`
    Count(Target, u8),
    Field(Field),
}

pub(super) struct Field {
    pub(super) conversion: Conversion,
    pub(super) width: Option<u64>,
    /// Missing if the field is only skipped.
    pub(super) target: Option<Target>,
}

pub(super) struct Target {
    pub(super) address: Value,
    pub(super) name: String,
}

#[derive(Clone, Copy)]
pub(super) enum Conversion {
    Integer {
        base: u8,
        bits: u8,
        is_signed: bool,
    },
    Real(FloatKind),
    /// `%s`, `%[` and `%c`.
    Letters {
        set: ByteSet,
        unit: u8,
        is_terminated: bool,
    },
}

/// Follows the format that is the argument at `index`.
pub(super) fn directives(machine: &mut Machine, call: &Invocation, index: usize) -> Step<Vec<Directive>> {
    let codes = machine.string(call.argument(index), call.unit())?.known();
    let Some(codes) = codes.filter(|codes| codes.iter().all(|&code| code < 256)) else {
        return machine
            .unsupported(&format!("a format of {} that depends on inputs or is not ASCII", call.name));
    };
    let (mut reader, mut arguments, mut directives) =
        (Reader(&codes), Variadic::new(call, index + 1), Vec::new());
    while let Some(byte) = reader.0.split_off_first().map(|&code| code as u8) {
        if byte != b'%' {
            directives.push(if ByteSet::SPACE.has(byte) {
                Directive::Space
            } else {
                Directive::Literal(byte)
            });
            continue;
        } else if reader.take(b"%").is_some() {
            directives.extend([Directive::Space, Directive::Literal(b'%')]);
            continue;
        }
        let target = match reader.take(b"*") {
            Some(_) => None,
            None => Some(target(machine, call, &mut arguments)?),
        };
        let (width, bits) = (reader.number().filter(|&width| width > 0).map(|it| it as u64), reader.length());
        let letter = reader.take(b"diuoxXpfFeEgGaAsc[n");
        if letter == Some(b'n') {
            directives.extend(target.map(|target| Directive::Count(target, bits.min(64))));
            continue;
        }
        let Some(conversion) = letter.and_then(|letter| conversion(&mut reader, letter, bits)) else {
            return machine.unsupported(&format!("a conversion in the format of {}", call.name));
        };
        directives.extend((!matches!(letter, Some(b'c' | b'['))).then_some(Directive::Space));
        let width = width.or((letter == Some(b'c')).then_some(1));
        directives.push(Directive::Field(Field { conversion, width, target }));
    }
    Ok(directives)
}

fn target(machine: &mut Machine, call: &Invocation, arguments: &mut Variadic) -> Step<Target> {
    let name = match *arguments {
        Variadic::Own(index) => machine.argument_text(call, index),
        Variadic::List(_) => "field".to_owned(),
    };
    Ok(Target { name, address: arguments.next(machine, call, Scalar::Pointer)? })
}

fn conversion(reader: &mut Reader, letter: u8, bits: u8) -> Option<Conversion> {
    let integer = |base, is_signed| Conversion::Integer { base, bits: bits.min(64), is_signed };
    let letters = |set| Conversion::Letters {
        set,
        unit: if bits == 64 { 4 } else { 1 },
        is_terminated: letter != b'c',
    };
    Some(match (letter, bits) {
        (b'd', _) => integer(10, true),
        (b'i', _) => integer(0, true),
        (b'u', _) => integer(10, false),
        (b'o', _) => integer(8, false),
        (b'x' | b'X', _) => integer(16, false),
        (b'p', _) => Conversion::Integer { base: 16, bits: 64, is_signed: false },
        (b's', _) => letters(ByteSet::SPACE.complement()),
        (b'c', _) => letters(ByteSet::ALL),
        (b'[', _) => letters(scan_set(reader)?),
        (_, 128) => Conversion::Real(FloatKind::LongDouble),
        (_, 64) => Conversion::Real(FloatKind::Double),
        _ => Conversion::Real(FloatKind::Float),
    })
}

/// What follows `%[`. A bracket that comes first is a member.
fn scan_set(reader: &mut Reader) -> Option<ByteSet> {
    const DASH: u32 = b'-' as u32;
    let is_negated = reader.take(b"^").is_some();
    let count = 1 + reader.0.iter().skip(1).position(|&code| code == u32::from(b']'))?;
    let (mut members, mut set) = (&reader.0.split_off(..=count)?[..count], ByteSet::NONE);
    while let [first, rest @ ..] = members {
        let (last, rest) = match rest {
            [DASH, last, after @ ..] if last >= first => (last, after),
            _ => (first, rest),
        };
        (members, set) = (rest, set.with(ByteSet::range(*first as u8, *last as u8)));
    }
    Some(if is_negated { set.complement() } else { set })
}
