//! What a loop writes, and so what its summary makes unknown.

use std::ops::Range;

use pathfold_exec::Path;
use pathfold_flow::LoopId;
use pathfold_ir::{SlotId, Storage};
use pathfold_state::{Background, Byte, Layer, ObjectId};

use crate::fact::Fact;
use crate::summary::Moment;
use crate::variable::{Home, Number, Variable};
use crate::writes::is_data;

#[derive(Clone, Default)]
pub(crate) struct Plan {
    pub(crate) variables: Vec<Variable>,
    /// They overlap neither each other nor the variables.
    pub(crate) regions: Vec<Region>,
    /// The slots that an iteration assigns before it reads them.
    pub(crate) dead: Vec<usize>,
    /// What changes, but held something on entry that cannot be made unknown. A region is named by its start.
    pub(crate) rigid: Vec<Home>,
    /// Of a recursion: the first slot of the frame, and that of its result.
    pub(crate) frame: Option<(usize, Option<Home>)>,
}

/// Part of an object that holds only numbers.
#[derive(Clone, PartialEq)]
pub(crate) struct Region {
    pub(crate) object: ObjectId,
    pub(crate) range: Range<u64>,
}

/// What an iteration has written besides.
#[derive(Default)]
pub(crate) struct Growth {
    pub(crate) variables: Vec<Variable>,
    pub(crate) regions: Vec<Region>,
}

impl Plan {
    /// The slots that the loop's own nodes assign. Memory is added as iterations write it.
    pub(crate) fn new(path: &Path, of: Option<LoopId>) -> Self {
        let Some(of) = of else { return Self::of_recursion(path) };
        let (frame, loops, mut plan) = (path.state.frame(), path.loops(), Self::default());
        let mut is_assigned = vec![false; frame.body.slots.len()];
        for (_, node) in frame.body.nodes.iter().filter(|&(id, _)| loops.contains(of, id)) {
            node.instrs
                .iter()
                .filter_map(|it| it.op.result())
                .for_each(|slot| is_assigned[slot.0 as usize] = true);
        }
        for (id, slot) in frame.body.slots.iter().filter(|(id, _)| is_assigned[id.0 as usize]) {
            if !path.code.liveness(frame).is_live(loops.head(of), id) {
                plan.dead.push(frame.slot(id));
            } else if slot.storage == Storage::Value {
                plan.variables.extend(Variable::typed(
                    path,
                    Home::Slot(frame.slot(id)),
                    slot.ty,
                    slot.name.clone(),
                ));
            }
        }
        plan
    }

    /// The parameters and the result.
    fn of_recursion(path: &Path) -> Self {
        let frame = path.state.frame();
        let variable = |&id: &SlotId| {
            let slot = &frame.body.slots[id];
            Variable::typed(path, Home::Slot(frame.slot(id)), slot.ty, slot.name.clone())
        };
        let variables = frame.body.parameters.iter().chain(&frame.body.result).filter_map(variable).collect();
        let result = frame.body.result.map(|it| Home::Slot(frame.slot(it)));
        Self { variables, frame: Some((frame.base as usize, result)), ..Self::default() }
    }

    /// The same for the current activation of a recursion.
    pub(crate) fn for_this_call(&self, path: &Path) -> Self {
        let (mut plan, distance) =
            (self.clone(), self.frame.map_or(0, |(base, _)| path.state.frame().base as usize - base));
        for home in plan
            .variables
            .iter_mut()
            .map(|it| &mut it.home)
            .chain(plan.frame.iter_mut().filter_map(|it| it.1.as_mut()))
        {
            if let Home::Slot(index) = home {
                *index += distance;
            }
        }
        plan
    }

    pub(crate) fn result(&self) -> Option<usize> {
        let home = self.frame?.1?;
        self.variables.iter().position(|it| it.home == home)
    }

    pub(crate) fn is_parameter(&self, variable: usize) -> bool {
        self.frame.is_some()
            && matches!(self.variables[variable].home, Home::Slot(_))
            && Some(variable) != self.result()
    }

    /// A fact about a result holds at returns, one about parameters at calls, and any other at both.
    pub(crate) fn is_due(&self, fact: &Fact, moment: Moment) -> bool {
        let Some(result) = self.frame.map(|_| self.result()) else { return true };
        let (variables, is_return) = (fact.variables(), moment == Moment::Return);
        match variables.iter().any(|&it| Some(it) == result) {
            true => is_return,
            false => !is_return || !variables.iter().any(|&it| self.is_parameter(it)),
        }
    }

    pub(crate) fn grow(&mut self, growth: Growth) {
        for variable in growth.variables {
            let overlaps = |old: &Variable| {
                old.home == variable.home
                    || old.bytes().zip(variable.bytes()).is_some_and(|(a, b)| a.0 == b.0 && meet(&a.1, &b.1))
            };
            self.variables.retain(|old| !overlaps(old));
            self.variables.push(variable);
        }
        let mut pending = std::mem::take(&mut self.regions);
        pending.extend(growth.regions);
        while let Some(Region { object, mut range }) = pending.pop() {
            let variables = self.variables.iter().filter_map(Variable::bytes);
            let parts = variables.chain(self.regions.iter().map(|it| (it.object, it.range.clone())));
            let before = range.clone();
            for (_, part) in parts.filter(|(own, part)| *own == object && meet(part, &before)) {
                range = range.start.min(part.start)..range.end.max(part.end);
            }
            self.variables
                .retain(|it| !it.bytes().is_some_and(|(own, part)| own == object && meet(&part, &before)));
            self.regions.retain(|it| it.object != object || !meet(&it.range, &before));
            if range == before { &mut self.regions } else { &mut pending }.push(Region { object, range });
        }
    }

    /// Leaves out what does not fit the state on entry, and gives the values there.
    pub(crate) fn fit(&mut self, path: &Path) -> Vec<Number> {
        let exists = |object| {
            path.state.objects().get(object).is_some_and(|it| it.is_alive()) && is_data(path, object)
        };
        let fits =
            |it: &Variable| it.bytes().is_none_or(|(object, _)| exists(object)) && it.get(path).is_some();
        self.rigid.extend(self.variables.extract_if(.., |it| !fits(it)).map(|it| it.home));
        let unfit = self.regions.extract_if(.., |it| !exists(it.object) || it.holds_pointer(path));
        self.rigid.extend(unfit.map(|it| Home::Memory(it.object, it.range.start)));
        self.values(path).unwrap_or_default()
    }

    pub(crate) fn values(&self, path: &Path) -> Option<Vec<Number>> {
        self.variables.iter().map(|it| it.get(path)).collect()
    }

    pub(crate) fn has_range(&self, object: ObjectId, range: &Range<u64>) -> bool {
        self.regions
            .iter()
            .any(|it| it.object == object && it.range.start <= range.start && range.end <= it.range.end)
    }

    pub(crate) fn has_byte(&self, object: ObjectId, offset: u64) -> bool {
        let mut variables = self.variables.iter().filter_map(Variable::bytes);
        self.has_range(object, &(offset..offset.saturating_add(1)))
            || variables.any(|it| it.0 == object && it.1.contains(&offset))
    }
}

impl Region {
    pub(crate) fn is_whole(&self) -> bool {
        self.range == Layer::ANYWHERE
    }

    /// A number in its place would stand for no pointer, and would keep no block from leaking.
    pub(crate) fn holds_pointer(&self, path: &Path) -> bool {
        let layers = path.state[self.object].header.background.layers();
        path.pointer_bytes(self.object).iter().any(|(at, _)| self.range.contains(at))
            || layers.iter().any(|layer| meet(&layer.hull, &self.range) && holds_pointer(path, layer))
    }
}

fn holds_pointer(path: &Path, layer: &Layer) -> bool {
    let background @ Background { fill, .. } = &layer.image.background;
    let is_pointer = |byte: Byte| path.byte_as_number(byte).is_none();
    layer.image.bytes.iter().map(|it| it.1).chain([*fill]).any(is_pointer)
        || background.layers().iter().any(|inner| holds_pointer(path, inner))
}

pub(crate) fn meet(one: &Range<u64>, other: &Range<u64>) -> bool {
    one.start < other.end && other.start < one.end
}
