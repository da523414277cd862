//! What each function may write, read and free, with all that it calls.

use fixedbitset::FixedBitSet;
use pathfold_ir::{FunctionId, Id, NodeId, Op};

use super::Facts;
use crate::pointers::cells::Object;
use crate::pointers::library::may_store_pointer;
use crate::pointers::{Changes, Point, body};

/// The cells that some code may write (mod), read (ref) and free, by their indices.
#[derive(Clone, Default, PartialEq)]
pub struct Effects {
    pub writes: FixedBitSet,
    /// Those of the writes that may change a pointer.
    pub pointer_writes: FixedBitSet,
    pub reads: FixedBitSet,
    pub frees: FixedBitSet,
    /// The same by types.
    pub changes: Changes,
}

/// Those of some instructions themselves, and what they call.
struct OwnEffects {
    effects: Effects,
    callees: FixedBitSet,
    is_opaque: bool,
}

impl Effects {
    fn include(&mut self, other: &Self) {
        self.writes.union_with(&other.writes);
        self.pointer_writes.union_with(&other.pointer_writes);
        self.reads.union_with(&other.reads);
        self.frees.union_with(&other.frees);
        self.changes.include(&other.changes);
    }
}

impl Facts {
    pub(super) fn collect_effects(&mut self) {
        let program = self.program.clone();
        for (id, cell) in self.cells.all.iter().filter(|(_, cell)| self.escaped.contains(&cell.object)) {
            self.escaped_cells.grow_and_insert(id.index());
            self.opaque.writes.grow_and_insert(id.index());
            self.opaque.pointer_writes.grow_and_insert(id.index());
            if cell.array > 0
                || cell.object.ty(&program).is_none()
                || !cell.object.may_hold_pointers(&program)
            {
                self.escaped_text.grow_and_insert(id.index());
            }
            if cell.object.may_be_block() {
                self.opaque.frees.grow_and_insert(id.index());
            }
        }
        let mut order: Vec<_> = program.functions.ids().filter(|&it| self.externals[it].is_none()).collect();
        order.sort_by_key(|&it| self.reaches[it].count_ones(..));
        let own = |&it: &FunctionId| self.own_effects(it, body(&program, it).nodes.ids());
        let own: Vec<_> = order.iter().map(own).collect();
        let mut has_changed = true;
        while std::mem::take(&mut has_changed) {
            for (&function, own) in order.iter().zip(&own) {
                let mut effects = self.with_calls(own);
                self.total.include(&effects);
                self.hide_locals(function, &mut effects);
                has_changed |= effects != self.effects[function];
                if self.is_called_from_outside(function) && program.functions[function].name != "main" {
                    self.opaque.include(&effects);
                }
                self.effects[function] = effects;
            }
        }
        if self.is_library {
            self.total.include(&self.opaque);
        }
        self.total.writes = self.with_aliases(&self.total.writes);
        self.total.frees = self.with_aliases(&self.total.frees);
    }

    fn hide_locals(&self, function: FunctionId, effects: &mut Effects) {
        if self.reaches(function, function) || self.is_called_from_outside(function) {
            return;
        }
        let slots = body(&self.program, function).slots.ids();
        for cell in slots.flat_map(|slot| self.cells.of(Object::Local(function, slot))) {
            for set in [&mut effects.writes, &mut effects.pointer_writes, &mut effects.reads]
                .into_iter()
                .filter(|it| it.contains(cell.index()))
            {
                set.remove(cell.index());
            }
        }
    }

    /// What these nodes may do, with all that they call.
    pub fn effects_of(&self, function: FunctionId, nodes: &[NodeId]) -> Effects {
        let mut effects = self.with_calls(&self.own_effects(function, nodes.iter().copied()));
        for (point, op) in nodes.iter().flat_map(|&node| Point::in_node(&self.program, function, node)) {
            self.add_changes(point, op, &mut effects.changes);
        }
        effects
    }

    fn with_calls(&self, own: &OwnEffects) -> Effects {
        let mut effects = own.effects.clone();
        let called = own.callees.ones().map(|it| &self.effects[FunctionId::new(it)]);
        called.chain(own.is_opaque.then_some(&self.opaque)).for_each(|it| effects.include(it));
        effects
    }

    fn own_effects(&self, function: FunctionId, nodes: impl Iterator<Item = NodeId>) -> OwnEffects {
        let empty = FixedBitSet::with_capacity(self.cells.all.len());
        let mut effects = Effects {
            writes: empty.clone(),
            pointer_writes: empty.clone(),
            reads: empty.clone(),
            frees: empty,
            changes: Changes::default(),
        };
        let (mut callees, mut is_opaque) = (FixedBitSet::new(), false);
        let indices = |set| self.cells(set).iter().map(|cell| cell.index());
        for (point, op) in nodes.flat_map(|node| Point::in_node(&self.program, function, node)) {
            for access in self.accesses(point, op) {
                let touched = if access.writes { &mut effects.writes } else { &mut effects.reads };
                let cells = self.footprint(function, access.pointer, access.size);
                touched.extend(indices(cells));
                if access.writes && may_store_pointer(op) {
                    effects.pointer_writes.extend(indices(cells));
                }
            }
            if let Some(freed) = self.freed_at(point) {
                let cells = self.cells(self.footprint(function, freed, None)).iter();
                let blocks = cells.filter(|&&it| self.object(it).may_be_block());
                effects.frees.extend(blocks.map(|cell| cell.index()));
            }
            if let Op::Call(_) = op {
                callees.extend(self.callees(point).iter().map(|it| it.index()));
            }
            is_opaque |= self.is_opaque(point, op);
        }
        OwnEffects { effects, callees, is_opaque }
    }
}
