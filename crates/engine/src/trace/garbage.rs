//! Uninitialised values in a lazy search, where whatever is unset is merely unknown.
//!
//! Only what the search has seen come into being is marked, and forgetting takes the mark away. So this finds
//! traces, and refutes nothing.

use pathfold_ir::{Op, Operand};
use pathfold_wire::Kind;

use super::Plan;
use crate::machine::{Machine, Step};
use crate::state::ObjectId;
use crate::value::{Rare, Shadowed, Value, Word};

impl Machine<'_> {
    /// The mark, if the search is after such values.
    pub(super) fn garbage(&self, plan: &Plan) -> Option<Value> {
        let mark = Rare::Partial(Shadowed { bits: Word::size(0), unset: Word::size(u64::MAX) });
        (plan.target.kind == Kind::UninitializedRead).then(|| self.rare_value(mark))
    }

    pub(super) fn fill_with_garbage(&mut self, plan: &Plan, object: ObjectId) {
        if let Some(fill) = self.garbage(plan).map(|mark| self.byte_of(mark, 0)) {
            self.state.change_header(object, |header| header.background.fill = fill);
        }
    }

    /// Runs an instruction that makes or moves the mark. Gives whether it has.
    pub(super) fn move_garbage(&mut self, plan: &Plan, op: &Op) -> Step<bool> {
        let Some(mark) = self.garbage(plan) else { return Ok(false) };
        let is_moved = match *op {
            Op::Unset { .. } => true,
            Op::Copy { from, .. } | Op::Convert { operand: from, .. } => self.operand(from) == mark,
            Op::Load { address, .. } => {
                self.use_no_garbage(plan, vec![address])?;
                let address = self.operand(address);
                let place =
                    self.sides_of(address).1.and_then(|it| Some((it.object, self.offset_of(it).known()?)));
                place.is_some_and(|(object, offset)| self.byte_at(object, offset).source().0 == mark)
            }
            _ => false,
        };
        let used = match *op {
            _ if is_moved => Vec::new(),
            Op::Store { address, .. } if !self.is_at_sink(plan) => vec![address],
            Op::Call(_) if !self.is_at_sink(plan) => Vec::new(),
            _ => op.operands(),
        };
        self.use_no_garbage(plan, used)?;
        if let Some(to) = op.result().filter(|_| is_moved) {
            if self.is_at_sink(plan) && !matches!(op, Op::Unset { .. }) {
                return self.end_with_garbage(plan).map(|()| true);
            }
            self.assign(to, mark);
        }
        Ok(is_moved)
    }

    /// Ends the path if one of the operands is marked: with a trace at the sink, and elsewhere without.
    pub(super) fn use_no_garbage(&mut self, plan: &Plan, operands: Vec<Operand>) -> Step {
        let Some(mark) = self.garbage(plan) else { return Ok(()) };
        match operands.into_iter().any(|operand| self.operand(operand) == mark) {
            true if self.is_at_sink(plan) => self.end_with_garbage(plan),
            true => self.drop_path(format!("`{}` already uses an uninitialised value", self.excerpt())),
            false => Ok(()),
        }
    }

    fn end_with_garbage(&mut self, plan: &Plan) -> Step {
        self.end_with_trace(plan, "reads an uninitialised value")
    }
}
