//! Enumerations. Each is an integer type, chosen as GCC does.

use std::num::NonZeroU32;

use lang_c::ast;
use pathfold_ir::Scalar;

use super::attribute::{Attributes, integer_of_size};
use super::{Binding, Checker, Meaning, Syntax};
use crate::constant;
use crate::diagnostic::{Problem, Result, fail};
use crate::parse::Anchor;
use crate::types::Ty;

impl<'a> Checker<'a, '_> {
    pub(super) fn enumeration(&mut self, node: &Syntax<ast::EnumType>) -> Result<Ty<'a>> {
        let tag = node.node.identifier.as_ref().map(|tag| self.token(tag));
        let attributes = self.attributes(Anchor::Tag, self.index(node), Attributes::default())?;
        let fixed = attributes.underlying.map(|colon| self.type_aside(colon)).transpose()?.flatten();
        if fixed.is_some_and(|ty| !ty.is_integer()) {
            return fail(
                self.token(node).span,
                "the underlying type of an enumeration must be an integer type",
            );
        }
        if let Some(tag) = tag.filter(|_| node.node.enumerators.is_empty())
            && let Some(known) = self.tags.get(tag.text)
        {
            let problem = || Problem::new(tag.span, format!("'{}' is not the tag of an enum", tag.text));
            return if known.ty.is_integer() {
                Ok(known.ty)
            } else {
                Err(problem().note(known.span, "it is declared here"))
            };
        }
        let (mut next, mut least, mut greatest) = (0, 0, 0);
        for enumerator in &node.node.enumerators {
            let value = self.enumerator(&enumerator.node, next, fixed)?;
            (next, least, greatest) = (value + 1, least.min(value), greatest.max(value));
        }
        let ty = fixed.unwrap_or_else(|| holding(least, greatest, if attributes.is_packed { 1 } else { 4 }));
        let enumeration =
            NonZeroU32::new(self.index(node) as u32 + 1).filter(|_| !node.node.enumerators.is_empty());
        let ty = Ty { enumeration, ..ty };
        if let Some(tag) = tag {
            self.tags.declare(tag.text, Binding { meaning: Meaning::Type, ty, span: tag.span });
        }
        Ok(ty)
    }

    fn enumerator(&mut self, node: &ast::Enumerator, next: i128, fixed: Option<Ty<'a>>) -> Result<i128> {
        let name = self.token(&node.identifier);
        let given =
            node.expression.as_ref().map(|it| self.integer_constant(it, "the value of an enumerator"));
        let value = given.unwrap_or(Ok(next)).unwrap_or_else(|problem| {
            self.frame.problems.push(problem);
            next
        });
        let ty = fixed.unwrap_or_else(|| {
            if constant::fits(value, Scalar::INT) { Ty::INT } else { holding(value, value, 4) }
        });
        let Some(scalar) = ty.scalar().filter(|&scalar| constant::fits(value, scalar)) else {
            return fail(name.span, format!("the value of '{}' does not fit in '{ty}'", name.text));
        };
        self.declare(name, Meaning::Constant(constant::truncate(value, scalar) as u64), ty)?;
        Ok(value)
    }
}

/// The narrowest type of at least `size` bytes for these values. It is unsigned if it can be.
fn holding<'a>(least: i128, greatest: i128, size: u64) -> Ty<'a> {
    let holds = |&size: &u64| {
        [least, greatest].iter().all(|&it| constant::fits(it, integer_of_size(size, least < 0).scalar()))
    };
    let size = [1, 2, 4].into_iter().filter(|&it| it >= size).find(holds).unwrap_or(8);
    Ty::int(integer_of_size(size, least < 0))
}
