//! The formats of `scanf` (C17 7.21.6.2).

use pathfold_exec::Step;
use pathfold_ir::{FloatKind, Scalar};
use pathfold_state::Value;

use crate::Call;
use crate::print::{Arguments, Needed, Reader};
use crate::text::ByteSet;

pub(super) enum Directive {
    /// Any amount of white space.
    Space,
    Literal(u8),
    /// `%n`
    Count(Target, u8),
    Field(Field),
    /// A conversion that is not valid, at which the call stops.
    Invalid,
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

impl Directive {
    pub(super) const MISMATCH: &str = "no match";

    pub(super) fn assigns(&self) -> bool {
        matches!(self, Self::Field(Field { target: Some(_), .. }))
    }

    /// What the tree calls the outcome in which it matches.
    pub(super) fn outcome(&self) -> String {
        match self {
            Self::Literal(byte) => format!("'{}'", byte.escape_ascii()),
            Self::Field(field) => field.outcome().to_owned(),
            _ => String::new(),
        }
    }
}

impl Field {
    pub(super) const SHORT: &str = "shorter than the width";
    pub(super) const FULL: &str = "fills the width";

    pub(super) fn outcome(&self) -> &'static str {
        match self.conversion {
            Conversion::Letters { .. } if self.width == Some(1) => "a character",
            Conversion::Letters { .. } => "a word",
            _ => "a number",
        }
    }
}

/// Follows the format that is the argument at `index`.
pub(super) fn directives(call: &mut Call, index: usize) -> Step<Vec<Directive>> {
    let codes = call.string(call.argument(index), call.unit())?.known();
    let Some(codes) = codes.filter(|codes| codes.iter().all(|&code| code < 256)) else {
        return call
            .unsupported(&format!("a format of {} that depends on inputs or is not ASCII", call.name));
    };
    let (mut reader, mut arguments, mut directives) =
        (Reader(&codes), Arguments::after_format(call, index), Vec::new());
    loop {
        let before = reader.0;
        let Some(byte) = reader.0.split_off_first().map(|&code| code as u8) else { return Ok(directives) };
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
        let is_assigned = reader.take(b"*").is_none();
        let (width, bits) = (reader.number().filter(|&width| width > 0).map(|it| it as u64), reader.length());
        if reader.take(b"m$'ICS").is_some() {
            return call.unsupported(&format!("a conversion in the format of {}", call.name));
        }
        let letter = reader.conversion(b"diuoxXpfFeEgGaAsc[n", bits);
        let Some((letter, conversion)) = letter.and_then(|it| Some((it, conversion(&mut reader, it, bits)?)))
        else {
            if reader.since(before).ends_with(&[b'.'.into()]) {
                _ = (reader.number(), reader.length(), reader.take(b"dfegs"));
            }
            arguments.conversion = reader.since(before);
            arguments.report_invalid(call)?;
            directives.extend([Directive::Space, Directive::Invalid]);
            return Ok(directives);
        };
        arguments.conversion = reader.since(before);
        let stored = if letter == b'p' { Scalar::Pointer } else { conversion.stored() };
        let target = is_assigned.then(|| target(call, &mut arguments, stored)).transpose()?;
        if letter == b'n' {
            directives.extend(target.map(|target| Directive::Count(target, stored.bits())));
            continue;
        }
        directives.extend((!matches!(letter, b'c' | b'[')).then_some(Directive::Space));
        let width = width.or((letter == b'c').then_some(1));
        directives.push(Directive::Field(Field { conversion, width, target }));
    }
}

fn target(call: &mut Call, from: &mut Arguments, stored: Scalar) -> Step<Target> {
    let name = from.index().map_or_else(|| "field".to_owned(), |index| call.target_text(index, stored));
    Ok(Target { name, address: from.next(call, Needed::PointerTo(stored))? })
}

impl Conversion {
    /// The type of the number, or of each character.
    pub(super) fn stored(self) -> Scalar {
        match self {
            Self::Integer { bits, is_signed, .. } => Needed::integer(bits, is_signed),
            Self::Real(kind) => Scalar::Float(kind),
            Self::Letters { unit, .. } => Needed::integer(8 * unit, true),
        }
    }
}

fn conversion(reader: &mut Reader, letter: u8, bits: u8) -> Option<Conversion> {
    let integer = |base, is_signed| Conversion::Integer { base, bits: bits.min(64), is_signed };
    let letters = |set| Conversion::Letters {
        set,
        unit: if bits == 64 { 4 } else { 1 },
        is_terminated: letter != b'c',
    };
    Some(match (letter, bits) {
        (b'd' | b'n', _) => integer(10, true),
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
