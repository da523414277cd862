//! What shows of the tree at one time: its nodes, the sides not taken, a ghost, and what stands for the rest.

use std::hash::BuildHasher;

use pathfold_wire::{Decision, TreeId, TreeKind};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::{Glyph, Part, Point, Rect, Stretch, builder, layout};
use crate::run::{Run, Spot};

/// A tree of up to this many nodes can show whole.
const WHOLE: TreeId = 2500;
/// It does so unasked if no path has more forks than fit under each other in a pane.
const SHALLOW: u32 = 12;
/// About the height of a pane, in a tree that is squeezed to fit it.
const NEAR: f64 = 900.0;

/// Which part of a run to show.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Viewpoint {
    /// How many nodes exist.
    pub nodes: TreeId,
    /// If the user steers, the only nodes that they have come to.
    pub seen: Option<FxHashSet<TreeId>>,
    /// The node around which the tree is kept open.
    pub focus: Option<TreeId>,
    /// The twin of the focus, if that is kept open too.
    pub twin: Option<TreeId>,
    /// The last node on the way of the user's own input, likewise.
    pub tried: Option<TreeId>,
    /// The merged node whose future shows as a ghost.
    pub ghost: Option<TreeId>,
    /// The node whose outcome the user is to guess.
    pub secret: Option<TreeId>,
    /// The fork among threads whose folded sides are spelled out.
    pub unfolded: Option<TreeId>,
    /// Whether the user may take any side, so that none is folded.
    pub is_steered: bool,
    pub disclosure: Disclosure,
}

/// What the user has opened and closed.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Disclosure {
    /// Whether every node is to show, if the user has said.
    pub is_whole: Option<bool>,
    pub opened: Vec<Part>,
    pub closed: Vec<Part>,
}

impl Disclosure {
    pub fn can_be_whole(run: &Run) -> bool {
        run.tree.len() <= WHOLE
    }

    /// Whether the tree is drawn as a trunk, with rungs for loops and summaries for side branches.
    pub fn is_compact(&self, run: &Run) -> bool {
        !self
            .is_whole
            .unwrap_or(Self::can_be_whole(run) && (run.structure.height <= SHALLOW || run.is_own_schedule()))
    }
}

impl Viewpoint {
    /// Forgets what makes no difference, so that equal scenes have equal viewpoints.
    pub fn normalized(self, run: &Run) -> Self {
        let hides = self.disclosure.is_compact(run) || !self.disclosure.closed.is_empty();
        if hides { self } else { Self { focus: None, twin: None, tried: None, ..self } }
    }

    pub(super) fn shows(&self, node: TreeId) -> bool {
        node < self.nodes && self.seen.as_ref().is_none_or(|seen| seen.contains(&node))
    }
}

/// Parents come before their children.
#[derive(Debug, Default)]
pub struct Scene {
    pub items: Vec<Item>,
    pub bounds: Rect,
    pub is_compact: bool,
    by_key: FxHashMap<Key, usize>,
    /// The paths that are merged, each with the path of its twin.
    pub(super) aliases: FxHashMap<u64, u64>,
}

/// Names an item by the decisions that lead to it, so that it keeps its name in another run or merge mode.
/// A rung counts as one decision, so what is below it keeps still while the rung counts up.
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
    /// The thread whose number the label starts with.
    pub(super) badge: Option<u32>,
    /// Those that run along that edge, in turn.
    pub threads: Vec<u32>,
    pub caption: String,
    pub is_ghost: bool,
    /// The twin of a merged item, the arms of a combined one, or the head of a fold.
    pub links: Vec<usize>,
    pub at: Point,
    /// Whether it hangs beside a path, rather than carrying it on.
    pub is_aside: bool,
    /// The nodes that it is drawn in place of.
    pub hides: Option<Stretch>,
    /// What a click on it opens or closes.
    pub part: Option<Part>,
    /// The index of a fold's invariant.
    pub fold: Option<usize>,
    /// How far to the side of its head a fold's arrow goes back up.
    pub(super) lane: f64,
    /// Whether it stands right under its parent.
    pub(super) is_trunk: bool,
    /// In a compact tree, -1 left of the trunk and 1 elsewhere. Its caption and its arrow stand on that side.
    pub(super) flank: Option<f64>,
    /// How far the picture can be narrowed before its label, its caption or its glyph runs into a neighbour.
    pub(super) crowding: [f64; 3],
    pub(super) decision: Option<Decision>,
    pub(super) key: Key,
    /// The merged item whose ghost this belongs to.
    pub(super) copy: Option<usize>,
}

impl Item {
    /// On which side its caption stands, unless that is in it or below.
    pub(super) fn caption_flank(&self) -> Option<f64> {
        self.flank.filter(|_| !self.glyph.holds_caption() && !self.caption.is_empty())
    }
}

impl Scene {
    pub fn new(run: &Run, viewpoint: &Viewpoint) -> Self {
        let items = builder::items(run, viewpoint);
        let by_key = items.iter().enumerate().map(|(index, item)| (item.key, index)).collect();
        let is_compact = viewpoint.disclosure.is_compact(run);
        let mut scene = Self { items, by_key, is_compact, ..Self::default() };
        scene.link(run, viewpoint);
        scene.bounds = layout::arrange(&mut scene.items);
        scene
    }

    /// Where reading starts: at the root, or between it and a fold that is near enough to be seen with it.
    pub fn top(&self) -> Point {
        let root = self.items.first().map(|root| root.at).unwrap_or_default();
        let is_near =
            |it: &&Item| it.glyph == Glyph::Fold && !it.links.is_empty() && (it.at - root).length() < NEAR;
        self.items.iter().find(is_near).map_or(root, |fold| Point::new(root.towards(fold.at, 0.8).x, root.y))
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

    /// The fork or rung to which a labelled fold leads back.
    fn head_of(&self, fold: &Item, run: &Run) -> Option<usize> {
        let head = run.head_of(fold.spot.node, fold.fold.filter(|_| !fold.caption.is_empty())?)?;
        let mut above = std::iter::successors(fold.parent, |&index| self.items[index].parent);
        above.find(|&index| {
            let item = &self.items[index];
            matches!(item.glyph, Glyph::Fork | Glyph::Rung) && item.spot.node <= head
        })
    }

    fn link(&mut self, run: &Run, viewpoint: &Viewpoint) {
        let nodes = self.items.iter().enumerate().filter(|(_, item)| item.glyph.is_node());
        let by_node: FxHashMap<_, _> =
            nodes.map(|(index, item)| ((item.spot.node, item.copy), index)).collect();
        let covers: Vec<_> = (0..self.items.len()).filter(|&it| self.items[it].hides.is_some()).collect();
        for index in 0..self.items.len() {
            let item = &self.items[index];
            let find = |&node: &TreeId| {
                let covers_it = |&&cover: &&usize| {
                    let cover = &self.items[cover];
                    cover.copy == item.copy && cover.hides.as_ref().is_some_and(|it| it.holds(run, node))
                };
                // One ring may stand for a row of merge points.
                let row = run
                    .tree
                    .ancestry(node)
                    .take_while(|it| it.id == node || matches!(it.kind, TreeKind::MergePoint { .. }));
                let shown = || row.filter_map(|it| by_node.get(&(it.id, item.copy))).next();
                by_node
                    .get(&(node, item.copy))
                    .or_else(|| covers.iter().find(covers_it))
                    .or_else(shown)
                    .copied()
            };
            let mut links: Vec<_> = match (item.glyph, &run.tree[item.spot.node].kind) {
                (Glyph::Merged, TreeKind::Merged { twins }) => find(&twins.twin).into_iter().collect(),
                (Glyph::Combined, TreeKind::Combined { arms, .. }) => arms.iter().filter_map(find).collect(),
                (Glyph::Fold, _) => self.head_of(item, run).into_iter().collect(),
                _ => continue,
            };
            links.dedup();
            if let (Glyph::Merged, Some(&twin)) = (item.glyph, links.first())
                && viewpoint.ghost != Some(item.spot.node)
                && self.items[twin].hides.is_none()
                && !run.tree[item.spot.node].is_circle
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
