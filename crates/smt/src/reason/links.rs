//! What one operation says about another that shares its operands, which no pass up or down would see.

use super::domains::Domains;
use super::problem::{Id, Problem};
use crate::facts::{Facts, Interval, overflow};
use crate::op::BinaryOp;
use crate::term::Node;

/// Problems with more pairs of a comparison and a difference or product than this go without these links.
const MOST_PAIRS: usize = 50_000;

#[derive(Clone, Copy)]
pub(crate) enum Link {
    /// Signed arithmetic has its mathematical result if its overflow test is false, or there is no test.
    Exact { test: Option<Id>, result: Id },
    /// `a < b` gives the sign of `a - b` and of `b - a`.
    Difference { comparison: Id, difference: Id },
    /// `a <= limit / b` bounds `a * b`, which is how C programs guard a product.
    Product { comparison: Id, quotient: Id, test: Id },
}

/// The links that start from a comparison.
pub(super) fn from_comparisons(problem: &Problem) -> Vec<Link> {
    let applying = |wanted: fn(BinaryOp) -> bool| -> Vec<_> {
        let found = |id| match problem.node(id) {
            Node::Binary(op, a, b) if wanted(op) && problem.facts[b].as_constant().is_none() => {
                Some((id, [a, b]))
            }
            _ => None,
        };
        (0..problem.len()).filter_map(found).collect()
    };
    let targets = applying(|op| matches!(op, BinaryOp::Sub | BinaryOp::MulOverflows));
    let comparisons =
        if targets.is_empty() { Vec::new() } else { applying(|op| op.opposite_order().is_some()) };
    if targets.len().saturating_mul(comparisons.len()) > MOST_PAIRS {
        return Vec::new();
    }
    let link = |(comparison, [a, b]): (Id, [Id; 2]), (target, operands): (Id, [Id; 2])| {
        let are_operands = |x, y| operands == [x, y] || operands == [y, x];
        if let Node::Binary(BinaryOp::Sub, ..) = problem.node(target) {
            return are_operands(a, b).then_some(Link::Difference { comparison, difference: target });
        }
        let (_, quotient) = [(a, b), (b, a)].into_iter().find(|&(factor, quotient)| {
            matches!(problem.node(quotient), Node::Binary(BinaryOp::SDiv, _, by) if are_operands(factor, by))
        })?;
        Some(Link::Product { comparison, quotient, test: target })
    };
    comparisons.iter().flat_map(|&one| targets.iter().filter_map(move |&other| link(one, other))).collect()
}

impl Link {
    /// An operation, and facts that hold of it given the domains.
    pub(super) fn consequence(self, problem: &Problem, domains: &Domains) -> Option<(Id, Facts)> {
        match self {
            Self::Exact { result, .. } => {
                let Node::Binary(op, a, b) = problem.node(result) else { return None };
                let width = problem.width(result);
                let exact = clip(domains[a].exact(op, &domains[b]), Facts::any(width).bounds(true));
                self.exact(domains).map(|_| (result, Facts::within(width, exact)))
            }
            Self::Difference { comparison, difference } => {
                let (Node::Binary(_, a, b), order) =
                    (problem.node(difference), decided(problem, domains, comparison)?)
                else {
                    return None;
                };
                let (left, right) = (domains[a].bounds(order.signed), domains[b].bounds(order.signed));
                let sign = if order.greater == a { (order.gap, i128::MAX) } else { (i128::MIN, -order.gap) };
                let exact = clip([(left.0 - right.1, left.1 - right.0)], sign);
                Some((difference, Facts::within(problem.width(difference), exact)))
            }
            Self::Product { comparison, quotient, test } => {
                let Node::Binary(_, a, b) = problem.node(test) else { return None };
                let bounds =
                    product_bounds(problem, domains, &decided(problem, domains, comparison)?, quotient)?;
                let products = clip(domains[a].exact(BinaryOp::Mul, &domains[b]), bounds);
                Some((test, overflow(products, problem.width(a))))
            }
        }
    }

    /// The arithmetic that this shows not to overflow.
    pub(super) fn exact(self, domains: &Domains) -> Option<Id> {
        let Self::Exact { test, result } = self else { return None };
        test.is_none_or(|test| domains[test].as_constant() == Some(0)).then_some(result)
    }
}

/// One operand of a comparison exceeds the other by at least `gap`.
struct Decided {
    greater: Id,
    gap: i128,
    signed: bool,
}

fn decided(problem: &Problem, domains: &Domains, comparison: Id) -> Option<Decided> {
    let Node::Binary(op, a, b) = problem.node(comparison) else { return None };
    let holds = domains[comparison].as_constant()? == 1;
    let gap = (op.is_strict_order() == holds).into();
    Some(Decided { greater: if holds { b } else { a }, gap, signed: op.is_signed_order() })
}

/// A factor on the near side of `limit / divisor`, seen from 0, has a product on the near side of `limit`.
fn product_bounds(problem: &Problem, domains: &Domains, order: &Decided, quotient: Id) -> Option<Interval> {
    let Node::Binary(_, limit, divisor) = problem.node(quotient) else { return None };
    let sign = |(low, high): Interval| (low > 0).then_some(true).or((high < 0).then_some(false));
    let (limit, divisor) = (domains[limit].bounds(true), domains[divisor].bounds(true));
    let (is_upper_limit, is_positive_divisor) = (sign(limit)?, sign(divisor)?);
    // The least int divided by -1 wraps.
    let may_wrap = divisor.1 == -1 && limit.0 == Facts::any(problem.width(quotient)).bounds(true).0;
    let is_near = (order.greater == quotient) == (is_upper_limit == is_positive_divisor);
    (order.signed && is_near && !may_wrap).then_some(if is_upper_limit {
        (i128::MIN, limit.1)
    } else {
        (limit.0, i128::MAX)
    })
}

fn clip(
    intervals: impl IntoIterator<Item = Interval>,
    (low, high): Interval,
) -> impl Iterator<Item = Interval> {
    intervals.into_iter().map(move |(l, h)| (l.max(low), h.min(high))).filter(|(l, h)| l <= h)
}
