//! Pointer parameters that are equal.

use pathfold_ir::{IntKind, Type};
use pathfold_state::{Ask, InputType, LazyPointer, ObjectId, Origin, PointerKind, Value, Word};
use pathfold_wire::{CutReason, Input};

use super::PARAMETER;
use crate::{Assumption, FirstUse, Machine, Step};

impl Machine<'_, '_> {
    /// At its first use, a parameter may turn out to be one that has been used before, or that needs more room.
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
            let Origin::Lazy(own) = self.state[other].origin.clone() else { continue };
            let (maker, fits) = match self.read_at(other, 0, 8) {
                // Of several that are equal, the one that has made the object stands for all.
                Value::Pointer(pointer) => match self.state[pointer.object].origin.clone() {
                    Origin::Input(maker) if maker.name == own.name => {
                        let size = self.state.header(pointer.object).size;
                        (maker, self.has_room_for(size, lazy))
                    }
                    _ => continue,
                },
                // One that needs more room could not take this one's object later, so it goes first.
                Value::Unset => {
                    let own = self.as_stated(other, own);
                    let ((size, is_possible), (more, is_other_possible)) =
                        (self.needs(lazy), self.needs(&own));
                    let is_larger =
                        self.and(self.and(is_possible, is_other_possible), self.below(size, more));
                    (own, is_larger)
                }
                _ => continue,
            };
            if self.is_string_input(&maker) != self.is_string_input(lazy) {
                continue;
            }
            let fact = format!("{} == {}", lazy.name, maker.name);
            if !maker.stated_ranges.is_empty() || !lazy.stated_ranges.is_empty() {
                self.note_cut(
                    CutReason::Extent,
                    &format!("`{fact}` is not explored, since only a part of an array is promised"),
                )?;
                continue;
            }
            let sides = match self.given.as_ref().map(|given| given.is_next(&fact)) {
                Some(is_equal) => [!is_equal, is_equal].map(Word::truth),
                None => [Word::TRUE, fits],
            };
            if sides[1] != Word::FALSE
                && self.variation(&[("another object", sides[0]), (&fact, sides[1])])? == 1
            {
                let (ask, ty) = (Ask::new(&fact, Input::ALIAS), InputType::Int(IntKind::Bool));
                self.given.iter_mut().for_each(|given| _ = given.next_input(ask, ty));
                self.note_input(ask, ty, Word::new(1, 8), None);
                let shared = self.initialise_lazily(other, FirstUse::Promise)?;
                if let (Value::Pointer(pointer), false) = (shared, lazy.is_stated_read_only) {
                    self.state.change_header(pointer.object, |header| header.is_read_only = false);
                }
                return Ok(Some(shared));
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

    /// The bytes that a pointer needs, and whether any object has so many.
    fn needs(&self, lazy: &LazyPointer) -> (Word, Word) {
        let types = &self.program.types;
        let stride = types.element(lazy.ty).and_then(|it| types.size(it)).unwrap_or(1).max(1);
        let count = self.stated_count(lazy).unwrap_or(Word::size(1));
        let is_possible = self.at_most(count, Word::size(super::strings::LARGEST_OBJECT / stride));
        (self.mul(count, Word::size(stride)), is_possible)
    }

    fn has_room_for(&self, size: Word, lazy: &LazyPointer) -> Word {
        let (bytes, is_possible) = self.needs(lazy);
        self.and(is_possible, self.at_most(bytes, size))
    }
}

pub(super) fn is_parameter(lazy: &LazyPointer) -> bool {
    lazy.source == PARAMETER && lazy.kind == PointerKind::Plain && lazy.links == 0
}
