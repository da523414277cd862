//! Floating point. `float` and `double` are bit patterns that may be symbolic; `long double` is concrete.

use pathfold_ir::{Arithmetic, Comparison, FloatKind, Operand, Scalar};
use pathfold_smt::{BinaryOp, UnaryOp, sign_extend};
use rustc_apfloat::ieee::{Double, Single, X87DoubleExtended as Extended};
use rustc_apfloat::{Float, FloatConvert};

use super::quick::holds;
use crate::machine::{Machine, Step};
use crate::value::{Rare, Value, Word};

const LONG_DOUBLE: Scalar = Scalar::Float(FloatKind::LongDouble);
const SYMBOLIC_LONG_DOUBLE: &str = "a long double that depends on inputs";

impl Machine<'_> {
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
            return Ok(from_long_double(self.long_double(value)?, to).into());
        }
        let word = self.use_value(value, from.bits())?;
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
        Ok(self.unary(op, word, to.bits()).into())
    }

    fn long_double_operand(&mut self, operand: Operand) -> Step<Extended> {
        let value = self.operand(operand);
        self.long_double(value)
    }

    pub(crate) fn long_double(&mut self, value: Value) -> Step<Extended> {
        match value {
            Value::Known(bits) => return Ok(Extended::from_bits(bits.into())),
            Value::Rare(id) if let Rare::LongDouble(bits) = self.rare(id) => {
                return Ok(Extended::from_bits(bits));
            }
            Value::Unset => _ = self.use_value(value, 64)?,
            _ => {}
        }
        self.unsupported(SYMBOLIC_LONG_DOUBLE)
    }

    pub(crate) fn long_double_value(&self, value: Extended) -> Value {
        self.rare_value(Rare::LongDouble(value.to_bits()))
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

fn from_long_double(value: Extended, to: Scalar) -> Word {
    let bits = match to {
        Scalar::Float(FloatKind::Float) => FloatConvert::<Single>::convert(value, &mut false).value.to_bits(),
        Scalar::Float(_) => FloatConvert::<Double>::convert(value, &mut false).value.to_bits(),
        _ if to.is_signed() => value.to_i128(to.bits().into()).value as u128,
        _ => value.to_u128(to.bits().into()).value,
    };
    Word::new(bits as u64, to.bits())
}
