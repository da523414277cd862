//! The host of a look ahead. It tells nobody what it meets.

use pathfold_ir::{FunctionId, Span};
use pathfold_smt::Answer;
use pathfold_state::{Frontier, Mark, ObjectId, Word};
use pathfold_wire::Cut;

use crate::{Ending, Fault, Fork, Halt, Host, Loss, Notice, Path, Step};

/// What the library calls the outcome of a read that finds nothing more.
pub const END_OF_INPUT: &str = "end of input";

/// Past these a look gives up: it is a shortcut for loops whose iterations are simple.
const MOST_FORKS: usize = 8;
const MOST_WAYS: usize = 16;
const MOST_CALLS: usize = 8;

#[derive(Default)]
pub(crate) struct Scout {
    pub(super) follows_forks: bool,
    /// Whether every input must get through. Otherwise it is enough that some do.
    pub(super) is_strict: bool,
    pub(super) has_lost_inputs: bool,
    /// The library calls that had one outcome, and whether that was the end of the input.
    pub(super) calls: Vec<(Span, String, bool)>,
    /// For each fork on the current way, the sides that are left, the current one last.
    forks: Vec<Vec<u32>>,
    passed: usize,
    ways: usize,
    /// Whether the next fork may be the world's choice, which is new input.
    is_in_library: bool,
}

impl Scout {
    /// One that gives up at the first fork or fault.
    pub(crate) fn strict() -> Self {
        Self { is_strict: true, ..Self::default() }
    }

    pub(crate) fn has_lost_inputs(&self) -> bool {
        self.has_lost_inputs
    }

    pub(super) fn begin(&mut self, follows_forks: bool, is_strict: bool) {
        *self = Self { follows_forks, is_strict, calls: std::mem::take(&mut self.calls), ..Self::default() };
    }

    /// Turns to the next way through the iteration. Gives whether there is one, and nothing if they are too many.
    pub(super) fn turn(&mut self) -> Option<bool> {
        (self.passed, self.ways) = (0, self.ways + 1);
        (self.has_lost_inputs, self.is_in_library) = (false, false);
        while self.forks.pop_if(|sides| sides.len() == 1).is_some() {}
        let has_next = self.forks.last_mut().and_then(Vec::pop).is_some();
        (!has_next || self.ways < MOST_WAYS).then_some(has_next)
    }

    fn note_call(&mut self, path: &Path, is_at_end: bool) {
        if let Some(name) = path.library_call().filter(|_| self.calls.len() < MOST_CALLS) {
            self.calls.push((path.span(), name.to_owned(), is_at_end));
        }
    }
}

impl Host for Scout {
    fn choose<'p>(&mut self, path: &mut Path<'p>, fork: &Fork<'_, 'p>) -> Step<u32> {
        let is_possible = |&side: &u32| fork.answers[side as usize] == Answer::Sat;
        let sides: Vec<_> = (0..fork.answers.len() as u32).rev().filter(is_possible).collect();
        let is_in_library = std::mem::take(&mut self.is_in_library);
        match sides[..] {
            _ if fork.answers.contains(&Answer::Unknown) => Err(Halt::PathEnded),
            [only] => {
                if is_in_library {
                    self.note_call(path, false);
                }
                Ok(only)
            }
            _ if is_in_library || !self.follows_forks || self.passed == MOST_FORKS => Err(Halt::PathEnded),
            _ => {
                if self.passed == self.forks.len() {
                    self.forks.push(sides);
                }
                self.passed += 1;
                self.forks[self.passed - 1].last().copied().ok_or(Halt::PathEnded)
            }
        }
    }

    fn assume(&mut self, _: &Path, is_decision: bool) {
        self.has_lost_inputs |= self.is_strict && !is_decision;
    }

    fn report<'p>(&mut self, _: &mut Path<'p>, _: &Fault<'_, 'p>) -> Step {
        if self.is_strict { Err(Halt::PathEnded) } else { Ok(()) }
    }

    fn cut(&mut self, _: &Path, _: Cut, _: Loss) {
        self.has_lost_inputs = true;
    }

    fn exceed(&mut self, _: &mut Path, _: &Frontier, _: Word) -> Step {
        Err(Halt::PathEnded)
    }

    fn end(&mut self, _: &mut Path, _: Ending) -> Step {
        Ok(())
    }

    fn escape(&mut self) -> Step {
        self.is_in_library = true;
        Ok(())
    }

    fn meet(&mut self, _: &mut Path) -> Step {
        Ok(())
    }

    fn enter(&mut self, path: &mut Path, _: FunctionId) -> (Mark, u32) {
        (Mark::unrestorable(path.state.at()), 0)
    }

    fn holds(&self, _: &Mark) -> bool {
        false
    }

    fn store(&mut self, _: ObjectId, _: u64, _: u8) {}

    fn notice(&mut self, path: &Path, notice: Notice) {
        if let Notice::OnlyOutcome(label) = notice {
            self.note_call(path, label == END_OF_INPUT);
        }
    }
}
