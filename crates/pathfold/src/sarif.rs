//! A report in the Static Analysis Results Interchange Format, version 2.1.0.

use pathfold_wire::{Cut, Finding, Kind, Place, Remark, Report, Witness};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

pub(crate) const SCHEMA: &str =
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";

/// Writes a report as SARIF 2.1.0. Findings are results; cuts and the compiler's warnings are notifications.
pub fn sarif(report: &Report) -> String {
    let cuts = report.cuts.iter().map(cut);
    let warnings =
        report.warnings.iter().map(|warning| notification("note", &warning.message, &warning.place));
    let run = json!({
        "tool": { "driver": {
            "name": "Pathfold",
            "semanticVersion": env!("CARGO_PKG_VERSION"),
            "rules": Kind::ALL.iter().copied().map(rule).collect::<Value>(),
        } },
        "columnKind": "unicodeCodePoints",
        "newlineSequences": ["\r\n", "\n", "\r"],
        "invocations": [{
            "executionSuccessful": true,
            "toolExecutionNotifications": cuts.chain(warnings).collect::<Value>(),
        }],
        "results": report.findings.iter().map(result).collect::<Value>(),
        "properties": {
            "verdict": report.verdict,
            "complete": report.complete,
            "assumptions": report.assumptions,
            "stats": report.stats,
        },
    });
    format!("{:#}", json!({ "$schema": SCHEMA, "version": "2.1.0", "runs": [run] }))
}

fn rule(kind: Kind) -> Value {
    let (description, weakness) = match kind {
        Kind::OutOfBounds => ("An access outside the bounds of an object or array", 119),
        Kind::NullDereference => ("An access or a call through a null pointer", 476),
        Kind::UseAfterFree => ("An access to a block that was freed", 416),
        Kind::UseAfterScope => ("An access to a variable whose lifetime has ended", 825),
        Kind::DoubleFree => ("A block is freed twice", 415),
        Kind::InvalidFree => ("What is freed is not the start of an allocated block", 763),
        Kind::UninitializedRead => ("A use of a value that was never set", 457),
        Kind::DivisionByZero => ("An integer is divided by zero", 369),
        Kind::SignedOverflow => ("A signed result does not fit its type", 190),
        Kind::InvalidShift => ("A shift that C leaves undefined", 1335),
        Kind::Assertion => ("An assertion fails", 617),
        Kind::MemoryLeak => ("A block is neither freed nor reachable when the program ends", 401),
        _ => (kind.name(), 758),
    };
    json!({
        "id": kind,
        "shortDescription": { "text": description },
        "defaultConfiguration": { "level": "error" },
        "properties": { "tags": [format!("external/cwe/cwe-{weakness}")] },
    })
}

fn result(finding: &Finding) -> Value {
    let related = finding.related.iter().enumerate().map(|(id, related)| {
        let mut location = remark(related);
        location["id"] = id.into();
        location
    });
    let mut result = json!({
        "ruleId": finding.kind,
        "ruleIndex": Kind::ALL.iter().position(|&kind| kind == finding.kind),
        "level": "error",
        "message": message(&format!("{}{}", finding.message, trigger(&finding.witness))),
        "locations": [location(&finding.place)],
        "relatedLocations": related.collect::<Value>(),
        "properties": {
            "entry": finding.witness.entry,
            "inputs": finding.witness.inputs,
            "stdin": finding.witness.stdin,
            "replayed": finding.replayed,
        },
    });
    if !finding.callers.is_empty() {
        let frames = [location(&finding.place)].into_iter().chain(finding.callers.iter().map(remark));
        result["stacks"] =
            json!([{ "frames": frames.map(|it| json!({ "location": it })).collect::<Value>() }]);
    }
    result
}

/// The start of a witness, since viewers show the message but not the properties.
fn trigger(witness: &Witness) -> String {
    const MOST: usize = 16;
    let mut parts: Vec<_> =
        witness.inputs.iter().take(MOST).map(|it| format!("{} = {}", it.name, it.value)).collect();
    parts.extend((witness.inputs.len() > MOST).then(|| "...".to_owned()));
    match witness.stdin.len() {
        0 => {}
        1..=200 => parts.push(format!("stdin \"{}\"", witness.stdin.escape_ascii())),
        length => parts.push(format!("{length} bytes of stdin")),
    }
    if parts.is_empty() { String::new() } else { format!(". Input: {}", parts.join(", ")) }
}

fn cut(cut: &Cut) -> Value {
    notification("warning", &format!("Left unexplored ({}): {}", cut.reason, cut.message), &cut.place)
}

fn notification(level: &str, text: &str, place: &Place) -> Value {
    json!({ "level": level, "message": message(text), "locations": [location(place)] })
}

pub(crate) fn remark(remark: &Remark) -> Value {
    let mut location = location(&remark.place);
    location["message"] = message(&remark.message);
    location
}

pub(crate) fn location(place: &Place) -> Value {
    if place.line == 0 {
        return json!({});
    }
    let start = (place.line, place.column.max(1));
    let end = start.max((place.end_line, place.end_column));
    json!({ "physicalLocation": {
        "artifactLocation": { "uri": uri(&place.file) },
        "region": { "startLine": start.0, "startColumn": start.1, "endLine": end.0, "endColumn": end.1 },
    } })
}

/// SARIF reads `{0}` as a placeholder and `[text](target)` as a link, and C is full of both.
pub(crate) fn message(text: &str) -> Value {
    let mut text = text.replace('{', "{{").replace('}', "}}");
    if text.contains("](") {
        text = text.replace('\\', r"\\").replace('[', r"\[").replace(']', r"\]");
    }
    json!({ "text": text })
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
