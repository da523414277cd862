//! Condition variables.

use pathfold_exec::{Deed, Step, Use};
use pathfold_state::{Ask, Hold, Sleep, Spot, Wait};

use super::locks::{MUTEX, refuse_stranger};
use super::{DONE, ETIMEDOUT, Outcome, PAUSED, Sort};
use crate::Call;

pub(super) const CONDITION: Sort = Sort { noun: "condition variable", size: 48, has_initialiser: true };

/// It takes several turns: to give up the mutex, perhaps to wake up by itself, and to take the mutex again.
pub(super) fn wait(call: &mut Call, is_timed: bool) -> Outcome {
    let Some(mut sleep) = call.thread().sleep else { return fall_asleep(call, is_timed) };
    let hold = sleep.hold.expect("a wait on a condition variable has a mutex");
    if !sleep.is_over {
        let condition = call.spot_argument(0, CONDITION)?;
        call.use_spot(condition, Use::Other)?;
        sleep.is_over = true;
        if is_timed {
            let name = format!("a wake-up of `{}` before its time", call.excerpt());
            let ask = Ask::new(&name, call.name);
            sleep.has_timed_out =
                call.vary_freely(ask, &["the time runs out", "it wakes up without a signal"])? == 0;
            call.own_thread().sleep = Some(sleep);
            call.block(call.thread().wait_after_sleep());
            return PAUSED;
        }
    }
    // A condition variable may be destroyed as soon as it has woken all its waiters.
    call.use_object(hold.lock, MUTEX, Use::Exclusive)?;
    call.own_thread().sleep = None;
    call.tell(Deed::Resume);
    call.acquire(hold);
    Ok(Some(if sleep.has_timed_out { ETIMEDOUT } else { 0 }))
}

fn fall_asleep(call: &mut Call, is_timed: bool) -> Outcome {
    let (condition, mutex) = (call.spot_argument(0, CONDITION)?, call.spot_argument(1, MUTEX)?);
    if !call.synchronise(Wait::Use(condition)) {
        return PAUSED;
    }
    let own = call.thread().hold(mutex);
    call.use_object(condition, CONDITION, Use::Other)?;
    call.use_object(mutex, MUTEX, if own.is_some() { Use::Exclusive } else { Use::Other })?;
    let Some(hold) = own else { return refuse_stranger(call, mutex, MUTEX) };
    check_same_mutex(call, condition, mutex)?;
    if is_timed
        && let error = call.time_runs_out()?
        && error != ETIMEDOUT
    {
        return Ok(Some(error));
    }
    // A recursive mutex is unlocked once, however often it is held.
    call.release(mutex, 1);
    call.tell(Deed::Sleep(condition));
    let hold = Some(Hold { count: 1, ..hold });
    call.own_thread().sleep = Some(Sleep { hold, is_over: false, has_timed_out: false });
    call.block(Wait::Signal { condition, mutex, is_timed });
    PAUSED
}

fn check_same_mutex(call: &mut Call, condition: Spot, mutex: Spot) -> Step {
    let other_mutex = |thread: usize| {
        Some((thread, call.roster().threads[thread].sleep?.hold?.lock)).filter(|it| it.1 != mutex)
    };
    let Some((thread, other)) = call.sleepers(condition).into_iter().find_map(other_mutex) else {
        return Ok(());
    };
    call.misuse(|call| {
        let [condition, mutex, other] = [condition, mutex, other].map(|it| call.spot_name(it));
        format!(
            "{} waits on {condition} with {mutex}, while {} does so with {other}",
            call.name,
            call.thread_name(thread)
        )
    })
}

/// It wakes any one. That it may wake more is the same as their waking up without a signal.
pub(super) fn signal(call: &mut Call) -> Outcome {
    let Some(sleepers) = begin_signal(call)? else { return PAUSED };
    let mut chosen = 0;
    if sleepers.len() > 1 {
        let labels: Vec<_> =
            sleepers.iter().map(|&it| format!("it wakes {}", call.thread_name(it))).collect();
        let name = format!("the waiter that `{}` wakes", call.excerpt());
        chosen =
            call.vary_freely(Ask::new(&name, call.name), &Vec::from_iter(labels.iter().map(String::as_str)))?;
    }
    sleepers.get(chosen).into_iter().for_each(|&it| call.wake(it));
    DONE
}

pub(super) fn broadcast(call: &mut Call) -> Outcome {
    let Some(sleepers) = begin_signal(call)? else { return PAUSED };
    sleepers.into_iter().for_each(|it| call.wake(it));
    DONE
}

/// Gives the waiters, unless the thread has paused.
fn begin_signal(call: &mut Call) -> Step<Option<Vec<usize>>> {
    let condition = call.spot_argument(0, CONDITION)?;
    if !call.synchronise(Wait::Use(condition)) {
        return Ok(None);
    }
    call.use_object(condition, CONDITION, Use::Other)?;
    call.tell(Deed::Signal(condition));
    Ok(Some(call.sleepers(condition)))
}
