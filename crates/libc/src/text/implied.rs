//! What follows from having read a string so far, seen from the shape of its terms alone.
//!
//! Strings are made by conditional writes: a byte is `is_there ? letter : 0`, and the next one is initialised
//! if `is_there`. Undoing that here spares the solver a question about every character.

use pathfold_smt::{Node, Term};
use pathfold_state::Word;
use rustc_hash::FxHashSet;

use crate::Call;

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
    pub(super) fn learn_nonzero(&mut self, call: &Call, mut code: Word) {
        while let Some((condition, then, otherwise)) = sides(call, code) {
            let (holds, rest) = match (then.known(), otherwise.known()) {
                (_, Some(0)) => (condition, then),
                (Some(0), _) => (call.not(condition), otherwise),
                _ => return,
            };
            self.learn(holds);
            if is_about_count(call, holds) {
                self.about_counts = Some(call.and(self.about_counts.unwrap_or(Word::TRUE), holds));
            }
            code = rest;
        }
    }

    fn holds(&self, condition: Word) -> bool {
        matches!(condition, Word::Symbolic { term, .. } if self.truths.contains(&term))
    }

    /// What a word comes to, given all this.
    pub(super) fn settled(&self, call: &Call, word: Word) -> Word {
        if self.truths.is_empty() { word } else { self.settled_within(call, word, DEEPEST) }
    }

    /// Follows only one side of each choice, so the work is linear in the depth.
    fn settled_within(&self, call: &Call, word: Word, depth: u8) -> Word {
        let Some((condition, then, otherwise)) = sides(call, word).filter(|_| depth > 0) else {
            return word;
        };
        let settle = |side| self.settled_within(call, side, depth - 1);
        match () {
            _ if self.holds(condition) => settle(then),
            _ if self.holds(call.not(condition)) => settle(otherwise),
            _ if sides(call, otherwise).is_some() => call.ite(condition, then, settle(otherwise)),
            _ => call.ite(condition, settle(then), otherwise),
        }
    }

    /// Whether none of the bits in a mask of uninitialised ones is set.
    pub(super) fn is_initialised(&self, call: &Call, unset: Word) -> Word {
        let is_set = call.is(self.settled(call, unset), 0);
        if self.holds(is_set) { Word::TRUE } else { is_set }
    }

    /// A condition that holds wherever the mask has a bit set, and mentions only counts if it can.
    pub(super) fn suspects(&self, call: &Call, unset: Word) -> Word {
        let mut unset = self.settled(call, unset);
        while let Some((condition, Word::Known { bits: 0, .. }, rest)) = sides(call, unset)
            && !is_about_count(call, condition)
        {
            unset = rest;
        }
        call.and(self.about_counts.unwrap_or(Word::TRUE), call.not(call.is(unset, 0)))
    }
}

/// Whether it depends on one input only, which is no character.
fn is_about_count(call: &Call, condition: Word) -> bool {
    let term = call.term(condition);
    call.terms().only_symbol(term).is_some_and(|symbol| symbol.width > 8)
}

/// The parts of `c ? a : b`.
fn sides(call: &Call, word: Word) -> Option<(Word, Word, Word)> {
    let Word::Symbolic { term, .. } = word else { return None };
    let terms = call.terms();
    let Node::Ite(condition, then, otherwise) = terms.node(term) else { return None };
    Some((Word::of(&terms, condition), Word::of(&terms, then), Word::of(&terms, otherwise)))
}
