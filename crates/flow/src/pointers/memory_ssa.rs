//! Memory SSA: a load has a mu of each cell that it may read, and a store a chi of each that it may write. So
//! has a call, by its callees' ref and mod sets (the paper's Figure 3).
//!
//! The form is built on demand, one version at a time. Walking from a definition to the next ones meets
//! exactly its uses, so the phi functions need no nodes of their own.

use fixedbitset::FixedBitSet;
use pathfold_ir::{
    Comparison, FunctionId, Id, NodeId, NodeKind, Op, Operand, Program, RecordId, Scalar, SlotId, Storage,
    Table, Terminator, Type, TypeId, Types,
};
use rustc_hash::FxHashMap;

use super::cells::{Cell, is_singular};
use super::{CellId, Facts, Object, Point, SetId, Tracked, body};

/// Too little is known of a pointer with more, be they cells or functions.
const MOST_TARGETS: usize = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Variable {
    Slot(SlotId),
    Cell(CellId),
}

/// A version of a variable: a node of the value-flow graph.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Definition {
    pub variable: Variable,
    /// The first instruction that sees it.
    pub from: Point,
    /// For a cell, how the pointer was put there, if that is known.
    pub ty: Option<Stored>,
}

/// A place in memory as the text of an access has it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Stored {
    ty: TypeId,
    /// The innermost structure that it is a member of, and where.
    member: Option<(RecordId, u64)>,
}

impl Definition {
    pub fn after(point: Point, variable: Variable) -> Self {
        Self { variable, from: point.next(), ty: None }
    }

    pub fn on_entry(facts: &Facts, function: FunctionId, variable: Variable) -> Self {
        let from = Point { function, node: body(&facts.program, function).start, instr: 0 };
        Self { variable, from, ty: None }
    }

    pub fn typed(self, ty: Option<Stored>) -> Self {
        Self { ty: ty.filter(|_| matches!(self.variable, Variable::Cell(_))), ..self }
    }

    /// The instruction that makes it, unless the function starts with it.
    pub fn point(self) -> Option<Point> {
        Some(Point { instr: self.from.instr.checked_sub(1)?, ..self.from })
    }
}

impl Facts {
    /// Visits the instructions that see a version, and the function's return, until `visit` gives false.
    /// Without `minds_all`, it may leave out the nodes that don't mention a slot, and calls with many callees.
    /// A bad pointer is followed only up to its first dereference, and null not past a test that excludes it.
    pub(super) fn walk(
        &self,
        definition: Definition,
        tracked: Tracked,
        minds_all: bool,
        mut visit: impl FnMut(Point, Option<&Op>) -> bool,
    ) {
        let Definition { variable, from, .. } = definition;
        let body = body(&self.program, from.function);
        let mut seen = FixedBitSet::with_capacity(body.nodes.len());
        let mut pending = vec![(from, false)];
        let mentions = if let Variable::Slot(slot) = variable {
            Some((slot, &self.mentions[from.function][slot]))
        } else {
            None
        };
        // Such a temporary is assigned before its node reads it.
        let ends_with_node = mentions.is_some_and(|(slot, nodes)| {
            nodes[..] == [from.node]
                && body.slots[slot].name.is_none()
                && body.result != Some(slot)
                && from.instr > 0
        });
        'paths: while let Some((start, is_tested)) = pending.pop() {
            let node = &body.nodes[start.node];
            let is_idle = mentions.is_some_and(|it| it.1.binary_search(&start.node).is_err());
            if is_idle && !minds_all && self.is_halting(start.function, start.node) {
                continue;
            }
            let skipped = if is_idle && !minds_all { node.instrs.len() } else { start.instr as usize };
            for (point, op) in Point::in_node(&self.program, start.function, start.node).skip(skipped) {
                if matches!(op, Op::Call(_))
                    && self.callees(point).len() > MOST_TARGETS
                    && !minds_all
                    && op.result().map(Variable::Slot) != Some(variable)
                {
                    continue;
                }
                if !visit(point, Some(op)) || self.replaces(point, op, variable) || self.halts_at(point, op) {
                    continue 'paths;
                }
                // `if (!s->p) s->p = …` is taken to mend the very pointer that it has tested.
                let is_mended = is_tested && self.stores_to(point, op, variable);
                if is_mended || (tracked != Tracked::Local && self.dereferences(point, op, variable)) {
                    continue 'paths;
                }
            }
            let end = Point { instr: node.instrs.len() as u32, ..start };
            if matches!(node.terminator, Terminator::Return) {
                visit(end, None);
            }
            if ends_with_node && !minds_all {
                return;
            }
            let excluded =
                if tracked == Tracked::Null { self.side_without_null(end, variable) } else { None };
            let next =
                node.terminator.successors().filter(|&it| Some(it) != excluded && !seen.put(it.index()));
            let is_tested = excluded.is_some() || (is_tested && node.kind != NodeKind::Connector);
            pending.extend(next.map(|node| (Point { node, instr: 0, ..start }, is_tested)));
        }
    }

    pub(super) fn touches(
        &self,
        function: FunctionId,
        pointer: Operand,
        size: Option<u64>,
        cell: CellId,
    ) -> bool {
        self.cells(self.footprint(function, pointer, size)).binary_search(&cell).is_ok()
    }

    /// Whether the instruction ends the version: an assignment, or a strong update.
    fn replaces(&self, point: Point, op: &Op, variable: Variable) -> bool {
        let cell = match variable {
            Variable::Slot(slot) => return op.result() == Some(slot),
            Variable::Cell(cell) => cell,
        };
        let (target, size) = match *op {
            Op::Store { address, ty, .. } => (address, ty.size()),
            Op::CopyBytes { target, size, .. } | Op::ZeroBytes { target, size } => (target, size),
            Op::Call(ref call) if self.externals_at(point).any(|it| it.counts_bytes) => {
                let [target, _, size] = &call.arguments[..] else { return false };
                let Operand::Constant(size) = size.value else { return false };
                (target.value, size)
            }
            Op::Create { slot, .. } => return self.object(cell) == Object::Local(point.function, slot),
            _ => return false,
        };
        if !self.touches(point.function, target, Some(size), cell) {
            return false;
        }
        let targets = self.cells(self.points_to(point.function, target)).iter();
        let own = self.object(cell);
        let mut targets = targets.map(|&it| self.cells.all[it]).filter(|it| self.may_coexist(it.object, own));
        let (Some(only), None) = (targets.next(), targets.next()) else { return false };
        // Under recursion, a function is taken to mean its own activation's variable.
        let is_recursive = matches!(only.object, Object::Local(owner, _)
            if owner != point.function && self.reaches(owner, owner));
        let place = only
            .object
            .ty(&self.program)
            .zip(only.offset)
            .filter(|_| !matches!(only.object, Object::Heap(_)));
        !is_recursive && place.is_some_and(|(ty, offset)| is_singular(&self.program.types, ty, offset))
    }

    /// Variables of functions that are never under way together don't.
    fn may_coexist(&self, other: Object, own: Object) -> bool {
        match (other, own) {
            (Object::Local(a, _), Object::Local(b, _)) => a == b || self.reaches(a, b) || self.reaches(b, a),
            _ => other != Object::Null,
        }
    }

    fn dereferences(&self, point: Point, op: &Op, variable: Variable) -> bool {
        self.accesses(point, op)
            .iter()
            .any(|it| it.is_required && self.stands_for(point, it.pointer, variable))
    }

    /// The side of a test on which the variable is not null.
    fn side_without_null(&self, end: Point, variable: Variable) -> Option<NodeId> {
        let node = &body(&self.program, end.function).nodes[end.node];
        let Terminator::Branch { condition, then, otherwise } = node.terminator else { return None };
        let tested = match (condition.ty, condition.left, condition.right) {
            (Scalar::Pointer, tested, Operand::Constant(0))
            | (Scalar::Pointer, Operand::Constant(0), tested) => tested,
            _ => return None,
        };
        let side = match condition.comparison {
            Comparison::Equal => otherwise,
            Comparison::NotEqual => then,
            _ => return None,
        };
        self.stands_for(end, tested, variable).then_some(side)
    }

    /// Whether the node has so far made the operand null exactly if the variable is.
    fn stands_for(&self, point: Point, mut operand: Operand, variable: Variable) -> bool {
        let is_slot = |operand| matches!(operand, Operand::Slot(slot) if variable == Variable::Slot(slot));
        let is_cell = |address| matches!(variable, Variable::Cell(cell) if self.touches(point.function, address, Some(8), cell));
        let instrs = &body(&self.program, point.function).nodes[point.node].instrs;
        for instr in instrs[..point.instr as usize].iter().rev() {
            let defines = instr.op.result().map(Operand::Slot) == Some(operand);
            match instr.op {
                _ if is_slot(operand) => return true,
                Op::Copy { to, from } if from == operand && is_slot(Operand::Slot(to)) => return true,
                Op::Store { address, value, .. } if value == operand && is_cell(address) => return true,
                Op::Load { address, .. } if defines => return is_cell(address),
                _ if !defines => {}
                ref op => match carried(op) {
                    Some(from) => operand = from,
                    None => return false,
                },
            }
        }
        is_slot(operand)
    }

    /// Where a copy of `size` bytes puts what a cell holds.
    pub(super) fn copied(
        &self,
        function: FunctionId,
        target: Operand,
        source: Operand,
        size: Option<u64>,
        cell: CellId,
    ) -> Vec<CellId> {
        let cells =
            |operand| self.cells(self.points_to(function, operand)).iter().map(|&it| self.cells.all[it]);
        if !self.is_known(function, target) || !self.is_known(function, source) {
            return Vec::new();
        }
        let held = self.cells.all[cell];
        let starts = cells(source).filter(|start| start.object == held.object);
        let distances = starts.filter_map(|start| held.offset?.checked_sub(start.offset?));
        let distances = distances.filter(|&distance| size.is_none_or(|size| distance < size));
        let moved = |distance| {
            cells(target)
                .filter_map(move |it| self.cells.find(&self.program, it.object, Some(it.offset? + distance)))
        };
        distances.flat_map(moved).collect()
    }

    pub(super) fn stores_to(&self, point: Point, op: &Op, variable: Variable) -> bool {
        matches!((op, variable), (&Op::Store { address, .. }, Variable::Cell(cell))
            if self.touches(point.function, address, Some(8), cell))
    }

    /// Whether a load gives what the cell holds, unless too little is known about its address.
    pub(super) fn loads(&self, function: FunctionId, address: Operand, cell: CellId) -> bool {
        self.touches(function, address, Some(8), cell) && self.is_known(function, address)
    }

    /// Whether a load into `to` may be of a pointer that was stored so. Types and members decide only where the
    /// points-to analysis can't: between several targets, and between the members of a union on the heap.
    pub(super) fn fits(&self, load: Point, to: SlotId, address: Operand, stored: Stored) -> bool {
        let targets = self.cells(self.points_to(load.function, address)).iter().map(|&it| self.cells.all[it]);
        let mut targets = targets.filter(|it| it.object != Object::Null);
        let is_vague = |it: Cell| match (it.object, it.offset) {
            (Object::Heap(_), Some(offset)) => it.object.union_at(&self.program, offset).is_some(),
            (_, offset) => offset.is_none(),
        };
        let is_certain = matches!((targets.next(), targets.next()), (Some(only), None) if !is_vague(only));
        let types = &self.program.types;
        let named =
            |it: Option<(RecordId, u64)>| it.map(|(record, offset)| (&types.records[record].name, offset));
        is_certain
            || (are_alike(types, stored.ty, body(&self.program, load.function).slots[to].ty)
                && named(stored.member) == named(self.member_at(load.function, address)))
    }

    fn member_at(&self, function: FunctionId, address: Operand) -> Option<(RecordId, u64)> {
        let own = if let Operand::Slot(slot) = address { self.members.get(&(function, slot)) } else { None };
        own.copied().or_else(|| innermost(&self.program, function, address, 0)?.member)
    }

    /// The pointer that an access through this address moves.
    pub fn type_at(&self, function: FunctionId, address: Operand) -> Option<Stored> {
        let ty = innermost(&self.program, function, address, 0)?.ty;
        matches!(self.program.types[ty], Type::Pointer(_))
            .then(|| Stored { ty, member: self.member_at(function, address) })
    }

    fn is_known(&self, function: FunctionId, address: Operand) -> bool {
        self.has_few_targets(self.points_to(function, address))
    }

    pub(super) fn has_few_targets(&self, set: SetId) -> bool {
        self.cells(set).len() <= MOST_TARGETS
    }

    /// The cells in which a store puts a pointer, unless too little is known about its address.
    pub fn stored(&self, function: FunctionId, address: Operand, size: u64) -> impl Iterator<Item = CellId> {
        let is_known = self.is_known(function, address);
        let cells = self.cells(self.footprint(function, address, Some(size))).iter().copied();
        // Outside memory is one cell. Only in a library is it what the program mostly works on.
        let counts = |cell| self.is_library || self.object(cell) != Object::Outside;
        cells.filter(move |&it| is_known && self.cells.all[it].array == 0 && counts(it))
    }
}

pub(super) fn mentions(program: &Program, function: FunctionId) -> Table<SlotId, Vec<NodeId>> {
    let Some(body) = &program.functions[function].body else { return Table::default() };
    let mut mentions: Table<_, Vec<_>> = body.slots.ids().map(|_| Vec::new()).collect();
    for (id, node) in body.nodes.iter() {
        let ops = node
            .instrs
            .iter()
            .flat_map(|it| it.op.operands().into_iter().chain(it.op.result().map(Operand::Slot)));
        for operand in ops.chain(node.terminator.operands()) {
            if let Operand::Slot(slot) = operand
                && mentions[slot].last() != Some(&id)
            {
                mentions[slot].push(id);
            }
        }
    }
    mentions
}

pub(super) fn members(program: &Program) -> FxHashMap<(FunctionId, SlotId), (RecordId, u64)> {
    let member = |(point, op): (Point, &Op)| {
        let &Op::Member { to, base, offset, .. } = op else { return None };
        Some(((point.function, to), innermost(program, point.function, base, offset)?.member?))
    };
    program.functions.ids().flat_map(|it| Point::all(program, it)).filter_map(member).collect()
}

/// Whether the node has made the address as that of a member of a union.
pub(super) fn is_in_union(program: &Program, at: Point, address: Operand) -> bool {
    let earlier = &body(program, at.function).nodes[at.node].instrs[..at.instr as usize];
    let (base, offset) =
        match earlier.iter().map(|it| &it.op).rfind(|it| it.result().map(Operand::Slot) == Some(address)) {
            Some(&Op::Member { base, offset, .. }) => (base, offset),
            _ => (address, 0),
        };
    innermost(program, at.function, base, offset)
        .and_then(|it| it.member)
        .is_some_and(|it| program.types.records[it.0].is_union)
}

/// What lies at this offset from an address. The members of a union are not told apart.
fn innermost(program: &Program, function: FunctionId, address: Operand, mut offset: u64) -> Option<Stored> {
    let types = &program.types;
    let ty = match address {
        Operand::Slot(slot) => match &body(program, function).slots[slot] {
            about if about.storage == Storage::Object => about.ty,
            about => types.element(about.ty)?,
        },
        Operand::Global(global) => program.globals[global].ty,
        _ => return None,
    };
    let mut stored = Stored { ty, member: None };
    while let Type::Record(record) = types[stored.ty] {
        let about = &types.records[record];
        let field = about.fields.iter().rfind(|it| it.offset <= offset)?;
        if about.is_union {
            return Some(Stored { member: Some((record, offset)), ..stored });
        }
        stored = Stored { ty: field.ty, member: Some((record, offset)) };
        offset -= field.offset;
    }
    Some(stored)
}

/// Whether a value of one type may be read as the other.
fn are_alike(types: &Types, a: TypeId, b: TypeId) -> bool {
    match (&types[a], &types[b]) {
        (Type::Void, _) | (_, Type::Void) | (Type::Function(_), Type::Function(_)) => true,
        (&Type::Pointer(a), &Type::Pointer(b)) | (&Type::Array(a, _), &Type::Array(b, _)) => {
            are_alike(types, a, b)
        }
        (Type::Int(a), Type::Int(b)) => a.bits() == b.bits(),
        // Each file has its own copy of a record.
        (&Type::Record(a), &Type::Record(b)) => types.records[a].name == types.records[b].name,
        _ => a == b,
    }
}

/// The pointer from which an instruction derives its result.
pub(super) fn carried(op: &Op) -> Option<Operand> {
    match *op {
        Op::Copy { from, .. }
        | Op::Member { base: from, .. }
        | Op::Offset { base: from, .. }
        | Op::Widen { pointer: from, .. }
        | Op::Convert { from_ty: Scalar::Pointer, to_ty: Scalar::Pointer, operand: from, .. } => Some(from),
        _ => None,
    }
}
