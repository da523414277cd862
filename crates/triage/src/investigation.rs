//! From searches to a verdict.

use std::rc::Rc;
use std::sync::Arc;

use pathfold_exec::{Code, place};
use pathfold_explore::{Exploration, Progress};
use pathfold_flow::Facts;
use pathfold_ir::{FunctionId, Role};
use pathfold_smt::SharedZ3;
use pathfold_wire::{Convention, Judgement, Kind, Options, Report, TriageOptions, Triaged};

use crate::Case;
use crate::schedule::{Chain, Ending, Schedule};
use crate::search::{Plan, Route, Target, Trace, Zeal};

const MOST_CONFLICTS: usize = 8;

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
    /// The entry whose search has given the witness and its trace.
    confirming: Option<FunctionId>,
    result: Triaged,
    is_done: bool,
}

/// What a refutation takes for granted.
pub fn assumptions(facts: &Facts) -> Vec<String> {
    let always = [
        "a call through a pointer passes as many arguments as the function takes",
        "the program does not survive a null dereference or a failed assertion elsewhere",
        "no access leaves its object or array, and memory and arguments are used with the types that they were given",
        "the order in which operands are evaluated does not matter",
        "no other thread or signal handler runs meanwhile",
    ];
    let callers = if facts.is_library {
        "callers outside the program pass no freed block"
    } else {
        "the program runs from its entry"
    };
    let allocation = (!facts.malloc_may_fail).then(|| Convention::AllocationsSucceed.clause());
    always.into_iter().chain([callers]).chain(allocation).map(str::to_owned).collect()
}

/// Whether a run takes nothing for granted but what [`assumptions`] lists. A leak ends no path.
fn rests_only_on_listed(report: &Report) -> bool {
    // Each convention, and each kind that is not checked, is among the assumptions too.
    report.assumptions.len() == report.conventions.len() + report.unchecked.len()
        && report.conventions.iter().all(|&it| it == Convention::AllocationsSucceed)
        && report.unchecked.iter().all(|&it| it == Kind::MemoryLeak)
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
            confirming: None,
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

    /// The same for the search that a confirmed report's trace comes from.
    pub fn confirming(&self) -> Option<Rc<Plan>> {
        self.plan(Route::Exact(self.confirming?))
    }

    fn plan(&self, route: Route) -> Option<Rc<Plan>> {
        let budget = self.schedule.budget(&route);
        Some(Plan::new(self.facts.clone(), self.target.clone()?, route, &self.settings, budget))
    }

    fn search(&self, route: Route) -> Option<(Route, Rc<Plan>, Exploration<'p>)> {
        let plan = self.plan(route.clone())?;
        Some((route, plan.clone(), plan.search(self.code, &self.options, self.z3.clone())))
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
        let is_narrow = matches!(route, Route::Lazy { zeal: Zeal::NarrowProof, .. });
        let ending = match (&evidence.trace, &evidence.doubt) {
            // It has forgotten too much for its trace to count.
            (Some(_), _) if is_narrow => Ending::Doubt,
            (Some(_), _) => Ending::Trace,
            (None, Some(_)) if !matches!(route, Route::Hunt { .. }) => Ending::Doubt,
            // Any other fault ends its path, which a real run may survive.
            _ if report.complete && report.findings.is_empty() => Ending::Clear,
            _ => Ending::Cut,
        };
        let is_proved = self.schedule.is_clear();
        let chain = self.schedule.finish(&self.facts, &route, ending, search.work());
        if is_proved && ending != Ending::Trace {
            return;
        }
        if ending == Ending::Clear && !matches!(route, Route::Hunt { .. }) {
            let is_new: Vec<_> =
                evidence.conflicts.into_iter().filter(|it| !self.result.conflicts.contains(it)).collect();
            self.result.conflicts.extend(is_new);
            self.result.conflicts.truncate(MOST_CONFLICTS);
        }
        let cut = report.cuts.first().map(|cut| (cut.message.clone(), cut.place.clone()));
        let obstacle = evidence.doubt.map(|doubt| (doubt.message, doubt.place)).or(cut);
        let obstacle = obstacle.map(|(message, place)| format!("{message}, at {place}"));
        if let Some(obstacle) =
            obstacle.filter(|_| matches!(route, Route::Lazy { .. }) || self.result.reason.is_empty())
        {
            self.result.reason = obstacle;
        }
        match (&route, evidence.trace) {
            (&Route::Exact(entry), trace) => self.digest_exact(entry, ending, trace, &report),
            (_, Some(trace)) if ending == Ending::Trace => self.traces.push((chain, route, trace)),
            _ => {}
        }
    }

    fn digest_exact(&mut self, entry: FunctionId, ending: Ending, trace: Option<Trace>, report: &Report) {
        let name = &self.facts.program.functions[entry].name;
        let Some(mut trace) = trace else {
            let is_exhaustive = ending == Ending::Clear && rests_only_on_listed(report);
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
        if is_real {
            self.shown = Some(self.traces.first().map_or(Route::Exact(entry), |it| it.1.clone()));
            self.confirming = Some(entry);
            self.result.witness = Some(trace.finding.witness);
            self.result.trace = trace.steps;
            return self.decide(Judgement::Confirmed, format!("the input replays from {name}"));
        }
        let place = place(&self.facts.program.sources, self.facts.program.functions[entry].span);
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
            let jumps_back = facts.external(function).is_some_and(|it| it.role == Role::SetJump);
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
