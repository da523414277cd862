//! What a run has shown so far.

use pathfold_exec::{Ledger, Path};
use pathfold_flow::read_globals;
use pathfold_smt::Layer;
use pathfold_wire::{Convention, Cut, CutReason, Kind, Report, Size, Stats, Verdict};

use super::depth::Remainder;
use crate::results::Results;
use crate::{Exploration, Explorer};

const NO_INPUTS: &str = "Nothing in this program is an input, so it has one path. To make one, read stdin, \
    write `int x = __VERIFIER_nondet_int();`, or name a function with --entry to make its parameters inputs.";

impl Exploration<'_> {
    /// Those of the trees that the report describes. Sweeps, probes and earlier tries are left out.
    pub fn stats(&self) -> Stats {
        let mut stats = self.queries.clone();
        let Explorer { path, search, .. } = &self.explorer;
        add_queries(&mut stats, path);
        (stats.paths, stats.merged) = (search.results.paths, search.results.merged);
        stats.steps = path.ledger.steps - self.other_steps;
        stats
    }

    pub fn report(&self) -> Report {
        let (mut whole, mut bounds) = (Results::default(), Ledger::default());
        let (ledger, results, calls) =
            (&self.explorer.path.ledger, self.explorer.results(), self.later_calls());
        let remainders = self.depths.iter().map(|depth| &depth.remainder).chain([&calls]);
        for (cuts, covered) in
            remainders.map(|it| (&it.cuts, &it.covered)).chain([(&results.cuts, &ledger.covered)])
        {
            cuts.iter().for_each(|cut| whole.add_cut(cut));
            covered.iter().for_each(|(&size, &most)| bounds.cover(size, most));
        }
        self.lasting_cuts.iter().for_each(|cut| whole.add_cut(cut));
        let mut report = Report::default();
        report.complete = self.is_done && whole.cuts.is_empty();
        report.verdict = match (self.findings(), report.complete) {
            ([], true) => Verdict::Safe,
            ([], false) => Verdict::Unknown,
            _ => Verdict::Faulty,
        };
        if self.is_done
            && !report.complete
            && whole.cuts.iter().all(|cut| cut.reason == CutReason::InputBound)
        {
            report.covered = bounds.covered;
        }
        (report.findings, report.cuts, report.tests) =
            (self.findings().to_vec(), whole.cuts, results.tests.clone());
        report.assumptions = ledger.assumptions.iter().map(ToString::to_string).collect();
        let is_assumed = |&convention: &Convention| ledger.assumptions.contains(&convention.into());
        report.conventions = Convention::ALL.iter().copied().filter(is_assumed).collect();
        report.unchecked =
            Kind::ALL.iter().copied().filter(|&kind| !self.explorer.path.checks(kind)).collect();
        report
            .assumptions
            .extend(report.unchecked.iter().map(|kind| format!("{kind} is not checked (--no-check)")));
        report.notes.extend((!ledger.has_inputs && report.complete).then(|| NO_INPUTS.to_owned()));
        report.stats = self.stats();
        report
    }

    /// A function other than `main` may be called again, and then finds the globals as the last call left them.
    fn later_calls(&self) -> Remainder {
        let (program, mut remainder) = (&self.code.program, Remainder::default());
        if self.changed_globals.is_empty() || program.functions[self.entries[0]].name == "main" {
            return remainder;
        }
        let functions: Vec<_> =
            self.entries.iter().flat_map(|&it| self.code.calls().callees_first(it)).collect();
        let read = read_globals(program, &functions);
        let carried =
            self.changed_globals.iter().filter(|it| read.contains(it)).map(|&it| &program.globals[it]);
        for global in carried.filter(|global| !program.is_built_in(global.span)) {
            let name = global.name.as_deref().unwrap_or("this object");
            let message =
                format!("a call changes {name} and a later one may read it, but the run covers a first call");
            remainder.cuts.push(Cut::new(CutReason::InputBound, self.code.place(global.span), message));
            remainder.covered.insert(Size::Calls, 1);
        }
        remainder
    }
}

pub(super) fn add_queries(stats: &mut Stats, path: &Path) {
    let own = path.solver.stats();
    stats.queries += own.queries;
    stats.z3_queries += own.z3_queries;
    for (layer, count) in Layer::ALL.iter().zip(own.by_layer) {
        *stats.layers.entry(layer.name().to_owned()).or_default() += count;
    }
}
