//! Claims about what lies behind a pointer. In a precondition, they also give a pointer input its extent.

use lang_c::ast::{self, BinaryOperator, Expression, UnaryOperator};
use pathfold_ir::{Arithmetic, Clause, ClauseKind, Comparison, Span};

use super::invariant::Role;
use super::{Checker, Syntax};
use crate::diagnostic::{Result, fail};
use crate::tree::{Declared, Expr, Kind, LocalId, Node, Statement, StatementKind};
use crate::types::Ty;

type Operand = Syntax<Expression>;

pub(super) const EXTENT: &str = "__pathfold_extent";
const STRING: &str = "__pathfold_string";

impl<'a> Checker<'a, '_> {
    /// Gives nothing for any other call.
    pub(super) fn validity(&mut self, node: &Syntax<ast::CallExpression>) -> Result<Option<Expr<'a>>> {
        let (name, span) = (self.token(&node.node.callee).text, self.span(node));
        let (holds, function, extent) = match (name, &node.node.arguments[..]) {
            ("\\valid" | "\\valid_read", [set]) => {
                let range = self.elements(set)?;
                let writes = self.integer((name == "\\valid").into(), Ty::INT, span);
                let holds = self.library_call("__pathfold_valid", [&range[..], &[writes]].concat(), span)?;
                (holds, EXTENT, vec![range[0], range[1], range[2], writes])
            }
            ("valid_string" | "valid_read_string", [string]) if self.is_in_acsl() => {
                let string = self.pointer(string)?;
                let length = self.library_call("strlen", vec![string], span)?;
                (
                    self.sequence(&[length], self.integer(1, Ty::INT, span), span.into()),
                    STRING,
                    vec![string, self.integer((name == "valid_string").into(), Ty::INT, span)],
                )
            }
            ("\\separated", sets @ [_, _, ..]) if sets.len() <= 8 => {
                return self.separated(sets, span).map(Some);
            }
            ("\\valid" | "\\valid_read" | "\\separated", _) => {
                return fail(span, "this form is not supported");
            }
            (
                "__CPROVER_r_ok" | "__CPROVER_w_ok" | "__CPROVER_rw_ok" | "__CPROVER_is_fresh",
                [pointer, size @ ..],
            ) if size.len() <= 1 => {
                let pointer = self.pointer(pointer)?;
                let stride = self.size_of(pointer.ty.pointee().unwrap_or(Ty::VOID), span.into())?;
                let size = size.first().map_or(Ok(stride), |size| self.value(size))?;
                let size = self.cast(size, Ty::SIZE, size.place)?;
                let (holds, count) =
                    (self.library_call(name, vec![pointer, size], span)?, self.count(size, stride)?);
                if pointer.has_effects || size.assigns {
                    return Ok(Some(holds));
                }
                // CBMC lets a program write whatever it may read.
                let [start, writes] = [0, 1].map(|it| self.integer(it, Ty::INT, span));
                (holds, EXTENT, vec![pointer, start, count, writes])
            }
            _ => return Ok(None),
        };
        if self.invariant().role != Role::Precondition {
            return Ok(Some(holds));
        }
        if std::ptr::eq(self.tokens, self.unit) {
            self.frame.contract.clauses.push(Clause { kind: ClauseKind::Extent, span });
        }
        let extent = self.library_call(function, extent, span)?;
        Ok(Some(self.sequence(&[extent], holds, span.into())))
    }

    fn pointer(&mut self, node: &Operand) -> Result<Expr<'a>> {
        let pointer = self.value(node)?;
        if !pointer.ty.is_pointer() {
            return fail(pointer.span(), format!("expected a pointer, not '{}'", pointer.ty));
        }
        Ok(pointer)
    }

    /// The elements that hold so many bytes. For `n * sizeof *a` that is `n`, which spares the solver a division.
    fn count(&mut self, size: Expr<'a>, stride: Expr<'a>) -> Result<Expr<'a>> {
        let is_stride = |factor: Expr| factor.constant().is_some() && factor.constant() == stride.constant();
        match unconverted(size).kind {
            _ if stride.constant() == Some(1) => Ok(size),
            Kind::Arithmetic(Arithmetic::Multiply, count, factor)
            | Kind::Arithmetic(Arithmetic::Multiply, factor, count)
                if is_stride(factor) =>
            {
                Ok(self.convert(count, Ty::SIZE))
            }
            _ => {
                let spare = self.binary("-", stride, self.integer(1, Ty::SIZE, size.place), size.place)?;
                let rounded = self.binary("+", size, spare, size.place)?;
                self.binary("/", rounded, stride, size.place)
            }
        }
    }

    pub(super) fn is_range(&self, operands: &[Operand]) -> bool {
        self.frame.invariant.is_some()
            && operands.windows(2).any(|it| {
                self.tokens[self.index(&it[0])..self.index(&it[1])].iter().any(|it| it.text == "..")
            })
    }

    /// `p`, `p + i`, `p + (i .. j)` or `&p[i .. j]` as the pointer, the first index, the one after the last, and the
    /// size of an element.
    fn elements(&mut self, set: &Operand) -> Result<[Expr<'a>; 4]> {
        let (span, mut parts) = (self.span(set), None);
        match &set.node {
            Expression::BinaryOperator(sum) if sum.node.operator.node == BinaryOperator::Plus => {
                parts = Some(sum)
            }
            Expression::UnaryOperator(address) if address.node.operator.node == UnaryOperator::Address => {
                if let Expression::BinaryOperator(element) = &address.node.operand.node {
                    parts = Some(element).filter(|it| it.node.operator.node == BinaryOperator::Index);
                }
            }
            _ => {}
        }
        let pointer = self.pointer(parts.map_or(set, |it| &it.node.lhs))?;
        let stride = self.size_of(pointer.ty.pointee().unwrap_or(Ty::VOID), span.into())?;
        let (first, last) = match parts.map(|it| (&*it.node.rhs, &it.node.rhs.node)) {
            Some((_, Expression::Comma(ends))) if ends.len() == 2 && self.is_range(ends) => {
                (&ends[0], &ends[1])
            }
            Some((index, _)) => (index, index),
            None => {
                return Ok([pointer, self.integer(0, Ty::INT, span), self.integer(1, Ty::INT, span), stride]);
            }
        };
        let end = match &last.node {
            Expression::BinaryOperator(less)
                if less.node.operator.node == BinaryOperator::Minus
                    && matches!(less.node.rhs.node, Expression::Constant(_))
                    && self.token(&less.node.rhs).text == "1" =>
            {
                self.value(&less.node.lhs)?
            }
            _ => {
                let last = self.value(last)?;
                self.exact("+", last, self.integer(1, Ty::INT, span), span.into())?
            }
        };
        let first = self.value(first)?;
        Ok([pointer, self.index_in_a_word(first)?, self.index_in_a_word(end)?, stride])
    }

    /// No object reaches the largest `long`, so that stands for all beyond it.
    fn index_in_a_word(&mut self, index: Expr<'a>) -> Result<Expr<'a>> {
        if index.ty.is_integer() {
            return Ok(index);
        } else if index.ty.wide_sign().is_none() {
            return fail(index.span(), format!("an index must be an integer, not '{}'", index.ty));
        }
        let largest = self.integer(i64::MAX as u64, Ty::LONG, index.place);
        let (is_beyond, narrow) =
            (self.binary(">", index, largest, index.place)?, self.convert_any(index, Ty::LONG)?);
        self.conditional(is_beyond, largest, narrow, index.place)
    }

    fn separated(&mut self, sets: &[Operand], span: Span) -> Result<Expr<'a>> {
        let ranges = sets.iter().map(|set| self.elements(set)).collect::<Result<Vec<_>>>()?;
        let mut all = self.integer(1, Ty::INT, span);
        for (index, one) in ranges.iter().enumerate() {
            for other in &ranges[index + 1..] {
                let are_apart = self.library_call("__pathfold_apart", [*one, *other].concat(), span)?;
                all = if all.constant().is_some() {
                    are_apart
                } else {
                    self.binary("&", all, are_apart, span.into())?
                };
            }
        }
        Ok(all)
    }

    /// The statements of parameters' extents in these preconditions and in the assumptions with which the body starts.
    /// They must come before anything uses the pointer, even to test it for null.
    pub(super) fn early_extents(
        &mut self,
        stated: &[Expr<'a>],
        body: &[Statement<'a>],
        parameters: &[LocalId],
    ) -> Vec<Expr<'a>> {
        let mut calls = stated.to_vec();
        for statement in body {
            match statement.kind {
                StatementKind::Expression(&Node { kind: Kind::Comma(&[call, ..]), .. } | call, _)
                    if self.callee(call).is_some_and(|it| it.0.ends_with("assume")) =>
                {
                    calls.push(call)
                }
                StatementKind::Declaration(steps)
                    if steps.iter().all(|it| matches!(it, Declared::Variable { parts: None, .. })) => {}
                StatementKind::Empty => {}
                _ => break,
            }
        }
        let (mut found, mut early, mut late) = (Vec::new(), Vec::new(), Vec::new());
        for (_, arguments) in calls.into_iter().filter_map(|call| self.callee(call)) {
            arguments.iter().for_each(|claim| self.add_extents(claim, Some(&[]), &mut found));
        }
        for Promise { call, pointer, excuses } in found {
            let pointer = match unconverted(pointer).kind {
                Kind::Load(&Node { kind: Kind::Local(local), .. }) if parameters.contains(&local) => local,
                _ => continue,
            };
            let (span, arguments) = (call.span(), self.callee(call).map_or(&[][..], |it| it.1));
            let is_known = |it: &Expr<'a>| self.is_of_parameters(it, parameters);
            // A test of the pointer itself needs its extent first.
            let excuses = excuses.map(|all| Vec::from_iter(all.into_iter().filter(|it| !it.reads(pointer))));
            match excuses {
                Some(excuses) if excuses.is_empty() => {
                    early.extend(arguments.iter().all(is_known).then_some(call));
                    self.frame.contract.extents.push((pointer, span));
                }
                Some(excuses) if excuses.iter().chain(arguments).all(is_known) => {
                    let zero = self.integer(0, Ty::INT, span);
                    let Ok(none) = self.library_call(EXTENT, vec![arguments[0], zero, zero, zero], span)
                    else {
                        continue;
                    };
                    let unless =
                        |call, excuse| self.make(Kind::Conditional(excuse, none, call), Ty::VOID, span);
                    late.push(excuses.into_iter().rev().fold(call, unless));
                }
                _ => late.extend(self.library_call(EXTENT, vec![arguments[0]], span)),
            }
        }
        [early, late].concat()
    }

    /// In `\valid(p) || x == 0` the promise must come last, or it would always be kept and hide the other case.
    pub(super) fn promising_last(&self, claim: Expr<'a>) -> Expr<'a> {
        let Kind::Logical { is_and, left, right } = self.plain(claim).kind else { return claim };
        let (mut left, mut right) = (self.promising_last(left), self.promising_last(right));
        let [mut first, mut second] = [Vec::new(), Vec::new()];
        self.add_extents(left, Some(&[]), &mut first);
        self.add_extents(right, Some(&[]), &mut second);
        if first.is_empty() && second.is_empty() {
            return claim;
        } else if !is_and && second.is_empty() && first.iter().all(|it| it.excuses.is_some()) {
            (left, right) = (right, left);
        }
        self.make(Kind::Logical { is_and, left, right }, Ty::INT, claim.place)
    }

    /// Without what only makes a truth value of it.
    fn plain(&self, claim: Expr<'a>) -> Expr<'a> {
        match unconverted(claim).kind {
            Kind::Compare(Comparison::NotEqual, inner, zero) if zero.constant() == Some(0) => {
                self.plain(inner)
            }
            _ => unconverted(claim),
        }
    }

    /// Whether it follows no pointer, and so makes no input.
    fn is_of_parameters(&self, value: Expr<'a>, parameters: &[LocalId]) -> bool {
        let mut is_plain = match value.kind {
            Kind::Local(local) => parameters.contains(&local) || self.frame.locals[local].name.is_none(),
            Kind::Deref(_) | Kind::Call { .. } | Kind::Block(_) => false,
            _ => true,
        };
        value.kind.for_each_operand(|operand| is_plain &= self.is_of_parameters(operand, parameters));
        is_plain
    }

    fn callee(&self, call: Expr<'a>) -> Option<(&'a str, &'a [Expr<'a>])> {
        let Kind::Call { callee, arguments, .. } = call.kind else { return None };
        let Kind::Address(&Node { kind: Kind::Function(function), .. }) = callee.kind else { return None };
        Some((self.linker.tree.functions[function].name, arguments))
    }

    pub(super) fn add_extents(
        &self,
        claim: Expr<'a>,
        excuses: Option<&[Expr<'a>]>,
        found: &mut Vec<Promise<'a>>,
    ) {
        match self.plain(claim).kind {
            Kind::Logical { is_and, left, right } => {
                self.add_extents(left, excuses.filter(|_| is_and), found);
                let more =
                    excuses.map(|it| Vec::from_iter(it.iter().copied().chain((!is_and).then_some(left))));
                self.add_extents(right, more.as_deref(), found);
            }
            Kind::Comma(&[call, _]) if let Some((EXTENT | STRING, &[pointer, ..])) = self.callee(call) => {
                if let Kind::Load(_) = unconverted(pointer).kind {
                    found.push(Promise { call, pointer, excuses: excuses.map(<[_]>::to_vec) });
                }
            }
            other => other.for_each_operand(|operand| self.add_extents(operand, None, found)),
        }
    }
}

/// The call that states the extent of a pointer, which is loaded from somewhere.
pub(super) struct Promise<'a> {
    pub(super) call: Expr<'a>,
    pub(super) pointer: Expr<'a>,
    /// It holds unless one of these does. They are missing where the claim is of no such form.
    pub(super) excuses: Option<Vec<Expr<'a>>>,
}

pub(super) fn unconverted(value: Expr) -> Expr {
    if let Kind::Convert(inner) = value.kind { unconverted(inner) } else { value }
}
