//! The suite of tests and its coverage. They take a search of their own, so the worker is asked only for the panel.

use pathfold_wire::protocol::{Command, Writing};
use pathfold_wire::{Covered, Reach, Suite};

use super::{App, EditorMarks, Effect, Panel, Status};

#[derive(Debug, Default, PartialEq)]
pub enum Testing {
    #[default]
    Unasked,
    Awaited,
    Given(Box<Suite>),
    /// The worker has ended meanwhile.
    Lost,
}

impl App {
    /// While its panel is open.
    pub fn suite(&self) -> Option<&Suite> {
        match &self.analysis.testing {
            Testing::Given(suite) if self.panels.contains(&Panel::Tests) && !self.hides_outcome() => {
                Some(suite)
            }
            _ => None,
        }
    }

    pub(super) fn request_tests(&mut self) {
        let analysis = &self.analysis;
        if analysis.testing == Testing::Unasked
            && analysis.is_loaded
            && analysis.status != Status::Running
            && self.panels.contains(&Panel::Tests)
            && self.is_current()
            && self.run.value_flow.is_none()
        {
            let findings = self.report().map_or(&self.run.findings, |report| &report.findings).clone();
            self.analysis.testing = Testing::Awaited;
            self.effects.push(Effect::Send(Command::Test(findings)));
        }
    }

    pub fn save_suite(&mut self) {
        if let Some(suite) = self.suite() {
            self.ask_to_write(Writing::Suite(Box::new(suite.clone())));
        }
    }

    /// The suite's coverage takes the place of the tree's.
    pub(super) fn mark_coverage<'a>(&'a self, file: &str, marks: &mut EditorMarks<'a>) {
        let Some(Suite { coverage, .. }) = self.suite() else { return };
        let here = |it: &&Covered| it.place.file == file;
        (marks.covered, marks.dead) = Default::default();
        for line in coverage.by_line.iter().filter(here) {
            match line.status {
                Reach::Reached => marks.reached.push(line.place.line),
                Reach::NotReached => marks.missed.push(line.place.line),
                Reach::Unreachable => marks.dead.push(&line.place),
            }
        }
        for (status, words) in [(Reach::NotReached, "No test"), (Reach::Unreachable, "No input")] {
            let sides = coverage.sides_left(status).filter(here);
            marks
                .sides
                .extend(sides.map(|it| (&it.place, status, format!("{words} takes the side “{}”", it.side))));
        }
    }
}
