//! Input that is made as it is read.
//!
//! The stream remembers only what bears on its future: whether it has ended, a byte that was looked at, and
//! which bytes can't come next. It has no position and no length, so paths that read different amounts can
//! merge. What was read goes to the journal, from which a witness spells it.

use pathfold_exec::Step;
use pathfold_ir::IntKind;
use pathfold_state::{Happening, InputType, Text, Word};

use super::{File, Flag};
use crate::Call;
use crate::text::ByteSet;

#[derive(Clone, Copy)]
pub(crate) struct Unseen(pub(super) File);

impl Unseen {
    pub(crate) const END: &str = pathfold_exec::END_OF_INPUT;

    pub(crate) fn has_ended(self, call: &mut Call) -> bool {
        self.0.has(call, Flag::HasEnded)
    }

    pub(crate) fn end(self, call: &mut Call) {
        self.0.set_flag(call, Flag::HasEnded, Word::TRUE);
        self.0.set_flag(call, Flag::ShowsEnd, Word::TRUE);
        self.exclude(call, ByteSet::NONE);
    }

    /// The byte that was looked at or put back. While there is one, nothing is excluded.
    pub(crate) fn ahead(self, call: &mut Call) -> Option<Word> {
        self.0.has(call, Flag::HasByteAhead).then(|| call.stored_word(self.0.0, File::BYTE_AHEAD, 1))
    }

    pub(crate) fn set_ahead(self, call: &mut Call, byte: Option<Word>) {
        self.0.set_flag(call, Flag::HasByteAhead, Word::truth(byte.is_some()));
        self.0.set(call, File::BYTE_AHEAD, byte.unwrap_or(Word::new(0, 8)));
    }

    pub(crate) fn excluded(self, call: &mut Call) -> ByteSet {
        let part =
            |index: u64| call.stored_word(self.0.0, File::EXCLUDED + 8 * index, 8).known().unwrap_or(0);
        ByteSet([0, 1, 2, 3].map(part))
    }

    pub(crate) fn exclude(self, call: &mut Call, set: ByteSet) {
        self.exclude_if(call, Word::truth(set != ByteSet::NONE), set);
    }

    /// On the inputs where `scanf` has looked at the next byte, that is no member of the set.
    pub(crate) fn exclude_if(self, call: &mut Call, has_looked: Word, set: ByteSet) {
        self.0.overwrite(call, Flag::HasLooked as u64, call.resize(has_looked, 8, false));
        for (part, index) in set.0.into_iter().zip(0..) {
            self.0.set(call, File::EXCLUDED + 8 * index, Word::size(part));
        }
    }

    /// Notes bytes that the stream has given.
    pub(crate) fn spell(self, call: &mut Call, text: Text) {
        let what = match self.0.input_source(call) {
            Some(file) => Happening::FileBytes(file, text),
            None => Happening::Stdin(text),
        };
        call.note(Word::TRUE, what);
    }

    /// Those that it gave last. They bear only on the spelling of what follows.
    fn last_text(self, call: &Call) -> Option<Text> {
        let source = self.0.input_source(call);
        let mut texts = call.journal().iter().rev().filter_map(|entry| match &entry.what {
            Happening::Stdin(text) if source.is_none() => Some(text),
            Happening::FileBytes(file, text) if source == Some(*file) => Some(text),
            _ => None,
        });
        texts.next().cloned()
    }

    /// Whether the next byte can be a member of a set.
    pub(crate) fn may_start_with(self, call: &mut Call, set: ByteSet) -> Word {
        match self.ahead(call) {
            Some(byte) => set.contains(call, byte),
            None if self.has_ended(call) || set == ByteSet::NONE => Word::FALSE,
            None if set.without(self.excluded(call)) != ByteSet::NONE => Word::TRUE,
            None => {
                let has_looked = self.0.flag(call, Flag::HasLooked);
                call.not(has_looked)
            }
        }
    }

    pub(crate) fn may_end(self, call: &mut Call) -> Word {
        Word::truth(self.ahead(call).is_none())
    }

    /// Looks at the next byte, once an outcome has said that it is a member of a set.
    pub(crate) fn look(self, call: &mut Call, name: &str, set: ByteSet) -> Word {
        if let Some(byte) = self.ahead(call) {
            return byte;
        }
        let (byte, excluded) = (fresh_byte(call, name.to_owned()), self.excluded(call));
        let has_looked = self.0.flag(call, Flag::HasLooked);
        let [narrow, wide] = [set.without(excluded), set].map(|set| set.contains(call, byte));
        call.constrain(call.ite(has_looked, narrow, wide));
        let ends_number = excluded.has(b'0') && !excluded.has(b'x');
        let text = match ends_number.then(|| self.last_text(call)).flatten() {
            Some(number) => Text::new(number.words.iter().copied().chain([byte]).collect(), move |values| {
                let (&next, own) = values.split_last().unwrap_or((&0, values));
                [closing(&number.spell(own), next as u8), &[next as u8]].concat()
            }),
            None => Text::new(vec![byte], |values| vec![values[0] as u8]),
        };
        self.spell(call, text);
        self.exclude(call, ByteSet::NONE);
        self.set_ahead(call, Some(byte));
        byte
    }

    fn byte_or_end(self, call: &mut Call) -> [(&'static str, Word); 2] {
        [("a byte", self.may_start_with(call, ByteSet::ALL)), (Self::END, self.may_end(call))]
    }

    /// Looks at the next byte, if there is one.
    pub(crate) fn peek(self, call: &mut Call, name: &str) -> Step<Option<Word>> {
        self.settle(call, false)?;
        let outcomes = self.byte_or_end(call);
        if call.outcome(&outcomes)? == 1 {
            self.end(call);
            return Ok(None);
        }
        Ok(Some(self.look(call, name, ByteSet::ALL)))
    }

    /// `scanf` has looked for the byte after its last field, and only now does it matter whether there was one.
    /// `is_rare` makes the end of input a variation.
    pub(super) fn catch_up(self, call: &mut Call, is_rare: bool) -> Step {
        self.settle(call, false)?;
        let has_looked = self.0.flag(call, Flag::HasLooked);
        if has_looked == Word::FALSE {
            return Ok(());
        }
        let outcomes = self.byte_or_end(call);
        let is_rare = is_rare || self.excluded(call) == ByteSet::NONE;
        if (if is_rare { call.variation(&outcomes)? } else { call.outcome(&outcomes)? }) == 0 {
            self.look(call, "next", ByteSet::ALL);
        } else {
            self.end(call);
            self.0.set_flag(call, Flag::ShowsEnd, has_looked);
        }
        Ok(())
    }
}

/// What must come between the text of a number and a byte, for that to be no part of the number.
fn closing(number: &[u8], next: u8) -> &'static [u8] {
    match next.to_ascii_lowercase() {
        b'e' if number.contains(&b'.') && !number.contains(&b'e') => b"e0",
        b'i' if number.ends_with(b"inf") => b"inity",
        b'x' if matches!(number, b"0" | b"-0") => b"0",
        _ => b"",
    }
}

pub(super) fn fresh_byte(call: &mut Call, name: String) -> Word {
    call.hidden_input(name, InputType::Int(IntKind::UnsignedChar))
}
