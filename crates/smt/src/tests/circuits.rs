//! Circuits against `op.rs`, and the two layers that rest on the SAT solver against brute force.

use fastrand::Rng;

use super::generator::{ARITHMETIC, Generator, PREDICATES, float, pick, word};
use super::layers::{any_condition, brute_force, comparison_of_sums};
use super::{input, seeds};
use crate::reason::decide_alone;
use crate::sat::{Circuit, Literal};
use crate::{BinaryOp, BinaryOp::*, Layer, Model, Term, Terms, mask};

/// Some of the bits are constants, which takes the builders through their short cuts.
fn assert_computes(op: BinaryOp, width: u8, [a, b]: [u64; 2], random: &mut Rng) {
    let mut circuit = Circuit::default();
    let [x, y] = [a, b].map(|value| {
        let (some, high) = (random.u64(..), u64::MAX << random.u8(..width));
        let fixed = pick(random, &[0, 0, u64::MAX, some, high]);
        let wire = |bit| match (fixed >> bit & 1, value >> bit & 1 == 1) {
            (1, holds) => Literal::constant(holds),
            (_, holds) => circuit.input(holds),
        };
        (0..width).map(wire).collect::<Vec<_>>()
    });
    let bits = circuit.binary(op, &x, &y).unwrap();
    let result = bits.iter().rev().fold(0, |word, &bit| word << 1 | u64::from(circuit.guess(bit)));
    assert_eq!(result, op.apply(width, a, b), "{op:?} of {a:#x} and {b:#x} in {width} bits");
}

#[test]
fn circuits_compute_what_the_operators_do() {
    let random = &mut Rng::with_seed(0);
    for op in ARITHMETIC.into_iter().chain(PREDICATES) {
        for width in 1..=5 {
            (0..1 << (2 * width))
                .for_each(|both| assert_computes(op, width, [both >> width, both & mask(width)], random));
        }
        for _ in seeds(60) {
            let width = pick(random, &[7, 8, 24, 32, 32, 64]);
            assert_computes(op, width, [word(random, width), word(random, width)], random);
        }
    }
    for _ in seeds(3000) {
        let (op, width) = (pick(random, &[FloatEq, FloatLt, FloatLe]), pick(random, &[32, 64]));
        assert_computes(op, width, [float(random, width), float(random, width)], random);
    }
}

#[test]
fn linear_arithmetic_and_bits_agree_with_brute_force() {
    let mut decided = [0; 2];
    for seed in seeds(2_000) {
        let mut generator = Generator::new(seed, &[3, 3, 3], &[1, 2, 6]);
        let next = if seed % 2 == 0 { any_condition } else { comparison_of_sums };
        let mut assertions = Vec::new();
        for _ in 0..generator.random.u8(1..7) {
            let condition = next(&mut generator);
            let condition = if generator.random.bool() { condition } else { generator.terms.not(condition) };
            assertions.extend(Some(condition).filter(|&it| it != Term::FALSE));
        }
        let expected = brute_force(&generator.terms, &assertions);
        assert_eq!(decide_alone(&generator.terms, &assertions, Layer::Bits), expected, "seed {seed}");
        if let Some(answer) = decide_alone(&generator.terms, &assertions, Layer::Linear) {
            assert_eq!(Some(answer), expected, "seed {seed}");
            decided[usize::from(answer)] += 1;
        }
    }
    assert!(decided.iter().all(|&count| count > 300), "{decided:?}");
}

/// Enough conflicts for restarts, and for learnt clauses to be dropped.
#[test]
fn nine_pigeons_do_not_fit_in_eight_holes() {
    for (pigeons, fit) in [(8, true), (9, false)] {
        let mut circuit = Circuit::default();
        let sits: Vec<[Literal; 8]> = (0..pigeons).map(|_| [(); 8].map(|()| circuit.input(false))).collect();
        for (pigeon, holes) in sits.iter().enumerate() {
            let is_housed = holes.iter().fold(Literal::FALSE, |any, &hole| circuit.or(any, hole));
            circuit.require(&[is_housed]);
            for others in &sits[..pigeon] {
                holes.iter().zip(others).for_each(|(&mine, &other)| circuit.require(&[!mine, !other]));
            }
        }
        assert_eq!(circuit.solver(true).solve(&mut (), 100), None);
        assert_eq!(circuit.solver(true).solve(&mut (), u64::MAX), Some(fit));
    }
}

/// Comparisons among three floats and their negations, magnitudes and minima depend only on these values' order.
#[test]
fn comparisons_of_floats_are_decided_by_order() {
    let values = [f32::NAN, 0.0, 0.25, 0.5, 0.75, 1.0, 2.0, 3.0, 4.0].map(|it| [it, -it].map(f32::to_bits));
    let values = values.as_flattened();
    for seed in seeds(150) {
        let (random, terms) = (&mut Rng::with_seed(seed), &mut Terms::default());
        let inputs = [0, 1, 2].map(|index| input(terms, index, 32));
        let mut pool =
            [inputs, inputs, [0.0, -0.0, 1.0].map(|it: f32| terms.constant(it.to_bits().into(), 32))]
                .concat();
        let mut assertions = Vec::new();
        for _ in 0..random.u8(2..8) {
            let (a, b) = (pick(random, &pool), pick(random, &pool));
            let holds = terms.binary(pick(random, &[FloatLt, FloatLt, FloatLe, FloatEq]), a, b);
            match random.u8(..8) {
                0 => pool.push(terms.ite(holds, a, b)),
                1 => {
                    pool.extend([terms.with_constant(Xor, a, 1 << 31), terms.with_constant(And, b, mask(31))])
                }
                2..=4 => assertions.push(holds),
                _ => assertions.push(terms.not(holds)),
            }
        }
        let all = terms.all(assertions);
        let (mut model, count) = (Model::default(), values.len());
        let expected = (0..count.pow(3)).any(|choice| {
            for (place, &input) in (0..).zip(&inputs) {
                model.set(terms.as_symbol(input).unwrap(), values[choice / count.pow(place) % count].into());
            }
            model.evaluate(terms, all) == 1
        });
        for layer in [Layer::Linear, Layer::Bits] {
            assert_eq!(decide_alone(terms, &[all], layer), Some(expected), "seed {seed}: {layer:?}");
        }
    }
}
