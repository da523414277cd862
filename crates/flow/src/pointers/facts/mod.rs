//! The results of the points-to analysis, and what follows from them.

mod calls;
mod effects;

use std::sync::{Arc, OnceLock};

use fixedbitset::FixedBitSet;
use indexmap::{IndexMap, IndexSet};
use pathfold_ir::{
    Call, Callee, FunctionId, GlobalId, Id, NodeId, Op, Operand, Program, RecordId, Role, SlotId, Table, id,
};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

pub use self::effects::Effects;
use super::cells::{CellId, Cells, Object};
use super::library::{Access, External};
use super::points_to::Solver;
use super::typed::Analysis;
use super::{Point, Typed, Used, body};

id! {
    /// A set of cells. Equal sets have equal ids, and the default is the empty one.
    pub SetId
}

pub struct Facts {
    pub program: Arc<Program>,
    pub malloc_may_fail: bool,
    /// Whether code that we can't see may call each function that is not static.
    pub is_library: bool,
    /// Whether the program may start with data that code which we can't see has made.
    pub has_foreign_data: bool,
    entries: Vec<FunctionId>,
    pub typed: Typed,
    pub(super) cells: Cells,
    sets: IndexSet<Box<[CellId]>, FxBuildHasher>,
    points_to: FxHashMap<(FunctionId, SlotId), SetId>,
    addresses: FxHashMap<Object, SetId>,
    footprints: FxHashMap<(SetId, Option<u64>), SetId>,
    externals: Table<FunctionId, Option<External>>,
    callees: IndexMap<Point, Vec<FunctionId>, FxBuildHasher>,
    callers: Table<FunctionId, Vec<Point>>,
    /// The calls through a pointer that can only be of their callees.
    closed_calls: FxHashSet<Point>,
    escaped: FxHashSet<Object>,
    escaped_cells: FixedBitSet,
    /// Those of them that may be what the text stands for.
    escaped_text: FixedBitSet,
    wrappers: FxHashSet<FunctionId>,
    /// The slots that only ever hold null, or a block that their own call has allocated.
    pub new_blocks: FxHashSet<(FunctionId, SlotId)>,
    failing: FxHashSet<Point>,
    effects: Table<FunctionId, Effects>,
    /// Those of code that we can't see.
    pub opaque: Effects,
    /// Those of all code.
    pub total: Effects,
    reaches: Table<FunctionId, FixedBitSet>,
    returns: Table<FunctionId, bool>,
    /// The nodes of each function and of all that it calls.
    sizes: Table<FunctionId, usize>,
    /// The functions that some chain of calls leads to from the outside.
    running: FixedBitSet,
    /// Those that may not return, or may assume something.
    refusing: FixedBitSet,
    /// The globals that may not hold their initial value.
    pub variables: Vec<GlobalId>,
    /// The member of a structure that a temporary points to.
    pub(super) members: FxHashMap<(FunctionId, SlotId), (RecordId, u64)>,
    /// For each slot, the nodes that read or assign it, in order.
    pub(super) mentions: Table<FunctionId, Table<SlotId, Vec<NodeId>>>,
    halting: FxHashSet<(FunctionId, NodeId)>,
    pub(super) uses: [OnceLock<Table<FunctionId, Used>>; 2],
}

impl Facts {
    /// `entry` is the one function that the outside calls, if there is such a one.
    pub fn new(program: Arc<Program>, entry: Option<FunctionId>, malloc_may_fail: bool) -> Self {
        let is_exported = |&id: &FunctionId| {
            let function = &program.functions[id];
            !function.is_static && !program.is_built_in(function.span)
        };
        let entries: Vec<_> =
            entry.map_or_else(|| program.functions.ids().filter(is_exported).collect(), |it| vec![it]);
        let mut solver = Solver::new(&program);
        solver.analyse(&entries, entry.is_none(), malloc_may_fail);
        let mut facts = Self {
            program: program.clone(),
            malloc_may_fail,
            is_library: entry.is_none(),
            has_foreign_data: entry.is_none() || super::constraints::lacks_own_global(&program),
            entries: entries.clone(),
            typed: Typed::default(),
            closed_calls: FxHashSet::default(),
            cells: std::mem::take(&mut solver.cells),
            sets: IndexSet::default(),
            points_to: FxHashMap::default(),
            addresses: FxHashMap::default(),
            footprints: FxHashMap::default(),
            externals: solver.externals.clone(),
            callees: std::mem::take(&mut solver.callees),
            callers: program.functions.ids().map(|_| Vec::new()).collect(),
            escaped: solver.escaped.union(&solver.as_text).copied().collect(),
            escaped_cells: FixedBitSet::new(),
            escaped_text: FixedBitSet::new(),
            wrappers: std::mem::take(&mut solver.wrappers),
            new_blocks: super::wrappers::new_blocks(&program),
            failing: std::mem::take(&mut solver.failing),
            effects: program.functions.ids().map(|_| Effects::default()).collect(),
            opaque: Effects::default(),
            total: Effects::default(),
            reaches: Table::default(),
            returns: Table::default(),
            sizes: Table::default(),
            running: FixedBitSet::new(),
            refusing: FixedBitSet::new(),
            variables: Vec::new(),
            members: super::memory_ssa::members(&program),
            mentions: program.functions.ids().map(|it| super::memory_ssa::mentions(&program, it)).collect(),
            halting: FxHashSet::default(),
            uses: Default::default(),
        };
        facts.collect_sets(&solver);
        let (by_types, calls) = Analysis::new(&program, &solver.externals, &entries, entry.is_none());
        facts.narrow_calls(&calls);
        facts.link_calls();
        facts.collect_effects();
        facts.find_returning();
        facts.sum_up();
        let ops = program.functions.ids().flat_map(|it| Point::all(&program, it));
        facts.halting = ops
            .filter(|&(point, op)| facts.halts_at(point, op))
            .map(|it| (it.0.function, it.0.node))
            .collect();
        let mut changes;
        (facts.typed, changes) = by_types.finish(&facts);
        facts
            .effects
            .values_mut()
            .zip(changes.values_mut())
            .for_each(|(own, it)| own.changes = std::mem::take(it));
        facts
    }

    /// Answers what each search would ask again.
    fn sum_up(&mut self) {
        let program = self.program.clone();
        let nodes =
            |it: usize| program.functions[FunctionId::new(it)].body.as_ref().map_or(0, |it| it.nodes.len());
        let size = |it: FunctionId| self.reaches[it].ones().chain([it.index()]).map(nodes).sum();
        self.sizes = program.functions.ids().map(size).collect();
        let refuses = |&it: &FunctionId| {
            !self.returns[it] || self.externals[it].is_some_and(|it| it.role == Role::Assume)
        };
        self.refusing = program.functions.ids().filter(refuses).map(Id::index).collect();
        for entry in program.functions.ids() {
            if self.is_called_from_outside(entry) {
                self.running.grow_and_insert(entry.index());
                self.running.union_with(&self.reaches[entry]);
            }
        }
        let is_variable = |&id: &GlobalId| {
            let cells = self.extent(self.address(Object::of_global(&program, id)));
            program.globals[id].initial.is_none() || self.meets(cells, &self.total.writes)
        };
        self.variables = program.globals.ids().filter(is_variable).collect();
    }

    fn intern(&mut self, cells: &[CellId]) -> SetId {
        SetId::new(self.sets.insert_full(cells.into()).0)
    }

    fn collect_sets(&mut self, solver: &Solver) {
        let program = solver.program;
        self.intern(&[]);
        for (function, slot, cells) in solver.slots() {
            let set = self.intern(&cells);
            self.points_to.insert((function, slot), set);
        }
        for id in self.cells.all.ids() {
            let object = self.cells.all[id].object;
            if self.cells.find(program, object, Some(0)) == Some(id) {
                let set = self.intern(&[id]);
                self.addresses.insert(object, set);
            }
        }
        (0..self.sets.len()).for_each(|set| self.add_footprint(SetId::new(set), None));
        for (point, op) in program.functions.ids().flat_map(|function| Point::all(program, function)) {
            for access in Access::of(op) {
                self.add_footprint(self.points_to(point.function, access.pointer), access.size);
            }
        }
    }

    fn add_footprint(&mut self, set: SetId, size: Option<u64>) {
        if !self.footprints.contains_key(&(set, size)) {
            let mut cells = FixedBitSet::with_capacity(self.cells.all.len());
            let mut whole = FxHashSet::default();
            for &start in self.cells(set) {
                if size.is_some() || self.cells.all[start].array > 0 || whole.insert(self.object(start)) {
                    cells.extend(self.cells.covered(&self.program, start, size).map(Id::index));
                }
            }
            let footprint = self.intern(&cells.ones().map(CellId::new).collect::<Vec<_>>());
            self.footprints.insert((set, size), footprint);
        }
    }

    /// The nodes that can run from `start` on, before `end`.
    pub fn following(&self, function: FunctionId, start: NodeId, end: Option<NodeId>) -> Vec<NodeId> {
        let mut seen = FixedBitSet::with_capacity(body(&self.program, function).nodes.len());
        let mut pending = vec![start];
        while let Some(node) = pending.pop() {
            if Some(node) != end && !seen.put(node.index()) && !self.halts_in(function, node) {
                pending.extend(body(&self.program, function).nodes[node].terminator.successors());
            }
        }
        seen.ones().map(NodeId::new).collect()
    }

    pub(super) fn halts_in(&self, function: FunctionId, node: NodeId) -> bool {
        Point::in_node(&self.program, function, node).any(|(point, op)| self.halts_at(point, op))
    }

    /// The same, once it is known which functions return.
    pub fn is_halting(&self, function: FunctionId, node: NodeId) -> bool {
        self.halting.contains(&(function, node))
    }

    pub fn halts_at(&self, point: Point, op: &Op) -> bool {
        matches!(op, Op::Call(call) if matches!(call.callee, Callee::Direct(_)))
            && !self.callees(point).iter().any(|&callee| self.returns[callee])
    }

    pub fn may_return(&self, function: FunctionId) -> bool {
        self.returns[function]
    }

    pub fn cells(&self, set: SetId) -> &[CellId] {
        &self.sets[set.index()]
    }

    pub fn object(&self, cell: CellId) -> Object {
        self.cells.all[cell].object
    }

    pub fn points_to(&self, function: FunctionId, operand: Operand) -> SetId {
        match operand {
            Operand::Slot(slot) => self.points_to.get(&(function, slot)).copied().unwrap_or_default(),
            Operand::Global(global) => self.address(Object::of_global(&self.program, global)),
            Operand::Function(function) => self.address(Object::Function(function)),
            Operand::Constant(_) => SetId::default(),
        }
    }

    /// The set that holds only the start of the object.
    pub fn address(&self, object: Object) -> SetId {
        self.addresses.get(&object).copied().unwrap_or_default()
    }

    /// An empty set counts: nothing is known about a pointer in code that nothing calls.
    pub fn may_be_null(&self, set: SetId) -> bool {
        self.cells(set).first().is_none_or(|&first| self.object(first) == Object::Null)
    }

    /// The cells that an access may touch.
    pub fn footprint(&self, function: FunctionId, pointer: Operand, size: Option<u64>) -> SetId {
        let set = self.points_to(function, pointer);
        self.footprints.get(&(set, size)).copied().unwrap_or_else(|| self.extent(set))
    }

    /// The cells that a pointer can be moved to.
    pub fn extent(&self, set: SetId) -> SetId {
        self.footprints.get(&(set, None)).copied().unwrap_or(set)
    }

    pub fn meets(&self, set: SetId, cells: &FixedBitSet) -> bool {
        self.cells(set).iter().any(|cell| cells.contains(cell.index()))
    }

    /// Adds the other name of a cell that has leaked: the outside stands for all of them.
    pub fn with_aliases(&self, cells: &FixedBitSet) -> FixedBitSet {
        let [outside, text] = [Object::Outside, Object::Text].map(|it| self.cells.of(it)[0].index());
        let mut all = cells.clone();
        if cells.contains(outside) {
            all.union_with(&self.escaped_cells);
        } else if !cells.is_disjoint(&self.escaped_cells) {
            all.grow_and_insert(outside);
        }
        if cells.contains(text) {
            all.union_with(&self.escaped_text);
        } else if !cells.is_disjoint(&self.escaped_text) {
            all.grow_and_insert(text);
        }
        all
    }

    /// Whether each call of the function counts as an allocation site of its own.
    pub fn is_wrapper(&self, function: FunctionId) -> bool {
        self.wrappers.contains(&function)
    }

    /// Whether the allocation here may give null.
    pub fn may_fail(&self, point: Point) -> bool {
        self.failing.contains(&point)
    }

    pub fn effects(&self, function: FunctionId) -> &Effects {
        &self.effects[function]
    }

    pub fn external(&self, function: FunctionId) -> Option<External> {
        self.externals[function]
    }

    pub fn callees(&self, point: Point) -> &[FunctionId] {
        self.callees.get(&point).map_or(&[], Vec::as_slice)
    }

    pub fn callers(&self, function: FunctionId) -> &[Point] {
        &self.callers[function]
    }

    /// Whether there is a chain of one or more calls.
    pub fn reaches(&self, caller: FunctionId, callee: FunctionId) -> bool {
        self.reaches[caller].contains(callee.index())
    }

    pub(super) fn size(&self, function: FunctionId) -> usize {
        self.sizes[function]
    }

    /// Whether it calls something that does not return, or that assumes something.
    pub fn may_refuse(&self, function: FunctionId) -> bool {
        !self.reaches[function].is_disjoint(&self.refusing)
    }

    /// Whether a run may start with it. Other functions are called from outside only by their addresses.
    pub fn is_entry(&self, function: FunctionId) -> bool {
        self.entries.binary_search(&function).is_ok()
    }

    pub fn is_called_from_outside(&self, function: FunctionId) -> bool {
        self.escaped.contains(&Object::Function(function))
    }

    /// Whether any chain of calls leads to it from the outside.
    pub fn can_run(&self, function: FunctionId) -> bool {
        self.running.contains(function.index())
    }

    pub fn externals_at(&self, point: Point) -> impl Iterator<Item = External> {
        self.callees(point).iter().filter_map(|&callee| self.externals[callee])
    }

    /// Whether the instruction may run code that we can't see.
    pub fn is_opaque(&self, point: Point, op: &Op) -> bool {
        let Op::Call(call) = op else { return matches!(op, Op::Unsupported(_)) };
        self.externals_at(point).any(|it| it.role == Role::Opaque) || self.may_call_outside(point, call)
    }

    /// Whether a call through a pointer may be of a function that is not among its callees.
    pub fn may_call_outside(&self, point: Point, call: &Call) -> bool {
        let Callee::Indirect(pointer) = call.callee else { return false };
        let cells = self.cells(self.points_to(point.function, pointer));
        !self.closed_calls.contains(&point)
            && (cells.is_empty() || cells.iter().any(|&cell| self.object(cell) == Object::Outside))
    }

    /// What the instruction itself accesses, or the library function that it calls.
    pub fn accesses(&self, point: Point, op: &Op) -> Vec<Access> {
        let Op::Call(call) = op else { return Access::of(op) };
        let mut all: Vec<_> =
            self.externals_at(point).flat_map(|it| it.accesses(&self.program, call)).collect();
        if let Callee::Indirect(pointer) = call.callee {
            all.push(Access { pointer, size: Some(0), writes: false, is_required: true });
        }
        all
    }

    /// The pointer that the instruction may pass to `free` or `realloc`.
    pub fn freed_at(&self, point: Point) -> Option<Operand> {
        let first = point.call(&self.program)?.arguments.first()?.value;
        self.externals_at(point).any(|it| matches!(it.role, Role::Free | Role::Reallocate)).then_some(first)
    }
}
