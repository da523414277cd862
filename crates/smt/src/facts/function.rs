//! Ranges of `sin`, `log`, `pow` and their kin, on a range of doubles of one sign.

use std::f64::consts::PI;

use super::Facts;
use super::float::between;
use crate::function::Function;
use crate::op::{BinaryOp, canonical_nan};

const INFINITY: f64 = f64::INFINITY;
/// A computed function is monotonic only up to its error, which is below 3 units in the last place.
const SLACK: u64 = 8;
/// Less than half a period, so that a sine turns at most once.
const SHORT: f64 = 3.0;

pub(super) fn of_one(function: Function, ends: [u64; 2]) -> Facts {
    use Function::*;
    let [near, far] = ends.map(f64::from_bits);
    let is_negative = near.is_sign_negative();
    let (low, high) = if is_negative { (far, near) } else { (near, far) };
    let (first, last) = match function {
        Lgamma | Tgamma => return Facts::any(64),
        Acos | Asin | Atanh => (-1.0, 1.0),
        Acosh => (1.0, INFINITY),
        Log | Log2 | Log10 => (0.0, INFINITY),
        Log1p => (-1.0, INFINITY),
        Sin | Cos | Tan => (f64::MIN, f64::MAX),
        _ => (-INFINITY, INFINITY),
    };
    let outside = nan_if(low < first || high > last);
    let (low, high) = (if low < first { first } else { low }, if high > last { last } else { high });
    if low > high {
        return outside;
    }
    let (least, greatest) = match function {
        Sin | Cos | Tanh | Erf => (-1.0, 1.0),
        Exp | Exp2 | Exp10 if is_negative => (0.0, 1.0),
        Exp | Exp2 | Exp10 | Cosh => (1.0, INFINITY),
        Expm1 => (-1.0, INFINITY),
        Tan => (f64::MIN, f64::MAX),
        _ => (-INFINITY, INFINITY),
    };
    let [rises, ends_rising] = [low, high]
        .map(|x| if function == Cos { Sin.apply(x).is_sign_negative() } else { Cos.apply(x) > 0.0 });
    let (p, q) = (function.apply(low), function.apply(high));
    let (is_periodic, turns) = (matches!(function, Sin | Cos | Tan), rises != ends_rising);
    let values = match () {
        _ if is_periodic && (high - low > SHORT || (turns && function == Tan)) => [least, greatest, p],
        _ if is_periodic && turns => [p, q, if rises { greatest } else { least }],
        _ => [p, q, q],
    };
    around(&values).meet(&between([least, greatest].map(f64::to_bits), 64)).join(&outside)
}

pub(super) fn of_two(function: BinaryOp, x: [u64; 2], y: [u64; 2]) -> Facts {
    use BinaryOp::*;
    let ([x_near, x_far], [y_near, y_far]) = (x.map(f64::from_bits), y.map(f64::from_bits));
    let corners = |sign: f64| {
        let pairs = [(x_near, y_near), (x_near, y_far), (x_far, y_near), (x_far, y_far)];
        around(&pairs.map(|(x, y)| function.apply_function(x.abs(), y).copysign(sign)))
    };
    let up_to = |size: f64, sign: f64| between([0.0, size].map(|it| it.copysign(sign).to_bits()), 64);
    let undefined = nan_if(x_far.is_infinite() || y_near == 0.0);
    match function {
        Pow if x_near.is_sign_negative() => {
            match (y_near == y_far).then(|| Fmod.apply_function(y_near.abs(), 2.0)) {
                Some(0.0) => corners(1.0),
                Some(1.0) => corners(-1.0),
                _ => corners(1.0).join(&corners(-1.0)).join(&nan_if(true)),
            }
        }
        Pow | Hypot => corners(1.0),
        Atan2 => up_to(PI, x_near),
        Fmod => up_to(x_far.abs().min(y_far.abs().next_down()), x_near).join(&undefined),
        _ => {
            let size = x_far.abs().min(y_far.abs());
            up_to(size, 1.0).join(&up_to(size, -1.0)).join(&undefined)
        }
    }
}

/// What it can give when an operand is a NaN.
pub(super) fn of_nan(function: BinaryOp) -> Facts {
    match function {
        BinaryOp::Pow => nan_if(true).join(&Facts::constant(1f64.to_bits(), 64)),
        BinaryOp::Hypot => nan_if(true).join(&Facts::constant(INFINITY.to_bits(), 64)),
        _ => nan_if(true),
    }
}

fn nan_if(may_be: bool) -> Facts {
    if may_be { Facts::constant(canonical_nan(64), 64) } else { Facts::empty(64) }
}

/// The doubles between some values, and a few more. An error never changes the sign.
fn around(values: &[f64]) -> Facts {
    let mut ends = [0; 8];
    for (index, end) in ends.iter_mut().enumerate() {
        let value = values[index / 2 % values.len()];
        let size = value.abs().to_bits();
        let size =
            if index % 2 == 0 { size.saturating_sub(SLACK) } else { (size + SLACK).min(INFINITY.to_bits()) };
        *end = f64::from_bits(size).copysign(value).to_bits();
    }
    between(ends, 64)
}
