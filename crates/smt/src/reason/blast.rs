//! Deciding a problem bit by bit. This is complete for integers and for comparisons of floats.
//!
//! The result of arithmetic on floats is left free within its range, so a refutation holds and a solution may not.

use super::domains::{Contradiction, Domains};
use super::problem::{Id, Problem};
use super::race::{Method, Standing};
use crate::op::BinaryOp;
use crate::sat::{Circuit, Literal, Sat};
use crate::term::Node;

/// Half a million gates, which take some 150 MB as clauses.
const MOST_CIRCUIT_WORK: u64 = 1_500_000;
const WORK_PER_OPERATION: u64 = 8;

pub(super) struct Blaster<'a> {
    problem: &'a Problem,
    domains: &'a Domains,
    circuit: Circuit,
    /// For the operations that have been built so far.
    words: Vec<Vec<Literal>>,
    sat: Option<Sat>,
}

impl Method for Blaster<'_> {
    fn advance(&mut self, values: &mut [u64], work: u64) -> Result<Standing, Contradiction> {
        let before = self.work();
        let standing = self.solve(values, work);
        self.problem.spend((self.work() - before) as usize);
        standing
    }
}

impl<'a> Blaster<'a> {
    pub(super) fn new(problem: &'a Problem, domains: &'a Domains) -> Self {
        Self { problem, domains, circuit: Circuit::default(), words: Vec::new(), sat: None }
    }

    fn work(&self) -> u64 {
        self.circuit.work()
            + WORK_PER_OPERATION * self.words.len() as u64
            + self.sat.as_ref().map_or(0, Sat::work)
    }

    fn solve(&mut self, values: &mut [u64], work: u64) -> Result<Standing, Contradiction> {
        for (id, &near) in values.iter().enumerate().skip(self.words.len()) {
            // Turning gates into clauses costs about three times what making them does.
            if self.work() > work / 4 {
                return Ok(Standing::Unfinished);
            } else if self.circuit.work() > MOST_CIRCUIT_WORK {
                return Ok(Standing::GivenUp);
            }
            let word = self.computed(id).unwrap_or_else(|| self.free(id, near));
            let word = self.narrowed(id, word);
            self.words.push(word);
        }
        let sat = self.sat.get_or_insert_with(|| self.circuit.solver(true));
        let Some(is_solvable) = sat.solve(&mut (), work) else { return Ok(Standing::Unfinished) };
        if !is_solvable {
            return Err(Contradiction);
        }
        for &input in &self.problem.inputs {
            values[input] =
                self.words[input].iter().rev().fold(0, |word, &bit| word << 1 | u64::from(sat.holds(bit)));
        }
        Ok(Standing::of_candidate(self.problem, values))
    }

    fn computed(&mut self, id: Id) -> Option<Vec<Literal>> {
        let (circuit, words, width) = (&mut self.circuit, &self.words, self.problem.width(id).into());
        match self.problem.node(id) {
            Node::Constant(value) => Some(Circuit::constant(value, width)),
            Node::Symbol(_) => None,
            Node::Unary(op, a) => circuit.unary(op, &words[a], width),
            Node::Binary(op, a, b) => circuit.binary(op, &words[a], &words[b]),
            Node::Ite(c, a, b) => Some(circuit.choice(words[c][0], &words[a], &words[b])),
            Node::Extract { of, low } => Some(words[of][low.into()..][..width].to_vec()),
        }
    }

    /// New bits, which keep to the operation's ranges.
    fn free(&mut self, id: Id, near: u64) -> Vec<Literal> {
        let (domain, width) = (&self.domains[id], self.problem.width(id).into());
        let (guess, known) = (domain.nearest(near), domain.bits().zeros | domain.bits().ones);
        let mut word = Circuit::constant(guess, width);
        for bit in (0..width).filter(|bit| known >> bit & 1 == 0) {
            word[bit] = self.circuit.input(word[bit] == Literal::TRUE);
        }
        for (low, high) in domain.pieces(false) {
            let (low, high) = (Circuit::constant(low as u64, width), Circuit::constant(high as u64, width));
            let has_other_sign = word[width - 1].negated_if(low[width - 1] == Literal::TRUE);
            for (lesser, greater) in [(&low, &word), (&word, &high)] {
                let holds = self.circuit.order(BinaryOp::Ule, &lesser[..width - 1], &greater[..width - 1]);
                self.circuit.require(&[has_other_sign, holds]);
            }
        }
        word
    }

    /// Puts constants for the known bits, and the sign for the high bits of a small number, so that the gates
    /// which use them fall away. This is also what requires the roots to hold.
    fn narrowed(&mut self, id: Id, mut word: Vec<Literal>) -> Vec<Literal> {
        let (known, (least, greatest)) = (self.domains[id].bits(), self.domains[id].signed());
        let sign = 64 - (!least).max(greatest).leading_zeros() as usize;
        for bit in 0..word.len() {
            let simpler = match () {
                _ if (known.zeros | known.ones) >> bit & 1 == 1 => {
                    Literal::constant(known.ones >> bit & 1 == 1)
                }
                _ => word[bit.min(sign)],
            };
            self.circuit.require_same(word[bit], simpler);
            word[bit] = simpler;
        }
        word
    }
}
