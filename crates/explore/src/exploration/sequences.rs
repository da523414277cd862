//! Functions that share globals. After a first call of each, their sequences are explored as one more entry.

use pathfold_exec::{Code, stated_bound};
use pathfold_flow::{read_globals, sequence_callees};
use pathfold_ir::{FunctionId, GlobalId};
use pathfold_wire::{Cut, CutReason, Input, Size, Witness};

use super::outcome::Outcome;
use super::schedule::Schedule;
use super::walk::Plan;
use crate::policy::{LONGEST_SEQUENCE, MOST_LONG_SEQUENCES, SEQUENCE_WORK, SHORTEST_LONG_SEQUENCE};
use crate::{Exploration, Progress};

impl<'p> Exploration<'p> {
    /// `sequence` calls the entry functions other than `main`.
    pub fn with_sequence(self, sequence: Option<FunctionId>) -> Self {
        Self { sequence, ..self }
    }

    /// The globals that a call has changed, and that a later one may read.
    fn carried_globals(&self) -> Vec<GlobalId> {
        if self.changed_globals.is_empty() {
            return Vec::new();
        }
        let program = &self.code.program;
        let repeated = self.entries.iter().filter(|&&it| program.functions[it].name != "main");
        let functions: Vec<_> = repeated.flat_map(|&it| self.code.calls().callees_first(it)).collect();
        let read = if functions.is_empty() { Default::default() } else { read_globals(program, &functions) };
        let is_carried = |it: &GlobalId| read.contains(it) && !program.is_built_in(program.globals[*it].span);
        self.changed_globals.iter().copied().filter(is_carried).collect()
    }

    /// An entry is over.
    pub(super) fn begin_sequences_if_due(&mut self) {
        let is_next =
            |it: &FunctionId| self.current.is_none() && !self.is_stopped() && !self.entries.contains(it);
        if let Some(sequence) = self.sequence.filter(is_next).filter(|_| !self.carried_globals().is_empty()) {
            self.entries.push(sequence);
            // A deep stage pads its witness with calls that do nothing.
            self.current.insert(Schedule::new(Plan::first(&self.setup), 1)).shortening = SEQUENCE_WORK / 4;
            if stated_bound(&self.setup.settings.options, Size::Calls).is_none() {
                self.sequence_limit = self.work + SEQUENCE_WORK;
                self.sweeps.add_long_inputs(self.entries.len() - 1, long_sequences(self.code, sequence));
            }
        }
    }

    /// Their number grows too fast to wait for. What the small stages have covered stands.
    pub(super) fn give_up_sequences(&mut self, schedule: &mut Schedule<'p>) -> Progress {
        if let Some(main) = schedule.describe_main() {
            let most =
                schedule.outcome.covered.as_ref().and_then(|it| it.get(&Size::Calls)).map_or(1, |&it| it);
            let message =
                format!("there are too many sequences of calls: the run covers {}", Size::Calls.up_to(most));
            schedule.outcome.cuts.retain(|cut| cut.place != self.code.place(main));
            schedule.outcome.cuts.push(Cut::new(CutReason::InputBound, self.code.place(main), message));
            schedule.outcome.covered.get_or_insert_default().entry(Size::Calls).or_insert(most);
        }
        Progress::Done
    }

    /// A function other than `main` may be called again, and then finds the globals as the last call left them. That
    /// is a cut until the sequences are explored.
    pub(super) fn later_calls(&self) -> Vec<Cut> {
        let is_explored = |(_, entry): (&Outcome, &FunctionId)| self.sequence == Some(*entry);
        if self.outcomes.iter().zip(&self.entries).any(is_explored) {
            return Vec::new();
        }
        let cut = |global: GlobalId| {
            let global = &self.code.program.globals[global];
            let name = global.name.as_deref().unwrap_or("this object");
            let message =
                format!("a call changes {name} and a later one may read it, but the run covers a first call");
            Cut::new(CutReason::InputBound, self.code.place(global.span), message)
        };
        self.carried_globals().into_iter().map(cut).collect()
    }
}

/// One function called more often than any size in the program, at first or after another such as `init`. That fills
/// what no search of all orders reaches. Their arguments are 0.
fn long_sequences(code: &Code, sequence: FunctionId) -> impl Iterator<Item = Witness> {
    let callees = code.program.functions[sequence].body.iter().flat_map(sequence_callees);
    let call = |callee| {
        let mut call = Input::new(&code.program.functions[callee].name, "1");
        call.source = Input::CALL.to_owned();
        call
    };
    let (calls, sizes) = (Vec::from_iter(callees.map(call)), code.sizes(sequence));
    let most = sizes
        .lengths
        .union(&sizes.constants)
        .filter(|&&it| it < LONGEST_SEQUENCE)
        .max()
        .map_or(0, |&it| it as usize + 2)
        .max(SHORTEST_LONG_SEQUENCE);
    let count = calls.len() * (calls.len() + 1);
    (0..count.min(MOST_LONG_SEQUENCES)).map(move |index| {
        let (first, repeated) = ((index / calls.len()).checked_sub(1), &calls[index % calls.len()]);
        let mut witness = Witness::default();
        witness.inputs = first
            .map(|it| &calls[it])
            .into_iter()
            .chain(std::iter::repeat_n(repeated, most))
            .cloned()
            .collect();
        witness
    })
}
