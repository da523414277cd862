//! Finds the way that one concrete run takes through the tree, across merges.
//!
//! A way fits if it has the run's steps and its end. Where several do, as after a `scanf` whose result is ignored,
//! the outcomes that the run's library calls met decide.

use pathfold_wire::{Shape, Site, TreeId, TreeKind, Trial};
use rustc_hash::FxHashSet;

use super::{Happening, Node, Run, Spot};

#[derive(Debug, Default, PartialEq)]
pub struct Route {
    pub nodes: FxHashSet<TreeId>,
    pub sides: FxHashSet<Spot>,
    pub sites: FxHashSet<Site>,
    /// Whether it reaches a leaf. If not, it has left what the tree holds.
    pub is_whole: bool,
}

/// A spot from which the search may go on.
#[derive(Clone, Copy)]
struct Lead {
    spot: Spot,
    /// The trial's step from which the `steps` of tree nodes now count.
    base: i64,
    /// How many library outcomes of that step are used up.
    outcomes: usize,
    /// The index of the spot before it, among those that the search has passed.
    from: Option<usize>,
}

impl Run {
    pub fn route(&self, entry: &str, trial: &Trial) -> Route {
        let starts = |root: &&TreeId| self.function_name(self.tree[**root].site.function) == entry;
        let roots = self.tree.roots.iter().rev().filter(starts);
        let leads = roots.map(|&root| Lead { spot: root.into(), base: 0, outcomes: 0, from: None });
        let search = Search { run: self, trial, leads: leads.collect(), passed: Vec::new() };
        // The tree has one schedule for many, so a run with threads shows in the lanes instead.
        let (way, is_whole) = if trial.lanes.is_empty() { search.finish() } else { (Vec::new(), true) };
        Route {
            nodes: way.iter().map(|spot| spot.node).collect(),
            sides: way.into_iter().collect(),
            sites: trial.steps.iter().map(|(site, _)| *site).collect(),
            is_whole,
        }
    }
}

struct Search<'a> {
    run: &'a Run,
    trial: &'a Trial,
    /// The likeliest last.
    leads: Vec<Lead>,
    passed: Vec<(Spot, Option<usize>)>,
}

impl Search<'_> {
    /// The first way that fits, or else the one that follows the most steps. Also whether it is whole.
    fn finish(mut self) -> (Vec<Spot>, bool) {
        let (mut furthest, mut is_whole, mut tried) = ((0, None), false, FxHashSet::default());
        while let Some(lead) = self.leads.pop().filter(|_| !is_whole) {
            if tried.insert((lead.spot, lead.base)) && self.fits(lead) {
                let from = self.pass(lead.spot, lead.from);
                is_whole = self.advance(Lead { from, ..lead });
                if is_whole || lead.base >= furthest.0 {
                    furthest = (lead.base, Some(self.passed.len() - 1));
                }
            }
        }
        let way = std::iter::successors(furthest.1, |&index| self.passed[index].1);
        (way.map(|index| self.passed[index].0).collect(), is_whole)
    }

    fn pass(&mut self, spot: Spot, from: Option<usize>) -> Option<usize> {
        self.passed.push((spot, from));
        Some(self.passed.len() - 1)
    }

    /// Goes to the next node and notes the leads from there. Gives whether the run ends in that node.
    fn advance(&mut self, lead: Lead) -> bool {
        let tree = &self.run.tree;
        let next = tree.after(lead.spot).find(|node| !node.is_aside() || self.ends_at(lead, node));
        let Some(node) =
            next.filter(|node| lead.base + i64::from(node.steps) <= self.trial.steps.len() as i64)
        else {
            return false;
        };
        let onward = match &node.kind {
            TreeKind::Fork { .. } => {
                self.choose(lead, node);
                return false;
            }
            TreeKind::Merged { twins } => Some(twins.twin),
            TreeKind::Parked => node.continues_at,
            TreeKind::MergePoint { .. } | TreeKind::Skipped { .. } | TreeKind::Combined { .. } => {
                Some(node.id)
            }
            _ => None,
        };
        let from = self.pass(node.id.into(), lead.from);
        let Some(onward) = onward else { return self.ends_at(lead, node) };
        let base = lead.base + i64::from(node.steps) - i64::from(tree[onward].steps);
        self.leads.push(Lead { spot: onward.into(), base, from, ..lead });
        false
    }

    fn choose(&mut self, lead: Lead, fork: &Node) {
        let (base, used) =
            (lead.base + i64::from(fork.steps), if fork.steps > 0 { 0 } else { lead.outcomes });
        let met = self.step(base).and_then(|(_, outcomes)| outcomes.get(used..)).unwrap_or_default();
        let side = |label: &String| fork.sides().iter().position(|side| side.label == *label);
        let named = met.iter().enumerate().find_map(|(index, label)| Some((side(label)?, used + index + 1)));
        // The run has not met most variations, so a later call's outcome must not pass for theirs.
        let named =
            named.filter(|&(side, outcomes)| !fork.is_variation() || side == 0 || outcomes == used + 1);
        let others = (0..fork.sides().len()).rev().filter(|_| named.is_none() || fork.is_variation());
        for (side, outcomes) in others.map(|side| (side, used)).chain(named) {
            if fork.sides()[side].feasible == Some(true) {
                self.leads.push(Lead {
                    spot: Spot { node: fork.id, side: Some(side as u32) },
                    base,
                    outcomes,
                    ..lead
                });
            }
        }
    }

    /// Whether the run has the steps that follow a spot.
    fn fits(&self, lead: Lead) -> bool {
        let (run, fork) = (self.run, &self.run.tree[lead.spot.node]);
        // A long run has no steps on the timeline, but the label of a decision's side names its branch.
        let branch = self.step(lead.base + 1).and_then(|(site, _)| run.graph_node(*site));
        let named = |label: &str| fork.sides().iter().position(|side| side.label == label);
        let side = branch.filter(|node| node.shape == Shape::Branch).and_then(|node| named(&node.label));
        let moments = run.timeline.moments[run.timeline.moment_of(lead.spot)..].iter();
        let stretch = moments.take_while(|moment| moment.spot == lead.spot);
        let mut steps = stretch.filter(|moment| moment.what == Happening::Step);
        side.is_none_or(|side| lead.spot.side == Some(side as u32))
            && steps
                .all(|it| self.step(lead.base + i64::from(it.steps)).is_none_or(|(site, _)| *site == it.site))
    }

    /// Steps count from 1.
    fn step(&self, number: i64) -> Option<&(Site, Vec<String>)> {
        self.trial.steps.get(usize::try_from(number - 1).ok()?)
    }

    fn ends_at(&self, lead: Lead, leaf: &Node) -> bool {
        let is_last = lead.base + i64::from(leaf.steps) == self.trial.steps.len() as i64;
        match (&leaf.kind, &self.trial.finding) {
            (TreeKind::Fault { finding, .. }, Some(met)) => {
                let known = self.run.findings.get(*finding as usize);
                is_last && known.is_some_and(|known| known.kind == met.kind && known.place == met.place)
            }
            (TreeKind::End { .. } | TreeKind::Dropped { .. }, _) => is_last,
            _ => false,
        }
    }
}
