//! POSIX's threads and C11's, which differ only in their names and their results.
//!
//! A model finds its objects, and must then get past `synchronise` before it looks at them. If it does not, the thread
//! has paused, and the model is run again when the thread may go on. Who holds a lock and who waits is in the roster.
//! An object's own bytes hold only its settings, so that they say nothing of which thread is which.

mod atomics;
mod attributes;
mod condition;
mod counters;
mod life;
mod locks;

use pathfold_exec::{Assumption, Step, Use};
use pathfold_state::{Byte, Origin, Pointer, Spot, Value, Wait, Word};
use pathfold_wire::{CutReason, Kind};

use crate::{Call, Model, VOID};

/// POSIX's error number or 0, and nothing if the thread has paused.
type Outcome = Step<Option<u64>>;

const DONE: Outcome = Ok(Some(0));
const PAUSED: Outcome = Ok(None);

const EPERM: u64 = 1;
const EAGAIN: u64 = 11;
const EBUSY: u64 = 16;
const EDEADLK: u64 = 35;
const ETIMEDOUT: u64 = 110;

/// A kind of object, with glibc's size.
#[derive(Clone, Copy, PartialEq)]
struct Sort {
    noun: &'static str,
    size: u8,
    /// Whether zeroes are one that is initialised.
    has_initialiser: bool,
}

/// Each object's third byte says where it is in its life.
const PHASE: u64 = 2;
const INITIALISED: u64 = 0x49;
const DESTROYED: u64 = 0xde;
/// Where it has its own address, which tells it from a copy.
const SELF: u64 = 8;

macro_rules! models {
    ($name:expr; $($($names:literal)|+ => $style:ident($model:expr),)*) => {
        match $name {
            $($($names)|+ => Some((|call| $style(call, $model)) as Model),)*
            _ => None,
        }
    };
}

/// Those that need the roster.
pub(super) fn synchronising_model(name: &str) -> Option<Model> {
    use self::locks::{MUTEX, Patience::*, READ_WRITE_LOCK, SPIN_LOCK};
    models! { name;
        "pthread_create" => posix(life::create),
        "thrd_create" => c11(life::create),
        "pthread_join" => posix(life::join),
        "thrd_join" => c11(life::join),
        "pthread_detach" => posix(life::detach),
        "thrd_detach" => c11(life::detach),
        "pthread_exit" | "thrd_exit" => posix(life::exit),
        "pthread_once" | "call_once" => posix(life::once),
        "pthread_key_create" => posix(life::create_key),
        "tss_create" => c11(life::create_key),
        "pthread_key_delete" | "tss_delete" => posix(life::delete_key),
        "pthread_setspecific" => posix(life::set_specific),
        "tss_set" => c11(life::set_specific),
        "pthread_getspecific" | "tss_get" => plain(life::get_specific),
        "__pathfold_cleanup_push" => posix(life::push_cleanup),
        "__pathfold_cleanup_pop" => posix(life::pop_cleanup),

        "pthread_mutex_init" => posix(locks::initialise_mutex),
        "mtx_init" => c11(locks::initialise_mutex),
        "pthread_mutex_destroy" | "mtx_destroy" => posix(|call| locks::destroy(call, MUTEX)),
        "pthread_mutex_lock" => posix(|call| locks::lock(call, MUTEX, false, Endless)),
        "mtx_lock" => c11(|call| locks::lock(call, MUTEX, false, Endless)),
        "pthread_mutex_trylock" => posix(|call| locks::lock(call, MUTEX, false, Tries)),
        "mtx_trylock" => c11(|call| locks::lock(call, MUTEX, false, Tries)),
        "pthread_mutex_timedlock" | "pthread_mutex_clocklock" => posix(|call| locks::lock(call, MUTEX, false, Timed)),
        "mtx_timedlock" => c11(|call| locks::lock(call, MUTEX, false, Timed)),
        "pthread_mutex_unlock" => posix(|call| locks::unlock(call, MUTEX)),
        "mtx_unlock" => c11(|call| locks::unlock(call, MUTEX)),

        "pthread_spin_init" => posix(|call| locks::initialise(call, SPIN_LOCK)),
        "pthread_spin_destroy" => posix(|call| locks::destroy(call, SPIN_LOCK)),
        "pthread_spin_lock" => posix(|call| locks::lock(call, SPIN_LOCK, false, Endless)),
        "pthread_spin_trylock" => posix(|call| locks::lock(call, SPIN_LOCK, false, Tries)),
        "pthread_spin_unlock" => posix(|call| locks::unlock(call, SPIN_LOCK)),

        "pthread_rwlock_init" => posix(|call| locks::initialise(call, READ_WRITE_LOCK)),
        "pthread_rwlock_destroy" => posix(|call| locks::destroy(call, READ_WRITE_LOCK)),
        "pthread_rwlock_rdlock" => posix(|call| locks::lock(call, READ_WRITE_LOCK, true, Endless)),
        "pthread_rwlock_wrlock" => posix(|call| locks::lock(call, READ_WRITE_LOCK, false, Endless)),
        "pthread_rwlock_tryrdlock" => posix(|call| locks::lock(call, READ_WRITE_LOCK, true, Tries)),
        "pthread_rwlock_trywrlock" => posix(|call| locks::lock(call, READ_WRITE_LOCK, false, Tries)),
        "pthread_rwlock_timedrdlock" | "pthread_rwlock_clockrdlock" => posix(|call| locks::lock(call, READ_WRITE_LOCK, true, Timed)),
        "pthread_rwlock_timedwrlock" | "pthread_rwlock_clockwrlock" => posix(|call| locks::lock(call, READ_WRITE_LOCK, false, Timed)),
        "pthread_rwlock_unlock" => posix(|call| locks::unlock(call, READ_WRITE_LOCK)),

        "pthread_cond_init" | "cnd_init" => posix(|call| locks::initialise(call, condition::CONDITION)),
        "pthread_cond_destroy" | "cnd_destroy" => posix(|call| locks::destroy(call, condition::CONDITION)),
        "pthread_cond_signal" | "cnd_signal" => posix(condition::signal),
        "pthread_cond_broadcast" | "cnd_broadcast" => posix(condition::broadcast),
        "pthread_cond_wait" => posix(|call| condition::wait(call, false)),
        "cnd_wait" => c11(|call| condition::wait(call, false)),
        "pthread_cond_timedwait" | "pthread_cond_clockwait" => posix(|call| condition::wait(call, true)),
        "cnd_timedwait" => c11(|call| condition::wait(call, true)),

        "pthread_barrier_init" => posix(counters::initialise_barrier),
        "pthread_barrier_destroy" => posix(|call| locks::destroy(call, counters::BARRIER)),
        "pthread_barrier_wait" => posix(counters::wait_at_barrier),
        "sem_init" => with_errno(counters::initialise_semaphore),
        "sem_destroy" => with_errno(|call| locks::destroy(call, counters::SEMAPHORE)),
        "sem_wait" => with_errno(|call| counters::take(call, Endless)),
        "sem_trywait" => with_errno(|call| counters::take(call, Tries)),
        "sem_timedwait" | "sem_clockwait" => with_errno(|call| counters::take(call, Timed)),
        "sem_post" => with_errno(counters::post),
        "sem_getvalue" => with_errno(counters::value),

        "__pathfold_fails_spuriously" => plain(atomics::fails_spuriously),
    }
}

pub(super) fn model(name: &str) -> Option<Model> {
    synchronising_model(name).or_else(|| attributes::model(name)).or_else(|| {
        Some(match name {
            "pthread_self" | "thrd_current" => life::own_handle,
            "pthread_equal" | "thrd_equal" => life::are_equal,
            "sched_yield" | "pthread_yield" | "thrd_yield" | "thrd_sleep" | "nanosleep"
            | "clock_nanosleep" => give_way,
            "__pathfold_thread_local" => |call| call.thread_local(call.argument(0)),
            "__pathfold_atomic_begin" => atomics::begin_operation,
            "__VERIFIER_atomic_begin" | "__CPROVER_atomic_begin" => |call| atomics::begin(call).and(VOID),
            "__pathfold_atomic_end" | "__VERIFIER_atomic_end" | "__CPROVER_atomic_end" => atomics::end,
            _ => return None,
        })
    })
}

/// A sleep orders nothing, however long it is. It only makes another thread the likelier one to go on.
pub(super) fn give_way(call: &mut Call) -> Step<Value> {
    if !call.is_alone() && call.begin_threads()? {
        call.synchronise(Wait::Yield);
    }
    Ok(Value::Known(0))
}

fn plain(call: &mut Call, model: Model) -> Step<Value> {
    if call.begin_threads()? { model(call) } else { VOID }
}

fn posix(call: &mut Call, model: fn(&mut Call) -> Outcome) -> Step<Value> {
    if call.begin_threads()? { Ok(model(call)?.map_or(Value::Unset, Value::Known)) } else { VOID }
}

fn c11(call: &mut Call, model: fn(&mut Call) -> Outcome) -> Step<Value> {
    Ok(match posix(call, model)? {
        Value::Known(EBUSY) => Value::Known(1),
        Value::Known(ETIMEDOUT) => Value::Known(4),
        Value::Known(1..) => Value::Known(2),
        other => other,
    })
}

fn with_errno(call: &mut Call, model: fn(&mut Call) -> Outcome) -> Step<Value> {
    match posix(call, model)? {
        Value::Known(number @ 1..) => call.fail_with(number),
        other => Ok(other),
    }
}

impl Call<'_, '_> {
    fn spot_argument(&mut self, index: usize, sort: Sort) -> Step<Spot> {
        let (argument, types) = (self.site.arguments.get(index), &self.program.types);
        // A file that was preprocessed for a 32-bit system has smaller ones.
        let declared = argument.and_then(|it| types.size(types.element(it.ty)?)).filter(|&it| it >= 16);
        let size = declared.map_or(sort.size, |it| it.min(sort.size.into()) as u8);
        self.spot(self.argument(index), size, argument.map_or(self.span(), |it| it.span))
    }

    /// The object must be ready for use.
    fn use_object(&mut self, spot: Spot, sort: Sort, how: Use) -> Step {
        self.use_spot(spot, how)?;
        let flaw = match self.byte_at(spot.object, spot.offset + PHASE) {
            Byte::Known(phase) if u64::from(phase) == DESTROYED => "has been destroyed",
            Byte::Known(phase) if u64::from(phase) == INITIALISED || (phase == 0 && sort.has_initialiser) => {
                return Ok(());
            }
            // Whoever calls the entry function has seen to that.
            _ if matches!(self.peek(spot.object).origin, Origin::Input(_)) || self.is_undefined(spot) => {
                return self.adopt(spot, sort);
            }
            _ => "is not initialised",
        };
        let message = |call: &Self| {
            format!("{} is given the {} {}, which {flaw}", call.name, sort.noun, call.spot_name(spot))
        };
        if matches!(self.peek(spot.object).origin, Origin::Global(_)) {
            self.lack(message)
        } else {
            self.misuse(message)
        }
    }

    fn is_undefined(&self, spot: Spot) -> bool {
        matches!(self.peek(spot.object).origin, Origin::Global(it) if self.program.globals[it].initial.is_none())
    }

    /// An object that is an input counts as new, if that leaves nothing open.
    fn adopt(&mut self, spot: Spot, sort: Sort) -> Step {
        if !sort.has_initialiser {
            return self.unsupported(&format!("a {} that is an input", sort.noun));
        }
        self.take_for_granted(Assumption::FreshLocks);
        self.reset(spot);
        Ok(())
    }

    fn reset(&mut self, spot: Spot) {
        (0..u64::from(spot.size))
            .step_by(4)
            .for_each(|at| self.write_at(spot.object, spot.offset + at, 4, Value::Known(0)));
        self.write_at(spot.object, spot.offset + PHASE, 1, Value::Known(INITIALISED));
        if u64::from(spot.size) >= SELF + 8 {
            self.write_at(spot.object, spot.offset + SELF, 8, self.address_of(spot));
        }
    }

    fn has_phase(&mut self, spot: Spot, phase: u64) -> bool {
        self.read_at(spot.object, spot.offset.wrapping_add(PHASE), 1) == Value::Known(phase)
    }

    fn address_of(&self, spot: Spot) -> Value {
        self.with_offset(Pointer::to(spot.object), Word::size(spot.offset)).into()
    }

    /// Whether a call has initialised it there, and none has destroyed it.
    fn is_initialised(&mut self, spot: Spot) -> bool {
        u64::from(spot.size) >= SELF + 8
            && self.has_phase(spot, INITIALISED)
            && self.read_at(spot.object, spot.offset + SELF, 8) == self.address_of(spot)
    }

    /// A number that a model has stored in an object, or that an initialiser has.
    fn setting(&mut self, spot: Spot, offset: u64) -> u64 {
        let is_there = self.peek(spot.object).is_alive();
        if is_there {
            self.stored_word(spot.object, spot.offset + offset, 4).known().unwrap_or_default()
        } else {
            0
        }
    }

    /// The same for something that is missing, which the caller of another function than `main` may have seen to.
    fn lack<T>(&mut self, message: impl FnOnce(&Self) -> String) -> Step<T> {
        if self.is_program() || self.roster().threads.len() > 1 {
            return self.misuse(message);
        }
        self.cut(
            CutReason::Unsupported,
            format!("{}, unless the function's caller has seen to that", message(self)),
        )
    }

    /// It ends the path.
    fn misuse<T>(&mut self, message: impl FnOnce(&Self) -> String) -> Step<T> {
        let message = message(self);
        self.check(Kind::ThreadMisuse, Word::TRUE, |_, _| message.clone())?;
        unreachable!("a certain fault ends the path")
    }
}
