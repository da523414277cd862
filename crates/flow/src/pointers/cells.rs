//! Abstract objects, and the cells that they are divided into: one for each field, whatever the array index.

use fixedbitset::FixedBitSet;
use pathfold_ir::{FunctionId, GlobalId, Id, Op, Operand, Program, SlotId, Table, Type, TypeId, Types, id};
use rustc_hash::FxHashMap;

use super::sparse::Sparse;
use super::{Point, body};

id!(pub CellId);

/// Further fields of one object are not told apart. This also ends cycles that keep adding an offset.
const MOST_CELLS: usize = 400;
const MOST_UNTYPED_CELLS: usize = 32;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Object {
    Null,
    /// All memory that the program did not make.
    Outside,
    Function(FunctionId),
    Global(GlobalId),
    /// All string literals. Telling them apart would only fill the sets.
    Literal,
    /// The part of the outside that holds no pointers, such as the program's arguments.
    Text,
    /// The lists that `main` is given.
    Arguments,
    Local(FunctionId, SlotId),
    /// A function's arguments after `...`.
    Variadic(FunctionId),
    /// All blocks from one allocation site.
    Heap(Point),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Cell {
    pub(super) object: Object,
    /// Missing for the cell that stands for any place in the object.
    pub(super) offset: Option<u64>,
    /// The size of the array member that the pointer stays in, or 0.
    pub(super) array: u64,
}

#[derive(Default)]
pub(super) struct Cells {
    pub(super) all: Table<CellId, Cell>,
    ids: FxHashMap<Cell, CellId>,
    /// The answers of [`Self::at`].
    asked: FxHashMap<Cell, CellId>,
    holders: FixedBitSet,
    by_object: FxHashMap<Object, Vec<CellId>>,
}

impl Cells {
    pub(super) fn at(
        &mut self,
        program: &Program,
        object: Object,
        offset: Option<u64>,
        array: u64,
    ) -> CellId {
        let question = Cell { object, offset, array };
        self.asked.get(&question).copied().unwrap_or_else(|| {
            let id = self.add(program, normalized(program, object, offset, array));
            self.asked.insert(question, id);
            id
        })
    }

    fn add(&mut self, program: &Program, cell @ Cell { object, .. }: Cell) -> CellId {
        if let Some(&id) = self.ids.get(&cell) {
            return id;
        }
        let most = if object.ty(program).is_some() { MOST_CELLS } else { MOST_UNTYPED_CELLS };
        if cell.offset.is_some() && self.of(object).len() >= most {
            return self.at(program, object, None, 0);
        }
        let id = self.all.push(cell);
        self.ids.insert(cell, id);
        self.by_object.entry(object).or_default().push(id);
        self.holders.extend(object.may_hold_pointers(program).then_some(id.index()));
        id
    }

    /// Whether its object may.
    pub(super) fn may_hold_pointers(&self, cell: CellId) -> bool {
        self.holders.contains(cell.index())
    }

    pub(super) fn count_holders(&self, cells: &Sparse) -> u32 {
        cells.iter().filter(|&it| self.may_hold_pointers(it)).count() as u32
    }

    pub(super) fn find(&self, program: &Program, object: Object, offset: Option<u64>) -> Option<CellId> {
        self.ids.get(&normalized(program, object, offset, 0)).copied()
    }

    pub(super) fn of(&self, object: Object) -> &[CellId] {
        self.by_object.get(&object).map_or(&[], Vec::as_slice)
    }

    /// The cells that start within an access at `start`. Two accesses can overlap only if they share one.
    pub(super) fn covered(
        &self,
        program: &Program,
        start: CellId,
        size: Option<u64>,
    ) -> impl Iterator<Item = CellId> {
        let Cell { object, offset, array } = self.all[start];
        let size = if array > 0 { Some(array) } else { size };
        let range = offset.zip(size).map(|(offset, size)| offset..offset.saturating_add(size.max(1)));
        let is_writable = match object {
            Object::Null | Object::Function(_) | Object::Literal => false,
            Object::Global(global) => !program.globals[global].read_only,
            _ => true,
        };
        let cells = if is_writable { self.of(object) } else { &[] };
        cells.iter().copied().filter(move |&cell| {
            range.as_ref().is_none_or(|range| self.all[cell].offset.is_some_and(|at| range.contains(&at)))
        })
    }
}

impl Object {
    pub fn of_global(program: &Program, id: GlobalId) -> Self {
        let (global, types) = (&program.globals[id], &program.types);
        let is_text = matches!(types[global.ty], Type::Array(it, _) if matches!(types[it], Type::Int(_)));
        if is_text && global.read_only && global.name.is_none() { Self::Literal } else { Self::Global(id) }
    }

    /// Whether it stands for objects that have leaked.
    pub(super) fn is_outside(self) -> bool {
        matches!(self, Self::Outside | Self::Text)
    }

    pub(super) fn may_be_block(self) -> bool {
        self.is_outside() || matches!(self, Self::Heap(_))
    }

    pub(super) fn may_hold_pointers(self, program: &Program) -> bool {
        let (types, mut ty) = (&program.types, self.ty(program));
        while let Some(&Type::Array(element, _)) = ty.map(|ty| &types[ty]) {
            ty = Some(element);
        }
        !matches!(self, Self::Null | Self::Function(_) | Self::Literal | Self::Text)
            && ty.is_none_or(|ty| !matches!(types[ty], Type::Int(_) | Type::Float(_)))
    }

    /// The size of the union at this offset, whose members share one cell.
    pub(super) fn union_at(self, program: &Program, offset: u64) -> Option<u64> {
        let (_, ty) = in_first_elements(&program.types, self.ty(program)?, offset)?;
        program.types.size(ty).filter(|_| matches!(program.types[ty], Type::Record(_)))
    }

    pub(super) fn holds_integer_at(self, program: &Program, offset: u64) -> bool {
        let there = self.ty(program).and_then(|ty| in_first_elements(&program.types, ty, offset));
        there.is_some_and(|it| matches!(program.types[it.1], Type::Int(_)))
    }

    /// For a block, the type of the elements that the program takes it to have.
    pub fn ty(self, program: &Program) -> Option<TypeId> {
        match self {
            Self::Global(global) => Some(program.globals[global].ty),
            Self::Local(function, slot) => Some(body(program, function).slots[slot].ty),
            Self::Heap(site) => {
                let (body, types) = (body(program, site.function), &program.types);
                let mut holder = site.call(program)?.to?;
                for instr in &body.nodes[site.node].instrs[site.instr as usize + 1..] {
                    if matches!(instr.op, Op::Copy { .. } | Op::Convert { .. } | Op::Widen { .. })
                        && instr.op.operands() == [Operand::Slot(holder)]
                    {
                        holder = instr.op.result()?;
                    }
                }
                types.element(body.slots[holder].ty).filter(|&it| types.size(it).is_some_and(|size| size > 1))
            }
            _ => None,
        }
    }
}

fn normalized(program: &Program, object: Object, offset: Option<u64>, array: u64) -> Cell {
    let offset = match (object, object.ty(program)) {
        (_, Some(ty)) => offset.and_then(|offset| Some(in_first_elements(&program.types, ty, offset)?.0)),
        (Object::Heap(_), None) => offset,
        (_, None) => None,
    };
    Cell { object, offset, array: if offset.is_some() { array } else { 0 } }
}

/// The offset with every array index set to 0, and that of a union for all its members. Also the type there.
fn in_first_elements(types: &Types, mut ty: TypeId, mut offset: u64) -> Option<(u64, TypeId)> {
    let mut start = 0;
    loop {
        match types[ty] {
            Type::Array(element, _) => (ty, offset) = (element, offset.checked_rem(types.size(element)?)?),
            Type::Record(record) if !types.records[record].is_union => {
                let field = types.records[record].fields.iter().rfind(|field| field.offset <= offset)?;
                (ty, start, offset) = (field.ty, start + field.offset, offset - field.offset);
            }
            _ => return Some((start, ty)),
        }
    }
}

/// Whether the object has one instance of each cell, so that a store replaces what it held.
pub(super) fn is_singular(types: &Types, mut ty: TypeId, mut offset: u64) -> bool {
    while let Type::Record(record) = types[ty] {
        let fields = &types.records[record].fields;
        let Some(field) = fields.iter().rfind(|field| field.offset <= offset) else { return false };
        (ty, offset) = (field.ty, offset - field.offset);
    }
    !matches!(types[ty], Type::Array(..))
}
