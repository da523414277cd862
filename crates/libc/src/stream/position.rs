//! Positioning streams, and their indicators (C17 7.21.9, 7.21.10).

use pathfold_exec::{Access, Step};
use pathfold_ir::Scalar;
use pathfold_smt::BinaryOp;
use pathfold_state::{Value, Word};

use super::{EIO, File, Flag};
use crate::errno::{EINVAL, ESPIPE};
use crate::objects::Fixed;
use crate::paired::SharedInput;
use crate::text::UNLIMITED;
use crate::{Call, MINUS_ONE, Model, VOID, ZERO};

pub(super) fn model(name: &str) -> Option<Model> {
    Some(match name {
        "fflush" => flush,
        "setbuf" | "setvbuf" => set_buffer,
        "setlinebuf" | "fwide" => |call| File::of_argument(call, 0).and(ZERO),
        "feof" => is_at_end,
        "ferror" => has_error,
        "clearerr" => |call| File::of_argument(call, 0)?.clear_indicators(call).and(VOID),
        "fseek" | "fseeko" => seek,
        "ftell" | "ftello" => |call| File::of_argument(call, 0)?.tell(call),
        "rewind" => rewind,
        "fgetpos" => get_position,
        "fsetpos" => set_position,
        _ => return None,
    })
}

impl File {
    fn clear_indicators(self, call: &mut Call) -> Step {
        self.unseen(call).map_or(Ok(()), |unseen| unseen.catch_up(call, false))?;
        self.set_flag(call, Flag::ShowsEnd, Word::FALSE);
        self.set_flag(call, Flag::ShowsError, Word::FALSE);
        Ok(())
    }

    /// The standard streams are pipes, which have no position.
    fn tell(self, call: &mut Call) -> Step<Value> {
        if self.contents(call).is_none() { call.fail_with(ESPIPE) } else { Ok(self.position(call).into()) }
    }

    /// Follows the second and third arguments. Gives the new position, unless it fails.
    pub(crate) fn seek_by_arguments(self, call: &mut Call) -> Step<Option<Word>> {
        let offset = call.integer_argument(1, Scalar::LONG)?;
        let origin = call.known_argument(2, "an origin")?;
        self.seek(call, offset, origin)
    }

    fn seek(self, call: &mut Call, offset: Word, origin: i32) -> Step<Option<Word>> {
        let Some(contents) = self.contents(call) else { return call.set_errno(ESPIPE).and(Ok(None)) };
        let start = match origin {
            0 => Word::size(0),
            1 => self.position(call),
            2 => contents.length(call),
            _ => UNLIMITED,
        };
        let position = call.add(start, offset);
        let is_valid =
            call.and(Word::truth(start != UNLIMITED), call.binary(BinaryOp::Sle, Word::size(0), position));
        if !call.usually("moves", is_valid, "before the start")? {
            return call.set_errno(EINVAL).and(Ok(None));
        }
        self.set(call, Self::POSITION, position);
        self.forget_direction(call);
        self.set_flag(call, Flag::ShowsEnd, Word::FALSE);
        Ok(Some(position))
    }
}

fn is_at_end(call: &mut Call) -> Step<Value> {
    let file = File::of_argument(call, 0)?;
    if file.is(call, Fixed::Stdin)
        && let Some(input) = SharedInput::of(call, |_| "next".to_owned())?
    {
        return Ok(Value::Known(input.catch_up(call)?.into()));
    }
    file.unseen(call).map_or(Ok(()), |unseen| unseen.catch_up(call, false))?;
    let shows_end = file.flag(call, Flag::ShowsEnd);
    if shows_end != Word::FALSE && call.mentions(&["ferror"]) {
        file.set_flag(call, Flag::IsEndExplained, Word::TRUE);
    }
    Ok(shows_end.into())
}

/// An input may have stopped for an error, unless `feof` has said otherwise.
fn has_error(call: &mut Call) -> Step<Value> {
    let file = File::of_argument(call, 0)?;
    file.unseen(call).map_or(Ok(()), |unseen| unseen.catch_up(call, true))?;
    let is_input = file.contents(call).is_none();
    if is_input && file.has(call, Flag::ShowsEnd) && !file.has(call, Flag::IsEndExplained) {
        file.set_flag(call, Flag::IsEndExplained, Word::TRUE);
        if call.rarely_happens("finds an error", ["the end of input", "an error"])? {
            file.set_flag(call, Flag::ShowsEnd, Word::FALSE);
            file.set_flag(call, Flag::ShowsError, Word::TRUE);
            call.set_errno(EIO)?;
        }
    }
    Ok(file.flag(call, Flag::ShowsError).into())
}

fn flush(call: &mut Call) -> Step<Value> {
    match call.optional_argument(0)? {
        Some(address) => File::at(call, address)?.forget_direction(call),
        None => File::flush_all(call),
    }
    ZERO
}

fn seek(call: &mut Call) -> Step<Value> {
    let position = File::of_argument(call, 0)?.seek_by_arguments(call)?;
    position.map_or(Ok(MINUS_ONE), |_| ZERO)
}

fn rewind(call: &mut Call) -> Step<Value> {
    let file = File::of_argument(call, 0)?;
    file.seek(call, Word::size(0), 0)?;
    file.clear_indicators(call).and(VOID)
}

fn get_position(call: &mut Call) -> Step<Value> {
    match File::of_argument(call, 0)?.tell(call)? {
        MINUS_ONE => Ok(MINUS_ONE),
        position => call.store(call.argument(1), Scalar::LONG, position).and(ZERO),
    }
}

fn set_position(call: &mut Call) -> Step<Value> {
    let (file, position) = (File::of_argument(call, 0)?, call.load(call.argument(1), Scalar::LONG)?);
    let position = call.use_value(position, 64)?;
    file.seek(call, position, 0)?.map_or(Ok(MINUS_ONE), |_| ZERO)
}

/// The stream may write all of the buffer that it is promised.
fn set_buffer(call: &mut Call) -> Step<Value> {
    const BUFSIZ: Word = Word::size(8192);
    File::of_argument(call, 0)?;
    if let Some(buffer) = call.optional_argument(1)? {
        let size = if call.name == "setbuf" { BUFSIZ } else { call.size_argument(3)? };
        call.access(buffer, size, Access::Write)?;
    }
    ZERO
}
