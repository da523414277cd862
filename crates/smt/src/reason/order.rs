//! Reasoning about chains of `<`, `<=`, `==` and `!=` between any terms.
//!
//! Each comparison that the domains decide becomes an inequality between mathematical integers. Only what
//! must hold is written down, so an impossible system refutes the problem; a solution is merely a guess.

use rustc_hash::FxHashMap;

use super::differences::{Differences, Feasibility, Point, ZERO};
use super::domains::{Contradiction, Domains};
use super::problem::{Id, Problem};
use crate::facts::{Facts, Interval};
use crate::op::{BinaryOp, UnaryOp, mask, sign_extend};
use crate::term::Node;

/// Refutes the problem, or moves the inputs in `values` towards a solution and says whether it found one.
pub(crate) fn arrange(
    problem: &Problem,
    domains: &Domains,
    values: &mut [u64],
) -> Result<bool, Contradiction> {
    let mut order = Order {
        problem,
        domains,
        values,
        system: Differences::new(),
        readings: Vec::new(),
        vertices: FxHashMap::default(),
        unequal: Vec::new(),
    };
    order.collect();
    if order.readings.is_empty() {
        return Ok(false);
    }
    let outcome = order.solve();
    let Order { system, readings, .. } = order;
    problem.spend(system.steps / 16 + readings.len() * 3);
    outcome?;
    for (index, &(id, _)) in readings.iter().enumerate() {
        let value = system.value(Point { vertex: index + 1, offset: 0 });
        values[id] = domains[id].nearest(value as u64);
    }
    Ok(problem.evaluate(values))
}

struct Order<'a> {
    problem: &'a Problem,
    domains: &'a Domains,
    values: &'a [u64],
    system: Differences,
    /// What each vertex after the first stands for: an operation, read as signed or not.
    readings: Vec<(Id, bool)>,
    vertices: FxHashMap<(Id, bool), usize>,
    unequal: Vec<(Point, Point)>,
}

impl Order<'_> {
    fn collect(&mut self) {
        let (mut equations, mut has_unsigned) = (Vec::new(), false);
        for id in 0..self.problem.len() {
            let Node::Binary(op, a, b) = self.problem.node(id) else { continue };
            if self.domains[a].as_constant().is_some() || self.domains[b].as_constant().is_some() {
                continue;
            }
            match (op, self.domains[id].as_constant()) {
                // Bounds on a difference relate its operands.
                (BinaryOp::Sub, _) => _ = self.point(id, true),
                (BinaryOp::Eq, Some(holds)) => equations.push((a, b, holds == 1)),
                (_, Some(holds)) if op.is_comparison() => {
                    let (signed, holds) = (op.is_signed_order(), holds == 1);
                    let (a, b) = (self.point(a, signed), self.point(b, signed));
                    let (lesser, greater) = if holds { (a, b) } else { (b, a) };
                    self.system.require(lesser, (op.is_strict_order() == holds).into(), greater);
                    has_unsigned |= !signed;
                }
                _ => {}
            }
        }
        for (a, b, holds) in equations {
            for signed in [true, false].into_iter().filter(|&signed| signed || has_unsigned) {
                let (a, b) = (self.point(a, signed), self.point(b, signed));
                if holds {
                    self.system.require_between(a, b, (0, 0));
                } else {
                    self.unequal.push((a, b));
                }
            }
        }
        let mut next = 0;
        while let Some(&(id, signed)) = self.readings.get(next) {
            next += 1;
            self.relate_to_operands(Point { vertex: next, offset: 0 }, id, signed);
        }
        self.problem.spend(self.problem.len() / 12);
    }

    /// The integer that an operation's value is, looking through what only adds a constant.
    fn point(&mut self, mut id: Id, mut signed: bool) -> Point {
        let mut offset = 0;
        loop {
            self.problem.spend(1);
            let domain = &self.domains[id];
            // The two readings of a number that is never negative are one.
            signed |= domain.signed().0 >= 0;
            if domain.as_constant().is_some() {
                return Point { vertex: ZERO, offset: offset + domain.bounds(signed).0 };
            }
            let Some((inner, inner_signed, added)) = self.look_through(id, signed) else { break };
            (id, signed, offset) = (inner, inner_signed, offset + added);
        }
        let vertex = *self.vertices.entry((id, signed)).or_insert_with(|| {
            let (domain, width) = (&self.domains[id], self.problem.width(id));
            let vertex = self.system.add_vertex(read(domain.nearest(self.values[id]), width, signed));
            let (point, zero) = (Point { vertex, offset: 0 }, Point { vertex: ZERO, offset: 0 });
            self.system.require_between(point, zero, domain.bounds(signed));
            self.readings.push((id, signed));
            vertex
        });
        Point { vertex, offset }
    }

    /// An operand, a reading of it and a constant, whose sum is the value of `id`.
    fn look_through(&self, id: Id, signed: bool) -> Option<(Id, bool, i128)> {
        let width = self.problem.width(id);
        let limits = Facts::any(width).bounds(signed);
        // Adding to a word moves all its values alike unless the wrap falls among them.
        let shifted = |operand: Id, added: u64| {
            [true, false].into_iter().find_map(|operand_signed| {
                let (low, high) = self.domains[operand].bounds(operand_signed);
                let first = read((low as u64).wrapping_add(added) & mask(width), width, signed);
                (first + (high - low) <= limits.1).then_some((operand, operand_signed, first - low))
            })
        };
        match self.problem.node(id) {
            Node::Unary(UnaryOp::ZeroExtend, a) => Some((a, false, 0)),
            Node::Unary(UnaryOp::SignExtend, a) if signed => Some((a, true, 0)),
            Node::Extract { of, low: 0 } => shifted(of, 0),
            Node::Binary(BinaryOp::Add, a, b) => shifted(a, self.domains[b].as_constant()?),
            Node::Binary(BinaryOp::Sub, a, b) => shifted(a, self.domains[b].as_constant()?.wrapping_neg()),
            Node::Ite(c, a, b) => Some((if self.domains[c].as_constant()? == 1 { a } else { b }, signed, 0)),
            _ => None,
        }
    }

    fn relate_to_operands(&mut self, result: Point, id: Id, signed: bool) {
        use BinaryOp::*;
        let (op, a, b) = match self.problem.node(id) {
            Node::Binary(op, a, b) => (op, a, b),
            Node::Ite(c, a, b) => return self.relate_to_extreme(result, c, [a, b], signed),
            _ => return,
        };
        let (left, right) = (self.domains[a].bounds(signed), self.domains[b].bounds(signed));
        let limits = Facts::any(self.problem.width(id)).bounds(signed);
        let is_exact = |(low, high): Interval| {
            (limits.0 <= low && high <= limits.1)
                || (signed && self.domains.is_tested_exact(self.problem, id))
        };
        let is_natural = left.0 >= 0 && right.0 >= 0;
        match op {
            Add if is_exact((left.0 + right.0, left.1 + right.1)) => {
                let (a, b) = (self.point(a, signed), self.point(b, signed));
                self.system.require_between(result, a, right);
                self.system.require_between(result, b, left);
            }
            Sub if is_exact((left.0 - right.1, left.1 - right.0)) => {
                let (a, b) = (self.point(a, signed), self.point(b, signed));
                self.system.require_between(a, result, right);
                self.system.require_between(a, b, self.domains[id].bounds(signed));
            }
            And | LShr | URem | UDiv if is_natural => self.relate_to_reduced(result, op, (a, b), signed),
            AShr | SRem | SDiv if is_natural && signed => self.relate_to_reduced(result, op, (a, b), signed),
            _ => {}
        }
    }

    /// `a < b ? a : b` is at most either side, and `a < b ? b : a` is at least either.
    fn relate_to_extreme(&mut self, result: Point, mut condition: Id, mut sides: [Id; 2], signed: bool) {
        if let Node::Unary(UnaryOp::Not, opposite) = self.problem.node(condition) {
            (condition, sides) = (opposite, [sides[1], sides[0]]);
        }
        let Node::Binary(op, a, b) = self.problem.node(condition) else { return };
        let is_natural = sides.iter().all(|&side| self.domains[side].signed().0 >= 0);
        let is_comparable = op.opposite_order().is_some() && (op.is_signed_order() == signed || is_natural);
        if is_comparable && (sides == [a, b] || sides == [b, a]) {
            for side in sides {
                let side = self.point(side, signed);
                let (lesser, greater) = if sides == [a, b] { (result, side) } else { (side, result) };
                self.system.require(lesser, 0, greater);
            }
        }
    }

    /// Masking, shifting right and dividing never make a natural number greater.
    fn relate_to_reduced(&mut self, result: Point, op: BinaryOp, (a, b): (Id, Id), signed: bool) {
        let may_be_zero = self.domains[b].contains(0);
        let (a, b) = (self.point(a, signed), self.point(b, signed));
        match op {
            BinaryOp::UDiv | BinaryOp::SDiv if may_be_zero => return,
            BinaryOp::URem | BinaryOp::SRem if !may_be_zero => self.system.require(result, 1, b),
            BinaryOp::And => self.system.require(result, 0, b),
            _ => {}
        }
        self.system.require(result, 0, a);
    }

    fn solve(&mut self) -> Result<(), Contradiction> {
        match self.system.solve() {
            Feasibility::Impossible => return Err(Contradiction),
            Feasibility::TooLong => return Ok(()),
            Feasibility::Solved => {}
        }
        // First draw only what is certain from `a != b`; then guess an order for the pairs still equal.
        for &(a, b) in &self.unequal {
            if self.system.value(a) != self.system.value(b) {
                continue;
            }
            match self.system.try_below(a, b) {
                Feasibility::Solved => self.system.retract(),
                Feasibility::Impossible if self.system.try_below(b, a) == Feasibility::Impossible => {
                    return Err(Contradiction);
                }
                _ => {}
            }
        }
        let mut open = std::mem::take(&mut self.unequal);
        while let Some(index) = open.iter().position(|&(a, b)| self.system.value(a) == self.system.value(b)) {
            let (a, b) = open.swap_remove(index);
            if self.system.try_below(a, b) != Feasibility::Solved
                && self.system.try_below(b, a) != Feasibility::Solved
            {
                break;
            }
        }
        Ok(())
    }
}

fn read(word: u64, width: u8, signed: bool) -> i128 {
    if signed { sign_extend(word, width).into() } else { word.into() }
}
