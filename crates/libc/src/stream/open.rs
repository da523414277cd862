//! Opening, closing and naming files (C17 7.21.4, 7.21.5).
//!
//! What the program has written reads back exactly. Any other file is an input, or does not exist.

use pathfold_exec::{Given, Step, StreamAssumption, stated_bound};
use pathfold_ir::IntKind;
use pathfold_state::{Ask, InputType, Pointer, Value, Word};
use pathfold_wire::{Kind, Size};

use super::names::{Name, Presence};
use super::{Contents, File, Flag};
use crate::errno::{EACCES, EEXIST, EINVAL, ENOENT, OPENING_ERRORS};
use crate::objects::Fixed;
use crate::{Call, Model, ZERO};

pub(super) fn model(name: &str) -> Option<Model> {
    Some(match name {
        "fopen" | "fopen64" => open,
        "freopen" => reopen,
        "tmpfile" => temporary,
        "fclose" => close,
        "remove" | "unlink" => |call| change_name(call, None),
        "rename" => |call| {
            let name = Name::at(call, call.argument(1))?;
            change_name(call, Some(&name))
        },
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
    /// The second argument. glibc refuses it if its first letter is wrong, and skips any other that is.
    fn of_argument(call: &mut Call) -> Step<Option<Self>> {
        let Some(whole) = call.constant_string(call.argument(1))? else {
            return call.unsupported(&format!("{} with a mode that depends on inputs", call.name));
        };
        let text = whole.split(',').next().unwrap_or_default();
        let first = text.chars().next().filter(|first| "rwa".contains(*first));
        let is_valid = first.is_some() && text.chars().skip(1).all(|letter| "+bxtecm".contains(letter));
        let name = call.name;
        call.check_use_of_stream(Word::truth(!is_valid), &|| {
format!("{whole:?} is no mode of {name}: write \"r\", \"w\" or \"a\", with \"+\" to both read and write")
        })?;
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
    pub(crate) fn open(call: &mut Call, mode: Mode) -> Step<Option<Self>> {
        let name = Name::at(call, call.argument(0))?;
        let listed = Contents::named(call, &name)?;
        let is_removed = listed.is_some_and(|it| it.is(call, Presence::Removed));
        let error = match listed {
            Some(_) if !is_removed => (mode.creates && mode.is_exclusive).then_some(EEXIST),
            _ if mode.creates && call.fails_to_create()? => Some(call.any_error(EACCES)?),
            _ if mode.creates => None,
            _ if is_removed || call.is_real_run() => Some(ENOENT),
            _ if call.fails()? => Some(call.any_error(ENOENT)?),
            _ => None,
        };
        let is_empty = name.is_empty(call);
        if let Some(error) = error.or((is_empty == Word::TRUE).then_some(ENOENT)) {
            return call.set_errno(error).and(Ok(None));
        }
        call.assume(call.not(is_empty), |_| "no file has an empty name".to_owned())?;
        let file = Self::new(call)?;
        file.set_flag(call, Flag::IsReadOnly, Word::truth(!mode.writes));
        file.set_flag(call, Flag::IsWriteOnly, Word::truth(!mode.reads));
        file.set_flag(call, Flag::Appends, Word::truth(mode.appends));
        if mode.writes {
            call.take_for_granted(StreamAssumption::RoomOnDisk);
        }
        let contents = match listed {
            Some(contents) if mode.truncates || is_removed => {
                contents.set_presence(call, Presence::Held);
                contents.truncate(call).and(Ok(contents))?
            }
            Some(contents) if contents.is(call, Presence::Streamed) => {
                return call.drop_path("the other side of the first opening reads the file again".to_owned());
            }
            Some(contents) => contents,
            None => match file.first_opening(call, mode, &name)? {
                Some(contents) => contents,
                None => return Ok(Some(file)),
            },
        };
        file.attach(call, contents, mode.reads)?;
        if mode.appends && !mode.reads && call.name.starts_with('f') {
            let length = contents.length(call);
            file.set(call, Self::POSITION, length);
        }
        Ok(Some(file))
    }

    /// Gives contents only where the program can come back to them: a stream without them has no bound.
    fn first_opening(self, call: &mut Call, mode: Mode, name: &Name) -> Step<Option<Contents>> {
        let text = call.argument_text(0);
        let is_kept = match () {
            _ if call.may_seek() || call.is_real_run() || (mode.reads && mode.writes) => true,
            _ if mode.writes => call.may_recall_files(),
            _ if !call.may_read_again() => false,
            _ if call.is_concrete() => true,
            _ if call.variation(&[("is read once", Word::TRUE), ("is read again", Word::TRUE)])? == 1 => true,
            _ => Contents::listed(call, name, Presence::Streamed).map(|_| false)?,
        };
        if !is_kept {
            if mode.reads {
                call.note_input_file(self.0, &text);
            }
            return Ok(None);
        }
        let contents = Contents::listed(call, name, Presence::Held)?;
        // A witness need not list a file that the program would create.
        let is_listed = |given: &Given| given.is_next(&format!("the contents of {text}"));
        let is_new = mode.creates && (mode.is_exclusive || !call.given().is_none_or(is_listed));
        if !mode.truncates && !is_new {
            contents.exist_already(call, &text)?;
        }
        Ok(Some(contents))
    }

    fn attach(self, call: &mut Call, contents: Contents, reads: bool) -> Step {
        call.write_at(self.0, Self::CONTENTS, 8, Pointer::to(contents.0).into());
        if reads && stated_bound(call.options(), Size::Bytes).is_some() {
            contents.bound_length(call, call.bound(Size::Bytes))?;
        }
        Ok(())
    }

    /// Lists its bytes among the inputs, for a stream that has no name.
    pub(crate) fn open_input(self, call: &mut Call, name: &str) -> Step {
        if !call.may_seek() {
            call.note_input_file(self.0, name);
            return Ok(());
        }
        let contents = Contents::new(call)?;
        contents.exist_already(call, name)?;
        self.attach(call, contents, true)
    }
}

impl Call<'_, '_> {
    /// Forks on whether a call fails for reasons outside the program.
    pub(crate) fn fails(&mut self) -> Step<bool> {
        let name = format!("{} fails", self.excerpt());
        let outcomes = [("succeeds", 0), ("fails", 1)];
        Ok(self.choose(
            Ask::new(&name, self.name),
            InputType::Int(IntKind::Bool),
            &outcomes[..2 - usize::from(self.must_open)],
        )? == 1)
    }

    /// The same for a failure that a witness lists only if it happens.
    pub(crate) fn rarely_fails(&mut self) -> Step<bool> {
        Ok(!self.must_open && self.rarely_happens("fails", ["succeeds", "fails"])?)
    }

    /// Forks on a usual outcome and a rare one, whose input is named by the call and `what`.
    pub(crate) fn rarely_happens(&mut self, what: &str, outcomes: [&str; 2]) -> Step<bool> {
        let name = format!("{} {what}", self.excerpt());
        Ok(!self.is_real_run() && self.vary(Ask::new(&name, self.name), &outcomes)? == 1)
    }

    /// Why a file does not open: for the usual reason, or for another if the program can tell them apart.
    fn any_error(&mut self, usual: u64) -> Step<u64> {
        if !self.mentions(&["__errno_location"]) {
            return Ok(usual);
        }
        let sizes = self.sizes();
        let (mut errors, others): (Vec<_>, Vec<_>) =
            OPENING_ERRORS.into_iter().partition(|error| sizes.constants.contains(error));
        errors.extend(others.first().filter(|_| errors.contains(&usual)));
        for error in errors.into_iter().filter(|&error| error != usual) {
            let outcomes = ["another error", &format!("errno is {error}")];
            if self.rarely_happens(&format!("fails with errno {error}"), outcomes)? {
                return Ok(error);
            }
        }
        Ok(usual)
    }

    fn fails_to_create(&mut self) -> Step<bool> {
        if self.options().malloc_may_fail { self.fails() } else { self.rarely_fails() }
    }

    /// Reports a misuse that glibc survives, so the path goes on.
    pub(super) fn check_use_of_stream(&mut self, fault: Word, message: &dyn Fn() -> String) -> Step {
        if fault != Word::FALSE && self.checks(Kind::InvalidCall) {
            self.check_and_go_on(Kind::InvalidCall, fault, self.caret(), &|_, _| message().into())?;
        }
        Ok(())
    }
}

fn open(call: &mut Call) -> Step<Value> {
    let Some(mode) = Mode::of_argument(call)? else { return call.set_errno(EINVAL).and(ZERO) };
    Ok(File::open(call, mode)?.map_or(Value::NULL, |file| Pointer::to(file.0).into()))
}

/// A standard stream that is sent to a file stays what it was: an input, or the path's output. If that fails,
/// so does all that is asked of the stream.
fn reopen(call: &mut Call) -> Step<Value> {
    let file = File::of_argument(call, 2)?;
    if let Some(name) = call.optional_argument(0)? {
        Name::at(call, name)?;
    }
    if !file.is_standard(call) {
        return call.unsupported("freopen of a stream other than the standard ones");
    }
    call.take_for_granted(StreamAssumption::Reopens);
    let fails = Mode::of_argument(call)?.is_none() || (call.site.to.is_some() && call.rarely_fails()?);
    let refusal = if file.is(call, Fixed::Stdin) { Flag::IsWriteOnly } else { Flag::IsReadOnly };
    file.set_flag(call, refusal, Word::truth(fails));
    if fails { call.set_errno(ENOENT).and(ZERO) } else { Ok(Pointer::to(file.0).into()) }
}

fn temporary(call: &mut Call) -> Step<Value> {
    if call.fails_to_create()? {
        return call.set_errno(EACCES).and(ZERO);
    }
    call.take_for_granted(StreamAssumption::RoomOnDisk);
    let (file, contents) = (File::new(call)?, Contents::new(call)?);
    file.attach(call, contents, true)?;
    Ok(Pointer::to(file.0).into())
}

fn close(call: &mut Call) -> Step<Value> {
    let file = File::of_argument(call, 0)?;
    call.release_descriptor_of(file);
    call.free(file.0);
    ZERO
}

fn change_name(call: &mut Call, new: Option<&Name>) -> Step<Value> {
    let old = Name::at(call, call.argument(0))?;
    let contents = Contents::named(call, &old)?;
    let is_missing = match contents {
        Some(contents) => contents.is(call, Presence::Removed),
        None => call.is_real_run() || call.fails()?,
    };
    if is_missing {
        return call.fail_with(ENOENT);
    }
    contents.map_or(Ok(()), |contents| contents.rename(call, None))?;
    Contents::listed(call, &old, Presence::Removed)?;
    let replaced = new.map_or(Ok(None), |new| Contents::named(call, new))?;
    replaced.map_or(Ok(()), |replaced| replaced.rename(call, None))?;
    contents.map_or(Ok(()), |contents| contents.rename(call, new)).and(ZERO)
}
