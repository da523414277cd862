//! The library in a comparison, where one path runs a reference and then a submission.
//!
//! The reference makes the input as it reads it, and the submission reads that again. What both print is kept in
//! pieces, to be compared. All of that is the path's [`Transcript`].

mod history;
pub(crate) mod input;
mod transcript;

use pathfold_exec::{Machine, Step};
use pathfold_ir::{Comparison, FunctionId, Operand, Program, Terminator};
use pathfold_state::cell::{EXIT_HANDLERS, IS_SUBMISSION, NEXT_TOKEN, ORDERS};
use pathfold_state::{Byte, Happening, Text, Value, Word};
use pathfold_wire::Kind;

pub use self::history::History;
pub(crate) use self::input::SharedInput;
pub use self::transcript::{Checkpoint, Dice, Item, Notation, Transcript};
use crate::objects::Fixed;
pub use crate::print::{Number, Padding, Piece, Printed};
use crate::{Call, Model, descriptors, environment, harness, random, socket, stream, world};

/// What a call costs beside a step, with its place in the transcript.
const CALL_WORK: u64 = 24;

/// Refuses a call whose effect is not compared, or which would show the two programs different worlds.
pub(crate) fn admit(call: &mut Call) -> Step {
    const OUTSIDE: [fn(&str) -> Option<Model>; 6] =
        [stream::model, descriptors::model, socket::model, world::model, random::model, environment::model];
    call.spend(CALL_WORK);
    let name = call.name;
    match name {
        "getchar" | "getc" | "fgetc" | "_IO_getc" | "ungetc" | "fgets" | "gets" | "getline" | "getdelim"
        | "fread" | "feof" | "fflush" | "setbuf" | "setvbuf" | "setlocale" | "sleep" | "usleep"
        | "rand_r" => Ok(()),
        // What it has printed would be lost in the stream's buffer.
        "abort" | "__builtin_trap" => {
            call.check(Kind::Assertion, Word::TRUE, |_, _| format!("{name} is called"))
        }
        "_Exit" | "_exit" | "quick_exit" if has_printed(call) => {
            call.unsupported(&format!("{name} in a comparison, since it may lose what has been printed"))
        }
        _ if OUTSIDE.iter().any(|area| area(name).is_some()) => {
            call.unsupported(&format!("{name} in a comparison"))
        }
        // Inputs are shared by their order, which must not depend on a condition.
        _ if harness::model(name).is_some() => call.escape(),
        _ => Ok(()),
    }
}

fn has_printed(call: &mut Call) -> bool {
    Transcript::of(call.path()).piece_counts(call.path())[usize::from(call.is_submission())] > 0
}

/// Whether neither the program nor the library has this function.
pub fn is_undefined(program: &Program, id: FunctionId) -> bool {
    let function = &program.functions[id];
    function.body.is_none()
        && !program.is_built_in(function.span)
        && !harness::has_prefix(&function.name)
        && !pathfold_ir::is_error_call(&function.name)
        && crate::model_named(pathfold_ir::plain_name(&function.name)).is_none()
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

/// What valid input has for a read. It never has a failure that the reference does not look for.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Demand {
    Nothing,
    MatchOrEnd,
    Match,
}

impl Call<'_, '_> {
    pub(crate) fn demand(&self) -> Demand {
        match self.is_reference().then(|| self.checking()) {
            Some((true, _)) if self.name.ends_with("scanf") && self.is_compared_with_eof() => {
                Demand::MatchOrEnd
            }
            None | Some((true, _)) => Demand::Nothing,
            Some((false, true)) => Demand::MatchOrEnd,
            Some((false, false)) => Demand::Match,
        }
    }

    /// As in `while (scanf("%d", &n) != EOF)`, where nothing else sees the result.
    fn is_compared_with_eof(&self) -> bool {
        let (body, is_eof) = (self.caller().1, |it| it == Operand::Constant(u32::MAX.into()));
        let result = self.site.to.filter(|&it| body.slots[it].name.is_none()).map(Operand::Slot);
        self.points().next().is_some_and(|at| {
            matches!(body.nodes[at.node].terminator, Terminator::Branch { condition, .. }
                if matches!(condition.comparison, Comparison::Equal | Comparison::NotEqual)
                    && Some(condition.left) == result && is_eof(condition.right))
        })
    }

    /// The call has found what it reads, or the end before anything else, or neither.
    pub(crate) fn keep_to_valid_input(&mut self, has_found: bool, is_at_end: bool) -> Step {
        if has_found || self.demand() == Demand::Nothing || (is_at_end && self.demand() == Demand::MatchOrEnd)
        {
            return Ok(());
        }
        self.drop_path(format!("the input lacks what the reference reads with `{}`", self.excerpt()))
    }
}
