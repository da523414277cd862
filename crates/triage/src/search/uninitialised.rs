//! Uninitialised values in a lazy search that is after them. To any other they are merely unknown.
//!
//! Only what the search has seen come into being is unset, and forgetting makes it unknown. So this finds traces, and
//! refutes nothing.

use pathfold_exec::Step;
use pathfold_ir::{Op, Operand};
use pathfold_state::{Byte, ObjectId, Value};
use pathfold_wire::Kind;

use super::Tracer;

impl Tracer<'_, '_> {
    pub(super) fn seeks_uninitialised(&self) -> bool {
        self.plan.target.kind == Kind::UninitializedRead
    }

    pub(super) fn leave_uninitialised(&mut self, object: ObjectId) {
        let fill = if self.seeks_uninitialised() { Byte::Unset } else { Byte::Unknown };
        self.state.change_header(object, |header| header.background.fill = fill);
    }

    /// Runs an instruction that makes or moves such a value. Gives whether it has.
    pub(super) fn move_unset(&mut self, op: &Op) -> Step<bool> {
        if !self.seeks_uninitialised() {
            return Ok(false);
        }
        let is_moved = match *op {
            Op::Unset { .. } => true,
            Op::Copy { from, .. } | Op::Convert { operand: from, .. } => self.operand(from) == Value::Unset,
            Op::Load { address, .. } => {
                self.use_nothing_unset(vec![address])?;
                let address = self.operand(address);
                let place =
                    self.sides_of(address).1.and_then(|it| Some((it.object, self.offset_of(it).known()?)));
                place.is_some_and(|(object, offset)| self.byte_at(object, offset).source().0 == Value::Unset)
            }
            _ => false,
        };
        let used = match *op {
            _ if is_moved => Vec::new(),
            Op::Store { address, .. } if !self.is_at_sink() => vec![address],
            Op::Call(_) if !self.is_at_sink() => Vec::new(),
            _ => op.operands(),
        };
        self.use_nothing_unset(used)?;
        if let Some(to) = op.result().filter(|_| is_moved) {
            if self.is_at_sink() && !matches!(op, Op::Unset { .. }) {
                return self.end_with_unset().map(|()| true);
            }
            self.assign(to, Value::Unset);
        }
        Ok(is_moved)
    }

    /// Ends the path if one of the operands is unset: with a trace at the sink, and elsewhere without.
    pub(super) fn use_nothing_unset(&mut self, operands: Vec<Operand>) -> Step {
        match self.seeks_uninitialised()
            && operands
                .into_iter()
                .any(|it| matches!(it, Operand::Slot(_)) && self.operand(it) == Value::Unset)
        {
            true if self.is_at_sink() => self.end_with_unset(),
            true => {
                self.machine.drop_path(format!("`{}` already uses an uninitialised value", self.excerpt()))
            }
            false => Ok(()),
        }
    }

    fn end_with_unset(&mut self) -> Step {
        self.end_with_trace("reads an uninitialised value")
    }
}
