//! Locks and their kin, by what they mean. Their bytes say nothing of who holds them.

use pathfold_ir::Record;
use pathfold_state::{ObjectId, Spot, Value, Wait};

use crate::view::View;

/// As the library's models have them: where a semaphore has its count, and the handles of threads.
const COUNT: u64 = 4;
const FIRST_HANDLE: u64 = 0x7f00_0000_0700;
const HANDLE_STRIDE: u64 = 0x80_1000;

#[derive(Clone, Copy)]
pub(crate) enum Primitive {
    Lock,
    /// A condition variable or a barrier.
    Queue,
    Semaphore,
}

impl Primitive {
    pub(crate) fn of(record: &Record) -> Option<Self> {
        record.fields.first().filter(|it| it.name.as_deref() == Some("__words"))?;
        match record.name.as_str() {
            "pthread_mutex_t" | "pthread_rwlock_t" | "mtx_t" => Some(Self::Lock),
            "pthread_cond_t" | "pthread_barrier_t" | "cnd_t" => Some(Self::Queue),
            "sem_t" => Some(Self::Semaphore),
            _ => None,
        }
    }
}

impl View<'_, '_> {
    /// The thread whose `pthread_t` a number is.
    pub(crate) fn thread_with_handle(&self, bits: u64) -> Option<u64> {
        let offset = bits
            .checked_sub(FIRST_HANDLE)
            .filter(|it| self.state.has_threads() && it % HANDLE_STRIDE == 0)?;
        Some(offset / HANDLE_STRIDE).filter(|&it| it < self.state.roster().threads.len() as u64)
    }

    #[inline(never)]
    pub(crate) fn about_primitive(&self, primitive: Primitive, object: ObjectId, offset: u64) -> String {
        let is_it = |spot: Spot| (spot.object, spot.offset) == (object, offset);
        let threads = if self.state.has_threads() { &self.state.roster().threads[..] } else { &[] };
        let is_involved = |thread: &pathfold_state::Thread| match thread.wait() {
            Some(Wait::Signal { condition: spot, .. } | Wait::Barrier(spot)) if is_it(spot) => true,
            _ => thread.held.iter().any(|it| is_it(it.lock)),
        };
        let numbers = threads.iter().enumerate().filter(|it| is_involved(it.1)).map(|it| it.0.to_string());
        match (primitive, numbers.collect::<Vec<_>>().join(", ")) {
            (Primitive::Lock, none) if none.is_empty() => "free".to_owned(),
            (Primitive::Lock, holders) => format!("held by {holders}"),
            (Primitive::Queue, none) if none.is_empty() => "nobody waits".to_owned(),
            (Primitive::Queue, sleepers) => format!("waiting: {sleepers}"),
            (Primitive::Semaphore, _) => match self.peek_value(object, offset + COUNT, 4) {
                Value::Known(count) => count.to_string(),
                _ => "…".to_owned(),
            },
        }
    }
}
