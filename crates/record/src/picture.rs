//! Memory as the page draws it: the scene on example inputs, with what has just changed and what a fault touches.

use pathfold_exec::{Example, Path};
use pathfold_ir::{Op, Operand, Scalar};
use pathfold_smt::Node;
use pathfold_state::{Location, ObjectId, Pointer, Value, Word};
use pathfold_wire::{Block, CellView, Layout, Region};

use super::contents::{Cell, Outlook};
use super::guide::Touch;
use super::scene::{Scene, Shown};
use super::values::Speller;
use crate::view::View;

pub(super) struct Picture<'a> {
    pub(super) example: &'a Example,
    pub(super) changes: &'a [Location],
    /// The access that faults.
    pub(super) touch: Option<Touch>,
    /// The null pointer that it goes through.
    pub(super) null: Option<Location>,
}

impl View<'_, '_> {
    /// With every cell in view that a pointer, the last step or the fault is about.
    pub(super) fn pictured_scene(&self, picture: &Picture) -> Scene {
        let mut outlook = Outlook::on(picture.changes);
        (outlook.example, outlook.culprit) =
            (Some(picture.example), picture.touch.map(|it| it.pointer.object));
        if let Some((object, touched)) = self.touched(picture) {
            outlook.focus.extend([touched.start, touched.end - 1].map(|at| (object, at as u64)));
        }
        let first = self.scene(&outlook);
        let targets =
            first.all().flat_map(|shown| &shown.cells).filter_map(|it| self.target(it, picture.example));
        outlook
            .focus
            .extend(targets.filter(|&(_, offset)| offset > 0).map(|(id, offset)| (id, offset as u64)));
        self.scene(&outlook)
    }

    /// The variable or cell from which the current instruction has a null pointer.
    pub(super) fn source_of_null(&self) -> Option<Location> {
        let (frame, at) = (self.state.frame(), self.state.at());
        let value = |slot| self.state.peek_slot(frame.slot(slot));
        let null_operand = |op: &Op| {
            op.operands().iter().find_map(|operand| {
                let Operand::Slot(slot) = *operand else { return None };
                let is_null = matches!(
                    self.made(value(slot)),
                    Value::NULL | Value::Pointer(Pointer { object: ObjectId::NULL, .. })
                );
                let is_pointer =
                    self.program.types.scalar(frame.body.slots[slot].ty) == Some(Scalar::Pointer);
                (is_null && is_pointer).then_some(slot)
            })
        };
        let mut earlier = frame.body.nodes[at.node].instrs.get(..=at.instr as usize)?.iter().rev();
        let mut slot = null_operand(&earlier.next()?.op)?;
        while frame.body.slots[slot].name.is_none() {
            slot = match &earlier.find(|instr| instr.op.result() == Some(slot))?.op {
                &Op::Load { address, .. } => {
                    let pointer = match address {
                        Operand::Global(global) => self.global_pointer(global),
                        Operand::Slot(slot) => self.shown_target(value(slot))?,
                        _ => return None,
                    };
                    return Some(Location::Byte(pointer.object, self.offset_of(pointer).known()?));
                }
                Op::Call(_) => return None,
                op => null_operand(op)?,
            };
        }
        Some(Location::Slot(frame.slot(slot) as u32))
    }

    fn touched(&self, picture: &Picture) -> Option<(ObjectId, std::ops::Range<i128>)> {
        let Touch { pointer, length, .. } = picture.touch?;
        let start = i128::from(picture.example.signed(self, self.offset_of(pointer)));
        Some((pointer.object, start..start + i128::from(picture.example.get(self, length))))
    }

    fn on_example(&self, mut value: Value, example: &Example) -> Value {
        while let Some((condition, then, otherwise)) = self.split(value) {
            value = if example.get(self, condition) == 1 { then } else { otherwise };
        }
        value
    }

    fn target(&self, cell: &Cell, example: &Example) -> Option<(ObjectId, i64)> {
        let pointer = self.shown_target(self.on_example(cell.value, example))?;
        let (offset, size) = (self.offset_of(pointer), self.state[pointer.object].header.size);
        let is_inside = example.get(self, offset) < example.get(self, size).max(1);
        Some((pointer.object, if is_inside { example.signed(self, offset) } else { -1 }))
    }

    pub(super) fn block(&self, shown: &Shown, speller: &Speller, picture: &Picture) -> Block {
        let touched = self.touched(picture).filter(|&(object, _)| Some(object) == shown.object);
        let view = |cell: &Cell| {
            let (example, width) = (picture.example, cell.scalar.bits());
            let number = self.as_number(self.on_example(cell.value, example), width);
            let is_news = |bits: Word| bits.known().is_none() || self.split(cell.value).is_some();
            let number = number.filter(|it| is_news(it.bits) && example.get(self, it.unset) == 0);
            let offset = if let Location::Byte(_, offset) = cell.location { offset } else { 0 };
            let (start, end) = (i128::from(offset), i128::from(offset + cell.scalar.size()));
            CellView {
                name: cell.path.clone(),
                offset,
                value: (cell.value != Value::Unset).then(|| speller.cell(cell)),
                example: number.map(|it| {
                    speller.printer.number(Word::new(example.get(self, it.bits), width), cell.scalar)
                }),
                target: self.target(cell, example).map(|(object, offset)| (object.0, offset)),
                is_link: cell
                    .ty
                    .and_then(|ty| self.program.types.element(ty))
                    .is_some_and(|it| Some(it) == shown.ty),
                changed: cell.is_among(picture.changes),
                is_faulty: touched.as_ref().is_some_and(|(_, it)| it.start < end && start < it.end)
                    || cell.is_among(picture.null.as_slice()),
            }
        };
        let note = match (shown.line, shown.object.filter(|_| shown.region == Region::Heap)) {
            (Some(line), _) => format!("line {line}"),
            (None, Some(id)) => match speller.printer.number(self.state[id].header.size, Scalar::SIZE) {
                one if one == "1" => "1 byte".to_owned(),
                size => format!("{size} bytes"),
            },
            (None, None) => String::new(),
        };
        Block {
            id: shown.object.map(|object| object.0),
            name: shown.name.clone(),
            ty: shown.ty.map(|ty| self.program.types.name(ty)).unwrap_or_default(),
            note,
            is_shadowed: shown.is_shadowed,
            is_faulty: touched.is_some(),
            region: shown.region,
            alive: shown.is_alive,
            cells: shown.cells.iter().map(view).collect(),
            layout: match touched {
                Some((object, touched)) if !touched.is_empty() => {
                    self.with_overrun(shown, self.shown_size(object, Some(picture.example)).into(), touched)
                }
                _ => shown.layout.clone(),
            },
        }
    }

    /// Adds what an access touches before or after the object.
    fn with_overrun(&self, shown: &Shown, size: i128, touched: std::ops::Range<i128>) -> Layout {
        let types = &self.program.types;
        let (mut parts, stride) = match &shown.layout {
            Layout::Array(parts) => {
                let is_declared = shown.object.is_some_and(|id| !self.is_named_by_pointer(id));
                let element = if is_declared { shown.ty.and_then(|ty| types.element(ty)) } else { shown.ty };
                let mut inner = std::iter::successors(element, |&row| types.element(row));
                (parts.clone(), inner.find_map(|ty| types.size(ty)))
            }
            layout => (vec![("0".to_owned(), layout.clone())], shown.ty.and_then(|ty| types.size(ty))),
        };
        let stride = i128::from(stride.unwrap_or(1).max(1));
        let outside = |start: i128, end: i128| {
            let (first, last) = (start.div_euclid(stride), (end - 1).div_euclid(stride));
            (if first == last { first.to_string() } else { format!("{first}…{last}") }, Layout::Outside)
        };
        match () {
            _ if touched.start < 0 => parts.insert(0, outside(touched.start, touched.end.min(0))),
            // The members that do not fit show as such.
            _ if touched.end <= size
                || (touched.end <= stride && !matches!(shown.layout, Layout::Array(_))) =>
            {
                return shown.layout.clone();
            }
            _ => parts.push(outside(touched.start.max(size), touched.end)),
        }
        Layout::Array(parts)
    }
}

/// Without the choices that the path has made since.
pub(super) fn decided(path: &mut Path, mut value: Value) -> Value {
    loop {
        let choice = match value {
            Value::Symbolic(term) if let Node::Ite(condition, a, b) = path.terms().node(term) => {
                let [condition, a, b] = [condition, a, b].map(|it| Word::of(&path.terms(), it));
                Some((condition, a.into(), b.into()))
            }
            _ => path.split(value),
        };
        value = match choice.map(|(condition, then, otherwise)| (path.range(condition), then, otherwise)) {
            Some(((1, 1), then, _)) => then,
            Some(((0, 0), _, otherwise)) => otherwise,
            _ => return value,
        };
    }
}
