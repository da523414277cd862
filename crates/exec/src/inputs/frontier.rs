//! The far end of an input object: what a run has not made of it, and what the caller may not have given.
//!
//! An array or a string has its true size, which no bound limits. Only its first elements are made, so a run is
//! cut just where it looks at the others.

use pathfold_state::{Happening, ObjectId, Pointer, Rest, Word};
use pathfold_wire::{Cut, CutReason, Kind, Size};

use crate::{Access, Loss, Machine, Path, Step};

/// The most elements of one input that a witness lists. Linux allows as many bytes in an argument.
pub const LARGEST_SHOWN: u64 = 1 << 17;

impl Machine<'_, '_> {
    /// Whether an access touches what was not made.
    pub fn is_unmade(&mut self, object: ObjectId, offset: Word, length: Word) -> Word {
        let Some(frontier) = self.state.header(object).frontier.clone() else { return Word::FALSE };
        let is_made = self.fits(offset, length, Word::size(0), Word::size(frontier.made));
        self.and(self.not(is_made), self.below(Word::size(frontier.reach), frontier.ends))
    }

    /// Cuts the inputs on which an access, as [`Self::is_unmade`] says, touches what was not made.
    pub fn keep_to_made(&mut self, object: ObjectId, is_unmade: Word) -> Step {
        let Some(frontier) = self.state.header(object).frontier.clone() else { return Ok(()) };
        if !self.may(is_unmade)? {
            return Ok(());
        }
        self.host.exceed(self.path, &frontier, is_unmade)?;
        self.cut_at_bound(frontier.size, frontier.most, is_unmade)
    }

    /// Whether an access touches what the caller may not have given.
    pub fn is_guessed(&mut self, object: ObjectId, offset: Word, length: Word) -> Word {
        let header = self.state.header(object);
        let certain = header.frontier.as_ref().filter(|_| header.is_elastic).map(|frontier| frontier.certain);
        certain.map_or(Word::FALSE, |certain| self.not(self.fits(offset, length, Word::size(0), certain)))
    }

    /// Notes a cut if on some input an access does, as [`Self::is_guessed`] says.
    pub fn own_up_to_guess(&mut self, object: ObjectId, is_guessed: Word) -> Step {
        if self.may(is_guessed)? {
            self.lose(Loss::Certainty, CutReason::Extent, &self.about_extent(object))?;
        }
        Ok(())
    }

    /// An access to an object whose size only the caller knows. It goes on as if that were enough.
    pub(crate) fn check_guessed_extent(
        &mut self,
        guard: Word,
        pointer: Pointer,
        length: Word,
        how: Access,
    ) -> Step {
        let (object, offset) = (pointer.object, self.offset_of(pointer));
        let is_before = self.below(Word::size(i64::MAX as u64), offset);
        self.check(Kind::OutOfBounds, self.and(guard, is_before), |path, example| {
            let stride = path.object_type(object).and_then(|ty| path.program.types.size(ty)).unwrap_or(1);
            let (name, index) =
                (path.object_name(object), example.signed(path, offset).div_euclid(stride.max(1) as i64));
            let verb = if how == Access::Read { "reads" } else { "writes" };
            format!("{verb} {name}[{index}], which lies before the start of {name}")
        })?;
        let size = self.state.header(object).size;
        let leaves =
            |path: &Path, size| path.and(guard, path.not(path.fits(offset, length, Word::size(0), size)));
        let is_guessed = self.is_guessed(object, offset, length);
        self.own_up_to_guess(object, self.and(guard, is_guessed))?;
        let is_unmade = self.is_unmade(object, offset, length);
        self.keep_to_made(object, self.and(guard, is_unmade))?;
        if self.may(leaves(self, size))? {
            self.cut_inputs(leaves(self, size), CutReason::Extent, &self.about_extent(object))?;
        }
        Ok(())
    }

    fn about_extent(&self, object: ObjectId) -> String {
        format!(
            "nothing says how many elements {} has, so this may be out of bounds",
            self.object_name(object)
        )
    }
}

impl Path<'_> {
    fn rests(&self) -> impl Iterator<Item = (Word, &Rest)> {
        self.state.journal().iter().filter_map(|entry| match &entry.what {
            Happening::Rest(rest) => Some((entry.guard, &**rest)),
            _ => None,
        })
    }

    /// Whether every input of the path is small enough for a witness.
    pub fn is_showable(&self) -> Word {
        self.rests().fold(Word::TRUE, |all, (guard, rest)| {
            let is_small = self.at_most(
                rest.room.filter(|it| it.known().is_none()).unwrap_or(rest.count),
                Word::size(self.largest_shown(rest)),
            );
            self.and(all, self.or(self.not(guard), is_small))
        })
    }

    fn largest_shown(&self, rest: &Rest) -> u64 {
        let stride = rest.element.and_then(|element| self.program.types.size(element)).unwrap_or(1);
        (LARGEST_SHOWN / stride.max(1)).max(rest.made)
    }

    /// A fault that only such an input reaches is not shown, and so is no finding.
    pub fn cut_huge_input(&mut self, kind: Kind) -> Cut {
        let bounds: Vec<_> =
            self.rests().map(|(_, rest)| (rest.element.is_some(), self.largest_shown(rest))).collect();
        for (is_array, most) in bounds {
            self.ledger.cover(if is_array { Size::Elements } else { Size::Characters }, most);
        }
        let message = format!(
            "an input of more than {} KiB may meet a fault of the kind {kind} here",
            LARGEST_SHOWN >> 10
        );
        self.cut_here(CutReason::InputBound, message)
    }
}
