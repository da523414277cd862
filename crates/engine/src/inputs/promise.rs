//! Pointers that are inputs. Each is a promise until its first use, which decides whether it may be null.

use std::rc::Rc;

use pathfold_ir::{IntKind, Type, TypeId};

use super::{Ask, InputType};
use crate::machine::{Machine, Step};
use crate::memory::Area;
use crate::state::{Header, ObjectId, Origin};
use crate::value::{Byte, Pointer, Rare, Value, Word};

const SHORTEST_STRING_BOUND: u64 = 8;
const LONGEST_FITTED_ARRAY: u64 = 256;
/// A string is made in one step, which nothing can interrupt.
const MOST_CHARACTERS: u64 = 1 << 14;
/// The name of each object in a chain holds that of the last, so a chain's cost is quadratic.
const MOST_LINKS: u32 = 1024;

#[derive(Clone)]
pub(crate) struct Promise {
    /// The pointer, as C reaches it.
    pub(crate) name: String,
    pub(crate) source: String,
    pub(crate) ty: TypeId,
    /// The input that says how many elements there are.
    pub(crate) count: Option<Word>,
    /// How many pointers lead to it from a parameter.
    pub(crate) links: u32,
    pub(crate) role: Role,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    /// Null only if the program thinks that it may be.
    Plain,
    /// Leads from a structure to another of its type, so it is null somewhere.
    Link,
    NeverNull,
    /// Null or not, whatever the program expects.
    Optional,
    /// `argv`, with `argc` as its count.
    Arguments,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum FirstUse {
    NullTest,
    Access,
}

impl Promise {
    pub(crate) fn new(ask: Ask, ty: TypeId) -> Self {
        Self {
            name: ask.name.to_owned(),
            source: ask.source.to_owned(),
            ty,
            count: None,
            links: 0,
            role: Role::Plain,
        }
    }

    /// For a pointer inside what `owner` points to.
    pub(super) fn inside(owner: Option<&Self>, ask: Ask, ty: TypeId) -> Self {
        let role = if owner.is_some_and(|owner| owner.ty == ty) { Role::Link } else { Role::Plain };
        Self { links: owner.map_or(0, |owner| owner.links + 1), role, ..Self::new(ask, ty) }
    }

    fn ask(&self) -> Ask<'_> {
        Ask::new(&self.name, &self.source)
    }
}

impl Machine<'_> {
    pub(crate) fn promise(&mut self, promise: Promise) -> Value {
        self.ledger.has_inputs = true;
        let holder =
            self.state.add_object(Origin::Promise(Rc::new(promise)), Header::new(Word::size(8), Byte::Unset));
        self.rare_value(Rare::Promised(holder))
    }

    pub(super) fn input_owner(&self, area: &Area) -> Option<Rc<Promise>> {
        match &self.state.objects[area.pointer.object].origin {
            Origin::Input(promise) => Some(promise.clone()),
            _ => None,
        }
    }

    /// The pointer that a promise stands for, made now if this is its first use.
    pub(crate) fn keep_promise(&mut self, holder: ObjectId, first_use: FirstUse) -> Step<Value> {
        self.state.header(holder);
        let (made, origin) = (self.read_at(holder, 0, 8), self.state.objects[holder].origin.clone());
        let (Value::Unset, Origin::Promise(promise)) = (made, origin) else { return Ok(made) };
        self.begin_attempt();
        self.make_room()?;
        let pointer = match promise.role {
            Role::Arguments => self.make_arguments(&promise)?,
            _ if self.is_null(&promise, first_use)? => {
                self.note_pointer(&promise, Word::size(0));
                Value::NULL
            }
            _ => self.make_pointee(promise)?.into(),
        };
        self.write_at(holder, 0, 8, pointer);
        Ok(pointer)
    }

    fn is_null(&mut self, promise: &Promise, first_use: FirstUse) -> Step<bool> {
        let (most_links, is_always_nullable) = (self.options().max_links, self.options().null_parameters);
        let may_be_null = match promise.role {
            Role::Link | Role::Optional => true,
            Role::Plain => is_always_nullable || first_use == FirstUse::NullTest,
            Role::NeverNull | Role::Arguments => false,
        };
        if promise.role == Role::Link {
            self.ledger
                .assume(&format!("a chain of pointer inputs has at most {most_links} objects (--max-links)"));
        } else if promise.role == Role::Plain && !is_always_nullable {
            self.ledger
                .assume("a pointer input is null only if it is tested before it is used (--null-parameters)");
        }
        let is_too_far = promise.links >= most_links && promise.role == Role::Link;
        let given = self.given.as_mut().map(|given| given.peek_input() == 0);
        let is_null = given.map(|is_null| is_null && may_be_null || is_too_far);
        let can_be_null = is_null.unwrap_or(may_be_null);
        let can_point = is_null.map_or(!is_too_far, |is_null| !is_null);
        let outcomes = [
            (format!("{} is NULL", promise.name), can_be_null),
            (format!("{} is not NULL", promise.name), can_point),
        ];
        let outcome =
            self.outcome(&outcomes.each_ref().map(|(label, possible)| (&**label, Word::truth(*possible))))?;
        Ok(outcome == 0)
    }

    /// Lists a pointer among the inputs. A concrete run has been steered by it already.
    fn note_pointer(&mut self, promise: &Promise, elements: Word) {
        if let Some(given) = &mut self.given {
            given.next_input(InputType::Pointer(promise.ty));
        }
        self.note_input(promise.ask(), InputType::Pointer(promise.ty), elements, None);
    }

    fn make_pointee(&mut self, promise: Rc<Promise>) -> Step<Pointer> {
        if promise.links >= MOST_LINKS {
            return self.limit(&format!("a chain of pointer inputs with more than {MOST_LINKS} objects"));
        }
        let types = &self.program.types;
        let element = types.element(promise.ty).unwrap_or(promise.ty);
        self.ledger.assume("pointer inputs point to separate objects");
        if types[element] == Type::Int(IntKind::Char) && promise.count.is_none() {
            return self.make_string(promise);
        }
        if matches!(types[element], Type::Array(_, None)) {
            return self.make_matrix(promise, element);
        }
        let stride = types.size(element).unwrap_or(1).max(1);
        let is_single = matches!(types[element], Type::Record(_) | Type::Function(_));
        let most =
            if is_single && promise.count.is_none() { 1 } else { self.options().max_elements.max(1).into() };
        // An array of no elements still gets one: many correct functions demand that much.
        let count =
            promise.count.map_or(Word::size(most), |count| self.ite(self.is(count, 0), Word::size(1), count));
        self.note_pointer(&promise, count);
        let size = self.mul(count, Word::size(stride));
        let header = Header { is_elastic: promise.count.is_none(), ..Header::new(size, Byte::Unset) };
        let area = Area::start_of(self.state.add_object(Origin::Input(promise.clone()), header));
        match types[element] {
            Type::Void => self.fill_with_input_bytes(promise.ask(), &area, size, most)?,
            _ => self.fill_with_inputs(promise.ask(), &area, element, size, most * stride)?,
        }
        Ok(area.pointer)
    }

    /// Rows of variable length, as one array with room for the most elements in each dimension.
    fn make_matrix(&mut self, promise: Rc<Promise>, row: TypeId) -> Step<Pointer> {
        let (types, rows) = (&self.program.types, u64::from(self.options().max_elements.max(1)));
        let (mut element, mut count) = (row, rows);
        while let Type::Array(inner, None) = types[element] {
            (element, count) = (inner, count.saturating_mul(rows));
        }
        self.note_pointer(&promise, Word::size(rows));
        let size = count.saturating_mul(types.size(element).unwrap_or(1));
        let header = Header { is_elastic: true, ..Header::new(Word::size(size), Byte::Unset) };
        let area = Area::start_of(self.state.add_object(Origin::Input(promise.clone()), header));
        self.fill_with_inputs(promise.ask(), &area, element, Word::size(size), size)?;
        Ok(area.pointer)
    }

    /// Characters that are not zero, then the terminator, at the very end of the object.
    fn make_string(&mut self, promise: Rc<Promise>) -> Step<Pointer> {
        let longest = self.longest_string()?;
        self.ledger.assume(&format!("an input string has at most {longest} characters (--max-string)"));
        let size = self.input(promise.ask(), InputType::Pointer(promise.ty));
        let size = if self.given.is_some() {
            Word::size(size.known().unwrap_or(1).clamp(1, longest + 1))
        } else {
            size
        };
        let length = self.sub(size, Word::size(1));
        self.constrain(self.at_most(length, Word::size(longest)));
        let header = Header { is_text: true, ..Header::new(size, Byte::Unset) };
        let object = self.state.add_object(Origin::Input(promise.clone()), header);
        for index in 0..=longest {
            let (name, guard) = (format!("{}[{index}]", promise.name), self.below(Word::size(index), length));
            let character = self
                .input(Ask { name: &name, source: &promise.source, guard }, InputType::Int(IntKind::Char));
            self.constrain(self.not(self.is(character, 0)));
            self.write_at(object, index, 1, self.ite(guard, character, Word::new(0, 8)).into());
        }
        Ok(Pointer::to(object))
    }

    pub(crate) fn longest_string(&mut self) -> Step<u64> {
        match self.string_bound() {
            longest @ ..=MOST_CHARACTERS => Ok(longest),
            _ => self
                .limit(&format!("an input string of more than {MOST_CHARACTERS} characters (--max-string)")),
        }
    }

    fn string_bound(&self) -> u64 {
        let types = &self.program.types;
        let bodies = self.program.functions.values().filter_map(|function| function.body.as_ref());
        let locals = bodies
            .flat_map(|body| body.slots.values())
            .filter(|slot| slot.name.is_some())
            .map(|slot| slot.ty);
        let globals =
            self.program.globals.values().filter(|global| !global.read_only).map(|global| global.ty);
        let members = types.records.values().flat_map(|record| &record.fields).map(|field| field.ty);
        let lengths = locals.chain(globals).chain(members).filter_map(|ty| match types[ty] {
            Type::Array(element, length) if types[element] == Type::Int(IntKind::Char) => length,
            _ => None,
        });
        let fitted =
            || lengths.filter(|&length| length <= LONGEST_FITTED_ARRAY).fold(SHORTEST_STRING_BOUND, u64::max);
        self.options().max_string.map_or_else(fitted, u64::from)
    }

    /// `argv`: `argc` strings and a null pointer.
    fn make_arguments(&mut self, promise: &Rc<Promise>) -> Step<Value> {
        let count = promise.count.unwrap_or(Word::size(1));
        let size = self.mul(self.add(count, Word::size(1)), Word::size(8));
        let array = self.state.add_object(Origin::Input(promise.clone()), Header::new(size, Byte::Known(0)));
        let ty = self.program.types.element(promise.ty).unwrap_or(promise.ty);
        let real = self.given.as_ref().filter(|given| given.console.is_some()).map(|given| given.arguments);
        for index in 0..count.known().unwrap_or(u64::from(self.options().max_args) + 1) {
            let name = format!("{}[{index}]", promise.name);
            let argument =
                Promise { role: Role::NeverNull, ..Promise::new(Ask::new(&name, &promise.source), ty) };
            let value = match real.and_then(|arguments| arguments.get(index as usize)) {
                Some(text) => self.concrete_string(argument, text),
                None => self.promise(argument),
            };
            self.write_at(
                array,
                8 * index,
                8,
                self.select(self.below(Word::size(index), count), value, Value::NULL, 64),
            );
        }
        Ok(Pointer::to(array).into())
    }

    fn concrete_string(&mut self, promise: Promise, text: &str) -> Value {
        let header = Header::new(Word::size(text.len() as u64 + 1), Byte::Known(0));
        let object = self.state.add_object(Origin::Input(Rc::new(promise)), header);
        text.bytes()
            .zip(0..)
            .for_each(|(byte, offset)| self.state.set_byte(object, offset, Byte::Known(byte)));
        Pointer::to(object).into()
    }

    /// A `char *` input that is written to is a buffer, whose size the caller knows and we don't.
    pub(crate) fn turn_text_into_buffer(&mut self, object: ObjectId) {
        self.begin_attempt();
        let size = Word::size(4 * self.string_bound() + 1);
        self.state.change_header(object, |header| {
            (header.size, header.is_text, header.is_elastic) = (size, false, true)
        });
    }

    pub(crate) fn assume_within_input(&mut self, object: ObjectId, overflows: Word) -> Step {
        if !self.may(overflows)? {
            return Ok(());
        }
        let (name, size) =
            (self.object_name(object), self.state.objects[object].header.size.known().unwrap_or_default());
        self.ledger.assume(&format!(
            "accesses through {name} stay within its first {size} bytes (--max-elements, --max-string)"
        ));
        self.assume(self.not(overflows), |_| format!("the access is beyond what is assumed of {name}"))
    }
}
