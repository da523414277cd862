//! The execution tree. It only grows, in depth-first order, so a subtree is a range of ids and the tree of
//! an earlier time is a prefix.

use std::ops::{Add, Deref, Index};

use pathfold_wire::{Decision, LeftOut, Likeness, Side, Sparing, TreeId, TreeKind, TreeNode};

use super::Count;

#[derive(Debug, Default)]
pub struct Tree {
    nodes: Vec<Node>,
    pub roots: Vec<TreeId>,
    /// The path to the newest node: the subtrees that can still grow.
    open: Vec<TreeId>,
}

#[derive(Debug)]
pub struct Node {
    pub id: TreeId,
    data: TreeNode,
    pub children: Vec<TreeId>,
    pub depth: u32,
    /// Whether a later path was compared with this one.
    pub is_twin: bool,
    /// Whether it refuses a merge right after another node did, which is seldom news.
    pub is_repeat: bool,
    /// Of a comparison's fork: its only feasible side. The reference's path settles most of the program's tests, so the
    /// picture passes over these. Likewise the only side of a fork among threads that needs exploring.
    pub forced: Option<u32>,
    /// The sides of a fork among threads that are not explored.
    pub left_out: Vec<LeftOut>,
    /// Whether it merges into a node on its own path.
    pub is_circle: bool,
    /// The `Combined` node in which a parked path goes on.
    pub continues_at: Option<TreeId>,
    /// The counts of the whole tree, just after this node was added.
    pub tally: Tally,
    /// What this node adds to them.
    pub own_tally: Tally,
    /// The first id after its subtree.
    end: TreeId,
    /// How many paths of the unmerged tree pass here together.
    weight: Count,
    /// The paths covered below. Final once the subtree is closed.
    covered: Count,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Tally {
    pub paths: u32,
    pub merged: u32,
    /// With the leaves of a comparison that differ.
    pub faults: u32,
    /// Its leaves that agree.
    pub agreeing: u32,
    /// The paths that the tree would have without merging.
    pub covered: Count,
}

impl Add for Tally {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        let (paths, merged) = (self.paths + other.paths, self.merged + other.merged);
        let (faults, agreeing) = (self.faults + other.faults, self.agreeing + other.agreeing);
        Self { paths, merged, faults, agreeing, covered: self.covered + other.covered }
    }
}

/// A node, or one side of a fork.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Spot {
    pub node: TreeId,
    pub side: Option<u32>,
}

impl From<TreeId> for Spot {
    fn from(node: TreeId) -> Self {
        Self { node, side: None }
    }
}

impl Tree {
    pub(super) fn grow(&mut self, data: TreeNode, is_comparison: bool) -> TreeId {
        let id = self.len();
        self.close_up_to(data.parent, id);
        let mut weight = data.parent.map_or(Count::ONE, |parent| self[parent].weight);
        let mut covered = Count::ZERO;
        let mut own_tally = Tally::default();
        let refuses = |node: &TreeNode| matches!(node.kind, TreeKind::MergePoint { refused: Some(_), .. });
        let is_repeat = refuses(&data) && data.parent.is_some_and(|parent| refuses(&self[parent]));
        let is_circle =
            matches!(&data.kind, TreeKind::Merged { twins } if self[twins.twin].end == TreeId::MAX);
        match &data.kind {
            TreeKind::End { .. }
            | TreeKind::Fault { certain: true, .. }
            | TreeKind::Compared { partial: false, .. } => {
                own_tally.paths += 1;
                covered = if weight.is_exact() { weight } else { weight.counted_as(data.paths) };
            }
            // For some of the paths that were combined, the fault may be the end.
            TreeKind::Fault { .. } if !weight.is_exact() => covered = covered.counted_as(None),
            TreeKind::Merged { twins } => {
                own_tally.merged += 1;
                covered = if is_circle { covered } else { weight * self.covered_below(twins.twin) };
                self.nodes[twins.twin as usize].is_twin = true;
            }
            TreeKind::MergePoint { refused: Some(twins), .. } if !is_repeat => {
                self.nodes[twins.twin as usize].is_twin = true
            }
            TreeKind::Combined { arms, .. } if !arms.is_empty() => {
                weight = arms.iter().fold(Count::ZERO, |sum, &arm| sum + self[arm].weight);
                if arms.len() > 1 {
                    weight = weight.counted_as(None);
                }
                arms.iter().for_each(|&arm| self.nodes[arm as usize].continues_at = Some(id));
            }
            _ => {}
        }
        own_tally.faults += u32::from(matches!(data.kind, TreeKind::Fault { .. }));
        if let TreeKind::Compared { leaf, .. } = &data.kind {
            own_tally.agreeing += u32::from(leaf.verdict == Likeness::Same);
            own_tally.faults += u32::from(matches!(leaf.verdict, Likeness::Different | Likeness::Faulty));
        }
        own_tally.covered = covered;
        let tally = self.tally(id) + own_tally;
        match data.parent {
            Some(parent) => self.nodes[parent as usize].children.push(id),
            None => self.roots.push(id),
        }
        let (depth, end) = (data.parent.map_or(0, |parent| self[parent].depth + 1), TreeId::MAX);
        let (children, is_twin, continues_at) = (Vec::new(), false, None);
        let sides = if let TreeKind::Fork { sides, .. } = &data.kind
            && is_comparison
        {
            &sides[..]
        } else {
            &[]
        };
        let mut open = (0..).zip(sides).filter(|it| it.1.feasible != Some(false));
        let forced = open.next().filter(|it| it.1.feasible.is_some() && open.next().is_none()).map(|it| it.0);
        self.nodes.push(Node {
            forced,
            left_out: Vec::new(),
            is_circle,
            id,
            data,
            children,
            depth,
            is_twin,
            is_repeat,
            continues_at,
            tally,
            own_tally,
            end,
            weight,
            covered,
        });
        self.open.push(id);
        id
    }

    pub(super) fn leave_out(&mut self, left_out: LeftOut) {
        let Some(fork) = self.nodes.get_mut(left_out.fork as usize) else { return };
        fork.left_out.push(left_out);
        let is_needed = |&side: &u32| {
            fork.sides()[side as usize].feasible == Some(true)
                && fork.sparing(side).is_none_or(|it| it == Sparing::Bound)
        };
        let mut needed = (0..fork.sides().len() as u32).filter(is_needed);
        fork.forced = needed.next().filter(|&only| needed.next().is_none() && fork.sparing(only).is_none());
    }

    fn close_up_to(&mut self, parent: Option<TreeId>, end: TreeId) {
        while let Some(closed) = self.open.pop_if(|open| Some(*open) != parent) {
            let node = &mut self.nodes[closed as usize];
            node.end = end;
            if let (covered, Some(above)) = (node.covered, node.parent) {
                self.nodes[above as usize].covered = self[above].covered + covered;
            }
        }
    }

    pub fn len(&self) -> TreeId {
        self.nodes.len() as TreeId
    }

    pub fn is_empty(&self) -> bool {
        self.nodes.is_empty()
    }

    /// A click can come from the picture of an earlier run.
    pub fn has(&self, spot: Spot) -> bool {
        spot.node < self.len()
    }

    pub fn iter(&self) -> impl Iterator<Item = &Node> {
        self.nodes.iter()
    }

    /// The counts when the tree had this many nodes.
    pub fn tally(&self, nodes: TreeId) -> Tally {
        nodes.checked_sub(1).map_or_else(Tally::default, |last| self[last].tally)
    }

    /// The paths that one path covers by reaching this node, whose subtree must be finished.
    pub fn covered_below(&self, id: TreeId) -> Count {
        self[id].covered / self[id].weight
    }

    /// The node itself, then its parent, up to its root.
    pub fn ancestry(&self, id: TreeId) -> impl Iterator<Item = &Node> {
        std::iter::successors(Some(&self[id]), |node| node.parent.map(|parent| &self[parent]))
    }

    /// The ids of a node and all below it.
    pub fn subtree(&self, id: TreeId) -> std::ops::Range<TreeId> {
        id..self[id].end.min(self.len())
    }

    /// The nodes that follow a spot directly: any asides, and then the one by which the path goes on.
    pub fn after(&self, spot: Spot) -> impl Iterator<Item = &Node> {
        let decision = spot.side.map(Decision::Side);
        self[spot.node]
            .children
            .iter()
            .map(|&child| &self[child])
            .filter(move |child| child.decision == decision)
    }

    /// What the path decided at each fork on its way to a spot, and which forks those were.
    pub fn decisions(&self, spot: Spot) -> Vec<(TreeId, Decision)> {
        let last = spot.side.map(|side| (spot.node, Decision::Side(side)));
        let earlier = self.ancestry(spot.node).filter_map(|node| node.parent.zip(node.decision));
        let mut decisions: Vec<_> = last.into_iter().chain(earlier).collect();
        decisions.reverse();
        decisions
    }

    pub fn side(&self, spot: Spot) -> Option<&Side> {
        self[spot.node].sides().get(spot.side? as usize)
    }
}

impl Index<TreeId> for Tree {
    type Output = Node;

    fn index(&self, id: TreeId) -> &Node {
        &self.nodes[id as usize]
    }
}

impl Node {
    /// Empty unless it is a fork.
    pub fn sides(&self) -> &[Side] {
        match &self.kind {
            TreeKind::Fork { sides, .. } => sides,
            _ => &[],
        }
    }

    /// Whether it is a fork whose sides are threads.
    pub fn is_schedule(&self) -> bool {
        self.sides().first().is_some_and(|side| side.prospect.is_some())
    }

    pub fn omission(&self, side: u32) -> Option<&LeftOut> {
        self.left_out.iter().find(|it| it.side == side)
    }

    pub fn sparing(&self, side: u32) -> Option<Sparing> {
        self.omission(side).map(|it| it.sparing)
    }

    pub fn is_variation(&self) -> bool {
        matches!(self.kind, TreeKind::Fork { is_variation: true, .. })
    }

    /// Whether it is a leaf beside the path, which goes on without it.
    pub fn is_aside(&self) -> bool {
        matches!(
            self.kind,
            TreeKind::Fault { certain: false, .. }
                | TreeKind::Cut { partial: true, .. }
                | TreeKind::Compared { partial: true, .. }
        )
    }

    /// Whether it is a merge point that would add nothing to the picture.
    pub fn is_idle(&self) -> bool {
        (self.is_repeat || matches!(self.kind, TreeKind::MergePoint { refused: None, .. })) && !self.is_twin
    }

    /// The spot from which the path came here.
    pub fn origin(&self) -> Option<Spot> {
        let side = match self.decision {
            Some(Decision::Side(side)) => Some(side),
            _ => None,
        };
        self.parent.map(|node| Spot { node, side })
    }
}

impl Deref for Node {
    type Target = TreeNode;

    fn deref(&self) -> &TreeNode {
        &self.data
    }
}
