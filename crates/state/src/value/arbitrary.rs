//! Reading arbitrary contents. Each place that is read gets a symbol, and keeps it.
//!
//! Offsets that are written differently get different symbols even where they are equal. That admits more runs than
//! there are, which a proof may do, and needs no theory of arrays.

use pathfold_smt::{Symbol, Term};

use crate::{Arbitrary, Shadowed, Values, Word};

/// Above those of any path's inputs.
const FIRST_SYMBOL: u32 = 1 << 30;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Sample {
    source: Term,
    offset: Word,
    is_mask: bool,
}

impl Values<'_> {
    pub fn sample(&self, Arbitrary { source, may_be_unset }: Arbitrary, offset: Word, width: u8) -> Shadowed {
        let symbol = |is_mask| {
            let (number, _) = self.samples.borrow_mut().insert_full(Sample { source, offset, is_mask });
            let term = self.terms_mut().symbol(Symbol { index: FIRST_SYMBOL + number as u32, width });
            Word::Symbolic { term, width }
        };
        Shadowed { bits: symbol(false), unset: if may_be_unset { symbol(true) } else { Word::new(0, width) } }
    }

    /// The offsets at which some contents have been read on any path, the latest first.
    pub fn sampled_offsets(&self, source: Term, most: usize) -> Vec<Word> {
        let samples = self.samples.borrow();
        samples
            .iter()
            .rev()
            .filter(|it| it.source == source && !it.is_mask)
            .map(|it| it.offset)
            .take(most)
            .collect()
    }

    /// Whether a term had its value when the path had made so many symbols.
    pub fn predates(&self, term: Term, symbols: u32) -> bool {
        let mut pending = vec![term];
        while let Some(term) = pending.pop() {
            let own = self.terms().symbols(term);
            for symbol in own.into_iter().filter(|symbol| symbol.index >= symbols) {
                let Some(number) = symbol.index.checked_sub(FIRST_SYMBOL) else { return false };
                let Sample { source, offset, .. } = self.samples.borrow()[number as usize];
                pending.extend([source, self.term(offset)]);
            }
        }
        true
    }
}
