//! Concolic search, as the tree tells it: to backtrack is to negate a clause, and the next path's input is the answer.

use pathfold_wire::{SearchOrder, Side, TreeKind};

use super::{Moment, Node, Run, Spot};
use crate::text;

pub struct Negation<'a> {
    /// The index of its fork among the decisions of the path.
    pub decision: usize,
    pub line: u32,
    pub from: &'a Side,
    pub to: &'a Side,
}

impl Negation<'_> {
    /// Such as "`x > 5` becomes `x <= 5`".
    pub fn change(&self) -> String {
        let name = |side: &Side| match side.condition.as_str() {
            "" => format!("“{}”", side.label),
            condition => format!("`{}`", text::shortened(condition, 60)),
        };
        format!("{} becomes {}", name(self.from), name(self.to))
    }
}

impl Run {
    /// The last decision on the way to a moment that has a side left.
    pub fn next_negation(&self, moment: &Moment) -> Option<Negation<'_>> {
        let decisions = (self.order == SearchOrder::Concolic).then(|| self.tree.decisions(moment.spot))?;
        decisions.into_iter().enumerate().rev().find_map(|(index, (fork, decision))| {
            let children = self.tree[fork].children.iter().map(|&child| &self.tree[child]);
            let mut later = children.skip_while(|child| child.decision != Some(decision));
            self.negation(index, later.next()?, later.find(|child| child.decision != Some(decision))?)
        })
    }

    /// From the side that leads to one child of a fork, to the side that leads to another.
    fn negation(&self, decision: usize, from: &Node, to: &Node) -> Option<Negation<'_>> {
        let side = |child: &Node| self.tree.side(child.origin()?);
        let line = self.place(self.tree[from.parent?].site)?.line;
        Some(Negation { decision, line, from: side(from)?, to: side(to)? })
    }

    pub(super) fn narrate_negation(&self, backtrack: &Moment) -> Option<String> {
        let Spot { node: fork, .. } = Some(backtrack.spot).filter(|_| self.order == SearchOrder::Concolic)?;
        let children = &self.tree[fork].children;
        let next = children.iter().position(|&child| child >= backtrack.nodes)?;
        let (from, to) = (&self.tree[children[next.checked_sub(1)?]], &self.tree[children[next]]);
        let negation = self.negation(0, from, to)?;
        let is_on_side = |node: &&Node| node.parent != Some(fork) || node.decision == to.decision;
        let nodes = (to.id..self.tree.subtree(fork).end).map(|id| &self.tree[id]).take_while(is_on_side);
        let leaf = nodes.into_iter().find(|node| node.children.is_empty() && !node.is_aside());
        let input = leaf.and_then(|leaf| match &leaf.kind {
            TreeKind::End { witness, .. } => Some(witness),
            // A finding has the input of the first path that met it.
            TreeKind::Fault { finding, .. } if self.leaf_of(*finding as usize)?.id == leaf.id => {
                self.findings.get(*finding as usize).map(|it| &it.witness)
            }
            _ => None,
        });
        let input = input.map(text::inputs).filter(|it| !it.is_empty());
        let answer = input.map(|it| format!(" The solver gives `{}`.", text::shortened(&it, 80)));
        Some(format!("Negate line {}: {}.{}", negation.line, negation.change(), answer.unwrap_or_default()))
    }
}
