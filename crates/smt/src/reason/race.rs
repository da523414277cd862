//! Methods that take turns on a problem, with shares of work that double. None is best on all problems, and this
//! costs a few times what the best one would.

use super::Decision;
use super::domains::{Contradiction, Domains};
use super::problem::Problem;
use super::search::search;
use crate::solver::Layer;

const PASSES_PER_TURN: usize = 32;

/// A method that can be interrupted.
pub(super) trait Method {
    /// Goes on until it has done about `work` in all. A solution is put in `values`.
    fn advance(&mut self, values: &mut [u64], work: u64) -> Result<Standing, Contradiction>;
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Standing {
    Solved,
    Unfinished,
    /// More work would not help.
    GivenUp,
}

impl Standing {
    /// For values that satisfy a looser form of the problem.
    pub(super) fn of_candidate(problem: &Problem, values: &mut [u64]) -> Self {
        if problem.evaluate(values) { Self::Solved } else { Self::GivenUp }
    }
}

pub(super) struct Entrant<'a> {
    pub layer: Layer,
    pub method: &'a mut dyn Method,
    /// The most that it may do, and 0 once it is out.
    pub work: u64,
}

/// Gives each entrant its share, and again with twice the share, until all are out or the share reaches `last`.
pub(super) fn race(
    entrants: &mut [Entrant],
    values: &mut [u64],
    [first, last]: [u64; 2],
) -> Option<Decision> {
    let mut share = first;
    while share <= last && entrants.iter().any(|entrant| entrant.work > 0) {
        for Entrant { layer, method, work } in entrants.iter_mut().filter(|entrant| entrant.work > 0) {
            match method.advance(values, share.min(*work)) {
                Err(Contradiction) => return Some((*layer, false)),
                Ok(Standing::Solved) => return Some((*layer, true)),
                Ok(Standing::Unfinished) if share < *work => {}
                Ok(_) => *work = 0,
            }
        }
        share *= 2;
    }
    None
}

/// Local search, started again and again.
pub(super) struct Searches<'a> {
    pub problem: &'a Problem,
    pub domains: &'a Domains,
    pub work: u64,
}

impl Method for Searches<'_> {
    fn advance(&mut self, values: &mut [u64], work: u64) -> Result<Standing, Contradiction> {
        while self.work < work {
            let before = self.problem.work();
            if search(self.problem, self.domains, values, PASSES_PER_TURN) {
                return Ok(Standing::Solved);
            }
            self.work += self.problem.work() - before;
        }
        Ok(Standing::Unfinished)
    }
}
