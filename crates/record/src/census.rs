//! How many paths a combined path stands for. Not every choice of its arms has an input: none has `x > 10` and
//! `x <= 0`.

use std::collections::BTreeSet;

use pathfold_exec::Path;
use pathfold_explore::NoZ3;
use pathfold_smt::{Answer, Patience, SharedZ3, Solver, Symbol, Term, Terms};

use crate::recorder::Recorder;

/// For all the paths of a run. Without a count, the page gives an upper bound.
const CENSUS_WORK: u64 = 1 << 18;
const WORK_PER_QUERY: u64 = 32;
/// This bounds the recursion.
const MOST_COMBINATIONS: usize = 256;

/// Combinations whose conditions bear on each other.
#[derive(Default)]
struct Cluster {
    symbols: BTreeSet<Symbol>,
    choices: Vec<Vec<Term>>,
}

struct Census<'t> {
    /// Its own, so that counting neither changes the run nor fetches Z3.
    solver: Solver,
    terms: &'t mut Terms,
    spent: u64,
    budget: u64,
}

impl Recorder {
    /// The decimal logarithm of the number. Missing if the path is not combined, or the count is too hard.
    pub(super) fn count_paths(&mut self, path: &Path) -> Option<f64> {
        let budget = CENSUS_WORK.checked_sub(self.census_work).filter(|&left| left > 0)?;
        let arms = |arms: &[_]| arms.iter().map(|&arm| path.term(arm)).collect();
        let choices: Vec<Vec<Term>> = self.trail.combinations().map(arms).collect();
        if !(1..=MOST_COMBINATIONS).contains(&choices.len()) {
            return None;
        }
        let mut solver = Solver::new(SharedZ3::new(NoZ3));
        solver.set_patience(Patience::Glance);
        let mut census = Census { solver, terms: &mut path.terms_mut(), spent: 0, budget };
        let count = census.count(path.solver.constraints(), choices);
        self.census_work += census.work();
        count
    }
}

impl Census<'_> {
    fn work(&self) -> u64 {
        self.spent + self.solver.work()
    }

    fn count(&mut self, clauses: &[Term], choices: Vec<Vec<Term>>) -> Option<f64> {
        let mut clusters = Vec::new();
        for &clause in clauses {
            self.solver.assume(self.terms, clause);
            self.join(&mut clusters, &[clause], Vec::new())?;
        }
        for arms in choices {
            self.join(&mut clusters, &arms.clone(), vec![arms])?;
        }
        clusters.iter().map(|cluster| Some(libm::log10(self.feasible(&cluster.choices)? as f64))).sum()
    }

    /// Makes one cluster of all that share an input with the terms.
    fn join(&mut self, clusters: &mut Vec<Cluster>, terms: &[Term], choices: Vec<Vec<Term>>) -> Option<()> {
        let symbols = terms.iter().flat_map(|&term| self.terms.symbols(term)).collect();
        let mut joined = Cluster { symbols, choices };
        self.spent += (joined.symbols.len() + clusters.len()) as u64;
        for mut other in std::mem::take(clusters) {
            if other.symbols.is_disjoint(&joined.symbols) {
                clusters.push(other);
            } else {
                joined.symbols.append(&mut other.symbols);
                joined.choices.append(&mut other.choices);
            }
        }
        clusters.push(joined);
        (self.work() < self.budget).then_some(())
    }

    /// In how many ways one arm of each can be taken.
    fn feasible(&mut self, choices: &[Vec<Term>]) -> Option<u64> {
        let Some((arms, rest)) = choices.split_first() else { return Some(1) };
        let (mut count, depth) = (0, self.solver.depth());
        for &arm in arms {
            self.spent += WORK_PER_QUERY;
            match self.solver.check(self.terms, arm).ok().filter(|_| self.work() < self.budget)?.answer {
                Answer::Unknown => return None,
                Answer::Unsat => continue,
                Answer::Sat => self.solver.assume(self.terms, arm),
            }
            count += self.feasible(rest)?;
            self.solver.truncate(depth);
        }
        Some(count)
    }
}
