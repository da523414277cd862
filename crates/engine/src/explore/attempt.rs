//! Running an instruction more than once.
//!
//! An instruction may fork halfway, or find that Z3 is not there yet. Instead of being suspended, it is
//! undone and run again, with the answers that it has had so far. So instructions and library models are
//! plain functions, and nothing longer than one instruction is ever repeated.

use crate::machine::{Machine, Step};
use crate::state::Mark;

#[derive(Default)]
pub(crate) struct Attempt {
    /// The state before the instruction. Concrete instructions do without.
    mark: Option<Mark>,
    script: Vec<u64>,
    next: usize,
}

impl Attempt {
    pub(super) fn reset(&mut self) {
        self.mark = None;
        self.script.clear();
        self.next = 0;
    }

    pub(super) fn repeat(&mut self, mark: Mark, script: &[u64], last_answer: u64) {
        self.mark = Some(mark);
        self.script.extend(script);
        self.script.push(last_answer);
    }

    pub(super) fn script(&self) -> &[u64] {
        &self.script
    }
}

impl Machine<'_> {
    /// Makes the instruction repeatable. It must not have changed the state yet.
    pub(crate) fn begin_attempt(&mut self) -> Mark {
        let mark = self.attempt.mark.unwrap_or_else(|| self.mark());
        *self.attempt.mark.insert(mark)
    }

    /// Does something once, however often the instruction is run, and gives its answer each time.
    pub(crate) fn once(&mut self, action: impl FnOnce(&mut Self) -> Step<u64>) -> Step<u64> {
        self.begin_attempt();
        if self.attempt.next == self.attempt.script.len() {
            let answer = action(self)?;
            self.attempt.script.push(answer);
        }
        self.attempt.next += 1;
        Ok(self.attempt.script[self.attempt.next - 1])
    }

    /// The instruction has run to its end.
    #[inline]
    pub(crate) fn end_attempt(&mut self) {
        if self.attempt.mark.is_some() {
            self.release_attempt();
        }
    }

    fn release_attempt(&mut self) {
        if let Some(mark) = self.attempt.mark
            && self.pending.last().is_none_or(|pending| pending.mark().epoch != mark.epoch)
        {
            self.state.release(&mark);
        }
        self.attempt.reset();
    }

    pub(crate) fn undo_attempt(&mut self) {
        if let Some(mark) = self.attempt.mark {
            self.restore(&mark);
            self.attempt.next = 0;
        }
    }
}
