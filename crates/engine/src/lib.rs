//! The backtracking symbolic execution engine. Internal to Pathfold: this API may change in any release.
//!
//! Start reading at `Machine::explore` in `machine.rs`. There is one `state` with one undo log. `exec` runs
//! instructions on it, `memory` and `library` give them meaning, `explore` forks and backtracks, `merge`
//! prunes, and `record` tells the page. The engine does no I/O and has no clock.

mod code;
mod concrete;
mod exec;
mod exploration;
mod explore;
mod inputs;
mod ledger;
mod library;
mod machine;
mod memory;
mod merge;
mod record;
mod state;
mod trace;
mod value;

pub use code::{Code, place};
pub use concrete::{Ran, replay, run, try_input};
pub use exploration::Exploration;
pub use inputs::{Console, Stream};
pub use machine::Progress;
pub use record::{Inspection, outline};
pub use trace::{Outcome, Plan, Route, Target, Trace, Zeal};
