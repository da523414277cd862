//! Floats by their order: each is a NaN or has a rank, and both zeros have the rank 0.

use super::form::Form;
use super::system::System;
use super::{FAR, Linear};
use crate::facts::Facts;
use crate::op::{BinaryOp, canonical_nan, float_of_rank, float_rank, mask};
use crate::reason::problem::Id;
use crate::sat::{Literal, Sat};
use crate::term::Node;

#[derive(Clone)]
pub(super) struct Float {
    is_nan: Literal,
    /// Means nothing for a NaN.
    rank: Form,
}

impl Float {
    /// Its bits in the solution.
    pub(super) fn value(&self, system: &System, sat: &Sat, domain: &Facts) -> u64 {
        let width = domain.width();
        let bits = if sat.holds(self.is_nan) {
            canonical_nan(width)
        } else {
            float_of_rank(system.value(&self.rank), width)
        };
        let twin = bits ^ 1 << (width - 1);
        if !domain.contains(bits) && float_rank(twin, width) == float_rank(bits, width) { twin } else { bits }
    }
}

impl Linear<'_> {
    pub(super) fn float(&mut self, id: Id) -> Float {
        self.rearranged(id).unwrap_or_else(|| {
            let (domain, start) = (&self.domains[id], float_rank(self.start[id], self.problem.width(id)));
            let is_nan = match (domain.may_be_nan(), domain.ranks()) {
                (true, Some(_)) => self.system.circuit.input(start.is_none()),
                (is_nan, _) => Literal::constant(is_nan),
            };
            Float {
                is_nan,
                rank: self.system.unknown(domain.ranks().unwrap_or((0, 0)), 1, start.unwrap_or(0)),
            }
        })
    }

    /// A choice between floats, a negation or a magnitude.
    fn rearranged(&mut self, id: Id) -> Option<Float> {
        let magnitude = mask(self.problem.width(id) - 1);
        let operand = |id: Id| self.meanings[id].float.clone();
        let (condition, a, b) = match self.problem.node(id) {
            Node::Ite(c, a, b) => match self.domains[c].as_constant() {
                Some(holds) => return operand(if holds == 1 { a } else { b }),
                None => (self.truth(c), operand(a)?, operand(b)?),
            },
            Node::Binary(op @ (BinaryOp::And | BinaryOp::Xor), a, b) => {
                let (a, constant) = (operand(a)?, self.domains[b].as_constant()?);
                let negated = Float { is_nan: a.is_nan, rank: a.rank.times(-1)? };
                if op == BinaryOp::Xor {
                    return (constant == magnitude + 1).then_some(negated);
                }
                (constant == magnitude).then(|| (self.system.at_least(&a.rank, 0), a, negated))?
            }
            _ => return None,
        };
        let range = (a.rank.range.0.min(b.rank.range.0), a.rank.range.1.max(b.rank.range.1));
        let start = float_rank(self.start[id], self.problem.width(id)).unwrap_or(0);
        let rank = self.system.unknown(range, 1, start);
        self.require_choice(&rank, condition, &[a.rank, b.rank]);
        Some(Float { is_nan: self.system.circuit.ite(condition, a.is_nan, b.is_nan), rank })
    }

    pub(super) fn compare_floats(&mut self, op: BinaryOp, a: Id, b: Id) -> Option<Literal> {
        let (a, b) = (self.meanings[a].float.as_ref()?, self.meanings[b].float.as_ref()?);
        let gaps = ((op == BinaryOp::FloatLt).into(), if op == BinaryOp::FloatEq { 0 } else { FAR });
        let is_in_order = self.system.differ_by(&b.rank, &a.rank, gaps);
        let are_numbers = self.system.circuit.and(!a.is_nan, !b.is_nan);
        Some(self.system.circuit.and(are_numbers, is_in_order))
    }
}
