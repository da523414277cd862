//! Copying and filling blocks of memory (C17 7.24.2, 7.24.6.1), narrow and wide.

use pathfold_exec::{Access, Step};
use pathfold_state::{Value, Word};

use super::text::{Letter, Letters};
use super::{Model, VOID};
use crate::Call;

const LONGEST_WIDE_FILL: u64 = 1 << 20;

pub(super) fn model(name: &str) -> Option<Model> {
    Some(match name {
        "memcpy" | "memmove" | "wmemcpy" | "wmemmove" => |call| Ok(copy(call, 0, 1)?.0),
        "mempcpy" | "wmempcpy" => |call| Ok(copy(call, 0, 1)?.1),
        "bcopy" => |call| copy(call, 1, 0).and(VOID),
        "memccpy" => copy_until,
        "memset" | "memset_explicit" | "wmemset" => set,
        "bzero" | "explicit_bzero" => zero,
        _ => return None,
    })
}

/// Gives the start and the end of the copy.
fn copy(call: &mut Call, to: usize, from: usize) -> Step<(Value, Value)> {
    let (target, count) = (call.pointer_argument(to)?, call.size_argument(2)?);
    let (source, size) = (call.pointer_argument(from)?, call.bytes_of(count, call.unit()));
    call.copy(target, source, size)?;
    if call.name.ends_with("cpy") {
        call.check_apart((target, size), (source, size))?;
    }
    Ok((target, call.advanced(target, size)))
}

fn copy_until(call: &mut Call) -> Step<Value> {
    let (target, source) = (call.pointer_argument(0)?, call.pointer_argument(1)?);
    let (last, count) = (call.character_argument(2)?, call.size_argument(3)?);
    let before = call.distance_to(source, 1, last, count)?;
    let is_found = call.happens("found", call.below(before, count), "not found")?;
    let size = if is_found { call.add(before, Word::size(1)) } else { count };
    call.copy(target, source, size)?;
    call.check_apart((target, size), (source, size))?;
    Ok(if is_found { call.advanced(target, size) } else { Value::NULL })
}

fn set(call: &mut Call) -> Step<Value> {
    let target = call.pointer_argument(0)?;
    let (code, count) = (call.character_argument(1)?, call.size_argument(2)?);
    let size = call.bytes_of(count, call.unit());
    let area = call.access(target, size, Access::Write)?;
    if call.unit() == 1 || code.known() == Some(0) {
        call.fill(&area, size, call.resize(code, 8, false))?;
        return Ok(target);
    }
    let most = call.most_bytes(&area, size).div_ceil(4);
    if most > LONGEST_WIDE_FILL {
        return call.limit(&format!("wmemset may fill more than {LONGEST_WIDE_FILL} characters"));
    }
    let letter = |index| Letter { is_there: call.below(Word::size(index), count), code };
    let letters = Letters((0..most).map(letter).collect());
    call.store_letters(Word::TRUE, target, 4, &letters)?;
    Ok(target)
}

fn zero(call: &mut Call) -> Step<Value> {
    let size = call.size_argument(1)?;
    let area = call.access(call.argument(0), size, Access::Write)?;
    call.fill(&area, size, Word::new(0, 8))?;
    VOID
}
