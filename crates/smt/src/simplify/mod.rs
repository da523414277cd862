//! The constructors, which rewrite each new node towards a small form that still reads like C.
//!
//! In that form a constant is the right operand where order is free, `x + -1` is `x - 1`, and a negated
//! order is the opposite order. Each rule returns `None` where it does not apply.

mod arithmetic;
mod bits;
mod compare;
mod logic;

use crate::op::{BinaryOp, UnaryOp};
use crate::term::{Node, Operation, Term, Terms};

/// Rules call constructors in turn. This many rewrites at most follow from one outside call, which bounds
/// both the time and the depth of the recursion.
const REWRITES_PER_CALL: u32 = 96;

impl Terms {
    /// Applies `op` to `a`, giving `width` bits.
    pub fn unary(&mut self, op: UnaryOp, a: Term, width: u8) -> Term {
        self.build(Node::Unary(op, a), width)
    }

    pub fn binary(&mut self, op: BinaryOp, a: Term, b: Term) -> Term {
        debug_assert!(op == BinaryOp::Concat || self.width(a) == self.width(b), "{op:?} of unequal widths");
        let width = match op {
            BinaryOp::Concat => self.width(a) + self.width(b),
            _ if op.is_predicate() => 1,
            _ => self.width(a),
        };
        self.build(self.ordered(op, a, b), width)
    }

    /// `condition ? a : b`.
    pub fn ite(&mut self, condition: Term, a: Term, b: Term) -> Term {
        debug_assert!(self.width(condition) == 1 && self.width(a) == self.width(b));
        match condition {
            Term::TRUE => a,
            Term::FALSE => b,
            _ if a == b => a,
            _ => self.build(Node::Ite(condition, a, b), self.width(a)),
        }
    }

    /// The `width` bits of `a` from bit `low` upwards.
    pub fn extract(&mut self, a: Term, low: u8, width: u8) -> Term {
        debug_assert!(low + width <= self.width(a));
        if width == self.width(a) { a } else { self.build(Node::Extract { of: a, low }, width) }
    }

    /// Truncates or extends `a` to `width` bits.
    pub fn resize(&mut self, a: Term, width: u8, signed: bool) -> Term {
        if width <= self.width(a) {
            return self.extract(a, 0, width);
        }
        self.unary(if signed { UnaryOp::SignExtend } else { UnaryOp::ZeroExtend }, a, width)
    }

    pub fn not(&mut self, a: Term) -> Term {
        self.unary(UnaryOp::Not, a, self.width(a))
    }

    pub fn and(&mut self, a: Term, b: Term) -> Term {
        self.binary(BinaryOp::And, a, b)
    }

    pub fn or(&mut self, a: Term, b: Term) -> Term {
        self.binary(BinaryOp::Or, a, b)
    }

    pub fn eq(&mut self, a: Term, b: Term) -> Term {
        self.binary(BinaryOp::Eq, a, b)
    }

    /// Whether `a` equals the low bits of `value`.
    pub fn eq_constant(&mut self, a: Term, value: u64) -> Term {
        self.with_constant(BinaryOp::Eq, a, value)
    }

    /// The conjunction of truth values.
    pub fn all(&mut self, conditions: impl IntoIterator<Item = Term>) -> Term {
        conditions.into_iter().fold(Term::TRUE, |all, condition| self.and(all, condition))
    }

    /// The disjunction of truth values.
    pub fn any(&mut self, conditions: impl IntoIterator<Item = Term>) -> Term {
        conditions.into_iter().fold(Term::FALSE, |any, condition| self.or(any, condition))
    }

    /// `a op value`, the constant taking the width of `a`.
    pub fn with_constant(&mut self, op: BinaryOp, a: Term, value: u64) -> Term {
        let constant = self.constant(value, self.width(a));
        self.binary(op, a, constant)
    }

    /// The node for `a op b`, with the operands in their usual order.
    pub(crate) fn ordered(&self, op: BinaryOp, a: Term, b: Term) -> Node {
        let rank = |term| (self.as_constant(term).is_some(), term);
        if op.is_commutative() && rank(a) > rank(b) { Node::Binary(op, b, a) } else { Node::Binary(op, a, b) }
    }

    fn build(&mut self, node: Node, width: u8) -> Term {
        if let Some(value) = self.fold(node, width) {
            return self.constant(value, width);
        }
        let outer_fuel = self.fuel;
        let rewritten = outer_fuel.unwrap_or(REWRITES_PER_CALL).checked_sub(1).and_then(|left| {
            self.fuel = Some(left);
            self.rewrite(node, width)
        });
        if outer_fuel.is_none() {
            self.fuel = None;
        }
        rewritten.unwrap_or_else(|| self.intern(node, width))
    }

    fn fold(&self, node: Node, width: u8) -> Option<u64> {
        let mut operand_width = width;
        for operand in node.children() {
            self.as_constant(operand)?;
            operand_width = self.width(operand);
        }
        Operation { node, width, operand_width }.compute(|operand| self.known_bits(operand).ones)
    }

    fn rewrite(&mut self, node: Node, width: u8) -> Option<Term> {
        use BinaryOp::*;
        match node {
            Node::Unary(UnaryOp::Not, a) => self.rewrite_not(a),
            Node::Unary(UnaryOp::Neg, a) => self.rewrite_negation(a),
            Node::Unary(UnaryOp::ZeroExtend, a) => self.rewrite_extension(a, width, false),
            Node::Unary(UnaryOp::SignExtend, a) => self.rewrite_extension(a, width, true),
            Node::Binary(Add, a, b) => self.rewrite_sum(a, b),
            Node::Binary(Sub, a, b) => self.rewrite_difference(a, b),
            Node::Binary(Mul, a, b) => self.rewrite_product(a, b),
            Node::Binary(op @ (UDiv | SDiv | URem | SRem), a, b) => self.rewrite_division(op, a, b),
            Node::Binary(op @ (And | Or), a, b) => self.rewrite_junction(op, a, b),
            Node::Binary(Xor, a, b) => self.rewrite_xor(a, b),
            Node::Binary(Shl | LShr | AShr, a, b) => (self.as_constant(b)? == 0).then_some(a),
            Node::Binary(Concat, a, b) => self.rewrite_concat(a, b),
            Node::Binary(SubOverflows, a, b) => (a == b).then_some(Term::FALSE),
            Node::Binary(op, a, b) if op.is_comparison() => self.rewrite_comparison(op, a, b),
            Node::Binary(op @ (FloatEq | FloatLt | FloatLe), a, b) => self.compare_as_floats(op, a, b),
            Node::Ite(condition, a, b) => self.rewrite_ite(condition, a, b),
            Node::Extract { of, low } => self.rewrite_extract(of, low, width),
            _ => None,
        }
    }

    /// The node for rules to match on. A number read from text stays whole, so that its hint is not lost.
    fn pattern(&self, term: Term) -> Option<Node> {
        (!self.is_decimal(term)).then(|| self.node(term))
    }

    /// The operands of `term`, if it applies `op`.
    fn operands(&self, term: Term, op: BinaryOp) -> Option<(Term, Term)> {
        match self.pattern(term)? {
            Node::Binary(found, a, b) if found == op => Some((a, b)),
            _ => None,
        }
    }

    /// `(x, k)`, if `term` is `x op k` for a constant `k`.
    fn constant_operand(&self, term: Term, op: BinaryOp) -> Option<(Term, u64)> {
        let (a, b) = self.operands(term, op)?;
        Some((a, self.as_constant(b)?))
    }

    /// The narrow term and whether it is read as signed, if `term` extends one.
    fn extended(&self, term: Term) -> Option<(Term, bool)> {
        match self.pattern(term)? {
            Node::Unary(UnaryOp::ZeroExtend, a) => Some((a, false)),
            Node::Unary(UnaryOp::SignExtend, a) => Some((a, true)),
            _ => None,
        }
    }
}
