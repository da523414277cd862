//! Loose models, for proofs. Each admits all that its function can do and more, on text of any length, at a cost
//! that does not grow with the length. Where none applies, the exact model serves.

mod input;
mod strings;

use pathfold_exec::Step;
use pathfold_state::Value;

use crate::Call;

/// Gives nothing if the call is left to the exact model.
type Model = fn(&mut Call) -> Step<Option<Value>>;

pub(super) fn call(call: &mut Call) -> Step<Option<Value>> {
    input::model(call.name).or_else(|| strings::model(call.name)).map_or(Ok(None), |model| model(call))
}
