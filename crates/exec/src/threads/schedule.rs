//! The schedule of a witness: writing it down, and following it in a concrete run.

use std::collections::VecDeque;
use std::rc::Rc;

use pathfold_state::{Happening, Switch, Tally, Word};
use pathfold_wire::{Stop, Turn};

use super::{Candidate, Offer};
use crate::{Machine, Path};

/// Where no schedule says, a turn has so many operations. It is prime, so that turns end all over a loop's body.
const FREE_TURN: u64 = 1009;

/// What is left of the schedule of a concrete run.
#[derive(Default)]
pub(crate) struct Script {
    turns: VecDeque<(usize, u64)>,
    /// The thread of the current turn unless the turn is free, and the operations at which it ends.
    thread: Option<usize>,
    until: u64,
    /// Whether the run ends with the last turn.
    pub(crate) is_whole_run: bool,
}

impl Script {
    pub(crate) fn new(schedule: &[Turn]) -> Self {
        Self {
            turns: schedule.iter().map(|it| (it.thread as usize, it.operations)).collect(),
            ..Self::default()
        }
    }

    pub(super) fn begin(&mut self) {
        let first = self.turns.pop_front_if(|it| it.0 == 0);
        self.is_whole_run &= first.is_some();
        let operations = first.map_or(if self.turns.is_empty() { FREE_TURN } else { 0 }, |it| it.1);
        (self.thread, self.until) = (first.map(|it| it.0), operations);
    }

    pub(super) fn is_turn_over(&self, tally: &Tally) -> bool {
        tally.operations >= self.until
    }

    /// Whether a schedule has just been followed to its end.
    pub(super) fn is_over(&self, tally: &Tally) -> bool {
        self.turns.is_empty() && !self.is_free() && self.is_turn_over(tally)
    }

    pub(super) fn is_free(&self) -> bool {
        self.thread.is_none()
    }

    /// A turn of a thread that cannot run is passed over.
    pub(super) fn choose(&mut self, offer: &Offer, operations: u64) -> Option<Candidate> {
        let named = |thread| offer.candidates.iter().copied().find(|it| Some(it.thread) == thread);
        if let Some(same) = named(self.thread).filter(|it| operations < self.until && !it.is_spurious) {
            return Some(same);
        }
        while let Some((thread, length)) = self.turns.pop_front() {
            if let Some(next) = named(Some(thread)).filter(|_| length > 0) {
                (self.thread, self.until) = (Some(thread), operations.saturating_add(length));
                return Some(next);
            }
        }
        (self.thread, self.until) = (None, operations + FREE_TURN);
        offer.candidates.first().copied().filter(|_| !offer.is_deadlocked && !self.is_whole_run)
    }
}

impl Machine<'_, '_> {
    pub(super) fn note_switch(&mut self, stop: Stop, is_spurious: bool) {
        // A real run may go on for ever, and needs no witness.
        if self.given.as_ref().is_none_or(|given| given.console.is_none()) {
            let (from, operations) = (self.state.running(), self.state.roster().tally.operations);
            let switch = Switch { from, at: self.span(), stop, operations, is_spurious };
            self.note(Word::TRUE, Happening::Switch(Rc::new(switch)));
        }
    }
}

impl Path<'_> {
    /// It is empty as long as there has been nothing to choose.
    pub fn schedule(&self) -> Vec<Turn> {
        let is_real_run = self.given.as_ref().is_some_and(|given| given.console.is_some());
        if !self.state.has_threads() || is_real_run {
            return Vec::new();
        }
        let (from, roster) = (self.state.running(), self.state.roster());
        if roster.threads.len() == 1 && roster.tally.switches == 0 {
            return Vec::new();
        }
        let last = Switch {
            from,
            at: self.span(),
            stop: Stop::Last,
            operations: roster.tally.operations,
            is_spurious: false,
        };
        let switches = self
            .state
            .journal()
            .iter()
            .filter_map(|it| if let Happening::Switch(it) = &it.what { Some(&**it) } else { None });
        let mut before = (0, false);
        let turn = |switch: &Switch| {
            let (start, spurious) = std::mem::replace(&mut before, (switch.operations, switch.is_spurious));
            let mut turn = Turn::default();
            (turn.thread, turn.operations, turn.spurious) =
                (switch.from as u32, switch.operations - start, spurious);
            (turn.place, turn.stop) = (self.code.place(switch.at), switch.stop);
            turn.function.clone_from(&self.program.functions[roster.threads[switch.from].function].name);
            turn
        };
        switches.chain([&last]).map(turn).collect()
    }
}
