//! Finding a file by its name, which may depend on inputs.

use pathfold_exec::Step;
use pathfold_state::cell::{Content, FILES};
use pathfold_state::{Location, Value, Word};

use super::contents::{Contents, Part};
use crate::Call;
use crate::text::Letters;

/// What the list of files knows under a name.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Presence {
    Held,
    Removed,
    /// It was read as a stream, which keeps nothing.
    Streamed,
}

/// Of an input string, the characters that are made and its true length, so that no bound applies.
pub(super) struct Name {
    letters: Letters,
    length: Word,
}

impl Name {
    pub(super) fn at(call: &mut Call, address: Value) -> Step<Self> {
        let (letters, input) = (call.string_to_print(address)?, call.untouched_string(address)?);
        if let Some((object, _)) = input {
            call.note_read(Location::Contents(object));
        }
        Ok(Self { length: input.map_or_else(|| letters.length(call), |(_, length)| length), letters })
    }

    pub(super) fn is_empty(&self, call: &Call) -> Word {
        call.not(self.letters.get(0).is_there)
    }

    fn equals(&self, call: &Call, other: &Self) -> Word {
        let pairs = self.letters.0.iter().zip(&other.letters.0);
        let is_made = |name: &Self| call.at_most(name.length, Word::size(name.letters.0.len() as u64));
        let is_comparable = call.eq(is_made(self), is_made(other));
        pairs.fold(call.and(is_comparable, call.eq(self.length, other.length)), |all, (a, b)| {
            call.and(all, call.or(call.not(a.is_there), call.eq(a.code, b.code)))
        })
    }
}

impl Contents {
    /// A pointer to its name, or null if no name leads to it.
    const NAME: u64 = 8;

    pub(super) fn listed(call: &mut Call, name: &Name, presence: Presence) -> Step<Self> {
        let contents = Self::new(call)?;
        call.link(FILES, contents.0);
        contents.rename(call, Some(name))?;
        contents.set_presence(call, presence);
        Ok(contents)
    }

    /// Forks where two names are equal only on some inputs.
    pub(super) fn named(call: &mut Call, name: &Name) -> Step<Option<Self>> {
        let mut next = call.get(FILES).into_value();
        while let Value::Pointer(item) = next {
            let own = call.read_at(item.object, Self::NAME, 8);
            if own != Value::NULL {
                let own = Name {
                    letters: call.string(own, 1)?,
                    length: Self(item.object).get(call, Part::NameLength),
                };
                let is_same = name.equals(call, &own);
                let sides = [("another file", call.not(is_same)), ("the same file as before", is_same)];
                if call.may(is_same)? && (!call.may(sides[0].1)? || call.variation(&sides)? == 1) {
                    return Ok(Some(Self(item.object)));
                }
            }
            next = call.read_at(item.object, 0, 8);
        }
        Ok(None)
    }

    pub(super) fn rename(self, call: &mut Call, name: Option<&Name>) -> Step {
        self.set(call, Part::NameLength, name.map_or(Word::size(0), |name| name.length));
        let name = name.map_or(Ok(Value::NULL), |name| call.library_string("the name", &name.letters))?;
        call.write_at(self.0, Self::NAME, 8, name);
        Ok(())
    }

    pub(super) fn is(self, call: &mut Call, presence: Presence) -> bool {
        self.get(call, Part::Presence) == Word::size(presence as u64)
    }

    pub(super) fn set_presence(self, call: &mut Call, presence: Presence) {
        self.set(call, Part::Presence, Word::size(presence as u64));
    }
}
