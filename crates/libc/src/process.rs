//! Ending the program, and jumping out of functions.

use pathfold_exec::{Ending, Step, WorldAssumption};
use pathfold_ir::{Callee, Scalar};
use pathfold_state::cell::{EXIT_HANDLERS, FAILED_ALLOCATION};
use pathfold_state::{Value, Word};
use pathfold_wire::Kind;

use super::{Model, VOID, ZERO};
use crate::Call;

/// What a shell reports for a program that `SIGABRT` has ended.
const ABORT_STATUS: u64 = 134;

pub(super) fn model(name: &str) -> Option<Model> {
    Some(match name {
        "exit" | "_Exit" | "_exit" | "quick_exit" => exit,
        "atexit" => register_exit_handler,
        "abort" | "__builtin_trap" => {
            |call| call.end(Ending::Exit("abort", Some(Value::Known(ABORT_STATUS))))
        }
        "setjmp" | "_setjmp" | "sigsetjmp" | "__sigsetjmp" => set_jump,
        "longjmp" | "_longjmp" | "siglongjmp" => long_jump,
        _ => return None,
    })
}

fn exit(call: &mut Call) -> Step<Value> {
    let status = call.integer_argument(0, Scalar::INT)?;
    if call.name != "exit" {
        return call.end(Ending::Exit("exit", Some(status.into())));
    }
    call.check(Kind::InvalidCall, Word::truth(call.is_in_exit_handler()), |_, _| {
        "exit is called while the program is ending already, by a function that was given to atexit"
            .to_owned()
    })?;
    if call.get(EXIT_HANDLERS).is_some() {
        if let Callee::Indirect(_) = call.site.callee {
            return call.unsupported("exit through a pointer, with functions given to atexit");
        }
        return call.enter_exit_handler().and(VOID);
    }
    // To give up for lack of memory loses nothing. What was lost before is found where the allocation succeeds.
    let has_failed = status.known().is_some_and(|status| status != 0);
    if !has_failed || !call.get(FAILED_ALLOCATION) {
        call.check_leaks()?;
    }
    call.end(Ending::Exit("exit", Some(status.into())))
}

fn register_exit_handler(call: &mut Call) -> Step<Value> {
    let handler = call.pointer_argument(0)?;
    call.add_exit_handler(handler).and(ZERO)
}

pub(super) fn never_returns(call: &mut Call) -> Step<Value> {
    if call.is_paired() {
        return crate::UNKNOWN(call);
    }
    call.take_for_granted(WorldAssumption::EndsProgram(call.name.to_owned()));
    call.end(Ending::Exit(call.name, None))
}

fn set_jump(call: &mut Call) -> Step<Value> {
    call.set_jump(call.argument(0))?;
    Ok(Value::Known(0))
}

fn long_jump(call: &mut Call) -> Step<Value> {
    let result = call.integer_argument(1, Scalar::INT)?;
    call.long_jump(call.argument(0), result)?;
    VOID
}
