//! The compiler's built-in operations that a macro can't express.

use lang_c::ast::{BinaryOperator, Expression};
use pathfold_ir::{FunctionId, IntKind, ListState, Span};

use super::{Checker, Syntax};
use crate::diagnostic::{Problem, Result, fail};
use crate::lex::Token;
use crate::library;
use crate::tree::{Expr, Kind, Node};
use crate::types::Ty;

type Argument = Syntax<Expression>;

impl<'a> Checker<'a, '_> {
    /// Gives nothing if `name`, which is not declared, is no built-in.
    pub(super) fn builtin(
        &mut self,
        name: &Token<'a>,
        arguments: &[Argument],
        span: Span,
    ) -> Result<Option<Expr<'a>>> {
        if let ("assert" | "klee_assert", [condition]) = (name.text, arguments) {
            return self.assertion(name, condition, span);
        }
        if let Some(operation) = self.atomic_builtin(name, arguments, span)? {
            return Ok(Some(operation));
        }
        let Some(operation) = name.text.strip_prefix("__builtin_") else { return Ok(None) };
        Ok(Some(match (operation, arguments) {
            ("va_start", [list, ..]) => self.va_start(list, span)?,
            ("va_end", [list]) => {
                let list = self.va_list_argument(list)?;
                let end = self.set_list(list, ListState::Ended, span)?;
                self.convert(end, Ty::VOID)
            }
            ("va_copy", [to, from]) => {
                let (to, from) = (self.va_list_argument(to)?, self.va_list_argument(from)?);
                let value = self.rvalue(from)?;
                let copy = self.assign(to, value, span.into())?;
                self.after_list_check(from, None, self.convert(copy, Ty::VOID), span)?
            }
            ("va_arg", [list, ty]) => self.va_arg(list, ty, span)?,
            ("offsetof", [ty, member]) => {
                let pointer = self.type_of(ty)?.pointer(self.arena);
                let null = self.integer(0, pointer, span);
                let member = self.designated_member(self.dereference(null, span.into())?, member)?;
                let address = self.address_of(member, span.into())?;
                self.convert(address, Ty::SIZE)
            }
            ("types_compatible_p", [one, other]) => {
                let is_compatible = self.type_of(one)?.matches(self.type_of(other)?);
                self.integer(is_compatible.into(), Ty::INT, span)
            }
            ("constant_p", [operand]) => {
                let is_constant = self.unevaluated(operand)?.constant().is_some();
                self.integer(is_constant.into(), Ty::INT, span)
            }
            ("choose_expr", [test, then, otherwise]) => {
                let holds = self.integer_constant(test, "the first argument")? != 0;
                self.expression(if holds { then } else { otherwise })?
            }
            (
                "va_start" | "va_end" | "va_copy" | "va_arg" | "offsetof" | "types_compatible_p"
                | "constant_p" | "choose_expr",
                _,
            ) => {
                return fail(span, format!("'{operation}' gets the wrong number of arguments"));
            }
            _ => self.library_builtin(name, operation, arguments, span)?,
        }))
    }

    /// `__builtin_f` is the library's function of that name, or else its `f`.
    fn library_builtin(
        &mut self,
        name: &Token<'a>,
        plain: &'a str,
        arguments: &[Argument],
        span: Span,
    ) -> Result<Expr<'a>> {
        let known = self.linked.get(name.text).copied();
        let Some(binding) =
            known.or_else(|| self.library_function(name.text)).or_else(|| self.library_function(plain))
        else {
            // Only so that it is known what they name. Some may be types.
            arguments.iter().for_each(|argument| _ = self.value(argument));
            return Ok(self.make(Kind::Unsupported(name.text), Ty::INT, span));
        };
        self.linked.insert(name.text, binding);
        let callee = self.bound(name, binding)?;
        let arguments = arguments.iter().map(|argument| self.value(argument)).collect::<Result<_>>()?;
        self.call_with(callee, arguments, span)
    }

    /// What the macro of `<assert.h>` would give.
    fn assertion(&mut self, name: &Token<'a>, condition: &Argument, span: Span) -> Result<Option<Expr<'a>>> {
        const CHECK: &str = "__pathfold_assert";
        if self.linked.contains_key(name.text)
            || (!self.linked.contains_key(CHECK) && self.declares_later(name.text))
        {
            return Ok(None);
        }
        let known = self.linked.get(CHECK).copied();
        let Some(binding) = known.or_else(|| self.library_function(CHECK)) else { return Ok(None) };
        if self.linked.insert(CHECK, binding).is_none() && name.text == "assert" {
            let problem = Problem::new(name.span, "'assert' is used without its header");
            self.linker.log.warning(library::suggest_header(problem, name.text, name.span));
        }
        let value = self.value(condition)?;
        let text = self.linker.files.sources.text(self.span(condition)).bytes().chain([0]).collect();
        let text = self.string(text, IntKind::Char, span);
        let (callee, arguments) = (self.bound(name, binding)?, vec![self.truth(value)?, self.rvalue(text)?]);
        self.call_with(callee, arguments, span).map(Some)
    }

    /// A `va_list` points to the next argument.
    pub(super) fn va_list(&self) -> Ty<'a> {
        Ty::int(IntKind::Char).pointer(self.arena)
    }

    fn va_list_argument(&mut self, node: &Argument) -> Result<Expr<'a>> {
        let list = self.expression(node)?;
        if !list.ty.matches(self.va_list()) {
            return fail(list.span(), format!("expected a va_list, not '{}'", list.ty));
        }
        Ok(list)
    }

    fn va_start(&mut self, list: &Argument, span: Span) -> Result<Expr<'a>> {
        let Some(variadic) = self.frame.variadic else {
            return fail(span, "va_start can only be used in a function whose parameters end with '...'");
        };
        let list = self.va_list_argument(list)?;
        let first = self.rvalue(self.make(Kind::Local(variadic), self.va_list(), span))?;
        let assignment = self.assign(list, first, span.into())?;
        Ok(self.convert(assignment, Ty::VOID))
    }

    fn va_arg(&mut self, list: &Argument, ty: &Argument, span: Span) -> Result<Expr<'a>> {
        let (list, ty) = (self.va_list_argument(list)?, self.type_of(ty)?);
        let Some(size) = ty.size() else {
            return fail(span, format!("an argument can't have the type '{ty}'"));
        };
        let step = self.integer(size.next_multiple_of(8), Ty::LONG, span);
        let argument = self.update("+", list, step, true, span.into())?;
        let value = self.rvalue(self.make(Kind::Deref(argument), ty, span))?;
        self.after_list_check(list, Some(ty), value, span)
    }

    fn after_list_check(
        &mut self,
        list: Expr<'a>,
        wanted: Option<Ty<'a>>,
        then: Expr<'a>,
        span: Span,
    ) -> Result<Expr<'a>> {
        if list.has_effects {
            return Ok(then);
        }
        let kind = Kind::CheckList(self.rvalue(list)?, wanted.map(|ty| &*self.arena.alloc(ty)));
        Ok(self.sequence(&[self.make(kind, Ty::VOID, span)], then, span.into()))
    }

    fn set_list(&mut self, list: Expr<'a>, state: ListState, span: Span) -> Result<Expr<'a>> {
        self.assign(list, self.integer(state as u64, self.va_list(), span), span.into())
    }

    /// A function such as `vprintf` leaves its list unusable (C17 7.16p3).
    pub(super) fn spending_list(&mut self, function: FunctionId, call: Expr<'a>) -> Result<Expr<'a>> {
        let function = &self.linker.tree.functions[function];
        let takes_list = function.name.starts_with('v')
            && (function.name.ends_with("printf") || function.name.ends_with("scanf"))
            && self.is_built_in(function.span);
        match call.kind {
            Kind::Call { arguments: &[.., &Node { kind: Kind::Load(list), .. }], .. }
                if takes_list && !list.has_effects && !list.ty.qualifiers.is_const && list.is_lvalue() =>
            {
                let ((call, result), spend) =
                    (self.remember(call), self.set_list(list, ListState::Spent, call.span())?);
                Ok(self.sequence(&[call, spend], result, call.place))
            }
            _ => Ok(call),
        }
    }

    /// Follows the second argument of `offsetof` from `base`.
    fn designated_member(&mut self, base: Expr<'a>, node: &Argument) -> Result<Expr<'a>> {
        match &node.node {
            Expression::Identifier(name) => self.member(base, self.token(name), base.place),
            Expression::Member(member) if self.token(&member.node.operator).text == "." => {
                let outer = self.designated_member(base, &member.node.expression)?;
                self.member(outer, self.token(&member.node.identifier), base.place)
            }
            Expression::BinaryOperator(binary) if binary.node.operator.node == BinaryOperator::Index => {
                let array = self.designated_member(base, &binary.node.lhs)?;
                let (pointer, index) = (self.rvalue(array)?, self.value(&binary.node.rhs)?);
                self.subscript(pointer, index, base.place)
            }
            _ => fail(self.span(node), "expected the name of a member"),
        }
    }
}
