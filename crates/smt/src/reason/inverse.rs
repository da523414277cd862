//! Guesses at an operand that gives a wanted result, for operators that ranges and bits can't undo.

use crate::facts::Side;
use crate::op::{BinaryOp, UnaryOp, decode_float, encode_float, mask, odd_inverse, sign_extend};

pub(super) fn unary_guesses(op: UnaryOp, from: u8, to: u8, goal: u64) -> impl Iterator<Item = u64> {
    let guess = match op {
        UnaryOp::SignedToFloat => Some(UnaryOp::FloatToSigned.apply(to, from, goal)),
        UnaryOp::UnsignedToFloat => Some(UnaryOp::FloatToUnsigned.apply(to, from, goal)),
        UnaryOp::FloatToSigned => Some(UnaryOp::SignedToFloat.apply(to, from, goal)),
        UnaryOp::FloatToUnsigned => Some(UnaryOp::UnsignedToFloat.apply(to, from, goal)),
        UnaryOp::FloatToFloat => Some(op.apply(to, from, goal)),
        UnaryOp::FloatSqrt => Some(BinaryOp::FloatMul.apply(to, goal, goal)),
        _ => None,
    };
    guess.into_iter()
}

/// `other` is the other operand. Where there is a choice, the guess is close to `near`.
pub(super) fn binary_guesses(
    op: BinaryOp,
    side: Side,
    width: u8,
    goal: u64,
    other: u64,
    near: u64,
) -> Vec<u64> {
    use {BinaryOp::*, Side::*};
    let apply = |op: BinaryOp, a, b| op.apply(width, a, b);
    let guesses = match (op, side) {
        (Mul, _) if other != 0 => {
            let twos = other.trailing_zeros();
            vec![apply(SDiv, goal, other), (goal >> twos).wrapping_mul(odd_inverse(other >> twos))]
        }
        (URem | SRem, Left) => {
            let multiple = near.wrapping_sub(apply(op, near, other));
            let steps = [0, other, other.wrapping_neg()];
            steps
                .into_iter()
                .map(|step| multiple.wrapping_add(step).wrapping_add(goal))
                .chain([goal])
                .collect()
        }
        (URem | SRem, Right) => {
            let magnitude = sign_extend(other, width).unsigned_abs();
            vec![other.wrapping_sub(goal), goal.wrapping_sub(other), magnitude + 1]
        }
        (UDiv | SDiv, Left) => vec![goal.wrapping_mul(other)],
        (UDiv | SDiv, Right) => vec![apply(op, other, goal), other.wrapping_add(1)],
        (Shl | LShr | AShr, Right) => (0..=width.into()).collect(),
        (FloatAdd, _) => with_neighbours(apply(FloatSub, goal, other)),
        (FloatSub, Left) => with_neighbours(apply(FloatAdd, goal, other)),
        (FloatSub, Right) => with_neighbours(apply(FloatSub, other, goal)),
        (FloatMul, _) => with_neighbours(apply(FloatDiv, goal, other)),
        (FloatDiv, Left) => with_neighbours(apply(FloatMul, goal, other)),
        (FloatDiv, Right) => with_neighbours(apply(FloatDiv, other, goal)),
        (FloatEq | FloatLt | FloatLe, _) => {
            let (value, step) = (decode_float(other, width), 1.0 + (near % 8) as f64);
            let around = [value + step, value - step, value * 2.0, value / 2.0];
            around.into_iter().map(|value| encode_float(value, width)).chain(with_neighbours(other)).collect()
        }
        _ => return Vec::new(),
    };
    guesses.into_iter().map(|guess| guess & mask(width)).collect()
}

fn with_neighbours(float: u64) -> Vec<u64> {
    vec![float, float.wrapping_add(1), float.wrapping_sub(1)]
}
