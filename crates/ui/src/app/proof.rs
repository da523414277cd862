//! How the invariants were found. The worker has to prove them again to tell, so it is asked only for the panel.

use pathfold_wire::protocol::Command;
use pathfold_wire::{Guess, Invariant};

use super::{App, Effect, Panel, Status};

#[derive(Debug, Default, PartialEq)]
pub(super) enum Explanation {
    #[default]
    Unasked,
    Awaited,
    Given(Vec<Invariant>),
}

/// The guesses that one state has felled.
#[derive(Debug, PartialEq)]
pub struct Felling<'a> {
    /// 0 is the entry to the loop.
    pub round: u32,
    pub before: &'a str,
    pub after: &'a str,
    pub guesses: Vec<&'a str>,
}

impl App {
    /// Nothing while they are on their way. A worker that has replaced another knows of none.
    pub fn guesses_for(&self, invariant: &Invariant) -> Option<&[Guess]> {
        match &self.analysis.explanation {
            Explanation::Given(all) => {
                Some(all.iter().find(|it| it.place == invariant.place).map_or(&[], |it| &it.guesses))
            }
            _ if !self.analysis.is_loaded => Some(&[]),
            _ => None,
        }
    }

    pub(super) fn request_explanation(&mut self) {
        let analysis = &self.analysis;
        if analysis.explanation == Explanation::Unasked
            && analysis.is_loaded
            && analysis.status != Status::Running
            && self.panels.contains(&Panel::Proof)
            && self.report().is_some_and(|report| !report.invariants.is_empty())
        {
            self.analysis.explanation = Explanation::Awaited;
            self.effects.push(Effect::Send(Command::Explain));
        }
    }
}

/// In the order in which they happened.
pub fn fellings(guesses: &[Guess]) -> Vec<Felling<'_>> {
    let mut all = Vec::<Felling>::new();
    for Guess { text, fell_in, before, after } in guesses {
        let Some(round) = *fell_in else { continue };
        match all.iter_mut().find(|it| (it.round, it.before, it.after) == (round, before, after)) {
            Some(known) if known.guesses.contains(&text.as_str()) => {}
            Some(known) => known.guesses.push(text),
            None => {
                let place = all.partition_point(|it| it.round <= round);
                all.insert(place, Felling { round, before, after, guesses: vec![text] });
            }
        }
    }
    all
}
