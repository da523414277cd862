//! Integer operators, comparisons and conversions, with their checks.

use pathfold_ir::{Arithmetic, Comparison, Condition, Operand, Scalar, Unary};
use pathfold_smt::{BinaryOp, UnaryOp};
use pathfold_wire::Kind;

use crate::inputs::Example;
use crate::machine::{Machine, Step};
use crate::value::{Value, Word};

impl Machine<'_> {
    pub(super) fn negate_or_complement(&mut self, op: Unary, ty: Scalar, operand: Operand) -> Step<Value> {
        if let Scalar::Float(kind) = ty {
            return self.negate_float(kind, operand);
        }
        let value = self.use_operand(operand, ty)?;
        if op == Unary::Negate && ty.is_signed() {
            self.check_overflow(self.is_most_negative(value), |machine, example| {
                format!("-({})", example.signed(machine, value))
            })?;
        }
        Ok(self.unary(if op == Unary::Negate { UnaryOp::Neg } else { UnaryOp::Not }, value, ty.bits()).into())
    }

    #[inline]
    pub(super) fn arithmetic(
        &mut self,
        op: Arithmetic,
        ty: Scalar,
        left: Operand,
        right: Operand,
    ) -> Step<Value> {
        if let Scalar::Float(kind) = ty {
            return self.float_arithmetic(op, kind, left, right);
        }
        let (left, right) = (self.use_operand(left, ty)?, self.use_operand(right, ty)?);
        let signed = ty.is_signed();
        let result = match op {
            Arithmetic::Add => {
                self.checked(BinaryOp::Add, BinaryOp::AddOverflows, '+', signed, left, right)?
            }
            Arithmetic::Subtract => {
                self.checked(BinaryOp::Sub, BinaryOp::SubOverflows, '-', signed, left, right)?
            }
            Arithmetic::Multiply => {
                self.checked(BinaryOp::Mul, BinaryOp::MulOverflows, '*', signed, left, right)?
            }
            Arithmetic::Divide | Arithmetic::Remainder => self.divide(op, signed, left, right)?,
            Arithmetic::And => self.and(left, right),
            Arithmetic::Or => self.or(left, right),
            Arithmetic::Xor => self.binary(BinaryOp::Xor, left, right),
        };
        Ok(result.into())
    }

    #[inline(always)]
    fn checked(
        &mut self,
        op: BinaryOp,
        overflows: BinaryOp,
        sign: char,
        signed: bool,
        left: Word,
        right: Word,
    ) -> Step<Word> {
        if signed {
            let fault = self.binary(overflows, left, right);
            self.check_overflow(fault, |machine, example| machine.spell(example, left, sign, right))?;
        }
        Ok(self.binary(op, left, right))
    }

    /// C17 6.5.5: the remainder is undefined wherever the quotient is.
    pub(crate) fn divide(&mut self, op: Arithmetic, signed: bool, left: Word, right: Word) -> Step<Word> {
        self.check(Kind::DivisionByZero, self.is(right, 0), |machine, _| {
            format!("`{}` divides by zero", machine.excerpt())
        })?;
        if signed {
            let fault = self.and(self.is_most_negative(left), self.is(right, u64::MAX));
            self.check_overflow(fault, |machine, example| machine.spell(example, left, '/', right))?;
        }
        let op = match (op == Arithmetic::Divide, signed) {
            (true, true) => BinaryOp::SDiv,
            (true, false) => BinaryOp::UDiv,
            (false, true) => BinaryOp::SRem,
            (false, false) => BinaryOp::URem,
        };
        Ok(self.binary(op, left, right))
    }

    /// C17 6.5.7.
    pub(super) fn shift(
        &mut self,
        leftward: bool,
        ty: Scalar,
        value: Word,
        count_ty: Scalar,
        count: Word,
    ) -> Step<Word> {
        let bits = ty.bits();
        let too_far = self.not(self.below(count, Word::new(bits.into(), count.width())));
        self.check(Kind::InvalidShift, too_far, |machine, example| {
            let count = example.integer(machine, count, count_ty.is_signed());
            format!("`{}` shifts by {count}, but the count must be from 0 to {}", machine.excerpt(), bits - 1)
        })?;
        let count = self.resize(count, bits, false);
        if !leftward {
            return Ok(self.binary(
                if ty.is_signed() { BinaryOp::AShr } else { BinaryOp::LShr },
                value,
                count,
            ));
        }
        if ty.is_signed() && self.checks(Kind::SignedOverflow) {
            let is_negative = self.binary(BinaryOp::Slt, value, Word::new(0, bits));
            self.check(Kind::InvalidShift, is_negative, |machine, example| {
                format!(
                    "`{}` shifts the negative value {} left",
                    machine.excerpt(),
                    example.signed(machine, value)
                )
            })?;
            let largest = self.binary(BinaryOp::LShr, Word::new(u64::MAX >> (65 - bits), bits), count);
            self.check_overflow(self.below(largest, value), |machine, example| {
                format!("{} << {}", example.signed(machine, value), example.signed(machine, count))
            })?;
        }
        Ok(self.binary(BinaryOp::Shl, value, count))
    }

    pub(crate) fn is_most_negative(&self, value: Word) -> Word {
        self.is(value, 1 << (value.width() - 1))
    }

    /// With the check switched off, the result wraps.
    #[inline]
    pub(crate) fn check_overflow(
        &mut self,
        fault: Word,
        operation: impl Fn(&Self, &Example) -> String,
    ) -> Step {
        if fault == Word::FALSE || !self.checks(Kind::SignedOverflow) {
            return Ok(());
        }
        self.check(Kind::SignedOverflow, fault, |machine, example| {
            format!(
                "`{}` overflows: {} does not fit in its type",
                machine.excerpt(),
                operation(machine, example)
            )
        })
    }

    fn spell(&self, example: &Example, left: Word, sign: char, right: Word) -> String {
        format!("{} {sign} {}", example.signed(self, left), example.signed(self, right))
    }

    #[inline]
    pub(crate) fn compare(&mut self, condition: &Condition) -> Step<Word> {
        let Condition { comparison, ty, left, right } = *condition;
        let (left, right, signed) = match ty {
            Scalar::Int { signed, .. } => (self.use_operand(left, ty)?, self.use_operand(right, ty)?, signed),
            Scalar::Float(kind) => return self.compare_floats(comparison, kind, left, right),
            Scalar::Pointer => self.comparable_pointers(comparison, left, right)?,
        };
        Ok(match (comparison, signed) {
            (Comparison::Equal, _) => self.eq(left, right),
            (Comparison::NotEqual, _) => self.not(self.eq(left, right)),
            (Comparison::Less, true) => self.binary(BinaryOp::Slt, left, right),
            (Comparison::Less, false) => self.below(left, right),
            (Comparison::LessOrEqual, true) => self.binary(BinaryOp::Sle, left, right),
            (Comparison::LessOrEqual, false) => self.at_most(left, right),
            (Comparison::Greater, true) => self.binary(BinaryOp::Slt, right, left),
            (Comparison::Greater, false) => self.below(right, left),
            (Comparison::GreaterOrEqual, true) => self.binary(BinaryOp::Sle, right, left),
            (Comparison::GreaterOrEqual, false) => self.at_most(right, left),
        })
    }

    /// A conversion copies, so what is uninitialised stays so without a fault.
    #[inline]
    pub(crate) fn convert(&mut self, value: Value, from: Scalar, to: Scalar) -> Step<Value> {
        if matches!(from, Scalar::Float(_)) || matches!(to, Scalar::Float(_)) {
            return self.convert_float(value, from, to);
        }
        match value {
            Value::Known(bits) => {
                Ok(self.resize(Word::new(bits, from.bits()), to.bits(), from.is_signed()).into())
            }
            Value::Unset => Ok(value),
            _ if from.bits() == to.bits() => Ok(value),
            _ => {
                let number = self.number(value, from.bits())?;
                Ok(self.shadowed_value(number.map(|word| self.resize(word, to.bits(), from.is_signed()))))
            }
        }
    }
}
