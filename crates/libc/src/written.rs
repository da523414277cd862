//! What a function without a body leaves in the memory that it is given: inputs.
//!
//! The source of each says where it goes, for the reproducer: `fill, argument 1, byte 8, byte 4` is 4 bytes into
//! what the pointer at byte 8 of the first argument's object points to.

use std::collections::VecDeque;

use pathfold_exec::{Area, FirstUse, Step, WorldAssumption};
use pathfold_ir::{IntKind, Type, TypeId, Types};
use pathfold_state::{Ask, Byte, Compound, InputType, Life, Origin, Pointer, Value, Word};
use pathfold_wire::Size;
use rustc_hash::FxHashSet;

use crate::Call;

/// About so many scalars of an array are inputs of their own. The bytes after them share one, which is a cut.
const MOST_VALUES: u64 = 1024;
const BYTE: InputType = InputType::Int(IntKind::UnsignedChar);

/// Memory that the function can get at.
pub(super) struct Reach {
    pub(super) pointer: Value,
    pub(super) ty: TypeId,
    pub(super) form: Form,
    /// The C for the array, or for the single object.
    pub(super) name: String,
    pub(super) source: String,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Form {
    /// As many elements as there is room for.
    Array,
    Single,
    /// A record that is passed by value, of which only the pointers matter.
    Copy,
}

pub(super) struct Writer<'m, 'c, 'p> {
    call: &'m mut Call<'c, 'p>,
    types: &'p Types,

    pending: VecDeque<Reach>,
    /// Whether pointers that are set become inputs too. It is decided when the first is met.
    replaces: Option<bool>,
}

/// A part of what a [`Reach`] leads to.
#[derive(Clone, Copy)]
struct Part<'r> {
    reach: &'r Reach,
    start: Area,
    offset: u64,
}

impl Part<'_> {
    fn at(self, distance: u64) -> Self {
        Self { offset: self.offset + distance, ..self }
    }

    fn source(self) -> String {
        format!("{}, byte {}", self.reach.source, self.offset)
    }
}

impl<'m, 'c, 'p> Writer<'m, 'c, 'p> {
    pub(super) fn run(call: &'m mut Call<'c, 'p>, given: Vec<Reach>) -> Step {
        // This input stands before those of each call. A witness without it means that nothing is written.
        let (name, source) = (format!("{} writes", call.excerpt()), format!("{}, call", call.name));
        if is_left_out(call, &name) {
            return Ok(());
        }
        let (types, arguments) = (&call.program.types, given.len());
        let mut writer = Self { call, types, pending: given.into(), replaces: None };
        writer.list(Ask::new(&name, &source), IntKind::Bool, Word::new(1, 8));
        let (mut seen, mut taken) = (FxHashSet::default(), 0);
        while let Some(reach) = writer.pending.pop_front() {
            taken += 1;
            let target = writer.target(reach.pointer)?;
            if let Some(pointer) = target.filter(|it| seen.insert(it.object) || taken <= arguments) {
                writer.write(&reach, pointer)?;
            }
        }
        Ok(())
    }

    /// Puts what is no choice in the witness all the same.
    fn list(&mut self, ask: Ask, kind: IntKind, value: Word) {
        match self.call.is_concrete() {
            true => _ = self.call.input(ask, InputType::Int(kind)),
            false => self.call.note_input(ask, InputType::Int(kind), value, None),
        }
    }

    /// A pointer input that nothing has looked at is as unknown as it can be, and stays as it is.
    fn settled(&mut self, pointer: Value) -> Step<Value> {
        let pointer = self.call.one_target(pointer)?;
        let Value::Compound(id) = pointer else { return Ok(pointer) };
        let Compound::Lazy(holder) = self.call.compound(id) else { return Ok(Value::Unset) };
        self.call.header(holder);
        match self.call.read_at(holder, 0, 8) {
            Value::Unset => Ok(pointer),
            _ => self.call.initialise_lazily(holder, FirstUse::Access),
        }
    }

    /// Nothing if there is no object that may be written.
    fn target(&mut self, pointer: Value) -> Step<Option<Pointer>> {
        let Value::Pointer(pointer) = self.settled(pointer)? else { return Ok(None) };
        let header = self.call.header(pointer.object);
        let (is_writable, is_kept) = (header.life == Life::Alive && !header.is_read_only, header.is_kept);
        if self.call.peek(pointer.object).is_live_block() && !is_kept {
            self.call.change_header(pointer.object, |header| header.is_kept = true);
        }
        let origin = &self.call.peek(pointer.object).origin;
        let is_data = !matches!(origin, Origin::Null | Origin::Function(_) | Origin::Library(_));
        Ok((is_writable && is_data).then_some(pointer))
    }

    fn write(&mut self, reach: &Reach, pointer: Pointer) -> Step {
        if self.call.header(pointer.object).is_text {
            self.call.prepare_string_for_write(pointer.object);
        }
        let start = Area { pointer, offset: self.call.offset_of(pointer), may_overflow: false };
        let part = Part { reach, start, offset: 0 };
        let member = self.call.windows(pointer).next().map(|window| window.member.ty);
        let declared = member.or(self.call.object_type(pointer.object)).map(|ty| self.innermost(ty));
        let ty = Some(reach.ty).filter(|&ty| self.types.size(ty).is_some()).or(declared);
        let is_member = |ty| {
            declared.is_some_and(|it| it != ty && matches!(self.types[it], Type::Record(_)))
                && self.types.size(ty) > Some(1)
        };
        match ty.filter(|&ty| self.types.size(ty).is_some()) {
            Some(ty) if reach.form != Form::Array => self.value(part, ty, &reach.name),
            Some(ty) if is_member(self.innermost(ty)) => self.value(part, ty, &format!("{}[0]", reach.name)),
            element => self.array(part, element, None, &reach.name),
        }
    }

    fn innermost(&self, ty: TypeId) -> TypeId {
        if let Type::Array(element, _) = self.types[ty] { self.innermost(element) } else { ty }
    }

    fn exists(&mut self, part: Part, size: u64) -> Word {
        let offset = part.start.part(self.call, part.offset).offset;
        self.call.in_bounds(part.start.pointer, offset, Word::size(size))
    }

    fn value(&mut self, part: Part, ty: TypeId, name: &str) -> Step {
        match self.types[ty] {
            Type::Array(element, length) => self.array(part, Some(element), length, name),
            Type::Record(record) => {
                let record = &self.types.records[record];
                let largest = record.fields.iter().max_by_key(|field| self.types.size(field.ty));
                let fields =
                    largest.filter(|_| record.is_union).map_or(&record.fields[..], std::slice::from_ref);
                for field in fields {
                    let (part, name) = (part.at(field.offset), member_name(name, field.name.as_deref()));
                    let Some(bits) = field.bits else {
                        self.value(part, field.ty, &name)?;
                        continue;
                    };
                    for index in 0..(bits.shift + bits.width).div_ceil(8) {
                        self.number(part.at(index.into()), BYTE, &format!("byte {index} around {name}"))?;
                    }
                }
                Ok(())
            }
            Type::Pointer(target) => self.pointer(part, ty, target, name),
            Type::Int(kind) => self.number(part, InputType::Int(kind), name).map(drop),
            Type::Float(kind) if self.types.size(ty) <= Some(8) => {
                self.number(part, InputType::Float(kind), name).map(drop)
            }
            _ => self.call.unsupported(&format!("an input of the type {}", self.types.name(ty))),
        }
    }

    /// Gives whether it is there and zero.
    fn number(&mut self, part: Part, ty: InputType, name: &str) -> Step<Word> {
        let size = ty.scalar().size();
        let guard = if part.reach.form == Form::Copy { Word::FALSE } else { self.exists(part, size) };
        let call = &mut *self.call;
        if is_left_out(call, name) {
            return Ok(Word::FALSE);
        }
        let value = call.input(Ask { name, source: &part.source(), guard }, ty);
        call.write_if(guard, &part.start.part(call, part.offset), size as u8, value.into())?;
        call.spend(1);
        Ok(call.and(guard, call.is(value, 0)))
    }

    fn pointer(&mut self, part: Part, ty: TypeId, target: TypeId, name: &str) -> Step {
        let (guard, area) = (self.exists(part, 8), part.start.part(self.call, part.offset));
        if guard == Word::FALSE {
            return Ok(());
        }
        let old = self.call.read(&area, 8)?;
        let (pointer, source) = (self.settled(self.call.select(guard, old, Value::NULL, 64))?, part.source());
        let is_set = matches!(pointer, Value::Pointer(_));
        if is_set {
            let (name, source) = (name.to_owned(), source.clone());
            self.pending.push_back(Reach { pointer, ty: target, form: Form::Array, name, source });
        }
        if part.reach.form == Form::Copy
            || matches!(pointer, Value::Compound(_))
            || (is_set && !self.replaces()?)
        {
            return Ok(());
        }
        let input = self.call.typed_input(Ask::new(name, &source), ty)?;
        self.call.write_if(guard, &area, 8, input)
    }

    fn replaces(&mut self) -> Step<bool> {
        if self.replaces.is_none() {
            let name = format!("{} changes pointers", self.call.excerpt());
            let (source, outcomes) =
                (format!("{}, pointers", self.call.name), ["keeps pointers", "changes them"]);
            self.replaces = Some(self.call.vary(Ask::new(&name, &source), &outcomes)? == 1);
        }
        Ok(self.replaces == Some(true))
    }

    /// Without a type the elements are bytes, and without a length there are as many as fit.
    fn array(&mut self, part: Part, element: Option<TypeId>, length: Option<u64>, name: &str) -> Step {
        let stride = element.map_or(Some(1), |it| self.types.size(it)).filter(|&size| size > 0);
        let Some(stride) = stride else { return Ok(()) };
        let room = self.call.room(&part.start).saturating_sub(part.offset) / stride;
        let count = length.unwrap_or(room).min(room);
        let free = (MOST_VALUES * element.map_or(1, |it| self.types.align(it)) / stride).max(1);
        let number = match element.map(|it| &self.types[it]) {
            None => Some(BYTE),
            Some(&Type::Int(kind)) => Some(InputType::Int(kind)),
            _ => None,
        };
        let mut is_terminated = Word::FALSE;
        for index in 0..count.min(free) {
            let (part, name) = (part.at(index * stride), format!("{name}[{index}]"));
            match (number, element) {
                // The array is only the start of a block that holds a record.
                (Some(_), _) if length.is_none() && self.holds_pointer(part) => return Ok(()),
                (Some(ty), _) => {
                    let is_zero = self.number(part, ty, &name)?;
                    is_terminated = self.call.or(is_terminated, is_zero);
                }
                (None, element) => element.map_or(Ok(()), |it| self.value(part, it, &name))?,
            }
        }
        let is_text = number == Some(InputType::Int(IntKind::Char)) && count > 1;
        let rest = part.at(free * stride);
        let has_rest = if count > free { self.exists(rest, stride) } else { Word::FALSE };
        if part.reach.form == Form::Copy {
            return Ok(());
        } else if self.call.may(has_rest)? {
            if !self.call.is_concrete() {
                self.call.note_bound(Size::Elements, free)?;
            }
            if element.is_none_or(|it| !has_pointers(self.types, it)) {
                let most = length.map(|length| (length - free) * stride);
                self.fill_rest(rest, has_rest, most, is_text, &format!("{name}[{free}]"))?;
            }
        }
        if is_text {
            self.call.take_for_granted(WorldAssumption::WritesStrings(self.call.name.to_owned()));
            let is_long = self.exists(part, 2);
            let has_rest = if length.is_none() { self.exists(part.at(count.min(free)), 1) } else { has_rest };
            let call = &mut *self.call;
            call.constrain(call.or(call.or(is_terminated, has_rest), call.not(is_long)));
        }
        Ok(())
    }

    fn holds_pointer(&mut self, part: Part) -> bool {
        let Some(offset) = part.start.part(self.call, part.offset).offset.known() else { return false };
        let object = part.start.pointer.object;
        self.call.peek(object).may_hold_pointers()
            && matches!(self.call.byte_at(object, offset), Byte::Pointer(..))
    }

    /// Gives one value to `most` bytes, or to all that are left. In text the last is a terminator.
    fn fill_rest(&mut self, part: Part, guard: Word, most: Option<u64>, is_text: bool, name: &str) -> Step {
        let (call, byte_name) = (&mut *self.call, format!("each byte from {name} on"));
        if is_left_out(call, &byte_name) {
            return Ok(());
        }
        let (area, size) = (part.start.part(call, part.offset), call.header(part.start.pointer.object).size);
        let ends = call.windows(area.pointer).map(|it| call.add(it.start, Word::size(it.member.size)));
        let ends = ends.chain(most.map(|most| call.add(area.offset, Word::size(most))));
        let end = ends.fold(size, |least, end| call.ite(call.below(end, least), end, least));
        let length = call.sub(call.sub(end, area.offset), Word::size(is_text.into()));
        let length = call.ite(guard, length, Word::size(0));

        let source = format!("{}, onwards", part.source());
        let ty = if is_text { InputType::Int(IntKind::Char) } else { BYTE };
        let byte = call.input(Ask { name: &byte_name, source: &source, guard }, ty);
        call.fill(&area, length, byte)?;
        let last = Area { offset: call.add(area.offset, length), ..area };
        call.write_if(call.and(guard, Word::truth(is_text)), &last, 1, Value::Known(0))?;
        let name = format!("the number of bytes from {name} on");
        self.list(Ask { name: &name, source: &source, guard }, IntKind::UnsignedLong, length);
        Ok(())
    }
}

/// A replay has all of an input's object, of which the witness may write only the part that was explored.
fn is_left_out(call: &Call, name: &str) -> bool {
    call.given().is_some_and(|given| !given.is_next(name))
}

/// A member without a name adds nothing.
fn member_name(record: &str, member: Option<&str>) -> String {
    match (member, record.strip_suffix("[0]")) {
        (None, _) => record.to_owned(),
        (Some(member), Some(pointer)) => format!("{pointer}->{member}"),
        (Some(member), None) => format!("{record}.{member}"),
    }
}

fn has_pointers(types: &Types, ty: TypeId) -> bool {
    match types[ty] {
        Type::Array(element, _) => has_pointers(types, element),
        Type::Record(record) => {
            types.records[record].fields.iter().any(|field| has_pointers(types, field.ty))
        }
        _ => matches!(types[ty], Type::Pointer(_)),
    }
}
