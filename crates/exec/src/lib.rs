//! The symbolic interpreter. Internal to Pathfold: this API may change in any release.
//!
//! A [`Machine`] runs the nodes of one [`Path`]. It knows C and nothing of searching: where the path may go several
//! ways, meets a fault or ends, it asks its [`Host`]. A function without a body goes to the [`Library`].

mod assumption;
mod attempt;
mod check;
mod code;
mod contracts;
mod ending;
mod endless;
mod failure;
mod fork;
mod host;
mod inputs;
mod interpreter;
mod ledger;
mod machine;
mod memory;
mod path;
#[cfg(test)]
mod tests;
mod threads;
mod watcher;

pub use self::assumption::{Assumption, StreamAssumption, WorldAssumption};
pub use self::check::{Explain, Explanation, Fault};
pub use self::code::{Code, Library, place};
pub use self::contracts::UNDEFINED_PRECONDITION;
pub use self::endless::END_OF_INPUT;
pub use self::fork::{Fork, ForkLabels, Purpose, side_label};
pub use self::host::{Ending, Host, Loss, Notice};
pub use self::inputs::{Bounds, Console, Example, FirstUse, Given, Hop, LARGEST_SHOWN, Stream, stated_bound};
pub use self::interpreter::Next;
pub use self::ledger::Ledger;
pub use self::machine::{Halt, Machine, Step};
pub use self::memory::{Access, Area, EVERYTHING, Leaf, Whole, leaves};
pub use self::path::{Activation, Path, Settings};
pub use self::threads::{
    Candidate, Contested, Deed, LiveSlots, MOST_THREADS, Offer, Readiness, Role, Threading, Touch, Use,
};
pub use self::watcher::Watcher;
