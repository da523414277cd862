//! What the walks of one entry function have shown, and which of them the report describes.

use std::collections::BTreeMap;

use pathfold_smt::Layer;
use pathfold_wire::{Cut, CutReason, Size, Stats};

use super::walk::Plan;
use crate::{Explorer, Proof};

pub(super) struct Outcome {
    /// Of the walk that says the most.
    pub(super) cuts: Vec<Cut>,
    /// The sizes up to which some walk has explored every input. Empty if it needed no bound.
    pub(super) covered: Option<BTreeMap<Size, u64>>,
    /// Of the walk that the counts describe.
    pub(super) plan: Plan,
    pub(super) stats: Stats,
    pub(super) has_combined: bool,
    pub(super) proof: Option<Proof>,
    /// Whether that has left nothing for a search to find.
    pub(super) is_settled: bool,
    /// Of the runs in which no unchecked read fails, if a finding's cause rests on that.
    pub(super) well_formed_proof: Option<Proof>,
    /// Whether the run has ended here, for want of time or steps.
    pub(super) is_stopped: bool,
}

impl Outcome {
    pub(super) fn new(plan: Plan) -> Self {
        let (cuts, covered, stats, has_combined, proof, is_settled, is_stopped) = Default::default();
        Self {
            cuts,
            covered,
            plan,
            stats,
            has_combined,
            proof,
            is_settled,
            well_formed_proof: None,
            is_stopped,
        }
    }

    /// Notes how far a finished walk went, if nothing but bounds held it back.
    pub(super) fn cover(&mut self, Explorer { path, search, .. }: &Explorer) {
        let (cuts, covered) = (&search.results.cuts, &path.ledger.covered);
        if cuts.iter().all(is_at_bound) && cuts.is_empty() == covered.is_empty() {
            self.covered = Some(covered.clone());
        }
    }

    /// The report is to describe this walk.
    pub(super) fn describe(&mut self, explorer: &mut Explorer) {
        (self.plan, self.stats) = (Plan::of(explorer), stats_of(explorer));
        let results = &explorer.search.results;
        self.has_combined = results.has_combined;
        self.cuts.clone_from(&results.cuts);
    }

    pub(super) fn is_complete(&self) -> bool {
        self.covered.as_ref().is_some_and(BTreeMap::is_empty)
    }

    /// Unless the walks have explored everything by themselves.
    pub(super) fn needed_proof(&self) -> Option<&Proof> {
        self.proof.as_ref().filter(|_| !self.is_complete())
    }

    /// A stage beyond the main walk's bounds has come to its end.
    pub(super) fn deepen(&mut self, explorer: &mut Explorer, has_found: bool) {
        let cuts = &explorer.search.results.cuts;
        let is_known = |cut: &Cut| is_at_bound(cut) || self.cuts.iter().any(|it| it.reason == cut.reason);
        if cuts.iter().any(|cut| cut.reason == CutReason::Solver) {
            return;
        } else if has_found || !cuts.iter().any(is_at_bound) {
            self.describe(explorer);
        } else if cuts.iter().all(is_known) {
            self.cuts.clone_from(cuts);
        }
        self.cover(explorer);
    }

    /// Conditional values can make a query too hard, a loop fork, or an argument unfit for a library model.
    pub(super) fn may_gain_without_values(&self) -> bool {
        use CutReason::{Coverage, Extent, InputBound, NoPath};
        self.has_combined
            && self.proof.is_none()
            && self.cuts.iter().any(|cut| !matches!(cut.reason, Coverage | Extent | InputBound | NoPath))
    }
}

pub(super) fn is_at_bound(cut: &Cut) -> bool {
    matches!(cut.reason, CutReason::InputBound | CutReason::LoopBound | CutReason::ScheduleBound)
}

pub(super) fn stats_of(explorer: &Explorer) -> Stats {
    let Explorer { path, search, .. } = explorer;
    let (mut stats, own) = (Stats::default(), path.solver.stats());
    (stats.paths, stats.merged, stats.steps) =
        (search.results.paths, search.results.merged, explorer.counted_steps());
    (stats.queries, stats.z3_queries) = (own.queries, own.z3_queries);
    stats.layers.extend(Layer::ALL.iter().map(|layer| layer.name().to_owned()).zip(own.by_layer));
    stats
}
