//! All that a path needs of the state at a point, and whether any state can meet that.

use pathfold_flow::Point;
use pathfold_ir::Arithmetic;

use super::claim::{Claim, EQUAL, Range, mirrored};
use super::term::{Term, TermId, Terms};

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Query {
    pub(super) fault: Need,
    /// Sorted.
    pub(super) conditions: Vec<Condition>,
}

/// What it takes for the sink to have the fault.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Need {
    Claim(Claim),
    /// Nothing more: the bad value comes from here.
    Source(Point),
    /// Nothing more that can be said: the search has lost the value here.
    Lost(Point),
    /// It is no concern of this callee's.
    Outside,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Condition {
    pub(super) claim: Claim,
    /// The side of a decision, or the instruction, that asks for it.
    pub(super) origin: Point,
    /// Otherwise it lasts only while that costs nothing.
    pub(super) is_tracked: bool,
}

impl Query {
    pub(super) fn new(fault: Need) -> Self {
        Self { fault, conditions: Vec::new() }
    }

    pub(super) fn claim(&self) -> Option<Claim> {
        if let Need::Claim(claim) = self.fault { Some(claim) } else { None }
    }

    pub(super) fn claims(&self) -> impl Iterator<Item = Claim> + Clone {
        self.claim().into_iter().chain(self.conditions.iter().map(|it| it.claim))
    }

    pub(super) fn terms(&self) -> impl Iterator<Item = TermId> + Clone {
        self.claims().flat_map(Claim::terms)
    }

    pub(super) fn add(&mut self, condition: Condition) {
        match self.conditions.binary_search_by_key(&condition.claim, |it| it.claim) {
            Ok(at) if condition.is_tracked && !self.conditions[at].is_tracked => {
                self.conditions[at] = condition
            }
            Ok(_) => {}
            Err(at) => self.conditions.insert(at, condition),
        }
    }

    /// Whether every state that meets the other meets this one.
    pub(super) fn covers(&self, other: &Self) -> bool {
        let mut others = other.conditions.iter();
        self.claim().is_none_or(|own| other.claim() == Some(own))
            && self.conditions.iter().all(|own| others.any(|it| it.claim == own.claim))
    }

    /// The origins of some conditions that can't hold together, or not with the fault.
    pub(super) fn conflict(&self, terms: &Terms) -> Option<Vec<Point>> {
        // One claim alone is simplified already.
        self.claims().nth(1)?;
        let all: Vec<_> = self.claims().collect();
        is_contradictory(terms, &all).then(|| {
            let (mut core, first) = (all, usize::from(self.claim().is_some()));
            let mut origins: Vec<_> = self.conditions.iter().map(|it| it.origin).collect();
            // What is tracked anyway is left out last.
            for is_tracked in [false, true] {
                for index in (first..core.len()).rev() {
                    let claim = core.remove(index);
                    let is_due =
                        self.conditions.iter().any(|it| it.claim == claim && it.is_tracked == is_tracked);
                    if is_due && is_contradictory(terms, &core) {
                        origins.remove(index - first);
                    } else {
                        core.insert(index, claim);
                    }
                }
            }
            origins
        })
    }
}

fn is_contradictory(terms: &Terms, claims: &[Claim]) -> bool {
    let claims = || claims.iter().filter(|it| !it.terms().any(|it| terms.about(it).is_vague));
    let mut equal: Vec<(TermId, TermId)> = Vec::new();
    let class = |equal: &[(TermId, TermId)], term| {
        equal.iter().fold(terms.about(term).shape, |term, &(from, to)| if term == from { to } else { term })
    };
    for &claim in claims() {
        if let Claim::Ordered { left, right, orders: EQUAL, .. } = claim {
            equal.push((class(&equal, left), class(&equal, right)));
        }
    }
    let class = |term| class(&equal, term);
    let mut ranges = Vec::new();
    let add = |ranges: &mut Vec<_>, term, range: Range| {
        ranges.push((class(term), range));
        if let Term::Arithmetic(op @ (Arithmetic::Add | Arithmetic::Subtract), _, inner, by) = terms[term]
            && let Term::Constant(by) = terms[by]
        {
            ranges.push((
                class(inner),
                range.shifted(if op == Arithmetic::Add { by.wrapping_neg() } else { by }),
            ));
        }
    };
    let mut pairs = Vec::new();
    for &claim in claims() {
        match claim {
            Claim::Within(term, range) => add(&mut ranges, term, range),
            Claim::Followed(_) | Claim::Freed(_) | Claim::Together(_, _, true) => {
                claim.terms().for_each(|it| add(&mut ranges, it, Range::between(1, u64::MAX, 64)));
            }
            _ => {}
        }
    }
    for &claim in claims() {
        match claim {
            Claim::Ordered { left, right, orders, bits, is_signed } => {
                for (own, other, orders) in [(left, right, orders), (right, left, mirrored(orders))] {
                    pairs.push((
                        class(own),
                        class(other),
                        orders,
                        Some(is_signed).filter(|_| orders != mirrored(orders)),
                    ));
                    let known = ranges.iter().find(|(term, range)| *term == class(other) && range.span == 0);
                    match known.map(|it| Range::relative_to(it.1.low, orders, bits, is_signed)) {
                        Some(Some(range)) => add(&mut ranges, own, range),
                        Some(None) => return true,
                        None if class(own) == class(other) && orders & EQUAL == 0 => return true,
                        None => {}
                    }
                }
            }
            Claim::Together(one, other, false) => {
                let is_denial = |it: &Claim| matches!(*it, Claim::Together(a, b, true) if [[a, b], [b, a]].iter().any(|it| it.map(class) == [one, other].map(class)));
                if claims().any(is_denial) {
                    return true;
                }
            }
            _ => {}
        }
    }
    pairs.sort_unstable();
    ranges.sort_unstable();
    let are_opposed = |pair: &[(_, _, u8, Option<bool>)]| {
        let orders = |sign| pair.iter().filter(|it| it.3 != Some(sign)).fold(u8::MAX, |all, it| all & it.2);
        orders(true) == 0 || orders(false) == 0
    };
    // Ranges that have a value in common have the first of one of them in common.
    let are_disjoint =
        |all: &[(_, Range)]| !all.iter().any(|first| all.iter().all(|it| it.1.contains(first.1.low)));
    pairs.chunk_by(|a, b| (a.0, a.1) == (b.0, b.1)).any(are_opposed)
        || ranges.chunk_by(|a, b| (a.0, a.1.bits) == (b.0, b.1.bits)).any(are_disjoint)
}
