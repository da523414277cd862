//! `scanf` on text that exists already. It is exact, and does not fork.

use pathfold_exec::{Access, FirstUse, Step};
use pathfold_state::{Value, Word};

use super::format::{Conversion, Directive, Field};
use crate::Call;
use crate::errno::ERANGE;
use crate::stream::Unseen;
use crate::text::{ByteSet, Places, Tape, UNLIMITED};

/// Is told of each assignment: its address, and how many bytes it writes.
type OnStore<'a> = &'a mut dyn FnMut(&mut Call, (Value, Word)) -> Step;

/// Gives the result, and where the text is left.
pub(super) fn scan(
    call: &mut Call,
    tape: &mut Tape,
    directives: &[Directive],
    watch: OnStore,
) -> Step<(Word, Places)> {
    let (mut places, mut stops) = (Places::start(), Places::default());
    let (mut assigned, mut runs_dry, mut count) = (Word::new(0, 32), Word::FALSE, 0);
    for directive in directives {
        if count == 0 && matches!(directive, Directive::Literal(_) | Directive::Field(_)) {
            let [_, at_end] = tape.step(call, &places, ByteSet::ALL)?;
            runs_dry = call.or(runs_dry, at_end.any(call));
        }
        let [matched, failed] = match directive {
            Directive::Space => [tape.run(call, &places, ByteSet::SPACE)?.ends, Places::default()],
            Directive::Literal(byte) => tape.step(call, &places, ByteSet::of(&[*byte]))?,
            Directive::Invalid => break,
            Directive::Field(field) => {
                let (places, count) = read_field(call, tape, &places, field)?;
                if let Some(target) = &field.target {
                    let guard = places[0].any(call);
                    let size = call.mul(count, Word::size(field.conversion.stored().size()));
                    if guard != Word::FALSE {
                        let address =
                            call.use_pointer_if(guard, target.address, FirstUse::Access, &|_| None)?;
                        watch(call, (address, call.ite(guard, size, Word::size(0))))?;
                    }
                }
                places
            }
            Directive::Count(target, bits) => {
                let (guard, size) = (places.any(call), bits / 8);
                if let Some(area) =
                    call.access_if(guard, target.address, Word::size(size.into()), Access::Write)?
                {
                    call.write_if(guard, &area, size, call.resize(places.index(call), *bits, false).into())?;
                }
                continue;
            }
        };
        if call.is_typed_in() && !matches!(directive, Directive::Space) {
            note_outcome(call, tape, directive, &places, &matched)?;
        }
        if matches!(directive, Directive::Field(Field { target: Some(_), .. })) {
            count += 1;
            assigned = call.ite(matched.any(call), Word::new(count, 32), assigned);
        }
        (places, stops) = (matched, stops.with(call, &failed));
    }
    Ok((call.ite(runs_dry, Word::new(u64::MAX, 32), assigned), stops.with(call, &places)))
}

/// Names the side that an exploration takes for this text.
fn note_outcome(call: &mut Call, tape: &mut Tape, directive: &Directive, from: &Places, to: &Places) -> Step {
    let Some(&(start, _)) = from.0.first() else { return Ok(()) };
    let Some(&(end, _)) = to.0.first() else {
        let has_letter = tape.look(call, Word::TRUE, start)?.is_there == Word::TRUE;
        call.note_outcome(if has_letter { Directive::MISMATCH } else { Unseen::END });
        return Ok(());
    };
    call.note_outcome(&directive.outcome());
    if let Directive::Field(Field { conversion: Conversion::Letters { .. }, width: Some(width), .. }) =
        directive
    {
        call.note_outcome(if ((end - start) as u64) < *width { Field::SHORT } else { Field::FULL });
    }
    Ok(())
}

/// The places after the field where it matches, and where it does not. Also how many values it is.
pub(super) fn read_field(
    call: &mut Call,
    tape: &mut Tape,
    from: &Places,
    field: &Field,
) -> Step<([Places; 2], Word)> {
    tape.limit = field.width.map_or(UNLIMITED, |width| call.add(from.index(call), Word::size(width)));
    let parsed = match field.conversion {
        Conversion::Integer { base, is_signed, .. } => {
            let parsed = tape.scanned_integer(call, from, base, is_signed)?;
            // glibc looks at the next letter even when the width is used up.
            tape.limit = UNLIMITED;
            tape.step(call, &parsed.ends, ByteSet::NONE)?;
            parsed
        }
        Conversion::Real(kind) => tape.scanned_real(call, from, kind)?,
        Conversion::Letters { set, is_terminated, .. } => {
            let run = tape.run(call, from, set)?;
            let letters = run.letters(call);
            field.store_letters(call, &letters)?;
            tape.limit = UNLIMITED;
            let count = call.add(letters.length(call), Word::size(is_terminated.into()));
            return Ok((split(call, &run.ends, letters.get(0).is_there), count));
        }
    };
    tape.limit = UNLIMITED;
    field.store_number(call, parsed.is_found, parsed.value)?;
    call.set_errno_if(parsed.is_out_of_range, ERANGE)?;
    Ok((split(call, &parsed.ends, parsed.is_found), Word::size(1)))
}

fn split(call: &Call, places: &Places, condition: Word) -> [Places; 2] {
    [condition, call.not(condition)].map(|side| places.only_if(call, side))
}
