//! Claims about no object in particular, such as "some `next` leads to a node whose `name` is null".
//!
//! If one is false when the program starts, some write is the first to make it true. So the search goes on from each
//! write to those places, wherever it is, and takes the claim to be false before that.

use pathfold_flow::{Places, Point};
use pathfold_ir::FunctionId;

use super::claim::{Claim, Range};
use super::query::{Need, Query};
use super::stepper::Stepper;
use super::term::{ANY, Term, TermId, Terms};

/// A claim that is taken to be false in every state, or in every one after a function's address is first taken.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Invariant {
    pub(super) denied: Claim,
    pub(super) since: Option<FunctionId>,
}

impl Stepper<'_> {
    /// The same claim about any object that a link of the same kind leads to, unless that is known to fail.
    pub(super) fn generalised(&mut self, claim: Claim) -> Option<Claim> {
        let Claim::Within(term, range @ Range { low: 0, span: 0, .. }) = claim else { return None };
        let Term::Load(address, width, places) = self.terms[term] else { return None };
        let link = self.terms.object(address);
        let Term::Load(_, link_width, link_places) = self.terms[link] else { return None };
        let [places, link_places] = [places, link_places].map(|it| self.facts.typed.elsewhere(it));
        let any_link = self.terms.make(Term::Load(ANY, link_width, link_places));
        let address = self.terms.replaced(address, &mut |terms, part| match terms[part] {
            _ if part == link => Some(any_link),
            Term::Member(..) | Term::Element(..) => None,
            _ => Some(ANY),
        });
        let denied = Claim::Within(self.terms.make(Term::Load(address, width, places)), range);
        Some(denied).filter(|&denied| self.may_assume(Invariant { denied, since: None }))
    }

    fn may_assume(&self, invariant: Invariant) -> bool {
        !self.facts.has_foreign_data && !self.is_resigned && !self.broken.contains(&invariant)
    }

    /// Whether it is about any object at all.
    pub(super) fn is_general(&self, claim: Claim) -> bool {
        claim.terms().any(|it| self.terms[root(&self.terms, it)] == Term::Any)
    }

    /// For a function that unknown code calls.
    pub(super) fn invariant_for(&mut self, callback: FunctionId, claim: Claim) -> Option<Invariant> {
        let is_global = |it| {
            matches!(self.terms[root(&self.terms, it)], Term::Global(_)) && self.terms.about(it).slots == 0
        };
        let own = Invariant { denied: claim, since: Some(callback) };
        match claim {
            Claim::Within(term, _) if is_global(term) && self.may_assume(own) => Some(own),
            _ => Some(Invariant { denied: self.generalised(claim)?, since: None }),
        }
    }

    /// The queries that must all be refuted, each with the point before which it holds. Nothing if the invariant
    /// fails from the start.
    pub(super) fn obligations(
        &mut self,
        Invariant { denied, since }: Invariant,
    ) -> Option<Vec<(Point, Query)>> {
        let (facts, query) = (self.facts, Query::new(Need::Claim(denied)));
        let mut obligations = Vec::new();
        let starts = since.map_or(&[None][..], |it| self.index.addresses_of(facts, it));
        for start in starts {
            match *start {
                Some(point) => obligations.push((point, query.clone())),
                None if self.may_hold_at_start(denied) => return None,
                None => {}
            }
        }
        let mut places = Vec::new();
        denied.terms().for_each(|it| places_in(&self.terms, it, &mut places));
        // Links that the program never makes are a library's.
        if let (true, Some(&link)) = (self.is_general(denied), places.last()) {
            let is_own = |it: &Point| it.call(&facts.program).is_none();
            if !self.index.writers(facts, &[link]).iter().any(is_own)
                && facts.typed.first_targets(link).next().is_none()
            {
                return None;
            }
        }
        for writer in self.index.writers(facts, &places) {
            self.work += 1;
            let changed = self
                .before_instruction(writer, query.clone(), true)
                .into_iter()
                .filter(|it| it.fault != query.fault);
            obligations.extend(changed.map(|it| (writer, it)));
        }
        Some(obligations)
    }

    fn may_hold_at_start(&mut self, claim: Claim) -> bool {
        let Some(term) = claim.terms().next() else { return true };
        let mut values = vec![term];
        if let (true, Term::Load(address, ..)) = (self.is_general(claim), self.terms[term])
            && let link = self.terms.object(address)
            && let Term::Load(_, _, places) = self.terms[link]
        {
            let linked = |(global, offset)| {
                let start = self.terms.make(Term::Global(global));
                let target = self.terms.make(Term::Member(start, offset as i64));
                self.terms.replaced(term, &mut |_, part| (part == link).then_some(target))
            };
            values = self.facts.typed.first_targets(places).map(linked).collect();
        }
        values
            .into_iter()
            .any(|it| claim.with_terms(|_| self.at_start(it)).simplified(&self.terms) != Err(false))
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
