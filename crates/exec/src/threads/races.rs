//! Data races. An access races with those that another thread has made since it last synchronised.
//!
//! That needs no clocks, which would keep every two schedules apart. It misses no first race, since some schedule stops
//! the one thread before it synchronises again, and runs the other up to its access.

use std::ops::Range;
use std::rc::Rc;

use pathfold_ir::Op;
use pathfold_state::cell::{self, PATH};
use pathfold_state::{Accessor, Extent, Gate, Location, Manner, ObjectId, Origin, Reach, Undo, Word};
use pathfold_wire::Kind;

use super::{Contested, Deed, Role};
use crate::{Halt, Machine, Path, Step};

impl<'p> Machine<'_, 'p> {
    /// The current thread accesses bytes of an object.
    #[inline(always)]
    pub fn touch(&mut self, object: ObjectId, reach: Reach, manner: Manner) -> Step {
        if self.state.has_threads() { self.touch_in_thread(object, reach, manner) } else { Ok(()) }
    }

    #[inline(never)]
    fn touch_in_thread(&mut self, object: ObjectId, reach: Reach, manner: Manner) -> Step {
        let is_constant =
            self.state[object].header.is_read_only && matches!(self.state[object].origin, Origin::Global(_));
        if is_constant || reach.guard == Word::FALSE || reach.length == Word::size(0) {
            return Ok(());
        }
        let is_atomic = self.state.thread().atomic_depth > 0
            || (object == ObjectId::NULL && self.state.roster().gate == Gate::Synchronising);
        let hull = self.hull_of(reach);
        self.trace_range(Role::Done, object, hull, manner.writes());
        self.tell(Deed::Access { object, reach, manner, is_atomic });
        if self.threading.is_looking || self.state.roster().threads.len() == 1 {
            return Ok(());
        }
        let accessor = Accessor { object, at: self.caret(), manner };
        // Whoever came later has checked the pair.
        if self.state.thread().unordered.has(accessor, reach) {
            return Ok(());
        }
        self.check_races(object, reach, manner)?;
        let has_news = self.checks(Kind::DataRace)
            || self.kind_of_object(object).is_none_or(|it| !self.is_contested(it));
        if has_news && !is_atomic && manner != Manner::End && !self.is_alone() {
            self.leave_unordered(accessor, reach);
        }
        Ok(())
    }

    pub(super) fn leave_unordered(&mut self, accessor: Accessor, reach: Reach) {
        let running = self.state.running();
        Rc::make_mut(&mut self.state.thread_mut(running).unordered).add(accessor, reach);
    }

    pub(super) fn check_races(&mut self, object: ObjectId, reach: Reach, manner: Manner) -> Step {
        let own = Accessor { object, at: self.caret(), manner };
        for other in 0..if self.threading.is_looking { 0 } else { self.state.roster().threads.len() } {
            let theirs = &self.state.roster().threads[other].unordered;
            if other == self.state.running() || theirs.of(object).is_empty() {
                continue;
            }
            for (accessor, extent) in theirs.clone().of(object) {
                // Two threads that are about to join the same one have both foreseen its handle.
                let claims = |it: Manner| it.writes() || (it == Manner::Foreseen && object == ObjectId::NULL);
                if claims(manner) || claims(accessor.manner) {
                    self.check_race(own, reach, (other, *accessor), extent)?;
                }
            }
        }
        Ok(())
    }

    fn check_race(
        &mut self,
        own: Accessor,
        reach: Reach,
        (other, theirs): (usize, Accessor),
        extent: &Extent,
    ) -> Step {
        let overlaps = self.overlaps(reach, extent);
        if overlaps == Word::FALSE {
            return Ok(());
        } else if let Some(foreseen) = [own, theirs].iter().find(|it| it.manner == Manner::Foreseen) {
            self.contest(Contested::Join(foreseen.at));
            return Ok(());
        }
        let Some(contested) = self.kind_of_object(own.object) else {
            [own.at, theirs.at].into_iter().for_each(|at| self.contest(Contested::Access(at)));
            return Ok(());
        };
        // The other order of an object's end and an access is a fault of its own.
        let is_met = if own.manner == Manner::End {
            true
        } else if self.checks(Kind::DataRace) {
            // A write is to blame, and of two the later one in the text. So no order of the two gives another finding.
            let at = std::cmp::max_by_key(own, theirs, |it| (it.manner.writes(), it.at)).at;
            let accesses = [(self.state.running(), own), (other, theirs)];
            self.check_and_go_on(Kind::DataRace, overlaps, at, &|path, example| {
                path.explain_race(example, reach, accesses)
            })?
        } else {
            self.may(overlaps)?
        };
        if is_met {
            self.contest(contested);
        }
        Ok(())
    }

    /// The thread synchronises, or is joined.
    pub(super) fn order_accesses_of(&mut self, thread: usize) {
        if self.state.roster().threads[thread].unordered.all().is_empty() {
            return;
        }
        for (accessor, extent) in std::mem::take(&mut self.state.thread_mut(thread).unordered).all() {
            let conditional: Vec<_> = extent.conditional.iter().map(|&it| self.hull_of(it)).collect();
            for range in extent.ranges.iter().cloned().chain(conditional) {
                self.trace_range(Role::Ordered, accessor.object, range, accessor.manner.writes());
            }
        }
    }

    /// An object is used after its end, which another schedule may put later.
    pub(crate) fn note_late_access(&mut self, object: ObjectId) {
        if self.state.has_threads() && self.state.roster().threads.len() > 1 {
            self.trace_range(Role::Done, object, 0..u64::MAX, false);
            self.kind_of_object(object).into_iter().for_each(|it| self.contest(it));
        }
    }

    /// A variable is about to go out of scope.
    pub(crate) fn end_in_thread(&mut self, object: ObjectId) {
        let running = self.state.running();
        if self.state[object].may_be_pointed_to() {
            let ending = self.touch(object, Reach::of(0..u64::MAX), Manner::End);
            debug_assert!(ending.is_ok(), "an object's end asks nothing");
            return;
        }
        // Its number may be used again.
        let thread = self.state.thread();
        if !thread.unordered.of(object).is_empty() || thread.held.iter().any(|it| it.lock.object == object) {
            let thread = self.state.thread_mut(running);
            Rc::make_mut(&mut thread.unordered).forget(object);
            thread.held.retain(|it| it.lock.object != object);
        }
    }

    /// A call of the library depends on what it reads of the library's own state, and on what it changes there.
    pub(super) fn call_library_in_thread(&mut self, op: &'p Op) -> Step {
        let mark = self.begin_attempt();
        self.state.open_reads(mark.epoch);
        let outcome = self.execute(op);
        let reads = self.state.close_reads();
        if outcome == Err(Halt::NeedsZ3) {
            return outcome;
        }
        let written = |undo: &Undo| {
            if let Undo::Header(object, _) = *undo { Some(Location::Header(object)) } else { undo.location() }
        };
        let writes = self.state.log().since(mark.log).filter_map(written).map(|it| (it, Manner::Write));
        let all = reads.into_iter().map(|it| (it, Manner::Read)).chain(writes);
        let mut places: Vec<_> =
            all.filter_map(|(it, manner)| Some((self.library_state_at(it, mark.objects)?, manner))).collect();
        places.dedup();
        places
            .into_iter()
            .try_for_each(|((object, range), manner)| self.touch(object, Reach::of(range), manner))?;
        outcome
    }
}

impl Path<'_> {
    fn library_state_at(&self, location: Location, older_objects: u32) -> Option<(ObjectId, Range<u64>)> {
        // In whatever order threads change these, the program cannot tell.
        let unseen = [
            cell::NEXT_ADDRESS.location(),
            cell::FAILED_ALLOCATION.location(),
            cell::FAILED_CALL.location(),
            cell::UNSET_TARGETS.location(),
            cell::CLASS_TABLE.location(),
            cell::LOWER_TABLE.location(),
            cell::UPPER_TABLE.location(),
        ];
        match location {
            Location::Slot(index) if (index as usize) < PATH.len() && !unseen.contains(&location) => {
                Some((ObjectId::NULL, index.into()..u64::from(index) + 1))
            }
            Location::Header(object) | Location::Byte(object, _) | Location::Contents(object) => {
                let is_own =
                    object.0 < older_objects && matches!(self.state[object].origin, Origin::Library(_));
                is_own.then_some((object, 0..u64::MAX))
            }
            _ => None,
        }
    }

    fn hull_of(&mut self, reach: Reach) -> Range<u64> {
        let ((least, most), longest) = (self.range(reach.offset), self.range(reach.length).1);
        least..most.saturating_add(longest)
    }

    /// The inputs on which an access has a byte of an extent.
    fn overlaps(&mut self, reach: Reach, extent: &Extent) -> Word {
        let hull = self.hull_of(reach);
        let near = extent.within(&hull);
        if reach.known().is_some() && (!near.is_empty() || extent.conditional.is_empty()) {
            return Word::truth(!near.is_empty());
        }
        let starts_in = |inner: Reach, outer: Reach| {
            let is_inside = self.below(self.sub(inner.offset, outer.offset), outer.length);
            self.and(is_inside, self.not(self.is(inner.length, 0)))
        };
        let others = near.iter().cloned().map(Reach::of).chain(extent.conditional.iter().copied());
        let any = others.fold(Word::FALSE, |any, it| {
            self.or(any, self.and(it.guard, self.or(starts_in(it, reach), starts_in(reach, it))))
        });
        self.and(reach.guard, any)
    }
}
