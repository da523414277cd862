//! A finding's schedule as a code flow, with a thread flow for each thread.

use std::collections::BTreeMap;

use pathfold_wire::{Finding, Remark, thread_name};
use serde_json::Value;

use super::parts::{message, object, remark};

/// Each turn is a step at the place where it stops. The fault shows where the last does, which for a race
/// or a deadlock need not be the finding's own place.
pub(super) fn code_flow(title: &str, finding: &Finding) -> Value {
    let turns = &finding.witness.schedule;
    let stops = turns.iter().map(|turn| (turn, Remark::new(turn.place.clone(), turn.sentence())));
    let fault = turns.last().map(|turn| (turn, Remark::new(turn.place.clone(), finding.message.clone())));
    let mut threads = BTreeMap::<_, (_, Vec<_>)>::new();
    for (order, (turn, step)) in (1..).zip(stops.chain(fault)) {
        let (_, steps) = threads.entry(turn.thread).or_insert((&turn.function, Vec::new()));
        steps.push(object([("location", remark(&step)), ("executionOrder", Value::from(order))]));
    }
    let flows = threads.into_iter().map(|(number, (function, steps))| {
        let name = message(&thread_name(number, function));
        object([("id", number.to_string().into()), ("message", name), ("locations", steps.into())])
    });
    object([("message", message(title)), ("threadFlows", flows.collect())])
}
