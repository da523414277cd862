//! Questions to the worker about the run: the state at a step, and the way of one input.

use pathfold_wire::protocol::Command;
use pathfold_wire::{Clause, Decision, Input, Position, QueryView, Snapshot, TreeKind, Trial, Witness};

use super::{App, Effect, Panel};
use crate::run::{Happening, Route, Spot};
use crate::text;

#[derive(Debug, Default)]
pub struct Inspector {
    /// The latest answer. It stays on show until the next comes, so that panels don't flicker.
    answer: Option<(Position, Option<Box<Snapshot>>)>,
    /// One question at a time, so that scrubbing builds no queue.
    is_asking: bool,
    pub attempt: Attempt,
}

/// An input that the user types.
#[derive(Debug, Default)]
pub struct Attempt {
    pub entry: String,
    pub inputs: Vec<Input>,
    /// With the escapes of [`text::unescaped`].
    pub stdin: String,
    pub outcome: Option<(Trial, Route)>,
    is_sent: bool,
    is_waiting: bool,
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
        (self.is_asking, self.attempt.is_waiting) = (false, false);
    }

    pub(super) fn forget_run(&mut self) {
        (self.answer, self.attempt) = (None, Attempt::default());
    }
}

impl App {
    /// Whether the snapshot is that of the current moment.
    pub fn has_fresh_snapshot(&self) -> bool {
        let asked = self.inspector.answer.as_ref().map(|(position, _)| position);
        self.live_moment().is_some_and(|moment| asked == Some(&self.run.position(moment)))
    }

    /// One sentence on the current moment.
    pub fn narration(&self) -> String {
        let Some(moment) = self.moment() else { return String::new() };
        if self.player.side.is_some() {
            return self.run.describe(Spot { side: self.player.side, ..moment.spot });
        }
        let told = || self.inspector.snapshot().map(|snapshot| snapshot.sentence.clone());
        self.run.narrate(moment).or_else(told).unwrap_or_default()
    }

    /// The question that ruled out a side of the current fork: the selected side, or else the first.
    pub fn refuted_query(&self) -> Option<&QueryView> {
        let fork = self.moment().filter(|it| it.what == Happening::Fork && self.secret().is_none())?.spot;
        let sides =
            (0..).zip(self.run.tree[fork.node].sides()).filter(|(_, side)| side.feasible == Some(false));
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

    pub fn type_input(&mut self, index: usize, value: String) {
        if let Some(input) = self.inspector.attempt.inputs.get_mut(index) {
            input.value = value;
            self.inspector.attempt.is_sent = false;
        }
    }

    pub fn type_stdin(&mut self, text: String) {
        (self.inspector.attempt.stdin, self.inspector.attempt.is_sent) = (text, false);
    }

    /// Fills the input panel with a finding's or a path's own input.
    pub fn try_witness(&mut self, witness: &Witness) {
        let attempt = &mut self.inspector.attempt;
        (attempt.entry, attempt.inputs) = (witness.entry.clone(), witness.inputs.clone());
        self.type_stdin(text::escaped(&witness.stdin));
        self.show_panel(Panel::Input);
    }

    /// The way of the typed input, while its panel is open.
    pub fn route(&self) -> Option<&Route> {
        self.inspector
            .attempt
            .outcome
            .as_ref()
            .filter(|_| self.panels.contains(&Panel::Input))
            .map(|(_, route)| route)
    }

    pub(super) fn tried(&mut self, trial: Trial) {
        let attempt = &mut self.inspector.attempt;
        attempt.is_waiting = false;
        // Which inputs a run asks for depends on the earlier ones.
        for (index, asked) in trial.inputs.iter().enumerate() {
            if index == attempt.inputs.len() {
                attempt.inputs.push(Input::new("", &asked.example));
            }
            (attempt.inputs[index].name, attempt.inputs[index].ty) = (asked.name.clone(), asked.ty.clone());
        }
        let route = self.run.route(&attempt.entry, &trial);
        attempt.outcome = Some((trial, route));
    }

    pub(super) fn request_snapshot(&mut self) {
        if !self.is_current() || !self.analysis.is_loaded {
            return;
        }
        // While the page only keeps up with a long run, questions would slow the run down.
        let is_wanted =
            self.player.arrival.is_none() && !self.inspector.is_asking && !self.has_fresh_snapshot();
        if let Some(moment) = self.live_moment().filter(|_| is_wanted) {
            self.effects.push(Effect::Send(Command::Inspect(self.run.position(moment))));
            self.inspector.is_asking = true;
        }
        let attempt = &self.inspector.attempt;
        if self.panels.contains(&Panel::Input)
            && self.run.value_flow.is_none()
            && !self.analysis.is_busy
            && !attempt.is_sent
            && !attempt.is_waiting
        {
            self.request_trial();
        }
    }

    fn request_trial(&mut self) {
        if self.inspector.attempt.entry.is_empty() {
            let first = self.run.tree.iter().find_map(|node| match &node.kind {
                TreeKind::End { witness, .. } => Some(witness),
                _ => None,
            });
            let mut witness =
                first.or(self.run.findings.first().map(|it| &it.witness)).cloned().unwrap_or_default();
            if let Some(&entry) = self.run.outline.entries.first().filter(|_| witness.entry.is_empty()) {
                witness.entry = self.run.function_name(entry).to_owned();
            }
            self.try_witness(&witness);
        }
        let attempt = &mut self.inspector.attempt;
        let mut witness = Witness::default();
        (witness.entry, witness.inputs) = (attempt.entry.clone(), attempt.inputs.clone());
        witness.stdin = text::unescaped(&attempt.stdin);
        (attempt.is_sent, attempt.is_waiting) = (true, true);
        self.effects.push(Effect::Send(Command::Try(witness)));
    }
}
