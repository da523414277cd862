//! A lazy search that keeps to the report's own value flow, waypoint by waypoint.
//!
//! It follows the paper in taking unknown objects to be distinct, and skipped code to leave other pointers alone.
//! So it may find a trace where other searches lose the pointer, but its silence shows nothing.

use pathfold_exec::Step;
use pathfold_flow::{Point, Variable, Waypoint};
use pathfold_ir::{Id, Op, Operand};
use pathfold_state::cell::{FORKS, WAYPOINT};
use pathfold_state::{Life, State, Value, Word};

use super::{Plan, Route, Tracer, point};
use crate::Fault;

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
        let freed = freed.filter(|_| self.plan.target.fault != Fault::Null).map(|it| self.operand(it));
        if let Some(pointer) = freed {
            self.dereference(pointer)?;
        }
        let arrives = self.is_carried(waypoint);
        execute(self)?;
        let made = op.result().filter(|_| waypoint.carrier.is_some() && waypoint.enters.is_none());
        let made = made.filter(|_| !matches!(op, Op::Call(_))).map(|slot| self.operand(Operand::Slot(slot)));
        if arrives && made.or(freed).is_none_or(|value| self.is_bad(value)) {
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

    pub(super) fn is_bad(&mut self, value: Value) -> bool {
        let (is_null, target) = self.sides_of(value);
        if self.plan.target.fault == Fault::Null {
            return is_null == Word::TRUE;
        }
        target.is_some_and(|it| matches!(self.state.header(it.object).life, Life::Freed(_)))
    }

    /// Whether the function may read the place in which the bad pointer lies, and so may crash before the sink.
    pub(super) fn may_read_carrier(&mut self, callee: pathfold_ir::FunctionId) -> bool {
        let next = self.plan.is_hunt().then(|| self.stage()).and_then(|it| self.plan.waypoints().get(it));
        let reads = &self.plan.facts.effects(callee).reads;
        matches!(next.and_then(|it| it.carrier), Some(Variable::Cell(cell)) if reads.contains(cell.index()))
    }
}
