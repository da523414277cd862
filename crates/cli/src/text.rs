//! The report as text for people.

use annotate_snippets::Level;
use clap::builder::styling::AnsiColor;
use pathfold::{Cut, CutReason, Finding, Input, Report, Stats, Verdict, Witness};

use crate::excerpts::{Excerpts, Message};
use crate::terminal::harmless;

// What is left out here is in the JSON report.
const MOST_CALLERS: usize = 6;
const MOST_CUTS: usize = 10;
const MOST_INPUTS: usize = 64;
const MOST_BYTES: usize = 400;

pub(crate) fn report(report: &Report, excerpts: &Excerpts<'_>) -> String {
    let mut text = excerpts.diagnostics(&report.warnings);
    text.extend(report.findings.iter().map(|it| finding(it, excerpts)));
    text.extend(report.cuts.iter().take(MOST_CUTS).map(|it| cut(it, excerpts)));
    if report.cuts.len() > MOST_CUTS {
        text += &format!("and {}\n\n", count((report.cuts.len() - MOST_CUTS) as u64, "more cut"));
    }
    text.extend(report.assumptions.iter().map(|it| format!("assumed: {}\n", harmless(it))));
    text.extend(report.notes.iter().map(|it| format!("note: {}\n", harmless(it))));
    text + &format!("{} ({})\n", verdict(report), stats(&report.stats))
}

pub(crate) fn finding(finding: &Finding, excerpts: &Excerpts<'_>) -> String {
    let mut message = fault(finding);
    message.footers = witness(&finding.witness);
    if !finding.replayed {
        let warning = "this input did not lead to the fault when it was run, which is a bug in Pathfold";
        message.footers.push(("warning", warning.to_owned()));
    }
    excerpts.message(message)
}

/// A finding without its witness.
pub(crate) fn fault(finding: &Finding) -> Message<'_> {
    Message {
        level: Level::ERROR,
        code: Some(finding.kind.name()),
        title: &finding.message,
        place: &finding.place,
        remarks: finding.related.iter().chain(finding.callers.iter().take(MOST_CALLERS)).collect(),
        footers: Vec::new(),
    }
}

pub(crate) fn cut(cut: &Cut, excerpts: &Excerpts<'_>) -> String {
    let advice = match cut.reason {
        CutReason::LoopBound => Some("raise --loop-bound, or limit the input that the loop depends on"),
        CutReason::MaxSteps => Some("raise --max-steps"),
        CutReason::Timeout => Some("raise --timeout"),
        _ => None,
    };
    excerpts.message(Message {
        level: Level::WARNING.with_name("unexplored"),
        code: Some(cut.reason.name()),
        title: &cut.message,
        place: &cut.place,
        remarks: Vec::new(),
        footers: advice.map(|advice| ("help", advice.to_owned())).into_iter().collect(),
    })
}

pub(crate) fn stats(stats: &Stats) -> String {
    let Stats { paths, merged, steps, queries, z3_queries, .. } = *stats;
    let noun = if queries == 1 { "query" } else { "queries" };
    let (paths, steps) = (count(paths, "path"), count(steps, "step"));
    format!("{paths}, {merged} merged, {steps}, {queries} {noun}, {z3_queries} to Z3")
}

pub(crate) fn count(number: u64, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

fn verdict(report: &Report) -> String {
    let findings = count(report.findings.len() as u64, "finding");
    let (colour, summary) = match report.verdict {
        Verdict::Safe => (AnsiColor::Green, "no input leads to a fault".to_owned()),
        Verdict::Faulty if report.complete => (AnsiColor::Red, findings),
        Verdict::Faulty => (AnsiColor::Red, format!("{findings}, and some paths were left unexplored")),
        Verdict::Unknown => (AnsiColor::Yellow, "no finding, but some paths were left unexplored".to_owned()),
    };
    let style = colour.on_default().bold();
    format!("{style}{}{style:#}: {summary}", report.verdict)
}

pub(crate) fn witness(witness: &Witness) -> Vec<(&'static str, String)> {
    let mut lines = Vec::new();
    if witness.entry != "main" && !witness.entry.is_empty() {
        lines.push(("entry", witness.entry.clone()));
    }
    let rows: Vec<_> = witness.inputs.chunk_by(is_next_element).collect();
    lines.extend(rows.iter().take(MOST_INPUTS).map(|row| ("input", inputs(row))));
    if rows.len() > MOST_INPUTS {
        lines.push(("input", format!("and {} more", rows.len() - MOST_INPUTS)));
    }
    if !witness.stdin.is_empty() {
        lines.push(("stdin", quoted(&witness.stdin)));
    }
    if !witness.output.is_empty() {
        lines.push(("output", quoted(witness.output.as_bytes())));
    }
    lines
}

/// The array and the index that an input is named after.
fn element(input: &Input) -> Option<(&str, u64)> {
    let (array, index) = input.name.strip_suffix(']')?.rsplit_once('[')?;
    Some((array, index.parse().ok()?))
}

fn is_next_element(first: &Input, second: &Input) -> bool {
    let follows = element(first)
        .zip(element(second))
        .is_some_and(|(a, b)| a.0 == b.0 && a.1.checked_add(1) == Some(b.1));
    follows && first.ty == second.ty && !first.ty.contains('*')
}

/// One input, or elements of an array that follow each other.
fn inputs(row: &[Input]) -> String {
    let (Some((array, start)), [first, _, ..]) = (element(&row[0]), row) else { return input(&row[0]) };
    let values = if first.ty.ends_with("char") {
        quoted(&row.iter().map(|it| it.value.parse::<i16>().unwrap_or_default() as u8).collect::<Vec<_>>())
    } else {
        let shown: Vec<_> = row.iter().take(MOST_INPUTS).map(|it| it.value.as_str()).collect();
        format!("{{{}{}}}", shown.join(", "), if row.len() > MOST_INPUTS { ", ..." } else { "" })
    };
    format!("{array}[{start}] to {array}[{}] = {values} ({})", start + (row.len() as u64 - 1), first.ty)
}

fn input(input: &Input) -> String {
    let Input { name, value, ty, .. } = input;
    let value = match value.parse::<u8>() {
        Ok(0) if ty.contains('*') => "NULL".to_owned(),
        _ if ty.contains("(*)(") => "a function".to_owned(),
        _ if ty.contains('*') => {
            value.parse().map_or(value.clone(), |it| format!("the address of {}", count(it, "element")))
        }
        Ok(byte @ b' '..=b'~') if ty.ends_with("char") => format!("{value} '{}'", byte.escape_ascii()),
        _ => value.clone(),
    };
    if ty.is_empty() { format!("{name} = {value}") } else { format!("{name} = {value} ({ty})") }
}

fn quoted(bytes: &[u8]) -> String {
    match bytes.split_at_checked(MOST_BYTES) {
        Some((start, rest @ [_, ..])) => {
            format!("\"{}\" and {}", start.escape_ascii(), count(rest.len() as u64, "more byte"))
        }
        _ => format!("\"{}\"", bytes.escape_ascii()),
    }
}
