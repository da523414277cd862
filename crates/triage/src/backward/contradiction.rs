//! Whether any state can meet some claims.

use super::claim::Claim;
use super::numbers::{self, Numbers};
use super::range::{EQUAL, Range, mirrored};
use super::stepper::Stepper;
use super::term::{TermId, Terms};

impl Stepper<'_> {
    /// It may miss a contradiction, but invents none.
    pub(super) fn is_contradictory(&mut self, claims: &[Claim]) -> bool {
        is_plainly_so(&self.terms, claims) || self.fits_no_row(claims) || {
            let related = self.related_numbers(claims);
            !related.is_empty()
                && *self.weighed.entry(related).or_insert_with_key(|related| {
                    let numbers = Numbers::new(&self.terms, related);
                    self.work += numbers.work();
                    numbers.is_contradictory()
                })
        }
    }

    /// The relations among the claims, and the others that are about their numbers.
    pub(super) fn related_numbers(&self, claims: &[Claim]) -> Vec<Claim> {
        let (terms, mut leaves) = (&self.terms, Vec::new());
        let mut related: Vec<_> =
            claims.iter().copied().filter(|&it| numbers::is_relation(terms, it)).collect();
        related.iter().flat_map(|it| it.terms()).for_each(|it| numbers::leaves(terms, it, &mut leaves));
        let is_about_them = |it: &&Claim| {
            it.terms().any(|it| leaves.contains(&terms.about(it).shape)) && !numbers::is_relation(terms, **it)
        };
        related.extend(claims.iter().filter(is_about_them));
        related
    }
}

/// By equalities, and the range of each value.
fn is_plainly_so(terms: &Terms, claims: &[Claim]) -> bool {
    // One claim alone is simplified already.
    if claims.len() < 2 {
        return false;
    }
    let claims = || claims.iter().copied().filter(|it| !it.terms().any(|it| terms.about(it).is_vague));
    let mut equal: Vec<(TermId, TermId)> = Vec::new();
    let class = |equal: &[(TermId, TermId)], term| {
        equal.iter().fold(terms.about(term).shape, |term, &(from, to)| if term == from { to } else { term })
    };
    for claim in claims() {
        if let Claim::Ordered { left, right, orders: EQUAL, .. } = claim {
            equal.push((class(&equal, left), class(&equal, right)));
        }
    }
    let class = |term| class(&equal, term);
    let mut ranges = Vec::new();
    for claim in claims() {
        match claim {
            Claim::Within(term, range) => ranges.push((class(term), range)),
            Claim::Followed(_) | Claim::Freed(_) | Claim::Together(_, _, true) => {
                ranges.extend(claim.terms().map(|it| (class(it), Range::between(1, u64::MAX, 64))));
            }
            _ => {}
        }
    }
    let only_value = |term| ranges.iter().find(|it| it.0 == class(term) && it.1.span == 0).map(|it| it.1);
    let is_denied = |claim| {
        match claim {
        Claim::Ordered { left, right, orders, .. } if orders & EQUAL == 0 && orders == mirrored(orders) => {
            class(left) == class(right) || only_value(left).is_some_and(|it| Some(it) == only_value(right))
        }
        Claim::Together(one, other, false) => claims().any(|it| {
            matches!(it, Claim::Together(a, b, true) if [[a, b], [b, a]].iter().any(|it| it.map(class) == [one, other].map(class)))
        }),
        _ => false,
    }
    };
    // Ranges that have a value in common have the first of one of them in common.
    let are_disjoint =
        |all: &[(_, Range)]| !all.iter().any(|first| all.iter().all(|it| it.1.contains(first.1.low)));
    claims().any(is_denied) || {
        ranges.sort_unstable();
        ranges.chunk_by(|a, b| (a.0, a.1.bits) == (b.0, b.1.bits)).any(are_disjoint)
    }
}
