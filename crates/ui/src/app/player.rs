//! Where on the timeline the page is, and how it plays.

use pathfold_wire::{Position, TreeKind};

use super::{Alarm, App, Effect, Status};
use crate::run::{Happening, Moment, Spot, Stride, Tally};

pub const SPEEDS: [f64; 6] = [0.25, 0.5, 1.0, 2.0, 4.0, 16.0];

/// At normal speed, the plain steps of a run take at most this many milliseconds, and so does the rest.
const PLAIN_BUDGET: f64 = 15_000.0;
const NOTABLE_BUDGET: f64 = 60_000.0;
const FRAME: f64 = 32.0;

#[derive(Debug)]
pub struct Player {
    /// The index of the current moment.
    pub at: usize,
    /// The moment up to which the tree shows. Selecting an earlier node leaves it where it is.
    pub horizon: usize,
    /// A side of the current fork that the user selected and the engine did not take.
    pub side: Option<u32>,
    pub is_playing: bool,
    pub speed: f64,
    /// Where to go as the events of a new run come in.
    pub(super) arrival: Option<Arrival>,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Arrival {
    Play,
    End,
    /// With the whole tree on show, or only what came before.
    At(Position, bool),
}

impl Default for Player {
    fn default() -> Self {
        Self { at: 0, horizon: 0, side: None, is_playing: false, speed: 1.0, arrival: None }
    }
}

impl App {
    pub fn moment(&self) -> Option<&Moment> {
        self.run.timeline.moments.get(self.player.at)
    }

    /// The current moment, unless it is the end of the run, at which no path is under way.
    pub fn live_moment(&self) -> Option<&Moment> {
        self.moment().filter(|moment| moment.what != Happening::Finish)
    }

    pub fn last_moment(&self) -> usize {
        self.run.timeline.moments.len().saturating_sub(1)
    }

    /// The counts of the tree on show. A path that is meeting its twin counts once it has folded.
    pub fn tally(&self) -> Tally {
        let horizon = self.run.timeline.moments.get(self.player.horizon);
        self.run
            .tree
            .tally(horizon.map_or(0, |moment| moment.nodes - u32::from(moment.what == Happening::Meeting)))
    }

    pub fn toggle_play(&mut self) {
        if self.player.is_playing { self.pause() } else { self.play() }
    }

    pub fn play(&mut self) {
        if self.moment().is_some() {
            self.scrub(if self.live_moment().is_some() { self.player.at } else { 0 });
            self.player.is_playing = true;
            self.effects.push(Effect::Alarm(Alarm::Play, if self.player.at == 0 { 700 } else { 100 }));
        }
    }

    pub fn pause(&mut self) {
        self.player.is_playing = false;
    }

    /// Goes to a moment, with the tree as it was then.
    pub fn scrub(&mut self, index: usize) {
        self.player.horizon = 0;
        self.visit(index);
    }

    /// Goes to a moment, and leaves the later part of the tree on show.
    pub fn visit(&mut self, index: usize) {
        self.pause();
        if self.is_current() {
            self.player.arrival = None;
        }
        self.move_to(index);
    }

    pub fn stride(&mut self, stride: Stride, forward: bool) {
        let Some(index) = self.run.stride(self.player.at, stride, forward) else { return };
        if self.player.horizon == self.player.at || stride == Stride::End {
            self.scrub(index)
        } else {
            self.visit(index)
        }
    }

    pub fn select_spot(&mut self, spot: Spot) {
        if !self.run.tree.has(spot) {
            return;
        }
        let index = self.run.timeline.moment_of(spot);
        self.visit(index);
        if self.run.timeline.moments[index].spot != spot {
            self.player.side = spot.side;
        }
    }

    pub fn select_finding(&mut self, index: usize) {
        if let Some(leaf) = self.run.leaf_of(index).map(|leaf| leaf.id) {
            self.player.horizon = self.last_moment();
            self.select_spot(leaf.into());
        } else if let Some(place) = self.run.findings.get(index).map(|finding| finding.place.clone()) {
            self.select_place(&place);
        }
    }

    pub fn selected_finding(&self) -> Option<usize> {
        match self.run.tree[self.live_moment().filter(|moment| moment.what == Happening::Fault)?.spot.node]
            .kind
        {
            TreeKind::Fault { finding, .. } => Some(finding as usize),
            _ => None,
        }
    }

    pub(super) fn move_to(&mut self, index: usize) {
        let index = index.min(self.last_moment());
        (self.player.at, self.player.horizon, self.player.side) =
            (index, self.player.horizon.max(index), None);
        self.selection = None;
        if let Some(file) = self.live_moment().and_then(|moment| self.file_of(moment.site)) {
            self.document.file = file;
        }
        self.note_seen();
    }

    /// The timeline is a new one.
    pub(super) fn rewind(&mut self) {
        (self.player.at, self.player.horizon, self.player.side) = (0, 0, None);
        (self.hover, self.selection) = (None, None);
        self.mode = self.mode.fresh();
        self.inspector.forget_run();
    }

    /// The timeline has grown.
    pub(super) fn keep_up(&mut self) {
        let is_over = self.analysis.status != Status::Running;
        match self.player.arrival.clone() {
            _ if self.moment().is_none() => {}
            Some(Arrival::Play | Arrival::End) if self.mode.is_interactive() => self.play(),
            Some(Arrival::Play) if !self.environment.reduces_motion => self.play(),
            Some(Arrival::At(position, whole_tree)) if is_over => {
                let (file, last) = (self.document.file, self.last_moment());
                self.player.horizon = if whole_tree { last } else { 0 };
                self.visit(self.run.moment_at(&position).unwrap_or(last));
                self.document.file = file;
            }
            Some(_) => {
                (self.player.at, self.player.horizon) = (self.last_moment(), self.last_moment());
                self.player.arrival.take_if(|_| is_over);
            }
            None => {}
        }
    }

    pub(super) fn tick(&mut self) {
        let mut milliseconds = 0.0;
        while self.player.is_playing && milliseconds < FRAME {
            match self.next_to_play() {
                Some(next) if next <= self.last_moment() => self.move_to(next),
                Some(_) if self.analysis.status == Status::Running => milliseconds = 100.0,
                _ => self.pause(),
            }
            milliseconds += self.dwell() / self.player.speed;
            if self.live_moment().is_none() || self.prompt().is_some_and(|prompt| prompt.waits()) {
                self.pause();
            }
        }
        if self.player.is_playing {
            self.effects.push(Effect::Alarm(Alarm::Play, milliseconds as u32));
        }
    }

    /// Milliseconds for which the current moment shows. A long run plays faster, its plain steps first.
    fn dwell(&self) -> f64 {
        let Some(moment) = self.moment() else { return FRAME };
        let notable = |milliseconds: f64| {
            milliseconds.min(milliseconds * NOTABLE_BUDGET / 1500.0 / f64::from(self.run.tree.len()))
        };
        match moment.what {
            Happening::Meeting | Happening::Fold => notable(1500.0),
            Happening::Fault | Happening::Refusal | Happening::Combination => notable(1200.0),
            Happening::Fork | Happening::Backtrack | Happening::Leaf => notable(700.0),
            Happening::Take => notable(400.0),
            _ => (PLAIN_BUDGET / self.run.timeline.moments.len() as f64).min(190.0),
        }
    }
}
