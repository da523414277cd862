//! `sin`, `log`, `pow` and their kin, which only ranges and search can decide.

use fastrand::Rng;

use super::generator::{float, pick};
use super::{input, seeds, solver_without_z3};
use crate::facts::{Facts, forward};
use crate::term::Operation;
use crate::{Answer, BinaryOp, BinaryOp::*, Function, Node, Term, Terms, UnaryOp};

/// A double, and a range around it that is often only a few places wide.
fn double_in_range(random: &mut Rng) -> (u64, Facts) {
    let quarter_turns = f64::from(random.i8(-9..=9)) * std::f64::consts::FRAC_PI_2;
    let [small, whole] = [random.f64() * 8.0 - 4.0, f64::from(random.i8(-4..=4))];
    let any = float(random, 64);
    let near = pick(random, &[quarter_turns.to_bits(), small.to_bits(), whole.to_bits(), any]);
    let mut reach = || i128::from(random.u64(..) >> pick(random, &[1, 8, 12, 14, 40, 60, 62, 63, 63]));
    let value = near.wrapping_add((reach() % 5 - 2) as u64);
    (value, Facts::within(64, [(i128::from(value) - reach(), i128::from(value) + reach())]))
}

#[test]
fn no_range_loses_a_value_of_a_function() {
    let random = &mut Rng::with_seed(0);
    let of_one = Function::ALL.iter().map(|&it| Node::Unary(UnaryOp::Function(it), 0));
    let of_two = BinaryOp::FUNCTIONS.map(|(op, _)| Node::Binary(op, 0, 1));
    for node in of_one.chain(of_two) {
        let operation = Operation { node, width: 64, operand_width: 64 };
        for _ in seeds(4_000) {
            let operands = [double_in_range(random), double_in_range(random)];
            let result = operation.compute(|index: usize| operands[index].0).unwrap();
            let facts = forward(&operation, |index| &operands[index].1);
            assert!(facts.contains(result), "{node:?} of {operands:x?} is {result:x}, not in {facts:x?}");
        }
    }
}

fn double(terms: &mut Terms, value: f64) -> Term {
    terms.constant(value.to_bits(), 64)
}

/// For `x` within a range, whether `value(x)` can be within each of some others.
#[track_caller]
fn reaches<const N: usize>(
    value: fn(&mut Terms, Term) -> Term,
    from: [f64; 2],
    targets: [[f64; 2]; N],
) -> [Answer; N] {
    let (terms, mut solver) = (&mut Terms::default(), solver_without_z3());
    let within = |terms: &mut Terms, term, range: [f64; 2]| {
        let [low, high] = range.map(|end| double(terms, end));
        let sides = [terms.binary(FloatLe, low, term), terms.binary(FloatLe, term, high)];
        terms.all(sides)
    };
    let x = input(terms, 0, 64);
    let (is_inside, value) = (within(terms, x, from), value(terms, x));
    solver.assume(terms, is_inside);
    targets.map(|target| {
        let query = within(terms, value, target);
        solver.check(terms, query).expect("needs Z3").answer
    })
}

fn of(terms: &mut Terms, function: Function, x: Term) -> Term {
    terms.unary(UnaryOp::Function(function), x, 64)
}

#[test]
fn ranges_refute_and_search_finds() {
    use Answer::*;
    let sine = |terms: &mut Terms, x| of(terms, Function::Sin, x);
    assert_eq!(
        reaches(sine, [-1e9, 1e9], [[1.0001, 9.0], [0.4999, 0.5], [-1.0, -0.99999]]),
        [Unsat, Sat, Sat]
    );
    assert_eq!(reaches(sine, [0.1, 3.0], [[-1.0, 0.09], [1.0, 1.0]]), [Unsat, Sat]);
    let logarithm = |terms: &mut Terms, x| of(terms, Function::Log, x);
    assert_eq!(
        reaches(logarithm, [1.0, 1e6], [[-9.0, -1e-300], [14.0, 99.0], [7.0, 7.000001]]),
        [Unsat, Unsat, Sat]
    );
    let cube = |terms: &mut Terms, x| terms.with_constant(Pow, x, 3f64.to_bits());
    assert_eq!(reaches(cube, [-10.0, 5.0], [[126.0, 999.0], [-343.0, -343.0]]), [Unsat, Sat]);
    let mixed = |terms: &mut Terms, x| {
        let (wave, growth) = (of(terms, Function::Cos, x), of(terms, Function::Exp, x));
        terms.binary(FloatMul, wave, growth)
    };
    assert_eq!(reaches(mixed, [0.0, 5.0], [[150.0, 999.0], [-20.0, -10.0]]), [Unsat, Sat]);
}

#[test]
fn an_identity_of_functions_stays_undecided() {
    let one = |terms: &mut Terms, x| {
        let squares = [Function::Sin, Function::Cos]
            .map(|it| of(terms, it, x))
            .map(|it| terms.binary(FloatMul, it, it));
        terms.binary(FloatAdd, squares[0], squares[1])
    };
    assert_eq!(reaches(one, [-100.0, 100.0], [[1.2, 1.3]]), [Answer::Unknown]);
}
