//! Static analyses of control-flow graphs. Internal to Pathfold: this API may change in any release.

mod calls;
mod end_tests;
mod from_null;
mod graph;
mod interface;
mod liveness;
mod loops;
mod pointers;
mod regions;
mod sequence;
mod steering;
mod temporaries;
mod termination;
#[cfg(test)]
mod tests;

pub use calls::CallGraph;
pub use end_tests::is_tested_for_end;
pub use fixedbitset::FixedBitSet;
pub use from_null::possible_sides;
pub use interface::*;
pub use liveness::Liveness;
pub use loops::{LoopId, Loops};
pub use pointers::*;
pub use regions::Regions;
pub use sequence::{NEXT_CALL, add_sequence, sequence_callees};
pub use steering::{Holder, Steering};
pub use temporaries::with_separate_temporaries;
pub use termination::Drift;
