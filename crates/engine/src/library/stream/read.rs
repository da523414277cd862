//! Reading characters, lines and blocks from a stream (C17 7.21.7, 7.21.8.1).

use pathfold_ir::Scalar;
use pathfold_smt::BinaryOp;

use super::{File, Flag, Unseen, Wanted};
use crate::library::objects::Fixed;
use crate::library::text::{ByteSet, Letters, Tape, UNLIMITED};
use crate::library::{Invocation, MINUS_ONE, Model};
use crate::machine::{Machine, Step};
use crate::memory::Access;
use crate::value::{Value, Word};

pub(super) fn model(name: &str) -> Option<Model> {
    Some(match name {
        "getchar" | "getwchar" | "getc" | "fgetc" | "_IO_getc" | "getwc" | "fgetwc" => get_character,
        "ungetc" | "ungetwc" => put_back,
        "fgets" | "fgetws" => get_line,
        "gets" => get_unbounded_line,
        "getline" | "getdelim" => get_allocated_line,
        "fread" => read_elements,
        "feof" => is_at_end,
        _ => return None,
    })
}

impl File {
    /// The bytes up to and with a delimiter, or nothing at the end.
    fn line(self, machine: &mut Machine, wanted: &Wanted, delimiter: u8) -> Step<Option<Letters>> {
        if !self.allows(machine, Access::Read)? {
            return Ok(None);
        }
        if let Some(unseen) = self.unseen(machine) {
            return unseen.line(machine, wanted, delimiter);
        }
        let line = self.take_settled(machine, wanted.limit, ByteSet::of(&[delimiter]))?;
        Ok(machine.happens("a line", line.get(0).is_there, Unseen::END)?.then_some(line))
    }

    fn take_settled(self, machine: &mut Machine, limit: Word, delimiters: ByteSet) -> Step<Letters> {
        let (mut tape, mut line, mut goes_on) = (Tape::of_file(self), Letters::default(), Word::TRUE);
        tape.limit = limit;
        loop {
            let letter = tape.look(machine, goes_on, line.0.len())?;
            if letter.is_there == Word::FALSE {
                self.advance(machine, line.length(machine), tape.has_met_end);
                return Ok(line);
            }
            goes_on = machine.and(letter.is_there, machine.not(delimiters.contains(machine, letter.code)));
            line.0.push(letter);
        }
    }

    /// Reads up to `size` bytes into an argument of the call. Gives their number.
    pub(crate) fn read_block(
        self,
        machine: &mut Machine,
        call: &Invocation,
        index: usize,
        size: Word,
    ) -> Step<Word> {
        let target = machine.pointer_argument(call, index)?;
        if !machine.usually("reads", machine.not(machine.is(size, 0)), "no bytes are wanted")? {
            return Ok(Word::size(0));
        }
        if let Some(contents) = self.contents(machine) {
            let (position, length) = (self.position(machine), contents.length(machine));
            let left =
                machine.ite(machine.below(position, length), machine.sub(length, position), Word::size(0));
            let count = machine.ite(machine.below(left, size), left, size);
            machine.copy(target, contents.address(machine, position), count)?;
            self.advance(machine, count, machine.below(left, size));
            return Ok(count);
        }
        let letters = match self.unseen(machine) {
            Some(unseen) => unseen.block(
                machine,
                &Wanted { name: machine.argument_text(call, index), limit: size, target: None },
            )?,
            None => self.take_settled(machine, size, ByteSet::NONE)?,
        };
        machine.store_letters(Word::TRUE, target, 1, &letters)?;
        Ok(letters.length(machine))
    }
}

fn get_character(machine: &mut Machine, call: &Invocation) -> Step<Value> {
    let file = match call.name.ends_with("char") {
        true => File::standard(machine, Fixed::Stdin)?,
        false => File::of_argument(machine, call, 0)?,
    };
    let byte = match file.unseen(machine) {
        _ if !file.allows(machine, Access::Read)? => None,
        Some(unseen) => {
            let byte = unseen.peek(machine, &machine.receiver_name())?;
            unseen.set_ahead(machine, None);
            byte
        }
        None => {
            let letter = file.take_settled(machine, Word::size(1), ByteSet::NONE)?.get(0);
            machine.happens("a byte", letter.is_there, Unseen::END)?.then_some(letter.code)
        }
    };
    Ok(byte.map_or(MINUS_ONE, |byte| machine.resize(byte, 32, false).into()))
}

fn put_back(machine: &mut Machine, call: &Invocation) -> Step<Value> {
    let (code, file) =
        (machine.integer_argument(call, 0, Scalar::INT)?, File::of_argument(machine, call, 1)?);
    let is_character = machine.not(machine.is(code, u64::MAX));
    if !machine.usually("a character", is_character, "EOF")? || !file.allows(machine, Access::Read)? {
        return Ok(MINUS_ONE);
    }
    let (byte, source) = (machine.resize(code, 8, false), file.input_source(machine));
    if let Some(contents) = file.contents(machine) {
        let position = file.position(machine);
        let before = machine.sub(position, Word::size(1));
        let last = contents.letter(machine, before)?;
        let is_last = machine.and(last.is_there, machine.eq(last.code, byte));
        machine.leave_out(machine.not(is_last), "putting back into a file what was not just read from it")?;
        file.set(machine, File::POSITION, before);
    } else if let Some(given) = &mut machine.given {
        given.unread(source).push_front(byte.known().unwrap_or_default() as u8);
    } else if Unseen(file).ahead(machine).is_some() || Unseen(file).excluded(machine) != ByteSet::NONE {
        return machine.unsupported("ungetc straight after ungetc or scanf");
    } else {
        Unseen(file).set_ahead(machine, Some(byte));
    }
    file.set_flag(machine, Flag::ShowsEnd, Word::FALSE);
    Ok(machine.resize(byte, 32, false).into())
}

fn get_line(machine: &mut Machine, call: &Invocation) -> Step<Value> {
    let (target, size) =
        (machine.pointer_argument(call, 0)?, machine.integer_argument(call, 1, Scalar::INT)?);
    let (file, unit) = (File::of_argument(machine, call, 2)?, call.unit());
    let has_room = machine.binary(BinaryOp::Slt, Word::new(1, 32), size);
    let line = if machine.usually("reads", has_room, "no room for a character")? {
        let limit = machine.resize(machine.sub(size, Word::new(1, 32)), 64, false);
        file.line(
            machine,
            &Wanted { name: machine.argument_text(call, 0), limit, target: Some((target, unit)) },
            b'\n',
        )?
    } else {
        machine.happens("room for a terminator", machine.is(size, 1), "no room")?.then(Letters::default)
    };
    let Some(line) = line else { return Ok(Value::NULL) };
    machine.store_string(Word::TRUE, target, unit, &line)?;
    Ok(target)
}

fn get_unbounded_line(machine: &mut Machine, call: &Invocation) -> Step<Value> {
    let (target, file) = (machine.pointer_argument(call, 0)?, File::standard(machine, Fixed::Stdin)?);
    let wanted = Wanted { name: machine.argument_text(call, 0), limit: UNLIMITED, target: Some((target, 1)) };
    let Some(mut line) = file.line(machine, &wanted, b'\n')? else { return Ok(Value::NULL) };
    for letter in &mut line.0 {
        letter.is_there = machine.and(letter.is_there, machine.not(machine.is(letter.code, b'\n'.into())));
    }
    machine.store_string(Word::TRUE, target, 1, &line)?;
    Ok(target)
}

fn get_allocated_line(machine: &mut Machine, call: &Invocation) -> Step<Value> {
    /// What glibc allocates first, even if there is no line.
    const FIRST_SIZE: Word = Word::size(120);
    let has_delimiter = call.name == "getdelim";
    let delimiter = if has_delimiter { machine.known_argument(call, 2, "a delimiter")? as u8 } else { b'\n' };
    let file = File::of_argument(machine, call, 2 + usize::from(has_delimiter))?;
    let old = machine.load(call.argument(0), Scalar::Pointer)?;
    if machine.use_pointer_if(Word::TRUE, old, crate::inputs::FirstUse::NullTest, &|_| None)? == Value::NULL
        && !replace_buffer(machine, call, FIRST_SIZE)?
    {
        return Ok(MINUS_ONE);
    }
    let Some(line) = allocated_line(machine, call, file, delimiter)? else { return Ok(MINUS_ONE) };
    let (length, size) = (line.length(machine), machine.load(call.argument(1), Scalar::SIZE)?);
    let size = machine.use_value(size, 64)?;
    let fits = machine.usually("fits", machine.below(length, size), "needs a larger buffer")?;
    if !fits && !replace_buffer(machine, call, machine.add(length, Word::size(1)))? {
        return Ok(MINUS_ONE);
    }
    let buffer = machine.load(call.argument(0), Scalar::Pointer)?;
    machine.store_string(Word::TRUE, buffer, 1, &line)?;
    Ok(length.into())
}

/// No buffer limits the line, so an assumption does.
fn allocated_line(
    machine: &mut Machine,
    call: &Invocation,
    file: File,
    delimiter: u8,
) -> Step<Option<Letters>> {
    let mut wanted = Wanted { name: machine.argument_text(call, 0), limit: UNLIMITED, target: None };
    if file.unseen(machine).is_none() {
        return file.line(machine, &wanted, delimiter);
    }
    let longest = machine.longest_string()?;
    machine
        .ledger
        .assume(&format!("a line that {} reads has at most {longest} characters (--max-string)", call.name));
    wanted.limit = Word::size(longest + 1);
    let line = file.line(machine, &wanted, delimiter)?;
    if let Some(last) = line.as_ref().map(|line| line.get(longest as usize)) {
        let is_complete = machine.or(machine.not(last.is_there), machine.is(last.code, delimiter.into()));
        machine.assume(is_complete, |_| "the line is too long".to_owned())?;
    }
    Ok(line)
}

/// Gives whether the allocation succeeds.
fn replace_buffer(machine: &mut Machine, call: &Invocation, size: Word) -> Step<bool> {
    let old = machine.load(call.argument(0), Scalar::Pointer)?;
    let old = machine.block_to_free(old)?;
    let Some(new) = machine.try_allocate(call, size, false)? else { return Ok(false) };
    old.into_iter().for_each(|old| machine.free(old));
    machine.store(call.argument(0), Scalar::Pointer, new.into())?;
    machine.store(call.argument(1), Scalar::SIZE, size.into())?;
    Ok(true)
}

fn read_elements(machine: &mut Machine, call: &Invocation) -> Step<Value> {
    let (each, count) = (machine.size_argument(call, 1)?, machine.size_argument(call, 2)?);
    let (file, size) = (File::of_argument(machine, call, 3)?, machine.mul(each, count));
    if !file.allows(machine, Access::Read)? {
        return Ok(Value::Known(0));
    }
    let bytes = file.read_block(machine, call, 0, size)?;
    Ok(machine.ite(machine.is(each, 0), Word::size(0), machine.binary(BinaryOp::UDiv, bytes, each)).into())
}

fn is_at_end(machine: &mut Machine, call: &Invocation) -> Step<Value> {
    let file = File::of_argument(machine, call, 0)?;
    // `scanf` has looked for the byte after its last field, and only now does it matter whether there was one.
    if let Some(unseen) = file.unseen(machine).filter(|unseen| unseen.excluded(machine) != ByteSet::NONE) {
        unseen.peek(machine, "next")?;
    }
    Ok(file.flag(machine, Flag::ShowsEnd).into())
}
