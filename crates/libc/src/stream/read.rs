//! Reading characters, lines and blocks from a stream (C17 7.21.7, 7.21.8.1).

use pathfold_exec::{Access, FirstUse, Step};
use pathfold_ir::{IntKind, Scalar};
use pathfold_smt::BinaryOp;
use pathfold_state::{Value, Word};
use pathfold_wire::Size;

use super::{Contents, File, Flag, Unseen, Wanted};
use crate::objects::Fixed;
use crate::paired::SharedInput;
use crate::text::{ByteSet, Letters, Tape, UNLIMITED};
use crate::{Call, MINUS_ONE, Model};

pub(super) fn model(name: &str) -> Option<Model> {
    Some(match name {
        "getchar" | "getwchar" | "getc" | "fgetc" | "_IO_getc" | "getwc" | "fgetwc" => get_character,
        "ungetc" | "ungetwc" => put_back,
        "fgets" | "fgetws" => get_line,
        "gets" => get_unbounded_line,
        "getline" | "getdelim" => get_allocated_line,
        "fread" => read_elements,
        _ => return None,
    })
}

impl File {
    /// The bytes up to and with a delimiter, or nothing at the end.
    fn line(self, call: &mut Call, wanted: &Wanted, delimiter: u8) -> Step<Option<Letters>> {
        if !self.allows(call, Access::Read)? {
            return Ok(None);
        }
        if let Some(unseen) = self.unseen(call) {
            return unseen.line(call, wanted, delimiter);
        }
        if let Some(input) = SharedInput::of(call, |_| wanted.name.clone())? {
            let line = input.line(call, wanted.limit, delimiter)?;
            return call.keep_to_valid_input(line.is_some(), true).and(Ok(line));
        }
        let line = self.take_settled(call, wanted.limit, ByteSet::of(&[delimiter]))?;
        call.keep_to_valid_input(!line.0.is_empty(), true)?;
        if call.is_typed_in() && !line.0.is_empty() && self.has(call, Flag::ShowsEnd) {
            call.note_outcome(Unseen::LAST_LINE);
        }
        Ok(call.happens("a line", line.get(0).is_there, Unseen::END)?.then_some(line))
    }

    fn take_settled(self, call: &mut Call, limit: Word, delimiters: ByteSet) -> Step<Letters> {
        self.prepare(call, limit)?;
        let (mut tape, mut line, mut goes_on) = (Tape::of_file(self), Letters::default(), Word::TRUE);
        tape.limit = limit;
        loop {
            let letter = tape.look(call, goes_on, line.0.len())?;
            if letter.is_there == Word::FALSE {
                self.advance(call, line.length(call), tape.has_met_end);
                return Ok(line);
            }
            goes_on = call.and(letter.is_there, call.not(delimiters.contains(call, letter.code)));
            line.0.push(letter);
        }
    }

    /// Reads up to `size` bytes into an argument of the call. Gives their number.
    pub(crate) fn read_block(self, call: &mut Call, index: usize, size: Word) -> Step<Word> {
        let target = call.pointer_argument(index)?;
        if !call.usually("reads", call.not(call.is(size, 0)), "no bytes are wanted")? {
            return Ok(Word::size(0));
        }
        if let Some(contents) = self.contents(call) {
            return self.read_contents(call, contents, target, size);
        }
        if let Some(unseen) = self.unseen(call) {
            let wanted = Wanted { name: call.argument_text(index), limit: size, target: Some((target, 1)) };
            return unseen.block(call, &wanted, target);
        }
        let letters = match SharedInput::of(call, |call| call.argument_text(index))? {
            Some(input) => input.take(call, ByteSet::ALL, size, ["", ""])?,
            None => self.take_settled(call, size, ByteSet::NONE)?,
        };
        call.keep_to_valid_input(!letters.0.is_empty(), true)?;
        call.store_letters(Word::TRUE, target, 1, &letters)?;
        let length = letters.length(call);
        call.note_outcome(match length.known() {
            Some(0) => Unseen::END,
            _ if length == size => Unseen::WHOLE_BLOCK,
            _ => Unseen::LAST_BLOCK,
        });
        Ok(length)
    }

    /// Whether the bytes fit is decided before any of them is made.
    fn read_contents(self, call: &mut Call, contents: Contents, target: Value, size: Word) -> Step<Word> {
        let (mut position, length) = (self.position(call), contents.length(call));
        let left = call.ite(call.below(position, length), call.sub(length, position), Word::size(0));
        let count = call.ite(call.below(left, size), left, size);
        if let Some(area) = call.access_if(call.not(call.is(count, 0)), target, count, Access::Write)? {
            let room = call.room(&area).min(call.range(size).1);
            position = contents.prepare_block(call, position, room)?;
            let source = contents.area(call, position);
            let most = if area.may_overflow { u64::MAX } else { room }.min(call.range(length).1);
            let copied = call.low_bits_for(count, most);
            call.copy_areas(&area, &source, copied)?;
        }
        self.set(call, Self::POSITION, position);
        self.advance(call, count, call.below(left, size));
        Ok(count)
    }

    /// Reads so many bytes into the second argument, on the inputs that have them.
    pub(crate) fn read_exactly(self, call: &mut Call, count: Word) -> Step<Word> {
        let target = call.pointer_argument(1)?;
        let Some(unseen) = self.unseen(call) else { return self.read_block(call, 1, count) };
        unseen.settle(call, false)?;
        if unseen.has_ended(call) {
            return call.drop_path("the input has ended".to_owned());
        }
        let wanted = Wanted { name: call.argument_text(1), limit: count, target: Some((target, 1)) };
        unseen.bytes(call, &wanted, target, count).and(Ok(count))
    }
}

fn get_character(call: &mut Call) -> Step<Value> {
    let file = match call.name.ends_with("char") {
        true => File::standard(call, Fixed::Stdin)?,
        false => File::of_argument(call, 0)?,
    };
    let byte = match file.unseen(call) {
        _ if !file.allows(call, Access::Read)? => None,
        Some(unseen) => {
            let byte = unseen.peek(call, &call.receiver_name())?;
            unseen.set_ahead(call, None);
            byte
        }
        None if let Some(input) = SharedInput::of(call, |call| call.receiver_name())? => {
            input.character(call)?
        }
        None => {
            let letter = file.take_settled(call, Word::size(1), ByteSet::NONE)?.get(0);
            call.happens("a byte", letter.is_there, Unseen::END)?.then_some(letter.code)
        }
    };
    Ok(byte.map_or(MINUS_ONE, |byte| call.resize(byte, 32, false).into()))
}

fn put_back(call: &mut Call) -> Step<Value> {
    let (code, file) = (call.integer_argument(0, Scalar::INT)?, File::of_argument(call, 1)?);
    let is_character = call.not(call.is(code, u64::MAX));
    if !call.usually("a character", is_character, "EOF")? || !file.allows(call, Access::Read)? {
        return Ok(MINUS_ONE);
    }
    file.unseen(call).map_or(Ok(()), |unseen| unseen.settle(call, false))?;
    let (byte, source) = (call.resize(code, 8, false), file.input_source(call));
    if let Some(contents) = file.contents(call) {
        let position = file.position(call);
        let before = call.sub(position, Word::size(1));
        contents.prepare(call, before, Word::size(1))?;
        let last = contents.letter(call, before)?;
        let is_last = call.and(last.is_there, call.eq(last.code, byte));
        call.leave_out(call.not(is_last), "putting back into a file what was not just read from it")?;
        file.set(call, File::POSITION, before);
    } else if let Some(given) = call.given_mut() {
        given.unread(source).push_front(byte.known().unwrap_or_default() as u8);
    } else if let Some(input) = SharedInput::of(call, |_| "next".to_owned())? {
        input.put_back(call, byte)?;
    } else if Unseen(file).ahead(call).is_some() || Unseen(file).excluded(call) != ByteSet::NONE {
        return call.unsupported("ungetc straight after ungetc or scanf");
    } else {
        Unseen(file).exclude(call, ByteSet::NONE);
        Unseen(file).set_ahead(call, Some(byte));
    }
    file.set_flag(call, Flag::ShowsEnd, Word::FALSE);
    Ok(call.resize(byte, 32, false).into())
}

fn get_line(call: &mut Call) -> Step<Value> {
    let (target, size) = (call.pointer_argument(0)?, call.integer_argument(1, Scalar::INT)?);
    let (file, unit) = (File::of_argument(call, 2)?, call.unit());
    let has_room = call.binary(BinaryOp::Slt, Word::new(1, 32), size);
    let line = if call.usually("reads", has_room, "no room for a character")? {
        let limit = call.resize(call.sub(size, Word::new(1, 32)), 64, false);
        file.line(
            call,
            &Wanted {
                name: call.target_text(0, IntKind::Char.scalar()),
                limit,
                target: Some((target, unit)),
            },
            b'\n',
        )?
    } else {
        call.happens("room for a terminator", call.is(size, 1), "no room")?.then(Letters::default)
    };
    let Some(line) = line else { return Ok(Value::NULL) };
    call.store_string(Word::TRUE, target, unit, &line)?;
    Ok(target)
}

fn get_unbounded_line(call: &mut Call) -> Step<Value> {
    let (target, file) = (call.pointer_argument(0)?, File::standard(call, Fixed::Stdin)?);
    let wanted = Wanted {
        name: call.target_text(0, IntKind::Char.scalar()),
        limit: UNLIMITED,
        target: Some((target, 1)),
    };
    let Some(mut line) = file.line(call, &wanted, b'\n')? else { return Ok(Value::NULL) };
    for letter in &mut line.0 {
        letter.is_there = call.and(letter.is_there, call.not(call.is(letter.code, b'\n'.into())));
    }
    call.keep_to_assumed_length(target, &line)?;
    call.store_string(Word::TRUE, target, 1, &line)?;
    Ok(target)
}

fn get_allocated_line(call: &mut Call) -> Step<Value> {
    /// What glibc allocates first, even if there is no line.
    const FIRST_SIZE: Word = Word::size(120);
    let has_delimiter = call.name == "getdelim";
    let delimiter = if has_delimiter { call.known_argument(2, "a delimiter")? as u8 } else { b'\n' };
    let file = File::of_argument(call, 2 + usize::from(has_delimiter))?;
    let old = call.load(call.argument(0), Scalar::Pointer)?;
    if call.use_pointer_if(Word::TRUE, old, FirstUse::NullTest, &|_| None)? == Value::NULL
        && !replace_buffer(call, FIRST_SIZE)?
    {
        return Ok(MINUS_ONE);
    }
    let Some(line) = allocated_line(call, file, delimiter)? else { return Ok(MINUS_ONE) };
    let (length, size) = (line.length(call), call.load(call.argument(1), Scalar::SIZE)?);
    let size = call.use_value(size, 64)?;
    let fits = call.usually("fits", call.below(length, size), "needs a larger buffer")?;
    if !fits && !replace_buffer(call, call.add(length, Word::size(1)))? {
        return Ok(MINUS_ONE);
    }
    let buffer = call.load(call.argument(0), Scalar::Pointer)?;
    call.store_string(Word::TRUE, buffer, 1, &line)?;
    Ok(length.into())
}

/// No buffer limits the line, so the run's bound does.
fn allocated_line(call: &mut Call, file: File, delimiter: u8) -> Step<Option<Letters>> {
    let mut wanted = Wanted { name: call.argument_text(0), limit: UNLIMITED, target: None };
    if file.unseen(call).is_none() {
        return file.line(call, &wanted, delimiter);
    }
    let longest = call.bound(Size::Characters).min(super::wanted::MOST_MADE - 1);
    wanted.limit = Word::size(longest + 1);
    let line = file.line(call, &wanted, delimiter)?;
    if let Some(last) = line.as_ref().map(|line| line.get(longest as usize)) {
        let is_complete = call.or(call.not(last.is_there), call.is(last.code, delimiter.into()));
        call.keep_within(Size::Characters, longest, call.not(is_complete))?;
    }
    Ok(line)
}

/// Gives whether the allocation succeeds.
fn replace_buffer(call: &mut Call, size: Word) -> Step<bool> {
    let old = call.load(call.argument(0), Scalar::Pointer)?;
    let old = call.block_to_free(old)?;
    let Some(new) = call.try_allocate(size, false)? else { return Ok(false) };
    old.into_iter().for_each(|old| call.free(old));
    call.store(call.argument(0), Scalar::Pointer, new.into())?;
    call.store(call.argument(1), Scalar::SIZE, size.into())?;
    Ok(true)
}

fn read_elements(call: &mut Call) -> Step<Value> {
    let (each, count) = (call.size_argument(1)?, call.size_argument(2)?);
    let (file, size) = (File::of_argument(call, 3)?, call.mul(each, count));
    if !file.allows(call, Access::Read)? {
        return Ok(Value::Known(0));
    }
    let bytes = file.read_block(call, 0, size)?;
    Ok(call.ite(call.is(each, 0), Word::size(0), call.binary(BinaryOp::UDiv, bytes, each)).into())
}
