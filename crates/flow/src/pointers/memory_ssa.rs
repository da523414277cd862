//! Memory SSA: a load has a mu of each cell that it may read, and a store a chi of each that it may write. So
//! has a call, by its callees' ref and mod sets (the paper's Figure 3).
//!
//! The form is built on demand, one version at a time. Walking from a definition to the next ones meets
//! exactly its uses, so the phi functions need no nodes of their own.

use fixedbitset::FixedBitSet;
use pathfold_ir::{Comparison, FunctionId, Id, NodeId, NodeKind, Op, Operand, Scalar, SlotId, Terminator};

use super::cells::is_singular;
use super::{CellId, Facts, Object, Point, Tracked, body};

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
}

impl Definition {
    pub fn after(point: Point, variable: Variable) -> Self {
        Self { variable, from: point.next() }
    }

    pub fn on_entry(facts: &Facts, function: FunctionId, variable: Variable) -> Self {
        Self { variable, from: Point { function, node: body(&facts.program, function).start, instr: 0 } }
    }

    /// The instruction that makes it, unless the function starts with it.
    pub fn point(self) -> Option<Point> {
        Some(Point { instr: self.from.instr.checked_sub(1)?, ..self.from })
    }
}

impl Facts {
    /// Visits the instructions that see a version, and the function's return, until `visit` gives false.
    /// A bad pointer is followed only up to its first dereference, and null not past a test that excludes it.
    pub(super) fn walk(
        &self,
        definition: Definition,
        tracked: Tracked,
        mut visit: impl FnMut(Point, Option<&Op>) -> bool,
    ) {
        let Definition { variable, from } = definition;
        let body = body(&self.program, from.function);
        let mut seen = FixedBitSet::with_capacity(body.nodes.len());
        let mut pending = vec![(from, false)];
        'paths: while let Some((start, is_tested)) = pending.pop() {
            let node = &body.nodes[start.node];
            for (point, op) in
                Point::in_node(&self.program, start.function, start.node).skip(start.instr as usize)
            {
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
            Op::Create { slot, .. } => return self.object(cell) == Object::Local(point.function, slot),
            _ => return false,
        };
        if !self.touches(point.function, target, Some(size), cell) {
            return false;
        }
        let targets = self.cells(self.points_to(point.function, target)).iter();
        let mut targets = targets.map(|&it| self.cells.all[it]).filter(|it| it.object != Object::Null);
        let (Some(only), None) = (targets.next(), targets.next()) else { return false };
        let is_recursive = matches!(only.object, Object::Local(owner, _) if self.reaches(owner, owner));
        let place = only
            .object
            .ty(&self.program)
            .zip(only.offset)
            .filter(|_| !matches!(only.object, Object::Heap(_)));
        !is_recursive && place.is_some_and(|(ty, offset)| is_singular(&self.program.types, ty, offset))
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

    fn is_known(&self, function: FunctionId, address: Operand) -> bool {
        const MOST_TARGETS: usize = 16;
        self.cells(self.points_to(function, address)).len() <= MOST_TARGETS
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
