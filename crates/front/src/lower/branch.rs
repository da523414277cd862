//! Conditions, and the operators that branch.

use pathfold_ir::{Comparison, Condition, NodeId, NodeKind, Op, Operand, Scalar, SlotId, Terminator};

use super::function::Builder;
use crate::tree::{Expr, Kind};

/// The loose ends of a condition.
pub(super) struct Sides {
    pub(super) holds: Vec<NodeId>,
    pub(super) fails: Vec<NodeId>,
}

impl<'a> Builder<'a, '_, '_> {
    /// Branches on a truth value.
    pub(super) fn branch(&mut self, test: Expr<'a>) -> Sides {
        match test.kind {
            Kind::Logical { is_and, left, right } => {
                let Sides { holds, fails } = self.branch(left);
                let (undecided, mut decided) = if is_and { (holds, fails) } else { (fails, holds) };
                self.graph.resume(undecided, left.span());
                let mut sides = self.branch(right);
                let same = if is_and { &mut sides.fails } else { &mut sides.holds };
                decided.append(same);
                *same = decided;
                sides
            }
            Kind::Compare(comparison @ (Comparison::Equal | Comparison::NotEqual), inner, zero)
                if matches!(inner.kind, Kind::Logical { .. }) && zero.constant() == Some(0) =>
            {
                let Sides { holds, fails } = self.branch(inner);
                if comparison == Comparison::Equal {
                    Sides { holds: fails, fails: holds }
                } else {
                    Sides { holds, fails }
                }
            }
            _ => self.decision(test),
        }
    }

    fn decision(&mut self, test: Expr<'a>) -> Sides {
        let (outer, mark) = (self.graph.start_text(test.span()), self.mark());
        let condition = match test.kind {
            Kind::Compare(comparison, left, right) => self.condition(test, comparison, left, right),
            _ => Condition {
                comparison: Comparison::NotEqual,
                ty: Scalar::INT,
                left: self.value(test),
                right: Operand::Constant(0),
            },
        };
        let decision = self.graph.decide();
        let [then, otherwise] = [(); 2].map(|()| self.graph.add(NodeKind::Branch, test.span()));
        self.graph.nodes[decision].terminator = Terminator::Branch { condition, then, otherwise };
        self.graph.start_text(outer);
        self.release(mark);
        Sides { holds: vec![then], fails: vec![otherwise] }
    }

    pub(super) fn condition(
        &mut self,
        whole: Expr<'a>,
        comparison: Comparison,
        left: Expr<'a>,
        right: Expr<'a>,
    ) -> Condition {
        let ty = left.ty.scalar().unwrap_or(Scalar::INT);
        let (left, right) = self.pair(whole, left, right);
        Condition { comparison, ty, left, right }
    }

    /// `&&` or `||` outside a condition. The right operand gives the result, and needs no decision.
    pub(super) fn logical(
        &mut self,
        whole: Expr<'a>,
        is_and: bool,
        [left, right]: [Expr<'a>; 2],
        to: Option<SlotId>,
    ) {
        let Sides { holds, fails } = self.branch(left);
        let (undecided, mut ends) = if is_and { (holds, fails) } else { (fails, holds) };
        if let Some(to) = to {
            for &end in &ends {
                self.graph.current = Some(end);
                self.graph.append(Op::Copy { to, from: Operand::Constant((!is_and).into()) }, whole.span());
            }
        }
        ends.extend(self.arm(undecided, right, to));
        self.graph.join(ends, whole.span());
    }

    pub(super) fn conditional(
        &mut self,
        whole: Expr<'a>,
        [test, then, otherwise]: [Expr<'a>; 3],
        to: Option<SlotId>,
    ) {
        let sides = self.branch(test);
        let ends = [self.arm(sides.holds, then, to), self.arm(sides.fails, otherwise, to)];
        self.graph.join(ends.into_iter().flatten().collect(), whole.span());
    }

    fn arm(&mut self, entries: Vec<NodeId>, value: Expr<'a>, to: Option<SlotId>) -> Option<NodeId> {
        self.graph.resume(entries, value.span());
        self.simple(value.span(), |this| match to {
            Some(to) => this.value_into(value, to),
            None => this.effect(value),
        });
        self.graph.leave()
    }
}
