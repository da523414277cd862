//! Tells apart the moments that share a position: a fork and each backtrack to it, or a meeting and its fold.

use pathfold_wire::{Decision, Position, TreeId};

use super::{Happening, Moment, Run};

impl Run {
    /// How many earlier moments have the position of this one.
    pub fn repeat_of(&self, index: usize) -> u32 {
        let first = self.timeline.moments.get(index).and_then(|it| self.moment_at(&self.position(it)));
        first.map_or(0, |first| self.repeats(first).take_while(|&other| other < index).count() as u32)
    }

    /// The moment with a position and so many before it, or else the closest that this run has.
    pub fn repeated_moment(&self, position: &Position, repeat: u32) -> Option<usize> {
        let first = self.moment_at(position)?;
        self.repeats(first).take(repeat.saturating_add(1) as usize).last().or(Some(first))
    }

    fn repeats(&self, first: usize) -> impl Iterator<Item = usize> {
        let moments = &self.timeline.moments;
        let (steps, origin) = (moments[first].steps, self.last_decision(&moments[first]));
        (first..moments.len()).filter(move |&index| {
            let moment = &moments[index];
            moment.steps == steps && moment.what != Happening::Finish && self.last_decision(moment) == origin
        })
    }

    /// From which a moment's steps count: a fork and how the path left it, or a root.
    fn last_decision(&self, moment: &Moment) -> Option<(TreeId, Option<Decision>)> {
        if let Some(side) = moment.spot.side {
            return Some((moment.spot.node, Some(Decision::Side(side))));
        }
        let first =
            self.tree.ancestry(moment.spot.node).find(|it| it.decision.is_some() || it.parent.is_none())?;
        Some((first.parent.unwrap_or(first.id), first.decision))
    }
}
