//! Over-approximating what a lazy search does not follow, by forgetting all that it may have changed.

use pathfold_flow::{Effects, FixedBitSet, Object, Places, SetId, may_store_pointer};
use pathfold_ir::{NodeId, Operand, SlotId};
use pathfold_state::{Byte, Life, ObjectId, Origin, Value, Word};

use super::lazy::Reference;
use super::plan::{Nodes, Stretch};
use super::{Tracer, Zeal};

const CELLS_PER_WORK: u64 = 64;

impl Tracer<'_, '_> {
    /// From now on a pointer that the search does not know may be this one.
    pub(super) fn expose(&mut self, value: Value) {
        let target = self.sides_of(value).1.map(|pointer| pointer.object);
        if let Some(object) =
            target.filter(|it| it.0 >= self.fixed_objects() && self.state.objects().get(*it).is_some())
        {
            self.state.note_kept(value);
            self.state.change_header(object, |header| header.alias.is_exposed = true);
        }
    }

    /// Whether the slot may be read in these nodes or after them, before it is assigned.
    pub(super) fn is_live_after(&self, which: Nodes, slot: SlotId) -> bool {
        let (frame, liveness) = (self.state.frame(), self.code.liveness(self.state.frame()));
        match which {
            Nodes::Loop(head) => liveness.is_live(head, slot),
            _ => frame.body.nodes[self.state.at().node]
                .terminator
                .successors()
                .any(|it| liveness.is_live(it, slot)),
        }
    }

    /// Makes the state stand for every state that some nodes of the current function can turn it into, and in which
    /// the slots in `kept` are as they are now.
    pub(super) fn forget_effects_of(&mut self, which: Nodes, kept: &[SlotId]) {
        let stretch = self.stretch(which);
        if self.is_disturbed_by(which, kept) {
            self.lose_sight();
        }
        for &slot in stretch.read.iter().chain(&stretch.assigned) {
            if self.is_live_after(which, slot) {
                let value = self.operand(Operand::Slot(slot));
                self.expose(value);
            }
        }
        for &slot in stretch.assigned.iter().filter(|it| !kept.contains(it)) {
            self.forget_unset(which, slot);
            self.assign(slot, Value::Unknown);
        }
        self.ledger.extra_work += (stretch.read.len() + stretch.assigned.len()) as u64 / 4;
        self.forget(&stretch.effects);
    }

    pub(super) fn stretch(&self, which: Nodes) -> std::rc::Rc<Stretch> {
        let frame = self.state.frame();
        self.plan.stretches.get((frame.function, which), || {
            let loops = self.code.loops(frame);
            let nodes = match which {
                Nodes::Node(node) => vec![node],
                Nodes::Loop(head) => {
                    let is_inside =
                        |&node: &NodeId| loops.innermost(head).is_some_and(|it| loops.contains(it, node));
                    frame.body.nodes.ids().filter(is_inside).collect()
                }
                Nodes::Between(start, end) => {
                    let sides = frame.body.nodes[start].terminator.successors();
                    let mut nodes: Vec<_> =
                        sides.flat_map(|it| self.plan.facts.following(frame.function, it, end)).collect();
                    nodes.sort_unstable();
                    nodes.dedup();
                    nodes
                }
            };
            Stretch::new(&self.plan.facts, frame.function, &nodes)
        })
    }

    pub(super) fn forget(&mut self, effects: &Effects) {
        let (written, freed) =
            (self.plan.facts.with_aliases(&effects.writes), self.plan.facts.with_aliases(&effects.frees));
        let pointers = self.plan.facts.with_aliases(&effects.pointer_writes);
        let typed = &self.plan.facts.typed;
        let (writes, frees) = (!written.is_clear(), !freed.is_clear());
        for object in self.exposed_objects() {
            if writes {
                self.forget_cells(object, &written, &pointers, |it| typed.meets(it, &effects.changes.writes));
            }
            if frees {
                self.doubt_life(object, &freed);
            }
        }
    }

    /// What the library may change in its own memory, such as `errno` and what it has returned before.
    pub(super) fn forget_librarys_own(&mut self) {
        let (plan, typed) = (self.plan, &self.plan.facts.typed);
        let Some(written) = typed.hidden_writes(self.point()) else { return };
        for object in self.exposed_objects() {
            let is_foreign = match self.state[object].origin {
                Origin::Global(global) => self.program.globals[global].initial.is_none(),
                _ => self.is_lazy(object),
            };
            let mut bytes = if is_foreign { self.known_bytes_of(object) } else { Vec::new() };
            bytes.retain(|it| {
                plan.places.borrow().get(&(object, it.0)).is_some_and(|&it| typed.meets(it, written))
            });
            if !bytes.is_empty() {
                self.forget_bytes(object, bytes);
            }
        }
    }

    /// The objects that may be the one which an access goes to, under another name.
    fn aliases(&mut self, target: Option<ObjectId>) -> Vec<ObjectId> {
        let is_known = target.is_some_and(|target| !self.is_lazy(target));
        if target.is_some_and(|it| it.0 >= self.fixed_objects() && !self.state.header(it).alias.is_exposed) {
            return Vec::new();
        }
        let mut aliases = self.exposed_objects();
        aliases.retain(|&other| Some(other) != target && (!is_known || self.is_lazy(other)));
        aliases
    }

    pub(super) fn forget_aliases(&mut self, site: Reference, target: Option<ObjectId>) {
        if self.plan.zeal() == Zeal::Bold && target.is_some() {
            return;
        }
        self.aliases(target).into_iter().for_each(|alias| self.forget_footprint(site, alias, false));
    }

    /// With `is_target`, the access is known to go to this object, whatever its types say.
    pub(super) fn forget_footprint(&mut self, site: Reference, object: ObjectId, is_target: bool) {
        if self.plan.facts.cells(self.plan.facts.points_to(site.function, site.pointer)).is_empty() {
            return self.forget_contents(object);
        }
        let cells = self.plan.bits(self.plan.facts.footprint(site.function, site.pointer, site.size));
        let is_number = self.point().get(self.program).is_some_and(|it| !may_store_pointer(&it.op));
        let none = FixedBitSet::new();
        let typed = &self.plan.facts.typed;
        let written = typed.touched(site.function, site.pointer, site.size);
        let is_blind =
            written == Places::default() || (is_target && (site.size.is_none() || typed.is_raw(written)));
        let overlaps = |it| is_blind || typed.overlap(it, written);
        self.forget_cells(object, &cells, if is_number { &none } else { &cells }, overlaps);
    }

    pub(super) fn free_lazily(&mut self, pointer: Operand) {
        let value = self.operand(pointer);
        let (is_null, target) = self.sides_of(value);
        if is_null == Word::TRUE {
            return;
        }
        let (target, cells) = (
            target.map(|it| it.object),
            self.plan.bits(self.plan.facts.footprint(self.point().function, pointer, None)),
        );
        self.aliases(target).into_iter().for_each(|alias| self.doubt_life(alias, &cells));
        let is_block = |&it: &ObjectId| matches!(self.state[it].origin, Origin::Heap(_) | Origin::Input(_));
        if let Some(block) = target.filter(is_block) {
            self.free(block);
        }
    }

    fn exposed_objects(&mut self) -> Vec<ObjectId> {
        self.ledger.extra_work += (self.state.objects().len() as u64 - u64::from(self.fixed_objects())) / 8;
        let own = self.state.objects_since(self.fixed_objects());
        let own = own
            .filter(|(_, it)| it.header.alias.is_exposed && it.header.life == Life::Alive)
            .map(|(id, _)| id);
        own.chain(self.plan.facts.variables.iter().map(|&global| self.global_pointer(global).object))
            .collect()
    }

    pub(super) fn set_of(&self, object: ObjectId) -> SetId {
        match self.state[object].origin {
            Origin::Global(global) => self.plan.facts.address(Object::of_global(self.program, global)),
            _ => SetId(self.state[object].header.alias.set),
        }
    }

    /// Whether a pointer with this set may lead to one of the cells. Without a set it may lead anywhere.
    pub(super) fn may_meet(&mut self, set: SetId, cells: &FixedBitSet) -> bool {
        let extent = self.plan.facts.extent(set);
        self.ledger.extra_work += self.plan.facts.cells(extent).len() as u64 / CELLS_PER_WORK;
        set == SetId::default() || self.plan.facts.meets(extent, cells)
    }

    fn doubt_life(&mut self, object: ObjectId, freed: &FixedBitSet) {
        let about = &self.state[object];
        let is_block = matches!(about.origin, Origin::Heap(_) | Origin::Input(_));
        let alias = about.header.alias;
        if is_block && (!alias.may_be_freed || self.is_watching()) && self.may_meet(SetId(alias.set), freed) {
            self.let_go_of_object(object);
            self.state.change_header(object, |header| header.alias.may_be_freed = true);
        }
    }

    fn forget_cells(
        &mut self,
        object: ObjectId,
        cells: &FixedBitSet,
        pointers: &FixedBitSet,
        is_written: impl Fn(Places) -> bool,
    ) {
        if self.may_meet(self.set_of(object), cells) {
            let bytes = self.affected_bytes(object, cells, pointers, is_written);
            self.forget_bytes(object, bytes);
        }
    }

    /// Those that a write to the cells may change. A part of a pointer must lie in one of `pointers`.
    pub(super) fn affected_bytes(
        &mut self,
        object: ObjectId,
        cells: &FixedBitSet,
        pointers: &FixedBitSet,
        is_written: impl Fn(Places) -> bool,
    ) -> Vec<(u64, Byte)> {
        let (set, mut known) = (self.set_of(object), self.known_bytes_of(object));
        let (tags, facts) = (self.plan.tags.borrow(), &self.plan.facts);
        let (places, mut last) = (self.plan.places.borrow(), None);
        known.retain(|&(offset, byte)| {
            if places.get(&(object, offset)).is_some_and(|&it| it != Places::default() && !is_written(it)) {
                return false;
            }
            let tag = tags.get(&(set, offset)).map_or(facts.extent(set), |&it| it);
            let question @ (_, is_pointer) = (tag, self.sides_of(byte.source().0).1.is_some());
            let ask =
                || set == SetId::default() || facts.meets(tag, if is_pointer { pointers } else { cells });
            let known = last.filter(|&(known, _)| known == question);
            last.insert(known.unwrap_or_else(|| (question, ask()))).1
        });
        known
    }

    fn known_bytes_of(&mut self, object: ObjectId) -> Vec<(u64, Byte)> {
        let known: Vec<_> = self.state[object].written_bytes().filter(|it| it.1 != Byte::Unknown).collect();
        self.ledger.extra_work += 1 + known.len() as u64 / 4;
        known
    }

    pub(super) fn forget_contents(&mut self, object: ObjectId) {
        let bytes = self.known_bytes_of(object);
        self.forget_bytes(object, bytes);
    }

    fn forget_bytes(&mut self, object: ObjectId, bytes: Vec<(u64, Byte)>) {
        for (offset, byte) in bytes {
            if let (value @ (Value::Pointer(_) | Value::Compound(_)), 0) = byte.source() {
                self.let_go(value);
            }
            self.state.set_byte(object, offset, Byte::Unknown);
        }
        if self.state[object].header.background.fill != Byte::Unknown {
            self.state.change_header(object, |header| header.background.fill = Byte::Unknown);
        }
    }
}
