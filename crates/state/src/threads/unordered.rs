//! What a thread has accessed since it last synchronised. Nothing orders that with what the others do now.

use std::ops::Range;
use std::rc::Rc;

use pathfold_ir::Span;

use crate::{ObjectId, Word};

/// In the order of the accessors.
#[derive(Clone, Default)]
pub struct Unordered(Vec<(Accessor, Rc<Extent>)>);

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Accessor {
    pub object: ObjectId,
    pub at: Span,
    pub manner: Manner,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Manner {
    Read,
    Write,
    Free,
    /// The object goes out of scope.
    End,
    /// The thread will read it between two joins, and that is known only as long as nobody writes it.
    Foreseen,
}

impl Manner {
    pub fn writes(self) -> bool {
        matches!(self, Self::Write | Self::Free | Self::End)
    }
}

#[derive(Clone, Default)]
pub struct Extent {
    /// Ascending, with gaps between them.
    pub ranges: Vec<Range<u64>>,
    /// Those that depend on inputs.
    pub conditional: Vec<Reach>,
}

/// The bytes of one access, on the inputs that meet the guard.
#[derive(Clone, Copy, PartialEq)]
pub struct Reach {
    pub guard: Word,
    pub offset: Word,
    pub length: Word,
}

impl Reach {
    pub fn of(range: Range<u64>) -> Self {
        Self {
            guard: Word::TRUE,
            offset: Word::size(range.start),
            length: Word::size(range.end - range.start),
        }
    }

    pub fn known(self) -> Option<Range<u64>> {
        let start = self.offset.known().filter(|_| self.guard == Word::TRUE)?;
        Some(start..start.saturating_add(self.length.known()?))
    }
}

impl Extent {
    /// Those of the ranges that overlap one.
    pub fn within(&self, range: &Range<u64>) -> &[Range<u64>] {
        let later = &self.ranges[self.ranges.partition_point(|it| it.end <= range.start)..];
        &later[..later.partition_point(|it| it.start < range.end)]
    }

    fn has(&self, reach: Reach) -> bool {
        match reach.known() {
            Some(range) => {
                matches!(self.within(&range), [only] if only.start <= range.start && range.end <= only.end)
            }
            None => self.conditional.contains(&reach),
        }
    }

    fn add(&mut self, reach: Reach) {
        let Some(range) = reach.known() else { return self.conditional.push(reach) };
        let first = self.ranges.partition_point(|it| it.end < range.start);
        let touching = first..self.ranges.partition_point(|it| it.start <= range.end);
        let whole = self.ranges[touching.clone()]
            .iter()
            .fold(range, |all, it| all.start.min(it.start)..all.end.max(it.end));
        self.ranges.splice(touching, [whole]);
    }
}

impl Unordered {
    pub fn all(&self) -> &[(Accessor, Rc<Extent>)] {
        &self.0
    }

    pub fn of(&self, object: ObjectId) -> &[(Accessor, Rc<Extent>)] {
        let later = &self.0[self.0.partition_point(|it| it.0.object < object)..];
        &later[..later.partition_point(|it| it.0.object == object)]
    }

    pub fn has(&self, accessor: Accessor, reach: Reach) -> bool {
        self.0.binary_search_by_key(&accessor, |it| it.0).is_ok_and(|index| self.0[index].1.has(reach))
    }

    pub fn add(&mut self, accessor: Accessor, reach: Reach) {
        let index = self.0.binary_search_by_key(&accessor, |it| it.0).unwrap_or_else(|index| {
            self.0.insert(index, (accessor, Rc::default()));
            index
        });
        Rc::make_mut(&mut self.0[index].1).add(reach);
    }

    pub fn forget(&mut self, object: ObjectId) {
        self.0.retain(|it| it.0.object != object);
    }
}

#[cfg(test)]
#[test]
fn ranges_that_touch_become_one() {
    let mut extent = Extent::default();
    [8..12, 0..4, 20..24, 4..8].into_iter().for_each(|range| extent.add(Reach::of(range)));
    assert_eq!(extent.ranges, [0..12, 20..24]);
    assert!(extent.has(Reach::of(2..12)) && !extent.has(Reach::of(8..21)));
    assert!(extent.within(&(12..20)).is_empty());
}
