//! Keeping a run within a fixed amount of memory, whatever the program does.

use pathfold_exec::Step;

use crate::Explorer;
use crate::policy::{MOST_PATH_BYTES, MOST_VALUES, WORK_BETWEEN_LOOKS};

const BYTES_PER_CHOICE: usize = 512;

impl Explorer<'_> {
    /// Ends the path if it has grown too large, and the whole exploration if the values have. Gives the work at which
    /// to look again.
    pub fn watch_footprint(&mut self) -> Step<u64> {
        if self.path.work() < self.search.next_look {
            return Ok(self.search.next_look);
        }
        self.search.next_look = self.path.work() + WORK_BETWEEN_LOOKS;
        if self.path.values.count() > MOST_VALUES {
            self.give_up();
            return self.machine().limit(&format!("the run makes more than {MOST_VALUES} distinct values"));
        }
        let choices = BYTES_PER_CHOICE * (self.search.pending.len() + self.path.solver.depth());
        if self.path.state.exceeds(MOST_PATH_BYTES.saturating_sub(choices)) {
            return self.machine().limit(&format!("one path needs more than {} MiB", MOST_PATH_BYTES >> 20));
        }
        Ok(self.search.next_look)
    }
}
