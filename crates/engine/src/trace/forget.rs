//! Over-approximating what a lazy search does not follow, by forgetting all that it may have changed.

use pathfold_flow::{Effects, FixedBitSet, Object, SetId};
use pathfold_ir::{NodeId, Operand};

use super::Plan;
use super::lazy::Site;
use super::plan::{Extent, Stretch};
use crate::machine::Machine;
use crate::state::{Life, ObjectId, Origin};
use crate::value::{Byte, Value};

const CELLS_PER_WORK: u64 = 64;

impl Machine<'_> {
    /// From now on a pointer that the search does not know may be this one.
    pub(super) fn expose(&mut self, value: Value) {
        let target = self.sides_of(value).1.map(|pointer| pointer.object);
        if let Some(object) =
            target.filter(|it| it.0 >= self.fixed_objects() && self.state.objects.get(*it).is_some())
        {
            self.note_kept(value);
            self.state.change_header(object, |header| header.alias.is_exposed = true);
        }
    }

    /// Makes the state stand for every state that some nodes of the current function can turn it into.
    pub(super) fn forget_effects_of(&mut self, plan: &Plan, extent: Extent) {
        let (frame, stretch) = (*self.state.frame(), self.stretch(plan, extent));
        let next: Vec<NodeId> = match extent {
            Extent::Loop(head) => vec![head],
            _ => frame.body.nodes[self.state.at.node].terminator.successors().collect(),
        };
        let liveness = frame.routine.liveness(frame.body);
        for &slot in
            stretch.read.iter().filter(|&&slot| next.iter().any(|&node| liveness.is_live(node, slot)))
        {
            let value = self.operand(Operand::Slot(slot));
            self.expose(value);
        }
        stretch.assigned.iter().for_each(|&slot| self.assign(slot, Value::Unset));
        self.ledger.extra_work += (stretch.read.len() + stretch.assigned.len()) as u64 / 4;
        self.forget(plan, &stretch.effects);
    }

    pub(super) fn stretch(&self, plan: &Plan, extent: Extent) -> std::rc::Rc<Stretch> {
        let frame = self.state.frame();
        plan.stretches.get((frame.function, extent), || {
            let loops = &frame.routine.loops;
            let nodes = match extent {
                Extent::Node(node) => vec![node],
                Extent::Loop(head) => {
                    let is_inside =
                        |&node: &NodeId| loops.innermost(head).is_some_and(|it| loops.contains(it, node));
                    frame.body.nodes.ids().filter(is_inside).collect()
                }
                Extent::Between(start, end) => {
                    let sides = frame.body.nodes[start].terminator.successors();
                    let mut nodes: Vec<_> =
                        sides.flat_map(|it| plan.facts.following(frame.function, it, end)).collect();
                    nodes.sort_unstable();
                    nodes.dedup();
                    nodes
                }
            };
            Stretch::new(&plan.facts, frame.function, &nodes)
        })
    }

    pub(super) fn forget(&mut self, plan: &Plan, effects: &Effects) {
        let (written, freed) =
            (plan.facts.with_aliases(&effects.writes), plan.facts.with_aliases(&effects.frees));
        let (writes, frees) = (!written.is_clear(), !freed.is_clear());
        for object in self.exposed_objects(plan) {
            if writes {
                self.forget_cells(plan, object, &written);
            }
            if frees {
                self.doubt_life(plan, object, &freed);
            }
        }
    }

    /// The objects that may be the one which an access goes to, under another name.
    fn aliases(&mut self, plan: &Plan, target: Option<ObjectId>) -> Vec<ObjectId> {
        let is_known = target.is_some_and(|target| !self.is_lazy(target));
        if target.is_some_and(|it| it.0 >= self.fixed_objects() && !self.state.header(it).alias.is_exposed) {
            return Vec::new();
        }
        let mut aliases = self.exposed_objects(plan);
        aliases.retain(|&other| Some(other) != target && (!is_known || self.is_lazy(other)));
        aliases
    }

    pub(super) fn forget_aliases(&mut self, plan: &Plan, site: Site, target: Option<ObjectId>) {
        if plan.is_hunt() && target.is_some() {
            return;
        }
        self.aliases(plan, target).into_iter().for_each(|alias| self.forget_footprint(plan, site, alias));
    }

    pub(super) fn forget_footprint(&mut self, plan: &Plan, site: Site, object: ObjectId) {
        if plan.facts.cells(plan.facts.points_to(site.function, site.pointer)).is_empty() {
            return self.forget_contents(plan, object);
        }
        self.forget_cells(
            plan,
            object,
            &plan.bits(plan.facts.footprint(site.function, site.pointer, site.size)),
        );
    }

    pub(super) fn free_lazily(&mut self, plan: &Plan, pointer: Operand) {
        let value = self.operand(pointer);
        let (is_null, target) = self.sides_of(value);
        if is_null == crate::value::Word::TRUE {
            return;
        }
        let (target, cells) = (
            target.map(|it| it.object),
            plan.bits(plan.facts.footprint(self.point().function, pointer, None)),
        );
        self.aliases(plan, target).into_iter().for_each(|alias| self.doubt_life(plan, alias, &cells));
        let is_block =
            |&it: &ObjectId| matches!(self.state.objects[it].origin, Origin::Heap(_) | Origin::Input(_));
        if let Some(block) = target.filter(is_block) {
            self.free(block);
        }
    }

    fn exposed_objects(&mut self, plan: &Plan) -> Vec<ObjectId> {
        self.ledger.extra_work += (self.state.objects.len() as u64 - u64::from(self.fixed_objects())) / 8;
        let own = self.state.objects_since(self.fixed_objects());
        let own = own
            .filter(|(_, it)| it.header.alias.is_exposed && it.header.life == Life::Alive)
            .map(|(id, _)| id);
        own.chain(plan.variables.iter().map(|&global| self.global_pointer(global).object)).collect()
    }

    pub(super) fn set_of(&self, plan: &Plan, object: ObjectId) -> SetId {
        match self.state.objects[object].origin {
            Origin::Global(global) => plan.facts.address(Object::of_global(self.program, global)),
            _ => self.state.objects[object].header.alias.set,
        }
    }

    /// Whether a pointer with this set may lead to one of the cells. Without a set it may lead anywhere.
    pub(super) fn may_meet(&mut self, plan: &Plan, set: SetId, cells: &FixedBitSet) -> bool {
        let extent = plan.facts.extent(set);
        self.ledger.extra_work += plan.facts.cells(extent).len() as u64 / CELLS_PER_WORK;
        set == SetId::default() || plan.facts.meets(extent, cells)
    }

    fn doubt_life(&mut self, plan: &Plan, object: ObjectId, freed: &FixedBitSet) {
        let about = &self.state.objects[object];
        let is_block = matches!(about.origin, Origin::Heap(_) | Origin::Input(_));
        if is_block && !about.header.alias.may_be_freed && self.may_meet(plan, about.header.alias.set, freed)
        {
            self.state.change_header(object, |header| header.alias.may_be_freed = true);
        }
    }

    fn forget_cells(&mut self, plan: &Plan, object: ObjectId, cells: &FixedBitSet) {
        let set = self.set_of(plan, object);
        if self.may_meet(plan, set, cells) {
            let tags = plan.tags.borrow();
            let mut last = None;
            self.forget_bytes(plan, object, |offset| {
                let Some(&tag) = tags.get(&(set, offset)).filter(|_| set != SetId::default()) else {
                    return true;
                };
                let known = last.filter(|&(known, _)| known == tag);
                last.insert(known.unwrap_or_else(|| (tag, plan.facts.meets(tag, cells)))).1
            });
        }
    }

    pub(super) fn forget_contents(&mut self, plan: &Plan, object: ObjectId) {
        self.forget_bytes(plan, object, |_| true);
    }

    fn forget_bytes(&mut self, plan: &Plan, object: ObjectId, mut is_affected: impl FnMut(u64) -> bool) {
        let mut known: Vec<_> =
            self.state.objects[object].written_bytes().filter(|it| it.1 != Byte::Unset).collect();
        if plan.is_hunt() {
            let held = self.held().filter(|it| it.0 == object).map_or(0..0, |it| it.1);
            let is_address = |byte: Byte| self.sides_of(byte.source().0).1.is_some();
            known.retain(|&(offset, byte)| !held.contains(&offset) && !is_address(byte));
        }
        self.ledger.extra_work += 1 + known.len() as u64 / 4;
        for (offset, _) in known.into_iter().filter(|&(offset, _)| is_affected(offset)) {
            self.state.set_byte(object, offset, Byte::Unset);
        }
        if self.state.objects[object].header.background.fill != Byte::Unset {
            self.state.change_header(object, |header| header.background.fill = Byte::Unset);
        }
    }
}
