//! Mathematics (C17 7.12), and the absolute values of integers.
//!
//! Nearly all are terms, and work on inputs. What IEEE 754 does not define exactly may differ from the system's
//! library in the last bit.

use pathfold_exec::Step;
use pathfold_ir::{FloatKind, Scalar};
use pathfold_smt::{self as smt, BinaryOp, UnaryOp};
use pathfold_state::{Value, Word};
use pathfold_wire::Kind;
use rustc_apfloat::ieee::X87DoubleExtended as Extended;
use rustc_apfloat::{Float, Round};

use super::errno::EDOM;
use super::{Model, math_errors};
use crate::Call;

#[derive(Clone, Copy)]
enum Function {
    Exact(fn(&Call, Word) -> Word),
    ExactOfTwo(fn(&Call, Word, Word) -> Word),
    /// Gives a `long`.
    Integral(fn(&Call, Word) -> Word),
    Inexact(smt::Function),
    InexactOfTwo(BinaryOp),
    Other(fn(&mut Call, FloatKind) -> Step<Word>),
}

pub(super) fn model(name: &str) -> Option<Model> {
    Some(match name {
        "abs" => |call| integer_magnitude(call, Scalar::INT),
        "labs" | "llabs" | "imaxabs" => |call| integer_magnitude(call, Scalar::LONG),
        "sqrtl" | "fabsl" | "floorl" | "ceill" | "truncl" | "roundl" | "rintl" => of_long_double,
        _ => return function(name).map(|_| evaluate as Model),
    })
}

/// With the type that it works on.
fn function(name: &str) -> Option<(Function, FloatKind)> {
    let single = || Some((of_double(name.strip_suffix('f')?)?, FloatKind::Float));
    of_double(name).map(|function| (function, FloatKind::Double)).or_else(single)
}

fn of_double(name: &str) -> Option<Function> {
    use Function::*;
    Some(match name {
        "fabs" => Exact(magnitude),
        "sqrt" => Exact(|call, x| call.unary(UnaryOp::FloatSqrt, x, x.width())),
        "trunc" => Exact(truncated),
        "floor" => Exact(floor),
        "ceil" => Exact(|call, x| negated(call, floor(call, negated(call, x)))),
        "round" => Exact(rounded),
        "rint" | "nearbyint" => Exact(rounded_to_even),
        "lround" | "llround" => Integral(rounded),
        "lrint" | "llrint" => Integral(rounded_to_even),
        "copysign" => ExactOfTwo(with_sign),
        "fmin" => ExactOfTwo(|call, x, y| preferring(call, x, y, call.binary(BinaryOp::FloatLt, y, x))),
        "fmax" => ExactOfTwo(|call, x, y| preferring(call, x, y, call.binary(BinaryOp::FloatLt, x, y))),
        "pow" => Other(power),
        "frexp" => Other(split_exponent),
        "modf" => Other(split_fraction),
        "ldexp" | "scalbn" | "scalbln" => Other(scale),
        "fma" => Other(multiply_add),
        "nan" => Other(|_, kind| Ok(float(f64::NAN, Scalar::Float(kind).bits()))),
        "fdim" => Other(positive_difference),
        _ => match BinaryOp::FUNCTIONS.iter().find(|function| function.1 == name) {
            Some(&(function, _)) => InexactOfTwo(function),
            None => Inexact(*smt::Function::ALL.iter().find(|function| function.name() == name)?),
        },
    })
}

fn evaluate(call: &mut Call) -> Step<Value> {
    let Some((function, kind)) = function(call.name) else { return super::not_modelled(call) };
    let (ty, width) = (Scalar::Float(kind), Scalar::Float(kind).bits());
    let result = match function {
        Function::Other(function) => function(call, kind)?,
        Function::Exact(function) => {
            let x = call.integer_argument(0, ty)?;
            if call.name.starts_with("sqrt") {
                call.set_errno_if(call.binary(BinaryOp::FloatLt, x, float(0.0, width)), EDOM)?;
            }
            function(call, x)
        }
        Function::ExactOfTwo(function) => {
            let (x, y) = (call.integer_argument(0, ty)?, call.integer_argument(1, ty)?);
            function(call, x, y)
        }
        Function::Integral(function) => {
            let x = call.integer_argument(0, ty)?;
            call.unary(UnaryOp::FloatToSigned, function(call, x), 64)
        }
        Function::Inexact(function) => {
            in_doubles(call, kind, 1, &|call, it| Ok(call.unary(UnaryOp::Function(function), it[0], 64)))?
        }
        Function::InexactOfTwo(function) => of_two(call, kind, function)?,
    };
    if !call.name.starts_with("sqrt") && !matches!(function, Function::Integral(_)) {
        call.note_other_nan(result.into(), ty)?;
    }
    Ok(result.into())
}

type Computation<'a> = &'a dyn Fn(&mut Call, &[Word]) -> Step<Word>;

/// Computes from so many arguments in double precision, and sets `errno` as glibc does.
fn in_doubles(call: &mut Call, kind: FloatKind, count: usize, compute: Computation) -> Step<Word> {
    let (ty, mut arguments) = (Scalar::Float(kind), [Word::FALSE; 3]);
    for (index, argument) in arguments[..count].iter_mut().enumerate() {
        let word = call.integer_argument(index, ty)?;
        *argument = converted(call, word, 64);
    }
    let result = compute(call, &arguments[..count])?;
    let result = converted(call, result, ty.bits());
    math_errors::set(call, plain(call, kind), &arguments[..count], result)?;
    Ok(result)
}

fn converted(call: &Call, x: Word, width: u8) -> Word {
    if x.width() == width { x } else { call.unary(UnaryOp::FloatToFloat, x, width) }
}

fn of_two(call: &mut Call, kind: FloatKind, function: BinaryOp) -> Step<Word> {
    in_doubles(call, kind, 2, &|call, it| Ok(call.binary(function, it[0], it[1])))
}

/// For what has no term.
fn concretely(
    call: &mut Call,
    kind: FloatKind,
    count: usize,
    function: &dyn Fn(&[f64]) -> f64,
) -> Step<Word> {
    in_doubles(call, kind, count, &|call, arguments| match arguments
        .iter()
        .map(|word| word.known().map(f64::from_bits))
        .collect::<Option<Vec<_>>>()
    {
        Some(arguments) => Ok(float(function(&arguments), 64)),
        None => call.unsupported(&format!("{} of a value that depends on inputs", call.name)),
    })
}

/// The function's name in its version for `double`.
fn plain<'p>(call: &Call<'_, 'p>, kind: FloatKind) -> &'p str {
    &call.name[..call.name.len() - usize::from(kind == FloatKind::Float)]
}

/// Every NaN is the same one, whatever the processor.
pub(super) fn float(value: f64, width: u8) -> Word {
    Word::new(UnaryOp::FloatToFloat.apply(64, width, value.to_bits()), width)
}

fn sign_bit(x: Word) -> Word {
    Word::new(1 << (x.width() - 1), x.width())
}

pub(super) fn magnitude(call: &Call, x: Word) -> Word {
    call.and(x, call.not(sign_bit(x)))
}

fn negated(call: &Call, x: Word) -> Word {
    call.binary(BinaryOp::Xor, x, sign_bit(x))
}

fn with_sign(call: &Call, x: Word, of: Word) -> Word {
    call.or(magnitude(call, x), call.and(of, sign_bit(x)))
}

/// From here on, every float is an integer.
fn least_without_fraction(x: Word) -> Word {
    float(if x.width() == 32 { 2f64.powi(23) } else { 2f64.powi(52) }, x.width())
}

fn unless_integral(call: &Call, x: Word, rounded: Word) -> Word {
    let has_fraction = call.binary(BinaryOp::FloatLt, magnitude(call, x), least_without_fraction(x));
    call.ite(has_fraction, with_sign(call, rounded, x), x)
}

fn truncated(call: &Call, x: Word) -> Word {
    let integer = call.unary(UnaryOp::FloatToSigned, x, 64);
    unless_integral(call, x, call.unary(UnaryOp::SignedToFloat, integer, x.width()))
}

fn floor(call: &Call, x: Word) -> Word {
    let whole = truncated(call, x);
    let lower = call.binary(BinaryOp::FloatSub, whole, float(1.0, x.width()));
    call.ite(call.binary(BinaryOp::FloatLt, x, whole), lower, whole)
}

fn rounded(call: &Call, x: Word) -> Word {
    let whole = truncated(call, x);
    let fraction = magnitude(call, call.binary(BinaryOp::FloatSub, x, whole));
    let further = call.binary(BinaryOp::FloatAdd, whole, with_sign(call, float(1.0, x.width()), x));
    call.ite(call.binary(BinaryOp::FloatLe, float(0.5, x.width()), fraction), further, whole)
}

/// Adding a large number pushes the fraction out, with the processor's own rounding.
fn rounded_to_even(call: &Call, x: Word) -> Word {
    let sum = call.binary(BinaryOp::FloatAdd, magnitude(call, x), least_without_fraction(x));
    unless_integral(call, x, call.binary(BinaryOp::FloatSub, sum, least_without_fraction(x)))
}

/// `y` if it is better or `x` is a NaN.
fn preferring(call: &Call, x: Word, y: Word, is_better: Word) -> Word {
    call.ite(call.or(is_better, call.not(call.binary(BinaryOp::FloatEq, x, x))), y, x)
}

fn power(call: &mut Call, kind: FloatKind) -> Step<Word> {
    let ty = Scalar::Float(kind);
    let (x, y) = (call.integer_argument(0, ty)?, call.integer_argument(1, ty)?);
    if y != float(2.0, ty.bits()) {
        return of_two(call, kind, BinaryOp::Pow);
    }
    let square = call.binary(BinaryOp::FloatMul, x, x);
    math_errors::set(call, "pow", &[x], square)?;
    Ok(square)
}

fn positive_difference(call: &mut Call, kind: FloatKind) -> Step<Word> {
    in_doubles(call, kind, 2, &|call, it| {
        let difference = call.binary(BinaryOp::FloatSub, it[0], it[1]);
        Ok(call.ite(call.binary(BinaryOp::FloatLe, it[0], it[1]), float(0.0, 64), difference))
    })
}

fn split_exponent(call: &mut Call, kind: FloatKind) -> Step<Word> {
    let exponent = std::cell::Cell::new(0);
    let fraction = concretely(call, kind, 1, &|it| {
        exponent.set(libm::frexp(it[0]).1);
        libm::frexp(it[0]).0
    })?;
    call.store(call.argument(1), Scalar::INT, Word::new(exponent.get() as u64, 32).into())?;
    Ok(fraction)
}

fn split_fraction(call: &mut Call, kind: FloatKind) -> Step<Word> {
    let x = call.integer_argument(0, Scalar::Float(kind))?;
    let whole = truncated(call, x);
    call.store(call.argument(1), Scalar::Float(kind), whole.into())?;
    let fraction = call.binary(BinaryOp::FloatSub, x, whole);
    let is_whole = call.binary(BinaryOp::FloatEq, x, whole);
    Ok(with_sign(call, call.ite(is_whole, float(0.0, x.width()), fraction), x))
}

fn scale(call: &mut Call, kind: FloatKind) -> Step<Word> {
    let exponent = call.known_argument(1, "an exponent")?;
    concretely(call, kind, 1, &|it| libm::scalbn(it[0], exponent))
}

fn multiply_add(call: &mut Call, kind: FloatKind) -> Step<Word> {
    concretely(call, kind, 3, &|it| match kind {
        FloatKind::Float => libm::fmaf(it[0] as f32, it[1] as f32, it[2] as f32).into(),
        _ => libm::fma(it[0], it[1], it[2]),
    })
}

fn of_long_double(call: &mut Call) -> Step<Value> {
    let x = call.converted_argument(0, Scalar::Float(FloatKind::LongDouble))?;
    let x = call.long_double(x)?;
    call.set_errno_if(Word::truth(call.name == "sqrtl" && x < Extended::ZERO), EDOM)?;
    let result = match call.name {
        "sqrtl" => square_root(x),
        "fabsl" => x.abs(),
        "floorl" => x.round_to_integral(Round::TowardNegative).value,
        "ceill" => x.round_to_integral(Round::TowardPositive).value,
        "truncl" => x.round_to_integral(Round::TowardZero).value,
        "roundl" => x.round_to_integral(Round::NearestTiesToAway).value,
        _ => x.round_to_integral(Round::NearestTiesToEven).value,
    };
    Ok(call.long_double_value(result))
}

/// The root of an integer of 127 or 128 bits has just the 64 that are needed.
fn square_root(x: Extended) -> Extended {
    if !x.is_finite_non_zero() || x.is_negative() {
        return if x < Extended::ZERO { Extended::NAN } else { x };
    }
    let shift = (127 - x.ilogb()) & !1;
    let square = x.scalbn(shift).to_u128(128).value;
    let root = square.isqrt();
    Extended::from_u128(root + u128::from(square - root * root > root)).value.scalbn(-shift / 2)
}

fn integer_magnitude(call: &mut Call, ty: Scalar) -> Step<Value> {
    let x = call.integer_argument(0, ty)?;
    if call.checks(Kind::SignedOverflow) {
        let name = call.name;
        call.check(Kind::SignedOverflow, call.eq(x, sign_bit(x)), |path, example| {
            format!("{name} of {} overflows: the result would not fit its type", example.signed(path, x))
        })?;
    }
    let is_negative = call.binary(BinaryOp::Slt, x, Word::new(0, ty.bits()));
    Ok(call.ite(is_negative, call.unary(UnaryOp::Neg, x, ty.bits()), x).into())
}
