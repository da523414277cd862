//! Questions to the worker about the run: the state at a step, and the way of one input.

use pathfold_wire::protocol::Command;
use pathfold_wire::{Clause, Decision, Position, QueryView, Snapshot, TreeKind, View};

use super::{App, Attempt, Effect, Mode};
use crate::run::{Happening, Spot};

#[derive(Debug, Default)]
pub struct Inspector {
    /// The latest answer. It stays on show until the next comes, so that panels don't flicker.
    answer: Option<(Position, Option<Box<Snapshot>>)>,
    /// One question at a time, so that scrubbing builds no queue.
    is_asking: bool,
    /// Where to go once the worker has sent its path.
    pub(super) detour: Option<View>,
    pub attempt: Attempt,
}

impl Inspector {
    pub fn snapshot(&self) -> Option<&Snapshot> {
        self.answer.as_ref()?.1.as_deref()
    }

    pub(super) fn is_waiting(&self) -> bool {
        self.is_asking || self.attempt.is_waiting
    }

    pub(super) fn receive(&mut self, position: Position, snapshot: Option<Box<Snapshot>>) {
        (self.answer, self.is_asking) = (Some((position, snapshot)), false);
    }

    pub(super) fn forget_questions(&mut self) {
        self.is_asking = false;
        self.attempt.forget_question();
    }

    pub(super) fn forget_run(&mut self) {
        self.answer = None;
        self.attempt.forget_run();
    }
}

impl App {
    /// Whether the snapshot is that of the current moment.
    pub fn has_fresh_snapshot(&self) -> bool {
        let asked = self.inspector.answer.as_ref().map(|(position, _)| position);
        self.inspected_moment().is_some_and(|moment| asked == Some(&self.run.position(moment)))
    }

    /// One sentence on the current moment.
    pub fn narration(&self) -> String {
        let Some(moment) = self.moment() else { return String::new() };
        if self.player.side.is_some() {
            return self.run.describe(Spot { side: self.player.side, ..moment.spot });
        }
        // To who is the scheduler, it does not matter which sides the search needs.
        if let (Mode::Steer(_), Happening::Fork, TreeKind::Fork { question, sides, .. }) =
            (&self.mode, moment.what, &self.run.tree[moment.spot.node].kind)
            && sides[0].prospect.is_some()
        {
            return question.clone();
        }
        let told = || self.inspector.snapshot().map(|snapshot| snapshot.sentence.clone());
        self.run.narrate(moment).or_else(told).unwrap_or_default()
    }

    /// The question that ruled out a side of the current fork: the selected side, or else the first.
    pub fn refuted_query(&self) -> Option<&QueryView> {
        let fork = self.moment().filter(|it| it.what == Happening::Fork && self.secret().is_none())?.spot;
        let sides = (0..).zip(self.run.tree[fork.node].sides());
        let sides = sides.filter(|(_, side)| side.feasible == Some(false) && side.prospect.is_none());
        let (_, side) = sides.min_by_key(|&(index, _)| Some(index) != self.player.side)?;
        let refuted =
            self.inspector.snapshot()?.queries.iter().rev().filter(|it| it.satisfiable == Some(false));
        refuted.min_by_key(|query| query.condition != side.condition)
    }

    /// Goes to the fork that added a clause, or shows the check or assumption that did.
    pub fn select_clause(&mut self, clause: &Clause) {
        let decisions = self.moment().map(|moment| self.run.tree.decisions(moment.spot)).unwrap_or_default();
        match clause.decision.and_then(|index| decisions.get(index as usize)) {
            Some(&(node, Decision::Side(side))) => self.select_spot(Spot { node, side: Some(side) }),
            Some(&(node, Decision::Both(_))) => self.select_spot(node.into()),
            None => self.select_place(&clause.place),
        }
    }

    pub(super) fn request_snapshot(&mut self) {
        if !self.is_current() || !self.analysis.is_loaded {
            return;
        }
        // While the page only keeps up with a long run, questions would slow the run down.
        let is_wanted =
            self.player.arrival.is_none() && !self.inspector.is_asking && !self.has_fresh_snapshot();
        if let Some(moment) = self.inspected_moment().filter(|_| is_wanted) {
            self.effects.push(Effect::Send(Command::Inspect(self.run.position(moment))));
            self.inspector.is_asking = true;
        }
        self.request_trial();
    }
}
