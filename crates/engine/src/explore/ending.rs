//! The ways in which a path ends, other than by a fault or a merge.

use pathfold_wire::{Cut, CutReason, TreeKind};

use crate::machine::{Halt, Machine, Step};
use crate::value::{Value, Word};

/// Keeps a report of a run with very many paths within bounds.
const MOST_TESTS: usize = 100_000;

impl Machine<'_> {
    /// The program ends with this exit status, or without one if it aborts.
    pub(crate) fn end_program<T>(&mut self, how: &str, status: Option<Value>) -> Step<T> {
        if let Some(given) = &mut self.given {
            given.end(how, status);
        }
        if self.options().tests {
            self.once(Self::add_test)?;
        }
        self.record_end(how)?;
        self.ledger.paths += 1;
        Err(Halt::PathEnded)
    }

    fn add_test(&mut self) -> Step<u64> {
        if self.ledger.tests.len() == MOST_TESTS {
            self.ledger.assume(&format!("only the first {MOST_TESTS} paths get a test input"));
        } else if let Some(example) = self.example(Word::TRUE)? {
            self.ledger.tests.push(self.witness(&example));
        }
        Ok(0)
    }

    /// No run of the program that we are asked about goes this way.
    pub(crate) fn drop_path<T>(&mut self, why: String) -> Step<T> {
        if let Some(given) = &mut self.given {
            given.end(&why, None);
        }
        self.record_node(|_| TreeKind::Dropped { why });
        Err(Halt::PathEnded)
    }

    /// Leaves the rest of the path unexplored, which makes the run incomplete.
    pub(crate) fn cut<T>(&mut self, reason: CutReason, message: String) -> Step<T> {
        self.note_cut(reason, message, false);
        Err(Halt::PathEnded)
    }

    pub(crate) fn unsupported<T>(&mut self, what: &str) -> Step<T> {
        self.cut(CutReason::Unsupported, format!("not supported: {what}"))
    }

    pub(crate) fn limit<T>(&mut self, what: &str) -> Step<T> {
        self.cut(CutReason::Limit, what.to_owned())
    }

    /// `partial` if only some inputs are left unexplored, and the path goes on with the others.
    pub(crate) fn note_cut(&mut self, reason: CutReason, message: String, partial: bool) {
        let cut = Cut::new(reason, self.code.place(self.span()), message);
        self.ledger.add_cut(&cut);
        if self.ledger.is_undecided_on_conditional_values() && !self.is_guided() {
            self.pending.clear();
        }
        self.note_narrowed_region();
        self.record_node(|_| TreeKind::Cut { cut, partial });
    }
}
