//! Z3 late, shared, absent, stopped or talking nonsense.

use std::cell::{Cell, RefCell};
use std::rc::Rc;
use std::time::Instant;

use super::{Scripted, input};
use crate::{
    Answer, BinaryOp::*, Layer, NotReady, Outcome, Patience, SharedZ3, Solver, Term, Terms, UnaryOp, Z3,
    Z3Error, Z3Process,
};

const REFUTED_BY_Z3: Result<Outcome, NotReady> = Ok(Outcome { answer: Answer::Unsat, layer: Layer::Z3 });

/// A float that shrinks on being made a double and a float again, which only Z3 can refute.
fn hard_query(terms: &mut Terms, index: u32) -> Term {
    let x = input(terms, index, 32);
    let double = terms.unary(UnaryOp::FloatToFloat, x, 64);
    let back = terms.unary(UnaryOp::FloatToFloat, double, 32);
    terms.binary(FloatLt, back, x)
}

fn check_hard_query(z3: impl Z3 + 'static) -> (Answer, Option<String>) {
    let (terms, mut solver) = (&mut Terms::default(), Solver::new(SharedZ3::new(z3)));
    let query = hard_query(terms, 0);
    (solver.check(terms, query).unwrap().answer, solver.failure().map(String::from))
}

#[test]
fn a_bad_reply_is_never_believed() {
    let replies = [
        "",
        "unsat",
        "(:rlimit 0)\n(error \"line 3: unknown constant\")\nunsat\n(:rlimit 5)",
        "(:rlimit 0)\nunsat\n(:rlimit 5)\n(error \"out of memory\")",
        "Segmentation fault",
    ];
    for reply in replies {
        let (answer, failure) = check_hard_query(Scripted(move |_: &str| Ok(reply.into())));
        assert_eq!(answer, Answer::Unknown, "{reply}");
        assert!(failure.unwrap().contains("unexpected reply"));
    }
    let gives_up = Scripted(|_: &str| Ok("(:rlimit 0)\nunknown\n(:rlimit 5)".into()));
    assert_eq!(check_hard_query(gives_up), (Answer::Unknown, None));
}

#[test]
fn a_wrong_model_is_never_believed() {
    let (answer, failure) = check_hard_query(Scripted(|script: &str| {
        Ok(if script.contains("get-value") { "((s0w32 #x00000001))" } else { "(:rlimit 0) sat (:rlimit 5)" }
            .into())
    }));
    assert_eq!(answer, Answer::Unknown);
    assert!(failure.unwrap().contains("do not satisfy"));
}

#[test]
fn a_missing_late_or_stopped_z3_says_so() {
    let stopped = Z3Process::from_environment();
    stopped.stopper().stop();
    let cases = [
        (Z3Process::new("no-such-program-as-z3"), "PATHFOLD_Z3"),
        (Z3Process::from_environment().with_deadline(Instant::now()), "time ran out"),
        (stopped, "stopped"),
    ];
    for (z3, reason) in cases {
        let (answer, failure) = check_hard_query(z3);
        assert_eq!(answer, Answer::Unknown);
        assert!(failure.unwrap().contains(reason));
    }
}

#[test]
fn z3_is_started_again_after_it_dies() {
    let mut z3 = Z3Process::from_environment();
    assert!(matches!(z3.eval("(exit)"), Err(Z3Error::Unavailable(_))));
    assert_eq!(z3.eval("(check-sat)").unwrap(), "sat\n");
}

#[test]
fn waiting_for_z3_leaves_no_trace() {
    let [patient, prompt] = [2, 0].map(|refusals| {
        let (left, mut z3) = (Rc::new(Cell::new(refusals)), Z3Process::from_environment());
        let refusals_left = left.clone();
        let mut solver =
            Solver::new(SharedZ3::new(Scripted(move |script: &str| match refusals_left.get() {
                0 => z3.eval(script),
                _ => Err(Z3Error::NotReady),
            })));
        let terms = &mut Terms::default();
        let (query, x) = (hard_query(terms, 0), input(terms, 0, 32));
        let is_large = terms.with_constant(Slt, x, 900);
        solver.assume(terms, is_large);
        let before = (solver.stats().clone(), solver.work());
        while left.get() > 0 {
            assert_eq!(solver.check(terms, query), Err(NotReady));
            assert_eq!((solver.stats().clone(), solver.work()), before);
            left.set(left.get() - 1);
        }
        assert_eq!(solver.check(terms, query), REFUTED_BY_Z3);
        (solver.stats().clone(), solver.work())
    });
    assert_eq!(patient, prompt);
}

#[test]
fn solvers_take_turns_on_one_z3() {
    let z3 = SharedZ3::new(Z3Process::from_environment());
    let mut users = [(); 2].map(|()| (Terms::default(), Solver::new(z3.clone())));
    for round in 0..3 {
        for (user, (terms, solver)) in (0..).zip(&mut users) {
            let (query, x) = (hard_query(terms, user), input(terms, user, 32));
            let is_round = terms.eq_constant(x, round);
            let differs = terms.not(is_round);
            solver.assume(terms, differs);
            // Without this the first refutation would answer all the rest.
            let variant = terms.and(query, differs);
            assert_eq!(solver.check(terms, variant), REFUTED_BY_Z3);
        }
    }
}

#[test]
fn floats_reach_z3_after_integers() {
    let (terms, mut solver) =
        (&mut Terms::default(), Solver::new(SharedZ3::new(Z3Process::from_environment())));
    let [x, y, z] = [1, 2, 3].map(|index| input(terms, index, 64));
    let (front, back) = (terms.binary(Mul, x, y), terms.binary(Mul, y, z));
    let (left, right) = (terms.binary(Mul, front, z), terms.binary(Mul, x, back));
    for query in [terms.binary(Ult, left, right), hard_query(terms, 0)] {
        assert_eq!(solver.check(terms, query), REFUTED_BY_Z3);
    }
}

#[test]
fn patience_bounds_what_z3_is_asked_and_more_of_it_asks_again() {
    let limits = Rc::new(RefCell::new(Vec::new()));
    let seen = limits.clone();
    let mut solver = Solver::new(SharedZ3::new(Scripted(move |script: &str| {
        let limit = script.split("(set-option :rlimit ").nth(1).and_then(|rest| rest.split(')').next());
        seen.borrow_mut().push(limit.unwrap().parse::<u64>().unwrap());
        Ok("(:rlimit 0)\nunknown\n(:rlimit 5)".into())
    })));
    let terms = &mut Terms::default();
    let query = hard_query(terms, 0);
    let asked = [Patience::Glance, Patience::Brief, Patience::Brief, Patience::Full].map(|patience| {
        solver.set_patience(patience);
        assert_eq!(solver.check(terms, query).unwrap().answer, Answer::Unknown);
        limits.take().iter().sum::<u64>()
    });
    assert_eq!(asked, [0, 2_000_000, 0, 32_000_000]);
}
