//! Uninitialised values in a lazy search that is after them. To any other they are merely unknown.
//!
//! A variable is followed exactly: the slice holds all its assignments, and a loop's invariant says whether it is set.
//! Memory that the search has not seen written may be uninitialised. A value that was copied out of it counts as
//! initialised, since an analyzer reports that copy.

use pathfold_exec::Step;
use pathfold_flow::{Access, External, Handling, Point};
use pathfold_ir::{FunctionId, Op, Operand, Scalar, SlotId};
use pathfold_state::{Byte, ObjectId, Origin, Value, Word};

use super::Tracer;
use super::notes::Note;
use super::plan::Nodes;
use super::sink::Risk;
use crate::{Fault, Unset};

fn loaded(op: &Op) -> Option<Operand> {
    if let Op::Load { to, address, .. } = *op {
        Some(Operand::Slot(to)).filter(|&it| it != address)
    } else {
        None
    }
}

impl Tracer<'_, '_> {
    pub(super) fn seeks_uninitialised(&self) -> bool {
        matches!(self.plan.target.fault, Fault::Uninitialised(_))
    }

    pub(super) fn leave_uninitialised(&mut self, object: ObjectId) {
        let fill = if self.seeks_uninitialised() { Byte::Unset } else { Byte::Unknown };
        self.state.change_header(object, |header| header.background.fill = fill);
    }

    fn is_unset(&mut self, operand: Operand) -> bool {
        matches!(operand, Operand::Slot(_)) && self.operand(operand) == Value::Unset
    }

    /// What a load finds, if the search knows where it reads.
    fn content(&mut self, address: Operand, ty: Scalar) -> Value {
        let address = self.operand(address);
        let Some(pointer) = self.if_alive(self.sides_of(address).1) else { return Value::Unknown };
        let first =
            self.offset_of(pointer).known().map(|offset| self.byte_at(pointer.object, offset).source().0);
        if first == Some(Value::Unset) { Value::Unset } else { self.recall(pointer, ty.size().min(8) as u8) }
    }

    /// Runs an instruction that makes or moves such a value. Gives whether it has.
    pub(super) fn move_unset(&mut self, op: &Op) -> Step<bool> {
        if !self.seeks_uninitialised() {
            return Ok(false);
        }
        let is_moved = match *op {
            Op::Unset { .. } => true,
            Op::Copy { from, .. } | Op::Convert { operand: from, .. } => self.is_unset(from),
            Op::Load { address, ty, .. } => self.content(address, ty) == Value::Unset,
            _ => false,
        };
        match *op {
            _ if is_moved => op.result().into_iter().for_each(|to| self.assign(to, Value::Unset)),
            Op::Store { address, .. } => self.use_nothing_unset(vec![address])?,
            Op::Call(_) => {}
            _ => self.use_nothing_unset(op.operands())?,
        }
        Ok(is_moved)
    }

    /// Ends the path if one of the operands is unset. A real run may go on, so nothing can be refuted.
    pub(super) fn use_nothing_unset(&mut self, operands: Vec<Operand>) -> Step {
        if self.seeks_uninitialised() && operands.into_iter().any(|it| self.is_unset(it)) {
            let why = format!("`{}` already uses an uninitialised value", self.excerpt());
            self.doubt(|it| format!("{why}, at {}", it.code.place(it.span())));
            return self.machine.drop_path(why);
        }
        Ok(())
    }

    /// Whether this is the side on which a read from a stream fails, and leaves unset what it should fill.
    pub(super) fn fails_to_read(&mut self, external: External, accesses: &[Access]) -> Step<bool> {
        let mut filled = accesses.iter().filter(|it| it.writes);
        let matters = self.seeks_uninitialised()
            && external.handling == Handling::Reads
            && filled.any(|it| self.content(it.pointer, Scalar::INT) == Value::Unset);
        let fails = matters && self.outcome(&[("succeeds", Word::TRUE), ("fails", Word::TRUE)])? == 1;
        if fails {
            self.take_note(Note::Failed);
        }
        Ok(fails)
    }

    /// A slot is about to be forgotten, which would make it look initialised.
    pub(super) fn forget_unset(&mut self, which: Nodes, slot: SlotId) {
        let operand = Operand::Slot(slot);
        if self.seeks_uninitialised()
            && self.plan.slice.carries(self.point().function, operand)
            && self.is_live_after(which, slot)
            && self.is_unset(operand)
        {
            self.doubt(|it| {
                format!("it may or may not be set when control comes back to {}", it.code.place(it.span()))
            });
        }
    }

    pub(super) fn risk_of_unset(&mut self, rule: Unset) -> Risk {
        let (point, body) = (self.point(), self.state.frame().body);
        let (op, operands) =
            (point.get(self.program).map(|it| &it.op), self.plan.target.operands_at(&self.plan.facts, point));
        let operands: Vec<_> = operands.into_iter().filter(|&it| Some(it) != op.and_then(loaded)).collect();
        let content = match op {
            Some(&Op::Load { address, ty, .. }) => Some((self.content(address, ty), ty)),
            _ => None,
        };
        if content.is_some_and(|it| it.0 == Value::Unset) || operands.iter().any(|&it| self.is_unset(it)) {
            return Risk::Real;
        }
        let is_given = |it: &Operand| matches!(it, Operand::Slot(slot) if self.state.at().depth == 1 && body.parameters.contains(slot));
        let may_be_unset = match op {
            _ if rule == Unset::Copied => true,
            Some(Op::CopyBytes { .. } | Op::Call(_)) if rule == Unset::Memory => operands.iter().any(|&it| {
                let value = self.operand(it);
                let origin = self.sides_of(value).1.map(|it| &self.state[it.object].origin);
                origin.is_some_and(|it| !matches!(it, Origin::Global(_) | Origin::Function(_)))
            }),
            // Clang reports an argument at its call, and others at its use.
            _ => {
                rule == Unset::Memory
                    && operands.iter().any(is_given)
                    && !self.plan.facts.callers(point.function).is_empty()
            }
        };
        let is_unwritten = content.is_some_and(|(value, ty)| match ty {
            Scalar::Float(_) => !matches!(value, Value::Known(_)),
            _ => !self.is_settled(value, ty),
        });
        let may_give_nothing =
            |&callee: &FunctionId| Point::all(self.program, callee).any(|it| matches!(it.1, Op::NoResult));
        let may_be_missing = Point::in_node(self.program, point.function, point.node).any(|(call, op)| {
            op.result().is_some_and(|it| operands.contains(&Operand::Slot(it)))
                && self.plan.facts.callees(call).iter().any(may_give_nothing)
        });
        if may_be_unset || is_unwritten || may_be_missing { Risk::Unknown } else { Risk::None }
    }
}
