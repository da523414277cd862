//! One activation of a function.

use pathfold_flow::LoopId;
use pathfold_ir::{Body, FunctionId, Id, NodeId, SlotId};

use super::Mark;
use crate::code::Routine;

/// It never changes: what does is in its slots. After the body's own come the engine's counters.
#[derive(Clone, Copy)]
pub(crate) struct Frame<'p> {
    pub(crate) function: FunctionId,
    pub(crate) body: &'p Body,
    pub(crate) routine: &'p Routine,
    pub(crate) base: u32,
    /// The state on entry, in which the registers still point to the call. It can be returned to only
    /// when merging at exits.
    pub(crate) entry: Mark,
    /// Equal for equal chains of calls, when merging at joins.
    pub(crate) context: u32,
}

const COUNTERS_PER_LOOP: usize = 3;

impl Frame<'_> {
    #[inline]
    pub(crate) fn slot(&self, slot: SlotId) -> usize {
        self.base as usize + slot.index()
    }

    /// The body's slot with this index in the state, if there is one.
    pub(crate) fn own_slot(&self, index: usize) -> Option<SlotId> {
        index.checked_sub(self.base as usize).filter(|&own| own < self.body.slots.len()).map(SlotId::new)
    }

    /// The node and the instruction of the call, in the frame below.
    pub(crate) fn call_site(&self) -> (NodeId, u32) {
        (self.entry.at.node, self.entry.at.instr)
    }

    /// Points to the newest of the frame's objects, each of which names the one before it.
    #[inline]
    pub(crate) fn newest_object(&self) -> usize {
        self.base as usize + self.body.slots.len()
    }

    /// How many activations of this function below this one have forked.
    pub(crate) fn forking_level(&self) -> usize {
        self.newest_object() + 1
    }

    /// How many iterations have counted towards the loop bound.
    #[inline]
    pub(crate) fn forking_iterations(&self, of: LoopId) -> usize {
        self.forking_level() + 1 + COUNTERS_PER_LOOP * of.index()
    }

    /// The path's forks when the iteration began.
    #[inline]
    pub(crate) fn forks_before_iteration(&self, of: LoopId) -> usize {
        self.forking_iterations(of) + 1
    }

    /// Whether the iteration has brought a concrete counter closer to its end.
    #[inline]
    pub(crate) fn iteration_counted(&self, of: LoopId) -> usize {
        self.forking_iterations(of) + 2
    }

    /// The least distance so far between the operands of a loop's test.
    #[inline]
    pub(crate) fn distance(&self, test: usize) -> usize {
        self.forking_iterations(LoopId::new(self.routine.loops.count())) + test
    }

    pub(crate) fn end(&self) -> usize {
        self.distance(self.routine.loops.test_count())
    }
}
