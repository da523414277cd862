//! The layers that work on a whole slice without Z3.
//!
//! Each takes a problem and values to start from. It refutes the problem with `Err(Contradiction)`, solves
//! it with `Ok(true)`, which always rests on evaluating the values, or passes with `Ok(false)`.

mod cases;
mod differences;
mod domains;
mod elimination;
mod enumerate;
mod inverse;
mod lemmas;
mod linear;
mod links;
mod order;
mod problem;
mod scan;
mod search;
mod tidy;

pub use tidy::Wish;

use crate::facts::Facts;
use crate::model::Model;
use crate::solver::{Effort, Layer, Verdict};
use crate::term::{Term, TermMap, Terms};
use domains::{Contradiction, Domains};
use enumerate::{Survivors, combinations, try_all};
use lemmas::Lemmas;
use problem::{Decimals, Id, Problem};
use search::search;

const FIRST_PASSES: usize = 6;
const LATER_PASSES: usize = 32;
/// Enumerating this many combinations costs no more than searching on.
const FEW_COMBINATIONS: u64 = 1 << 10;
/// The work that splitting may take, about 10 ms; searching may take a part of that. Z3 needs more to start.
const FULL_PATIENCE: u64 = 200_000;
const SEARCH_SHARE: u64 = 16;
/// The same for a query that Z3 has failed to answer quickly, about half a second.
const THOROUGH_PATIENCE: u64 = 10_000_000;
/// Each query that Z3 had to take halves the patience, up to this many times, and each other restores it.
const MOST_SETBACKS: u32 = 4;

#[derive(Default)]
pub(crate) struct Reasoner {
    ids: TermMap<Id>,
    survivors: Survivors,
    setbacks: u32,
    /// For the query in hand.
    patience: u64,
    pub lemmas: Lemmas,
    pub work: u64,
}

/// The layer that decided a problem, and whether it has a solution.
type Decision = (Layer, bool);

impl Reasoner {
    /// Decides whether all the assertions can hold, looking for values close to `start`. The last assertion
    /// is the query.
    pub(crate) fn solve(
        &mut self,
        terms: &Terms,
        assertions: &[Term],
        start: &Model,
        effort: Effort,
    ) -> Option<(Verdict, Layer)> {
        self.patience = match effort {
            Effort::Quick => FULL_PATIENCE >> self.setbacks,
            Effort::Thorough => THOROUGH_PATIENCE,
        };
        let mut problem =
            Problem::new(terms, assertions, Decimals::Free, &mut self.ids).with_lemmas(terms, &self.lemmas);
        let mut values = problem.values(|symbol| start.get(symbol));
        let mut decision = self.decide(&problem, assertions, &mut values);
        if !problem.decimals.is_empty() && !matches!(decision, Some((_, false))) {
            let (free, free_values) = (problem, values);
            self.work += free.work();
            problem = Problem::new(terms, assertions, Decimals::Computed, &mut self.ids)
                .with_lemmas(terms, &self.lemmas);
            values = problem.values(|symbol| start.get(symbol));
            decision = decision
                .filter(|_| self.spell_out(&free, &free_values, &problem, &mut values))
                .or_else(|| self.decide(&problem, assertions, &mut values));
        }
        self.work += problem.work();
        let (layer, is_solved) = decision?;
        let solution = || problem.symbols().map(|(id, symbol)| (symbol, values[id])).collect();
        Some((if is_solved { Verdict::Sat(solution()) } else { Verdict::Unsat }, layer))
    }

    /// Notes that Z3 had to answer.
    pub(crate) fn note_setback(&mut self) {
        self.setbacks = (self.setbacks + 1).min(MOST_SETBACKS);
    }

    fn decide(&mut self, problem: &Problem, assertions: &[Term], values: &mut [u64]) -> Option<Decision> {
        let Ok(domains) = Domains::new(problem, &problem.roots) else { return Some((Layer::Ranges, false)) };
        let is_small = combinations(&domains, &problem.inputs) <= FEW_COMBINATIONS;
        let searched =
            |values: &mut [u64], passes| by(Layer::Search, Ok(search(problem, &domains, values, passes)));
        by(Layer::Order, order::arrange(problem, &domains, values))
            .or_else(|| searched(values, FIRST_PASSES))
            .or_else(|| {
                is_small
                    .then(|| by(Layer::Enumeration, try_all(problem, &domains, &problem.inputs, values)))?
            })
            .or_else(|| by(Layer::Linear, linear::eliminate(problem, &domains)))
            .or_else(|| searched(values, LATER_PASSES))
            .or_else(|| by(Layer::Enumeration, self.enumerate(problem, assertions, &domains, values)))
            .or_else(|| self.persist(problem, &domains, values))
    }

    fn enumerate(
        &mut self,
        problem: &Problem,
        assertions: &[Term],
        domains: &Domains,
        values: &mut [u64],
    ) -> Result<bool, Contradiction> {
        let is_solved = if problem.decimals.is_empty() {
            self.survivors.try_all(problem, assertions, domains, values)?
        } else {
            try_all(problem, domains, &problem.inputs, values)?
        };
        // The query's own inputs may be few, and the constraints on those alone may be enough.
        Ok(is_solved || try_all(problem, domains, &problem.query_inputs(), values)?)
    }

    /// The layers that go on until their budget is spent.
    fn persist(&mut self, problem: &Problem, domains: &Domains, values: &mut [u64]) -> Option<Decision> {
        let patience = self.patience;
        let split = cases::split(problem, domains.clone(), values, problem.work() + patience);
        let decision = by(Layer::Cases, split).or_else(|| {
            let work_limit = problem.work() + patience / SEARCH_SHARE;
            while problem.work() < work_limit {
                if search(problem, domains, values, LATER_PASSES) {
                    return Some((Layer::Search, true));
                }
            }
            None
        })?;
        self.setbacks = self.setbacks.saturating_sub(1);
        Some(decision)
    }

    /// Carries a solution that chose its numbers freely over to the problem that computes them from text.
    fn spell_out(&self, free: &Problem, free_values: &[u64], problem: &Problem, values: &mut [u64]) -> bool {
        let mut domains = Domains::unconstrained(problem);
        for &input in &free.inputs {
            let Some(id) = self.ids.get(free.origins[input]) else { continue };
            values[id] = free_values[input];
        }
        for decimal in &free.decimals {
            let Some(id) = self.ids.get(free.origins[decimal.number]) else { continue };
            if domains.narrow(id, &Facts::constant(values[id], problem.width(id))).is_err() {
                return false;
            }
        }
        search(problem, &domains, values, FIRST_PASSES)
    }
}

fn by(layer: Layer, outcome: Result<bool, Contradiction>) -> Option<Decision> {
    match outcome {
        Ok(is_solved) => is_solved.then_some((layer, true)),
        Err(Contradiction) => Some((layer, false)),
    }
}

/// The first layer to refute the assertions. Here a solution found by one layer does not stop the next.
#[cfg(test)]
pub(crate) fn refuting_layer(terms: &Terms, assertions: &[Term]) -> Option<Layer> {
    let problem = Problem::new(terms, assertions, Decimals::Computed, &mut TermMap::default());
    let Ok(domains) = Domains::new(&problem, &problem.roots) else { return Some(Layer::Ranges) };
    let start = || problem.values(|_| 0);
    let is_small = combinations(&domains, &problem.inputs) <= 4 * FEW_COMBINATIONS;
    let enumerated =
        is_small.then(|| Survivors::default().try_all(&problem, assertions, &domains, &mut start()));
    let outcomes = [
        (Layer::Order, order::arrange(&problem, &domains, &mut start())),
        (Layer::Enumeration, enumerated.unwrap_or(Ok(false))),
        (Layer::Linear, linear::eliminate(&problem, &domains)),
        (Layer::Cases, cases::split(&problem, domains.clone(), &mut start(), problem.work() + 5_000)),
    ];
    outcomes.into_iter().find(|(_, outcome)| outcome.is_err()).map(|(layer, _)| layer)
}
