//! Combining the paths across a region into one, whose differing values become `c ? a : b`.

use std::collections::BTreeSet;

use pathfold_flow::Holder;
use pathfold_ir::Scalar;

use super::region::{Arm, Region};
use crate::explore::Pending;
use crate::inputs::Entry;
use crate::machine::Machine;
use crate::state::{Location, ObjectId, Origin};
use crate::value::{Byte, Value, Word};

/// The arms of a finished region, in groups that each go on as one path.
pub(crate) struct Groups {
    pub(crate) region: Region,
    groups: Vec<Vec<Arm>>,
    next: usize,
}

/// A scalar that some arm has changed.
#[derive(Clone, Copy)]
enum Change {
    Slot(u32),
    Memory(ObjectId, u64, u8),
}

impl Machine<'_> {
    /// The state is that at the region's start. Gives whether a path goes on.
    pub(crate) fn group_arms(&mut self, mut region: Region) -> bool {
        let mut groups: Vec<Vec<Arm>> = Vec::new();
        for arm in std::mem::take(&mut region.arms) {
            match groups
                .iter_mut()
                .find(|group| group.iter().all(|other| self.pays_to_combine(&region, other, &arm)))
            {
                Some(group) => group.push(arm),
                None => groups.push(vec![arm]),
            }
        }
        let next = self.group_to_retrace().unwrap_or(0);
        self.take_next_group(Box::new(Groups { region, groups, next }))
    }

    pub(crate) fn take_next_group(&mut self, mut groups: Box<Groups>) -> bool {
        let number = groups.next;
        let Some(arms) = groups.groups.get_mut(number).map(std::mem::take) else { return false };
        groups.next += 1;
        let (mark, end, fork) = (groups.region.mark, groups.region.end, groups.region.tree);
        self.record_backtrack(fork);
        let changes = self.combine(&groups.region, &arms, groups.groups.len() == 1);
        self.record_combination(fork, number as u32, arms.iter().map(|arm| arm.tree).collect(), &changes);
        self.ledger.merged += arms.len() as u64 - 1;
        self.ledger.has_combined |= arms.len() > 1;
        if groups.next < groups.groups.len() {
            self.pending.push(Pending::Groups(groups));
        } else {
            self.state.release(&mark);
        }
        self.go_to(end).is_ok()
    }

    /// Applies the arms' changes, each under its arm's condition. Gives the live places that they changed.
    fn combine(&mut self, region: &Region, arms: &[Arm], is_only_group: bool) -> Vec<Location> {
        if !(is_only_group && region.is_exhaustive) {
            self.add_clause(arms.iter().fold(Word::FALSE, |any, arm| self.or(any, arm.condition)), true);
        }
        self.state.at.forks += 1;
        self.state.at.symbols = region.symbols;
        for arm in arms {
            let guard = if arms.len() == 1 { Word::TRUE } else { arm.condition };
            let entries: Vec<_> = arm
                .journal
                .iter()
                .map(|it| Entry { guard: self.and(guard, it.guard), ..it.clone() })
                .collect();
            self.state.journal.extend(entries);
        }
        let changes = changes(region, &arms.iter().collect::<Vec<_>>());
        let values: Vec<_> =
            changes.iter().map(|&change| self.combined_value(region, arms, change)).collect();
        let mut live = Vec::new();
        for (change, value) in changes.into_iter().zip(values) {
            match change {
                Change::Slot(index) => self.state.set_slot(index as usize, value),
                Change::Memory(object, offset, size) => self.write_at(object, offset, size, value),
            }
            live.extend(self.is_live(region, change).then(|| change.location()));
        }
        live
    }

    fn combined_value(&mut self, region: &Region, arms: &[Arm], change: Change) -> Value {
        if self.is_live(region, change) {
            self.read_what_arms_leave(arms, change);
        }
        let mut values = arms.iter().rev().map(|arm| (arm.condition, self.value_after(arm, change)));
        let last = values.next().map_or(Value::Unset, |(_, value)| value);
        let width = self.width_of(change);
        values.fold(last, |rest, (condition, value)| {
            match (self.is_plain(value, width), self.is_plain(rest, width)) {
                (true, true) => self.select(condition, value, rest, width),
                // Only a dead value can differ in this way.
                _ => value,
            }
        })
    }

    /// A write on one side only makes the old value part of the new one.
    fn read_what_arms_leave(&mut self, arms: &[Arm], change: Change) {
        match change {
            Change::Slot(index) if arms.iter().all(|arm| arm.slots.contains_key(&index)) => {}
            Change::Slot(index) => self.state.note_read(Location::Slot(index)),
            Change::Memory(object, start, size) => {
                for offset in start..start + u64::from(size) {
                    if !arms.iter().all(|arm| arm.bytes.contains_key(&(object, offset))) {
                        self.state.note_read(Location::Byte(object, offset));
                    }
                }
            }
        }
    }

    /// Every grouping is sound. This one avoids conditional pointers, indices and loop counters, and swaps.
    fn pays_to_combine(&self, region: &Region, first: &Arm, second: &Arm) -> bool {
        let mut moved_inputs = 0;
        for change in changes(region, &[first, second]) {
            let (a, b) = (self.value_after(first, change), self.value_after(second, change));
            if a == b || !self.is_live(region, change) {
                continue;
            }
            let width = self.width_of(change);
            if !self.is_plain(a, width) || !self.is_plain(b, width) || self.steers(change) {
                return false;
            }
            moved_inputs += u32::from(self.is_bare_input(a) && self.is_bare_input(b));
        }
        moved_inputs < 2
    }

    fn is_plain(&self, value: Value, width: u8) -> bool {
        self.as_number(value, width).is_some()
    }

    fn is_bare_input(&self, value: Value) -> bool {
        let Value::Symbolic(mut term) = value else { return false };
        let terms = self.terms.borrow();
        while let pathfold_smt::Node::Unary(_, inner) = terms.node(term) {
            term = inner;
        }
        matches!(terms.node(term), pathfold_smt::Node::Symbol(_))
    }

    fn steers(&self, change: Change) -> bool {
        let (steering, frame) = (self.code.steering(), self.state.frame());
        match change {
            Change::Slot(index) => frame.own_slot(index as usize).is_none_or(|slot| {
                let is_integer =
                    matches!(self.program.types.scalar(frame.body.slots[slot].ty), Some(Scalar::Int { .. }));
                !is_integer || steering.steers(Holder::Slot(frame.function, slot))
            }),
            Change::Memory(object, ..) => match self.state.objects[object].origin {
                Origin::Global(id) if self.program.types.scalar(self.program.globals[id].ty).is_some() => {
                    steering.steers(Holder::Global(id))
                }
                Origin::Library(_) => true,
                _ => steering.steers(Holder::Memory),
            },
        }
    }

    fn is_live(&self, region: &Region, change: Change) -> bool {
        !matches!(change, Change::Slot(index) if !self.is_live_at(index as usize, region.end))
    }

    fn width_of(&self, change: Change) -> u8 {
        match change {
            Change::Memory(_, _, size) => 8 * size,
            Change::Slot(index) => {
                let frame = self.state.frame();
                let ty = frame.own_slot(index as usize).map(|slot| frame.body.slots[slot].ty);
                ty.and_then(|ty| self.program.types.scalar(ty)).map_or(64, Scalar::bits)
            }
        }
    }

    fn value_after(&self, arm: &Arm, change: Change) -> Value {
        match change {
            Change::Slot(index) => {
                arm.slots.get(&index).copied().unwrap_or_else(|| self.state.peek_slot(index as usize))
            }
            Change::Memory(object, start, size) => {
                let byte = |offset| match arm.bytes.get(&(object, offset)) {
                    Some(&byte) if byte != Byte::Background => byte,
                    _ => self.peek_byte(object, offset),
                };
                self.assemble(&(start..start + u64::from(size)).map(byte).collect::<Vec<_>>())
            }
        }
    }
}

impl Change {
    fn location(self) -> Location {
        match self {
            Self::Slot(index) => Location::Slot(index),
            Self::Memory(object, offset, _) => Location::Byte(object, offset),
        }
    }
}

/// What any of the arms changed, with memory in the scalars that were stored.
fn changes(region: &Region, arms: &[&Arm]) -> Vec<Change> {
    let slots: BTreeSet<_> = arms.iter().flat_map(|arm| arm.slots.keys().copied()).collect();
    let mut bytes: BTreeSet<_> = arms.iter().flat_map(|arm| arm.bytes.keys().copied()).collect();
    let mut changes: Vec<_> = slots.into_iter().map(Change::Slot).collect();
    while let Some((object, start)) = bytes.pop_first() {
        let size = region.stores.get(&(object, start)).copied().filter(|&size| size <= 8).unwrap_or(1);
        (1..size).for_each(|index| _ = bytes.remove(&(object, start + u64::from(index))));
        changes.push(Change::Memory(object, start, size));
    }
    changes
}
