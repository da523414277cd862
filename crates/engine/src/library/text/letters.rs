//! Strings whose characters and length may depend on inputs, and storing them.

use super::{Scan, UNLIMITED};
use crate::machine::{Machine, Step};
use crate::memory::{Access, Area};
use crate::state::ObjectId;
use crate::value::{Value, Word};

#[derive(Clone, Copy, Debug)]
pub(crate) struct Letter {
    /// Whether the string is long enough to have it. If not, its code means nothing.
    pub(crate) is_there: Word,
    pub(crate) code: Word,
}

impl Letter {
    pub(crate) const NONE: Self = Self { is_there: Word::FALSE, code: Word::Known { bits: 0, width: 8 } };

    pub(crate) fn certain(code: Word) -> Self {
        Self { is_there: Word::TRUE, code }
    }
}

/// A string without its terminator. A letter is there only if all before it are.
#[derive(Clone, Debug, Default)]
pub(crate) struct Letters(pub(crate) Vec<Letter>);

impl Letters {
    pub(crate) fn of_bytes(bytes: &[u8]) -> Self {
        Self(bytes.iter().map(|&byte| Letter::certain(Word::new(byte.into(), 8))).collect())
    }

    pub(crate) fn get(&self, index: usize) -> Letter {
        self.0.get(index).copied().unwrap_or(Letter::NONE)
    }

    pub(crate) fn length(&self, machine: &Machine) -> Word {
        let longest = Word::size(self.0.len() as u64);
        let doubtful = self.0.iter().enumerate().rev().take_while(|(_, it)| it.is_there != Word::TRUE);
        doubtful.fold(longest, |rest, (index, it)| machine.ite(it.is_there, rest, Word::size(index as u64)))
    }

    /// The codes, if nothing depends on inputs.
    pub(crate) fn known(&self) -> Option<Vec<u32>> {
        let code = |letter: &Letter| letter.code.known().filter(|_| letter.is_there == Word::TRUE);
        self.0.iter().map(|letter| code(letter).map(|code| code as u32)).collect()
    }

    /// Whether one of the letters passes a test.
    pub(crate) fn any(&self, machine: &Machine, test: impl Fn(Word) -> Word) -> Word {
        self.0.iter().fold(Word::FALSE, |any, it| machine.or(any, machine.and(it.is_there, test(it.code))))
    }

    /// The letters as words for a [`crate::inputs::Text`], which [`Self::from_values`] reads back.
    pub(crate) fn words(&self) -> impl Iterator<Item = Word> {
        self.0.iter().flat_map(|letter| [letter.is_there, letter.code])
    }

    pub(crate) fn from_values(values: &[u64]) -> impl Iterator<Item = u32> {
        values.chunks(2).take_while(|pair| pair[0] == 1).map(|pair| pair[1] as u32)
    }
}

impl Machine<'_> {
    /// The string at an address, which must be initialised and terminated.
    pub(crate) fn string(&mut self, address: Value, unit: u8) -> Step<Letters> {
        self.string_within(address, unit, UNLIMITED)
    }

    /// At most `limit` of its characters, after which it needs no terminator.
    pub(crate) fn string_within(&mut self, address: Value, unit: u8, limit: Word) -> Step<Letters> {
        self.string_while(address, unit, limit, |_, _| Word::TRUE)
    }

    /// Those of them before the first that fails a test.
    pub(crate) fn string_while(
        &mut self,
        address: Value,
        unit: u8,
        limit: Word,
        test: impl FnMut(&Self, Word) -> Word,
    ) -> Step<Letters> {
        let scan = Scan::strings(self, &[address], unit, self.not(self.is(limit, 0)))?;
        scan.letters(self, limit, test)
    }

    /// `count` characters, which may be zeros.
    pub(crate) fn characters(&mut self, address: Value, unit: u8, count: Word) -> Step<Letters> {
        self.access(address, self.bytes_of(count, unit), Access::Read)?;
        let scan = Scan::blocks(self, &[address], unit, self.not(self.is(count, 0)))?;
        scan.letters(self, count, |_, _| Word::TRUE)
    }

    /// The characters of a narrow string that does not depend on inputs.
    pub(crate) fn constant_string(&mut self, address: Value) -> Step<Option<String>> {
        let bytes = self.string(address, 1)?.known().map(|codes| codes.into_iter().map(|code| code as u8));
        Ok(bytes.map(|bytes| String::from_utf8_lossy(&bytes.collect::<Vec<_>>()).into_owned()))
    }

    /// The size of so many characters. One that would wrap around is just too large for any object.
    pub(crate) fn bytes_of(&self, count: Word, unit: u8) -> Word {
        const HUGE: Word = Word::size(1 << 60);
        let count = if unit == 1 { count } else { self.ite(self.below(count, HUGE), count, HUGE) };
        self.mul(count, Word::size(unit.into()))
    }

    /// Writes letters and a terminator, on the inputs that meet `guard`.
    pub(crate) fn store_string(&mut self, guard: Word, address: Value, unit: u8, text: &Letters) -> Step {
        let size = self.bytes_of(self.add(text.length(self), Word::size(1)), unit);
        let Some(area) = self.access_if(guard, address, size, Access::Write)? else { return Ok(()) };
        let mut is_reached = guard;
        for index in 0..self.most_bytes(&area, size).div_ceil(unit.into()).min(text.0.len() as u64 + 1) {
            let Letter { is_there, code } = text.get(index as usize);
            let code = self.ite(is_there, code, Word::new(0, code.width()));
            self.write_character(is_reached, &area, unit, index, code)?;
            is_reached = self.and(guard, is_there);
        }
        Ok(())
    }

    /// The same without the terminator.
    pub(crate) fn store_letters(&mut self, guard: Word, address: Value, unit: u8, text: &Letters) -> Step {
        let size = self.bytes_of(text.length(self), unit);
        let writes = self.and(guard, text.get(0).is_there);
        let Some(area) = self.access_if(writes, address, size, Access::Write)? else { return Ok(()) };
        for (index, letter) in (0..self.most_bytes(&area, size).div_ceil(unit.into())).zip(&text.0) {
            self.write_character(self.and(guard, letter.is_there), &area, unit, index, letter.code)?;
        }
        Ok(())
    }

    /// Writes strings one after the other, as far as they fit in `room` characters with a terminator. Gives
    /// their whole length.
    pub(crate) fn store_truncated(
        &mut self,
        address: Value,
        unit: u8,
        room: Word,
        pieces: &[Letters],
    ) -> Step<Word> {
        let length = pieces.iter().fold(Word::size(0), |sum, piece| self.add(sum, piece.length(self)));
        let (writes, most) = (self.not(self.is(room, 0)), self.sub(room, Word::size(1)));
        let fits =
            |machine: &Self, index| if room == UNLIMITED { Word::TRUE } else { machine.below(index, most) };
        let kept = self.ite(fits(self, length), length, most);
        let size = self.bytes_of(self.add(kept, Word::size(1)), unit);
        let Some(area) = self.access_if(writes, address, size, Access::Write)? else { return Ok(length) };
        let at = |machine: &Self, index| Area {
            offset: machine.add(area.offset, machine.mul(index, Word::size(unit.into()))),
            ..area
        };
        let (mut start, capacity) = (Word::size(0), self.most_bytes(&area, size));
        for piece in pieces {
            for (index, letter) in (0..capacity.saturating_sub(self.range(start).0)).zip(&piece.0) {
                let is_kept = self.and(letter.is_there, fits(self, self.add(start, Word::size(index))));
                self.write_character(self.and(writes, is_kept), &at(self, start), unit, index, letter.code)?;
            }
            start = self.add(start, piece.length(self));
        }
        self.write_character(writes, &at(self, kept), unit, 0, Word::new(0, 8))?;
        Ok(length)
    }

    /// Puts a string in a new object that is zeroed and just large enough.
    pub(crate) fn initialise_string(&mut self, object: ObjectId, unit: u8, text: &Letters) {
        for (letter, offset) in text.0.iter().zip((0..).step_by(unit.into())) {
            let code = self.ite(letter.is_there, letter.code, Word::new(0, letter.code.width()));
            self.write_at(object, offset, unit, self.resize(code, 8 * unit, false).into());
        }
    }

    fn write_character(&mut self, guard: Word, area: &Area, unit: u8, index: u64, code: Word) -> Step {
        self.ledger.extra_work += u64::from(index % 8 == 7);
        let (place, code) = (area.part(self, index * u64::from(unit)), self.resize(code, 8 * unit, false));
        self.write_if(guard, &place, unit, code.into())
    }

    /// A pointer that many characters further on.
    pub(crate) fn past(&self, address: Value, count: Word, unit: u8) -> Value {
        self.advanced(address, self.mul(count, Word::size(unit.into())))
    }
}
