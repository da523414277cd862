//! Playing a tree breadth first. The engine records it depth first, whatever order it has searched in.

use pathfold_wire::{SearchOrder, TreeId, TreeKind};
use rustc_hash::FxHashSet;

use super::{Happening, Run};
use crate::picture::Disclosure;

impl Run {
    /// The tree is finished.
    pub(super) fn end_timeline(&mut self) {
        if self.timeline.moments.last().is_none_or(|last| last.what == Happening::Finish) {
            return;
        }
        if self.order == SearchOrder::Bfs && Disclosure::can_be_whole(self) {
            let order = self.breadth_first();
            self.timeline.rearrange(&order);
        }
        self.timeline.finish();
    }

    /// The moments by the number of forks before them. Nothing is undone in that order, so no backtrack is left.
    fn breadth_first(&self) -> Vec<usize> {
        let (tree, timeline) = (&self.tree, &self.timeline);
        let (mut levels, mut stretch) = (Vec::<(TreeId, u32)>::new(), 0);
        for (index, moment) in timeline.moments.iter().enumerate() {
            let (node, last) = (&tree[moment.spot.node], levels.last().copied().unwrap_or_default());
            let level_of = |node: TreeId| levels[timeline.birth(node)];
            let level = match (moment.what, &node.kind) {
                (Happening::Start, _) => (node.id, 0),
                (Happening::Take, _) => {
                    let is_fork = node.sides().iter().filter(|side| side.feasible == Some(true)).count() > 1;
                    (last.0, level_of(node.id).1 + u32::from(is_fork))
                }
                // Paths are combined, or merge, only once the others are there.
                (Happening::Combination, TreeKind::Combined { arms, .. }) => {
                    arms.iter().map(|&arm| level_of(arm)).max().unwrap_or(last)
                }
                (Happening::Meeting, TreeKind::Merged { twins }) => last.max(level_of(twins.twin)),
                _ => last,
            };
            if matches!(moment.what, Happening::Start | Happening::Take | Happening::Combination) {
                stretch = index;
            }
            levels.push(level);
            if level != last {
                levels[stretch..].fill(level);
            }
        }
        let is_kept = |&index: &usize| timeline.moments[index].what != Happening::Backtrack;
        let mut order: Vec<_> =
            (0..levels.len()).filter(is_kept).map(|index| (levels[index], index)).collect();
        order.sort_unstable();
        order.into_iter().map(|(_, index)| index).collect()
    }

    /// The nodes that exist at a moment, unless those are simply the first so many.
    pub fn born_by(&self, moment: usize) -> Option<FxHashSet<TreeId>> {
        let is_born = |&node: &TreeId| self.timeline.birth(node) <= moment;
        self.timeline.is_rearranged.then(|| (0..self.tree.len()).filter(is_born).collect())
    }
}
