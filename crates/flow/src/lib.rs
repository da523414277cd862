//! Static analyses of control-flow graphs. Internal to Pathfold: this API may change in any release.

mod calls;
mod graph;
mod interface;
mod liveness;
mod loops;
mod pointers;
mod regions;
mod steering;
mod temporaries;
mod termination;
#[cfg(test)]
mod tests;

pub use calls::CallGraph;
pub use fixedbitset::FixedBitSet;
pub use interface::*;
pub use liveness::Liveness;
pub use loops::{LoopId, Loops};
pub use pointers::*;
pub use regions::Regions;
pub use steering::{Holder, Steering};
pub use temporaries::with_separate_temporaries;
pub use termination::Drift;
