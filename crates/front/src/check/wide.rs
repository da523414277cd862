//! `__int128`. Its values are held like records, and each operation is a call of `runtime/int128.c`.

use pathfold_ir::{FloatKind, Initial, IntKind};

use super::Checker;
use crate::diagnostic::Result;
use crate::tree::{Expr, Kind, Place};
use crate::types::{Shape, Ty};
use crate::{constant, float};

impl<'a> Checker<'a, '_> {
    /// Converts like [`Self::convert`], also from and to 128 bits.
    pub(super) fn convert_any(&mut self, expr: Expr<'a>, ty: Ty<'a>) -> Result<Expr<'a>> {
        let (ty, place) = (ty.unqualified(), expr.place);
        match (expr.ty.wide_sign(), ty.wide_sign()) {
            _ if matches!(expr.kind, Kind::Unsupported(_)) => Ok(self.convert(expr, ty)),
            (Some(from), Some(to)) if from != to => Ok(self.make(expr.kind, ty, place)),
            (Some(_), None) if ty.is_void() => Ok(self.make(Kind::Convert(expr), ty, place)),
            (Some(is_signed), None) if ty.scalar().is_some() => self.narrow(expr, is_signed, ty),
            (None, Some(is_signed)) if expr.ty.scalar().is_some() => self.widen(expr, is_signed, ty),
            _ => Ok(self.convert(expr, ty)),
        }
    }

    fn widen(&mut self, expr: Expr<'a>, is_signed: bool, ty: Ty<'a>) -> Result<Expr<'a>> {
        let known = if self.frame.in_static_initializer { self.evaluate_bits(expr) } else { expr.constant() };
        let known = known.zip(expr.ty.scalar()).and_then(|(bits, scalar)| match expr.ty.shape {
            Shape::Float(kind) => float::to_integer(bits, kind).filter(|&it| is_signed || it >= 0),
            _ => Some(constant::extend(bits, scalar)),
        });
        if let Some(value) = known {
            return Ok(self.wide_constant(value as u128, ty, expr.place));
        }
        let (name, value, is_signed) = match expr.ty.shape {
            Shape::Float(FloatKind::LongDouble) => ("__int128_from_long_double", expr, is_signed),
            Shape::Float(_) => ("__int128_from_double", expr, is_signed),
            Shape::Int(kind) => ("__int128_from_word", expr, kind.is_signed()),
            _ => ("__int128_from_word", self.convert(expr, Ty::SIZE), false),
        };
        self.wide_call(name, &[value], Some(is_signed), ty, expr.place)
    }

    fn narrow(&mut self, expr: Expr<'a>, is_signed: bool, ty: Ty<'a>) -> Result<Expr<'a>> {
        let (known, place) = (self.wide_value(expr), expr.place);
        let value = match (ty.shape, known) {
            (Shape::Int(IntKind::Bool), _) => self.truth(expr)?,
            (Shape::Float(kind), Some(bits)) => {
                self.make(Kind::Constant(float::from_wide(bits, is_signed, kind)), ty, place)
            }
            (Shape::Float(kind), None) => {
                let name = match kind {
                    FloatKind::Float => "__int128_to_float",
                    FloatKind::Double => "__int128_to_double",
                    FloatKind::LongDouble => "__int128_to_long_double",
                };
                self.wide_call(name, &[expr], Some(is_signed), ty, place)?
            }
            (_, Some(bits)) => self.integer(bits as u64, Ty::SIZE, place),
            (_, None) => self.wide_call("__int128_to_word", &[expr], None, Ty::SIZE, place)?,
        };
        Ok(self.convert(value, ty))
    }

    /// The type in which two numbers meet, if one of them has 128 bits.
    pub(super) fn common_wide(&self, left: Ty<'a>, right: Ty<'a>) -> Option<Ty<'a>> {
        let (wide, other) = if left.wide_sign().is_some() { (left, right) } else { (right, left) };
        wide.wide_sign()?;
        match other.shape {
            Shape::Int(_) => Some(wide),
            Shape::Float(_) => Some(other),
            _ => Some(if other.wide_sign()? { wide } else { other }),
        }
    }

    pub(super) fn wide_unary(&mut self, operator: &str, operand: Expr<'a>, place: Place) -> Result<Expr<'a>> {
        match operator {
            "-" => self.binary("-", self.integer(0, Ty::INT, place), operand, place),
            "~" => self.binary("^", operand, self.integer(u64::MAX, Ty::LONG, place), place),
            "__imag__" => Ok(self.wide_constant(0, operand.ty, place)),
            _ => Ok(operand),
        }
    }

    /// Gives nothing unless an operand has 128 bits and the other suits it.
    pub(super) fn wide_binary(
        &mut self,
        operator: &str,
        left: Expr<'a>,
        right: Expr<'a>,
        place: Place,
    ) -> Result<Option<Expr<'a>>> {
        let common = self.common_wide(left.ty, right.ty);
        let (left, right) = match (operator, common) {
            ("+" | "-", _) if left.ty.is_pointer() && right.ty.wide_sign().is_some() => {
                (left, self.wide_index(right)?)
            }
            ("+", _) if left.ty.wide_sign().is_some() && right.ty.is_pointer() => {
                (self.wide_index(left)?, right)
            }
            (_, None) => return Ok(None),
            ("<<" | ">>", Some(ty)) if ty.wide_sign().is_some() => (left, self.shift_count(right)?),
            (_, Some(ty)) => (self.convert_any(left, ty)?, self.convert_any(right, ty)?),
        };
        match left.ty.wide_sign() {
            Some(is_signed) => self.wide_operation(operator, [left, right], is_signed, place).map(Some),
            None => self.binary(operator, left, right, place).map(Some),
        }
    }

    /// An index is cut down to the width of an address.
    pub(super) fn wide_index(&mut self, index: Expr<'a>) -> Result<Expr<'a>> {
        if index.ty.wide_sign().is_some() { self.convert_any(index, Ty::LONG) } else { Ok(index) }
    }

    /// In 64 bits. A count that is too large stays so.
    fn shift_count(&mut self, count: Expr<'a>) -> Result<Expr<'a>> {
        match (count.ty.wide_sign(), self.wide_value(count)) {
            (None, _) => Ok(self.convert(count, Ty::SIZE)),
            (_, Some(bits)) => {
                Ok(self.integer(u64::try_from(bits).unwrap_or(u64::MAX), Ty::SIZE, count.place))
            }
            (_, None) => self.wide_call("__int128_to_count", &[count], None, Ty::SIZE, count.place),
        }
    }

    fn wide_operation(
        &mut self,
        operator: &str,
        [left, right]: [Expr<'a>; 2],
        is_signed: bool,
        place: Place,
    ) -> Result<Expr<'a>> {
        let name = match operator {
            "+" => "__int128_add",
            "-" => "__int128_subtract",
            "*" => "__int128_multiply",
            "/" => "__int128_divide",
            "%" => "__int128_remainder",
            "&" => "__int128_and",
            "|" => "__int128_or",
            "^" => "__int128_xor",
            "<<" => "__int128_shift_left",
            ">>" => "__int128_shift_right",
            "==" | "!=" => "__int128_equal",
            "<" | ">=" => "__int128_less",
            _ => "__int128_greater",
        };
        let is_comparison = matches!(operator, "==" | "!=" | "<" | ">=" | ">" | "<=");
        let known = self.wide_value(left).zip(self.wide_value(right).or(right.constant()));
        let folded = known.and_then(|(left, right)| constant::fold_wide(operator, is_signed, left, right));
        match folded.filter(|it| it.is_defined || self.frame.in_static_initializer) {
            Some(folded) if is_comparison => Ok(self.integer(folded.bits as u64, Ty::INT, place)),
            Some(folded) => Ok(self.wide_constant(folded.bits, left.ty, place)),
            None if is_comparison => {
                let answer = self.wide_call(name, &[left, right], Some(is_signed), Ty::INT, place)?;
                let holds = self.truth(answer)?;
                Ok(if matches!(operator, "!=" | ">=" | "<=") { self.negation(holds, place) } else { holds })
            }
            None => self.wide_call(name, &[left, right], Some(is_signed), left.ty, place),
        }
    }

    /// `target operator= operand`, or an increment, where either has 128 bits.
    pub(super) fn wide_update(
        &mut self,
        operator: &str,
        [mut target, mut operand]: [Expr<'a>; 2],
        gives_old: bool,
        place: Place,
    ) -> Result<Expr<'a>> {
        let mut steps = Vec::new();
        if target.has_effects {
            let address = self.address_of(target, target.place)?;
            let address = self.computed_first(address, &mut steps);
            target = self.dereference(address, target.place)?;
        }
        if operand.has_effects {
            operand = self.computed_first(operand, &mut steps);
        }
        let mut old = self.rvalue(target)?;
        if gives_old {
            old = self.computed_first(old, &mut steps);
        }
        let value = self.binary(operator, old, operand, place)?;
        let assignment = self.assign(target, value, place)?;
        steps.extend(gives_old.then_some(assignment));
        Ok(self.sequence(&steps, if gives_old { old } else { assignment }, place))
    }

    fn computed_first(&mut self, value: Expr<'a>, steps: &mut Vec<Expr<'a>>) -> Expr<'a> {
        let (assignment, value) = self.remember(value);
        steps.push(assignment);
        value
    }

    /// Calls the runtime, which takes whether the numbers are signed after the operands.
    fn wide_call(
        &mut self,
        name: &'static str,
        operands: &[Expr<'a>],
        is_signed: Option<bool>,
        ty: Ty<'a>,
        place: Place,
    ) -> Result<Expr<'a>> {
        let sign = is_signed.map(|is_signed| self.integer(is_signed.into(), Ty::INT, place));
        let call = self.library_call(name, operands.iter().copied().chain(sign).collect(), place.span)?;
        Ok(self.make(call.kind, ty, place))
    }

    /// A constant is read from a literal of its own.
    fn wide_constant(&mut self, bits: u128, ty: Ty<'a>, place: Place) -> Expr<'a> {
        let id = self.add_global(None, ty, place.span);
        let global = &mut self.linker.tree.globals[id];
        (global.initial, global.has_initializer) =
            (Some(vec![(0, Initial::Bytes(bits.to_le_bytes().into()))]), true);
        self.make(Kind::Load(self.make(Kind::Global(id), ty, place)), ty, place)
    }

    fn wide_value(&self, expr: Expr<'a>) -> Option<u128> {
        let Kind::Load(source) = expr.kind else { return None };
        let Kind::Global(global) = source.kind else { return None };
        let [(0, Initial::Bytes(bytes))] = self.constant_contents(global)? else { return None };
        expr.ty.wide_sign().and(bytes[..].try_into().ok()).map(u128::from_le_bytes)
    }
}
