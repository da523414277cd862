//! Searching in strings and splitting them (C17 7.24.5), narrow and wide.
//!
//! Where the result may be null, the call forks once, on whether it finds something. Where it finds it does
//! not fork: that is the pointer's offset.

use pathfold_exec::{Access, FirstUse, Step};
use pathfold_ir::Scalar;
use pathfold_state::cell::NEXT_TOKEN;
use pathfold_state::{Value, Word};

use super::Model;
use super::text::{Letters, Scan, UNLIMITED};
use crate::Call;

pub(super) fn model(name: &str) -> Option<Model> {
    Some(match name {
        "strchr" | "index" | "wcschr" | "strchrnul" => first_character,
        "strrchr" | "rindex" | "wcsrchr" => last_character,
        "memchr" | "wmemchr" => first_in_block,
        "memrchr" => last_in_block,
        "strspn" | "wcsspn" | "strcspn" | "wcscspn" => span,
        "strpbrk" | "wcspbrk" => first_member,
        "strstr" | "strcasestr" | "wcsstr" => substring,
        "strtok" => token,
        "strtok_r" | "wcstok" => reentrant_token,
        "strsep" => field,
        _ => return None,
    })
}

/// A search's result: an index, on the inputs where there is one.
#[derive(Clone, Copy)]
struct Match {
    is_found: Word,
    index: Word,
}

impl Match {
    /// The last of the candidates that holds.
    fn last(call: &Call, candidates: impl Iterator<Item = (usize, Word)>) -> Self {
        candidates.fold(Self { is_found: Word::FALSE, index: Word::size(0) }, |earlier, (index, holds)| {
            Self {
                is_found: call.or(earlier.is_found, holds),
                index: call.ite(holds, Word::size(index as u64), earlier.index),
            }
        })
    }

    fn pointer(self, call: &mut Call, start: Value, unit: u8) -> Step<Value> {
        let is_found = call.happens("found", self.is_found, "not found")?;
        Ok(if is_found { call.past(start, self.index, unit) } else { Value::NULL })
    }
}

/// The first character of a string that passes a test, or else its terminator, which is not found.
fn first(call: &mut Call, start: Value, unit: u8, test: impl Fn(&Call, Word) -> Word) -> Step<Match> {
    let mut hits = Vec::new();
    let before = call.string_while(start, unit, UNLIMITED, |call, code| {
        hits.push((code, test(call, code)));
        call.not(hits[hits.len() - 1].1)
    })?;
    let mut is_found = Word::FALSE;
    for (index, (code, is_hit)) in hits.into_iter().enumerate() {
        let is_hit = call.and(is_hit, call.not(call.is(code, 0)));
        is_found = call.or(is_found, call.and(reaches(&before, index), is_hit));
    }
    Ok(Match { is_found, index: before.length(call) })
}

/// Whether a string has a letter or its terminator at an index.
fn reaches(text: &Letters, index: usize) -> Word {
    index.checked_sub(1).map_or(Word::TRUE, |previous| text.get(previous).is_there)
}

fn is_member(call: &Call, set: &Letters, code: Word) -> Word {
    set.any(call, |member| call.eq(member, code))
}

fn first_character(call: &mut Call) -> Step<Value> {
    let (start, wanted) = (call.pointer_argument(0)?, call.character_argument(1)?);
    let found = first(call, start, call.unit(), |call, code| call.eq(code, wanted))?;
    let takes_terminator = call.or(call.is(wanted, 0), Word::truth(call.name == "strchrnul"));
    Match { is_found: call.or(found.is_found, takes_terminator), ..found }.pointer(call, start, call.unit())
}

fn last_character(call: &mut Call) -> Step<Value> {
    let (start, wanted) = (call.pointer_argument(0)?, call.character_argument(1)?);
    let text = call.string(start, call.unit())?;
    let (found, wants_terminator) = (last(call, &text, wanted), call.is(wanted, 0));
    let index = call.ite(wants_terminator, text.length(call), found.index);
    Match { is_found: call.or(found.is_found, wants_terminator), index }.pointer(call, start, call.unit())
}

fn last(call: &Call, text: &Letters, wanted: Word) -> Match {
    let hits = text.0.iter().map(|letter| call.and(letter.is_there, call.eq(letter.code, wanted)));
    Match::last(call, hits.enumerate())
}

impl Call<'_, '_> {
    /// How many of `count` characters come before the wanted one. None is read after it.
    pub(super) fn distance_to(&mut self, start: Value, unit: u8, wanted: Word, count: Word) -> Step<Word> {
        let scan = Scan::blocks(self, &[start], unit, self.not(self.is(count, 0)))?;
        Ok(scan.letters(self, count, |call, code| call.not(call.eq(code, wanted)))?.length(self))
    }
}

fn first_in_block(call: &mut Call) -> Step<Value> {
    let (start, wanted) = (call.pointer_argument(0)?, call.character_argument(1)?);
    let count = call.size_argument(2)?;
    let index = call.distance_to(start, call.unit(), wanted, count)?;
    Match { is_found: call.below(index, count), index }.pointer(call, start, call.unit())
}

fn last_in_block(call: &mut Call) -> Step<Value> {
    let (start, wanted) = (call.pointer_argument(0)?, call.character_argument(1)?);
    let count = call.size_argument(2)?;
    let block = call.characters(start, 1, count)?;
    last(call, &block, wanted).pointer(call, start, 1)
}

fn span(call: &mut Call) -> Step<Value> {
    let (set, accepts) = (call.string(call.argument(1), call.unit())?, !call.name.ends_with("cspn"));
    let run = call.string_while(call.argument(0), call.unit(), UNLIMITED, |call, code| {
        call.eq(is_member(call, &set, code), Word::truth(accepts))
    })?;
    Ok(run.length(call).into())
}

fn first_member(call: &mut Call) -> Step<Value> {
    let (start, set) = (call.pointer_argument(0)?, call.string(call.argument(1), call.unit())?);
    let found = first(call, start, call.unit(), |call, code| is_member(call, &set, code))?;
    found.pointer(call, start, call.unit())
}

fn substring(call: &mut Call) -> Step<Value> {
    let start = call.pointer_argument(0)?;
    let (mut text, mut wanted) =
        (call.string(start, call.unit())?, call.string(call.argument(1), call.unit())?);
    if call.name == "strcasestr" {
        let letters = text.0.iter_mut().chain(&mut wanted.0);
        letters.for_each(|letter| letter.code = super::ctype::lower_case(call, letter.code));
    }
    let mut candidates = Vec::new();
    for index in 0..text.0.len().max(1) {
        let mut matches = Word::TRUE;
        for (distance, letter) in wanted.0.iter().enumerate() {
            let own = text.0.get(index + distance);
            let is_equal =
                own.map_or(Word::FALSE, |own| call.and(own.is_there, call.eq(own.code, letter.code)));
            matches = call.and(matches, call.or(call.not(letter.is_there), is_equal));
            call.spend(1);
            if matches == Word::FALSE {
                break;
            }
        }
        candidates.push((index, matches));
    }
    Match::last(call, candidates.into_iter().rev()).pointer(call, start, call.unit())
}

fn token(call: &mut Call) -> Step<Value> {
    let start = call.optional_argument(0)?.unwrap_or_else(|| call.get(NEXT_TOKEN));
    let (token, rest) = split_off_token(call, start)?;
    call.set(NEXT_TOKEN, rest);
    Ok(token)
}

fn reentrant_token(call: &mut Call) -> Step<Value> {
    let start = match call.optional_argument(0)? {
        Some(start) => start,
        None => call.load(call.argument(2), Scalar::Pointer)?,
    };
    let (token, rest) = split_off_token(call, start)?;
    call.store(call.argument(2), Scalar::Pointer, rest)?;
    Ok(token)
}

/// Gives the token, and where the search for the next one starts.
fn split_off_token(call: &mut Call, start: Value) -> Step<(Value, Value)> {
    let start = call.use_pointer_if(Word::TRUE, start, FirstUse::Access, &|_| None)?;
    let (unit, delimiters) = (call.unit(), call.string(call.argument(1), call.unit())?);
    let (mut is_leading, mut steps) = (Word::TRUE, Vec::new());
    let passed = call.string_while(start, unit, UNLIMITED, |call, code| {
        let is_delimiter = is_member(call, &delimiters, code);
        let ends_token = call.and(is_delimiter, call.not(is_leading));
        is_leading = call.and(is_leading, is_delimiter);
        steps.push((is_leading, ends_token));
        call.not(ends_token)
    })?;
    let mut leading = passed.clone();
    leading.0.iter_mut().zip(&steps).for_each(|(it, step)| it.is_there = call.and(it.is_there, step.0));
    let (skipped, end) = (leading.length(call), passed.length(call));
    let starts_token = |(letter, leading): (&super::text::Letter, &super::text::Letter)| {
        call.and(letter.is_there, call.not(leading.is_there))
    };
    let has_token = passed.0.iter().zip(&leading.0).map(starts_token).fold(Word::FALSE, |a, b| call.or(a, b));
    if !call.happens("a token", has_token, "no more tokens")? {
        return Ok((Value::NULL, call.past(start, end, unit)));
    }
    let stops = steps.iter().enumerate().map(|(index, step)| call.and(reaches(&passed, index), step.1));
    let is_delimited = stops.fold(Word::FALSE, |a, b| call.or(a, b));
    let rest = cut_at(call, call.past(start, end, unit), unit, is_delimited)?;
    Ok((call.past(start, skipped, unit), rest))
}

/// Puts a terminator in a delimiter's place, where there is one. Gives what follows.
fn cut_at(call: &mut Call, end: Value, unit: u8, is_delimited: Word) -> Step<Value> {
    if let Some(area) = call.access_if(is_delimited, end, Word::size(unit.into()), Access::Write)? {
        // Without a delimiter it is the terminator already.
        call.write_if(Word::TRUE, &area, unit, Value::Known(0))?;
    }
    Ok(call.past(end, call.resize(is_delimited, 64, false), unit))
}

fn field(call: &mut Call) -> Step<Value> {
    let start = call.load(call.argument(0), Scalar::Pointer)?;
    let start = call.use_pointer_if(Word::TRUE, start, FirstUse::NullTest, &|_| None)?;
    if start == Value::NULL {
        return Ok(start);
    }
    let delimiters = call.string(call.argument(1), 1)?;
    let found = first(call, start, 1, |call, code| is_member(call, &delimiters, code))?;
    let rest = match found.pointer(call, start, 1)? {
        Value::NULL => Value::NULL,
        end => cut_at(call, end, 1, Word::TRUE)?,
    };
    call.store(call.argument(0), Scalar::Pointer, rest)?;
    Ok(start)
}
