//! Claims about no object in particular, such as "some `next` leads to a node of kind 2 whose `name` is null".
//!
//! If they are false when the program starts, some write is the first to make them true. So the search goes on from each
//! write to those places, wherever it is, and takes them to be false before that.

use pathfold_flow::{Places, Point};
use pathfold_ir::{FunctionId, Id, id};

use super::claim::Claim;
use super::query::{Condition, Need, Query};
use super::range::{EQUAL, Range};
use super::stepper::Stepper;
use super::term::{ANY, CHOSEN, Term, TermId, Terms};

id!(pub(super) InvariantId);

/// What no state is taken to meet, or none after a function's address is first taken.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Invariant {
    denied: Query,
    since: Option<FunctionId>,
}

impl Stepper<'_> {
    /// What a query says about the object that a link leads to, for any link of that kind.
    fn generalised(&mut self, query: &Query) -> Option<Query> {
        let Claim::Within(term, Range { low: 0, span: 0, .. }) = query.claim()? else { return None };
        let link = self.owner_of(term)?;
        let Term::Load(_, width, places) = self.terms[link] else { return None };
        let any_link = self.terms.make(Term::Load(CHOSEN, width, self.facts.typed.elsewhere(places)));
        let general = |it: &mut Self, term| {
            let Term::Load(address, width, places) = it.terms[term] else { return term };
            let address = it.terms.replaced(address, &mut |terms, part| match terms[part] {
                _ if part == link || terms.are_same(part, link) => Some(any_link),
                Term::Member(..) | Term::Element(..) => None,
                _ => Some(ANY),
            });
            it.terms.make(Term::Load(address, width, it.facts.typed.elsewhere(places)))
        };
        let is_member = |it: &Self, term| {
            it.owner_of(term).is_some_and(|owner| it.terms.are_same(owner, link))
                && matches!(it.terms[term], Term::Load(address, ..) if it.terms.are_same(it.terms.stem(address).0, link))
        };
        let mut denied = Query::new(Need::Claim(query.claim()?.with_terms(|it| general(self, it))));
        for condition in query.conditions.iter().filter(|it| it.is_tracked) {
            let is_number = matches!(condition.claim, Claim::Within(..) | Claim::Ordered { .. });
            if is_number && condition.claim.terms().all(|it| is_member(self, it)) {
                denied.add(Condition {
                    claim: condition.claim.with_terms(|it| general(self, it)),
                    ..*condition
                });
            }
        }
        Some(denied)
    }

    /// The pointer through which a load goes.
    fn owner_of(&self, load: TermId) -> Option<TermId> {
        if let Term::Load(address, ..) = self.terms[load] { Some(self.terms.object(address)) } else { None }
    }

    /// The first that is not known to fail: that the fault never arises, or that it does not with these conditions.
    fn candidate(&mut self, denied: Query, since: Option<FunctionId>) -> Option<InvariantId> {
        if self.facts.has_foreign_data || self.is_resigned {
            return None;
        }
        [Query::new(denied.fault), denied].into_iter().find_map(|denied| {
            let id = InvariantId::new(self.invariants.insert_full(Invariant { denied, since }).0);
            (!self.broken.contains(&id)).then_some(id)
        })
    }

    /// One that would rule out a query about the object behind a link.
    pub(super) fn invariant_against(&mut self, query: &Query) -> Option<InvariantId> {
        self.generalised(query).and_then(|it| self.candidate(it, None))
    }

    /// The same at the start of a function that unknown code calls, where it may also be about globals.
    pub(super) fn invariant_for(&mut self, callback: FunctionId, query: &Query) -> Option<InvariantId> {
        let is_global = |claim: Claim| {
            let is_global = |it| {
                matches!(self.terms[root(&self.terms, it)], Term::Global(_))
                    && self.terms.about(it).slots == 0
            };
            matches!(claim, Claim::Within(term, _) if is_global(term))
        };
        let mut denied = query.clone();
        denied.conditions.retain(|it| is_global(it.claim));
        let own = if is_global(query.claim()?) { self.candidate(denied, Some(callback)) } else { None };
        own.or_else(|| self.invariant_against(query))
    }

    pub(super) fn is_denied_by(&mut self, query: &Query, assumed: &[InvariantId]) -> bool {
        let denies = |it: &Invariant, general: &Query| it.since.is_none() && it.denied.covers(general);
        !assumed.is_empty()
            && self.generalised(query).is_some_and(|general| {
                assumed.iter().any(|it| denies(&self.invariants[it.index()], &general))
            })
    }

    /// The queries that must all be refuted, each with the point before which it holds. Nothing if the invariant
    /// fails from the start.
    pub(super) fn obligations(&mut self, invariant: InvariantId) -> Option<Vec<(Point, Query)>> {
        let (facts, Invariant { denied, since }) = (self.facts, self.invariants[invariant.index()].clone());
        let mut obligations = Vec::new();
        for start in since.map_or(&[None][..], |it| self.index.addresses_of(facts, it)) {
            match *start {
                Some(point) => obligations.push((point, denied.clone())),
                None if self.may_hold_at_start(&denied) => return None,
                None => {}
            }
        }
        // Links that the program never makes are a library's.
        if let Some((_, link)) = self.link_in(&denied)
            && self.index.writers(facts, &[link]).iter().all(|it| it.call(&facts.program).is_some())
            && facts.typed.first_targets(link).next().is_none()
        {
            return None;
        }
        let mut places = Vec::new();
        denied.terms().for_each(|it| places_in(&self.terms, it, &mut places));
        for writer in self.index.writers(facts, &places) {
            self.work += 1;
            for mut before in self.before_instruction(writer, denied.clone(), true) {
                // Nothing may be taken for granted about the state after the write.
                if let Need::Denied(_) = before.fault {
                    before.fault = Need::Lost(writer);
                }
                if !denied.covers(&before) {
                    obligations.extend(self.about_written(writer, before).map(|it| (writer, it)));
                }
            }
        }
        Some(obligations)
    }

    /// Where the link leads to the object that is written, the claims become claims about that.
    fn about_written(&mut self, at: Point, query: Query) -> Option<Query> {
        let Some((link, _)) = self.link_in(&query) else { return Some(query) };
        let hit = query.conditions.iter().find_map(|it| match it.claim {
            Claim::Ordered { left, right, orders: EQUAL, .. } => {
                let sides = [(self.terms.stem(left), right), (self.terms.stem(right), left)];
                sides.into_iter().find(|side| side.0.0 == link).map(|side| (it.claim, side.1, side.0.1))
            }
            _ => None,
        });
        let Some((equality, written, offset)) = hit else { return Some(query) };
        let object = self.terms.make(Term::Member(written, offset.wrapping_neg()));
        let claims: Vec<_> = query
            .claims()
            .map(|claim| {
                if claim == equality {
                    claim
                } else {
                    claim.with_terms(|it| self.terms.with(it, link, object))
                }
            })
            .collect();
        self.with_claims(at, &query, &claims)
    }

    fn link_in(&self, query: &Query) -> Option<(TermId, Places)> {
        let link =
            query.terms().find_map(|it| self.terms.find(it, &|it| self.owner_of(it) == Some(CHOSEN)))?;
        if let Term::Load(_, _, places) = self.terms[link] { Some((link, places)) } else { None }
    }

    fn may_hold_at_start(&mut self, denied: &Query) -> bool {
        let (facts, link) = (self.facts, self.link_in(denied));
        let mut may_hold = |target: Option<(_, u64)>| {
            denied.claims().all(|claim| {
                let first = claim.with_terms(|mut term| {
                    if let Some(((link, _), (global, offset))) = link.zip(target) {
                        let start = self.terms.make(Term::Global(global));
                        let target = self.terms.make(Term::Member(start, offset as i64));
                        term = self.terms.with(term, link, target);
                    }
                    self.at_start(term)
                });
                first.simplified(&self.terms) != Err(false)
            })
        };
        match link {
            Some((_, places)) => facts.typed.first_targets(places).any(|it| may_hold(Some(it))),
            None => may_hold(None),
        }
    }
}

/// The pointer with which a chain of loads begins.
pub(super) fn root(terms: &Terms, mut term: TermId) -> TermId {
    while let Term::Load(address, ..) = terms[term] {
        term = terms.object(address);
    }
    term
}

fn places_in(terms: &Terms, term: TermId, found: &mut Vec<Places>) {
    if let Term::Load(_, _, places) = terms[term] {
        found.push(places);
    }
    terms[term].parts().for_each(|part| places_in(terms, part, found));
}
