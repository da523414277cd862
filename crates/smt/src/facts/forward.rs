//! From facts about the operands to facts about the result.

use super::{Facts, Interval, KnownBits, float};
use crate::op::{BinaryOp, UnaryOp, mask, sign_extend, signed_limits};
use crate::term::{Node, Operation};

/// What an operation can give when its operands keep to their facts, none of which is empty.
pub(crate) fn forward<'a, T: Copy + Eq>(operation: &Operation<T>, facts: impl Fn(T) -> &'a Facts) -> Facts {
    let width = operation.width;
    if operation.node.children().all(|operand| facts(operand).as_constant().is_some()) {
        let value = operation.compute(|operand| facts(operand).bits.ones);
        return value.map_or(Facts::any(width), |value| Facts::constant(value, width));
    }
    match operation.node {
        Node::Constant(_) | Node::Symbol(_) => Facts::any(width),
        Node::Unary(op, a) => unary(op, facts(a), width),
        Node::Binary(op @ (BinaryOp::Mul | BinaryOp::MulOverflows), a, b) if a == b => square(op, facts(a)),
        Node::Binary(BinaryOp::FloatEq, a, b) if a == b => {
            Facts::truth(facts(a).ranks().is_some(), facts(a).may_be_nan())
        }
        Node::Binary(BinaryOp::FloatMul, a, b) if a == b => float::square(facts(a)),
        Node::Binary(op, a, b) => binary(op, facts(a), facts(b)),
        Node::Ite(c, a, b) => match facts(c).as_constant() {
            Some(0) => *facts(b),
            Some(_) => *facts(a),
            None => facts(a).join(facts(b)),
        },
        Node::Extract { of, low } => extract(facts(of), low, width),
    }
}

pub(super) fn unary(op: UnaryOp, a: &Facts, width: u8) -> Facts {
    match op {
        UnaryOp::Not if width == 1 => Facts::truth(a.bits.ones == 0, a.bits.zeros == 0),
        UnaryOp::Not => Facts::new(width, a.pieces(true).map(|(l, h)| (!h, !l)), a.bits.inverted()),
        UnaryOp::Neg => binary(BinaryOp::Sub, &Facts::constant(0, width), a),
        UnaryOp::ZeroExtend => Facts::new(width, a.pieces(false), a.bits.with_zeros(!mask(a.width))),
        UnaryOp::SignExtend => {
            Facts::new(width, a.pieces(true), a.bits.map(|bits| sign_extend(bits, a.width) as u64))
        }
        _ => float::unary(op, a, width),
    }
}

pub(super) fn extract(a: &Facts, low: u8, width: u8) -> Facts {
    Facts::new(width, a.pieces(false).map(|(l, h)| (l >> low, h >> low)), a.bits.map(|bits| bits >> low))
}

pub(super) fn binary(op: BinaryOp, a: &Facts, b: &Facts) -> Facts {
    use BinaryOp::*;
    let width = a.width;
    match op {
        Add => Facts::new(width, a.exact(Add, b), sum_bits(a.bits, b.bits, 0)),
        Sub => Facts::new(width, a.exact(Sub, b), sum_bits(a.bits, b.bits.inverted(), 1)),
        Mul => {
            let zeros = low_bits(a.bits.zeros.trailing_ones() + b.bits.zeros.trailing_ones());
            Facts::new(width, a.exact(Mul, b), KnownBits { zeros, ones: 0 })
        }
        UDiv | SDiv => quotient(a, b, op == SDiv),
        URem | SRem => remainder(a, b, op == SRem),
        And | Or | Xor => bitwise(op, a, b),
        Shl | LShr | AShr => shift(op, a, b),
        Concat => {
            let (least, greatest) = b.bounds(false);
            let pieces = a.pieces(false).map(|(l, h)| ((l << b.width) + least, (h << b.width) + greatest));
            Facts::new(width + b.width, pieces, a.bits.map(|bits| bits << b.width).and_also(b.bits))
        }
        Eq => Facts::truth(!a.meet(b).is_empty(), a != b || a.as_constant().is_none()),
        Ult | Ule | Slt | Sle => {
            let (a, b) = (a.bounds(op.is_signed_order()), b.bounds(op.is_signed_order()));
            let gap = i128::from(op.is_strict_order());
            Facts::truth(a.0 + gap <= b.1, a.1 + gap > b.0)
        }
        AddOverflows => overflow(a.exact(Add, b), width),
        SubOverflows => overflow(a.exact(Sub, b), width),
        MulOverflows => overflow(a.exact(Mul, b), width),
        UMulOverflows => {
            let (a, b) = (a.unsigned(), b.unsigned());
            Facts::truth(op.apply(width, a.1, b.1) == 1, op.apply(width, a.0, b.0) == 0)
        }
        _ => float::binary(op, a, b),
    }
}

impl Facts {
    /// Where a signed sum, difference or product lies before it wraps.
    #[inline]
    pub(crate) fn exact(&self, op: BinaryOp, other: &Self) -> impl Iterator<Item = Interval> + use<> {
        pairs(self, other, true).map(move |(a, b)| match op {
            BinaryOp::Add => (a.0 + b.0, a.1 + b.1),
            BinaryOp::Sub => (a.0 - b.1, a.1 - b.0),
            _ => corners(a, b, |x, y| x * y),
        })
    }
}

#[inline]
fn pairs(a: &Facts, b: &Facts, signed: bool) -> impl Iterator<Item = (Interval, Interval)> + use<> {
    let rights = b.pieces(signed);
    a.pieces(signed).flat_map(move |left| rights.clone().map(move |right| (left, right)))
}

/// The bounds of a function that is monotonic in each argument.
fn corners(a: Interval, b: Interval, function: impl Fn(i128, i128) -> i128) -> Interval {
    let [p, q, r, s] = [function(a.0, b.0), function(a.0, b.1), function(a.1, b.0), function(a.1, b.1)];
    (p.min(q).min(r).min(s), p.max(q).max(r).max(s))
}

pub(super) fn low_bits(count: u32) -> u64 {
    !u64::MAX.checked_shl(count).unwrap_or(0)
}

fn square(op: BinaryOp, a: &Facts) -> Facts {
    let squares = a.pieces(true).map(|piece| corners(piece, piece, |x, y| x * y));
    if op == BinaryOp::Mul { Facts::within(a.width, squares) } else { overflow(squares, a.width) }
}

/// Whether a signed result that lies in some intervals is out of range.
pub(crate) fn overflow(exact: impl Iterator<Item = Interval>, width: u8) -> Facts {
    let (least, greatest) = signed_limits(width);
    let (least, greatest) = (i128::from(least), i128::from(greatest));
    let (mut can_overflow, mut can_fit) = (false, false);
    exact.for_each(|(low, high)| {
        can_overflow |= low < least || high > greatest;
        can_fit |= low <= greatest && high >= least;
    });
    Facts::truth(can_overflow, can_fit)
}

/// A bit of a sum is known where both operands are, and the least and greatest sums carry alike.
fn sum_bits(a: KnownBits, b: KnownBits, carry: u64) -> KnownBits {
    let greatest = (!a.zeros).wrapping_add(!b.zeros).wrapping_add(carry);
    let least = a.ones.wrapping_add(b.ones).wrapping_add(carry);
    let known = (a.zeros | a.ones) & (b.zeros | b.ones) & !(greatest ^ least);
    KnownBits { zeros: !least & known, ones: least & known }
}

fn quotient(a: &Facts, b: &Facts, signed: bool) -> Facts {
    let by_zero = b.contains(0).then_some((-1, if signed { 1 } else { -1 }));
    let by_others = pairs(a, b, signed)
        .filter(|&(_, divisor)| divisor != (0, 0))
        .map(|(a, (l, h))| corners(a, (if l == 0 { 1 } else { l }, h), |x, y| x / y));
    Facts::within(a.width, by_others.chain(by_zero))
}

fn remainder(a: &Facts, b: &Facts, signed: bool) -> Facts {
    let magnitudes = |(l, h): Interval| if l < 0 { (-h, -l) } else { (l, h) };
    let pieces = pairs(a, b, signed).map(|(dividend, divisor)| {
        let (a, b) = (magnitudes(dividend), magnitudes(divisor));
        let (least, greatest) = if a.1 < b.0 {
            a
        } else if b.0 == 0 {
            (0, a.1)
        } else if b.0 == b.1 && a.0 / b.0 == a.1 / b.0 {
            (a.0 % b.0, a.1 % b.0)
        } else {
            (0, a.1.min(b.1 - 1))
        };
        if dividend.0 < 0 { (-greatest, -least) } else { (least, greatest) }
    });
    Facts::new(a.width, pieces, bits_kept_modulo(a, b))
}

/// Taking away multiples of `divisor` leaves the bits below its lowest set one alone.
pub(super) fn bits_kept_modulo(a: &Facts, divisor: &Facts) -> KnownBits {
    a.bits.map(|bits| bits & low_bits(divisor.bits.zeros.trailing_ones()))
}

fn bitwise(op: BinaryOp, a: &Facts, b: &Facts) -> Facts {
    let (x, y) = (a.bits, b.bits);
    let (left, right, all) = (a.bounds(false), b.bounds(false), i128::from(mask(a.width)));
    let (bounds, zeros, ones) = match op {
        BinaryOp::And => ((0, left.1.min(right.1)), x.zeros | y.zeros, x.ones & y.ones),
        BinaryOp::Or => ((left.0.max(right.0), all), x.zeros & y.zeros, x.ones | y.ones),
        _ => ((0, all), (x.zeros & y.zeros) | (x.ones & y.ones), (x.zeros & y.ones) | (x.ones & y.zeros)),
    };
    if a.width == 1 {
        return Facts::truth(zeros == 0, ones == 0);
    }
    // Flipping or clearing the top bit, as for a float's sign, moves each range whole.
    let (bits, top) = (KnownBits { zeros, ones }, 1 << (a.width - 1));
    match (op, b.as_constant()) {
        (BinaryOp::Xor, Some(flipped)) if flipped == top => {
            Facts::new(a.width, a.exact(BinaryOp::Add, b), bits)
        }
        (BinaryOp::And, Some(kept)) if kept == top - 1 => Facts::new(
            a.width,
            a.pieces(false).map(|(l, h)| (l & i128::from(kept), h & i128::from(kept))),
            bits,
        ),
        _ => Facts::new(a.width, [bounds], bits),
    }
}

fn shift(op: BinaryOp, a: &Facts, b: &Facts) -> Facts {
    let width = a.width;
    let (least, greatest) = b.bounds(false);
    let counts = (least.min(width.into()), greatest.min(width.into()));
    let pieces = a.pieces(op != BinaryOp::LShr).map(|piece| {
        corners(piece, counts, |x, count| if op == BinaryOp::Shl { x << count } else { x >> count })
    });
    let bits = match b.as_constant() {
        Some(count) => {
            let vacated = if op == BinaryOp::AShr { 0 } else { !op.apply(width, mask(width), count) };
            a.bits.map(|bits| op.apply(width, bits, count)).with_zeros(vacated)
        }
        None => KnownBits::NONE,
    };
    Facts::new(width, pieces, bits)
}
