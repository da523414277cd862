//! Measuring, copying and comparing strings (C17 7.24, 7.29.4), narrow and wide.

use pathfold_exec::{Access, FirstUse, Step};
use pathfold_smt::BinaryOp;
use pathfold_state::{Value, Word};

use super::text::{Letters, Scan, UNLIMITED};
use super::{Model, ctype};
use crate::Call;

pub(super) fn model(name: &str) -> Option<Model> {
    Some(match name {
        "strlen" | "wcslen" => |call| length(call, None),
        "strnlen" | "wcsnlen" => |call| length(call, Some(1)),
        "strcpy" | "wcscpy" => |call| Ok(copy(call)?.0),
        "stpcpy" | "wcpcpy" => |call| Ok(copy(call)?.1),
        "strncpy" | "wcsncpy" => |call| Ok(copy_and_pad(call)?.0),
        "stpncpy" | "wcpncpy" => |call| Ok(copy_and_pad(call)?.1),
        "strlcpy" | "strxfrm" | "wcsxfrm" => copy_truncating,
        "strcat" | "wcscat" => |call| append(call, None),
        "strncat" | "wcsncat" => |call| append(call, Some(2)),
        "strlcat" => append_truncating,
        "strdup" | "wcsdup" => |call| duplicate(call, None),
        "strndup" => |call| duplicate(call, Some(1)),
        "strcmp" | "strcoll" | "strcasecmp" | "wcscmp" | "wcscoll" | "wcscasecmp" => {
            |call| compare_strings(call, None)
        }
        "strncmp" | "strncasecmp" | "wcsncmp" | "wcsncasecmp" => |call| compare_strings(call, Some(2)),
        "memcmp" | "bcmp" | "wmemcmp" => compare_blocks,
        _ => return None,
    })
}

/// The argument that limits the number of characters, if the function has one.
fn limit(call: &mut Call, index: Option<usize>) -> Step<Word> {
    index.map_or(Ok(UNLIMITED), |index| call.size_argument(index))
}

fn first_string(call: &mut Call, count: Option<usize>) -> Step<Letters> {
    let limit = limit(call, count)?;
    call.string_within(call.argument(0), call.unit(), limit)
}

fn length(call: &mut Call, count: Option<usize>) -> Step<Value> {
    if call.unit() == 1
        && let Some((_, length)) = call.untouched_string(call.argument(0))?
    {
        let most = count.map_or(Ok(length), |index| call.size_argument(index))?;
        return Ok(call.ite(call.below(most, length), most, length).into());
    }
    Ok(first_string(call, count)?.length(call).into())
}

/// The string that is the second argument, of which at most `limit` characters are read.
struct Source {
    start: Value,
    text: Letters,
    limit: Word,
}

impl Source {
    fn new(call: &mut Call, count: Option<usize>) -> Step<Self> {
        let limit = limit(call, count)?;
        let is_read = call.not(call.is(limit, 0));
        let start = call.use_pointer_if(is_read, call.argument(1), FirstUse::Access, &|_| None)?;
        Ok(Self { start, text: call.string_within(start, call.unit(), limit)?, limit })
    }

    /// Checks that it lies outside the characters that the target has afterwards.
    fn check_apart(&self, call: &mut Call, target: Value, count: impl FnOnce(&Call) -> Word) -> Step {
        if !matches!((target, self.start), (Value::Pointer(a), Value::Pointer(b)) if a.object == b.object) {
            return Ok(());
        }
        let read = terminated(call, self.text.length(call), self.limit);
        let [written, read] = [count(call), read].map(|count| call.bytes_of(count, call.unit()));
        call.check_apart((target, written), (self.start, read))
    }
}

/// The characters of a string with its terminator, or `limit` if that is less.
fn terminated(call: &Call, length: Word, limit: Word) -> Word {
    let whole = call.add(length, Word::size(1));
    if limit == UNLIMITED { whole } else { call.ite(call.below(length, limit), whole, limit) }
}

/// Gives the start and the end of the copy.
fn copy(call: &mut Call) -> Step<(Value, Value)> {
    let target = call.pointer_argument(0)?;
    if call.unit() == 1 {
        call.check_room_for_input(target, Word::size(0), call.argument(1))?;
    }
    let source = Source::new(call, None)?;
    let text = &source.text;
    call.store_string(Word::TRUE, target, call.unit(), text)?;
    source.check_apart(call, target, |it| terminated(it, text.length(it), UNLIMITED))?;
    Ok((target, call.past(target, text.length(call), call.unit())))
}

fn copy_and_pad(call: &mut Call) -> Step<(Value, Value)> {
    let (target, source) = (call.pointer_argument(0)?, Source::new(call, Some(2))?);
    let (text, count) = (&source.text, source.limit);
    let size = call.bytes_of(count, call.unit());
    let area = call.access(target, size, Access::Write)?;
    call.fill(&area, size, Word::new(0, 8))?;
    call.store_letters(Word::TRUE, target, call.unit(), text)?;
    source.check_apart(call, target, |_| count)?;
    Ok((target, call.past(target, text.length(call), call.unit())))
}

fn copy_truncating(call: &mut Call) -> Step<Value> {
    let (target, source) = (call.pointer_argument(0)?, Source::new(call, None)?);
    let room = call.size_argument(2)?;
    let length = call.store_truncated(target, call.unit(), room, std::slice::from_ref(&source.text))?;
    source.check_apart(call, target, |it| terminated(it, length, room))?;
    Ok(length.into())
}

fn append(call: &mut Call, count: Option<usize>) -> Step<Value> {
    let target = call.pointer_argument(0)?;
    let old = call.string(target, call.unit())?;
    let length = old.length(call);
    if call.unit() == 1 && count.is_none() {
        call.check_room_for_input(target, length, call.argument(1))?;
    }
    let source = Source::new(call, count)?;
    let new = &source.text;
    match length {
        Word::Known { .. } => {
            call.store_string(Word::TRUE, call.past(target, length, call.unit()), call.unit(), new)?;
        }
        // Writing the whole string again keeps its bytes in the shape that later scans see through.
        _ => _ = call.store_truncated(target, call.unit(), UNLIMITED, &[old, new.clone()])?,
    }
    source.check_apart(call, target, |it| terminated(it, it.add(length, new.length(it)), UNLIMITED))?;
    Ok(target)
}

fn append_truncating(call: &mut Call) -> Step<Value> {
    let (target, room) = (call.pointer_argument(0)?, call.size_argument(2)?);
    let (old, new) = (call.string_within(target, 1, room)?.length(call), Source::new(call, None)?);
    let (end, left) = (call.advanced(target, old), call.sub(room, old));
    let added = call.store_truncated(end, 1, left, std::slice::from_ref(&new.text))?;
    let length = call.add(old, added);
    new.check_apart(call, target, |it| terminated(it, length, room))?;
    Ok(length.into())
}

fn duplicate(call: &mut Call, count: Option<usize>) -> Step<Value> {
    let text = first_string(call, count)?;
    let size = call.bytes_of(call.add(text.length(call), Word::size(1)), call.unit());
    let Some(block) = call.try_allocate(size, true)? else { return Ok(Value::NULL) };
    call.initialise_string(block.object, call.unit(), &text);
    Ok(block.into())
}

fn compare_strings(call: &mut Call, count: Option<usize>) -> Step<Value> {
    let (limit, both) = (limit(call, count)?, [call.argument(0), call.argument(1)]);
    let scan = Scan::strings(call, &both, call.unit(), call.not(call.is(limit, 0)))?;
    compare(call, scan, limit)
}

/// Both blocks must have the full size, wherever they first differ.
fn compare_blocks(call: &mut Call) -> Step<Value> {
    let (count, both) = (call.size_argument(2)?, [call.argument(0), call.argument(1)]);
    for block in both {
        call.access(block, call.bytes_of(count, call.unit()), Access::Read)?;
    }
    let scan = Scan::blocks(call, &both, call.unit(), call.not(call.is(count, 0)))?;
    compare(call, scan, count)
}

fn compare(call: &mut Call, mut scan: Scan, limit: Word) -> Step<Value> {
    let ignores_case = call.name.contains("case");
    let mut pairs = Vec::new();
    let mut is_read = call.not(call.is(limit, 0));
    while let (Some(left), Some(right)) = (scan.next(call, 0)?, scan.next(call, 1)?) {
        let [left, right] =
            [left, right].map(|code| if ignores_case { ctype::lower_case(call, code) } else { code });
        pairs.push((is_read, difference(call, left, right)));
        let has_more = call.below(Word::size(pairs.len() as u64), limit);
        is_read = scan.go_on_if(call, call.and(call.eq(left, right), has_more));
    }
    scan.finish(call)?;
    // The last pair that is read decides.
    let decide = |earlier, (is_read, difference)| call.ite(is_read, difference, earlier);
    Ok(pairs.into_iter().fold(Word::new(0, 32), decide).into())
}

/// Only the sign is specified. The size is what glibc gives.
fn difference(call: &Call, left: Word, right: Word) -> Word {
    let int = |word| call.resize(word, 32, false);
    if left.width() == 8 {
        return call.sub(int(left), int(right));
    }
    let is_less = |a, b| int(call.binary(BinaryOp::Slt, a, b));
    call.sub(is_less(right, left), is_less(left, right))
}
