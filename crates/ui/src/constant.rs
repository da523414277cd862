//! Reads what the user types for an input as a C constant, and spells it as the engine reads it.

use pathfold_wire::Input;

/// The names of integer types after any `unsigned`, the prefix of their limits' macros, and their widths.
const INTEGERS: [(&str, &str, u32); 6] = [
    ("char", "CHAR", 8),
    ("signed char", "SCHAR", 8),
    ("short", "SHRT", 16),
    ("int", "INT", 32),
    ("long", "LONG", 64),
    ("long long", "LLONG", 64),
];

const NAMED_INTEGERS: [(&str, i128); 6] = [
    ("EOF", -1),
    ("NULL", 0),
    ("false", 0),
    ("true", 1),
    ("RAND_MAX", i32::MAX as i128),
    ("SIZE_MAX", u64::MAX as i128),
];

const NAMED_REALS: [(&str, &str); 10] = [
    ("FLT_MAX", "3.4028234663852886e38"),
    ("FLT_MIN", "1.1754943508222875e-38"),
    ("FLT_EPSILON", "1.1920928955078125e-7"),
    ("DBL_MAX", "1.7976931348623157e308"),
    ("DBL_MIN", "2.2250738585072014e-308"),
    ("DBL_EPSILON", "2.220446049250313e-16"),
    ("M_PI", "3.141592653589793"),
    ("INFINITY", "inf"),
    ("HUGE_VAL", "inf"),
    ("NAN", "nan"),
];

/// The value for an input of a C type, or why the text is none. An empty type takes any number.
pub fn read(text: &str, ty: &str) -> Result<String, String> {
    let text = text.trim();
    match ty {
        _ if text.is_empty() => Err("Type a value.".into()),
        "char[]" if text.len() > 1 && text.starts_with('"') && text.ends_with('"') => Ok(text.into()),
        "char[]" => Err("Put the contents between double quotes.".into()),
        "float" | "double" => read_real(text, ty),
        "" => sum(text).map_or_else(|| read_real(text, ty), |value| Ok(value.to_string())),
        _ if is_pointer(ty) => {
            match string_bytes(text, ty).map(|it| it.len() as i128 + 1).or_else(|| sum(text)) {
                _ if text == Input::EMPTY => Ok(text.into()),
                Some(count @ 0..=0xffff_ffff) => Ok(count.to_string()),
                _ if ty.ends_with("char *") => Err("Type a string between double quotes, or NULL.".into()),
                _ => Err("Type NULL, or how many elements it points to.".into()),
            }
        }
        _ => read_integer(text, ty),
    }
}

/// Such an input's value says how many elements it points to.
pub fn is_pointer(ty: &str) -> bool {
    range(ty).is_none() && !matches!(ty, "" | "char[]" | "float" | "double")
}

/// Those of a string literal, if the type can point to one.
pub fn string_bytes(text: &str, ty: &str) -> Option<Vec<u8>> {
    let inside = text.trim().strip_prefix('"')?.strip_suffix('"').filter(|_| ty.ends_with("char *"))?;
    Some(crate::text::unescaped(&inside.replace("\\\"", "\"")))
}

fn read_integer(text: &str, ty: &str) -> Result<String, String> {
    let (least, most) = range(ty).unwrap_or_default();
    match sum(text) {
        Some(value) if (least..=most).contains(&value) => Ok(value.to_string()),
        // `'\xff'` is negative, but nobody means that of a byte.
        Some(value) if ty == "unsigned char" && character(text).is_some() => Ok((value as u8).to_string()),
        Some(_) => Err(format!("Does not fit: `{ty}` goes from {least} to {most}.")),
        None if read_real(text, "double").is_ok() => Err(format!("`{ty}` takes only whole numbers.")),
        None => Err("Not a C constant such as `-7`, `0x1F`, `'a'` or `INT_MAX`.".into()),
    }
}

fn range(ty: &str) -> Option<(i128, i128)> {
    let unsigned = ty.strip_prefix("unsigned ");
    let bits = INTEGERS.iter().find(|it| it.0 == unsigned.unwrap_or(ty)).map(|it| it.2);
    bits.map(|bits| limits(bits, unsigned.is_some())).or((ty == "_Bool").then_some((0, 1)))
}

fn limits(bits: u32, is_unsigned: bool) -> (i128, i128) {
    if is_unsigned { (0, (1 << bits) - 1) } else { (-1 << (bits - 1), (1 << (bits - 1)) - 1) }
}

/// Of integer constants, as in `INT_MAX - 1`.
fn sum(mut text: &str) -> Option<i128> {
    let mut total = 0i128;
    loop {
        let rest = text.trim_start_matches(['+', '-', ' ']);
        let is_negative = text[..text.len() - rest.len()].matches('-').count() % 2 == 1;
        let quoted = if rest.starts_with('\'') { 2 } else { 0 };
        let end = rest.bytes().skip(quoted).position(|it| it == b'+' || it == b'-');
        let (term, later) = rest.split_at(end.map_or(rest.len(), |end| end + quoted));
        let value = term_value(term.trim())?;
        total = if is_negative { total.checked_sub(value) } else { total.checked_add(value) }?;
        if later.is_empty() {
            return Some(total);
        }
        text = later;
    }
}

fn term_value(text: &str) -> Option<i128> {
    let named = || NAMED_INTEGERS.iter().find(|it| it.0 == text).map(|it| it.1);
    literal(text).or_else(|| character(text)).or_else(named).or_else(|| limit(text))
}

fn literal(text: &str) -> Option<i128> {
    let text = text.trim_end_matches(['u', 'U', 'l', 'L']);
    let (digits, base) = match text.as_bytes() {
        [b'0', b'x' | b'X', ..] => (&text[2..], 16),
        [b'0', b'b' | b'B', ..] => (&text[2..], 2),
        [b'0', ..] => (text, 8),
        _ => (text, 10),
    };
    number(digits, base)
}

/// One that is too large for any type stays so.
fn number(digits: &str, base: u32) -> Option<i128> {
    let add = |value: i128, digit: char| {
        Some((value * i128::from(base) + i128::from(digit.to_digit(base)?)).min(1 << 100))
    };
    digits.chars().try_fold(0, add).filter(|_| !digits.is_empty())
}

fn character(text: &str) -> Option<i128> {
    let inside = text.strip_prefix('\'')?.strip_suffix('\'')?;
    let code = match *inside.as_bytes() {
        [plain] if plain != b'\\' => plain.into(),
        [b'\\', b'x', ..] => number(&inside[2..], 16)?,
        [b'\\', b'0'..=b'7', ..] => number(&inside[1..], 8)?,
        [b'\\', escape] => {
            b"\x07\x08\x1b\x0c\n\r\t\x0b\\'\"?"[b"abefnrtv\\'\"?".iter().position(|&it| it == escape)?].into()
        }
        _ => return None,
    };
    u8::try_from(code).ok().map(|byte| (byte as i8).into())
}

/// A macro of `<limits.h>` or `<stdint.h>`.
fn limit(text: &str) -> Option<i128> {
    let (prefix, which) = text.rsplit_once('_')?;
    let name = prefix.strip_prefix('U').unwrap_or(prefix);
    let exact = ["INT8", "INT16", "INT32", "INT64"].iter().position(|&it| it == name).map(|index| 8 << index);
    let (least, most) =
        limits(exact.or(INTEGERS.iter().find(|it| it.1 == name).map(|it| it.2))?, name != prefix);
    match which {
        "MAX" => Some(most),
        "MIN" if name == prefix => Some(least),
        _ => None,
    }
}

fn read_real(text: &str, ty: &str) -> Result<String, String> {
    // A witness spells a NaN with its bits.
    if text.strip_prefix("nan(").and_then(|rest| rest.strip_suffix(')')).and_then(literal).is_some() {
        return Ok(text.into());
    }
    let (sign, rest) = text.strip_prefix('-').map_or(("", text), |rest| ("-", rest.trim_start()));
    let named = NAMED_REALS.iter().find(|it| it.0 == rest).map(|it| it.1.to_owned());
    let plain = if rest.contains('.') || rest.contains(['e', 'E']) {
        rest.trim_end_matches(['f', 'F', 'l', 'L'])
    } else {
        rest
    };
    let whole = term_value(rest).map(|value| value.to_string());
    let spelled =
        format!("{sign}{}", named.or(whole).or_else(|| hexadecimal_real(rest)).unwrap_or(plain.to_owned()));
    let value: f64 = spelled.parse().map_err(|_| "Not a C constant such as `-1.5`, `2e-3` or `DBL_MAX`.")?;
    let is_infinite = if ty == "float" { (value as f32).is_infinite() } else { value.is_infinite() };
    match is_infinite && spelled.contains(|it: char| it.is_ascii_digit()) {
        true => Err(format!("Too large for `{ty}`.")),
        false => Ok(spelled),
    }
}

/// `0x1.8p3` in decimal.
fn hexadecimal_real(text: &str) -> Option<String> {
    let (digits, exponent) = text.strip_prefix("0x").or(text.strip_prefix("0X"))?.split_once(['p', 'P'])?;
    let (whole, fraction) = digits.split_once('.').unwrap_or((digits, ""));
    let exponent = sum(exponent.trim_end_matches(['f', 'F', 'l', 'L']))? - 4 * fraction.len() as i128;
    let mantissa = number(&format!("{whole}{fraction}"), 16)? as f64;
    // In two halves, since the power alone may be out of range.
    let half = exponent.clamp(-2200, 2200) as i32 / 2;
    let value = mantissa * 2f64.powi(half) * 2f64.powi(exponent.clamp(-2200, 2200) as i32 - half);
    value.is_finite().then(|| value.to_string())
}

#[cfg(test)]
mod tests {
    use super::read;

    #[test]
    fn constants_have_their_values_in_c() {
        let cases = [
            ("int", " -7 ", "-7"),
            ("int", "INT_MAX - 1", "2147483646"),
            ("int", "INT_MIN", "-2147483648"),
            ("int", "0x1F", "31"),
            ("int", "017", "15"),
            ("int", "0b101", "5"),
            ("int", r"'\n'", "10"),
            ("int", "'-'", "45"),
            ("int", "'a' + 2", "99"),
            ("char", r"'\xff'", "-1"),
            ("char", r"'\''", "39"),
            ("unsigned char", r"'\377'", "255"),
            ("unsigned int", "3000000000u", "3000000000"),
            ("unsigned long", "UINT64_MAX", "18446744073709551615"),
            ("_Bool", "true", "1"),
            ("double", "-1.5e3f", "-1.5e3"),
            ("double", "12", "12"),
            ("double", "0x1.8p3", "12"),
            ("double", "-INFINITY", "-inf"),
            ("float", "FLT_MAX", "3.4028234663852886e38"),
            ("float", "nan(0x7fc00000)", "nan(0x7fc00000)"),
            ("struct node *", "NULL", "0"),
            ("int *", "empty", "empty"),
            ("const char *", r#""a\"\n""#, "4"),
        ];
        for (ty, text, value) in cases {
            assert_eq!(read(text, ty).as_deref(), Ok(value), "{ty} {text}");
        }
    }

    #[test]
    fn what_is_no_value_of_the_type_is_refused_with_the_reason() {
        let cases = [
            ("int", "abc", "Not a C constant"),
            ("int", "1 2", "Not a C constant"),
            ("int", "'é'", "Not a C constant"),
            ("int", "-", "Not a C constant"),
            ("int", "", "Type a value"),
            ("int", "12.5", "whole numbers"),
            ("int", "3000000000", "-2147483648 to 2147483647"),
            ("int", "INT_MAX + 1", "Does not fit"),
            ("long", "999999999999999999999999999999999999999999999", "Does not fit"),
            ("unsigned int", "-1", "0 to 4294967295"),
            ("_Bool", "2", "0 to 1"),
            ("float", "1e39", "Too large"),
            ("double", "1,5", "Not a C constant"),
            ("int *", "-1", "how many elements"),
            ("char *", "abc", "double quotes"),
        ];
        for (ty, text, reason) in cases {
            assert!(
                read(text, ty).is_err_and(|why| why.contains(reason)),
                "{ty} {text}: {:?}",
                read(text, ty)
            );
        }
    }
}
