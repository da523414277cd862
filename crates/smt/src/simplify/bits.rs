//! Rules for taking words apart and putting them together.

use crate::op::{BinaryOp, mask, signed_limits};
use crate::term::{Node, Term, Terms};

impl Terms {
    pub(super) fn rewrite_extension(&mut self, a: Term, width: u8, signed: bool) -> Option<Term> {
        if width == self.width(a) {
            return Some(a);
        }
        if let Some((inner, inner_signed)) = self.extended(a) {
            return (signed || !inner_signed).then(|| self.resize(inner, width, inner_signed));
        }
        // A truncation that lost nothing.
        match self.pattern(a)? {
            Node::Extract { of, low: 0 } if self.fits(of, self.width(a), signed) => {
                Some(self.resize(of, width, signed))
            }
            _ => None,
        }
    }

    pub(super) fn rewrite_extract(&mut self, of: Term, low: u8, width: u8) -> Option<Term> {
        if let Some((inner, signed)) = self.extended(of) {
            if low + width <= self.width(inner) {
                return Some(self.extract(inner, low, width));
            }
            return (low == 0).then(|| self.resize(inner, width, signed));
        }
        match self.pattern(of)? {
            Node::Extract { of, low: inner_low } => Some(self.extract(of, inner_low + low, width)),
            Node::Binary(BinaryOp::Concat, high_part, low_part) => {
                let seam = self.width(low_part);
                if low >= seam {
                    return Some(self.extract(high_part, low - seam, width));
                }
                if low + width <= seam {
                    return Some(self.extract(low_part, low, width));
                }
                let high_part = self.extract(high_part, 0, low + width - seam);
                let low_part = self.extract(low_part, low, seam - low);
                Some(self.binary(BinaryOp::Concat, high_part, low_part))
            }
            _ => None,
        }
    }

    pub(super) fn rewrite_concat(&mut self, high: Term, low: Term) -> Option<Term> {
        if let Some(whole) = self.rejoin(high, low) {
            return Some(whole);
        }
        if self.as_constant(high) == Some(0) {
            return Some(self.resize(low, self.width(high) + self.width(low), false));
        }
        // The bytes of one conditional word.
        match (self.pattern(high)?, self.pattern(low)?) {
            (Node::Ite(c, high_a, high_b), Node::Ite(d, low_a, low_b)) if c == d => {
                let a = self.binary(BinaryOp::Concat, high_a, low_a);
                let b = self.binary(BinaryOp::Concat, high_b, low_b);
                Some(self.ite(c, a, b))
            }
            _ => None,
        }
    }

    pub(super) fn rewrite_xor(&mut self, a: Term, b: Term) -> Option<Term> {
        let width = self.width(a);
        match self.as_constant(b) {
            _ if a == b => Some(self.constant(0, width)),
            Some(0) => Some(a),
            Some(ones) if ones == mask(width) => Some(self.not(a)),
            Some(outer) => {
                let (x, inner) = self.constant_operand(a, BinaryOp::Xor)?;
                Some(self.with_constant(BinaryOp::Xor, x, inner ^ outer))
            }
            None => [(a, b), (b, a)].into_iter().find_map(|(pair, single)| {
                let (x, y) = self.operands(pair, BinaryOp::Xor)?;
                (x == single).then_some(y).or((y == single).then_some(x))
            }),
        }
    }

    /// Joins neighbouring parts of one word. Either part may have been simplified out of recognition, so
    /// this extracts what the neighbour would be, and compares.
    fn rejoin(&mut self, high: Term, low: Term) -> Option<Term> {
        let (high_width, low_width) = (self.width(high), self.width(low));
        let width = high_width + low_width;
        if let Some(Node::Extract { of, low: seam }) = self.pattern(high)
            && let Some(start) = seam.checked_sub(low_width)
            && self.extract(of, start, low_width) == low
        {
            return Some(self.extract(of, start, width));
        }
        if let Some(Node::Extract { of, low: start }) = self.pattern(low)
            && start + width <= self.width(of)
            && self.extract(of, start + low_width, high_width) == high
        {
            return Some(self.extract(of, start, width));
        }
        None
    }

    /// Whether every value of `term` can be held in `width` bits.
    pub(super) fn fits(&self, term: Term, width: u8, signed: bool) -> bool {
        if signed {
            let ((least, greatest), limits) = (self.signed_range(term), signed_limits(width));
            limits.0 <= least && greatest <= limits.1
        } else {
            self.unsigned_range(term).1 <= mask(width)
        }
    }
}
