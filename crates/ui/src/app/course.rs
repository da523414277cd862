//! Opens lessons, their experiments and the gallery's programs.

use pathfold_course::{Cue, Experiment, Lesson, lessons};
use pathfold_wire::{Input, Position, View, Witness};

use super::{App, Effect, Menu, Mode, Status};
use crate::run::{Happening, Moment};

/// The experiment that was opened last.
#[derive(Debug)]
pub(super) struct Staged {
    experiment: &'static Experiment,
    run: u32,
    /// Whether the page has yet to go where the experiment says, for which it needs the whole run.
    is_waiting: bool,
}

impl App {
    /// They are no part of the first download. After a failure, opening their menu tries again.
    pub(super) fn request_course(&mut self) {
        let is_wanted = matches!(self.menu, Some(Menu::Lessons | Menu::Programs | Menu::Gallery))
            || (self.lesson.is_some() && !self.environment.is_embedded);
        if !std::mem::replace(&mut self.wants_course, is_wanted) && is_wanted && lessons().is_empty() {
            self.effects.push(Effect::FetchCourse);
        }
    }

    pub fn receive_course(&mut self, json: &str) {
        if !pathfold_course::install(json) {
            self.notify("The lessons and the gallery could not be fetched.");
        }
    }

    /// With its index among the lessons. A link may name one that this version lacks.
    pub fn shown_lesson(&self) -> Option<(usize, &'static Lesson)> {
        let name = self.lesson.as_ref().filter(|_| !self.environment.is_embedded)?;
        lessons().iter().enumerate().find(|(_, lesson)| lesson.name == *name)
    }

    pub fn open_lesson(&mut self, lesson: &'static Lesson) {
        if let Some(first) = lesson.experiments().first() {
            self.open_experiment(first, Some(lesson));
        }
    }

    pub fn open_experiment(&mut self, experiment: &'static Experiment, lesson: Option<&Lesson>) {
        let mut view = View::default();
        view.panels.clone_from(&experiment.panels);
        view.lesson = lesson.map(|lesson| lesson.name.clone());
        view.stage = Some(experiment.stage);
        view.step = (experiment.cue != Cue::Play).then(Position::default);
        self.open(experiment.request.clone(), view);
        self.staged = Some(Staged { experiment, run: self.analysis.id, is_waiting: true });
    }

    /// Whether the page shows this experiment's program, unchanged.
    pub fn is_staged(&self, experiment: &Experiment) -> bool {
        self.staged
            .as_ref()
            .is_some_and(|it| it.run == self.analysis.id && std::ptr::eq(it.experiment, experiment))
    }

    pub(super) fn follow_cue(&mut self) {
        let is_done = self.analysis.status == Status::Done && self.is_current();
        let Some(staged) =
            self.staged.as_mut().filter(|it| it.is_waiting && it.run == self.analysis.id && is_done)
        else {
            return;
        };
        staged.is_waiting = false;
        let experiment = staged.experiment;
        match experiment.cue {
            Cue::Play => {}
            Cue::Start => self.scrub(0),
            Cue::End => self.scrub(usize::MAX),
            Cue::Fork(number) => self.scrub_to(number, &[Happening::Fork]),
            Cue::Backtrack(number) => self.scrub_to(number, &[Happening::Backtrack]),
            Cue::Leaf(number) => self.scrub_to(number, &[Happening::Leaf]),
            Cue::Fault(number) => self.scrub_to(number, &[Happening::Fault]),
            Cue::Merge(number) => {
                self.scrub_to(number, &[Happening::Meeting, Happening::Refusal, Happening::Combination]);
            }
            Cue::Line(line) => {
                let is_there =
                    |it: &Moment| self.run.place(it.site).is_some_and(|it| it.line as usize == line);
                self.scrub(self.run.timeline.moments.iter().position(is_there).unwrap_or(usize::MAX));
            }
            Cue::Steer => self.set_mode(Mode::steer()),
            Cue::Predict => self.set_mode(Mode::predict()),
        }
        if let Some(&entry) = self.run.outline.entries.first().filter(|_| !experiment.inputs.is_empty()) {
            let mut witness = Witness::default();
            witness.entry = self.run.function_name(entry).to_owned();
            witness.inputs = experiment.inputs.iter().map(|value| Input::new("", value)).collect();
            self.try_witness(&witness);
        }
    }

    fn scrub_to(&mut self, number: usize, landmarks: &[Happening]) {
        let moments = self.run.timeline.moments.iter().enumerate();
        let found = moments.filter(|(_, moment)| landmarks.contains(&moment.what)).nth(number - 1);
        self.scrub(found.map_or(usize::MAX, |(index, _)| index));
    }
}
