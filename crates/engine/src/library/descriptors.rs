//! The file descriptors of POSIX. One that leads to no stream, such as a socket, gives inputs.

use pathfold_ir::Scalar;

use super::errno::{EBADF, ESPIPE};
use super::objects::Fixed;
use super::stream::{File, Mode};
use super::{Invocation, MINUS_ONE, Model, ZERO, socket};
use crate::machine::{Machine, Step};
use crate::memory::Access;
use crate::value::{Pointer, Value, Word};

pub(super) const MOST_DESCRIPTORS: u64 = 256;
const STANDARD: [Fixed; 3] = [Fixed::Stdin, Fixed::Stdout, Fixed::Stderr];
/// In the table, in place of a pointer to a stream.
pub(super) const SOCKET: Value = Value::Known(1);

pub(super) fn model(name: &str) -> Option<Model> {
    Some(match name {
        "open" | "open64" | "creat" => open,
        "close" => close,
        "read" => read,
        "write" => write,
        "lseek" => seek,
        "fileno" => descriptor_of_stream,
        "fdopen" => stream_of_descriptor,
        "fsync" => |_, _| ZERO,
        _ => return None,
    })
}

impl Machine<'_> {
    /// The lowest number that is free.
    pub(super) fn new_descriptor(&mut self, entry: Value) -> Step<Value> {
        let Some(number) = self.find_descriptor(Value::NULL) else {
            return self.limit(&format!("more than {MOST_DESCRIPTORS} file descriptors are open"));
        };
        self.write_at(self.fixed(Fixed::Descriptors), 8 * number, 8, entry);
        Ok(Value::Known(number))
    }

    fn find_descriptor(&mut self, entry: Value) -> Option<u64> {
        let table = self.fixed(Fixed::Descriptors);
        (STANDARD.len() as u64..MOST_DESCRIPTORS).find(|number| self.read_at(table, 8 * number, 8) == entry)
    }

    pub(super) fn release_descriptor_of(&mut self, file: File) {
        let table = self.fixed(Fixed::Descriptors);
        if self.program.functions.values().any(|it| matches!(it.name.as_str(), "fileno" | "fdopen"))
            && let Some(number) = self.find_descriptor(Pointer::to(file.0).into())
        {
            self.write_at(table, 8 * number, 8, Value::NULL);
        }
    }

    /// The first argument, if it is a number that the table has room for.
    fn descriptor_argument(&mut self, call: &Invocation) -> Step<Option<u64>> {
        let number = self.integer_argument(call, 0, Scalar::INT)?;
        if number.known().is_none() {
            self.ledger.assume("a file descriptor that is an input is none that the program has open");
            let is_foreign = self.at_most(Word::new(MOST_DESCRIPTORS, 32), number);
            if self.may(is_foreign)? {
                self.constrain(is_foreign);
            }
        }
        Ok(number.known().filter(|&number| number < MOST_DESCRIPTORS))
    }
}

impl File {
    /// The stream behind the first argument.
    pub(super) fn of_descriptor(machine: &mut Machine, call: &Invocation) -> Step<Option<Self>> {
        let Some(number) = machine.descriptor_argument(call)? else { return Ok(None) };
        if let Some(&which) = STANDARD.get(number as usize) {
            return Self::standard(machine, which).map(Some);
        }
        Ok(match machine.read_at(machine.fixed(Fixed::Descriptors), 8 * number, 8) {
            Value::Pointer(stream) => Some(Self(stream.object)),
            _ => None,
        })
    }
}

fn open(machine: &mut Machine, call: &Invocation) -> Step<Value> {
    const WRITE_ONLY: i32 = 0o1;
    const CREATE: i32 = 0o100;
    const EXCLUSIVE: i32 = 0o200;
    const TRUNCATE: i32 = 0o1000;
    const APPEND: i32 = 0o2000;
    let flags = match call.name {
        "creat" => WRITE_ONLY | CREATE | TRUNCATE,
        _ => machine.known_argument(call, 1, "a mode")?,
    };
    let mode = Mode {
        reads: flags & 3 != WRITE_ONLY,
        writes: flags & 3 != 0,
        appends: flags & APPEND != 0,
        creates: flags & CREATE != 0,
        truncates: flags & TRUNCATE != 0,
        is_exclusive: flags & EXCLUSIVE != 0,
    };
    match File::open(machine, call, mode)? {
        Some(file) => machine.new_descriptor(Pointer::to(file.0).into()),
        None => Ok(MINUS_ONE),
    }
}

fn close(machine: &mut Machine, call: &Invocation) -> Step<Value> {
    let table = machine.fixed(Fixed::Descriptors);
    if let Some(number) = machine.descriptor_argument(call)? {
        machine.write_at(table, 8 * number, 8, Value::NULL);
    }
    ZERO
}

/// A stream gives as many bytes as it has, as a file does.
fn read(machine: &mut Machine, call: &Invocation) -> Step<Value> {
    let Some(file) = File::of_descriptor(machine, call)? else { return socket::receive(machine, call) };
    let size = machine.size_argument(call, 2)?;
    if !file.allows(machine, Access::Read)? {
        return Ok(MINUS_ONE);
    }
    file.read_block(machine, call, 1, size).map(Value::from)
}

fn write(machine: &mut Machine, call: &Invocation) -> Step<Value> {
    let Some(file) = File::of_descriptor(machine, call)? else { return socket::send(machine, call) };
    let size = machine.size_argument(call, 2)?;
    let is_written = file.write_block(machine, call.argument(1), size)?;
    Ok(machine.ite(Word::truth(is_written), size, Word::size(u64::MAX)).into())
}

fn seek(machine: &mut Machine, call: &Invocation) -> Step<Value> {
    let Some(file) = File::of_descriptor(machine, call)? else { return machine.fail_with(ESPIPE) };
    Ok(file.seek_by_arguments(machine, call)?.map_or(MINUS_ONE, Value::from))
}

fn descriptor_of_stream(machine: &mut Machine, call: &Invocation) -> Step<Value> {
    let file = File::of_argument(machine, call, 0)?;
    let standard = STANDARD.iter().position(|&which| file.is(machine, which)).map(|number| number as u64);
    let entry = Pointer::to(file.0).into();
    match standard.or_else(|| machine.find_descriptor(entry)) {
        Some(number) => Ok(Value::Known(number)),
        None => machine.new_descriptor(entry),
    }
}

fn stream_of_descriptor(machine: &mut Machine, call: &Invocation) -> Step<Value> {
    machine.string(call.argument(1), 1)?;
    match File::of_descriptor(machine, call)? {
        Some(file) => Ok(Pointer::to(file.0).into()),
        None if machine.is_real_run() => machine.set_errno(EBADF).and(ZERO),
        None => {
            let file = File::new(machine)?;
            file.open_input(machine, &machine.argument_text(call, 0))?;
            Ok(Pointer::to(file.0).into())
        }
    }
}
