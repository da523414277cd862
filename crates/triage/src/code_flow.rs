//! Another tool's steps: its calls and returns, and where something happens to the value.

use pathfold_flow::{Facts, Handling, Point};
use pathfold_ir::{FileId, FunctionId};
use pathfold_wire::Remark;

use crate::Fault;
use crate::locate::Locator;

/// What the steps before a report's place tell.
#[derive(Default)]
pub(crate) struct Story {
    /// The functions that are under way at the place, and the calls between them.
    pub(crate) stack: Vec<FunctionId>,
    pub(crate) calls: Vec<Point>,
    /// As [`Target::origin`](crate::search::Target::origin), from the first of those functions on.
    pub(crate) origin: Vec<Point>,
}

/// Whether a step tells where the value goes bad.
pub(crate) fn is_event(step: &Remark) -> bool {
    let message = step.message.to_lowercase().replace("non-null", "");
    ["null", "released", "freed", "initial value", "first 'fclose'"].iter().any(|word| message.contains(word))
}

/// Whether a fault of this kind can begin with the call.
pub(crate) fn may_be_origin(facts: &Facts, fault: Fault, call: Point) -> bool {
    facts.externals_at(call).any(|it| match fault {
        _ if fault.follows_failure() => {
            matches!(it.handling, Handling::Reads | Handling::Writes | Handling::Resets)
        }
        _ if fault.is_leak() => it.acquires(),
        _ => it.handling == Handling::OpensDescriptor,
    })
}

fn tells_origin(fault: Fault, message: &str) -> bool {
    let words: &[_] = match fault {
        _ if fault.follows_failure() => &["end-of-file here", "operation fails"],
        _ => &["is allocated", "allocated here", "opened here", "created here", "' fails"],
    };
    fault.is_watched() && words.iter().any(|it| message.contains(it))
}

/// Nothing if the steps don't fit the program's calls, or don't end in this function.
pub(crate) fn read(
    facts: &Facts,
    locator: &Locator,
    fault: Fault,
    steps: &[(FileId, &Remark)],
    last: FunctionId,
) -> Option<Story> {
    let (&(file, first), before_sink) = (steps.first()?, &steps[..steps.len() - 1]);
    let mut story = Story { stack: vec![locator.function(file, &first.place)?], ..Story::default() };
    for &(file, step) in before_sink {
        let message = step.message.to_lowercase();
        let is_return = ["returning from ", "returning to ", "returning;", "returned allocated"];
        if is_return.iter().any(|it| message.starts_with(it)) {
            story.leave()?;
        }
        // Tools have many words for a return, and leave some out.
        if let Some(function) = locator.function(file, &step.place).filter(|it| story.stack.contains(it)) {
            story.return_to(function)?;
        }
        let function = *story.stack.last()?;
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
            story.stack.extend(named(call));
            story.calls.push(call);
        } else if tells_origin(fault, &message) {
            let origin = locator.instructions(file, &step.place, |it| {
                it.function == function && may_be_origin(facts, fault, it)
            });
            story.origin = origin.first().map_or(Vec::new(), |&it| [&story.calls[..], &[it]].concat());
        }
    }
    story.return_to(last)?;
    Some(story)
}

impl Story {
    fn leave(&mut self) -> Option<()> {
        self.calls.pop()?;
        self.stack.pop().map(drop)
    }

    fn return_to(&mut self, function: FunctionId) -> Option<()> {
        while self.stack.last() != Some(&function) {
            self.leave()?;
        }
        Some(())
    }
}
