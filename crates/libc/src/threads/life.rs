//! Creating, joining and ending threads, and what each has for itself.

use pathfold_exec::{Access, ForkLabels, Step, Use};
use pathfold_ir::{Callee, Scalar};
use pathfold_state::{Fate, Hold, Value, Wait, Word};

use super::{DONE, EAGAIN, Outcome, PAUSED, Sort};
use crate::Call;

/// Handles look like glibc's, so that no small number is one by chance.
const FIRST_HANDLE: u64 = 0x7f00_0000_0700;
const HANDLE_STRIDE: u64 = 0x80_1000;
/// POSIX's `PTHREAD_KEYS_MAX`, as glibc has it.
const MOST_KEYS: usize = 1024;
const ONCE: Sort = Sort { noun: "flag", size: 4, has_initialiser: true };

fn handle(thread: usize) -> u64 {
    FIRST_HANDLE + HANDLE_STRIDE * thread as u64
}

/// As in glibc, the handle is stored before the new thread runs. That write may race with any other thread.
pub(super) fn create(call: &mut Call) -> Outcome {
    let target = call.access(call.argument(0), Word::size(8), Access::Write)?;
    if !call.synchronise(Wait::Nothing) {
        return PAUSED;
    }
    let routine = if call.name == "thrd_create" { 1 } else { 2 };
    let fate = if routine == 2 && call.attribute(1)? != 0 { Fate::Detached } else { Fate::Joinable };
    let stack_size = if routine == 2 { call.stack_size_attribute(1)? } else { None };
    call.write_if(Word::TRUE, &target, 8, Value::Known(handle(call.roster().threads.len())))?;
    call.spawn(call.argument(routine), call.argument(routine + 1), fate, stack_size)?;
    DONE
}

/// Nothing if no thread has the handle so far.
fn thread_argument(call: &mut Call) -> Step<Option<usize>> {
    let (given, count) = (call.integer_argument(0, Scalar::SIZE)?, call.roster().threads.len());
    if let Some(given) = given.known() {
        return Ok((0..count).find(|&thread| handle(thread) == given));
    }
    let mut sides: Vec<_> = (0..count).map(|thread| call.is(given, handle(thread))).collect();
    sides.push(sides.iter().fold(Word::TRUE, |none, &it| call.and(none, call.not(it))));
    let side = call.branch(&sides, |path| ForkLabels {
        question: path.excerpt(),
        sides: (0..count).map(|it| path.thread_name(it)).chain(["no thread".to_owned()]).collect(),
    })?;
    Ok((side < count).then_some(side))
}

/// Gives the thread, which must be joinable, or nothing if the current one has paused.
fn claim(call: &mut Call, wait: impl FnOnce(usize) -> Wait) -> Step<Option<usize>> {
    let Some(thread) = thread_argument(call)? else {
        return call
            .lack(|call| format!("{} is given {}, which names no thread", call.name, call.argument_text(0)));
    };
    let is_joinable = |call: &Call| call.roster().threads[thread].fate == Fate::Joinable;
    let is_own_join = thread == call.running() && call.name.ends_with("join");
    if !call.synchronise(if is_joinable(call) && !is_own_join { wait(thread) } else { Wait::Nothing }) {
        return Ok(None);
    }
    call.use_handle(thread)?;
    let flaw = match call.roster().threads[thread].fate {
        _ if is_own_join => "is the thread that calls it",
        Fate::Joinable => return Ok(Some(thread)),
        Fate::Detached => "is detached",
        Fate::Joined => "has been joined already",
    };
    call.lack(|call| format!("{} is given {}, which {flaw}", call.name, call.thread_name(thread)))
}

pub(super) fn join(call: &mut Call) -> Outcome {
    let target = call.optional_argument(1)?;
    let Some(thread) = claim(call, |thread| Wait::Join { thread, takes_result: target.is_some() })? else {
        return PAUSED;
    };
    let result = call.join(thread);
    match target {
        Some(target) if call.name == "thrd_join" => {
            let result = call.convert(result, Scalar::LONG, Scalar::INT)?;
            call.store(target, Scalar::INT, result)?;
        }
        Some(target) => call.store(target, Scalar::Pointer, result)?,
        None => {}
    }
    DONE
}

pub(super) fn detach(call: &mut Call) -> Outcome {
    let Some(thread) = claim(call, |_| Wait::Nothing)? else { return PAUSED };
    call.thread_mut(thread).fate = Fate::Detached;
    DONE
}

/// It is run again after each cleanup handler and each destructor.
pub(super) fn exit(call: &mut Call) -> Outcome {
    call.refuse_indirect_call()?;
    if !call.synchronise(Wait::Yield) {
        return PAUSED;
    }
    match call.own_thread().cleanups.pop() {
        Some((handler, argument)) => call.call_back(handler, argument)?,
        None => call.end_thread(call.argument(0))?,
    }
    PAUSED
}

pub(super) fn own_handle(call: &mut Call) -> Step<Value> {
    if call.running() > 0 && !call.thread().knows_itself {
        call.own_thread().knows_itself = true;
    }
    Ok(Value::Known(handle(call.running())))
}

pub(super) fn are_equal(call: &mut Call) -> Step<Value> {
    let (one, other) = (call.integer_argument(0, Scalar::SIZE)?, call.integer_argument(1, Scalar::SIZE)?);
    Ok(call.resize(call.eq(one, other), 32, false).into())
}

/// The first thread holds the flag like a lock while the routine runs, and counts the depth of its call there.
pub(super) fn once(call: &mut Call) -> Outcome {
    call.refuse_indirect_call()?;
    let (lock, count) = (call.spot_argument(0, ONCE)?, call.points().count() as u32);
    let has_returned = call.thread().hold(lock).is_some_and(|it| it.count == count);
    if !call.synchronise(if has_returned { Wait::Use(lock) } else { Wait::Lock { lock, is_shared: false } }) {
        return PAUSED;
    }
    let is_done = call.setting(lock, 0) & 1 != 0;
    call.use_object(lock, ONCE, if is_done { Use::Shared } else { Use::Exclusive })?;
    if has_returned {
        call.write_at(lock.object, lock.offset, 1, Value::Known(1));
    } else {
        call.acquire(Hold { lock, is_shared: false, count });
    }
    if !has_returned && !is_done {
        return call.call_back(call.argument(1), Value::NULL).and(PAUSED);
    }
    call.release(lock, count);
    DONE
}

pub(super) fn create_key(call: &mut Call) -> Outcome {
    let destructor = call.pointer_argument(1)?;
    if !call.synchronise(Wait::Nothing) {
        return PAUSED;
    }
    call.change_roster()?;
    let key = call.roster().keys.len();
    if key == MOST_KEYS {
        return Ok(Some(EAGAIN));
    }
    // No key is 0, so that one which was never created is none.
    call.store(call.argument(0), Scalar::INT, Value::Known(key as u64 + 1))?;
    call.roster_mut().keys.push(Some(destructor));
    DONE
}

fn key_argument(call: &mut Call) -> Step<usize> {
    let key = (call.known_argument(0, "a key")? as usize).wrapping_sub(1);
    call.use_key(key)?;
    match call.roster().keys.get(key) {
        Some(Some(_)) => Ok(key),
        known => {
            let flaw = if known.is_some() { "has been deleted" } else { "has not been created" };
            call.lack(|call| {
                format!("{} is given the key {}, which {flaw}", call.name, call.argument_text(0))
            })
        }
    }
}

pub(super) fn delete_key(call: &mut Call) -> Outcome {
    if !call.synchronise(Wait::Nothing) {
        return PAUSED;
    }
    let key = key_argument(call)?;
    call.change_key(key)?;
    call.roster_mut().keys[key] = None;
    DONE
}

pub(super) fn get_specific(call: &mut Call) -> Step<Value> {
    let key = key_argument(call)?;
    Ok(call.thread().specific.get(key).copied().unwrap_or(Value::NULL))
}

pub(super) fn set_specific(call: &mut Call) -> Outcome {
    let (key, value) = (key_argument(call)?, call.pointer_argument(1)?);
    call.note_kept(value);
    let specific = &mut call.own_thread().specific;
    specific.resize(specific.len().max(key + 1), Value::NULL);
    specific[key] = value;
    DONE
}

pub(super) fn push_cleanup(call: &mut Call) -> Outcome {
    let handler = (call.argument(0), call.argument(1));
    call.note_kept(handler.1);
    call.own_thread().cleanups.push(handler);
    DONE
}

/// It is run again when the handler has returned.
pub(super) fn pop_cleanup(call: &mut Call) -> Outcome {
    let (runs, depth) = (call.known_argument(0, "an argument")? != 0, call.points().count() as u32);
    if call.own_thread().cleanup_depths.pop_if(|it| *it == depth).is_some() {
        return DONE;
    }
    let Some((handler, argument)) = call.own_thread().cleanups.pop().filter(|_| runs) else { return DONE };
    call.own_thread().cleanup_depths.push(depth);
    call.call_back(handler, argument).and(PAUSED)
}

impl Call<'_, '_> {
    /// A function that is called back would return to after such a call, not into it.
    fn refuse_indirect_call(&mut self) -> Step {
        if let Callee::Indirect(_) = self.site.callee {
            self.unsupported(&format!("{} through a pointer", self.name))
        } else {
            Ok(())
        }
    }
}
