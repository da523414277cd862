//! One of the explorations of an entry function. They share only their findings.

use pathfold_exec::{Bounds, Settings};
use pathfold_wire::{Merge, Options, SearchOrder};

use crate::{Exploration, Explorer, Progress, Setup, strategy};

/// What decides the tree of a walk.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Plan {
    pub(super) bounds: Bounds,
    pub(super) merge: Merge,
    pub(super) splits_text: bool,
    pub(super) splits_inputs: bool,
    /// How many of the run's contested objects it knows.
    pub(super) contested: usize,
}

impl Plan {
    pub(super) fn first(Setup { settings, merge, .. }: &Setup) -> Self {
        // These orders are about one path after another, and combined paths have none.
        let is_apart = matches!(settings.options.search, SearchOrder::Random | SearchOrder::Concolic);
        let merge = if is_apart { Merge::Join.min(*merge) } else { *merge };
        let Settings { bounds, splits_text, ref contested, .. } = *settings;
        Self { bounds, merge, splits_text, splits_inputs: false, contested: contested.len() }
    }

    pub(super) fn of(explorer: &Explorer) -> Self {
        let Settings { bounds, splits_text, splits_inputs, ref contested, .. } = explorer.path.settings;
        Self { bounds, merge: explorer.search.merge, splits_text, splits_inputs, contested: contested.len() }
    }

    /// Makes more paths, with easier queries.
    pub(super) fn unconditional(self) -> Self {
        Self { merge: self.merge.min(Merge::Join), splits_text: true, ..self }
    }
}

pub(super) struct Walk<'p> {
    pub(super) explorer: Box<Explorer<'p>>,
    /// The work at which it is given up, unless its lane grants more.
    pub(super) limit: u64,
}

impl Walk<'_> {
    pub(super) fn work(&self) -> u64 {
        self.explorer.path.work()
    }
}

impl<'p> Exploration<'p> {
    pub(super) fn explorer(&self, entry: usize, plan: Plan, change: fn(&mut Options)) -> Explorer<'p> {
        let Plan { bounds, merge, splits_text, splits_inputs, contested } = plan;
        let (runs_threads, contested) = (self.setup.semantics.is_none(), self.contested[..contested].into());
        let settings = Settings {
            bounds,
            splits_text,
            splits_inputs,
            runs_threads,
            contested,
            ..self.setup.settings.with(change)
        };
        let setup = Setup { settings, merge, semantics: self.setup.semantics.clone() };
        Explorer::new(self.code, setup, self.entries[entry], self.z3.clone())
    }

    /// One of which an observer learns only the findings.
    pub(super) fn walk(&self, entry: usize, plan: Plan, change: fn(&mut Options)) -> Walk<'p> {
        let mut explorer = Box::new(self.explorer(entry, plan, change));
        if let Some(observer) = self.showing.observer.as_ref().and_then(|it| it.borrow().aside()) {
            explorer.observe(observer, entry);
        }
        Walk { explorer, limit: u64::MAX }
    }

    pub(super) fn give_order(&self, explorer: &mut Explorer) {
        if !self.is_single_pass {
            explorer.search.strategies.extend(strategy::of_order(&explorer.path));
        }
    }

    /// Whether other walks may run before the main one is over. They would spoil an order that the user has chosen.
    pub(super) fn deepens(&self) -> bool {
        self.setup.settings.options.search == SearchOrder::Deepening
    }

    /// Also gives the work that it took.
    pub(super) fn explore(
        &mut self,
        explorer: &mut Explorer,
        until_steps: u64,
        work: u64,
    ) -> (Progress, u64) {
        let (before, steps) = (explorer.path.work(), explorer.counted_steps());
        std::mem::swap(&mut explorer.search.results.findings, &mut self.findings);
        let progress = explorer.explore(until_steps, before.saturating_add(work));
        std::mem::swap(&mut explorer.search.results.findings, &mut self.findings);
        self.steps = (self.steps + explorer.counted_steps()).saturating_sub(steps);
        (progress, explorer.path.work() - before)
    }

    /// Keeps what holds for the whole run, however far the walk has come.
    pub(super) fn retire(&mut self, Explorer { path, search, .. }: &Explorer) {
        path.ledger.assumptions.iter().for_each(|assumption| self.ledger.assume(assumption.clone()));
        self.ledger.has_threads |= path.ledger.has_threads;
        self.ledger.has_rounds |= path.ledger.has_rounds;
        self.negations.extend_from_slice(&search.results.negations);
        self.ledger.has_inputs |= path.ledger.has_inputs;
        if !self.is_single_pass && path.program.functions[path.entry].name != "main" {
            self.changed_globals.extend(path.changed_globals());
        }
        // A witness that did not replay shows that a walk went wrong, which a later one must not hush up.
        let bugs = search.results.cuts.iter().filter(|cut| cut.message.contains("a bug in Pathfold"));
        self.lasting_cuts.extend(bugs.cloned());
    }
}
