//! Deciding a problem as linear arithmetic over the integers, in which the width of a word costs nothing.
//!
//! A word is a linear form plus a multiple of 2^width, and a float is its rank in the order of all floats. What is
//! not linear becomes an unknown of its own, so a refutation holds and a solution may not.

mod congruence;
mod demand;
mod floats;
mod form;
mod products;
mod simplex;
mod system;
mod words;

use rustc_hash::FxHashMap;

use self::congruence::Equation;
use self::demand::{Demand, demands};
use self::floats::Float;
use self::form::{Form, Unknown};
use self::system::System;
use super::domains::{Contradiction, Domains};
use super::problem::{Id, Problem};
use super::race::{Method, Standing};
use crate::facts::Facts;
use crate::op::{BinaryOp, UnaryOp, mask};
use crate::sat::{Literal, Sat, Theory};
use crate::term::Node;

const WORK_PER_OPERATION: usize = 6;
/// Further from 0 than any difference of two words.
const FAR: i128 = 1 << 66;

pub(super) struct Linear<'a> {
    problem: &'a Problem,
    domains: &'a Domains,
    /// Values to stay near.
    start: Vec<u64>,
    demands: Vec<Demand>,
    system: System,
    meanings: Vec<Meaning>,
    equations: Vec<Equation>,
    products: FxHashMap<(Unknown, Unknown), Form>,
    /// A quotient and its remainder, by the operator of the first and its operands.
    divisions: FxHashMap<(BinaryOp, Id, Id), [Form; 2]>,
    /// Once all has been translated.
    sat: Option<Sat>,
}

/// What is known of an operation, as far as it has been asked for.
#[derive(Default)]
struct Meaning {
    truth: Option<Literal>,
    /// Wraps to its value.
    sum: Option<Form>,
    /// Its value, read as unsigned and as signed.
    readings: [Option<Form>; 2],
    float: Option<Float>,
    /// Whether it is arithmetic that is known not to overflow as signed.
    is_exact: bool,
}

impl Method for Linear<'_> {
    fn advance(&mut self, values: &mut [u64], work: u64) -> Result<Standing, Contradiction> {
        let translation = WORK_PER_OPERATION * self.problem.len();
        if translation as u64 > work / 3 {
            return Ok(Standing::Unfinished);
        }
        let before = self.sat.as_ref().map_or(0, |sat| sat.work() + self.system.work());
        let mut sat = self.sat.take().unwrap_or_else(|| {
            self.problem.spend(translation);
            self.translate_all(values)
        });
        let standing = self.system.solve(&mut sat, work);
        self.problem.spend((sat.work() + self.system.work() - before) as usize);
        if !matches!(standing, Ok(Standing::Solved)) {
            self.sat = Some(sat);
            return standing;
        }
        for &input in &self.problem.inputs {
            values[input] = match &self.meanings[input] {
                Meaning { float: Some(float), .. } => float.value(&self.system, &sat, &self.domains[input]),
                Meaning { truth: Some(truth), .. } => sat.holds(*truth).into(),
                Meaning { sum: Some(sum), .. } => {
                    self.system.value(sum) as u64 & mask(self.problem.width(input))
                }
                _ => values[input],
            };
        }
        Ok(Standing::of_candidate(self.problem, values))
    }
}

impl<'a> Linear<'a> {
    pub(super) fn new(problem: &'a Problem, domains: &'a Domains) -> Self {
        let (start, demands, system, meanings, equations, products, divisions, sat) = Default::default();
        Self { problem, domains, start, demands, system, meanings, equations, products, divisions, sat }
    }

    fn translate_all(&mut self, start: &[u64]) -> Sat {
        (self.start, self.demands) = (start.to_vec(), demands(self.problem, self.domains));
        self.meanings.resize_with(self.problem.len(), Meaning::default);
        for id in self.problem.links.iter().filter_map(|link| link.exact(self.domains)) {
            self.meanings[id].is_exact = true;
        }
        (0..self.problem.len()).for_each(|id| self.translate(id));
        congruence::eliminate(&mut self.system, &self.equations);
        self.system.circuit.solver(false)
    }

    /// Operands must have been translated.
    fn translate(&mut self, id: Id) {
        if self.demands[id].is_float {
            self.meanings[id].float = Some(self.float(id));
        }
        if !self.demands[id].is_word {
            return;
        } else if self.problem.width(id) > 1 {
            return self.translate_word(id);
        }
        let mut truth = self.condition(id).unwrap_or_else(|| self.system.circuit.input(self.start[id] == 1));
        if let Some(value) = self.domains[id].as_constant() {
            self.system.circuit.require(&[truth.negated_if(value == 0)]);
            truth = Literal::constant(value == 1);
        }
        self.meanings[id].truth = Some(truth);
    }

    /// Of an operation that has been translated. A side that is never taken has not, and can be anything.
    fn truth(&self, id: Id) -> Literal {
        self.meanings[id].truth.unwrap_or(Literal::FALSE)
    }

    fn condition(&mut self, id: Id) -> Option<Literal> {
        use BinaryOp::*;
        let (op, a, b) = match self.problem.node(id) {
            Node::Binary(op, a, b) => (op, a, b),
            Node::Unary(UnaryOp::Not, a) => return Some(!self.truth(a)),
            Node::Ite(c, a, b) => {
                return Some(self.system.circuit.ite(self.truth(c), self.truth(a), self.truth(b)));
            }
            Node::Extract { .. } => {
                self.translate_word(id);
                let bit = self.read(id, false);
                return Some(self.system.at_least(&bit, 1));
            }
            _ => return None,
        };
        if self.problem.width(a) == 1 {
            let (a, b) = (self.truth(a), self.truth(b));
            return Some(self.system.circuit.binary(op, &[a], &[b])?[0]);
        }
        match op {
            Eq => Some(self.equation(id, a, b)),
            Ult | Ule | Slt | Sle => {
                let (a, b) = (self.read(a, op.is_signed_order()), self.read(b, op.is_signed_order()));
                Some(self.system.differ_by(&b, &a, (op.is_strict_order().into(), FAR)))
            }
            FloatEq | FloatLt | FloatLe => self.compare_floats(op, a, b),
            _ => {
                let signed = op != UMulOverflows;
                let limits = Facts::any(self.problem.width(a)).bounds(signed);
                let (a, b) = (self.read(a, signed), self.read(b, signed));
                let exact = self.arithmetic(op.tested_arithmetic().unwrap_or(Mul), &a, &b)?;
                Some(!self.system.within(&exact, limits))
            }
        }
    }

    fn equation(&mut self, id: Id, a: Id, b: Id) -> Literal {
        let difference = self.sum(a).plus_times(-1, &self.sum(b));
        let (width, signed) =
            (self.problem.width(a), !self.demands[a].is_unsigned && !self.demands[b].is_unsigned);
        let (a, b) = (self.read(a, signed), self.read(b, signed));
        let (holds, is_given) = (self.system.differ_by(&a, &b, (0, 0)), !self.domains[id].contains(0));
        // Ranges and the simplex lose nothing of a test of one unknown.
        let difference = difference.filter(|it| it.terms.iter().map(|term| term.1.abs()).sum::<i64>() != 1);
        self.equations.extend(difference.map(|difference| Equation { difference, width, holds, is_given }));
        holds
    }
}
