//! The loop bound. It counts the iterations that fork, unless the loop counts between concrete values.

use pathfold_flow::LoopId;
use pathfold_ir::{Condition, NodeId, Operand};
use pathfold_wire::CutReason;

use crate::machine::{Machine, Step};
use crate::value::Value;

impl Machine<'_> {
    /// Follows an edge that enters a loop or starts its next iteration.
    pub(super) fn cross_loop_boundary(&mut self, from: NodeId, to: NodeId) -> Step {
        let loops = &self.state.frame().routine.loops;
        for around in loops.around(to) {
            if loops.contains(around, from) {
                return if loops.head(around) == to { self.next_iteration(around) } else { Ok(()) };
            }
            self.enter_loop(around);
        }
        Ok(())
    }

    pub(crate) fn enter_loop(&mut self, entered: LoopId) {
        let frame = *self.state.frame();
        self.state.at.last_iteration_forked = false;
        self.state.set_slot(frame.forking_iterations(entered), Value::Known(0));
        self.begin_iteration(entered);
        for test in frame.routine.loops.tests(entered) {
            self.state.set_slot(frame.distance(test), Value::Unset);
        }
    }

    #[inline]
    fn next_iteration(&mut self, of: LoopId) -> Step {
        self.state.at.last_iteration_forked = self.has_forked_in(of);
        let frame = self.state.frame();
        let counter = frame.forking_iterations(of);
        if self.state.at.last_iteration_forked && self.counter(frame.iteration_counted(of)) == 0 {
            let (count, bound) = (self.counter(counter) + 1, self.options().loop_bound);
            if count > bound.into() {
                // The cut is part of this path's future, and it depends on the count.
                self.state.slot(counter);
                return self
                    .cut(CutReason::LoopBound, format!("the loop forks in more than {bound} iterations"));
            }
            self.state.bump_slot(counter, Value::Known(count));
        }
        self.begin_iteration(of);
        Ok(())
    }

    #[inline]
    pub(crate) fn begin_iteration(&mut self, of: LoopId) {
        let frame = self.state.frame();
        let (forks, counted) = (frame.forks_before_iteration(of), frame.iteration_counted(of));
        self.state.set_slot(forks, Value::Known(self.state.at.forks.into()));
        self.state.set_slot(counted, Value::Known(0));
    }

    /// Whether the path has forked in the loop's current iteration.
    #[inline]
    pub(crate) fn has_forked_in(&self, of: LoopId) -> bool {
        self.counter(self.state.frame().forks_before_iteration(of)) != u64::from(self.state.at.forks)
    }

    /// An iteration is spared if a test that can end the loop finds concrete operands closer than ever.
    #[inline(always)]
    pub(super) fn watch_loop_test(&mut self, distance: impl FnOnce(&Self) -> Option<u64>) {
        let frame = self.state.frame();
        let Some((test, of)) = frame.routine.loops.test(self.state.at.node) else { return };
        let (closest, counted) = (frame.distance(test), frame.iteration_counted(of));
        if let Some(distance) = distance(self)
            && !matches!(self.state.peek_slot(closest), Value::Known(closest) if closest <= distance)
        {
            self.state.set_slot(closest, Value::Known(distance));
            self.state.set_slot(counted, Value::Known(1));
        }
    }

    pub(super) fn pointer_distance(&self, condition: &Condition) -> Option<u64> {
        let peek = |operand| match operand {
            Operand::Slot(slot) => self.state.peek_slot(self.state.frame().slot(slot)),
            Operand::Global(global) => self.global_pointer(global).into(),
            Operand::Constant(_) | Operand::Function(_) => Value::Unset,
        };
        match (peek(condition.left), peek(condition.right)) {
            (Value::Pointer(a), Value::Pointer(b)) if a.object == b.object => {
                Some(a.offset.as_small()?.abs_diff(b.offset.as_small()?))
            }
            _ => None,
        }
    }

    #[inline]
    pub(super) fn counter(&self, slot: usize) -> u64 {
        match self.state.peek_slot(slot) {
            Value::Known(count) => count,
            _ => 0,
        }
    }
}
