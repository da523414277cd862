//! What each function may write and free, with all that it calls, and what code without a body may.

use indexmap::IndexSet;
use pathfold_ir::{Call, FunctionId, Op, Operand, Returns, Role, Storage, Table, library_function};
use rustc_hash::{FxBuildHasher, FxHashSet};

use super::constraints::{is_of_library, is_understood};
use super::footprints::Collector;
use super::layout::{CHARACTERS, Target};
use super::solver::{Holder, NodeId};
use super::{Changes, Places, Region};
use crate::pointers::body;
use crate::pointers::memory_ssa::carried;
use crate::{External, Facts, Point};

/// The library's variables that its everyday functions leave alone.
const SELDOM_WRITTEN: [&str; 7] = ["stdin", "stdout", "stderr", "optarg", "optind", "optopt", "opterr"];

/// What the code without a body does that an instruction runs.
#[derive(Default, PartialEq, Eq, Hash)]
struct Hidden {
    /// Whether it may be the program's own code, which can change anything.
    is_unknown: bool,
    /// Whether it may use what a library was given earlier.
    is_opaque: bool,
    writes: Vec<Places>,
    frees: Vec<Places>,
    callbacks: Vec<FunctionId>,
}

impl Collector<'_> {
    pub(super) fn collect_changes(&mut self) -> Table<FunctionId, Changes> {
        let (facts, program) = (self.facts, self.solver.program);
        let mut all: Table<FunctionId, Changes> =
            program.functions.ids().map(|_| Changes::default()).collect();
        let (mut kinds, mut uses, mut added) =
            (IndexSet::<_, FxBuildHasher>::default(), Vec::new(), FxHashSet::default());
        for (point, op) in program.functions.ids().flat_map(|function| Point::all(program, function)) {
            let (function, typed) = (point.function, &self.typed);
            for access in facts.accesses(point, op).into_iter().filter(|it| it.writes) {
                let places = typed.touched(function, access.pointer, facts.length_of(point, access));
                let (is_own, Changes { writes, fills, .. }) =
                    (is_own(facts, point, access.pointer), &mut all[function]);
                if added.insert((function, places, is_own)) {
                    if is_own { fills } else { writes }.add(typed.get(places));
                }
            }
            facts
                .freed_at(point)
                .into_iter()
                .for_each(|it| all[function].frees.add(typed.get(typed.touched(function, it, None))));
            if facts.is_opaque(point, op) || facts.externals_at(point).next().is_some() {
                let kind = kinds.insert_full(self.hidden(point, op)).0;
                self.typed.hidden.insert(point, kind);
                uses.push((function, kind));
            }
        }
        uses.sort_unstable();
        uses.dedup();
        let mut hidden = self.changes_of(&kinds);
        let kept = self.solver.node(Holder::Kept);
        let (kept, mut order) = (
            self.functions_in(kept),
            Vec::from_iter(program.functions.ids().filter(|&it| facts.external(it).is_none())),
        );
        order.sort_by_key(|&it| facts.size(it));
        let mut before = Table::default();
        while before != all {
            before.clone_from(&all);
            let mut later = Changes::default();
            kept.iter().for_each(|&it| later.include(&all[it]));
            for (kind, (changes, _)) in
                kinds.iter().zip(&mut hidden).filter(|it| it.0.is_opaque || it.0.is_unknown)
            {
                changes.include(&later);
                kind.callbacks.iter().for_each(|&it| changes.include(&all[it]));
            }
            uses.iter().for_each(|&(function, kind)| all[function].include(&hidden[kind].0));
            for &callee in &order {
                let own = all[callee].clone();
                facts
                    .callers(callee)
                    .chunk_by(|a, b| a.function == b.function)
                    .for_each(|it| all[it[0].function].include(&own));
            }
        }
        self.typed.hidden_changes = hidden;
        all
    }

    fn hidden(&mut self, point: Point, op: &Op) -> Hidden {
        let (facts, program, mut hidden) = (self.facts, self.solver.program, Hidden::default());
        let opaque = |&it: &FunctionId| facts.external(it).is_some_and(|it| it.role == Role::Opaque);
        let callees = || facts.callees(point).iter().copied().filter(opaque);
        let Op::Call(call) = op else { return Hidden { is_unknown: true, ..hidden } };
        if facts.may_call_outside(point, call) || callees().any(|it| !is_of_library(program, it)) {
            return Hidden { is_unknown: true, ..hidden };
        }
        callees().for_each(|callee| self.give_to_library(point, call, callee, &mut hidden));
        hidden.is_unknown =
            hidden.callbacks.iter().any(|&it| facts.external(it).is_some_and(|it| it.role == Role::Free));
        // The library fills in what it returns.
        let is_the_programs = |it: External| it.acquires() || it.returns == Returns::First;
        let result =
            program.types.element(call.result_ty).filter(|_| !facts.externals_at(point).all(is_the_programs));
        let is_unlisted = facts.externals_at(point).any(|it| it.stores_pointer_through(0));
        let target = result.and_then(|it| self.solver.layout.of_type(program, it));
        if let Some(target) = target.filter(|it| is_unlisted || matches!(it, Target::Inside(..))) {
            let node = self.solver.node(Holder::Just(target));
            hidden.writes.push(self.footprint(node, None, None));
        }
        hidden
    }

    fn give_to_library(&mut self, point: Point, call: &Call, callee: FunctionId, hidden: &mut Hidden) {
        let program = self.solver.program;
        hidden.is_opaque = true;
        if library_function(&program.functions[callee].name).synchronises {
            let handed = self.solver.node(Holder::Handed);
            hidden.callbacks.extend(self.functions_in(handed));
        }
        for (index, argument) in call.arguments.iter().enumerate() {
            let Some(node) = self.solver.operand(point.function, argument.value) else { continue };
            hidden.callbacks.extend(self.functions_in(node));
            if program.signature(callee).points_to_const.get(index) != Some(&true) {
                // Of a structure that holds one of the library's, the library knows only that part.
                let is_understood = is_understood(program, callee, call, index);
                let extent = program
                    .types
                    .element(argument.ty)
                    .and_then(|it| program.types.size(it))
                    .filter(|_| is_understood);
                let places = self.of_pointer(point.function, argument.value, None, extent);
                hidden.writes.push(places);
                hidden.frees.extend(is_understood.then_some(places));
            }
        }
    }

    fn functions_in(&self, node: NodeId) -> Vec<FunctionId> {
        let function = |target| if let Target::Function(it) = target { Some(it) } else { None };
        self.solver.targets_of(node).filter_map(function).collect()
    }

    /// Without their callbacks.
    fn changes_of(&mut self, kinds: &IndexSet<Hidden, FxBuildHasher>) -> Vec<(Changes, Region)> {
        let program = self.solver.program;
        let (mut own, mut often) = (Vec::new(), vec![self.solver.layout.errno()]);
        for (id, global) in program.globals.iter().filter(|(_, it)| !it.read_only) {
            let is_left_alone = global.name.as_deref().is_some_and(|it| SELDOM_WRITTEN.contains(&it));
            let target = self.solver.layout.of_global(program, id);
            match global.initial {
                None if !is_left_alone => often.extend(self.solver.layout.touched(program, target, None)),
                Some(_) if !program.is_built_in(global.span) => {}
                _ => own.extend(self.solver.layout.touched(program, target, None)),
            }
        }
        let [understood, handed] = [Holder::Understood, Holder::Handed].map(|it| self.solver.node(it));
        let [often, own, text, shared] =
            [often, own, vec![CHARACTERS], self.solver.layout.shared(None).collect()]
                .map(|it| self.intern(it, Vec::new(), true));
        let [understood, handed] = [understood, handed].map(|it| self.footprint(it, None, None));
        let region = |all: &[Places]| {
            let mut region = Region::default();
            all.iter().for_each(|&it| region.add(self.typed.get(it)));
            region
        };
        let (plain, opaque, mut unknown) = (
            region(&[often]),
            region(&[often, own, understood, text]),
            region(&[often, own, shared, handed]),
        );
        unknown.cells.union_with(&self.facts.opaque.writes);
        let changes = |kind: &Hidden| {
            let mut changes =
                Changes { writes: region(&kind.writes), frees: region(&kind.frees), ..Changes::default() };
            changes.writes.include(if kind.is_unknown {
                &unknown
            } else if kind.is_opaque {
                &opaque
            } else {
                &plain
            });
            if kind.is_unknown {
                changes.frees.include(&unknown);
            }
            (changes.clone(), changes.writes)
        };
        kinds.iter().map(changes).collect()
    }
}

/// Whether the pointer is into a variable or a new block of this very call, which no caller can know.
fn is_own(facts: &Facts, at: Point, mut pointer: Operand) -> bool {
    let body = body(&facts.program, at.function);
    for instr in body.nodes[at.node].instrs[..at.instr as usize].iter().rev() {
        if instr.op.result().map(Operand::Slot) == Some(pointer) && !matches!(instr.op, Op::Create { .. }) {
            let Some(from) = carried(&instr.op) else { break };
            pointer = from;
        }
    }
    matches!(pointer, Operand::Slot(slot) if body.slots[slot].storage == Storage::Object || facts.new_blocks.contains(&(at.function, slot)))
}
