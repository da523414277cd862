//! Ending the program, and jumping out of functions.

use pathfold_ir::{Callee, Scalar};

use super::{Invocation, Model, VOID, ZERO};
use crate::machine::{Machine, Step};
use crate::state::{Origin, Static};
use crate::value::{Value, Word};

/// What a shell reports for a program that `SIGABRT` has ended.
const ABORT_STATUS: u64 = 134;

pub(super) fn model(name: &str) -> Option<Model> {
    Some(match name {
        "exit" | "_Exit" | "_exit" | "quick_exit" => exit,
        "atexit" => register_exit_handler,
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
    if call.name == "exit" && machine.static_value(Static::ExitHandlers) != Value::NULL {
        if let Callee::Indirect(_) = call.call.callee {
            return machine.unsupported("exit through a pointer, with functions given to atexit");
        }
        return machine.enter_exit_handler().and(VOID);
    }
    machine.end_program("exit", Some(status.into()))
}

fn register_exit_handler(machine: &mut Machine, call: &Invocation) -> Step<Value> {
    let (handler, entry) =
        (machine.pointer_argument(call, 0)?, machine.library_object("the exit handler", 16)?);
    machine.link(Static::ExitHandlers, entry);
    machine.write_at(entry.object, 8, 8, handler);
    ZERO
}

impl Machine<'_> {
    /// Calls the newest function given to `atexit`, if there is one. When that returns, the program is where it
    /// was, and tries to end again.
    pub(crate) fn enter_exit_handler(&mut self) -> Step<bool> {
        let Value::Pointer(entry) = self.static_value(Static::ExitHandlers) else { return Ok(false) };
        let (rest, handler) = (self.read_at(entry.object, 0, 8), self.read_at(entry.object, 8, 8));
        let origin = self.target_if(Word::TRUE, handler)?.map(|it| &self.state.objects[it.object].origin);
        if let Some(&Origin::Function(function)) = origin
            && let Some(body) = &self.program.functions[function].body
            && body.parameters.is_empty()
        {
            self.set_static(Static::ExitHandlers, rest);
            self.end_attempt();
            self.enter_function(function, body);
            return Ok(true);
        }
        self.unsupported("an exit handler that has parameters or no body")
    }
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
