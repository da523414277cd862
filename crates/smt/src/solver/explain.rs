//! Explanations for people. They leave the solver as it was, so a run is the same with or without them.

use super::{Effort, NotReady, Solver, Verdict};
use crate::reason::Reasoner;
use crate::smtlib;
use crate::term::{Symbol, Term, Terms};

/// The work that shrinking a conflict may take, about 10 ms.
const CONFLICT_WORK: u64 = 200_000;

impl Solver {
    /// The positions of constraints that rule out `query`, which must be unsatisfiable on the path. They are
    /// few if the cheap layers can see why, and otherwise all that are connected to it: Z3 is not asked.
    pub fn conflict(&mut self, terms: &mut Terms, query: Term) -> Result<Vec<usize>, NotReady> {
        let mut needed = self.path.slice_aside(terms, query).positions;
        let mut reasoner = Reasoner::default();
        // Try to do without runs of constraints, the longest and the oldest first.
        let mut run = needed.len();
        while run > 0 {
            let mut start = 0;
            while start < needed.len() && reasoner.work < CONFLICT_WORK {
                let rest = [&needed[..start], needed.get(start + run..).unwrap_or(&[])].concat();
                let constraints = rest.iter().map(|&position| self.constraints()[position]);
                let assertions: Vec<_> = constraints.chain([query]).collect();
                match reasoner.solve(terms, &assertions, self.current.model(), Effort::Glance) {
                    Some((Verdict::Unsat, _)) => needed = rest,
                    _ => start += run,
                }
            }
            run /= 2;
        }
        Ok(needed)
    }

    /// The query and the constraints connected to it, as a script that Z3 can run.
    pub fn script(&self, terms: &Terms, query: Term, name: &dyn Fn(Symbol) -> String) -> String {
        smtlib::script(terms, &self.path.slice_aside(terms, query).assertions, name)
    }
}
