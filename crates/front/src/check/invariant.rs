//! The invariants that are stated for a loop. In ACSL, integers are mathematical and comparisons form chains.

use std::rc::Rc;

use lang_c::ast::{self, BinaryOperator, Expression};

use pathfold_ir::Span;

use super::{Checker, Syntax};
use crate::constant::{self, comparison};
use crate::diagnostic::{Result, fail};
use crate::parse::{ACSL_INVARIANT, Anchor};
use crate::tree::{Expr, Invariants, Kind, LocalId, Node, Place};
use crate::types::{Shape, Ty};

type Binary = Syntax<ast::BinaryOperatorExpression>;
/// The least and the greatest value.
pub(super) type Range = (i128, i128);

/// The state within one invariant, or another claim.
#[derive(Default)]
pub(super) struct Invariant<'a> {
    pub(super) is_acsl: bool,
    pub(super) role: Role,
    /// The variables of the quantifiers around, each with its values.
    pub(super) bound: Vec<(LocalId, Range)>,
    /// Whether a jump may enter the loop's body, past what is done on entry.
    has_labels: bool,
    is_in_chain: bool,
    pub(super) on_entry: Vec<Expr<'a>>,
    /// What must follow a precondition, for the promises in its quantifiers.
    pub(super) closing: Vec<Expr<'a>>,
    /// Of the results of arithmetic.
    ranges: Vec<(Expr<'a>, Range)>,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Role {
    #[default]
    Invariant,
    /// It may be assumed, and then says how much lies behind a pointer.
    Precondition,
    Postcondition,
    Assertion,
}

impl Invariant<'_> {
    pub(super) fn new(role: Role, is_acsl: bool) -> Self {
        Self { role, is_acsl, ..Self::default() }
    }
}

impl<'a> Checker<'a, '_> {
    /// Those of the loop that starts at the token `keyword`.
    pub(super) fn invariants(&mut self, keyword: usize, has_labels: bool) -> Invariants<'a> {
        let (item, mut on_entry, mut claims) = (Rc::clone(&self.item), Vec::new(), Vec::new());
        for &marker in item.attributes.get(&(Anchor::Loop, keyword)).into_iter().flatten() {
            let Some(node) = item.aside(marker) else { continue };
            let is_acsl = self.tokens[marker].text == ACSL_INVARIANT;
            let (temporaries, lengths) = (self.frame.temporaries.len(), self.frame.lengths.len());
            self.frame.invariant = Some(Invariant { is_acsl, has_labels, ..Invariant::default() });
            self.names.enter();
            self.tags.enter();
            let claim = self.value(node).and_then(|value| self.truth(value));
            self.names.leave();
            self.tags.leave();
            let invariant = self.frame.invariant.take().unwrap_or_default();
            match claim {
                Ok(claim) => {
                    on_entry.extend(invariant.on_entry);
                    add_conjuncts(claim, &mut claims);
                }
                Err(problem) if is_acsl => {
                    self.frame.temporaries.truncate(temporaries);
                    self.frame.lengths.truncate(lengths);
                    self.linker.log.ignore_invariant(problem);
                }
                Err(problem) => self.frame.problems.push(problem),
            }
        }
        Invariants {
            on_entry: self.arena.alloc_slice_copy(&on_entry),
            claims: self.arena.alloc_slice_copy(&claims),
        }
    }

    pub(super) fn is_in_acsl(&self) -> bool {
        self.frame.invariant.as_ref().is_some_and(|invariant| invariant.is_acsl)
    }

    pub(super) fn invariant(&mut self) -> &mut Invariant<'a> {
        self.frame.invariant.get_or_insert_default()
    }

    /// Gives nothing for a call that means what it does in C.
    pub(super) fn call_in_invariant(
        &mut self,
        node: &Syntax<ast::CallExpression>,
    ) -> Result<Option<Expr<'a>>> {
        let (name, span) = (self.token(&node.node.callee).text, self.span(node));
        let value = match (name, &node.node.arguments[..]) {
            ("__CPROVER_loop_entry", [value]) => value,
            ("\\at", [value, label]) => match self.token(label).text {
                "LoopEntry" => value,
                "Here" => return self.value(value).map(Some),
                _ => return fail(self.span(label), "of the labels, only LoopEntry and Here are supported"),
            },
            _ if self.is_in_acsl() => return fail(span, "logic functions and predicates are not supported"),
            _ => return Ok(None),
        };
        if self.invariant().has_labels {
            return fail(span, "a loop with a label inside may have no value on entry");
        }
        self.value_on_entry(value, span).map(Some)
    }

    /// Of the loop, or of the function.
    pub(super) fn value_on_entry(&mut self, value: &Syntax<Expression>, span: Span) -> Result<Expr<'a>> {
        let value = self.value(value)?;
        if self.invariant().bound.iter().any(|&(variable, _)| value.reads(variable)) {
            return fail(span, "a value on entry can't depend on a quantifier's variable");
        }
        if value.ty.scalar().is_none() && value.ty.wide_sign().is_none() {
            return fail(
                span,
                format!("the value on entry must be a number or a pointer, not '{}'", value.ty),
            );
        }
        let (range, (assignment, value)) = (self.range(value), self.remember(value));
        let value = self.make(value.kind, value.ty, span);
        self.invariant().on_entry.push(assignment);
        self.invariant().ranges.extend(range.map(|range| (value, range)));
        Ok(value)
    }

    /// Gives nothing for an operator that means what it does in C. It is out of line, to keep the frames of deep
    /// expressions small.
    #[inline(never)]
    pub(super) fn operator_in_invariant(&mut self, node: &Binary, place: Place) -> Result<Option<Expr<'a>>> {
        let operator = self.token(&node.node.operator).text;
        let is_index = node.node.operator.node == BinaryOperator::Index;
        let is_arrow = node.node.operator.node == BinaryOperator::LogicalOr && operator != "||";
        if !is_arrow && (!self.is_in_acsl() || matches!(operator, "&&" | "||") || is_index) {
            return Ok(None);
        }
        if self.is_comparison(node) {
            return self.chain(node).map(Some);
        }
        let (left, right) = (self.value(&node.node.lhs)?, self.value(&node.node.rhs)?);
        if !is_arrow {
            return self.exact(operator, left, right, place).map(Some);
        }
        let (left, right) = (self.truth(left)?, self.truth(right)?);
        match operator {
            "==" => self.binary("||", self.negation(left, left.place), right, place).map(Some),
            _ => self.binary("==", left, right, place).map(Some),
        }
    }

    pub(super) fn is_comparison(&self, node: &Binary) -> bool {
        node.node.operator.node != BinaryOperator::LogicalOr
            && comparison(self.token(&node.node.operator).text).is_some()
    }

    /// `a < b <= c` is `a < b && b <= c`.
    fn chain(&mut self, last: &Binary) -> Result<Expr<'a>> {
        let mut links = vec![last];
        while let link = links[links.len() - 1]
            && let Expression::BinaryOperator(earlier) = &link.node.lhs.node
            && self.is_comparison(earlier)
            && self.index(earlier) == self.index(link)
        {
            links.push(earlier);
        }
        // An inner operand is computed twice, so each level of chains would double the code.
        let was_in_chain = self.invariant().is_in_chain;
        if was_in_chain && links.len() > 1 {
            return fail(self.span(last), "a chain of comparisons inside another is not supported");
        }
        self.invariant().is_in_chain |= links.len() > 1;
        let mut start = self.token(last);
        let (mut left, mut whole) = (self.value(&links[links.len() - 1].node.lhs)?, None);
        for link in links.into_iter().rev() {
            let (operator, right) = (self.index(&link.node.operator), self.value(&link.node.rhs)?);
            let span = start.to(self.last_token(link));
            let holds = self.exact(self.tokens[operator].text, left, right, span.into())?;
            whole = Some(match whole {
                Some(before) => self.binary("&&", before, holds, self.span(link).into())?,
                None => holds,
            });
            (left, start) = (right, &self.tokens[operator + 1]);
        }
        self.invariant().is_in_chain = was_in_chain;
        Ok(whole.unwrap_or(left))
    }

    /// Gives nothing for an operator that means what it does in C.
    pub(super) fn exact_unary(
        &mut self,
        operator: &str,
        operand: Expr<'a>,
        place: Place,
    ) -> Result<Option<Expr<'a>>> {
        let from = match operator {
            _ if !self.is_in_acsl() || self.range(operand).is_none() => return Ok(None),
            "-" => 0,
            "~" => u64::MAX,
            _ => return Ok(None),
        };
        self.exact("-", self.integer(from, Ty::LONG, place), operand, place).map(Some)
    }

    /// On integers it works in the narrowest type that holds the operands and the result.
    pub(super) fn exact(
        &mut self,
        operator: &str,
        left: Expr<'a>,
        right: Expr<'a>,
        place: Place,
    ) -> Result<Expr<'a>> {
        let (Some(one), Some(other)) = (self.range(left), self.range(right)) else {
            return self.binary(operator, left, right, place);
        };
        let is_shift = matches!(operator, "<<" | ">>");
        if is_shift && !(other.0 == other.1 && (0..63).contains(&other.0)) {
            return fail(place.span, "a shift needs a constant count below 63");
        }
        if operator == "<<" {
            return self.exact("*", left, self.integer(1 << other.0, Ty::LONG, right.place), place);
        }
        let Some(result) = result_range(operator, one, other) else {
            return fail(place.span, "this may need more than 128 bits");
        };
        let count = if is_shift { (0, 1 << other.0) } else { other };
        let (left, right) = self.in_one_type(left, right, &[one, count, result])?;
        let value = self.binary(operator, left, right, place)?;
        self.invariant().ranges.push((value, result));
        Ok(value)
    }

    /// Converts the sides of `?:` to a type that holds both.
    pub(super) fn exact_sides(
        &mut self,
        then: Expr<'a>,
        otherwise: Expr<'a>,
    ) -> Result<(Expr<'a>, Expr<'a>)> {
        match (self.range(then), self.range(otherwise)) {
            (Some(one), Some(other)) if self.is_in_acsl() => self.in_one_type(then, otherwise, &[one, other]),
            _ => Ok((then, otherwise)),
        }
    }

    fn in_one_type(
        &mut self,
        left: Expr<'a>,
        right: Expr<'a>,
        all: &[Range],
    ) -> Result<(Expr<'a>, Expr<'a>)> {
        let ty = narrowest(all).unwrap_or(Ty::new(Shape::wide(true)));
        Ok((self.convert_any(left, ty)?, self.convert_any(right, ty)?))
    }

    /// Nothing unless it is an integer in an invariant.
    pub(super) fn range(&self, expr: Expr<'a>) -> Option<Range> {
        let (ranges, whole) = (&self.frame.invariant.as_ref()?.ranges, range_of(expr.ty)?);
        let value = expr.constant().zip(expr.ty.scalar()).map(|(bits, ty)| constant::extend(bits, ty));
        let computed = ranges.iter().find(|(it, _)| std::ptr::eq(*it, expr)).map(|&(_, range)| range);
        let is_it = |it: &&(LocalId, Range)| matches!(expr.kind, Kind::Load(&Node { kind: Kind::Local(local), .. }) if local == it.0);
        let bound = self.frame.invariant.as_ref()?.bound.iter().find(is_it).map(|it| it.1);
        Some(value.map(|value| (value, value)).or(computed).or(bound).unwrap_or(whole))
    }
}

/// Each part of a conjunction is an invariant of its own, which needs no branch and fails by name.
pub(super) fn add_conjuncts<'a>(claim: Expr<'a>, claims: &mut Vec<Expr<'a>>) {
    match claim.kind {
        Kind::Logical { is_and: true, left, right } => {
            add_conjuncts(left, claims);
            add_conjuncts(right, claims);
        }
        _ => claims.push(claim),
    }
}

pub(super) fn range_of(ty: Ty) -> Option<Range> {
    match ty.shape {
        Shape::Int(kind) if kind.is_signed() => Some((-1 << (kind.bits() - 1), (1 << (kind.bits() - 1)) - 1)),
        Shape::Int(kind) => Some((0, (1 << kind.bits()) - 1)),
        _ => ty.wide_sign()?.then_some((i128::MIN, i128::MAX)),
    }
}

/// Nothing if it does not fit. That of a remainder is the quotient's, which the machine computes too.
fn result_range(operator: &str, one: Range, other: Range) -> Option<Range> {
    let are_natural = one.0 >= 0 && other.0 >= 0;
    Some(match operator {
        "+" => (one.0.checked_add(other.0)?, one.1.checked_add(other.1)?),
        "-" => (one.0.checked_sub(other.1)?, one.1.checked_sub(other.0)?),
        "*" => {
            let corners = [(one.0, other.0), (one.0, other.1), (one.1, other.0), (one.1, other.1)];
            corners.into_iter().try_fold((i128::MAX, i128::MIN), |(least, most), (left, right)| {
                left.checked_mul(right).map(|product| (least.min(product), most.max(product)))
            })?
        }
        "/" | "%" | ">>" if other.0 >= 0 => (one.0.min(0), one.1.max(0)),
        "/" | "%" => {
            let most = one.0.checked_neg()?.max(one.1);
            (-most, most)
        }
        "&" | "|" | "^" => {
            let most = i128::MAX >> ((!one.0).max(!other.0).max(one.1).max(other.1).leading_zeros() - 1);
            (if are_natural { 0 } else { !most }, most)
        }
        _ => (0, 1),
    })
}

/// The first type of up to 64 bits that holds them all.
pub(super) fn narrowest<'a>(all: &[Range]) -> Option<Ty<'a>> {
    let holds_all = |&ty: &Ty| {
        range_of(ty).is_some_and(|(least, most)| all.iter().all(|it| least <= it.0 && it.1 <= most))
    };
    [Ty::INT, Ty::LONG, Ty::SIZE].into_iter().find(holds_all)
}
