//! The SMT-LIB text means to Z3 what the operators compute.

use fastrand::Rng;

use super::generator::{ARITHMETIC, FLOATING, PREDICATES, float, pick, word};
use super::{input, seeds, solver_without_z3};
use crate::{BinaryOp, Model, Node, Symbol, Term, Terms, UnaryOp::*, Z3, Z3Process, smtlib};

/// One operation on the symbols 0 and 1, with values for them.
fn example(random: &mut Rng, terms: &mut Terms) -> (Term, Model) {
    let (int, real) = (pick(random, &[1, 3, 8, 32, 64]), pick(random, &[32, 64]));
    let ([x, y], [f, g]) = ([0, 1].map(|i| input(terms, i, int)), [2, 3].map(|i| input(terms, i, real)));
    let mut binary = |ops: &[BinaryOp], a, b| {
        let op = pick(random, ops);
        (Node::Binary(op, a, b), if op.is_predicate() { 1 } else { terms.width(a) })
    };
    let choices = [
        binary(&ARITHMETIC, x, y),
        binary(&PREDICATES, x, y),
        binary(&FLOATING, f, g),
        (Node::Unary(pick(random, &[Not, Neg]), x), int),
        (Node::Unary(pick(random, &[ZeroExtend, SignExtend]), x), 64),
        (Node::Unary(pick(random, &[SignedToFloat, UnsignedToFloat]), x), real),
        (Node::Unary(pick(random, &[FloatToSigned, FloatToUnsigned]), f), int),
        (Node::Unary(FloatToFloat, f), 96 - real),
        (Node::Unary(FloatSqrt, f), real),
        (Node::Extract { of: x, low: int - 1 }, 1),
    ];
    let (node, width) = choices[pick(random, &[0, 0, 0, 1, 1, 2, 2, 3, 4, 5, 6, 6, 7, 8, 9])];
    let mut model = Model::default();
    for index in 0..2 {
        model.set(Symbol { index, width: int }, word(random, int));
        model.set(Symbol { index: index + 2, width: real }, float(random, real));
    }
    (terms.intern(node, width), model)
}

#[test]
fn z3_computes_what_the_operators_do() {
    let (mut z3, terms) = (Z3Process::from_environment(), &mut Terms::default());
    for seed in seeds(3_000) {
        let (term, model) = example(&mut Rng::with_seed(seed), terms);
        let expected = terms.constant(model.evaluate(terms, term), terms.width(term));
        let agrees = terms.intern(Node::Binary(BinaryOp::Eq, term, expected), 1);
        let value = |symbol: Symbol| match symbol.width {
            1 => (model.get(symbol) == 1).to_string(),
            width => format!("(_ bv{} {width})", model.get(symbol)),
        };
        let command = smtlib::assertion(terms, agrees, &value).replacen("assert", "simplify", 1);
        assert_eq!(z3.eval(&command).unwrap().trim(), "true", "seed {seed}: {command}");
    }
}

#[test]
fn any_names_make_a_script_that_z3_runs() {
    let names = [
        "x",
        "x",
        "x #1",
        "",
        "a|b",
        "a\\b",
        "p->next[2]",
        "*p",
        "*",
        "?1",
        "true",
        "bvadd",
        "and",
        "_",
        "1st",
        "größe",
        "x) (assert false",
        "two\nlines",
        "+",
    ];
    let (terms, mut solver) = (&mut Terms::default(), solver_without_z3());
    let inputs: Vec<_> = (0..names.len() as u32).map(|index| input(terms, index, 8)).collect();
    let steps: Vec<_> = inputs.windows(2).map(|pair| terms.binary(BinaryOp::Ult, pair[0], pair[1])).collect();
    let ascends = terms.all(steps);
    let unrelated = input(terms, 99, 1);
    solver.assume(terms, unrelated);
    let script = solver.script(terms, ascends, &|symbol| names[symbol.index as usize].into());
    assert_eq!(Z3Process::from_environment().eval(&script).unwrap().trim(), "sat", "{script}");
}

#[test]
fn a_script_reads_like_the_condition() {
    let (terms, mut solver) = (&mut Terms::default(), solver_without_z3());
    let x = input(terms, 0, 32);
    let (is_small, is_seven) = (terms.with_constant(BinaryOp::Slt, x, 5), terms.eq_constant(x, 7));
    solver.assume(terms, is_small);
    let expected = "(set-logic QF_BV)\n(declare-const n (_ BitVec 32))\n(assert (bvslt n (_ bv5 32)))\n\
                    (assert (= n (_ bv7 32)))\n(check-sat)\n";
    assert_eq!(solver.script(terms, is_seven, &|_| "n".into()), expected);
}
