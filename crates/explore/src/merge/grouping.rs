//! Which arms of a region go on as one path. Only the program's own data may differ. The rest is a choice about speed.

use pathfold_exec::Path;
use pathfold_flow::Holder;
use pathfold_ir::Scalar;
use pathfold_smt::Node;
use pathfold_state::cell::Combined;
use pathfold_state::{Origin, Value};

use super::region::{Arm, Region};
use super::values::{Change, changes, is_live, value_after, width_of};
use crate::policy::MOST_STEERING_CHANGES;

pub(super) fn may_combine(path: &Path, region: &Region, first: &Arm, second: &Arm) -> bool {
    let (mut moved_inputs, mut steering) = ([0, 0], 0);
    for change in changes(region, &[first, second]) {
        let values = [first, second].map(|arm| value_after(path, arm, change));
        if values[0] == values[1] || !is_live(path, region, change) {
            continue;
        }
        let width = width_of(path, change);
        if path.state.combined(change.location(), &path.program.types) != Combined::Conditional
            || values.iter().any(|&value| path.as_number(value, width).is_none())
        {
            return false;
        }
        let (is_written, is_input) =
            ([first, second].map(|arm| writes(arm, change)), values.map(|it| is_bare_input(path, it)));
        // As in a running maximum. Nothing is computed, so the solver only has to tell inputs apart.
        let selects_input = (0..2).all(|side| !is_written[side] || is_input[side]);
        if steers(path, change) {
            steering += 1;
            if steering > MOST_STEERING_CHANGES || !(selects_input || is_character(path, values, width)) {
                return false;
            }
        }
        for (moved, is_written) in moved_inputs.iter_mut().zip(is_written) {
            *moved += u32::from(is_written && is_input == [true; 2]);
        }
    }
    // Sorting by conditional swaps is harder than one path for each order.
    moved_inputs.iter().all(|&moved| moved < 2)
}

fn writes(arm: &Arm, change: Change) -> bool {
    match change {
        Change::Slot(index) => arm.slots.contains_key(&index),
        Change::Memory(object, start, _) => arm.bytes.contains_key(&(object, start)),
    }
}

fn is_bare_input(path: &Path, value: Value) -> bool {
    let Value::Symbolic(mut term) = value else { return false };
    let terms = path.terms();
    while let Node::Unary(_, inner) = terms.node(term) {
        term = inner;
    }
    matches!(terms.node(term), Node::Symbol(_))
}

/// One that depends on inputs already loses no concrete work by a condition more, and has too few values to be hard.
fn is_character(path: &Path, values: [Value; 2], width: u8) -> bool {
    let is_concrete = |value: &Value| matches!(value, Value::Known(_) | Value::Unset);
    let is_of_one_byte = |value: &Value| match *value {
        Value::Symbolic(term) => path.terms().only_symbol(term).is_some_and(|symbol| symbol.width == 8),
        _ => is_concrete(value),
    };
    !values.iter().all(is_concrete) && (width == 8 || values.iter().all(is_of_one_byte))
}

fn steers(path: &Path, change: Change) -> bool {
    let (steering, frame) = (path.code.steering(), path.state.frame());
    match change {
        Change::Slot(index) => frame.own_slot(index as usize).is_none_or(|slot| {
            matches!(path.program.types.scalar(frame.body.slots[slot].ty), None | Some(Scalar::Pointer))
                || steering.steers(Holder::Slot(frame.function, slot))
        }),
        Change::Memory(object, ..) => match path.state[object].origin {
            Origin::Global(id) if path.program.types.scalar(path.program.globals[id].ty).is_some() => {
                steering.steers(Holder::Global(id))
            }
            _ => steering.steers(Holder::Memory),
        },
    }
}
