//! Semaphores and barriers.

use pathfold_exec::{Deed, Step, Use};
use pathfold_ir::Scalar;
use pathfold_state::{Sleep, Spot, Value, Wait, Word};

use super::locks::{Patience, begin_life};
use super::{DONE, EAGAIN, INITIALISED, Outcome, PAUSED, Sort};
use crate::Call;
use crate::errno::EINVAL;

pub(super) const SEMAPHORE: Sort = Sort { noun: "semaphore", size: 32, has_initialiser: false };
pub(super) const BARRIER: Sort = Sort { noun: "barrier", size: 32, has_initialiser: false };

/// Where the number lies, which may depend on inputs. A semaphore's first byte says whether it is above 0.
const COUNT: u64 = 4;
const MOST_COUNTED: u64 = i32::MAX as u64;
const EOVERFLOW: u64 = 75;
const SERIAL_THREAD: u64 = u32::MAX as u64;

pub(super) fn initialise_semaphore(call: &mut Call) -> Outcome {
    let count = call.integer_argument(2, Scalar::INT)?;
    if !call.usually(
        "the value fits",
        call.at_most(count, Word::new(MOST_COUNTED, 32)),
        "the value is too large",
    )? {
        return Ok(Some(EINVAL));
    }
    let Some(semaphore) = begin_life(call, SEMAPHORE)? else { return PAUSED };
    set_count(call, semaphore, count)?;
    DONE
}

fn count_of(call: &mut Call, spot: Spot) -> Word {
    call.stored_word(spot.object, spot.offset + COUNT, 4)
}

fn set_count(call: &mut Call, semaphore: Spot, count: Word) -> Step {
    let is_zero = match count.known() {
        Some(count) => count == 0,
        None => call.happens("the semaphore is 0", call.is(count, 0), "it is above 0")?,
    };
    call.write_at(semaphore.object, semaphore.offset, 1, Value::Known((!is_zero).into()));
    call.write_at(
        semaphore.object,
        semaphore.offset + COUNT,
        4,
        if is_zero { Value::Known(0) } else { count.into() },
    );
    Ok(())
}

pub(super) fn take(call: &mut Call, patience: Patience) -> Outcome {
    let semaphore = call.spot_argument(0, SEMAPHORE)?;
    let blocks = patience == Patience::Endless;
    // To wait for one that is not there is a misuse, not a deadlock.
    let waits = blocks && call.peek(semaphore.object).is_alive() && call.has_phase(semaphore, INITIALISED);
    if !call.synchronise(if waits { Wait::Count(semaphore) } else { Wait::Use(semaphore) }) {
        return PAUSED;
    }
    call.use_object(semaphore, SEMAPHORE, if blocks { Use::Take } else { Use::Other })?;
    let count = count_of(call, semaphore);
    if count.known() == Some(0) && blocks {
        call.block(Wait::Count(semaphore));
        return PAUSED;
    } else if count.known() == Some(0) {
        call.tell(Deed::Fail(semaphore));
        return Ok(Some(if patience == Patience::Timed { call.time_runs_out()? } else { EAGAIN }));
    }
    set_count(call, semaphore, call.sub(count, Word::new(1, 32)))?;
    call.tell(Deed::Acquire(semaphore));
    DONE
}

pub(super) fn post(call: &mut Call) -> Outcome {
    let semaphore = call.spot_argument(0, SEMAPHORE)?;
    if !call.synchronise(Wait::Use(semaphore)) {
        return PAUSED;
    }
    call.use_object(semaphore, SEMAPHORE, Use::Give)?;
    let count = count_of(call, semaphore);
    if !call.usually("the value fits", call.not(call.is(count, MOST_COUNTED)), "the value is too large")? {
        return Ok(Some(EOVERFLOW));
    }
    call.write_at(semaphore.object, semaphore.offset, 1, Value::Known(1));
    call.write_at(semaphore.object, semaphore.offset + COUNT, 4, call.add(count, Word::new(1, 32)).into());
    call.tell(Deed::Release(semaphore));
    DONE
}

pub(super) fn value(call: &mut Call) -> Outcome {
    let semaphore = call.spot_argument(0, SEMAPHORE)?;
    if !call.synchronise(Wait::Use(semaphore)) {
        return PAUSED;
    }
    call.use_object(semaphore, SEMAPHORE, Use::Other)?;
    let count = count_of(call, semaphore);
    call.store(call.argument(1), Scalar::INT, count.into())?;
    DONE
}

pub(super) fn initialise_barrier(call: &mut Call) -> Outcome {
    let count = call.integer_argument(2, Scalar::INT)?;
    if !call.usually("the count is above 0", call.not(call.is(count, 0)), "the count is 0")? {
        return Ok(Some(EINVAL));
    }
    let Some(barrier) = begin_life(call, BARRIER)? else { return PAUSED };
    call.write_at(barrier.object, barrier.offset + COUNT, 4, count.into());
    DONE
}

/// The last to arrive is the serial thread, and any may be the last.
pub(super) fn wait_at_barrier(call: &mut Call) -> Outcome {
    if call.thread().sleep.is_some() {
        call.own_thread().sleep = None;
        call.tell(Deed::Resume);
        return DONE;
    }
    let barrier = call.spot_argument(0, BARRIER)?;
    if !call.synchronise(Wait::Use(barrier)) {
        return PAUSED;
    }
    call.use_object(barrier, BARRIER, Use::Other)?;
    let (sleepers, count) = (call.sleepers(barrier), count_of(call, barrier));
    if call.usually(
        "more are to come",
        call.not(call.is(count, sleepers.len() as u64 + 1)),
        "it is the last",
    )? {
        call.tell(Deed::Sleep(barrier));
        call.own_thread().sleep = Some(Sleep { hold: None, is_over: false, has_timed_out: false });
        call.block(Wait::Barrier(barrier));
        return PAUSED;
    }
    call.tell(Deed::Signal(barrier));
    sleepers.into_iter().for_each(|it| call.wake(it));
    Ok(Some(SERIAL_THREAD))
}
