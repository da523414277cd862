//! `scanf` in a proof. Each field may fail whatever came before, so the stream needs no memory and the call no fork.

use pathfold_exec::Step;
use pathfold_state::{Value, Word};

use super::format::{Conversion, Directive, Field};
use crate::Call;
use crate::stream::File;
use crate::text::ByteSet;

pub(super) fn scan(call: &mut Call, file: File, directives: &[Directive]) -> Step<Value> {
    let has_ended = call.loose_end(file);
    let (mut goes_on, mut is_first) = (call.not(has_ended), true);
    let (mut assigned, mut is_failure) = (Vec::new(), has_ended);
    for directive in directives {
        let field = match directive {
            Directive::Space => continue,
            Directive::Invalid => break,
            Directive::Count(..) => return call.unsupported("%n on input that is not yet known"),
            Directive::Literal(_) => None,
            Directive::Field(field) => Some(field),
        };
        if !(is_first
            && field.is_some_and(|it| takes_anything(it, matches!(directives[0], Directive::Space))))
        {
            let matches = call.unknown(1);
            if assigned.is_empty() && !is_first {
                let meets_end = call.unknown(1);
                is_failure = call.or(is_failure, meets_end);
            }
            goes_on = call.and(goes_on, matches);
        }
        if std::mem::take(&mut is_first) {
            call.note_consumed(goes_on);
        }
        if let Some(field @ Field { target: Some(_), .. }) = field {
            store(call, field, goes_on)?;
            assigned.push(goes_on);
        }
    }
    let none = call.ite(is_failure, Word::new(u64::MAX, 32), Word::new(0, 32));
    let none = if is_first { Word::new(0, 32) } else { none };
    let counted = assigned.into_iter().zip(1..);
    Ok(counted.fold(none, |fewer, (is_set, count)| call.ite(is_set, Word::new(count, 32), fewer)).into())
}

/// `%c`, and `%s` after the white space that it skips, fail only at the end.
fn takes_anything(field: &Field, skips_space: bool) -> bool {
    let Conversion::Letters { set, .. } = field.conversion else { return false };
    set == ByteSet::ALL || (skips_space && set == ByteSet::SPACE.complement())
}

fn store(call: &mut Call, field: &Field, guard: Word) -> Step {
    let (stored, Some(target)) = (field.conversion.stored(), &field.target) else { return Ok(()) };
    match field.conversion {
        Conversion::Letters { unit: 1, is_terminated: true, .. } => {
            let length = call.loose_count(field.width.map(Word::size));
            call.store_loose_string(guard, target.address, length)
        }
        Conversion::Letters { is_terminated, .. } if is_terminated || field.width != Some(1) => {
            call.unsupported("this field in a proof")
        }
        _ if stored.size() > 8 => call.unsupported("reading a long double"),
        _ => {
            let value = call.unknown(stored.bits());
            field.store_number(call, guard, value.into())
        }
    }
}
