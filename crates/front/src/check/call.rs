//! Function calls.

use lang_c::ast::{self, Expression};
use pathfold_ir::{FunctionId, Span};

use super::convert::argument_type;
use super::{Checker, Syntax};
use crate::diagnostic::{Problem, Result, fail};
use crate::lex::{self, Token};
use crate::tree::{Expr, Kind};
use crate::types::Signature;
use crate::{machine, plural};

impl<'a> Checker<'a, '_> {
    pub(super) fn call(&mut self, node: &Syntax<ast::CallExpression>) -> Result<Expr<'a>> {
        if let Some(value) = self.call_of_logic(node)? {
            return Ok(value);
        }
        let call = self.plain_call(node)?;
        Ok(self.after_call(self.index(&node.node.callee), call))
    }

    pub(super) fn plain_call(&mut self, node: &Syntax<ast::CallExpression>) -> Result<Expr<'a>> {
        let span = self.span(node);
        let callee = match &node.node.callee.node {
            Expression::Identifier(name) if self.names.get(self.token(name).text).is_none() => {
                let name = self.token(name);
                if let Some(result) = self.builtin(name, &node.node.arguments, span)? {
                    return Ok(result);
                }
                let binding = self.implicit_function(name)?;
                self.bound(name, binding)?
            }
            _ => self.expression(&node.node.callee)?,
        };
        let arguments =
            node.node.arguments.iter().map(|argument| self.value(argument)).collect::<Result<_>>()?;
        match callee.kind {
            Kind::Function(function)
                if self.linker.files.uses_machine()
                    && machine::is_error(&self.linker.tree.functions[function]) =>
            {
                self.error_call(function, callee, arguments, span)
            }
            _ => self.call_with(callee, arguments, span),
        }
    }

    /// A function of the library that the text does not name, whichever headers the unit includes.
    fn library_callee(&mut self, name: &'a str, span: Span) -> Result<Expr<'a>> {
        let binding = self.linked.get(name).copied().or_else(|| self.library_function(name));
        let binding = binding.ok_or_else(|| Problem::new(span, format!("'{name}' is not declared")))?;
        if name.starts_with("__") {
            self.linked.insert(name, binding);
        }
        self.bound(&Token::new(lex::Kind::Word, name, span), binding)
    }

    pub(super) fn library_id(&mut self, name: &'a str, span: Span) -> Result<FunctionId> {
        match self.library_callee(name, span)?.kind {
            Kind::Function(function) => Ok(function),
            _ => fail(span, format!("this needs the function '{name}', but that is a variable")),
        }
    }

    pub(super) fn library_call(
        &mut self,
        name: &'a str,
        arguments: Vec<Expr<'a>>,
        span: Span,
    ) -> Result<Expr<'a>> {
        let callee = self.library_callee(name, span)?;
        self.call_with(callee, arguments, span)
    }

    pub(super) fn call_with(
        &mut self,
        callee: Expr<'a>,
        mut arguments: Vec<Expr<'a>>,
        span: Span,
    ) -> Result<Expr<'a>> {
        let pointer = self.rvalue(callee)?;
        let Some(signature) = pointer.ty.pointee().and_then(|target| target.signature()) else {
            let name = self.quote(callee.span());
            return fail(callee.span(), format!("{name} is not a function: its type is '{}'", callee.ty));
        };
        self.check_count(callee, signature, arguments.len(), span)?;
        for (index, argument) in arguments.iter_mut().enumerate() {
            let (ty, value) = match signature.parameters.get(index).filter(|_| signature.is_prototype) {
                Some(&ty) => (ty, *argument),
                None => (argument_type(self.promote(argument).ty), *argument),
            };
            let name = |sources: &pathfold_ir::Sources| {
                format!("parameter {} of '{}'", index + 1, sources.excerpt(callee.span()))
            };
            *argument = self.assignable(value, ty, &name)?;
        }
        if let Kind::Function(function) = callee.kind {
            self.frame.calls_setjmp |= self.linker.tree.functions[function].name.ends_with("setjmp");
        }
        let result = signature.result;
        if let Some(name) = result.unsupported().filter(|_| result.wide_sign().is_none()) {
            return Ok(self.make(Kind::Unsupported(name), result, span));
        }
        if result.size().is_none() && !result.is_void() {
            return fail(span, format!("this call gives the incomplete type '{result}'"));
        }
        let temporary =
            (result.scalar().is_none() && !result.is_void()).then(|| self.add_temporary(result, span));
        let arguments = self.arena.alloc_slice_copy(&arguments);
        let call = self.make(Kind::Call { callee: pointer, arguments, temporary }, result, span);
        match callee.kind {
            Kind::Function(function) if result.is_integer() => self.spending_list(function, call),
            _ => Ok(call),
        }
    }

    fn check_count(
        &mut self,
        callee: Expr<'a>,
        signature: &Signature,
        given: usize,
        span: Span,
    ) -> Result<()> {
        let wanted = signature.parameters.len();
        if !signature.is_prototype || given == wanted || (given > wanted && signature.is_variadic) {
            return Ok(());
        }
        let (name, least) = (self.quote(callee.span()), if signature.is_variadic { "at least " } else { "" });
        let problem = Problem::new(
            span,
            format!("{name} takes {least}{}, but gets {given}", plural(wanted, "argument")),
        );
        let Kind::Function(function) = callee.kind else { return Err(problem) };
        Err(problem
            .note(self.linker.tree.functions[function].span, format!("it is declared as '{}'", callee.ty)))
    }
}
