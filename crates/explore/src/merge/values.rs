//! Combining the paths across a region into one, whose differing values become `c ? a : b`.

use std::collections::BTreeSet;

use pathfold_exec::{Machine, Path};
use pathfold_ir::Scalar;
use pathfold_state::cell::{FORKS, SYMBOLS};
use pathfold_state::{Byte, JournalEntry, Location, ObjectId, Value, Word};

use super::grouping::may_combine;
use super::region::{Arm, Region, is_live_at};
use crate::pending::Pending;
use crate::search::Search;

/// The arms of a finished region, in groups that each go on as one path.
pub(crate) struct Groups {
    pub(crate) region: Region,
    groups: Vec<Vec<Arm>>,
    next: usize,
}

/// A scalar that some arm has changed.
#[derive(Clone, Copy)]
pub(super) enum Change {
    Slot(u32),
    Memory(ObjectId, u64, u8),
}

impl Search {
    /// The state is that at the region's start. Gives whether a path goes on.
    pub(crate) fn group_arms(&mut self, path: &mut Path, mut region: Region) -> bool {
        let mut groups: Vec<Vec<Arm>> = Vec::new();
        for arm in std::mem::take(&mut region.arms) {
            match groups
                .iter_mut()
                .find(|group| group.iter().all(|other| may_combine(path, &region, other, &arm)))
            {
                Some(group) => group.push(arm),
                None => groups.push(vec![arm]),
            }
        }
        let next = self.strategies.iter_mut().find_map(|it| it.first_group()).unwrap_or(0);
        self.take_next_group(path, Box::new(Groups { region, groups, next }))
    }

    pub(crate) fn take_next_group(&mut self, path: &mut Path, mut groups: Box<Groups>) -> bool {
        let number = groups.next;
        let Some(arms) = groups.groups.get_mut(number).map(std::mem::take) else { return false };
        groups.next += 1;
        let (mark, end, fork) = (groups.region.mark, groups.region.end, groups.region.tree);
        self.tell(|it| it.backtrack(path, fork));
        let changes = combine(&mut Machine::new(path, self), &groups.region, &arms, groups.groups.len() == 1);
        let parked = || Vec::from_iter(arms.iter().map(|it| (it.tree, it.condition)));
        self.tell(|it| it.combine(path, fork, number as u32, &parked(), &changes));
        self.results.merged += arms.len() as u64 - 1;
        self.results.has_combined |= arms.len() > 1;
        if groups.next < groups.groups.len() {
            self.pending.push(Pending::Groups(groups));
        } else {
            path.state.release(&mark);
        }
        Machine::new(path, self).go_to(end).is_ok()
    }
}

impl Change {
    pub(super) fn location(self) -> Location {
        match self {
            Self::Slot(index) => Location::Slot(index),
            Self::Memory(object, offset, _) => Location::Byte(object, offset),
        }
    }
}

/// What any of the arms changed, with memory in the scalars that were stored.
pub(super) fn changes(region: &Region, arms: &[&Arm]) -> Vec<Change> {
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

/// Applies the arms' changes, each under its arm's condition. Gives the live places that they changed.
fn combine(machine: &mut Machine, region: &Region, arms: &[Arm], is_only_group: bool) -> Vec<Location> {
    if !(is_only_group && region.is_exhaustive) {
        machine.add_clause(arms.iter().fold(Word::FALSE, |any, arm| machine.or(any, arm.condition)), true);
    }
    machine.state.update(FORKS, |forks| forks + 1);
    machine.state.set(SYMBOLS, region.symbols);
    for arm in arms {
        let guard = if arms.len() == 1 { Word::TRUE } else { arm.condition };
        for entry in &arm.journal {
            let guard = machine.and(guard, entry.guard);
            machine.state.add_to_journal(JournalEntry { guard, ..entry.clone() });
        }
    }
    let changes = changes(region, &arms.iter().collect::<Vec<_>>());
    for &change in &changes {
        match change {
            Change::Slot(index) => combine_slot(machine, arms, index),
            Change::Memory(object, start, size) => combine_bytes(machine, arms, object, start, size),
        }
    }
    changes.into_iter().filter(|&change| is_live(machine, region, change)).map(Change::location).collect()
}

fn combine_slot(path: &mut Path, arms: &[Arm], index: u32) {
    let value = combined_value(path, arms, Change::Slot(index));
    // A write on one side only makes the old value part of the new one.
    if arms.iter().all(|arm| arm.slots.contains_key(&index)) {
        path.state.set_slot(index as usize, value);
    } else {
        path.state.bump_slot(index as usize, value);
    }
}

fn combine_bytes(machine: &mut Machine, arms: &[Arm], object: ObjectId, start: u64, size: u8) {
    let mut common = Vec::new();
    for offset in start..start + u64::from(size) {
        let mut bytes = arms.iter().map(|arm| arm.bytes.get(&(object, offset)).copied());
        if bytes.clone().any(|byte| byte.is_none_or(|byte| byte == Byte::Background)) {
            machine.state.note_read(Location::Header(object));
            machine.state.note_read(Location::Byte(object, offset));
        }
        let first = bytes.next().flatten();
        common.extend(first.filter(|_| bytes.all(|byte| byte == first)));
    }
    if common.len() == usize::from(size) {
        (start..).zip(common).for_each(|(offset, byte)| machine.state.set_byte(object, offset, byte));
    } else {
        let value = combined_value(machine, arms, Change::Memory(object, start, size));
        machine.write_at(object, start, size, value);
    }
}

fn combined_value(path: &mut Path, arms: &[Arm], change: Change) -> Value {
    let width = width_of(path, change);
    let mut combined = None;
    for arm in arms.iter().rev() {
        let value = value_after(path, arm, change);
        if let Some(rest) = combined.filter(|&rest| rest != value) {
            // The end of a variable does not look for pointers inside conditional values.
            [value, rest].into_iter().for_each(|side| path.state.note_kept(side));
        }
        combined = Some(combined.map_or(value, |rest| path.select(arm.condition, value, rest, width)));
    }
    combined.unwrap_or(Value::Unset)
}

pub(super) fn is_live(path: &Path, region: &Region, change: Change) -> bool {
    !matches!(change, Change::Slot(index) if !is_live_at(path, index as usize, region.end))
}

pub(super) fn width_of(path: &Path, change: Change) -> u8 {
    match change {
        Change::Memory(_, _, size) => 8 * size,
        Change::Slot(index) => {
            let frame = path.state.frame();
            let ty = frame.own_slot(index as usize).map(|slot| frame.body.slots[slot].ty);
            ty.and_then(|ty| path.program.types.scalar(ty)).map_or(64, Scalar::bits)
        }
    }
}

pub(super) fn value_after(path: &Path, arm: &Arm, change: Change) -> Value {
    match change {
        Change::Slot(index) => {
            arm.slots.get(&index).copied().unwrap_or_else(|| path.state.peek_slot(index as usize))
        }
        Change::Memory(object, start, size) => {
            let byte = |offset| match arm.bytes.get(&(object, offset)) {
                Some(Byte::Background) => {
                    path.byte_in_background(&path.state[object].header.background, Word::size(offset))
                }
                Some(&byte) => byte,
                None => path.peek_byte(object, offset),
            };
            path.assemble(&(start..start + u64::from(size)).map(byte).collect::<Vec<_>>())
        }
    }
}
