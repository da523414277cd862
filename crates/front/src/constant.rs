//! Operations on constants, given as their bits.

use std::cmp::Ordering;

use pathfold_ir::{Arithmetic, Comparison, Scalar, Unary};

use crate::float;
use crate::tree::{Expr, Kind};

#[derive(Clone, Copy)]
pub(crate) struct Folded {
    pub(crate) bits: u128,
    /// False after an overflow. Such an operation in a function is left for the engine to report.
    pub(crate) is_defined: bool,
}

/// Computes an operation with a result of type `ty`, if `known` gives the values of its operands.
pub(crate) fn fold<'a>(
    kind: Kind<'a>,
    ty: Scalar,
    known: impl Fn(Expr<'a>) -> Option<u128>,
) -> Option<Folded> {
    match kind {
        Kind::Convert(operand) => convert(known(operand)?, operand.ty.scalar()?, ty),
        Kind::Unary(op, operand) => Some(unary(op, ty, known(operand)?)),
        Kind::Arithmetic(op, left, right) => arithmetic(op, ty, known(left)?, known(right)?),
        Kind::Shift { is_leftward, value, count } => {
            shift(is_leftward, ty, known(value)?, extend(known(count)?, count.ty.scalar()?))
        }
        Kind::Compare(op, left, right) => {
            Some(exact(compare(op, left.ty.scalar()?, known(left)?, known(right)?).into()))
        }
        _ => None,
    }
}

/// The same for an operator on integers of 128 bits.
pub(crate) fn fold_wide(operator: &str, is_signed: bool, left: u128, right: u128) -> Option<Folded> {
    let (a, b, count) = (left as i128, right as i128, u32::try_from(right).ok().filter(|&count| count < 128));
    let order = if is_signed { a.cmp(&b) } else { left.cmp(&right) };
    let (value, overflows) = match operator {
        "+" => a.overflowing_add(b),
        "-" => a.overflowing_sub(b),
        "*" => a.overflowing_mul(b),
        "/" if is_signed => (a.checked_div(b)?, false),
        "%" if is_signed => (a.checked_rem(b)?, false),
        ">>" if is_signed => (a >> count?, false),
        "/" => return left.checked_div(right).map(exact),
        "%" => return left.checked_rem(right).map(exact),
        ">>" => return Some(exact(left >> count?)),
        "<<" => (a << count?, a < 0 || a > i128::MAX >> count?),
        "&" => (a & b, false),
        "|" => (a | b, false),
        "^" => (a ^ b, false),
        _ => return Some(exact(holds(comparison(operator)?, Some(order)).into())),
    };
    Some(Folded { bits: value as u128, is_defined: !(is_signed && overflows) })
}

/// The number that the bits of an integer or a pointer stand for.
pub(crate) fn extend(bits: u128, ty: Scalar) -> i128 {
    let unused = 128 - u32::from(ty.bits());
    if ty.is_signed() { (bits as i128) << unused >> unused } else { bits as i128 }
}

pub(crate) fn truncate(value: i128, ty: Scalar) -> u128 {
    value as u128 & (u128::MAX >> (128 - u32::from(ty.bits())))
}

pub(crate) fn fits(value: i128, ty: Scalar) -> bool {
    extend(truncate(value, ty), ty) == value
}

fn exact(bits: u128) -> Folded {
    Folded { bits, is_defined: true }
}

fn wrapped(value: i128, ty: Scalar) -> Folded {
    Folded { bits: truncate(value, ty), is_defined: !ty.is_signed() || fits(value, ty) }
}

fn convert(bits: u128, from: Scalar, to: Scalar) -> Option<Folded> {
    Some(match (from, to) {
        (Scalar::Float(from), Scalar::Float(to)) => exact(float::convert(bits, from, to)),
        (Scalar::Float(from), _) => {
            let value = float::to_integer(bits, from)?;
            Folded { bits: truncate(value, to), is_defined: fits(value, to) }
        }
        (_, Scalar::Float(to)) => exact(float::from_integer(extend(bits, from), to)),
        _ => exact(truncate(extend(bits, from), to)),
    })
}

fn unary(op: Unary, ty: Scalar, bits: u128) -> Folded {
    match (op, ty) {
        (_, Scalar::Float(kind)) => exact(float::negate(bits, kind)),
        (Unary::Negate, _) => wrapped(-extend(bits, ty), ty),
        (Unary::Complement, _) => wrapped(!extend(bits, ty), ty),
    }
}

fn arithmetic(op: Arithmetic, ty: Scalar, left: u128, right: u128) -> Option<Folded> {
    if let Scalar::Float(kind) = ty {
        return float::arithmetic(op, kind, left, right).map(exact);
    }
    let (left, right) = (extend(left, ty), extend(right, ty));
    let value = match op {
        Arithmetic::Add => left + right,
        Arithmetic::Subtract => left - right,
        Arithmetic::Multiply => left.wrapping_mul(right),
        Arithmetic::Divide => left.checked_div(right)?,
        Arithmetic::Remainder => {
            let is_defined = fits(left.checked_div(right)?, ty);
            return Some(Folded { bits: truncate(left % right, ty), is_defined });
        }
        Arithmetic::And => left & right,
        Arithmetic::Or => left | right,
        Arithmetic::Xor => left ^ right,
    };
    Some(wrapped(value, ty))
}

fn shift(is_leftward: bool, ty: Scalar, bits: u128, count: i128) -> Option<Folded> {
    if !(0..ty.bits().into()).contains(&count) {
        return None;
    }
    let value = extend(bits, ty);
    let result = wrapped(if is_leftward { value << count } else { value >> count }, ty);
    Some(Folded { is_defined: result.is_defined && !(is_leftward && value < 0), ..result })
}

fn compare(op: Comparison, ty: Scalar, left: u128, right: u128) -> bool {
    let order = match ty {
        Scalar::Float(kind) => float::compare(kind, left, right),
        _ => Some(extend(left, ty).cmp(&extend(right, ty))),
    };
    holds(op, order)
}

fn holds(op: Comparison, order: Option<Ordering>) -> bool {
    match op {
        Comparison::Equal => order.is_some_and(Ordering::is_eq),
        Comparison::NotEqual => order.is_none_or(Ordering::is_ne),
        Comparison::Less => order.is_some_and(Ordering::is_lt),
        Comparison::LessOrEqual => order.is_some_and(Ordering::is_le),
        Comparison::Greater => order.is_some_and(Ordering::is_gt),
        Comparison::GreaterOrEqual => order.is_some_and(Ordering::is_ge),
    }
}

pub(crate) fn comparison(operator: &str) -> Option<Comparison> {
    Some(match operator {
        "==" => Comparison::Equal,
        "!=" => Comparison::NotEqual,
        "<" => Comparison::Less,
        "<=" => Comparison::LessOrEqual,
        ">" => Comparison::Greater,
        ">=" => Comparison::GreaterOrEqual,
        _ => return None,
    })
}
