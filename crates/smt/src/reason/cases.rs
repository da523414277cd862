//! Splitting a problem on its conditions, until ranges, order or enumeration decide each case.

use super::domains::{Contradiction, Domains};
use super::enumerate::{combinations, try_all};
use super::order::arrange;
use super::problem::{Id, Problem};
use super::search::search;
use crate::facts::Facts;
use crate::op::BinaryOp;
use crate::term::Node;

/// A case with at most this many combinations of inputs is enumerated, not split.
const FEW_COMBINATIONS: u64 = 64;
/// An input with at most this many values is worth taking value by value.
const FEW_VALUES: u64 = 128;
const FEW_INDICES: u64 = 32;
/// How many ites deep the sides of a conditional value are told apart, which also bounds the recursion.
const SIDES_DEPTH: u32 = 4;
/// One undecided case rules out a refutation, but another case may yet have a solution.
const MOST_UNDECIDED: usize = 8;
const PASSES_PER_CASE: usize = 8;

/// Refutes the problem, or says whether it found a solution before the problem's work reached `work_limit`.
pub(super) fn split(
    problem: &Problem,
    mut domains: Domains,
    values: &mut [u64],
    work_limit: u64,
) -> Result<bool, Contradiction> {
    let length = length_input(problem, &domains);
    if length.is_none() {
        bound_each_ite(problem, &mut domains, problem.work().midpoint(work_limit))?;
    }
    let mut open = vec![domains];
    let mut undecided = 0;
    while let Some(domains) = open.pop() {
        if problem.work() > work_limit || undecided > MOST_UNDECIDED {
            return Ok(false);
        }
        let is_small = combinations(&domains, &problem.inputs) <= FEW_COMBINATIONS;
        let outcome = if is_small {
            try_all(problem, &domains, &problem.inputs, values)
        } else {
            arrange(problem, &domains, values)
        };
        match outcome {
            Err(Contradiction) => continue,
            Ok(true) => return Ok(true),
            Ok(false) => {}
        }
        let condition = length.filter(|&id| domains[id].as_constant().is_none()).or_else(|| {
            open_condition(problem, &domains).map(|id| index_tested(problem, &domains, id).unwrap_or(id))
        });
        if condition.is_none() && search(problem, &domains, values, PASSES_PER_CASE) {
            return Ok(true);
        }
        let Some(id) = condition.or_else(|| divisible_input(problem, &domains)) else {
            undecided += 1;
            continue;
        };
        open.extend(domains[id].bisect().iter().filter_map(|half| domains.supposing(problem, id, half).ok()));
    }
    if undecided == 0 { Err(Contradiction) } else { Ok(false) }
}

/// Bounds each conditional value by its sides, each under its own condition. A loop's merged iterations then
/// cost one small split each, where splitting on all of them at once would be exponential.
fn bound_each_ite(problem: &Problem, domains: &mut Domains, work_limit: u64) -> Result<(), Contradiction> {
    for id in (0..problem.len()).take_while(|_| problem.work() < work_limit) {
        if matches!(problem.node(id), Node::Ite(..)) && domains[id].as_constant().is_none() {
            domains.narrow(id, &join_of_sides(problem, domains, id, SIDES_DEPTH))?;
            domains.settle(problem)?;
        }
    }
    Ok(())
}

fn join_of_sides(problem: &Problem, domains: &Domains, id: Id, depth: u32) -> Facts {
    let (Node::Ite(condition, a, b), 1..) = (problem.node(id), depth) else { return domains[id] };
    let sides = [(a, 1), (b, 0)].into_iter().filter_map(|(side, holds)| {
        let domains = domains.supposing(problem, condition, &Facts::constant(holds, 1)).ok()?;
        Some(join_of_sides(problem, &domains, side, depth - 1))
    });
    sides.fold(Facts::empty(problem.width(id)), |all, side| all.join(&side))
}

/// An input with few values that is tested about once for each, as the length of some data is at every byte.
/// Fixing it settles more than any one condition would.
fn length_input(problem: &Problem, domains: &Domains) -> Option<Id> {
    let mut users = vec![0; problem.len()];
    for id in 0..problem.len() {
        problem.node(id).children().for_each(|operand| users[operand] += 1);
    }
    let is_length = |&input: &Id| (3..=FEW_VALUES.min(2 * users[input])).contains(&domains[input].size());
    problem.inputs.iter().copied().filter(is_length).max_by_key(|&input| users[input])
}

/// The earliest undecided condition that still bears on the query, or else on the constraints. Taking the
/// earliest follows the order in which the program met them.
fn open_condition(problem: &Problem, domains: &Domains) -> Option<Id> {
    let query = &problem.roots[problem.roots.len() - 1..];
    [query, &problem.roots].into_iter().find_map(|roots| {
        let mut matters = vec![false; problem.len()];
        roots.iter().for_each(|&root| matters[root] = true);
        problem.spend(problem.len() / 8);
        let mut earliest = None;
        for id in (0..problem.len()).rev() {
            if matters[id] {
                operands_that_matter(problem.node(id), domains).for_each(|operand| matters[operand] = true);
                if problem.width(id) == 1 && domains[id].as_constant().is_none() {
                    earliest = Some(id);
                }
            }
        }
        earliest
    })
}

/// The `i` of a condition `i == 3`, if it has few values. A range can't record `i != 3`, so it is better to
/// split `i` itself, which settles all the tests of an array access together.
fn index_tested(problem: &Problem, domains: &Domains, condition: Id) -> Option<Id> {
    let Node::Binary(BinaryOp::Eq, index, _) = problem.node(condition) else { return None };
    (2..=FEW_INDICES).contains(&domains[index].size()).then_some(index)
}

fn operands_that_matter(node: Node<Id>, domains: &Domains) -> impl Iterator<Item = Id> {
    let is = |id: Id, value| domains[id].as_constant() == Some(value);
    let ignored = match node {
        Node::Ite(c, a, b) => domains[c].as_constant().map(|holds| if holds == 1 { b } else { a }),
        Node::Binary(op @ (BinaryOp::And | BinaryOp::Or), a, b) => {
            let deciding = u64::from(op == BinaryOp::Or);
            is(a, deciding).then_some(b).or(is(b, deciding).then_some(a))
        }
        _ => None,
    };
    node.children().filter(move |&operand| Some(operand) != ignored)
}

fn divisible_input(problem: &Problem, domains: &Domains) -> Option<Id> {
    let is_divisible = |&input: &Id| {
        domains[input].as_constant().is_none()
            && (domains[input].size() <= FEW_VALUES || domains[input].has_both_signs())
    };
    problem.inputs.iter().copied().filter(is_divisible).min_by_key(|&input| domains[input].size())
}
