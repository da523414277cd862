//! What the report says about the tree's open ends. A tree stops at a bound, and a proof goes on from there.

use std::ops::RangeInclusive;

use pathfold_wire::{CutReason, Decision, Invariant, Site, TreeId, TreeKind};

use super::{Node, Run};

/// What follows a cut that the verdict does not rest on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sequel {
    /// The path is back in the invariant with this index.
    Fold(usize),
    /// A proof of something other than a loop has covered it, or a deeper stage.
    Covered,
}

/// A loop for which the report has an invariant.
#[derive(Debug)]
pub struct ProvedLoop {
    pub first_cut: Option<TreeId>,
    /// Its function, and its nodes in that graph, which are numbered in the order of the text.
    body: Option<(u32, RangeInclusive<u32>)>,
}

impl ProvedLoop {
    fn holds(&self, site: Site) -> bool {
        self.body
            .as_ref()
            .is_some_and(|(function, nodes)| *function == site.function && nodes.contains(&site.node))
    }
}

impl Run {
    pub fn invariants(&self) -> &[Invariant] {
        self.report.as_ref().map_or(&[], |report| &report.invariants)
    }

    /// Whether the report accounts for every path, in the tree or not.
    pub fn is_settled(&self) -> bool {
        self.report.as_ref().is_some_and(|it| it.complete || it.is_open_only_on_checks())
    }

    pub fn is_proved(&self) -> bool {
        self.is_settled() && !self.invariants().is_empty()
    }

    pub fn sequel(&self, node: &Node) -> Option<Sequel> {
        let TreeKind::Cut { cut, .. } = &node.kind else { return None };
        let is_at_bound = matches!(cut.reason, CutReason::LoopBound | CutReason::InputBound);
        let Some(report) = &self.report else { return self.is_same.then_some(Sequel::Covered) };
        if !is_at_bound || report.cuts.iter().any(|it| (it.reason, &it.place) == (cut.reason, &cut.place)) {
            return None;
        }
        let fold = report.invariants.iter().position(|it| it.place == cut.place);
        fold.map(Sequel::Fold).or(self.is_settled().then_some(Sequel::Covered))
    }

    /// A fault, or a cut that the verdict rests on.
    pub fn is_trouble(&self, node: &Node) -> bool {
        matches!(node.kind, TreeKind::Fault { .. } | TreeKind::Cut { .. }) && self.sequel(node).is_none()
            || node.differs()
    }

    /// The innermost proved loop around a site.
    pub fn proved_loop_at(&self, site: Site) -> Option<usize> {
        self.proved_loops.iter().rposition(|it| it.holds(site))
    }

    /// The first fork of a proved loop on the way to a node in it. It may lie in a function that the loop calls.
    pub fn head_of(&self, node: TreeId, of: usize) -> Option<TreeId> {
        let (own, mut head) = (self.proved_loops.get(of)?, None);
        let function = own.body.as_ref()?.0;
        for fork in self.tree.ancestry(node).filter(|it| !it.sides().is_empty()) {
            if fork.site.function == function && !own.holds(fork.site) {
                break;
            } else if own.holds(fork.site) || head.is_none_or(|it| self.structure[it].first == fork.id) {
                head = Some(fork.id);
            }
        }
        head
    }

    /// Whether the tree has every path to its end.
    pub(super) fn has_all_paths(&self) -> bool {
        self.tree.iter().all(|node| {
            let is_taken =
                |side| node.children.iter().any(|&it| self.tree[it].decision == Some(Decision::Side(side)));
            !matches!(node.kind, TreeKind::Cut { .. })
                && (0..).zip(node.sides()).all(|(index, side)| side.feasible != Some(true) || is_taken(index))
        })
    }

    /// The report has come, and the tree is as it will stay.
    pub(super) fn review_cuts(&mut self) {
        let proved = |it| ProvedLoop { first_cut: None, body: self.body_of(it) };
        let mut loops: Vec<_> = self.invariants().iter().map(proved).collect();
        let mut covered = Vec::new();
        for node in self.tree.iter() {
            let Some(sequel) = self.sequel(node) else { continue };
            covered.push(node.id);
            if let Sequel::Fold(index) = sequel {
                loops[index].first_cut.get_or_insert(node.id);
            }
        }
        self.structure.recount(&self.tree, &covered);
        (self.proved_loops, self.is_exhaustive) = (loops, self.has_all_paths());
        self.reviews += 1;
    }

    fn body_of(&self, invariant: &Invariant) -> Option<(u32, RangeInclusive<u32>)> {
        let (head, _) = self.sites().find(|(_, node)| node.place == invariant.place)?;
        let nodes = &self.outline.functions[head.function as usize].nodes;
        let last = nodes.iter().rposition(|node| node.successors.contains(&head.node))?;
        Some((head.function, head.node..=last as u32))
    }
}
