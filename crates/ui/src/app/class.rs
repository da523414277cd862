//! Two ways to take part: steering by hand, and guessing before the answer shows.

use pathfold_wire::{Side, TreeId, TreeKind};
use rustc_hash::{FxHashMap, FxHashSet};

use super::App;
use crate::run::{Happening, Node, Spot, Stride};

/// How many moments [`App::history`] looks back.
pub const HISTORY: usize = 80;

#[derive(Debug, Default)]
pub enum Mode {
    #[default]
    Watch,
    /// With the nodes that the user has come to.
    Steer(FxHashSet<TreeId>),
    /// With whether each guess so far was right.
    Predict(FxHashMap<TreeId, bool>),
}

/// What the page asks of the user at the current moment.
#[derive(Debug, PartialEq)]
pub enum Prompt<'a> {
    Choose(&'a [Side]),
    /// A steered path is over. It may go back to this fork.
    PathEnded(Option<TreeId>),
    Guess(Guess),
}

#[derive(Debug, PartialEq)]
pub struct Guess {
    pub question: String,
    pub truth: bool,
    /// Missing until the user has answered.
    pub was_right: Option<bool>,
}

impl Mode {
    pub fn steer() -> Self {
        Self::Steer(FxHashSet::default())
    }

    pub fn predict() -> Self {
        Self::Predict(FxHashMap::default())
    }

    /// Links hold these names, so they never change.
    pub(super) fn name(&self) -> Option<&'static str> {
        match self {
            Self::Watch => None,
            Self::Steer(_) => Some("steer"),
            Self::Predict(_) => Some("predict"),
        }
    }

    pub(super) fn named(name: Option<&str>) -> Self {
        [Self::steer(), Self::predict()].into_iter().find(|mode| mode.name() == name).unwrap_or_default()
    }

    pub fn is_interactive(&self) -> bool {
        !matches!(self, Self::Watch)
    }

    /// The right guesses, and all guesses.
    pub fn score(&self) -> (usize, usize) {
        let Self::Predict(guesses) = self else { return (0, 0) };
        (guesses.values().filter(|&&was_right| was_right).count(), guesses.len())
    }

    /// The same mode, from its start.
    pub fn fresh(&self) -> Self {
        match self {
            Self::Watch => Self::Watch,
            Self::Steer(_) => Self::steer(),
            Self::Predict(_) => Self::predict(),
        }
    }
}

impl Prompt<'_> {
    pub(super) fn waits(&self) -> bool {
        !matches!(self, Self::Guess(Guess { was_right: Some(_), .. }))
    }
}

impl App {
    pub fn set_mode(&mut self, mode: Mode) {
        if self.is_stepping()
            || self.run.is_own_schedule()
            || (self.run.has_threads && self.run.detour().is_some())
        {
            self.end_detour();
        }
        (self.mode, self.menu) = (mode, None);
        if self.mode.is_interactive() {
            self.scrub(0);
            self.play();
        }
    }

    pub fn prompt(&self) -> Option<Prompt<'_>> {
        let moment = self.live_moment()?;
        let node = &self.run.tree[moment.spot.node];
        match &self.mode {
            Mode::Watch => None,
            Mode::Steer(_) if matches!(moment.what, Happening::Fork | Happening::Backtrack) => {
                Some(Prompt::Choose(node.sides()))
            }
            Mode::Steer(seen) => {
                self.next_to_play().is_none().then(|| Prompt::PathEnded(self.open_fork(seen)))
            }
            Mode::Predict(guesses) => {
                let (question, truth) = match moment.what {
                    Happening::Fork => ask_about(node.sides(), node.id)?,
                    Happening::Meeting | Happening::Refusal => (
                        "An earlier path was here too. Will the two merge?".into(),
                        moment.what == Happening::Meeting,
                    ),
                    _ => return None,
                };
                Some(Prompt::Guess(Guess { question, truth, was_right: guesses.get(&node.id).copied() }))
            }
        }
    }

    /// The node whose outcome must not show yet.
    pub fn secret(&self) -> Option<TreeId> {
        let is_open = matches!(self.prompt()?, Prompt::Guess(Guess { was_right: None, .. }));
        self.moment().filter(|_| is_open).map(|moment| moment.spot.node)
    }

    /// The verdict and the findings would give the answers away, so they wait for the end of the guessing.
    pub fn hides_outcome(&self) -> bool {
        matches!(self.mode, Mode::Predict(_)) && self.is_current() && self.live_moment().is_some()
    }

    pub fn guess(&mut self, answer: bool) {
        let Some(Prompt::Guess(Guess { truth, .. })) = self.prompt() else { return };
        if let (Some(node), Mode::Predict(guesses)) = (self.secret(), &mut self.mode) {
            guesses.insert(node, answer == truth);
        }
    }

    /// Goes down one side of the current fork. An infeasible side is only selected, to show why.
    pub fn choose(&mut self, side: u32) {
        let Some(Prompt::Choose(sides)) = self.prompt() else { return };
        if let Some(moment) = self.moment().filter(|_| (side as usize) < sides.len()) {
            self.select_spot(Spot { node: moment.spot.node, side: Some(side) });
            if self.player.side.is_none() && self.inspector.detour.is_none() {
                self.play();
            }
        }
    }

    /// Goes back to the fork at which a steered path has a side left, or else to the engine's next backtrack.
    pub fn backtrack(&mut self) {
        let Mode::Steer(seen) = &self.mode else { return self.stride(Stride::Backtrack, true) };
        if let Some(fork) = self.open_fork(seen) {
            self.select_spot(fork.into());
        }
    }

    /// The latest moments up to the current one: those that the user has steered through, or else the engine's.
    pub fn history(&self) -> Vec<usize> {
        match self.mode {
            Mode::Steer(_) if self.steered.last() == Some(&self.player.at) => self.steered.clone(),
            _ => (self.player.at.saturating_sub(HISTORY - 1)..=self.player.at).collect(),
        }
    }

    /// The nodes that the user has steered to, or that a breadth-first search has come to.
    pub(super) fn seen(&self) -> Option<FxHashSet<TreeId>> {
        if let Mode::Steer(seen) = &self.mode {
            Some(seen.clone())
        } else {
            self.run.born_by(self.player.horizon)
        }
    }

    /// The moment that follows the current one. A steered path does not run on into the next.
    pub(super) fn next_to_play(&self) -> Option<usize> {
        let (moment, next) = (self.moment()?, self.player.at + 1);
        if !matches!(self.mode, Mode::Steer(_)) {
            return self.secret().is_none().then_some(next);
        } else if let Some(combined) = self.run.tree[moment.spot.node].continues_at {
            return Some(self.run.timeline.birth(combined));
        }
        let leaves = self.run.timeline.moments.get(next).is_some_and(|next| {
            use Happening::{Backtrack, Combination, Finish, Start, Take};
            matches!(next.what, Backtrack | Combination | Finish | Start | Take)
        });
        (!leaves && (next <= self.last_moment() || !self.run.is_own_schedule())).then_some(next)
    }

    /// The nearest fork above with a feasible side that the user has not been down.
    fn open_fork(&self, seen: &FxHashSet<TreeId>) -> Option<TreeId> {
        let moment = self.moment()?;
        let is_open = |node: &&Node| match self.run.is_own_schedule() {
            true => moment.what != Happening::Fork || node.id != moment.spot.node,
            false => node.children.iter().any(|it| !seen.contains(it)),
        };
        let fork = self.run.tree.ancestry(moment.spot.node).filter(|it| !it.sides().is_empty()).find(is_open);
        fork.map(|fork| fork.id)
    }

    /// Reveals the way to the current moment, and whatever a merge there depends on.
    pub(super) fn note_seen(&mut self) {
        let Some(id) = self.moment().map(|moment| moment.spot.node) else { return };
        let (Mode::Steer(seen), tree) = (&mut self.mode, &self.run.tree) else { return };
        if seen.is_empty() || self.player.at == 0 {
            self.steered.clear();
        }
        if self.steered.last() != Some(&self.player.at) {
            self.steered.drain(..self.steered.len().saturating_sub(HISTORY - 1));
            self.steered.push(self.player.at);
        }
        let mut tips = vec![id];
        match &tree[id].kind {
            TreeKind::Merged { twins } => tips.extend(tree.subtree(twins.twin)),
            TreeKind::Combined { arms, .. } => tips.extend(arms),
            _ => {}
        }
        for tip in tips {
            for node in tree.ancestry(tip) {
                if !seen.insert(node.id) {
                    break;
                }
                let earlier = node.origin().into_iter().flat_map(|origin| tree.after(origin));
                seen.extend(earlier.map(|sibling| sibling.id).filter(|&sibling| sibling < node.id));
            }
        }
    }
}

/// Asks about an infeasible side if there is one. Otherwise the side varies, so its choice gives nothing away.
fn ask_about(sides: &[Side], fork: TreeId) -> Option<(String, bool)> {
    let any = sides.get(fork as usize % sides.len().max(1));
    let side = sides
        .iter()
        .find(|side| side.feasible == Some(false))
        .or(any)
        .filter(|it| !it.condition.is_empty())?;
    Some((format!("Can `{}` hold on this path?", side.condition), side.feasible?))
}
