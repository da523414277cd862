//! Problems built around a known solution, at widths too large for brute force. No layer may refute one.

use super::generator::{Generator, word};
use super::layers::{any_condition, comparison_of_sums};
use super::seeds;
use crate::reason::refuting_layer;
use crate::{BinaryOp, Model, Term};

/// Conditions that all hold under one model: random ones, turned round where they fail, and tight bounds.
fn planted(seed: u64) -> (Generator, Vec<Term>) {
    let width = [4, 8, 32, 32][seed as usize % 4];
    let mut generator = Generator::new(seed, &[width; 3], &[width * 2, 3]);
    let mut model = Model::default();
    let base = word(&mut generator.random, width);
    for symbol in generator.inputs.iter().filter_map(|&input| generator.terms.as_symbol(input)) {
        let near = base.wrapping_add(generator.random.u64(..3));
        model.set(symbol, if generator.random.bool() { near } else { word(&mut generator.random, width) });
    }
    let mut conditions = Vec::new();
    for _ in 0..generator.random.u8(1..12) {
        let next = if seed.is_multiple_of(3) { any_condition } else { comparison_of_sums };
        conditions.push(next(&mut generator));
        let Generator { terms, random, .. } = &mut generator;
        let term = Term::from_index(random.u32(..terms.len() as u32));
        let bound = model.evaluate(terms, term).wrapping_add(random.i64(-2..=2) as u64);
        conditions.push(terms.with_constant(BinaryOp::Slt, term, bound));
    }
    let terms = &mut generator.terms;
    let mut turned =
        |condition| if model.evaluate(terms, condition) == 1 { condition } else { terms.not(condition) };
    let conditions = conditions.into_iter().map(&mut turned).collect();
    (generator, conditions)
}

#[test]
fn no_layer_refutes_a_problem_that_has_a_solution() {
    for seed in seeds(10_000) {
        let (generator, conditions) = planted(seed);
        assert_eq!(refuting_layer(&generator.terms, &conditions), None, "seed {seed}");
    }
}
