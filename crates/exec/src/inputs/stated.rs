//! What a precondition says of a pointer input. Its holder keeps that until the pointer is first used.

use std::rc::Rc;

use pathfold_state::{Compound, Frontier, LazyPointer, ObjectId, Origin, Pointer, StatedRange, Value, Word};
use pathfold_wire::{CutReason, Kind, Size};

use crate::{Access, Machine, Step};

/// The pointer itself and its twin come first.
const COUNT: u64 = 16;
const IS_STRING: u64 = 24;
/// Each has its start, its end, and whether it may be written.
const RANGES: u64 = 32;
const RANGE_SIZE: u64 = 24;
const MOST_RANGES: u64 = 8;
pub(super) const HOLDER_SIZE: u64 = RANGES + MOST_RANGES * RANGE_SIZE;

/// The end of a string's range.
const ENDLESS: u64 = u64::MAX;
/// How far an array is searched for the pointers that a promise names.
const MOST_SEARCHED_BYTES: u64 = 1 << 20;

const TOO_LATE: &str = "this promise comes after its pointer's first use, which has settled the extent";
const OUT_OF_REACH: &str = "this promise may not apply, and the pointer then has no stated extent";

/// From a pointer to others that lie in its object: so many, at a distance, with a stride between them.
#[derive(Clone, Copy)]
pub struct Hop {
    pub offset: u64,
    pub stride: u64,
    pub count: u64,
}

impl Machine<'_, '_> {
    /// It has the elements from `start` to before `end`, and a caller need give no more.
    pub fn state_count(&mut self, pointer: Value, start: Word, end: Word, writes: bool) -> Step {
        let (range, pointer) = (StatedRange { start, end, writes }, self.one_target(pointer)?);
        let (holder, made) = self.holder_of(pointer);
        if let Value::Pointer(made) = made {
            let is_first = holder.is_some_and(|it| !self.is_stated(it));
            self.promise_late(made, range, is_first)?;
        }
        let Some(holder) = holder else { return Ok(()) };
        let earlier = self.word_in(holder, COUNT).unwrap_or(end);
        self.write_at(holder, COUNT, 8, self.ite(self.below(end, earlier), earlier, end).into());
        if made == Value::Unset && end != Word::size(0) { self.add_range(holder, range) } else { Ok(()) }
    }

    pub fn state_string(&mut self, pointer: Value, writes: bool) -> Step {
        let pointer = self.one_target(pointer)?;
        let (Some(holder), made) = self.holder_of(pointer) else { return Ok(()) };
        if let (Value::Pointer(made), false) = (made, writes || self.is_stated(holder)) {
            self.protect(made.object);
        }
        self.write_at(holder, IS_STRING, 1, Value::Known(1));
        self.add_range(holder, StatedRange { start: Word::size(0), end: Word::size(ENDLESS), writes })
    }

    /// Follows a promise with a condition. The pointers that `way` leads to have no more than was promised, which may
    /// be nothing. No pointer counts as used, since the condition may be what makes that safe.
    pub fn close_extents(&mut self, guard: Word, pointer: Value, way: &[Hop]) -> Step {
        for (case, target) in self.alternatives(pointer)? {
            let guard = self.and(guard, case);
            let is_lost = match (self.holder_of(target), way) {
                ((Some(holder), made), []) if !self.is_stated(holder) => {
                    self.write_at(holder, COUNT, 8, Value::Known(0));
                    Word::truth(matches!(made, Value::Pointer(it) if it.object != ObjectId::NULL))
                }
                ((Some(holder), Value::Unset), [_, ..]) => {
                    self.word_in(holder, COUNT).map_or(Word::TRUE, |count| self.not(self.is(count, 0)))
                }
                ((_, Value::Pointer(made)), [hop, rest @ ..]) if made.object != ObjectId::NULL => {
                    Word::truth(!self.close_extents_within(guard, made, *hop, rest)?)
                }
                _ => Word::FALSE,
            };
            if self.may(self.and(guard, is_lost))? {
                self.note_cut(CutReason::Extent, OUT_OF_REACH)?;
            }
        }
        Ok(())
    }

    /// Gives whether it is known where the pointers lie.
    fn close_extents_within(&mut self, guard: Word, base: Pointer, hop: Hop, rest: &[Hop]) -> Step<bool> {
        let (Some(start), end) = (self.offset_of(base).known(), self.hull(base).end) else {
            return Ok(false);
        };
        let first = start.saturating_add(hop.offset);
        let places = (first..end.saturating_sub(7)).step_by(hop.stride.max(1) as usize);
        for (at, _) in places.zip(0..hop.count) {
            if at - first > MOST_SEARCHED_BYTES {
                return Ok(false);
            }
            let is_there = self.in_bounds(base, Word::size(at), Word::size(8));
            let pointer = self.read_at(base.object, at, 8);
            self.close_extents(self.and(guard, is_there), pointer, rest)?;
        }
        Ok(true)
    }

    /// The object is made, so the promise can only be held against it.
    fn promise_late(&mut self, pointer: Pointer, range: StatedRange, is_first: bool) -> Step {
        let Origin::Input(lazy) = self.state[pointer.object].origin.clone() else { return Ok(()) };
        let (header, is_empty) =
            (self.state.header(pointer.object).clone(), self.at_most(range.end, range.start));
        let stride = Word::size(self.stride_of(&lazy).unwrap_or(1));
        let offset = self.add(self.offset_of(pointer), self.mul(range.start, stride));
        let length = self.mul(self.sub(range.end, range.start), stride);
        let differs = if lazy.stated_count.is_some() || lazy.is_stated_string {
            let how = if range.writes { Access::Write } else { Access::Read };
            let is_inside = self.fits(offset, length, Word::size(0), header.size);
            let is_promised = self.is_promised(pointer.object, offset, length, how);
            self.and(self.not(is_empty), self.not(self.and(is_inside, is_promised)))
        } else if is_first {
            if !range.writes {
                self.protect(pointer.object);
            }
            let is_whole = if header.is_elastic { Word::TRUE } else { self.eq(length, header.size) };
            self.or(Word::truth(header.is_text), self.not(self.and(self.is(offset, 0), is_whole)))
        } else {
            Word::FALSE
        };
        let is_refused = Word::truth(range.writes && header.is_read_only);
        if self.may(self.or(differs, self.and(is_refused, self.not(is_empty))))? {
            self.note_cut(CutReason::Extent, TOO_LATE)?;
        }
        Ok(())
    }

    fn protect(&mut self, object: ObjectId) {
        if matches!(self.state[object].origin, Origin::Input(_)) {
            self.state.change_header(object, |header| header.is_read_only = true);
        }
    }

    fn add_range(&mut self, holder: ObjectId, range: StatedRange) -> Step {
        let ranges = self.ranges_in(holder);
        if ranges.contains(&range) {
            return Ok(());
        } else if ranges.len() as u64 == MOST_RANGES {
            return self.unsupported(&format!("more than {MOST_RANGES} promised ranges of one pointer"));
        }
        let at = RANGES + ranges.len() as u64 * RANGE_SIZE;
        self.write_at(holder, at, 8, range.start.into());
        self.write_at(holder, at + 8, 8, range.end.into());
        self.write_at(holder, at + 16, 1, Value::Known(range.writes.into()));
        Ok(())
    }

    fn ranges_in(&mut self, holder: ObjectId) -> Vec<StatedRange> {
        let range = |at| {
            let (start, end) = (self.word_in(holder, at)?, self.word_in(holder, at + 8)?);
            Some(StatedRange { start, end, writes: self.read_at(holder, at + 16, 1) == Value::Known(1) })
        };
        (RANGES..HOLDER_SIZE).step_by(RANGE_SIZE as usize).map_while(range).collect()
    }

    /// Whether the promised ranges cover these bytes, which lie in the object.
    pub fn is_promised(&self, object: ObjectId, offset: Word, length: Word, how: Access) -> Word {
        let lazy = match &self.state[object].origin {
            Origin::Input(lazy) if !lazy.stated_ranges.is_empty() => lazy,
            _ => return Word::TRUE,
        };
        let stride = Word::size(self.stride_of(lazy).unwrap_or(1));
        let bytes = |index| if index == Word::size(ENDLESS) { index } else { self.mul(index, stride) };
        let ranges = Vec::from_iter(lazy.stated_ranges.iter().filter(|it| it.writes || how == Access::Read));
        // The ranges may adjoin in any order.
        let reach = ranges.iter().flat_map(|_| &ranges).fold(offset, |reach, range| {
            let holds =
                self.and(self.at_most(bytes(range.start), reach), self.below(reach, bytes(range.end)));
            self.ite(self.and(self.below(range.start, range.end), holds), bytes(range.end), reach)
        });
        self.at_most(length, self.sub(reach, offset))
    }

    /// An access within the object must keep to the ranges that are promised.
    pub(crate) fn check_promised(
        &mut self,
        guard: Word,
        pointer: Pointer,
        length: Word,
        how: Access,
    ) -> Step {
        let (object, offset) = (pointer.object, self.offset_of(pointer));
        let is_promised = self.is_promised(object, offset, length, how);
        if is_promised == Word::TRUE {
            return Ok(());
        }
        let size = self.state.header(object).size;
        let is_inside = self.and(guard, self.fits(offset, length, Word::size(0), size));
        self.check(Kind::OutOfBounds, self.and(is_inside, self.not(is_promised)), |path, _| {
            let (subject, name) = (path.excerpt(), path.object_name(object));
            let verb = if how == Access::Read { "reading" } else { "writing" };
            format!("`{subject}` leaves the part of {name} that the precondition promises for {verb}")
        })
    }

    /// Gives a new object the limits that its size does not show.
    pub(super) fn limit_to_promise(&mut self, lazy: &LazyPointer, object: ObjectId) -> Step {
        if lazy.is_stated_read_only {
            self.protect(object);
        }
        if lazy.stated_ranges.is_empty() {
            return Ok(());
        } else if self.stride_of(lazy).is_none() {
            return self.unsupported("a promise of only some rows of variable length");
        }
        // A frontier keeps accesses off the quick way, which knows of no ranges.
        let ends = self.state.header(object).size;
        let made = self.range(ends).1;
        let (reach, size) = (u64::MAX, Size::Elements);
        let open = Frontier { certain: ends, made, reach, ends, size, most: made, length: None };
        self.state.change_header(object, |header| _ = header.frontier.get_or_insert(Rc::new(open)));
        Ok(())
    }

    fn stride_of(&self, lazy: &LazyPointer) -> Option<u64> {
        let types = &self.program.types;
        let element = types.element(lazy.ty)?;
        types.size(element).or(types.element(element).is_none().then_some(1)).map(|it| it.max(1))
    }

    /// The holder, if it is a pointer input, and the pointer itself, which is unset before its first use.
    fn holder_of(&mut self, pointer: Value) -> (Option<ObjectId>, Value) {
        if let Value::Compound(id) = pointer
            && let Compound::Lazy(holder) = self.compound(id)
        {
            self.state.header(holder);
            let is_open = matches!(self.state[holder].origin, Origin::Lazy(_));
            return (is_open.then_some(holder), self.read_at(holder, 0, 8));
        }
        (None, pointer)
    }

    fn is_stated(&mut self, holder: ObjectId) -> bool {
        self.word_in(holder, COUNT).is_some() || self.read_at(holder, IS_STRING, 1) != Value::Unset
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
        let ranges = self.ranges_in(holder);
        let is_stated_read_only = !ranges.is_empty() && ranges.iter().all(|it| !it.writes);
        let covers = |wide: &StatedRange, narrow: &StatedRange| {
            let ends = wide.end.known().zip(narrow.end.known());
            wide.writes && (wide.end == narrow.end || ends.is_some_and(|(wide, narrow)| wide >= narrow))
        };
        let is_whole = ranges.iter().all(|own| {
            own.start == Word::size(0)
                && (is_stated_read_only || ranges.iter().any(|other| covers(other, own)))
        });
        Rc::new(LazyPointer {
            stated_count,
            is_stated_string,
            stated_ranges: if is_whole { Vec::new() } else { ranges },
            is_stated_read_only,
            ..LazyPointer::clone(&lazy)
        })
    }
}
