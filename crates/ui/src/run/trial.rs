//! Finds the way that one concrete run takes through the tree, across merges.

use pathfold_wire::{Shape, Site, TreeId, TreeKind, Trial};
use rustc_hash::FxHashSet;

use super::{Node, Run, Spot};

#[derive(Debug, Default, PartialEq)]
pub struct Route {
    pub nodes: FxHashSet<TreeId>,
    pub sides: FxHashSet<Spot>,
    pub sites: FxHashSet<Site>,
    /// Whether it reaches a leaf. If not, it has left what the tree holds.
    pub is_whole: bool,
}

impl Run {
    pub fn route(&self, entry: &str, trial: &Trial) -> Route {
        let mut route =
            Route { sites: trial.steps.iter().map(|(site, _)| *site).collect(), ..Route::default() };
        let starts = |root: &&TreeId| self.function_name(self.tree[**root].site.function) == entry;
        if let Some(&root) = self.tree.roots.iter().find(starts).or(self.tree.roots.first()) {
            route.is_whole =
                Walk { run: self, trial, base: 0, outcomes: 0 }.follow(root, &mut route).is_some();
        }
        route
    }
}

struct Walk<'a> {
    run: &'a Run,
    trial: &'a Trial,
    /// The trial's step from which the `steps` of tree nodes now count.
    base: i64,
    /// How many library outcomes of the latest forking step are used up.
    outcomes: usize,
}

impl Walk<'_> {
    fn follow(&mut self, root: TreeId, route: &mut Route) -> Option<()> {
        let tree = &self.run.tree;
        let mut node = &tree[root];
        loop {
            route.nodes.insert(node.id);
            let spot = match &node.kind {
                TreeKind::Fork { .. } => Spot { node: node.id, side: Some(self.choose(node)?) },
                TreeKind::Merged { twins } => self.jump(node, &tree[twins.twin]),
                TreeKind::Parked => self.jump(node, &tree[node.continues_at?]),
                TreeKind::Root | TreeKind::MergePoint { .. } | TreeKind::Combined { .. } => node.id.into(),
                _ => return Some(()),
            };
            route.nodes.insert(spot.node);
            route.sides.insert(spot);
            node = tree.after(spot).find(|next| !next.is_aside() || self.ends_at(next))?;
        }
    }

    fn jump(&mut self, from: &Node, to: &Node) -> Spot {
        self.base += i64::from(from.steps) - i64::from(to.steps);
        to.id.into()
    }

    fn choose(&mut self, fork: &Node) -> Option<u32> {
        if fork.steps > 0 {
            self.outcomes = 0;
        }
        self.base += i64::from(fork.steps);
        let next = usize::try_from(self.base).ok()?;
        let (_, outcomes) = self.trial.steps.get(next.checked_sub(1)?)?;
        let named = |label: &String| fork.sides().iter().position(|side| side.label == *label);
        let unused = outcomes.iter().enumerate().skip(self.outcomes);
        if let Some((index, side)) = unused.filter_map(|(index, label)| Some((index, named(label)?))).next() {
            self.outcomes = index + 1;
            return Some(side as u32);
        }
        let branch = self.trial.steps.get(next).and_then(|(site, _)| self.run.graph_node(*site));
        let side = branch.filter(|node| node.shape == Shape::Branch).and_then(|node| named(&node.label));
        side.map(|side| side as u32).or_else(|| only_feasible_side(fork))
    }

    fn ends_at(&self, aside: &Node) -> bool {
        let TreeKind::Fault { finding, .. } = aside.kind else { return false };
        let faults = self.run.findings.get(finding as usize).zip(self.trial.finding.as_ref());
        self.base + i64::from(aside.steps) == self.trial.steps.len() as i64
            && faults.is_some_and(|(known, met)| known.kind == met.kind && known.place == met.place)
    }
}

fn only_feasible_side(fork: &Node) -> Option<u32> {
    let mut open = (0..).zip(fork.sides()).filter(|(_, side)| side.feasible != Some(false));
    open.next().filter(|_| open.next().is_none()).map(|(index, _)| index)
}
