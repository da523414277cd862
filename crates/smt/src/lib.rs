//! Internal to Pathfold: shared terms and the solver chain.
//!
//! [`Terms`] builds and simplifies bit-vector terms. A [`Solver`] holds a path condition and says whether
//! a term can be true on that path, asking [`Z3`] only when its own layers can't tell.

mod facts;
mod function;
mod model;
mod op;
mod reason;
mod sat;
mod simplify;
mod smtlib;
mod solver;
mod term;
#[cfg(test)]
mod tests;
mod z3;

pub use facts::KnownBits;
pub use function::Function;
pub use model::Model;
pub use op::{BinaryOp, UnaryOp, mask, sign_extend};
pub use reason::Wish;
pub use solver::{Answer, Layer, NotReady, Outcome, Patience, Solver, Stats};
pub use term::{Node, Symbol, Term, Terms};
pub use z3::{SharedZ3, Z3, Z3Error};
#[cfg(not(target_family = "wasm"))]
pub use z3::{Z3Process, Z3Stopper};
