//! Reading a stream that remembers nothing, but that stdin has ended.

use pathfold_exec::{Access, Area, Step};
use pathfold_ir::Scalar;
use pathfold_smt::BinaryOp;
use pathfold_state::cell::KNOWN_END;
use pathfold_state::{Happening, Text, Value, Word};

use super::Model;
use crate::Call;
use crate::objects::Fixed;
use crate::stream::File;

/// No object has so many bytes.
const LONGEST_BITS: u8 = 48;

pub(super) fn model(name: &str) -> Option<Model> {
    Some(match name {
        "getchar" | "getc" | "fgetc" | "_IO_getc" => get_character,
        "fgets" => get_line,
        "gets" => get_unbounded_line,
        "feof" => is_at_end,
        // These depend on what the stream has forgotten.
        "ungetc" | "ungetwc" | "ferror" | "freopen" => {
            |call| call.unsupported(&format!("{} in a proof", call.name))
        }
        _ => return None,
    })
}

/// The argument, or else stdin, if it is open for reading input that is made as it is read.
fn source(call: &mut Call, argument: Option<usize>) -> Step<Option<File>> {
    let file = match argument {
        Some(index) => File::of_argument(call, index)?,
        None => File::standard(call, Fixed::Stdin)?,
    };
    Ok((file.unseen(call).is_some() && file.allows(call, Access::Read)?).then_some(file))
}

fn get_character(call: &mut Call) -> Step<Option<Value>> {
    let Some(file) = source(call, (call.name != "getchar").then_some(0))? else { return Ok(None) };
    let (has_ended, byte) = (call.loose_end(file), call.unknown(8));
    call.note_consumed(call.not(has_ended));
    Ok(Some(call.ite(has_ended, Word::new(u64::MAX, 32), call.resize(byte, 32, false)).into()))
}

fn get_line(call: &mut Call) -> Step<Option<Value>> {
    let (target, size) = (call.pointer_argument(0)?, call.integer_argument(1, Scalar::INT)?);
    let Some(file) = source(call, Some(2))? else { return Ok(None) };
    call.leave_out(call.binary(BinaryOp::Sle, size, Word::new(1, 32)), "a line with no room in a proof")?;
    let limit = call.resize(call.sub(size, Word::new(1, 32)), 64, false);
    line(call, file, target, |call| call.loose_count(Some(limit)))
}

fn get_unbounded_line(call: &mut Call) -> Step<Option<Value>> {
    let (target, Some(file)) = (call.pointer_argument(0)?, source(call, None)?) else { return Ok(None) };
    line(call, file, target, |call| call.any_length())
}

fn line(
    call: &mut Call,
    file: File,
    target: Value,
    length: impl Fn(&mut Call) -> Word,
) -> Step<Option<Value>> {
    let has_ended = call.loose_end(file);
    if !call.happens("a line", call.not(has_ended), "end of input")? {
        return Ok(Some(Value::NULL));
    }
    call.note_consumed(Word::TRUE);
    let length = length(call);
    call.store_loose_string(Word::TRUE, target, length).and(Ok(Some(target)))
}

fn is_at_end(call: &mut Call) -> Step<Option<Value>> {
    let file = File::of_argument(call, 0)?;
    if file.unseen(call).is_none() {
        return Ok(None);
    }
    let known = if call.mentions(&["clearerr", "rewind"]) { Word::FALSE } else { call.known_end(file) };
    let is_shown = call.unknown(1);
    Ok(Some(call.resize(call.or(known, is_shown), 32, false).into()))
}

impl Call<'_, '_> {
    fn known_end(&mut self, file: File) -> Word {
        let known = if file.is(self, Fixed::Stdin) { self.get(KNOWN_END) } else { Value::Known(0) };
        self.as_number(known, 1).map_or(Word::FALSE, |it| it.bits)
    }

    /// The inputs on which a read finds the end at once.
    pub(crate) fn loose_end(&mut self, file: File) -> Word {
        let (known, ends_now) = (self.known_end(file), self.unknown(1));
        let has_ended = self.or(known, ends_now);
        if file.is(self, Fixed::Stdin) {
            self.set(KNOWN_END, has_ended.into());
        }
        has_ended
    }

    /// On these inputs the call takes a byte, so a loop around it does not run on the spot.
    pub(crate) fn note_consumed(&mut self, guard: Word) {
        self.note(guard, Happening::Stdin(Text::new(Vec::new(), |_| Vec::new())));
    }

    pub(super) fn any_length(&mut self) -> Word {
        let length = self.unknown(LONGEST_BITS);
        self.resize(length, 64, false)
    }

    /// From 1 on. The limit is at least that.
    pub(crate) fn loose_count(&mut self, limit: Option<Word>) -> Word {
        let count = self.any_length();
        self.constrain(self.below(Word::size(0), count));
        limit.into_iter().for_each(|limit| self.constrain(self.at_most(count, limit)));
        count
    }

    /// Writes so many bytes of any value and a terminator, on the inputs that meet `guard`.
    pub(crate) fn store_loose_string(&mut self, guard: Word, address: Value, length: Word) -> Step {
        let size = self.add(length, Word::size(1));
        let Some(area) = self.access_if(guard, address, size, Access::Write)? else { return Ok(()) };
        self.fill_arbitrarily(&area, self.ite(guard, length, Word::size(0)))?;
        self.write_if(guard, &Area { offset: self.add(area.offset, length), ..area }, 1, Value::Known(0))
    }
}
