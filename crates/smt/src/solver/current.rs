//! The model that goes with the path. It settles one side of every branch.

use crate::model::{Memo, Model};
use crate::term::{Symbol, Term, TermMap, Terms};

/// Satisfies every constraint except those marked as broken. Backtracking restores it, so the side of a
/// branch that it satisfied at the fork is satisfied again.
#[derive(Default)]
pub(super) struct CurrentModel {
    model: Model,
    memo: CountingMemo,
    pending: Vec<Term>,
    levels: Vec<Level>,
    broken_count: usize,
    trail: Vec<Undo>,
}

/// One for each constraint.
struct Level {
    trail_length: usize,
    is_broken: bool,
}

enum Undo {
    Value(Symbol, u64),
    Mended(usize),
}

#[derive(Default)]
struct CountingMemo {
    values: TermMap<u64>,
    computed: u64,
}

impl CurrentModel {
    pub(super) fn model(&self) -> &Model {
        &self.model
    }

    pub(super) fn satisfies(&mut self, terms: &Terms, condition: Term) -> bool {
        self.model.evaluate_with(terms, condition, &mut self.memo, &mut self.pending) == 1
    }

    pub(super) fn is_whole(&self) -> bool {
        self.broken_count == 0
    }

    pub(super) fn is_broken(&self, position: usize) -> bool {
        self.levels[position].is_broken
    }

    pub(super) fn work(&self) -> u64 {
        self.memo.computed / 3
    }

    /// Drops the values computed so far.
    pub(super) fn forget(&mut self) {
        self.memo.values.clear();
    }

    /// Notes a new constraint.
    pub(super) fn push(&mut self, is_broken: bool) {
        self.levels.push(Level { trail_length: self.trail.len(), is_broken });
        self.broken_count += usize::from(is_broken);
    }

    /// Takes over values that satisfy the constraints at `positions`, the only ones to mention those symbols.
    pub(super) fn adopt(&mut self, values: &[(Symbol, u64)], positions: &[usize]) {
        for &(symbol, value) in values {
            let old = self.model.get(symbol);
            if old != value {
                self.trail.push(Undo::Value(symbol, old));
                self.set(symbol, value);
            }
        }
        for &position in positions {
            if std::mem::take(&mut self.levels[position].is_broken) {
                self.broken_count -= 1;
                self.trail.push(Undo::Mended(position));
            }
        }
    }

    pub(super) fn truncate(&mut self, depth: usize) {
        let Some(&Level { trail_length, .. }) = self.levels.get(depth) else { return };
        while self.trail.len() > trail_length {
            match self.trail.pop() {
                Some(Undo::Value(symbol, old)) => self.set(symbol, old),
                Some(Undo::Mended(position)) => {
                    self.levels[position].is_broken = true;
                    self.broken_count += 1;
                }
                None => {}
            }
        }
        self.broken_count -= self.levels.drain(depth..).filter(|level| level.is_broken).count();
    }

    fn set(&mut self, symbol: Symbol, value: u64) {
        self.model.set(symbol, value);
        self.forget();
    }
}

impl Memo for CountingMemo {
    #[inline]
    fn recall(&self, term: Term) -> Option<u64> {
        self.values.get(term)
    }

    #[inline]
    fn remember(&mut self, term: Term, value: u64) {
        self.computed += 1;
        self.values.insert(term, value);
    }
}
