//! Measuring, copying and comparing strings (C17 7.24, 7.29.4), narrow and wide.

use pathfold_smt::BinaryOp;

use super::text::{Letters, Scan, UNLIMITED};
use super::{Invocation, Model, ctype};
use crate::machine::{Machine, Step};
use crate::memory::Access;
use crate::value::{Value, Word};

pub(super) fn model(name: &str) -> Option<Model> {
    Some(match name {
        "strlen" | "wcslen" => |machine, call| length(machine, call, None),
        "strnlen" | "wcsnlen" => |machine, call| length(machine, call, Some(1)),
        "strcpy" | "wcscpy" => |machine, call| Ok(copy(machine, call)?.0),
        "stpcpy" | "wcpcpy" => |machine, call| Ok(copy(machine, call)?.1),
        "strncpy" | "wcsncpy" => |machine, call| Ok(copy_and_pad(machine, call)?.0),
        "stpncpy" | "wcpncpy" => |machine, call| Ok(copy_and_pad(machine, call)?.1),
        "strlcpy" | "strxfrm" | "wcsxfrm" => copy_truncating,
        "strcat" | "wcscat" => |machine, call| append(machine, call, None),
        "strncat" | "wcsncat" => |machine, call| append(machine, call, Some(2)),
        "strlcat" => append_truncating,
        "strdup" | "wcsdup" => |machine, call| duplicate(machine, call, None),
        "strndup" => |machine, call| duplicate(machine, call, Some(1)),
        "strcmp" | "strcoll" | "strcasecmp" | "wcscmp" | "wcscoll" | "wcscasecmp" => {
            |machine, call| compare_strings(machine, call, None)
        }
        "strncmp" | "strncasecmp" | "wcsncmp" | "wcsncasecmp" => {
            |machine, call| compare_strings(machine, call, Some(2))
        }
        "memcmp" | "bcmp" | "wmemcmp" => compare_blocks,
        _ => return None,
    })
}

/// The argument that limits the number of characters, if the function has one.
fn limit(machine: &mut Machine, call: &Invocation, index: Option<usize>) -> Step<Word> {
    index.map_or(Ok(UNLIMITED), |index| machine.size_argument(call, index))
}

fn source(machine: &mut Machine, call: &Invocation, index: usize, count: Option<usize>) -> Step<Letters> {
    let limit = limit(machine, call, count)?;
    machine.string_within(call.argument(index), call.unit(), limit)
}

fn length(machine: &mut Machine, call: &Invocation, count: Option<usize>) -> Step<Value> {
    Ok(source(machine, call, 0, count)?.length(machine).into())
}

/// Gives the start and the end of the copy.
fn copy(machine: &mut Machine, call: &Invocation) -> Step<(Value, Value)> {
    let (target, text) = (machine.pointer_argument(call, 0)?, source(machine, call, 1, None)?);
    machine.store_string(Word::TRUE, target, call.unit(), &text)?;
    Ok((target, machine.past(target, text.length(machine), call.unit())))
}

fn copy_and_pad(machine: &mut Machine, call: &Invocation) -> Step<(Value, Value)> {
    let (target, text) = (machine.pointer_argument(call, 0)?, source(machine, call, 1, Some(2))?);
    let count = machine.size_argument(call, 2)?;
    let size = machine.bytes_of(count, call.unit());
    let area = machine.access(target, size, Access::Write)?;
    machine.fill(&area, size, Word::new(0, 8))?;
    machine.store_letters(Word::TRUE, target, call.unit(), &text)?;
    Ok((target, machine.past(target, text.length(machine), call.unit())))
}

fn copy_truncating(machine: &mut Machine, call: &Invocation) -> Step<Value> {
    let (target, text) = (machine.pointer_argument(call, 0)?, source(machine, call, 1, None)?);
    let room = machine.size_argument(call, 2)?;
    machine.store_truncated(target, call.unit(), room, std::slice::from_ref(&text)).map(Value::from)
}

fn append(machine: &mut Machine, call: &Invocation, count: Option<usize>) -> Step<Value> {
    let target = machine.pointer_argument(call, 0)?;
    let (old, new) = (machine.string(target, call.unit())?, source(machine, call, 1, count)?);
    match old.length(machine) {
        length @ Word::Known { .. } => {
            machine.store_string(Word::TRUE, machine.past(target, length, call.unit()), call.unit(), &new)?;
        }
        // Writing the whole string again keeps its bytes in the shape that later scans see through.
        _ => _ = machine.store_truncated(target, call.unit(), UNLIMITED, &[old, new])?,
    }
    Ok(target)
}

fn append_truncating(machine: &mut Machine, call: &Invocation) -> Step<Value> {
    let (target, room) = (machine.pointer_argument(call, 0)?, machine.size_argument(call, 2)?);
    let (old, new) =
        (machine.string_within(target, 1, room)?.length(machine), source(machine, call, 1, None)?);
    let added = machine.store_truncated(machine.advanced(target, old), 1, machine.sub(room, old), &[new])?;
    Ok(machine.add(old, added).into())
}

fn duplicate(machine: &mut Machine, call: &Invocation, count: Option<usize>) -> Step<Value> {
    let text = source(machine, call, 0, count)?;
    let size = machine.bytes_of(machine.add(text.length(machine), Word::size(1)), call.unit());
    let Some(block) = machine.try_allocate(call, size, true)? else { return Ok(Value::NULL) };
    machine.initialise_string(block.object, call.unit(), &text);
    Ok(block.into())
}

fn compare_strings(machine: &mut Machine, call: &Invocation, count: Option<usize>) -> Step<Value> {
    let (limit, both) = (limit(machine, call, count)?, [call.argument(0), call.argument(1)]);
    let scan = Scan::strings(machine, &both, call.unit(), machine.not(machine.is(limit, 0)))?;
    compare(machine, call, scan, limit)
}

/// Both blocks must have the full size, wherever they first differ.
fn compare_blocks(machine: &mut Machine, call: &Invocation) -> Step<Value> {
    let (count, both) = (machine.size_argument(call, 2)?, [call.argument(0), call.argument(1)]);
    for block in both {
        machine.access(block, machine.bytes_of(count, call.unit()), Access::Read)?;
    }
    let scan = Scan::blocks(machine, &both, call.unit(), machine.not(machine.is(count, 0)))?;
    compare(machine, call, scan, count)
}

fn compare(machine: &mut Machine, call: &Invocation, mut scan: Scan, limit: Word) -> Step<Value> {
    let ignores_case = call.name.contains("case");
    let mut pairs = Vec::new();
    let mut is_read = machine.not(machine.is(limit, 0));
    while let (Some(left), Some(right)) = (scan.next(machine, 0)?, scan.next(machine, 1)?) {
        let [left, right] =
            [left, right].map(|code| if ignores_case { ctype::lower_case(machine, code) } else { code });
        pairs.push((is_read, difference(machine, left, right)));
        let has_more = machine.below(Word::size(pairs.len() as u64), limit);
        is_read = scan.go_on_if(machine, machine.and(machine.eq(left, right), has_more));
    }
    scan.finish(machine)?;
    // The last pair that is read decides.
    let decide = |earlier, (is_read, difference)| machine.ite(is_read, difference, earlier);
    Ok(pairs.into_iter().fold(Word::new(0, 32), decide).into())
}

/// Only the sign is specified. The size is what glibc gives.
fn difference(machine: &Machine, left: Word, right: Word) -> Word {
    let int = |word| machine.resize(word, 32, false);
    if left.width() == 8 {
        return machine.sub(int(left), int(right));
    }
    let is_less = |a, b| int(machine.binary(BinaryOp::Slt, a, b));
    machine.sub(is_less(right, left), is_less(left, right))
}
