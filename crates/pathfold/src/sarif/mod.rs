//! A report in the Static Analysis Results Interchange Format, version 2.1.0.

mod fingerprints;
mod parts;
mod rules;
mod schedule;
mod triage;

use pathfold_wire::wording::sequence;
use pathfold_wire::{Cut, Diagnostic, Finding, Input, Kind, Place, Remark, Report, Witness};
use serde_json::{Value, json};

use self::fingerprints::Fingerprints;
use self::parts::{list, location, message, notification, object, optional_list, remark};
pub use self::triage::triage_sarif;
use crate::Program;

const FLOW_TITLE: &str = "A run that meets the fault";

/// Writes a report as SARIF 2.1.0. Findings are results; the verdict, cuts, notes and the compiler's warnings are
/// notifications. [`Program::sarif`] gives fingerprints that code scanning can use as well.
pub fn sarif(report: &Report) -> String {
    write(report, None)
}

/// The SARIF of a run that failed with these diagnostics.
#[doc(hidden)]
pub fn failure_sarif(diagnostics: &[Diagnostic]) -> String {
    let invocation = parts::invocation(false, diagnostics.iter().map(parts::diagnostic).collect());
    format!("{:#}", parts::document(invocation, Vec::new(), Value::Null))
}

impl Program {
    /// As [`sarif`], for a report about this program. Its fingerprints also cover the source lines.
    pub fn sarif(&self, report: &Report) -> String {
        write(report, Some(self))
    }
}

fn write(report: &Report, program: Option<&Program>) -> String {
    let sentence = format!("{}: {}", report.verdict, report.sentence());
    let placeless = |level, text: &str| notification(level, text, &Place::default());
    let mut notifications: Vec<_> = report.cuts.iter().map(cut).collect();
    notifications.extend(report.warnings.iter().map(parts::diagnostic));
    notifications.extend(report.notes.iter().map(|note| placeless("note", note)));
    notifications.push(placeless(if report.complete { "note" } else { "warning" }, &sentence));
    let properties = json!({
        "verdict": report.verdict,
        "sentence": sentence,
        "complete": report.complete,
        "covered": report.covered,
        "conventions": report.conventions,
        "preconditions": report.preconditions,
        "unchecked": report.unchecked,
        "assumptions": report.assumptions,
        "notes": report.notes,
        "stats": report.stats,
    });
    let mut fingerprints = Fingerprints::new(program);
    let results =
        report.findings.iter().map(|it| result(it, fingerprints.of(it.kind.name(), &it.place, &it.message)));
    let results = results.collect();
    format!("{:#}", parts::document(parts::invocation(true, notifications), results, properties))
}

fn result(finding: &Finding, fingerprints: Value) -> Value {
    let related = finding.related.iter().chain(&finding.cause).enumerate().map(|(id, related)| {
        let mut location = remark(related);
        location["id"] = id.into();
        location
    });
    let stack = (!finding.callers.is_empty()).then(|| {
        let frames = [location(&finding.place)].into_iter().chain(finding.callers.iter().map(remark));
        object([("frames", frames.map(|it| object([("location", it)])).collect())])
    });
    let witness = &finding.witness;
    let input = input(witness);
    let trigger = input.as_ref().map(|it| format!(". Input: {it}")).unwrap_or_default();
    let cause =
        finding.cause.as_ref().map(|it| format!(". It needs the call on line {} to fail", it.place.line));
    let mut properties = object([
        ("entry", witness.entry.clone().into()),
        ("inputs", json!(witness.inputs)),
        ("stdin", witness.stdin.clone().into()),
        ("replayed", finding.replayed.into()),
    ]);
    let optional = [
        ("cause", json!(finding.cause)),
        ("precondition", json!(finding.precondition)),
        ("schedule", optional_list(witness.schedule.iter().map(|turn| json!(turn)).collect())),
        ("extreme", json!(finding.extreme.then_some(true))),
    ];
    optional.into_iter().filter(|it| !it.1.is_null()).for_each(|(name, value)| properties[name] = value);
    let flow = match witness.schedule[..] {
        [] => parts::code_flow(FLOW_TITLE, &run(finding, input)),
        _ => schedule::code_flow(FLOW_TITLE, finding),
    };
    object([
        ("ruleId", finding.kind.name().into()),
        ("ruleIndex", rules::index(finding.kind.name())),
        ("level", "error".into()),
        ("message", message(&format!("{}{}{trigger}", finding.message, cause.unwrap_or_default()))),
        ("locations", parts::locations(&finding.place)),
        ("partialFingerprints", fingerprints),
        ("relatedLocations", related.collect()),
        ("codeFlows", list(flow)),
        ("stacks", optional_list(stack.into_iter().collect())),
        ("properties", properties),
    ])
}

/// The witness's run: its input, what happens to the object, the calls under way, and the fault.
fn run(finding: &Finding, input: Option<String>) -> Vec<Remark> {
    let outermost = finding.callers.last().map_or(&finding.place, |it| &it.place);
    let with = input.map_or_else(|| "and needs no input".to_owned(), |it| format!("with {it}"));
    let mut steps =
        vec![Remark::new(outermost.clone(), format!("the run starts in {}, {with}", finding.witness.entry))];
    let fault = [Remark::new(finding.place.clone(), finding.message.clone())];
    let calls = finding.callers.iter().rev();
    steps.extend(finding.cause.clone());
    // A leak is reported at the allocation, which comes first.
    if finding.kind == Kind::MemoryLeak {
        steps.extend(fault.iter().chain(calls).chain(&finding.related).cloned());
    } else {
        steps.extend(finding.related.iter().chain(calls).chain(&fault).cloned());
    }
    steps
}

/// The start of a witness, since viewers show messages but not properties.
fn input(witness: &Witness) -> Option<String> {
    const MOST: usize = 16;
    if let Some(calls) = sequence(&witness.inputs) {
        return Some(calls);
    }
    let spell = |it: &Input| {
        if it.source == Input::ALIAS { it.name.clone() } else { format!("{} = {}", it.name, it.value) }
    };
    let mut parts: Vec<_> = witness.inputs.iter().take(MOST).map(spell).collect();
    parts.extend((witness.inputs.len() > MOST).then(|| "...".to_owned()));
    match witness.stdin.len() {
        0 => {}
        1..=200 => parts.push(format!("stdin \"{}\"", witness.stdin.escape_ascii())),
        length => parts.push(format!("{length} bytes of stdin")),
    }
    (!parts.is_empty()).then(|| parts.join(", "))
}

fn cut(cut: &Cut) -> Value {
    notification("warning", &format!("Left unexplored ({}): {}", cut.reason, cut.message), &cut.place)
}
