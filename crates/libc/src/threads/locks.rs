//! Mutexes, spin locks and read-write locks, and the beginning and the end of all objects of the thread library.

use pathfold_exec::{Access, Deed, Step, Use};
use pathfold_ir::Scalar;
use pathfold_state::{Hold, Spot, Thread, Value, Wait, Word};

use super::{DESTROYED, DONE, EBUSY, EDEADLK, EPERM, ETIMEDOUT, Outcome, PAUSED, PHASE, Sort};
use crate::Call;
use crate::errno::EINVAL;

pub(super) const MUTEX: Sort = Sort { noun: "mutex", size: 40, has_initialiser: true };
pub(super) const SPIN_LOCK: Sort = Sort { noun: "spin lock", size: 4, has_initialiser: false };
pub(super) const READ_WRITE_LOCK: Sort = Sort { noun: "read-write lock", size: 56, has_initialiser: true };

/// Where glibc keeps a mutex's type, and its numbers for the types.
const TYPE: u64 = 16;
const RECURSIVE: u64 = 1;
pub(super) const ERROR_CHECKING: u64 = 2;

/// How long a call waits. There is no clock, so a time may run out at any moment.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Patience {
    Tries,
    Timed,
    Endless,
}

pub(super) fn initialise(call: &mut Call, sort: Sort) -> Outcome {
    Ok(begin_life(call, sort)?.map(|_| 0))
}

/// Nothing if the thread has paused.
pub(super) fn begin_life(call: &mut Call, sort: Sort) -> Step<Option<Spot>> {
    let spot = call.spot_argument(0, sort)?;
    if !call.synchronise(Wait::Use(spot)) {
        return Ok(None);
    }
    call.use_spot(spot, Use::Other)?;
    check_unused(call, spot, sort)?;
    // A sequence of calls may well begin twice.
    if call.is_initialised(spot) && call.is_program() {
        return call.misuse(|call| {
            format!(
                "{} is given the {} {}, which is initialised already",
                call.name,
                sort.noun,
                call.spot_name(spot)
            )
        });
    }
    call.reset(spot);
    Ok(Some(spot))
}

pub(super) fn initialise_mutex(call: &mut Call) -> Outcome {
    let Some(spot) = begin_life(call, MUTEX)? else { return PAUSED };
    let kind = match call.name {
        "mtx_init" => call.known_argument(1, "a type")? as u64 & RECURSIVE,
        _ => call.attribute(1)?,
    };
    call.write_at(spot.object, spot.offset + TYPE, 4, Value::Known(kind));
    DONE
}

pub(super) fn destroy(call: &mut Call, sort: Sort) -> Outcome {
    let spot = call.spot_argument(0, sort)?;
    if !call.synchronise(Wait::Use(spot)) {
        return PAUSED;
    }
    call.use_object(spot, sort, Use::Other)?;
    check_unused(call, spot, sort)?;
    call.write_at(spot.object, spot.offset + PHASE, 1, Value::Known(DESTROYED));
    DONE
}

/// A thread that is about to take a lock has not begun to: it is the one that comes too late.
fn check_unused(call: &mut Call, spot: Spot, sort: Sort) -> Step {
    let holder = call.holders(spot).next().map(|it| (it.0, "holds it"));
    let sleeper = call.sleepers(spot).first().map(|&it| (it, "waits on it"));
    let has_lent = |it: &Thread| it.sleep.and_then(|it| it.hold).is_some_and(|it| it.lock == spot);
    let lender = call
        .roster()
        .threads
        .iter()
        .position(|it| has_lent(it))
        .map(|it| (it, "waits on a condition variable with it"));
    let Some((user, how)) = holder.or(sleeper).or(lender) else { return Ok(()) };
    call.misuse(|call| {
        format!(
            "{} is given the {} {} while {} {how}",
            call.name,
            sort.noun,
            call.spot_name(spot),
            call.thread_name(user)
        )
    })
}

fn type_of(call: &mut Call, lock: Spot, sort: Sort) -> u64 {
    if sort == MUTEX { call.setting(lock, TYPE) } else { 0 }
}

/// A normal mutex that the thread holds itself blocks it for ever. A reader never waits for a writer that only waits.
pub(super) fn lock(call: &mut Call, sort: Sort, is_shared: bool, patience: Patience) -> Outcome {
    let lock = call.spot_argument(0, sort)?;
    let own = call.thread().hold(lock);
    let kind = if own.is_some() { type_of(call, lock, sort) } else { 0 };
    let blocks = patience == Patience::Endless && !matches!(kind, RECURSIVE | ERROR_CHECKING);
    if !call.synchronise(if blocks { Wait::Lock { lock, is_shared } } else { Wait::Use(lock) }) {
        return PAUSED;
    }
    let how = match () {
        _ if is_shared => Use::Shared,
        _ if blocks || own.is_some_and(|it| !it.is_shared) => Use::Exclusive,
        _ => Use::Other,
    };
    call.use_object(lock, sort, how)?;
    let is_taken = kind != RECURSIVE && call.holders(lock).any(|(_, hold)| !is_shared || !hold.is_shared);
    if !is_taken {
        call.acquire(Hold { lock, is_shared, count: 1 });
        return DONE;
    }
    call.tell(Deed::Fail(lock));
    Ok(Some(match patience {
        Patience::Tries => EBUSY,
        _ if kind == ERROR_CHECKING => EDEADLK,
        _ => call.time_runs_out()?,
    }))
}

pub(super) fn unlock(call: &mut Call, sort: Sort) -> Outcome {
    let lock = call.spot_argument(0, sort)?;
    if !call.synchronise(Wait::Use(lock)) {
        return PAUSED;
    }
    let own = call.thread().hold(lock);
    call.use_object(
        lock,
        sort,
        own.map_or(Use::Other, |it| if it.is_shared { Use::Shared } else { Use::Exclusive }),
    )?;
    if own.is_none() {
        return refuse_stranger(call, lock, sort);
    }
    call.release(lock, 1);
    DONE
}

/// POSIX defines that only for a mutex that checks or counts, and C for none.
pub(super) fn refuse_stranger(call: &mut Call, lock: Spot, sort: Sort) -> Outcome {
    if call.name.starts_with("pthread_") && matches!(type_of(call, lock, sort), RECURSIVE | ERROR_CHECKING) {
        return Ok(Some(EPERM));
    }
    call.lack(|call| {
        let holder = call.holders(lock).next().map_or("nobody".to_owned(), |it| call.thread_name(it.0));
        let (name, own) = (call.spot_name(lock), call.thread_name(call.running()));
        format!("{own} calls {} without holding the {} {name}: {holder} holds it", call.name, sort.noun)
    })
}

impl Call<'_, '_> {
    /// The error of a call that would have to wait until the time in its last argument.
    pub(super) fn time_runs_out(&mut self) -> Step<u64> {
        let time = self.pointer_argument(self.arguments.len().saturating_sub(1))?;
        self.access(time, Word::size(16), Access::Read)?;
        let nanoseconds = self.load(self.advanced(time, Word::size(8)), Scalar::LONG)?;
        let nanoseconds = self.use_value(nanoseconds, 64)?;
        let is_valid = self.below(nanoseconds, Word::size(1_000_000_000));
        Ok(if self.usually("the time is valid", is_valid, "tv_nsec is out of range")? {
            ETIMEDOUT
        } else {
            EINVAL
        })
    }
}
