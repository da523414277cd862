//! The checks that every access passes: the pointer, the object's life, and the bounds.

use pathfold_state::{Life, Manner, ObjectId, Origin, Pointer, Reach, Value, Values, WindowId, Word};
use pathfold_wire::{Kind, OnFault};

use crate::{FirstUse, Machine, Notice, Path, Step};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    Read,
    Write,
}

/// Where an access goes that has passed its checks.
#[derive(Clone, Copy, Debug)]
pub struct Area {
    pub pointer: Pointer,
    pub offset: Word,
    /// Whether it may overflow all the same, so that each byte must be held against the bounds.
    pub may_overflow: bool,
}

impl Area {
    /// The start of an object that the engine fills itself.
    pub fn start_of(object: ObjectId) -> Self {
        Self { pointer: Pointer::to(object), offset: Word::size(0), may_overflow: false }
    }

    /// The part of it from a concrete distance on.
    pub fn part(self, values: &Values, distance: u64) -> Self {
        Self { offset: values.add(self.offset, Word::size(distance)), ..self }
    }
}

impl Machine<'_, '_> {
    #[inline]
    pub fn access(&mut self, address: Value, length: Word, how: Access) -> Step<Area> {
        if let Some(area) = self.plainly_valid(address, length, how) {
            self.touch_area(Word::TRUE, &area, length, how)?;
            return Ok(area);
        }
        let area = self.access_if(Word::TRUE, address, length, how)?;
        Ok(area.expect("an unconditional access that can't succeed ends the path"))
    }

    fn plainly_valid(&mut self, address: Value, length: Word, how: Access) -> Option<Area> {
        let Value::Pointer(pointer) = address else { return None };
        let (_, offset) = self.plain_place(address, length.known()?, how)?;
        Some(Area { pointer, offset: Word::size(offset), may_overflow: false })
    }

    /// The object and the offset of an access that is concrete and passes every check.
    #[inline(always)]
    pub(crate) fn plain_place(
        &mut self,
        address: Value,
        length: u64,
        how: Access,
    ) -> Option<(ObjectId, u64)> {
        let Value::Pointer(pointer) = address else { return None };
        let offset = u64::try_from(pointer.offset.as_small()?).ok()?;
        let header = self.state.header(pointer.object);
        let is_valid = header.life == Life::Alive
            && !(how == Access::Write && (header.is_read_only || header.is_text))
            && offset.checked_add(length)? <= header.size.known()?
            && header.frontier.is_none()
            && (pointer.window == WindowId::WHOLE
                || self.in_bounds(pointer, Word::size(offset), Word::size(length)) == Word::TRUE);
        is_valid.then_some((pointer.object, offset))
    }

    /// An access that happens only on the inputs that meet `guard`. Gives nothing if it can't succeed, in
    /// which case the guard is false on what remains of the path.
    pub fn access_if(
        &mut self,
        guard: Word,
        address: Value,
        length: Word,
        how: Access,
    ) -> Step<Option<Area>> {
        let area = self.checked_area(guard, address, length, how)?;
        area.iter().try_for_each(|area| self.touch_area(guard, area, length, how))?;
        Ok(area)
    }

    /// For the check for races.
    #[inline(always)]
    pub fn touch_area(&mut self, guard: Word, area: &Area, length: Word, how: Access) -> Step {
        let manner = if how == Access::Write { Manner::Write } else { Manner::Read };
        self.touch(area.pointer.object, Reach { guard, offset: area.offset, length }, manner)
    }

    pub(crate) fn checked_area(
        &mut self,
        guard: Word,
        address: Value,
        length: Word,
        how: Access,
    ) -> Step<Option<Area>> {
        if guard == Word::FALSE {
            return Ok(None);
        }
        if let Some(area) = self.plainly_valid(address, length, how) {
            return Ok(Some(area));
        }
        let Some(pointer) = self.target_if(guard, address)? else { return Ok(None) };
        self.notice(Notice::Access(pointer, length));
        if !self.check_alive(guard, pointer.object, how)? {
            return Ok(None);
        }
        if how == Access::Write && !self.prepare_write(guard, pointer.object)? {
            return Ok(None);
        }
        let offset = self.offset_of(pointer);
        self.check_promised(guard, pointer, length, how)?;
        let explain = |path: &Path, example: &_| path.explain_out_of_bounds(example, pointer, length, how);
        let is_elastic = self.state.header(pointer.object).is_elastic;
        if is_elastic {
            self.check_guessed_extent(guard, pointer, length, how)?;
        }
        let inside = self.in_bounds(pointer, offset, length);
        let fault = self.and(guard, self.not(inside));
        let mut may_overflow = false;
        if how == Access::Write
            && self.options().on_fault == OnFault::Continue
            && self.checks(Kind::OutOfBounds)
        {
            may_overflow = self.check_and_go_on(Kind::OutOfBounds, fault, self.caret(), &explain)?;
        } else if !is_elastic || pointer.window != WindowId::WHOLE {
            self.check(Kind::OutOfBounds, fault, explain)?;
        }
        if !is_elastic {
            let is_unmade = self.is_unmade(pointer.object, offset, length);
            self.keep_to_made(pointer.object, self.and(guard, is_unmade))?;
        }
        Ok((may_overflow || inside != Word::FALSE).then_some(Area { pointer, offset, may_overflow }))
    }

    /// The object that an address points into, which must not be null.
    pub fn target_if(&mut self, guard: Word, address: Value) -> Step<Option<Pointer>> {
        match self.use_pointer_if(guard, address, FirstUse::Access, &|_| None)? {
            Value::Pointer(pointer) if pointer.object != ObjectId::NULL => Ok(Some(pointer)),
            Value::Pointer(_) => self.check_null(guard).map(|()| None),
            address => {
                let address = self.use_if(guard, address, 64, &|_| None)?;
                self.object_at_address(guard, address)
            }
        }
    }

    pub(super) fn check_null(&mut self, fault: Word) -> Step {
        self.check(Kind::NullDereference, fault, |path, _| match path.library_call() {
            Some(name) => format!("{name} is given a null pointer"),
            None => format!("`{}` goes through a null pointer", path.excerpt()),
        })
    }

    pub fn check_alive(&mut self, guard: Word, object: ObjectId, how: Access) -> Step<bool> {
        let kind = match self.state.header(object).life {
            Life::Alive => return Ok(true),
            Life::Freed(_) => Kind::UseAfterFree,
            Life::OutOfScope(_) | Life::Forgotten => Kind::UseAfterScope,
        };
        self.note_late_access(object);
        self.check(kind, guard, |path, _| path.explain_dangling(object, how))?;
        Ok(false)
    }

    /// Whether the object can be written.
    fn prepare_write(&mut self, guard: Word, object: ObjectId) -> Step<bool> {
        let header = self.state.header(object);
        if header.is_text && !header.is_read_only {
            self.prepare_string_for_write(object);
        } else if header.is_read_only && !matches!(self.state[object].origin, Origin::Function(_)) {
            self.check(Kind::OutOfBounds, guard, |path, _| path.explain_read_only(object))?;
            return Ok(false);
        }
        Ok(true)
    }

    /// Whether `length` bytes at `offset` lie within the pointer's object, what is promised of it, and its array members.
    pub fn in_bounds(&mut self, pointer: Pointer, offset: Word, length: Word) -> Word {
        let size = self.state.header(pointer.object).size;
        let is_promised = self.is_promised(pointer.object, offset, length, Access::Read);
        let inside = self.and(self.fits(offset, length, Word::size(0), size), is_promised);
        self.windows(pointer).fold(inside, |inside, window| {
            self.and(inside, self.fits(offset, length, window.start, Word::size(window.member.size)))
        })
    }

    /// Concrete offsets between which everything lies that the pointer may access.
    pub fn hull(&mut self, pointer: Pointer) -> std::ops::Range<u64> {
        let header = self.state.header(pointer.object);
        let reach = header.frontier.as_ref().filter(|_| !header.is_elastic).map_or(u64::MAX, |it| it.reach);
        let size = header.size;
        let whole = 0..self.range(size).1.min(reach);
        self.windows(pointer).fold(whole, |hull, window| {
            match window.start.known().map(|start| start as i64) {
                Some(start) => {
                    let end = start.saturating_add_unsigned(window.member.size);
                    hull.start.max(start.max(0) as u64)..hull.end.min(end.max(0) as u64)
                }
                None => hull,
            }
        })
    }
}

impl Path<'_> {
    #[inline]
    pub fn fits(&self, offset: Word, length: Word, start: Word, size: Word) -> Word {
        let distance = self.sub(offset, start);
        if length == Word::size(1) {
            return self.below(distance, size);
        }
        // Subtracting whichever is concrete keeps the question simple.
        let (first, second) = if length.known().is_some() { (length, distance) } else { (distance, length) };
        self.and(self.at_most(first, size), self.at_most(second, self.sub(size, first)))
    }
}
