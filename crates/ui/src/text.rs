//! Small helpers for wording.

use pathfold_wire::wording::{input_rows, sequence};
use pathfold_wire::{Input, Kind, Witness, numbered};
use rustc_hash::FxHashMap;

/// `1 path`, `12,000 paths`.
pub fn counted(count: u64, noun: &str) -> String {
    format!("{} {noun}{}", grouped(count), if count == 1 { "" } else { "s" })
}

/// `1,234,567`
pub fn grouped(number: u64) -> String {
    match number {
        ..1000 => number.to_string(),
        _ => format!("{},{:03}", grouped(number / 1000), number % 1000),
    }
}

/// At most `limit` characters, the last of them an ellipsis if any were left out.
pub fn shortened(text: &str, limit: usize) -> String {
    if text.chars().nth(limit).is_none() {
        return text.to_owned();
    }
    text.chars().take(limit - 1).collect::<String>().trim_end().to_owned() + "…"
}

pub fn capitalized(text: &str) -> String {
    let mut characters = text.chars();
    characters.next().into_iter().flat_map(char::to_uppercase).chain(characters).collect()
}

/// Ends the text with one full stop. Its first word may be a name from the program, so that stays as it is.
pub fn sentence(text: &str) -> String {
    format!("{}.", text.trim_end_matches('.'))
}

pub fn fault_name(kind: Kind) -> String {
    match kind {
        Kind::Assertion => "failed assertion".into(),
        Kind::Unsequenced => "unsequenced change".into(),
        _ => kind.name().replace('-', " "),
    }
}

pub fn fault_title(kind: Kind) -> String {
    capitalized(&fault_name(kind))
}

/// Numbered from the second of a name on, as in the tree's conditions: `coin`, `coin₂`.
pub fn input_names(inputs: &[Input]) -> Vec<String> {
    let mut uses = FxHashMap::<&str, u32>::default();
    let names = inputs
        .iter()
        .map(|input| numbered(&input.name, *uses.entry(&input.name).and_modify(|it| *it += 1).or_insert(1)));
    names.collect()
}

/// `x = 3, y = -1, stdin = "10\n"`
pub fn inputs(witness: &Witness) -> String {
    let mut inputs = witness.inputs.clone();
    for (input, name) in inputs.iter_mut().zip(input_names(&witness.inputs)) {
        // On its own it is a small number, and a sentence has no room for the character.
        if input.ty == "unsigned char" && !name.ends_with(']') {
            input.ty.clear();
        }
        input.name = name;
    }
    let mut parts: Vec<_> =
        sequence(&witness.inputs).into_iter().chain(input_rows(&inputs).map(|(text, _)| text)).collect();
    if !witness.stdin.is_empty() {
        parts.push(format!("stdin = \"{}\"", witness.stdin.escape_ascii()));
    }
    parts.join(", ")
}

/// Bytes as they are typed into a box of several lines. The inverse of [`unescaped`].
pub fn escaped(bytes: &[u8]) -> String {
    let spell = |&byte: &u8| match byte {
        b'\\' => "\\\\".into(),
        b'\n' | b' '..=b'~' => char::from(byte).to_string(),
        _ => format!("\\x{byte:02x}"),
    };
    bytes.iter().map(spell).collect()
}

/// Reads `\n`, `\t`, `\0`, `\\` and `\xFF`. Any other backslash stands for itself.
pub fn unescaped(text: &str) -> Vec<u8> {
    let digit = |byte: &u8| char::from(*byte).to_digit(16).map(|digit| digit as u8);
    let mut bytes = Vec::new();
    let mut rest = text.as_bytes();
    while let [first, ..] = rest {
        let (byte, length) = match rest {
            [b'\\', b'n', ..] => (b'\n', 2),
            [b'\\', b't', ..] => (b'\t', 2),
            [b'\\', b'0', ..] => (0, 2),
            [b'\\', b'\\', ..] => (b'\\', 2),
            [b'\\', b'x', high, low, ..] => {
                digit(high).zip(digit(low)).map_or((b'\\', 1), |(high, low)| (high * 16 + low, 4))
            }
            _ => (*first, 1),
        };
        bytes.push(byte);
        rest = &rest[length..];
    }
    bytes
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn words_numbers_and_long_text() {
        assert_eq!(counted(1, "path"), "1 path");
        assert_eq!(counted(1_002_030, "path"), "1,002,030 paths");
        assert_eq!(shortened("größer als", 7), "größer…");
        assert_eq!(shortened("größer", 6), "größer");
    }

    #[test]
    fn inputs_of_one_name_are_numbered() {
        let mut witness = Witness::default();
        witness.inputs = ["coin", "n", "coin"].map(|name| Input::new(name, "1")).into();
        assert_eq!(inputs(&witness), "coin = 1, n = 1, coin₂ = 1");
    }

    #[test]
    fn every_byte_can_be_typed() {
        let bytes: Vec<u8> = (0..=255).chain(*b"\\n\\x41").collect();
        assert_eq!(unescaped(&escaped(&bytes)), bytes);
        assert_eq!(unescaped("a\\n\\0\\q\\xg1"), b"a\n\0\\q\\xg1");
    }
}
