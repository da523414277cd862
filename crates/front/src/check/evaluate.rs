//! Constant expressions (C17 6.6), with what GCC also accepts: overflow wraps, and `const` variables count.

use lang_c::ast;
use pathfold_ir::{Arithmetic, Comparison, Initial, Scalar};

use super::{Checker, Entity, Syntax};
use crate::constant;
use crate::diagnostic::{Result, fail};
use crate::tree::{Expr, Kind};

#[derive(Clone, Copy)]
pub(super) enum Value {
    Bits(u128),
    Address(Entity, i64),
}

impl Value {
    fn moved(self, bytes: i128) -> Self {
        match self {
            Self::Bits(bits) => {
                Self::Bits(constant::truncate((bits as i128).wrapping_add(bytes), Scalar::Pointer))
            }
            Self::Address(entity, offset) => Self::Address(entity, offset.wrapping_add(bytes as i64)),
        }
    }
}

impl<'a> Checker<'a, '_> {
    /// `what` must be an integer constant.
    pub(super) fn integer_constant(&mut self, node: &Syntax<ast::Expression>, what: &str) -> Result<i128> {
        let value = self.value(node)?;
        self.evaluate_integer(value)
            .map_or_else(|| fail(value.span(), format!("{what} must be an integer constant")), Ok)
    }

    pub(super) fn evaluate_integer(&self, expr: Expr<'a>) -> Option<i128> {
        let ty = expr.ty.scalar().filter(|_| expr.ty.is_integer())?;
        Some(constant::extend(self.evaluate_bits(expr)?, ty))
    }

    pub(super) fn evaluate_bits(&self, expr: Expr<'a>) -> Option<u128> {
        if let Value::Bits(bits) = self.evaluate(expr)? { Some(bits) } else { None }
    }

    pub(super) fn evaluate(&self, expr: Expr<'a>) -> Option<Value> {
        match expr.kind {
            Kind::Constant(bits) => Some(Value::Bits(bits)),
            Kind::Address(target) => self.evaluate_address(target),
            Kind::Load(source) => self.evaluate_load(source),
            Kind::Offset { base, index, scale } => {
                Some(self.evaluate(base)?.moved(self.evaluate_integer(index)?.wrapping_mul(scale.into())))
            }
            Kind::Distance { left, right, scale } => {
                let bytes = match (self.evaluate(left)?, self.evaluate(right)?) {
                    (Value::Bits(left), Value::Bits(right)) => (left as i64).wrapping_sub(right as i64),
                    (Value::Address(one, left), Value::Address(other, right)) if one == other => {
                        left.wrapping_sub(right)
                    }
                    _ => return None,
                };
                Some(Value::Bits(u128::from((bytes / scale as i64) as u64)))
            }
            Kind::Logical { is_and, left, right } => {
                let first = self.evaluate_bits(left)?;
                if (first != 0) == is_and { self.evaluate(right) } else { Some(Value::Bits(first)) }
            }
            Kind::Conditional(test, then, otherwise) => {
                self.evaluate(if self.evaluate_bits(test)? != 0 { then } else { otherwise })
            }
            Kind::Convert(operand) | Kind::Unary(_, operand) => self.evaluate_operation(expr, operand, None),
            Kind::Arithmetic(_, left, right)
            | Kind::Compare(_, left, right)
            | Kind::Shift { value: left, count: right, .. } => {
                self.evaluate_operation(expr, left, Some(right))
            }
            _ => None,
        }
    }

    fn evaluate_operation(&self, expr: Expr<'a>, left: Expr<'a>, right: Option<Expr<'a>>) -> Option<Value> {
        let (ty, first) = (expr.ty.scalar()?, self.evaluate(left)?);
        let second = right.map_or(Some(0), |right| self.evaluate_bits(right))?;
        match (first, expr.kind) {
            (Value::Bits(first), kind) => {
                let known =
                    |operand: Expr<'a>| Some(if std::ptr::eq(operand, left) { first } else { second });
                Some(Value::Bits(constant::fold(kind, ty, known)?.bits))
            }
            (_, Kind::Convert(_)) if ty.size() == 8 && !matches!(ty, Scalar::Float(_)) => Some(first),
            (_, Kind::Arithmetic(Arithmetic::Add, ..)) => Some(first.moved(second as i128)),
            (_, Kind::Arithmetic(Arithmetic::Subtract, ..)) => Some(first.moved(-(second as i128))),
            (_, Kind::Compare(Comparison::Equal, ..)) if second == 0 => Some(Value::Bits(0)),
            (_, Kind::Compare(Comparison::NotEqual, ..)) if second == 0 => Some(Value::Bits(1)),
            _ => None,
        }
    }

    pub(super) fn evaluate_address(&self, target: Expr<'a>) -> Option<Value> {
        match target.kind {
            Kind::Global(global) => Some(Value::Address(Entity::Global(global), 0)),
            Kind::Function(function) => Some(Value::Address(Entity::Function(function), 0)),
            Kind::Deref(pointer) => self.evaluate(pointer),
            Kind::Member(base, member) => Some(self.evaluate_address(base)?.moved(member.offset.into())),
            _ => None,
        }
    }

    fn evaluate_load(&self, source: Expr<'a>) -> Option<Value> {
        if let Kind::Local(local) = source.kind {
            return self.frame.locals[local].constant.map(Value::Bits);
        }
        let Value::Address(Entity::Global(global), offset) = self.evaluate_address(source)? else {
            return None;
        };
        let (offset, size) = (u64::try_from(offset).ok()?, source.ty.scalar()?.size() as usize);
        let contents = self.constant_contents(global).filter(|_| source.bit_field().is_none())?;
        let (start, initial) = contents[..contents.partition_point(|&(start, _)| start <= offset)].last()?;
        match *initial {
            Initial::Bytes(ref bytes) => {
                let bytes = bytes.get(usize::try_from(offset - start).ok()?..)?.get(..size)?;
                Some(Value::Bits(bytes.iter().rev().fold(0, |bits, &byte| bits << 8 | u128::from(byte))))
            }
            _ if *start != offset || !source.ty.is_pointer() => None,
            Initial::Global(target, offset) => Some(Value::Address(Entity::Global(target), offset)),
            Initial::Function(target) => Some(Value::Address(Entity::Function(target), 0)),
        }
    }
}
