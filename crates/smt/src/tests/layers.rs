//! Random walks down and up a path, with every answer checked by brute force or by Z3.

use super::generator::{Generator, pick, word};
use super::{ask_z3, seeds, solver_without_z3};
use crate::{
    Answer, BinaryOp::*, Layer, Model, SharedZ3, Solver, Stats, Symbol, Term, Terms, Wish, Z3Process, mask,
};

/// Says whether the assertions can hold, if it knows.
type Oracle<'a> = dyn FnMut(&Terms, &[Term]) -> Option<bool> + 'a;

fn walk(
    seed: u64,
    generator: &mut Generator,
    solver: &mut Solver,
    next_query: fn(&mut Generator) -> Term,
    oracle: &mut Oracle,
) {
    for _ in 0..16 {
        let query = next_query(generator);
        let Generator { terms, random, inputs, .. } = generator;
        let mut feasible = Vec::new();
        for side in [query, terms.not(query)] {
            let Ok(outcome) = solver.check(terms, side) else { continue };
            let assertions = [solver.constraints(), &[side]].concat();
            match outcome.answer {
                Answer::Sat => {
                    check_model(seed, solver, terms, inputs, &assertions, random.u8(..4) == 0);
                    feasible.push(side);
                }
                Answer::Unsat if side != Term::FALSE => {
                    let conflict = solver.conflict(terms, side).unwrap();
                    let core: Vec<_> =
                        conflict.iter().map(|&position| assertions[position]).chain([side]).collect();
                    assert_ne!(oracle(terms, &core), Some(true), "seed {seed}: {outcome:?}");
                }
                _ => assert_eq!(solver.failure(), None, "seed {seed}"),
            }
        }
        if random.u8(..8) == 0 {
            solver.truncate(random.usize(..=solver.depth()));
        }
        if !feasible.is_empty() {
            let side = pick(random, &feasible);
            // Now and then in a form that was never checked, so that the model has to be mended.
            let unchecked = solver.constraints().last().filter(|_| random.u8(..4) == 0);
            let constraint = unchecked.map_or(side, |&held| terms.and(side, held));
            solver.assume(terms, constraint);
        }
    }
}

fn check_model(
    seed: u64,
    solver: &mut Solver,
    terms: &mut Terms,
    inputs: &[Term],
    assertions: &[Term],
    tidy: bool,
) {
    let wishes = inputs.iter().filter_map(|&input| terms.as_symbol(input)).filter(|_| tidy);
    let wishes: Vec<_> = wishes.zip([Wish::SmallSigned, Wish::Printable, Wish::SmallUnsigned]).collect();
    let Ok(model) = solver.small_model(terms, assertions[assertions.len() - 1], &wishes) else { return };
    let model = model.unwrap_or_else(|| panic!("seed {seed}: no model for a satisfiable query"));
    assert!(!model.evaluate_all(terms, assertions).contains(&0), "seed {seed}");
    let term = Term::from_index((seed % terms.len() as u64) as u32);
    let (least, greatest) = solver.range(terms, term);
    assert!((least..=greatest).contains(&model.evaluate(terms, term)), "seed {seed}");
}

pub(super) fn any_condition(generator: &mut Generator) -> Term {
    (0..2).for_each(|_| _ = generator.grow());
    generator.condition()
}

/// What sorting and searching programs ask.
pub(super) fn comparison_of_sums(generator: &mut Generator) -> Term {
    let Generator { terms, random, inputs, .. } = generator;
    if random.u8(..5) == 0 {
        let (x, y) = (pick(random, &inputs[..2]), inputs[1]);
        let limit = terms.constant(word(random, terms.width(x)), terms.width(x));
        let (quotient, op) = (terms.binary(SDiv, limit, y), pick(random, &[Slt, Sle, Ult]));
        let choices = [(MulOverflows, x, y), (op, x, quotient), (op, quotient, x)];
        let (op, a, b) = pick(random, &choices);
        return terms.binary(op, a, b);
    }
    let (op, widens) =
        (pick(random, &[Slt, Sle, Slt, Sle, Eq, Ult, AddOverflows, SubOverflows]), random.u8(..6) == 0);
    let [a, b] = [(); 2].map(|()| {
        let (x, y, small) = (pick(random, inputs), pick(random, inputs), random.i64(-3..=3) as u64);
        let term = match random.u8(..12) {
            0 => terms.constant(small, terms.width(x)),
            1 | 2 => terms.with_constant(Add, x, small),
            3 => terms.binary(pick(random, &[Add, Sub, Sub, And, URem, SRem, SDiv, LShr]), x, y),
            5 => {
                let (first, op) = (
                    terms.binary(pick(random, &[Add, Sub]), x, y),
                    pick(random, &[Mul, SDiv, UDiv, SRem, URem, Shl, AShr, LShr, Add]),
                );
                terms.with_constant(op, first, small)
            }
            4 => {
                let is_less = terms.binary(pick(random, &[Slt, Sle, Ult, Ule]), x, y);
                let (a, b) = pick(random, &[(x, y), (y, x)]);
                terms.ite(is_less, a, b)
            }
            _ => x,
        };
        terms.resize(term, terms.width(x) * (1 + u8::from(widens)), random.bool())
    });
    terms.binary(op, a, b)
}

pub(super) fn brute_force(terms: &Terms, assertions: &[Term]) -> Option<bool> {
    let mut symbols: Vec<Symbol> = assertions.iter().flat_map(|&term| terms.symbols(term)).collect();
    symbols.sort();
    symbols.dedup();
    let bits: u8 = symbols.iter().map(|symbol| symbol.width).sum();
    let mut model = Model::default();
    Some((0..1u64 << bits).any(|mut combination| {
        for &symbol in &symbols {
            model.set(symbol, combination & mask(symbol.width));
            combination >>= symbol.width;
        }
        assertions.iter().rev().all(|&assertion| model.evaluate(terms, assertion) == 1)
    }))
}

#[test]
fn small_problems_agree_with_brute_force_and_never_need_z3() {
    for seed in seeds(600) {
        let mut generator = Generator::new(seed, &[3, 3, 3], &[1, 2, 6]);
        let mut solver = solver_without_z3();
        let next_query = if seed % 2 == 0 { any_condition } else { comparison_of_sums };
        walk(seed, &mut generator, &mut solver, next_query, &mut brute_force);
        assert_eq!(solver.stats().queries, 32, "seed {seed}");
    }
}

#[test]
fn every_layer_agrees_with_z3_and_integers_do_not_need_it() {
    let (shared, mut referee) = (SharedZ3::new(Z3Process::from_environment()), Z3Process::from_environment());
    let mut by_layer = Stats::default().by_layer;
    for seed in seeds(120) {
        let (widths, next_query): (&[u8], fn(&mut Generator) -> Term) = match seed % 4 {
            0 => (&[7, 7], any_condition),
            1 => (&[12, 12, 8], any_condition),
            _ => (&[10, 10, 10, 10], comparison_of_sums),
        };
        let mut generator = Generator::new(seed, widths, &[4, 16]);
        let mut solver = Solver::new(shared.clone());
        walk(seed, &mut generator, &mut solver, next_query, &mut |terms, all| {
            ask_z3(&mut referee, terms, all)
        });
        let stats = solver.stats();
        assert_eq!(stats.by_layer.iter().sum::<u64>(), stats.queries);
        by_layer.iter_mut().zip(stats.by_layer).for_each(|(sum, count)| *sum += count);
    }
    let unused: Vec<_> = Layer::ALL.into_iter().filter(|&layer| by_layer[layer as usize] == 0).collect();
    assert_eq!(unused, [Layer::Z3], "{by_layer:?}");
}
