//! Output: the `printf` family (C17 7.21.6), and writing characters, strings and blocks.

mod concrete;
mod format;
mod output;
mod real;
mod symbolic;

use pathfold_ir::Scalar;

pub(super) use self::format::Reader;
pub(super) use self::output::Output;
use super::objects::Fixed;
use super::stream::File;
use super::text::{Letter, Letters, UNLIMITED};
use super::{Invocation, MINUS_ONE, Model};
use crate::machine::{Machine, Step};
use crate::value::{Value, Word};

pub(super) fn model(name: &str) -> Option<Model> {
    Some(match name {
        "printf" | "vprintf" | "wprintf" | "vwprintf" => |machine, call| {
            let file = File::standard(machine, Fixed::Stdout)?;
            print(machine, call, file, 0)
        },
        "fprintf" | "vfprintf" | "fwprintf" | "vfwprintf" => |machine, call| {
            let file = File::of_argument(machine, call, 0)?;
            print(machine, call, file, 1)
        },
        "dprintf" | "vdprintf" => |machine, call| match File::of_descriptor(machine, call)? {
            Some(file) => print(machine, call, file, 1),
            None => Ok(Output::new(machine, call, 1, true)?.length(machine)?.into()),
        },
        "sprintf" | "vsprintf" => |machine, call| Ok(print_to_string(machine, call, UNLIMITED, 1)?.into()),
        "snprintf" | "vsnprintf" | "swprintf" | "vswprintf" => print_truncating,
        "asprintf" | "vasprintf" => print_to_new_block,
        "putchar" | "putwchar" | "putc" | "fputc" | "_IO_putc" | "putwc" | "fputwc" => put_character,
        "puts" | "fputs" | "fputws" => put_string,
        "fwrite" => write_elements,
        _ => return None,
    })
}

fn print(machine: &mut Machine, call: &Invocation, file: File, format: usize) -> Step<Value> {
    let is_counted = call.call.to.is_some();
    let is_seen = is_counted || file.contents(machine).is_some();
    let output = Output::new(machine, call, format, is_seen)?;
    let length = if is_counted { output.length(machine)? } else { Word::size(0) };
    Ok(if file.write(machine, output)? { length.into() } else { MINUS_ONE })
}

/// Gives the length that the text has before it is truncated.
fn print_to_string(machine: &mut Machine, call: &Invocation, room: Word, format: usize) -> Step<Word> {
    let pieces = Output::new(machine, call, format, true)?.pieces(machine)?;
    machine.store_truncated(call.argument(0), call.unit(), room, &pieces)
}

fn print_truncating(machine: &mut Machine, call: &Invocation) -> Step<Value> {
    let room = machine.size_argument(call, 1)?;
    let length = print_to_string(machine, call, room, 2)?;
    // Unlike `snprintf`, `swprintf` fails if the text does not fit.
    let succeeds = machine.or(Word::truth(call.unit() == 1), machine.below(length, room));
    Ok(machine.ite(succeeds, length, Word::size(u64::MAX)).into())
}

fn print_to_new_block(machine: &mut Machine, call: &Invocation) -> Step<Value> {
    let output = Output::new(machine, call, 1, true)?;
    let (length, pieces) = (output.length(machine)?, output.pieces(machine)?);
    let Some(block) = machine.try_allocate(call, machine.add(length, Word::size(1)), true)? else {
        return Ok(MINUS_ONE);
    };
    machine.store_truncated(block.into(), 1, UNLIMITED, &pieces)?;
    machine.store(call.argument(0), Scalar::Pointer, block.into())?;
    Ok(length.into())
}

/// The stream that is the second argument, if there is one.
fn destination(machine: &mut Machine, call: &Invocation) -> Step<File> {
    match call.name {
        "putchar" | "putwchar" | "puts" => File::standard(machine, Fixed::Stdout),
        _ => File::of_argument(machine, call, 1),
    }
}

fn put_character(machine: &mut Machine, call: &Invocation) -> Step<Value> {
    let (code, file) = (machine.character_argument(call, 0)?, destination(machine, call)?);
    let is_written = file.write(machine, Output::of_letters(Letters(vec![Letter::certain(code)])))?;
    Ok(if is_written { machine.resize(code, 32, false).into() } else { MINUS_ONE })
}

/// The result is not negative, and is the one that glibc gives.
fn put_string(machine: &mut Machine, call: &Invocation) -> Step<Value> {
    let (text, file) = (machine.string(call.argument(0), call.unit())?, destination(machine, call)?);
    let ends_line = call.name == "puts";
    let counted = if ends_line && call.call.to.is_some() { text.length(machine) } else { Word::size(0) };
    let output = Output::of_letters(text).followed_by(if ends_line { b"\n" } else { b"" });
    Ok(if file.write(machine, output)? { machine.add(counted, Word::size(1)).into() } else { MINUS_ONE })
}

fn write_elements(machine: &mut Machine, call: &Invocation) -> Step<Value> {
    let (each, count) = (machine.size_argument(call, 1)?, machine.size_argument(call, 2)?);
    let file = File::of_argument(machine, call, 3)?;
    let is_written = file.write_block(machine, call.argument(0), machine.mul(each, count))?;
    let none = machine.or(Word::truth(!is_written), machine.is(each, 0));
    Ok(machine.ite(none, Word::size(0), count).into())
}
