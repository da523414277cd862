//! What a precondition says of a pointer input. Its holder keeps that until the pointer is first used.

use std::rc::Rc;

use pathfold_state::{Compound, LazyPointer, ObjectId, Origin, Value, Word};
use pathfold_wire::Kind;

use crate::{Machine, Step};

/// The pointer itself and its twin come first.
const COUNT: u64 = 16;
const IS_STRING: u64 = 24;
/// Whether all that is promised is for reading only.
const IS_READ_ONLY: u64 = 25;
const START: u64 = 32;
pub(super) const HOLDER_SIZE: u64 = 40;

impl Machine<'_, '_> {
    /// It has the elements from `start` to before `count`, and a caller need give no more.
    pub fn state_count(&mut self, pointer: Value, start: Word, count: Word, writes: bool) -> Step {
        if let Some(holder) = self.unused_holder(pointer)? {
            let earlier = self.word_in(holder, COUNT).unwrap_or(count);
            self.write_at(holder, COUNT, 8, self.ite(self.below(count, earlier), earlier, count).into());
            if count != Word::size(0) {
                let earlier = self.word_in(holder, START).unwrap_or(start);
                let least = if earlier == start {
                    start
                } else {
                    self.ite(self.below(earlier, start), earlier, start)
                };
                self.write_at(holder, START, 8, least.into());
                self.state_access(holder, writes);
            }
        }
        Ok(())
    }

    pub fn state_string(&mut self, pointer: Value, writes: bool) -> Step {
        if let Some(holder) = self.unused_holder(pointer)? {
            self.write_at(holder, IS_STRING, 1, Value::Known(1));
            self.write_at(holder, START, 8, Value::Known(0));
            self.state_access(holder, writes);
        }
        Ok(())
    }

    fn state_access(&mut self, holder: ObjectId, writes: bool) {
        if writes || self.read_at(holder, IS_READ_ONLY, 1) == Value::Unset {
            self.write_at(holder, IS_READ_ONLY, 1, Value::Known((!writes).into()));
        }
    }

    /// An access must not lie before the first element that is promised.
    pub(crate) fn check_stated_start(&mut self, guard: Word, object: ObjectId, offset: Word) -> Step {
        let Origin::Input(lazy) = &self.state[object].origin else { return Ok(()) };
        let (Some(start), types) = (lazy.stated_start, &self.program.types) else { return Ok(()) };
        let stride = types.element(lazy.ty).and_then(|it| types.size(it)).unwrap_or(1).max(1);
        let is_before = self.and(guard, self.below(offset, self.mul(start, Word::size(stride))));
        self.check(Kind::OutOfBounds, is_before, |path, _| {
            format!(
                "`{}` lies before the part of {} that the precondition promises",
                path.excerpt(),
                path.object_name(object)
            )
        })
    }

    fn unused_holder(&mut self, pointer: Value) -> Step<Option<ObjectId>> {
        let Value::Compound(id) = self.one_target(pointer)? else { return Ok(None) };
        let Compound::Lazy(holder) = self.compound(id) else { return Ok(None) };
        self.state.header(holder);
        let is_unused = matches!(self.state[holder].origin, Origin::Lazy(_))
            && self.read_at(holder, 0, 8) == Value::Unset;
        Ok(is_unused.then_some(holder))
    }

    fn word_in(&mut self, holder: ObjectId, at: u64) -> Option<Word> {
        let count = Some(self.read_at(holder, at, 8)).filter(|&it| it != Value::Unset)?;
        self.as_number(count, 64).map(|it| it.bits)
    }

    pub(super) fn as_stated(&mut self, holder: ObjectId, lazy: Rc<LazyPointer>) -> Rc<LazyPointer> {
        if !self.code.has_clauses() {
            return lazy;
        }
        let (stated_count, is_stated_string) =
            (self.word_in(holder, COUNT), self.read_at(holder, IS_STRING, 1) != Value::Unset);
        let stated_start = self.word_in(holder, START).filter(|&it| it != Word::size(0));
        let is_stated_read_only = self.read_at(holder, IS_READ_ONLY, 1) == Value::Known(1);
        Rc::new(LazyPointer {
            stated_count,
            is_stated_string,
            stated_start,
            is_stated_read_only,
            ..LazyPointer::clone(&lazy)
        })
    }
}
