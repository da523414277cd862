//! Which operations the roots need as numbers or as floats, and whether their users take them as signed.

use crate::op::{BinaryOp, UnaryOp};
use crate::reason::domains::Domains;
use crate::reason::problem::{Id, Problem};
use crate::term::Node;

#[derive(Clone, Copy, Default)]
pub(super) struct Demand {
    /// As an integer, or as a truth value.
    pub is_word: bool,
    pub is_float: bool,
    /// Only a preference: the other reading costs one more unknown.
    pub is_unsigned: bool,
}

pub(super) fn demands(problem: &Problem, domains: &Domains) -> Vec<Demand> {
    use BinaryOp::*;
    let mut demands = vec![Demand::default(); problem.len()];
    problem.roots.iter().for_each(|&root| demands[root].is_word = true);
    for id in (0..problem.len()).rev() {
        let (node, own) = (problem.node(id), demands[id]);
        let word = |is_unsigned| Demand { is_word: own.is_word, is_float: false, is_unsigned };
        let mut add = |operand: Id, new: Demand| {
            let old = &mut demands[operand];
            (old.is_word, old.is_float) = (old.is_word || new.is_word, old.is_float || new.is_float);
            old.is_unsigned |= new.is_word && new.is_unsigned;
        };
        let passed = match node {
            Node::Ite(c, a, b) => {
                add(c, Demand { is_word: own.is_word || own.is_float, ..Demand::default() });
                let sides = [(a, 1), (b, 0)].into_iter().filter(|&(_, holds)| domains[c].contains(holds));
                sides.for_each(|(side, _)| add(side, own));
                continue;
            }
            Node::Binary(FloatEq | FloatLt | FloatLe, ..) => {
                Demand { is_float: own.is_word, ..Demand::default() }
            }
            _ if node.is_float() => continue,
            Node::Binary(And | Xor, ..) if own.is_float => own,
            Node::Binary(Or | Xor, ..) if problem.width(id) > 1 => continue,
            Node::Binary(Ult | Ule | UDiv | URem | LShr | And | Concat | UMulOverflows, ..)
            | Node::Unary(UnaryOp::ZeroExtend, _) => word(true),
            Node::Binary(Add | Sub | Mul | Shl, ..) | Node::Extract { .. } => word(own.is_unsigned),
            _ => word(false),
        };
        node.children().for_each(|operand| add(operand, passed));
    }
    demands
}
