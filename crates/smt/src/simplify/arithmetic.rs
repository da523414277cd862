//! Rules for sums, products and quotients.

use crate::op::{BinaryOp, UnaryOp, mask, sign_extend, signed_limits};
use crate::term::{Node, Term, Terms};

impl Terms {
    pub(super) fn rewrite_negation(&mut self, a: Term) -> Option<Term> {
        match self.pattern(a)? {
            Node::Unary(UnaryOp::Neg, inner) => Some(inner),
            _ => None,
        }
    }

    pub(super) fn rewrite_sum(&mut self, a: Term, b: Term) -> Option<Term> {
        if let Some(offset) = self.as_constant(b) {
            return Some(self.add_offset(a, offset));
        }
        // (x - y) + y
        [(a, b), (b, a)].into_iter().find_map(|(difference, added)| {
            let (x, y) = self.operands(difference, BinaryOp::Sub)?;
            (y == added).then_some(x)
        })
    }

    pub(super) fn rewrite_difference(&mut self, a: Term, b: Term) -> Option<Term> {
        let width = self.width(a);
        if let Some(offset) = self.as_constant(b) {
            return Some(self.add_offset(a, offset.wrapping_neg()));
        }
        if self.as_constant(a) == Some(0) {
            return Some(self.unary(UnaryOp::Neg, b, width));
        }
        let ((left, left_offset), (right, right_offset)) = (self.split_offset(a), self.split_offset(b));
        let rest = match self.operands(left, BinaryOp::Add) {
            _ if left == right => self.constant(0, width),
            Some((x, y)) if x == right => y,
            Some((x, y)) if y == right => x,
            _ => return self.operands(b, BinaryOp::Sub).filter(|&(x, _)| x == a).map(|(_, y)| y),
        };
        Some(self.with_constant(BinaryOp::Add, rest, left_offset.wrapping_sub(right_offset)))
    }

    pub(super) fn rewrite_product(&mut self, a: Term, b: Term) -> Option<Term> {
        let factor = self.as_constant(b)?;
        if factor == 1 {
            return Some(a);
        }
        let (x, inner) = self.constant_operand(a, BinaryOp::Mul)?;
        Some(self.with_constant(BinaryOp::Mul, x, inner.wrapping_mul(factor)))
    }

    pub(super) fn rewrite_division(&mut self, op: BinaryOp, a: Term, b: Term) -> Option<Term> {
        let signed = matches!(op, BinaryOp::SDiv | BinaryOp::SRem);
        let is_remainder = matches!(op, BinaryOp::URem | BinaryOp::SRem);
        let (least, greatest) = self.facts(a).bounds(signed);
        let least_divisor = self.facts(b).bounds(signed).0;
        if is_remainder && least.abs().max(greatest.abs()) < least_divisor {
            return Some(a);
        }
        let divisor = self.as_constant(b).filter(|_| least_divisor > 0)?;
        if divisor == 1 && !is_remainder {
            return Some(a);
        }
        // A byte offset turned back into an index.
        let (x, factor) = self.split_exact_factor(a, signed).filter(|(_, factor)| factor % divisor == 0)?;
        Some(self.with_constant(BinaryOp::Mul, x, if is_remainder { 0 } else { factor / divisor }))
    }

    /// `(x, k)` such that `term` is `x + k`.
    pub(crate) fn split_offset(&self, term: Term) -> (Term, u64) {
        let negated = |(x, k): (Term, u64)| (x, k.wrapping_neg() & mask(self.width(term)));
        self.constant_operand(term, BinaryOp::Add)
            .or_else(|| self.constant_operand(term, BinaryOp::Sub).map(negated))
            .unwrap_or((term, 0))
    }

    /// `(x, k)` such that `term` is `x * k`, `k` is positive and the product never wraps.
    pub(super) fn split_exact_factor(&self, term: Term, signed: bool) -> Option<(Term, u64)> {
        let width = self.width(term);
        let (x, factor) = self.constant_operand(term, BinaryOp::Mul).or_else(|| {
            let (x, count) = self.constant_operand(term, BinaryOp::Shl)?;
            Some((x, BinaryOp::Shl.apply(width, 1, count)))
        })?;
        let overflows = if signed { BinaryOp::MulOverflows } else { BinaryOp::UMulOverflows };
        let fits = |bound: i128| overflows.apply(width, bound as u64 & mask(width), factor) == 0;
        let (least, greatest) = self.facts(x).bounds(signed);
        (sign_extend(factor, width) > 0 && fits(least) && fits(greatest)).then_some((x, factor))
    }

    fn add_offset(&mut self, a: Term, offset: u64) -> Term {
        let width = self.width(a);
        let (base, inner) = self.split_offset(a);
        let (op, amount) = match sign_extend(inner.wrapping_add(offset), width) {
            0 => return base,
            sum if sum < 0 && sum != signed_limits(width).0 => (BinaryOp::Sub, -sum),
            sum => (BinaryOp::Add, sum),
        };
        let amount = self.constant(amount as u64, width);
        self.intern(Node::Binary(op, base, amount), width)
    }
}
