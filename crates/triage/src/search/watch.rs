//! What becomes of one block, stream or descriptor: the one that a report's origin makes, or on which it fails.
//!
//! Code that may keep or release it is followed. Where that can't be done, the search *loses sight* of it, and can
//! then neither trace nor refute unless it sees it released.

use pathfold_exec::Step;
use pathfold_flow::{Effects, External, Handling, Point, Use, Used};
use pathfold_ir::{Call, FunctionId, IntKind, Op, Operand, Returns, Role, Scalar, SlotId};
use pathfold_smt::BinaryOp;
use pathfold_state::cell::{CUSTODY, WATCHED};
use pathfold_state::{Life, ObjectId, Pointer, Value, Word};

use super::Tracer;
use super::notes::Note;
use super::plan::Nodes;
use super::sink::Risk;
use super::target::stream_of;
use crate::Fault;

/// The flags in the cell `CUSTODY`. Without the first, nothing is watched yet.
const HELD: u32 = 1;
/// It is freed or closed, or its failure is cleared.
const RELEASED: u32 = 2;
const STORED: u32 = 4;
const LOST: u32 = 8;

#[derive(Clone, Copy, PartialEq)]
enum Bearing {
    None,
    Itself,
    /// The value leads to it through memory.
    Contents,
}

impl Tracer<'_, '_> {
    fn custody(&mut self) -> u32 {
        if self.plan.target.origin.is_empty() { 0 } else { self.state.get(CUSTODY) }
    }

    fn raise(&mut self, flag: u32) {
        let custody = self.custody();
        self.state.set(CUSTODY, custody | flag);
    }

    pub(super) fn is_watching(&mut self) -> bool {
        self.custody() & HELD != 0
    }

    /// Whether what happens to it still matters.
    fn is_at_stake(&mut self) -> bool {
        self.custody() & (HELD | RELEASED) == HELD
    }

    pub(super) fn lose_sight(&mut self) {
        if self.custody() & LOST == 0 {
            self.take_note(Note::Lost);
            self.raise(LOST);
        }
    }

    /// The value is about to go where the search can't follow.
    pub(super) fn let_go(&mut self, value: Value) {
        if self.is_at_stake() && self.bearing(value) != Bearing::None {
            self.lose_sight();
        }
    }

    /// The object may be freed, and what it holds with it.
    pub(super) fn let_go_of_object(&mut self, object: ObjectId) {
        if self.is_at_stake() && self.bearing(Pointer::to(object).into()) == Bearing::Contents {
            self.lose_sight();
        }
    }

    fn bearing(&mut self, value: Value) -> Bearing {
        let watched = self.state.get(WATCHED);
        let [own, other] = [watched, value].map(|it| self.sides_of(it).1.map(|it| it.object));
        match own.zip(other) {
            _ if value == watched => Bearing::Itself,
            Some((own, other)) if own == other => Bearing::Itself,
            Some((own, other))
                if self.custody() & STORED != 0 && self.reachable(vec![other]).contains(&own) =>
            {
                Bearing::Contents
            }
            _ => Bearing::None,
        }
    }

    fn is_among(&mut self, value: Value, used: &Used, slot: SlotId) -> bool {
        let bearing = if used.has_contents_of(slot) { self.bearing(value) } else { Bearing::None };
        bearing == Bearing::Contents || (bearing == Bearing::Itself && used.has(slot))
    }

    /// Whether the function may keep or release it, if it is called with these arguments.
    pub(super) fn is_disturbed_by_call(&mut self, callee: FunctionId, arguments: &[Value]) -> bool {
        let Some(body) = self.program.functions[callee].body.as_ref().filter(|_| self.is_at_stake()) else {
            return false;
        };
        let used = self.plan.facts.used(Use::Keep, callee);
        arguments.iter().enumerate().any(|(index, &value)| match body.parameters.get(index) {
            Some(&slot) if !self.plan.target.fault.follows_failure() => self.is_among(value, used, slot),
            _ => self.bearing(value) != Bearing::None,
        })
    }

    /// Whether code with these effects may overwrite a pointer that leads to it.
    pub(super) fn may_be_displaced_by(&mut self, effects: &Effects) -> bool {
        if !self.is_at_stake() || self.custody() & (STORED | LOST) != STORED {
            return false;
        }
        let (plan, cells) = (self.plan, self.plan.facts.with_aliases(&effects.pointer_writes));
        let objects: Vec<_> = self.state.objects_since(self.fixed_objects()).map(|it| it.0).collect();
        objects.into_iter().any(|object| {
            let is_written = |it| plan.facts.typed.meets(it, &effects.changes.writes);
            let doomed = self.affected_bytes(object, &cells, &cells, is_written);
            doomed
                .into_iter()
                .any(|(_, byte)| byte.source().1 == 0 && self.bearing(byte.source().0) != Bearing::None)
        })
    }

    /// Whether some nodes of the current function may keep or release it. In a loop, only what the next iteration does not show counts.
    pub(super) fn is_disturbed_by(&mut self, which: Nodes, kept: &[SlotId]) -> bool {
        if !self.is_at_stake() {
            return false;
        }
        let (facts, function, stretch) = (&self.plan.facts, self.point().function, self.stretch(which));
        let ever = facts.used(Use::Keep, function);
        let within = stretch.kept.get_or_init(|| {
            let slots = &self.state.frame().body.slots;
            let lasts =
                |&it: &SlotId| ever.has_contents_of(it) && (slots[it].name.is_some() || self.is_result(it));
            facts.used_in(
                Use::Keep,
                function,
                &stretch.nodes,
                &Vec::from_iter(stretch.assigned.iter().copied().filter(lasts)),
            )
        });
        let read = if matches!(which, Nodes::Loop(_)) { &[] } else { &stretch.read[..] };
        let slots = stretch.assigned.iter().map(|&it| (it, ever)).chain(read.iter().map(|&it| (it, within)));
        slots.filter(|it| !kept.contains(&it.0)).any(|(slot, used)| {
            self.is_live_after(which, slot) && {
                let value = self.operand(Operand::Slot(slot));
                self.is_among(value, used, slot)
                    || (self.plan.target.fault.follows_failure() && self.bearing(value) != Bearing::None)
            }
        })
    }

    fn is_result(&self, slot: SlotId) -> bool {
        self.state.frame().body.result == Some(slot)
    }

    /// Before an instruction that is no call.
    pub(super) fn watch_instruction(&mut self, op: &Op) {
        if !self.is_at_stake() {
            return;
        }
        let is_exact = |it: &mut Self, address| {
            let address = it.operand(address);
            it.sides_of(address).1.is_some_and(|pointer| it.offset_of(pointer).known().is_some())
        };
        let (moved, is_followed) = match *op {
            Op::Store { address, ty, value, .. } => (value, ty == Scalar::Pointer && is_exact(self, address)),
            Op::Convert { from_ty: Scalar::Pointer, to_ty: Scalar::Pointer, .. } => return,
            Op::Convert { operand, .. } => (operand, false),
            Op::CopyBytes { target, source, .. } => {
                let is_followed = is_exact(self, target) && is_exact(self, source);
                return self.let_go_of_contents(source, is_followed);
            }
            Op::Load { ty: Scalar::Pointer, address, .. } => {
                let is_followed = is_exact(self, address);
                return self.let_go_of_contents(address, is_followed);
            }
            _ => return,
        };
        let moved = self.operand(moved);
        match self.bearing(moved) {
            Bearing::None => {}
            _ if is_followed => self.raise(STORED),
            _ => self.lose_sight(),
        }
    }

    fn let_go_of_contents(&mut self, pointer: Operand, is_followed: bool) {
        let pointer = self.operand(pointer);
        if !is_followed && self.bearing(pointer) == Bearing::Contents {
            self.lose_sight();
        }
    }

    /// After a call of the library, whose result it may know better.
    pub(super) fn watch_library(&mut self, external: External, call: &Call, result: Value) -> Step<Value> {
        if self.is_at_origin() && !self.is_watching() {
            return self.begin_watch(call, result);
        } else if !self.is_at_stake() {
            return Ok(result);
        }
        let argument = |index: usize| call.arguments.get(index).map_or(Operand::Constant(0), |it| it.value);
        if self.plan.target.fault.follows_failure() {
            let stream = self.stream_in(call);
            let is_same = self.bearing(stream) == Bearing::Itself;
            return if is_same { self.after_failure(external.handling, call, result) } else { Ok(result) };
        }
        let (first, watched) = (self.operand(argument(0)), self.state.get(WATCHED));
        let is_freed =
            self.sides_of(watched).1.is_some_and(|it| self.state.header(it.object).life != Life::Alive);
        let is_derived = external.returns == Returns::Anything
            && self.program.types.scalar(call.result_ty) == Some(Scalar::Pointer)
            && call.to.is_some_and(|to| self.plan.facts.used(Use::Keep, self.point().function).has(to));
        if is_freed || (external.handling == Handling::Closes && first == watched) {
            self.raise(RELEASED);
        } else if is_derived || external.handling == Handling::Adopts {
            self.let_go(first);
        } else if external.role == Role::Copy {
            self.let_go_of_contents(argument(1), false);
        }
        Ok(result)
    }

    /// The calls under way, from the current one outwards.
    fn calls(&self) -> impl Iterator<Item = Point> {
        let frames = || self.state.frames().rev();
        let outer = frames().zip(frames().skip(1)).map(|(frame, caller)| {
            let (node, instr) = frame.call_site();
            Point { function: caller.function, node, instr }
        });
        [self.point()].into_iter().chain(outer)
    }

    /// Whether these calls of the origin are the innermost that are under way.
    fn is_within(&self, origin: &[Point]) -> bool {
        !origin.is_empty() && origin.iter().rev().copied().eq(self.calls().take(origin.len()))
    }

    fn is_at_origin(&self) -> bool {
        self.is_within(&self.plan.target.origin)
    }

    pub(super) fn leads_to_origin(&self, callee: FunctionId) -> bool {
        let origin = &self.plan.target.origin;
        (1..origin.len()).any(|next| origin[next].function == callee && self.is_within(&origin[..next]))
    }

    fn begin_watch(&mut self, call: &Call, mut result: Value) -> Step<Value> {
        let origin = self.plan.target.origin.len();
        let frames = self.state.frames().rev().zip(self.calls()).take(origin);
        let may_repeat =
            frames.into_iter().any(|(frame, at)| self.code.loops(frame).innermost(at.node).is_some());
        if may_repeat
            && self.outcome(&[("the reported one", Word::TRUE), ("an earlier one", Word::TRUE)])? == 1
        {
            return Ok(result);
        }
        let watched = if self.plan.target.fault.follows_failure() {
            result = self.failure(call)?;
            self.stream_in(call)
        } else if self.program.types.scalar(call.result_ty) == Some(Scalar::Pointer) {
            result
        } else {
            let descriptor = self.unknown_number(&self.excerpt(), IntKind::Int);
            self.machine.constrain(self.binary(BinaryOp::Sle, Word::new(u32::MAX.into(), 32), descriptor));
            result = descriptor.into();
            result
        };
        if !matches!(watched, Value::Known(_)) {
            self.take_note(Note::Origin);
            self.state.set(WATCHED, watched);
            self.state.set(CUSTODY, HELD);
        }
        Ok(result)
    }

    fn stream_in(&mut self, call: &Call) -> Value {
        stream_of(self.program, call).map_or(Value::NULL, |it| self.operand(it))
    }

    /// What a call on a stream gives if it fails.
    pub(super) fn failure(&mut self, call: &Call) -> Step<Value> {
        Ok(match (self.program.types.scalar(call.result_ty), &call.arguments[..]) {
            (Some(Scalar::SIZE), [_, _, count, _]) => {
                let (count, done) =
                    (self.operand(count.value), self.unknown_number(&self.excerpt(), IntKind::UnsignedLong));
                let count = self.use_value(count, 64)?;
                self.machine
                    .assume(self.below(done, count), |path| format!("`{}` can't fail", path.excerpt()))?;
                done.into()
            }
            (Some(Scalar::Int { bits, .. }), _) => Value::Known(u64::MAX >> (64 - bits)),
            _ => Value::NULL,
        })
    }

    fn after_failure(&mut self, handling: Handling, call: &Call, result: Value) -> Step<Value> {
        let is_at_end = self.plan.target.fault == Fault::ReadAtEnd;
        Ok(match handling {
            Handling::Reads => self.failure(call)?,
            Handling::TestsEnd => Value::Known(is_at_end.into()),
            Handling::TestsError => Value::Known((!is_at_end).into()),
            Handling::Resets | Handling::Closes => {
                self.raise(RELEASED);
                result
            }
            _ => result,
        })
    }

    /// Whether the path can no longer show the fault, since it has missed the origin or seen the end.
    pub(super) fn is_past_origin(&mut self) -> bool {
        let (target, at) = (&self.plan.target, self.point());
        let Some(&first) = target.origin.first() else { return false };
        // A descriptor from elsewhere is a doubt, and an outer caller may call again.
        (target.fault.is_leak() || target.fault.follows_failure())
            && self.state.at().depth == 1
            && first.function == at.function
            && match self.custody() {
                0 => self.plan.distances_to(first).from(at.node).is_none(),
                custody => custody & RELEASED != 0,
            }
    }

    /// When it is null or negative, because the call that makes it has failed.
    fn is_absent(&mut self) -> Word {
        let watched = self.state.get(WATCHED);
        match (self.sides_of(watched), self.as_number(watched, 32)) {
            ((_, None), Some(number)) => self.binary(BinaryOp::Slt, number.bits, Word::new(0, 32)),
            ((is_null, _), _) => is_null,
        }
    }

    /// At the function's return. The next call of it has its own block.
    pub(super) fn risk_of_leak(&mut self) -> Step<Risk> {
        let (custody, watched, is_absent) = (self.custody(), self.state.get(WATCHED), self.is_absent());
        let block = self.sides_of(watched).1.map(|it| it.object);
        let is_kept_by =
            |it: &mut Self, roots: Vec<ObjectId>| block.is_some_and(|own| it.reachable(roots).contains(&own));
        let (result, is_present) = (self.result(), self.not(is_absent));
        let risk =
            if !self.is_at_stake() || self.bearing(result) == Bearing::Itself || !self.may(is_present)? {
                Risk::None
            } else if custody & LOST != 0 {
                Risk::Unknown
            } else if custody & STORED == 0 {
                Risk::Real
            } else {
                let unknown = self.state.objects_since(self.fixed_objects()).map(|it| it.0);
                let (unknown, outside) =
                    (unknown.filter(|&it| self.is_lazy(it)).collect(), self.seen_by_callers());
                match () {
                    _ if is_kept_by(self, outside) => Risk::None,
                    _ if is_kept_by(self, unknown) => Risk::Unknown,
                    _ => Risk::Real,
                }
            };
        self.state.set(CUSTODY, 0);
        Ok(risk)
    }

    /// At a call that is given these streams or descriptors.
    pub(super) fn risk_of_misuse(&mut self, operands: &[Operand]) -> Step<Risk> {
        let (custody, fault) = (self.custody(), self.plan.target.fault);
        let is_given = custody & HELD != 0
            && operands.iter().any(|&it| {
                let value = self.operand(it);
                self.bearing(value) == Bearing::Itself
            });
        let (is_released, is_lost) = (custody & RELEASED != 0, custody & LOST != 0);
        Ok(match fault {
            _ if !is_given && custody == 0 && fault.follows_failure() => Risk::None,
            _ if !is_given => Risk::Unknown,
            Fault::InvalidDescriptor => {
                let is_absent = self.is_absent();
                if self.may(is_absent)? { Risk::Real } else { Risk::None }
            }
            Fault::ClosedDescriptor if is_released => Risk::Real,
            _ if is_released => Risk::None,
            _ if is_lost => Risk::Unknown,
            Fault::ClosedDescriptor => Risk::None,
            _ => Risk::Real,
        })
    }
}
