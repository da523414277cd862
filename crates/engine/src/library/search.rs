//! Searching in strings and splitting them (C17 7.24.5), narrow and wide.
//!
//! Where the result may be null, the call forks once, on whether it finds something. Where it finds it does
//! not fork: that is the pointer's offset.

use pathfold_ir::Scalar;

use super::text::{Letters, Scan, UNLIMITED};
use super::{Invocation, Model};
use crate::inputs::FirstUse;
use crate::machine::{Machine, Step};
use crate::memory::Access;
use crate::state::Static;
use crate::value::{Value, Word};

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
    fn last(machine: &Machine, candidates: impl Iterator<Item = (usize, Word)>) -> Self {
        candidates.fold(Self { is_found: Word::FALSE, index: Word::size(0) }, |earlier, (index, holds)| {
            Self {
                is_found: machine.or(earlier.is_found, holds),
                index: machine.ite(holds, Word::size(index as u64), earlier.index),
            }
        })
    }

    fn pointer(self, machine: &mut Machine, start: Value, unit: u8) -> Step<Value> {
        let is_found = machine.happens("found", self.is_found, "not found")?;
        Ok(if is_found { machine.past(start, self.index, unit) } else { Value::NULL })
    }
}

/// The first character of a string that passes a test, or else its terminator, which is not found.
fn first(
    machine: &mut Machine,
    start: Value,
    unit: u8,
    test: impl Fn(&Machine, Word) -> Word,
) -> Step<Match> {
    let mut hits = Vec::new();
    let before = machine.string_while(start, unit, UNLIMITED, |machine, code| {
        hits.push((code, test(machine, code)));
        machine.not(hits[hits.len() - 1].1)
    })?;
    let mut is_found = Word::FALSE;
    for (index, (code, is_hit)) in hits.into_iter().enumerate() {
        let is_hit = machine.and(is_hit, machine.not(machine.is(code, 0)));
        is_found = machine.or(is_found, machine.and(reaches(&before, index), is_hit));
    }
    Ok(Match { is_found, index: before.length(machine) })
}

/// Whether a string has a letter or its terminator at an index.
fn reaches(text: &Letters, index: usize) -> Word {
    index.checked_sub(1).map_or(Word::TRUE, |previous| text.get(previous).is_there)
}

fn is_member(machine: &Machine, set: &Letters, code: Word) -> Word {
    set.any(machine, |member| machine.eq(member, code))
}

fn first_character(machine: &mut Machine, call: &Invocation) -> Step<Value> {
    let (start, wanted) = (machine.pointer_argument(call, 0)?, machine.character_argument(call, 1)?);
    let found = first(machine, start, call.unit(), |machine, code| machine.eq(code, wanted))?;
    let takes_terminator = machine.or(machine.is(wanted, 0), Word::truth(call.name == "strchrnul"));
    Match { is_found: machine.or(found.is_found, takes_terminator), ..found }.pointer(
        machine,
        start,
        call.unit(),
    )
}

fn last_character(machine: &mut Machine, call: &Invocation) -> Step<Value> {
    let (start, wanted) = (machine.pointer_argument(call, 0)?, machine.character_argument(call, 1)?);
    let text = machine.string(start, call.unit())?;
    let (found, wants_terminator) = (last(machine, &text, wanted), machine.is(wanted, 0));
    let index = machine.ite(wants_terminator, text.length(machine), found.index);
    Match { is_found: machine.or(found.is_found, wants_terminator), index }.pointer(
        machine,
        start,
        call.unit(),
    )
}

fn last(machine: &Machine, text: &Letters, wanted: Word) -> Match {
    let hits = text.0.iter().map(|letter| machine.and(letter.is_there, machine.eq(letter.code, wanted)));
    Match::last(machine, hits.enumerate())
}

impl Machine<'_> {
    /// How many of `count` characters come before the wanted one. None is read after it.
    pub(super) fn distance_to(&mut self, start: Value, unit: u8, wanted: Word, count: Word) -> Step<Word> {
        let scan = Scan::blocks(self, &[start], unit, self.not(self.is(count, 0)))?;
        Ok(scan.letters(self, count, |machine, code| machine.not(machine.eq(code, wanted)))?.length(self))
    }
}

fn first_in_block(machine: &mut Machine, call: &Invocation) -> Step<Value> {
    let (start, wanted) = (machine.pointer_argument(call, 0)?, machine.character_argument(call, 1)?);
    let count = machine.size_argument(call, 2)?;
    let index = machine.distance_to(start, call.unit(), wanted, count)?;
    Match { is_found: machine.below(index, count), index }.pointer(machine, start, call.unit())
}

fn last_in_block(machine: &mut Machine, call: &Invocation) -> Step<Value> {
    let (start, wanted) = (machine.pointer_argument(call, 0)?, machine.character_argument(call, 1)?);
    let count = machine.size_argument(call, 2)?;
    let block = machine.characters(start, 1, count)?;
    last(machine, &block, wanted).pointer(machine, start, 1)
}

fn span(machine: &mut Machine, call: &Invocation) -> Step<Value> {
    let (set, accepts) = (machine.string(call.argument(1), call.unit())?, !call.name.ends_with("cspn"));
    let run = machine.string_while(call.argument(0), call.unit(), UNLIMITED, |machine, code| {
        machine.eq(is_member(machine, &set, code), Word::truth(accepts))
    })?;
    Ok(run.length(machine).into())
}

fn first_member(machine: &mut Machine, call: &Invocation) -> Step<Value> {
    let (start, set) = (machine.pointer_argument(call, 0)?, machine.string(call.argument(1), call.unit())?);
    let found = first(machine, start, call.unit(), |machine, code| is_member(machine, &set, code))?;
    found.pointer(machine, start, call.unit())
}

fn substring(machine: &mut Machine, call: &Invocation) -> Step<Value> {
    let start = machine.pointer_argument(call, 0)?;
    let (mut text, mut wanted) =
        (machine.string(start, call.unit())?, machine.string(call.argument(1), call.unit())?);
    if call.name == "strcasestr" {
        let letters = text.0.iter_mut().chain(&mut wanted.0);
        letters.for_each(|letter| letter.code = super::ctype::lower_case(machine, letter.code));
    }
    let mut candidates = Vec::new();
    for index in 0..text.0.len().max(1) {
        let mut matches = Word::TRUE;
        for (distance, letter) in wanted.0.iter().enumerate() {
            let own = text.0.get(index + distance);
            let is_equal =
                own.map_or(Word::FALSE, |own| machine.and(own.is_there, machine.eq(own.code, letter.code)));
            matches = machine.and(matches, machine.or(machine.not(letter.is_there), is_equal));
            machine.ledger.extra_work += 1;
            if matches == Word::FALSE {
                break;
            }
        }
        candidates.push((index, matches));
    }
    Match::last(machine, candidates.into_iter().rev()).pointer(machine, start, call.unit())
}

fn token(machine: &mut Machine, call: &Invocation) -> Step<Value> {
    let start =
        machine.optional_argument(call, 0)?.unwrap_or_else(|| machine.static_value(Static::NextToken));
    let (token, rest) = split_off_token(machine, call, start)?;
    machine.set_static(Static::NextToken, rest);
    Ok(token)
}

fn reentrant_token(machine: &mut Machine, call: &Invocation) -> Step<Value> {
    let start = match machine.optional_argument(call, 0)? {
        Some(start) => start,
        None => machine.load(call.argument(2), Scalar::Pointer)?,
    };
    let (token, rest) = split_off_token(machine, call, start)?;
    machine.store(call.argument(2), Scalar::Pointer, rest)?;
    Ok(token)
}

/// Gives the token, and where the search for the next one starts.
fn split_off_token(machine: &mut Machine, call: &Invocation, start: Value) -> Step<(Value, Value)> {
    let start = machine.use_pointer_if(Word::TRUE, start, FirstUse::Access, &|_| None)?;
    let (unit, delimiters) = (call.unit(), machine.string(call.argument(1), call.unit())?);
    let (mut is_leading, mut steps) = (Word::TRUE, Vec::new());
    let passed = machine.string_while(start, unit, UNLIMITED, |machine, code| {
        let is_delimiter = is_member(machine, &delimiters, code);
        let ends_token = machine.and(is_delimiter, machine.not(is_leading));
        is_leading = machine.and(is_leading, is_delimiter);
        steps.push((is_leading, ends_token));
        machine.not(ends_token)
    })?;
    let mut leading = passed.clone();
    leading.0.iter_mut().zip(&steps).for_each(|(it, step)| it.is_there = machine.and(it.is_there, step.0));
    let (skipped, end) = (leading.length(machine), passed.length(machine));
    let starts_token = |(letter, leading): (&super::text::Letter, &super::text::Letter)| {
        machine.and(letter.is_there, machine.not(leading.is_there))
    };
    let has_token =
        passed.0.iter().zip(&leading.0).map(starts_token).fold(Word::FALSE, |a, b| machine.or(a, b));
    if !machine.happens("a token", has_token, "no more tokens")? {
        return Ok((Value::NULL, machine.past(start, end, unit)));
    }
    let stops = steps.iter().enumerate().map(|(index, step)| machine.and(reaches(&passed, index), step.1));
    let is_delimited = stops.fold(Word::FALSE, |a, b| machine.or(a, b));
    let rest = cut_at(machine, machine.past(start, end, unit), unit, is_delimited)?;
    Ok((machine.past(start, skipped, unit), rest))
}

/// Puts a terminator in a delimiter's place, where there is one. Gives what follows.
fn cut_at(machine: &mut Machine, end: Value, unit: u8, is_delimited: Word) -> Step<Value> {
    if let Some(area) = machine.access_if(is_delimited, end, Word::size(unit.into()), Access::Write)? {
        // Without a delimiter it is the terminator already.
        machine.write_if(Word::TRUE, &area, unit, Value::Known(0))?;
    }
    Ok(machine.past(end, machine.resize(is_delimited, 64, false), unit))
}

fn field(machine: &mut Machine, call: &Invocation) -> Step<Value> {
    let start = machine.load(call.argument(0), Scalar::Pointer)?;
    let start = machine.use_pointer_if(Word::TRUE, start, FirstUse::NullTest, &|_| None)?;
    if start == Value::NULL {
        return Ok(start);
    }
    let delimiters = machine.string(call.argument(1), 1)?;
    let found = first(machine, start, 1, |machine, code| is_member(machine, &delimiters, code))?;
    let rest = match found.pointer(machine, start, 1)? {
        Value::NULL => Value::NULL,
        end => cut_at(machine, end, 1, Word::TRUE)?,
    };
    machine.store(call.argument(0), Scalar::Pointer, rest)?;
    Ok(start)
}
