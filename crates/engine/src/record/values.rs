//! The variables and objects of the current state, as cells that people can read.

use std::collections::BTreeMap;

use pathfold_ir::{BitField, IntKind, Scalar, Storage, Type, TypeId};
use pathfold_wire::{Binding, Region};
use rustc_apfloat::Float;

use super::expression::Printer;
use crate::machine::{Activation, Machine};
use crate::memory::leaves;
use crate::state::{Location, ObjectId, Origin};
use crate::value::{Byte, Pointer, Rare, Value, Word};

const MOST_CELLS: usize = 64;
const MOST_FRAMES: usize = 32;
const MOST_OBJECTS: usize = 48;

/// A variable or an object.
pub(super) struct Shown {
    pub(super) name: String,
    pub(super) ty: String,
    pub(super) object: Option<ObjectId>,
    pub(super) region: Region,
    pub(super) is_alive: bool,
    pub(super) cells: Vec<Cell>,
    pub(super) omitted: u64,
}

pub(super) struct Cell {
    pub(super) path: String,
    /// Its slot, or its first byte.
    pub(super) location: Location,
    pub(super) ty: Scalar,
    pointee: Option<TypeId>,
    pub(super) value: Value,
}

/// All that is in view.
pub(super) struct Scene {
    /// For the innermost calls of the user's functions, innermost first.
    pub(super) frames: Vec<Vec<Shown>>,
    pub(super) others: Vec<Shown>,
}

impl Cell {
    pub(super) fn holding(&self, value: Value) -> Self {
        Self { path: String::new(), value, ..*self }
    }

    pub(super) fn covers(&self, location: Location) -> bool {
        match (self.location, location) {
            (Location::Byte(own, start), Location::Byte(object, at)) => {
                own == object && (start..start + self.ty.size()).contains(&at)
            }
            (Location::Byte(own, _), Location::Contents(object)) => own == object,
            (own, location) => own == location,
        }
    }
}

impl Scene {
    pub(super) fn all(&self) -> impl Iterator<Item = &Shown> {
        self.frames.iter().flatten().chain(&self.others)
    }

    /// Each cell with its name.
    pub(super) fn cells(&self) -> impl Iterator<Item = (String, &Cell)> {
        self.all()
            .flat_map(|shown| shown.cells.iter().map(|cell| (format!("{}{}", shown.name, cell.path), cell)))
    }
}

impl Machine<'_> {
    pub(super) fn scene(&self) -> Scene {
        let frames =
            self.own_activations().take(MOST_FRAMES).map(|activation| self.variables(&activation)).collect();
        let mut scene = Scene { frames, others: Vec::new() };
        let mut types = BTreeMap::new();
        let is_own = |id: ObjectId| match self.state.objects[id].origin {
            Origin::Global(global) => {
                self.program.globals[global].name.is_some()
                    && !self.program.is_built_in(self.program.globals[global].span)
            }
            _ => self.state.objects[id].is_live_block(),
        };
        let mut wanted: Vec<_> =
            self.state.objects.ids().filter(|&id| is_own(id)).take(MOST_OBJECTS).collect();
        scene.all().for_each(|shown| self.follow_pointers(shown, &mut wanted, &mut types));
        // Those whose type a pointer has told go first, so that they can tell that of the others.
        while scene.others.len() < MOST_OBJECTS && !wanted.is_empty() {
            let id = wanted.remove(
                wanted
                    .iter()
                    .position(|id| types.contains_key(id) || self.object_type(*id).is_some())
                    .unwrap_or(0),
            );
            if !scene.all().any(|shown| shown.object == Some(id)) {
                let shown = self.shown_object(id, types.get(&id).copied());
                self.follow_pointers(&shown, &mut wanted, &mut types);
                scene.others.push(shown);
            }
        }
        scene.others.sort_by_key(|shown| shown.object);
        scene
    }

    fn follow_pointers(
        &self,
        shown: &Shown,
        wanted: &mut Vec<ObjectId>,
        types: &mut BTreeMap<ObjectId, TypeId>,
    ) {
        for cell in &shown.cells {
            let Some(pointer) = self.shown_target(cell.value) else { continue };
            wanted.push(pointer.object);
            if let Some(ty) = cell.pointee.filter(|&ty| self.program.types.size(ty).is_some()) {
                types.entry(pointer.object).or_insert(ty);
            }
        }
    }

    /// The data that a value points to.
    pub(super) fn shown_target(&self, value: Value) -> Option<Pointer> {
        let Value::Pointer(pointer) = self.kept(value) else { return None };
        let origin = &self.state.objects.get(pointer.object)?.origin;
        (!matches!(origin, Origin::Null | Origin::Function(_))).then_some(pointer)
    }

    /// What a promise has become, if it has been used.
    fn kept(&self, value: Value) -> Value {
        match value {
            Value::Rare(id)
                if let Rare::Promised(holder) = self.rare(id)
                    && self.state.objects.get(holder).is_some() =>
            {
                Some(self.peek_value(holder, 0, 8)).filter(|&made| made != Value::Unset).unwrap_or(value)
            }
            _ => value,
        }
    }

    fn variables(&self, activation: &Activation) -> Vec<Shown> {
        let (frame, types) = (activation.frame, &self.program.types);
        let node = &frame.body.nodes[activation.node];
        let is_leaving = activation.node == frame.body.exit;
        let mut variables = Vec::new();
        for (id, slot) in frame.body.slots.iter() {
            let is_result = is_leaving
                && Some(id) == frame.body.result
                && types.scalar(self.program.signature(frame.function).result).is_some();
            let Some(name) = slot.name.as_deref().or(is_result.then_some("return value")) else { continue };
            let is_declared = slot.scope.file == node.span.file
                && slot.scope.start < node.span.end
                && node.span.start < slot.scope.end;
            // A parameter that lives in memory arrives in a slot without a scope.
            let is_parameter = frame.body.parameters.contains(&id) && slot.scope.start < slot.scope.end;
            let is_pending = activation.instr.is_some()
                && node.span.contains(slot.span)
                && !frame.body.parameters.contains(&id);
            if !(is_result || is_parameter || is_declared) || (is_pending && slot.storage == Storage::Value) {
                continue;
            }
            let (index, value) = (frame.slot(id), self.state.peek_slot(frame.slot(id)));
            match (slot.storage, value, types.scalar(slot.ty)) {
                (Storage::Object, Value::Pointer(pointer), _) => {
                    let origin = self.state.objects.get(pointer.object).map(|object| &object.origin);
                    if matches!(origin, Some(Origin::Stack { slot: Some(own), .. }) if std::ptr::eq(*own, slot))
                    {
                        variables.push(self.shown_object(pointer.object, None));
                    }
                }
                (Storage::Value, _, Some(ty)) => {
                    let cell = Cell {
                        path: String::new(),
                        location: Location::Slot(index as u32),
                        ty,
                        pointee: types.element(slot.ty),
                        value,
                    };
                    let (name, ty) = (name.to_owned(), types.name(slot.ty));
                    variables.push(Shown {
                        name,
                        ty,
                        object: None,
                        region: Region::Stack,
                        is_alive: true,
                        cells: vec![cell],
                        omitted: 0,
                    });
                }
                _ => {}
            }
        }
        variables
    }

    fn shown_object(&self, id: ObjectId, pointed_as: Option<TypeId>) -> Shown {
        let (object, types) = (&self.state.objects[id], &self.program.types);
        let ty = self.object_type(id).or(pointed_as);
        let written = || object.written_bytes().last().map_or(0, |(offset, _)| offset + 1);
        let size = object.header.size.known().unwrap_or_else(written);
        let cell = |path, offset, ty: Scalar, pointee, bits| {
            let value = match bits {
                Some(bits) => self.peek_bits(id, offset, ty, bits),
                None => self.peek_value(id, offset, ty.size()),
            };
            Cell { path, location: Location::Byte(id, offset), ty, pointee, value }
        };
        let cells: Vec<_> = match ty.filter(|&ty| types[ty] != Type::Void) {
            Some(ty) => (leaves(types, ty, size, MOST_CELLS).into_iter())
                .filter_map(|leaf| {
                    Some(cell(
                        leaf.path,
                        leaf.offset,
                        types.scalar(leaf.ty)?,
                        types.element(leaf.ty),
                        leaf.bits,
                    ))
                })
                .collect(),
            None => (0..size.min(MOST_CELLS as u64))
                .map(|at| cell(format!("[{at}]"), at, IntKind::UnsignedChar.scalar(), None, None))
                .collect(),
        };
        let omitted = match cells.last() {
            Some(Cell { location: Location::Byte(_, at), ty, .. }) if cells.len() == MOST_CELLS => {
                size.saturating_sub(at + ty.size()) / ty.size()
            }
            _ => 0,
        };
        let region = match object.origin {
            Origin::Global(global) if self.program.globals[global].name.is_none() => Region::Literal,
            Origin::Stack { .. } => Region::Stack,
            Origin::Heap(_) => Region::Heap,
            Origin::Input(_) => Region::Input,
            _ => Region::Global,
        };
        let ty = ty.map(|ty| types.name(ty)).unwrap_or_default();
        Shown {
            name: self.short_name(id),
            ty,
            object: Some(id),
            region,
            is_alive: object.is_alive(),
            cells,
            omitted,
        }
    }

    /// Heap blocks are numbered in the order of their allocation on this path.
    pub(super) fn short_name(&self, id: ObjectId) -> String {
        let is_block = |object: &crate::state::Object| matches!(object.origin, Origin::Heap(_));
        if !self.state.objects.get(id).is_some_and(is_block) {
            return self.object_name(id);
        }
        format!(
            "block{}",
            self.state.objects.values().take(id.0 as usize + 1).filter(|object| is_block(object)).count()
        )
    }

    fn peek_value(&self, object: ObjectId, offset: u64, size: u64) -> Value {
        self.assemble(&(offset..offset + size).map(|at| self.peek_byte(object, at)).collect::<Vec<Byte>>())
    }

    fn peek_bits(&self, object: ObjectId, offset: u64, ty: Scalar, field: BitField) -> Value {
        let size = (field.shift + field.width).div_ceil(8);
        let Some(unit) = self.as_number(self.peek_value(object, offset, size.into()), 8 * size) else {
            return Value::Unset;
        };
        self.shadowed_value(
            unit.map(|word| {
                self.resize(self.extract(word, field.shift, field.width), ty.bits(), ty.is_signed())
            }),
        )
    }

    /// The values at these places, for a combination's node.
    pub(super) fn bindings(&self, changes: &[Location]) -> Vec<Binding> {
        let (scene, printer) = (self.scene(), self.printer());
        let changed = scene.cells().filter(|(_, cell)| changes.iter().any(|&change| cell.covers(change)));
        let mut bindings: Vec<_> =
            changed.map(|(name, cell)| Binding { name, value: self.text_or_unset(&printer, cell) }).collect();
        let frame = self.state.frame();
        if let Some(slot) =
            frame.body.result.filter(|&slot| changes.contains(&Location::Slot(frame.slot(slot) as u32)))
        {
            let ty = self.program.types.scalar(frame.body.slots[slot].ty).unwrap_or(Scalar::Pointer);
            let value = self.value_text(&printer, self.state.peek_slot(frame.slot(slot)), ty, None, 0);
            bindings.push(Binding { name: "return value".to_owned(), value });
        }
        bindings
    }

    /// How the entry function's return reads.
    pub(crate) fn about_return(&self, name: &str, value: Option<Value>) -> String {
        let (types, ty) = (&self.program.types, self.program.signature(self.entry).result);
        match value.zip(types.scalar(ty)) {
            Some((value, scalar)) => format!(
                "{name} returns {}",
                self.value_text(&self.printer(), value, scalar, types.element(ty), 0)
            ),
            None => format!("{name} returns"),
        }
    }

    pub(super) fn text_or_unset(&self, printer: &Printer, cell: &Cell) -> String {
        self.value_text(printer, cell.value, cell.ty, cell.pointee, 0)
    }

    fn value_text(
        &self,
        printer: &Printer,
        value: Value,
        ty: Scalar,
        pointee: Option<TypeId>,
        depth: u8,
    ) -> String {
        const UNSET: &str = "uninitialised";
        let value = self.kept(value);
        if let (Some((condition, then, otherwise)), true) = (self.split(value), depth < 3) {
            let [then, otherwise] =
                [then, otherwise].map(|side| self.value_text(printer, side, ty, pointee, depth + 1));
            return format!("{} ? {then} : {otherwise}", printer.condition(condition));
        }
        match (value, self.as_number(value, ty.bits())) {
            (Value::Unset, _) => UNSET.to_owned(),
            (Value::NULL, _) if ty == Scalar::Pointer => "NULL".to_owned(),
            (Value::Known(address), _) if ty == Scalar::Pointer => format!("{address:#x}"),
            (Value::Pointer(pointer), _) => self.pointer_text(printer, pointer, pointee),
            (_, Some(number)) => match self.is(number.unset, 0) {
                Word::TRUE => printer.number(number.bits, ty),
                Word::FALSE => format!("partly {UNSET}"),
                is_set => {
                    format!("{} ? {} : {UNSET}", printer.condition(is_set), printer.number(number.bits, ty))
                }
            },
            (Value::Rare(id), _) if let Rare::LongDouble(bits) = self.rare(id) => {
                rustc_apfloat::ieee::X87DoubleExtended::from_bits(bits).to_string()
            }
            (Value::Rare(id), _) if let Rare::Promised(_) = self.rare(id) => "any pointer".to_owned(),
            _ => "…".to_owned(),
        }
    }

    fn pointer_text(&self, printer: &Printer, pointer: Pointer, pointee: Option<TypeId>) -> String {
        let (name, offset, types) =
            (self.short_name(pointer.object), self.offset_of(pointer), &self.program.types);
        let origin = self.state.objects.get(pointer.object).map(|object| &object.origin);
        let declared = origin
            .filter(|it| matches!(it, Origin::Global(_) | Origin::Stack { .. }))
            .and_then(|_| self.object_type(pointer.object));
        let is_variable = declared.is_some_and(|ty| !matches!(types[ty], Type::Array(..)));
        let stride = pointee.and_then(|ty| types.size(ty)).unwrap_or(1).max(1) as i64;
        match offset.known().map(|bytes| bytes as i64) {
            Some(0) if is_variable => format!("&{name}"),
            Some(0) => name,
            Some(bytes) if bytes % stride == 0 && !is_variable => format!("&{name}[{}]", bytes / stride),
            _ => format!(
                "(char *){}{name} + {}",
                if is_variable { "&" } else { "" },
                printer.number(offset, Scalar::LONG)
            ),
        }
    }
}
