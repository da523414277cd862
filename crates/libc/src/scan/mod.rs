//! The `scanf` family (C17 7.21.6), narrow and wide.

mod format;
mod loose;
mod number;
mod paired;
mod settled;
mod unseen;

use pathfold_exec::{Access, Step};
use pathfold_state::{Value, Word};

use self::format::{Conversion, Field, directives};
use super::stream::File;
use super::text::{Letters, Source, Tape, UNLIMITED};
use super::{MINUS_ONE, Model};
use crate::Call;
use crate::objects::Fixed;
use crate::paired::SharedInput;
use crate::unchecked::Authorship;

pub(crate) const MISMATCH: &str = format::Directive::MISMATCH;

pub(super) fn model(name: &str) -> Option<Model> {
    Some(match name {
        "scanf" | "vscanf" | "wscanf" | "vwscanf" => |call| {
            let file = File::standard(call, Fixed::Stdin)?;
            scan_file(call, file, 0)
        },
        "fscanf" | "vfscanf" | "fwscanf" | "vfwscanf" => |call| {
            let file = File::of_argument(call, 0)?;
            scan_file(call, file, 1)
        },
        "sscanf" | "vsscanf" | "swscanf" | "vswscanf" => scan_string,
        _ => return None,
    })
}

fn scan_file(call: &mut Call, file: File, format: usize) -> Step<Value> {
    let directives = directives(call, format)?;
    if !file.allows(call, Access::Read)? {
        return Ok(MINUS_ONE);
    }
    if let Some(stream) = file.unseen(call) {
        if call.is_proof() {
            return loose::scan(call, file, &directives);
        }
        return unseen::scan(call, stream, &directives, call.site.to.is_some());
    }
    if let Some(input) = SharedInput::of(call, |_| "next".to_owned())? {
        return paired::scan(call, input, &directives);
    }
    file.prepare(call, UNLIMITED)?;
    let mut tape = Tape::of_file(file);
    let (result, stops) = settled::scan(call, &mut tape, &directives, &mut |_, _| Ok(()))?;
    file.consume(call, &tape, &stops);
    let fields = directives.iter().filter(|it| it.assigns()).count() as u64;
    call.keep_to_valid_input(
        fields == 0 || result.known() == Some(fields),
        result.known() == Some(u32::MAX.into()),
    )?;
    Ok(result.into())
}

fn scan_string(call: &mut Call) -> Step<Value> {
    let letters = call.string(call.argument(0), call.unit())?;
    call.parsed = Authorship::of(call, &letters);
    let source = Source::new(call.argument(0), &letters, call.unit(), UNLIMITED);
    let directives = directives(call, 1)?;
    let check = &mut |call: &mut Call, written| source.check_apart(call, written);
    Ok(settled::scan(call, &mut Tape::new(letters), &directives, check)?.0.into())
}

impl Field {
    /// Assigns a number, on the inputs that meet `guard`.
    fn store_number(&self, call: &mut Call, guard: Word, value: Value) -> Step {
        let Some(target) = &self.target else { return Ok(()) };
        let size = self.conversion.stored().size() as u8;
        let value = match self.conversion {
            Conversion::Integer { bits, .. } => {
                let word = call.use_value(value, 64)?;
                call.resize(word, bits, false).into()
            }
            _ => value,
        };
        match call.access_if(guard, target.address, Word::size(size.into()), Access::Write)? {
            Some(area) => call.write_if(guard, &area, size, value),
            None => Ok(()),
        }
    }

    fn store_letters(&self, call: &mut Call, letters: &Letters) -> Step {
        let guard = letters.get(0).is_there;
        match (&self.target, self.conversion) {
            (Some(target), Conversion::Letters { unit, is_terminated: true, .. }) => {
                call.keep_to_assumed_length(target.address, letters)?;
                call.store_string(guard, target.address, unit, letters)
            }
            (Some(target), Conversion::Letters { unit, .. }) => {
                call.store_letters(guard, target.address, unit, letters)
            }
            _ => Ok(()),
        }
    }
}
