//! Exploring a small region up to its end, where each path is parked as the changes that it made.
//!
//! A path that does something which can't be made conditional escapes: it goes on as an ordinary path.

use std::collections::BTreeMap;

use pathfold_ir::{NodeId, Storage};
use pathfold_wire::{Merge, TreeId, TreeKind};
use rustc_hash::FxHashMap;

use crate::explore::Pending;
use crate::inputs::Entry;
use crate::machine::{Halt, Machine, Step};
use crate::state::{Life, Mark, ObjectId, Static, Undo};
use crate::value::{Byte, Value, Word};

const MOST_ARMS: usize = 32;
/// For the calls on one side of a fork inside a region.
const MOST_STEPS: u64 = 2_000;
const MOST_CHANGED_BYTES: usize = 512;

pub(crate) struct Region {
    pub(crate) mark: Mark,
    pub(super) end: NodeId,
    pub(super) tree: TreeId,
    pub(super) arms: Vec<Arm>,
    /// Whether every input that entered is in one of the arms.
    pub(super) is_exhaustive: bool,
    /// The size of the scalar that was stored at each place, so that it is combined as a whole.
    pub(super) stores: FxHashMap<(ObjectId, u64), u8>,
    /// Arms number their inputs one after the other.
    pub(super) symbols: u32,
    last_step: u64,
}

/// One path across a region.
pub(super) struct Arm {
    /// Everything that it added to the path condition.
    pub(super) condition: Word,
    pub(super) slots: BTreeMap<u32, Value>,
    pub(super) bytes: BTreeMap<(ObjectId, u64), Byte>,
    pub(super) journal: Vec<Entry>,
    pub(super) tree: TreeId,
}

impl Machine<'_> {
    /// Called at a fork with several feasible sides.
    pub(crate) fn open_region(&mut self, mark: Mark, tree: TreeId) {
        let frame = self.state.frame();
        let is_at_terminator =
            self.state.at.instr as usize == frame.body.nodes[self.state.at.node].instrs.len();
        let is_untouched = self.state.log.length() == mark.log && self.state.at.forks == mark.at.forks;
        if self.settings.merge != Merge::Values || self.region.is_some() || !is_at_terminator || !is_untouched
        {
            return;
        }
        let Some(end) = frame.routine.regions(frame.body).end(self.state.at.node) else { return };
        self.region = Some(self.pending.len());
        self.pending.push(Pending::Region(Box::new(Region {
            mark,
            end,
            tree,
            arms: Vec::new(),
            is_exhaustive: self.solver.depth() == mark.constraints as usize,
            stores: FxHashMap::default(),
            symbols: self.state.at.symbols,
            last_step: self.ledger.steps + MOST_STEPS,
        })));
    }

    #[inline]
    fn current_region(&mut self) -> Option<&mut Region> {
        match self.pending.get_mut(self.region?) {
            Some(Pending::Region(region)) => Some(region),
            _ => None,
        }
    }

    /// Some inputs that entered the region will not reach its end.
    pub(crate) fn note_narrowed_region(&mut self) {
        if let Some(region) = self.current_region() {
            region.is_exhaustive = false;
        }
    }

    #[inline]
    pub(crate) fn note_store_in_region(&mut self, object: ObjectId, offset: u64, size: u8) {
        if let Some(region) = self.current_region() {
            region.stores.insert((object, offset), size);
        }
    }

    /// The path is no longer in a region, and was not parked.
    pub(crate) fn leave_region(&mut self) {
        self.note_narrowed_region();
        self.region = None;
    }

    pub(crate) fn escape_region(&mut self) -> Step {
        self.leave_region();
        // Retracing a combination has no use for the paths that are not part of it.
        if self.is_retracing_region() { Err(Halt::PathEnded) } else { Ok(()) }
    }

    /// Backtracking has come to a fork inside this region, or inside none.
    pub(crate) fn reenter_region(&mut self, region: Option<usize>) {
        self.region = region;
        let last_step = self.ledger.steps + MOST_STEPS;
        if let Some(region) = self.current_region() {
            region.last_step = last_step;
            let symbols = region.symbols;
            self.state.at.symbols = self.state.at.symbols.max(symbols);
        }
    }

    /// Called before each edge inside a region.
    pub(crate) fn park_if_region_ends(&mut self, next: NodeId) -> Step {
        let (depth, steps) = (self.state.at.depth, self.ledger.steps);
        let Some(region) = self.current_region() else { return Ok(()) };
        if steps > region.last_step || region.arms.len() == MOST_ARMS {
            return self.escape_region();
        }
        if next != region.end || depth != region.mark.at.depth {
            return Ok(());
        }
        let mark = region.mark;
        let Some(mut arm) = self.arm_since(&mark, next) else { return self.escape_region() };
        arm.tree = self.record_node(|_| TreeKind::Parked);
        let symbols = self.state.at.symbols;
        if let Some(region) = self.current_region() {
            region.arms.push(arm);
            region.symbols = symbols;
        }
        self.region = None;
        Err(Halt::PathEnded)
    }

    /// Reads the log back to the region's start. Nothing if a lifetime began or ended on the way.
    fn arm_since(&self, mark: &Mark, end: NodeId) -> Option<Arm> {
        if self.state.objects_since(mark.objects).any(|(_, object)| object.header.life != Life::Forgotten) {
            return None;
        }
        let (mut slots, mut bytes) = (BTreeMap::new(), BTreeMap::new());
        for undo in self.state.log.since(mark.log) {
            match *undo {
                Undo::Slot(index, _) if self.outlives_region(index as usize, end) => {
                    slots.insert(index, self.state.peek_slot(index as usize));
                }
                Undo::Byte(object, offset, _) if object.0 < mark.objects => {
                    bytes.insert((object, offset), self.state.objects[object].peek(offset));
                }
                Undo::Header(object, _) if object.0 < mark.objects => return None,
                _ => {}
            }
        }
        let clauses = &self.solver.constraints()[mark.constraints as usize..];
        let condition = self.terms.borrow_mut().all(clauses.iter().copied());
        let condition = Word::of(&self.terms.borrow(), condition);
        let journal = self.state.journal[mark.journal as usize..].to_vec();
        (bytes.len() <= MOST_CHANGED_BYTES).then_some(Arm { condition, slots, bytes, journal, tree: 0 })
    }

    /// Dead variables are kept too, since people look at them, but they never keep paths apart.
    fn outlives_region(&self, index: usize, end: NodeId) -> bool {
        let frame = self.state.frame();
        let is_variable =
            |slot| frame.body.slots[slot].name.is_some() && frame.body.slots[slot].storage == Storage::Value;
        index < Static::COUNT
            || frame.own_slot(index).is_some_and(|slot| is_variable(slot) || self.is_live_at(index, end))
    }

    pub(super) fn is_live_at(&self, index: usize, node: NodeId) -> bool {
        let frame = self.state.frame();
        frame.own_slot(index).is_none_or(|slot| frame.routine.liveness(frame.body).is_live(node, slot))
    }
}
