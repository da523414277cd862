//! Forking on where strings start and end, for runs in which conditional text is too hard for the solver.
//!
//! Normally a string of unknown length is one path. That is exact and keeps the tree like the source, but
//! indexing by such a length makes large queries. With one path for each length they are trivial.

use pathfold_exec::{Area, ForkLabels, Step};
use pathfold_state::Word;

use super::{Letter, Letters};
use crate::Call;

/// A string that may start at more places than this is left as it is.
const MOST_STARTS: u64 = 1024;

impl Call<'_, '_> {
    pub(super) fn split_by_length(&mut self, letters: Letters) -> Step<Letters> {
        if letters.0.iter().all(|letter| letter.is_there == Word::TRUE) || !self.splits_text() {
            return Ok(letters);
        }
        let reached = || letters.0.iter().map(|letter| letter.is_there);
        let ends = std::iter::once(Word::TRUE).chain(reached()).zip(reached().chain([Word::FALSE]));
        let conditions: Vec<_> = ends.map(|(last, next)| self.and(last, self.not(next))).collect();
        let length = self.branch_on_number("length", 0, &conditions)?;
        Ok(Letters(letters.0[..length as usize].iter().map(|letter| Letter::certain(letter.code)).collect()))
    }

    pub(super) fn split_by_start(&mut self, area: Area) -> Step<Area> {
        let (least, most) = self.range(area.offset);
        if area.offset.known().is_some() || most - least >= MOST_STARTS || !self.splits_text() {
            return Ok(area);
        }
        let conditions: Vec<_> = (least..=most).map(|start| self.is(area.offset, start)).collect();
        let offset = Word::size(self.branch_on_number("start", least, &conditions)?);
        Ok(Area { pointer: self.with_offset(area.pointer, offset), offset, ..area })
    }

    fn branch_on_number(&mut self, what: &str, first: u64, conditions: &[Word]) -> Step<u64> {
        let sides = || (first..).take(conditions.len()).map(|number| format!("{what} {number}")).collect();
        let side = self.branch(conditions, |call| ForkLabels { question: call.excerpt(), sides: sides() })?;
        Ok(first + side as u64)
    }
}
