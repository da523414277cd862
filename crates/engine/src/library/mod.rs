//! Models of the functions that have no body. A call of one is a single step.
//!
//! A model is an ordinary function of the machine. It may check, fork and write in any order, since it is
//! run again from its start for each side of a fork. It keeps all its state in the machine's objects and
//! statics, where backtracking and merging see it, and it never touches the real system.

mod arguments;
mod block;
mod convert;
mod ctype;
mod descriptors;
mod errno;
mod harness;
mod heap;
mod math;
mod namesakes;
mod objects;
mod print;
mod process;
mod scan;
mod search;
mod socket;
mod stream;
mod string;
mod text;
mod world;

use pathfold_ir::{FunctionId, Program, Type};
use pathfold_smt::Answer;
use pathfold_wire::CutReason;

pub(crate) use self::arguments::Invocation;
pub(crate) use self::objects::Fixed;
use crate::explore::Purpose;
use crate::inputs::Ask;
use crate::machine::{Machine, Step};
use crate::memory::Access;
use crate::value::{Value, Word};

/// Gives the result, in any width, or anything for `void`.
pub(crate) type Model = fn(&mut Machine, &Invocation) -> Step<Value>;

pub(crate) const VOID: Step<Value> = Ok(Value::Unset);
pub(crate) const UNKNOWN: Model = unknown;
const ZERO: Step<Value> = Ok(Value::Known(0));
/// Also `EOF`.
const MINUS_ONE: Value = Value::Known(u64::MAX);

pub(crate) fn model(program: &Program, function: FunctionId) -> Model {
    const AREAS: &[fn(&str) -> Option<Model>] = &[
        harness::model,
        heap::model,
        process::model,
        block::model,
        string::model,
        search::model,
        ctype::model,
        convert::model,
        print::model,
        scan::model,
        stream::model,
        descriptors::model,
        socket::model,
        errno::model,
        world::model,
        math::model,
    ];
    let areas = if namesakes::is_namesake(program, function) { &[] } else { AREAS };
    let function = &program.functions[function];
    let fallback = match () {
        _ if program.is_built_in(function.span) => not_modelled,
        _ if function.never_returns => process::never_returns,
        _ => UNKNOWN,
    };
    areas.iter().find_map(|area| area(plain_name(&function.name))).unwrap_or(fallback)
}

/// The standard name behind one that glibc's headers put in its place.
pub(crate) fn plain_name(name: &str) -> &str {
    let name = ["__isoc99_", "__isoc23_"].iter().find_map(|prefix| name.strip_prefix(prefix)).unwrap_or(name);
    name.strip_suffix("_unlocked").unwrap_or(name)
}

/// Whether a model's cost is the same for a conditional argument as for a concrete one.
pub(crate) fn is_indifferent(name: &str) -> bool {
    name.contains("assert")
        || name.contains("assume")
        || matches!(name, "printf" | "fprintf" | "putchar" | "exit")
}

fn not_modelled(machine: &mut Machine, call: &Invocation) -> Step<Value> {
    machine.unsupported(&format!("the library function {}", call.name))
}

/// A function of the user's that is declared but not defined.
fn unknown(machine: &mut Machine, call: &Invocation) -> Step<Value> {
    if machine.is_real_run() {
        return machine.unsupported(&format!("a call of {}, which is not defined", call.name));
    }
    machine
        .ledger
        .assume(&format!("{} has no body, so it may return anything and changes nothing", call.name));
    any_result(machine, call)
}

fn any_result(machine: &mut Machine, call: &Invocation) -> Step<Value> {
    let ty = call.call.result_ty;
    if machine.program.types[ty] == Type::Void {
        return VOID;
    }
    let name = machine.receiver_name();
    let ask = Ask::new(&name, call.name);
    let Some(record) = call.call.record else { return machine.typed_input(ask, ty) };
    let (address, size) = (machine.operand(record), machine.program.types.size(ty).unwrap_or_default());
    let area = machine.access(address, Word::size(size), Access::Write)?;
    machine.fill_with_inputs(ask, &area, ty, Word::size(size), size)?;
    VOID
}

impl Machine<'_> {
    /// Whether the program really runs, as opposed to being explored or replayed.
    fn is_real_run(&self) -> bool {
        self.given.as_ref().is_some_and(|given| given.console.is_some())
    }

    /// Forks on two outcomes that a condition tells apart. Gives whether it holds.
    fn happens(&mut self, if_true: &str, condition: Word, if_false: &str) -> Step<bool> {
        Ok(self.outcome(&[(if_true, condition), (if_false, self.not(condition))])? == 0)
    }

    /// The same where the other outcome is so rare that the tree shows it only if it is possible.
    fn usually(&mut self, if_true: &str, condition: Word, if_false: &str) -> Step<bool> {
        Ok(!self.may(self.not(condition))? || self.happens(if_true, condition, if_false)?)
    }

    /// Cuts the inputs that meet a condition as unsupported, and goes on with the others.
    fn leave_out(&mut self, case: Word, what: &str) -> Step {
        if !self.may(case)? {
            return Ok(());
        }
        if self.ask(self.not(case), Purpose::Case)? != Answer::Sat {
            return self.unsupported(what);
        }
        self.once(|machine| {
            machine.note_cut(CutReason::Unsupported, format!("not supported: {what}"), true);
            Ok(0)
        })?;
        self.constrain(self.not(case));
        Ok(())
    }
}
