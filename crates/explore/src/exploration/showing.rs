//! Which trees an observer sees. It watches the main walks as they go, and any other tree is walked again for it.

use pathfold_exec::Bounds;
use pathfold_wire::{SearchOrder, Stage};

use super::audition::Auditions;
use super::outcome::Outcome;
use super::walk::Plan;
use crate::policy::SHOWING_DELAY;
use crate::{Detail, Exploration, Explorer, Progress, SharedObserver};

#[derive(Default)]
pub(super) struct Showing<'p> {
    pub(super) observer: Option<SharedObserver>,
    pub(super) stage: Stage,
    /// While the stage is left to the run.
    pub(super) auditions: Option<Auditions<'p>>,
    /// Of the trees that it has seen or is seeing, from the first entry's on.
    drawn: Vec<Plan>,
    /// One that is only for show.
    walk: Option<Box<Explorer<'p>>>,
    pub(super) work: u64,
}

impl Showing<'_> {
    pub(super) fn is_due(&self) -> bool {
        self.walk.is_some() || self.auditions.as_ref().is_some_and(Auditions::is_due)
    }

    pub(super) fn stop(&mut self) {
        (self.walk, self.auditions) = (None, None);
    }
}

impl<'p> Exploration<'p> {
    /// Has the observer see this stage, or else one that is easy to read. It may be called when the run is done.
    pub fn show(&mut self, stage: Option<Stage>) {
        self.showing.auditions = stage.is_none().then(Auditions::default);
        self.switch_to(stage.unwrap_or_default());
        self.review_showing();
    }

    pub(super) fn switch_to(&mut self, stage: Stage) {
        if std::mem::replace(&mut self.showing.stage, stage) != stage && !self.showing.drawn.is_empty() {
            self.redraw();
        }
    }

    /// Nothing as long as no loop or recursion has forked, so that all stages may be the same.
    pub fn shown_stage(&self) -> Option<Stage> {
        Some(self.showing.stage).filter(|&it| it != Stage::Full || self.has_rounds())
    }

    pub(super) fn has_rounds(&self) -> bool {
        self.ledger.has_rounds || self.main().is_some_and(|it| it.path.ledger.has_rounds)
    }

    /// Whether the observer has seen the whole of a stage, though the search may go on.
    pub fn is_drawn(&self) -> bool {
        let Showing { stage, drawn, walk, .. } = &self.showing;
        walk.is_none()
            && drawn.len() == self.entries.len()
            && (*stage != Stage::Full || self.current.is_none())
    }

    pub(super) fn shown_plan(&self, entry: usize) -> Plan {
        self.showing.drawn.get(entry).copied().unwrap_or_else(|| self.plan_of(self.showing.stage, entry))
    }

    pub(super) fn plan_of(&self, stage: Stage, entry: usize) -> Plan {
        let full = self.outcomes_so_far().nth(entry).map_or_else(|| Plan::first(&self.setup), |it| it.plan);
        match stage {
            Stage::Full => full,
            Stage::Small(stage) => Plan { bounds: Bounds::of_stage(stage.into()), ..full },
        }
    }

    /// The tree of a search in rounds would start again with each.
    fn has_one_round(&self) -> bool {
        self.is_single_pass || self.setup.settings.options.search != SearchOrder::Bfs
    }

    /// A main walk begins.
    pub(super) fn show_live(&mut self, main: &mut Explorer) {
        let (entry, Showing { observer, stage, drawn, .. }) = (self.outcomes.len(), &self.showing);
        let is_next = *stage == Stage::Full && drawn.len() == entry && self.has_one_round();
        if let Some(observer) = observer.clone().filter(|_| is_next) {
            main.observe(observer, entry);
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

    /// Between two turns. The search has a head start, so that it is the one to find what is easy to find.
    pub(super) fn review_showing(&mut self) {
        let Some(observer) = self.showing.observer.as_ref().filter(|_| !self.showing.is_due()) else {
            return;
        };
        let (observer, is_over) = (observer.clone(), self.current.is_none());
        if (!is_over && self.work < SHOWING_DELAY) || self.begin_audition() {
            return;
        }
        let is_stale = |(drawn, outcome): (&Plan, &Outcome)| *drawn != outcome.plan;
        let entries = match self.showing.stage {
            Stage::Full if is_over && self.showing.drawn.iter().zip(&self.outcomes).any(is_stale) => {
                self.redraw();
                return self.review_showing();
            }
            Stage::Full => self.outcomes.len() + usize::from(self.main().is_some()),
            Stage::Small(_) => self.entries.len(),
        };
        let entry = self.showing.drawn.len();
        if entry < entries {
            let mut walk = Box::new(self.explorer(entry, self.shown_plan(entry), |_| {}));
            if !is_over {
                walk.path.solver.set_patience(pathfold_smt::Patience::Brief);
            }
            if self.has_one_round() {
                self.give_order(&mut walk);
            }
            walk.observe(observer, entry);
            self.showing.drawn.push(Plan::of(&walk));
            self.showing.walk = Some(walk);
        }
    }

    pub(super) fn advance_showing(&mut self, work: u64) -> Progress {
        let progress = match self.showing.walk.take() {
            Some(mut walk) => {
                let most_steps = self.setup.settings.options.max_steps;
                let (progress, spent) = self.explore(&mut walk, most_steps, work);
                let is_seen = walk.search.tell(|it| it.detail()) > Detail::Findings;
                let goes_on = progress != Progress::Done && is_seen && walk.path.ledger.steps < most_steps;
                (self.showing.work, self.showing.walk) = (self.showing.work + spent, goes_on.then_some(walk));
                progress
            }
            None => self.advance_audition(work),
        };
        self.review_showing();
        progress
    }
}
