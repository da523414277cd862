//! Mathematics (C17 7.12), and the absolute values of integers.
//!
//! What is exact in IEEE 754 is a term, and works on inputs. The rest needs concrete arguments, and may differ
//! from the system's library in the last bit.

use pathfold_ir::{FloatKind, Scalar};
use pathfold_smt::{BinaryOp, UnaryOp};
use pathfold_wire::Kind;
use rustc_apfloat::ieee::X87DoubleExtended as Extended;
use rustc_apfloat::{Float, Round};

use super::errno::{EDOM, ERANGE};
use super::{Invocation, Model};
use crate::machine::{Machine, Step};
use crate::value::{Value, Word};

#[derive(Clone, Copy)]
enum Function {
    Exact(fn(&Machine, Word) -> Word),
    ExactOfTwo(fn(&Machine, Word, Word) -> Word),
    /// Gives a `long`.
    Integral(fn(&Machine, Word) -> Word),
    Concrete(fn(f64) -> f64),
    ConcreteOfTwo(fn(f64, f64) -> f64),
    Other(fn(&mut Machine, &Invocation, FloatKind) -> Step<Word>),
}

pub(super) fn model(name: &str) -> Option<Model> {
    Some(match name {
        "abs" => |machine, call| integer_magnitude(machine, call, Scalar::INT),
        "labs" | "llabs" | "imaxabs" => |machine, call| integer_magnitude(machine, call, Scalar::LONG),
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
        "sqrt" => Exact(|machine, x| machine.unary(UnaryOp::FloatSqrt, x, x.width())),
        "trunc" => Exact(truncated),
        "floor" => Exact(floor),
        "ceil" => Exact(|machine, x| negated(machine, floor(machine, negated(machine, x)))),
        "round" => Exact(rounded),
        "rint" | "nearbyint" => Exact(rounded_to_even),
        "lround" | "llround" => Integral(rounded),
        "lrint" | "llrint" => Integral(rounded_to_even),
        "copysign" => ExactOfTwo(with_sign),
        "fmin" => {
            ExactOfTwo(|machine, x, y| preferring(machine, x, y, machine.binary(BinaryOp::FloatLt, y, x)))
        }
        "fmax" => {
            ExactOfTwo(|machine, x, y| preferring(machine, x, y, machine.binary(BinaryOp::FloatLt, x, y)))
        }
        "pow" => Other(power),
        "frexp" => Other(split_exponent),
        "modf" => Other(split_fraction),
        "ldexp" | "scalbn" | "scalbln" => Other(scale),
        "fma" => Other(multiply_add),
        "nan" => Other(|_, _, kind| Ok(float(f64::NAN, Scalar::Float(kind).bits()))),
        "atan2" => ConcreteOfTwo(libm::atan2),
        "hypot" => ConcreteOfTwo(libm::hypot),
        "fmod" => ConcreteOfTwo(libm::fmod),
        "remainder" => ConcreteOfTwo(libm::remainder),
        "fdim" => ConcreteOfTwo(libm::fdim),
        _ => Concrete(transcendental(name)?),
    })
}

fn transcendental(name: &str) -> Option<fn(f64) -> f64> {
    macro_rules! by_name {
        ($($function:ident)*) => {
            match name {
                $(stringify!($function) => Some(libm::$function),)*
                _ => None,
            }
        };
    }
    by_name!(acos asin atan cos sin tan acosh asinh atanh cosh sinh tanh exp exp2 exp10 expm1 log log10 log1p log2 cbrt erf erfc lgamma tgamma)
}

fn evaluate(machine: &mut Machine, call: &Invocation) -> Step<Value> {
    let Some((function, kind)) = function(call.name) else { return super::not_modelled(machine, call) };
    let (ty, width) = (Scalar::Float(kind), Scalar::Float(kind).bits());
    let result = match function {
        Function::Other(function) => function(machine, call, kind)?,
        Function::Exact(function) => {
            let x = machine.integer_argument(call, 0, ty)?;
            if call.name.starts_with("sqrt") {
                machine.set_errno_if(machine.binary(BinaryOp::FloatLt, x, float(0.0, width)), EDOM)?;
            }
            function(machine, x)
        }
        Function::ExactOfTwo(function) => {
            let (x, y) = (machine.integer_argument(call, 0, ty)?, machine.integer_argument(call, 1, ty)?);
            function(machine, x, y)
        }
        Function::Integral(function) => {
            let x = machine.integer_argument(call, 0, ty)?;
            machine.unary(UnaryOp::FloatToSigned, function(machine, x), 64)
        }
        Function::Concrete(function) => concretely(machine, call, kind, |[x]| function(x))?,
        Function::ConcreteOfTwo(function) => concretely(machine, call, kind, |[x, y]| function(x, y))?,
    };
    Ok(result.into())
}

/// Computes in double precision, and sets `errno` if finite arguments give a result that is not.
fn concretely<const N: usize>(
    machine: &mut Machine,
    call: &Invocation,
    kind: FloatKind,
    function: impl FnOnce([f64; N]) -> f64,
) -> Step<Word> {
    let mut arguments = [0.0; N];
    for (index, argument) in arguments.iter_mut().enumerate() {
        let word = machine.integer_argument(call, index, Scalar::Float(kind))?;
        let Some(bits) = machine.unary(UnaryOp::FloatToFloat, word, 64).known() else {
            return machine.unsupported(&format!("{} of a value that depends on inputs", call.name));
        };
        *argument = f64::from_bits(bits);
    }
    let result = function(arguments);
    let result = if kind == FloatKind::Float { f64::from(result as f32) } else { result };
    if !result.is_finite() && arguments.iter().all(|argument| argument.is_finite()) {
        machine.set_errno(if result.is_nan() { EDOM } else { ERANGE })?;
    }
    Ok(float(result, Scalar::Float(kind).bits()))
}

/// Every NaN is the same one, whatever the processor.
fn float(value: f64, width: u8) -> Word {
    Word::new(UnaryOp::FloatToFloat.apply(64, width, value.to_bits()), width)
}

fn sign_bit(x: Word) -> Word {
    Word::new(1 << (x.width() - 1), x.width())
}

fn magnitude(machine: &Machine, x: Word) -> Word {
    machine.and(x, machine.not(sign_bit(x)))
}

fn negated(machine: &Machine, x: Word) -> Word {
    machine.binary(BinaryOp::Xor, x, sign_bit(x))
}

fn with_sign(machine: &Machine, x: Word, of: Word) -> Word {
    machine.or(magnitude(machine, x), machine.and(of, sign_bit(x)))
}

/// From here on, every float is an integer.
fn least_without_fraction(x: Word) -> Word {
    float(if x.width() == 32 { 2f64.powi(23) } else { 2f64.powi(52) }, x.width())
}

fn unless_integral(machine: &Machine, x: Word, rounded: Word) -> Word {
    let has_fraction = machine.binary(BinaryOp::FloatLt, magnitude(machine, x), least_without_fraction(x));
    machine.ite(has_fraction, with_sign(machine, rounded, x), x)
}

fn truncated(machine: &Machine, x: Word) -> Word {
    let integer = machine.unary(UnaryOp::FloatToSigned, x, 64);
    unless_integral(machine, x, machine.unary(UnaryOp::SignedToFloat, integer, x.width()))
}

fn floor(machine: &Machine, x: Word) -> Word {
    let whole = truncated(machine, x);
    let lower = machine.binary(BinaryOp::FloatSub, whole, float(1.0, x.width()));
    machine.ite(machine.binary(BinaryOp::FloatLt, x, whole), lower, whole)
}

fn rounded(machine: &Machine, x: Word) -> Word {
    let whole = truncated(machine, x);
    let fraction = magnitude(machine, machine.binary(BinaryOp::FloatSub, x, whole));
    let further = machine.binary(BinaryOp::FloatAdd, whole, with_sign(machine, float(1.0, x.width()), x));
    machine.ite(machine.binary(BinaryOp::FloatLe, float(0.5, x.width()), fraction), further, whole)
}

/// Adding a large number pushes the fraction out, with the processor's own rounding.
fn rounded_to_even(machine: &Machine, x: Word) -> Word {
    let sum = machine.binary(BinaryOp::FloatAdd, magnitude(machine, x), least_without_fraction(x));
    unless_integral(machine, x, machine.binary(BinaryOp::FloatSub, sum, least_without_fraction(x)))
}

/// `y` if it is better or `x` is a NaN.
fn preferring(machine: &Machine, x: Word, y: Word, is_better: Word) -> Word {
    machine.ite(machine.or(is_better, machine.not(machine.binary(BinaryOp::FloatEq, x, x))), y, x)
}

fn power(machine: &mut Machine, call: &Invocation, kind: FloatKind) -> Step<Word> {
    let ty = Scalar::Float(kind);
    let (x, y) = (machine.integer_argument(call, 0, ty)?, machine.integer_argument(call, 1, ty)?);
    if y == float(2.0, ty.bits()) {
        return Ok(machine.binary(BinaryOp::FloatMul, x, x));
    }
    concretely(machine, call, kind, |[x, y]| libm::pow(x, y))
}

fn split_exponent(machine: &mut Machine, call: &Invocation, kind: FloatKind) -> Step<Word> {
    let mut exponent = 0;
    let fraction = concretely(machine, call, kind, |[x]| {
        exponent = libm::frexp(x).1;
        libm::frexp(x).0
    })?;
    machine.store(call.argument(1), Scalar::INT, Word::new(exponent as u64, 32).into())?;
    Ok(fraction)
}

fn split_fraction(machine: &mut Machine, call: &Invocation, kind: FloatKind) -> Step<Word> {
    let x = machine.integer_argument(call, 0, Scalar::Float(kind))?;
    let whole = truncated(machine, x);
    machine.store(call.argument(1), Scalar::Float(kind), whole.into())?;
    let fraction = machine.binary(BinaryOp::FloatSub, x, whole);
    let is_whole = machine.binary(BinaryOp::FloatEq, x, whole);
    Ok(with_sign(machine, machine.ite(is_whole, float(0.0, x.width()), fraction), x))
}

fn scale(machine: &mut Machine, call: &Invocation, kind: FloatKind) -> Step<Word> {
    let exponent = machine.known_argument(call, 1, "an exponent")?;
    concretely(machine, call, kind, |[x]| libm::scalbn(x, exponent))
}

fn multiply_add(machine: &mut Machine, call: &Invocation, kind: FloatKind) -> Step<Word> {
    concretely(machine, call, kind, |[x, y, z]| match kind {
        FloatKind::Float => libm::fmaf(x as f32, y as f32, z as f32).into(),
        _ => libm::fma(x, y, z),
    })
}

fn of_long_double(machine: &mut Machine, call: &Invocation) -> Step<Value> {
    let x = machine.converted_argument(call, 0, Scalar::Float(FloatKind::LongDouble))?;
    let x = machine.long_double(x)?;
    let result = match call.name {
        "sqrtl" => square_root(x),
        "fabsl" => x.abs(),
        "floorl" => x.round_to_integral(Round::TowardNegative).value,
        "ceill" => x.round_to_integral(Round::TowardPositive).value,
        "truncl" => x.round_to_integral(Round::TowardZero).value,
        "roundl" => x.round_to_integral(Round::NearestTiesToAway).value,
        _ => x.round_to_integral(Round::NearestTiesToEven).value,
    };
    Ok(machine.long_double_value(result))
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

fn integer_magnitude(machine: &mut Machine, call: &Invocation, ty: Scalar) -> Step<Value> {
    let x = machine.integer_argument(call, 0, ty)?;
    if machine.checks(Kind::SignedOverflow) {
        machine.check(Kind::SignedOverflow, machine.eq(x, sign_bit(x)), |machine, example| {
            format!(
                "{} of {} overflows: the result would not fit its type",
                call.name,
                example.signed(machine, x)
            )
        })?;
    }
    let is_negative = machine.binary(BinaryOp::Slt, x, Word::new(0, ty.bits()));
    Ok(machine.ite(is_negative, machine.unary(UnaryOp::Neg, x, ty.bits()), x).into())
}
