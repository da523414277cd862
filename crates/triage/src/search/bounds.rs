//! The bounds of objects and arrays, in a lazy search that is after an access beyond them. Any other ignores them.

use pathfold_exec::Step;
use pathfold_ir::{Op, Operand};
use pathfold_state::{ObjectId, Value, Word};

use super::Tracer;
use super::sink::Risk;
use crate::Fault;

impl<'p> Tracer<'_, 'p> {
    /// The size of a new object is the product of these numbers, if there are any.
    pub(super) fn set_size(&mut self, object: ObjectId, factors: &[Value]) -> Step {
        if self.plan.target.fault == Fault::Bounds {
            let mut size = Word::size(1);
            for &factor in factors {
                let factor = self.use_value(factor, 64)?;
                size = self.mul(size, factor);
            }
            self.state.change_header(object, |it| (it.size, it.is_elastic) = (size, factors.is_empty()));
        }
        Ok(())
    }

    /// Runs an instruction that narrows or widens a pointer's bounds, or protects an object. Gives whether it has.
    pub(super) fn move_bounds(&mut self, op: &'p Op) -> Step<bool> {
        if let (Fault::Bounds, &Op::SetReadOnly { slot, is_read_only }) = (self.plan.target.fault, op) {
            let variable = self.operand(Operand::Slot(slot));
            if let Some(pointer) = self.sides_of(variable).1 {
                self.state.change_header(pointer.object, |it| it.is_read_only = is_read_only);
            }
            return Ok(true);
        }
        let (
            Fault::Bounds,
            &(Op::Member { to, base, array: Some(_), .. } | Op::Widen { to, pointer: base, .. }),
        ) = (self.plan.target.fault, op)
        else {
            return Ok(false);
        };
        let value = self.operand(base);
        let (is_null, target) = self.sides_of(value);
        match (target.filter(|it| !self.is_lazy(it.object)), base) {
            (None, _) => return Ok(false),
            (Some(_), _) if self.may(is_null)? => {
                self.expose(value);
                self.assign(to, Value::Unknown);
            }
            (Some(target), Operand::Slot(slot)) => {
                self.assign(slot, target.into());
                self.execute(op)?;
            }
            (Some(_), _) => self.execute(op)?,
        }
        Ok(true)
    }

    pub(super) fn risk_of_overflow(&mut self, op: &Op, operand: Operand) -> Step<Risk> {
        let (value, facts, point) = (self.operand(operand), &self.plan.facts, self.point());
        let length = match *op {
            Op::CheckIndex { index_ty, length, .. } => {
                let index = self.use_value(value, index_ty.bits())?;
                let is_inside = self.below(self.resize(index, 64, index_ty.is_signed()), Word::size(length));
                return self.risk_of(self.not(is_inside), false);
            }
            Op::Call(ref call) => match &call.arguments[..] {
                [_, _, count] if facts.externals_at(point).all(|it| it.counts_bytes) => {
                    self.operand(count.value)
                }
                _ => return Ok(Risk::Unknown),
            },
            Op::Load { bits: Some(field), .. } | Op::Store { bits: Some(field), .. } => {
                Value::Known((field.shift + field.width).div_ceil(8).into())
            }
            _ => {
                facts.accesses(point, op).first().and_then(|it| it.size).map_or(Value::Unknown, Value::Known)
            }
        };
        let (is_null, Some(pointer)) = self.sides_of(value) else { return Ok(Risk::Unknown) };
        // A run takes a write to a constant for this fault too.
        let is_written = facts.accesses(point, op).iter().any(|it| it.writes && it.pointer == operand);
        if is_written && self.state.header(pointer.object).is_read_only {
            return self.risk_of(self.not(is_null), false);
        }
        let is_incomplete = self.state.header(pointer.object).size == Word::size(0);
        if self.is_lazy(pointer.object) || is_incomplete || self.state.header(pointer.object).is_elastic {
            return Ok(Risk::Unknown);
        }
        let length = self.use_value(length, 64)?;
        let offset = self.offset_of(pointer);
        let is_inside = self.in_bounds(pointer, offset, length);
        self.risk_of(self.not(self.or(is_null, is_inside)), false)
    }
}
