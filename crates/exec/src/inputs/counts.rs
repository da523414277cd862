//! Integer inputs that say how many elements a pointer input has.

use std::rc::Rc;

use pathfold_flow::{Extent, Fill};
use pathfold_ir::{DeclaredExtent, FunctionId, InputPath, IntKind};
use pathfold_smt::BinaryOp;
use pathfold_state::{Count, LazyPointer, Values, Word};
use rustc_hash::{FxHashMap, FxHashSet};

use super::strings::Room;
use crate::{Assumption, Machine};

/// An integer input that has just been made.
pub(super) struct Integer {
    pub(super) path: InputPath,
    pub(super) name: String,
    pub(super) kind: IntKind,
    pub(super) value: Word,
}

impl Machine<'_, '_> {
    /// The counts among these integers, before the earlier ones that they do not replace.
    pub(super) fn admit_counts(
        &mut self,
        function: FunctionId,
        integers: &[Integer],
        earlier: &[Count],
    ) -> Rc<[Count]> {
        let extents = self.code.extents(function);
        let rows = self.program.functions[function].body.iter().flat_map(|body| &body.row_extents).flatten();
        let is_row = |path: &InputPath| {
            path.offsets.is_empty() && rows.clone().any(|&it| it == DeclaredExtent::Parameter(path.parameter))
        };
        let (mut counted, mut fills) = (FxHashSet::default(), FxHashMap::default());
        for extent in extents.pointers.values() {
            counted.extend(&extent.count);
            extent.fills.iter().for_each(|(member, fill)| _ = fills.entry(member).or_insert(*fill));
        }
        let mut counts = Vec::new();
        for Integer { path, name, kind, value } in integers {
            let (is_count, fill) = (counted.contains(path), fills.get(path).copied());
            if !is_row(path) && !is_count && fill.is_none() {
                continue;
            }
            let is_top = fill == Some(Fill::Top) && !is_count;
            let value = self.add(*value, Word::new(is_top.into(), value.width()));
            let is_negative = self.binary(BinaryOp::Slt, value, Word::new(0, value.width()));
            let is_negative = self.and(Word::truth(kind.is_signed()), is_negative);
            let mut elements = self.resize(value, 64, kind.is_signed());
            if (extents.signed.contains(path) && !is_top) || value.known().is_some() {
                elements = self.ite(is_negative, Word::size(0), elements);
            } else {
                self.constrain(self.not(is_negative));
            }
            if is_row(path) {
                self.constrain(self.not(self.is(elements, 0)));
            }
            counts.push(Count { path: path.clone(), name: name.clone(), elements });
        }
        let own = counts.len();
        counts.extend(earlier.iter().filter(|old| !integers.iter().any(|new| new.path == old.path)).cloned());
        extents.pointers.values().for_each(|extent| self.relate_counts(extent, &counts, own));
        counts.into()
    }

    /// States what the first `own` counts have to do with one pointer.
    fn relate_counts(&mut self, extent: &Extent, counts: &[Count], own: usize) {
        let wanted = extent.count.as_ref().filter(|_| !extent.fills.is_empty());
        let Some(count) = wanted.and_then(|path| counts.iter().find(|count| count.path == *path)) else {
            return;
        };
        for member in &counts[..own] {
            let Some(&(_, fill)) = extent.fills.iter().find(|(path, _)| *path == member.path) else {
                continue;
            };
            let holds = if fill == Fill::Cursor { Values::below } else { Values::at_most };
            self.constrain(holds(self, member.elements, count.elements));
            let (member, count) = (member.name.clone(), count.name.clone());
            self.ledger.assume(Assumption::Fill { member, fill, count });
        }
    }

    pub(super) fn extent_of(&self, lazy: &LazyPointer) -> Extent {
        let extent = lazy
            .lineage
            .as_ref()
            .and_then(|it| self.code.extents(it.function).pointers.get(&it.path).cloned());
        let extent = extent.unwrap_or_default();
        if lazy.stated_count.is_none() && !lazy.is_stated_string {
            return extent;
        }
        Extent { declared: None, count: None, unit: 1, is_string: lazy.is_stated_string, ..extent }
    }

    /// Lists the count that a pointer's size rests on.
    pub(super) fn assume_count(&mut self, lazy: &LazyPointer) {
        if let Some(count) = self.extent_of(lazy).count.and_then(|path| lazy.count(&path)) {
            self.ledger.assume(Assumption::Count { pointer: lazy.name.clone(), count: count.name.clone() });
        }
    }

    /// The elements that a precondition, a declaration or a count gives a pointer.
    pub(super) fn stated_count(&self, lazy: &LazyPointer) -> Option<Word> {
        let extent = self.extent_of(lazy);
        let counted = extent.count.and_then(|path| lazy.count(&path)).map(|count| count.elements);
        match (extent.declared.map(Word::size), counted) {
            (Some(least), Some(count)) => Some(self.ite(self.below(count, least), least, count)),
            (declared, counted) => lazy.stated_count.or(declared).or(counted),
        }
    }

    pub(super) fn room_of(&self, lazy: &LazyPointer) -> Room {
        match (self.extent_of(lazy), self.stated_count(lazy)) {
            (Extent { declared: Some(size), count: None, is_least: false, .. }, _) => Room::Exactly(size),
            (_, count) => count.map_or(Room::Unknown, Room::AtLeast),
        }
    }
}
