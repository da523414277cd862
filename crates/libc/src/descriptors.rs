//! The file descriptors of POSIX. One that leads to no stream, such as a socket, gives inputs.

use pathfold_exec::{Access, Step, StreamAssumption};
use pathfold_ir::Scalar;
use pathfold_state::{Pointer, Value, Word};

use super::errno::{EBADF, ESPIPE};
use super::stream::{EIO, File, Mode};
use super::{MINUS_ONE, Model, ZERO, socket};
use crate::Call;
use crate::objects::Fixed;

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
        "fsync" => |_| ZERO,
        _ => return None,
    })
}

impl Call<'_, '_> {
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
        if self.mentions(&["fileno", "fdopen"])
            && let Some(number) = self.find_descriptor(Pointer::to(file.0).into())
        {
            self.write_at(table, 8 * number, 8, Value::NULL);
        }
    }

    /// The first argument, if it is a number that the table has room for.
    fn descriptor_argument(&mut self) -> Step<Option<u64>> {
        let number = self.integer_argument(0, Scalar::INT)?;
        if number.known().is_none() {
            self.take_for_granted(StreamAssumption::ForeignDescriptors);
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
    pub(super) fn of_descriptor(call: &mut Call) -> Step<Option<Self>> {
        let Some(number) = call.descriptor_argument()? else { return Ok(None) };
        if let Some(&which) = STANDARD.get(number as usize) {
            return Self::standard(call, which).map(Some);
        }
        Ok(match call.read_at(call.fixed(Fixed::Descriptors), 8 * number, 8) {
            Value::Pointer(stream) => Some(Self(stream.object)),
            _ => None,
        })
    }
}

fn open(call: &mut Call) -> Step<Value> {
    const WRITE_ONLY: i32 = 0o1;
    const CREATE: i32 = 0o100;
    const EXCLUSIVE: i32 = 0o200;
    const TRUNCATE: i32 = 0o1000;
    const APPEND: i32 = 0o2000;
    let flags = match call.name {
        "creat" => WRITE_ONLY | CREATE | TRUNCATE,
        _ => call.known_argument(1, "a mode")?,
    };
    let mode = Mode {
        reads: flags & 3 != WRITE_ONLY,
        writes: flags & 3 != 0,
        appends: flags & APPEND != 0,
        creates: flags & CREATE != 0,
        truncates: flags & TRUNCATE != 0,
        is_exclusive: flags & EXCLUSIVE != 0,
    };
    match File::open(call, mode)? {
        Some(file) => call.new_descriptor(Pointer::to(file.0).into()),
        None => Ok(MINUS_ONE),
    }
}

fn close(call: &mut Call) -> Step<Value> {
    let table = call.fixed(Fixed::Descriptors);
    if let Some(number) = call.descriptor_argument()? {
        call.write_at(table, 8 * number, 8, Value::NULL);
    }
    ZERO
}

/// Whether the first argument is what a call gives when it fails to open something.
fn is_invalid(call: &mut Call) -> Step<bool> {
    let number = call.integer_argument(0, Scalar::INT)?;
    Ok(number.known().is_some_and(|number| (number as i32) < 0))
}

/// A file gives as many bytes as it has. Standard input may be a pipe, which gives what it has so far.
fn read(call: &mut Call) -> Step<Value> {
    if is_invalid(call)? {
        return call.fail_with(EBADF);
    }
    let Some(file) = File::of_descriptor(call)? else { return socket::receive(call) };
    let size = call.size_argument(2)?;
    if !file.allows(call, Access::Read)? {
        return Ok(MINUS_ONE);
    }
    // A call whose result is ignored would have to fail silently, as it does at the end of input.
    if call.site.to.is_some() && file.is_input(call) && call.rarely_fails()? {
        return call.fail_with(EIO);
    }
    if file.is(call, Fixed::Stdin)
        && let Some(count) = socket::short_count(call, size)?
    {
        return file.read_exactly(call, count).map(Value::from);
    }
    file.read_block(call, 1, size).map(Value::from)
}

fn write(call: &mut Call) -> Step<Value> {
    if is_invalid(call)? {
        return call.fail_with(EBADF);
    }
    let Some(file) = File::of_descriptor(call)? else { return socket::send(call) };
    let mut size = call.size_argument(2)?;
    if call.site.to.is_some() && file.is_standard(call) {
        call.access(call.argument(1), size, Access::Read)?;
        if call.rarely_fails()? {
            return call.fail_with(EIO);
        }
        size = socket::short_count(call, size)?.unwrap_or(size);
    }
    let is_written = file.write_block(call, call.argument(1), size)?;
    Ok(call.ite(Word::truth(is_written), size, Word::size(u64::MAX)).into())
}

fn seek(call: &mut Call) -> Step<Value> {
    let Some(file) = File::of_descriptor(call)? else { return call.fail_with(ESPIPE) };
    Ok(file.seek_by_arguments(call)?.map_or(MINUS_ONE, Value::from))
}

fn descriptor_of_stream(call: &mut Call) -> Step<Value> {
    let file = File::of_argument(call, 0)?;
    let standard = STANDARD.iter().position(|&which| file.is(call, which)).map(|number| number as u64);
    let entry = Pointer::to(file.0).into();
    match standard.or_else(|| call.find_descriptor(entry)) {
        Some(number) => Ok(Value::Known(number)),
        None => call.new_descriptor(entry),
    }
}

fn stream_of_descriptor(call: &mut Call) -> Step<Value> {
    call.string(call.argument(1), 1)?;
    match File::of_descriptor(call)? {
        Some(file) => Ok(Pointer::to(file.0).into()),
        None if call.is_real_run() => call.set_errno(EBADF).and(ZERO),
        None => {
            let file = File::new(call)?;
            file.open_input(call, &call.argument_text(0))?;
            Ok(Pointer::to(file.0).into())
        }
    }
}
