//! Ending the program, and jumping out of functions.

use pathfold_ir::Scalar;

use super::{Invocation, Model, VOID};
use crate::machine::{Machine, Step};
use crate::value::Value;

/// What a shell reports for a program that `SIGABRT` has ended.
const ABORT_STATUS: u64 = 134;

pub(super) fn model(name: &str) -> Option<Model> {
    Some(match name {
        "exit" | "_Exit" | "_exit" | "quick_exit" => exit,
        "abort" | "klee_abort" | "__builtin_trap" => {
            |machine, _| machine.end_program("abort", Some(Value::Known(ABORT_STATUS)))
        }
        "setjmp" | "_setjmp" | "sigsetjmp" | "__sigsetjmp" => set_jump,
        "longjmp" | "_longjmp" | "siglongjmp" => long_jump,
        _ => return None,
    })
}

fn exit(machine: &mut Machine, call: &Invocation) -> Step<Value> {
    let status = machine.integer_argument(call, 0, Scalar::INT)?;
    machine.end_program("exit", Some(status.into()))
}

pub(super) fn never_returns(machine: &mut Machine, call: &Invocation) -> Step<Value> {
    machine.ledger.assume(&format!("{} has no body, and ends the program", call.name));
    machine.end_program(call.name, None)
}

fn set_jump(machine: &mut Machine, call: &Invocation) -> Step<Value> {
    machine.set_jump(call.argument(0))?;
    Ok(Value::Known(0))
}

fn long_jump(machine: &mut Machine, call: &Invocation) -> Step<Value> {
    let result = machine.integer_argument(call, 1, Scalar::INT)?;
    machine.long_jump(call.argument(0), result)?;
    VOID
}
