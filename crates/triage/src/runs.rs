//! What `check` finds from an entry. It is the same for all reports, so they share one run.

use std::sync::{Arc, Mutex, PoisonError};

use pathfold_exec::Code;
use pathfold_explore::{Exploration, Progress, Setup};
use pathfold_ir::FunctionId;
use pathfold_smt::SharedZ3;
use pathfold_wire::{Coverage, CutReason, Options, Report};
use rustc_hash::FxHashMap;

use crate::backward::Index;

#[derive(Clone, Default)]
pub struct Runs {
    reports: Arc<Mutex<FxHashMap<FunctionId, Arc<Report>>>>,
    /// The backward searches share this likewise.
    pub(crate) index: Arc<Index>,
}

impl Runs {
    pub(crate) fn of(&self, entry: FunctionId) -> Option<Arc<Report>> {
        self.reports.lock().unwrap_or_else(PoisonError::into_inner).get(&entry).cloned()
    }
}

/// One that is under way. Threads that need the same run at once each make it, with the same result.
pub(crate) struct Run<'p> {
    entry: FunctionId,
    budget: u64,
    exploration: Exploration<'p>,
}

impl<'p> Run<'p> {
    pub(crate) fn new(
        code: &'p Code,
        options: &Options,
        entry: FunctionId,
        budget: u64,
        z3: SharedZ3,
    ) -> Self {
        let mut options = options.clone();
        (options.coverage, options.tests) = (Coverage::Paths, false);
        options.no_check.clear();
        let exploration = Exploration::new(code, Setup::new(options), vec![entry], z3);
        Self { entry, budget, exploration: exploration.with_prover(pathfold_prove::start) }
    }

    /// Leaves its report with the others once it is done.
    pub(crate) fn advance(&mut self, work: u64, runs: &Runs) -> Progress {
        match self.budget.saturating_sub(self.exploration.work()) {
            _ if runs.of(self.entry).is_some() => return Progress::Done,
            0 => self.exploration.stop(CutReason::MaxSteps),
            left => match self.exploration.advance(work.min(left)) {
                Progress::Done => {}
                progress => return progress,
            },
        }
        let report = Arc::new(self.exploration.report());
        runs.reports.lock().unwrap_or_else(PoisonError::into_inner).insert(self.entry, report);
        Progress::Done
    }
}
