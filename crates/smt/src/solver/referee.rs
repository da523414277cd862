//! A switch for testing: with `PATHFOLD_CHECK_UNSAT` set, a debug build has Z3 check each refutation of ours.

use super::{Effort, Layer, Verdict};
use crate::smtlib;
use crate::term::{Term, Terms};
use crate::z3::{Session, SharedZ3, Z3Process};

thread_local! {
    /// A process of its own, so that the run is the same with and without it.
    static REFEREE: Option<SharedZ3> = std::env::var_os("PATHFOLD_CHECK_UNSAT")
        .map(|_| SharedZ3::new(Z3Process::from_environment()));
}

/// Panics if Z3 has values for the assertions, or can't be asked.
pub(super) fn check_refutation(terms: &Terms, layer: Layer, assertions: impl FnOnce() -> Vec<Term>) {
    let Some(z3) = REFEREE.with(Clone::clone).filter(|_| layer != Layer::Z3) else { return };
    let assertions = assertions();
    if smtlib::can_express(terms, &assertions)
        && let Verdict::Sat(values) =
            Session::new(z3).solve(terms, &assertions, Effort::Quick).expect("Z3 answers")
    {
        let script = smtlib::script(terms, &assertions, &|symbol| format!("x{}", symbol.index));
        panic!("`{}` refuted what {values:?} satisfies:\n{script}", layer.name());
    }
}
