//! Deciding a problem by trying every input, and remembering which inputs a path lets through.

use std::ops::ControlFlow;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::domains::{Contradiction, Domains};
use super::problem::{Id, Problem};
use super::scan::{Factor, scan};
use crate::term::Term;

/// Sixteen bits' worth, counted after ranges have narrowed the inputs.
pub(super) const MOST_COMBINATIONS: u64 = 1 << 16;
/// Combinations times operations: about a fifth of a second.
const MOST_EVALUATIONS: u64 = 1 << 27;

/// The number of combinations of some inputs' values, or more.
pub(super) fn combinations(domains: &Domains, inputs: &[Id]) -> u64 {
    inputs.iter().fold(1, |product, &input| product.saturating_mul(domains[input].size()))
}

/// Tries every value of `inputs` on the roots that need no others. Refutes the problem, or puts the first
/// combination that passes in `values` and says whether that solves it. Does nothing if there are too many.
pub(super) fn try_all(
    problem: &Problem,
    domains: &Domains,
    inputs: &[Id],
    values: &mut [u64],
) -> Result<bool, Contradiction> {
    match factors(problem, domains, inputs, None) {
        Some(factors) => first_solution(problem, &factors, values),
        None => Ok(false),
    }
}

/// For some runs of constraints, every combination of their inputs that satisfies them.
#[derive(Default)]
pub(super) struct Survivors {
    tables: FxHashMap<Box<[Term]>, Table>,
    words: usize,
}

struct Table {
    symbols: Vec<Term>,
    rows: Rc<[u64]>,
}

impl Survivors {
    const MOST_WORDS: usize = 1 << 20;
    /// How many of the latest constraints a table may lack.
    const LOOK_BACK: usize = 12;

    /// Like [`try_all`] on all inputs, starting from what passed the constraints, which are all the
    /// `assertions` but the last.
    pub(super) fn try_all(
        &mut self,
        problem: &Problem,
        assertions: &[Term],
        domains: &Domains,
        values: &mut [u64],
    ) -> Result<bool, Contradiction> {
        let constraints = &assertions[..assertions.len() - 1];
        if let Some(passed) = self.passing(problem, constraints)?
            && let Some(factors) = factors(problem, domains, &problem.inputs, Some(passed.clone()))
        {
            self.store(problem, constraints, passed);
            return first_solution(problem, &factors, values);
        }
        try_all(problem, domains, &problem.inputs, values)
    }

    fn passing(&self, problem: &Problem, constraints: &[Term]) -> Result<Option<Factor>, Contradiction> {
        let roots = &problem.roots[..constraints.len()];
        let Some(&last) = roots.iter().max() else { return Ok(None) };
        let inputs = &problem.inputs[..problem.inputs.partition_point(|&input| input <= last)];
        if inputs.is_empty() || inputs.len() > 64 {
            return Ok(None);
        }
        let mut lengths = (1..=constraints.len()).rev().take(Self::LOOK_BACK);
        let known = lengths.find_map(|length| Some((length, self.recall(problem, &constraints[..length])?)));
        let start = match known {
            Some((length, passed)) if length == constraints.len() => return Ok(Some(passed)),
            known => known.map(|(_, passed)| passed),
        };
        let Some(factors) = factors(problem, &Domains::new(problem, roots)?, inputs, start) else {
            return Ok(None);
        };
        let mut rows = Vec::new();
        scan(problem, &factors, roots, |value| {
            rows.extend(inputs.iter().map(|&input| value(input)));
            ControlFlow::Continue(())
        });
        Ok(Some(Factor { inputs: inputs.to_vec(), rows: rows.into() }))
    }

    fn recall(&self, problem: &Problem, constraints: &[Term]) -> Option<Factor> {
        let table = self.tables.get(constraints)?;
        let input = |&symbol| problem.inputs.iter().copied().find(|&input| problem.origins[input] == symbol);
        Some(Factor {
            inputs: table.symbols.iter().map(input).collect::<Option<_>>()?,
            rows: table.rows.clone(),
        })
    }

    fn store(&mut self, problem: &Problem, constraints: &[Term], passed: Factor) {
        if self.tables.contains_key(constraints) {
            return;
        }
        if self.words > Self::MOST_WORDS {
            *self = Self::default();
        }
        self.words += passed.rows.len() + constraints.len() + 16;
        let symbols = passed.inputs.iter().map(|&input| problem.origins[input]).collect();
        self.tables.insert(constraints.into(), Table { symbols, rows: passed.rows });
    }
}

/// `start` and a factor for each input that it lacks, unless that makes too many combinations.
fn factors(
    problem: &Problem,
    domains: &Domains,
    inputs: &[Id],
    start: Option<Factor>,
) -> Option<Vec<Factor>> {
    let is_lacking = |input: &Id| start.as_ref().is_none_or(|start| !start.inputs.contains(input));
    let lacking: Vec<_> = inputs.iter().copied().filter(is_lacking).collect();
    let rows = start.as_ref().map_or(1, |start| start.len().max(1));
    let count = combinations(domains, &lacking).saturating_mul(rows as u64);
    (count <= MOST_COMBINATIONS && count * problem.len() as u64 <= MOST_EVALUATIONS).then(|| {
        start.into_iter().chain(lacking.iter().map(|&input| Factor::of_input(input, domains))).collect()
    })
}

fn first_solution(problem: &Problem, factors: &[Factor], values: &mut [u64]) -> Result<bool, Contradiction> {
    let mut is_found = false;
    scan(problem, factors, &problem.roots, |value| {
        factors.iter().flat_map(|factor| &factor.inputs).for_each(|&input| values[input] = value(input));
        is_found = true;
        ControlFlow::Break(())
    });
    if is_found { Ok(problem.evaluate(values)) } else { Err(Contradiction) }
}
