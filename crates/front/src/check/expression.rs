//! From the syntax of an expression to its typed tree.

use lang_c::ast::{self, BinaryOperator, Expression, GenericAssociation, UnaryOperator};

use super::{Checker, Syntax};
use crate::diagnostic::{Result, fail};
use crate::tree::{Expr, Place};
use crate::types::Ty;

impl<'a> Checker<'a, '_> {
    pub(super) fn value(&mut self, node: &Syntax<Expression>) -> Result<Expr<'a>> {
        let expr = self.expression(node)?;
        self.rvalue(expr)
    }

    /// The operand of `sizeof` and its like, which only a variable-length array makes run (C17 6.5.3.4p2).
    pub(super) fn unevaluated(&mut self, node: &Syntax<Expression>) -> Result<Expr<'a>> {
        let (temporaries, literals) = (self.frame.temporaries.len(), self.frame.literals.len());
        let outer = std::mem::take(&mut self.frame.in_static_initializer);
        let result = self.expression(node);
        self.frame.in_static_initializer = outer;
        if !result.as_ref().is_ok_and(|operand| operand.ty.has_variable_size()) {
            self.frame.temporaries.truncate(temporaries);
            self.frame.literals.truncate(literals);
        }
        result
    }

    /// An lvalue stays one, and an array stays an array.
    pub(super) fn expression(&mut self, node: &Syntax<Expression>) -> Result<Expr<'a>> {
        match &node.node {
            Expression::Identifier(name) => self.identifier(self.token(name)),
            Expression::Constant(constant) => self.literal(self.index(constant), self.span(constant)),
            Expression::Member(member) => self.member_access(member),
            Expression::Call(call) => self.call(call),
            Expression::UnaryOperator(unary) => self.unary_expression(unary),
            Expression::BinaryOperator(binary) => self.binary_expression(binary),
            Expression::Conditional(conditional) => self.conditional_expression(conditional),
            Expression::Cast(cast) => self.cast_expression(cast),
            Expression::Comma(operands) => self.comma(operands, self.span(node).into()),
            Expression::CompoundLiteral(literal) => self.with_lengths(|this| this.compound_literal(literal)),
            Expression::GenericSelection(selection) => self.generic_selection(selection),
            Expression::Statement(block) => self.statement_expression(block, self.span(node)),
            Expression::SizeOfTy(size) => self.with_lengths(|this| {
                let ty = this.type_name(&size.node.0)?;
                this.measure(size, ty)
            }),
            Expression::SizeOfVal(size) => self.size_of_value(size),
            _ => fail(self.span(node), "this kind of expression is not supported"),
        }
    }

    /// Has the variable lengths in the types that `check` reads computed first.
    fn with_lengths(&mut self, check: impl FnOnce(&mut Self) -> Result<Expr<'a>>) -> Result<Expr<'a>> {
        let outer = self.frame.lengths.len();
        let expr = check(self)?;
        let lengths = self.frame.lengths.split_off(outer);
        let expr = if lengths.is_empty() { expr } else { self.rvalue(expr)? };
        Ok(self.sequence(&lengths, expr, expr.place))
    }

    /// The place of an operation, whose faults are reported at its operator.
    fn place_at<T, U>(&self, node: &Syntax<T>, operator: &Syntax<U>) -> Place {
        let (span, operator) = (self.span(node), self.token(operator).span);
        Place { span, caret: if span.contains(operator) { operator.start } else { span.start } }
    }

    fn unary_expression(&mut self, node: &Syntax<ast::UnaryOperatorExpression>) -> Result<Expr<'a>> {
        let (operator, place) =
            (self.token(&node.node.operator).text, self.place_at(node, &node.node.operator));
        let operand = self.expression(&node.node.operand)?;
        match operator {
            "&" => self.address_of(operand, place),
            "++" | "--" => {
                let is_postfix = matches!(
                    node.node.operator.node,
                    UnaryOperator::PostIncrement | UnaryOperator::PostDecrement
                );
                self.update(&operator[..1], operand, self.integer(1, Ty::INT, place), is_postfix, place)
            }
            _ => {
                let operand = self.rvalue(operand)?;
                if operator == "*" {
                    self.dereference(operand, place)
                } else if let Some(value) = self.exact_unary(operator, operand, place)? {
                    Ok(value)
                } else {
                    self.unary(operator, operand, place)
                }
            }
        }
    }

    fn binary_expression(&mut self, node: &Syntax<ast::BinaryOperatorExpression>) -> Result<Expr<'a>> {
        let (operator, place) =
            (self.token(&node.node.operator).text, self.place_at(node, &node.node.operator));
        if self.frame.invariant.is_some()
            && let Some(value) = self.operator_in_invariant(node, place)?
        {
            return Ok(value);
        }
        let left = self.expression(&node.node.lhs)?;
        let right = self.value(&node.node.rhs)?;
        if operator == "=" {
            let assignment = self.assign(left, right, place)?;
            return Ok(self.after_assignment(self.index(&node.node.operator), assignment));
        }
        if crate::parse::is_assignment(operator) {
            return self.update(&operator[..operator.len() - 1], left, right, false, place);
        }
        let left = self.rvalue(left)?;
        match node.node.operator.node {
            BinaryOperator::Index => self.subscript(left, right, place.span.into()),
            _ => self.binary(operator, left, right, place),
        }
    }

    fn conditional_expression(&mut self, node: &Syntax<ast::ConditionalExpression>) -> Result<Expr<'a>> {
        let mut test = self.value(&node.node.condition)?;
        let mut then = test;
        if self.token(&node.node.then_expression).text != ":" {
            then = self.value(&node.node.then_expression)?;
        } else if test.constant().is_none() && (test.ty.scalar().is_some() || test.ty.wide_sign().is_some()) {
            (test, then) = self.remember(test);
        }
        let otherwise = self.value(&node.node.else_expression)?;
        let (then, otherwise) = self.exact_sides(then, otherwise)?;
        self.conditional(test, then, otherwise, self.span(node).into())
    }

    fn cast_expression(&mut self, node: &Syntax<ast::CastExpression>) -> Result<Expr<'a>> {
        self.with_lengths(|this| {
            let ty = this.type_name(&node.node.type_name)?;
            let operand = this.value(&node.node.expression)?;
            let operand = if ty.is_void() { this.discarded(operand) } else { operand };
            this.cast(operand, ty, this.span(node).into())
        })
    }

    fn comma(&mut self, nodes: &[Syntax<Expression>], place: Place) -> Result<Expr<'a>> {
        if self.is_range(nodes) {
            return fail(place.span, "a range can only stand in '\\valid' or '\\separated'");
        }
        let mut operands = nodes.iter().map(|node| self.value(node)).collect::<Result<Vec<_>>>()?;
        let last = operands.len() - 1;
        operands[..last].iter_mut().for_each(|operand| *operand = self.discarded(operand));
        Ok(self.sequence(&operands[..last], operands[last], place))
    }

    fn size_of_value(&mut self, node: &Syntax<ast::SizeOfVal>) -> Result<Expr<'a>> {
        let operand = self.unevaluated(&node.node.0)?;
        if operand.is_lvalue() && operand.bit_field().is_some() {
            return fail(operand.span(), "a bit-field has no size in bytes");
        }
        let size = self.measure(node, operand.ty)?;
        if size.constant().is_some() || !operand.has_effects {
            return Ok(size);
        }
        let effects = self.rvalue(operand)?;
        Ok(self.sequence(&[effects], size, size.place))
    }

    /// `sizeof` or `_Alignof`.
    fn measure<T>(&mut self, node: &Syntax<T>, ty: Ty<'a>) -> Result<Expr<'a>> {
        let span = self.span(node);
        match self.token(node).text {
            "sizeof" => self.size_of(ty, span.into()),
            "_Alignof" => Ok(self.integer(ty.align(), Ty::SIZE, span)),
            _ => fail(span, format!("expected a value, but {} is a type", self.quote(span))),
        }
    }

    fn generic_selection(&mut self, node: &Syntax<ast::GenericSelection>) -> Result<Expr<'a>> {
        let operand = self.unevaluated(&node.node.expression)?;
        let ty = self.rvalue(operand)?.ty;
        let mut chosen = None;
        for association in &node.node.associations {
            match &association.node {
                GenericAssociation::Default(expression) => chosen = chosen.or(Some(expression)),
                GenericAssociation::Type(typed) => {
                    let candidate = self.type_name(&typed.node.type_name)?;
                    if candidate.matches(ty) && candidate.qualifiers == ty.qualifiers {
                        return self.expression(&typed.node.expression);
                    }
                }
            }
        }
        match chosen {
            Some(expression) => self.expression(expression),
            None => fail(operand.span(), format!("this _Generic has no case for '{ty}'")),
        }
    }
}
