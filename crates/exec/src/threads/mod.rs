//! Threads. `docs/threads.md` says why each rule is sound.
//!
//! A thread runs until it *pauses*: before it synchronises, before it accesses what threads have been seen to race for,
//! and now and then in between. The next step [chooses](Machine::choose_thread) who goes on.

mod choice;
mod contested;
mod deadlock;
mod deed;
mod joins;
mod life;
mod live;
mod look;
mod names;
mod races;
mod schedule;
mod spin;
mod step;
mod waits;

pub use self::choice::{Candidate, Offer};
pub use self::contested::Contested;
pub use self::deed::{Deed, Role, Touch};
pub use self::life::MOST_THREADS;
pub use self::live::LiveSlots;
pub(crate) use self::schedule::Script;
pub use self::waits::{Readiness, Use};

/// What the machine knows of threads beside the state. Backtracking does not touch it.
#[derive(Default)]
pub struct Threading {
    /// What has been touched since the host last emptied this.
    pub footprint: Vec<(Role, Touch)>,
    /// Whether the current instruction has left some inputs behind.
    pub(crate) has_narrowed: bool,
    is_looking: bool,
}
