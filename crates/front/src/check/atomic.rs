//! Atomic operations (C17 7.17.7). Each becomes plain steps between two calls, which the engine takes for one.

use pathfold_ir::{BitField, IntKind};

use super::Checker;
use super::attribute::integer_of_size;
use crate::diagnostic::{Result, fail};
use crate::tree::{Atomic, Expr, Kind, Node, Place};
use crate::types::{Member, Shape, Ty};

pub(super) const SEQUENTIALLY_CONSISTENT: u64 = 5;
/// In bytes. Each scalar of a record takes a comparison.
const LARGEST_COMPARED: u64 = 128;

/// An operation that is being put together.
pub(super) struct Operation<'a> {
    target: Expr<'a>,
    /// Stands for the target in the steps.
    pub(super) object: Expr<'a>,
    operands: Vec<Expr<'a>>,
    pub(super) order: Expr<'a>,
    pub(super) place: Place,
    is_operator: bool,
}

/// What a compare-exchange compares with, and what it gives.
#[derive(Clone, Copy)]
pub(super) enum Expected<'a> {
    /// An lvalue, which a failure overwrites. It fails spuriously only if the `int` is not zero.
    Object(Expr<'a>, Expr<'a>),
    Value {
        value: Expr<'a>,
        gives_old: bool,
    },
}

impl<'a> Checker<'a, '_> {
    pub(super) fn atomic_operation(
        &self,
        target: Expr<'a>,
        is_operator: bool,
        place: Place,
    ) -> Operation<'a> {
        let object = self.make(Kind::AtomicObject, target.ty.unqualified(), target.place);
        let order = self.integer(SEQUENTIALLY_CONSISTENT, Ty::INT, place);
        Operation { target, object, operands: Vec::new(), order, place, is_operator }
    }

    /// Has a value computed before the operation begins, and gives what reads it later.
    pub(super) fn atomic_operand(&mut self, operation: &mut Operation<'a>, value: Expr<'a>) -> Expr<'a> {
        if let Kind::Constant(_) | Kind::Address(Node { kind: Kind::Local(_) | Kind::Global(_), .. }) =
            value.kind
        {
            return value;
        }
        let (assignment, value) = self.remember(value);
        operation.operands.push(assignment);
        value
    }

    /// The value goes to the lvalue `to`, if there is one.
    pub(super) fn atomic_load(&mut self, operation: Operation<'a>, to: Option<Expr<'a>>) -> Result<Expr<'a>> {
        self.atomic_exchange(operation, None, to)
    }

    pub(super) fn atomic_store(&mut self, mut operation: Operation<'a>, value: Expr<'a>) -> Result<Expr<'a>> {
        let value = self.atomic_operand(&mut operation, value);
        let steps = self.section(&operation, &[self.write_object(&operation, value)])?;
        let result = if operation.is_operator { value } else { self.nothing(operation.place) };
        Ok(self.finish_atomic(&operation, true, &steps, result))
    }

    pub(super) fn atomic_exchange(
        &mut self,
        mut operation: Operation<'a>,
        value: Option<Expr<'a>>,
        to: Option<Expr<'a>>,
    ) -> Result<Expr<'a>> {
        let value = value.map(|value| self.atomic_operand(&mut operation, value));
        let (read, mut result) = self.read_object(&operation)?;
        let mut inside = vec![read];
        inside.extend(value.map(|value| self.write_object(&operation, value)));
        let mut steps = self.section(&operation, &inside)?;
        if let Some(to) = to {
            steps.push(self.assign(to, result, operation.place)?);
            result = self.nothing(operation.place);
        }
        Ok(self.finish_atomic(&operation, value.is_some(), &steps, result))
    }

    /// Stores what `compute` makes of the old value.
    pub(super) fn atomic_update(
        &mut self,
        operation: Operation<'a>,
        gives_old: bool,
        compute: &dyn Fn(&mut Self, Expr<'a>) -> Result<Expr<'a>>,
    ) -> Result<Expr<'a>> {
        let (read, old) = self.read_object(&operation)?;
        let new = compute(self, old)?;
        let (keep, new) = self.remember(new);
        let steps = self.section(&operation, &[read, keep, self.write_object(&operation, new)])?;
        Ok(self.finish_atomic(&operation, true, &steps, if gives_old { old } else { new }))
    }

    pub(super) fn atomic_compare_exchange(
        &mut self,
        mut operation: Operation<'a>,
        expected: Expected<'a>,
        desired: Expr<'a>,
    ) -> Result<Expr<'a>> {
        let (ty, place) = (operation.object.ty, operation.place);
        if ty.size() > Some(LARGEST_COMPARED) {
            let message =
                format!("a compare-exchange takes at most {LARGEST_COMPARED} bytes, and '{ty}' has more");
            return fail(place.span, message);
        }
        let wanted = match expected {
            Expected::Object(object, _) => self.rvalue(object)?,
            Expected::Value { value, .. } => self.atomic_operand(&mut operation, value),
        };
        let desired = self.atomic_operand(&mut operation, desired);
        let found = self.rvalue(operation.object)?;
        let ((keep, wanted), (read, found)) = (self.comparable(wanted), self.comparable(found));
        let (begin, end) = self.section_calls(operation.order, place)?;
        let equal = self.have_equal_bits([found, wanted], ty, 0, None, place)?;
        let mut succeeds = self.sequence(&[keep, begin, read], equal, place);
        let (old, mut failure) = (self.rvalue(found)?, vec![end]);
        if let Expected::Object(object, is_weak) = expected {
            failure.push(self.assign(object, old, place)?);
            if is_weak.constant() != Some(0) {
                let mut fails = self.library_call("__pathfold_fails_spuriously", Vec::new(), place.span)?;
                if is_weak.constant().is_none() {
                    fails = self.binary("&&", is_weak, fails, place)?;
                }
                let holds = self.unary("!", fails, place)?;
                succeeds = self.binary("&&", succeeds, holds, place)?;
            }
        }
        let [if_equal, otherwise] = match expected {
            Expected::Value { gives_old: true, .. } => [old; 2],
            _ => [1, 0].map(|bit| self.integer(bit, Ty::int(IntKind::Bool), place)),
        };
        let success = self.sequence(&[self.write_object(&operation, desired), end], if_equal, place);
        let choice = Kind::Conditional(succeeds, success, self.sequence(&failure, otherwise, place));
        Ok(self.finish_atomic(&operation, true, &[], self.make(choice, success.ty, place)))
    }

    pub(super) fn fence(&mut self, order: Expr<'a>, place: Place) -> Result<Expr<'a>> {
        let (begin, end) = self.section_calls(order, place)?;
        Ok(self.sequence(&[begin], end, place))
    }

    /// Gives an assignment of the value to a hidden variable, and that variable.
    fn comparable(&mut self, value: Expr<'a>) -> (Expr<'a>, Expr<'a>) {
        let local = self.add_temporary(value.ty, value.span());
        // A float is compared by its bits, which only memory shows.
        if matches!(value.ty.shape, Shape::Float(_)) {
            self.frame.locals[local].is_in_memory = true;
            self.frame.temporaries.push(local);
        }
        let variable = self.make(Kind::Local(local), value.ty, value.place);
        (self.make(Kind::Assign(variable, value), value.ty, value.place), variable)
    }

    /// Compares the part of type `ty` at an offset in two variables, without any padding and without a branch.
    fn have_equal_bits(
        &mut self,
        variables: [Expr<'a>; 2],
        ty: Ty<'a>,
        offset: u64,
        bits: Option<BitField>,
        place: Place,
    ) -> Result<Expr<'a>> {
        let word = |size| Ty::int(integer_of_size(size, false));
        let size = ty.size().unwrap_or(0);
        let parts: Vec<_> = match (ty.shape, ty.layout()) {
            (Shape::Int(_) | Shape::Pointer(_), _) => {
                let member = &*self.arena.alloc(Member { name: None, ty: ty.unqualified(), offset, bits });
                let [one, other] = variables.map(|whole| match whole.ty.matches(ty) {
                    true => whole,
                    false => self.make(Kind::Member(whole, member), member.ty, whole.place),
                });
                let (one, other) = (self.rvalue(one)?, self.rvalue(other)?);
                return self.binary("==", one, other, place);
            }
            (Shape::Array(array), _) => {
                let step = array.element.size().unwrap_or(0).max(1);
                (0..size / step).map(|index| (array.element, index * step, None)).collect()
            }
            (Shape::Record(record), Some(layout)) => {
                let members = layout.members.iter().map(|member| (member.ty, member.offset, member.bits));
                match record.is_union {
                    true => Vec::from_iter(members.rev().max_by_key(|member| member.0.size())),
                    false => members.collect(),
                }
            }
            (Shape::Float(_), _) if size > 8 => vec![(word(8), 0, None), (word(2), 8, None)],
            _ => (0..size).step_by(8).map(|at| (word(size), at, None)).collect(),
        };
        let mut all = None;
        for (ty, at, bits) in parts {
            let equal = self.have_equal_bits(variables, ty, offset + at, bits, place)?;
            all = Some(all.map_or(Ok(equal), |all| self.binary("&", all, equal, place))?);
        }
        Ok(all.unwrap_or_else(|| self.integer(1, Ty::INT, place)))
    }

    fn read_object(&mut self, operation: &Operation<'a>) -> Result<(Expr<'a>, Expr<'a>)> {
        let value = self.rvalue(operation.object)?;
        Ok(self.remember(value))
    }

    fn write_object(&self, operation: &Operation<'a>, value: Expr<'a>) -> Expr<'a> {
        self.make(Kind::Assign(operation.object, value), operation.object.ty, operation.place)
    }

    fn section(&mut self, operation: &Operation<'a>, inside: &[Expr<'a>]) -> Result<Vec<Expr<'a>>> {
        let (begin, end) = self.section_calls(operation.order, operation.place)?;
        Ok([&[begin], inside, &[end]].concat())
    }

    fn section_calls(&mut self, order: Expr<'a>, place: Place) -> Result<(Expr<'a>, Expr<'a>)> {
        let begin = self.library_call("__pathfold_atomic_begin", vec![order], place.span)?;
        Ok((begin, self.library_call("__pathfold_atomic_end", Vec::new(), place.span)?))
    }

    fn nothing(&self, place: Place) -> Expr<'a> {
        self.make(Kind::Convert(self.integer(0, Ty::INT, place)), Ty::VOID, place)
    }

    fn finish_atomic(
        &self,
        operation: &Operation<'a>,
        writes: bool,
        steps: &[Expr<'a>],
        result: Expr<'a>,
    ) -> Expr<'a> {
        let Operation { target, place, is_operator, .. } = *operation;
        let (operands, steps) =
            (&*self.arena.alloc_slice_copy(&operation.operands), self.sequence(steps, result, place));
        let atomic = self.arena.alloc(Atomic { target, operands, steps, writes, is_operator });
        self.make(Kind::Atomic(atomic), result.ty, place)
    }
}
