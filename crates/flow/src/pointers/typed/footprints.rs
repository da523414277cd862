//! What each access may touch: its cells as far as those are known, and its places.

use pathfold_ir::{FunctionId, Id, Initial, Op, Operand, Role, Storage, TypeId};
use rustc_hash::FxHashMap;

use super::layout::{PlaceId, Target};
use super::solver::{Holder, NodeId, Solver, TargetId};
use super::{Footprint, Places, Typed};
use crate::pointers::sparse::Sparse;
use crate::{CellId, Facts, Object, Point, SetId};

/// A block that is taken for more kinds of structure comes from the program's own allocator, and stands for many.
const MOST_VIEWS: usize = 8;
/// As a size, it reaches the end of any structure.
const TO_THE_END: u64 = 1 << 32;

/// A pointer's set and the size of an access, as Andersen's analysis is to take them.
type Extent = (SetId, Option<u64>);
/// The same for the analysis by types.
type Reach = (Sparse<TargetId>, Option<u64>);

pub(super) struct Collector<'p> {
    pub(super) solver: Solver<'p>,
    pub(super) facts: &'p Facts,
    pub(super) typed: Typed,
    /// The structures that the program takes each block for, or enough of them.
    views: FxHashMap<Object, Vec<TypeId>>,
    known: FxHashMap<(Reach, Option<Extent>), Places>,
}

impl<'p> Collector<'p> {
    pub(super) fn new(solver: Solver<'p>, facts: &'p Facts) -> Self {
        let (typed, views, known) = Default::default();
        let mut collector = Self { solver, facts, typed, views, known };
        collector.typed.footprints.insert(Footprint::default());
        collector.find_views();
        collector
    }

    fn find_views(&mut self) {
        let (facts, program) = (self.facts, self.solver.program);
        for (function, body) in program.functions.iter().filter_map(|(id, it)| Some((id, it.body.as_ref()?)))
        {
            for (slot, about) in
                body.slots.iter().filter(|it| it.1.storage == Storage::Value && it.1.name.is_some())
            {
                let view =
                    program.types.element(about.ty).and_then(|it| self.solver.layout.of_type(program, it));
                let Some(Target::Inside(view, _)) = view else { continue };
                let objects = facts
                    .cells(facts.points_to(function, Operand::Slot(slot)))
                    .iter()
                    .map(|&it| facts.object(it));
                for block in objects.filter(|it| matches!(it, Object::Heap(_))) {
                    let views = self.views.entry(block).or_default();
                    views.extend((views.len() <= MOST_VIEWS && !views.contains(&view)).then_some(view));
                }
            }
        }
    }

    pub(super) fn intern(
        &mut self,
        mut places: Vec<PlaceId>,
        mut cells: Vec<CellId>,
        is_vague: bool,
    ) -> Places {
        places.sort_unstable();
        places.dedup();
        cells.sort_unstable();
        cells.dedup();
        let footprint = Footprint { cells: cells.into(), places: places.into(), is_vague };
        let twin = Places::new(
            self.typed.footprints.insert_full(Footprint { is_vague: true, ..footprint.clone() }).0,
        );
        let own = Places::new(self.typed.footprints.insert_full(footprint).0);
        self.typed.vague_twins.insert(own, twin);
        own
    }

    pub(super) fn footprint(&mut self, node: NodeId, size: Option<u64>, cells: Option<Extent>) -> Places {
        let key = ((self.solver.set(node).clone(), size), cells);
        if let Some(&known) = self.known.get(&key) {
            return known;
        }
        let (facts, mut places) = (self.facts, Vec::new());
        key.0.0.iter().for_each(|target| places.extend(self.solver.touched(target, size)));
        let starts = cells.filter(|it| facts.has_few_targets(it.0)).map_or(&[][..], |it| facts.cells(it.0));
        let is_known = |&&it: &&CellId| {
            !facts.object(it).is_outside()
                && self.views.get(&facts.object(it)).is_none_or(|it| it.len() <= MOST_VIEWS)
        };
        let is_vague = starts.is_empty() || !starts.iter().all(|it| is_known(&it));
        let covered = |&start| facts.cells.covered(&facts.program, start, cells.and_then(|it| it.1));
        let cells = starts.iter().filter(is_known).flat_map(covered).collect();
        let places = self.intern(places, cells, is_vague);
        *self.known.entry(key).or_insert(places)
    }

    /// Of an access of unknown size, Andersen's analysis is told `extent` and the other `reach`.
    pub(super) fn of_pointer(
        &mut self,
        function: FunctionId,
        pointer: Operand,
        reach: Option<u64>,
        extent: Option<u64>,
    ) -> Places {
        let node = self.solver.operand(function, pointer).filter(|&it| !self.solver.set(it).is_empty());
        let node = node.unwrap_or_else(|| self.solver.node(Holder::Just(Target::Untyped)));
        let targets: Vec<_> = self.solver.targets_of(node).take(2).collect();
        self.typed.inside.extend(
            (matches!(targets[..], [Target::Inside(..)]) && reach.is_none()).then_some((function, pointer)),
        );
        if let (&[Target::Inside(ty, 0)], true) = (&targets[..], reach.is_none_or(|it| it > 8)) {
            self.typed.structures.insert((function, pointer), ty);
            let (layout, program) = (&mut self.solver.layout, self.solver.program);
            self.typed.members.entry(ty).or_insert_with(|| layout.members_at(program, ty, 0..u64::MAX));
        }
        self.footprint(node, reach, Some((self.facts.points_to(function, pointer), extent)))
    }

    pub(super) fn collect_accesses(&mut self) {
        let (facts, program) = (self.facts, self.solver.program);
        for (point, op) in program.functions.ids().flat_map(|function| Point::all(program, function)) {
            let (function, accesses) = (point.function, facts.accesses(point, op));
            let passed = point
                .call(program)
                .into_iter()
                .flat_map(|it| &it.arguments)
                .filter(|it| program.types.element(it.ty).is_some());
            for pointer in accesses.iter().map(|it| it.pointer).chain(passed.map(|it| it.value)) {
                if !self.typed.touched.contains_key(&(function, pointer, None)) {
                    let places = self.of_pointer(function, pointer, None, None);
                    self.typed.touched.insert((function, pointer, None), places);
                }
            }
            for access in accesses {
                let size = facts.length_of(point, access);
                let is_block = access.writes
                    && facts.externals_at(point).any(|it| matches!(it.role, Role::Copy | Role::Fill));
                let Some(reach) = size.or(is_block.then_some(TO_THE_END)) else { continue };
                let places = self.of_pointer(function, access.pointer, Some(reach), size);
                self.typed.touched.insert((function, access.pointer, size), places);
                if let &Op::Load { ty, bits: None, .. } = op
                    && !self.typed.read.contains_key(&(places, reach))
                {
                    let Footprint { cells, places: all, is_vague } = self.typed.get(places).clone();
                    let read = self.intern(
                        self.solver.layout.read_as(all.iter().copied(), ty),
                        cells.into(),
                        is_vague,
                    );
                    self.typed.read.insert((places, reach), read);
                }
            }
        }
        self.link_globals();
    }

    fn link_globals(&mut self) {
        let (facts, program) = (self.facts, self.solver.program);
        for (id, global) in program.globals.iter() {
            for &(offset, ref initial) in global.initial.iter().flatten() {
                if let &Initial::Global(other, inside) = initial {
                    let places = match self.solver.layout.of_global(program, id) {
                        Target::Inside(..) => {
                            self.solver.layout.members_at(program, global.ty, offset..offset + 8)
                        }
                        Target::Scalars(place) => vec![(0, place)],
                        _ => Vec::new(),
                    };
                    let cell = facts.cells.find(program, Object::of_global(program, id), Some(offset));
                    let places =
                        self.intern(places.into_iter().map(|it| it.1).collect(), Vec::from_iter(cell), true);
                    self.typed.links.push((places, other, inside as u64));
                }
            }
        }
    }
}
