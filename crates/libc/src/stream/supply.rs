//! Words, lines and blocks of input that is made as it is read.

use pathfold_exec::{Access, Step};
use pathfold_ir::IntKind;
use pathfold_state::{InputType, Text, Value, Word};
use pathfold_wire::Size;

use super::Unseen;
use super::unseen::fresh_byte;
use super::wanted::{MOST_FILLED, MOST_MADE, Wanted, worth_making};
use crate::Call;
use crate::text::{ByteSet, Letter, Letters};

/// What a text is made of where only its length matters.
const FILLER: u8 = b'a';

impl Unseen {
    pub(super) const LAST_LINE: &str = "a last line without newline";
    pub(super) const WHOLE_BLOCK: &str = "all the bytes";
    pub(super) const LAST_BLOCK: &str = "some bytes, then the end";

    /// Takes a first byte from a set, and then as many of `most` bytes as `includes` says. That is given the
    /// index of a byte, the byte before it and the byte itself.
    pub(crate) fn take(
        self,
        call: &mut Call,
        name: &str,
        first: ByteSet,
        most: u64,
        includes: impl Fn(&Call, u64, Word, Word) -> Word,
    ) -> Letters {
        let first_name = if most == 1 { name.to_owned() } else { format!("{name}[0]") };
        let mut letters = vec![Letter::certain(self.look(call, &first_name, first))];
        self.set_ahead(call, None);
        for index in 1..if self.has_ended(call) { 1 } else { most } {
            let (previous, code) = (letters[letters.len() - 1], fresh_byte(call, format!("{name}[{index}]")));
            let is_there = call.and(previous.is_there, includes(call, index, previous.code, code));
            // A byte that is not taken is no input of the path.
            call.guard_last_entry(is_there);
            letters.push(Letter { is_there, code });
        }
        let letters = Letters(letters);
        let spell = |values: &[u64]| Letters::from_values(values).skip(1).map(|code| code as u8).collect();
        self.spell(call, Text::new(letters.words().collect(), spell));
        call.spend(most);
        letters
    }

    /// The bytes up to and with a delimiter. There is no symbol for their number.
    pub(super) fn line(self, call: &mut Call, wanted: &Wanted, delimiter: u8) -> Step<Option<Letters>> {
        self.settle(call, false)?;
        let (others, is_within) = (ByteSet::of(&[delimiter]).complement(), |call: &Call, index| {
            call.below(Word::size(index), wanted.limit)
        });
        let (has_ended, has_other) = (self.has_ended(call), self.may_start_with(call, others));
        let may_stop_short = call.and(has_other, is_within(call, 1));
        let may_be_whole = if has_ended { call.not(may_stop_short) } else { Word::TRUE };
        let has_any = self.may_start_with(call, ByteSet::ALL);
        let outcomes = [
            ("a line", call.and(has_any, may_be_whole)),
            (Self::LAST_LINE, may_stop_short),
            (Self::END, self.may_end(call)),
        ];
        let is_other = |call: &Call, code| others.contains(call, code);
        let outcome = call.outcome(&outcomes)?;
        if outcome == 0
            && let Some(line) = self.long_text(call, wanted, others, Some(delimiter))?
        {
            return Ok(Some(line));
        }
        let most = if outcome < 2 { wanted.most(call)? } else { 0 };
        if outcome == 0 {
            let line = self.take(call, &wanted.name, ByteSet::ALL, most, |call, index, previous, _| {
                call.and(is_other(call, previous), is_within(call, index))
            });
            let last = line.get(most as usize - 1);
            let is_cut_off =
                call.and(call.and(last.is_there, is_other(call, last.code)), is_within(call, most));
            call.constrain(call.not(is_cut_off));
            return Ok(Some(line));
        }
        // Here a delimiter stands for the end of input, which the call meets before its limit.
        let most = most.min(call.range(wanted.limit).1 - 1);
        let line = (outcome == 1).then(|| {
            self.take(call, &wanted.name, others, most, |call, index, _, code| {
                call.and(is_other(call, code), is_within(call, index + 1))
            })
        });
        self.end(call);
        Ok(line)
    }

    /// For a buffer that is too large to fill with inputs: forks on a text that just fits, and one that does not.
    /// It has members of a set, and then the delimiter if it is shorter than the limit.
    pub(crate) fn long_text(
        self,
        call: &mut Call,
        wanted: &Wanted,
        set: ByteSet,
        delimiter: Option<u8>,
    ) -> Step<Option<Letters>> {
        let (reach, room) = (wanted.reach(call)?, wanted.room(call)?);
        let filler = (FILLER..=u8::MAX).chain(1..FILLER).find(|&byte| set.has(byte));
        let (Some(limit), Some(filler)) = (wanted.limit.known(), filler) else { return Ok(None) };
        if reach <= MOST_MADE || reach > MOST_FILLED || self.has_ended(call) {
            return Ok(None);
        }
        let (fitting, may_start) = (limit.min(room - 1), self.may_start_with(call, set));
        let sides = [
            ("a short text", Word::TRUE),
            ("a text that just fits", may_start),
            ("a text that is too long", call.and(may_start, Word::truth(reach > fitting))),
        ];
        let length = match call.variation(&sides)? {
            0 => return Ok(None),
            1 => fitting,
            _ => reach,
        };
        let mut letters = Letters::default();
        if self.ahead(call).is_some() || self.excluded(call).has(filler) {
            letters = self.take(call, &wanted.name, set, 1, |_, _, _, _| Word::TRUE);
        }
        self.exclude(call, ByteSet::NONE);
        let mut rest = vec![filler; length as usize - letters.0.len()];
        if let (Some(last), Some(delimiter), true) = (rest.last_mut(), delimiter, length < limit) {
            *last = delimiter;
        }
        letters.0.extend(Letters::of_bytes(&rest).0);
        self.spell(call, Text::new(Vec::new(), move |_| rest.clone()));
        Ok(Some(letters))
    }

    /// Reads all the bytes that are wanted, or fewer and then the end. Gives their number.
    pub(super) fn block(self, call: &mut Call, wanted: &Wanted, target: Value) -> Step<Word> {
        self.settle(call, false)?;
        let (has_any, is_single) = (self.may_start_with(call, ByteSet::ALL), call.is(wanted.limit, 1));
        let may_be_whole = if self.has_ended(call) { is_single } else { Word::TRUE };
        let may_be_whole = call.and(may_be_whole, call.at_most(wanted.limit, Word::size(MOST_FILLED)));
        let outcomes = [
            (Self::WHOLE_BLOCK, call.and(has_any, may_be_whole)),
            (Self::LAST_BLOCK, call.and(has_any, call.not(is_single))),
            (Self::END, self.may_end(call)),
        ];
        let outcome = call.outcome(&outcomes)?;
        let mut count = if outcome == 0 { wanted.limit } else { Word::size(0) };
        if outcome == 1 && self.has_ended(call) {
            count = Word::size(1);
        } else if outcome == 1 {
            let most = wanted.reach(call)?.min(call.range(wanted.limit).1 - 1).min(MOST_FILLED);
            count = call.hidden_count(&wanted.name, most);
            call.constrain(call.below(count, wanted.limit));
        }
        if outcome < 2 {
            self.bytes(call, wanted, target, count)?;
        }
        if outcome > 0 {
            self.end(call);
        }
        Ok(count)
    }

    /// Reads just so many bytes, which are at least one. Whether they fit is decided from their number alone.
    pub(super) fn bytes(self, call: &mut Call, wanted: &Wanted, target: Value, count: Word) -> Step {
        let reach = wanted.reach(call)?.min(call.range(count).1);
        let most = worth_making(call, reach);
        let is_within = |call: &Call, index, _, _| call.below(Word::size(index), count);
        let letters = self.take(call, &wanted.name, ByteSet::ALL, most, is_within);
        let rest = move |values: &[u64]| vec![FILLER; values[0].saturating_sub(most) as usize];
        self.spell(call, Text::new(vec![count], rest));
        let area = call.access(target, count, Access::Write)?;
        match count.known() {
            _ if most == reach => {}
            Some(count) => {
                call.note_bound(Size::Bytes, most)?;
                call.fill(&area.part(call, most), Word::size(count - most), Word::new(FILLER.into(), 8))?;
            }
            None => call.keep_within(Size::Bytes, most, call.below(Word::size(most), count))?,
        }
        call.store_letters(Word::TRUE, target, 1, &letters)
    }
}

impl Call<'_, '_> {
    /// How many bytes one call reads: from one to `most`. No other call shares the symbol.
    pub(crate) fn hidden_count(&mut self, name: &str, most: u64) -> Word {
        let kind = if most <= u16::MAX.into() { IntKind::UnsignedShort } else { IntKind::UnsignedInt };
        let count = self.hidden_input(format!("length({name})"), InputType::Int(kind));
        self.constrain(self.not(self.is(count, 0)));
        self.constrain(self.at_most(count, Word::new(most, kind.bits())));
        self.resize(count, 64, false)
    }
}
