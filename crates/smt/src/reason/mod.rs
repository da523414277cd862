//! The layers that work on a whole slice without Z3.
//!
//! Each takes a problem and values to start from. It refutes the problem with `Err(Contradiction)`, solves
//! it with `Ok(true)`, which always rests on evaluating the values, or passes with `Ok(false)`.

mod blast;
mod cases;
mod differences;
mod domains;
mod enumerate;
mod inverse;
mod lemmas;
mod linear;
mod links;
mod order;
mod problem;
mod race;
mod scan;
mod search;
mod tidy;

pub use tidy::Wish;

use crate::facts::Facts;
use crate::model::Model;
use crate::solver::{Effort, Layer, Verdict};
use crate::term::{Term, TermMap, Terms};
use blast::Blaster;
use domains::{Contradiction, Domains};
use enumerate::{Survivors, combinations, try_all};
use lemmas::Lemmas;
use linear::Linear;
use problem::{Decimals, Id, Problem};
use race::{Entrant, Searches, race};
use search::search;

const FIRST_PASSES: usize = 6;
/// Enumerating this many combinations costs no more than searching on.
const FEW_COMBINATIONS: u64 = 1 << 10;
/// The first share of work in the race. It settles what a proof of a loop asks.
const FIRST_SHARE: u64 = 8_000;
/// The work that bit-blasting may take before Z3 is asked, about 0.4 s. Z3 needs more to start in the page.
const QUICK_WORK: u64 = 8_000_000;
const GLANCE_WORK: u64 = 400_000;
const THOROUGH_WORK: u64 = 24_000_000;
/// The other methods get these parts of it, since they succeed early or not at all.
const MINOR_PART: u64 = 16;
const SPLITTING_PART: u64 = 40;
/// Each query that Z3 had to answer halves the quick work, up to this many times, and each that bit-blasting
/// answers doubles it. The work of splitting is likewise halved while that fails.
const MOST_SETBACKS: u32 = 4;

#[derive(Default)]
pub(crate) struct Reasoner {
    ids: TermMap<Id>,
    survivors: Survivors,
    pub setbacks: Setbacks,
    /// For the query in hand.
    patience: u64,
    pub lemmas: Lemmas,
    pub work: u64,
}

/// How many times the work of a layer is halved.
#[derive(Clone, Copy, Default)]
pub(crate) struct Setbacks {
    bits: u32,
    cases: u32,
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
            Effort::Glance => GLANCE_WORK,
            Effort::Quick => QUICK_WORK >> self.setbacks.bits,
            Effort::Firm => return None,
            Effort::Thorough => THOROUGH_WORK,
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
        self.setbacks.bits = self.setbacks.bits.saturating_sub((layer == Layer::Bits).into());
        let solution = || problem.symbols().map(|(id, symbol)| (symbol, values[id])).collect();
        Some((if is_solved { Verdict::Sat(solution()) } else { Verdict::Unsat }, layer))
    }

    /// Notes that Z3 had to answer.
    pub(crate) fn note_setback(&mut self) {
        self.setbacks.bits = (self.setbacks.bits + 1).min(MOST_SETBACKS);
    }

    fn decide(&mut self, problem: &Problem, assertions: &[Term], values: &mut [u64]) -> Option<Decision> {
        let Ok(domains) = Domains::new(problem, &problem.roots) else { return Some((Layer::Ranges, false)) };
        let is_small = combinations(&domains, &problem.inputs) <= FEW_COMBINATIONS;
        by(Layer::Order, order::arrange(problem, &domains, values))
            .or_else(|| by(Layer::Search, Ok(search(problem, &domains, values, FIRST_PASSES))))
            .or_else(|| {
                is_small
                    .then(|| by(Layer::Enumeration, try_all(problem, &domains, &problem.inputs, values)))?
            })
            .or_else(|| self.persist(problem, assertions, &domains, values))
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

    /// The layers that go on until their work is spent.
    fn persist(
        &mut self,
        problem: &Problem,
        assertions: &[Term],
        domains: &Domains,
        values: &mut [u64],
    ) -> Option<Decision> {
        let (minor, setbacks) = ((self.patience / MINOR_PART).max(FIRST_SHARE), self.setbacks.cases);
        // Where the bits of a float are left free, only an easy refutation is worth looking for.
        let is_exact = (0..problem.len()).all(|id| !problem.node(id).is_float() || problem.width(id) == 1);
        let entrants = &mut [
            Entrant { layer: Layer::Linear, method: &mut Linear::new(problem, domains), work: minor },
            Entrant {
                layer: Layer::Search,
                method: &mut Searches { problem, domains, work: 0 },
                work: minor,
            },
            Entrant {
                layer: Layer::Bits,
                method: &mut Blaster::new(problem, domains),
                work: if is_exact { self.patience } else { minor },
            },
        ];
        let early = race(&mut entrants[..2], values, [FIRST_SHARE; 2])
            .or_else(|| by(Layer::Enumeration, self.enumerate(problem, assertions, domains, values)));
        if early.is_some() {
            return early;
        }
        let work_limit = problem.work() + ((self.patience / SPLITTING_PART) >> setbacks);
        let split = by(Layer::Cases, cases::split(problem, domains.clone(), values, work_limit));
        self.setbacks.cases = if split.is_some() { 0 } else { (setbacks + 1).min(MOST_SETBACKS) };
        split.or_else(|| race(entrants, values, [2 * FIRST_SHARE, u64::MAX]))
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
    use race::Method;
    let problem = Problem::new(terms, assertions, Decimals::Computed, &mut TermMap::default());
    let Ok(domains) = Domains::new(&problem, &problem.roots) else { return Some(Layer::Ranges) };
    let start = || problem.values(|_| 0);
    let is_small = combinations(&domains, &problem.inputs) <= 4 * FEW_COMBINATIONS;
    let enumerated =
        is_small.then(|| Survivors::default().try_all(&problem, assertions, &domains, &mut start()));
    let outcomes = [
        (Layer::Order, order::arrange(&problem, &domains, &mut start())),
        (Layer::Enumeration, enumerated.unwrap_or(Ok(false))),
        (Layer::Linear, Linear::new(&problem, &domains).advance(&mut start(), 5_000).and(Ok(false))),
        (Layer::Bits, Blaster::new(&problem, &domains).advance(&mut start(), 5_000).and(Ok(false))),
        (Layer::Cases, cases::split(&problem, domains.clone(), &mut start(), problem.work() + 5_000)),
    ];
    outcomes.into_iter().find(|(_, outcome)| outcome.is_err()).map(|(layer, _)| layer)
}

/// What the linear layer or bit-blasting says by itself, with no ranges but those of the roots.
#[cfg(test)]
pub(crate) fn decide_alone(terms: &Terms, assertions: &[Term], layer: Layer) -> Option<bool> {
    let problem = Problem::new(terms, assertions, Decimals::Computed, &mut TermMap::default());
    let (mut domains, mut values) = (Domains::unconstrained(&problem), problem.values(|_| 0));
    if problem.roots.iter().any(|&root| domains.narrow(root, &Facts::constant(1, 1)).is_err()) {
        return Some(false);
    }
    let method: &mut dyn race::Method = if layer == Layer::Linear {
        &mut Linear::new(&problem, &domains)
    } else {
        &mut Blaster::new(&problem, &domains)
    };
    // The first shares are so small that it is interrupted many times.
    race(&mut [Entrant { layer, method, work: QUICK_WORK }], &mut values, [1, u64::MAX])
        .map(|(_, is_solved)| is_solved)
}
