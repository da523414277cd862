//! `scanf` on input that is made as it is read. A field meets the end, a mismatch or a fresh value, which
//! becomes text only in a witness.

use pathfold_exec::Step;
use pathfold_state::{Text, Value, Word};

use super::format::{Conversion, Directive, Field};
use super::number;
use crate::stream::{Failure, Treatment, Unseen, Wanted};
use crate::text::{ByteSet, UNLIMITED};
use crate::{Call, MINUS_ONE};

#[derive(PartialEq)]
pub(super) enum Met {
    Match,
    Mismatch,
    End,
}

pub(super) fn scan(
    call: &mut Call,
    stream: Unseen,
    directives: &[Directive],
    is_checked: bool,
) -> Step<Value> {
    stream.settle(call, matches!(directives.first(), Some(Directive::Space)))?;
    let mut assigned = 0;
    for (index, directive) in directives.iter().enumerate() {
        let met = match directive {
            Directive::Space => {
                skip_space(call, stream, if index == 0 { b'\n' } else { b' ' })?;
                continue;
            }
            Directive::Literal(byte) => literal(call, stream, *byte)?,
            Directive::Invalid => break,
            Directive::Count(..) => return call.unsupported("%n on input that is not yet known"),
            Directive::Field(field) => read_field(call, stream, field, &directives[index..], is_checked)?,
        };
        match met {
            Met::Match => {
                assigned += u64::from(matches!(directive, Directive::Field(Field { target: Some(_), .. })))
            }
            Met::End if assigned == 0 => return Ok(MINUS_ONE),
            Met::End | Met::Mismatch => break,
        }
    }
    Ok(Value::Known(assigned))
}

/// The program can't tell how much space there was, so the witness has one character of it, where it needs any.
fn skip_space(call: &mut Call, stream: Unseen, preferred: u8) -> Step {
    if let Some(byte) = stream.ahead(call) {
        if call.usually("no space", call.not(ByteSet::SPACE.contains(call, byte)), "white space")? {
            return Ok(());
        }
        stream.set_ahead(call, None);
    }
    if stream.has_ended(call) {
        stream.end(call);
        return Ok(());
    }
    let excluded = stream.excluded(call);
    let spaces = std::iter::once(preferred).chain(*b"\n \t\r\x0b\x0c");
    let Some(space) = spaces.into_iter().find(|&space| !excluded.has(space)) else { return Ok(()) };
    if excluded != ByteSet::NONE {
        stream.spell(call, Text::new(Vec::new(), move |_| vec![space]));
    }
    stream.exclude(call, ByteSet::SPACE);
    Ok(())
}

/// Forks on whether the next byte is one of those that start a match, or one that can start a mismatch.
fn meet(call: &mut Call, stream: Unseen, label: &str, starts: ByteSet, others: ByteSet) -> Step<Met> {
    let outcomes = [
        (label, stream.may_start_with(call, starts)),
        (Directive::MISMATCH, stream.may_start_with(call, others)),
        (Unseen::END, stream.may_end(call)),
    ];
    Ok(match call.outcome(&outcomes)? {
        0 => Met::Match,
        1 => {
            stream.look(call, "mismatch", others);
            Met::Mismatch
        }
        _ => {
            stream.end(call);
            Met::End
        }
    })
}

fn literal(call: &mut Call, stream: Unseen, byte: u8) -> Step<Met> {
    let set = ByteSet::of(&[byte]);
    let met = meet(call, stream, &Directive::Literal(byte).outcome(), set, set.complement())?;
    if met == Met::Match {
        if stream.ahead(call).is_none() {
            stream.spell(call, Text::new(Vec::new(), move |_| vec![byte]));
        }
        stream.set_ahead(call, None);
        stream.exclude(call, ByteSet::NONE);
    }
    Ok(met)
}

/// `rest` starts with the field.
fn read_field(
    call: &mut Call,
    stream: Unseen,
    field: &Field,
    rest: &[Directive],
    is_checked: bool,
) -> Step<Met> {
    let name = field.target.as_ref().map_or("skipped", |target| &target.name);
    let (starts, base) = match field.conversion {
        Conversion::Letters { set, unit, .. } => {
            return read_letters(call, stream, field, name, set, unit);
        }
        Conversion::Integer { base: 0, .. } => (ByteSet::DIGIT, 10),
        Conversion::Integer { base, .. } => (ByteSet::digits(base), base),
        Conversion::Real(_) => (ByteSet::DIGIT.with(ByteSet::of(b".iInN")), Failure::REAL),
    };
    if stream.excluded(call).without(ByteSet::SPACE) != ByteSet::NONE {
        stream.peek(call, "next")?;
    }
    let base = if field.width == Some(1) { 0 } else { base };
    let mut failure = Failure { base, treatments: [Treatment::Explored; 2] };
    let starts = starts.with(ByteSet::SIGN);
    let was_ahead = stream.ahead(call).is_some();
    let met = meet(call, stream, field.outcome(), starts, starts.complement().with(failure.starts()))?;
    if met == Met::Match {
        let value = number::read(call, stream, field, name)?;
        field.store_number(call, Word::TRUE, value.into())?;
    } else if met == Met::Mismatch {
        let breaks_off = stream.may_start_with(call, failure.starts());
        if was_ahead && !call.may(breaks_off)? {
            return Ok(met);
        }
        // With its first character known to the program, a number that breaks off is like no success.
        if !is_checked && !was_ahead {
            failure.treatments = treatments(call, stream, rest);
        }
        stream.note_failure(call, failure);
    }
    Ok(met)
}

/// What becomes of the inputs on which the first of these directives meets a number that breaks off.
///
/// If the result is ignored, that mostly leaves things as a success could: only the variables keep their values.
/// Those that are uninitialised lead to a fault when the first is used, so one such failure on a path is enough.
fn treatments(call: &mut Call, stream: Unseen, rest: &[Directive]) -> [Treatment; 2] {
    let (mut is_like_success, mut is_all_set, mut is_in_array) = (true, true, false);
    for directive in rest {
        let Directive::Field(Field { conversion, width, target: Some(target) }) = directive else { continue };
        let place = match target.address {
            Value::Pointer(pointer) => call.offset_of(pointer).known().map(|offset| (pointer.object, offset)),
            _ => None,
        };
        let old =
            place.map(|(object, offset)| call.read_at(object, offset, conversion.stored().size() as u8));
        let is_any_number = width.is_none() && !matches!(conversion, Conversion::Letters { .. });
        is_like_success &= is_any_number || old == Some(Value::Unset);
        is_all_set &= matches!(old, Some(Value::Known(_) | Value::Symbolic(_)));
        is_in_array |= place.is_none_or(|(_, offset)| offset > 0);
    }
    let is_second = stream.has_marked_failure(call);
    let treatment = |is_like_success| match () {
        _ if is_like_success && (is_all_set || is_second) => Treatment::Covered,
        _ if is_like_success => Treatment::Marked,
        // Each element that may or may not be filled would double the paths.
        _ if is_in_array && is_second => Treatment::Cut,
        _ if is_in_array => Treatment::Marked,
        _ => Treatment::Explored,
    };
    let is_decimal = |directive: Option<&Directive>| {
        matches!(
            directive,
            Some(Directive::Field(Field {
                conversion: Conversion::Integer { base: 10, .. },
                width: None,
                ..
            }))
        )
    };
    [
        treatment(is_like_success && is_decimal(rest.first()) && is_decimal(rest.last())),
        treatment(is_like_success),
    ]
}

fn read_letters(
    call: &mut Call,
    stream: Unseen,
    field: &Field,
    name: &str,
    set: ByteSet,
    unit: u8,
) -> Step<Met> {
    let met = meet(call, stream, field.outcome(), set, set.complement())?;
    if met != Met::Match {
        return Ok(met);
    }
    let target = field.target.as_ref().map(|target| (target.address, unit));
    let wanted = Wanted { name: name.to_owned(), limit: field.width.map_or(UNLIMITED, Word::size), target };
    let letters = match stream.long_text(call, &wanted, set, None)? {
        Some(letters) => letters,
        None => {
            let most = if target.is_none() && field.width.is_none() { 1 } else { wanted.most(call)? };
            // A byte outside the set stands for the end of the word. If there is none, a count does.
            let count = (set == ByteSet::ALL && most > 1).then(|| call.hidden_count(name, most));
            stream.take(call, name, set, most, |call, index, _, code| {
                count.map_or_else(|| set.contains(call, code), |count| call.below(Word::size(index), count))
            })
        }
    };
    field.store_letters(call, &letters)?;
    let is_full = field.width.map_or(Word::FALSE, |width| letters.get(width as usize - 1).is_there);
    let is_short = call.happens(Field::SHORT, call.not(is_full), Field::FULL)?;
    match () {
        _ if is_short && stream.has_ended(call) => stream.end(call),
        _ if is_short => stream.exclude(call, set),
        _ => {}
    }
    Ok(met)
}
