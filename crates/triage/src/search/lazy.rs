//! Lazy initialisation (the paper's Figure 7). What is unknown becomes an input when it is read.
//!
//! An unknown pointer becomes "null or a new *lazy* object". That object may really be any other which the
//! points-to analysis allows, so a write to one makes the search forget what it knew of the others.

use std::rc::Rc;

use pathfold_exec::{Area, Step};
use pathfold_flow::{Object, SetId};
use pathfold_ir::{FunctionId, IntKind, Op, Operand, Scalar, SlotId, Storage, Type};
use pathfold_state::{
    Alias, Ask, Byte, Header, InputType, LazyPointer, Life, ObjectId, Origin, Pointer, Value, Word,
};

use super::Tracer;
use super::notes::Note;

const SOURCE: &str = "unknown";
/// Addresses below this come from null.
pub(super) const NULL_PAGES: u64 = 1 << 16;
/// An object keeps its last access at a symbolic offset far beyond its end: offset, size and value.
const RECENT: u64 = 1 << 62;
const LONGEST_COPY: u64 = 4096;

/// An access as the points-to analysis knows it.
#[derive(Clone, Copy)]
pub(super) struct Reference {
    pub(super) function: FunctionId,
    pub(super) pointer: Operand,
    pub(super) size: Option<u64>,
}

/// What a range is overwritten with.
pub(super) enum Bytes {
    Zero,
    From(Option<Pointer>),
}

impl Tracer<'_, '_> {
    /// Gives a slot a value of its type, if it is unknown.
    pub(super) fn settle(&mut self, slot: SlotId) -> Value {
        let (value, about) = (self.operand(Operand::Slot(slot)), &self.state.frame().body.slots[slot]);
        let scalar = self.program.types.scalar(about.ty).filter(|_| about.storage == Storage::Value);
        let ty = scalar.unwrap_or(Scalar::Pointer);
        if self.is_settled(value, ty) || (value == Value::Unset && self.seeks_uninitialised()) {
            return value;
        }
        self.expose(value);
        let value = self.unknown(self.point().function, slot, ty);
        self.assign(slot, value);
        value
    }

    pub(super) fn is_settled(&self, value: Value, ty: Scalar) -> bool {
        match (ty, value) {
            (Scalar::Float(_), _) | (_, Value::Known(_)) | (Scalar::Int { .. }, Value::Symbolic(_)) => true,
            (Scalar::Pointer, Value::Pointer(_)) => true,
            (Scalar::Pointer, _) => matches!(self.split(value), Some((_, _, Value::Pointer(_)))),
            _ => false,
        }
    }

    /// Any value that the slot can have.
    pub(super) fn unknown(&mut self, function: FunctionId, slot: SlotId, ty: Scalar) -> Value {
        let Some(about) = self.program.functions[function].body.as_ref().map(|body| &body.slots[slot]) else {
            return Value::Unknown;
        };
        let name = about.name.clone().unwrap_or_else(|| self.program.sources.excerpt(about.span));
        // It gets the whole byte, which it shares with others.
        let is_field = matches!(self.point().get(self.program).map(|it| &it.op), Some(&Op::Load { to, bits: Some(_), .. }) if to == slot);
        let value = match (ty, &self.program.types[about.ty]) {
            (Scalar::Pointer, _) => {
                let set = self.plan.facts.points_to(function, Operand::Slot(slot));
                let pointer =
                    self.lazy_object(LazyPointer::new(Ask::new(&name, SOURCE), about.ty), set).into();
                if self.plan.facts.may_be_null(set) { self.or_null(&name, pointer) } else { pointer }
            }
            (_, &Type::Int(kind)) if kind.bits() == ty.bits() && !is_field => {
                self.unknown_number(&name, kind).into()
            }
            _ => {
                let any = self.narrow_input(
                    Ask::new(&name, SOURCE),
                    InputType::Int(IntKind::UnsignedLong),
                    ty.bits(),
                );
                self.resize(any, ty.bits(), false).into()
            }
        };
        self.take_note(Note::Made(function, slot, self.sides_of(value).1.map(|it| it.object)));
        value
    }

    pub(super) fn unknown_number(&mut self, name: &str, kind: IntKind) -> Word {
        self.input(Ask::new(name, SOURCE), InputType::Int(kind))
    }

    pub(super) fn or_null(&mut self, name: &str, pointer: Value) -> Value {
        let is_null = self.unknown_truth(&format!("({name} == NULL)"));
        self.select(is_null, Value::NULL, pointer, 64)
    }

    fn lazy_object(&mut self, lazy: LazyPointer, set: SetId) -> Pointer {
        let (facts, types) = (&self.plan.facts, &self.program.types);
        let size = types.element(lazy.ty).and_then(|element| types.size(element)).unwrap_or_default();
        let may_be_freed = self.may_meet(set, &facts.total.frees);
        let alias = Alias { set: set.0, is_exposed: true, may_be_freed, may_fail: false };
        let header = Header { alias, ..Header::new(Word::size(size), Byte::Unknown) };
        Pointer::to(self.state.add_object(Origin::Input(Rc::new(lazy)), header))
    }

    /// As in an exact run, `main` gets at least one argument.
    pub(super) fn name_the_program(&mut self, argv: SlotId) {
        let (list, about) = (self.operand(Operand::Slot(argv)), &self.state.frame().body.slots[argv]);
        if let (Some(list), Some(ty)) = (self.sides_of(list).1, self.program.types.element(about.ty)) {
            let lazy = LazyPointer::new(Ask::new("argv[0]", SOURCE), ty);
            let name = self.lazy_object(lazy, self.plan.facts.address(Object::Text));
            self.write_at(list.object, 0, 8, name.into());
        }
    }

    pub(super) fn is_lazy(&self, object: ObjectId) -> bool {
        matches!(self.state[object].origin, Origin::Input(_))
    }

    /// When a pointer is null or derived from null, and where it points otherwise, if that is known.
    pub(super) fn sides_of(&self, value: Value) -> (Word, Option<Pointer>) {
        match (value, self.split(value)) {
            (Value::Pointer(pointer), _) if pointer.object == ObjectId::NULL => (Word::TRUE, None),
            (Value::Pointer(pointer), _) => (Word::FALSE, Some(pointer)),
            (Value::Known(address), _) => (Word::truth(address < NULL_PAGES), None),
            (_, Some((is_null, _, Value::Pointer(pointer)))) => (is_null, Some(pointer)),
            _ => (Word::FALSE, None),
        }
    }

    /// A test has found two pointers equal. The place that the less known one came from gets the other.
    pub(super) fn unify(&mut self, left: Operand, right: Operand) {
        let mut sides = [left, right].map(|operand| {
            let value = self.operand(operand);
            (self.sides_of(value).1.map(|it| (self.is_lazy(it.object), it.object)), value, operand)
        });
        sides.sort_by_key(|it| it.0.map(|(is_lazy, object)| (is_lazy, object.0)));
        let [(Some((_, kept)), known, _), (Some((true, lost)), unknown, Operand::Slot(slot))] = sides else {
            return;
        };
        if kept == lost {
            return;
        }
        self.expose(known);
        self.assign(slot, known);
        let (function, node) = (self.point().function, &self.state.frame().body.nodes[self.state.at().node]);
        if let Some(&Op::Load { address, .. }) =
            node.instrs.iter().map(|it| &it.op).rfind(|op| op.result() == Some(slot))
        {
            let place = self.operand(address);
            if let Some(place) = self.if_alive(self.sides_of(place).1)
                && self.recall(place, 8) == unknown
            {
                self.remember(Reference { function, pointer: address, size: Some(8) }, place, 8, known);
            }
        }
    }

    pub(super) fn shifted(&self, value: Value, bytes: Word) -> Value {
        match self.split(value) {
            Some((is_null, null, target)) => {
                self.select(is_null, self.advanced(null, bytes), self.advanced(target, bytes), 64)
            }
            None => self.advanced(value, bytes),
        }
    }

    /// The program does not survive an access through null.
    pub(super) fn dereference(&mut self, address: Value) -> Step<Option<Pointer>> {
        let (is_null, target) = self.sides_of(address);
        self.machine
            .assume(self.not(is_null), |path| format!("`{}` crashes on a null pointer", path.excerpt()))?;
        Ok(target)
    }

    pub(super) fn if_alive(&mut self, pointer: Option<Pointer>) -> Option<Pointer> {
        pointer.filter(|pointer| self.state.header(pointer.object).life == Life::Alive)
    }

    /// `to` is the slot that receives the value, in the site's function.
    pub(super) fn load_lazily(
        &mut self,
        site: Reference,
        address: Value,
        ty: Scalar,
        to: SlotId,
    ) -> Step<Value> {
        let target = self.dereference(address)?;
        let size = ty.size() as u8;
        let pointer = self.if_alive(target).filter(|_| !matches!(ty, Scalar::Float(_)));
        let known = pointer.map_or(Value::Unknown, |pointer| self.recall(pointer, size));
        if self.is_settled(known, ty) {
            return Ok(known);
        }
        let value = self.unknown(site.function, to, ty);
        if let Some(pointer) = pointer {
            self.remember(site, pointer, size, value);
        }
        Ok(value)
    }

    pub(super) fn store_lazily(&mut self, site: Reference, address: Value, size: u8, value: Value) -> Step {
        let target = self.dereference(address)?;
        self.expose(value);
        if let Some(pointer) = self.prepare_to_write(site, target) {
            self.remember(site, pointer, size, value);
        }
        Ok(())
    }

    pub(super) fn overwrite(
        &mut self,
        site: Reference,
        target: Option<Pointer>,
        size: Option<u64>,
        bytes: Bytes,
    ) -> Step {
        let Some(pointer) = self.prepare_to_write(site, target) else { return Ok(()) };
        let source = if let Bytes::From(source) = bytes { self.if_alive(source) } else { None };
        let area = |pointer: Pointer| {
            let offset = u64::try_from(pointer.offset.as_small()?).ok()?;
            Some(Area { pointer, offset: Word::size(offset), may_overflow: false })
        };
        let Some((to, size)) = area(pointer).zip(size.filter(|&size| size <= LONGEST_COPY)) else {
            self.forget_footprint(site, pointer.object, true);
            return Ok(());
        };
        let start = to.offset.known().unwrap_or_default();
        (start..start + size)
            .for_each(|offset| _ = self.plan.places.borrow_mut().remove(&(pointer.object, offset)));
        let filler = match (bytes, source.and_then(area)) {
            (_, Some(from)) => return self.copy_areas(&to, &from, Word::size(size)),
            (Bytes::Zero, _) => Byte::Known(0),
            (Bytes::From(_), _) => Byte::Unknown,
        };
        (start..start + size).for_each(|offset| self.state.set_byte(pointer.object, offset, filler));
        self.ledger.extra_work += size / 8;
        Ok(())
    }

    /// Forgets what the write may change besides the bytes that it is known to go to.
    fn prepare_to_write(&mut self, site: Reference, target: Option<Pointer>) -> Option<Pointer> {
        self.forget_aliases(site, target.map(|pointer| pointer.object));
        let pointer = self.if_alive(target)?;
        if self.offset_of(pointer).known().is_none() {
            self.forget_footprint(site, pointer.object, true);
        }
        if !matches!(self.state[pointer.object].peek(RECENT), Byte::Background | Byte::Unknown) {
            self.write_at(pointer.object, RECENT, 8, Value::Unknown);
        }
        Some(pointer)
    }

    pub(super) fn recall(&mut self, pointer: Pointer, size: u8) -> Value {
        let (object, offset) = (pointer.object, self.offset_of(pointer));
        if let Some(offset) = offset.known() {
            return self.read_at(object, offset, size);
        }
        let is_recent = self.read_at(object, RECENT, 8) == offset.into()
            && self.read_at(object, RECENT + 8, 1) == Value::Known(size.into());
        if is_recent { self.read_at(object, RECENT + 16, size) } else { Value::Unknown }
    }

    pub(super) fn remember(&mut self, site: Reference, pointer: Pointer, size: u8, value: Value) {
        let (object, offset) = (pointer.object, self.offset_of(pointer));
        let Some(offset) = offset.known() else {
            self.write_at(object, RECENT, 8, offset.into());
            self.write_at(object, RECENT + 8, 1, Value::Known(size.into()));
            return self.write_at(object, RECENT + 16, size, value);
        };
        self.write_at(object, offset, size, value);
        let places = self.plan.facts.typed.read(site.function, site.pointer, size.into());
        self.plan
            .places
            .borrow_mut()
            .extend((0..size).map(|index| ((object, offset.wrapping_add(index.into())), places)));
        let (set, cells) =
            (self.set_of(object), self.plan.facts.footprint(site.function, site.pointer, site.size));
        if !self.plan.facts.cells(cells).is_empty() {
            let mut tags = self.plan.tags.borrow_mut();
            (0..size)
                .for_each(|index| _ = tags.entry((set, offset.wrapping_add(index.into()))).or_insert(cells));
        }
    }
}
