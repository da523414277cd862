//! Models of the functions that have no body. A call of one is a single step.
//!
//! A model is an ordinary function of the machine. It may check, fork and write in any order, since it is
//! run again from its start for each side of a fork. It keeps all its state in the machine's objects and
//! statics, where backtracking and merging see it, and it never touches the real system.

mod harness;
mod heap;
mod process;

use pathfold_ir::{Call, FunctionId, Program, Scalar, Type};

use crate::inputs::Ask;
use crate::machine::{Machine, Step};
use crate::memory::Access;
use crate::state::ObjectId;
use crate::value::{Value, Word};

/// Gives the result, in any width, or anything for `void`.
pub(crate) type Model = fn(&mut Machine, &Invocation) -> Step<Value>;

pub(crate) const VOID: Step<Value> = Ok(Value::Unset);
pub(crate) const UNKNOWN: Model = unknown;

pub(crate) struct Invocation<'p> {
    pub(crate) name: &'p str,
    pub(crate) call: &'p Call,
    pub(crate) arguments: Vec<Value>,
}

impl Invocation<'_> {
    /// A missing argument is uninitialised.
    pub(crate) fn argument(&self, index: usize) -> Value {
        self.arguments.get(index).copied().unwrap_or_default()
    }
}

pub(crate) fn model(program: &Program, function: FunctionId) -> Model {
    const AREAS: &[fn(&str) -> Option<Model>] = &[harness::model, heap::model, process::model];
    let function = &program.functions[function];
    let fallback = match () {
        _ if program.is_built_in(function.span) => not_modelled,
        _ if function.never_returns => process::never_returns,
        _ => UNKNOWN,
    };
    AREAS.iter().find_map(|area| area(&function.name)).unwrap_or(fallback)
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
    if machine.given.as_ref().is_some_and(|given| given.console.is_some()) {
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
    /// An argument converted to an integer type, as its prototype would.
    pub(crate) fn integer_argument(&mut self, call: &Invocation, index: usize, ty: Scalar) -> Step<Word> {
        let declared =
            call.call.arguments.get(index).and_then(|argument| self.program.types.scalar(argument.ty));
        let value = self.convert(call.argument(index), declared.unwrap_or(ty), ty)?;
        self.use_value(value, ty.bits())
    }

    /// Fills in a global that the library defines, such as `stdin`. Gives whether it is one.
    pub(crate) fn define_library_global(&mut self, name: &str, _object: ObjectId) -> bool {
        matches!(name, "stdin" | "stdout" | "stderr")
    }

    /// The characters of a string that does not depend on inputs.
    pub(crate) fn constant_string(&mut self, address: Value) -> Step<Option<String>> {
        let mut bytes = Vec::new();
        loop {
            let character = self.advanced(address, Word::size(bytes.len() as u64));
            match self.load(character, Scalar::Int { bits: 8, signed: false })? {
                Value::Known(0) => return Ok(Some(String::from_utf8_lossy(&bytes).into_owned())),
                Value::Known(byte) => bytes.push(byte as u8),
                _ => return Ok(None),
            }
        }
    }
}
