//! Chooses the parts of a tree that are drawn as one item: the rounds of a loop, and calls.

use pathfold_wire::{TreeId, TreeKind};

use super::{Glyph, Item, Viewpoint};
use crate::run::{Contents, Node, Run, Spot};

/// A click opens as many rounds as have about so many forks.
const OPENED_AT_ONCE: u32 = 400;
/// A closed call shows at most so many of the paths that return from it.
const RETURNS: usize = 3;
/// So many findings, and as many folds, stay in sight whatever is closed around them.
const FINDINGS: usize = 3;

/// Something that the user can open or close.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Part {
    /// The rounds of a loop from one fork down to another, which begins the round after them. A long row
    /// of forks that are not alike has the `count` 0.
    Rounds { from: TreeId, to: TreeId, count: u32 },
    /// A call, named by its first fork and its depth.
    Call { fork: TreeId, depth: u32, function: u32 },
}

/// A subtree, less the subtrees of its exits.
#[derive(Clone, Debug, PartialEq)]
pub struct Stretch {
    pub top: TreeId,
    pub exits: Vec<TreeId>,
    pub contents: Contents,
    /// How often a loop comes round in it. None are counted in a call, or where forks are not alike.
    pub rounds: u32,
}

/// What a click on an item of the tree does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Click {
    Select(Spot),
    Open(Part),
    Close(Part),
}

impl Click {
    pub fn on(item: &Item) -> Self {
        match item.part {
            Some(part) if item.glyph == Glyph::Handle => Self::Close(part),
            Some(part) => Self::Open(part),
            None => Self::Select(item.spot),
        }
    }
}

impl Part {
    pub fn top(self) -> TreeId {
        let (Self::Rounds { from: top, .. } | Self::Call { fork: top, .. }) = self;
        top
    }

    pub fn holds(self, run: &Run, node: TreeId) -> bool {
        let is_below = |top| run.tree.subtree(top).contains(&node);
        match self {
            Self::Rounds { from, to, .. } => is_below(from) && !is_below(to),
            Self::Call { .. } => Self::calls_around(run, node).any(|call| call == self),
        }
    }

    /// The calls whose first fork a node is, the outermost first.
    pub fn calls_at(run: &Run, fork: TreeId) -> impl DoubleEndedIterator<Item = Self> {
        let entered = run.structure[fork].calls.entered.iter();
        let is_fork = !run.tree[fork].sides().is_empty();
        entered.filter(move |_| is_fork).map(move |&(depth, function)| Self::Call { fork, depth, function })
    }

    /// The calls that are under way at a node and have forked, the innermost first.
    pub fn calls_around(run: &Run, node: TreeId) -> impl Iterator<Item = Self> {
        let mut kept = u32::MAX;
        run.tree.ancestry(node).flat_map(move |above| {
            let below = kept;
            kept = kept.min(run.structure[above.id].calls.kept);
            let calls = Self::calls_at(run, above.id).rev();
            calls.filter(move |call| matches!(call, Self::Call { depth, .. } if *depth <= below))
        })
    }
}

impl Stretch {
    pub fn holds(&self, run: &Run, node: TreeId) -> bool {
        let is_below = |&top: &TreeId| run.tree.subtree(top).contains(&node);
        is_below(&self.top) && !self.exits.iter().any(is_below)
    }
}

pub(super) struct Chooser<'a> {
    run: &'a Run,
    viewpoint: &'a Viewpoint,
    /// The nodes that the user is attending to.
    foci: Vec<TreeId>,
    /// Those, the first findings and folds, and what the user has opened.
    pins: Vec<TreeId>,
}

impl<'a> Chooser<'a> {
    pub(super) fn new(run: &'a Run, viewpoint: &'a Viewpoint) -> Self {
        let foci: Vec<_> = [viewpoint.focus, viewpoint.twin, viewpoint.tried].into_iter().flatten().collect();
        let leaves = (0..run.findings.len()).filter_map(|finding| Some(run.leaf_of(finding)?.id));
        let faults = leaves.take(FINDINGS).filter(|&leaf| viewpoint.shows(leaf));
        let folds = run.proved_loops.iter().filter_map(|it| it.first_cut).take(FINDINGS);
        let folds = folds.filter(|&leaf| viewpoint.shows(leaf));
        let opened = viewpoint.disclosure.opened.iter().map(|part| part.top());
        let pins = foci.iter().copied().chain(faults).chain(folds).chain(opened).collect();
        Self { run, viewpoint, foci, pins }
    }

    pub(super) fn is_focus(&self, node: TreeId) -> bool {
        self.foci.contains(&node)
    }

    pub(super) fn is_pinned_below(&self, node: TreeId) -> bool {
        self.pins.iter().any(|pin| self.run.tree.subtree(node).contains(pin))
    }

    /// Whether so little is below a node that it is drawn rather than summarised.
    pub(super) fn is_twig(&self, node: TreeId) -> bool {
        self.run.structure.contents(self.run.tree.subtree(node)).forks <= 1
    }

    /// The child by which the trunk goes on: towards the focus, or else the one with the most below it.
    pub(super) fn heir(&self, node: &Node) -> Option<&'a Node> {
        let tree = &self.run.tree;
        let children =
            node.children.iter().rev().filter(|&&it| self.viewpoint.shows(it) && !tree[it].is_aside());
        let weight = |&&child: &&TreeId| {
            let below = tree.subtree(child);
            (
                self.viewpoint.focus.is_some_and(|focus| below.contains(&focus) && !self.is_twig(child)),
                below.len(),
            )
        };
        let heaviest = children.clone().max_by_key(weight)?;
        // Where sides are combined the path goes on below them, unless that side has gone its own way.
        let combined =
            children.filter(|&&it| matches!(tree[it].kind, TreeKind::Combined { .. })).max_by_key(weight);
        Some(&tree[*combined.filter(|_| !self.leads_on(*heaviest)).unwrap_or(heaviest)])
    }

    fn leads_on(&self, node: TreeId) -> bool {
        let Contents { paths, merges, cuts, folds, .. } =
            self.run.structure.contents(self.run.tree.subtree(node));
        paths + merges + cuts + folds > 0
    }

    pub(super) fn stretch(&self, top: TreeId, exits: Vec<TreeId>) -> Stretch {
        let below = |node: TreeId| {
            self.run.structure.contents(node..self.run.tree.subtree(node).end.min(self.viewpoint.nodes))
        };
        let contents = exits.iter().fold(below(top), |all, &exit| all - below(exit));
        // Who steers has not seen all that is there.
        Stretch {
            top,
            exits,
            rounds: 0,
            contents: if self.viewpoint.seen.is_some() { Contents::default() } else { contents },
        }
    }

    /// The rounds down the trunk from a fork in which nothing is asked for the first time, and nothing is
    /// pinned. The last round is left, since it shows how the loop ends. With `any`, each fork is a round.
    pub(super) fn rounds(&self, head: &Node, any: bool) -> Option<(Part, Stretch)> {
        let (tree, structure) = (&self.run.tree, &self.run.structure);
        let first = structure[head.id].first;
        if (first == head.id && !any) || self.is_opened(head.id) {
            return None;
        }
        let (mut node, mut forks, mut count, mut end, mut part) = (head, 0, 0, head.id, None);
        while let Some(next) = self.heir(node) {
            let (here, further) = (tree.subtree(node.id), tree.subtree(next.id));
            if self.pins.iter().any(|pin| here.contains(pin) && !further.contains(pin)) {
                break;
            }
            node = next;
            let its_first = structure[node.id].first;
            if node.sides().is_empty() {
                continue;
            }
            forks += 1;
            if any || its_first == first {
                (count, end) = (count + 1, node.id);
                if forks <= OPENED_AT_ONCE || part.is_none() {
                    part = Some(Part::Rounds { from: head.id, to: end, count: if any { 0 } else { count } });
                }
            } else if its_first == node.id || its_first < first {
                // Something new, or a loop around this one.
                break;
            }
        }
        let rounds = if any { 0 } else { count };
        part.filter(|_| count > 1).map(|part| (part, Stretch { rounds, ..self.stretch(head.id, vec![end]) }))
    }

    /// Whether a fork begins one of the rounds that the user has opened.
    fn is_opened(&self, fork: TreeId) -> bool {
        let first = |fork: TreeId| self.run.structure[fork].first;
        self.viewpoint.disclosure.opened.iter().any(|&part| match part {
            Part::Rounds { from, to, count } => {
                (from..to).contains(&fork)
                    && self.run.tree.subtree(fork).contains(&to)
                    && (count == 0 || first(fork) == first(from))
            }
            Part::Call { .. } => false,
        })
    }

    pub(super) fn is_in_opened(&self, node: TreeId) -> bool {
        self.viewpoint.disclosure.opened.iter().any(|part| part.holds(self.run, node))
    }

    /// What a call hides, if the user has closed it and no focus is inside.
    pub(super) fn closed(&self, call: Part) -> Option<Stretch> {
        let Part::Call { fork, depth, .. } = call else { return None };
        if !self.viewpoint.disclosure.closed.contains(&call) {
            return None;
        }
        let tree = &self.run.tree;
        let (mut exits, mut id) = (Vec::new(), fork + 1);
        while id < tree.subtree(fork).end {
            let has_returned = self.run.structure[id].calls.kept < depth && !tree[id].is_aside();
            exits.extend((has_returned && self.viewpoint.shows(id)).then_some(id));
            id = if has_returned { tree.subtree(id).end } else { id + 1 };
        }
        if exits.len() > RETURNS {
            let heaviest = exits.iter().rev().copied().max_by_key(|&exit| tree.subtree(exit).len());
            exits.retain(|&exit| Some(exit) == heaviest || self.is_pinned_below(exit));
        }
        Some(self.stretch(fork, exits)).filter(|it| !self.foci.iter().any(|&focus| it.holds(self.run, focus)))
    }
}
