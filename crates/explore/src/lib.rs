//! Backtracking and path merging. Internal to Pathfold: this API may change in any release.
//!
//! Start reading at [`Explorer::explore`], which walks the tree of one entry function. A [`Strategy`] says which
//! sides to take, an [`Observer`] is told what happens, and an [`Exploration`] is a whole run, of several such walks.

mod concrete;
mod confirm;
mod exploration;
mod explorer;
mod extremes;
mod footprint;
mod long_inputs;
mod merge;
mod observer;
mod pending;
mod policy;
mod proof;
mod report;
mod results;
mod search;
mod strategy;
#[cfg(test)]
mod tests;
mod threads;

pub use self::concrete::{NoZ3, Ran, replay, run};
pub use self::exploration::Exploration;
pub use self::explorer::{Explorer, Progress, Semantics, Setup};
pub use self::extremes::Ordinary;
pub use self::merge::Live;
pub use self::observer::{Detail, Observer, SharedObserver};
pub use self::proof::{Brief, OpenCheck, Proof, Prover, StartProver};
pub use self::results::Results;
pub use self::strategy::{Budget, Choice, Strategy, Sweep};
pub use self::threads::{Likeness, Omission};
