//! What programs written for KLEE, CBMC and SV-COMP call: inputs, assumptions and assertions.

use pathfold_ir::{IntKind, Scalar};
use pathfold_smt::BinaryOp;
use pathfold_wire::Kind;

use super::{Invocation, Model, VOID, any_result};
use crate::inputs::{Ask, InputType};
use crate::machine::{Machine, Step};
use crate::memory::Access;
use crate::value::{Value, Word};

pub(super) fn model(name: &str) -> Option<Model> {
    Some(match name {
        "__pathfold_assert" | "__CPROVER_assert" | "__VERIFIER_assert" | "klee_assert" | "assert" => assert,
        "reach_error"
        | "__VERIFIER_error"
        | "__assert_fail"
        | "klee_report_error"
        | "__builtin_unreachable" => fail,
        "__CPROVER_precondition" | "__CPROVER_postcondition" => assert,
        "klee_choose" => choose,
        "klee_is_symbolic" => {
            |machine, _| machine.unsupported("klee_is_symbolic, which no real run can answer")
        }
        "__VERIFIER_assume" | "klee_assume" | "__CPROVER_assume" | "assume_abort_if_not" => assume,
        "klee_make_symbolic" => make_symbolic,
        "klee_int" => named_int,
        "klee_range" => range,
        "klee_silent_exit" => |machine, _| machine.drop_path("klee_silent_exit is called".to_owned()),
        "__CPROVER_cover"
        | "__CPROVER_input"
        | "__CPROVER_output"
        | "__CPROVER_printf"
        | "__CPROVER_atomic_begin"
        | "__CPROVER_atomic_end"
        | "__VERIFIER_atomic_begin"
        | "__VERIFIER_atomic_end"
        | "klee_set_forking"
        | "klee_stack_trace"
        | "klee_prefer_cex"
        | "klee_warning"
        | "klee_warning_once"
        | "klee_print_expr"
        | "klee_open_merge"
        | "klee_close_merge" => |_, _| VOID,
        _ if name.starts_with("__VERIFIER_nondet_") || name.starts_with("nondet_") => any_result,
        _ => return None,
    })
}

/// Whether the first argument is true, whatever scalar type it has.
fn holds(machine: &mut Machine, call: &Invocation) -> Step<Word> {
    if let Value::Pointer(_) = call.argument(0) {
        return Ok(Word::TRUE);
    }
    let value = machine.integer_argument(call, 0, Scalar::LONG)?;
    Ok(machine.not(machine.is(value, 0)))
}

fn assert(machine: &mut Machine, call: &Invocation) -> Step<Value> {
    let holds = holds(machine, call)?;
    machine
        .check(Kind::Assertion, machine.not(holds), |machine, _| format!("`{}` fails", machine.excerpt()))?;
    VOID
}

fn fail(machine: &mut Machine, call: &Invocation) -> Step<Value> {
    machine.check(Kind::Assertion, Word::TRUE, |_, _| format!("{} is reached", call.name))?;
    VOID
}

fn assume(machine: &mut Machine, call: &Invocation) -> Step<Value> {
    let holds = holds(machine, call)?;
    machine.assume(holds, |machine| format!("`{}` does not hold", machine.excerpt()))?;
    VOID
}

fn given_name(machine: &mut Machine, call: &Invocation, index: usize) -> Step<String> {
    let name = match call.argument(index) {
        address @ Value::Pointer(_) => machine.constant_string(address)?,
        _ => None,
    };
    Ok(name.filter(|name| !name.is_empty()).unwrap_or_else(|| "input".to_owned()))
}

fn make_symbolic(machine: &mut Machine, call: &Invocation) -> Step<Value> {
    let size = machine.integer_argument(call, 1, Scalar::SIZE)?;
    let name = given_name(machine, call, 2)?;
    let area = machine.access(call.argument(0), size, Access::Write)?;
    let (Some(bytes), ask) = (size.known(), Ask::new(&name, call.name)) else {
        return machine.unsupported("klee_make_symbolic with a size that depends on inputs");
    };
    match machine.plain_type_at(&area, bytes) {
        Some(ty) => machine.fill_with_inputs(ask, &area, ty, size, bytes)?,
        None => machine.fill_with_input_bytes(ask, &area, size, bytes)?,
    }
    VOID
}

fn named_int(machine: &mut Machine, call: &Invocation) -> Step<Value> {
    let name = given_name(machine, call, 0)?;
    Ok(machine.input(Ask::new(&name, call.name), InputType::Int(IntKind::Int)).into())
}

fn choose(machine: &mut Machine, call: &Invocation) -> Step<Value> {
    let (count, name) = (machine.size_argument(call, 0)?, machine.receiver_name());
    let value = machine.input(Ask::new(&name, call.name), InputType::Int(IntKind::UnsignedLong));
    machine.assume(machine.below(value, count), |_| format!("{name} is outside its range"))?;
    Ok(value.into())
}

fn range(machine: &mut Machine, call: &Invocation) -> Step<Value> {
    let (start, end) =
        (machine.integer_argument(call, 0, Scalar::INT)?, machine.integer_argument(call, 1, Scalar::INT)?);
    let name = given_name(machine, call, 2)?;
    let value = machine.input(Ask::new(&name, call.name), InputType::Int(IntKind::Int));
    let is_inside =
        machine.and(machine.binary(BinaryOp::Sle, start, value), machine.binary(BinaryOp::Slt, value, end));
    machine.assume(is_inside, |_| format!("{name} is outside its range"))?;
    Ok(value.into())
}
