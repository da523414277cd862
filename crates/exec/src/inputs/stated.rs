//! What a precondition says of a pointer input. Its holder keeps that until the pointer is first used.

use std::rc::Rc;

use pathfold_state::{Compound, LazyPointer, ObjectId, Origin, Value, Word};

use crate::{Machine, Step};

/// The pointer itself and its twin come first.
const COUNT: u64 = 16;
const IS_STRING: u64 = 24;
pub(super) const HOLDER_SIZE: u64 = 32;

impl Machine<'_, '_> {
    /// It has at least so many elements, and a caller need give no more.
    pub fn state_count(&mut self, pointer: Value, count: Word) -> Step {
        if let Some(holder) = self.unused_holder(pointer)? {
            let earlier = self.count_in(holder).unwrap_or(count);
            self.write_at(holder, COUNT, 8, self.ite(self.below(count, earlier), earlier, count).into());
        }
        Ok(())
    }

    pub fn state_string(&mut self, pointer: Value) -> Step {
        if let Some(holder) = self.unused_holder(pointer)? {
            self.write_at(holder, IS_STRING, 1, Value::Known(1));
        }
        Ok(())
    }

    fn unused_holder(&mut self, pointer: Value) -> Step<Option<ObjectId>> {
        let Value::Compound(id) = self.one_target(pointer)? else { return Ok(None) };
        let Compound::Lazy(holder) = self.compound(id) else { return Ok(None) };
        self.state.header(holder);
        let is_unused = matches!(self.state[holder].origin, Origin::Lazy(_))
            && self.read_at(holder, 0, 8) == Value::Unset;
        Ok(is_unused.then_some(holder))
    }

    fn count_in(&mut self, holder: ObjectId) -> Option<Word> {
        let count = Some(self.read_at(holder, COUNT, 8)).filter(|&it| it != Value::Unset)?;
        self.as_number(count, 64).map(|it| it.bits)
    }

    pub(super) fn as_stated(&mut self, holder: ObjectId, lazy: Rc<LazyPointer>) -> Rc<LazyPointer> {
        if !self.code.has_clauses() {
            return lazy;
        }
        let (stated_count, is_stated_string) =
            (self.count_in(holder), self.read_at(holder, IS_STRING, 1) != Value::Unset);
        Rc::new(LazyPointer { stated_count, is_stated_string, ..LazyPointer::clone(&lazy) })
    }
}
