//! Where on the timeline the page is, and how it plays.

mod disclosure;
mod pace;

use pathfold_wire::{TreeId, TreeKind, View};

use self::pace::Pace;
use super::{Alarm, App, Effect, Status};
use crate::picture::{Disclosure, Part};
use crate::run::{Contents, Happening, Moment, Run, Spot, Stride, Tally};

pub const SPEEDS: [f64; 6] = [0.25, 0.5, 1.0, 2.0, 4.0, 16.0];

const FRAME: f64 = 32.0;
/// More marks than this would run together on the timeline.
const MOST_MARKED: u32 = 60;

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
    pub disclosure: Disclosure,
    /// What was opened or closed since the last move. The picture keeps it in view.
    pub toggled: Option<Part>,
    pace: Pace,
    /// Where to go as the events of a new run come in.
    pub(super) arrival: Option<Arrival>,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Arrival {
    Play,
    End,
    /// The step of a link.
    At(Box<View>),
}

impl Default for Player {
    fn default() -> Self {
        Self {
            at: 0,
            horizon: 0,
            side: None,
            is_playing: false,
            speed: 1.0,
            disclosure: Disclosure::default(),
            toggled: None,
            pace: Pace::default(),
            arrival: None,
        }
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
        if self.is_stepping() {
            return self.drawn().tree.tally(self.drawn().tree.len());
        } else if let Some(seen) = self.seen() {
            let meeting = self.moment().filter(|it| it.what == Happening::Meeting).map(|it| it.spot.node);
            let counted = seen.into_iter().filter(|&id| Some(id) != meeting);
            return counted.fold(Tally::default(), |sum, id| sum + self.run.tree[id].own_tally);
        }
        let horizon = self.run.timeline.moments.get(self.player.horizon);
        self.run
            .tree
            .tally(horizon.map_or(0, |moment| moment.nodes - u32::from(moment.what == Happening::Meeting)))
    }

    /// The merges and faults to mark on the timeline: all of a few, and of many the first of each kind.
    pub fn landmarks(&self) -> Vec<usize> {
        let Run { tree, structure, timeline, .. } = &self.run;
        if self.mode.is_interactive() {
            return Vec::new();
        }
        let Contents { forks, merges, faults, .. } = structure.contents(0..tree.len());
        let all: Vec<_> = (0..tree.len()).take_while(|_| forks.max(merges + faults) <= MOST_MARKED).collect();
        let is_marked = |&&node: &&TreeId| {
            matches!(
                tree[node].kind,
                TreeKind::Merged { .. } | TreeKind::Combined { .. } | TreeKind::Fault { .. }
            ) || tree[node].differs()
        };
        let marked = if all.is_empty() { &structure.news } else { &all }.iter().filter(is_marked);
        marked.take(MOST_MARKED as usize).map(|&node| timeline.birth(node)).collect()
    }

    /// Whether the current moment is over too soon for anything to open or glide for it.
    pub fn is_passing(&self) -> bool {
        let is_hurried = self.player.is_playing && self.player.pace.beat() > 0.0;
        is_hurried && self.moment().is_some_and(|moment| !self.run.structure[moment.spot.node].is_news)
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
        } else if self.is_new_choice(spot) {
            return self.steer_into(spot);
        }
        let index = self.run.timeline.moment_of(spot);
        self.visit(index);
        if self.run.timeline.moments[index].spot != spot {
            self.player.side = spot.side;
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
        (self.selection, self.player.toggled) = (None, None);
        if let Some(file) = self.live_moment().and_then(|moment| self.file_of(moment.site))
            && !self.environment.is_editing
        {
            self.document.file = file;
        }
        self.note_seen();
    }

    /// The timeline is a new one.
    pub(super) fn rewind(&mut self) {
        (self.player.at, self.player.horizon, self.player.side) = (0, 0, None);
        (self.hover, self.selection) = (None, None);
        (self.player.disclosure, self.player.toggled, self.player.pace) = Default::default();
        self.mode = self.mode.fresh();
        self.inspector.forget_run();
    }

    /// Stays at the end of a run that is still going.
    pub(super) fn follow_run(&mut self) {
        let is_growing = self.analysis.status == Status::Running && !self.run.is_drawn();
        self.player.arrival = is_growing.then_some(Arrival::End);
    }

    /// The timeline has grown.
    pub(super) fn keep_up(&mut self) {
        let is_running = self.analysis.status == Status::Running;
        // A link to a finding's own path needs the finding.
        let is_elsewhere = matches!(&self.player.arrival, Some(Arrival::At(view)) if view.step.as_ref().is_some_and(|it| it.detour.is_some()));
        let is_over = !is_running || (self.is_current() && self.run.is_drawn() && !is_elsewhere);
        let last = self.last_moment();
        (self.player.at, self.player.horizon) = (self.player.at.min(last), self.player.horizon.min(last));
        match self.player.arrival.clone() {
            _ if self.moment().is_none() => {}
            Some(Arrival::Play | Arrival::End) if self.mode.is_interactive() => self.play(),
            Some(Arrival::Play) if !self.environment.reduces_motion => self.play(),
            Some(Arrival::At(view)) if is_over => self.arrive(&view),
            // Keeping up with the run would give its answers away.
            Some(Arrival::At(_)) if self.mode.is_interactive() => {}
            Some(_) => {
                (self.player.at, self.player.horizon) = (self.last_moment(), self.last_moment());
                self.player.arrival.take_if(|_| is_over);
            }
            None => {}
        }
    }

    pub(super) fn tick(&mut self) {
        if self.player.pace.moments != self.run.timeline.moments.len() {
            self.player.pace = Pace::of(&self.run);
        }
        let beat = FRAME.max(self.player.pace.beat() / self.player.speed.max(1.0));
        let mut milliseconds = 0.0;
        while self.player.is_playing && milliseconds < beat {
            match self.next_to_play() {
                Some(next) if next <= self.last_moment() => self.move_to(next),
                Some(_) if self.analysis.status == Status::Running => milliseconds = beat.max(100.0),
                _ => self.pause(),
            }
            let dwell = self.moment().map_or(FRAME, |moment| self.player.pace.dwell(&self.run, moment));
            milliseconds += dwell / self.player.speed;
            if self.live_moment().is_none() || self.prompt().is_some_and(|prompt| prompt.waits()) {
                self.pause();
            }
        }
        if self.player.is_playing {
            self.effects.push(Effect::Alarm(Alarm::Play, milliseconds as u32));
        }
    }
}

#[cfg(test)]
mod tests;
