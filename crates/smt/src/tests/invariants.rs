//! What a proof of a loop asks: that facts which hold before an iteration hold after it. None may need bit-blasting.

use super::{input, solver_without_z3};
use crate::{Answer, BinaryOp, BinaryOp::*, Layer, Solver, Term, Terms};

struct Step {
    terms: Terms,
    solver: Solver,
}

impl Step {
    fn new<const N: usize>(width: u8) -> (Self, [Term; N]) {
        let mut terms = Terms::default();
        let inputs = std::array::from_fn(|index| input(&mut terms, index as u32, width));
        (Self { terms, solver: solver_without_z3() }, inputs)
    }

    fn op(&mut self, a: Term, op: BinaryOp, constant: i64) -> Term {
        self.terms.with_constant(op, a, constant as u64)
    }

    /// A sum of multiples in `width` bits, compared with 0.
    fn fact(&mut self, width: u8, parts: &[(i64, Term)], op: BinaryOp, constant: i64) -> Term {
        let mut sides = [0, constant].map(|start| self.terms.constant(start as u64, width));
        for &(factor, term) in parts {
            let (wide, side) = (self.terms.resize(term, width, true), &mut sides[usize::from(factor < 0)]);
            let multiple = self.terms.with_constant(Mul, wide, factor.unsigned_abs());
            *side = self.terms.binary(Add, *side, multiple);
        }
        self.terms.binary(op, sides[0], sides[1])
    }

    #[track_caller]
    fn can(&mut self, query: Term) -> bool {
        let outcome = self.solver.check(&mut self.terms, query).expect("needs Z3");
        assert_ne!(outcome.layer, Layer::Bits);
        outcome.answer == Answer::Sat
    }

    #[track_caller]
    fn holds(&mut self, fact: Term) -> bool {
        let fails = self.terms.not(fact);
        !self.can(fails)
    }

    #[track_caller]
    fn assume(&mut self, fact: Term) {
        assert!(self.can(fact));
        self.solver.assume(&mut self.terms, fact);
    }

    #[track_caller]
    fn suppose(&mut self, op: BinaryOp, a: Term, b: Term, holds: bool) {
        let fact = self.terms.binary(op, a, b);
        let fact = if holds { fact } else { self.terms.not(fact) };
        self.assume(fact);
    }

    /// `a + amount`, after the check of its overflow.
    #[track_caller]
    fn add(&mut self, a: Term, amount: i64) -> Term {
        let overflows = self.op(a, AddOverflows, amount);
        if self.can(overflows) {
            let fits = self.terms.not(overflows);
            self.assume(fits);
        }
        self.op(a, Add, amount)
    }
}

#[test]
fn bounds_and_equations_of_ints() {
    let (mut step, [i, n, x, y, j, i0, j0, coin]) = Step::new(32);
    let facts = |step: &mut Step, [i, x, y, j]: [Term; 4]| {
        let mut facts = vec![
            step.fact(64, &[(1, i), (-1, n)], Sle, 1),
            step.fact(64, &[(1, j), (1, i0), (-1, j0), (-1, i)], Sle, 0),
            step.fact(64, &[(3, i), (-1, x), (-1, y)], Eq, 0),
            step.fact(64, &[(1, x), (-2, y)], Sle, 0),
            step.fact(64, &[(1, y), (-2, x)], Sle, 0),
            step.fact(64, &[(1, x), (-2, i)], Sle, 0),
        ];
        for (lesser, greater) in [(i0, i), (j0, j), (i, x), (i, y)] {
            facts.push(step.fact(64, &[(1, lesser), (-1, greater)], Sle, 0));
        }
        facts.extend([i, x, y].map(|it| step.fact(64, &[(-1, it)], Sle, 0)));
        // These do not last.
        facts.push(step.fact(64, &[(1, x), (-1, y)], Sle, 0));
        facts.push(step.fact(64, &[(1, i), (1, j0), (-1, i0), (-1, j)], Sle, 0));
        facts.push(step.fact(64, &[(1, i), (-1, n)], Sle, 0));
        facts
    };
    facts(&mut step, [i, x, y, j]).into_iter().for_each(|fact| step.assume(fact));
    step.suppose(Sle, i, n, true);
    let heads = step.op(coin, Eq, 0);
    let mut either = |a: Term, [first, second]: [i64; 2]| {
        let (first, second) = (step.add(a, first), step.add(a, second));
        step.terms.ite(heads, first, second)
    };
    let next = [either(i, [1, 1]), either(x, [1, 2]), either(y, [2, 1]), either(j, [1, 0])];
    let facts = facts(&mut step, next);
    let lasting: Vec<_> = facts.iter().map(|&fact| step.holds(fact)).collect();
    assert_eq!(lasting, [[true; 13].as_slice(), &[false; 3]].concat());
    let [lasting, all] = [&facts[..13], &facts].map(|facts| step.terms.all(facts.iter().copied()));
    assert_eq!([step.holds(lasting), step.holds(all)], [true, false]);
}

#[test]
fn equations_of_words_that_wrap() {
    for width in [8, 32, 64] {
        let (mut step, [x, y, n, i, s, coin]) = Step::new(width);
        let facts = |step: &mut Step, [x, y, i, s]: [Term; 4]| {
            [
                step.fact(width, &[(1, x), (1, y), (-1, n)], Eq, 0),
                step.fact(width, &[(100, i), (-1, s)], Eq, 7),
                step.fact(width, &[(100, x), (1, s), (-100, n)], Eq, -7),
                step.fact(width, &[(1, y), (-1, i)], Eq, 0),
            ]
        };
        let before = facts(&mut step, [x, y, i, s]);
        [0, 1, 3].into_iter().for_each(|index| step.assume(before[index]));
        let heads = step.op(coin, Eq, 0);
        let moved = [(x, -1), (y, 1), (i, 1), (s, 100)].map(|(old, amount)| (old, step.op(old, Add, amount)));
        for next in [moved.map(|(_, new)| new), moved.map(|(old, new)| step.terms.ite(heads, new, old))] {
            assert_eq!(facts(&mut step, next).map(|fact| step.holds(fact)), [true; 4]);
        }
        assert_eq!(
            facts(&mut step, [moved[0].1, y, i, s]).map(|fact| step.holds(fact)),
            [false, true, false, true]
        );
    }
}

#[test]
fn an_index_stays_in_its_array() {
    let (mut step, [i, n]) = Step::new(32);
    let is_natural = step.fact(64, &[(-1, i)], Sle, 0);
    step.assume(is_natural);
    step.suppose(Slt, i, n, true);
    let [fits, next_fits] = [-3, -4].map(|rest| step.fact(64, &[(4, i), (-4, n)], Ult, rest));
    assert_eq!([step.holds(fits), step.holds(next_fits)], [true, false]);
    let [offset, size] = [i, n].map(|it| step.terms.resize(it, 64, true)).map(|it| step.op(it, Mul, 4));
    let last_byte = step.op(offset, Add, 3);
    let is_inside = step.terms.binary(Ult, last_byte, size);
    assert!(step.holds(is_inside));
}

#[test]
fn an_index_does_not_pass_a_terminator() {
    let (mut step, [i]) = Step::new(32);
    let (end, wide) = (input(&mut step.terms, 1, 64), step.terms.resize(i, 64, true));
    step.suppose(Sle, wide, end, true);
    let next = step.add(i, 1);
    let next = step.terms.resize(next, 64, true);
    let stays = step.terms.binary(Sle, next, end);
    assert!(!step.holds(stays));
    step.suppose(Eq, wide, end, false);
    assert!(step.holds(stays));
}

#[test]
fn quotients_and_remainders_shrink() {
    let (mut step, [a, b]) = Step::new(32);
    let zero = step.terms.constant(0, 32);
    [a, b].into_iter().for_each(|it| step.suppose(Slt, zero, it, true));
    let (rest, quotient, tenth) =
        (step.terms.binary(SRem, a, b), step.terms.binary(SDiv, a, b), step.op(a, SDiv, 10));
    let whole = step.terms.binary(Mul, quotient, b);
    let sum = step.terms.binary(Add, whole, rest);
    for (op, lesser, greater) in
        [(Slt, rest, b), (Sle, zero, rest), (Slt, tenth, a), (Sle, quotient, a), (Eq, sum, a)]
    {
        let fact = step.fact(64, &[(1, lesser), (-1, greater)], op, 0);
        assert!(step.holds(fact));
    }
    let overflows = step.terms.binary(MulOverflows, quotient, b);
    assert!(!step.can(overflows));
}

#[test]
fn a_search_by_halves_keeps_its_ends_in_order() {
    let (mut step, [low, high, n, coin]) = Step::new(32);
    let facts = |step: &mut Step, low, high| {
        [(&[(-1, low)][..], 0), (&[(1, high), (-1, n)], -1), (&[(1, low), (-1, high)], 1)]
            .map(|(parts, constant)| step.fact(64, parts, Sle, constant))
    };
    facts(&mut step, low, high).into_iter().for_each(|fact| step.assume(fact));
    step.suppose(Sle, low, high, true);
    let length = step.terms.binary(Sub, high, low);
    let half = step.op(length, SDiv, 2);
    let (middle, heads) = (step.terms.binary(Add, low, half), step.op(coin, Eq, 0));
    let (above, below) = (step.add(middle, 1), step.add(middle, -1));
    let (low, high) = (step.terms.ite(heads, above, low), step.terms.ite(heads, high, below));
    assert_eq!(facts(&mut step, low, high).map(|fact| step.holds(fact)), [true; 3]);
}

#[test]
fn a_stride_keeps_its_remainder() {
    for (width, divisor) in [(64, 3), (64, 2), (64, 8), (32, 2), (32, 4)] {
        let (mut step, [x, start]) = Step::new(32);
        let fact = |step: &mut Step, x| {
            let [x, start] = [x, start].map(|it| step.terms.resize(it, width, true));
            let way = step.terms.binary(Sub, x, start);
            let rest = step.op(way, SRem, divisor);
            step.op(rest, Eq, 0)
        };
        let before = fact(&mut step, x);
        step.assume(before);
        for (stride, lasts) in [(divisor, true), (-2 * divisor, true), (divisor + 1, false)] {
            let next = step.add(x, stride);
            let after = fact(&mut step, next);
            assert_eq!(step.holds(after), lasts, "{width} bits, {stride} modulo {divisor}");
        }
    }
}

#[test]
fn a_sum_of_equal_steps_is_a_product() {
    let (mut step, [sum, i, k]) = Step::new(32);
    let product = step.terms.binary(Mul, i, k);
    step.suppose(Eq, sum, product, true);
    let (sum, i) = (step.terms.binary(Add, sum, k), step.op(i, Add, 1));
    let product = step.terms.binary(Mul, i, k);
    let fact = step.terms.eq(sum, product);
    assert!(step.holds(fact));
}
