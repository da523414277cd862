//! What shows of the tree at one time: its nodes, the sides not taken, a ghost, and summaries of the rest.

use std::collections::VecDeque;
use std::hash::BuildHasher;

use pathfold_wire::{Decision, TreeId, TreeKind};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::{Glyph, Point, Rect, layout};
use crate::run::{Node, Run, Spot};
use crate::text::{counted, fault_name, grouped, shortened};

/// A tree of up to this many nodes shows whole.
const WHOLE: TreeId = 2500;
/// About how many items a larger tree gets, besides those near the focus.
const SUMMARISED: usize = 300;
const GHOSTS: usize = 150;
/// How far above and below the focus a large tree is kept open.
const ABOVE_FOCUS: usize = 150;
const BELOW_FOCUS: u32 = 6;
const LABEL_LENGTH: usize = 22;

/// Which part of a run to show.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Viewpoint {
    /// How many nodes exist.
    pub nodes: TreeId,
    /// If the user steers, the only nodes that they have come to.
    pub seen: Option<FxHashSet<TreeId>>,
    /// The node around which a large tree is kept open.
    pub focus: Option<TreeId>,
    /// The merged node whose future shows as a ghost.
    pub ghost: Option<TreeId>,
    /// The node whose outcome the user is to guess.
    pub secret: Option<TreeId>,
}

impl Viewpoint {
    /// Forgets what makes no difference, so that equal scenes have equal viewpoints.
    pub fn normalized(self) -> Self {
        Self { focus: self.focus.filter(|_| self.nodes > WHOLE), ..self }
    }
}

/// Parents come before their children.
#[derive(Debug, Default)]
pub struct Scene {
    pub items: Vec<Item>,
    pub bounds: Rect,
    by_key: FxHashMap<Key, usize>,
    /// The paths that are merged, each with the path of its twin.
    pub(super) aliases: FxHashMap<u64, u64>,
}

/// Names an item by the decisions that lead to it, so that it keeps its name in another run or merge mode.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Key {
    pub(super) path: u64,
    /// 0 for the last item before the next decision; the others count from 1.
    pub(super) slot: u32,
}

#[derive(Clone, Debug)]
pub struct Item {
    pub glyph: Glyph,
    /// What it stands for. A side that has no node yet is a side of its fork.
    pub spot: Spot,
    /// The stretch of path that ends here begins at this spot.
    pub from: Option<Spot>,
    pub parent: Option<usize>,
    /// On the edge from its parent.
    pub label: String,
    pub caption: String,
    pub is_ghost: bool,
    /// The twin of a merged item, or the arms of a combined one.
    pub links: Vec<usize>,
    pub at: Point,
    /// Whether it hangs beside a path, rather than carrying it on.
    pub is_aside: bool,
    pub(super) decision: Option<Decision>,
    pub(super) key: Key,
    /// The merged item whose ghost this belongs to.
    copy: Option<usize>,
}

impl Scene {
    pub fn new(run: &Run, viewpoint: &Viewpoint) -> Self {
        let mut builder = Builder::new(run, viewpoint);
        while let Some(stem) = builder.stems.pop_front() {
            builder.grow(stem);
        }
        let by_key = builder.items.iter().enumerate().map(|(index, item)| (item.key, index)).collect();
        let mut scene = Self { items: builder.items, by_key, ..Self::default() };
        scene.link(run, viewpoint);
        scene.bounds = layout::arrange(&mut scene.items);
        scene
    }

    /// The items that are not ghosts, in reading order, each with the number of forks above it.
    pub fn depth_first(&self) -> Vec<(usize, usize)> {
        let (mut pending, children) = layout::family(&self.items);
        let mut levels = vec![0; self.items.len()];
        let mut order = Vec::new();
        pending.reverse();
        while let Some(index) = pending.pop() {
            order.push((index, levels[index]));
            for &child in children[index].iter().rev().filter(|&&child| !self.items[child].is_ghost) {
                levels[child] = levels[index]
                    + usize::from(matches!(self.items[child].decision, Some(Decision::Side(_))));
                pending.push(child);
            }
        }
        order
    }

    pub(super) fn find(&self, key: Key) -> Option<usize> {
        self.by_key.get(&key).copied()
    }

    fn link(&mut self, run: &Run, viewpoint: &Viewpoint) {
        let nodes = self.items.iter().enumerate().filter(|(_, item)| item.glyph.is_node());
        let by_node: FxHashMap<_, _> =
            nodes.map(|(index, item)| ((item.spot.node, item.copy), index)).collect();
        for index in 0..self.items.len() {
            let item = &self.items[index];
            let find = |node: &TreeId| by_node.get(&(*node, item.copy)).copied();
            let links: Vec<_> = match (item.glyph, &run.tree[item.spot.node].kind) {
                (Glyph::Merged, TreeKind::Merged { twins }) => find(&twins.twin).into_iter().collect(),
                (Glyph::Combined, TreeKind::Combined { arms, .. }) => arms.iter().filter_map(find).collect(),
                _ => continue,
            };
            if let (Glyph::Merged, Some(&twin)) = (item.glyph, links.first())
                && viewpoint.ghost != Some(item.spot.node)
            {
                self.aliases.insert(item.key.path, self.items[twin].key.path);
            }
            self.items[index].links = links;
        }
    }
}

pub(super) fn extend(path: u64, decision: Option<Decision>) -> u64 {
    decision.map_or(path, |decision| FxBuildHasher.hash_one((path.rotate_left(17) ^ 0x9e37_79b9, decision)))
}

/// A place in the scene from which the tree goes on.
#[derive(Clone, Debug, Default)]
struct Stem {
    parent: Option<usize>,
    from: Spot,
    decision: Option<Decision>,
    label: String,
    key: Key,
    copy: Option<usize>,
}

/// Builds breadth first, so that what a budget leaves out is the bottom of the tree.
struct Builder<'a> {
    run: &'a Run,
    viewpoint: &'a Viewpoint,
    items: Vec<Item>,
    stems: VecDeque<Stem>,
    ghosts: usize,
}

impl<'a> Builder<'a> {
    fn new(run: &'a Run, viewpoint: &'a Viewpoint) -> Self {
        let mut builder = Self { run, viewpoint, items: Vec::new(), stems: VecDeque::new(), ghosts: 0 };
        let focus = viewpoint.focus.filter(|_| viewpoint.nodes > WHOLE);
        if let Some(top) =
            focus.and_then(|focus| run.tree.ancestry(focus).nth(ABOVE_FOCUS)).filter(|it| it.depth > 0)
        {
            let key = Key { path: top.id.into(), slot: 0 };
            let mut stem = Stem { key, ..Stem::default() };
            let caption = format!("{} above", counted(top.depth.into(), "node"));
            builder.pass(&mut stem, Glyph::Earlier, run.tree[top.id].parent.unwrap_or(0).into(), caption);
            builder.place(stem, top);
            return builder;
        }
        for (entry, &root) in (0..).zip(&run.tree.roots) {
            if builder.shows(root) {
                let key = Key { path: extend(0, Some(Decision::Side(entry))), slot: 0 };
                builder.place(Stem { key, ..Stem::default() }, &run.tree[root]);
            }
        }
        builder
    }

    fn shows(&self, node: TreeId) -> bool {
        node < self.viewpoint.nodes && self.viewpoint.seen.as_ref().is_none_or(|seen| seen.contains(&node))
    }

    /// Adds what follows a stem, up to and including its next node.
    fn grow(&mut self, mut stem: Stem) {
        let tree = &self.run.tree;
        let mut spot = stem.from;
        let mut asides = FxHashSet::default();
        'path: loop {
            for node in tree.after(spot) {
                if !self.shows(node.id) {
                    break;
                } else if node.is_aside() {
                    // A loop can meet the same possible fault thousands of times between two forks.
                    if asides.insert((node.site, caption(self.run, node))) {
                        self.hang(&mut stem, node);
                    }
                } else if node.is_idle() && self.viewpoint.secret != Some(node.id) {
                    spot = node.id.into();
                    continue 'path;
                } else {
                    return self.place(stem, node);
                }
            }
            return self.end(&stem, Glyph::Bud, stem.from, String::new());
        }
    }

    fn hang(&mut self, stem: &mut Stem, aside: &Node) {
        self.pass(stem, Glyph::Junction, aside.id.into(), String::new());
        let label = if let TreeKind::Fault { condition, .. } = &aside.kind {
            condition.clone()
        } else {
            String::new()
        };
        stem.key.slot += 1;
        let leaf = Stem { label, ..stem.clone() };
        let index =
            self.add(&leaf, stem.key.slot, Glyph::of(&aside.kind), aside.id.into(), caption(self.run, aside));
        self.items[index].is_aside = true;
    }

    fn place(&mut self, mut stem: Stem, node: &Node) {
        let (spot, caption) = (Spot::from(node.id), caption(self.run, node));
        let is_secret = self.viewpoint.secret == Some(node.id);
        match &node.kind {
            _ if !self.opens(node, &stem) => self.end(&stem, Glyph::Summary, spot, self.summary(node, &stem)),
            TreeKind::Fork { .. } => self.fork(&stem, node, is_secret),
            _ if is_secret => self.pass(&mut stem, Glyph::Question, spot, String::new()),
            TreeKind::Merged { twins } if stem.copy.is_some() || self.viewpoint.ghost == Some(node.id) => {
                let glyph = if stem.copy.is_some() { Glyph::MergePoint } else { Glyph::Merged };
                self.pass(&mut stem, glyph, spot, caption);
                self.stems.push_back(Stem { from: twins.twin.into(), copy: stem.parent, ..stem });
            }
            TreeKind::Merged { .. } => self.pass(&mut stem, Glyph::Merged, spot, caption),
            TreeKind::Root
            | TreeKind::MergePoint { .. }
            | TreeKind::Combined { .. }
            | TreeKind::Skipped { .. } => {
                self.pass(&mut stem, Glyph::of(&node.kind), spot, caption);
                self.stems.push_back(Stem { from: spot, ..stem });
            }
            kind => self.end(&stem, Glyph::of(kind), spot, caption),
        }
    }

    fn fork(&mut self, stem: &Stem, fork: &Node, is_secret: bool) {
        let parent = Some(self.add(stem, 0, Glyph::Fork, fork.id.into(), String::new()));
        let below = |from, decision, label| {
            let key = Key { path: extend(stem.key.path, decision), slot: 0 };
            Stem { parent, from, decision, label, key, copy: stem.copy }
        };
        for (index, side) in (0..).zip(fork.sides()) {
            let spot = Spot { node: fork.id, side: Some(index) };
            let label = if side.condition.is_empty() { &side.label } else { &side.condition };
            let stem = below(spot, Some(Decision::Side(index)), label.clone());
            match side.feasible {
                _ if is_secret => self.end(&stem, Glyph::Question, spot, String::new()),
                Some(true) => self.stems.push_back(stem),
                Some(false) => self.end(&stem, Glyph::Infeasible, spot, String::new()),
                None => self.end(&stem, Glyph::Undecided, spot, "undecided".into()),
            }
        }
        for child in fork.children.iter().map(|&child| &self.run.tree[child]) {
            if matches!(child.decision, Some(Decision::Both(_))) && self.shows(child.id) {
                self.place(below(fork.id.into(), child.decision, String::new()), child);
            }
        }
    }

    /// Whether a node shows with what is below it, rather than as a summary.
    fn opens(&self, node: &Node, stem: &Stem) -> bool {
        let tree = &self.run.tree;
        let below = tree.subtree(node.id);
        if stem.copy.is_some() {
            return self.ghosts < GHOSTS
                || (below.len() == 1 && !matches!(node.kind, TreeKind::Merged { .. }));
        }
        let is_near = |focus: TreeId| {
            let is_just_below =
                tree.subtree(focus).contains(&node.id) && node.depth < tree[focus].depth + BELOW_FOCUS;
            below.contains(&focus) || (is_just_below && self.items.len() < WHOLE as usize)
        };
        self.viewpoint.nodes <= WHOLE
            || self.items.len() < SUMMARISED
            || below.len() == 1
            || self.viewpoint.focus.is_some_and(is_near)
    }

    fn summary(&self, node: &Node, stem: &Stem) -> String {
        if stem.copy.is_some() {
            return String::new();
        }
        let tree = &self.run.tree;
        let end = tree.subtree(node.id).end.min(self.viewpoint.nodes);
        let mark = if tree.tally(end).faults > tree.tally(node.id).faults { " ✕" } else { "" };
        format!("{}{mark}", grouped((end - node.id).into()))
    }

    /// Adds an item through which the path may go on, and moves the stem past it.
    fn pass(&mut self, stem: &mut Stem, glyph: Glyph, spot: Spot, caption: String) {
        stem.key.slot += 1;
        let index = self.add(stem, stem.key.slot, glyph, spot, caption);
        (stem.parent, stem.decision, stem.label) = (Some(index), None, String::new());
    }

    fn end(&mut self, stem: &Stem, glyph: Glyph, spot: Spot, caption: String) {
        self.add(stem, 0, glyph, spot, caption);
    }

    fn add(&mut self, stem: &Stem, slot: u32, glyph: Glyph, spot: Spot, caption: String) -> usize {
        self.ghosts += usize::from(stem.copy.is_some());
        self.items.push(Item {
            glyph,
            spot,
            from: stem.parent.map(|_| stem.from),
            parent: stem.parent,
            label: shortened(&stem.label, LABEL_LENGTH),
            caption: shortened(&caption, 30),
            is_ghost: stem.copy.is_some(),
            links: Vec::new(),
            at: Point::default(),
            is_aside: glyph == Glyph::Infeasible,
            decision: stem.decision,
            key: Key { path: stem.key.path, slot },
            copy: stem.copy,
        });
        self.items.len() - 1
    }
}

fn caption(run: &Run, node: &Node) -> String {
    match &node.kind {
        TreeKind::Root => run.function_name(node.site.function).to_owned(),
        TreeKind::Fault { finding, .. } => {
            run.findings.get(*finding as usize).map_or_else(String::new, |finding| fault_name(finding.kind))
        }
        TreeKind::Cut { cut, .. } => format!("cut: {}", cut.reason.name().replace('-', " ")),
        TreeKind::Skipped { callee, .. } => format!("{callee} skipped"),
        TreeKind::Dropped { .. } => "dropped".into(),
        TreeKind::Combined { values, .. } => match values.as_slice() {
            [] => String::new(),
            [only] => format!("{} = {}", only.name, only.value),
            all => all.iter().map(|it| it.name.as_str()).collect::<Vec<_>>().join(", "),
        },
        _ => String::new(),
    }
}
