//! The constructors keep a term's meaning, and give the forms that callers rely on.

use fastrand::Rng;

use super::generator::{Generator, PREDICATES, pick, word};
use super::{ask_z3, input, seeds};
use crate::{BinaryOp::*, Model, Node, Symbol, Term, Terms, Z3Process};

#[test]
fn every_constructor_agrees_with_evaluation() {
    let widths: [(&[u8], &[u8]); 4] =
        [(&[3, 3, 1], &[2, 6]), (&[8, 8], &[16, 32]), (&[32, 32, 8], &[64]), (&[1, 1, 1], &[1, 4])];
    for seed in seeds(4_000) {
        let (inputs, others) = widths[seed as usize % widths.len()];
        let mut generator = Generator::new(seed, inputs, others);
        let built: Vec<_> = (0..30).map(|_| generator.grow()).collect();
        let Generator { terms, inputs, random, .. } = &mut generator;
        let all: Vec<_> = (0..terms.len() as u32).map(Term::from_index).collect();
        for _ in 0..12 {
            let mut model = Model::default();
            for symbol in inputs.iter().filter_map(|&input| terms.as_symbol(input)) {
                model.set(symbol, word(random, symbol.width));
            }
            let values = model.evaluate_all(terms, &all);
            for &(operation, term) in &built {
                let expected = operation.compute(|operand| values[operand.slot()]).unwrap();
                assert_eq!(values[term.slot()], expected, "seed {seed}: {operation:?}");
                assert_eq!(terms.width(term), operation.width);
                assert!(terms.facts(term).contains(expected), "seed {seed}: {operation:?}");
            }
        }
    }
}

/// Indexing makes these, and the rules that undo them hold only while nothing wraps.
#[test]
fn scaled_and_shifted_indices_keep_their_meaning() {
    const WIDTH: u8 = 7;
    let (terms, symbol) = (&mut Terms::default(), Symbol { index: 0, width: 4 });
    for seed in seeds(30_000) {
        let random = &mut Rng::with_seed(seed);
        let (index, signed) = (terms.symbol(symbol), random.bool());
        let last = [pick(random, &PREDICATES[..5]), pick(random, &[SDiv, UDiv, SRem, URem])];
        let steps = [
            (pick(random, &[Add, Sub, Xor]), word(random, WIDTH), false),
            (pick(random, &[Mul, Mul, Shl]), random.u64(..12), false),
            (pick(random, &last), word(random, WIDTH), random.bool()),
        ];
        let extended = terms.resize(index, WIDTH, signed);
        let term = steps.iter().fold(extended, |term, &(op, constant, is_first)| {
            let constant = terms.constant(constant, WIDTH);
            if is_first { terms.binary(op, constant, term) } else { terms.binary(op, term, constant) }
        });
        for value in 0..16 {
            let mut model = Model::default();
            model.set(symbol, value);
            let expected =
                steps.iter().fold(model.evaluate(terms, extended), |word, &(op, constant, is_first)| {
                    if is_first { op.apply(WIDTH, constant, word) } else { op.apply(WIDTH, word, constant) }
                });
            assert_eq!(model.evaluate(terms, term), expected, "seed {seed}: {steps:?} of {value}");
        }
    }
}

#[test]
fn z3_finds_no_input_on_which_a_rewrite_differs() {
    let mut z3 = Z3Process::from_environment();
    let mut proved = 0;
    for seed in seeds(60) {
        let mut generator = Generator::new(seed, &[6, 6, 1], &[3, 10]);
        let mut differences = Vec::new();
        for _ in 0..30 {
            let (operation, term) = generator.grow();
            let raw = generator.terms.intern(operation.node, operation.width);
            if raw != term {
                differences.push(generator.terms.intern(Node::Binary(Eq, raw, term), 1));
            }
        }
        let terms = &mut generator.terms;
        let all_equal =
            differences.into_iter().fold(Term::TRUE, |a, b| terms.intern(Node::Binary(And, a, b), 1));
        let differs = terms.not(all_equal);
        let answer = ask_z3(&mut z3, terms, &[differs]);
        assert_ne!(answer, Some(true), "seed {seed}");
        proved += u64::from(answer.is_some());
    }
    assert!(proved * 2 > seeds(60).end);
}

#[test]
fn a_word_stored_as_bytes_loads_as_itself() {
    for seed in seeds(500) {
        let mut generator = Generator::new(seed, &[8, 32], &[32]);
        let mut pool: Vec<_> = (0..6).map(|_| generator.grow().1).collect();
        let terms = &mut generator.terms;
        let is_plain = |term| matches!(terms.node(term), Node::Binary(Add | Sub | Mul | And, ..));
        pool.retain(|&term| terms.width(term) == 32 && is_plain(term));
        let [byte, int] = generator.inputs[..] else { unreachable!() };
        pool.extend([int, terms.resize(byte, 32, true), terms.resize(byte, 32, false)]);
        let word = pick(&mut generator.random, &pool);
        let bytes = [0, 8, 16, 24].map(|low| terms.extract(word, low, 8));
        let loaded = bytes.into_iter().reduce(|low, high| terms.binary(Concat, high, low));
        assert_eq!(loaded, Some(word), "seed {seed}");
    }
}

#[test]
fn truth_values_survive_a_trip_through_int() {
    let terms = &mut Terms::default();
    let (a, b) = (input(terms, 0, 1), input(terms, 1, 1));
    let wide = terms.resize(a, 32, false);
    let is_zero = terms.eq_constant(wide, 0);
    assert_eq!(terms.not(is_zero), a);

    let (not_a, not_b) = (terms.not(a), terms.not(b));
    assert_eq!(terms.or(a, not_a), Term::TRUE);
    let (both, only_a, only_b) = (terms.and(a, b), terms.and(a, not_b), terms.and(not_a, b));
    assert_eq!(terms.or(both, only_a), a);
    assert_eq!(terms.or(a, only_b), terms.or(a, b));

    let [three, five, nine] = [3, 5, 9].map(|value| terms.constant(value, 32));
    let inner = terms.ite(b, five, nine);
    let choice = terms.ite(a, three, inner);
    assert_eq!(terms.eq(choice, five), only_b);
}

#[test]
fn arithmetic_takes_readable_forms() {
    let terms = &mut Terms::default();
    let (x, y, c) = (input(terms, 0, 32), input(terms, 1, 32), input(terms, 2, 1));
    let (one, less) = (terms.constant(1, 32), terms.with_constant(Add, x, u64::MAX));
    assert_eq!(terms.node(less), Node::Binary(Sub, x, one));
    assert_eq!(terms.binary(Add, one, less), x);

    let below = terms.binary(Slt, x, y);
    assert_eq!(terms.not(below), terms.binary(Sle, y, x));

    let (more, step) = (terms.binary(Add, x, one), terms.resize(c, 32, false));
    assert_eq!(terms.ite(c, more, x), terms.binary(Add, x, step));

    let index = terms.resize(x, 64, true);
    let scaled = terms.with_constant(Mul, index, 4);
    let offset = terms.with_constant(Add, scaled, 4);
    assert_eq!(terms.eq_constant(offset, 12), terms.eq_constant(x, 2));
    assert_eq!(terms.eq_constant(offset, 13), Term::FALSE);
    assert_eq!(terms.with_constant(Ule, scaled, 36), terms.with_constant(Ule, x, 9));
}
