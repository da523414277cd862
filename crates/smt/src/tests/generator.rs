//! Random words, operations and terms, biased towards edges and towards what the rules match.

use fastrand::Rng;

use super::input;
use crate::op::encode_float;
use crate::term::Operation;
use crate::{BinaryOp, BinaryOp::*, Node, Term, Terms, UnaryOp, mask};

pub(super) const ARITHMETIC: [BinaryOp; 13] =
    [Add, Sub, Mul, UDiv, SDiv, URem, SRem, And, Or, Xor, Shl, LShr, AShr];
pub(super) const PREDICATES: [BinaryOp; 9] =
    [Eq, Ult, Ule, Slt, Sle, AddOverflows, SubOverflows, MulOverflows, UMulOverflows];
pub(super) const FLOATING: [BinaryOp; 7] =
    [FloatAdd, FloatSub, FloatMul, FloatDiv, FloatEq, FloatLt, FloatLe];

pub(super) fn pick<T: Copy>(random: &mut Rng, choices: &[T]) -> T {
    choices[random.usize(..choices.len())]
}

pub(super) fn word(random: &mut Rng, width: u8) -> u64 {
    let near = random.i64(-2..=2) as u64;
    let word = match random.u8(..8) {
        0 => random.u64(..2),
        1 | 2 => near.wrapping_mul(random.u64(1..5)),
        3 => (1u64 << (width - 1)).wrapping_add(near),
        4 => (1u64 << random.u8(..width)).wrapping_add(near),
        5 => (random.i64(..) >> random.u8(..64)) as u64,
        _ => random.u64(..),
    };
    word & mask(width)
}

pub(super) fn float(random: &mut Rng, width: u8) -> u64 {
    let special = [0.0, -0.0, 0.5, -0.9, f64::INFINITY, f64::NEG_INFINITY, f64::NAN, 255.5, -128.5];
    match random.u8(..4) {
        0 => encode_float(pick(random, &special), width),
        1 => encode_float(word(random, 64) as i64 as f64, width),
        2 => encode_float(word(random, 33) as f64 / 2.0, width),
        _ => word(random, width),
    }
}

/// Grows a pool of terms, each from earlier ones.
pub(super) struct Generator {
    pub random: Rng,
    pub terms: Terms,
    pub inputs: Vec<Term>,
    pool: Vec<Term>,
    widths: Vec<u8>,
    operators: Vec<BinaryOp>,
}

impl Generator {
    pub(super) fn new(seed: u64, input_widths: &[u8], other_widths: &[u8]) -> Self {
        let (mut random, mut terms) = (Rng::with_seed(seed), Terms::default());
        let inputs: Vec<_> = (0..).zip(input_widths).map(|(i, &width)| input(&mut terms, i, width)).collect();
        // A few operators at a time meet each other far more often than all of them would.
        let mut operators = vec![pick(&mut random, &[Add, Sub, And, Or])];
        operators.extend((0..2).map(|_| pick(&mut random, &ARITHMETIC)));
        let widths = [input_widths, other_widths].concat();
        Self { random, terms, pool: inputs.clone(), inputs, widths, operators }
    }

    /// Builds one more term, and returns it with the operation that it must be equal to.
    pub(super) fn grow(&mut self) -> (Operation, Term) {
        let a = self.recent(|_| true).unwrap();
        let (width, other_width) = (self.terms.width(a), pick(&mut self.random, &self.widths));
        let (node, width) = match self.random.u8(..16) {
            0 => (Node::Unary(pick(&mut self.random, &[UnaryOp::Not, UnaryOp::Not, UnaryOp::Neg]), a), width),
            1..=3 if other_width > width => (
                Node::Unary(pick(&mut self.random, &[UnaryOp::ZeroExtend, UnaryOp::SignExtend]), a),
                other_width,
            ),
            1..=3 => {
                let spare = width - other_width;
                let anywhere = self.random.u8(..=spare);
                (Node::Extract { of: a, low: pick(&mut self.random, &[0, 0, spare, anywhere]) }, other_width)
            }
            4 if width + other_width <= 64 => {
                (Node::Binary(Concat, self.operand(other_width), a), width + other_width)
            }
            4..=6 => {
                let width = pick(&mut self.random, &[width, other_width]);
                (Node::Ite(self.condition(), self.operand(width), self.operand(width)), width)
            }
            7..=9 => (self.predicate(a), 1),
            10 => (Node::Binary(pick(&mut self.random, &[And, Or]), self.condition(), self.condition()), 1),
            _ => {
                let op = pick(&mut self.random, &self.operators);
                (self.binary(op, a), width)
            }
        };
        self.build(node, width)
    }

    /// A truth value, old or new, of either polarity.
    pub(super) fn condition(&mut self) -> Term {
        let old = self.recent(|width| width == 1).filter(|_| self.random.bool());
        let condition = old.unwrap_or_else(|| {
            let a = self.recent(|_| true).unwrap();
            let node = self.predicate(a);
            self.build(node, 1).1
        });
        if self.random.u8(..3) == 0 { self.terms.not(condition) } else { condition }
    }

    fn predicate(&mut self, a: Term) -> Node {
        let choices = if self.random.bool() { &PREDICATES[..5] } else { &PREDICATES };
        let op = pick(&mut self.random, choices);
        self.binary(op, a)
    }

    fn binary(&mut self, op: BinaryOp, a: Term) -> Node {
        let b = self.operand(self.terms.width(a));
        if self.random.u8(..4) == 0 { Node::Binary(op, b, a) } else { Node::Binary(op, a, b) }
    }

    fn operand(&mut self, width: u8) -> Term {
        let old = self.recent(|found| found == width).filter(|_| self.random.u8(..5) < 3);
        old.unwrap_or_else(|| self.terms.constant(word(&mut self.random, width), width))
    }

    fn recent(&mut self, has_width: impl Fn(u8) -> bool) -> Option<Term> {
        let fitting: Vec<_> = self.pool.iter().copied().filter(|&t| has_width(self.terms.width(t))).collect();
        let from = if self.random.bool() { fitting.len().saturating_sub(3) } else { 0 };
        (!fitting.is_empty()).then(|| pick(&mut self.random, &fitting[from..]))
    }

    fn build(&mut self, node: Node, width: u8) -> (Operation, Term) {
        let terms = &mut self.terms;
        let term = match node {
            Node::Unary(op, a) => terms.unary(op, a, width),
            Node::Binary(op, a, b) => terms.binary(op, a, b),
            Node::Ite(c, a, b) => terms.ite(c, a, b),
            Node::Extract { of, low } => terms.extract(of, low, width),
            Node::Constant(_) | Node::Symbol(_) => unreachable!(),
        };
        if terms.as_constant(term).is_none() {
            self.pool.push(term);
        }
        let operand_width = terms.width(node.children().last().unwrap());
        (Operation { node, width, operand_width }, term)
    }
}
