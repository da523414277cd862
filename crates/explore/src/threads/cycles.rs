//! States from which no schedule leads to an end. That is as it should be only if the threads are meant to run for ever,
//! all of them do, and they lose no memory.

use pathfold_exec::Path;
use pathfold_state::Fate;
use pathfold_wire::{Cut, CutReason, Kind};

use super::crossing::Crossing;

impl Crossing {
    pub(super) fn note_work(&mut self, path: &Path, thread: usize) {
        if self.working >> thread & 1 == 0 && !path.is_waiting(thread) {
            self.working |= 1 << thread;
        }
    }

    /// It is the first of some cycles that have no way out. No finite schedule shows what is wrong there, so each is a cut.
    pub(super) fn doubts_about_cycles(&self, path: &mut Path) -> Vec<Cut> {
        if path.distrust_joins() {
            return Vec::new();
        }
        let threads = &path.state.roster().threads;
        // One that has no name may have left its work to another.
        let stands_in = |one: usize, other: usize| {
            let (own, theirs) = (&threads[one], &threads[other]);
            one == other
                || (own.function == theirs.function
                    && [own.fate, theirs.fate] == [Fate::Detached; 2]
                    && !theirs.has_ended())
        };
        let works = |&thread: &usize| {
            (0..threads.len()).any(|it| self.working >> it & 1 == 1 && stands_in(thread, it))
        };
        let stuck = match (0..threads.len()).find(|it| !works(it)) {
            Some(thread) => Some((
                path.span_of(thread),
                format!("{} may wait here for ever, while other threads go on", path.thread_name(thread)),
            )),
            None => (!path.has_endless_thread()).then(|| {
                (
                    path.span(),
                    "the threads go round in circles from here, and no schedule leads to an end".to_owned(),
                )
            }),
        };
        let leak = self
            .lost
            .map(|at| (at, "a block that is allocated here is lost, in a run that never ends".to_owned()));
        let cut = |(kind, doubt): (Kind, Option<(_, _)>)| {
            let (at, message) = doubt.filter(|_| path.checks(kind))?;
            let mut cut = Cut::new(CutReason::Unproved, path.code.place(at), message);
            cut.kind = Some(kind);
            Some(cut)
        };
        [(Kind::Deadlock, stuck), (Kind::MemoryLeak, leak)].into_iter().filter_map(cut).collect()
    }
}
