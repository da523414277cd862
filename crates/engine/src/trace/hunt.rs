//! A lazy search that keeps to the report's own value flow, waypoint by waypoint.
//!
//! It follows the paper in taking unknown objects to be distinct, and skipped code to leave pointers alone.
//! So it may find a trace where other searches lose the pointer, but its silence shows nothing.

use std::hash::BuildHasher;
use std::ops::Range;

use pathfold_flow::{Role, Variable, Waypoint};
use pathfold_ir::{Op, Operand};
use pathfold_wire::Kind;
use rustc_hash::FxBuildHasher;

use super::{Plan, Route};
use crate::machine::{Machine, Step};
use crate::state::{Life, ObjectId, Static};
use crate::value::{Pointer, Value, Word};

/// After the first attempt, one fork in this many does not take the closest side first.
const FORKS_PER_WHIM: u64 = 4;

impl Machine<'_> {
    /// The index of the next waypoint.
    fn stage(&mut self) -> usize {
        let Value::Known(stage) = self.state.slot(Static::Waypoint as usize) else { return 0 };
        stage as usize
    }

    /// The next waypoint, if a hunt has come to it.
    pub(super) fn waypoint_here(&mut self, plan: &Plan) -> Option<Waypoint> {
        let next = *plan.waypoints().get(plan.is_hunt().then(|| self.stage())?)?;
        (next.point == self.point() && next.depth == self.state.at.depth).then_some(next)
    }

    pub(super) fn is_at_last_waypoint(&mut self, plan: &Plan) -> bool {
        self.stage() + 1 >= plan.waypoints().len()
    }

    /// How far a node of the current function is from the next waypoint, or in a detour from the return.
    pub(super) fn distance_on_hunt(&mut self, plan: &Plan, node: pathfold_ir::NodeId) -> Option<u32> {
        let (stage, function) = (self.stage(), self.state.frame().function);
        let next = plan.waypoints().get(stage).filter(|next| next.depth <= self.state.at.depth)?;
        let stage = (next.depth == self.state.at.depth).then_some(stage);
        plan.distances_on_hunt(stage, function).from(node)
    }

    /// Attempts differ in the order of a few sides, so that one bad early choice does not sink them all.
    pub(super) fn has_whim(&self, plan: &Plan) -> bool {
        let Route::Hunt { attempt: attempt @ 1.. } = plan.route else { return false };
        let dice = FxBuildHasher.hash_one((attempt, self.point(), self.state.at.forks));
        FxBuildHasher.hash_one(dice).is_multiple_of(FORKS_PER_WHIM)
    }

    /// Runs a waypoint's instruction, and counts it as passed if it has handed the bad pointer on.
    pub(super) fn pass_waypoint(
        &mut self,
        plan: &Plan,
        waypoint: Waypoint,
        op: &Op,
        execute: impl FnOnce(&mut Self) -> Step,
    ) -> Step {
        let freed = plan.facts.freed_at(waypoint.point).filter(|_| waypoint.is_source);
        let freed = freed.filter(|_| plan.target.kind != Kind::NullDereference).map(|it| self.operand(it));
        if let Some(pointer) = freed {
            self.dereference(pointer)?;
        }
        let arrives = self.is_carried(plan, waypoint);
        let held = self.place_after(plan, waypoint, op)?;
        execute(self)?;
        let made = op.result().filter(|_| waypoint.carrier.is_some() && waypoint.enters.is_none());
        let made = made.filter(|_| !matches!(op, Op::Call(_))).map(|slot| self.operand(Operand::Slot(slot)));
        if arrives && made.or(freed).is_none_or(|value| self.is_bad(plan, value)) {
            if let Some((pointer, size)) = held {
                self.state.set_slot(Static::Held as usize, pointer.into());
                self.state.set_slot(Static::HeldSize as usize, Value::Known(size));
            }
            self.advance_stage(plan);
        }
        Ok(())
    }

    pub(super) fn pass_terminator(&mut self, plan: &Plan) -> Step {
        match self.waypoint_here(plan) {
            Some(waypoint) if self.is_carried(plan, waypoint) => self.advance_stage(plan),
            Some(_) => return self.drop_path("the reported pointer is not returned".to_owned()),
            None => {}
        }
        Ok(())
    }

    /// The sink stays the last waypoint, however often it is passed.
    fn advance_stage(&mut self, plan: &Plan) {
        let next = (self.stage() + 1).min(plan.waypoints().len() - 1) as u64;
        self.state.set_slot(Static::Waypoint as usize, Value::Known(next));
    }

    fn is_carried(&mut self, plan: &Plan, waypoint: Waypoint) -> bool {
        let Some(Variable::Slot(slot)) = waypoint.carrier else { return true };
        let value = self.operand(Operand::Slot(slot));
        self.is_bad(plan, value)
    }

    fn is_bad(&mut self, plan: &Plan, value: Value) -> bool {
        let (is_null, target) = self.sides_of(value);
        if plan.target.kind == Kind::NullDereference {
            return is_null == Word::TRUE;
        }
        target.is_some_and(|it| matches!(self.state.header(it.object).life, Life::Freed(_)))
    }

    /// Where the instruction puts the bad pointer in memory, and within how many bytes.
    fn place_after(&mut self, plan: &Plan, waypoint: Waypoint, op: &Op) -> Step<Option<(Pointer, u64)>> {
        let copies = || plan.facts.externals_at(waypoint.point).any(|it| it.role == Role::Copy);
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
        let [place, size] = [Static::Held, Static::HeldSize].map(|it| self.state.slot(it as usize));
        let (Value::Pointer(place), Value::Known(size)) = (place, size) else { return None };
        let start = self.offset_of(place).known()?;
        Some((place.object, start..start.saturating_add(size)))
    }
}
