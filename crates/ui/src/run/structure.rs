//! What the tree's nodes have to do with the program: which forks are a loop coming round again, which calls
//! they lie in, and which are the first of their kind.

use std::hash::BuildHasher;
use std::mem::discriminant;
use std::ops::{Add, Index, Range, Sub};

use pathfold_wire::{Site, Step, TreeId, TreeKind};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::{Node, Tree};

#[derive(Debug, Default)]
pub struct Structure {
    standings: Vec<Standing>,
    /// The most forks and combinations on any path.
    pub height: u32,
    /// The nodes that are news.
    pub news: Vec<TreeId>,
    /// For each question, the latest fork that was the first on its path to ask it.
    firsts: FxHashMap<u64, TreeId>,
    seen: FxHashSet<u64>,
    /// Of the path that the engine is on.
    calls: Calls,
}

#[derive(Debug)]
pub struct Standing {
    /// The first fork on the path that asks the same question. That may be the node itself.
    pub first: TreeId,
    /// Whether nothing like it has happened in its place before, on any path.
    pub is_news: bool,
    pub calls: Calls,
    /// The forks and combinations on its path, itself included.
    level: u32,
    /// Of the whole tree up to and including this node.
    contents: Contents,
}

/// What has become of the call stack since the path's last fork.
#[derive(Clone, Debug, Default)]
pub struct Calls {
    depth: u32,
    /// The calls up to this depth have not returned.
    pub kept: u32,
    /// The depth and function of those that have begun and not returned, the outermost first.
    pub entered: Vec<(u32, u32)>,
}

/// What a part of the tree holds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Contents {
    pub forks: u32,
    pub paths: u32,
    pub merges: u32,
    pub faults: u32,
    pub cuts: u32,
    /// Cuts that the verdict does not rest on. They are not among the others.
    pub folds: u32,
}

impl Structure {
    pub(super) fn step(&mut self, step: Step, is_start: bool) {
        let calls = &mut self.calls;
        // A library function may call back twice with no step between.
        // The calls of several threads do not nest, so none of them is one to close.
        let depth = if step.thread.is_some() { 0 } else { step.depth };
        let surviving = depth.saturating_sub(is_start.into());
        (calls.depth, calls.kept) = (depth, calls.kept.min(surviving));
        while calls.entered.pop_if(|(depth, _)| *depth > surviving).is_some() {}
        if is_start && depth > 1 {
            calls.entered.push((depth, step.site.function));
        }
    }

    /// The path goes on from a fork.
    pub(super) fn resume(&mut self, fork: TreeId) {
        let depth = self[fork].calls.depth;
        self.calls = Calls { depth, kept: depth, entered: Vec::new() };
    }

    pub(super) fn grow(&mut self, node: &Node, tree: &Tree, has_steps: bool) {
        let parent = node.parent.map(|parent| &tree[parent]);
        if parent.is_none_or(|parent| !has_steps && parent.site.function != node.site.function) {
            // Without steps nothing is known of calls, so whatever call there was counts as over.
            self.calls = Calls::default();
        }
        let (place, detail) = match &node.kind {
            // One line may read input and then test it.
            TreeKind::Fork { sides, .. } => (node.site, sides.first().map_or("", |side| &side.label)),
            TreeKind::Cut { cut, .. } => (Site::default(), cut.message.as_str()),
            TreeKind::Fault { finding, .. } => (Site { function: 0, node: *finding }, ""),
            TreeKind::Compared { leaf, .. } => (node.site, leaf.verdict.name()),
            _ => (node.site, ""),
        };
        let likeness = FxBuildHasher.hash_one((place, discriminant(&node.kind), detail));
        let (own, is_news) = (Contents::of(node), self.seen.insert(likeness));
        let mut first = node.id;
        if own.forks > 0 && !node.is_schedule() {
            let known = self.firsts.entry(likeness).or_insert(node.id);
            if !tree.subtree(*known).contains(&node.id) {
                *known = node.id;
            }
            first = *known;
        }
        self.news.extend(is_news.then_some(node.id));
        let level = self.level_of(node);
        let (calls, contents) = (self.calls.clone(), self.before(node.id) + own);
        self.standings.push(Standing { first, is_news, calls, level, contents });
    }

    fn level_of(&mut self, node: &Node) -> u32 {
        let is_level =
            matches!(node.kind, TreeKind::Fork { .. } | TreeKind::Combined { .. }) && node.forced.is_none();
        let level = node.parent.map_or(0, |parent| self[parent].level) + u32::from(is_level);
        self.height = self.height.max(level);
        level
    }

    /// Counts these cuts, which are in order, as folds. By now it is also known which forks among threads are none.
    pub(super) fn recount(&mut self, tree: &Tree, folds: &[TreeId]) {
        let (mut sum, fold) = (Contents::default(), Contents { folds: 1, ..Contents::default() });
        self.height = 0;
        for node in tree.iter() {
            sum = sum + if folds.binary_search(&node.id).is_ok() { fold } else { Contents::of(node) };
            let level = self.level_of(node);
            let standing = &mut self.standings[node.id as usize];
            (standing.contents, standing.level) = (sum, level);
        }
    }

    pub fn contents(&self, nodes: Range<TreeId>) -> Contents {
        self.before(nodes.end.max(nodes.start)) - self.before(nodes.start)
    }

    fn before(&self, id: TreeId) -> Contents {
        id.checked_sub(1).map_or_else(Contents::default, |last| self[last].contents)
    }
}

impl Index<TreeId> for Structure {
    type Output = Standing;

    fn index(&self, id: TreeId) -> &Standing {
        &self.standings[id as usize]
    }
}

impl Contents {
    fn of(node: &Node) -> Self {
        let none = Self::default();
        match node.kind {
            TreeKind::Fork { .. } => {
                Self { forks: (node.left_out.is_empty() || node.forced.is_none()).into(), ..none }
            }
            TreeKind::End { .. } => Self { paths: 1, ..none },
            TreeKind::Compared { partial, .. } => {
                Self { paths: (!partial).into(), faults: node.differs().into(), ..none }
            }
            TreeKind::Merged { .. } => Self { merges: 1, ..none },
            TreeKind::Fault { certain, .. } => Self { paths: certain.into(), faults: 1, ..none },
            TreeKind::Cut { .. } => Self { cuts: 1, ..none },
            _ => none,
        }
    }

    fn with(self, other: Self, operation: fn(u32, u32) -> u32) -> Self {
        Self {
            forks: operation(self.forks, other.forks),
            paths: operation(self.paths, other.paths),
            merges: operation(self.merges, other.merges),
            faults: operation(self.faults, other.faults),
            cuts: operation(self.cuts, other.cuts),
            folds: operation(self.folds, other.folds),
        }
    }
}

impl Add for Contents {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        self.with(other, u32::add)
    }
}

impl Sub for Contents {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        self.with(other, u32::sub)
    }
}
