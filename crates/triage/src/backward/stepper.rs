//! Rewriting a query, and what a search has learnt so far about which conditions matter.

use indexmap::IndexSet;
use pathfold_flow::{Facts, Places, Point, SetId};
use pathfold_ir::{Body, FunctionId, Operand, SlotId, Storage};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::claim::Claim;
use super::index::{Graph, Index};
use super::invariant::{Invariant, InvariantId, root};
use super::query::{Condition, Need, Query};
use super::table::Rows;
use super::term::{Term, TermId, Terms, UNSET, slot_bit};

/// A longer chain of pointers is given up, so that a walk along a list ends.
const MOST_LOADS: u8 = 3;
const LARGEST_TERM: u8 = 16;

pub(super) struct Stepper<'f> {
    pub(super) facts: &'f Facts,
    pub(super) index: &'f Index,
    pub(super) terms: Terms,
    pub(super) invariants: IndexSet<Invariant, FxBuildHasher>,
    pub(super) broken: FxHashSet<InvariantId>,
    /// Whether these claims about numbers contradict each other.
    pub(super) weighed: FxHashMap<Vec<Claim>, bool>,
    pub(super) rows: FxHashMap<Claim, Rows>,
    /// The origins of the conditions that have turned out to matter, and the calls that may refuse a value.
    pub(super) tracked: FxHashSet<Point>,
    /// For a use after free: what the sink's pointers may point to.
    pub(super) blocks: Vec<(Places, SetId)>,
    /// While one path is gone over again with all of its conditions: the origins of those that it has had to drop.
    pub(super) dropped: Option<Vec<Point>>,
    /// Whether that path rests on a guess, because one of its conditions was about a value that can't be followed.
    pub(super) has_guessed: bool,
    /// Where a path has ended, and the conditions that it has ended on.
    pub(super) conflicts: Vec<(Point, Vec<Point>)>,
    /// Nothing can be refuted any more, so only a path to a real source is of interest.
    pub(super) is_resigned: bool,
    pub(super) work: u64,
}

impl<'f> Stepper<'f> {
    pub(super) fn new(facts: &'f Facts, index: &'f Index) -> Self {
        let (terms, broken, tracked, blocks, dropped, has_guessed, conflicts, is_resigned, work) =
            Default::default();
        let (invariants, weighed, rows) = Default::default();
        Self {
            facts,
            index,
            terms,
            invariants,
            weighed,
            rows,
            broken,
            tracked,
            blocks,
            dropped,
            has_guessed,
            conflicts,
            is_resigned,
            work,
        }
    }

    pub(super) fn graph(&self, function: FunctionId) -> &'f Graph {
        self.index.graph(self.facts, function, self.body(function))
    }

    pub(super) fn body(&self, function: FunctionId) -> &'f Body {
        self.facts.program.functions[function].body.as_ref().expect("only a body has instructions")
    }

    pub(super) fn term(&mut self, function: FunctionId, operand: Operand) -> TermId {
        self.terms.make(match operand {
            Operand::Slot(slot) if self.body(function).slots[slot].storage == Storage::Object => {
                Term::Variable(slot)
            }
            Operand::Slot(slot) => Term::Slot(slot),
            Operand::Constant(bits) => Term::Constant(bits),
            Operand::Global(global) => Term::Global(global),
            Operand::Function(function) => Term::Function(function),
        })
    }

    /// The query with these in place of its own.
    pub(super) fn with_claims(&mut self, at: Point, query: &Query, claims: &[Claim]) -> Option<Query> {
        self.work += claims.len() as u64;
        if query.claims().eq(claims.iter().copied()) {
            return Some(query.clone());
        }
        let (fault, conditions) = claims.split_at(usize::from(query.claim().is_some()));
        let fault = fault.first().map_or(Some(query.fault), |&it| self.need(at, it));
        let mut before = Query::new(fault.or_else(|| self.end(at, Vec::new()))?);
        if matches!(before.fault, Need::Lost(_)) {
            before.fault = self.invariant_against(query).map_or(before.fault, Need::Denied);
        }
        for (&claim, old) in conditions.iter().zip(&query.conditions) {
            self.put(at, &mut before, Condition { claim, ..*old })?;
        }
        self.checked(at, before)
    }

    /// Nothing if the claim is false.
    pub(super) fn need(&mut self, at: Point, claim: Claim) -> Option<Need> {
        let claim = match claim.simplified(&self.terms) {
            Ok(claim) => claim,
            Err(holds) => return holds.then_some(Need::Source(at)),
        };
        let is_too_large = claim.terms().any(|it| self.is_too_large(it));
        let is_unknown = |term| self.terms.about(root(&self.terms, term)).is_vague;
        Some(if is_too_large || claim.terms().any(is_unknown) { Need::Lost(at) } else { Need::Claim(claim) })
    }

    fn is_too_large(&self, term: TermId) -> bool {
        let about = self.terms.about(term);
        about.loads > MOST_LOADS || about.size > LARGEST_TERM || about.is_fresh
    }

    pub(super) fn end<T>(&mut self, at: Point, conditions: Vec<Point>) -> Option<T> {
        self.conflicts.push((at, conditions));
        None
    }

    pub(super) fn put(&mut self, at: Point, query: &mut Query, condition: Condition) -> Option<()> {
        let claim = match condition.claim.simplified(&self.terms) {
            Ok(claim) => claim,
            Err(true) => {
                self.note_met(at, condition);
                return Some(());
            }
            Err(false) => return self.end(at, vec![condition.origin]),
        };
        let is_useless = |it| self.is_too_large(it) || self.terms.about(it).is_blank;
        match claim.terms().any(is_useless) {
            true => self.drop_condition(at, condition),
            false => query.add(Condition { claim, ..condition }),
        }
        Some(())
    }

    pub(super) fn checked(&mut self, at: Point, query: Query) -> Option<Query> {
        self.work += 2 * query.conditions.len() as u64;
        query.conflict(|claims| self.is_contradictory(claims)).map_or(Some(query), |core| self.end(at, core))
    }

    /// Adds what a path needs in order to pass `origin`.
    pub(super) fn assume(&mut self, origin: Point, mut query: Query, claim: Claim) -> Option<Query> {
        let is_tracked = self.tracked.contains(&origin);
        self.put(origin, &mut query, Condition { claim, origin, is_tracked })?;
        self.checked(origin, query)
    }

    pub(super) fn assign(
        &mut self,
        at: Point,
        query: Query,
        slot: SlotId,
        value: impl FnOnce(&mut Self) -> TermId,
    ) -> Option<Query> {
        if !self.mentions(&query, slot) {
            return Some(query);
        }
        let value = value(self);
        // An analyzer reports the copy of an uninitialised value, and goes no further.
        if query
            .claim()
            .is_some_and(|it| matches!(it, Claim::Unset(term) if self.terms[term] == Term::Slot(slot)))
            && value != UNSET
        {
            return self.end(at, Vec::new());
        }
        let mut new = |terms: &mut Terms, term| match terms[term] {
            Term::Slot(own) | Term::Variable(own) if own == slot => Some(value),
            _ => (terms.about(term).slots & slot_bit(slot) == 0).then_some(term),
        };
        self.rewrite(at, &query, &mut |it, term| it.terms.replaced(term, &mut new))
    }

    fn mentions(&self, query: &Query, slot: SlotId) -> bool {
        query.terms().any(|it| self.terms.about(it).slots & slot_bit(slot) != 0)
    }
}
