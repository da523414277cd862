//! Rules for not, and, or and ite. Those for and and or hold bit by bit, so at any width.

use crate::op::{BinaryOp, UnaryOp, mask};
use crate::term::{Node, Term, Terms};

impl Terms {
    pub(super) fn rewrite_not(&mut self, a: Term) -> Option<Term> {
        match self.pattern(a)? {
            Node::Unary(UnaryOp::Not, inner) => Some(inner),
            Node::Binary(op, x, y) => Some(self.intern(Node::Binary(op.opposite_order()?, y, x), 1)),
            _ => None,
        }
    }

    /// `op` is `And` or `Or`. The comments show the rules for `Or`.
    pub(super) fn rewrite_junction(&mut self, op: BinaryOp, a: Term, b: Term) -> Option<Term> {
        let width = self.width(a);
        let (dual, dominant) =
            if op == BinaryOp::And { (BinaryOp::Or, 0) } else { (BinaryOp::And, mask(width)) };
        if a == b {
            return Some(a);
        }
        if self.are_opposite(a, b) {
            return Some(self.constant(dominant, width));
        }
        for (single, other) in [(a, b), (b, a)] {
            if self.is_neutral(op, other, single) {
                return Some(single);
            }
            for (x, y) in self.operands_either_way(other, op) {
                if x == single {
                    return Some(other); // a || (a || y)
                } else if self.are_opposite(x, single) {
                    return Some(self.constant(dominant, width)); // a || (!a || y)
                } else if let (Some(j), Some(k)) = (self.as_constant(y), self.as_constant(single)) {
                    return Some(self.with_constant(op, x, op.apply(width, j, k)));
                }
            }
            for (x, y) in self.operands_either_way(other, dual) {
                if x == single {
                    return Some(single); // a || (a && y)
                } else if self.are_opposite(x, single) {
                    return Some(self.binary(op, single, y)); // a || (!a && y)
                }
            }
        }
        self.factor_out(op, dual, a, b).or_else(|| self.join_truth_values(op, a, b))
    }

    pub(super) fn rewrite_ite(&mut self, condition: Term, a: Term, b: Term) -> Option<Term> {
        let sides = (self.side_taken(a, condition, true), self.side_taken(b, condition, false));
        if sides != (a, b) {
            return Some(self.ite(condition, sides.0, sides.1));
        }
        let width = self.width(a);
        if width == 1 {
            return self.rewrite_truth_ite(condition, a, b);
        }
        match (self.as_constant(a), self.as_constant(b)) {
            (Some(1), Some(0)) => return Some(self.resize(condition, width, false)),
            (Some(0), Some(1)) => {
                let negated = self.not(condition);
                return Some(self.resize(negated, width, false));
            }
            _ => {}
        }
        // A counter that one side moved on stays a sum, which is as long as the loop and not exponential.
        let ((x, j), (y, k)) = (self.split_offset(a), self.split_offset(b));
        if x != y {
            return None;
        }
        let (step, zero) = (self.constant(j.wrapping_sub(k), width), self.constant(0, width));
        let step = self.ite(condition, step, zero);
        Some(self.binary(BinaryOp::Add, b, step))
    }

    fn rewrite_truth_ite(&mut self, condition: Term, a: Term, b: Term) -> Option<Term> {
        Some(match (a, b) {
            (Term::TRUE, _) => self.or(condition, b),
            (_, Term::FALSE) => self.and(condition, a),
            (Term::FALSE, _) => {
                let negated = self.not(condition);
                self.and(negated, b)
            }
            (_, Term::TRUE) => {
                let negated = self.not(condition);
                self.or(negated, a)
            }
            _ => return None,
        })
    }

    /// What `term` comes to where `condition` has the value `holds`, looking only at its top.
    fn side_taken(&self, term: Term, condition: Term, holds: bool) -> Term {
        let pick = |first, a, b| if first { a } else { b };
        match self.pattern(term) {
            _ if term == condition => self.truth(holds),
            Some(Node::Ite(inner, a, b)) if inner == condition => pick(holds, a, b),
            Some(Node::Ite(inner, a, b)) if self.are_opposite(inner, condition) => pick(holds, b, a),
            _ => term,
        }
    }

    /// `(x && y) || (x && z)` is `x && (y || z)`.
    fn factor_out(&mut self, op: BinaryOp, dual: BinaryOp, a: Term, b: Term) -> Option<Term> {
        let (x, y, z) = self.operands_either_way(a, dual).find_map(|(x, y)| {
            self.operands_either_way(b, dual).find(|&(shared, _)| shared == x).map(|(_, z)| (x, y, z))
        })?;
        let rest = self.binary(op, y, z);
        Some(self.binary(dual, x, rest))
    }

    /// C's `(x < 1) | (y < 1)` works on ints.
    fn join_truth_values(&mut self, op: BinaryOp, a: Term, b: Term) -> Option<Term> {
        let truth = |side| self.extended(side).filter(|&(inner, signed)| !signed && self.width(inner) == 1);
        let ((x, _), (y, _)) = (truth(a)?, truth(b)?);
        let joined = self.binary(op, x, y);
        Some(self.resize(joined, self.width(a), false))
    }

    /// Whether the known bits show that `kept op other` is `kept`.
    fn is_neutral(&self, op: BinaryOp, other: Term, kept: Term) -> bool {
        let (width, other, kept) = (self.width(kept), self.known_bits(other), self.known_bits(kept));
        let unchanged = if op == BinaryOp::And { other.ones | kept.zeros } else { other.zeros | kept.ones };
        unchanged == mask(width)
    }

    fn operands_either_way(&self, term: Term, op: BinaryOp) -> impl Iterator<Item = (Term, Term)> + use<> {
        self.operands(term, op).into_iter().flat_map(|(a, b)| [(a, b), (b, a)])
    }

    fn are_opposite(&self, a: Term, b: Term) -> bool {
        match (self.node(a), self.node(b)) {
            (Node::Unary(UnaryOp::Not, x), _) if x == b => true,
            (_, Node::Unary(UnaryOp::Not, y)) => y == a,
            (Node::Binary(op, x, y), Node::Binary(other, u, v)) => {
                op.opposite_order() == Some(other) && (x, y) == (v, u)
            }
            _ => false,
        }
    }
}
