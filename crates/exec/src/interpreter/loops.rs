//! The loop bound. It counts the iterations that fork, unless the loop counts between concrete values.

use pathfold_flow::{LoopId, Loops};
use pathfold_ir::{Condition, Id, NodeId, Operand, Span};
use pathfold_state::cell::{
    FORKING_ITERATIONS, FORKS, FORKS_BEFORE_ITERATION, HAS_COUNTED_DOWN, HAS_GONE_ROUND, HAS_LOOKED_AT_FORK,
    IDLE_ITERATIONS, LAST_ITERATION_FORKED, LATEST_VISIT, LEAST_DISTANCE, ROUNDS, SPARED_FORKS,
};
use pathfold_state::{Registers, Value};
use pathfold_wire::Size;

use crate::{Machine, Path, Step};

impl Machine<'_, '_> {
    /// Follows an edge that enters a loop or starts its next iteration.
    #[inline(never)]
    pub(super) fn cross_loop_boundary(&mut self, loops: &Loops, from: NodeId, to: NodeId) -> Step {
        for around in loops.around(to) {
            if loops.contains(around, from) {
                return if loops.head(around) == to { self.next_iteration(around) } else { Ok(()) };
            }
            self.enter_loop(around);
        }
        Ok(())
    }

    /// Follows the edge, and gives true, if it ends an iteration that has only counted.
    #[inline(always)]
    pub(super) fn count_on(&mut self, loops: &Loops, from: NodeId, to: NodeId) -> bool {
        let Some(of) = loops.innermost(from).filter(|&of| loops.head(of) == to) else { return false };
        let has_counted_down = HAS_COUNTED_DOWN.of(of.index());
        if self.has_forked_in(of) || !self.state.peek(has_counted_down) {
            return false;
        }
        self.note_round(of, true);
        self.state.set(LAST_ITERATION_FORKED, false);
        self.state.set(has_counted_down, false);
        true
    }

    pub fn enter_loop(&mut self, entered: LoopId) {
        self.state.set(FORKING_ITERATIONS.of(entered.index()), 0);
        self.state.set(IDLE_ITERATIONS.of(entered.index()), 0);
        self.state.set(HAS_LOOKED_AT_FORK.of(entered.index()), false);
        self.note_round(entered, false);
        if self.settings.is_proof {
            self.state.set(LATEST_VISIT.of(entered.index()), None);
        }
        self.begin_iteration(entered, false);
        for test in self.loops().tests(entered) {
            self.state.set(LEAST_DISTANCE.of(test), None);
        }
    }

    #[inline]
    fn next_iteration(&mut self, of: LoopId) -> Step {
        let (has_forked, has_counted_down) = (self.has_forked_in(of), HAS_COUNTED_DOWN.of(of.index()));
        self.note_round(of, true);
        if has_forked {
            return self.after_forking_iteration(of);
        }
        self.state.set(LAST_ITERATION_FORKED, false);
        if self.state.peek(has_counted_down) {
            self.state.set(has_counted_down, false);
        } else {
            self.plan_look(of, false);
        }
        Ok(())
    }

    #[inline(never)]
    fn after_forking_iteration(&mut self, of: LoopId) -> Step {
        let counter = FORKING_ITERATIONS.of(of.index());
        self.plan_look(of, true);
        if self.settings.bounds.stage.is_none() && self.state.peek(HAS_COUNTED_DOWN.of(of.index())) {
            self.ledger.has_rounds = true;
            self.state.update(ROUNDS, |rounds| rounds.saturating_add(1));
        } else {
            let count = self.state.peek(counter) + 1;
            let size =
                if self.state.at().depth < self.entry_depth() { Size::Calls } else { Size::Iterations };
            self.count_round(size, count).inspect_err(|_| self.state.depend_on(counter))?;
            self.state.update(counter, |_| count);
            self.note_few_inputs(count);
        }
        self.begin_iteration(of, true);
        Ok(())
    }

    #[inline(always)]
    fn note_round(&mut self, of: LoopId, has_gone_round: bool) {
        if !self.state.frame().body.invariants.is_empty() {
            self.state.set(HAS_GONE_ROUND.of(of.index()), has_gone_round);
        }
    }

    #[inline(always)]
    pub fn begin_iteration(&mut self, of: LoopId, last_has_forked: bool) {
        let forks = counted_forks(self.state.at());
        self.state.set(LAST_ITERATION_FORKED, last_has_forked);
        self.state.set(FORKS_BEFORE_ITERATION.of(of.index()), forks);
        self.state.set(HAS_COUNTED_DOWN.of(of.index()), false);
    }

    /// An iteration is spared if a test that can end the loop finds concrete operands closer than ever.
    #[inline(always)]
    pub(super) fn watch_loop_test(
        &mut self,
        test: Option<(usize, LoopId)>,
        distance: impl FnOnce(&Self) -> Option<u64>,
    ) {
        let Some((test, of)) = test else { return };
        if let Some(distance) = distance(self)
            && self.state.peek(LEAST_DISTANCE.of(test)).is_none_or(|least| distance < least)
        {
            self.state.set(LEAST_DISTANCE.of(test), Some(distance));
            self.state.set(HAS_COUNTED_DOWN.of(of.index()), true);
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
}

impl Path<'_> {
    /// Where a finding says that a loop of the current function never ends: at its keyword or its label.
    pub fn loop_span(&self, of: LoopId) -> Span {
        let frame = self.state.frame();
        if frame.is_built_in { self.span() } else { frame.body.nodes[self.loops().head(of)].span }
    }

    /// Whether the path has forked in the loop's current iteration.
    #[inline]
    pub fn has_forked_in(&self, of: LoopId) -> bool {
        self.state.peek(FORKS_BEFORE_ITERATION.of(of.index())) != counted_forks(self.state.at())
    }
}

#[inline(always)]
pub(super) fn counted_forks(at: Registers) -> u32 {
    at.get(FORKS) - at.get(SPARED_FORKS)
}
