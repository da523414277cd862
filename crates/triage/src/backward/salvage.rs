//! What is kept of a query when a step loses one of its values.
//!
//! A lost index becomes *some* index, so that `a[i].used` and `a[i].name` stay about one element. A lost number leaves
//! behind the orders that it has implied, as `k < n` and `n <= i` do `k < i`. Together they show that a loop fills an array.

use pathfold_flow::Point;

use super::claim::Claim;
use super::numbers::{self, Numbers};
use super::query::{Condition, Query};
use super::range::EQUAL;
use super::stepper::Stepper;
use super::term::{ANY, CHOSEN, Term, TermId};

impl Stepper<'_> {
    /// Gives each term of a query another. Nothing if no state meets the result.
    pub(super) fn rewrite(
        &mut self,
        at: Point,
        query: &Query,
        new: &mut dyn FnMut(&mut Self, TermId) -> TermId,
    ) -> Option<Query> {
        let claims = self.rewritten(query, new);
        let is_lost = |it: &Self, claim: Claim| claim.terms().any(|term| it.terms.about(term).is_vague);
        let lost: Vec<_> = query
            .claims()
            .zip(&claims)
            .filter(|it| is_lost(self, *it.1) && !is_lost(self, it.0))
            .map(|it| it.0)
            .collect();
        if lost.is_empty() {
            return self.with_claims(at, query, &claims);
        }
        if let Some(element) = query.claim().filter(|it| lost.contains(it)).and_then(|it| self.element_in(it))
            && let moved = new(self, element)
            && let (Term::Element(start, index, _), Term::Element(base, ANY, scale)) =
                (self.terms[element], self.terms[moved])
            && !self.terms.about(base).is_vague
        {
            if !self.terms.about(element).has_choice && new(self, start) == start {
                let chosen = self.with_chosen_index(at, query, index)?;
                return self.rewrite(at, &chosen, new);
            }
            let chosen = self.terms.with(base, CHOSEN, ANY);
            let chosen = self.terms.make(Term::Element(chosen, CHOSEN, scale));
            let choose = |(old, claim)| self.with_chosen_element([old, claim], [element, moved, chosen]);
            let claims: Vec<_> = query.claims().zip(claims).map(choose).collect();
            return self.with_claims(at, query, &claims);
        }
        let mut query = query.clone();
        self.add_orders(at, &mut query, &lost);
        let claims = self.rewritten(&query, new);
        self.with_claims(at, &query, &claims)
    }

    fn rewritten(&mut self, query: &Query, new: &mut dyn FnMut(&mut Self, TermId) -> TermId) -> Vec<Claim> {
        query.claims().map(|claim| claim.with_terms(|it| new(self, it))).collect()
    }

    /// The address of the element that a claim is about.
    fn element_in(&self, claim: Claim) -> Option<TermId> {
        let is_element = |it| matches!(self.terms[it], Term::Element(..));
        claim.terms().find_map(|it| self.terms.find(it, &is_element))
    }

    fn with_chosen_index(&mut self, at: Point, query: &Query, index: TermId) -> Option<Query> {
        let (index, bits) = match self.terms[index] {
            Term::Resized(narrow, from, _) => (narrow, from.bits),
            _ => (index, 64),
        };
        let claims = self.rewritten(query, &mut |it, term| {
            let term = it.terms.with(term, CHOSEN, ANY);
            it.terms.with(term, index, CHOSEN)
        });
        let mut chosen = self.with_claims(at, query, &claims)?;
        let claim = Claim::Ordered { left: CHOSEN, right: index, orders: EQUAL, bits, is_signed: false };
        self.put(at, &mut chosen, Condition { claim, origin: at, is_tracked: true })?;
        Some(chosen)
    }

    /// For a pointer that walks along an array. In a claim about several elements, it is not known which has moved.
    fn with_chosen_element(
        &mut self,
        [old, new]: [Claim; 2],
        [element, moved, chosen]: [TermId; 3],
    ) -> Claim {
        let scale = |it| if let Term::Element(_, _, scale) = self.terms[it] { scale.abs() } else { 0 };
        let is_alike = |it| scale(it) == scale(moved);
        let is_other = |it| is_alike(it) && !self.terms.are_same(it, element);
        let has = |is_wanted: &dyn Fn(TermId) -> bool| {
            old.terms().any(|it| self.terms.find(it, is_wanted).is_some())
        };
        let is_about_it = has(&|it| self.terms.are_same(it, element)) && !has(&is_other);
        new.with_terms(|term| {
            self.terms.replaced(term, &mut |_, part| match part {
                CHOSEN => Some(ANY),
                _ => (is_about_it && part == moved).then_some(chosen),
            })
        })
    }

    /// Those between the numbers of the lost claims, and the index that the fault is about.
    fn add_orders(&mut self, at: Point, query: &mut Query, lost: &[Claim]) {
        let tracked: Vec<_> = query.conditions.iter().filter(|it| it.is_tracked).map(|it| it.claim).collect();
        let (related, mut leaves) = (self.related_numbers(&tracked), Vec::new());
        let lost = lost.iter().filter(|it| related.contains(it)).flat_map(|it| it.terms());
        lost.for_each(|it| numbers::leaves(&self.terms, it, &mut leaves));
        if leaves.is_empty() {
            return;
        }
        if let Some(Term::Element(_, index, _)) =
            query.claim().and_then(|it| self.element_in(it)).map(|it| self.terms[it])
        {
            let index = if let Term::Resized(inner, ..) = self.terms[index] { inner } else { index };
            leaves.extend(Some(self.terms.about(index).shape).filter(|it| !leaves.contains(it)));
        }
        let numbers = Numbers::new(&self.terms, &related);
        self.work += numbers.work();
        let pairs = leaves
            .iter()
            .enumerate()
            .flat_map(|(count, &one)| leaves[..count].iter().map(move |&other| (one, other)));
        let orders = pairs.filter_map(|(one, other)| numbers.order(one, other)?.simplified(&self.terms).ok());
        orders.for_each(|claim| query.add(Condition { claim, origin: at, is_tracked: true }));
    }
}
