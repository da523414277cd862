//! Assignment, and the conversions that are made as if by assignment (C17 6.5.16).

use super::Checker;
use super::convert::{is_atomic_access, is_null, promoted_type, unsupported_access};
use crate::diagnostic::{Result, fail};
use crate::tree::{Expr, Kind, Place};
use crate::types::{Shape, Ty};

impl<'a> Checker<'a, '_> {
    pub(super) fn assign(&mut self, target: Expr<'a>, value: Expr<'a>, place: Place) -> Result<Expr<'a>> {
        self.require_modifiable(target)?;
        let name = |sources: &pathfold_ir::Sources| format!("'{}'", sources.excerpt(target.span()));
        let value = self.assignable(value, target.ty, &name)?;
        if is_atomic_access(target.ty) {
            return self.atomic_store(self.atomic_operation(target, true, place), value);
        }
        let kind = unsupported_access(target.ty).map_or(Kind::Assign(target, value), Kind::Unsupported);
        Ok(self.make(kind, target.ty.unqualified(), place))
    }

    /// `target operator= operand`, or an increment.
    pub(super) fn update(
        &mut self,
        operator: &str,
        target: Expr<'a>,
        operand: Expr<'a>,
        gives_old: bool,
        place: Place,
    ) -> Result<Expr<'a>> {
        self.require_modifiable(target)?;
        let ty = target.ty.unqualified();
        if is_atomic_access(target.ty) {
            let mut operation = self.atomic_operation(target, true, place);
            let operand = self.atomic_operand(&mut operation, self.promote(operand));
            return self.atomic_update(operation, gives_old, &|this, old| {
                let new = this.binary(operator, old, operand, place)?;
                this.assignable(new, ty, &|sources| format!("'{}'", sources.excerpt(target.span())))
            });
        }
        if ty.wide_sign().or(operand.ty.wide_sign()).is_some() {
            return self.wide_update(operator, [target, operand], gives_old, place);
        }
        if let Some(name) = unsupported_access(target.ty).or(operand.ty.unsupported()) {
            return Ok(self.make(Kind::Unsupported(name), ty, place));
        }
        let old = self.convert(self.make(Kind::Old, ty, target.place), promoted_type(ty, target));
        let right = match operand.constant() {
            Some(_) => operand,
            None => self.convert(
                self.make(Kind::Operand, operand.ty, operand.place),
                promoted_type(operand.ty, operand),
            ),
        };
        let result = self.binary(operator, old, right, place)?;
        let value =
            self.assignable(result, ty, &|sources| format!("'{}'", sources.excerpt(target.span())))?;
        Ok(self.make(Kind::Update { target, operand, value, gives_old }, ty, place))
    }

    pub(super) fn require_modifiable(&self, target: Expr<'a>) -> Result<()> {
        let reason = if target.ty.elements().is_some() {
            "it is an array: copy its elements, or use memcpy or strcpy"
        } else if !target.is_lvalue() || target.ty.signature().is_some() {
            "it is a value, not a variable or another object"
        } else if target.ty.qualifiers.is_const {
            "it is const"
        } else if target.ty.size().is_none() {
            "its type is incomplete"
        } else {
            return Ok(());
        };
        fail(target.span(), format!("{} can't be assigned to: {reason}", self.quote(target.span())))
    }

    /// Converts the value for a destination of type `ty`, which `name` describes.
    pub(super) fn assignable(
        &mut self,
        value: Expr<'a>,
        ty: Ty<'a>,
        name: &dyn Fn(&pathfold_ir::Sources) -> String,
    ) -> Result<Expr<'a>> {
        let mismatch = |this: &Self| {
            let name = name(&this.linker.files.sources);
            format!("this has the type '{}', but {name} has the type '{}'", value.ty, ty.unqualified())
        };
        let doubt = match (value.ty.shape, ty.shape) {
            (
                Shape::Int(_) | Shape::Float(_) | Shape::Opaque(_),
                Shape::Int(_) | Shape::Float(_) | Shape::Opaque(_),
            ) => None,
            (Shape::Pointer(from), Shape::Pointer(to)) => pointer_doubt(*from, *to),
            (Shape::Int(_), Shape::Pointer(_)) => {
                (!is_null(value)).then_some("an integer becomes a pointer without a cast")
            }
            (Shape::Pointer(_), Shape::Int(_)) => {
                (!ty.is_bool()).then_some("a pointer becomes an integer without a cast")
            }
            (Shape::Record(_), _) if value.ty.matches(ty) => None,
            (Shape::Void, _) => {
                return fail(
                    value.span(),
                    format!("{} gives no value: its type is 'void'", self.quote(value.span())),
                );
            }
            _ => return fail(value.span(), mismatch(self)),
        };
        if let Some(doubt) = doubt {
            self.warn(value.span(), format!("{doubt}: {}", mismatch(self)));
        }
        self.convert_any(value, ty)
    }
}

fn pointer_doubt<'a>(from: Ty<'a>, to: Ty<'a>) -> Option<&'static str> {
    let differ_in_sign = from.is_integer() && to.is_integer() && from.size() == to.size();
    if !(from.is_void() || to.is_void() || differ_in_sign || from.matches(to)) {
        return Some("these pointer types don't match");
    }
    (from.qualifiers.is_const && !to.qualifiers.is_const).then_some("'const' is lost")
}
