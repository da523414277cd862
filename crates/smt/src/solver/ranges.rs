//! What the path says about the ranges and bits of shared subterms, kept up to date constraint by constraint.
//!
//! This looks only a little way into each term, so its cost depends on neither the path nor the term.

use rustc_hash::FxHashMap;

use crate::facts::{self, Facts};
use crate::term::{Term, Terms};

/// How deep a question looks into its term, which also bounds the recursion.
const QUESTION_DEPTH: u32 = 6;
/// How deep it looks into an operand while taking in a constraint, and how many subterms it then narrows.
const OPERAND_DEPTH: u32 = 2;
const NARROWINGS_PER_CONSTRAINT: usize = 48;

#[derive(Default)]
pub(super) struct Ranges {
    narrowed: FxHashMap<Term, Facts>,
    trail: Vec<(Term, Option<Facts>)>,
    /// The trail's length before each constraint that has been taken in.
    marks: Vec<usize>,
    pending: Vec<(Term, Facts)>,
    pub work: u64,
}

impl Ranges {
    /// The values that `term` can have under the constraints.
    pub(super) fn facts(&mut self, terms: &Terms, constraints: &[Term], term: Term) -> Facts {
        for &constraint in &constraints[self.marks.len()..] {
            self.take_in(terms, constraint);
        }
        self.estimate(terms, term, QUESTION_DEPTH)
    }

    pub(super) fn depth(&self) -> usize {
        self.marks.len()
    }

    pub(super) fn truncate(&mut self, depth: usize) {
        let Some(&mark) = self.marks.get(depth) else { return };
        for (term, old) in self.trail.drain(mark..).rev() {
            match old {
                Some(facts) => self.narrowed.insert(term, facts),
                None => self.narrowed.remove(&term),
            };
        }
        self.marks.truncate(depth);
    }

    fn take_in(&mut self, terms: &Terms, constraint: Term) {
        self.marks.push(self.trail.len());
        self.pending.clear();
        self.pending.push((constraint, Facts::constant(1, 1)));
        for _ in 0..NARROWINGS_PER_CONSTRAINT {
            let Some((term, facts)) = self.pending.pop() else { break };
            let Some(facts) = self.narrow(terms, term, &facts) else { continue };
            if let (Some(opposite), Some(holds)) = (terms.find_opposite_order(term), facts.as_constant()) {
                self.narrow(terms, opposite, &Facts::constant(holds ^ 1, 1));
            }
            let operands = self.operands(terms, term, OPERAND_DEPTH);
            let narrowed = facts::backward(terms.operation(term), &facts, |operand| operands.get(operand));
            self.pending.extend(narrowed.into_iter().flatten());
            self.work += facts::backward_work(terms.node(term)) as u64;
        }
    }

    /// The term's new facts, if they are news.
    fn narrow(&mut self, terms: &Terms, term: Term, facts: &Facts) -> Option<Facts> {
        let known = self.known(terms, term);
        let narrowed = known.meet(facts);
        // The facts are empty only if the path is not satisfiable, and then it does no harm to know less.
        if narrowed == *known || narrowed.is_empty() {
            return None;
        }
        self.trail.push((term, self.narrowed.insert(term, narrowed)));
        Some(narrowed)
    }

    fn known<'a>(&'a self, terms: &'a Terms, term: Term) -> &'a Facts {
        self.narrowed.get(&term).unwrap_or(terms.facts(term))
    }

    fn estimate(&mut self, terms: &Terms, term: Term, depth: u32) -> Facts {
        let known = *self.known(terms, term);
        if depth == 0 || known.as_constant().is_some() || terms.as_symbol(term).is_some() {
            return known;
        }
        let operands = self.operands(terms, term, depth - 1);
        self.work += 1;
        if operands.0.iter().flatten().all(|(operand, facts)| facts == terms.facts(*operand)) {
            return known;
        }
        let facts = known.meet(&facts::forward(terms.operation(term), |operand| operands.get(operand)));
        if facts.is_empty() { known } else { facts }
    }

    fn operands(&mut self, terms: &Terms, term: Term, depth: u32) -> Operands {
        let mut operands = Operands([None; 3]);
        for (slot, operand) in operands.0.iter_mut().zip(terms.node(term).children()) {
            *slot = Some((operand, self.estimate(terms, operand, depth)));
        }
        operands
    }
}

/// The facts about one node's operands.
struct Operands([Option<(Term, Facts)>; 3]);

impl Operands {
    fn get(&self, operand: Term) -> &Facts {
        let found = self.0.iter().flatten().find(|(term, _)| *term == operand);
        &found.expect("rules ask only about operands").1
    }
}
