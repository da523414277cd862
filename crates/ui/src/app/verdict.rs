//! The verdict line.

use pathfold_wire::{Cut, CutReason, Finding, Judgement, Report, Severity, Triaged, Verdict};

use super::{App, Status, in_page_words};
use crate::text::{capitalized, counted, fault_title, sentence};

#[derive(Debug, PartialEq)]
pub struct Headline {
    pub tone: Tone,
    pub word: &'static str,
    pub detail: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tone {
    Busy,
    Safe,
    Faulty,
    Unknown,
}

impl App {
    /// The report of the text on show.
    pub fn report(&self) -> Option<&Report> {
        self.run.report.as_ref().filter(|_| self.is_current())
    }

    pub fn headline(&self) -> Headline {
        if let Some(triaged) = self.searched_report() {
            return judgement(triaged);
        } else if let Some(headline) = self.likeness_headline() {
            return headline;
        }
        let findings = if self.is_current() { self.run.findings.len() as u64 } else { 0 };
        let so_far = if findings == 0 { "No fault".into() } else { counted(findings, "fault") };
        let unfinished = if findings == 0 { Tone::Unknown } else { Tone::Faulty };
        let (tone, word, detail) = match (self.analysis.status, self.report()) {
            (Status::Running, _) if self.analysis.z3_download.is_some() => {
                (Tone::Busy, "Fetching Z3", "This program needs the full solver.".into())
            }
            (Status::Running | Status::Done, _) if self.hides_outcome() => {
                (Tone::Unknown, "Predicting", "The verdict shows at the end.".into())
            }
            // Only another stage is being drawn.
            (Status::Running, Some(report)) => summary(report),
            (Status::Running, _) if let Some(covered) = &self.analysis.coverage => {
                (Tone::Busy, "Exploring", format!("No fault so far, for {covered}."))
            }
            (Status::Running, _) if self.is_current() => (
                Tone::Busy,
                "Exploring",
                format!("{so_far} so far, in {}.", counted(self.run.stats.steps, "step")),
            ),
            (Status::Running, _) => (Tone::Busy, "Exploring", String::new()),
            (Status::Rejected, _) => (Tone::Faulty, "Doesn’t compile", self.first_error()),
            (Status::Crashed, _) => (unfinished, "Crashed", format!("{so_far} found before that.")),
            (Status::Done, Some(report)) => summary(report),
            (Status::Stopped | Status::Done, _) => {
                (unfinished, "Stopped", format!("{so_far} found so far. The rest is not explored."))
            }
        };
        Headline { tone, word, detail }
    }

    /// Whether the same run could get further another time.
    pub fn is_worth_repeating(&self) -> bool {
        let is_chance =
            |cut: &Cut| matches!(cut.reason, CutReason::Stopped | CutReason::Timeout | CutReason::Solver);
        let cuts = self.report().map(|it| &it.cuts).or(self.likeness().map(|it| &it.cuts));
        let is_settled = self.analysis.is_loaded && cuts.is_some_and(|it| !it.iter().any(is_chance));
        self.analysis.status != Status::Rejected && self.searched_report().is_none() && !is_settled
    }

    fn first_error(&self) -> String {
        match self.analysis.diagnostics.iter().find(|diagnostic| diagnostic.severity == Severity::Error) {
            Some(error) if self.is_in_reference(&error.place) => {
                format!("Line {} of the reference: {}", error.place.line, in_page_words(&error.message))
            }
            Some(error) if error.place.line > 0 => {
                format!("Line {}: {}", error.place.line, in_page_words(&error.message))
            }
            Some(error) => error.message.clone(),
            None => String::new(),
        }
    }
}

fn summary(report: &Report) -> (Tone, &'static str, String) {
    if let Some(claim) = report.only_unchecked_calls() {
        return (Tone::Faulty, "Faulty", sentence(&capitalized(&claim)));
    }
    let (tone, word, claim) = match (report.verdict, report.findings.as_slice(), report.coverage()) {
        (Verdict::Safe, ..) => (Tone::Safe, "Safe", "No input leads to a fault".into()),
        (_, [], _) if report.is_open_only_on_checks() => {
            (Tone::Unknown, "Unknown", format!("{}; all else is proved", open_checks(report)))
        }
        (_, [], Some(covered)) => (Tone::Unknown, "Unknown", format!("No fault for {covered}")),
        (_, [], None) => (Tone::Unknown, "Unknown", "No fault found, but not everything was explored".into()),
        (_, [first, ..], _) => (Tone::Faulty, "Faulty", faults(first, report.ranks())),
    };
    let rest = match tone {
        Tone::Faulty if report.is_open_only_on_checks() => format!(" {}.", open_checks(report)),
        Tone::Faulty if !report.complete => " Not everything was explored.".to_owned(),
        _ => String::new(),
    };
    (tone, word, sentence(&(claim + &report.provisos())) + &rest)
}

/// The first finding, and how many there are of each rank.
fn faults(first: &Finding, [ordinary, extreme, calls]: [u64; 3]) -> String {
    let mut claim = format!("{} on line {}", fault_title(first.kind), first.place.line);
    if ordinary + extreme > 1 {
        claim += &format!(", and {}", counted(ordinary + extreme - 1, "more fault"));
    }
    claim += &match (ordinary, extreme) {
        (_, 0) => String::new(),
        (0, 1) => "; it needs an extreme value".to_owned(),
        (0, _) => "; each needs an extreme value".to_owned(),
        (_, 1) => "; 1 needs an extreme value".to_owned(),
        _ => format!("; {extreme} need an extreme value"),
    };
    if calls > 0 { format!("{claim}; {}", counted(calls, "unchecked call")) } else { claim }
}

fn open_checks(report: &Report) -> String {
    match report.cuts.as_slice() {
        [only] => format!("A check on line {} stays open", only.place.line),
        all => format!("{} checks stay open", all.len()),
    }
}

fn judgement(triaged: &Triaged) -> Headline {
    let (tone, word) = match triaged.verdict {
        Judgement::Confirmed => (Tone::Faulty, "Confirmed"),
        Judgement::Likely => (Tone::Faulty, "Likely"),
        Judgement::Refuted => (Tone::Safe, "Refuted"),
        Judgement::Undecided => (Tone::Unknown, "Undecided"),
    };
    let (kind, line) = (capitalized(&triaged.alarm.kind.replace('-', " ")), triaged.alarm.place.line);
    Headline { tone, word, detail: format!("{kind}, as reported on line {line}.") }
}
