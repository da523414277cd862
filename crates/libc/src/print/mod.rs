//! Output: the `printf` family (C17 7.21.6), and writing characters, strings and blocks.

mod concrete;
mod format;
mod mismatch;
mod output;
mod piece;
mod real;
mod symbolic;

use pathfold_exec::Step;
use pathfold_ir::Scalar;
use pathfold_state::{Value, Word};

pub(super) use self::format::Reader;
pub(super) use self::mismatch::{Arguments, Needed};
pub(super) use self::output::Output;
pub use self::piece::{Number, Padding, Piece, Printed};
use super::stream::File;
use super::text::{Letter, Letters, UNLIMITED};
use super::{MINUS_ONE, Model};
use crate::Call;
use crate::objects::Fixed;

pub(super) fn model(name: &str) -> Option<Model> {
    Some(match name {
        "printf" | "vprintf" | "wprintf" | "vwprintf" => |call| {
            let file = File::standard(call, Fixed::Stdout)?;
            print(call, file, 0)
        },
        "fprintf" | "vfprintf" | "fwprintf" | "vfwprintf" => |call| {
            let file = File::of_argument(call, 0)?;
            print(call, file, 1)
        },
        "dprintf" | "vdprintf" => |call| match File::of_descriptor(call)? {
            Some(file) => print(call, file, 1),
            None => Ok(Output::new(call, 1, true)?.length(call)?.into()),
        },
        "sprintf" | "vsprintf" => |call| Ok(print_to_string(call, UNLIMITED, 1)?.into()),
        "snprintf" | "vsnprintf" | "swprintf" | "vswprintf" => print_truncating,
        "asprintf" | "vasprintf" => print_to_new_block,
        "putchar" | "putwchar" | "putc" | "fputc" | "_IO_putc" | "putwc" | "fputwc" => put_character,
        "puts" | "fputs" | "fputws" => put_string,
        "fwrite" => write_elements,
        _ => return None,
    })
}

fn print(call: &mut Call, file: File, format: usize) -> Step<Value> {
    let is_counted = call.site.to.is_some();
    let is_seen = is_counted || file.contents(call).is_some();
    let output = Output::new(call, format, is_seen)?;
    let length = if is_counted { output.length(call)? } else { Word::size(0) };
    Ok(if file.write(call, output)? { length.into() } else { MINUS_ONE })
}

/// Gives the length that the text has before it is truncated.
fn print_to_string(call: &mut Call, room: Word, format: usize) -> Step<Word> {
    let output = Output::new(call, format, true)?;
    let pieces = output.pieces(call)?;
    let length = call.store_truncated(call.argument(0), call.unit(), room, &pieces)?;
    let written = call.ite(call.below(length, room), call.add(length, Word::size(1)), room);
    let target = (call.pointer_argument(0)?, call.bytes_of(written, call.unit()));
    output.sources.iter().try_for_each(|source| source.check_apart(call, target))?;
    Ok(length)
}

fn print_truncating(call: &mut Call) -> Step<Value> {
    let room = call.size_argument(1)?;
    let length = print_to_string(call, room, 2)?;
    // Unlike `snprintf`, `swprintf` fails if the text does not fit.
    let succeeds = call.or(Word::truth(call.unit() == 1), call.below(length, room));
    Ok(call.ite(succeeds, length, Word::size(u64::MAX)).into())
}

fn print_to_new_block(call: &mut Call) -> Step<Value> {
    let output = Output::new(call, 1, true)?;
    let (length, pieces) = (output.length(call)?, output.pieces(call)?);
    let Some(block) = call.try_allocate(call.add(length, Word::size(1)), true)? else {
        return Ok(MINUS_ONE);
    };
    call.store_truncated(block.into(), 1, UNLIMITED, &pieces)?;
    call.store(call.argument(0), Scalar::Pointer, block.into())?;
    Ok(length.into())
}

/// The stream that is the second argument, if there is one.
fn destination(call: &mut Call) -> Step<File> {
    match call.name {
        "putchar" | "putwchar" | "puts" => File::standard(call, Fixed::Stdout),
        _ => File::of_argument(call, 1),
    }
}

fn put_character(call: &mut Call) -> Step<Value> {
    let (code, file) = (call.character_argument(0)?, destination(call)?);
    let is_written = file.write(call, Output::of_letters(Letters(vec![Letter::certain(code)])))?;
    Ok(if is_written { call.resize(code, 32, false).into() } else { MINUS_ONE })
}

/// The result is not negative, and is the one that glibc gives.
fn put_string(call: &mut Call) -> Step<Value> {
    let (file, ends_line) = (destination(call)?, call.name == "puts");
    let is_seen = (ends_line && call.site.to.is_some()) || file.contents(call).is_some();
    let text = match is_seen || call.unit() > 1 {
        true => call.string(call.argument(0), call.unit())?,
        false => call.string_to_print(call.argument(0))?,
    };
    let counted = if ends_line && call.site.to.is_some() { text.length(call) } else { Word::size(0) };
    let output = Output::of_letters(text).followed_by(if ends_line { b"\n" } else { b"" });
    Ok(if file.write(call, output)? { call.add(counted, Word::size(1)).into() } else { MINUS_ONE })
}

fn write_elements(call: &mut Call) -> Step<Value> {
    let (each, count) = (call.size_argument(1)?, call.size_argument(2)?);
    let file = File::of_argument(call, 3)?;
    let is_written = file.write_block(call, call.argument(0), call.mul(each, count))?;
    let none = call.or(Word::truth(!is_written), call.is(each, 0));
    Ok(call.ite(none, Word::size(0), count).into())
}
