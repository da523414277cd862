//! What a run has shown so far.

use std::collections::{BTreeMap, BTreeSet};

use pathfold_exec::{Assumption, Ledger};
use pathfold_ir::{Callee, ClauseKind, Op, Span};
use pathfold_wire::{
    Convention, Cut, CutReason, Invariant, Kind, Place, Proved, Report, Size, Stats, Verdict, Witness, items,
};

use super::outcome::{Outcome, is_at_bound, stats_of};
use crate::results::Results;
use crate::{Exploration, Explorer, Proof};

const NO_INPUTS: &str = "Nothing in this program is an input, so it has one path. To make one, read stdin, \
    write `int x = __VERIFIER_nondet_int();`, or name a function with --entry to make its parameters inputs.";

const MOST_PRECONDITIONS: usize = 1000;
const SEQUENCES: &str =
    "The functions share globals, so they are explored in a loop that calls any of them in turn.";

impl<'p> Exploration<'p> {
    /// Those of the entries that are over, and then that of the current one.
    pub(super) fn outcomes_so_far(&self) -> impl Iterator<Item = &Outcome> {
        self.outcomes.iter().chain(self.current.iter().map(|it| &it.outcome))
    }

    pub(super) fn main(&self) -> Option<&Explorer<'p>> {
        self.current.as_ref()?.main()
    }

    /// Those of the trees that the report describes, which is one walk of each entry.
    pub fn stats(&self) -> Stats {
        let (mut sum, live) = (Stats::default(), self.main().map(stats_of));
        for stats in self.outcomes_so_far().map(|it| &it.stats).chain(&live) {
            (sum.paths, sum.merged, sum.steps) =
                (sum.paths + stats.paths, sum.merged + stats.merged, sum.steps + stats.steps);
            (sum.queries, sum.z3_queries) = (sum.queries + stats.queries, sum.z3_queries + stats.z3_queries);
            stats
                .layers
                .iter()
                .for_each(|(name, count)| *sum.layers.entry(name.clone()).or_default() += count);
        }
        sum
    }

    pub fn report(&self) -> Report {
        let (mut whole, mut ledger, later_calls) =
            (Results::default(), Ledger::default(), self.later_calls());
        let live = self.main().map(Explorer::results);
        let own: Vec<_> = self.outcomes_so_far().map(|it| self.cuts_of(it)).collect();
        let is_proved = self.current.as_ref().is_some_and(|it| it.outcome.proof.is_some());
        let cuts = own.iter().chain(live.filter(|_| !is_proved).map(|it| &it.cuts));
        cuts.chain([&later_calls, &self.lasting_cuts]).flatten().for_each(|cut| whole.add_cut(cut));
        let mut report = Report::default();
        report.complete = self.current.is_none() && whole.cuts.is_empty();
        report.verdict = match (self.findings(), report.complete) {
            ([], true) => Verdict::Safe,
            ([], false) => Verdict::Unknown,
            _ => Verdict::Faulty,
        };
        let proofs = || self.outcomes_so_far().filter_map(Outcome::needed_proof);
        report.invariants = common_invariants(proofs().flat_map(|it| &it.invariants));
        report.invariants.retain(|it| !self.is_reached_without_proof(&it.place));
        let is_covered = |(it, cuts): (&Outcome, &Vec<Cut>)| {
            it.needed_proof().map_or(cuts.is_empty(), |proof| proof.cuts.is_empty())
        };
        if self.outcomes.iter().zip(&own).filter(|&it| is_covered(it)).count() == self.entries.len()
            && later_calls.is_empty()
            && self.lasting_cuts.is_empty()
        {
            let unproved: Vec<_> = proofs().flat_map(|it| it.all_cuts(self.code, &self.findings)).collect();
            report.proved = self.proved_assertions(&unproved);
        }
        let all = BTreeMap::new();
        let covered = || {
            (self.outcomes_so_far().zip(&own)).filter_map(|(it, cuts)| {
                if it.is_settled && cuts.is_empty() { Some(&all) } else { it.covered.as_ref() }
            })
        };
        if covered().count() == self.entries.len() && self.lasting_cuts.is_empty() {
            covered().flatten().for_each(|(&size, &most)| ledger.cover(size, most));
            ledger.covered.extend((!later_calls.is_empty()).then_some((Size::Calls, 1)));
        }
        let ranked = items(self.findings())
            .into_iter()
            .flat_map(|it| it.findings)
            .map(|it| self.findings()[it].clone());
        (report.well_formed, report.preconditions) =
            (self.well_formed(report.complete), self.preconditions());
        (report.findings, report.cuts) = (ranked.collect(), whole.cuts);
        let assumptions = self
            .ledger
            .assumptions
            .iter()
            .chain(self.main().into_iter().flat_map(|it| &it.path.ledger.assumptions));
        let has_sequences = self.sequence.is_some_and(|it| self.entries.contains(&it));
        let is_lifted = |it: &&Assumption| matches!(it, Assumption::FirstCall(name) if has_sequences && name != Witness::SEQUENCE && name != "main");
        assumptions.filter(|it| !is_lifted(it)).for_each(|assumption| ledger.assume(assumption.clone()));
        report.assumptions = ledger.assumptions.iter().map(ToString::to_string).collect();
        report.assumptions.extend(report.preconditions.iter().map(|it| format!("`{it}`")));
        let is_assumed = |&convention: &Convention| ledger.assumptions.contains(&convention.into());
        report.conventions = Convention::ALL.iter().copied().filter(is_assumed).collect();
        let no_check = &self.setup.settings.options.no_check;
        report.unchecked = Kind::ALL.iter().copied().filter(|kind| no_check.contains(kind)).collect();
        report
            .assumptions
            .extend(report.unchecked.iter().map(|kind| format!("{kind} is not checked (--no-check)")));
        report.notes.extend((!self.ledger.has_inputs && report.complete).then(|| NO_INPUTS.to_owned()));
        report.notes.extend(has_sequences.then(|| SEQUENCES.to_owned()));
        if report.verdict != Verdict::Faulty {
            self.add_texts(&mut report.preconditions, self.assumed_in_text());
        }
        report.negations.clone_from(&self.negations);
        (report.covered, report.stats) = (ledger.covered, self.stats());
        report
    }

    /// Whether every entry is explored or proved, with this check holding. It may be so before the run is done.
    pub fn has_ruled_out(&self, kind: Kind, place: &Place) -> bool {
        let is_it = |own, at: &Place| {
            own == kind && (&at.file, at.line, at.column) == (&place.file, place.line, place.column)
        };
        let is_closed = |proof: &Proof| {
            proof.cuts.is_empty() && !proof.open.iter().any(|it| is_it(it.kind, &self.code.place(it.at)))
        };
        let holds = |it: &&Outcome| {
            (it.is_complete() && it.cuts.is_empty()) || it.proof.as_ref().is_some_and(is_closed)
        };
        self.outcomes_so_far().filter(holds).count() == self.entries.len()
            && (self.current.is_none() || self.entries().len() == self.entries.len())
            && self.later_calls().is_empty()
            && !self.findings().iter().any(|it| is_it(it.kind, &it.place))
    }

    /// An invariant of a loop says nothing of the runs of an entry function that has no proof.
    fn is_reached_without_proof(&self, head: &Place) -> bool {
        let has_proof =
            |index| self.outcomes_so_far().nth(index).is_some_and(|it| it.needed_proof().is_some());
        let entries = self.entries.iter().enumerate().filter(|it| !has_proof(it.0));
        let functions: BTreeSet<_> = entries.flat_map(|it| self.code.calls().callees_first(*it.1)).collect();
        let bodies = functions.into_iter().filter_map(|it| self.code.program.functions[it].body.as_ref());
        bodies.flat_map(|it| it.nodes.values()).any(|node| self.code.place(node.span) == *head)
    }

    /// A proof takes the place of the bounds. What else has kept the search from deciding its open checks is still said.
    fn cuts_of(&self, outcome: &Outcome) -> Vec<Cut> {
        let says_more =
            |proof: &&Proof| proof.has_summaries || proof.undecided(&self.findings).next().is_none();
        let Some(proof) = outcome.needed_proof().filter(says_more) else { return outcome.cuts.clone() };
        let mut cuts = proof.all_cuts(self.code, &self.findings);
        let is_needed = |cut: &&Cut| match cut.reason {
            CutReason::Timeout | CutReason::MaxSteps | CutReason::Stopped => true,
            _ => !outcome.is_settled && !is_at_bound(cut),
        };
        cuts.extend(outcome.cuts.iter().filter(is_needed).cloned());
        cuts
    }

    /// Those that the entry functions can reach, and that are neither findings nor among these cuts.
    fn proved_assertions(&self, unproved: &[Cut]) -> Vec<Proved> {
        let functions = self.entries.iter().flat_map(|&it| self.code.calls().callees_first(it));
        let sites: BTreeSet<_> = functions.flat_map(|it| self.code.program.assertions_in(it)).collect();
        let is_checked = !self.setup.settings.options.no_check.contains(&Kind::Assertion);
        let standing =
            sites.into_iter().filter(|&at| is_checked && self.findings.number(Kind::Assertion, at).is_none());
        let is_open = |place: &Place| {
            unproved.iter().any(|cut| cut.kind == Some(Kind::Assertion) && cut.place == *place)
        };
        standing
            .map(|at| self.code.place(at))
            .filter(|it| !is_open(it))
            .map(|it| Proved::new(Kind::Assertion, it))
            .collect()
    }

    /// What the options and the entry functions' contracts say of the input, each once.
    fn preconditions(&self) -> Vec<String> {
        let mut all = Vec::new();
        self.setup.settings.options.assume.iter().for_each(|text| add_text(&mut all, text));
        let bodies =
            self.entries.iter().filter_map(|&entry| self.code.program.functions[entry].body.as_ref());
        let required = bodies.flat_map(|body| &body.clauses).filter(|it| it.kind == ClauseKind::Requires);
        self.add_texts(&mut all, required.map(|it| it.span));
        all
    }

    /// The conditions that the program's calls of `assume` and its kin state.
    fn assumed_in_text(&self) -> impl Iterator<Item = Span> {
        let program = &self.code.program;
        let functions: BTreeSet<_> =
            self.entries.iter().flat_map(|&it| self.code.calls().callees_first(it)).collect();
        let bodies = functions.into_iter().filter_map(|it| program.functions[it].body.as_ref());
        let condition = |op: &Op| {
            let Op::Call(call) = op else { return None };
            let Callee::Direct(callee) = call.callee else { return None };
            let callee = &program.functions[callee];
            let assumes = callee.body.is_none()
                && (callee.name.ends_with("assume") || callee.name == "__pathfold_assumes");
            call.arguments.first().map(|it| it.span).filter(|&span| assumes && !program.is_built_in(span))
        };
        bodies
            .flat_map(|body| body.nodes.values())
            .flat_map(|node| &node.instrs)
            .filter_map(move |it| condition(&it.op))
    }

    fn add_texts(&self, all: &mut Vec<String>, spans: impl Iterator<Item = Span>) {
        spans.take(MOST_PRECONDITIONS).for_each(|span| add_text(all, self.code.program.sources.text(span)));
    }
}

fn add_text(all: &mut Vec<String>, text: &str) {
    let text = Vec::from_iter(text.split_whitespace().filter(|word| !matches!(*word, "@" | "//@"))).join(" ");
    all.extend((!text.is_empty() && !all.contains(&text)).then_some(text));
}

/// A loop that several entry functions reach keeps what each of them has proved, as alternatives.
fn common_invariants<'a>(all: impl Iterator<Item = &'a Invariant>) -> Vec<Invariant> {
    let mut common: Vec<Invariant> = Vec::new();
    for invariant in all {
        match common.iter_mut().find(|it| it.place == invariant.place) {
            Some(known) if known.invariant == invariant.invariant => {}
            Some(known) => known.invariant = format!("({}) || ({})", known.invariant, invariant.invariant),
            None => common.push(invariant.clone()),
        }
    }
    common
}
