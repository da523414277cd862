//! The `scanf` family (C17 7.21.6), narrow and wide.

mod format;
mod settled;
mod unseen;

use self::format::{Conversion, Field, directives};
use super::objects::Fixed;
use super::stream::File;
use super::text::{Letters, Tape};
use super::{Invocation, MINUS_ONE, Model};
use crate::machine::{Machine, Step};
use crate::memory::Access;
use crate::value::{Value, Word};

pub(super) fn model(name: &str) -> Option<Model> {
    Some(match name {
        "scanf" | "vscanf" | "wscanf" | "vwscanf" => |machine, call| {
            let file = File::standard(machine, Fixed::Stdin)?;
            scan_file(machine, call, file, 0)
        },
        "fscanf" | "vfscanf" | "fwscanf" | "vfwscanf" => |machine, call| {
            let file = File::of_argument(machine, call, 0)?;
            scan_file(machine, call, file, 1)
        },
        "sscanf" | "vsscanf" | "swscanf" | "vswscanf" => scan_string,
        _ => return None,
    })
}

fn scan_file(machine: &mut Machine, call: &Invocation, file: File, format: usize) -> Step<Value> {
    let directives = directives(machine, call, format)?;
    if !file.allows(machine, Access::Read)? {
        return Ok(MINUS_ONE);
    }
    if let Some(stream) = file.unseen(machine) {
        return unseen::scan(machine, stream, &directives);
    }
    let mut tape = Tape::of_file(file);
    let (result, stops) = settled::scan(machine, &mut tape, &directives)?;
    file.consume(machine, &tape, &stops);
    Ok(result.into())
}

fn scan_string(machine: &mut Machine, call: &Invocation) -> Step<Value> {
    let mut tape = Tape::new(machine.string(call.argument(0), call.unit())?);
    let directives = directives(machine, call, 1)?;
    Ok(settled::scan(machine, &mut tape, &directives)?.0.into())
}

impl Field {
    /// Assigns a number, on the inputs that meet `guard`.
    fn store_number(&self, machine: &mut Machine, guard: Word, value: Value) -> Step {
        let Some(target) = &self.target else { return Ok(()) };
        let (size, value) = match self.conversion {
            Conversion::Integer { bits, .. } => {
                let word = machine.use_value(value, 64)?;
                (bits / 8, machine.resize(word, bits, false).into())
            }
            Conversion::Real(kind) => (pathfold_ir::Scalar::Float(kind).size() as u8, value),
            Conversion::Letters { .. } => return Ok(()),
        };
        match machine.access_if(guard, target.address, Word::size(size.into()), Access::Write)? {
            Some(area) => machine.write_if(guard, &area, size, value),
            None => Ok(()),
        }
    }

    fn store_letters(&self, machine: &mut Machine, letters: &Letters) -> Step {
        let guard = letters.get(0).is_there;
        match (&self.target, self.conversion) {
            (Some(target), Conversion::Letters { unit, is_terminated: true, .. }) => {
                machine.store_string(guard, target.address, unit, letters)
            }
            (Some(target), Conversion::Letters { unit, .. }) => {
                machine.store_letters(guard, target.address, unit, letters)
            }
            _ => Ok(()),
        }
    }
}
