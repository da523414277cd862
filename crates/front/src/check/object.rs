//! Reaching objects: members, subscripts, `*` and `&`.

use lang_c::ast;

use super::evaluate::Value;
use super::primary::is_slip;
use super::{Checker, Syntax};
use crate::diagnostic::{Problem, Result, fail};
use crate::lex::Token;
use crate::tree::{Expr, Kind, Place};
use crate::types::{Qualifiers, Ty};

impl<'a> Checker<'a, '_> {
    pub(super) fn member_access(&mut self, node: &Syntax<ast::MemberExpression>) -> Result<Expr<'a>> {
        let mut base = self.expression(&node.node.expression)?;
        let operator = self.token(&node.node.operator);
        let misuse = |ty: Ty, what: &str, other: &str| {
            let message =
                format!("{} is {what} ('{ty}'): use '{other}' to reach a member", self.quote(base.span()));
            Err(Problem::new(operator.span, message)
                .fix(format!("Write '{other}'"), vec![(operator.span, other.to_owned())]))
        };
        match operator.text {
            "." if base.ty.pointee().is_some_and(|target| target.record().is_some()) => {
                return misuse(base.ty, "a pointer", "->");
            }
            "->" if base.ty.record().is_some() => return misuse(base.ty, "not a pointer", "."),
            "->" => {
                let pointer = self.rvalue(base)?;
                base = self.dereference(pointer, pointer.place)?;
            }
            _ => {}
        }
        self.member(base, self.token(&node.node.identifier), self.span(node).into())
    }

    pub(super) fn member(&mut self, mut base: Expr<'a>, name: &Token, place: Place) -> Result<Expr<'a>> {
        if base.ty.qualifiers.is_atomic && base.ty.record().is_some() {
            self.warn(name.span, "an access to a member of an atomic structure is not atomic");
            let qualifiers = Qualifiers { is_atomic: false, ..base.ty.qualifiers };
            base = self.make(base.kind, Ty { qualifiers, ..base.ty }, base.place);
        }
        for index in self.member_path(base.ty, name)? {
            let Some(layout) = base.ty.layout() else { break };
            let member = &layout.members[index];
            base = self.make(Kind::Member(base, member), member.ty.qualified(base.ty.qualifiers), place);
        }
        Ok(base)
    }

    /// The indices of the members that lead to `name`, the outermost first.
    pub(super) fn member_path(&self, ty: Ty<'a>, name: &Token) -> Result<Vec<usize>> {
        let ty = ty.unqualified();
        let Some(layout) = ty.layout() else {
            let reason =
                if ty.record().is_some() { "is not defined here" } else { "is not a structure or union" };
            return fail(name.span, format!("'{ty}' {reason}, so it has no member named '{}'", name.text));
        };
        if let Some(path) = layout.path_to(name.text) {
            return Ok(path.into_iter().rev().collect());
        }
        let problem = Problem::new(name.span, format!("{ty} has no member named '{}'", name.text));
        Err(
            match layout
                .members
                .iter()
                .filter_map(|member| member.name)
                .find(|known| is_slip(name.text, known))
            {
                Some(known) => problem.fix(format!("Write '{known}'"), vec![(name.span, known.to_owned())]),
                None => problem,
            },
        )
    }

    pub(super) fn subscript(&mut self, left: Expr<'a>, right: Expr<'a>, place: Place) -> Result<Expr<'a>> {
        let (left, right) = (self.wide_index(left)?, self.wide_index(right)?);
        let element = left.ty.pointee().unwrap_or(Ty::INT);
        if let Some(unsupported) = self.unsupported_operation(&[left, right], Some(element), place) {
            return Ok(unsupported);
        }
        let pointer = match (left.ty.is_pointer(), right.ty.is_pointer()) {
            (true, _) if right.ty.is_integer() => self.offset(left, right, false, place)?,
            (_, true) if left.ty.is_integer() => self.offset_reversed(left, right, place)?,
            (true, _) => {
                return fail(right.span(), format!("an index must be an integer, not '{}'", right.ty));
            }
            _ => {
                let name = self.quote(left.span());
                return fail(
                    left.span(),
                    format!("{name} is not an array or a pointer: its type is '{}'", left.ty),
                );
            }
        };
        self.dereference(pointer, place)
    }

    pub(super) fn dereference(&self, pointer: Expr<'a>, place: Place) -> Result<Expr<'a>> {
        let Some(target) = pointer.ty.pointee() else {
            let name = self.quote(pointer.span());
            return fail(pointer.span(), format!("{name} is not a pointer: its type is '{}'", pointer.ty));
        };
        Ok(self.make(Kind::Deref(pointer), target, place))
    }

    pub(super) fn address_of(&mut self, target: Expr<'a>, place: Place) -> Result<Expr<'a>> {
        if !target.is_lvalue() && target.ty.signature().is_none() {
            return fail(
                target.span(),
                format!("{} is a value, so it has no address", self.quote(target.span())),
            );
        }
        if target.bit_field().is_some() {
            return fail(target.span(), "a bit-field has no address");
        }
        if let Kind::Local(local) = target.kind {
            self.frame.locals[local].is_in_memory = true;
        }
        let ty = target.ty.pointer(self.arena);
        self.check_complexity(ty, place.span)?;
        Ok(match self.evaluate_address(target) {
            // `&((struct s *)0)->member`, the old way to write `offsetof`.
            Some(Value::Bits(bits)) => self.make(Kind::Constant(bits), ty, place),
            _ => self.make(Kind::Address(target), ty, place),
        })
    }
}
