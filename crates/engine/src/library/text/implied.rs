//! What follows from having read a string so far, seen from the shape of its terms alone.
//!
//! Strings are made by conditional writes: a byte is `is_there ? letter : 0`, and the next one is initialised
//! if `is_there`. Undoing that here spares the solver a question about every character.

use pathfold_smt::{Node, Term};
use rustc_hash::FxHashSet;

use crate::machine::Machine;
use crate::value::Word;

/// How far into a term it looks, which also bounds the recursion.
const DEEPEST: u8 = 12;

#[derive(Default)]
pub(super) struct Implied {
    truths: FxHashSet<Term>,
    /// Those of them that are about a count. After `text[n] = 0`, each letter shows that `n` is not its index.
    about_counts: Option<Word>,
}

impl Implied {
    pub(super) fn learn(&mut self, condition: Word) {
        if let Word::Symbolic { term, .. } = condition {
            self.truths.insert(term);
        }
    }

    /// If `c ? x : 0` is not zero, then `c` holds and `x` is not zero.
    pub(super) fn learn_nonzero(&mut self, machine: &Machine, mut code: Word) {
        while let Some((condition, then, otherwise)) = sides(machine, code) {
            let (holds, rest) = match (then.known(), otherwise.known()) {
                (_, Some(0)) => (condition, then),
                (Some(0), _) => (machine.not(condition), otherwise),
                _ => return,
            };
            self.learn(holds);
            if is_about_count(machine, holds) {
                self.about_counts = Some(machine.and(self.about_counts.unwrap_or(Word::TRUE), holds));
            }
            code = rest;
        }
    }

    fn holds(&self, condition: Word) -> bool {
        matches!(condition, Word::Symbolic { term, .. } if self.truths.contains(&term))
    }

    /// What a word comes to, given all this.
    pub(super) fn settled(&self, machine: &Machine, word: Word) -> Word {
        if self.truths.is_empty() { word } else { self.settled_within(machine, word, DEEPEST) }
    }

    /// Follows only one side of each choice, so the work is linear in the depth.
    fn settled_within(&self, machine: &Machine, word: Word, depth: u8) -> Word {
        let Some((condition, then, otherwise)) = sides(machine, word).filter(|_| depth > 0) else {
            return word;
        };
        let settle = |side| self.settled_within(machine, side, depth - 1);
        match () {
            _ if self.holds(condition) => settle(then),
            _ if self.holds(machine.not(condition)) => settle(otherwise),
            _ if sides(machine, otherwise).is_some() => machine.ite(condition, then, settle(otherwise)),
            _ => machine.ite(condition, settle(then), otherwise),
        }
    }

    /// Whether none of the bits in a mask of uninitialised ones is set.
    pub(super) fn is_initialised(&self, machine: &Machine, unset: Word) -> Word {
        let is_set = machine.is(self.settled(machine, unset), 0);
        if self.holds(is_set) { Word::TRUE } else { is_set }
    }

    /// A condition that holds wherever the mask has a bit set, and mentions only counts if it can.
    pub(super) fn suspects(&self, machine: &Machine, unset: Word) -> Word {
        let mut unset = self.settled(machine, unset);
        while let Some((condition, Word::Known { bits: 0, .. }, rest)) = sides(machine, unset)
            && !is_about_count(machine, condition)
        {
            unset = rest;
        }
        machine.and(self.about_counts.unwrap_or(Word::TRUE), machine.not(machine.is(unset, 0)))
    }
}

/// Whether it depends on one input only, which is no character.
fn is_about_count(machine: &Machine, condition: Word) -> bool {
    let term = machine.term(condition);
    machine.terms.borrow().only_symbol(term).is_some_and(|symbol| symbol.width > 8)
}

/// The parts of `c ? a : b`.
fn sides(machine: &Machine, word: Word) -> Option<(Word, Word, Word)> {
    let Word::Symbolic { term, .. } = word else { return None };
    let terms = machine.terms.borrow();
    let Node::Ite(condition, then, otherwise) = terms.node(term) else { return None };
    Some((Word::of(&terms, condition), Word::of(&terms, then), Word::of(&terms, otherwise)))
}
