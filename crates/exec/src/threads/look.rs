//! Letting one thread run on by itself, and taking that back.

use pathfold_state::{Happening, JournalEntry};

use super::Threading;
use crate::endless::Scout;
use crate::{Given, Halt, Machine, Next, Path, Step};

/// A thread on its way. It pauses before each operation.
pub(super) struct Look<'a, 'p> {
    pub(super) path: &'a mut Path<'p>,
    thread: usize,
    scout: Scout,
    given: Option<&'a Given<'p>>,
}

impl<'p> Path<'p> {
    /// Leaves no trace but its work. The thread is the current one when `action` begins, and is paused.
    pub(super) fn look_at<T>(
        &mut self,
        thread: usize,
        action: impl FnOnce(&mut Look<'_, 'p>) -> Step<T>,
    ) -> Step<T> {
        let threading =
            std::mem::replace(&mut self.threading, Threading { is_looking: true, ..Threading::default() });
        let outcome = self.in_private(|path, given, _| {
            path.begin_look(given);
            path.state.switch_to(thread);
            action(&mut Look { path, thread, scout: Scout::strict(), given })
        });
        self.threading = threading;
        outcome
    }
}

impl Look<'_, '_> {
    /// Runs one operation. Gives whether the thread has paused again, with no fault, fork or input on the way.
    pub(super) fn advance(&mut self) -> Step<bool> {
        let journal = self.path.state.journal().len();
        match self.run() {
            Err(Halt::PathEnded) => return Ok(false),
            outcome => outcome?,
        }
        let (path, is_output) = (&*self.path, |it: &JournalEntry| matches!(it.what, Happening::Output(_)));
        Ok(!self.scout.has_lost_inputs()
            && !path.state.thread().has_ended()
            && path.state.journal()[journal..].iter().all(is_output)
            && self.given.zip(path.given.as_ref()).is_none_or(|(whole, start)| whole.starts_with(start)))
    }

    fn run(&mut self) -> Step {
        let mut machine = Machine::new(self.path, &mut self.scout);
        machine.resume(self.thread);
        machine.begin_step();
        while !machine.state.roster().is_choosing {
            machine.state.begin_step();
            match machine.run_thread()? {
                Next::Node(next) => machine.go_to(next)?,
                Next::Return => machine.return_from_call(),
                Next::Moved => {}
            }
        }
        Ok(())
    }
}
