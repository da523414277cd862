//! Streams. What one reads is either settled, as in a concrete run or a file that the program wrote, or
//! unseen: made as it is read.

mod contents;
mod files;
mod read;
mod unseen;

use pathfold_ir::Id;

pub(super) use self::contents::Contents;
pub(super) use self::files::Mode;
pub(super) use self::unseen::{Unseen, Wanted};
use super::errno::EBADF;
use super::objects::Fixed;
use super::print::Output;
use super::text::{Letter, Places, Tape};
use super::{Invocation, Model};
use crate::inputs::Stream;
use crate::machine::{Machine, Step};
use crate::memory::Access;
use crate::state::{Header, ObjectId, Origin};
use crate::value::{Byte, Pointer, Value, Word};

pub(super) fn model(name: &str) -> Option<Model> {
    files::model(name).or_else(|| read::model(name))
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
}

const NAME: &str = "the FILE";

impl File {
    const BYTE_AHEAD: u64 = 7;
    /// A pointer to its [`Contents`], if it has them, and the position in those.
    const CONTENTS: u64 = 8;
    const POSITION: u64 = 16;
    /// The set of bytes that can't come next, since `scanf` would have taken them.
    const EXCLUDED: u64 = 24;
    pub(super) const SIZE: u64 = 56;

    pub(super) fn new(machine: &mut Machine) -> Step<Self> {
        Ok(Self(machine.library_object(NAME, Self::SIZE)?.object))
    }

    /// It must not have been closed.
    pub(super) fn standard(machine: &mut Machine, which: Fixed) -> Step<Self> {
        Self::at(machine, Pointer::to(machine.fixed(which)).into())
    }

    pub(super) fn of_argument(machine: &mut Machine, call: &Invocation, index: usize) -> Step<Self> {
        Self::at(machine, call.argument(index))
    }

    fn at(machine: &mut Machine, address: Value) -> Step<Self> {
        let file = Self(machine.access(address, Word::size(1), Access::Read)?.pointer.object);
        let is_fixed = file.0.index() < machine.fixed_objects() as usize;
        let is_new_input = machine.state.header(file.0).is_elastic;
        match machine.state.objects[file.0].origin.clone() {
            Origin::Library(name) if name == NAME || (is_fixed && name.starts_with("std")) => {}
            Origin::Input(promise) if is_new_input => file.adopt(machine, &promise.name)?,
            Origin::Input(_) if machine.state.header(file.0).size == Word::size(Self::SIZE) => {}
            _ => return machine.unsupported("a FILE that the library has not opened"),
        }
        Ok(file)
    }

    /// Makes a stream of what a `FILE *` input points to.
    fn adopt(self, machine: &mut Machine, name: &str) -> Step {
        let address = machine.state.header(self.0).address;
        let header = Header { address, ..Header::new(Word::size(Self::SIZE), Byte::Known(0)) };
        machine.state.change_header(self.0, |old| *old = header);
        (0..Self::SIZE).for_each(|offset| machine.state.set_byte(self.0, offset, Byte::Background));
        self.open_input(machine, name)
    }

    pub(super) fn is(self, machine: &Machine, which: Fixed) -> bool {
        self.0 == machine.fixed(which)
    }

    pub(super) fn flag(self, machine: &mut Machine, flag: Flag) -> Word {
        let byte = machine.stored_word(self.0, flag as u64, 1);
        machine.resize(byte, 1, false)
    }

    pub(super) fn has(self, machine: &mut Machine, flag: Flag) -> bool {
        self.flag(machine, flag) == Word::TRUE
    }

    pub(super) fn set_flag(self, machine: &mut Machine, flag: Flag, holds: Word) {
        self.set(machine, flag as u64, machine.resize(holds, 8, false));
    }

    /// A field that is back to zero leaves no trace, so that merging finds the stream unchanged.
    fn set(self, machine: &mut Machine, offset: u64, word: Word) {
        let size = word.width() / 8;
        if machine.stored_word(self.0, offset, size) == word {
            return;
        }
        for index in 0..size {
            let byte =
                if word.known() == Some(0) { Byte::Background } else { machine.byte_of(word.into(), index) };
            machine.state.set_byte(self.0, offset + u64::from(index), byte);
        }
    }

    pub(super) fn contents(self, machine: &mut Machine) -> Option<Contents> {
        match machine.read_at(self.0, Self::CONTENTS, 8) {
            Value::Pointer(pointer) => Some(Contents(pointer.object)),
            _ => None,
        }
    }

    fn position(self, machine: &mut Machine) -> Word {
        machine.stored_word(self.0, Self::POSITION, 8)
    }

    /// Whether it is open for this. If not, the call is to fail.
    pub(super) fn allows(self, machine: &mut Machine, how: Access) -> Step<bool> {
        let is_standard_output = self.is(machine, Fixed::Stdout) || self.is(machine, Fixed::Stderr);
        let is_refused = match how {
            Access::Read => is_standard_output || self.has(machine, Flag::IsWriteOnly),
            Access::Write => self.is(machine, Fixed::Stdin) || self.has(machine, Flag::IsReadOnly),
        };
        if is_refused {
            self.set_flag(machine, Flag::ShowsError, Word::TRUE);
            machine.set_errno(EBADF)?;
        }
        Ok(!is_refused)
    }

    /// Nothing if what it reads is settled, and comes from [`Tape::of_file`].
    pub(super) fn unseen(self, machine: &mut Machine) -> Option<Unseen> {
        (machine.given.is_none() && self.contents(machine).is_none()).then_some(Unseen(self))
    }

    /// A settled letter that is still unread.
    pub(super) fn letter_ahead(self, machine: &mut Machine, distance: usize) -> Step<Letter> {
        if let Some(contents) = self.contents(machine) {
            let position = self.position(machine);
            return contents.letter(machine, machine.add(position, Word::size(distance as u64)));
        }
        let source = self.input_source(machine);
        let byte = machine.given.as_mut().and_then(|given| given.peek(source, distance));
        Ok(byte.map_or(Letter::NONE, |byte| Letter::certain(Word::new(byte.into(), 8))))
    }

    /// The name of its bytes among the inputs of a run: nothing for those of stdin.
    fn input_source(self, machine: &Machine) -> Option<ObjectId> {
        (!self.is(machine, Fixed::Stdin)).then_some(self.0)
    }

    /// Moves on to where a parser of its tape has stopped.
    pub(super) fn consume(self, machine: &mut Machine, tape: &Tape, stops: &Places) {
        self.advance(machine, stops.index(machine), tape.has_met_end);
    }

    fn advance(self, machine: &mut Machine, count: Word, meets_end: Word) {
        let (source, showed_end) = (self.input_source(machine), self.flag(machine, Flag::ShowsEnd));
        self.set_flag(machine, Flag::ShowsEnd, machine.or(showed_end, meets_end));
        if self.contents(machine).is_some() {
            let position = self.position(machine);
            self.set(machine, Self::POSITION, machine.add(position, count));
        } else if let (Some(given), Some(count)) = (&mut machine.given, count.known()) {
            given.unread(source).drain(..count as usize);
        }
    }

    /// Gives whether it can be written. What goes to an input is checked, and then dropped.
    pub(super) fn write(self, machine: &mut Machine, output: Output) -> Step<bool> {
        if !self.allows(machine, Access::Write)? {
            return Ok(false);
        }
        if let Some(contents) = self.contents(machine) {
            for piece in output.pieces(machine)? {
                if piece.get(0).code.width() > 8 {
                    machine.require_ascii(&piece)?;
                }
                let target = self.claim(machine, contents, piece.length(machine));
                machine.store_letters(Word::TRUE, target, 1, &piece)?;
            }
        } else if self.is(machine, Fixed::Stdout) {
            machine.print(Stream::Out, output.into_text());
        } else if self.is(machine, Fixed::Stderr) {
            machine.print(Stream::Err, output.into_text());
        }
        Ok(true)
    }

    /// Writing a block to a file only copies it, so it may hold pointers and uninitialised padding.
    pub(super) fn write_block(self, machine: &mut Machine, address: Value, size: Word) -> Step<bool> {
        if self.is(machine, Fixed::Stdout) || self.is(machine, Fixed::Stderr) {
            let letters = machine.characters(address, 1, size)?;
            return self.write(machine, Output::of_letters(letters));
        }
        machine.access(address, size, Access::Read)?;
        let is_allowed = self.allows(machine, Access::Write)?;
        if let Some(contents) = self.contents(machine).filter(|_| is_allowed) {
            let target = self.claim(machine, contents, size);
            machine.copy(target, address, size)?;
        }
        Ok(is_allowed)
    }

    /// Makes room for so many bytes and moves past them. Gives where they go.
    fn claim(self, machine: &mut Machine, contents: Contents, size: Word) -> Value {
        let length = contents.length(machine);
        let start = if self.has(machine, Flag::Appends) { length } else { self.position(machine) };
        let end = machine.add(start, size);
        self.set(machine, Self::POSITION, end);
        let grows = machine.or(machine.eq(start, length), machine.below(length, end));
        contents.set_length(machine, machine.ite(grows, end, length));
        contents.address(machine, start)
    }
}
