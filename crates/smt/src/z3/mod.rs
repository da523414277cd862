//! Z3, reached through SMT-LIB text.

#[cfg(not(target_family = "wasm"))]
mod process;
mod session;

use std::cell::RefCell;
use std::rc::Rc;

#[cfg(not(target_family = "wasm"))]
pub use process::{Z3Process, Z3Stopper};
pub(crate) use session::Session;

use crate::solver::{Answer, Effort, Verdict};
use crate::term::{Term, Terms};

/// A running Z3, which keeps its state from one script to the next.
pub trait Z3 {
    /// Runs the commands and returns all that they print.
    fn eval(&mut self, script: &str) -> Result<String, Z3Error>;
}

/// Why Z3 gave no reply.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Z3Error {
    /// Nothing was run; ask again later.
    #[error("Z3 is still loading")]
    NotReady,
    /// The query stays undecided, for this reason.
    #[error("{0}")]
    Unavailable(String),
}

/// One Z3 that several solvers take turns on.
#[derive(Clone)]
pub struct SharedZ3(Rc<RefCell<Turns>>);

struct Turns {
    z3: Box<dyn Z3>,
    /// How many scripts have been sent. A session that last saw another count has lost its assertions.
    scripts: u64,
}

impl SharedZ3 {
    pub fn new(z3: impl Z3 + 'static) -> Self {
        Self(Rc::new(RefCell::new(Turns { z3: Box::new(z3), scripts: 0 })))
    }

    /// Asks Z3 alone. The fuzzer of its replies would otherwise spend its time in the solver's own layers.
    pub fn check(&self, terms: &Terms, query: Term) -> Answer {
        match Session::new(self.clone()).solve(terms, &[query], Effort::Quick) {
            Ok(Verdict::Sat(_)) => Answer::Sat,
            Ok(Verdict::Unsat) => Answer::Unsat,
            Ok(Verdict::Unknown) | Err(_) => Answer::Unknown,
        }
    }

    fn scripts(&self) -> u64 {
        self.0.borrow().scripts
    }

    fn eval(&self, script: &str) -> Result<String, Z3Error> {
        let mut turns = self.0.borrow_mut();
        turns.scripts += 1;
        turns.z3.eval(script)
    }
}
