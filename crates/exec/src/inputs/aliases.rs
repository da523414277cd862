//! Pointer parameters that are equal.

use pathfold_ir::{IntKind, Type};
use pathfold_state::{Ask, InputType, LazyPointer, ObjectId, Origin, PointerKind, Value, Word};
use pathfold_wire::Input;

use super::PARAMETER;
use crate::{Assumption, Machine, Step};

impl Machine<'_, '_> {
    /// At its first use, a parameter may turn out to be one that has been used before.
    pub(super) fn alias(&mut self, holder: ObjectId, lazy: &LazyPointer) -> Step<Option<Value>> {
        let is_possible = match &self.given {
            Some(given) => given.next_fact().is_some_and(|it| it.name.contains(" == ")),
            None => self.options().alias_parameters,
        };
        if !is_possible || !is_parameter(lazy) {
            return Ok(None);
        }
        let others = self.state.objects().iter().filter_map(|(id, object)| match &object.origin {
            Origin::Lazy(other) if id != holder && is_parameter(other) && self.may_be_equal(lazy, other) => {
                Some(id)
            }
            _ => None,
        });
        for other in others.collect::<Vec<_>>() {
            if self.is_twin(other) != self.is_twin(holder) {
                continue;
            }
            self.ledger.assume(Assumption::WholeAliases);
            self.state.header(other);
            let (Value::Pointer(pointer), Origin::Lazy(own)) =
                (self.read_at(other, 0, 8), self.state[other].origin.clone())
            else {
                continue;
            };
            // Of several that are equal, the one that has made the object stands for all.
            let Origin::Input(maker) = self.state[pointer.object].origin.clone() else { continue };
            if maker.name != own.name || self.is_string_input(&maker) != self.is_string_input(lazy) {
                continue;
            }
            let fact = format!("{} == {}", lazy.name, own.name);
            let sides = match self.given.as_ref().map(|given| given.is_next(&fact)) {
                Some(is_equal) => [!is_equal, is_equal].map(Word::truth),
                None => [Word::TRUE, self.has_room_for(pointer.object, lazy)],
            };
            if self.variation(&[("another object", sides[0]), (&fact, sides[1])])? == 1 {
                let (ask, ty) = (Ask::new(&fact, Input::ALIAS), InputType::Int(IntKind::Bool));
                self.given.iter_mut().for_each(|given| _ = given.next_input(ask, ty));
                self.note_input(ask, ty, Word::new(1, 8), None);
                return Ok(Some(pointer.into()));
            }
        }
        Ok(None)
    }

    fn may_be_equal(&self, one: &LazyPointer, other: &LazyPointer) -> bool {
        let types = &self.program.types;
        let elements = [one, other].map(|it| types.element(it.ty).map(|element| &types[element]));
        let is_data = |element: &Option<&Type>| !matches!(element, Some(Type::Function(_)));
        elements.iter().all(is_data) && (elements[0] == elements[1] || elements.contains(&Some(&Type::Void)))
    }

    /// Whether an object has as many elements as a pointer needs.
    fn has_room_for(&mut self, object: ObjectId, lazy: &LazyPointer) -> Word {
        let types = &self.program.types;
        let stride = types.element(lazy.ty).and_then(|it| types.size(it)).unwrap_or(1).max(1);
        let (size, count) =
            (self.state.header(object).size, self.stated_count(lazy).unwrap_or(Word::size(1)));
        let is_possible = self.at_most(count, Word::size(super::strings::LARGEST_OBJECT / stride));
        self.and(is_possible, self.at_most(self.mul(count, Word::size(stride)), size))
    }
}

pub(super) fn is_parameter(lazy: &LazyPointer) -> bool {
    lazy.source == PARAMETER && lazy.kind == PointerKind::Plain && lazy.links == 0
}
