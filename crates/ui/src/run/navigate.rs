//! Ways from one moment to another, and between moments and the positions that links hold.

use pathfold_wire::{Decision, Position, Site, TreeKind};

use super::{Happening, Moment, Run, Spot};

/// How far a press of a button moves along the timeline.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stride {
    /// One statement, into calls.
    Step,
    /// One statement, over calls.
    Over,
    /// To the caller.
    Out,
    Fork,
    Merge,
    Finding,
    /// To the first or last moment.
    End,
}

impl Run {
    /// Where a stride from a moment lands, if there is anywhere to go.
    pub fn stride(&self, from: usize, stride: Stride, forward: bool) -> Option<usize> {
        let moments = &self.timeline.moments;
        let depth = moments.get(from)?.depth;
        let lands = |&index: &usize| {
            let moment = &moments[index];
            let is_end = index == 0 || index + 1 == moments.len();
            match stride {
                Stride::Step => true,
                Stride::Over => is_end || moment.depth <= depth,
                Stride::Out => is_end || moment.depth < depth,
                Stride::Fork => moment.what == Happening::Fork,
                Stride::Merge => {
                    matches!(moment.what, Happening::Meeting | Happening::Refusal | Happening::Combination)
                }
                Stride::Finding => moment.what == Happening::Fault,
                Stride::End => is_end,
            }
        };
        if forward { (from + 1..moments.len()).find(lands) } else { (0..from).rev().find(lands) }
    }

    /// The next visit of a site, starting again from the beginning if need be.
    pub fn next_visit(&self, site: Site, after: usize) -> Option<usize> {
        let moments = &self.timeline.moments;
        let visits = |moment: &Moment| moment.site == site && moment.what.is_forward();
        (after + 1..moments.len()).find(|&index| visits(&moments[index])).or(self.timeline.first_visit(site))
    }

    pub fn position(&self, moment: &Moment) -> Position {
        let root = self.tree.ancestry(moment.spot.node).last().map_or(0, |root| root.id);
        let decisions = self.tree.decisions(moment.spot).into_iter().map(|(_, decision)| decision).collect();
        Position { entry: self.entry_of(root), decisions, steps: moment.steps }
    }

    fn entry_of(&self, root: u32) -> u32 {
        let function = self.tree[root].site.function;
        self.outline.entries.iter().position(|&entry| entry == function).unwrap_or(0) as u32
    }

    /// The first moment at a position, or the closest before it on its path.
    pub fn moment_at(&self, position: &Position) -> Option<usize> {
        let mut spot =
            Spot::from(*self.tree.roots.iter().find(|&&root| self.entry_of(root) == position.entry)?);
        for &decision in &position.decisions {
            match self.decide(spot, decision) {
                Some(next) => spot = next,
                None => return Some(self.timeline.moment_of(spot)),
            }
        }
        let first = self.timeline.moment_of(spot);
        let mut found = first;
        for (index, moment) in self.timeline.moments.iter().enumerate().skip(first + 1) {
            let leaves = matches!(
                moment.what,
                Happening::Take | Happening::Backtrack | Happening::Start | Happening::Finish
            );
            if leaves || moment.steps > position.steps {
                break;
            }
            if moment.steps > self.timeline.moments[found].steps {
                found = index;
            }
        }
        Some(found)
    }

    /// Goes on to the next fork and leaves it as decided.
    fn decide(&self, from: Spot, decision: Decision) -> Option<Spot> {
        let mut node = self.tree.after(from).find(|node| !node.is_aside())?;
        while !matches!(node.kind, TreeKind::Fork { .. }) {
            node = self.tree.after(node.id.into()).find(|node| !node.is_aside())?;
        }
        match decision {
            Decision::Side(side) => {
                Some(Spot { node: node.id, side: Some(side) }).filter(|&spot| self.tree.side(spot).is_some())
            }
            Decision::Both(_) => node
                .children
                .iter()
                .find(|&&child| self.tree[child].decision == Some(decision))
                .map(|&id| id.into()),
        }
    }
}
