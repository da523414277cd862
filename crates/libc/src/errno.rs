//! `errno`, and the texts for its values.

use pathfold_exec::{Area, Step, Stream};
use pathfold_state::{ObjectId, Pointer, Text, Value, Word};

use super::text::Letters;
use super::{Model, VOID};
use crate::Call;
use crate::objects::Fixed;

pub(super) const ENOENT: u64 = 2;
pub(super) const EBADF: u64 = 9;
pub(super) const ENOMEM: u64 = 12;
pub(super) const EACCES: u64 = 13;
pub(super) const EEXIST: u64 = 17;
pub(super) const EINVAL: u64 = 22;
pub(super) const ESPIPE: u64 = 29;
pub(super) const EDOM: u64 = 33;
pub(super) const ERANGE: u64 = 34;
pub(super) const ENETDOWN: u64 = 100;

/// Also `ENOTDIR`, `EISDIR`, `EMFILE`, `ENOSPC`, `EROFS` and `ENAMETOOLONG`.
pub(super) const OPENING_ERRORS: [u64; 8] = [ENOENT, EACCES, 20, 21, 24, 28, 30, 36];

/// The functions through which a program sees `errno`.
const READERS: [&str; 2] = ["__errno_location", "perror"];

pub(super) fn model(name: &str) -> Option<Model> {
    Some(match name {
        "__errno_location" => |call| Ok(Pointer::to(call.errno()?).into()),
        "strerror" => strerror,
        "perror" => perror,
        _ => return None,
    })
}

impl Call<'_, '_> {
    /// Each thread has its own.
    pub(super) fn errno(&mut self) -> Step<ObjectId> {
        if self.running() == 0 {
            return Ok(self.fixed(Fixed::Errno));
        } else if self.thread().errno.is_none() {
            self.own_thread().errno = Some(self.new_object("errno", 4)?.object);
        }
        Ok(self.thread().errno.unwrap_or(ObjectId::NULL))
    }

    pub(super) fn set_errno(&mut self, number: u64) -> Step {
        self.set_errno_if(Word::TRUE, number)
    }

    /// In a program that never looks at `errno` it stays 0, so that it keeps no paths apart.
    pub(super) fn set_errno_if(&mut self, guard: Word, number: u64) -> Step {
        let is_seen = || self.program.functions.values().any(|it| READERS.contains(&it.name.as_str()));
        if guard == Word::FALSE || !is_seen() {
            return Ok(());
        }
        let errno = self.errno()?;
        self.write_if(guard, &Area::start_of(errno), 4, Value::Known(number))
    }

    /// Sets `errno`, and gives the -1 with which most calls fail.
    pub(super) fn fail_with(&mut self, number: u64) -> Step<Value> {
        self.set_errno(number)?;
        Ok(Value::Known(u64::MAX))
    }
}

fn strerror(call: &mut Call) -> Step<Value> {
    let number = call.known_argument(0, "a number")?;
    call.library_string("the text of the error", &Letters::of_bytes(message(number).as_bytes()))
}

fn perror(call: &mut Call) -> Step<Value> {
    let prefix = match call.optional_argument(0)? {
        Some(prefix) => call.string(prefix, 1)?,
        None => Letters::default(),
    };
    let number = call.errno().map(|errno| call.read_at(errno, 0, 4))?;
    let words = std::iter::once(call.use_value(number, 32)?).chain(prefix.words()).collect();
    let spell = |values: &[u64]| {
        let mut line: Vec<_> = Letters::from_values(&values[1..]).map(|code| code as u8).collect();
        let separator = if line.is_empty() { "" } else { ": " };
        line.extend(format!("{separator}{}\n", message(values[0] as i32)).bytes());
        line
    };
    call.print(Stream::Err, Text::new(words, spell));
    VOID
}

/// Linux's texts for the numbers that programs commonly meet.
fn message(number: i32) -> String {
    let text = match number {
        0 => "Success",
        1 => "Operation not permitted",
        2 => "No such file or directory",
        3 => "No such process",
        4 => "Interrupted system call",
        5 => "Input/output error",
        7 => "Argument list too long",
        9 => "Bad file descriptor",
        11 => "Resource temporarily unavailable",
        12 => "Cannot allocate memory",
        13 => "Permission denied",
        14 => "Bad address",
        16 => "Device or resource busy",
        17 => "File exists",
        20 => "Not a directory",
        21 => "Is a directory",
        22 => "Invalid argument",
        24 => "Too many open files",
        28 => "No space left on device",
        29 => "Illegal seek",
        32 => "Broken pipe",
        33 => "Numerical argument out of domain",
        34 => "Numerical result out of range",
        38 => "Function not implemented",
        75 => "Value too large for defined data type",
        84 => "Invalid or incomplete multibyte or wide character",
        100 => "Network is down",
        _ => return format!("Unknown error {number}"),
    };
    text.to_owned()
}
