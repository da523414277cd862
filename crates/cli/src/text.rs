//! The report as text for people.

use annotate_snippets::Level;
use clap::builder::styling::AnsiColor;
use pathfold::{Cut, CutReason, Finding, Invariant, Kind, Remark, Report, Stats, Turn, Verdict, Witness};
use pathfold_wire::items;
use pathfold_wire::wording::{input_rows, quoted, sequence};

use crate::excerpts::{Excerpts, Message};
use crate::terminal::harmless;

// What is left out here is in the JSON report.
const MOST_CALLERS: usize = 6;
const MOST_CONSEQUENCES: usize = 4;
const MOST_CUTS: usize = 10;
const MOST_INPUTS: usize = 64;
const MOST_TURNS: usize = 12;

pub(crate) fn report(report: &Report, excerpts: &Excerpts<'_>) -> String {
    let mut text = excerpts.diagnostics(&report.warnings);
    let negation = |it: &Remark| format!("{}\n", harmless(&format!("{}: {}", it.place, it.message)));
    text.extend(report.negations.iter().map(negation));
    text += if report.negations.is_empty() { "" } else { "\n" };
    text.extend(items(&report.findings).iter().map(|item| {
        let findings: Vec<_> = item.findings.iter().map(|&index| &report.findings[index]).collect();
        item.cause
            .map_or_else(|| finding(findings[0], excerpts), |it| unchecked_call(it, &findings, excerpts))
    }));
    text.extend(report.cuts.iter().take(MOST_CUTS).map(|it| cut(it, excerpts)));
    if report.cuts.len() > MOST_CUTS {
        text += &format!("and {}\n\n", count((report.cuts.len() - MOST_CUTS) as u64, "more cut"));
    }
    text += &crate::suite::text::suite(report);
    text.extend(report.invariants.iter().map(invariant));
    text.extend(report.assumptions.iter().map(|it| format!("assumed: {}\n", harmless(it))));
    text.extend(report.notes.iter().map(|it| format!("note: {}\n", harmless(it))));
    text + &format!("{} ({})\n", verdict(report), stats(&report.stats))
}

fn invariant(Invariant { place, invariant, after_first_round, .. }: &Invariant) -> String {
    let when = if *after_first_round { ", after its first round" } else { "" };
    harmless(&format!("proved of the loop at {place}{when}: {invariant}")).to_string() + "\n"
}

pub(crate) fn finding(finding: &Finding, excerpts: &Excerpts<'_>) -> String {
    let mut message = fault(finding);
    message.footers = witness(&finding.witness);
    message.footers.extend(finding.extreme.then(|| ("note", "this needs an extreme value".to_owned())));
    message.footers.extend(finding.precondition.as_ref().map(|it| {
        let outcome = if it.proved { "rules this out" } else { "rules this out for all that was explored" };
        ("help", format!("--assume '{}' {outcome}", it.assume))
    }));
    excerpts.message(message)
}

/// All the findings that need one call to fail, with the input of the first.
fn unchecked_call(cause: &Remark, findings: &[&Finding], excerpts: &Excerpts<'_>) -> String {
    let consequence = |it: &&Finding| Remark::new(it.place.clone(), format!("{}: {}", it.kind, it.message));
    let consequences: Vec<_> = findings.iter().take(MOST_CONSEQUENCES).map(consequence).collect();
    let (mut footers, others) = (witness(&findings[0].witness), findings.len() - consequences.len());
    if findings[0].witness.stdin.is_empty() && findings[0].witness.inputs.is_empty() {
        footers.insert(0, ("stdin", quoted(b"")));
    }
    footers.extend(
        (others > 0).then(|| ("note", format!("that leads to {}", count(others as u64, "more fault")))),
    );
    let option = if findings[0].is_about_input() {
        ", or take well-formed input for granted with --valid-input"
    } else {
        ""
    };
    footers.push(("help", format!("test its result{option}")));
    excerpts.message(Message {
        level: Level::ERROR,
        code: Some("unchecked-call"),
        title: &cause.message,
        place: &cause.place,
        remarks: consequences.iter().collect(),
        footers,
    })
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
        CutReason::ScheduleBound => {
            Some("raise --max-preemptions or --timeout, or try fewer threads and shorter loops")
        }
        CutReason::Timeout => Some("raise --timeout"),
        CutReason::InputBound if cut.message.ends_with("calls") || cut.message.ends_with("call") => {
            Some("raise --max-calls")
        }
        CutReason::InputBound => {
            Some("state a precondition, as in `assume(n <= 4);` or --assume 'n <= 4', or raise the bound")
        }
        CutReason::Extent => Some(
            "declare the length, as in `int a[10]` or `int n, int a[n]`, or state it, as in --assume '\\valid(a + (0 .. 9))'",
        ),
        CutReason::Unproved if cut.rounds == Some(0) && cut.kind != Some(Kind::EndlessLoop) => Some(
            "no input was found that does so; state what the loop keeps true, as in `//@ loop invariant i <= n;`",
        ),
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
    let colour = match report.verdict {
        Verdict::Safe => AnsiColor::Green,
        Verdict::Faulty => AnsiColor::Red,
        Verdict::Unknown => AnsiColor::Yellow,
    };
    let style = colour.on_default().bold();
    format!("{style}{}{style:#}: {}", report.verdict, report.sentence())
}

pub(crate) fn witness(witness: &Witness) -> Vec<(&'static str, String)> {
    let mut lines = Vec::new();
    if let Some(calls) = sequence(&witness.inputs) {
        lines.push(("calls", calls));
    } else if witness.entry != "main" && !witness.entry.is_empty() {
        lines.push(("entry", witness.entry.clone()));
    }
    let rows: Vec<_> = input_rows(&witness.inputs).collect();
    let typed =
        |(text, ty): &(String, &str)| if ty.is_empty() { text.clone() } else { format!("{text} ({ty})") };
    lines.extend(rows.iter().take(MOST_INPUTS).map(|row| ("input", typed(row))));
    if rows.len() > MOST_INPUTS {
        lines.push(("input", format!("and {} more", rows.len() - MOST_INPUTS)));
    }
    if !witness.stdin.is_empty() {
        lines.push(("stdin", quoted(&witness.stdin)));
    }
    lines.extend(schedule(&witness.schedule).into_iter().map(|turn| ("schedule", turn)));
    if !witness.output.is_empty() {
        lines.push(("output", quoted(witness.output.as_bytes())));
    }
    lines
}

/// A long one keeps its start, and more of its end, which leads to the fault.
pub(crate) fn schedule(turns: &[Turn]) -> Vec<String> {
    let mut lines: Vec<_> = turns.iter().map(Turn::sentence).collect();
    if lines.len() > MOST_TURNS {
        let left_out = MOST_TURNS / 4..lines.len() - MOST_TURNS * 2 / 3;
        let gap = format!("... {} ...", count(left_out.len() as u64, "more turn"));
        lines.splice(left_out, [gap]);
    }
    lines
}
