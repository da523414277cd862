//! Which trees an observer sees. It watches the main walks as they go, and any other tree is walked again for it.

use super::walk::Plan;
use crate::{Detail, Exploration, Explorer, Progress, SharedObserver};

#[derive(Default)]
pub(super) struct Showing<'p> {
    pub(super) observer: Option<SharedObserver>,
    /// Of the trees that it has seen or is seeing, from the first entry's on.
    drawn: Vec<Plan>,
    /// One that is only for show.
    walk: Option<Box<Explorer<'p>>>,
    pub(super) work: u64,
}

impl Showing<'_> {
    pub(super) fn is_due(&self) -> bool {
        self.walk.is_some()
    }

    pub(super) fn stop(&mut self) {
        self.walk = None;
    }
}

impl<'p> Exploration<'p> {
    pub(super) fn shown_plan(&self, entry: usize) -> Plan {
        self.showing.drawn.get(entry).copied().unwrap_or_else(|| self.wanted_plan(entry))
    }

    fn wanted_plan(&self, entry: usize) -> Plan {
        self.outcomes_so_far().nth(entry).map_or_else(|| Plan::first(&self.setup), |outcome| outcome.plan)
    }

    /// A main walk begins.
    pub(super) fn show_live(&mut self, main: &mut Explorer) {
        if let Some(observer) = self.showing.observer.clone() {
            main.observe(observer, self.outcomes.len());
            self.showing.drawn.push(Plan::of(main));
        }
    }

    /// All trees so far are void.
    pub(super) fn redraw(&mut self) {
        self.showing.observer = self.showing.observer.take().map(|old| {
            let new = old.borrow_mut().restart();
            new.unwrap_or(old)
        });
        (self.showing.drawn, self.showing.walk) = Default::default();
    }

    /// Between two turns. The trees of the entries that are over come before the next main walk's.
    pub(super) fn review_showing(&mut self) {
        let is_stale = |(drawn, outcome): (&Plan, &super::Outcome)| *drawn != outcome.plan;
        if self.current.is_none() && self.showing.drawn.iter().zip(&self.outcomes).any(is_stale) {
            self.redraw();
        }
        let entry = self.showing.drawn.len();
        if let Some(observer) = self.showing.observer.clone().filter(|_| entry < self.outcomes.len())
            && self.showing.walk.is_none()
        {
            let mut walk = Box::new(self.explorer(entry, self.wanted_plan(entry), |it| it.tests = false));
            walk.observe(observer, entry);
            self.showing.drawn.push(Plan::of(&walk));
            self.showing.walk = Some(walk);
        }
    }

    pub(super) fn advance_showing(&mut self, work: u64) -> Progress {
        let Some(mut walk) = self.showing.walk.take() else { return Progress::Done };
        let most_steps = self.setup.settings.options.max_steps;
        let (progress, spent) = self.explore(&mut walk, most_steps, work);
        self.showing.work += spent;
        let is_seen = walk.search.tell(|it| it.detail()) > Detail::Findings;
        if progress != Progress::Done && is_seen && walk.path.ledger.steps < most_steps {
            self.showing.walk = Some(walk);
        }
        self.review_showing();
        progress
    }
}
