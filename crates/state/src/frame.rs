//! One activation of a function.

use pathfold_ir::{Body, FunctionId, Id, NodeId, SlotId};

use crate::Mark;
use crate::cell::{CALL, LOOP, LOOP_TEST};

/// It never changes: what does is in its slots. After the body's own come its [cells](crate::cell).
#[derive(Clone, Copy)]
pub struct Frame<'p> {
    pub function: FunctionId,
    pub body: &'p Body,
    pub is_built_in: bool,
    pub base: u32,
    /// From [`Frame::layout`].
    pub layout: [u32; 4],
    /// The state on entry, in which the registers still point to the call. It can be returned to only
    /// when merging at exits.
    pub entry: Mark,
    /// Equal for equal chains of calls, when merging at joins.
    pub context: u32,
}

impl Frame<'_> {
    /// Where the cells of the call, of its loops and of their tests start, and where the frame ends.
    #[inline]
    pub fn layout(base: u32, body: &Body, loops: usize, loop_tests: usize) -> [u32; 4] {
        let call = base as usize + body.slots.len();
        let tests = call + CALL.len() + LOOP.len() * loops;
        [call, call + CALL.len(), tests, tests + LOOP_TEST.len() * loop_tests].map(|slot| slot as u32)
    }

    #[inline]
    pub fn slot(&self, slot: SlotId) -> usize {
        self.base as usize + slot.index()
    }

    /// The body's slot with this index in the state, if there is one.
    pub fn own_slot(&self, index: usize) -> Option<SlotId> {
        index.checked_sub(self.base as usize).filter(|&own| own < self.body.slots.len()).map(SlotId::new)
    }

    /// The node and the instruction of the call, in the frame below.
    pub fn call_site(&self) -> (NodeId, u32) {
        (self.entry.at.node, self.entry.at.instr)
    }
}
