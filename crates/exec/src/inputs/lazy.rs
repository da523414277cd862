//! Pointers that are inputs. The first use of each decides whether it may be null, and makes its object.

use std::rc::Rc;

use pathfold_ir::{IntKind, Type};
use pathfold_state::{
    Byte, Compound, Header, InputType, LazyPointer, ObjectId, Origin, Pointer, PointerKind, Value, Word,
};
use pathfold_wire::{Convention, Size};

use super::aliases::is_parameter;
use super::stated::HOLDER_SIZE;
use super::strings::Room;
use crate::{Machine, Step};

/// The name of each object in a chain holds that of the last, so a chain's cost is quadratic.
const MOST_LINKS: u32 = 1024;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FirstUse {
    NullTest,
    Access,
    /// A precondition says that it points to something.
    Promise,
}

impl Machine<'_, '_> {
    pub fn lazy_pointer(&mut self, lazy: LazyPointer) -> Value {
        self.ledger.has_inputs = true;
        let holder = self
            .state
            .add_object(Origin::Lazy(Rc::new(lazy)), Header::new(Word::size(HOLDER_SIZE), Byte::Unset));
        self.compound_value(Compound::Lazy(holder))
    }

    /// The pointer that a lazy one stands for, made now if this is its first use.
    pub fn initialise_lazily(&mut self, holder: ObjectId, first_use: FirstUse) -> Step<Value> {
        self.state.header(holder);
        let (made, origin) = (self.read_at(holder, 0, 8), self.state[holder].origin.clone());
        let (Value::Unset, Origin::Lazy(lazy)) = (made, origin) else { return Ok(made) };
        self.begin_attempt();
        self.make_room()?;
        let lazy = self.as_stated(holder, lazy);
        let pointer = match lazy.kind {
            _ if let Some(pointer) = self.alias(holder, &lazy)? => pointer,
            PointerKind::Arguments => self.make_arguments(&lazy)?,
            _ if self.is_null(&lazy, first_use)? => {
                self.given_count(&lazy);
                self.note_input(lazy.ask(), InputType::Pointer(lazy.ty), Word::size(0), None);
                Value::NULL
            }
            _ => {
                let pointer = self.make_pointee(lazy.clone())?;
                self.limit_to_promise(&lazy, pointer.object)?;
                pointer.into()
            }
        };
        self.write_at(holder, 0, 8, pointer);
        if self.transcript.is_some() {
            self.make_twin(holder, pointer);
        }
        Ok(pointer)
    }

    fn is_null(&mut self, lazy: &LazyPointer, first_use: FirstUse) -> Step<bool> {
        let is_always_nullable = self.options().null_parameters;
        let may_be_null = match lazy.kind {
            _ if first_use == FirstUse::Promise && lazy.kind == PointerKind::Plain => false,
            PointerKind::Link | PointerKind::Optional => true,
            PointerKind::Plain => is_always_nullable || first_use == FirstUse::NullTest,
            PointerKind::NeverNull | PointerKind::Variable | PointerKind::Arguments => false,
        };
        if lazy.kind == PointerKind::Plain && !may_be_null && first_use != FirstUse::Promise {
            self.ledger.assume(Convention::NonNullPointers);
        }
        let is_null = self.given.as_ref().map(|given| given.is_null(lazy.ask()) && may_be_null);
        let most = self.bound(Size::Links);
        let is_too_far = is_null.is_none() && lazy.kind == PointerKind::Link && u64::from(lazy.links) >= most;
        if is_too_far {
            self.note_bound(Size::Links, most)?;
        }
        let outcomes = [
            (format!("{} is NULL", lazy.name), is_null.unwrap_or(may_be_null)),
            (format!("{} is not NULL", lazy.name), is_null.map_or(!is_too_far, |is_null| !is_null)),
        ];
        let outcome =
            self.outcome(&outcomes.each_ref().map(|(label, possible)| (&**label, Word::truth(*possible))))?;
        Ok(outcome == 0)
    }

    /// In a concrete run, takes the number of elements that is listed for a pointer.
    pub(super) fn given_count(&mut self, lazy: &LazyPointer) -> u64 {
        self.given.as_mut().map_or(0, |given| given.next_input(lazy.ask(), InputType::Pointer(lazy.ty)))
    }

    fn make_pointee(&mut self, lazy: Rc<LazyPointer>) -> Step<Pointer> {
        if lazy.links >= MOST_LINKS {
            return self.limit(&format!("a chain of pointer inputs with more than {MOST_LINKS} objects"));
        }
        if matches!(lazy.kind, PointerKind::Plain | PointerKind::Link) {
            self.note_separate_object(&lazy);
        }
        self.assume_count(&lazy);
        let (types, room) = (&self.program.types, self.room_of(&lazy));
        let is_character = types.element(lazy.ty).is_some_and(|it| types[it] == Type::Int(IntKind::Char));
        if is_character && (matches!(room, Room::Unknown) || self.extent_of(&lazy).is_string) {
            self.make_string(lazy, room)
        } else {
            self.make_array(lazy)
        }
    }

    /// That matters once there is another object that it could be: another input, or a variable of the program.
    fn note_separate_object(&mut self, lazy: &LazyPointer) {
        let may_alias = self.options().alias_parameters && is_parameter(lazy);
        let is_other =
            |origin: &Origin| matches!(origin, Origin::Input(it) if !(may_alias && is_parameter(it)));
        if self.has_variables() || self.state.objects().values().any(|it| is_other(&it.origin)) {
            self.ledger.assume(Convention::SeparatePointers);
        }
    }
}
