//! The files of a path, which live in its memory.
//!
//! One that existed before the run starts as a length that is an input. Its bytes are made from its start on,
//! as far as calls need them.

use pathfold_exec::{Area, Step};
use pathfold_ir::IntKind;
use pathfold_state::{Ask, Happening, InputType, ObjectId, Pointer, Text, Value, Word};
use pathfold_wire::Size;

use super::wanted::{MOST_FILLED, MOST_MADE};
use crate::Call;
use crate::text::{Letter, Letters};

/// An object in the list of files.
#[derive(Clone, Copy)]
pub(crate) struct Contents(pub(super) ObjectId);

/// Its words, by their offsets. Before them come the link of the list and a pointer to its name.
#[derive(Clone, Copy)]
pub(super) enum Part {
    Presence = 16,
    Length = 24,
    /// Its length before the run, while some of those bytes are not made. Otherwise zero.
    OldLength = 32,
    /// How many of them are made, and by how many calls.
    Made = 40,
    Calls = 48,
    /// What is added to its end meanwhile waits apart, since the place where it belongs is not known.
    Added = 56,
    /// Whether it existed before the run, and has not been emptied since.
    IsInput = 64,
    NameLength = 72,
}

impl Contents {
    const BYTES: u64 = 80;
    /// Memory costs only what is written of it.
    const LARGEST: u64 = 1 << 48;
    const ADDED_BYTES: u64 = Self::LARGEST / 2;
    /// The most that ext4 allows.
    const LENGTH_BITS: u8 = 44;

    pub(super) fn new(call: &mut Call) -> Step<Self> {
        Ok(Self(call.new_object("the file", Self::LARGEST)?.object))
    }

    pub(super) fn get(self, call: &mut Call, part: Part) -> Word {
        call.stored_word(self.0, part as u64, 8)
    }

    pub(super) fn set(self, call: &mut Call, part: Part, word: Word) {
        call.write_at(self.0, part as u64, 8, word.into());
    }

    fn count(self, call: &mut Call, part: Part) -> u64 {
        self.get(call, part).known().unwrap_or_default()
    }

    pub(super) fn length(self, call: &mut Call) -> Word {
        self.get(call, Part::Length)
    }

    /// Makes it an input. A witness gives its first bytes, and its length if zeros follow them.
    pub(super) fn exist_already(self, call: &mut Call, name: &str) -> Step {
        call.note_input_file(self.0, name);
        self.set(call, Part::IsInput, Word::size(1));
        let name = format!("the length of {name}");
        let (ask, ty) = (Ask::new(&name, "file length"), InputType::Int(IntKind::UnsignedLong));
        let Some(given) = call.given_mut() else {
            let length = call.narrow_input(ask, ty, Self::LENGTH_BITS);
            self.set(call, Part::Length, length);
            self.set(call, Part::OldLength, length);
            return Ok(());
        };
        let letters = Letters::of_bytes(given.unread(Some(self.0)).make_contiguous());
        let stated = given.is_next(&name).then(|| call.narrow_input(ask, ty, Self::LENGTH_BITS));
        let length = stated.and_then(Word::known).unwrap_or(0).max(letters.0.len() as u64);
        self.set(call, Part::Length, Word::size(length));
        call.store_letters(Word::TRUE, self.address(call, Word::size(0)), 1, &letters)
    }

    /// Whether it existed before the run, and has bytes that no call has needed yet.
    fn is_open_ended(self, call: &mut Call) -> bool {
        self.get(call, Part::OldLength) != Word::size(0)
    }

    /// Makes the bytes that a call may touch, or else bounds the length. Gives the position, as plainly as it can.
    pub(super) fn prepare(self, call: &mut Call, mut position: Word, size: Word) -> Step<Word> {
        if !self.is_open_ended(call) {
            return Ok(position);
        }
        let latest = call.range(position).1;
        if !call.may(call.not(call.is(position, latest)))? {
            position = Word::size(latest);
        }
        let (old_length, bound) = (self.get(call, Part::OldLength), call.bound(Size::Bytes));
        let end = latest.saturating_add(call.range(size).1).min(call.range(old_length).1);
        let (made, calls) = (self.count(call, Part::Made), self.count(call, Part::Calls));
        if position.known().is_none() || self.get(call, Part::Added) != Word::size(0) || end > MOST_MADE {
            self.bound_length(call, bound)?;
        } else if end > made && calls >= bound {
            // A loop that reads on and on would keep all its paths apart.
            self.bound_length(call, made)?;
        } else if end > made {
            self.set(call, Part::Calls, Word::size(calls + 1));
            self.make_bytes(call, end);
        }
        Ok(position)
    }

    /// The same for a block, whose place has `room` for so many bytes. A file that fills it is always tried.
    pub(super) fn prepare_block(self, call: &mut Call, position: Word, room: u64) -> Step<Word> {
        if self.is_open_ended(call) && self.get(call, Part::Added) == Word::size(0) {
            let (old_length, bound) = (self.get(call, Part::OldLength), call.bound(Size::Bytes));
            match position.known().map(|start| start.saturating_add(room)) {
                Some(end) if MOST_MADE < end && end <= MOST_FILLED => {
                    let sides = [("a short file", Word::TRUE), ("a long file", call.is(old_length, end))];
                    if call.variation(&sides)? == 1 {
                        self.make_bytes(call, bound.min(MOST_MADE));
                        self.set(call, Part::OldLength, Word::size(0));
                    }
                }
                None if room <= MOST_MADE && call.range(position).1 > MOST_MADE => {
                    self.bound_length(call, bound.max(room))?;
                }
                _ => {}
            }
        }
        self.prepare(call, position, Word::size(room))
    }

    /// Goes on with the files that had up to so many bytes, and makes them all.
    pub(super) fn bound_length(self, call: &mut Call, most: u64) -> Step {
        if !self.is_open_ended(call) {
            return Ok(());
        }
        let old_length = self.get(call, Part::OldLength);
        let most = most.max(call.range(old_length).0).min(MOST_MADE);
        let fits = call.at_most(old_length, Word::size(most));
        call.keep_within(Size::Bytes, most, call.not(fits))?;
        call.constrain(fits);
        self.make_bytes(call, most);
        self.set(call, Part::OldLength, Word::size(0));
        let (length, added) = (self.length(call), self.get(call, Part::Added));
        if added != Word::size(0) {
            self.set(call, Part::Added, Word::size(0));
            let start =
                if length == call.add(old_length, added) { old_length } else { call.sub(length, added) };
            let waiting = self.address(call, Word::size(Self::ADDED_BYTES));
            call.copy(self.address(call, start), waiting, added)?;
        }
        Ok(())
    }

    fn make_bytes(self, call: &mut Call, end: u64) {
        let (old_length, made) = (self.get(call, Part::OldLength), self.count(call, Part::Made));
        let mut letters = Letters::default();
        for index in made..end {
            let is_there = call.below(Word::size(index), old_length);
            let code = call.hidden_input(format!("file[{index}]"), InputType::Int(IntKind::UnsignedChar));
            call.write_at(self.0, Self::BYTES + index, 1, call.ite(is_there, code, Word::new(0, 8)).into());
            letters.0.push(Letter { is_there, code });
        }
        let spell = |values: &[u64]| Letters::from_values(values).map(|code| code as u8).collect();
        call.note(Word::TRUE, Happening::FileBytes(self.0, Text::new(letters.words().collect(), spell)));
        call.spend(letters.0.len() as u64);
        self.set(call, Part::Made, Word::size(made.max(end)));
    }

    /// Makes room for so many bytes from a position on. Gives where they go.
    pub(super) fn make_room(self, call: &mut Call, start: Word, size: Word) -> Step<Value> {
        let length = self.length(call);
        if start == length && self.is_open_ended(call) {
            let added = self.get(call, Part::Added);
            self.set(call, Part::Added, call.add(added, size));
            self.set(call, Part::Length, call.add(length, size));
            return Ok(self.address(call, call.add(added, Word::size(Self::ADDED_BYTES))));
        }
        let start = self.prepare(call, start, size)?;
        let end = call.add(start, size);
        let is_past_end = call.and(call.below(length, end), call.not(call.is(size, 0)));
        let grows = call.or(call.eq(start, length), is_past_end);
        self.set(call, Part::Length, call.ite(grows, end, length));
        Ok(self.address(call, start))
    }

    /// Also wipes its bytes, since a write after the end leaves zeros in the gap.
    pub(super) fn truncate(self, call: &mut Call) -> Step {
        let length = self.length(call);
        let most = if self.is_open_ended(call) { MOST_MADE } else { call.range(length).1 };
        for part in [Part::Length, Part::OldLength, Part::Added, Part::IsInput] {
            self.set(call, part, Word::size(0));
        }
        let most = Word::size(most.min(Self::ADDED_BYTES));
        call.fill(&Area::start_of(self.0).part(call, Self::BYTES), most, Word::new(0, 8))
    }

    pub(super) fn address(self, call: &Call, position: Word) -> Value {
        call.moved(Pointer::to(self.0), call.add(position, Word::size(Self::BYTES))).into()
    }

    /// One that has been prepared.
    pub(super) fn letter(self, call: &mut Call, position: Word) -> Step<Letter> {
        let length = self.length(call);
        if call.range(position).0 >= call.range(length).1 {
            return Ok(Letter::NONE);
        }
        let area = self.area(call, position);
        let value = call.read(&area, 1)?;
        Ok(Letter { is_there: call.below(position, length), code: call.number(value, 8)?.bits })
    }

    /// The bytes from a position on. They mean nothing if that is past the end.
    pub(super) fn area(self, call: &mut Call, position: Word) -> Area {
        let length = self.length(call);
        let longest = call.range(length).1;
        let position = call.low_bits_for(position, longest);
        Area { offset: call.add(position, Word::size(Self::BYTES)), ..Area::start_of(self.0) }
    }
}

impl Call<'_, '_> {
    /// A number that matters only up to `most`, without its higher bits, so that its range is plain to see.
    pub(super) fn low_bits_for(&mut self, number: Word, most: u64) -> Word {
        let mask = u64::MAX >> most.max(1).leading_zeros();
        if self.range(number).1 > mask { self.and(number, Word::size(mask)) } else { number }
    }
}
