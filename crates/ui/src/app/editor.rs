//! What the editor marks in the file that it shows.

use pathfold_wire::{CutReason, Likeness, Place, Reach, Severity, Shape, thread_colour};
use serde::Serialize;

use super::{App, Contrast, Pane, in_page_words};
use crate::text;

/// Matches `Marks` in `www/src/editor/marks.ts`.
#[derive(Debug, Default, PartialEq, Serialize)]
pub struct EditorMarks<'a> {
    pub current: Option<&'a Place>,
    pub linked: Option<&'a Place>,
    /// The line of each thread, with its number, its colour, and 1 if it runs.
    pub threads: Vec<[u32; 4]>,
    /// The line to scroll to.
    pub reveal: Option<u32>,
    pub problems: Vec<Problem<'a>>,
    /// Lines that some path has run.
    pub covered: Vec<u32>,
    /// Lines that the typed input runs.
    pub traced: Vec<u32>,
    pub dead: Vec<&'a Place>,
    /// Lines that a test runs, and lines that none does though some input may.
    pub reached: Vec<u32>,
    pub missed: Vec<u32>,
    /// Decisions with a side that no test takes, and the words for that.
    pub sides: Vec<(&'a Place, Reach, String)>,
}

#[derive(Debug, PartialEq, Serialize)]
pub struct Problem<'a> {
    pub place: &'a Place,
    pub severity: Severity,
    pub message: String,
}

impl App {
    pub fn editor_marks(&self, file: &str) -> EditorMarks<'_> {
        let here = |place: &&Place| place.file == file && place.line > 0;
        let mut marks = EditorMarks::default();
        for diagnostic in self.analysis.diagnostics.iter().filter(|it| here(&&it.place)) {
            let (place, severity) = (&diagnostic.place, diagnostic.severity);
            marks.problems.push(Problem { place, severity, message: diagnostic.message.clone() });
        }
        if !self.is_current() {
            marks.reveal = marks.problems.first().map(|problem| problem.place.line);
            return marks;
        }
        marks.current = self.live_moment().and_then(|moment| self.run.place(moment.site)).filter(here);
        marks.linked = self.pointer().and_then(|pointer| self.run.place(pointer.site)).filter(here);
        for (thread, site) in self.thread_sites() {
            let runs = self.moment().is_some_and(|it| it.thread == Some(thread));
            let place = self.run.place(site).filter(here);
            marks.threads.extend(place.map(|it| [it.line, thread, thread_colour(thread), runs.into()]));
        }
        let is_from_elsewhere = self.pointer().is_some_and(|pointer| pointer.pane != Pane::Editor);
        marks.reveal = marks.linked.filter(|_| is_from_elsewhere).or(marks.current).map(|place| place.line);
        let shows = |place: &Place| here(&place) && !self.hides_outcome();
        for finding in self.run.findings.iter().filter(|it| shows(&it.place)) {
            let message = format!("{}: {}", text::fault_title(finding.kind), finding.message);
            marks.problems.push(Problem { place: &finding.place, severity: Severity::Error, message });
        }
        for cut in self.run.report.iter().flat_map(|report| &report.cuts).filter(|it| shows(&it.place)) {
            let opening =
                if cut.reason == CutReason::Unproved { "Not proved" } else { "Not explored further" };
            let message = format!("{opening}: {}", in_page_words(&cut.message));
            marks.problems.push(Problem { place: &cut.place, severity: Severity::Warning, message });
        }
        if let Some(Contrast { verdict: Likeness::Different | Likeness::Faulty, example, .. }) =
            self.contrast()
        {
            let message = match &example.fault {
                Some(fault) => format!("{}: {}", text::fault_title(fault.kind), fault.message),
                None => "The first difference comes from here.".to_owned(),
            };
            let [own, theirs] = [&example.place, &example.reference_place].map(|it| it.as_ref().filter(here));
            marks.problems.extend(own.map(|place| Problem { place, severity: Severity::Error, message }));
            marks.traced.extend(theirs.map(|place| place.line));
            marks.reveal = marks.reveal.or(own.or(theirs).map(|place| place.line));
        }
        let statements =
            self.run.sites().filter(|(_, node)| matches!(node.shape, Shape::Statement | Shape::Decision));
        for (site, node) in statements.filter(|(_, node)| here(&&node.place)) {
            if self.route().is_some_and(|route| route.sites.contains(&site)) {
                marks.traced.push(node.place.line);
            }
            if self.is_visited(site) {
                marks.covered.push(node.place.line);
            } else if self.is_dead(site) {
                marks.dead.push(&node.place);
            }
        }
        self.mark_coverage(file, &mut marks);
        marks
    }
}
