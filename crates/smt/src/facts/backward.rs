//! From facts about a result to facts about its operands.

use super::forward::{self, bits_kept_modulo, low_bits};
use super::{Facts, Interval, KnownBits, float};
use crate::op::{BinaryOp, UnaryOp, mask, signed_limits};
use crate::term::{Node, Operation};

/// Further from 0 than any word, and safe to add to one.
const FAR: i128 = 1 << 66;

/// Which operand of a binary operator.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Side {
    Left,
    Right,
}

/// What is left of the operands' facts when the operation must give a value in `result`.
pub(crate) fn backward<'a, T: Copy + Eq>(
    operation: &Operation<T>,
    result: &Facts,
    facts: impl Fn(T) -> &'a Facts,
) -> [Option<(T, Facts)>; 2] {
    match operation.node {
        Node::Constant(_) | Node::Symbol(_) => [None, None],
        Node::Unary(op, a) => [Some((a, unary_operand(op, result, facts(a)))), None],
        Node::Extract { of, low } => [Some((of, extracted_word(result, facts(of), low))), None],
        Node::Binary(BinaryOp::MulOverflows, a, b) if a == b => {
            [Some((a, squared_operand(result, facts(a)))), None]
        }
        Node::Binary(BinaryOp::FloatEq, a, b) if a == b => {
            let kind = |holds| {
                if holds == 1 { float::all_numbers(facts(a).width) } else { float::nans(facts(a).width) }
            };
            [result.as_constant().map(|holds| (a, facts(a).meet(&kind(holds)))), None]
        }
        Node::Binary(op, a, b) => [(Side::Left, a, b), (Side::Right, b, a)].map(|(side, this, other)| {
            // If the operands are constants that don't fit the result, the forward rule finds out.
            let is_open = facts(this).as_constant().is_none();
            is_open.then(|| (this, binary_operand(op, side, result, facts(this), facts(other))))
        }),
        Node::Ite(c, a, b) => {
            let (then, otherwise) = (facts(a).meet(result), facts(b).meet(result));
            let condition = facts(c).meet(&Facts::truth(!then.is_empty(), !otherwise.is_empty()));
            let taken =
                condition.as_constant().map(|holds| if holds == 1 { (a, then) } else { (b, otherwise) });
            [Some((c, condition)), taken]
        }
    }
}

/// What [`backward`] costs, in units of about 50 ns. Most rules for floats bisect.
pub(crate) fn backward_work<T: Copy>(node: Node<T>) -> usize {
    match node {
        Node::Binary(op, ..) if op.is_float() && op.is_predicate() => 4,
        _ if node.is_float() => 200,
        _ => 2,
    }
}

pub(crate) fn unary_operand(op: UnaryOp, result: &Facts, this: &Facts) -> Facts {
    match op {
        UnaryOp::Not | UnaryOp::Neg => this.meet(&forward::unary(op, result, this.width)),
        UnaryOp::ZeroExtend | UnaryOp::SignExtend => {
            let signed = op == UnaryOp::SignExtend;
            let limits = Facts::any(this.width).bounds(signed);
            let pieces = result.pieces(signed).map(|(l, h)| (l.max(limits.0), h.min(limits.1)));
            this.meet(&Facts::new(this.width, pieces, result.bits))
        }
        _ => float::shaved(this, result, |part| float::unary(op, part, result.width)),
    }
}

pub(crate) fn extracted_word(result: &Facts, this: &Facts, low: u8) -> Facts {
    let bits = result.bits.map(|bits| bits << low);
    if low == 0 {
        scaled_operand(result, this, 1, bits)
    } else if low + result.width == this.width {
        this.meet(&Facts::new(this.width, result.pieces(false).map(|piece| unshifted(piece, low)), bits))
    } else {
        this.meet(&Facts::with_bits(this.width, bits))
    }
}

/// What is left of `this`, the operand on `side`.
pub(crate) fn binary_operand(op: BinaryOp, side: Side, result: &Facts, this: &Facts, other: &Facts) -> Facts {
    use {BinaryOp::*, Side::*};
    let width = this.width;
    let (r, o) = (result.bits, other.bits);
    let allowed = match (op, side, other.as_constant()) {
        (FloatEq | FloatLt | FloatLe, ..) => match result.as_constant() {
            Some(holds) => float::compared(op, side, holds == 1, this, other),
            None => return *this,
        },
        (_, Left, _) if op.is_float() => float::shaved(this, result, |part| float::binary(op, part, other)),
        (_, Right, _) if op.is_float() => float::shaved(this, result, |part| float::binary(op, other, part)),
        (And, _, Some(kept)) if kept == mask(width) >> 1 => {
            let top = i128::from(kept) + 1;
            Facts::within(width, result.pieces(false).flat_map(|(l, h)| [(l, h), (l + top, h + top)]))
        }
        _ if op.is_predicate() => match result.as_constant() {
            Some(holds) => return predicate_operand(op, side, holds == 1, this, other),
            None => return *this,
        },
        (Add, ..) => forward::binary(Sub, result, other),
        (Sub, Left, _) => forward::binary(Add, result, other),
        (Sub, Right, _) => forward::binary(Sub, other, result),
        (Xor, ..) => forward::binary(Xor, result, other),
        (And, ..) => {
            let bits = KnownBits { zeros: r.zeros & o.ones, ones: r.ones };
            Facts::new(width, [(result.bounds(false).0, mask(width).into())], bits)
        }
        (Or, ..) => {
            let bits = KnownBits { zeros: r.zeros, ones: r.ones & o.zeros };
            Facts::new(width, [(0, result.bounds(false).1)], bits)
        }
        (Mul, _, Some(1..)) => return scaled_operand(result, this, other.signed().0.into(), KnownBits::NONE),
        (Shl, Left, Some(count)) if count < width.into() => {
            return scaled_operand(result, this, 1 << count, r.map(|bits| bits >> count));
        }
        (LShr | AShr, Left, Some(count)) if count < width.into() => {
            let pieces = result.pieces(op == AShr).map(|piece| unshifted(piece, count as u8));
            Facts::new(width, pieces, r.map(|bits| bits << count))
        }
        (UDiv | SDiv, Left, _) => dividend(result, other, op == SDiv),
        (URem | SRem, Left, _) => {
            // A remainder is no further from 0 than its dividend, and on the same side.
            let ((least, greatest), limits) = (result.bounds(op == SRem), this.bounds(op == SRem));
            let bounds =
                (if least > 0 { least } else { limits.0 }, if greatest < 0 { greatest } else { limits.1 });
            Facts::new(width, [bounds], bits_kept_modulo(result, other))
        }
        (Concat, Left, _) => forward::extract(result, other.width, width),
        (Concat, Right, _) => forward::extract(result, 0, width),
        _ => return *this,
    };
    this.meet(&allowed)
}

fn predicate_operand(op: BinaryOp, side: Side, holds: bool, this: &Facts, other: &Facts) -> Facts {
    use BinaryOp::*;
    let (least, greatest) = signed_limits(this.width);
    let (least, greatest) = (i128::from(least), i128::from(greatest));
    let (low, high) = other.bounds(true);
    // The signed values that some value of the other operand lets fit, and those that every value does.
    let (may_fit, must_fit) = match (op, side) {
        (Eq, _) if holds => return this.meet(other),
        (Eq, _) => return other.as_constant().map_or(*this, |value| this.without(value)),
        (Ult | Ule | Slt | Sle, _) => {
            let signed = op.is_signed_order();
            let gap = i128::from(op.is_strict_order() == holds);
            let (low, high) = other.bounds(signed);
            let is_below = (side == Side::Left) == holds;
            return this.clipped(signed, if is_below { (-FAR, high - gap) } else { (low + gap, FAR) });
        }
        (AddOverflows, _) => ((least - high, greatest - low), (least - low, greatest - high)),
        (SubOverflows, Side::Left) => ((least + low, greatest + high), (least + high, greatest + low)),
        (SubOverflows, Side::Right) => ((low - greatest, high - least), (high - greatest, low - least)),
        (MulOverflows, _) if low > 0 => ((least / low, greatest / low), (least / high, greatest / high)),
        (MulOverflows, _) if high < 0 => ((greatest / high, least / high), (greatest / low, least / low)),
        (MulOverflows, _) => {
            let safe = greatest / high.max(-low).max(1);
            ((least, greatest), (-safe, safe))
        }
        (UMulOverflows, _) => {
            let ((low, high), all) = (other.bounds(false), i128::from(mask(this.width)));
            return this
                .clipped(false, if holds { (all / high.max(1) + 1, all) } else { (0, all / low.max(1)) });
        }
        _ => return *this,
    };
    if holds { this.outside(must_fit) } else { this.clipped(true, may_fit) }
}

fn squared_operand(overflows: &Facts, this: &Facts) -> Facts {
    let root = i128::from(signed_limits(this.width).1.isqrt());
    match overflows.as_constant() {
        Some(1) => this.outside((-root, root)),
        Some(_) => this.clipped(true, (-root, root)),
        None => *this,
    }
}

/// The values of `this` that have `bits`, and whose product with `factor` wraps into `result`.
fn scaled_operand(result: &Facts, this: &Facts, factor: i128, bits: KnownBits) -> Facts {
    const MOST_WRAPS: i128 = 2;
    let mut kept = Vec::new();
    for (low, high) in this.pieces(true) {
        let (p, q) = (low * factor, high * factor);
        let wraps = (p.min(q) >> result.width)..=(p.max(q) >> result.width);
        if wraps.end() - wraps.start() > MOST_WRAPS {
            kept.push((low, high));
            continue;
        }
        for base in wraps.map(|wrap| wrap << result.width) {
            for (l, h) in result.pieces(false) {
                let (l, h) = if factor > 0 { (base + l, base + h) } else { (-base - h, -base - l) };
                let size = factor.abs();
                kept.push((low.max(-(-l).div_euclid(size)), high.min(h.div_euclid(size))));
            }
        }
    }
    this.meet(&Facts::new(this.width, kept, bits))
}

fn dividend(quotient: &Facts, divisor: &Facts, signed: bool) -> Facts {
    let any = Facts::any(quotient.width);
    let (least, greatest) = divisor.bounds(signed);
    if least <= 0 {
        return any;
    }
    let (low, high) = quotient.bounds(signed);
    let furthest = |quotient: i128| (quotient + 1).saturating_mul(greatest) - 1;
    let low = if low > 0 { low.saturating_mul(least) } else { -furthest(-low) };
    let high = if high < 0 { high * least } else { furthest(high) };
    any.clipped(signed, (low, high))
}

/// The numbers that a right shift takes into an interval.
fn unshifted((low, high): Interval, count: u8) -> Interval {
    (low << count, (high << count) | i128::from(low_bits(count.into())))
}

impl Facts {
    /// The values that lie within bounds, under either reading.
    pub(crate) fn clipped(&self, signed: bool, (low, high): Interval) -> Self {
        Self::new(self.width, self.pieces(signed).map(|(l, h)| (l.max(low), h.min(high))), self.bits)
    }

    /// Drops a value, if it is at the end of a range.
    pub(crate) fn without(&self, value: u64) -> Self {
        let value = i128::from(value);
        let pieces =
            self.pieces(false).map(|(l, h)| (l + i128::from(l == value), h - i128::from(h == value)));
        Self::new(self.width, pieces, self.bits)
    }

    fn outside(&self, (low, high): Interval) -> Self {
        self.clipped(true, (-FAR, low - 1)).join(&self.clipped(true, (high + 1, FAR)))
    }
}
