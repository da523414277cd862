//! What the page is told of threads. All their words and their lanes are made here, so that only a program with
//! threads downloads the code for them.

mod choices;
mod history;
mod lanes;
mod likeness;
mod objects;
mod wording;

use pathfold_state::Gate;

pub(crate) use self::choices::Choices;
pub(crate) use self::history::History;
pub(crate) use self::likeness::Sketch;
pub(crate) use self::objects::Primitive;
use crate::view::View;

impl View<'_, '_> {
    /// The one that runs, once the path has created a second.
    pub(crate) fn shown_thread(&self) -> Option<u32> {
        let state = &self.state;
        (state.has_threads() && state.roster().threads.len() > 1).then_some(state.running() as u32)
    }

    /// Whether the step that begins is one of the user's. A search pauses even a lone thread, where paths may meet;
    /// a run on one input does not, so going on from there counts for none.
    pub(crate) fn begins_shown_step(&self) -> bool {
        let state = &self.state;
        let resumes_alone =
            state.has_threads() && state.roster().threads.len() == 1 && state.roster().gate == Gate::Running;
        !state.frame().is_built_in && !resumes_alone
    }

    /// Whether the next step chooses a thread.
    pub(crate) fn is_choosing(&self) -> bool {
        self.state.has_threads() && self.state.roster().is_choosing
    }

    /// How often a thread has been chosen.
    pub(crate) fn choices(&self) -> u64 {
        if self.state.has_threads() { self.state.roster().tally.choices } else { 0 }
    }

    /// The thread that made each entry of the undo log from a position on. Each switch logs the roster before it.
    #[inline(never)]
    pub(crate) fn authors_since(&self, position: u32) -> Vec<usize> {
        let author = |thread: &mut usize, undo: &pathfold_state::Undo| {
            if let pathfold_state::Undo::Roster(old) = undo {
                *thread = old.as_ref().map_or(0, |it| it.current);
            }
            Some(*thread)
        };
        let mut authors: Vec<_> =
            self.state.log().since(position).rev().scan(self.state.running(), author).collect();
        authors.reverse();
        authors
    }
}
