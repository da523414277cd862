//! Threads that wait for ever: for each other, for one that has ended, or for something that nobody is left to do.

use pathfold_ir::Span;
use pathfold_state::{Wait, Word};
use pathfold_wire::Kind;

use super::Readiness;
use super::spin::Spin;
use crate::{Assumption, Ending, Explanation, Machine, Path, Step};

/// The message names so many, and its remarks all.
const MOST_NAMED: usize = 3;

impl Machine<'_, '_> {
    /// `is_idle` says that all threads that can run are among the spinners. Gives whether none will get anywhere.
    pub(super) fn check_deadlock(&mut self, spins: &[Spin], is_idle: bool) -> Step<bool> {
        let (current, count) = (self.state.running(), self.state.roster().threads.len());
        // Only the thread that has just paused or ended can have closed a circle.
        let has_ended = self.state.thread().has_ended();
        let suspects = (0..count)
            .filter(|&it| it == current || (has_ended && self.blockers(it, false).contains(&current)));
        let circles: Vec<_> = suspects.filter_map(|it| self.circle_from(it, false)).collect();
        circles.iter().try_for_each(|circle| self.report_deadlock(circle, &[]))?;
        let foresees = self.state.roster().threads.iter().any(|it| !it.awaited.is_empty());
        if foresees && circles.is_empty() && self.circle_from(current, true).is_some() {
            self.distrust_joins();
        }
        // Another thread of the caller's may be what it waits for.
        let is_own_affair = self.is_program() || count > 1;
        let is_by_itself =
            |it: &&Spin| !it.is_waiting || (self.state.roster().unfinished == 1 && is_own_affair);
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
            return if spins.is_empty() { self.end_after_threads() } else { Ok(true) };
        } else if is_stuck && loners.is_empty() && (0..count).all(|it| self.circle_from(it, false).is_none())
        {
            if !is_own_affair {
                return self.unsupported("a wait that only another thread of the caller can end");
            }
            let unfinished: Vec<_> =
                (0..count).filter(|&it| !self.state.roster().threads[it].has_ended()).collect();
            self.report_deadlock(&unfinished, spins)?;
        }
        // The schedule of a witness has led here, and the others may go on for ever.
        let is_shown = self.given.as_ref().is_some_and(|it| it.script.is_over(&self.state.roster().tally));
        if is_shown && (!circles.is_empty() || !loners.is_empty()) && self.checks(Kind::Deadlock) {
            return self.end(Ending::Fault);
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
    /// The threads that one cannot go on without, if it waits for a lock or for an end.
    fn blockers(&self, thread: usize, foresees: bool) -> Vec<usize> {
        let later = self.later_joins(thread).filter(|_| foresees);
        match self.state.roster().threads[thread].wait() {
            Some(Wait::Lock { lock, is_shared }) => {
                self.holders(lock).filter(|(_, hold)| !is_shared || !hold.is_shared).map(|it| it.0).collect()
            }
            Some(wait @ Wait::Join { .. }) => {
                self.awaited_by(thread, wait).into_iter().chain(later).collect()
            }
            _ => Vec::new(),
        }
    }

    /// The threads that wait for each other if this is one of them, or this alone if it waits for one that has ended.
    fn circle_from(&self, first: usize, foresees: bool) -> Option<Vec<usize>> {
        let nearest = self.blockers(first, foresees);
        if nearest.iter().any(|&it| self.state.roster().threads[it].has_ended()) {
            return Some(vec![first]);
        }
        // Each with the one that waits for it, the nearest first.
        let (mut reached, mut next) = (Vec::from_iter(nearest.into_iter().map(|it| (it, first))), 0);
        while reached.get(next)?.0 != first {
            let waiter = reached[next].0;
            for blocker in self.blockers(waiter, foresees) {
                reached.extend(reached.iter().all(|it| it.0 != blocker).then_some((blocker, waiter)));
            }
            next += 1;
        }
        let waiter_of = |&thread: &usize| {
            reached.iter().find(|it| it.0 == thread).map(|it| it.1).filter(|&it| it != first)
        };
        Some(std::iter::successors(Some(first), waiter_of).collect())
    }

    /// Whether a thread is blocked other than in a join, or is in a loop in which it may wait.
    pub fn is_waiting(&self, thread: usize) -> bool {
        let wait = self.state.roster().threads[thread].wait();
        let is_blocked = self.readiness(thread) >= Readiness::Spurious;
        wait.is_some_and(|it| {
            if is_blocked { !matches!(it, Wait::Join { .. }) } else { self.loop_to_wait_in(thread).is_some() }
        })
    }
}
