//! The tree for the page. Stages are tried out until one is worth showing, and that is then walked again for its events.

use std::rc::Rc;

use pathfold_exec::Code;
use pathfold_explore::{Explorer, Progress, SharedObserver};
use pathfold_smt::SharedZ3;

use crate::pair::Pair;
use crate::policy::{
    DEEPEST_READABLE_STAGE, DEEPEST_SHOWN_STAGE, MOST_SHOWN_LEAVES, READABLE_LEAVES, SHOWING_WORK,
};
use crate::search::Evidence;
use crate::stages::Stage;

pub(crate) struct Showing<'p> {
    code: &'p Code,
    pair: Rc<Pair>,
    z3: SharedZ3,
    /// Whether the tree should have a leaf that differs.
    wants_difference: bool,
    /// The best so far.
    pub(crate) chosen: Stage,
    /// The stage that is being walked.
    stage: Stage,
    walk: Explorer<'p>,
    evidence: Rc<Evidence>,
    /// Until the chosen stage is drawn.
    observer: Option<SharedObserver>,
    spent: u64,
}

impl<'p> Showing<'p> {
    pub(crate) fn new(
        code: &'p Code,
        pair: &Rc<Pair>,
        z3: &SharedZ3,
        first: Stage,
        wants_difference: bool,
        observer: SharedObserver,
    ) -> Self {
        let evidence = Rc::default();
        let walk = first.walk(code, pair, &evidence, z3, true);
        let (pair, z3, observer) = (pair.clone(), z3.clone(), Some(observer));
        Self {
            code,
            pair,
            z3,
            wants_difference,
            chosen: first,
            stage: first,
            walk,
            evidence,
            observer,
            spent: 0,
        }
    }

    pub(crate) fn work(&self) -> u64 {
        self.spent + self.walk.path.work()
    }

    fn is_drawing(&self) -> bool {
        self.observer.is_none()
    }

    pub(crate) fn advance(&mut self, work: u64) -> Progress {
        let progress =
            self.walk.explore(u64::MAX, self.walk.path.work().saturating_add(work).min(SHOWING_WORK));
        if progress != Progress::Done && self.walk.path.work() < SHOWING_WORK {
            return progress;
        } else if self.is_drawing() {
            return Progress::Done;
        }
        let (differs, is_whole) = (self.evidence.differed.get() > 0, progress == Progress::Done);
        let leaves = self.evidence.agreed.get() + self.evidence.differed.get();
        let is_complete = self.walk.path.ledger.covered.is_empty();
        let is_readable =
            is_whole && leaves <= READABLE_LEAVES && self.stage.number <= DEEPEST_READABLE_STAGE;
        let fits = is_whole && leaves <= MOST_SHOWN_LEAVES;
        if is_readable || (fits && (differs || is_complete)) {
            self.chosen = self.stage;
        }
        let goes_on = match self.wants_difference {
            true => fits && !differs && self.stage.number < DEEPEST_SHOWN_STAGE,
            false => is_readable,
        };
        let draws = is_complete || !goes_on;
        self.stage = if draws { self.chosen } else { self.stage.next() };
        (self.spent, self.evidence) = (self.work() + 1, Rc::default());
        self.walk = self.stage.walk(self.code, &self.pair, &self.evidence, &self.z3, true);
        if let Some(observer) = self.observer.take_if(|_| draws) {
            self.walk.observe(observer, 0);
        }
        Progress::Running
    }
}
