//! Streams. What one reads is either settled, as in a concrete run or a file that the program wrote, or
//! unseen: made as it is read.

mod broken;
mod contents;
mod direction;
mod habits;
mod names;
mod open;
mod position;
mod read;
mod supply;
mod unseen;
mod wanted;

use pathfold_exec::{Access, Step, Stream};
use pathfold_ir::Id;
use pathfold_state::{Byte, Header, ObjectId, Origin, Pointer, Value, Word};

pub(super) use self::broken::{Failure, Treatment};
pub(super) use self::contents::Contents;
pub(super) use self::habits::literal;
pub(super) use self::open::Mode;
pub(super) use self::unseen::Unseen;
pub(super) use self::wanted::{MOST_FILLED, Wanted, worth_making};
use super::Model;
use super::errno::EBADF;
use super::print::Output;
use super::text::{Letter, Places, Tape};
use crate::Call;
use crate::objects::Fixed;

pub(super) fn model(name: &str) -> Option<Model> {
    open::model(name).or_else(|| position::model(name)).or_else(|| read::model(name))
}

/// The object behind a `FILE *`. All zeros, it is an input of which nothing has been read.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct File(pub(super) ObjectId);

/// The bytes of that object that are truth values.
#[derive(Clone, Copy)]
pub(super) enum Flag {
    IsReadOnly,
    IsWriteOnly,
    Appends,
    /// An unseen input has nothing more to give. That is for good.
    HasEnded,
    /// What `feof` says.
    ShowsEnd,
    /// What `ferror` says.
    ShowsError,
    HasByteAhead,
    /// `scanf` has looked for the byte after its last field. That may depend on the field's value.
    HasLooked,
    HasMarkedFailure,
    /// The program has been told whether the input stopped at its end or for an error.
    IsEndExplained,
    WasRead,
    WasWritten,
    /// A loop has read from it until a read failed, and none has found anything since.
    IsDrained,
}

pub(super) const EIO: u64 = 5;
const NAME: &str = "the FILE";

impl File {
    const BYTE_AHEAD: u64 = 15;
    /// A pointer to its [`Contents`], if it has them, and the position in those.
    const CONTENTS: u64 = 16;
    const POSITION: u64 = 24;
    /// The set of bytes that can't come next, since `scanf` would have taken them.
    const EXCLUDED: u64 = 32;
    /// A [`Failure`] that is not yet settled.
    const FAILURE: u64 = 64;
    /// How often all streams had been flushed when it was last used.
    const FLUSHES: u64 = 68;
    pub(super) const SIZE: u64 = 72;

    pub(super) fn new(call: &mut Call) -> Step<Self> {
        Ok(Self(call.new_object(NAME, Self::SIZE)?.object))
    }

    /// It must not have been closed.
    pub(super) fn standard(call: &mut Call, which: Fixed) -> Step<Self> {
        Self::at(call, Pointer::to(call.fixed(which)).into())
    }

    pub(super) fn of_argument(call: &mut Call, index: usize) -> Step<Self> {
        Self::at(call, call.argument(index))
    }

    fn at(call: &mut Call, address: Value) -> Step<Self> {
        let file = Self(call.access(address, Word::size(1), Access::Read)?.pointer.object);
        let is_fixed = file.0.index() < call.fixed_objects() as usize;
        let is_new_input = call.header(file.0).is_elastic;
        match call.peek(file.0).origin.clone() {
            Origin::Library(name) if name == NAME || (is_fixed && name.starts_with("std")) => {}
            _ if call.is_paired() => return call.unsupported("a file in a comparison"),
            Origin::Input(lazy) if is_new_input => file.adopt(call, &lazy.name)?,
            Origin::Input(_) if call.header(file.0).size == Word::size(Self::SIZE) => {}
            _ => return call.unsupported("a FILE that the library has not opened"),
        }
        Ok(file)
    }

    /// Makes a stream of what a `FILE *` input points to.
    fn adopt(self, call: &mut Call, name: &str) -> Step {
        let address = call.header(self.0).address;
        let header = Header { address, ..Header::new(Word::size(Self::SIZE), Byte::Known(0)) };
        call.change_header(self.0, |old| *old = header);
        (0..Self::SIZE).for_each(|offset| call.set_byte(self.0, offset, Byte::Background));
        self.open_input(call, name)
    }

    pub(super) fn is(self, call: &Call, which: Fixed) -> bool {
        self.0 == call.fixed(which)
    }

    pub(super) fn is_standard(self, call: &Call) -> bool {
        [Fixed::Stdin, Fixed::Stdout, Fixed::Stderr].into_iter().any(|which| self.is(call, which))
    }

    pub(super) fn flag(self, call: &mut Call, flag: Flag) -> Word {
        let byte = call.stored_word(self.0, flag as u64, 1);
        call.resize(byte, 1, false)
    }

    pub(super) fn has(self, call: &mut Call, flag: Flag) -> bool {
        self.flag(call, flag) == Word::TRUE
    }

    pub(super) fn set_flag(self, call: &mut Call, flag: Flag, holds: Word) {
        self.set(call, flag as u64, call.resize(holds, 8, false));
    }

    /// A field that is back to zero leaves no trace, so that merging finds the stream unchanged.
    fn set(self, call: &mut Call, offset: u64, word: Word) {
        if call.stored_word(self.0, offset, word.width() / 8) != word {
            self.overwrite(call, offset, word);
        }
    }

    /// The old value does not count as read, so it keeps no paths apart.
    fn overwrite(self, call: &mut Call, offset: u64, word: Word) {
        for index in 0..word.width() / 8 {
            let byte =
                if word.known() == Some(0) { Byte::Background } else { call.byte_of(word.into(), index) };
            call.set_byte(self.0, offset + u64::from(index), byte);
        }
    }

    pub(super) fn contents(self, call: &mut Call) -> Option<Contents> {
        match call.read_at(self.0, Self::CONTENTS, 8) {
            Value::Pointer(pointer) => Some(Contents(pointer.object)),
            _ => None,
        }
    }

    /// Whether it holds something that the program has not put there.
    pub(super) fn is_input(self, call: &mut Call) -> bool {
        self.contents(call).is_none_or(|it| it.get(call, contents::Part::IsInput) != Word::size(0))
    }

    fn position(self, call: &mut Call) -> Word {
        call.stored_word(self.0, Self::POSITION, 8)
    }

    /// Whether it is open for this. If not, the call is to fail.
    pub(super) fn allows(self, call: &mut Call, how: Access) -> Step<bool> {
        let is_standard_output = self.is(call, Fixed::Stdout) || self.is(call, Fixed::Stderr);
        let is_refused = match how {
            Access::Read => is_standard_output || self.has(call, Flag::IsWriteOnly),
            Access::Write => self.is(call, Fixed::Stdin) || self.has(call, Flag::IsReadOnly),
        };
        if is_refused {
            self.set_flag(call, Flag::ShowsError, Word::TRUE);
            call.set_errno(EBADF)?;
        } else {
            self.note_direction(call, how)?;
        }
        Ok(!is_refused)
    }

    /// Nothing if what it reads is settled, and comes from [`Tape::of_file`].
    pub(super) fn unseen(self, call: &mut Call) -> Option<Unseen> {
        (!call.is_concrete() && !call.is_paired() && self.contents(call).is_none()).then_some(Unseen(self))
    }

    /// Comes before a call reads up to so many settled letters.
    pub(super) fn prepare(self, call: &mut Call, most: Word) -> Step {
        let Some(contents) = self.contents(call) else { return Ok(()) };
        let position = self.position(call);
        let position = contents.prepare(call, position, most)?;
        self.set(call, Self::POSITION, position);
        Ok(())
    }

    /// A settled letter that is still unread.
    pub(super) fn letter_ahead(self, call: &mut Call, distance: usize) -> Step<Letter> {
        if let Some(contents) = self.contents(call) {
            let position = self.position(call);
            return contents.letter(call, call.add(position, Word::size(distance as u64)));
        }
        let source = self.input_source(call);
        let byte = call.given_mut().and_then(|given| given.peek(source, distance));
        Ok(byte.map_or(Letter::NONE, |byte| Letter::certain(Word::new(byte.into(), 8))))
    }

    /// The name of its bytes among the inputs of a run: nothing for those of stdin.
    fn input_source(self, call: &Call) -> Option<ObjectId> {
        (!self.is(call, Fixed::Stdin)).then_some(self.0)
    }

    /// Moves on to where a parser of its tape has stopped.
    pub(super) fn consume(self, call: &mut Call, tape: &Tape, stops: &Places) {
        self.advance(call, stops.index(call), tape.has_met_end);
    }

    fn advance(self, call: &mut Call, count: Word, meets_end: Word) {
        let (source, showed_end) = (self.input_source(call), self.flag(call, Flag::ShowsEnd));
        self.set_flag(call, Flag::ShowsEnd, call.or(showed_end, meets_end));
        if self.contents(call).is_some() {
            let position = self.position(call);
            self.set(call, Self::POSITION, call.add(position, count));
        } else if let (Some(given), Some(count)) = (call.given_mut(), count.known()) {
            given.unread(source).drain(..count as usize);
        }
    }

    /// Gives whether it can be written. What nothing can read back is checked, and then dropped.
    pub(super) fn write(self, call: &mut Call, output: Output) -> Step<bool> {
        if !self.allows(call, Access::Write)? {
            return Ok(false);
        }
        if let Some(contents) = self.contents(call) {
            for piece in output.pieces(call)? {
                if piece.get(0).code.width() > 8 {
                    call.require_ascii(&piece)?;
                }
                let target = self.claim(call, contents, piece.length(call))?;
                call.store_letters(Word::TRUE, target, 1, &piece)?;
            }
        } else if self.is(call, Fixed::Stdout) {
            if call.is_paired() {
                output.transcribe(call)?;
            }
            call.print(Stream::Out, output.into_text());
        } else if self.is(call, Fixed::Stderr) {
            call.print(Stream::Err, output.into_text());
        }
        Ok(true)
    }

    /// Writing a block to a file only copies it, so it may hold pointers and uninitialised padding.
    pub(super) fn write_block(self, call: &mut Call, address: Value, size: Word) -> Step<bool> {
        if self.is(call, Fixed::Stdout) || self.is(call, Fixed::Stderr) {
            let letters = call.characters(address, 1, size)?;
            return self.write(call, Output::of_letters(letters));
        }
        call.access(address, size, Access::Read)?;
        let is_allowed = self.allows(call, Access::Write)?;
        if let Some(contents) = self.contents(call).filter(|_| is_allowed) {
            let target = self.claim(call, contents, size)?;
            call.copy(target, address, size)?;
        }
        Ok(is_allowed)
    }

    /// Makes room for so many bytes and moves past them. Gives where they go.
    fn claim(self, call: &mut Call, contents: Contents, size: Word) -> Step<Value> {
        let length = contents.length(call);
        let start = if self.has(call, Flag::Appends) { length } else { self.position(call) };
        let target = contents.make_room(call, start, size)?;
        self.set(call, Self::POSITION, call.add(start, size));
        Ok(target)
    }
}
