//! Declarators: the pointers, arrays and functions that they derive from a type.

use lang_c::ast::{self, ArraySize, DeclaratorKind, DerivedDeclarator, Ellipsis};
use pathfold_ir::Span;

use super::attribute::Attributes;
use super::specifier::Specifiers;
use super::{Binding, Checker, Meaning, Syntax};
use crate::diagnostic::{Result, fail};
use crate::lex::Token;
use crate::limits;
use crate::parse::Anchor;
use crate::tree::{Expr, Kind, LocalId};
use crate::types::{Array, Length, Shape, Signature, Ty};

pub(super) struct Declarator<'a> {
    pub(super) name: Option<Token<'a>>,
    pub(super) ty: Ty<'a>,
    pub(super) attributes: Attributes,
    /// Of the last function type that was derived.
    pub(super) parameters: Parameters<'a>,
}

/// What a definition needs of its list of parameters.
#[derive(Default)]
pub(super) struct Parameters<'a> {
    pub(super) locals: Vec<LocalId>,
    pub(super) scope: Vec<(&'a str, Binding<'a>)>,
    pub(super) lengths: Vec<Expr<'a>>,
    /// The bare names of an old-style definition.
    pub(super) names: Vec<Token<'a>>,
}

impl<'a> Checker<'a, '_> {
    pub(super) fn declarator(
        &mut self,
        specifiers: &Specifiers<'a>,
        mut level: Option<&Syntax<ast::Declarator>>,
    ) -> Result<Declarator<'a>> {
        let name = level.and_then(|node| self.declarator_name(node));
        let mut attributes = specifiers.attributes;
        if let Some(name) = name {
            attributes = self.attributes(Anchor::Name, name, attributes)?;
        }
        let (name, ty) = (name.map(|name| self.tokens[name]), self.resized(specifiers.ty, &attributes));
        let mut result = Declarator { name, ty, attributes, parameters: Parameters::default() };
        while let Some(node) = level {
            let derived = &node.node.derived;
            let pointers =
                derived.iter().take_while(|it| matches!(it.node, DerivedDeclarator::Pointer(_))).count();
            for step in derived[..pointers].iter().chain(derived[pointers..].iter().rev()) {
                self.derive(step, &mut result)?;
            }
            level =
                if let DeclaratorKind::Declarator(inner) = &node.node.kind.node { Some(inner) } else { None };
        }
        Ok(result)
    }

    pub(super) fn declarator_name(&self, node: &Syntax<ast::Declarator>) -> Option<usize> {
        match &node.node.kind.node {
            DeclaratorKind::Abstract => None,
            DeclaratorKind::Identifier(name) => Some(self.index(name)),
            DeclaratorKind::Declarator(inner) => self.declarator_name(inner),
        }
    }

    fn derive(&mut self, step: &Syntax<DerivedDeclarator>, result: &mut Declarator<'a>) -> Result<()> {
        let (ty, span) = (result.ty, self.span(step));
        result.ty = match &step.node {
            DerivedDeclarator::Pointer(qualifiers) | DerivedDeclarator::Block(qualifiers) => {
                let mut pointer = ty.pointer(self.arena);
                qualifiers.iter().for_each(|qualifier| pointer.qualifiers.add(self.token(qualifier).text));
                pointer
            }
            DerivedDeclarator::Array(array) => self.array(ty, &array.node.size, span)?,
            _ if ty.elements().is_some() || ty.signature().is_some() => {
                return fail(span, format!("a function can't return '{ty}': return a pointer"));
            }
            DerivedDeclarator::Function(function) if function.node.parameters.is_empty() => {
                self.function_without_prototype(ty, &[])
            }
            DerivedDeclarator::Function(function) => {
                let lengths = self.frame.lengths.len();
                self.names.enter();
                let locals = self.parameters(&function.node.parameters);
                let (scope, lengths) = (self.names.leave(), self.frame.lengths.split_off(lengths));
                result.parameters = Parameters { locals: locals?, scope, lengths, names: Vec::new() };
                let types =
                    result.parameters.locals.iter().map(|&local| self.frame.locals[local].ty.unqualified());
                let parameters = self.arena.alloc_slice_fill_iter(types);
                let is_variadic = function.node.ellipsis == Ellipsis::Some;
                Ty::function(
                    Signature { result: ty.unqualified(), parameters, is_variadic, is_prototype: true },
                    self.arena,
                )
            }
            DerivedDeclarator::KRFunction(names) => {
                let names = names.iter().map(|name| *self.token(name)).collect();
                result.parameters = Parameters { names, ..Parameters::default() };
                self.function_without_prototype(ty, &[])
            }
        };
        self.check_complexity(result.ty, span)
    }

    pub(super) fn check_complexity(&self, ty: Ty<'a>, span: Span) -> Result<()> {
        if ty.depth > limits::TYPE_DEPTH || ty.weight > limits::TYPE_WEIGHT {
            let (depth, weight) = (limits::TYPE_DEPTH, limits::TYPE_WEIGHT);
            return fail(span, format!("this type is past the limit of {depth} levels or {weight} parts"));
        }
        Ok(())
    }

    pub(super) fn function_without_prototype(&self, result: Ty<'a>, parameters: &'a [Ty<'a>]) -> Ty<'a> {
        let signature =
            Signature { result: result.unqualified(), parameters, is_variadic: false, is_prototype: false };
        Ty::function(signature, self.arena)
    }

    fn array(&mut self, element: Ty<'a>, size: &ArraySize, span: Span) -> Result<Ty<'a>> {
        if element.size().is_none() && !element.has_variable_size() {
            return fail(span, format!("an array can't hold '{element}', whose size is not known"));
        }
        let length = match size {
            ArraySize::Unknown => Length::Unknown,
            ArraySize::VariableUnknown => Length::Variable(self.add_local(None, Ty::SIZE, span)),
            ArraySize::VariableExpression(length) | ArraySize::StaticExpression(length) => {
                self.length(length)?
            }
        };
        let mut ty = self.array_of(element, length, span)?;
        if let (ArraySize::StaticExpression(_), Shape::Array(array)) = (size, ty.shape) {
            ty.shape = Shape::Array(self.arena.alloc(Array { is_minimum: true, ..*array }));
        }
        Ok(ty)
    }

    pub(super) fn array_of(&self, element: Ty<'a>, length: Length, span: Span) -> Result<Ty<'a>> {
        let array = element.array(length, self.arena);
        if array.size().is_some_and(|size| size > limits::TYPE_SIZE) {
            return fail(span, "this array is larger than the address space");
        }
        Ok(array)
    }

    fn length(&mut self, node: &Syntax<ast::Expression>) -> Result<Length> {
        let length = self.value(node)?;
        let span = length.span();
        if !length.ty.is_integer() {
            return fail(span, format!("the length of an array must be an integer, not '{}'", length.ty));
        }
        if let Some(length) = self.evaluate_integer(length) {
            return u64::try_from(length)
                .map(Length::Fixed)
                .or_else(|_| fail(span, format!("the length of this array is negative: {length}")));
        }
        let local = self.add_local(None, Ty::SIZE, span);
        let target = self.make(Kind::Local(local), Ty::SIZE, span);
        let assignment = self.make(Kind::Assign(target, self.convert(length, Ty::SIZE)), Ty::SIZE, span);
        self.frame.lengths.push(assignment);
        Ok(Length::Variable(local))
    }

    fn parameters(&mut self, list: &[Syntax<ast::ParameterDeclaration>]) -> Result<Vec<LocalId>> {
        let mut locals = Vec::with_capacity(list.len());
        // The token pass adds a parameter to `(...)`.
        for node in list.iter().skip(usize::from(self.token(&list[0]).text == "...")) {
            let specifiers = self.specifiers(&node.node.specifiers)?;
            let declarator = self.declarator(&specifiers, node.node.declarator.as_ref())?;
            if list.len() > 1 || declarator.name.is_some() || !declarator.ty.is_void() {
                locals.push(self.parameter(declarator.name, declarator.ty, self.span(node))?);
            }
        }
        Ok(locals)
    }

    pub(super) fn parameter(&mut self, name: Option<Token<'a>>, ty: Ty<'a>, span: Span) -> Result<LocalId> {
        let written = if let Shape::Array(array) = ty.shape { Some(array) } else { None };
        let ty = match ty.elements() {
            Some((element, _)) => element.pointer(self.arena),
            None if ty.signature().is_some() => ty.pointer(self.arena),
            None if ty.is_void() => return fail(span, "a parameter can't have the type 'void'"),
            None => ty,
        };
        let local = self.add_local(name.map(|name| name.text), ty, name.map_or(span, |name| name.span));
        self.frame.locals[local].written = written;
        if let Some(name) = name {
            self.declare(&name, Meaning::Local(local), ty)?;
        }
        Ok(local)
    }
}
