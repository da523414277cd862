//! Triage's verdicts as SARIF.

use pathfold_triage::Log;
use pathfold_wire::{Alarm, TriageReport, Triaged};
use serde_json::{Value, json};

use super::fingerprints::Fingerprints;
use super::parts::{self, code_flow, object};
use super::rules;
use crate::Program;

/// The log that the reports were read from, or else one of our own, with each verdict and trace added.
#[doc(hidden)]
pub fn triage_sarif(report: &TriageReport, log: Option<&Log>, program: Option<&Program>) -> String {
    let document = match log {
        Some(log) => log.rewritten(|index, result| add_verdict(result, report.reports.get(index))),
        None => own_document(report, program),
    };
    format!("{document:#}")
}

fn add_verdict(result: &mut Value, triaged: Option<&Triaged>) {
    let Some(triaged) = triaged.filter(|_| result.is_object()) else { return };
    if !result["properties"].is_object() {
        result["properties"] = json!({});
    }
    result["properties"]["pathfold"] =
        json!({ "verdict": triaged.verdict, "reason": triaged.reason, "witness": triaged.witness });
    if !triaged.trace.is_empty() {
        let flow = code_flow("Pathfold's trace", &triaged.trace);
        match &mut result["codeFlows"] {
            Value::Array(flows) => flows.push(flow),
            other => *other = parts::list(flow),
        }
    }
}

fn own_document(report: &TriageReport, program: Option<&Program>) -> Value {
    let mut fingerprints = Fingerprints::new(program);
    let result = |triaged: &Triaged| {
        let Alarm { kind, place, message, steps, .. } = &triaged.alarm;
        let flow = (!steps.is_empty()).then(|| code_flow("The value's flow", steps));
        let mut result = object([
            ("ruleId", kind.clone().into()),
            ("ruleIndex", rules::index(kind)),
            ("level", "warning".into()),
            ("message", parts::message(message)),
            ("locations", parts::locations(place)),
            ("partialFingerprints", fingerprints.of(kind, place, message)),
            ("codeFlows", flow.into_iter().collect()),
        ]);
        add_verdict(&mut result, Some(triaged));
        result
    };
    // A list that lacks reports must not pass for the whole.
    let invocation =
        parts::invocation(report.complete, report.warnings.iter().map(parts::diagnostic).collect());
    let properties = json!({ "complete": report.complete, "assumptions": report.assumptions });
    parts::document(invocation, report.reports.iter().map(result).collect(), properties)
}
