//! Input that is made as it is read.
//!
//! The stream remembers only what bears on its future: whether it has ended, a byte that was looked at, and
//! which bytes can't come next. It has no position and no length, so paths that read different amounts can
//! merge. What was read goes to the journal, from which a witness spells it.

use pathfold_ir::IntKind;

use super::{File, Flag};
use crate::inputs::{Happening, InputType, Text};
use crate::library::text::{ByteSet, Letter, Letters};
use crate::machine::{Machine, Step};
use crate::memory::Access;
use crate::value::{Value, Word};

/// The most bytes that one call reads.
const LONGEST_READ: u64 = 4096;

#[derive(Clone, Copy)]
pub(crate) struct Unseen(pub(super) File);

/// What a call wants to read.
pub(crate) struct Wanted {
    /// For the symbols.
    pub(crate) name: String,
    /// The most bytes, which is at least one.
    pub(crate) limit: Word,
    /// Where they will go, and how wide they are there. One more than fits is as bad as any number more.
    pub(crate) target: Option<(Value, u8)>,
}

impl Unseen {
    pub(crate) const END: &str = "end of input";

    pub(crate) fn has_ended(self, machine: &mut Machine) -> bool {
        self.0.has(machine, Flag::HasEnded)
    }

    pub(crate) fn end(self, machine: &mut Machine) {
        self.0.set_flag(machine, Flag::HasEnded, Word::TRUE);
        self.0.set_flag(machine, Flag::ShowsEnd, Word::TRUE);
        self.exclude(machine, ByteSet::NONE);
    }

    /// The byte that was looked at or put back. While there is one, nothing is excluded.
    pub(crate) fn ahead(self, machine: &mut Machine) -> Option<Word> {
        self.0.has(machine, Flag::HasByteAhead).then(|| machine.stored_word(self.0.0, File::BYTE_AHEAD, 1))
    }

    pub(crate) fn set_ahead(self, machine: &mut Machine, byte: Option<Word>) {
        self.0.set_flag(machine, Flag::HasByteAhead, Word::truth(byte.is_some()));
        self.0.set(machine, File::BYTE_AHEAD, byte.unwrap_or(Word::new(0, 8)));
    }

    pub(crate) fn excluded(self, machine: &mut Machine) -> ByteSet {
        let part =
            |index: u64| machine.stored_word(self.0.0, File::EXCLUDED + 8 * index, 8).known().unwrap_or(0);
        ByteSet([0, 1, 2, 3].map(part))
    }

    pub(crate) fn exclude(self, machine: &mut Machine, set: ByteSet) {
        for (part, index) in set.0.into_iter().zip(0..) {
            self.0.set(machine, File::EXCLUDED + 8 * index, Word::size(part));
        }
    }

    /// Notes bytes that the stream has given.
    pub(crate) fn spell(self, machine: &mut Machine, text: Text) {
        let what = match self.0.input_source(machine) {
            Some(file) => Happening::FileBytes(file, text),
            None => Happening::Stdin(text),
        };
        machine.note(Word::TRUE, what);
    }

    /// Whether the next byte can be a member of a set.
    pub(crate) fn may_start_with(self, machine: &mut Machine, set: ByteSet) -> Word {
        match self.ahead(machine) {
            Some(byte) => set.contains(machine, byte),
            None => {
                Word::truth(!self.has_ended(machine) && set.without(self.excluded(machine)) != ByteSet::NONE)
            }
        }
    }

    pub(crate) fn may_end(self, machine: &mut Machine) -> Word {
        Word::truth(self.ahead(machine).is_none())
    }

    /// Looks at the next byte, once an outcome has said that it is a member of a set.
    pub(crate) fn look(self, machine: &mut Machine, name: &str, set: ByteSet) -> Word {
        if let Some(byte) = self.ahead(machine) {
            return byte;
        }
        let (byte, allowed) = (fresh_byte(machine, name.to_owned()), set.without(self.excluded(machine)));
        machine.constrain(allowed.contains(machine, byte));
        self.spell(machine, Text::new(vec![byte], |values| vec![values[0] as u8]));
        self.exclude(machine, ByteSet::NONE);
        self.set_ahead(machine, Some(byte));
        byte
    }

    /// Looks at the next byte, if there is one.
    pub(crate) fn peek(self, machine: &mut Machine, name: &str) -> Step<Option<Word>> {
        let outcomes =
            [("a byte", self.may_start_with(machine, ByteSet::ALL)), (Self::END, self.may_end(machine))];
        if machine.outcome(&outcomes)? == 1 {
            self.end(machine);
            return Ok(None);
        }
        Ok(Some(self.look(machine, name, ByteSet::ALL)))
    }

    /// Takes a first byte from a set, and then as many of `most` bytes as `includes` says. That is given the
    /// index of a byte, the byte before it and the byte itself.
    pub(crate) fn take(
        self,
        machine: &mut Machine,
        name: &str,
        first: ByteSet,
        most: u64,
        includes: impl Fn(&Machine, u64, Word, Word) -> Word,
    ) -> Letters {
        let first_name = if most == 1 { name.to_owned() } else { format!("{name}[0]") };
        let mut letters = vec![Letter::certain(self.look(machine, &first_name, first))];
        self.set_ahead(machine, None);
        for index in 1..if self.has_ended(machine) { 1 } else { most } {
            let (previous, code) =
                (letters[letters.len() - 1], fresh_byte(machine, format!("{name}[{index}]")));
            let is_there = machine.and(previous.is_there, includes(machine, index, previous.code, code));
            letters.push(Letter { is_there, code });
        }
        let letters = Letters(letters);
        let spell = |values: &[u64]| Letters::from_values(values).skip(1).map(|code| code as u8).collect();
        self.spell(machine, Text::new(letters.words().collect(), spell));
        machine.ledger.extra_work += most;
        letters
    }

    /// The bytes up to and with a delimiter. There is no symbol for their number.
    pub(super) fn line(self, machine: &mut Machine, wanted: &Wanted, delimiter: u8) -> Step<Option<Letters>> {
        let (others, is_within) = (ByteSet::of(&[delimiter]).complement(), |machine: &Machine, index| {
            machine.below(Word::size(index), wanted.limit)
        });
        let (has_ended, has_other) = (self.has_ended(machine), self.may_start_with(machine, others));
        let may_stop_short = machine.and(has_other, is_within(machine, 1));
        let may_be_whole = if has_ended { machine.not(may_stop_short) } else { Word::TRUE };
        let has_any = self.may_start_with(machine, ByteSet::ALL);
        let outcomes = [
            ("a line", machine.and(has_any, may_be_whole)),
            ("a last line without newline", may_stop_short),
            (Self::END, self.may_end(machine)),
        ];
        let is_other = |machine: &Machine, code| others.contains(machine, code);
        let outcome = machine.outcome(&outcomes)?;
        let most = if outcome < 2 { wanted.most(machine)? } else { 0 };
        if outcome == 0 {
            let line = self.take(machine, &wanted.name, ByteSet::ALL, most, |machine, index, previous, _| {
                machine.and(is_other(machine, previous), is_within(machine, index))
            });
            let last = line.get(most as usize - 1);
            let is_cut_off = machine
                .and(machine.and(last.is_there, is_other(machine, last.code)), is_within(machine, most));
            machine.constrain(machine.not(is_cut_off));
            return Ok(Some(line));
        }
        // Here a delimiter stands for the end of input, which the call meets before its limit.
        let most = most.min(machine.range(wanted.limit).1 - 1);
        let line = (outcome == 1).then(|| {
            self.take(machine, &wanted.name, others, most, |machine, index, _, code| {
                machine.and(is_other(machine, code), is_within(machine, index + 1))
            })
        });
        self.end(machine);
        Ok(line)
    }

    /// All of a stream that is shorter than the limit, without a fork.
    pub(super) fn whole(self, machine: &mut Machine, wanted: &Wanted) -> Letters {
        let (count, most) = (machine.hidden_count(&wanted.name), machine.range(wanted.limit).1 - 1);
        machine.constrain(machine.at_most(count, wanted.limit));
        let letter = |index| Letter {
            is_there: machine.below(Word::size(index + 1), count),
            code: fresh_byte(machine, format!("{}[{index}]", wanted.name)),
        };
        let letters = Letters((0..most).map(letter).collect());
        let spell = |values: &[u64]| Letters::from_values(values).map(|code| code as u8).collect();
        self.spell(machine, Text::new(letters.words().collect(), spell));
        letters
    }

    /// All the bytes that are wanted, or fewer and then the end.
    pub(super) fn block(self, machine: &mut Machine, wanted: &Wanted) -> Step<Letters> {
        let (has_any, is_single) = (self.may_start_with(machine, ByteSet::ALL), machine.is(wanted.limit, 1));
        let may_be_whole = if self.has_ended(machine) { is_single } else { Word::TRUE };
        let may_be_whole = machine.and(may_be_whole, machine.at_most(wanted.limit, Word::size(LONGEST_READ)));
        let outcomes = [
            ("all the bytes", machine.and(has_any, may_be_whole)),
            ("some bytes, then the end", machine.and(has_any, machine.not(is_single))),
            (Self::END, self.may_end(machine)),
        ];
        if machine.range(wanted.limit).1 > LONGEST_READ {
            assume_short_reads(machine);
        }
        let outcome = machine.outcome(&outcomes)?;
        let mut letters = Letters::default();
        if outcome < 2 {
            let (mut count, mut most) = (wanted.limit, machine.range(wanted.limit).1.min(LONGEST_READ));
            if outcome == 1 {
                count = machine.hidden_count(&wanted.name);
                most = most.min(machine.range(wanted.limit).1 - 1);
                machine.constrain(
                    machine.and(machine.at_most(count, Word::size(most)), machine.below(count, wanted.limit)),
                );
            }
            let is_within = |machine: &Machine, index, _, _| machine.below(Word::size(index), count);
            letters = self.take(machine, &wanted.name, ByteSet::ALL, most, is_within);
        }
        if outcome > 0 {
            self.end(machine);
        }
        Ok(letters)
    }
}

impl Wanted {
    /// How many bytes are worth making, once it is certain that one is read.
    pub(crate) fn most(&self, machine: &mut Machine) -> Step<u64> {
        let mut most = machine.range(self.limit).1;
        if let Some((target, unit)) = self.target {
            let area = machine.access(target, Word::size(unit.into()), Access::Write)?;
            most = most.min((machine.room(&area) / u64::from(unit)).saturating_add(1));
        }
        if most > LONGEST_READ + 1 {
            assume_short_reads(machine);
        }
        Ok(most.min(LONGEST_READ + 1))
    }
}

fn assume_short_reads(machine: &mut Machine) {
    machine.ledger.assume(&format!("one call reads at most {LONGEST_READ} bytes of input"));
}

fn fresh_byte(machine: &mut Machine, name: String) -> Word {
    machine.hidden_input(name, InputType::Int(IntKind::UnsignedChar))
}

impl Machine<'_> {
    /// How many bytes one call reads, which is not zero. No other call shares the symbol.
    pub(crate) fn hidden_count(&mut self, name: &str) -> Word {
        let count = self.hidden_input(format!("length({name})"), InputType::Int(IntKind::UnsignedShort));
        self.constrain(self.not(self.is(count, 0)));
        self.resize(count, 64, false)
    }
}
