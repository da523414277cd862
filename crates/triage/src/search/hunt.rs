//! A lazy search that keeps to the report's own value flow, waypoint by waypoint.
//!
//! It follows the paper in taking unknown objects to be distinct, and skipped code to leave pointers alone.
//! So it may find a trace where other searches lose the pointer, but its silence shows nothing.

use std::ops::Range;

use pathfold_exec::Step;
use pathfold_flow::{Point, Variable, Waypoint};
use pathfold_ir::{Op, Operand, Role};
use pathfold_state::cell::{FORKS, HELD, HELD_SIZE, WAYPOINT};
use pathfold_state::{Life, ObjectId, Pointer, State, Value, Word};
use pathfold_wire::Kind;

use super::{Plan, Route, Tracer, point};

/// After the first attempt, one fork in this many does not take the closest side first.
const FORKS_PER_PERTURBATION: u64 = 4;

impl Plan {
    /// How far a node of the current function is from the next waypoint, or in a detour from the return.
    pub(super) fn distance_on_hunt(&self, state: &mut State, node: pathfold_ir::NodeId) -> Option<u32> {
        let (stage, function) = (state.get(WAYPOINT) as usize, state.frame().function);
        let next = self.waypoints().get(stage).filter(|next| next.depth <= state.at().depth)?;
        let stage = (next.depth == state.at().depth).then_some(stage);
        self.distances_on_hunt(stage, function).from(node)
    }

    /// Attempts differ in the order of a few sides, so that one bad early choice does not sink them all. The dice
    /// are thrown in 64 bits on every machine, which a `Hasher` does not promise.
    pub(super) fn is_perturbed(&self, state: &State) -> bool {
        const ODD: u64 = 0xf135_7aea_2e62_a9c5;
        let Route::Hunt { attempt: attempt @ 1.. } = self.route else { return false };
        let mix = |words: &[u64]| {
            words.iter().fold(0u64, |sum, &it| sum.wrapping_add(it).wrapping_mul(ODD)).rotate_left(26)
        };
        let Point { function, node, instr } = point(state);
        let dice = mix(&[attempt, function.0, node.0, instr, state.peek(FORKS)].map(u64::from));
        mix(&[dice]).is_multiple_of(FORKS_PER_PERTURBATION)
    }
}

impl Tracer<'_, '_> {
    /// The index of the next waypoint.
    fn stage(&mut self) -> usize {
        self.state.get(WAYPOINT) as usize
    }

    /// The next waypoint, if a hunt has come to it.
    pub(super) fn waypoint_here(&mut self) -> Option<Waypoint> {
        let next = *self.plan.waypoints().get(self.plan.is_hunt().then(|| self.stage())?)?;
        (next.point == self.point() && next.depth == self.state.at().depth).then_some(next)
    }

    pub(super) fn is_at_last_waypoint(&mut self) -> bool {
        self.stage() + 1 >= self.plan.waypoints().len()
    }

    /// Runs a waypoint's instruction, and counts it as passed if it has handed the bad pointer on.
    pub(super) fn pass_waypoint(
        &mut self,
        waypoint: Waypoint,
        op: &Op,
        execute: impl FnOnce(&mut Self) -> Step,
    ) -> Step {
        let freed = self.plan.facts.freed_at(waypoint.point).filter(|_| waypoint.is_source);
        let freed =
            freed.filter(|_| self.plan.target.kind != Kind::NullDereference).map(|it| self.operand(it));
        if let Some(pointer) = freed {
            self.dereference(pointer)?;
        }
        let arrives = self.is_carried(waypoint);
        let held = self.place_after(waypoint, op)?;
        execute(self)?;
        let made = op.result().filter(|_| waypoint.carrier.is_some() && waypoint.enters.is_none());
        let made = made.filter(|_| !matches!(op, Op::Call(_))).map(|slot| self.operand(Operand::Slot(slot)));
        if arrives && made.or(freed).is_none_or(|value| self.is_bad(value)) {
            if let Some((pointer, size)) = held {
                self.state.set(HELD, pointer.into());
                self.state.set(HELD_SIZE, size);
            }
            self.advance_stage();
        }
        Ok(())
    }

    pub(super) fn pass_terminator(&mut self) -> Step {
        match self.waypoint_here() {
            Some(waypoint) if self.is_carried(waypoint) => self.advance_stage(),
            Some(_) => return self.drop_path("the reported pointer is not returned".to_owned()),
            None => {}
        }
        Ok(())
    }

    /// The sink stays the last waypoint, however often it is passed.
    fn advance_stage(&mut self) {
        let next = (self.stage() + 1).min(self.plan.waypoints().len() - 1) as u32;
        self.state.set(WAYPOINT, next);
    }

    fn is_carried(&mut self, waypoint: Waypoint) -> bool {
        let Some(Variable::Slot(slot)) = waypoint.carrier else { return true };
        let value = self.operand(Operand::Slot(slot));
        self.is_bad(value)
    }

    fn is_bad(&mut self, value: Value) -> bool {
        let (is_null, target) = self.sides_of(value);
        if self.plan.target.kind == Kind::NullDereference {
            return is_null == Word::TRUE;
        }
        target.is_some_and(|it| matches!(self.state.header(it.object).life, Life::Freed(_)))
    }

    /// Where the instruction puts the bad pointer in memory, and within how many bytes.
    fn place_after(&mut self, waypoint: Waypoint, op: &Op) -> Step<Option<(Pointer, u64)>> {
        let copies = || self.plan.facts.externals_at(waypoint.point).any(|it| it.role == Role::Copy);
        let (target, source, size) = match *op {
            Op::Store { address, .. } => (address, None, 8),
            Op::ZeroBytes { target, size } => (target, None, size),
            Op::CopyBytes { target, source, .. } => (target, Some(source), 0),
            Op::Call(ref call) if copies() && call.arguments.len() > 1 => {
                (call.arguments[0].value, Some(call.arguments[1].value), 0)
            }
            _ => return Ok(None),
        };
        let target = self.operand(target);
        let Some(source) = source else { return Ok(self.sides_of(target).1.map(|it| (it, size))) };
        let source = self.operand(source);
        let moved = self.sides_of(source).1.zip(self.held()).and_then(|(source, (object, bytes))| {
            let distance = bytes.start.checked_sub(self.offset_of(source).known()?)?;
            let place = self.sides_of(self.shifted(target, Word::size(distance))).1?;
            (source.object == object).then_some((place, bytes.end - bytes.start))
        });
        Ok(moved)
    }

    /// The bytes that a hunt has last seen the bad pointer put in.
    pub(super) fn held(&mut self) -> Option<(ObjectId, Range<u64>)> {
        let (Value::Pointer(place), size) = (self.state.get(HELD), self.state.get(HELD_SIZE)) else {
            return None;
        };
        let start = self.offset_of(place).known()?;
        Some((place.object, start..start.saturating_add(size)))
    }
}
