//! Keeping a run within a fixed amount of memory, whatever the program does.

use pathfold_wire::CutReason;

use crate::machine::{Machine, Step};

/// For the state and the undo log of one path.
const MOST_PATH_BYTES: usize = 640 << 20;
/// Terms outlive their path, so this bounds the whole run.
const MOST_TERMS: usize = 1 << 22;
const BYTES_PER_CHOICE: usize = 512;
const WORK_BETWEEN_LOOKS: u64 = 1 << 15;

impl Machine<'_> {
    /// Ends the path if it has grown too large, and the whole exploration if the terms have.
    pub(crate) fn watch_footprint(&mut self) -> Step {
        self.next_look = self.work() + WORK_BETWEEN_LOOKS;
        if self.terms.get_mut().len() + self.rares.get_mut().count() + self.windows.count() > MOST_TERMS {
            self.pending.clear();
            return self
                .cut(CutReason::Limit, format!("the run makes more than {MOST_TERMS} distinct values"));
        }
        let choices = BYTES_PER_CHOICE * (self.pending.len() + self.solver.depth());
        if self.state.exceeds(MOST_PATH_BYTES.saturating_sub(choices)) {
            return self.limit(&format!("one path needs more than {} MiB", MOST_PATH_BYTES >> 20));
        }
        Ok(())
    }
}
