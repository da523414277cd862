//! The pieces that every SARIF file of ours is made of.

use pathfold_wire::{Diagnostic, Place, Remark, Severity};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::Value;

const SCHEMA: &str =
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";

/// Leaves out what is null. `json!` would copy each member, at each level.
pub(super) fn object<const N: usize>(members: [(&str, Value); N]) -> Value {
    fn gather(members: &mut dyn Iterator<Item = (&str, Value)>) -> Value {
        members.filter(|it| !it.1.is_null()).collect()
    }
    gather(&mut members.into_iter())
}

pub(super) fn list(item: Value) -> Value {
    vec![item].into()
}

/// Null if there is nothing in it.
pub(super) fn optional_list(items: Vec<Value>) -> Value {
    if items.is_empty() { Value::Null } else { items.into() }
}

/// A file with one run of Pathfold.
pub(super) fn document(invocation: Value, results: Vec<Value>, properties: Value) -> Value {
    let driver = object([
        ("name", "Pathfold".into()),
        ("semanticVersion", env!("CARGO_PKG_VERSION").into()),
        ("rules", super::rules::all()),
    ]);
    let run = object([
        ("tool", object([("driver", driver)])),
        ("columnKind", "unicodeCodePoints".into()),
        ("newlineSequences", vec!["\r\n", "\n", "\r"].into()),
        ("invocations", list(invocation)),
        ("results", results.into()),
        ("properties", properties),
    ]);
    object([("$schema", SCHEMA.into()), ("version", "2.1.0".into()), ("runs", list(run))])
}

pub(super) fn invocation(is_successful: bool, notifications: Vec<Value>) -> Value {
    object([
        ("executionSuccessful", is_successful.into()),
        ("toolExecutionNotifications", notifications.into()),
    ])
}

pub(super) fn notification(level: &str, text: &str, place: &Place) -> Value {
    object([("level", level.into()), ("message", message(text)), ("locations", locations(place))])
}

pub(super) fn diagnostic(diagnostic: &Diagnostic) -> Value {
    let level = if diagnostic.severity == Severity::Error { "error" } else { "note" };
    notification(level, &diagnostic.message, &diagnostic.place)
}

pub(super) fn code_flow(title: &str, steps: &[Remark]) -> Value {
    let locations = steps.iter().map(|step| object([("location", remark(step))])).collect();
    object([("message", message(title)), ("threadFlows", list(object([("locations", locations)])))])
}

pub(super) fn remark(remark: &Remark) -> Value {
    object([("physicalLocation", physical_location(&remark.place)), ("message", message(&remark.message))])
}

pub(super) fn location(place: &Place) -> Value {
    object([("physicalLocation", physical_location(place))])
}

pub(super) fn locations(place: &Place) -> Value {
    if place.line == 0 { Value::Null } else { list(location(place)) }
}

fn physical_location(place: &Place) -> Value {
    if place.line == 0 {
        return Value::Null;
    }
    let start = (place.line, place.column.max(1));
    let end = start.max((place.end_line, place.end_column));
    let region = object([
        ("startLine", start.0.into()),
        ("startColumn", start.1.into()),
        ("endLine", end.0.into()),
        ("endColumn", end.1.into()),
    ]);
    object([("artifactLocation", object([("uri", uri(&place.file).into())])), ("region", region)])
}

/// SARIF reads `{0}` as a placeholder and `[text](target)` as a link, and C is full of both.
pub(super) fn message(text: &str) -> Value {
    let mut text = text.replace('{', "{{").replace('}', "}}");
    if text.contains("](") {
        text = text.replace('\\', r"\\").replace('[', r"\[").replace(']', r"\]");
    }
    object([("text", text.into())])
}

fn uri(path: &str) -> String {
    const ESCAPED: &AsciiSet =
        &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_').remove(b'~');
    let encode = |path: &str| utf8_percent_encode(&path.replace('\\', "/"), ESCAPED).to_string();
    match path.as_bytes() {
        [b'/', ..] => format!("file://{}", encode(path)),
        [drive, b':', b'/' | b'\\', ..] if drive.is_ascii_alphabetic() => {
            format!("file:///{}{}", &path[..2], encode(&path[2..]))
        }
        _ => encode(path.trim_start_matches("./")),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn paths_become_uris() {
        assert_eq!(uri("./src/a b#ü.c"), "src/a%20b%23%C3%BC.c");
        assert_eq!(uri("/home/a.c"), "file:///home/a.c");
        assert_eq!(uri(r"C:\src\a.c"), "file:///C:/src/a.c");
        assert_eq!(uri("javascript:x.c"), "javascript%3Ax.c");
    }

    #[test]
    fn c_in_a_message_is_neither_a_link_nor_a_placeholder() {
        assert_eq!(message("calls table[i](x) with {0}")["text"], r"calls table\[i\](x) with {{0}}");
        assert_eq!(message("writes a[3]")["text"], "writes a[3]");
    }
}
