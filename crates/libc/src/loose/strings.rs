//! Strings in summarised objects. Only their lengths are followed, and where they may fault.

use pathfold_exec::{Access, FirstUse, Step};
use pathfold_state::{Shadowed, Value, Word};
use pathfold_wire::Kind;

use super::Model;
use crate::Call;

pub(super) fn model(name: &str) -> Option<Model> {
    Some(match name {
        "strlen" => |call| Ok(call.loose_length(call.argument(0))?.map(Value::from)),
        "strcpy" | "strcat" => copy,
        "strncpy" | "strncat" => copy_part_of_input,
        "strcmp" | "strcasecmp" | "strcoll" => |call| Ok(lengths(call)?.map(|_| call.unknown(32).into())),
        "strcspn" | "strspn" => |call| Ok(lengths(call)?.map(|(length, _)| call.up_to(length).into())),
        "strchr" | "strrchr" => find,
        "atoi" | "atol" | "atoll" | "atof" => number,
        _ => return None,
    })
}

/// Those of the first two arguments, if either is summarised.
fn lengths(call: &mut Call) -> Step<Option<(Word, Word)>> {
    if call.summarised(call.argument(0))?.or(call.summarised(call.argument(1))?).is_none() {
        return Ok(None);
    }
    Ok(Some((call.any_string_length(call.argument(0))?, call.any_string_length(call.argument(1))?)))
}

fn copy(call: &mut Call) -> Step<Option<Value>> {
    let (target, source) = (call.pointer_argument(0)?, call.pointer_argument(1)?);
    if call.summarised(target)?.or(call.summarised(source)?).is_none() {
        return Ok(None);
    }
    let old = if call.name == "strcat" { call.any_string_length(target)? } else { Word::size(0) };
    let length = call.any_string_length(source)?;
    let size = call.add(length, Word::size(1));
    call.store_loose_string(Word::TRUE, call.advanced(target, old), length)?;
    call.check_apart((target, call.add(old, size)), (source, size))?;
    Ok(Some(target))
}

/// Only of an input string, since another need not be terminated.
fn copy_part_of_input(call: &mut Call) -> Step<Option<Value>> {
    let (target, source) = (call.pointer_argument(0)?, call.pointer_argument(1)?);
    let Some((_, length)) = call.untouched_string(source)? else { return Ok(None) };
    let most = call.size_argument(2)?;
    let is_whole = call.below(length, most);
    let read = call.ite(is_whole, call.add(length, Word::size(1)), most);
    let written = if call.name == "strncat" {
        let (old, added) = (call.any_string_length(target)?, call.ite(is_whole, length, most));
        call.store_loose_string(Word::TRUE, call.advanced(target, old), added)?;
        call.add(call.add(old, added), Word::size(1))
    } else {
        let area = call.access(target, most, Access::Write)?;
        call.fill_arbitrarily(&area, most)?;
        call.store_loose_string(is_whole, target, length)?;
        most
    };
    call.check_apart((target, written), (source, read))?;
    Ok(Some(target))
}

fn find(call: &mut Call) -> Step<Option<Value>> {
    let start = call.pointer_argument(0)?;
    let Some(length) = call.loose_length(start)? else { return Ok(None) };
    let (wanted, index, is_found) = (call.character_argument(1)?, call.up_to(length), call.unknown(1));
    let is_inside = call.or(call.is(wanted, 0), call.below(index, length));
    let is_found = call.happens("found", call.and(is_found, is_inside), "not found")?;
    Ok(Some(if is_found { call.advanced(start, index) } else { Value::NULL }))
}

fn number(call: &mut Call) -> Step<Option<Value>> {
    if call.mentions(&["__errno_location"]) || call.loose_length(call.argument(0))?.is_none() {
        return Ok(None);
    }
    Ok(Some(call.unknown(if call.name == "atoi" { 32 } else { 64 }).into()))
}

impl Call<'_, '_> {
    fn summarised(&mut self, address: Value) -> Step<Option<Value>> {
        let address = self.use_pointer_if(Word::TRUE, address, FirstUse::Access, &|_| None)?;
        Ok(matches!(address, Value::Pointer(it) if self.is_summarised(it.object)).then_some(address))
    }

    fn up_to(&mut self, most: Word) -> Word {
        let index = self.any_length();
        self.constrain(self.at_most(index, most));
        index
    }

    fn any_string_length(&mut self, address: Value) -> Step<Word> {
        self.loose_length(address)?.map_or_else(|| Ok(self.string(address, 1)?.length(self)), Ok)
    }

    /// Checks a string in a summarised object. A scan of it stops at the first byte that is zero, uninitialised or
    /// out of bounds, so its length is anything up to each byte that is known to be such.
    pub(crate) fn loose_length(&mut self, address: Value) -> Step<Option<Word>> {
        let Some(address) = self.summarised(address)? else { return Ok(None) };
        if let Some((_, length)) = self.untouched_string(address)? {
            return Ok(Some(length));
        }
        let area = self.access(address, Word::size(1), Access::Read)?;
        let (object, start, length) = (area.pointer.object, area.offset, self.any_length());
        let byte = |call: &mut Self, offset| call.number(call.summarised_value(object, offset, 1), 8);
        let minds_unset = Word::truth(self.checks(Kind::UninitializedRead));
        let is_unset = |call: &Self, byte: Shadowed| call.not(call.is(byte.unset, 0));
        let end = self.add(start, length);
        for stop in [self.likely_ends(object), self.sampled_offsets(object), vec![start]].concat() {
            let own = byte(self, stop)?;
            let stops = self.ite(is_unset(self, own), minds_unset, self.is(own.bits, 0));
            let is_in_the_way = self.and(self.at_most(start, stop), stops);
            self.constrain(self.or(self.not(is_in_the_way), self.at_most(end, stop)));
        }
        // The first byte has a check of its own, so that the path learns from it.
        for index in [Word::size(0), self.up_to(length)] {
            let place = self.add(start, index);
            let (read, is_inside) = (byte(self, place)?, self.in_bounds(area.pointer, place, Word::size(1)));
            let fault = self.and(minds_unset, self.and(is_inside, is_unset(self, read)));
            self.check(Kind::UninitializedRead, fault, |_, _| String::new())?;
        }
        self.access(address, self.add(length, Word::size(1)), Access::Read)?;
        Ok(Some(length))
    }
}
