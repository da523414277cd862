//! Strings whose characters and length may depend on inputs, and storing them.

use pathfold_exec::{Access, Area, Step};
use pathfold_state::{ObjectId, Value, Word};

use super::{Scan, UNLIMITED};
use crate::Call;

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

    pub(crate) fn length(&self, call: &Call) -> Word {
        let longest = Word::size(self.0.len() as u64);
        let doubtful = self.0.iter().enumerate().rev().take_while(|(_, it)| it.is_there != Word::TRUE);
        doubtful.fold(longest, |rest, (index, it)| call.ite(it.is_there, rest, Word::size(index as u64)))
    }

    /// The first `most` letters of strings that follow each other, with codes of one width.
    fn joined(call: &mut Call, pieces: &[Self], width: u8, most: usize) -> Self {
        let (mut whole, mut start) = (Self::default(), Word::size(0));
        for piece in pieces {
            let letters = piece.0.iter().filter(|letter| letter.is_there != Word::FALSE);
            let piece =
                Self(letters.map(|it| Letter { code: call.resize(it.code, width, false), ..*it }).collect());
            let end = call.add(start, piece.length(call));
            if whole.0.last().is_none_or(|last| last.is_there == Word::TRUE) {
                whole.0.extend(piece.0);
            } else if !piece.0.is_empty() {
                whole.append_at_unknown_place(call, &piece, start, end, most);
            }
            start = end;
        }
        whole.0.truncate(most);
        whole
    }

    fn append_at_unknown_place(
        &mut self,
        call: &mut Call,
        piece: &Self,
        start: Word,
        end: Word,
        most: usize,
    ) {
        let first = self.certain_length();
        let certain = first + piece.certain_length();
        let mut codes: Vec<_> = piece.0.iter().map(|letter| letter.code).collect();
        codes.resize((self.0.len() + piece.0.len()).min(most).saturating_sub(first), codes[0]);
        let distance = call.sub(start, Word::size(first as u64));
        for (code, index) in shifted(call, codes, distance, usize::checked_sub).into_iter().zip(first..) {
            let is_there = call.or(Word::truth(index < certain), call.below(Word::size(index as u64), end));
            match self.0.get_mut(index) {
                Some(old) => *old = Letter { is_there, code: call.ite(old.is_there, old.code, code) },
                None => self.0.push(Letter { is_there, code }),
            }
        }
    }

    fn certain_length(&self) -> usize {
        self.0.iter().take_while(|letter| letter.is_there == Word::TRUE).count()
    }

    /// The codes, if nothing depends on inputs.
    pub(crate) fn known(&self) -> Option<Vec<u32>> {
        let code = |letter: &Letter| letter.code.known().filter(|_| letter.is_there == Word::TRUE);
        self.0.iter().map(|letter| code(letter).map(|code| code as u32)).collect()
    }

    /// Whether one of the letters passes a test.
    pub(crate) fn any(&self, call: &Call, test: impl Fn(Word) -> Word) -> Word {
        self.0.iter().fold(Word::FALSE, |any, it| call.or(any, call.and(it.is_there, test(it.code))))
    }

    /// The letters as words for a [`Text`], which [`Self::from_values`] reads back.
    pub(crate) fn words(&self) -> impl Iterator<Item = Word> {
        self.0.iter().flat_map(|letter| [letter.is_there, letter.code])
    }

    pub(crate) fn from_values(values: &[u64]) -> impl Iterator<Item = u32> {
        values.chunks(2).take_while(|pair| pair[0] == 1).map(|pair| pair[1] as u32)
    }
}

/// Moves codes by a distance that is less than their number, with one stage for each of its bits. `source` says
/// from where a step fills an index. What would come from outside means nothing.
pub(super) fn shifted(
    call: &mut Call,
    mut codes: Vec<Word>,
    distance: Word,
    source: fn(usize, usize) -> Option<usize>,
) -> Vec<Word> {
    let most = call.range(distance).1.min(codes.len() as u64);
    for bit in 0..most.checked_ilog2().map_or(0, |highest| highest as u8 + 1) {
        let moves = call.extract(distance, bit, 1);
        let stage = |(index, &code): (usize, &Word)| {
            let moved = source(index, 1 << bit).and_then(|from| codes.get(from).copied());
            call.ite(moves, moved.unwrap_or(code), code)
        };
        codes = codes.iter().enumerate().map(stage).collect();
        call.spend(codes.len() as u64);
    }
    codes
}

impl Call<'_, '_> {
    /// The string at an address, which must be initialised and terminated.
    pub(crate) fn string(&mut self, address: Value, unit: u8) -> Step<Letters> {
        self.string_within(address, unit, UNLIMITED)
    }

    /// The same for output that the program can't see. An input string is then not cut at its bound.
    pub(crate) fn string_to_print(&mut self, address: Value) -> Step<Letters> {
        if self.is_paired() {
            return self.string(address, 1);
        } else if self.is_proof() && self.loose_length(address)?.is_some() {
            return Ok(Letters::default());
        }
        let Some((object, length)) = self.untouched_string(address)? else { return self.string(address, 1) };
        let made = self.header(object).frontier.as_ref().map_or(0, |frontier| frontier.made);
        // The future does not depend on the characters, so they do not count as read.
        let letter = |index| {
            let (value, part) = self.peek(object).peek(index).source();
            let code = self.as_number(value, 8).filter(|_| part == 0).map_or(Word::new(0, 8), |it| it.bits);
            Letter { is_there: self.below(Word::size(index), length), code }
        };
        Ok(Letters((0..made).map(letter).collect()))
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
        test: impl FnMut(&Call, Word) -> Word,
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
        let capacity = self.most_bytes(&area, size).div_ceil(unit.into());
        self.write_string(guard, &area, unit, text, capacity)
    }

    /// The checks have shown that the string takes no more than `capacity` characters with its terminator.
    fn write_string(&mut self, guard: Word, area: &Area, unit: u8, text: &Letters, capacity: u64) -> Step {
        let mut is_reached = guard;
        for index in 0..capacity.min(text.0.len() as u64 + 1) {
            let is_last = index + 1 == capacity && !area.may_overflow;
            let Letter { is_there, code } = if is_last { Letter::NONE } else { text.get(index as usize) };
            let code = self.ite(is_there, self.resize(code, 8 * unit, false), Word::new(0, 8 * unit));
            self.write_character(is_reached, area, unit, index, code)?;
            is_reached = self.and(guard, is_there);
        }
        Ok(())
    }

    /// Writes letters without a terminator.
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
        let fits = |call: &Self, index| if room == UNLIMITED { Word::TRUE } else { call.below(index, most) };
        let kept = self.ite(fits(self, length), length, most);
        let size = self.bytes_of(self.add(kept, Word::size(1)), unit);
        let Some(area) = self.access_if(writes, address, size, Access::Write)? else { return Ok(length) };
        let capacity = self.most_bytes(&area, size).div_ceil(unit.into());
        let mut text = Letters::joined(self, pieces, 8 * unit, capacity.try_into().unwrap_or(usize::MAX));
        for (letter, index) in text.0.iter_mut().zip(0..) {
            letter.is_there = self.and(letter.is_there, fits(self, Word::size(index)));
        }
        self.write_string(writes, &area, unit, &text, capacity)?;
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
        self.spend(u64::from(index % 8 == 7));
        let (place, code) = (area.part(self, index * u64::from(unit)), self.resize(code, 8 * unit, false));
        self.write_if(guard, &place, unit, code.into())
    }

    /// A pointer that many characters further on.
    pub(crate) fn past(&self, address: Value, count: Word, unit: u8) -> Value {
        self.advanced(address, self.mul(count, Word::size(unit.into())))
    }
}
