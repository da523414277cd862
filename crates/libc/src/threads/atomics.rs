//! Atomic sections. The front end makes one of each atomic operation, and SV-COMP's programs have their own.

use pathfold_exec::Step;
use pathfold_ir::Scalar;
use pathfold_state::{Ask, Value, Wait};

use crate::{Call, VOID};

/// `memory_order_seq_cst`
const SEQUENTIALLY_CONSISTENT: u64 = 5;

/// Gives whether the thread goes on.
pub(super) fn begin(call: &mut Call) -> Step<bool> {
    // A function that has a caller may spin for another thread of that.
    if !call.has_threads() && (call.is_program() || !call.runs_threads()) {
        return Ok(true);
    } else if !call.begin_threads()? || !call.synchronise(Wait::Nothing) {
        return Ok(false);
    }
    call.own_thread().atomic_depth += 1;
    Ok(true)
}

pub(super) fn begin_operation(call: &mut Call) -> Step<Value> {
    if !begin(call)? || call.is_alone() || call.is_concrete() {
        return VOID;
    }
    let order = call.integer_argument(0, Scalar::INT)?;
    if call.may(call.not(call.is(order, SEQUENTIALLY_CONSISTENT)))? {
        call.note_guess(
            "the memory order is weaker than memory_order_seq_cst, and only the runs in which all threads see one order \
             of events are explored",
        )?;
    }
    VOID
}

pub(super) fn end(call: &mut Call) -> Step<Value> {
    if call.has_threads() {
        call.own_thread().atomic_depth = call.thread().atomic_depth.saturating_sub(1);
    }
    VOID
}

pub(super) fn fails_spuriously(call: &mut Call) -> Step<Value> {
    let name = format!("a spurious failure of `{}`", call.excerpt());
    let fails =
        call.vary_freely(Ask::new(&name, "the processor"), &["it succeeds", "it fails spuriously"])?;
    Ok(Value::Known(fails as u64))
}
