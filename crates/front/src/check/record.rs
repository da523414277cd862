//! Structures and unions, laid out as the System V ABI for x86-64 says.

use std::cell::Cell;

use lang_c::ast::{self, StructDeclaration};
use pathfold_ir::{BitField, Span};
use rustc_hash::FxHashSet;

use super::attribute::Attributes;
use super::{Binding, Checker, Meaning, Syntax};
use crate::diagnostic::{Problem, Result, fail};
use crate::lex::Token;
use crate::limits;
use crate::parse::Anchor;
use crate::types::{Layout, Length, Member, Record, Shape, Ty};

/// A member before it has a place.
struct Field<'a> {
    name: Option<&'a str>,
    ty: Ty<'a>,
    width: Option<u8>,
    attributes: Attributes,
    span: Span,
}

impl<'a> Checker<'a, '_> {
    pub(super) fn record(&mut self, node: &Syntax<ast::StructType>) -> Result<Ty<'a>> {
        let keyword = self.token(node);
        let tag = node.node.identifier.as_ref().map(|tag| self.token(tag));
        let declarations = node.node.declarations.as_deref();
        let is_declared_here = declarations.is_some() || self.tokens[self.index(node) + 2].text == ";";
        let record = self.find_record(keyword, tag, is_declared_here, declarations.is_some())?;
        let Some(declarations) = declarations else { return Ok(Ty::new(Shape::Record(record))) };

        let attributes = self.attributes(Anchor::Tag, self.index(node), Attributes::default())?;
        let mut fields = Vec::new();
        for declaration in declarations {
            let result = match &declaration.node {
                StructDeclaration::Field(field) => self.fields(field, &mut fields),
                StructDeclaration::StaticAssert(assertion) => self.static_assertion(assertion),
            };
            // Lenient checking would go on with a wrong layout.
            match result {
                Err(problem) if !self.linker.config.lenient => self.frame.problems.push(problem),
                result => result?,
            }
        }
        let span = tag.unwrap_or(keyword).span;
        if record.layout.get().is_some() {
            return fail(span, format!("{} is defined twice", record.name.get()));
        }
        check_fields(&fields)?;
        let layout = self.lay_out(&fields, record.is_union, &attributes, keyword.pack);
        if layout.size > limits::TYPE_SIZE || layout.depth > limits::TYPE_DEPTH {
            return fail(
                span,
                format!("{} is too large, or has too many levels of members", record.name.get()),
            );
        }
        record.layout.set(Some(layout));
        Ok(Ty::new(Shape::Record(record)))
    }

    fn find_record(
        &mut self,
        keyword: &Token,
        tag: Option<&Token<'a>>,
        is_declared_here: bool,
        is_defined_here: bool,
    ) -> Result<&'a Record<'a>> {
        let is_union = keyword.text == "union";
        let known =
            tag.and_then(
                |it| if is_declared_here { self.tags.get_here(it.text) } else { self.tags.get(it.text) },
            );
        if let (Some(known), Some(tag)) = (known, tag) {
            let Some(record) = known.ty.record().filter(|record| record.is_union == is_union) else {
                let problem =
                    Problem::new(tag.span, format!("'{}' is not the tag of a {}", tag.text, keyword.text));
                return Err(problem.note(known.span, "it is declared here"));
            };
            // The built-in headers show more than the real ones, so the user's own definition wins.
            if !(is_defined_here && record.is_built_in && record.layout.get().is_some()) {
                return Ok(record);
            }
        }
        let name = self.arena.alloc_str(&format!("{} {}", keyword.text, tag.map_or(UNNAMED, |tag| tag.text)));
        let is_built_in = self.is_built_in(keyword.span);
        let record = &*self.arena.alloc(Record {
            name: Cell::new(name),
            is_union,
            is_built_in,
            layout: Cell::new(None),
        });
        if let Some(tag) = tag {
            self.tags.declare(
                tag.text,
                Binding { meaning: Meaning::Type, ty: Ty::new(Shape::Record(record)), span: tag.span },
            );
        }
        Ok(record)
    }

    fn fields(&mut self, node: &Syntax<ast::StructField>, fields: &mut Vec<Field<'a>>) -> Result<()> {
        let specifiers = self.specifiers(&node.node.specifiers)?;
        if !specifiers.storage.is_empty() {
            return fail(self.span(node), format!("a member can't be '{}'", specifiers.storage));
        }
        if node.node.declarators.is_empty() {
            match specifiers.ty.record().filter(|record| record.name.get().ends_with(UNNAMED)) {
                Some(_) => fields.push(Field {
                    name: None,
                    ty: specifiers.ty,
                    width: None,
                    attributes: specifiers.attributes,
                    span: self.span(node),
                }),
                None => self.warn(self.span(node), "this declares no member"),
            }
        }
        for declarator in &node.node.declarators {
            let declared = self.declarator(&specifiers, declarator.node.declarator.as_ref())?;
            let (ty, span) =
                (declared.ty, declared.name.map_or_else(|| self.span(declarator), |name| name.span));
            if ty.has_variable_size() {
                return fail(span, "the length of an array member must be a constant");
            }
            if ty.size().is_none() && ty.elements().is_none() {
                return fail(
                    span,
                    format!(
                        "a member can't have the {} type '{ty}'",
                        if ty.signature().is_some() { "function" } else { "incomplete" }
                    ),
                );
            }
            let name = declared.name.map(|name| name.text);
            let width = declarator
                .node
                .bit_width
                .as_ref()
                .map(|it| self.width(it, ty, name.is_some()))
                .transpose()?;
            fields.push(Field { name, ty, width, attributes: declared.attributes, span });
        }
        Ok(())
    }

    fn width(&mut self, node: &Syntax<ast::Expression>, ty: Ty<'a>, is_named: bool) -> Result<u8> {
        let Shape::Int(kind) = ty.shape else {
            return fail(self.span(node), format!("a bit-field can't have the type '{ty}'"));
        };
        let (least, most) = (u8::from(is_named), if ty.is_bool() { 1 } else { kind.bits() });
        match u8::try_from(self.integer_constant(node, "the width of a bit-field")?) {
            Ok(width) if (least..=most).contains(&width) => Ok(width),
            _ => fail(self.span(node), format!("the width of this bit-field must be from {least} to {most}")),
        }
    }

    fn lay_out(&self, fields: &[Field<'a>], is_union: bool, attributes: &Attributes, pack: u8) -> Layout<'a> {
        // Positions count bits.
        let (mut members, mut end, mut align, mut depth) =
            (Vec::new(), 0_u64, attributes.align.unwrap_or(1), 0);
        let mut first_bits = None;
        for field in fields {
            let is_packed = attributes.is_packed || field.attributes.is_packed;
            let mut own_align =
                if is_packed { 1 } else { field.ty.align() }.max(field.attributes.align.unwrap_or(1));
            if pack != 0 {
                own_align = own_align.min(pack.into());
            }
            let unit = 8 * field.ty.size().unwrap_or(0);
            let free = if is_union { 0 } else { end };
            let start = match field.width.map(u64::from) {
                Some(0) => free.next_multiple_of(unit),
                Some(width)
                    if field.attributes.align.is_none()
                        && (is_packed || pack != 0 || free % unit + width <= unit) =>
                {
                    free
                }
                _ => free.next_multiple_of(8 * own_align),
            };
            end = end.max(start + field.width.map_or(unit, u64::from)).min(16 * limits::TYPE_SIZE);
            first_bits = field.width.filter(|&width| width > 0).map(|_| first_bits.unwrap_or(start / 8));
            if field.name.is_some() || field.width.is_none() {
                let lead = first_bits.and_then(|first| u16::try_from(start / 8 - first).ok()).unwrap_or(0);
                let bits = field.width.map(|width| BitField { shift: (start % 8) as u8, width, lead });
                members.push(Member { name: field.name, ty: field.ty, offset: start / 8, bits });
                align = align.max(own_align);
                depth = depth.max(1 + value_depth(field.ty));
            }
        }
        let members = self.arena.alloc_slice_copy(&members);
        let mut names: Vec<_> = members
            .iter()
            .enumerate()
            .flat_map(|(index, it)| names_in(it.name, it.ty).map(move |name| (name, index)))
            .collect();
        names.sort_unstable();
        let names = self.arena.alloc_slice_copy(&names);
        Layout { members, names, size: end.div_ceil(8).next_multiple_of(align), align, depth }
    }
}

/// In the name of a record without a tag, until a typedef names it.
pub(super) const UNNAMED: &str = "(unnamed)";

fn value_depth(ty: Ty) -> u32 {
    ty.elements()
        .map_or_else(|| ty.layout().map_or(0, |layout| layout.depth), |(element, _)| 1 + value_depth(element))
}

/// A member's own name, or those that an anonymous member brings.
fn names_in<'a>(name: Option<&'a str>, ty: Ty<'a>) -> impl Iterator<Item = &'a str> {
    let inner = ty.layout().filter(|_| name.is_none()).map_or(&[][..], |layout| layout.names);
    name.into_iter().chain(inner.iter().map(|&(name, _)| name))
}

fn check_fields(fields: &[Field]) -> Result<()> {
    let mut names = FxHashSet::default();
    for (index, field) in fields.iter().enumerate() {
        if let Some(name) = names_in(field.name, field.ty).find(|&name| !names.insert(name)) {
            return fail(field.span, format!("there is already a member named '{name}'"));
        }
        if matches!(field.ty.elements(), Some((_, Length::Unknown))) && index + 1 < fields.len() {
            return fail(field.span, "only the last member may be an array without a length");
        }
    }
    Ok(())
}
