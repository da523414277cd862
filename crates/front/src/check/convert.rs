//! Building expressions, and the conversions between types (C17 6.3).

use pathfold_ir::{Comparison, FloatKind, IntKind};

use super::Checker;
use crate::constant;
use crate::diagnostic::{Result, fail};
use crate::tree::{Expr, Kind, Node, Place};
use crate::types::{Shape, Ty};

impl<'a> Checker<'a, '_> {
    /// Folds an operation on constants, unless it is a fault.
    pub(super) fn make(&self, kind: Kind<'a>, ty: Ty<'a>, place: impl Into<Place>) -> Expr<'a> {
        let folded = ty.scalar().and_then(|scalar| constant::fold(kind, scalar, Node::constant));
        let kind =
            folded.filter(|folded| folded.is_defined).map_or(kind, |folded| Kind::Constant(folded.bits));
        self.arena.alloc(Node::new(kind, ty, place.into()))
    }

    pub(super) fn integer(&self, bits: u64, ty: Ty<'a>, place: impl Into<Place>) -> Expr<'a> {
        self.make(Kind::Constant(bits.into()), ty, place)
    }

    /// Replaces an operation on values that are not modelled.
    pub(super) fn unsupported_operation(
        &self,
        operands: &[Expr<'a>],
        ty: Option<Ty<'a>>,
        place: Place,
    ) -> Option<Expr<'a>> {
        let (name, own) = operands.iter().find_map(|it| Some((it.ty.unsupported()?, it.ty.unqualified())))?;
        Some(self.make(Kind::Unsupported(name), ty.unwrap_or(own), place))
    }

    /// Loads an lvalue, or lets an array or a function decay to a pointer.
    pub(super) fn rvalue(&mut self, expr: Expr<'a>) -> Result<Expr<'a>> {
        let ty = expr.ty.unqualified();
        if let Some((element, _)) = expr.ty.elements() {
            return Ok(self.make(Kind::Address(expr), element.pointer(self.arena), expr.place));
        }
        if ty.signature().is_some() {
            return Ok(self.make(Kind::Address(expr), ty.pointer(self.arena), expr.place));
        }
        if !(expr.is_lvalue() || matches!(expr.kind, Kind::Member(..)))
            || matches!(expr.kind, Kind::Unsupported(_))
        {
            return Ok(expr);
        }
        if ty.size().is_none() && !ty.is_void() {
            return fail(expr.span(), format!("{} has the incomplete type '{ty}'", self.quote(expr.span())));
        }
        if is_atomic_access(expr.ty) && !ty.is_void() {
            return self.atomic_load(self.atomic_operation(expr, true, expr.place), None);
        }
        Ok(self.make(unsupported_access(expr.ty).map_or(Kind::Load(expr), Kind::Unsupported), ty, expr.place))
    }

    /// Converts between scalars, or to `void`, without asking whether C allows it.
    pub(super) fn convert(&self, expr: Expr<'a>, ty: Ty<'a>) -> Expr<'a> {
        let ty = ty.unqualified();
        if expr.ty.matches(ty) {
            return expr;
        }
        let own = if let Kind::Unsupported(name) = expr.kind { Some(name) } else { None };
        if let Some(name) = own.or(ty.unsupported()).or(expr.ty.unsupported()) {
            return self.make(Kind::Unsupported(name), ty, expr.place);
        }
        let operand = if ty.is_bool() { self.is_nonzero(expr) } else { expr };
        self.make(Kind::Convert(operand), ty, expr.place)
    }

    pub(super) fn cast(&mut self, expr: Expr<'a>, ty: Ty<'a>, place: Place) -> Result<Expr<'a>> {
        let is_allowed = match (expr.ty.shape, ty.shape) {
            (_, Shape::Void) => true,
            (Shape::Float(_), Shape::Pointer(_)) | (Shape::Pointer(_), Shape::Float(_)) => false,
            (Shape::Record(_), _) => expr.ty.matches(ty),
            _ => [expr.ty, ty].iter().all(|ty| ty.scalar().is_some() || ty.unsupported().is_some()),
        };
        if !is_allowed && ty.record().is_some_and(|record| record.is_union) {
            return Ok(self.make(Kind::Unsupported("a cast to a union"), ty, place));
        }
        if !is_allowed {
            return fail(place.span, format!("'{}' can't be cast to '{ty}'", expr.ty));
        }
        // Even to its own type, a cast makes a value that is no bit-field.
        let converted = self.convert_any(expr, ty)?;
        let kind = if std::ptr::eq(converted, expr) && ty.scalar().is_some() {
            Kind::Convert(expr)
        } else {
            converted.kind
        };
        Ok(self.make(kind, ty.unqualified(), place))
    }

    /// The `int` 0 or 1 that a scalar stands for in a condition.
    pub(super) fn truth(&mut self, expr: Expr<'a>) -> Result<Expr<'a>> {
        if expr.ty.wide_sign().is_some() {
            return self.binary("!=", expr, self.integer(0, Ty::INT, expr.place), expr.place);
        }
        if let Some(unsupported) = self.unsupported_operation(&[expr], Some(Ty::INT), expr.place) {
            return Ok(self.is_nonzero(unsupported));
        }
        if expr.ty.scalar().is_none() {
            return fail(
                expr.span(),
                format!("a condition must be a number or a pointer, not '{}'", expr.ty),
            );
        }
        Ok(self.is_nonzero(expr))
    }

    fn is_nonzero(&self, expr: Expr<'a>) -> Expr<'a> {
        match expr.kind {
            Kind::Compare(..) | Kind::Logical { .. } => expr,
            Kind::Convert(operand) if expr.ty.is_integer() && operand.ty.is_integer() => {
                let is_truth = matches!(operand.kind, Kind::Compare(..) | Kind::Logical { .. });
                let keeps_zero = is_truth || operand.ty.size() <= expr.ty.size();
                if keeps_zero {
                    self.is_nonzero(operand)
                } else {
                    self.compare_with_zero(Comparison::NotEqual, expr, expr.place)
                }
            }
            _ => self.compare_with_zero(Comparison::NotEqual, expr, expr.place),
        }
    }

    pub(super) fn compare_with_zero(&self, comparison: Comparison, expr: Expr<'a>, place: Place) -> Expr<'a> {
        self.make(Kind::Compare(comparison, expr, self.integer(0, expr.ty, place)), Ty::INT, place)
    }

    /// The integer promotions.
    pub(super) fn promote(&self, expr: Expr<'a>) -> Expr<'a> {
        self.convert(expr, promoted_type(expr.ty, expr))
    }

    /// The usual arithmetic conversions.
    pub(super) fn balance(&self, left: Expr<'a>, right: Expr<'a>) -> (Expr<'a>, Expr<'a>) {
        let ty = Ty::new(match (promoted_type(left.ty, left).shape, promoted_type(right.ty, right).shape) {
            (Shape::Float(left), Shape::Float(right)) => Shape::Float(left.max(right)),
            (Shape::Int(left), Shape::Int(right)) => Shape::Int(common_integer(left, right)),
            (Shape::Int(_), other) | (other, _) => other,
        });
        (self.convert(left, ty), self.convert(right, ty))
    }

    /// Gives an assignment of the value to a hidden variable, and a later read of it.
    pub(super) fn remember(&mut self, value: Expr<'a>) -> (Expr<'a>, Expr<'a>) {
        let local = self.add_temporary(value.ty, value.span());
        let target = self.make(Kind::Local(local), value.ty, value.place);
        (
            self.make(Kind::Assign(target, value), value.ty, value.place),
            self.make(Kind::Load(target), value.ty, value.place),
        )
    }

    pub(super) fn sequence(&self, first: &[Expr<'a>], last: Expr<'a>, place: Place) -> Expr<'a> {
        if first.is_empty() {
            return last;
        }
        self.make(Kind::Comma(self.arena.alloc_slice_copy(&[first, &[last]].concat())), last.ty, place)
    }
}

/// What is not modelled about reading or writing an object of this type.
pub(super) fn unsupported_access(ty: Ty) -> Option<&'static str> {
    ty.unsupported().filter(|_| ty.wide_sign().is_none())
}

pub(super) fn is_atomic_access(ty: Ty) -> bool {
    ty.qualifiers.is_atomic && unsupported_access(ty).is_none()
}

/// The promoted type of `expr`, which has the type `ty`.
pub(super) fn promoted_type<'a>(ty: Ty<'a>, expr: Expr<'a>) -> Ty<'a> {
    let Shape::Int(kind) = ty.shape else { return ty };
    match expr.bit_field().map_or(kind.bits(), |bits| bits.width) {
        ..32 => Ty::INT,
        32 => Ty::int(if kind.is_signed() { IntKind::Int } else { IntKind::UnsignedInt }),
        _ => ty.unqualified(),
    }
}

/// The default argument promotions.
pub(super) fn argument_type(ty: Ty) -> Ty {
    match ty.shape {
        Shape::Int(kind) if kind.bits() < 32 => Ty::INT,
        Shape::Float(FloatKind::Float) => Ty::new(Shape::Float(FloatKind::Double)),
        _ => ty.unqualified(),
    }
}

fn common_integer(left: IntKind, right: IntKind) -> IntKind {
    // `IntKind` lists the types by rank, each signed one before its unsigned twin.
    let (lower, higher) = if (left as u8) < right as u8 { (left, right) } else { (right, left) };
    if (lower, higher) == (IntKind::UnsignedLong, IntKind::LongLong) {
        IntKind::UnsignedLongLong
    } else {
        higher
    }
}

pub(super) fn is_null(expr: Expr) -> bool {
    let is_void_pointer =
        expr.ty.pointee().is_some_and(|target| target.is_void() && !target.qualifiers.is_const);
    expr.constant() == Some(0) && (expr.ty.is_integer() || is_void_pointer)
}
