//! Threads that wait for ever: for each other, for one that has ended, or for something that nobody is left to do.

use pathfold_ir::Span;
use pathfold_state::{Wait, Word};
use pathfold_wire::Kind;

use super::Readiness;
use super::spin::Spin;
use crate::{Assumption, Explanation, Machine, Path, Step};

/// The message names so many, and its remarks all.
const MOST_NAMED: usize = 3;

impl Machine<'_, '_> {
    /// `is_idle` says that all threads that can run are among the spinners. Gives whether none will get anywhere.
    pub(super) fn check_deadlock(&mut self, spins: &[Spin], is_idle: bool) -> Step<bool> {
        let (current, count) = (self.state.running(), self.state.roster().threads.len());
        // Only the thread that has just paused or ended can have closed a circle.
        let is_news = |thread| {
            thread == current || (self.state.thread().has_ended() && self.blocker(thread) == Some(current))
        };
        let circles: Vec<_> =
            (0..count).filter(|&it| is_news(it)).filter_map(|it| self.circle_from(it)).collect();
        circles.iter().try_for_each(|circle| self.report_deadlock(circle, &[]))?;
        let is_by_itself = |it: &&Spin| !it.is_waiting || self.state.roster().unfinished == 1;
        let loners: Vec<_> = spins.iter().filter(is_by_itself).copied().collect();
        for spin in loners.iter().filter(|_| self.checks(Kind::EndlessLoop)).collect::<Vec<_>>() {
            self.check_and_go_on(Kind::EndlessLoop, Word::TRUE, spin.at, &|path, _| {
                format!(
                    "{} never leaves this loop: each round leaves everything as it was",
                    path.thread_name(spin.thread)
                )
                .into()
            })?;
        }
        let is_stuck =
            is_idle && spins.iter().all(|it| !it.frees_others && (!it.is_restless || spins.len() == 1));
        if is_stuck && !self.is_program() && self.state.roster().threads[0].has_ended() {
            // The caller may yet let them go on.
            return self.end_after_threads();
        } else if is_stuck && loners.is_empty() && (0..count).all(|it| self.circle_from(it).is_none()) {
            let unfinished: Vec<_> =
                (0..count).filter(|&it| !self.state.roster().threads[it].has_ended()).collect();
            self.report_deadlock(&unfinished, spins)?;
        }
        Ok(is_stuck)
    }

    fn report_deadlock(&mut self, threads: &[usize], spins: &[Spin]) -> Step {
        if !self.checks(Kind::Deadlock) {
            self.ledger.assume(Assumption::Unchecked(Kind::Deadlock));
            return Ok(());
        }
        let spin_of = |thread| spins.iter().find(|it| it.thread == thread);
        let place = |thread| spin_of(thread).map_or_else(|| self.span_of(thread), |it| it.at);
        let is_joining =
            |thread: usize| matches!(self.state.roster().threads[thread].wait(), Some(Wait::Join { .. }));
        let mut waiters: Vec<(usize, Span)> = threads.iter().map(|&it| (it, place(it))).collect();
        waiters.sort_by_key(|&(thread, _)| (is_joining(thread), thread));
        // No order of the threads' steps, and no change of their names, gives another place.
        let Some(at) = waiters.iter().map(|&(thread, at)| (!is_joining(thread), at)).max() else {
            return Ok(());
        };
        self.check_and_go_on(Kind::Deadlock, Word::TRUE, at.1, &|path, _| {
            let sentence = |&(thread, _): &(usize, Span)| match spin_of(thread) {
                Some(_) => format!(
                    "{} spins until another thread changes what it looks at",
                    path.thread_name(thread)
                ),
                None => format!("{} {}", path.thread_name(thread), path.thread_status(thread)),
            };
            let mut parts: Vec<_> = waiters.iter().take(MOST_NAMED).map(sentence).collect();
            let more = waiters.len() - parts.len();
            parts.extend(
                (more > 0).then(|| format!("{more} more {} too", if more == 1 { "waits" } else { "wait" })),
            );
            Explanation {
                message: parts.join("; "),
                related: waiters.iter().map(|it| (it.1, sentence(it))).collect(),
            }
        })?;
        Ok(())
    }
}

impl Path<'_> {
    /// The thread that one cannot go on without, if it waits for a lock or for an end.
    fn blocker(&self, thread: usize) -> Option<usize> {
        let wait =
            self.state.roster().threads[thread].wait().filter(|it| !matches!(it, Wait::Signal { .. }))?;
        self.awaited_by(thread, wait).filter(|_| self.readiness(thread) == Readiness::Blocked)
    }

    /// The threads that wait for each other if this is one of them, or this alone if it waits for one that has ended.
    fn circle_from(&self, first: usize) -> Option<Vec<usize>> {
        let mut next = self.blocker(first)?;
        let mut circle = vec![first];
        if self.state.roster().threads[next].has_ended() {
            return Some(circle);
        }
        while !circle.contains(&next) {
            circle.push(next);
            next = self.blocker(next)?;
        }
        (next == first).then_some(circle)
    }
}
