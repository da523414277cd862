//! A second opinion on aliases and callees, by types and the names of members.
//!
//! Andersen's analysis tells objects apart and trusts no type, but in a large program it soon gives up. This one never
//! tells two structures of one type apart, but `a->next` is never `b->name`, however large the program is. It decides
//! only where the first has given up.

mod changes;
mod constraints;
mod footprints;
mod layout;
mod solver;

use fixedbitset::FixedBitSet;
use indexmap::{IndexMap, IndexSet};
use pathfold_ir::{FunctionId, GlobalId, Id, Op, Operand, Program, Table, TypeId, id};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use self::footprints::Collector;
use self::layout::{CHARACTERS, MOST_MEMBERS, PlaceId, UNTYPED};
use self::solver::Solver;
use super::{Access, CellId, External, Facts, Point};

id! {
    /// What an access may touch. Equal ones have equal ids, and the default touches nothing.
    pub Places
}

#[derive(Clone, Default, PartialEq, Eq, Hash)]
struct Footprint {
    /// Both are sorted.
    cells: Box<[CellId]>,
    places: Box<[PlaceId]>,
    /// Whether it may touch more than these cells, so that the places decide.
    is_vague: bool,
}

/// What any of several accesses may touch.
#[derive(Clone, Default, PartialEq)]
pub struct Region {
    cells: FixedBitSet,
    places: FixedBitSet,
    /// Those of the vague accesses.
    vague: FixedBitSet,
}

/// What some code may write, and the blocks that it may free.
#[derive(Clone, Default, PartialEq)]
pub struct Changes {
    pub writes: Region,
    /// What it writes in objects that it has made itself.
    pub fills: Region,
    pub frees: Region,
}

#[derive(Default)]
pub struct Typed {
    footprints: IndexSet<Footprint, FxBuildHasher>,
    vague_twins: FxHashMap<Places, Places>,
    touched: FxHashMap<(FunctionId, Operand, Option<u64>), Places>,
    /// For what a load of some size touches, the part that it reads.
    read: FxHashMap<(Places, u64), Places>,
    /// For a pointer to a structure that is written as a whole: where its members lie.
    structures: FxHashMap<(FunctionId, Operand), TypeId>,
    inside: FxHashSet<(FunctionId, Operand)>,
    members: FxHashMap<TypeId, Vec<(u64, PlaceId)>>,
    /// What an instruction may change besides what it says, because it runs a library's or unknown code. The second
    /// leaves out what the program's own functions write when that code calls them.
    hidden: FxHashMap<Point, usize>,
    hidden_changes: Vec<(Changes, Region)>,
    /// The pointers that globals start with: where they lie, and the globals that they point into.
    links: Vec<(Places, GlobalId, u64)>,
}

/// Who may call whom.
pub(super) struct Calls {
    pub(super) callees: IndexMap<Point, Vec<FunctionId>, FxBuildHasher>,
    pub(super) open: FxHashSet<Point>,
    pub(super) escaped: FxHashSet<FunctionId>,
}

/// The analysis between its two halves: the second needs the calls that both analyses have agreed on.
pub(super) struct Analysis<'p>(Solver<'p>);

impl<'p> Analysis<'p> {
    pub(super) fn new(
        program: &'p Program,
        externals: &'p Table<FunctionId, Option<External>>,
        entries: &[FunctionId],
        is_library: bool,
    ) -> (Self, Calls) {
        let mut solver = Solver::new(program, externals, is_library);
        solver.analyse(entries);
        let Solver { callees, open_calls, escaped, .. } = &mut solver;
        let calls =
            Calls { callees: std::mem::take(callees), open: open_calls.clone(), escaped: escaped.clone() };
        (Self(solver), calls)
    }

    /// Also gives what a call of each function changes.
    pub(super) fn finish(self, facts: &Facts) -> (Typed, Table<FunctionId, Changes>) {
        let mut collector = Collector::new(self.0, facts);
        collector.collect_accesses();
        let changes = collector.collect_changes();
        (collector.typed, changes)
    }
}

impl Region {
    fn add(&mut self, footprint: &Footprint) {
        let places = || footprint.places.iter().map(|it| it.index());
        self.cells.extend(footprint.cells.iter().map(|it| it.index()));
        self.places.extend(places());
        self.vague.extend(places().filter(|_| footprint.is_vague));
    }

    fn include(&mut self, other: &Self) {
        self.cells.union_with(&other.cells);
        self.places.union_with(&other.places);
        self.vague.union_with(&other.vague);
    }

    /// Whether it may hold any part of a block that has no type yet.
    pub fn is_raw(&self) -> bool {
        self.places.contains(CHARACTERS.index()) || self.places.contains(UNTYPED.index())
    }
}

impl Changes {
    pub(super) fn include(&mut self, other: &Self) {
        self.writes.include(&other.writes);
        self.fills.include(&other.fills);
        self.frees.include(&other.frees);
    }
}

impl Facts {
    /// Adds what an instruction changes, apart from the functions that it calls.
    pub(super) fn add_changes(&self, point: Point, op: &Op, changes: &mut Changes) {
        let (typed, function) = (&self.typed, point.function);
        for access in self.accesses(point, op).into_iter().filter(|it| it.writes) {
            changes.writes.add(typed.get(typed.touched(
                function,
                access.pointer,
                self.length_of(point, access),
            )));
        }
        self.freed_at(point)
            .into_iter()
            .for_each(|it| changes.frees.add(typed.get(typed.touched(function, it, None))));
        typed.hidden_changes(point).into_iter().for_each(|it| changes.include(it));
    }

    /// The bytes that an access touches, if the program says so.
    pub fn length_of(&self, point: Point, access: Access) -> Option<u64> {
        access.size.or_else(|| match point.call(&self.program)?.arguments.get(2)?.value {
            Operand::Constant(size) if self.externals_at(point).all(|it| it.counts_bytes) => Some(size),
            _ => None,
        })
    }
}

impl Typed {
    fn get(&self, places: Places) -> &Footprint {
        &self.footprints[places.index()]
    }

    /// By an access that the program makes. Without a size, by any through a pointer that it uses, passes or frees.
    pub fn touched(&self, function: FunctionId, pointer: Operand, size: Option<u64>) -> Places {
        self.touched.get(&(function, pointer, size)).copied().unwrap_or_default()
    }

    /// By a load of a whole scalar.
    pub fn read(&self, function: FunctionId, pointer: Operand, size: u64) -> Places {
        let touched = self.touched(function, pointer, Some(size));
        self.read.get(&(touched, size)).copied().unwrap_or(touched)
    }

    /// With the same members of any other object.
    pub fn elsewhere(&self, places: Places) -> Places {
        self.vague_twins.get(&places).copied().unwrap_or(places)
    }

    pub fn is_vague(&self, places: Places) -> bool {
        self.get(places).is_vague
    }

    pub fn overlap(&self, one: Places, other: Places) -> bool {
        let (one, other) = (self.get(one), self.get(other));
        have_in_common(&one.cells, &other.cells)
            || ((one.is_vague || other.is_vague) && have_in_common(&one.places, &other.places))
    }

    pub fn meets(&self, places: Places, region: &Region) -> bool {
        let Footprint { cells, places, is_vague } = self.get(places);
        let others = if *is_vague { &region.places } else { &region.vague };
        places.iter().any(|it| others.contains(it.index()))
            || cells.iter().any(|it| region.cells.contains(it.index()))
    }

    /// Whether it may be any part of a block that has no type yet.
    pub fn is_raw(&self, places: Places) -> bool {
        self.get(places).places.first().is_some_and(|&it| it <= UNTYPED)
    }

    /// Whether a pointer that is copied from leads into one kind of structure.
    pub fn is_structure(&self, function: FunctionId, pointer: Operand) -> bool {
        self.inside.contains(&(function, pointer))
    }

    /// The structure that a pointer points to, if that is known, and how far into it one of these places may lie.
    pub fn offsets(
        &self,
        function: FunctionId,
        pointer: Operand,
        places: Places,
    ) -> Option<(TypeId, Vec<u64>)> {
        let &ty =
            self.structures.get(&(function, pointer)).filter(|it| self.members[it].len() < MOST_MEMBERS)?;
        let is_wanted = |it: &&(u64, PlaceId)| self.get(places).places.contains(&it.1);
        Some((ty, self.members[&ty].iter().filter(is_wanted).map(|it| it.0).collect()))
    }

    /// By the code without a body that an instruction runs, beyond the accesses that are known of it.
    pub fn hidden_changes(&self, point: Point) -> Option<&Changes> {
        self.hidden.get(&point).map(|&kind| &self.hidden_changes[kind].0)
    }

    /// The same without what the program's own functions write when that code calls them.
    pub fn hidden_writes(&self, point: Point) -> Option<&Region> {
        self.hidden.get(&point).map(|&kind| &self.hidden_changes[kind].1)
    }

    /// Where the pointers lead that these places hold when the program starts.
    pub fn first_targets(&self, places: Places) -> impl Iterator<Item = (GlobalId, u64)> {
        self.links.iter().filter(move |it| self.overlap(it.0, places)).map(|it| (it.1, it.2))
    }
}

fn have_in_common<T: Ord>(one: &[T], other: &[T]) -> bool {
    let (few, many) = if one.len() < other.len() { (one, other) } else { (other, one) };
    few.iter().any(|it| many.binary_search(it).is_ok())
}
