//! The tests, their coverage and the paths, as text for people.

use pathfold::{PathCondition, Reach, Report};

use crate::terminal::harmless;
use crate::text::{count, schedule};

/// Of each list. What is left out here is in the JSON report.
const MOST_ROWS: usize = 40;
const ONE_SCHEDULE: &str = "note: A test of threads follows one schedule, which `pathfold run --input` keeps to and tests.c \
    does not. The search for tests stops at the first call of the threads' library.";

pub(crate) fn paths(report: &Report) -> String {
    let path = |(number, path): (usize, &PathCondition)| {
        let clause = |text: &String| {
            let is_loose = path.condition.len() > 1 && (text.contains("||") || text.contains(" ? "));
            if is_loose { format!("({text})") } else { text.clone() }
        };
        let condition = path.condition.iter().map(clause).collect::<Vec<_>>().join(" && ");
        let turns = schedule(&path.witness.schedule).into_iter().map(|turn| format!("  schedule: {turn}"));
        lines([
            format!("path {number}: {} at {}:{}", path.ending, path.place.file, path.place.line),
            format!("  condition: {}", if condition.is_empty() { "true" } else { &condition }),
            format!("  example: {}", path.witness.in_a_line()),
        ]) + &lines(turns)
    };
    (1..).zip(&report.paths).map(path).map(|it| it + "\n").collect()
}

pub(crate) fn suite(report: &Report) -> String {
    let Some(coverage) = &report.coverage else { return String::new() };
    let mut tests = Vec::new();
    for (number, test) in (1..).zip(&report.tests) {
        let ending = test.expected.as_ref().map(|it| it.in_words()).unwrap_or_default();
        tests.push(format!("test-{number:04}: {}: {ending}", test.in_a_line()));
    }
    let faulting =
        report.tests.iter().filter(|it| it.expected.as_ref().is_some_and(|it| it.fault.is_some())).count();
    let with_fault = if faulting > 0 { format!(", {faulting} with a fault") } else { String::new() };
    let mut summary = vec![
        format!("tests: {}{with_fault}", report.tests.len()),
        format!("line coverage: {}", coverage.lines.in_words()),
        format!("branch coverage: {}", coverage.branches.in_words()),
    ];
    summary.extend(coverage.remarks().into_iter().map(|it| format!("note: {it}")));
    if report.tests.iter().any(|it| !it.schedule.is_empty()) {
        summary.push(ONE_SCHEDULE.to_owned());
    }
    let gaps = [(Reach::NotReached, "not reached"), (Reach::Unreachable, "unreachable")];
    let gaps = gaps.map(|(status, label)| {
        let rows = coverage
            .gaps(status)
            .into_iter()
            .map(|(at, words)| format!("{label}: {}:{}: {words}", at.file, at.line));
        shortened(rows.collect(), "place")
    });
    shortened(tests, "test") + &gaps.concat() + &lines(summary) + "\n"
}

fn shortened(mut rows: Vec<String>, noun: &str) -> String {
    if rows.len() > MOST_ROWS {
        let more = rows.split_off(MOST_ROWS).len() as u64;
        rows.push(format!("and {}", count(more, &format!("more {noun}"))));
    }
    lines(rows)
}

fn lines(rows: impl IntoIterator<Item = String>) -> String {
    rows.into_iter().map(|row| harmless(&row) + "\n").collect()
}
