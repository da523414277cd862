//! A quantifier over a bounded range of integers is a loop.

use lang_c::ast::{self, BinaryOperator, Expression};

use super::contract::statement;
use super::invariant::{narrowest, range_of};
use super::{Binding, Checker, Meaning, Syntax};
use crate::contract::is_quantifier;
use crate::diagnostic::{Result, fail};
use crate::tree::{Expr, Invariants, Kind, Loop, Statement, StatementKind};
use crate::types::Ty;

type Operand = Syntax<Expression>;

/// No loop gets further than this from its start, so the variable's type need not either.
const MOST_ROUNDS: i128 = 1 << 62;

/// What must hold of the values that decide a quantifier: a counterexample, or an example.
#[derive(Default)]
struct Guard<'n, 'a> {
    /// The lesser, the greater, and whether they differ.
    orders: Vec<(&'n Operand, &'n Operand, bool)>,
    /// The quantifier's variable, and those of the quantifiers inside it.
    variables: Vec<&'a str>,
}

impl<'a> Checker<'a, '_> {
    /// The parser has made a call of it, on a type, a name and a claim.
    pub(super) fn quantifier(&mut self, node: &Syntax<ast::CallExpression>) -> Result<Expr<'a>> {
        let (span, is_universal) = (self.span(node), self.token(&node.node.callee).text.ends_with("forall"));
        let ([ty, name, claim], Some(_)) = (&node.node.arguments[..], self.frame.function) else {
            return fail(span, "a quantifier can't stand here");
        };
        let (name, place) = (self.token(name), span.into());
        let declared = self.type_argument(ty).map(|ty| self.type_name(ty)).transpose()?;
        if declared.is_some_and(|ty| !ty.is_integer() || ty.is_bool()) {
            return fail(name.span, "a quantifier's variable must be an integer");
        }
        let mut guard = Guard { variables: vec![name.text], ..Guard::default() };
        self.add_orders(claim, !is_universal, &mut guard);
        let [low, high] = [false, true].map(|is_upper| self.limit(name.text, is_upper, &guard, 0));
        let is_natural = declared.and_then(range_of).is_some_and(|range| range.0 == 0);
        let (Some((high, is_below)), true) = (high, low.is_some() || is_natural) else {
            let example = if is_universal { "==> ..." } else { "&& ..." };
            let name = name.text;
            return fail(
                span,
                format!("'{name}' needs a range, as in '0 <= {name} && {name} < n {example}'"),
            );
        };
        let start = match low {
            Some((low, is_above)) => {
                let (low, step) = (self.value(low)?, self.integer(1, Ty::INT, span));
                if is_above { self.exact("+", low, step, place)? } else { low }
            }
            None => self.integer(0, Ty::INT, span),
        };
        let end = self.value(high)?;
        let (Some(first), Some(last)) = (self.range(start), self.range(end)) else {
            return fail(span, "the ends of the range must be integers");
        };
        let (least, most) = declared.and_then(range_of).unwrap_or((i128::MIN, i128::MAX));
        let highest = last.1.min(first.1.max(0).saturating_add(MOST_ROUNDS));
        let values = (first.0.max(least), highest.min(most));
        let is_cut_short = highest - i128::from(is_below) > most;
        let past = highest.saturating_add((!is_below).into()).min(most.saturating_add(1));
        let reached = (values.0, first.1.max(past).max(values.0));
        // The loop counts in a type of its own if the variable's would wrap around.
        let own = declared.map(Ty::unqualified);
        let Some(ty) = own.filter(|_| reached.1 <= most).or(narrowest(&[reached])).or(own) else {
            return fail(span, "the range may need more than 64 bits");
        };
        let mut start = (start, self.convert_any(start, ty)?);
        if let Some(own) = own.filter(|_| first.0 < least) {
            let least = self.convert_any(self.integer(least as u64, Ty::LONG, span), own)?;
            let is_less = self.exact("<", start.0, least, place)?;
            let least = self.convert_any(least, ty)?;
            start.1 = self.conditional(is_less, least, start.1, place)?;
        }

        let counter = self.add_local(None, ty, name.span);
        let variable = self.make(Kind::Local(counter), ty, name.span);
        let count = self.rvalue(variable)?;
        self.invariant().bound.push((counter, reached));
        let test = self.exact(if is_below { "<" } else { "<=" }, count, end, place).and_then(|test| {
            if !is_cut_short {
                return Ok(test);
            }
            let fits = self.exact("<=", count, self.integer(most as u64, Ty::SIZE, span), place)?;
            self.binary("&&", test, fits, place)
        });
        self.invariant().bound.pop();
        let (own, mut local, mut copy) = (own.unwrap_or(ty), counter, Vec::new());
        if !own.matches(ty) {
            local = self.add_local(None, own, name.span);
            let value = self.convert_any(count, own)?;
            copy.push(self.make(
                Kind::Assign(self.make(Kind::Local(local), own, name.span), value),
                own,
                span,
            ));
        }
        self.names.enter();
        self.names.declare(name.text, Binding { meaning: Meaning::Local(local), ty: own, span: name.span });
        self.invariant().bound.push((local, values));
        let holds = self.value(claim).and_then(|value| self.truth(value));
        self.invariant().bound.pop();
        self.names.leave();
        if self.frame.locals[local].is_in_memory {
            return fail(name.span, "a quantifier's variable has no address");
        }

        // The answer is gathered without a branch, so the path forks only on the range.
        let (begin, answer) = self.remember(self.integer(is_universal.into(), Ty::INT, span));
        let Kind::Load(gathered) = answer.kind else { unreachable!("it is a variable") };
        let holds = holds?;
        let closing = self.closing_extents(holds, is_universal);
        self.invariant().closing.extend(closing);
        let body = self.update(if is_universal { "&" } else { "|" }, gathered, holds, false, holds.place)?;
        let step = self.update("+", variable, self.integer(1, Ty::INT, span), false, name.span.into())?;
        let start = self.convert_any(start.1, ty)?;
        let begin = self.sequence(&[begin], self.make(Kind::Assign(variable, start), ty, span), place);
        let looping = Loop {
            test: Some(self.truth(test?)?),
            step: Some(step),
            body: statement(self.sequence(&copy, body, body.place)),
            tests_first: true,
            invariants: Invariants { on_entry: &[], claims: &[] },
        };
        let looping = Statement { kind: StatementKind::Loop(self.arena.alloc(looping)), span, keyword: span };
        let StatementKind::Block(block) = self.block_of([statement(begin), looping], span).kind else {
            unreachable!("it is a block")
        };
        Ok(self.sequence(&[self.make(Kind::Block(block), Ty::VOID, span)], answer, place))
    }

    /// Adds the comparisons that follow if a claim has this truth value.
    fn add_orders<'n>(&self, claim: &'n Operand, truth: bool, guard: &mut Guard<'n, 'a>) {
        match &claim.node {
            Expression::UnaryOperator(unary) if self.token(&unary.node.operator).text == "!" => {
                self.add_orders(&unary.node.operand, !truth, guard);
            }
            Expression::Call(call) => {
                let word = self.token(&call.node.callee).text;
                if let ([_, name, inner], true) = (&call.node.arguments[..], is_quantifier(word))
                    && word.ends_with("exists") == truth
                {
                    guard.variables.push(self.token(name).text);
                    self.add_orders(inner, truth, guard);
                }
            }
            Expression::BinaryOperator(binary) if self.is_comparison(binary) => {
                let (mut left, right) = (&*binary.node.lhs, &*binary.node.rhs);
                if let Expression::BinaryOperator(link) = &left.node
                    && self.is_in_acsl()
                    && self.is_comparison(link)
                    && self.index(link) == self.index(binary)
                {
                    if !truth {
                        return;
                    }
                    self.add_orders(left, truth, guard);
                    left = &link.node.rhs;
                }
                let operator = self.token(&binary.node.operator).text;
                let (is_less, is_strict) =
                    (operator.starts_with('<') == truth, (operator.len() == 1) == truth);
                if operator.starts_with(['<', '>']) {
                    guard.orders.push(if is_less {
                        (left, right, is_strict)
                    } else {
                        (right, left, is_strict)
                    });
                }
            }
            Expression::BinaryOperator(binary) => {
                let is_or = binary.node.operator.node == BinaryOperator::LogicalOr;
                let left = match (self.token(&binary.node.operator).text, truth) {
                    ("&&", true) => true,
                    ("||", false) => false,
                    ("==", false) if is_or => true,
                    _ => return,
                };
                self.add_orders(&binary.node.lhs, left, guard);
                self.add_orders(&binary.node.rhs, truth, guard);
            }
            _ => {}
        }
    }

    /// An end of a variable's range that depends on none of the variables, and whether it lies outside. It may come
    /// through others of them, as `n` does for `i` in `i < j < n`.
    fn limit<'n>(
        &self,
        name: &str,
        is_upper: bool,
        guard: &Guard<'n, 'a>,
        detours: usize,
    ) -> Option<(&'n Operand, bool)> {
        let is_plain = |operand: &Operand| matches!(operand.node, Expression::Identifier(_));
        // `i + 1 < n` keeps `i` below `n` too.
        let is_own = |operand: &Operand| match &operand.node {
            Expression::BinaryOperator(sum) if is_upper && sum.node.operator.node == BinaryOperator::Plus => {
                is_plain(&sum.node.lhs)
                    && self.token(&sum.node.rhs).kind == crate::lex::Kind::Number
                    && matches!(sum.node.rhs.node, Expression::Constant(_))
                    && self.token(&sum.node.lhs).text == name
            }
            _ => is_plain(operand) && self.token(operand).text == name,
        };
        guard.orders.iter().find_map(|&(lesser, greater, is_strict)| {
            let (own, other) = if is_upper { (lesser, greater) } else { (greater, lesser) };
            let words = &self.tokens[self.index(other)..=self.last_index(other)];
            if !is_own(own) {
                None
            } else if words.iter().all(|word| !guard.variables.contains(&word.text)) {
                Some((other, is_strict))
            } else if is_plain(other) && detours < guard.variables.len().min(4) {
                self.limit(self.token(other).text, is_upper, guard, detours + 1)
                    .map(|it| (it.0, it.1 || is_strict))
            } else {
                None
            }
        })
    }
}
