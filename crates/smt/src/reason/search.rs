//! Local search for a model: ask what each operand must be for a wanted result, down to the inputs.
//!
//! It can only find solutions, and each is confirmed by evaluation, so nothing here bears on soundness.

use fastrand::Rng;

use super::domains::Domains;
use super::inverse::{binary_guesses, unary_guesses};
use super::problem::{Id, Problem};
use crate::facts::{self, Facts, Side};
use crate::op::{BinaryOp, UnaryOp, encode_float, float_of_rank, float_rank, mask, sign_extend};
use crate::term::Node;

/// Changes `values` until they solve the problem within the domains, in at most `passes` moves.
pub(crate) fn search(problem: &Problem, domains: &Domains, values: &mut [u64], passes: usize) -> bool {
    for &input in &problem.inputs {
        values[input] = domains[input].nearest(values[input]);
    }
    // The seed varies from call to call, and depends on nothing but the problem.
    let random = Rng::with_seed(problem.work());
    let mut search = Search { problem, domains, values, goals: Vec::new(), random, is_bold: false };
    for pass in 0..passes {
        if search.is_solved() {
            return true;
        }
        search.is_bold = pass >= 2 && pass % 4 != 0;
        search.pass();
    }
    search.is_solved()
}

struct Search<'a> {
    problem: &'a Problem,
    domains: &'a Domains,
    values: &'a mut [u64],
    /// What this pass wants of each operation. The first user to ask has its way.
    goals: Vec<Option<u64>>,
    random: Rng,
    /// Whether to take chances, or to change as little as possible.
    is_bold: bool,
}

impl Search<'_> {
    fn is_solved(&mut self) -> bool {
        self.problem.evaluate(self.values) && self.stray_numbers().next().is_none()
    }

    fn stray_numbers(&self) -> impl Iterator<Item = Id> {
        let numbers = self.problem.decimals.iter().map(|decimal| decimal.number);
        numbers.filter(|&id| !self.domains[id].contains(self.values[id]))
    }

    fn pass(&mut self) {
        let problem = self.problem;
        self.goals.clear();
        self.goals.resize(problem.len(), None);
        let mut failing: Vec<_> =
            problem.roots.iter().copied().filter(|&root| self.values[root] == 0).collect();
        if self.is_bold && !failing.is_empty() && self.random.bool() {
            failing = vec![failing[self.below(failing.len())]];
        }
        failing.into_iter().for_each(|root| self.goals[root] = Some(1));
        for id in self.stray_numbers().collect::<Vec<_>>() {
            self.goals[id] = Some(self.domains[id].nearest(0));
        }
        for id in (0..problem.len()).rev() {
            if let Some(goal) = self.goals[id].filter(|&goal| goal != self.values[id]) {
                problem.spend(1 + facts::backward_work(problem.node(id)));
                self.pursue(id, goal);
            }
        }
        for &input in &problem.inputs {
            self.values[input] = self.expected(input);
        }
        problem.spend(problem.len() / 24 + 2);
    }

    /// Sets goals for the operands of `id` that would give it the value `goal`.
    fn pursue(&mut self, id: Id, goal: u64) {
        if self.spell(id, goal) {
            return;
        }
        let (width, result) = (self.problem.width(id), Facts::constant(goal, self.problem.width(id)));
        match self.problem.node(id) {
            Node::Constant(_) | Node::Symbol(_) => {}
            Node::Unary(op, a) => {
                let from = self.problem.width(a);
                let allowed = facts::unary_operand(op, &result, &self.domains[a]);
                let guesses = unary_guesses(op, from, width, goal);
                if let Some(value) = self.find(a, &allowed, guesses, |a| op.apply(from, width, a) == goal) {
                    self.want(a, value);
                } else if let UnaryOp::SignedToFloat | UnaryOp::UnsignedToFloat | UnaryOp::FloatToFloat = op {
                    // No value gives the goal, but one on either side of it may do as well.
                    let near = unary_guesses(op, from, width, goal)
                        .sum::<u64>()
                        .wrapping_add(self.random.i64(-1..=1) as u64);
                    self.want(a, self.domains[a].nearest(near));
                } else if let UnaryOp::Function(_) | UnaryOp::FloatSqrt = op {
                    self.approach(a, goal, &|a| op.apply(from, width, a));
                }
            }
            // Goals for different parts of a word add up.
            Node::Extract { of, low } => {
                let allowed = facts::extracted_word(&result, &self.domains[of], low);
                if !allowed.is_empty() {
                    self.goals[of] = Some(allowed.nearest(self.expected(of)));
                }
            }
            Node::Binary(op, a, b) if a == b && op.is_float() && !op.is_predicate() => {
                self.approach(a, goal, &|a| op.apply(width, a, a));
            }
            Node::Binary(op, a, b) if a == b => {
                let from = self.problem.width(a);
                let root = if op == BinaryOp::Mul { goal.isqrt() } else { goal / 2 };
                let guesses = [root, root.wrapping_neg() & mask(from)];
                if let Some(value) = self.find(a, &self.domains[a], guesses, |a| op.apply(from, a, a) == goal)
                {
                    self.want(a, value);
                }
            }
            Node::Binary(op, a, b) => self.pursue_binary(op, a, b, &result),
            Node::Ite(c, a, b) => self.pursue_ite(c, [b, a], goal),
        }
    }

    fn pursue_binary(&mut self, op: BinaryOp, a: Id, b: Id, result: &Facts) {
        if result.contains(op.apply(self.problem.width(b), self.expected(a), self.expected(b))) {
            return;
        }
        let mut sides = [(Side::Left, a, b), (Side::Right, b, a)];
        if self.random.bool() {
            sides.reverse();
        }
        // Moving one operand at a time can go round in circles, so now and then both move.
        let moves_both = self.is_bold && self.is_free(a) && self.is_free(b) && self.below(6) == 0;
        if !moves_both && sides.iter().any(|&(side, this, other)| self.invert(op, side, this, other, result))
        {
            return;
        }
        let Some(&(side, this, other)) = sides.iter().find(|&&(_, this, _)| self.is_free(this)) else {
            return;
        };
        let allowed = facts::binary_operand(op, side, result, &self.domains[this], &self.domains[other]);
        if !allowed.is_empty() {
            self.goals[this] = Some(self.sample(&allowed, self.values[this], self.is_bold));
            let other_side = if side == Side::Left { Side::Right } else { Side::Left };
            self.invert(op, other_side, other, this, result);
        }
    }

    /// Gives `this` a goal that yields `result` with `other` as it is expected to be, if one can be found.
    fn invert(&mut self, op: BinaryOp, side: Side, this: Id, other: Id, result: &Facts) -> bool {
        if !self.is_free(this) {
            return false;
        }
        let (fixed, goal) = (self.expected(other), result.bits().ones);
        let width = self.problem.width(if side == Side::Left { other } else { this });
        let fixed_facts = Facts::constant(fixed, self.problem.width(other));
        let allowed = facts::binary_operand(op, side, result, &self.domains[this], &fixed_facts);
        let near = self.sample(&self.domains[this], self.values[this], self.is_bold);
        let apply = |value| {
            if side == Side::Left { op.apply(width, value, fixed) } else { op.apply(width, fixed, value) }
        };
        let guesses = binary_guesses(op, side, width, goal, fixed, near);
        self.goals[this] = self.find(this, &allowed, guesses, |value| apply(value) == goal);
        if self.goals[this].is_none() && op.is_float() && !op.is_predicate() {
            self.approach(this, goal, &apply);
        }
        self.goals[this].is_some()
    }

    /// Asks a float for a value at which a function of it passes `goal`, if samples fall on both sides of that.
    fn approach(&mut self, id: Id, goal: u64, function: &dyn Fn(u64) -> u64) {
        const SAMPLES: usize = 12;
        let (width, domain) = (self.problem.width(id), &self.domains[id]);
        let is_above =
            |rank| Some(float_rank(function(float_of_rank(rank, width)), width)? >= float_rank(goal, width)?);
        let mut sides = [None; 2];
        for _ in 0..SAMPLES {
            let everyday =
                encode_float(f64::from(self.random.i32(..)) / (1u64 << (20 + self.below(14))) as f64, width);
            let value = if self.random.bool() {
                domain.nearest(everyday)
            } else {
                self.sample(domain, self.values[id], true)
            };
            if let Some((rank, above)) =
                float_rank(value, width).and_then(|rank| Some((rank, is_above(rank)?)))
            {
                sides[usize::from(above)].get_or_insert(rank);
            }
        }
        self.problem.spend(2 * SAMPLES + usize::from(width));
        let [Some(mut below), Some(mut above)] = sides else { return };
        while below.abs_diff(above) > 1 {
            let middle = (below + above) / 2;
            *if is_above(middle) == Some(true) { &mut above } else { &mut below } = middle;
        }
        let [below, above] = [below, above].map(|rank| float_of_rank(rank, width));
        let value = if function(above) == goal || self.random.bool() { above } else { below };
        self.want(id, value);
    }

    /// `sides` is indexed by the condition's value.
    fn pursue_ite(&mut self, condition: Id, sides: [Id; 2], goal: u64) {
        let taken = self.expected(condition) as usize;
        let can_give =
            |side: Id| self.goals[side].map_or(self.domains[side].contains(goal), |set| set == goal);
        let (can_stay, can_switch) = (can_give(sides[taken]), can_give(sides[1 - taken]));
        let odds = if self.expected(sides[1 - taken]) == goal { 2 } else { 8 };
        let switches =
            can_switch && self.is_free(condition) && (!can_stay || (self.is_bold && self.below(odds) == 0));
        let chosen = taken ^ usize::from(switches);
        self.want(condition, chosen as u64);
        self.want(sides[chosen], goal);
    }

    /// If `id` is a number read from text, asks for the text that spells `goal`.
    fn spell(&mut self, id: Id, goal: u64) -> bool {
        let problem = self.problem;
        let Ok(index) = problem.decimals.binary_search_by_key(&id, |decimal| decimal.number) else {
            return false;
        };
        // The hint may be wrong, or the text constrained.
        if self.is_bold && self.below(3) == 0 {
            return false;
        }
        let line = format!("{}\n", sign_extend(goal, problem.width(id)));
        for (letter, byte) in problem.decimals[index].text.iter().zip(line.bytes()) {
            let input = letter.input.map(|input| (input, u64::from(byte)));
            letter.conditions.iter().copied().chain(input).for_each(|(id, value)| self.want(id, value));
        }
        true
    }

    /// A value for `id` among the guesses, or else sampled, that is allowed and works.
    fn find(
        &mut self,
        id: Id,
        allowed: &Facts,
        guesses: impl IntoIterator<Item = u64>,
        works: impl Fn(u64) -> bool,
    ) -> Option<u64> {
        const SAMPLES: usize = 5;
        if allowed.is_empty() {
            return None;
        }
        guesses.into_iter().find(|&guess| allowed.contains(guess) && works(guess)).or_else(|| {
            let current = self.values[id];
            let first = self.sample(allowed, current, self.is_bold);
            let neighbours = [1, u64::MAX].map(|step| allowed.nearest(current.wrapping_add(step)));
            let samples = (0..SAMPLES).map(|_| self.sample(allowed, current, true));
            [first].into_iter().chain(neighbours).chain(samples).find(|&value| works(value))
        })
    }

    fn sample(&mut self, allowed: &Facts, current: u64, is_bold: bool) -> u64 {
        if !is_bold {
            return allowed.nearest(current);
        }
        let (least, greatest) = allowed.unsigned();
        let noise = self.random.u64(..);
        // A step of either sign whose number of digits, not its size, is evenly spread.
        let digits = self.below(65 - (greatest - least).leading_zeros() as usize);
        let step = sign_extend(noise, (digits as u8 + 1).min(64)) as u64;
        allowed.nearest(match self.below(8) {
            0 | 1 => current,
            2 => allowed.ends().nth(self.below(4)).unwrap_or(least),
            3 => step,
            4 | 5 => allowed.nearest(current).wrapping_add(step),
            6 => current.wrapping_add(sign_extend(noise, 3) as u64),
            _ => self.random.u64(least..=greatest),
        })
    }

    fn want(&mut self, id: Id, value: u64) {
        if self.domains[id].contains(value) {
            self.goals[id].get_or_insert(value);
        }
    }

    fn expected(&self, id: Id) -> u64 {
        self.goals[id].unwrap_or(self.values[id])
    }

    fn is_free(&self, id: Id) -> bool {
        self.goals[id].is_none() && self.domains[id].as_constant() != Some(self.values[id])
    }

    /// Drawing a `usize` would give other numbers on 32-bit targets.
    fn below(&mut self, limit: usize) -> usize {
        self.random.u32(..limit as u32) as usize
    }
}
