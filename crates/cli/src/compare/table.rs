//! The results of `pathfold compare` for people, and for a spreadsheet.

use annotate_snippets::Level;
use anyhow::Result;
use clap::builder::styling::AnsiColor;
use pathfold::{Compared, ComparisonReport, Difference, Likeness, Remark};
use pathfold_wire::wording::quoted;

use crate::excerpts::{Excerpts, Message};
use crate::terminal::harmless;
use crate::text;

// What is left out here is in the JSON report.
const MOST_CUTS: usize = 5;
/// Characters of an output in a row, and how many of them come before the first difference.
const WIDEST_OUTPUT: usize = 60;
const LEAD: usize = 20;

pub(super) fn in_full(result: &Compared, excerpts: &Excerpts<'_>) -> String {
    let (Difference { place, reference_place, fault, .. }, [expected, got]) =
        (&result.difference, result.difference.outputs());
    let footers = vec![
        ("input", result.difference.input_text()),
        ("expected", near(expected, got, 400)),
        ("got", near(got, expected, 400)),
    ];
    let remark = reference_place.clone().map(|place| Remark::new(place, "the reference does it here"));
    let mut text = match (fault, place) {
        (Some(fault), _) => excerpts.message(Message { footers, ..text::fault(fault) }),
        (_, Some(place)) => {
            let title = match expected.strip_prefix(got) {
                Some(_) if got.is_empty() || result.difference.inputs.is_empty() => {
                    "the output ends here, too soon"
                }
                _ => "the first difference comes from here",
            };
            excerpts.message(Message {
                level: Level::ERROR,
                code: Some("different"),
                title,
                place,
                remarks: remark.iter().collect(),
                footers,
            })
        }
        _ => excerpts.diagnostics(&result.diagnostics),
    };
    text.extend(result.cuts.iter().take(MOST_CUTS).map(|it| text::cut(it, excerpts)));
    text.extend(result.assumptions.iter().map(|it| format!("assumed: {}\n", harmless(it))));
    text + &format!("{}: {}\n", coloured(result.verdict, 0), harmless(&result.message))
}

pub(super) fn table(report: &ComparisonReport) -> String {
    let name = |it: &Compared| {
        harmless(&it.difference.line.map_or(it.file.clone(), |line| format!("{}:{line}", it.file)))
    };
    let width = report.results.iter().map(|it| name(it).chars().count()).max().unwrap_or(0);
    let row = |it: &Compared| {
        format!("  {}  {:<width$}  {}\n", coloured(it.verdict, 9), name(it), harmless(&detail(it)))
    };
    let mut text = String::new();
    for group in &report.groups {
        let [expected, got] = report.results[group[0]].difference.outputs();
        let (input, count) = (report.results[group[0]].difference.input_text(), group.len());
        let heading = format!(
            "{count} {} on {input}, where {} is expected:",
            if count == 1 { "fails" } else { "fail" },
            near(expected, got, WIDEST_OUTPUT)
        );
        text += &format!(
            "{}\n{}\n",
            harmless(&heading),
            String::from_iter(group.iter().map(|&it| row(&report.results[it])))
        );
    }
    let of = |verdict| report.results.iter().filter(move |it| it.verdict == verdict);
    let others = String::from_iter(
        [Likeness::Rejected, Likeness::Unknown, Likeness::Same].into_iter().flat_map(of).map(row),
    );
    if !others.is_empty() {
        text += &format!("{}{others}\n", if report.groups.is_empty() { "" } else { "The others:\n" });
    }
    let counts = Likeness::ALL.iter().map(|&it| (of(it).count(), it)).filter(|it| it.0 > 0);
    let counts = Vec::from_iter(counts.map(|(count, verdict)| format!("{count} {verdict}")));
    text + &format!("{}: {}\n", text::count(report.results.len() as u64, "submission"), counts.join(", "))
}

fn detail(result: &Compared) -> String {
    match (result.verdict, &result.difference.fault, result.difference.outputs()) {
        (_, Some(fault), _) => format!("{}: {}", fault.kind, fault.message),
        (Likeness::Different, _, [expected, got]) => format!("got {}", near(got, expected, WIDEST_OUTPUT)),
        _ => result.message.clone(),
    }
}

/// An output as a C string. Of a long one it shows the part where it parts from the other.
fn near(own: &[u8], other: &[u8], most: usize) -> String {
    let common = own.iter().zip(other).take_while(|(a, b)| a == b).count();
    let start = if own.len() > most && common + LEAD > most { common.saturating_sub(LEAD) } else { 0 };
    let end = own.len().min(start + most);
    let dots = |is_cut| if is_cut { "..." } else { "" };
    format!("{}{}{}", dots(start > 0), quoted(&own[start..end]), dots(end < own.len()))
}

fn coloured(verdict: Likeness, width: usize) -> String {
    let colour = match verdict {
        Likeness::Same => AnsiColor::Green,
        Likeness::Unknown => AnsiColor::Yellow,
        _ => AnsiColor::Red,
    };
    let style = colour.on_default().bold();
    format!("{style}{verdict:<width$}{style:#}")
}

pub(super) fn csv(report: &ComparisonReport) -> Result<String> {
    let mut writer = csv::Writer::from_writer(Vec::new());
    writer.write_record(["file", "verdict", "group", "line", "input", "expected", "got", "message"])?;
    for (index, Compared { file, verdict, message, difference, .. }) in report.results.iter().enumerate() {
        let group = report.groups.iter().position(|it| it.contains(&index));
        let [input, expected, got] = match group {
            Some(_) => {
                [difference.input_text(), quoted(difference.outputs()[0]), quoted(difference.outputs()[1])]
            }
            None => Default::default(),
        };
        let [group, line] = [group.map(|it| it as u32 + 1), difference.line]
            .map(|it| it.map(|it| it.to_string()).unwrap_or_default());
        writer.write_record(
            [file, verdict.name(), &group, &line, &input, &expected, &got, message].map(cell),
        )?;
    }
    Ok(String::from_utf8(writer.into_inner()?)?)
}

/// A spreadsheet would run a cell that starts like a formula. Where its separator is the semicolon, each one of those
/// starts a cell too.
fn cell(text: &str) -> String {
    let guarded = text.split(';').enumerate().map(|(index, part)| {
        let start = if index == 0 { part.trim_start() } else { part.trim_start_matches([' ', '"']) };
        format!("{}{}", if start.starts_with(['=', '+', '-', '@']) { "'" } else { "" }, harmless(part))
    });
    Vec::from_iter(guarded).join(";")
}
