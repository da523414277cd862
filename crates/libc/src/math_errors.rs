//! When the functions of `math.h` set `errno` (C17 7.12.1), as in glibc.

use pathfold_exec::Step;
use pathfold_smt::BinaryOp;
use pathfold_state::Word;

use super::errno::{EDOM, ERANGE};
use super::math::{float, magnitude};
use crate::Call;

const MAY_VANISH: [&str; 10] =
    ["exp", "exp2", "exp10", "pow", "ldexp", "scalbn", "scalbln", "erfc", "tgamma", "atan2"];

/// Sets the error that goes with a result.
pub(super) fn set(call: &mut Call, function: &str, arguments: &[Word], result: Word) -> Step {
    if function == "fma" {
        return Ok(());
    }
    let is_number = |x| call.binary(BinaryOp::FloatEq, x, x);
    let is_finite = |x| call.binary(BinaryOp::FloatLt, magnitude(call, x), float(f64::INFINITY, x.width()));
    let is_zero = |x: Word| call.binary(BinaryOp::FloatEq, x, float(0.0, x.width()));
    let all =
        |test: &dyn Fn(Word) -> Word| arguments.iter().fold(Word::TRUE, |all, &x| call.and(all, test(x)));
    let is_undefined = call.and(all(&is_number), call.not(is_number(result)));
    let mut is_lost = call.and(is_number(result), call.not(is_finite(result)));
    if MAY_VANISH.contains(&function) {
        is_lost = call.or(is_lost, call.and(is_zero(result), call.not(is_zero(arguments[0]))));
    }
    let is_out_of_range = call.and(all(&is_finite), is_lost);
    call.set_errno_if(is_undefined, EDOM)?;
    call.set_errno_if(is_out_of_range, ERANGE)
}
