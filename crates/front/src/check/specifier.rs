//! Declaration specifiers and type names.

use std::rc::Rc;

use lang_c::ast::{self, DeclarationSpecifier, SpecifierQualifier, TypeSpecifier};
use pathfold_ir::{FloatKind, IntKind, Span};

use super::attribute::Attributes;
use super::{Checker, Meaning, Syntax};
use crate::diagnostic::{Problem, Result, fail};
use crate::parse::{Anchor, is_keyword};
use crate::types::{Opaque, Qualifiers, Shape, Ty};

#[derive(Clone, Copy)]
pub(super) struct Specifiers<'a> {
    pub(super) ty: Ty<'a>,
    /// `typedef`, `extern`, `static`, or empty.
    pub(super) storage: &'a str,
    pub(super) is_inline: bool,
    pub(super) is_thread_local: bool,
    /// Whether the type is that of the initialiser.
    pub(super) is_inferred: bool,
    pub(super) attributes: Attributes,
}

/// lang-c has two kinds of list for the same thing.
pub(super) trait Specifier {
    fn of_type(&self) -> Option<&Syntax<TypeSpecifier>>;
}

impl Specifier for DeclarationSpecifier {
    fn of_type(&self) -> Option<&Syntax<TypeSpecifier>> {
        if let Self::TypeSpecifier(specifier) = self { Some(specifier) } else { None }
    }
}

impl Specifier for SpecifierQualifier {
    fn of_type(&self) -> Option<&Syntax<TypeSpecifier>> {
        if let Self::TypeSpecifier(specifier) = self { Some(specifier) } else { None }
    }
}

impl<'a> Checker<'a, '_> {
    pub(super) fn specifiers(&mut self, list: &[Syntax<impl Specifier>]) -> Result<Specifiers<'a>> {
        let attributes = self.attributes(Anchor::Specifiers, self.index(&list[0]), Attributes::default())?;
        let mut result = Specifiers {
            ty: Ty::INT,
            storage: "",
            is_inline: false,
            is_thread_local: false,
            is_inferred: false,
            attributes,
        };
        let (mut qualifiers, mut words, mut named, mut is_auto) = (Qualifiers::NONE, Vec::new(), None, false);
        for node in list {
            let token = self.token(node);
            match (node.node.of_type(), token.text) {
                (Some(Syntax { node: TypeSpecifier::Signed, .. }), _) => result.is_inferred = is_auto,
                (Some(_), "__auto_type") => result.is_inferred = true,
                (Some(specifier), word) => match self.named_type(specifier)? {
                    Some(_) if named.is_some() => return fail(token.span, "this declaration has two types"),
                    Some(ty) => named = Some(ty),
                    None => words.push(word),
                },
                (None, "typedef" | "extern" | "static") if !result.storage.is_empty() => {
                    return fail(token.span, format!("'{}' can't go with '{}'", token.text, result.storage));
                }
                (None, "typedef" | "extern" | "static") => result.storage = token.text,
                (None, "inline") => result.is_inline = true,
                (None, "_Thread_local") => result.is_thread_local = true,
                (None, "_Noreturn") => result.attributes.never_returns = true,
                (None, "auto") => is_auto = true,
                (None, word) => qualifiers.add(word),
            }
        }
        let span = self.token(&list[0]).to(self.last_token(&list[list.len() - 1]));
        result.ty = self.combine(named, words, span)?.qualified(qualifiers);
        Ok(result)
    }

    pub(super) fn type_name(&mut self, node: &Syntax<ast::TypeName>) -> Result<Ty<'a>> {
        let specifiers = self.specifiers(&node.node.specifiers)?;
        if !specifiers.storage.is_empty() {
            return fail(self.span(node), format!("'{}' can't be part of a type's name", specifiers.storage));
        }
        Ok(self.declarator(&specifiers, node.node.declarator.as_ref())?.ty)
    }

    /// The type of a type argument, or of an expression that is not evaluated.
    pub(super) fn type_of(&mut self, node: &Syntax<ast::Expression>) -> Result<Ty<'a>> {
        match self.type_argument(node) {
            Some(name) => self.type_name(name),
            None => Ok(self.unevaluated(node)?.ty),
        }
    }

    /// The type that was parsed aside under this token.
    pub(super) fn type_aside(&mut self, token: usize) -> Result<Option<Ty<'a>>> {
        Rc::clone(&self.item).aside(token).map(|aside| self.type_of(aside)).transpose()
    }

    /// Gives nothing for a basic type's keyword.
    fn named_type(&mut self, node: &Syntax<TypeSpecifier>) -> Result<Option<Ty<'a>>> {
        let token = self.token(node);
        Ok(Some(match &node.node {
            TypeSpecifier::Struct(record) => self.record(record)?,
            TypeSpecifier::Enum(enumeration) => self.enumeration(enumeration)?,
            TypeSpecifier::TypeOf(operand) => {
                let mut ty = match &operand.node {
                    ast::TypeOf::Expression(expression) => self.type_of(expression)?,
                    ast::TypeOf::Type(name) => self.type_name(name)?,
                };
                ty.qualifiers.add(token.text);
                if token.text == "typeof_unqual" { ty.unqualified() } else { ty }
            }
            _ => match self.type_aside(self.index(node))? {
                Some(ty) => ty,
                None if is_keyword(token.text) => return Ok(None),
                None => match self.names.get(token.text) {
                    Some(binding) if binding.meaning == Meaning::Type => binding.ty,
                    _ if self.linker.log.errors > 0 || !self.frame.problems.is_empty() => {
                        return Err(Problem::REPORTED);
                    }
                    _ => return fail(token.span, format!("the type '{}' is not usable here", token.text)),
                },
            },
        }))
    }

    fn combine(&self, named: Option<Ty<'a>>, mut words: Vec<&str>, span: Span) -> Result<Ty<'a>> {
        let is_complex = words.contains(&"_Complex");
        words.retain(|&word| word != "_Complex");
        let ty = match named {
            Some(ty) => words.is_empty().then_some(ty),
            None if is_complex && words.is_empty() => Some(Ty::new(Shape::Float(FloatKind::Double))),
            None => basic_type(&mut words),
        };
        let Some(ty) = ty else { return fail(span, format!("{} is not a valid type", self.quote(span))) };
        Ok(if is_complex { self.complex(ty) } else { ty })
    }

    pub(super) fn complex(&self, part: Ty<'a>) -> Ty<'a> {
        let size = 2 * part.size().filter(|_| part.record().is_none()).unwrap_or(1).min(16);
        Ty::new(Shape::Opaque(self.arena.alloc(Opaque { name: "_Complex", size, align: part.align() })))
    }
}

fn basic_type<'a>(words: &mut Vec<&str>) -> Option<Ty<'a>> {
    let sign = words.iter().position(|word| word.ends_with("signed")).map(|index| words.remove(index));
    let pick = |signed, unsigned| Shape::Int(if sign == Some("unsigned") { unsigned } else { signed });
    words.sort_unstable();
    Some(Ty::new(match (sign, &words[..]) {
        (None, ["char"]) => Shape::Int(IntKind::Char),
        (_, ["char"]) => pick(IntKind::SignedChar, IntKind::UnsignedChar),
        (_, ["short"] | ["int", "short"]) => pick(IntKind::Short, IntKind::UnsignedShort),
        (_, [] | ["int"]) => pick(IntKind::Int, IntKind::UnsignedInt),
        (_, ["long"] | ["int", "long"]) => pick(IntKind::Long, IntKind::UnsignedLong),
        (_, ["long", "long"] | ["int", "long", "long"]) => pick(IntKind::LongLong, IntKind::UnsignedLongLong),
        (_, ["__int128"]) => Shape::wide(sign != Some("unsigned")),
        (None, ["void"]) => Shape::Void,
        (None, ["_Bool"]) => Shape::Int(IntKind::Bool),
        (None, ["float"]) => Shape::Float(FloatKind::Float),
        (None, ["double"]) => Shape::Float(FloatKind::Double),
        (None, ["double", "long"]) => Shape::Float(FloatKind::LongDouble),
        (None, ["__float128"]) => Shape::Opaque(&Opaque { name: "_Float128", size: 16, align: 16 }),
        _ => return None,
    }))
}
