//! Integer operators, comparisons and conversions, with their checks.

use pathfold_ir::{Arithmetic, Comparison, Condition, Operand, Scalar, Unary};
use pathfold_smt::{BinaryOp, UnaryOp};
use pathfold_state::{Value, Word};
use pathfold_wire::Kind;

use crate::{Example, Machine, Path, Step};

impl<'p> Machine<'_, 'p> {
    pub(super) fn negate_or_complement(&mut self, op: Unary, ty: Scalar, operand: Operand) -> Step<Value> {
        if let Scalar::Float(kind) = ty {
            let negated = self.negate_float(kind, operand)?;
            return self.note_other_nan(negated, ty).and(Ok(negated));
        }
        let value = self.use_operand(operand, ty)?;
        if op == Unary::Negate && ty.is_signed() {
            self.check_overflow(self.is_most_negative(value), |path, example| {
                format!("-({})", example.signed(path, value))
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
            self.check_overflow(fault, |path, example| path.spell(example, left, sign, right))?;
        }
        Ok(self.binary(op, left, right))
    }

    /// C17 6.5.5: the remainder is undefined wherever the quotient is.
    pub(crate) fn divide(&mut self, op: Arithmetic, signed: bool, left: Word, right: Word) -> Step<Word> {
        self.check(Kind::DivisionByZero, self.is(right, 0), |path, _| {
            format!("`{}` divides by zero", path.excerpt())
        })?;
        if signed {
            let fault = self.and(self.is_most_negative(left), self.is(right, u64::MAX));
            self.check_overflow(fault, |path, example| path.spell(example, left, '/', right))?;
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
        self.check(Kind::InvalidShift, too_far, |path, example| {
            if path.is_in_wide_operation() {
                return format!("`{}` shifts by a count that is not from 0 to 127", path.excerpt());
            }
            let count = example.integer(path, count, count_ty.is_signed());
            format!("`{}` shifts by {count}, but the count must be from 0 to {}", path.excerpt(), bits - 1)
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
            self.check(Kind::InvalidShift, is_negative, |path, example| {
                if path.is_in_wide_operation() {
                    return format!("`{}` shifts a negative value left", path.excerpt());
                }
                format!("`{}` shifts the negative value {} left", path.excerpt(), example.signed(path, value))
            })?;
            let largest = self.binary(BinaryOp::LShr, Word::new(u64::MAX >> (65 - bits), bits), count);
            self.check_overflow(self.below(largest, value), |path, example| {
                format!("{} << {}", example.signed(path, value), example.signed(path, count))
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
        operation: impl Fn(&Path<'p>, &Example) -> String,
    ) -> Step {
        if fault == Word::FALSE || !self.checks(Kind::SignedOverflow) {
            return Ok(());
        }
        self.check(Kind::SignedOverflow, fault, |path, example| {
            let what =
                if path.is_in_wide_operation() { "the result".to_owned() } else { operation(path, example) };
            format!("`{}` overflows: {what} does not fit in its type", path.excerpt())
        })
    }

    #[inline]
    pub fn compare(&mut self, condition: &Condition) -> Step<Word> {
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
    pub fn convert(&mut self, value: Value, from: Scalar, to: Scalar) -> Step<Value> {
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

impl Path<'_> {
    /// The runtime computes with `__int128`. It raises a fault by a narrow operation, whose numbers say nothing.
    pub(super) fn is_in_wide_operation(&self) -> bool {
        self.library_call().is_some_and(|name| name.starts_with("__int128_"))
    }

    fn spell(&self, example: &Example, left: Word, sign: char, right: Word) -> String {
        format!("{} {sign} {}", example.signed(self, left), example.signed(self, right))
    }
}
