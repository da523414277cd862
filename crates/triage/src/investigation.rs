//! From searches to a verdict.

use std::rc::Rc;
use std::sync::Arc;

use pathfold_engine::{Code, Exploration, Plan, Progress, Route, Target, Trace, Zeal};
use pathfold_flow::Facts;
use pathfold_ir::FunctionId;
use pathfold_smt::SharedZ3;
use pathfold_wire::{Judgement, Kind, Options, Report, TriageOptions, Triaged};

use crate::Case;
use crate::schedule::{Chain, Ending, Schedule};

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

    schedule: Schedule,
    traces: Vec<(Chain, Route, Trace)>,
    running: Option<(Route, Rc<Plan>, Exploration<'p>)>,

    /// The search that best shows the verdict.
    shown: Option<Route>,
    result: Triaged,
    is_done: bool,
}

/// What a refutation takes for granted.
pub fn assumptions(facts: &Facts) -> Vec<String> {
    let always = [
        "a call through a pointer passes as many arguments as the function takes",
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
        let mut entries = code.entries(options.entry.as_deref()).unwrap_or_default();
        entries.retain(|&entry| {
            settings.confirm && functions().any(|it| it == entry || facts.reaches(entry, it))
        });
        let mut schedule = Schedule::new(settings.budget, entries);
        if let Some(target) = target.as_ref().filter(|target| Target::is_traced_lazily(target.kind)) {
            schedule.search_lazily(target, &case.chain);
        }
        let (traces, running, shown) = Default::default();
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
            schedule,
            traces,
            running,
            shown,
            result,
            is_done,
        }
    }

    /// Goes on for about this much work. The verdict does not depend on how the work is sliced.
    pub fn advance(&mut self, work: u64) -> Progress {
        if self.running.is_none() && !self.is_done {
            match self.schedule.next() {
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
        self.running = None;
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
        let budget = self.schedule.budget(&route);
        Some(Plan::new(self.facts.clone(), self.target.clone()?, route, &self.settings, budget))
    }

    fn search(&self, route: Route) -> Option<(Route, Rc<Plan>, Exploration<'p>)> {
        let plan = self.plan(route.clone())?;
        Some((route, plan.clone(), Exploration::along(self.code, &self.options, plan, self.z3.clone())))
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
        self.shown.get_or_insert_with(|| route.clone());
        let is_narrow = matches!(route, Route::Lazy { zeal: Zeal::NarrowProof, .. });
        let ending = match (&outcome.trace, &outcome.doubt) {
            // It has forgotten too much for its trace to count.
            (Some(_), _) if is_narrow => Ending::Doubt,
            (Some(_), _) => Ending::Trace,
            (None, Some(_)) if !matches!(route, Route::Hunt { .. }) => Ending::Doubt,
            _ if report.complete => Ending::Clear,
            _ => Ending::Cut,
        };
        let chain = self.schedule.finish(&self.facts, &route, ending, search.work());
        if ending == Ending::Clear && !matches!(route, Route::Hunt { .. }) {
            let is_new: Vec<_> =
                outcome.conflicts.into_iter().filter(|it| !self.result.conflicts.contains(it)).collect();
            self.result.conflicts.extend(is_new);
            self.result.conflicts.truncate(MOST_CONFLICTS);
        }
        let cut = report.cuts.first().map(|cut| (cut.message.clone(), cut.place.clone()));
        let obstacle = outcome.doubt.map(|doubt| (doubt.message, doubt.place)).or(cut);
        let obstacle = obstacle.map(|(message, place)| format!("{message}, at {place}"));
        if let Some(obstacle) =
            obstacle.filter(|_| matches!(route, Route::Lazy { .. }) || self.result.reason.is_empty())
        {
            self.result.reason = obstacle;
        }
        match (&route, outcome.trace) {
            (&Route::Exact(entry), trace) => self.digest_exact(entry, trace, &report),
            (_, Some(trace)) if ending == Ending::Trace => self.traces.push((chain, route, trace)),
            _ => {}
        }
    }

    fn digest_exact(&mut self, entry: FunctionId, trace: Option<Trace>, report: &Report) {
        let name = &self.facts.program.functions[entry].name;
        let Some(mut trace) = trace else {
            let is_harmless =
                |it: &String| it == ALLOCATION_SUCCEEDS || it.starts_with(Kind::MemoryLeak.name());
            let is_exhaustive =
                report.complete && report.findings.is_empty() && report.assumptions.iter().all(is_harmless);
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
            self.shown = Some(self.traces.first().map_or(Route::Exact(entry), |it| it.1.clone()));
            self.result.witness = Some(trace.finding.witness);
            self.result.trace = trace.steps;
            return self.decide(Judgement::Confirmed, format!("the input replays from {name}"));
        }
        let place =
            pathfold_engine::place(&self.facts.program.sources, self.facts.program.functions[entry].span);
        trace
            .approximations
            .push(pathfold_wire::Remark::new(place, format!("{name} is given made-up objects")));
        self.traces.push((vec![entry], Route::Exact(entry), trace));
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
        let name = |function: FunctionId| &self.facts.program.functions[function].name;
        if let Some((chain, route, trace)) =
            self.traces.iter().find(|it| self.schedule.stands(&it.0)).cloned()
        {
            self.shown = Some(route);
            let reason =
                format!("there is a trace from {}, but no run from an entry shows it", name(chain[0]));
            (self.result.trace, self.result.approximations) = (trace.steps, trace.approximations);
            return self.decide(Judgement::Likely, reason);
        }
        match (self.schedule.is_clear(), self.reservation) {
            (true, None) => self.decide(
                Judgement::Refuted,
                "no path has the fault, whatever the unknown parts do".to_owned(),
            ),
            (true, Some(reservation)) => self.decide(Judgement::Undecided, reservation.to_owned()),
            _ if self.result.reason.is_empty() => {
                let reason = if !self.schedule.can_refute() {
                    "no run from an entry shows the fault"
                } else {
                    "the budget ends before every caller is searched (--budget)"
                };
                self.decide(Judgement::Undecided, reason.to_owned());
            }
            _ if self.schedule.has_cleared_report() => {
                let reason =
                    format!("the reported calls have no fault, but in others {}", self.result.reason);
                self.decide(Judgement::Undecided, reason);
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
