//! From searches to a verdict.

use std::rc::Rc;
use std::sync::Arc;

use pathfold_exec::Code;
use pathfold_explore::{Exploration, Progress};
use pathfold_flow::{Facts, owned_structure};
use pathfold_ir::FunctionId;
use pathfold_smt::SharedZ3;
use pathfold_wire::{
    Calls, Convention, CutReason, Finding, Judgement, Kind, Options, Remark, Report, TriageOptions, Triaged,
};

use crate::backward::{Obstacle, Outcome, Refutation};
use crate::runs::{Run, Runs};
use crate::schedule::{Chain, Ending, Schedule};
use crate::search::{Plan, Route, Target, Trace, Zeal};
use crate::{Case, Fault, entries};

const MOST_CONFLICTS: usize = 8;

pub struct Investigation<'p> {
    code: &'p Code,
    facts: &'p Arc<Facts>,
    runs: &'p Runs,
    /// Whether the backward search is still to be made.
    may_go_backwards: bool,
    /// Why the backward search has not refuted the report.
    obstacle: Option<Obstacle>,
    options: Options,
    settings: TriageOptions,
    z3: SharedZ3,
    target: Option<Target>,
    reservation: Option<&'static str>,
    may_be_unchecked: bool,

    schedule: Schedule,
    /// The entries from which `check` is still to be asked, once the searches are over, and the budget of each.
    unchecked: (Vec<FunctionId>, u64),
    /// Whether a run from a public function on a trace is still to be tried.
    may_run_publicly: bool,
    traces: Vec<(Chain, Route, Trace)>,
    /// Why a chain is not clear.
    obstacles: Vec<(Chain, String)>,
    running: Option<Running<'p>>,

    /// The search that best shows the verdict.
    shown: Option<Route>,
    /// The search that has given the trace of a confirmed report.
    confirming: Option<Route>,
    result: Triaged,
    is_done: bool,
}

enum Running<'p> {
    Search(Route, Rc<Plan>, Exploration<'p>),
    Check(Run<'p>),
    Backwards(Box<Refutation<'p>>),
}

/// What a refutation takes for granted.
pub fn assumptions(facts: &Facts) -> Vec<String> {
    let always = [
        "a call through a pointer passes as many arguments as the function takes",
        "the program does not survive a null dereference, a division by zero, a signed overflow or a failed assertion elsewhere",
        "no other access leaves its object or array, and memory and arguments are used with the types that they were given",
        "no uninitialised value is copied elsewhere, and a descriptor is closed only by code that is given it",
        "no pointer is computed from null elsewhere, put together from parts, or passed through text or a file",
        "no two names, literals or blocks have one address, each variable exists, and no counter of 64 bits passes 2^63",
        "code without a body calls only functions whose address it can get, and no stream uses the program's memory",
        "the order in which operands are evaluated does not matter",
        "no other thread or signal handler runs meanwhile",
    ];
    let callers = if facts.is_library {
        "callers outside the program pass no freed block, and no list or tree with a cycle or a shared node"
    } else {
        "the program runs from its entry"
    };
    let allocation = (!facts.malloc_may_fail).then(|| Convention::AllocationsSucceed.clause());
    always.into_iter().chain([callers]).chain(allocation).map(str::to_owned).collect()
}

/// Whether a run has covered all, with nothing taken for granted but what [`assumptions`] lists. Any fault but a leak
/// ends its path, which a real run may survive.
fn is_exhaustive(report: &Report) -> bool {
    // Each convention, and each kind that is not checked, is among the assumptions too.
    report.complete
        && report.assumptions.len() == report.conventions.len() + report.unchecked.len()
        && report.conventions.iter().all(|&it| it == Convention::AllocationsSucceed)
        && report
            .findings
            .iter()
            .map(|it| &it.kind)
            .chain(&report.unchecked)
            .all(|&it| it == Kind::MemoryLeak)
}

impl<'p> Investigation<'p> {
    pub fn new(
        code: &'p Code,
        facts: &'p Arc<Facts>,
        runs: &'p Runs,
        case: &Case,
        options: &Options,
        settings: &TriageOptions,
        z3: SharedZ3,
    ) -> Self {
        let result = case.unsearched("");
        let target = case.target.clone().ok().filter(|_| case.ruling.is_none());
        let checked = target.as_ref().filter(|it| settings.confirm && it.fault.is_checked());
        let mut roots =
            checked.map_or(Vec::new(), |_| code.entries(options.entry.as_deref()).unwrap_or_default());
        // A steered search leaves a path when that has passed the sink, and a run finds a leak only at its end.
        let steered = checked.filter(|it| !it.fault.is_leak());
        let mut schedule = Schedule::new(
            settings.budget,
            steered.map_or(Vec::new(), |it| entries::steered(facts, it, &roots)),
        );
        let budget = schedule.budget_of_run(roots.len());
        roots.retain(|&root| checked.is_some_and(|it| entries::leads_to(facts, root, it)));
        if let Some(target) = target.as_ref().filter(|target| target.fault.is_traced_lazily()) {
            schedule.search_lazily(target, &case.chain);
        }
        let (traces, obstacles, running, shown, confirming) = Default::default();
        Self {
            code,
            runs,
            may_go_backwards: settings.calls != Calls::Summarize,
            obstacle: None,
            options: options.clone(),
            settings: settings.clone(),
            z3,
            reservation: case.reservation,
            may_be_unchecked: case.may_be_unchecked,
            schedule,
            unchecked: (roots, budget),
            may_run_publicly: steered.is_some() && !facts.is_library,
            is_done: target.is_none(),
            facts,
            target,
            traces,
            obstacles,
            running,
            shown,
            confirming,
            result,
        }
    }

    /// Goes on for about this much work. The verdict does not depend on how the work is sliced.
    pub fn advance(&mut self, work: u64) -> Progress {
        let progress = match &mut self.running {
            None if self.is_done => return Progress::Done,
            None => {
                self.running = self.next();
                return Progress::Running;
            }
            Some(Running::Search(.., search)) => search.advance(work),
            Some(Running::Check(run)) => run.advance(work, self.runs),
            Some(Running::Backwards(search)) => {
                let Some(outcome) = search.advance(work) else { return Progress::Running };
                self.result.stats.steps += search.work();
                self.digest_backwards(outcome);
                Progress::Done
            }
        };
        if progress != Progress::Done {
            return progress;
        }
        if let Some(Running::Search(route, plan, search)) = self.running.take() {
            self.digest(route, &plan, &search);
        }
        Progress::Running
    }

    /// Nothing once there is a verdict.
    fn next(&mut self) -> Option<Running<'p>> {
        if let Some(budget) = self.schedule.budget_backwards().filter(|_| self.may_go_backwards) {
            self.may_go_backwards = false;
            if let Some(search) = Refutation::new(self.facts, &self.runs.index, self.target.as_ref()?, budget)
            {
                return Some(Running::Backwards(search.into()));
            }
        }
        if let Some(route) = self.schedule.next() {
            return self.search(route);
        }
        // Also after a proof: a run is the last word on what the proof takes for granted.
        while let Some(&entry) = self.unchecked.0.last().filter(|_| !self.is_done) {
            let Some(report) = self.runs.of(entry) else {
                let run = Run::new(self.code, &self.options, entry, self.unchecked.1, self.z3.clone());
                return Some(Running::Check(run));
            };
            self.unchecked.0.pop();
            if let Some(replay) = self.digest_check(entry, &report) {
                return self.search(replay);
            }
        }
        if std::mem::take(&mut self.may_run_publicly)
            && let Some(entry) = self.best_trace().and_then(|it| entries::public(self.facts, &it.0))
            && !self.is_done
        {
            return self.search(Route::Exact(entry, None));
        }
        if !self.is_done {
            self.conclude();
        }
        None
    }

    /// Ends it with what is known so far.
    pub fn stop(&mut self, reason: &str) {
        let is_unfinished = matches!(self.running.take(), Some(Running::Backwards(_)));
        if !self.is_done {
            let is_borne_out =
                self.obstacle.as_ref().map(|it| it.is_borne_out).or(is_unfinished.then_some(false));
            self.obstacle =
                is_borne_out.map(|is_borne_out| Obstacle { reason: reason.to_owned(), is_borne_out });
            reason.clone_into(&mut self.result.reason);
            self.obstacles.clear();
            self.conclude();
        }
    }

    pub fn result(&self) -> &Triaged {
        &self.result
    }

    /// A plan that repeats the search which best shows the verdict.
    pub fn shown(&self) -> Option<Rc<Plan>> {
        self.plan(self.shown.clone()?)
    }

    /// The same for the search that a confirmed report's trace comes from.
    pub fn confirming(&self) -> Option<Rc<Plan>> {
        self.plan(self.confirming.clone()?)
    }

    fn plan(&self, route: Route) -> Option<Rc<Plan>> {
        let budget = self.schedule.budget(&route);
        Some(Plan::new(self.facts.clone(), self.target.clone()?, route, &self.settings, budget))
    }

    fn search(&self, route: Route) -> Option<Running<'p>> {
        let plan = self.plan(route.clone())?;
        Some(Running::Search(route, plan.clone(), plan.search(self.code, &self.options, self.z3.clone())))
    }

    fn digest(&mut self, route: Route, plan: &Plan, search: &Exploration) {
        let (evidence, report, stats) = (plan.evidence(), search.report(), &mut self.result.stats);
        (stats.paths, stats.merged) = (stats.paths + report.stats.paths, stats.merged + report.stats.merged);
        (stats.steps, stats.queries) =
            (stats.steps + report.stats.steps, stats.queries + report.stats.queries);
        stats.z3_queries += report.stats.z3_queries;
        let names = evidence.skipped.iter().map(|&it| self.facts.program.functions[it].name.clone());
        self.result.skipped.extend(names);
        self.result.skipped.sort();
        self.result.skipped.dedup();
        self.shown.get_or_insert_with(|| route.clone());
        let is_whole = report.complete && report.findings.is_empty();
        let zeal = if let Route::Lazy { zeal, .. } = route { zeal } else { Zeal::Trace };
        let ending = match (&evidence.trace, &evidence.doubt) {
            (Some(_), _) => Ending::Trace,
            (None, Some(_)) => Ending::Doubt { has_no_trace: is_whole && zeal == Zeal::Trace },
            _ if is_whole => Ending::Clear,
            _ => Ending::Cut,
        };
        let chain = self.schedule.finish(self.facts, &route, ending, search.work());
        if ending == Ending::Clear && zeal != Zeal::Bold {
            let is_new: Vec<_> =
                evidence.conflicts.into_iter().filter(|it| !self.result.conflicts.contains(it)).collect();
            self.result.conflicts.extend(is_new);
            self.result.conflicts.truncate(MOST_CONFLICTS);
        }
        let cut = report.cuts.first().map(|cut| match cut.reason {
            CutReason::MaxSteps => cut.message.clone(),
            _ => format!("{}, at {}", cut.message, cut.place),
        });
        match (&route, evidence.trace) {
            (Route::Exact(entry, _), Some(trace)) => {
                self.confirm(*entry, trace.finding, trace.steps);
                self.shown = Some(self.traces.first().map_or(route.clone(), |it| it.1.clone()));
                self.confirming = Some(route);
            }
            // It leaves out some checks of bounds.
            (&Route::Exact(entry, None), None) if self.fault() != Some(Fault::Bounds) => {
                self.refute_by_run(entry, &report);
                self.result.reason =
                    cut.filter(|_| self.result.reason.is_empty()).unwrap_or(self.result.reason.clone());
            }
            (_, Some(trace)) => self.traces.push((chain, route, trace)),
            (Route::Lazy { .. }, _) if zeal != Zeal::Bold => {
                self.obstacles.extend(evidence.doubt.or(cut).map(|it| (chain, it)))
            }
            _ => {}
        }
    }

    fn digest_backwards(&mut self, outcome: Outcome) {
        match outcome {
            Outcome::Refuted(conflicts) => {
                self.result.conflicts = conflicts;
                self.schedule.clear();
            }
            Outcome::Open(obstacle) => {
                self.schedule.finish_backwards(obstacle.is_borne_out);
                self.obstacle = Some(obstacle);
            }
        }
    }

    fn fault(&self) -> Option<Fault> {
        self.target.as_ref().map(|it| it.fault)
    }

    /// Gives the run that tells the trace of a finding.
    fn digest_check(&mut self, entry: FunctionId, report: &Report) -> Option<Route> {
        let target = self.target.as_ref()?;
        // The block may be lost further on, which is another report.
        let is_elsewhere = target.fault.is_leak() && self.schedule.is_clear() && self.reservation.is_none();
        let Some(finding) =
            report.findings.iter().find(|it| !is_elsewhere && target.is_shown_by(self.facts, it))
        else {
            if !self.schedule.is_clear() {
                self.refute_by_run(entry, report);
            }
            return None;
        };
        let last = Remark::new(finding.place.clone(), &finding.message);
        let steps = finding.callers.iter().rev().cloned().chain([last]).collect();
        self.confirm(entry, finding.clone(), steps);
        Some(Route::Exact(entry, Some(Box::new(finding.witness.clone()))))
    }

    fn confirm(&mut self, entry: FunctionId, finding: Finding, steps: Vec<Remark>) {
        self.result.witness.get_or_insert(finding.witness);
        self.result.trace = steps;
        let reason = format!("the input replays from {}", self.facts.program.functions[entry].name);
        self.decide(Judgement::Confirmed, reason);
    }

    fn refute_by_run(&mut self, entry: FunctionId, report: &Report) {
        let target = self.target.as_ref().filter(|it| it.fault.is_traced_lazily() && !it.fault.is_leak());
        if is_exhaustive(report)
            && self.reservation.is_none()
            && !self.may_be_unchecked
            && target.is_some_and(|it| entries::is_only_way(self.facts, entry, it))
        {
            self.shown = Some(Route::Exact(entry, None));
            let reason = format!("no run of {} has the fault", self.facts.program.functions[entry].name);
            self.decide(Judgement::Refuted, reason);
        }
    }

    /// Of those that no caller rules out, the one that has passed the tests of the most.
    fn best_trace(&self) -> Option<&(Chain, Route, Trace)> {
        let holds = |it: &&(Chain, Route, Trace)| self.schedule.holds(&it.0);
        self.traces.iter().rev().filter(holds).max_by_key(|it| it.0.len())
    }

    fn conclude(&mut self) {
        let is_borne_out =
            |trace: &Trace| trace.is_failure || self.obstacle.as_ref().is_none_or(|it| it.is_borne_out);
        if let Some((chain, route, trace)) = self.best_trace().filter(|it| is_borne_out(&it.2)).cloned() {
            self.shown = Some(route);
            let name = &self.facts.program.functions[chain[0]].name;
            let reason = match self.fault().is_some_and(Fault::is_checked) {
                true => format!("there is a trace from {name}, but no run from an entry shows it"),
                false => format!("there is a trace from {name}; a run does not check for this fault"),
            };
            (self.result.trace, self.result.approximations) = (trace.steps, trace.approximations);
            return self.decide(Judgement::Likely, reason);
        }
        if self.schedule.is_clear() {
            let proof = "no path has the fault, whatever the unknown parts do";
            let verdict = if self.reservation.is_some() { Judgement::Undecided } else { Judgement::Refuted };
            return self.decide(verdict, self.reservation.unwrap_or(proof).to_owned());
        }
        if let Some(name) = (!self.obstacles.is_empty()).then(|| self.owned_structure()).flatten() {
            let reason = format!(
                "each `{name}` has one owner, a variable or a link, and is used only while it is owned"
            );
            self.result.conflicts.clear();
            return self.decide(Judgement::Refuted, reason);
        }
        let obstacle_of = |chain: &Chain| self.obstacles.iter().rfind(|it| it.0 == *chain);
        let obstacle = self.schedule.standing().find_map(obstacle_of).or(self.obstacles.last());
        let forwards = obstacle.map(|it| &it.1).or(Some(&self.result.reason).filter(|it| !it.is_empty()));
        let is_telling = self.best_trace().is_none() && forwards.is_some_and(|it| !it.contains("(--budget)"));
        let reason = match self.obstacle.as_ref().filter(|_| !is_telling).map(|it| &it.reason).or(forwards) {
            Some(why) if self.schedule.has_cleared_report() => {
                format!("the reported calls have no fault, but in others {why}")
            }
            Some(why) => why.clone(),
            None if self.fault().is_some_and(Fault::is_traced_lazily) => {
                "the budget ends before every caller is searched (--budget)".to_owned()
            }
            None => "no run from an entry shows the fault".to_owned(),
        };
        self.decide(Judgement::Undecided, reason);
    }

    fn owned_structure(&self) -> Option<&str> {
        let target =
            self.target.as_ref().filter(|it| it.fault.minds_frees() && self.reservation.is_none())?;
        let uses = |&sink| target.operands_at(self.facts, sink).into_iter().map(move |it| (sink, it));
        owned_structure(self.facts, &Vec::from_iter(target.sinks.iter().flat_map(uses)))
    }

    fn decide(&mut self, verdict: Judgement, reason: String) {
        if verdict != Judgement::Refuted {
            self.result.conflicts.clear();
        }
        (self.result.verdict, self.result.reason, self.is_done) = (verdict, reason, true);
    }
}
