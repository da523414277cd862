//! Another tool's steps as waypoints: its calls and returns, and where something happens to the value.

use pathfold_flow::{Facts, Itinerary, Point};
use pathfold_ir::{FileId, FunctionId};
use pathfold_wire::Remark;

use crate::locate::Locator;

/// Whether a step tells where the value goes bad.
pub(crate) fn is_event(step: &Remark) -> bool {
    let message = step.message.to_lowercase().replace("non-null", "");
    ["null", "released", "freed", "initial value"].iter().any(|word| message.contains(word))
}

/// Also gives the calls that are under way at the sink. Nothing if the steps don't fit the program's calls.
pub(crate) fn itinerary(
    facts: &Facts,
    locator: &Locator,
    steps: &[(FileId, &Remark)],
    sink: Point,
) -> Option<(Itinerary, Vec<FunctionId>)> {
    let (&(file, first), before_sink) = (steps.first()?, &steps[..steps.len() - 1]);
    let mut stack = vec![locator.functions(file, &first.place).next()?];
    let mut itinerary = Itinerary::default();
    for &(file, step) in before_sink {
        let (message, function) = (step.message.to_lowercase(), *stack.last()?);
        let named = |point| {
            let is_named = |&&callee: &&FunctionId| {
                let callee = &facts.program.functions[callee];
                callee.body.is_some() && step.message.split(['\'', '‘', '’']).nth(1) == Some(&callee.name)
            };
            facts.callees(point).iter().find(is_named).copied()
        };
        let here = |is_wanted: &dyn Fn(Point) -> bool| {
            locator.instructions(file, &step.place, |it| it.function == function && is_wanted(it)).pop()
        };
        if message.starts_with("calling ") {
            let call = here(&|point| named(point).is_some())?;
            itinerary.visit(call, named(call));
            stack.extend(named(call));
        } else if message.starts_with("returning from ") || message.starts_with("returning to ") {
            stack.pop().filter(|_| !stack.is_empty())?;
            itinerary.leave(facts, function, None);
        } else if let Some(point) = is_event(step).then(|| here(&|_| true)).flatten() {
            itinerary.visit(point, None);
        }
    }
    itinerary.visit(sink, None);
    (stack.last() == Some(&sink.function)).then_some((itinerary, stack))
}
