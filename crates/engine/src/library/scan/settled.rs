//! `scanf` on text that exists already. It is exact, and does not fork.

use super::format::{Conversion, Directive, Field};
use crate::library::errno::ERANGE;
use crate::library::text::{ByteSet, Places, Tape, UNLIMITED};
use crate::machine::{Machine, Step};
use crate::memory::Access;
use crate::value::Word;

/// Gives the result, and where the text is left.
pub(super) fn scan(machine: &mut Machine, tape: &mut Tape, directives: &[Directive]) -> Step<(Word, Places)> {
    let (mut places, mut stops) = (Places::start(), Places::default());
    let (mut assigned, mut runs_dry, mut count) = (Word::new(0, 32), Word::FALSE, 0);
    for directive in directives {
        if count == 0 && matches!(directive, Directive::Literal(_) | Directive::Field(_)) {
            let [_, at_end] = tape.step(machine, &places, ByteSet::ALL)?;
            runs_dry = machine.or(runs_dry, at_end.any(machine));
        }
        let [matched, failed] = match directive {
            Directive::Space => [tape.run(machine, &places, ByteSet::SPACE)?.ends, Places::default()],
            Directive::Literal(byte) => tape.step(machine, &places, ByteSet::of(&[*byte]))?,
            Directive::Field(field) => read_field(machine, tape, &places, field)?,
            Directive::Count(target, bits) => {
                let (guard, size) = (places.any(machine), bits / 8);
                if let Some(area) =
                    machine.access_if(guard, target.address, Word::size(size.into()), Access::Write)?
                {
                    machine.write_if(
                        guard,
                        &area,
                        size,
                        machine.resize(places.index(machine), *bits, false).into(),
                    )?;
                }
                continue;
            }
        };
        if matches!(directive, Directive::Field(Field { target: Some(_), .. })) {
            count += 1;
            assigned = machine.ite(matched.any(machine), Word::new(count, 32), assigned);
        }
        (places, stops) = (matched, stops.with(machine, &failed));
    }
    Ok((machine.ite(runs_dry, Word::new(u64::MAX, 32), assigned), stops.with(machine, &places)))
}

/// The places after the field where it matches, and where it does not.
fn read_field(machine: &mut Machine, tape: &mut Tape, from: &Places, field: &Field) -> Step<[Places; 2]> {
    tape.limit = field.width.map_or(UNLIMITED, |width| machine.add(from.index(machine), Word::size(width)));
    let parsed = match field.conversion {
        Conversion::Integer { base, is_signed, .. } => tape.integer(machine, from, base, is_signed)?,
        Conversion::Real(kind) => tape.real(machine, from, kind)?,
        Conversion::Letters { set, .. } => {
            let run = tape.run(machine, from, set)?;
            let letters = run.letters(machine);
            field.store_letters(machine, &letters)?;
            tape.limit = UNLIMITED;
            return Ok(split(machine, &run.ends, letters.get(0).is_there));
        }
    };
    tape.limit = UNLIMITED;
    field.store_number(machine, parsed.is_found, parsed.value)?;
    machine.set_errno_if(parsed.is_out_of_range, ERANGE)?;
    Ok(split(machine, &parsed.ends, parsed.is_found))
}

fn split(machine: &Machine, places: &Places, condition: Word) -> [Places; 2] {
    [condition, machine.not(condition)].map(|side| places.only_if(machine, side))
}
