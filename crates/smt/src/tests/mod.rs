//! Seeded tests against evaluation and against Z3. `PATHFOLD_SMT_EFFORT=100` runs a hundred times the seeds.

mod circuits;
mod facts;
mod failures;
mod functions;
mod generator;
mod invariants;
mod layers;
mod refutations;
mod shapes;
mod simplifier;
mod text;

use crate::{SharedZ3, Solver, Symbol, Term, Terms, Z3, Z3Error, Z3Process, smtlib};

fn seeds(count: u64) -> std::ops::Range<u64> {
    let effort = std::env::var("PATHFOLD_SMT_EFFORT").ok().and_then(|effort| effort.parse().ok());
    0..count * effort.unwrap_or(1)
}

fn input(terms: &mut Terms, index: u32, width: u8) -> Term {
    terms.symbol(Symbol { index, width })
}

/// A Z3 that answers with a closure, for testing what happens when it is absent or goes wrong.
struct Scripted<F>(F);

impl<F: FnMut(&str) -> Result<String, Z3Error>> Z3 for Scripted<F> {
    fn eval(&mut self, script: &str) -> Result<String, Z3Error> {
        self.0(script)
    }
}

fn solver_without_z3() -> Solver {
    Solver::new(SharedZ3::new(Scripted(|_: &str| Err(Z3Error::NotReady))))
}

/// Asks Z3 directly, past every layer. `None` if it is too hard.
fn ask_z3(z3: &mut Z3Process, terms: &Terms, assertions: &[Term]) -> Option<bool> {
    let script = smtlib::script(terms, assertions, &|symbol| format!("x{}", symbol.index));
    let (_logic, commands) = script.split_once('\n').unwrap();
    let commands =
        commands.replace("(check-sat)", "(set-option :rlimit 100000)(check-sat)(set-option :rlimit 0)");
    match z3.eval(&format!("(push){commands}(pop)")).unwrap().trim() {
        "sat" => Some(true),
        "unsat" => Some(false),
        "unknown" => None,
        other => panic!("{other}\n{script}"),
    }
}
