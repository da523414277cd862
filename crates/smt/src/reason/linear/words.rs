//! Words as linear forms.

use super::Linear;
use super::form::Form;
use crate::facts::Facts;
use crate::op::{BinaryOp, UnaryOp, sign_extend};
use crate::reason::problem::Id;
use crate::sat::Literal;
use crate::term::Node;

impl Linear<'_> {
    pub(super) fn translate_word(&mut self, id: Id) {
        let domain = &self.domains[id];
        let signed = !self.demands[id].is_unsigned || domain.as_constant().is_some();
        self.meanings[id].sum = Some(self.congruent(id).unwrap_or_else(|| self.free(id, signed)));
        if domain.as_constant().is_some() && self.problem.node(id).children().next().is_some() {
            let value = self.read(id, true);
            self.system.confined(value, domain.bounds(true));
            self.meanings[id].sum = Some(Form::constant(domain.bounds(true).0));
            self.meanings[id].readings = [None, None];
        }
    }

    /// A form that wraps to the operation's value.
    pub(super) fn sum(&mut self, id: Id) -> Form {
        if let Some(sum) = &self.meanings[id].sum {
            return sum.clone();
        }
        debug_assert_eq!(self.problem.width(id), 1);
        let truth = self.truth(id);
        let bit = self.indicator(truth);
        self.meanings[id].sum.insert(bit).clone()
    }

    /// The operation's value as an integer.
    pub(super) fn read(&mut self, id: Id, signed: bool) -> Form {
        let known = &self.meanings[id].readings;
        if let Some(form) = &known[usize::from(signed)] {
            return form.clone();
        }
        let sum = known[usize::from(!signed)].clone().unwrap_or_else(|| self.sum(id));
        let (width, bounds) = (self.problem.width(id), self.domains[id].bounds(signed));
        // The multiples of 2^width that can bring the sum within bounds.
        let wraps =
            (-((sum.range.1 - bounds.0) >> width << width), (bounds.1 - sum.range.0) >> width << width);
        let start = (self.start_of(id, signed) - self.system.start(&sum)) >> width << width;
        let wrap = self.system.unknown(wraps, 1 << width, start);
        let mut form = sum.plus_times(1, &wrap).unwrap_or_else(|| self.free(id, signed));
        let limits = Facts::any(width).bounds(signed);
        if form.range.0 < limits.0 || form.range.1 > limits.1 {
            form = self.system.confined(form, bounds);
            if wrap.terms.is_empty() {
                self.meanings[id].sum = Some(form.clone());
            }
        }
        self.meanings[id].readings[usize::from(signed)].insert(form).clone()
    }

    /// An unknown of which nothing is known but the operation's range.
    pub(super) fn free(&mut self, id: Id, signed: bool) -> Form {
        self.system.unknown(self.domains[id].bounds(signed), 1, self.start_of(id, signed))
    }

    fn start_of(&self, id: Id, signed: bool) -> i128 {
        if signed {
            sign_extend(self.start[id], self.problem.width(id)).into()
        } else {
            self.start[id].into()
        }
    }

    /// 1 if the literal holds, and 0 if not.
    fn indicator(&mut self, truth: Literal) -> Form {
        if truth.variable() == 0 {
            return Form::constant((truth == Literal::TRUE).into());
        }
        let bit = self.system.unknown((0, 1), 1, self.system.circuit.guess(truth).into());
        let is_set = self.system.at_least(&bit, 1);
        self.system.circuit.require_same(is_set, truth);
        bit
    }

    fn congruent(&mut self, id: Id) -> Option<Form> {
        match self.problem.node(id) {
            Node::Unary(UnaryOp::ZeroExtend, a) => Some(self.read(a, false)),
            Node::Unary(UnaryOp::SignExtend, a) => Some(self.read(a, true)),
            Node::Unary(UnaryOp::Neg, a) => self.sum(a).times(-1),
            Node::Unary(UnaryOp::Not, a) => Some(self.sum(a).times(-1)?.plus(-1)),
            Node::Extract { of, low: 0 } => Some(self.sum(of)),
            Node::Extract { of, low } => {
                let word = self.sum(of);
                self.split_bits(&word, low.into()).map(|[high, _]| high)
            }
            Node::Ite(c, a, b) => self.choice(id, c, a, b),
            Node::Binary(op, a, b) => self.binary(id, op, a, b),
            _ => None,
        }
    }

    fn choice(&mut self, id: Id, condition: Id, a: Id, b: Id) -> Option<Form> {
        if let Some(holds) = self.domains[condition].as_constant() {
            return Some(self.sum(if holds == 1 { a } else { b }));
        }
        let (then, otherwise) = (self.sum(a), self.sum(b));
        if then.terms == otherwise.terms {
            return otherwise.plus_times(then.constant - otherwise.constant, &self.read(condition, false));
        }
        let signed = !self.demands[id].is_unsigned;
        let (result, sides) = (self.free(id, signed), [self.read(a, signed), self.read(b, signed)]);
        self.require_choice(&result, self.truth(condition), &sides);
        Some(result)
    }

    /// Requires `result` to be the first side if the condition holds, and else the second.
    pub(super) fn require_choice(&mut self, result: &Form, condition: Literal, sides: &[Form; 2]) {
        for (side, is_other) in sides.iter().zip([!condition, condition]) {
            let is_equal = self.system.differ_by(result, side, (0, 0));
            self.system.circuit.require(&[is_other, is_equal]);
        }
    }

    fn binary(&mut self, id: Id, op: BinaryOp, a: Id, b: Id) -> Option<Form> {
        use BinaryOp::*;
        let constant = self.domains[b].as_constant();
        let count = constant.filter(|&count| count < self.problem.width(a).into());
        match op {
            Add | Sub | Mul if self.meanings[id].is_exact => {
                let (a, b) = (self.read(a, true), self.read(b, true));
                let exact = self.arithmetic(op, &a, &b)?;
                Some(self.system.confined(exact, self.domains[id].bounds(true)))
            }
            Add | Sub | Mul => {
                let (a, b) = (self.sum(a), self.sum(b));
                self.arithmetic(op, &a, &b)
            }
            Shl => self.sum(a).times(1 << count?),
            Concat => self.read(b, false).plus_times(1 << self.problem.width(b), &self.sum(a)),
            UDiv | SDiv | URem | SRem => self.divide(op, a, b),
            LShr | AShr if count.is_some() => {
                let word = self.read(a, op == AShr);
                self.split_bits(&word, count? as u32).map(|[high, _]| high)
            }
            And if constant.is_some_and(|mask| mask & mask.wrapping_add(1) == 0) => {
                let word = self.sum(a);
                self.split_bits(&word, constant?.count_ones()).map(|[_, low]| low)
            }
            // Masking and shifting right never make a number greater.
            And | LShr => {
                let result = self.free(id, false);
                for &operand in &[a, b][..1 + usize::from(op == And)] {
                    let (operand, result) = (self.read(operand, false), &result);
                    self.require_below(Literal::TRUE, result, 0, &operand);
                }
                Some(result)
            }
            _ => None,
        }
    }

    /// Requires `a + gap <= b` wherever a condition holds.
    pub(super) fn require_below(&mut self, condition: Literal, a: &Form, gap: i128, b: &Form) {
        if let Some(difference) = a.plus_times(-1, b).filter(|_| condition != Literal::FALSE) {
            let holds = self.system.at_most(&difference, -gap);
            self.system.circuit.require(&[!condition, holds]);
        }
    }
}
