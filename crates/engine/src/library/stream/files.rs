//! Opening, closing and positioning streams (C17 7.21.4, 7.21.5, 7.21.9, 7.21.10).
//!
//! A file that the program has written reads back exactly. Any other is an input, or does not exist.

use pathfold_ir::{IntKind, Scalar};
use pathfold_smt::BinaryOp;

use super::{Contents, File, Flag, Unseen, Wanted};
use crate::inputs::{Ask, InputType};
use crate::library::errno::{EACCES, EEXIST, EINVAL, ENOENT, ESPIPE};
use crate::library::objects::Fixed;
use crate::library::text::{ByteSet, Letters, UNLIMITED};
use crate::library::{Invocation, MINUS_ONE, Model, VOID, ZERO};
use crate::machine::{Machine, Step};
use crate::state::Life;
use crate::value::{Pointer, Value, Word};

/// A program that calls one of these may read the same bytes twice.
const SEEKERS: [&str; 7] = ["fseek", "fseeko", "ftell", "ftello", "rewind", "fgetpos", "lseek"];

pub(super) fn model(name: &str) -> Option<Model> {
    Some(match name {
        "fopen" | "fopen64" => open,
        "freopen" => reopen,
        "tmpfile" => temporary,
        "fclose" => close,
        "remove" | "unlink" => remove,
        "rename" => rename,
        "fflush" => flush,
        "setbuf" | "setvbuf" | "setlinebuf" | "fwide" => {
            |machine, call| File::of_argument(machine, call, 0).and(ZERO)
        }
        "ferror" => {
            |machine, call| Ok(File::of_argument(machine, call, 0)?.flag(machine, Flag::ShowsError).into())
        }
        "clearerr" => {
            |machine, call| File::of_argument(machine, call, 0)?.clear_indicators(machine).and(VOID)
        }
        "fseek" | "fseeko" => seek,
        "ftell" | "ftello" => |machine, call| File::of_argument(machine, call, 0)?.tell(machine),
        "rewind" => rewind,
        "fgetpos" => get_position,
        "fsetpos" => set_position,
        _ => return None,
    })
}

/// How a file is to be opened.
#[derive(Clone, Copy, Default)]
pub(crate) struct Mode {
    pub(crate) reads: bool,
    pub(crate) writes: bool,
    pub(crate) appends: bool,
    pub(crate) creates: bool,
    pub(crate) truncates: bool,
    pub(crate) is_exclusive: bool,
}

impl Mode {
    fn of_argument(machine: &mut Machine, call: &Invocation) -> Step<Option<Self>> {
        let Some(text) = machine.constant_string(call.argument(1))? else {
            return machine.unsupported(&format!("{} with a mode that depends on inputs", call.name));
        };
        let first = text.chars().next().filter(|first| "rwa".contains(*first));
        Ok(first.map(|first| Self {
            reads: first == 'r' || text.contains('+'),
            writes: first != 'r' || text.contains('+'),
            appends: first == 'a',
            creates: first != 'r',
            truncates: first == 'w',
            is_exclusive: text.contains('x'),
        }))
    }
}

impl File {
    /// Opens the file that the first argument names. Sets `errno` if it can't.
    pub(crate) fn open(machine: &mut Machine, call: &Invocation, mode: Mode) -> Step<Option<Self>> {
        let name = machine.constant_string(call.argument(0))?;
        let written = name.as_deref().map_or(Ok(None), |name| Contents::named(machine, name))?;
        let error = match written {
            Some(_) => (mode.creates && mode.is_exclusive).then_some(EEXIST),
            None if mode.creates => {
                machine.lacks_resources(call, "a file can always be created")?.then_some(EACCES)
            }
            None => (machine.is_real_run() || machine.fails(call)?).then_some(ENOENT),
        };
        if let Some(error) = error {
            return machine.set_errno(error).and(Ok(None));
        }
        let file = Self::new(machine)?;
        file.set_flag(machine, Flag::IsReadOnly, Word::truth(!mode.writes));
        file.set_flag(machine, Flag::IsWriteOnly, Word::truth(!mode.reads));
        file.set_flag(machine, Flag::Appends, Word::truth(mode.appends));
        let contents = match written {
            Some(contents) if mode.truncates => contents.truncate(machine).and(Ok(contents))?,
            Some(contents) => contents,
            None if mode.creates => {
                if !mode.truncates && !machine.is_real_run() {
                    machine.ledger.assume("a file that the program adds to starts empty");
                }
                Contents::new(machine, name.as_deref())?
            }
            None => return file.open_input(machine, &machine.argument_text(call, 0)).and(Ok(Some(file))),
        };
        file.attach(machine, contents);
        Ok(Some(file))
    }

    fn attach(self, machine: &mut Machine, contents: Contents) {
        machine.write_at(self.0, Self::CONTENTS, 8, Pointer::to(contents.0).into());
    }

    /// Lists its bytes among the inputs. If the program seeks, they are all made now.
    pub(crate) fn open_input(self, machine: &mut Machine, name: &str) -> Step {
        machine.note_input_file(self.0, name);
        if !machine.program.functions.values().any(|function| SEEKERS.contains(&function.name.as_str())) {
            return Ok(());
        }
        let longest = machine.longest_string()?;
        machine.ledger.assume(&format!("an input file has at most {longest} bytes (--max-string)"));
        let letters = match &mut machine.given {
            Some(given) => Letters::of_bytes(given.unread(Some(self.0)).make_contiguous()),
            None => {
                let wanted = Wanted { name: name.to_owned(), limit: Word::size(longest + 1), target: None };
                Unseen(self).whole(machine, &wanted)
            }
        };
        let contents = Contents::new(machine, None)?;
        contents.set_length(machine, letters.length(machine));
        machine.store_letters(Word::TRUE, contents.address(machine, Word::size(0)), 1, &letters)?;
        self.attach(machine, contents);
        Ok(())
    }

    fn clear_indicators(self, machine: &mut Machine) -> Step {
        if let Some(unseen) = self.unseen(machine).filter(|unseen| unseen.excluded(machine) != ByteSet::NONE)
        {
            unseen.peek(machine, "next")?;
        }
        self.set_flag(machine, Flag::ShowsEnd, Word::FALSE);
        self.set_flag(machine, Flag::ShowsError, Word::FALSE);
        Ok(())
    }

    /// The standard streams are pipes, which have no position.
    fn tell(self, machine: &mut Machine) -> Step<Value> {
        if self.contents(machine).is_none() {
            machine.fail_with(ESPIPE)
        } else {
            Ok(self.position(machine).into())
        }
    }

    /// Follows the second and third arguments. Gives the new position, unless it fails.
    pub(crate) fn seek_by_arguments(self, machine: &mut Machine, call: &Invocation) -> Step<Option<Word>> {
        let offset = machine.integer_argument(call, 1, Scalar::LONG)?;
        let origin = machine.known_argument(call, 2, "an origin")?;
        self.seek(machine, offset, origin)
    }

    fn seek(self, machine: &mut Machine, offset: Word, origin: i32) -> Step<Option<Word>> {
        let Some(contents) = self.contents(machine) else { return machine.set_errno(ESPIPE).and(Ok(None)) };
        let start = match origin {
            0 => Word::size(0),
            1 => self.position(machine),
            2 => contents.length(machine),
            _ => UNLIMITED,
        };
        let position = machine.add(start, offset);
        let is_valid = machine
            .and(Word::truth(start != UNLIMITED), machine.binary(BinaryOp::Sle, Word::size(0), position));
        if !machine.usually("moves", is_valid, "before the start")? {
            return machine.set_errno(EINVAL).and(Ok(None));
        }
        self.set(machine, Self::POSITION, position);
        self.set_flag(machine, Flag::ShowsEnd, Word::FALSE);
        Ok(Some(position))
    }
}

impl Machine<'_> {
    /// Forks on whether a call fails for reasons outside the program.
    pub(crate) fn fails(&mut self, call: &Invocation) -> Step<bool> {
        let name = format!("{} fails", self.excerpt());
        let outcomes = [("succeeds", 0), ("fails", 1)];
        Ok(self.choose(Ask::new(&name, call.name), InputType::Int(IntKind::Bool), &outcomes)? == 1)
    }

    /// The same for a failure that is explored only if allocations may fail, and else is assumed away.
    pub(crate) fn lacks_resources(&mut self, call: &Invocation, assumption: &str) -> Step<bool> {
        if self.options().malloc_may_fail {
            return self.fails(call);
        }
        self.ledger.assume(assumption);
        Ok(false)
    }
}

fn open(machine: &mut Machine, call: &Invocation) -> Step<Value> {
    let Some(mode) = Mode::of_argument(machine, call)? else { return machine.set_errno(EINVAL).and(ZERO) };
    Ok(File::open(machine, call, mode)?.map_or(Value::NULL, |file| Pointer::to(file.0).into()))
}

/// A standard stream that is sent to a file stays what it was: an input, or the path's output.
fn reopen(machine: &mut Machine, call: &Invocation) -> Step<Value> {
    let file = File::of_argument(machine, call, 2)?;
    machine.string(call.argument(0), 1)?;
    if ![Fixed::Stdin, Fixed::Stdout, Fixed::Stderr].into_iter().any(|which| file.is(machine, which)) {
        return machine.unsupported("freopen of a stream other than the standard ones");
    }
    machine.ledger.assume("freopen succeeds, and leaves a standard stream as it is");
    Ok(Pointer::to(file.0).into())
}

fn temporary(machine: &mut Machine, call: &Invocation) -> Step<Value> {
    if machine.lacks_resources(call, "a file can always be created")? {
        return machine.set_errno(EACCES).and(ZERO);
    }
    let (file, contents) = (File::new(machine)?, Contents::new(machine, None)?);
    file.attach(machine, contents);
    Ok(Pointer::to(file.0).into())
}

fn close(machine: &mut Machine, call: &Invocation) -> Step<Value> {
    let file = File::of_argument(machine, call, 0)?;
    machine.release_descriptor_of(file);
    machine.state.end_object(file.0, Life::Freed(machine.span()));
    ZERO
}

fn remove(machine: &mut Machine, call: &Invocation) -> Step<Value> {
    change_name(machine, call, None)
}

fn rename(machine: &mut Machine, call: &Invocation) -> Step<Value> {
    let name = machine.constant_string(call.argument(1))?;
    change_name(machine, call, name.as_deref())
}

fn change_name(machine: &mut Machine, call: &Invocation, new: Option<&str>) -> Step<Value> {
    let old = machine.constant_string(call.argument(0))?;
    let mut find = |name: Option<&str>| name.map_or(Ok(None), |name| Contents::named(machine, name));
    let (contents, replaced) = (find(old.as_deref())?, find(new)?);
    if contents.is_none() && (machine.is_real_run() || machine.fails(call)?) {
        return machine.fail_with(ENOENT);
    }
    replaced.map_or(Ok(()), |replaced| replaced.rename(machine, None))?;
    contents.map_or(Ok(()), |contents| contents.rename(machine, new)).and(ZERO)
}

fn flush(machine: &mut Machine, call: &Invocation) -> Step<Value> {
    if let Some(address) = machine.optional_argument(call, 0)? {
        File::at(machine, address)?;
    }
    ZERO
}

fn seek(machine: &mut Machine, call: &Invocation) -> Step<Value> {
    let position = File::of_argument(machine, call, 0)?.seek_by_arguments(machine, call)?;
    position.map_or(Ok(MINUS_ONE), |_| ZERO)
}

fn rewind(machine: &mut Machine, call: &Invocation) -> Step<Value> {
    let file = File::of_argument(machine, call, 0)?;
    file.seek(machine, Word::size(0), 0)?;
    file.clear_indicators(machine).and(VOID)
}

fn get_position(machine: &mut Machine, call: &Invocation) -> Step<Value> {
    match File::of_argument(machine, call, 0)?.tell(machine)? {
        MINUS_ONE => Ok(MINUS_ONE),
        position => machine.store(call.argument(1), Scalar::LONG, position).and(ZERO),
    }
}

fn set_position(machine: &mut Machine, call: &Invocation) -> Step<Value> {
    let (file, position) =
        (File::of_argument(machine, call, 0)?, machine.load(call.argument(1), Scalar::LONG)?);
    let position = machine.use_value(position, 64)?;
    file.seek(machine, position, 0)?.map_or(Ok(MINUS_ONE), |_| ZERO)
}
