//! Reading the input that two programs share, byte by byte. Each test of a byte is a fork, so a program is always at
//! one known place.

use std::rc::Rc;

use pathfold_exec::{END_OF_INPUT, Step};
use pathfold_ir::IntKind;
use pathfold_smt::{BinaryOp, UnaryOp};
use pathfold_state::{InputType, Word};
use pathfold_wire::{CutReason, Size};

use super::transcript::Reader;
use super::{Demand, Item, Notation, Number, Transcript};
use crate::Call;
use crate::text::{ByteSet, Letter, Letters};

/// A float that is read as characters is one of these.
const SPELLED_REALS: [f64; 4] = [1.0, 1.5, 0.0, -2.25];

pub(crate) struct SharedInput {
    transcript: Rc<Transcript>,
    /// For the symbols.
    pub(crate) name: String,
}

impl SharedInput {
    /// Nothing unless stdin is that of a comparison, and is not given.
    pub(crate) fn of(call: &mut Call, name: impl FnOnce(&Call) -> String) -> Step<Option<Self>> {
        if !call.is_paired() || call.is_concrete() {
            return Ok(None);
        }
        call.escape()?;
        // A word may well end with the input, even where the read must succeed.
        call.ruled_out = &[];
        Ok(Some(Self { transcript: Transcript::of(call.path()), name: name(call) }))
    }

    pub(crate) fn reader(&self, call: &mut Call) -> Reader {
        self.transcript.reader(call.path())
    }

    pub(crate) fn change(&self, call: &mut Call, change: impl FnOnce(&mut Reader)) {
        call.spend(4);
        let old = self.reader(call);
        let mut new = old.clone();
        change(&mut new);
        if new != old {
            self.transcript.set_reader(call.path(), new);
            call.note_consumed(Word::TRUE);
        }
    }

    pub(crate) fn add(&self, call: &mut Call, item: Item) {
        self.transcript.add_item(call.path(), item);
    }

    /// The one after the bytes that are ahead, if the input has been made so far.
    pub(crate) fn next_item(&self, call: &mut Call) -> Option<Item> {
        let next = self.reader(call).next;
        self.transcript.item(call.path(), next)
    }

    fn last_item(&self, call: &mut Call) -> Option<Item> {
        let last = self.transcript.item_count(call.path()).checked_sub(1)?;
        self.transcript.item(call.path(), last)
    }

    /// What the dice say, if there are any.
    pub(crate) fn roll<T>(
        &self,
        call: &mut Call,
        roll: impl FnOnce(&dyn super::Dice, usize) -> T,
    ) -> Option<T> {
        self.transcript.dice.as_deref().map(|dice| roll(dice, self.transcript.item_count(call.path())))
    }

    /// Skips the white space that is due, as far as the input has been made. The reference adds a gap for the rest.
    pub(crate) fn skip_space(&self, call: &mut Call) -> Step {
        if self.reader(call).skips_byte {
            let skips = self.reader(call).skips;
            self.change(call, |it| (it.skips_byte, it.skips) = (false, None));
            self.byte(call)?;
            self.change(call, |it| it.skips = skips);
        }
        while let Reader { skips: Some(separator), ahead, .. } = self.reader(call) {
            match (ahead.first(), self.next_item(call)) {
                (Some(&byte), _) if is_member(call, byte, ByteSet::SPACE, ["white space", "no space"])? => {
                    self.consume(call, 1);
                }
                (None, Some(Item::Byte(_))) => _ = self.fill(call, None)?,
                (None, Some(Item::Gap(_))) => {
                    self.change(call, |it| (it.next, it.skips) = (it.next + 1, None))
                }
                (None, None) if call.is_reference() => {
                    let is_needed = matches!(self.last_item(call), Some(Item::Number(..)));
                    self.add(call, Item::Gap(is_needed.then_some(separator)));
                }
                (None, None) => self.close(call, false)?,
                _ => self.change(call, |it| it.skips = None),
            }
        }
        Ok(())
    }

    /// The byte at a distance, which stays unread. If it has to be made, it is one of those that are `demanded`.
    pub(crate) fn peek(
        &self,
        call: &mut Call,
        distance: usize,
        demanded: Option<ByteSet>,
    ) -> Step<Option<Word>> {
        self.skip_space(call)?;
        self.change(call, |it| it.has_looked = false);
        loop {
            if let Some(&byte) = self.reader(call).ahead.get(distance) {
                return Ok(Some(byte));
            } else if !self.fill(call, demanded)? {
                call.note_outcome(END_OF_INPUT);
                self.change(call, |it| it.shows_end = true);
                return Ok(None);
            }
        }
    }

    pub(crate) fn consume(&self, call: &mut Call, count: usize) {
        self.change(call, |it| _ = it.ahead.drain(..count));
    }

    /// Takes a step towards more bytes ahead. Gives false at the end.
    fn fill(&self, call: &mut Call, demanded: Option<ByteSet>) -> Step<bool> {
        let bytes = match self.next_item(call) {
            None if call.is_reference() => return self.extend(call, demanded).and(Ok(true)),
            None => return self.close(call, true).and(Ok(true)),
            Some(Item::End) => return Ok(false),
            Some(Item::Byte(byte)) => vec![byte],
            Some(Item::Gap(byte)) => {
                note_plain_spelling(call)?;
                Vec::from_iter(byte.map(|it| Word::new(it.into(), 8)))
            }
            Some(Item::Number(value, notation)) => spelled(call, value, notation)?,
            Some(Item::Broken(_) | Item::Break) => {
                return call.unsupported("reading on in a comparison after a number that breaks off");
            }
        };
        self.change(call, |it| {
            it.next += 1;
            it.ahead.extend(bytes);
        });
        Ok(true)
    }

    /// The reference finds a new byte, or the end.
    fn extend(&self, call: &mut Call, demanded: Option<ByteSet>) -> Step {
        let ends = self.roll(call, |dice, items| dice.ends(items));
        let outcomes = [
            ("a byte", Word::truth(demanded.is_some() || ends != Some(true))),
            (END_OF_INPUT, Word::truth(demanded.is_none() && ends != Some(false))),
        ];
        if call.outcome(&outcomes)? == 0 {
            self.add_byte(call, demanded.unwrap_or(ByteSet::ALL))
        } else {
            self.add(call, Item::End);
            Ok(())
        }
    }

    pub(crate) fn add_byte(&self, call: &mut Call, set: ByteSet) -> Step {
        let set = set.without(match self.last_item(call) {
            Some(Item::Gap(_)) => ByteSet::SPACE,
            Some(Item::Number(_, Notation::Integer { base: 0 | 8, .. })) => ByteSet::digits(8),
            Some(Item::Number(..)) => ByteSet::DIGIT,
            _ => ByteSet::NONE,
        });
        let mut members = (b' '..=u8::MAX).chain(0..b' ').filter(|&it| set.has(it));
        let Some(first) = members.next() else {
            return call.drop_path("no input has such a byte here".to_owned());
        };
        let rolled = self.roll(call, |dice, items| dice.bytes(items).into_iter().find(|&it| set.has(it)));
        let byte = match rolled {
            None if members.next().is_some() => {
                let byte = call.hidden_input(self.name.clone(), InputType::Int(IntKind::UnsignedChar));
                call.constrain(set.contains(call, byte));
                byte
            }
            _ => Word::new(rolled.flatten().unwrap_or(first).into(), 8),
        };
        self.add(call, Item::Byte(byte));
        Ok(())
    }

    /// The submission reads further than the reference. There the input ends, with or without a newline.
    fn close(&self, call: &mut Call, minds_newline: bool) -> Step {
        let message =
            "the submission reads on where the reference has stopped: only inputs that end there were tried";
        call.note_cut(CutReason::InputBound, message)?;
        let lacks_newline = match self.last_item(call).filter(|_| minds_newline) {
            Some(Item::Byte(byte)) => call.not(call.is(byte, b'\n'.into())),
            Some(Item::Number(..)) => Word::TRUE,
            _ => Word::FALSE,
        };
        if call.outcome(&[("a last newline", lacks_newline), (END_OF_INPUT, Word::TRUE)])? == 0 {
            self.add(call, Item::Byte(Word::new(b'\n'.into(), 8)));
        }
        self.add(call, Item::End);
        Ok(())
    }

    /// The members of a set that come next, up to a limit. They stay unread.
    pub(crate) fn run(
        &self,
        call: &mut Call,
        set: ByteSet,
        limit: Word,
        labels: [&str; 2],
    ) -> Step<Vec<Word>> {
        let mut bytes = Vec::new();
        while call.usually("reads on", call.below(Word::size(bytes.len() as u64), limit), "has enough")? {
            let demanded = (bytes.is_empty() && call.demand() == Demand::Match).then_some(set);
            match self.peek(call, bytes.len(), demanded)? {
                Some(byte) if is_member(call, byte, set, labels)? => bytes.push(byte),
                _ => break,
            }
            let most = call.bound(Size::Characters);
            let is_made_up = call.is_reference() && self.transcript.dice.is_none();
            call.keep_within(Size::Characters, most, Word::truth(is_made_up && bytes.len() as u64 > most))?;
        }
        Ok(bytes)
    }

    pub(crate) fn take(
        &self,
        call: &mut Call,
        set: ByteSet,
        limit: Word,
        labels: [&str; 2],
    ) -> Step<Letters> {
        let bytes = self.run(call, set, limit, labels)?;
        self.consume(call, bytes.len());
        Ok(Letters(bytes.into_iter().map(Letter::certain).collect()))
    }

    fn byte(&self, call: &mut Call) -> Step<Option<Word>> {
        Ok(self.peek(call, 0, None)?.inspect(|_| self.consume(call, 1)))
    }

    /// For `getchar`. One whose result is ignored, as to pause at the end, only reads once another read follows.
    pub(crate) fn character(&self, call: &mut Call) -> Step<Option<Word>> {
        let reader = self.reader(call);
        if call.is_submission()
            && call.site.to.is_none()
            && reader.skips.is_none()
            && !reader.skips_byte
            && self.next_item(call).is_none()
        {
            self.change(call, |it| it.skips_byte = true);
            return Ok(None);
        }
        self.byte(call)
    }

    /// The bytes up to and with a delimiter, or nothing at the end.
    pub(crate) fn line(&self, call: &mut Call, limit: Word, delimiter: u8) -> Step<Option<Letters>> {
        let demanded = (call.demand() == Demand::Match).then_some(ByteSet::ALL);
        if self.peek(call, 0, demanded)?.is_none() {
            return Ok(None);
        }
        let others = ByteSet::of(&[delimiter]).complement();
        let mut line = self.take(call, others, limit, ["more of the line", "the line's end"])?;
        if call.usually("reads on", call.below(Word::size(line.0.len() as u64), limit), "has enough")? {
            line.0.extend(self.byte(call)?.map(Letter::certain));
        }
        Ok(Some(line))
    }

    pub(crate) fn put_back(&self, call: &mut Call, byte: Word) -> Step {
        self.catch_up(call)?;
        self.change(call, |it| {
            it.ahead.insert(0, byte);
            it.shows_end = false;
        });
        Ok(())
    }

    /// Does what `scanf` has left undone after its last field. Gives what `feof` says.
    pub(crate) fn catch_up(&self, call: &mut Call) -> Step<bool> {
        let Reader { skips, skips_byte, has_looked, .. } = self.reader(call);
        if skips.is_some() || (has_looked && !skips_byte) {
            self.peek(call, 0, None)?;
        }
        self.skip_space(call)?;
        Ok(self.reader(call).shows_end)
    }
}

/// The tree has a fork only if both answers are possible.
pub(crate) fn is_member(call: &mut Call, byte: Word, set: ByteSet, [yes, no]: [&str; 2]) -> Step<bool> {
    let holds = set.contains(call, byte);
    Ok(call.may(holds)? && call.usually(yes, holds, no)?)
}

pub(crate) fn note_plain_spelling(call: &mut Call) -> Step {
    let message =
        "the two read the input in different ways: only plain numbers and single separators were tried";
    call.note_cut(CutReason::InputBound, message)
}

/// The characters of a number that is written plainly.
fn spelled(call: &mut Call, value: Word, notation: Notation) -> Step<Vec<Word>> {
    note_plain_spelling(call)?;
    let Notation::Integer { base, is_signed } = notation else {
        let bits =
            |real: f64| if value.width() == 32 { (real as f32).to_bits().into() } else { real.to_bits() };
        let bits = match value.known() {
            Some(bits) => bits,
            None => {
                let labels = SPELLED_REALS.map(|it| it.to_string());
                let sides =
                    labels.iter().zip(SPELLED_REALS).map(|(label, it)| (&**label, call.is(value, bits(it))));
                bits(SPELLED_REALS[call.outcome(&Vec::from_iter(sides))?])
            }
        };
        return Ok(notation.text(bits, value.width()).bytes().map(|it| Word::new(it.into(), 8)).collect());
    };
    let number = Number::plain(value, base, is_signed);
    let most = call.bound(Size::Characters);
    if let Some(limit) = number.base().checked_pow(most.min(64) as u32).filter(|_| value.known().is_none()) {
        let wide = call.resize(value, 64, number.is_signed());
        let is_negative =
            call.and(Word::truth(number.is_signed()), call.binary(BinaryOp::Slt, wide, Word::size(0)));
        let magnitude = call.ite(is_negative, call.unary(UnaryOp::Neg, wide, 64), wide);
        call.keep_within(Size::Characters, most, call.at_most(Word::size(limit), magnitude))?;
    }
    Ok(call.spell(number)?.unwrap_or_default())
}

impl Notation {
    /// How a number is written plainly.
    pub fn text(self, bits: u64, width: u8) -> String {
        match self {
            Self::Integer { base, is_signed } => {
                Number::plain(Word::new(bits, width), base, is_signed).known_text().unwrap_or_default()
            }
            Self::Real => {
                let kind =
                    if width == 32 { pathfold_ir::FloatKind::Float } else { pathfold_ir::FloatKind::Double };
                InputType::Float(kind).spell(bits).trim_end_matches(".0").to_owned()
            }
        }
    }
}
