//! The values and types of numbers, characters and strings as they are written.

use pathfold_ir::{FloatKind, IntKind};

use crate::diagnostic::{Result, fail};
use crate::float;
use crate::lex::Token;

pub(crate) enum Number {
    Int(u64, IntKind),
    Float(u128, FloatKind),
    /// A number of a type that is not modelled, named for the user.
    Unsupported(&'static str),
}

pub(crate) fn number(token: &Token) -> Result<Number> {
    let text = token.text.to_ascii_lowercase().replace('\'', "");
    let (radix, digits) = match text.as_bytes() {
        [b'0', b'x', ..] => (16, &text[2..]),
        [b'0', b'b', ..] => (2, &text[2..]),
        [b'0', ..] => (8, &text[..]),
        _ => (10, &text[..]),
    };
    if text.ends_with(['i', 'j']) || text.ends_with("if") || text.ends_with("il") {
        return Ok(Number::Unsupported("complex numbers"));
    }
    let number = if digits.contains(['.', if radix == 16 { 'p' } else { 'e' }]) {
        floating(&text)
    } else {
        let end = digits.find(|letter: char| !letter.is_digit(radix)).unwrap_or(digits.len());
        if radix == 8 && digits[end..].starts_with(['8', '9']) {
            return fail(
                token.span,
                format!("'{}' starts with 0, so it is octal and can't hold 8 or 9", token.text),
            );
        }
        match u64::from_str_radix(&digits[..end], radix) {
            Ok(value) => integer_kind(value, radix, &digits[end..]).map(|kind| Number::Int(value, kind)),
            Err(_) if end > 0 => return fail(token.span, "this number is too large for any integer type"),
            Err(_) => None,
        }
    };
    number.map_or_else(|| fail(token.span, format!("'{}' is not a valid number", token.text)), Ok)
}

/// The first type that holds the value (C17 6.4.4.1).
fn integer_kind(value: u64, radix: u32, suffix: &str) -> Option<IntKind> {
    use IntKind::{Int, Long, LongLong, UnsignedInt, UnsignedLong, UnsignedLongLong};
    let candidates: &[IntKind] = match suffix {
        "" if radix == 10 => &[Int, Long, UnsignedLong],
        "" => &[Int, UnsignedInt, Long, UnsignedLong],
        "u" => &[UnsignedInt, UnsignedLong],
        "l" => &[Long, UnsignedLong],
        "ul" | "lu" => &[UnsignedLong],
        "ll" => &[LongLong, UnsignedLongLong],
        "ull" | "llu" => &[UnsignedLongLong],
        _ => &[],
    };
    candidates
        .iter()
        .copied()
        .find(|kind| u128::from(value) >> (kind.bits() - u8::from(kind.is_signed())) == 0)
}

fn floating(text: &str) -> Option<Number> {
    use FloatKind::{Double, Float, LongDouble};
    if text.starts_with("0x") && !text.contains('p') {
        return None;
    }
    if text.ends_with("f128") || text.ends_with('q') {
        return Some(Number::Unsupported("_Float128"));
    }
    let suffixes = [
        ("f32x", Double),
        ("f64x", LongDouble),
        ("f32", Float),
        ("f64", Double),
        ("f", Float),
        ("l", LongDouble),
    ];
    let with_suffix = suffixes.iter().find_map(|&(suffix, kind)| Some((text.strip_suffix(suffix)?, kind)));
    let (digits, kind) = with_suffix.unwrap_or((text, Double));
    Some(Number::Float(float::parse(digits, kind)?, kind))
}

/// The bits of a character constant.
pub(crate) fn character(token: &Token) -> Result<(u64, IntKind)> {
    let kind = element_kind(token);
    let mut units = Vec::new();
    decode(token, kind, &mut units)?;
    match (kind, &units[..]) {
        (_, []) => fail(token.span, "a character constant can't be empty"),
        (IntKind::Char, &[unit]) => Ok((u64::from(unit as i8 as u32), IntKind::Int)),
        (IntKind::Char, _) => Ok((units.iter().fold(0, |all, unit| all << 8 | unit).into(), IntKind::Int)),
        (_, &[.., unit]) => Ok((unit.into(), kind)),
    }
}

/// The bytes of adjacent string literals, with the terminator, and the type of their elements.
pub(crate) fn string(tokens: &[Token]) -> Result<(Vec<u8>, IntKind)> {
    let kind = tokens.iter().map(element_kind).find(|&kind| kind != IntKind::Char).unwrap_or(IntKind::Char);
    let mut units = Vec::new();
    for token in tokens {
        decode(token, kind, &mut units)?;
    }
    units.push(0);
    let width = usize::from(kind.bits() / 8);
    Ok((units.iter().flat_map(|unit| unit.to_le_bytes().into_iter().take(width)).collect(), kind))
}

/// The string literal that holds `text`.
pub(crate) fn quote(text: &str) -> String {
    format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\""))
}

fn element_kind(token: &Token) -> IntKind {
    match token.text.as_bytes() {
        [b'L', ..] => IntKind::Int,
        [b'U', ..] => IntKind::UnsignedInt,
        [b'u', b'"' | b'\'', ..] => IntKind::UnsignedShort,
        _ => IntKind::Char,
    }
}

fn decode(token: &Token, kind: IntKind, units: &mut Vec<u32>) -> Result<()> {
    let quoted = token.text.trim_start_matches(['L', 'U', 'u', '8']);
    let mut letters = quoted[1..quoted.len() - 1].chars().peekable();
    while let Some(mut letter) = letters.next() {
        if letter == '\\' {
            letter = letters.next().unwrap_or('\\');
            let mut digits = |radix: u32, most: usize, first: Option<u32>| {
                let all = std::iter::from_fn(|| letters.next_if(|it| it.is_digit(radix))?.to_digit(radix));
                first
                    .into_iter()
                    .chain(all.take(most))
                    .reduce(|value, digit| value.wrapping_mul(radix) | digit)
            };
            let escaped = match letter {
                '0'..='7' | 'x' => {
                    let first = letter.to_digit(8);
                    let unit =
                        if first.is_some() { digits(8, 2, first) } else { digits(16, usize::MAX, None) };
                    let Some(unit) = unit else { return fail(token.span, "'\\x' needs hexadecimal digits") };
                    units.push(unit & (u32::MAX >> (32 - kind.bits())));
                    continue;
                }
                'u' => digits(16, 4, None).and_then(char::from_u32),
                'U' => digits(16, 8, None).and_then(char::from_u32),
                _ => Some(simple_escape(letter)),
            };
            let Some(escaped) = escaped else {
                return fail(token.span, "this '\\u' escape names no character");
            };
            letter = escaped;
        }
        match kind.bits() {
            8 => units.extend(letter.encode_utf8(&mut [0; 4]).bytes().map(u32::from)),
            16 => units.extend(letter.encode_utf16(&mut [0; 2]).iter().map(|&unit| u32::from(unit))),
            _ => units.push(letter.into()),
        }
    }
    Ok(())
}

fn simple_escape(letter: char) -> char {
    match letter {
        'a' => '\x07',
        'b' => '\x08',
        'e' | 'E' => '\x1b',
        'f' => '\x0c',
        'n' => '\n',
        'r' => '\r',
        't' => '\t',
        'v' => '\x0b',
        _ => letter,
    }
}
