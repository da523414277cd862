//! Running an instruction more than once.
//!
//! An instruction may fork halfway, or find that Z3 is not there yet. Instead of being suspended, it is
//! undone and run again, with the answers that it has had so far. So instructions and library models are
//! plain functions, and nothing longer than one instruction is ever repeated.

use pathfold_state::Mark;

use crate::{Machine, Path, Step};

#[derive(Default)]
pub(crate) struct Attempt {
    /// The state before the instruction. Concrete instructions do without.
    mark: Option<Mark>,
    script: Vec<u64>,
    next: usize,
}

/// All that a fork needs of its answers, once a side is chosen.
#[derive(Clone, Copy)]
pub(crate) struct Summary {
    pub(crate) has_several_sides: bool,
    /// Whether the side's condition belongs in the path condition.
    pub(crate) is_news: bool,
}

/// Tells a summary in a script from the answer for a fork's first side.
const SUMMARY: u64 = 1 << 63;

impl Path<'_> {
    /// Makes the instruction repeatable. It must not have changed the state yet.
    pub fn begin_attempt(&mut self) -> Mark {
        if let Some(mark) = self.attempt.mark {
            return mark;
        }
        if let Some(watcher) = &self.settings.watcher {
            watcher.entered(self.span());
        }
        let mark = self.mark();
        *self.attempt.mark.insert(mark)
    }

    /// Does something once, however often the instruction is run, and gives its answer each time.
    pub fn once(&mut self, action: impl FnOnce(&mut Self) -> Step<u64>) -> Step<u64> {
        self.begin_attempt();
        if self.attempt.next == self.attempt.script.len() {
            self.heed_watcher()?;
            let answer = action(self)?;
            self.attempt.script.push(answer);
        }
        self.attempt.next += 1;
        Ok(self.attempt.script[self.attempt.next - 1])
    }

    pub(crate) fn answers_so_far(&self) -> usize {
        self.attempt.next
    }

    /// Chooses a side, and replaces the answers from `start` on by their summary. So the later sides of a fork cost
    /// the same however many there are.
    pub(crate) fn choose_once(
        &mut self,
        start: usize,
        summary: Summary,
        choose: impl FnOnce(&mut Self) -> Step<u32>,
    ) -> Step<usize> {
        let answers = self.attempt.script.split_off(start);
        self.attempt
            .script
            .push(SUMMARY | u64::from(summary.has_several_sides) << 1 | u64::from(summary.is_news));
        self.attempt.next = start + 1;
        let side = self.once(|path| choose(path).map(u64::from));
        if side.is_err() {
            self.attempt.script.truncate(start);
            self.attempt.script.extend(answers);
        }
        Ok(side? as usize)
    }

    /// The side to take at the fork that comes next, if that has been chosen.
    pub(crate) fn recall_choice(&mut self) -> Option<(Summary, usize)> {
        let [summary @ SUMMARY..=u64::MAX, side, ..] = self.attempt.script[self.attempt.next..] else {
            return None;
        };
        self.attempt.next += 2;
        Some((Summary { has_several_sides: summary & 2 != 0, is_news: summary & 1 != 0 }, side as usize))
    }

    pub fn undo_attempt(&mut self) {
        if let Some(mark) = self.attempt.mark {
            self.restore(&mark);
            self.attempt.next = 0;
        }
    }

    /// The answers that lead from the start of the instruction to where it is.
    pub fn script(&self) -> &[u64] {
        &self.attempt.script
    }

    /// The state is that of the mark, at the start of an instruction, which is to run again with these answers.
    pub fn repeat(&mut self, mark: Mark, script: &[u64], last_answer: u64) {
        self.attempt.mark = Some(mark);
        self.attempt.script.extend(script);
        self.attempt.script.push(last_answer);
    }

    pub fn mark(&mut self) -> Mark {
        self.state.mark(self.solver.depth())
    }

    /// Gives up the current instruction, and all that was done since the mark.
    pub fn backtrack(&mut self, mark: &Mark) {
        self.attempt.reset();
        self.restore(mark);
    }

    fn restore(&mut self, mark: &Mark) {
        self.state.restore(mark);
        self.solver.truncate(mark.constraints as usize);
    }
}

impl Machine<'_, '_> {
    /// The instruction has run to its end.
    #[inline]
    pub fn end_attempt(&mut self) {
        if self.attempt.mark.is_some() {
            self.release_attempt();
        }
    }

    fn release_attempt(&mut self) {
        if let Some(mark) = self.attempt.mark.filter(|mark| !self.host.holds(mark)) {
            self.state.release(&mark);
        }
        self.attempt.reset();
    }
}

impl Attempt {
    fn reset(&mut self) {
        self.script.clear();
        (self.mark, self.next) = (None, 0);
    }
}
