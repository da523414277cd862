//! The operators on values.

use pathfold_ir::{Arithmetic, Comparison, Scalar, Unary};

use super::Checker;
use super::convert::is_null;
use crate::constant::comparison;
use crate::diagnostic::{Problem, Result, fail};
use crate::tree::{Expr, Kind, Place};
use crate::types::{Length, Ty};

impl<'a> Checker<'a, '_> {
    pub(super) fn unary(&mut self, operator: &str, operand: Expr<'a>, place: Place) -> Result<Expr<'a>> {
        if operator == "!" {
            let truth = self.truth(operand)?;
            return Ok(self.negation(truth, place));
        }
        if operand.ty.wide_sign().is_some() {
            return self.wide_unary(operator, operand, place);
        }
        if let Some(unsupported) = self.unsupported_operation(&[operand], None, place) {
            return Ok(unsupported);
        }
        if !(operand.ty.is_integer() || (operand.ty.is_arithmetic() && operator != "~")) {
            return fail(place.span, format!("'{operator}' can't be applied to '{}'", operand.ty));
        }
        let operand = self.promote(operand);
        let kind = match operator {
            "-" => Kind::Unary(Unary::Negate, operand),
            "~" => Kind::Unary(Unary::Complement, operand),
            "__imag__" => Kind::Constant(0),
            _ => Kind::Convert(operand),
        };
        Ok(self.make(kind, operand.ty, place))
    }

    /// The opposite of a truth value.
    pub(super) fn negation(&self, truth: Expr<'a>, place: Place) -> Expr<'a> {
        let Kind::Compare(comparison, left, right) = truth.kind else {
            return self.compare_with_zero(Comparison::Equal, truth, place);
        };
        let opposite = match comparison {
            Comparison::Equal => Comparison::NotEqual,
            Comparison::NotEqual => Comparison::Equal,
            // A NaN is neither less than a number nor greater.
            _ if matches!(left.ty.scalar(), Some(Scalar::Float(_))) => {
                return self.compare_with_zero(Comparison::Equal, truth, place);
            }
            Comparison::Less => Comparison::GreaterOrEqual,
            Comparison::LessOrEqual => Comparison::Greater,
            Comparison::Greater => Comparison::LessOrEqual,
            Comparison::GreaterOrEqual => Comparison::Less,
        };
        self.make(Kind::Compare(opposite, left, right), Ty::INT, Place { caret: truth.place.caret, ..place })
    }

    pub(super) fn binary(
        &mut self,
        operator: &str,
        left: Expr<'a>,
        right: Expr<'a>,
        place: Place,
    ) -> Result<Expr<'a>> {
        if matches!(operator, "&&" | "||") {
            return self.logical(operator == "&&", left, right, place);
        }
        if let Some(result) = self.wide_binary(operator, left, right, place)? {
            return Ok(result);
        }
        let comparison = comparison(operator);
        if let Some(unsupported) =
            self.unsupported_operation(&[left, right], comparison.map(|_| Ty::INT), place)
        {
            return Ok(unsupported);
        }
        let are_integers = left.ty.is_integer() && right.ty.is_integer();
        let are_numbers = left.ty.is_arithmetic() && right.ty.is_arithmetic();
        let op = match operator {
            "+" | "-" if left.ty.is_pointer() && right.ty.is_integer() => {
                return self.offset(left, right, operator == "-", place);
            }
            "+" if left.ty.is_integer() && right.ty.is_pointer() => {
                return self.offset_reversed(left, right, place);
            }
            "-" if left.ty.is_pointer() && right.ty.is_pointer() => return self.distance(left, right, place),
            "<<" | ">>" if are_integers => {
                let (value, count) = (self.promote(left), self.promote(right));
                return Ok(self.make(
                    Kind::Shift { is_leftward: operator == "<<", value, count },
                    value.ty,
                    place,
                ));
            }
            "+" if are_numbers => Arithmetic::Add,
            "-" if are_numbers => Arithmetic::Subtract,
            "*" if are_numbers => Arithmetic::Multiply,
            "/" if are_numbers => Arithmetic::Divide,
            "%" if are_integers => Arithmetic::Remainder,
            "&" if are_integers => Arithmetic::And,
            "|" if are_integers => Arithmetic::Or,
            "^" if are_integers => Arithmetic::Xor,
            _ => {
                let compared = comparison.and_then(|comparison| self.compare(comparison, left, right, place));
                let message = || format!("'{operator}' can't be applied to '{}' and '{}'", left.ty, right.ty);
                return compared.ok_or_else(|| Problem::new(place.span, message()));
            }
        };
        let (left, right) = self.balance(left, right);
        Ok(self.make(Kind::Arithmetic(op, left, right), left.ty, place))
    }

    fn logical(&mut self, is_and: bool, left: Expr<'a>, right: Expr<'a>, place: Place) -> Result<Expr<'a>> {
        let (left, right) = (self.truth(left)?, self.truth(right)?);
        let kind = match (left.constant(), right.constant()) {
            (Some(first), Some(second)) => {
                Kind::Constant(if is_and { first & second } else { first | second })
            }
            _ => Kind::Logical { is_and, left, right },
        };
        Ok(self.make(kind, Ty::INT, place))
    }

    fn compare(
        &mut self,
        comparison: Comparison,
        left: Expr<'a>,
        right: Expr<'a>,
        place: Place,
    ) -> Option<Expr<'a>> {
        let (left, right) = if left.ty.is_arithmetic() && right.ty.is_arithmetic() {
            self.balance(left, right)
        } else {
            let ty = self.common_pointer(left, right, place)?;
            (self.retyped(left, ty), self.retyped(right, ty))
        };
        Some(self.make(Kind::Compare(comparison, left, right), Ty::INT, place))
    }

    /// Converts an integer to a pointer, and leaves a pointer as it is.
    fn retyped(&self, expr: Expr<'a>, pointer: Ty<'a>) -> Expr<'a> {
        if expr.ty.is_pointer() { expr } else { self.convert(expr, pointer) }
    }

    /// The type in which a pointer meets another pointer or an integer.
    fn common_pointer(&mut self, left: Expr<'a>, right: Expr<'a>, place: Place) -> Option<Ty<'a>> {
        let (ty, is_proper) = match (left.ty.pointee(), right.ty.pointee()) {
            (Some(_), _) if is_null(right) => (left.ty, true),
            (_, Some(_)) if is_null(left) => (right.ty, true),
            (Some(one), Some(other)) => {
                let target = if one.matches(other) { one } else { Ty::VOID };
                let target = target.qualified(one.qualifiers).qualified(other.qualifiers);
                (target.pointer(self.arena), one.matches(other) || one.is_void() || other.is_void())
            }
            (Some(_), None) if right.ty.is_integer() => (left.ty, false),
            (None, Some(_)) if left.ty.is_integer() => (right.ty, false),
            _ => return None,
        };
        if !is_proper {
            self.warn(place.span, format!("this mixes '{}' and '{}' without a cast", left.ty, right.ty));
        }
        Some(ty)
    }

    pub(super) fn conditional(
        &mut self,
        test: Expr<'a>,
        then: Expr<'a>,
        otherwise: Expr<'a>,
        place: Place,
    ) -> Result<Expr<'a>> {
        let test = self.truth(test)?;
        let (then, otherwise) = if then.ty.is_arithmetic() && otherwise.ty.is_arithmetic() {
            self.balance(then, otherwise)
        } else if let Some(ty) = self.common_wide(then.ty, otherwise.ty) {
            let sides = (self.convert_any(then, ty)?, self.convert_any(otherwise, ty)?);
            match test.constant().filter(|_| self.frame.in_static_initializer) {
                Some(test) => return Ok(if test != 0 { sides.0 } else { sides.1 }),
                None => sides,
            }
        } else {
            let ty = if then.ty.is_void() || otherwise.ty.is_void() {
                Some(Ty::VOID)
            } else if let Some(unsupported) = self.unsupported_operation(&[then, otherwise], None, place) {
                return Ok(unsupported);
            } else if then.ty.record().is_some() {
                then.ty.matches(otherwise.ty).then_some(then.ty)
            } else {
                self.common_pointer(then, otherwise, place)
            };
            let Some(ty) = ty else {
                return fail(
                    place.span,
                    format!("the two sides of '?:' don't match: '{}' and '{}'", then.ty, otherwise.ty),
                );
            };
            (self.convert_any(then, ty)?, self.convert_any(otherwise, ty)?)
        };
        let kind = match (test.constant(), then.constant(), otherwise.constant()) {
            (Some(test), Some(first), Some(second)) => Kind::Constant(if test != 0 { first } else { second }),
            _ => Kind::Conditional(test, then, otherwise),
        };
        Ok(self.make(kind, then.ty, place))
    }

    /// `index + base`, evaluated from the left.
    pub(super) fn offset_reversed(
        &mut self,
        index: Expr<'a>,
        base: Expr<'a>,
        place: Place,
    ) -> Result<Expr<'a>> {
        if index.constant().is_some() || !(index.has_effects || base.has_effects) {
            return self.offset(base, index, false, place);
        }
        let (first, index) = self.remember(index);
        let sum = self.offset(base, index, false, place)?;
        Ok(self.sequence(&[first], sum, place))
    }

    pub(super) fn offset(
        &mut self,
        base: Expr<'a>,
        mut index: Expr<'a>,
        is_backward: bool,
        place: Place,
    ) -> Result<Expr<'a>> {
        let stride = self.stride(base, place)?;
        let scale = stride.constant().unwrap_or(1) as i64;
        if stride.constant().is_none() {
            index = self.make(
                Kind::Arithmetic(Arithmetic::Multiply, self.convert(index, Ty::LONG), stride),
                Ty::LONG,
                place,
            );
        }
        Ok(self.make(
            Kind::Offset { base, index, scale: if is_backward { -scale } else { scale } },
            base.ty,
            place,
        ))
    }

    fn distance(&mut self, left: Expr<'a>, right: Expr<'a>, place: Place) -> Result<Expr<'a>> {
        if !left.ty.pointee().zip(right.ty.pointee()).is_some_and(|(one, other)| one.matches(other)) {
            return fail(place.span, format!("'-' can't be applied to '{}' and '{}'", left.ty, right.ty));
        }
        let stride = self.stride(left, place)?;
        let scale = stride.constant().unwrap_or(1).max(1) as u64;
        let distance = self.make(Kind::Distance { left, right, scale }, Ty::LONG, place);
        Ok(match stride.constant() {
            Some(_) => distance,
            None => self.make(Kind::Arithmetic(Arithmetic::Divide, distance, stride), Ty::LONG, place),
        })
    }

    /// The size of what the pointer points to, as a `long`.
    fn stride(&mut self, pointer: Expr<'a>, place: Place) -> Result<Expr<'a>> {
        let size = self.size_of(pointer.ty.pointee().unwrap_or(Ty::VOID), place)?;
        Ok(self.convert(size, Ty::LONG))
    }

    /// As in GNU C, `void` and functions have the size 1.
    pub(super) fn size_of(&self, ty: Ty<'a>, place: Place) -> Result<Expr<'a>> {
        if let Some(size) = ty.size().or((ty.is_void() || ty.signature().is_some()).then_some(1)) {
            return Ok(self.integer(size, Ty::SIZE, place));
        }
        let (element, length) = match ty.elements() {
            Some((element, Length::Fixed(length))) => (element, self.integer(length, Ty::SIZE, place)),
            Some((element, Length::Variable(local))) => (
                element,
                self.make(Kind::Load(self.make(Kind::Local(local), Ty::SIZE, place)), Ty::SIZE, place),
            ),
            _ => {
                return fail(
                    place.span,
                    format!("the size of '{ty}' is not known here: the type is incomplete"),
                );
            }
        };
        Ok(self.make(
            Kind::Arithmetic(Arithmetic::Multiply, length, self.size_of(element, place)?),
            Ty::SIZE,
            place,
        ))
    }
}
