//! Refuting a problem by reading the arithmetic that can't wrap as linear arithmetic over the integers.
//!
//! This sees what ranges and order can't, where three or more values meet: `a + b > c` against
//! `b <= c - a`, or a midpoint lying between its ends.

use rustc_hash::FxHashMap;

use super::domains::{Contradiction, Domains};
use super::elimination::{Form, refute};
use super::problem::{Id, Problem};
use crate::facts::{Facts, Interval};
use crate::op::{BinaryOp, UnaryOp};
use crate::term::Node;

const MOST_OPERATIONS: usize = 500;
/// How many of the latest either-or facts, such as `a != b`, are tried.
const MOST_ALTERNATIVES: usize = 3;

/// Refutes the problem or passes; it finds no solutions.
pub(super) fn eliminate(problem: &Problem, domains: &Domains) -> Result<bool, Contradiction> {
    let relates_values = |id| match problem.node(id) {
        Node::Binary(op, a, b) => {
            let is_open = |operand: Id| domains[operand].as_constant().is_none();
            is_open(a) && is_open(b) && !matches!(op, BinaryOp::And | BinaryOp::Or | BinaryOp::Xor)
        }
        _ => false,
    };
    if problem.len() > MOST_OPERATIONS || !(0..problem.len()).any(relates_values) {
        return Ok(false);
    }
    let mut system = Linear {
        problem,
        domains,
        forms: vec![],
        bounds: vec![],
        quotients: FxHashMap::default(),
        rows: vec![],
        either: vec![],
    };
    for id in 0..problem.len() {
        let forms = system.forms_of(id);
        system.forms.push(forms);
        system.note_condition(id);
    }
    problem.spend(problem.len() * 6);
    let is_refuted_with = |extra: Option<&Form>| {
        let (is_refuted, steps) = refute(&system.bounds, system.rows.iter().chain(extra));
        problem.spend(steps * 5);
        is_refuted
    };
    let mut alternatives = system.either.iter().rev().take(MOST_ALTERNATIVES);
    if is_refuted_with(None) || alternatives.any(|pair| pair.iter().all(|row| is_refuted_with(Some(row)))) {
        return Err(Contradiction);
    }
    Ok(false)
}

struct Linear<'a> {
    problem: &'a Problem,
    domains: &'a Domains,
    /// Each operation's value, read as unsigned and as signed.
    forms: Vec<[Form; 2]>,
    /// For each unknown.
    bounds: Vec<Interval>,
    /// By dividend, divisor, signedness, and whether the division rounds towards 0.
    quotients: FxHashMap<(Id, i128, bool, bool), Form>,
    rows: Vec<Form>,
    /// Pairs of inequalities, of which one holds.
    either: Vec<[Form; 2]>,
}

impl Linear<'_> {
    fn forms_of(&mut self, id: Id) -> [Form; 2] {
        let domain = self.domains[id];
        if domain.as_constant().is_some() && self.problem.node(id).children().next().is_none() {
            return [false, true].map(|signed| Form::constant(domain.bounds(signed).0));
        }
        if domain.has_both_signs() {
            return [false, true].map(|signed| {
                self.unwrapped(id, signed).unwrap_or_else(|| self.unknown(domain.bounds(signed)))
            });
        }
        // With one sign, the two readings differ by a constant.
        let gap = domain.bounds(false).0 - domain.bounds(true).0;
        let signed = self.unwrapped(id, true).or_else(|| Some(self.unwrapped(id, false)?.plus(-gap)));
        let signed = signed.unwrap_or_else(|| self.unknown(domain.bounds(true)));
        [signed.plus(gap), signed]
    }

    /// The value in terms of the operands, if it wraps the same number of times in every solution.
    fn unwrapped(&mut self, id: Id, signed: bool) -> Option<Form> {
        let width = self.problem.width(id);
        let (least, greatest) = Facts::any(width).bounds(signed);
        let (form, range) = [signed, !signed].into_iter().find_map(|reading| {
            let (form, (low, high)) =
                self.divide(id).or_else(|| self.congruent(self.problem.node(id), reading))?;
            let shift = -(((low - least) >> width) << width);
            if signed && reading && self.domains.is_tested_exact(self.problem, id) {
                return Some((form, (low, high)));
            }
            (high + shift <= greatest).then(|| (form.plus(shift), (low + shift, high + shift)))
        })?;
        let bounds = self.domains[id].bounds(signed);
        if bounds != range {
            self.require_within(&form, bounds);
        }
        Some(form)
    }

    /// A form that wraps to the node's value, taking the operands under one reading, and its range.
    fn congruent(&self, node: Node<Id>, signed: bool) -> Option<(Form, Interval)> {
        let operand = |id: Id, signed| (self.form(id, signed).clone(), self.domains[id].bounds(signed));
        let combine = |(a, (low, high)): (Form, Interval), factor: i128, b: Id| {
            let (b, (p, q)) = operand(b, signed);
            let (p, q) = (p.checked_mul(factor)?, q.checked_mul(factor)?);
            let is_moderate = p.unsigned_abs().max(q.unsigned_abs()) < 1 << 100;
            is_moderate.then(|| Some((a.plus_times(factor, &b)?, (low + p.min(q), high + p.max(q)))))?
        };
        let constant = |value| (Form::constant(value), (value, value));
        match node {
            Node::Unary(UnaryOp::ZeroExtend, a) => Some(operand(a, false)),
            Node::Unary(UnaryOp::SignExtend, a) => Some(operand(a, true)),
            Node::Unary(UnaryOp::Neg, a) => combine(constant(0), -1, a),
            Node::Unary(UnaryOp::Not, a) => combine(constant(-1), -1, a),
            Node::Extract { of, low: 0 } => Some(operand(of, signed)),
            Node::Ite(c, a, b) => {
                Some(operand(if self.domains[c].as_constant()? == 1 { a } else { b }, signed))
            }
            Node::Binary(BinaryOp::Add, a, b) => combine(operand(a, signed), 1, b),
            Node::Binary(BinaryOp::Sub, a, b) => combine(operand(a, signed), -1, b),
            Node::Binary(BinaryOp::Mul, a, b) => {
                let (factor, a) =
                    self.value(b, true).map(|k| (k, a)).or(self.value(a, true).map(|k| (k, b)))?;
                combine(constant(0), factor, a)
            }
            Node::Binary(BinaryOp::Shl, a, b) => combine(constant(0), self.power_of_two(b)?, a),
            _ => None,
        }
    }

    /// A quotient or remainder by a positive constant, and its range. The two share one unknown.
    fn divide(&mut self, id: Id) -> Option<(Form, Interval)> {
        use BinaryOp::*;
        let Node::Binary(op, dividend, b) = self.problem.node(id) else { return None };
        let (signed, truncates) = (matches!(op, SDiv | SRem | AShr), matches!(op, SDiv | SRem));
        let divisor = match op {
            SDiv | SRem | UDiv | URem => self.value(b, signed).filter(|&divisor| divisor > 0)?,
            AShr | LShr => self.power_of_two(b)?,
            _ => return None,
        };
        let (low, high) = self.domains[dividend].bounds(signed);
        let (quotients, rests) = if truncates {
            ((low / divisor, high / divisor), (low.clamp(1 - divisor, 0), high.clamp(0, divisor - 1)))
        } else {
            ((low.div_euclid(divisor), high.div_euclid(divisor)), (0, divisor - 1))
        };
        let key = (dividend, divisor, signed, truncates);
        let quotient = self.quotients.get(&key).cloned().unwrap_or_else(|| self.unknown(quotients));
        let rest = self.form(dividend, signed).plus_times(-divisor, &quotient)?;
        if self.quotients.insert(key, quotient.clone()).is_none() {
            self.require_within(&rest, rests);
        }
        Some(if matches!(op, SRem | URem) { (rest, rests) } else { (quotient, quotients) })
    }

    fn unknown(&mut self, bounds: Interval) -> Form {
        self.bounds.push(bounds);
        Form::unknown(self.bounds.len() - 1)
    }

    /// Writes down what a decided comparison or overflow test says.
    fn note_condition(&mut self, id: Id) -> Option<()> {
        let Node::Binary(op, a, b) = self.problem.node(id) else { return None };
        let holds = self.domains[id].as_constant()? == 1;
        if let Some(arithmetic) = op.tested_arithmetic() {
            let (exact, _) = self.congruent(Node::Binary(arithmetic, a, b), true)?;
            return self.note_membership(&exact, Facts::any(self.problem.width(a)).bounds(true), !holds);
        }
        let difference = |signed| self.form(a, signed).plus_times(-1, self.form(b, signed));
        if op == BinaryOp::Eq {
            let [unsigned, signed] = [difference(false)?, difference(true)?];
            if holds {
                self.require_within(&unsigned, (0, 0));
            }
            self.note_membership(&signed, (0, 0), holds)?;
        } else if op.is_comparison() {
            let row = difference(op.is_signed_order())?.plus(op.is_strict_order().into());
            self.rows.push(if holds { row } else { row.times(-1)?.plus(1) });
        }
        Some(())
    }

    fn note_membership(&mut self, form: &Form, (low, high): Interval, is_inside: bool) -> Option<()> {
        if is_inside {
            self.require_within(form, (low, high));
        } else {
            self.either.push([form.plus(1 - low), form.times(-1)?.plus(high + 1)]);
        }
        Some(())
    }

    fn require_within(&mut self, form: &Form, (low, high): Interval) {
        self.rows.push(form.plus(-high));
        self.rows.extend(form.times(-1).map(|negated| negated.plus(low)));
    }

    fn form(&self, id: Id, signed: bool) -> &Form {
        &self.forms[id][usize::from(signed)]
    }

    fn value(&self, id: Id, signed: bool) -> Option<i128> {
        self.domains[id].as_constant().map(|_| self.domains[id].bounds(signed).0)
    }

    fn power_of_two(&self, count: Id) -> Option<i128> {
        self.value(count, false).filter(|&count| count < 64).map(|count| 1 << count)
    }
}
