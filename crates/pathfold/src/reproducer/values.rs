//! Inputs as C.

use pathfold_wire::{Input, Kind};

use super::Run;

/// Room after a string, for a `char *` that turns out to be a buffer to write to.
const SPARE_CHARACTERS: u32 = 4096;

pub(super) fn is_pointer(input: &Input) -> bool {
    input.ty.contains('*')
}

pub(super) fn is_function(input: &Input) -> bool {
    input.ty.contains("(*)(")
}

pub(super) fn is_stream(input: &Input) -> bool {
    input.ty == "struct _IO_FILE *"
}

/// The statement that gives `lvalue` the value of an input.
pub(super) fn assignment(lvalue: &str, input: &Input, run: &Run) -> String {
    let Input { ty, value, .. } = input;
    if !is_pointer(input) {
        // An element may be const, and a member may be a bit-field, which has no address.
        let target = if lvalue.ends_with(']') { format!("*({ty} *)&{lvalue}") } else { lvalue.to_owned() };
        return format!("{target} = {};", number(input));
    }
    let is_overflowed = run.kind == Some(Kind::OutOfBounds) && mentions(run.message, &input.name);
    match value.as_str() {
        Input::EMPTY => format!("*(void **)&{lvalue} = pathfold_no_elements();"),
        "0" => format!("*(void **)&{lvalue} = 0;"),
        _ if is_stream(input) => {
            let contents = super::string_literal(format!("the contents of {}", input.name).as_bytes());
            format!("*(void **)&{lvalue} = pathfold_stream(pathfold_event({contents}));")
        }
        _ if is_function(input) => format!("*(void **)&{lvalue} = (void *)pathfold_callback;"),
        _ if run.kind == Some(Kind::InvalidFree) && ty == "char *" && run.message.contains("the system") => {
            format!("{{ static char pathfold_text[{value}]; *(void **)&{lvalue} = pathfold_text; }}")
        }
        _ if ty == "char *" && !is_overflowed => {
            format!("PATHFOLD_NEW({lvalue}, {value} + {SPARE_CHARACTERS});")
        }
        _ => format!("PATHFOLD_NEW({lvalue}, {value});"),
    }
}

pub(super) fn number(input: &Input) -> String {
    let Input { ty, value, .. } = input;
    match (ty.as_str(), nan_bits(value)) {
        ("float", Some(bits)) => format!("(union {{ unsigned bits; float value; }}){{{bits:#x}}}.value"),
        (_, Some(bits)) => format!("(union {{ unsigned long bits; double value; }}){{{bits:#x}}}.value"),
        _ if value.ends_with("inf") => value.replace("inf", "__builtin_inf()"),
        ("float", _) => format!("{value}f"),
        // These have no literal of a signed type.
        _ if value.parse() == Ok(i64::MIN) || value.parse().is_ok_and(|it: u64| it > i64::MAX as u64) => {
            format!("{value}ul")
        }
        _ => value.clone(),
    }
}

/// As the value lies in memory.
pub(super) fn bytes(input: &Input) -> Vec<u8> {
    let Input { ty, value, .. } = input;
    let bits = nan_bits(value).unwrap_or_else(|| match ty.as_str() {
        "float" => value.parse().map_or(0, |it: f32| it.to_bits().into()),
        "double" => value.parse().map_or(0, f64::to_bits),
        _ => value.parse().map_or(0, |it: i128| it as u64),
    });
    let size = match ty.rsplit(' ').next() {
        Some("_Bool" | "char") => 1,
        Some("short") => 2,
        Some("int" | "float") => 4,
        _ => 8,
    };
    bits.to_le_bytes()[..size].to_vec()
}

fn nan_bits(value: &str) -> Option<u64> {
    u64::from_str_radix(value.strip_prefix("nan(0x")?.strip_suffix(')')?, 16).ok()
}

fn mentions(message: &str, name: &str) -> bool {
    let is_letter = |it: char| it.is_alphanumeric() || it == '_';
    let mut places = message.match_indices(name);
    places.any(|(at, _)| {
        !message[..at].ends_with(is_letter) && !message[at + name.len()..].starts_with(is_letter)
    })
}
