//! Copying and filling blocks of memory (C17 7.24.2, 7.24.6.1), narrow and wide.

use super::text::{Letter, Letters};
use super::{Invocation, Model, VOID};
use crate::machine::{Machine, Step};
use crate::memory::Access;
use crate::value::{Value, Word};

const LONGEST_WIDE_FILL: u64 = 1 << 20;

pub(super) fn model(name: &str) -> Option<Model> {
    Some(match name {
        "memcpy" | "memmove" | "wmemcpy" | "wmemmove" => |machine, call| Ok(copy(machine, call, 0, 1)?.0),
        "mempcpy" | "wmempcpy" => |machine, call| Ok(copy(machine, call, 0, 1)?.1),
        "bcopy" => |machine, call| copy(machine, call, 1, 0).and(VOID),
        "memccpy" => copy_until,
        "memset" | "memset_explicit" | "wmemset" => set,
        "bzero" | "explicit_bzero" => zero,
        _ => return None,
    })
}

/// Gives the start and the end of the copy.
fn copy(machine: &mut Machine, call: &Invocation, to: usize, from: usize) -> Step<(Value, Value)> {
    let (target, count) = (machine.pointer_argument(call, to)?, machine.size_argument(call, 2)?);
    let size = machine.bytes_of(count, call.unit());
    machine.copy(target, call.argument(from), size)?;
    Ok((target, machine.advanced(target, size)))
}

fn copy_until(machine: &mut Machine, call: &Invocation) -> Step<Value> {
    let (target, source) = (machine.pointer_argument(call, 0)?, machine.pointer_argument(call, 1)?);
    let (last, count) = (machine.character_argument(call, 2)?, machine.size_argument(call, 3)?);
    let before = machine.distance_to(source, 1, last, count)?;
    let is_found = machine.happens("found", machine.below(before, count), "not found")?;
    let size = if is_found { machine.add(before, Word::size(1)) } else { count };
    machine.copy(target, source, size)?;
    Ok(if is_found { machine.advanced(target, size) } else { Value::NULL })
}

fn set(machine: &mut Machine, call: &Invocation) -> Step<Value> {
    let target = machine.pointer_argument(call, 0)?;
    let (code, count) = (machine.character_argument(call, 1)?, machine.size_argument(call, 2)?);
    let size = machine.bytes_of(count, call.unit());
    let area = machine.access(target, size, Access::Write)?;
    if call.unit() == 1 || code.known() == Some(0) {
        machine.fill(&area, size, machine.resize(code, 8, false))?;
        return Ok(target);
    }
    let most = machine.most_bytes(&area, size).div_ceil(4);
    if most > LONGEST_WIDE_FILL {
        return machine.limit(&format!("wmemset may fill more than {LONGEST_WIDE_FILL} characters"));
    }
    let letter = |index| Letter { is_there: machine.below(Word::size(index), count), code };
    let letters = Letters((0..most).map(letter).collect());
    machine.store_letters(Word::TRUE, target, 4, &letters)?;
    Ok(target)
}

fn zero(machine: &mut Machine, call: &Invocation) -> Step<Value> {
    let size = machine.size_argument(call, 1)?;
    let area = machine.access(call.argument(0), size, Access::Write)?;
    machine.fill(&area, size, Word::new(0, 8))?;
    VOID
}
