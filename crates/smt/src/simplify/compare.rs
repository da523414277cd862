//! Rules for comparisons of integers.

use crate::facts::forward;
use crate::op::{BinaryOp, UnaryOp, mask, sign_extend};
use crate::term::{Node, Operation, Term, Terms};

/// A comparison moves into a choice among this many constants at most. A longer chain, such as a string's
/// length, is more use as one term that has a range.
const MOST_LEAVES: u8 = 12;

impl Terms {
    pub(super) fn rewrite_comparison(&mut self, op: BinaryOp, a: Term, b: Term) -> Option<Term> {
        if a == b {
            return Some(self.truth(!op.is_strict_order()));
        }
        let operation = Operation { node: Node::Binary(op, a, b), width: 1, operand_width: self.width(a) };
        if let Some(value) = forward(&operation, |operand| self.facts(operand)).as_constant() {
            return Some(self.truth(value == 1));
        }
        self.compare_narrowly(op, a, b).or_else(|| self.compare_each_leaf(op, a, b)).or_else(|| {
            match (op, self.as_constant(a), self.as_constant(b)) {
                (BinaryOp::Eq, _, Some(value)) => self.solve_equation(a, value),
                (BinaryOp::Eq, ..) => self.cancel_offsets(a, b),
                (_, None, Some(bound)) => self.rewrite_upper_bound(op, a, bound),
                (_, Some(bound), None) => {
                    let fails = self.rewrite_upper_bound(op.opposite_order()?, b, bound)?;
                    Some(self.not(fails))
                }
                _ => None,
            }
        })
    }

    /// Compares doubles as the floats that they were made from.
    pub(super) fn compare_as_floats(&mut self, op: BinaryOp, a: Term, b: Term) -> Option<Term> {
        let mut narrow = |side| match self.pattern(side).filter(|_| self.width(side) == 64)? {
            Node::Unary(UnaryOp::FloatToFloat, float) if self.width(float) == 32 => Some(float),
            Node::Constant(double) => {
                let float = UnaryOp::FloatToFloat.apply(64, 32, double);
                (UnaryOp::FloatToFloat.apply(32, 64, float) == double).then(|| self.constant(float, 32))
            }
            _ => None,
        };
        let (a, b) = (narrow(a)?, narrow(b)?);
        Some(self.binary(op, a, b))
    }

    /// Compares what was extended, where both sides can be had at the narrower width.
    fn compare_narrowly(&mut self, op: BinaryOp, a: Term, b: Term) -> Option<Term> {
        let extensions = [a, b].into_iter().filter_map(|side| self.extended(side));
        let (width, signed) = extensions.map(|(inner, signed)| (self.width(inner), signed)).max()?;
        let narrows = |side| {
            (self.extended(side).is_some() || self.as_constant(side).is_some())
                && self.fits(side, width, signed)
        };
        if !narrows(a) || !narrows(b) {
            return None;
        }
        let op = match op {
            BinaryOp::Slt if !signed => BinaryOp::Ult,
            BinaryOp::Sle if !signed => BinaryOp::Ule,
            _ => op,
        };
        let (a, b) = (self.extract(a, 0, width), self.extract(b, 0, width));
        Some(self.binary(op, a, b))
    }

    /// `(c ? x : y) < k` is `c ? x < k : y < k`, which pays where that decides all but one side.
    fn compare_each_leaf(&mut self, op: BinaryOp, a: Term, b: Term) -> Option<Term> {
        let choice = match (self.as_constant(a), self.as_constant(b)) {
            (None, Some(_)) => a,
            (Some(_), None) => b,
            _ => return None,
        };
        let Node::Ite(condition, x, y) = self.pattern(choice)? else { return None };
        if !(1..=MOST_LEAVES).contains(&self.constant_leaves(choice)) {
            return None;
        }
        let [x, y] =
            [x, y].map(|leaf| if choice == a { self.binary(op, leaf, b) } else { self.binary(op, a, leaf) });
        Some(self.ite(condition, x, y))
    }

    /// Undoes the last operation in `a == value`.
    fn solve_equation(&mut self, a: Term, value: u64) -> Option<Term> {
        let width = self.width(a);
        if width == 1 {
            return Some(if value == 1 { a } else { self.not(a) });
        }
        if let (x, offset @ 1..) = self.split_offset(a) {
            return Some(self.eq_constant(x, value.wrapping_sub(offset)));
        }
        if let Some((x, flipped)) = self.constant_operand(a, BinaryOp::Xor) {
            return Some(self.eq_constant(x, value ^ flipped));
        }
        for (signed, product) in [(true, sign_extend(value, width).into()), (false, i128::from(value))] {
            if let Some((x, factor)) = self.split_exact_factor(a, signed) {
                let (quotient, rest) = (product / i128::from(factor), product % i128::from(factor));
                return Some(if rest == 0 { self.eq_constant(x, quotient as u64) } else { Term::FALSE });
            }
        }
        match self.pattern(a)? {
            Node::Unary(op @ (UnaryOp::Not | UnaryOp::Neg), x) => {
                Some(self.eq_constant(x, op.apply(width, width, value)))
            }
            Node::Binary(BinaryOp::Sub | BinaryOp::Xor, x, y) if value == 0 => Some(self.eq(x, y)),
            _ => None,
        }
    }

    /// `x + j == x + k` and `x + k == y + k`.
    fn cancel_offsets(&mut self, a: Term, b: Term) -> Option<Term> {
        let ((x, j), (y, k)) = (self.split_offset(a), self.split_offset(b));
        if x == y {
            return Some(self.truth(j == k));
        }
        (j == k && j != 0).then(|| self.eq(x, y))
    }

    /// Simplifies `a < bound` or `a <= bound`, which the facts leave open.
    fn rewrite_upper_bound(&mut self, op: BinaryOp, a: Term, bound: u64) -> Option<Term> {
        let (width, signed) = (self.width(a), op.is_signed_order());
        let bound = if signed { sign_extend(bound, width).into() } else { i128::from(bound) };
        let greatest = bound - i128::from(op.is_strict_order());
        if width == 1 || (!signed && greatest == 0) {
            return Some(self.eq_constant(a, greatest as u64));
        }
        // Read as unsigned, a negative product and its negative factor are both above a small bound.
        let is_small = greatest <= i128::from(mask(width) >> 1);
        let (x, factor) = self
            .split_exact_factor(a, signed)
            .or_else(|| self.split_exact_factor(a, true).filter(|_| is_small))?;
        let op = if signed { BinaryOp::Sle } else { BinaryOp::Ule };
        Some(self.with_constant(op, x, greatest.div_euclid(factor.into()) as u64))
    }
}
