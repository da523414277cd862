//! What a loop changes, for a proof that guesses its own facts, as that of a comparison does.

use pathfold_exec::{EVERYTHING, Machine, Path, Step};
use pathfold_flow::LoopId;
use pathfold_ir::{NodeId, SlotId, Storage};
use pathfold_state::{Image, Layer, Mark, ObjectId, Value, Word};

use crate::plan::Plan;
use crate::variable::{Home, Number, Sort, Variable};
use crate::writes;

/// It is about one node of the loop, from which an iteration runs to that node again.
#[derive(Clone)]
pub struct Footprint {
    plan: Plan,
    node: NodeId,
}

/// The value of a scalar that the loop changes. That of a pointer is its offset.
#[derive(Clone, Copy)]
pub struct Held {
    pub bits: Word,
    /// Those of them that are uninitialised.
    pub unset: Word,
    pub is_signed: bool,
    pub is_float: bool,
    /// Of a pointer: the size of what it points to.
    pub stride: Option<u64>,
    pub slot: Option<SlotId>,
}

impl Footprint {
    /// The slots that the loop's own nodes assign.
    pub fn new(path: &Path, of: LoopId, node: NodeId) -> Self {
        let (frame, mut plan) = (path.state.frame(), Plan::default());
        let nodes = frame.body.nodes.iter().filter(|it| path.loops().contains(of, it.0));
        let assigned = std::collections::BTreeSet::from_iter(
            nodes.flat_map(|it| &it.1.instrs).filter_map(|it| it.op.result()),
        );
        for id in assigned {
            let (slot, index) = (&frame.body.slots[id], frame.slot(id));
            if !path.code.liveness(frame).is_live(node, id) {
                plan.dead.push(index);
            } else if slot.storage == Storage::Value {
                plan.variables.extend(Variable::typed(path, Home::Slot(index), slot.ty, slot.name.clone()));
            }
        }
        Self { plan, node }
    }

    /// Nothing if the state does not have all that the footprint lists.
    pub fn values(&self, path: &Path) -> Option<Vec<Held>> {
        let mut plan = self.plan.clone();
        let numbers = plan.fit(path);
        let held = |(variable, Number { bits, unset, is_signed }): (&Variable, Number)| Held {
            bits,
            unset,
            is_signed,
            is_float: variable.sort == Sort::Float,
            stride: if let Sort::Pointer(_, stride) = variable.sort { Some(stride) } else { None },
            slot: if let Home::Slot(index) = variable.home {
                path.state.frame().own_slot(index)
            } else {
                None
            },
        };
        plan.rigid.is_empty().then(|| plan.variables.iter().zip(numbers).map(held).collect())
    }

    /// The arrays that it writes, each with whether it may write anywhere in that.
    pub fn arrays(&self) -> impl Iterator<Item = (ObjectId, bool)> {
        self.plan.regions.iter().map(|it| (it.object, it.is_whole()))
    }

    /// Takes in all that has changed since a mark at its node. Gives whether that is more than it had, and nothing
    /// if the state has another shape now.
    pub fn cover(&mut self, path: &Path, mark: &Mark) -> Option<bool> {
        let growth = writes::beyond(path, &self.plan, mark, self.node)?;
        let has_grown = !growth.variables.is_empty() || !growth.regions.is_empty();
        self.plan.grow(growth);
        Some(has_grown)
    }

    /// Gives each scalar a new value, and each array arbitrary contents: those that a symbol stands for, which may be
    /// uninitialised or not.
    pub fn overwrite(&self, machine: &mut Machine, values: &[Held], contents: &[(Word, bool)]) -> Step {
        self.plan.dead.iter().for_each(|&slot| machine.state.set_slot(slot, Value::Unset));
        for (variable, &Held { bits, unset, is_signed, .. }) in self.plan.variables.iter().zip(values) {
            variable.set(machine, Number { bits, unset, is_signed });
        }
        for (region, &(source, may_be_unset)) in self.plan.regions.iter().zip(contents) {
            let (start, hull) = (Word::size(region.range.start), region.range.clone());
            let length = if region.is_whole() { EVERYTHING } else { Word::size(hull.end - hull.start) };
            machine.take_bytes(region.object, &hull);
            if region.is_whole() {
                machine.state.change_header(region.object, |header| header.background.layers = None);
            }
            let image = Image::arbitrary(machine.term(source), may_be_unset);
            machine.add_layers(region.object, [Layer { start, length, from: start, image, hull }])?;
        }
        Ok(())
    }
}
