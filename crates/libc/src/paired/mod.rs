//! The library in a comparison, where one path runs a reference and then a submission.
//!
//! The reference makes the input as it reads it, and the submission reads that again. What both print is kept in
//! pieces, to be compared. All of that is the path's [`Transcript`].

mod history;
pub(crate) mod input;
mod transcript;

use pathfold_exec::{Machine, Step};
use pathfold_state::cell::{EXIT_HANDLERS, IS_SUBMISSION, NEXT_TOKEN, ORDERS};
use pathfold_state::{Byte, Happening, Text, Value, Word};
use pathfold_wire::Kind;

pub use self::history::History;
pub(crate) use self::input::SharedInput;
pub use self::transcript::{Checkpoint, Dice, Item, Notation, Transcript};
use crate::objects::Fixed;
pub use crate::print::{Number, Padding, Piece, Printed};
use crate::{Call, Model, descriptors, environment, harness, random, socket, stream, world};

/// Refuses a call whose effect is not compared, or which would show the two programs different worlds.
pub(crate) fn admit(call: &mut Call) -> Step {
    const OUTSIDE: [fn(&str) -> Option<Model>; 6] =
        [stream::model, descriptors::model, socket::model, world::model, random::model, environment::model];
    let name = call.name;
    match name {
        "getchar" | "getc" | "fgetc" | "_IO_getc" | "ungetc" | "fgets" | "gets" | "getline" | "getdelim"
        | "fread" | "feof" | "fflush" | "setbuf" | "setvbuf" | "setlocale" | "sleep" | "usleep"
        | "rand_r" => Ok(()),
        // What it has printed would be lost in the stream's buffer.
        "abort" | "__builtin_trap" => {
            call.check(Kind::Assertion, Word::TRUE, |_, _| format!("{name} is called"))
        }
        _ if OUTSIDE.iter().any(|area| area(name).is_some()) => {
            call.unsupported(&format!("{name} in a comparison"))
        }
        // Inputs are shared by their order, which must not depend on a condition.
        _ if harness::model(name).is_some() => call.escape(),
        _ => Ok(()),
    }
}

/// Puts the library back to where a program finds it, with the same input ahead.
pub fn begin_submission(machine: &mut Machine, stdin: &[u8]) {
    machine.state.set(IS_SUBMISSION, true);
    machine.state.set(NEXT_TOKEN, Value::NULL);
    machine.state.set(EXIT_HANDLERS, None);
    machine.state.set(ORDERS, None);
    for index in 0..Fixed::ALL.len() {
        let object = machine.library_pointer(index).object;
        for (offset, _) in Vec::from_iter(machine.state[object].written_bytes()) {
            machine.state.set_byte(object, offset, Byte::Background);
        }
    }
    if let Some(given) = &mut machine.given {
        *given.unread(None) = stdin.iter().copied().collect();
    }
    let mut divider = Text::new(Vec::new(), |_| Vec::new());
    divider.is_divider = true;
    machine.note(Word::TRUE, Happening::Output(divider));
    Transcript::of(machine).rewind(machine);
}

impl Call<'_, '_> {
    /// Whether valid input has what this call reads, since the reference does not look at its result.
    pub(crate) fn is_demanded(&self) -> bool {
        self.is_reference() && self.site.to.is_none()
    }

    /// The call has found what it reads, or not.
    pub(crate) fn keep_to_valid_input(&mut self, has_found: bool) -> Step {
        if has_found || !self.is_demanded() {
            return Ok(());
        }
        self.drop_path(format!("the input lacks what the reference reads with `{}`", self.excerpt()))
    }
}
