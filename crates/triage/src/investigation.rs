//! From searches to a verdict.
//!
//! Every run that faults at the sink has a stack of calls there. A lazy search along a chain of calls covers
//! all stacks that end in that chain, so the report is refuted if the sink's function alone is clear. Where a
//! chain is not clear, each caller of its first function makes a longer one, which knows more.

use std::rc::Rc;
use std::sync::Arc;

use pathfold_engine::{Code, Exploration, Plan, Progress, Route, Target, Trace};
use pathfold_flow::Facts;
use pathfold_ir::FunctionId;
use pathfold_smt::SharedZ3;
use pathfold_wire::{Judgement, Options, Report, TriageOptions, Triaged};

use crate::Case;

type Chain = Vec<FunctionId>;

/// The budget is shared out in thirds: one for the exact search, and at most one for each lazy one.
const SHARES: u64 = 3;
/// What it costs to set up a search.
const START_WORK: u64 = 10_000;
const LONGEST_CHAIN: usize = 8;
const MOST_CONFLICTS: usize = 8;
const ALLOCATION_SUCCEEDS: &str = "allocation never fails";

pub struct Investigation<'p> {
    code: &'p Code,
    facts: Arc<Facts>,
    options: Options,
    settings: TriageOptions,
    z3: SharedZ3,
    target: Option<Target>,
    reservation: Option<&'static str>,

    /// The chains to search, the next one last.
    open: Vec<Chain>,
    searched: Vec<Chain>,
    /// Those that are not clear, and can't be made longer.
    unsettled: Vec<Chain>,
    traces: Vec<(Chain, Trace)>,
    /// The entries to search exactly from.
    entries: Vec<FunctionId>,
    running: Option<(Route, Rc<Plan>, Exploration<'p>)>,
    lazy_work: u64,
    exact_work: u64,

    /// The search that best shows the verdict.
    shown: Option<Route>,
    result: Triaged,
    is_done: bool,
}

/// What a refutation takes for granted.
pub fn assumptions(facts: &Facts) -> Vec<String> {
    let always = [
        "the program does not survive a null dereference or a failed assertion elsewhere",
        "no access leaves its object or array, and memory is used with the types that it was written with",
        "no other thread or signal handler runs meanwhile",
    ];
    let callers = if facts.is_library {
        "callers outside the program pass no freed block"
    } else {
        "the program runs from its entry"
    };
    let allocation = (!facts.malloc_may_fail).then_some(ALLOCATION_SUCCEEDS);
    always.into_iter().chain([callers]).chain(allocation).map(str::to_owned).collect()
}

impl<'p> Investigation<'p> {
    pub fn new(
        code: &'p Code,
        facts: Arc<Facts>,
        case: &Case,
        options: &Options,
        settings: &TriageOptions,
        z3: SharedZ3,
    ) -> Self {
        let mut result = Triaged::default();
        result.alarm = case.alarm.clone();
        result.reason = case.target.as_ref().err().cloned().unwrap_or_default();
        let target = case.target.clone().ok();
        let functions = || target.iter().flat_map(|target| &target.sinks).map(|sink| sink.function);
        let mut open = Vec::new();
        if target.as_ref().is_some_and(|target| Target::is_traced_lazily(target.kind)) {
            open.extend(functions().map(|function| vec![function]).chain([case.chain.clone()]));
        }
        let mut entries = code.entries(options.entry.as_deref()).unwrap_or_default();
        entries.retain(|&entry| {
            settings.confirm && functions().any(|it| it == entry || facts.reaches(entry, it))
        });
        let (searched, unsettled, traces, running, shown) = Default::default();
        let (options, settings, reservation) = (options.clone(), settings.clone(), case.reservation);
        let is_done = target.is_none();
        Self {
            code,
            facts,
            options,
            settings,
            z3,
            target,
            reservation,
            open,
            searched,
            unsettled,
            traces,
            entries,
            running,
            lazy_work: 0,
            exact_work: 0,
            shown,
            result,
            is_done,
        }
    }

    /// Goes on for about this much work. The verdict does not depend on how the work is sliced.
    pub fn advance(&mut self, work: u64) -> Progress {
        if self.running.is_none() && !self.is_done {
            match self.next_route() {
                Some(route) => self.running = self.search(route),
                None => self.conclude(),
            }
        }
        let Some((route, plan, mut search)) = self.running.take() else { return Progress::Done };
        match search.advance(work) {
            Progress::Done => self.digest(route, &plan, &search),
            progress => {
                self.running = Some((route, plan, search));
                return progress;
            }
        }
        Progress::Running
    }

    /// Ends it with what is known so far.
    pub fn stop(&mut self, reason: &str) {
        if let Some((Route::Lazy(chain), ..)) = self.running.take() {
            self.unsettled.push(chain);
        }
        if !self.is_done {
            reason.clone_into(&mut self.result.reason);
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

    fn plan(&self, route: Route) -> Option<Rc<Plan>> {
        Some(Plan::new(
            self.facts.clone(),
            self.target.clone()?,
            route,
            &self.settings,
            self.settings.budget / SHARES,
        ))
    }

    fn search(&self, route: Route) -> Option<(Route, Rc<Plan>, Exploration<'p>)> {
        let plan = self.plan(route.clone())?;
        Some((route, plan.clone(), Exploration::along(self.code, &self.options, plan, self.z3.clone())))
    }

    fn next_route(&mut self) -> Option<Route> {
        let share = self.settings.budget / SHARES;
        self.open.retain(|chain| !self.searched.contains(chain));
        let is_settled =
            self.traces.iter().any(|(chain, _)| self.unsettled.iter().any(|it| it.ends_with(chain)));
        let goes_on = !is_settled && !self.open.is_empty() && self.lazy_work <= (SHARES - 1) * share;
        if (!goes_on || !self.traces.is_empty())
            && !self.is_clear()
            && self.exact_work <= share
            && !self.entries.is_empty()
        {
            return self.entries.pop().map(Route::Exact);
        }
        self.open.pop_if(|_| goes_on).map(Route::Lazy)
    }

    fn is_clear(&self) -> bool {
        !self.searched.is_empty() && self.open.is_empty() && self.unsettled.is_empty()
    }

    fn digest(&mut self, route: Route, plan: &Plan, search: &Exploration) {
        let (outcome, report, stats) = (plan.outcome(), search.report(), &mut self.result.stats);
        (stats.paths, stats.merged) = (stats.paths + report.stats.paths, stats.merged + report.stats.merged);
        (stats.steps, stats.queries) =
            (stats.steps + report.stats.steps, stats.queries + report.stats.queries);
        stats.z3_queries += report.stats.z3_queries;
        let names = outcome.skipped.iter().map(|&it| self.facts.program.functions[it].name.clone());
        self.result.skipped.extend(names);
        self.result.skipped.sort();
        self.result.skipped.dedup();
        if self.shown.is_none() || (outcome.trace.is_some() && self.traces.is_empty()) {
            self.shown = Some(route.clone());
        }
        if outcome.trace.is_none() && outcome.doubt.is_none() && report.complete {
            let is_new: Vec<_> =
                outcome.conflicts.into_iter().filter(|it| !self.result.conflicts.contains(it)).collect();
            self.result.conflicts.extend(is_new);
            self.result.conflicts.truncate(MOST_CONFLICTS);
        }
        let obstacle = report.cuts.first().map(|cut| (cut.message.clone(), cut.place.clone()));
        let obstacle = obstacle.or(outcome.doubt.map(|doubt| (doubt.message, doubt.place)));
        let obstacle = obstacle.map(|(message, place)| format!("{message}, at {place}"));
        match route {
            Route::Exact(entry) => {
                self.exact_work += START_WORK + search.work();
                self.result.reason = Some(std::mem::take(&mut self.result.reason))
                    .filter(|it| !it.is_empty())
                    .or(obstacle)
                    .unwrap_or_default();
                self.digest_exact(entry, outcome.trace, &report);
            }
            Route::Lazy(chain) => {
                self.lazy_work += START_WORK + search.work();
                self.searched.push(chain.clone());
                if outcome.trace.is_some() || obstacle.is_some() {
                    self.result.reason = obstacle.unwrap_or_default();
                    self.traces.extend(outcome.trace.map(|trace| (chain.clone(), trace)));
                    self.lengthen(chain, report.complete);
                }
            }
        }
    }

    fn lengthen(&mut self, chain: Chain, is_complete: bool) {
        let (facts, first) = (&self.facts, chain[0]);
        let mut callers: Vec<_> = facts.callers(first).iter().map(|call| call.function).collect();
        callers.dedup();
        callers.retain(|&caller| facts.can_run(caller) || !facts.can_run(first));
        if !is_complete
            || callers.is_empty()
            || facts.is_called_from_outside(first)
            || chain.len() >= LONGEST_CHAIN
        {
            self.unsettled.push(chain.clone());
        }
        if is_complete && chain.len() < LONGEST_CHAIN {
            self.open.extend(callers.into_iter().rev().map(|caller| [&[caller], &chain[..]].concat()));
        }
    }

    fn digest_exact(&mut self, entry: FunctionId, trace: Option<Trace>, report: &Report) {
        let name = &self.facts.program.functions[entry].name;
        let Some(mut trace) = trace else {
            let is_exhaustive = report.complete
                && report.findings.is_empty()
                && report.assumptions.iter().all(|it| it == ALLOCATION_SUCCEEDS);
            let target = self.target.as_ref().filter(|it| Target::is_traced_lazily(it.kind));
            if is_exhaustive
                && self.reservation.is_none()
                && target.is_some_and(|it| self.is_only_way(entry, it))
            {
                self.shown = Some(Route::Exact(entry));
                self.decide(Judgement::Refuted, format!("no run of {name} has the fault"));
            }
            return;
        };
        let is_made_up =
            |input: &&pathfold_wire::Input| input.source == "parameter" && input.ty.contains('*');
        let is_real =
            !self.facts.is_library || !trace.finding.witness.inputs.iter().any(|it| is_made_up(&it));
        if is_real && trace.finding.replayed {
            self.result.witness = Some(trace.finding.witness);
            self.result.trace = trace.steps;
            return self.decide(Judgement::Confirmed, format!("the input replays from {name}"));
        }
        let place =
            pathfold_engine::place(&self.facts.program.sources, self.facts.program.functions[entry].span);
        trace
            .approximations
            .push(pathfold_wire::Remark::new(place, format!("{name} is given made-up objects")));
        self.unsettled.push(vec![entry]);
        self.traces.push((vec![entry], trace));
    }

    /// Whether the entry's own calls are the only way to the sinks.
    fn is_only_way(&self, entry: FunctionId, target: &Target) -> bool {
        let facts = &self.facts;
        let leads_there =
            |from| target.sinks.iter().any(|it| it.function == from || facts.reaches(from, it.function));
        let is_other_way = |function| {
            let jumps_back =
                facts.external(function).is_some_and(|it| it.role == pathfold_flow::Role::SetJump);
            (jumps_back && facts.can_run(function))
                || (function != entry && facts.is_called_from_outside(function) && leads_there(function))
        };
        !facts.is_library && !facts.program.functions.ids().any(is_other_way)
    }

    fn conclude(&mut self) {
        self.open.retain(|chain| !self.searched.contains(chain));
        let stands = |chain: &Chain| self.unsettled.iter().chain(&self.open).any(|it| it.ends_with(chain));
        let name = |function: FunctionId| &self.facts.program.functions[function].name;
        if let Some((chain, trace)) = self.traces.iter().find(|(chain, _)| stands(chain)).cloned() {
            let reason =
                format!("there is a trace from {}, but no run from an entry shows it", name(chain[0]));
            (self.result.trace, self.result.approximations) = (trace.steps, trace.approximations);
            return self.decide(Judgement::Likely, reason);
        }
        match (self.is_clear(), self.reservation) {
            (true, None) => self.decide(
                Judgement::Refuted,
                "no path has the fault, whatever the unknown parts do".to_owned(),
            ),
            (true, Some(reservation)) => self.decide(Judgement::Undecided, reservation.to_owned()),
            _ if self.result.reason.is_empty() => {
                let reason = if self.searched.is_empty() {
                    "no run from an entry shows the fault"
                } else {
                    "the budget ends before every caller is searched (--budget)"
                };
                self.decide(Judgement::Undecided, reason.to_owned());
            }
            _ => self.decide(Judgement::Undecided, self.result.reason.clone()),
        }
    }

    fn decide(&mut self, verdict: Judgement, reason: String) {
        if verdict != Judgement::Refuted {
            self.result.conflicts.clear();
        }
        (self.result.verdict, self.result.reason, self.is_done) = (verdict, reason, true);
    }
}
