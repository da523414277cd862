//! Ways from one moment to another, and between moments and the positions that links hold.

use pathfold_wire::{Decision, Kind, Place, Position, Site, Sparing, TreeKind};

use super::{Happening, Moment, Node, Run, Spot};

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
    Backtrack,
    /// To the first or last moment.
    End,
}

impl Run {
    /// Where a stride from a moment lands, if there is anywhere to go.
    pub fn stride(&self, from: usize, stride: Stride, forward: bool) -> Option<usize> {
        let moments = &self.timeline.moments;
        let &Moment { depth, thread, .. } = moments.get(from)?;
        let lands = |&index: &usize| {
            let moment = &moments[index];
            let is_end = index == 0 || index + 1 == moments.len();
            // Depths in two threads say nothing of each other.
            let is_switch = moment.thread.unwrap_or(0) != thread.unwrap_or(0);
            match stride {
                Stride::Step => true,
                Stride::Over => is_end || is_switch || moment.depth <= depth,
                Stride::Out => is_end || is_switch || moment.depth < depth,
                Stride::Fork => moment.what == Happening::Fork,
                Stride::Merge if moment.what == Happening::Fork => {
                    self.tree[moment.spot.node].left_out.iter().any(|it| it.sparing == Sparing::Folded)
                }
                Stride::Merge => {
                    matches!(moment.what, Happening::Meeting | Happening::Refusal | Happening::Combination)
                }
                Stride::Finding => moment.what == Happening::Fault,
                Stride::Backtrack => moment.what == Happening::Backtrack,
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
        Position {
            entry: self.entry_of(root),
            decisions,
            steps: moment.steps,
            names_variations: true,
            fault: self.fault_at(moment),
            detour: self.detour().cloned().map(Box::new),
        }
    }

    fn fault_at(&self, moment: &Moment) -> Option<Box<(Kind, Place)>> {
        let TreeKind::Fault { finding, .. } = self.tree[moment.spot.node].kind else { return None };
        let finding = self.findings.get(finding as usize).filter(|_| moment.what == Happening::Fault)?;
        Some(Box::new((finding.kind, finding.place.clone())))
    }

    fn entry_of(&self, root: u32) -> u32 {
        let function = self.tree[root].site.function;
        self.outline.entries.iter().position(|&entry| entry == function).unwrap_or(0) as u32
    }

    /// The first moment at a position, or the closest before it on its path.
    pub fn moment_at(&self, position: &Position) -> Option<usize> {
        let mut spot =
            Spot::from(*self.tree.roots.iter().find(|&&root| self.entry_of(root) == position.entry)?);
        let unnamed =
            |spot| self.next_fork(spot).filter(|fork| fork.is_variation() && !position.names_variations);
        let usual_side = |fork: &Node| Spot { node: fork.id, side: Some(0) };
        for &decision in &position.decisions {
            while let Some(fork) = unnamed(spot) {
                spot = usual_side(fork);
            }
            match self.decide(spot, decision) {
                Some(next) => spot = next,
                None => return Some(self.timeline.moment_of(spot)),
            }
        }
        let mut steps = position.steps;
        while let Some(fork) = unnamed(spot).filter(|fork| fork.steps < steps) {
            (spot, steps) = (usual_side(fork), steps - fork.steps);
        }
        let first = self.timeline.moment_of(spot);
        let mut found = first;
        for (index, moment) in self.timeline.moments.iter().enumerate().skip(first + 1) {
            let leaves = matches!(
                moment.what,
                Happening::Take | Happening::Backtrack | Happening::Start | Happening::Finish
            );
            if leaves || moment.steps > steps {
                break;
            }
            let (best, is_wanted) = (&self.timeline.moments[found], |it| self.fault_at(it) == position.fault);
            if moment.steps > best.steps
                || (position.fault.is_some() && is_wanted(moment) && !is_wanted(best))
            {
                found = index;
            }
        }
        Some(found)
    }

    fn next_fork(&self, from: Spot) -> Option<&Node> {
        let mut node = self.tree.after(from).find(|node| !node.is_aside())?;
        while !matches!(node.kind, TreeKind::Fork { .. }) {
            node = self.tree.after(node.id.into()).find(|node| !node.is_aside())?;
        }
        Some(node)
    }

    /// Goes on to the next fork and leaves it as decided.
    fn decide(&self, from: Spot, decision: Decision) -> Option<Spot> {
        let node = self.next_fork(from)?;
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
