//! Values as C, with pointers written as the addresses of what they point to.

use std::collections::BTreeMap;

use pathfold_exec::{Ending, Whole};
use pathfold_ir::{Scalar, Type, TypeId};
use pathfold_smt::{BinaryOp, Node};
use pathfold_state::{Compound, Location, ObjectId, Pointer, Value, Word};
use pathfold_wire::Binding;
use rustc_apfloat::Float;

use super::contents::{Cell, Outlook};
use super::expression::Printer;
use super::scene::Scene;
use crate::view::View;

const UNSET: &str = "uninitialised";
const MOST_NESTED_CHOICES: u8 = 3;

pub(super) struct Speller<'m, 'p> {
    view: &'m View<'m, 'p>,
    pub(super) printer: Printer<'m>,
    /// Of the objects that declare none.
    types: &'m BTreeMap<ObjectId, TypeId>,
}

impl<'p> View<'_, 'p> {
    pub(super) fn speller<'m>(&'m self, scene: &'m Scene) -> Speller<'m, 'p> {
        Speller { view: self, printer: self.printer(), types: &scene.types }
    }

    /// The values at these places, for a combination's node.
    pub(super) fn bindings(&self, changes: &[Location]) -> Vec<Binding> {
        let scene = self.scene(&Outlook::on(changes));
        let (speller, frame) = (self.speller(&scene), self.state.frame());
        let binding = |(name, cell)| Binding { name, value: speller.cell(cell) };
        let mut bindings: Vec<_> = scene.cells_at(changes).into_iter().map(binding).collect();
        if let Some(slot) =
            frame.body.result.filter(|&slot| changes.contains(&Location::Slot(frame.slot(slot) as u32)))
        {
            let value = speller.text(self.state.peek_slot(frame.slot(slot)), frame.body.slots[slot].ty);
            bindings.push(Binding { name: "return value".to_owned(), value });
        }
        bindings
    }

    /// Nothing for a fault, which has its own words.
    pub(crate) fn about_ending(&self, ending: Ending) -> Option<String> {
        let (name, ty) =
            (&self.program.functions[self.entry].name, self.program.signature(self.entry).result);
        Some(match ending {
            Ending::Return(Some(value)) if self.program.types.scalar(ty).is_some() => {
                format!("{name} returns {}", self.speller(&Scene::default()).text(value, ty))
            }
            Ending::Return(_) => format!("{name} returns"),
            Ending::Exit(how, _) | Ending::Dropped(how) => how.to_owned(),
            Ending::Fault => return None,
        })
    }
}

impl Speller<'_, '_> {
    pub(super) fn type_of(&self, id: ObjectId) -> Option<TypeId> {
        self.view.state.objects().get(id)?;
        self.types.get(&id).copied().or(self.view.object_type(id))
    }

    pub(super) fn cell(&self, cell: &Cell) -> String {
        let pointee = cell.ty.and_then(|ty| self.view.program.types.element(ty));
        cell.meaning.clone().unwrap_or_else(|| self.value(cell.value, cell.scalar, pointee, 0))
    }

    pub(super) fn text(&self, value: Value, ty: TypeId) -> String {
        let types = &self.view.program.types;
        self.value(value, types.scalar(ty).unwrap_or(Scalar::Pointer), types.element(ty), 0)
    }

    fn value(&self, value: Value, ty: Scalar, pointee: Option<TypeId>, depth: u8) -> String {
        let (view, printer) = (self.view, &self.printer);
        let value = view.made(value);
        if let Some((condition, then, otherwise)) = view.split(value).filter(|_| depth < MOST_NESTED_CHOICES)
        {
            let [then, otherwise] = [then, otherwise].map(|side| self.value(side, ty, pointee, depth + 1));
            return format!("{} ? {then} : {otherwise}", printer.condition(condition));
        }
        match (value, view.as_number(value, ty.bits())) {
            (Value::Unset, _) => UNSET.to_owned(),
            (Value::Unknown, _) => "unknown".to_owned(),
            (Value::NULL, _) if ty == Scalar::Pointer => "NULL".to_owned(),
            (Value::Known(address), _) if ty == Scalar::Pointer => format!("{address:#x}"),
            (Value::Known(bits), _) if let Some(thread) = view.thread_with_handle(bits) => {
                format!("thread {thread}")
            }
            (Value::Pointer(pointer), _) => self.pointer(pointer, pointee),
            (_, Some(number)) => match view.is(number.unset, 0) {
                Word::TRUE => printer.number(number.bits, ty),
                Word::FALSE => format!("partly {UNSET}"),
                is_set => {
                    format!("{} ? {} : {UNSET}", printer.condition(is_set), printer.number(number.bits, ty))
                }
            },
            (Value::Compound(id), _) if let Compound::LongDouble(bits) = view.compound(id) => {
                rustc_apfloat::ieee::X87DoubleExtended::from_bits(bits).to_string()
            }
            (Value::Compound(id), _) if let Compound::Lazy(_) = view.compound(id) => "any pointer".to_owned(),
            _ => "…".to_owned(),
        }
    }

    fn pointer(&self, pointer: Pointer, pointee: Option<TypeId>) -> String {
        let (view, types) = (self.view, &self.view.program.types);
        let (name, offset) = (view.short_name(pointer.object), view.offset_of(pointer));
        let whole = self.type_of(pointer.object).filter(|&ty| types[ty] != Type::Void).or(pointee);
        let is_pointer = self.type_of(pointer.object).is_none() || view.is_named_by_pointer(pointer.object);
        // What the name points to, where C takes it for a pointer.
        let element = match whole.map(|ty| &types[ty]) {
            _ if is_pointer => whole,
            Some(&Type::Array(element, _)) => Some(element),
            _ => None,
        };
        let start = if is_pointer || element.is_some() { name.clone() } else { format!("&{name}") };
        let part = whole.zip(offset.known()).and_then(|(ty, offset)| {
            Whole { name: &name, ty, is_pointer }.part(types, offset as i64, &|ty| Some(ty) == pointee)
        });
        let is_element = pointee.is_some() && pointee == element;
        match (part, offset.known()) {
            (_, Some(0)) if is_element => start,
            (Some((part, _)), _) => format!("&{part}"),
            (None, Some(0)) => start,
            _ if let Some(index) = self.index(offset, pointee).filter(|_| is_element) => {
                format!("&{name}[{}]", self.printer.number(index, Scalar::LONG))
            }
            _ => format!("(char *){start} + ({})", self.printer.number(offset, Scalar::LONG)),
        }
    }

    /// The index that a symbolic offset was made from.
    fn index(&self, offset: Word, element: Option<TypeId>) -> Option<Word> {
        let (stride, terms) = (self.view.program.types.size(element?)?, self.view.terms());
        let Word::Symbolic { term, width } = offset else { return None };
        match terms.node(term) {
            _ if stride == 1 => Some(offset),
            Node::Binary(BinaryOp::Mul, term, factor) if terms.as_constant(factor) == Some(stride) => {
                Some(Word::Symbolic { term, width })
            }
            _ => None,
        }
    }
}
