//! The code that an entry function may reach, as far as is known. All other code is proved unreachable from it.

use std::collections::BTreeSet;

use pathfold_exec::Path;
use pathfold_ir::FunctionId;
use pathfold_wire::{Convention, Kind};

use crate::map::{Map, Point};

/// Compiled code goes on after these as if nothing had happened, and so can a walk. Code that only a run with such a
/// fault gets to is therefore not called unreachable.
pub(crate) const SILENT_FAULTS: [Kind; 2] = [Kind::UninitializedRead, Kind::SignedOverflow];

pub(crate) struct Possible {
    pub(crate) points: Vec<bool>,
    /// What the walks that have ruled something out take for granted.
    pub(crate) conventions: BTreeSet<Convention>,
}

/// Where the paths of one walk have been.
pub(crate) struct Footprints {
    pub(crate) seen: Vec<bool>,
    /// Where a fault has ended a path that compiled code would go on with.
    blocked: BTreeSet<Point>,
}

impl Footprints {
    pub(crate) fn new(map: &Map) -> Self {
        Self { seen: vec![false; map.len()], blocked: BTreeSet::new() }
    }

    /// Every input on the path meets a fault of this kind.
    pub(crate) fn block(&mut self, kind: Kind, stack: impl Iterator<Item = Point>) {
        if !matches!(kind, Kind::Assertion | Kind::DivisionByZero | Kind::NullDereference | Kind::EndlessLoop)
        {
            self.blocked.extend(stack);
        }
    }
}

impl Possible {
    pub(crate) fn new(map: &Map, entry: FunctionId) -> Self {
        Self { points: map.after(map.origins(entry)), conventions: BTreeSet::new() }
    }

    /// A sequence of calls reaches no more than its callees, whose proofs hold in any state.
    pub(crate) fn keep_within<'a>(&mut self, callees: impl Iterator<Item = &'a Self> + Clone) {
        for (point, is_possible) in self.points.iter_mut().enumerate() {
            *is_possible &= callees.clone().any(|it| it.points[point]);
        }
    }

    /// A walk has covered every run that could lead to a point that it `sought`.
    pub(crate) fn narrow(
        &mut self,
        map: &Map,
        walk: &Path,
        footprints: &Footprints,
        sought: impl Fn(Point) -> bool,
    ) {
        let (behind, mut has_narrowed) = (map.after(footprints.blocked.iter().copied().collect()), false);
        for point in
            (0..map.len()).filter(|&it| !map.has_signals && sought(it) && !footprints.seen[it] && !behind[it])
        {
            has_narrowed |= std::mem::take(&mut self.points[point]) && map.goals[point].is_some();
        }
        let is_assumed = |&convention: &Convention| walk.ledger.assumptions.contains(&convention.into());
        self.conventions.extend(Convention::ALL.iter().copied().filter(|it| has_narrowed && is_assumed(it)));
    }
}
