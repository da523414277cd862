//! When the functions of `math.h` set `errno` (C17 7.12.1), as in glibc.

use pathfold_exec::Step;
use pathfold_smt::BinaryOp;
use pathfold_state::Word;

use super::errno::{EDOM, ERANGE};
use crate::Call;

/// The error that goes with a result.
pub(super) fn of(function: &str, arguments: &[f64], result: f64) -> Option<u64> {
    let may_vanish = ["exp", "exp2", "exp10", "pow", "ldexp", "scalbn", "scalbln", "erfc", "tgamma", "atan2"];
    let are_finite = arguments.iter().all(|argument| argument.is_finite());
    let is_exact_zero = arguments[0] == 0.0;
    match () {
        _ if function == "fma" || arguments.iter().any(|argument| argument.is_nan()) => None,
        _ if result.is_nan() => Some(EDOM),
        _ if are_finite && result.is_infinite() => Some(ERANGE),
        _ if are_finite && result == 0.0 && !is_exact_zero && may_vanish.contains(&function) => Some(ERANGE),
        _ => None,
    }
}

/// Where a function fails, its result is the same for a whole range of arguments. So the path goes on with one
/// of them for each such range, and only the other arguments are cut.
pub(super) fn failing_argument(call: &mut Call, function: &str, x: Word) -> Step<f64> {
    const BELOW_ONE: f64 = 1f64.next_down();
    const ABOVE_ONE: f64 = 1f64.next_up();
    const LEAST: f64 = f64::NEG_INFINITY;
    const MOST: f64 = f64::INFINITY;
    // Each range's ends, and then an argument that stands for it.
    let ranges: &[[f64; 3]] = match function {
        "log" | "log2" | "log10" => &[[LEAST, 0f64.next_down(), -1.0], [0.0; 3]],
        "log1p" => &[[LEAST, -ABOVE_ONE, -2.0], [-1.0; 3]],
        "acos" | "asin" => &[[LEAST, -ABOVE_ONE, -2.0], [ABOVE_ONE, MOST, 2.0]],
        "atanh" => &[[LEAST, -ABOVE_ONE, -2.0], [-1.0; 3], [1.0; 3], [ABOVE_ONE, MOST, 2.0]],
        "acosh" => &[[LEAST, BELOW_ONE, 0.0]],
        "exp" | "exp2" | "exp10" => &[[f64::MIN, -1100.0, -1100.0], [1100.0, f64::MAX, 1100.0]],
        _ => &[],
    };
    let at_most = |a, b| call.binary(BinaryOp::FloatLe, a, b);
    let word = |value: f64| Word::size(value.to_bits());
    let within = |&[low, high, _]: &[f64; 3]| call.and(at_most(word(low), x), at_most(x, word(high)));
    let cases: Vec<_> = ranges.iter().map(within).collect();
    let others = cases.iter().fold(Word::TRUE, |none, &case| call.and(none, call.not(case)));
    let sides: Vec<_> = std::iter::once(("in range", others))
        .chain(cases.into_iter().map(|it| ("out of range", it)))
        .collect();
    match call.variation(&sides)?.checked_sub(1) {
        Some(range) => Ok(ranges[range][2]),
        None => call.unsupported(&format!("{} of a value that depends on inputs", call.name)),
    }
}
