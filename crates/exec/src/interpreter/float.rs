//! Floating point. `float` and `double` are bit patterns that may be symbolic; `long double` is concrete.

use pathfold_ir::{Arithmetic, Comparison, FloatKind, Operand, Scalar};
use pathfold_smt::{BinaryOp, UnaryOp, sign_extend};
use pathfold_state::{Compound, Shadowed, Value, Word};
use pathfold_wire::Kind;
use rustc_apfloat::ieee::{Double, Single, X87DoubleExtended as Extended};
use rustc_apfloat::{Float, FloatConvert, Status, StatusAnd};

use super::quick::holds;
use crate::{Machine, Step};

const DOUBLE: Scalar = Scalar::Float(FloatKind::Double);
const LONG_DOUBLE: Scalar = Scalar::Float(FloatKind::LongDouble);
const SYMBOLIC_LONG_DOUBLE: &str = "a long double that depends on inputs";

impl Machine<'_, '_> {
    pub(super) fn negate_float(&mut self, kind: FloatKind, operand: Operand) -> Step<Value> {
        if kind == FloatKind::LongDouble {
            let value = self.long_double_operand(operand)?;
            return Ok(self.long_double_value(-value));
        }
        let value = self.use_operand(operand, Scalar::Float(kind))?;
        Ok(self.binary(BinaryOp::Xor, value, Word::new(1 << (value.width() - 1), value.width())).into())
    }

    pub(super) fn float_arithmetic(
        &mut self,
        op: Arithmetic,
        kind: FloatKind,
        left: Operand,
        right: Operand,
    ) -> Step<Value> {
        if kind == FloatKind::LongDouble {
            let (left, right) = (self.long_double_operand(left)?, self.long_double_operand(right)?);
            let result = match op {
                Arithmetic::Add => left + right,
                Arithmetic::Subtract => left - right,
                Arithmetic::Multiply => left * right,
                _ => left / right,
            };
            return Ok(self.long_double_value(result.value));
        }
        let ty = Scalar::Float(kind);
        let (left, right) = (self.use_operand(left, ty)?, self.use_operand(right, ty)?);
        let op = match op {
            Arithmetic::Add => BinaryOp::FloatAdd,
            Arithmetic::Subtract => BinaryOp::FloatSub,
            Arithmetic::Multiply => BinaryOp::FloatMul,
            _ => BinaryOp::FloatDiv,
        };
        Ok(self.binary(op, left, right).into())
    }

    pub(super) fn compare_floats(
        &mut self,
        comparison: Comparison,
        kind: FloatKind,
        left: Operand,
        right: Operand,
    ) -> Step<Word> {
        if kind == FloatKind::LongDouble {
            let order = self.long_double_operand(left)?.partial_cmp(&self.long_double_operand(right)?);
            return Ok(Word::truth(
                order.map_or(comparison == Comparison::NotEqual, |it| holds(comparison, it)),
            ));
        }
        let ty = Scalar::Float(kind);
        let (left, right) = (self.use_operand(left, ty)?, self.use_operand(right, ty)?);
        Ok(match comparison {
            Comparison::Equal => self.binary(BinaryOp::FloatEq, left, right),
            Comparison::NotEqual => self.not(self.binary(BinaryOp::FloatEq, left, right)),
            Comparison::Less => self.binary(BinaryOp::FloatLt, left, right),
            Comparison::LessOrEqual => self.binary(BinaryOp::FloatLe, left, right),
            Comparison::Greater => self.binary(BinaryOp::FloatLt, right, left),
            Comparison::GreaterOrEqual => self.binary(BinaryOp::FloatLe, right, left),
        })
    }

    pub(super) fn convert_float(&mut self, value: Value, from: Scalar, to: Scalar) -> Step<Value> {
        if from == to || value == Value::Unset {
            return Ok(value);
        }
        if from == LONG_DOUBLE {
            let value = self.long_double(value)?;
            let result = from_long_double(value, to);
            let is_invalid = !matches!(to, Scalar::Float(_)) && result.status.contains(Status::INVALID_OP);
            let nearest = from_long_double(value, DOUBLE).value;
            self.check_conversion(Word::truth(is_invalid), nearest, to)?;
            return Ok(result.value.into());
        }
        // What is uninitialised on some inputs stays so on those, or merging would move the fault to this place.
        let Shadowed { bits: word, unset } =
            match self.as_number(value, from.bits()).filter(|_| to != LONG_DOUBLE) {
                Some(number) => number,
                None => Shadowed::initialised(self.use_value(value, from.bits())?),
            };
        let is_set = self.is(unset, 0);
        if let (Scalar::Float(_), Scalar::Int { .. }) = (from, to) {
            self.check_conversion(self.and(is_set, self.not(self.fits_integer(word, to))), word, to)?;
        }
        let op = match (from, to) {
            (_, LONG_DOUBLE) => {
                let Some(bits) = word.known() else { return self.unsupported(SYMBOLIC_LONG_DOUBLE) };
                return Ok(self.long_double_value(to_long_double(bits, from)));
            }
            (Scalar::Float(_), Scalar::Float(_)) => UnaryOp::FloatToFloat,
            (Scalar::Float(_), _) if to.is_signed() => UnaryOp::FloatToSigned,
            (Scalar::Float(_), _) => UnaryOp::FloatToUnsigned,
            _ if from.is_signed() => UnaryOp::SignedToFloat,
            _ => UnaryOp::UnsignedToFloat,
        };
        let unset = self.ite(is_set, Word::new(0, to.bits()), Word::new(u64::MAX, to.bits()));
        Ok(self.shadowed_value(Shadowed { bits: self.unary(op, word, to.bits()), unset }))
    }

    /// Whether the whole part of a float is a value of the integer type (C17 6.3.1.4). That of a NaN is not.
    fn fits_integer(&self, value: Word, to: Scalar) -> Word {
        let constant = |number: f64| match value.width() {
            32 => Word::new((number as f32).to_bits().into(), 32),
            _ => Word::size(number.to_bits()),
        };
        let (least, most) = limits(to);
        let (least, too_small) = (constant(least as f64), constant((least - 1) as f64));
        // Where floats are far apart, the least value is also the nearest to the one below it.
        let op = if least == too_small { BinaryOp::FloatLe } else { BinaryOp::FloatLt };
        let is_small_enough = self.binary(BinaryOp::FloatLt, value, constant((most + 1) as f64));
        self.and(self.binary(op, too_small, value), is_small_enough)
    }

    /// With the check switched off, the result is the nearest value of the type.
    fn check_conversion(&mut self, fault: Word, value: Word, to: Scalar) -> Step {
        if fault == Word::FALSE || !self.checks(Kind::InvalidConversion) {
            return Ok(());
        }
        self.check(Kind::InvalidConversion, fault, |path, example| {
            let (bits, text) = (example.get(path, value), path.excerpt());
            let number =
                if value.width() == 32 { f32::from_bits(bits as u32).into() } else { f64::from_bits(bits) };
            let (least, most) = limits(to);
            match number {
                _ if path.is_in_wide_operation() => format!("`{text}` does not fit in 128 bits"),
                _ if number.is_nan() => {
                    format!("`{text}` turns NaN (not a number) into an integer, which can't hold it")
                }
                _ => format!("`{text}` turns {number:?} into an integer that only holds {least} to {most}"),
            }
        })
    }

    fn long_double_operand(&mut self, operand: Operand) -> Step<Extended> {
        let value = self.operand(operand);
        self.long_double(value)
    }

    pub fn long_double(&mut self, value: Value) -> Step<Extended> {
        match value {
            Value::Known(bits) => return Ok(Extended::from_bits(bits.into())),
            Value::Compound(id) if let Compound::LongDouble(bits) = self.compound(id) => {
                return Ok(Extended::from_bits(bits));
            }
            Value::Unset => _ = self.use_value(value, 64)?,
            _ => {}
        }
        self.unsupported(SYMBOLIC_LONG_DOUBLE)
    }

    pub fn long_double_value(&self, value: Extended) -> Value {
        self.compound_value(Compound::LongDouble(value.to_bits()))
    }
}

fn to_long_double(bits: u64, from: Scalar) -> Extended {
    let converted = match from {
        Scalar::Float(FloatKind::Float) => Single::from_bits(bits.into()).convert(&mut false),
        Scalar::Float(_) => Double::from_bits(bits.into()).convert(&mut false),
        _ if from.is_signed() => Extended::from_i128(sign_extend(bits, from.bits()).into()),
        _ => Extended::from_u128(bits.into()),
    };
    converted.value
}

fn limits(integer: Scalar) -> (i128, i128) {
    let count = 1 << integer.bits();
    if integer.is_signed() { (-count / 2, count / 2 - 1) } else { (0, count - 1) }
}

fn from_long_double(value: Extended, to: Scalar) -> StatusAnd<Word> {
    let bits = match to {
        Scalar::Float(FloatKind::Float) => {
            FloatConvert::<Single>::convert(value, &mut false).map(Float::to_bits)
        }
        Scalar::Float(_) => FloatConvert::<Double>::convert(value, &mut false).map(Float::to_bits),
        _ if to.is_signed() => value.to_i128(to.bits().into()).map(|it| it as u128),
        _ => value.to_u128(to.bits().into()),
    };
    bits.map(|bits| Word::new(bits as u64, to.bits()))
}
