//! Exploring a small region up to its end, where each path is parked as the changes that it made.
//!
//! A path that does something which can't be made conditional escapes: it goes on as an ordinary path.

use std::collections::BTreeMap;

use pathfold_exec::{Halt, Host, Path, Step};
use pathfold_ir::{NodeId, Storage};
use pathfold_state::cell::{Combined, FORKS, SYMBOLS};
use pathfold_state::{Byte, JournalEntry, Life, Location, Mark, ObjectId, Undo, Value, Word};
use pathfold_wire::{Merge, TreeId};
use rustc_hash::FxHashMap;

use crate::pending::Pending;
use crate::policy::{MOST_ARM_BYTES, MOST_ARM_STEPS, MOST_ARMS};
use crate::search::Search;

pub(crate) struct Region {
    pub(crate) mark: Mark,
    pub(super) end: NodeId,
    pub(super) tree: TreeId,
    pub(super) arms: Vec<Arm>,
    /// Whether every input that entered is in one of the arms.
    pub(super) is_exhaustive: bool,
    /// The size of the scalar that was stored at each place, so that it is combined as a whole.
    pub(crate) stores: FxHashMap<(ObjectId, u64), u8>,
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
    pub(super) journal: Vec<JournalEntry>,
    pub(super) tree: TreeId,
}

impl Search {
    /// Called at a fork with several feasible sides.
    pub(crate) fn open_region(&mut self, path: &Path, mark: Mark, tree: TreeId) {
        let frame = path.state.frame();
        let is_at_terminator =
            path.state.at().instr as usize == frame.body.nodes[path.state.at().node].instrs.len();
        let is_untouched =
            path.state.log().length() == mark.log && path.state.peek(FORKS) == mark.at.get(FORKS);
        let is_wanted = self.merge == Merge::Values
            && self.strategies.iter().all(|it| it.insists_on_combining() != Some(false));
        if !is_wanted
            || path.state.has_threads()
            || self.region.is_some()
            || !is_at_terminator
            || !is_untouched
        {
            return;
        }
        let Some(end) = path.code.regions(frame).end(path.state.at().node) else { return };
        self.region = Some(self.pending.len());
        self.pending.push(Pending::Region(Box::new(Region {
            mark,
            end,
            tree,
            arms: Vec::new(),
            is_exhaustive: path.solver.depth() == mark.constraints as usize,
            stores: FxHashMap::default(),
            symbols: path.state.peek(SYMBOLS),
            last_step: path.ledger.steps + MOST_ARM_STEPS,
        })));
    }

    #[inline]
    pub(crate) fn current_region(&mut self) -> Option<&mut Region> {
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

    /// The path is no longer in a region, and was not parked.
    pub(crate) fn leave_region(&mut self) {
        self.note_narrowed_region();
        self.region = None;
    }

    /// Backtracking has come to a fork inside this region, or inside none.
    pub(crate) fn reenter_region(&mut self, path: &mut Path, region: Option<usize>) {
        self.region = region;
        let last_step = path.ledger.steps + MOST_ARM_STEPS;
        if let Some(region) = self.current_region() {
            region.last_step = last_step;
            let symbols = region.symbols;
            path.state.update(SYMBOLS, |own| own.max(symbols));
        }
    }

    /// Whether the paths that leave the region are of no use.
    pub(crate) fn is_confined(&self) -> bool {
        self.strategies.iter().any(|it| it.insists_on_combining() == Some(true))
    }

    /// Called before each edge.
    #[inline(always)]
    pub(crate) fn park_if_region_ends(&mut self, path: &Path, next: NodeId) -> Step {
        if self.region.is_some() { self.cross_region(path, next) } else { Ok(()) }
    }

    #[inline(never)]
    fn cross_region(&mut self, path: &Path, next: NodeId) -> Step {
        let (depth, steps) = (path.state.at().depth, path.ledger.steps);
        let Some(region) = self.current_region() else { return Ok(()) };
        if steps > region.last_step || region.arms.len() == MOST_ARMS {
            return self.escape();
        }
        if next != region.end || depth != region.mark.at.depth {
            return Ok(());
        }
        let mark = region.mark;
        let Some(mut arm) = arm_since(path, &mark, next) else { return self.escape() };
        arm.tree = self.tell(|it| it.park(path));
        let symbols = path.state.peek(SYMBOLS);
        if let Some(region) = self.current_region() {
            region.arms.push(arm);
            region.symbols = symbols;
        }
        self.region = None;
        Err(Halt::PathEnded)
    }
}

/// Reads the log back to the region's start. Nothing if a lifetime began or ended on the way.
fn arm_since(path: &Path, mark: &Mark, end: NodeId) -> Option<Arm> {
    if path.state.objects_since(mark.objects).any(|(_, object)| object.header.life != Life::Forgotten) {
        return None;
    }
    let (mut slots, mut bytes) = (BTreeMap::new(), BTreeMap::new());
    for undo in path.state.log().since(mark.log) {
        match *undo {
            Undo::Slot(index, _) if outlives_region(path, index as usize, end) => {
                slots.insert(index, path.state.peek_slot(index as usize));
            }
            Undo::Byte(object, offset, _) if object.0 < mark.objects => {
                bytes.insert((object, offset), path.state[object].peek(offset));
            }
            Undo::Header(object, _) if object.0 < mark.objects => return None,
            _ => {}
        }
    }
    let clauses = &path.solver.constraints()[mark.constraints as usize..];
    let condition = path.terms_mut().all(clauses.iter().copied());
    let condition = Word::of(&path.terms(), condition);
    let journal = path.state.journal()[mark.journal as usize..].to_vec();
    (bytes.len() <= MOST_ARM_BYTES).then_some(Arm { condition, slots, bytes, journal, tree: 0 })
}

/// Dead variables are kept too, since people look at them, but they never keep paths apart.
fn outlives_region(path: &Path, index: usize, end: NodeId) -> bool {
    let frame = path.state.frame();
    let is_variable =
        |slot| frame.body.slots[slot].name.is_some() && frame.body.slots[slot].storage == Storage::Value;
    match path.state.combined(Location::Slot(index as u32), &path.program.types) {
        Combined::Conditional => {
            frame.own_slot(index).is_some_and(is_variable) || is_live_at(path, index, end)
        }
        Combined::Apart => true,
        Combined::Dropped => false,
    }
}

pub(super) fn is_live_at(path: &Path, index: usize, node: NodeId) -> bool {
    let frame = path.state.frame();
    frame.own_slot(index).is_none_or(|slot| path.code.liveness(frame).is_live(node, slot))
}
