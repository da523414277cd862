//! Sharing the work among the walks of one entry function.
//!
//! Each kind of walk has a lane, and the lane that is due first gets the next turn. The main walk has most of the
//! work, so a program that it finishes pays little for the others.

use pathfold_exec::stated_bound;
use pathfold_ir::Span;
use pathfold_smt::Patience;
use pathfold_wire::{Cut, CutReason, Merge, Size};

use super::deep::DeepStages;
use super::outcome::{Outcome, is_at_bound};
use super::proving::{Proving, patience};
use super::small::SmallStages;
use super::turns::TurnStages;
use super::walk::{Plan, Walk};
use crate::long_inputs::LongInputs;
use crate::policy::{
    DEEP_DELAY, DEEP_SHARE, DEEP_SHARE_AFTER_CUT, LEAST_RETRY, LEAST_TURN, PREEMPTION_DELAY,
    PROOF_HEAD_START, PROOF_SHARE, RETRY_FACTOR, SHORTENING_WORK, SMALL_HEAD_START, SMALL_SHARE,
    SMALL_SHARE_WITH_THREADS, TURN_SHARE, WHOLE_SHARE, WHOLE_WORK,
};
use crate::{Exploration, Explorer, Progress};

/// Of two that are due at the same time, the first goes first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Lane {
    /// Sweeps and long inputs, of which only the findings count.
    Aside,
    /// Within the usual bounds, or those that the user has set.
    Main,
    /// For any number of iterations, once the main walk is cut or has gone on for long.
    Proof,
    /// Stages from the smallest on.
    Small,
    /// Stages of few preemptions, and walks that shorten schedules.
    Turns,
    /// Every value of the inputs, where those are few. It is given up at its first cut.
    Whole,
    /// Stages beyond the usual bounds.
    Deep,
    /// Again under `join`, for what `values` has left unexplored.
    Retry,
}

const LANES: [Lane; 8] =
    [Lane::Aside, Lane::Main, Lane::Proof, Lane::Small, Lane::Turns, Lane::Whole, Lane::Deep, Lane::Retry];

pub(super) struct Schedule<'p> {
    pub(super) outcome: Outcome,
    /// The main walk's. The stages differ from it in their bounds.
    pub(super) plan: Plan,
    pub(super) small: SmallStages,
    pub(super) deep: DeepStages,
    pub(super) turns: TurnStages,
    pub(super) proving: Proving<'p>,
    /// What the small stages get to shorten witnesses, once the main walk is over.
    pub(super) shortening: u64,
    walks: [Option<Walk<'p>>; LANES.len()],
    spent: [u64; LANES.len()],
    /// The lane that is under way, and what it will have spent at the end of its turn.
    turn: Option<(Lane, u64)>,
    is_main_over: bool,
    has_retried: bool,
    /// Whether the main walk, now over, has met a loop on few inputs; and whether they have been tried.
    has_few_inputs: bool,
    has_tried_whole: bool,
    /// Whether a main walk has been everywhere but behind hard queries, which may now take their time.
    is_patient: bool,
}

impl<'p> Schedule<'p> {
    /// The budgets of the run are shared among so many entry functions.
    pub(super) fn new(plan: Plan, entries: usize) -> Box<Self> {
        let (small, proving, walks, spent, turn, is_main_over, has_retried, is_patient) = Default::default();
        let (outcome, deep) = (Outcome::new(plan), DeepStages::new(entries));
        Box::new(Self {
            outcome,
            plan,
            small,
            deep,
            turns: TurnStages::default(),
            proving,
            shortening: SHORTENING_WORK / entries as u64,
            walks,
            spent,
            turn,
            is_main_over,
            has_retried,
            has_few_inputs: false,
            has_tried_whole: false,
            is_patient,
        })
    }

    /// While it is under way.
    pub(super) fn main(&self) -> Option<&Explorer<'p>> {
        self.walks[Lane::Main as usize].as_ref().map(|walk| &*walk.explorer)
    }

    /// Whether every value of the inputs may yet be run, which decides what no proof does.
    pub(super) fn may_try_whole(&self) -> bool {
        let has_few_inputs = self.main().map_or(self.has_few_inputs, |main| main.path.ledger.has_few_inputs);
        self.walks[Lane::Whole as usize].is_some() || (has_few_inputs && !self.has_tried_whole)
    }

    /// Has the report describe the main walk as far as it has come, if it is under way. Gives its function's place.
    pub(super) fn describe_main(&mut self) -> Option<Span> {
        let main = &mut self.walks[Lane::Main as usize].as_mut()?.explorer;
        self.outcome.describe(main);
        Some(main.path.program.functions[main.path.entry].span)
    }

    fn spent(&self, lane: Lane) -> u64 {
        self.spent[lane as usize]
    }

    /// The work of the main walk at which a lane's next turn is due. Nothing if the lane must wait.
    fn due(&self, lane: Lane) -> Option<u64> {
        let (spent, is_open) = (self.spent(lane), !self.outcome.is_complete() && !self.outcome.is_settled);
        match (lane, self.main()) {
            (Lane::Aside, _) => Some(0),
            (Lane::Main, _) => (!self.is_main_over).then_some(spent),
            (Lane::Proof, Some(main)) => match patience(main) {
                u64::MAX => None,
                delay if delay == 0 || self.outcome.proof.is_some() => {
                    Some(spent.saturating_sub(PROOF_HEAD_START) / 2)
                }
                delay if delay <= self.spent(Lane::Main) && spent < PROOF_HEAD_START => Some(0),
                delay => Some(delay + spent.saturating_sub(PROOF_HEAD_START) * PROOF_SHARE),
            },
            (Lane::Small, Some(main)) => {
                let share = if main.path.ledger.has_threads { SMALL_SHARE_WITH_THREADS } else { SMALL_SHARE };
                main.path.ledger.has_sizes().then(|| spent.saturating_sub(SMALL_HEAD_START) * share)
            }
            (Lane::Turns, Some(main)) => main.path.ledger.has_threads.then_some(PREEMPTION_DELAY + spent),
            (Lane::Turns, None) => self.is_main_over.then_some(0),
            (Lane::Small, None) => {
                let share = (self.spent(Lane::Main) + self.spent(Lane::Deep)) / SMALL_SHARE;
                (self.is_main_over && spent < self.shortening + share).then_some(0)
            }
            (Lane::Whole, Some(main)) => {
                let is_cut = main.results().cuts.iter().any(is_at_bound);
                main.path
                    .ledger
                    .has_few_inputs
                    .then(|| DEEP_DELAY + spent * if is_cut { 1 } else { WHOLE_SHARE })
            }
            (Lane::Whole, None) => (self.is_main_over && is_open && self.has_few_inputs).then_some(0),
            (Lane::Deep, Some(main)) => {
                let is_cut = main.results().cuts.iter().any(is_at_bound);
                Some(DEEP_DELAY + spent * if is_cut { DEEP_SHARE_AFTER_CUT } else { DEEP_SHARE })
            }
            (Lane::Proof, None) => (self.is_main_over && is_open && self.proving.has_loops).then_some(0),
            (Lane::Deep | Lane::Retry, None) => (self.is_main_over && is_open).then_some(0),
            (Lane::Retry, Some(_)) => None,
        }
    }
}

impl<'p> Exploration<'p> {
    /// Goes on with a turn for at most this much work. Done if the entry is over.
    pub(super) fn take_turn(&mut self, schedule: &mut Schedule<'p>, work: u64) -> Progress {
        schedule.turn = schedule.turn.or_else(|| self.next_turn(schedule));
        let Some((lane, until)) = schedule.turn else { return Progress::Done };
        if lane == Lane::Proof {
            let (spent, is_over) =
                self.advance_proof(schedule, work.min(until.saturating_sub(schedule.spent(lane))));
            (self.work, schedule.spent[lane as usize]) = (self.work + spent, schedule.spent(lane) + spent);
            schedule.turn = schedule.turn.filter(|_| !is_over && schedule.spent(lane) < until);
            return Progress::Running;
        }
        let (left, most_steps) = (until.saturating_sub(schedule.spent(lane)), self.most_steps(lane));
        let Some(walk) = &mut schedule.walks[lane as usize] else { return Progress::Done };
        let until_steps = if lane == Lane::Main { self.steps_before_sweep(most_steps) } else { most_steps };
        let (progress, spent) = self.explore(&mut walk.explorer, until_steps, work.min(left));
        let steps = walk.explorer.path.ledger.steps;
        self.work += spent;
        schedule.spent[lane as usize] += spent;
        if progress != Progress::NeedsZ3
            && (progress == Progress::Done || spent >= left)
            && self.learn_from(&walk.explorer)
        {
            self.begin_anew(schedule);
            return Progress::Running;
        } else if progress == Progress::NeedsZ3
            || (progress == Progress::Running && spent < left && steps < until_steps)
        {
            return progress;
        }
        schedule.turn = None;
        let has_work = walk.work() < walk.limit || (lane == Lane::Deep && schedule.deep.grant_more(walk));
        let is_futile = lane == Lane::Whole && !walk.explorer.results().cuts.is_empty();
        if progress == Progress::Done || !has_work || is_futile || (steps >= most_steps && lane != Lane::Main)
        {
            self.end_walk(schedule, lane, progress == Progress::Done);
        } else if steps >= most_steps {
            self.cut_short(schedule, CutReason::MaxSteps);
            return Progress::Done;
        } else if lane == Lane::Main && !self.is_single_pass {
            self.look_up_from_main(schedule);
        }
        Progress::Running
    }

    /// The main walks of all entries share the budget of steps. Each other walk has as many to itself.
    fn most_steps(&self, lane: Lane) -> u64 {
        let most = self.setup.settings.options.max_steps;
        if lane == Lane::Main { most.saturating_sub(self.ledger.steps) } else { most }
    }

    fn next_turn(&mut self, schedule: &mut Schedule<'p>) -> Option<(Lane, u64)> {
        if !schedule.outcome.is_settled && self.review_proof(schedule) {
            self.settle(schedule);
        }
        let mut lanes = LANES.map(|lane| (schedule.due(lane), lane));
        lanes.sort_unstable();
        for (due, lane) in lanes {
            let must_wait = !self.deepens() && (lane == Lane::Small || !schedule.is_main_over);
            if due.is_none() || ((self.is_single_pass || must_wait) && lane != Lane::Main) {
                continue;
            }
            let walk = schedule.walks[lane as usize].take().or_else(|| self.next_walk(schedule, lane));
            let left = walk.as_ref().map(|walk| walk.limit.saturating_sub(walk.work()));
            let is_patient =
                self.is_single_pass || (schedule.is_patient && !matches!(lane, Lane::Aside | Lane::Small));
            schedule.walks[lane as usize] = walk.map(|mut walk| {
                let most = self.setup.semantics.as_ref().map_or(Patience::Full, |it| it.patience());
                walk.explorer.path.solver.set_patience(if is_patient { most } else { Patience::Brief });
                walk
            });
            if let Some(left) = if lane == Lane::Proof { self.proof_work(schedule) } else { left } {
                let spent = schedule.spent(lane);
                return Some((lane, spent + (spent / TURN_SHARE).max(LEAST_TURN).min(left)));
            }
        }
        None
    }

    fn next_walk(&mut self, schedule: &mut Schedule<'p>, lane: Lane) -> Option<Walk<'p>> {
        let entry = self.outcomes.len();
        match lane {
            Lane::Aside => self.next_aside(schedule.plan),
            Lane::Main => {
                let mut walk = self.walk(entry, schedule.plan, |_| {});
                walk.explorer.search.results.long_inputs = (!self.is_single_pass).then(LongInputs::default);
                self.give_order(&mut walk.explorer);
                self.show_live(&mut walk.explorer);
                Some(walk)
            }
            Lane::Proof => None,
            Lane::Small => self.next_small_stage(schedule),
            Lane::Turns => {
                let meets_limit = schedule.outcome.cuts.iter().any(|it| it.reason == CutReason::Limit);
                let deepens =
                    !schedule.is_main_over || (self.ledger.has_threads && meets_limit && self.deepens());
                self.next_turn_stage(schedule, deepens)
            }
            Lane::Whole => {
                let is_bounded = stated_bound(&self.setup.settings.options, Size::Iterations).is_some()
                    || self.code.may_synchronise(self.entries[entry]);
                let is_new = !std::mem::replace(&mut schedule.has_tried_whole, true);
                let plan = Plan { merge: Merge::None, splits_inputs: true, ..schedule.plan };
                let limit = WHOLE_WORK / self.entries.len() as u64;
                (is_new && !is_bounded).then(|| Walk { limit, ..self.walk(entry, plan, |_| {}) })
            }
            Lane::Deep => self.next_deep_stage(schedule),
            Lane::Retry if schedule.has_retried || !schedule.outcome.may_gain_without_values() => None,
            Lane::Retry => {
                schedule.has_retried = true;
                let work = schedule.spent(Lane::Main) + schedule.spent(Lane::Deep);
                let limit = (work * RETRY_FACTOR).max(LEAST_RETRY / self.entries.len() as u64);
                Some(Walk {
                    limit,
                    ..self.walk(entry, Plan { merge: Merge::Join, ..schedule.outcome.plan }, |_| {})
                })
            }
        }
    }

    fn end_walk(&mut self, schedule: &mut Schedule<'p>, lane: Lane, is_finished: bool) {
        let Some(mut walk) = schedule.walks[lane as usize].take() else { return };
        let explorer = &mut *walk.explorer;
        self.retire(explorer);
        if is_finished && !self.is_single_pass {
            explorer.search.results.note_if_pathless(&explorer.path, &self.findings);
        }
        let (outcome, is_whole) = (&mut schedule.outcome, is_finished && explorer.results().cuts.is_empty());
        match lane {
            Lane::Aside => return self.sweeps.end(explorer),
            Lane::Main => return self.end_main(schedule, explorer),
            Lane::Small => {
                schedule.small.end(explorer, is_finished);
                // To have covered no iteration at all is no news.
                if is_finished && !schedule.is_main_over && explorer.path.settings.bounds.stage > Some(0) {
                    outcome.cover(explorer);
                }
            }
            Lane::Turns if !schedule.turns.end(explorer, is_finished) => return,
            Lane::Turns => {
                self.sweeps.take_long_inputs(explorer, self.outcomes.len());
                if is_finished {
                    outcome.cover(explorer);
                }
            }
            Lane::Deep => {
                let has_found = schedule.deep.end(explorer);
                if is_finished && schedule.is_main_over {
                    outcome.deepen(explorer, has_found);
                }
            }
            Lane::Whole if is_whole && schedule.is_main_over => {
                outcome.describe(explorer);
                outcome.cover(explorer);
            }
            Lane::Retry if is_finished => {
                outcome.describe(explorer);
                outcome.cover(explorer);
            }
            Lane::Proof | Lane::Whole | Lane::Retry => {}
        }
        if is_whole && (!schedule.is_main_over || lane == Lane::Turns) {
            outcome.describe(explorer);
            outcome.cover(explorer);
            self.close_main(schedule);
        }
    }

    fn end_main(&mut self, schedule: &mut Schedule<'p>, main: &mut Explorer<'p>) {
        self.ledger.steps += main.path.ledger.steps;
        let is_undecided = main.results().cuts.iter().any(|cut| cut.reason == CutReason::Solver);
        if is_undecided
            && !schedule.is_patient
            && !self.is_single_pass
            && main.path.solver.failure().is_none()
        {
            return self.start_again(schedule, schedule.plan, true);
        } else if main.results().is_undecided_on_conditional_values(&main.path.ledger) {
            return self.start_again(schedule, schedule.plan.unconditional(), false);
        }
        self.sweeps.take_long_inputs(main, self.outcomes.len());
        schedule.outcome.describe(main);
        schedule.outcome.cover(main);
        schedule.deep.note_limits(main);
        schedule.proving.has_loops = main.path.ledger.has_sizes();
        schedule.has_few_inputs = main.path.ledger.has_few_inputs;
        self.close_main(schedule);
    }

    /// The main walk has ended, or something else has made it needless. Witnesses may still be shortened.
    fn close_main(&mut self, schedule: &mut Schedule<'p>) {
        schedule.is_main_over = true;
        let is_cut = schedule.outcome.cuts.iter().any(is_at_bound);
        self.drop_walks(schedule, |lane| {
            lane != Lane::Aside && !(matches!(lane, Lane::Whole | Lane::Deep) && is_cut)
        });
    }

    /// A proof has left nothing for the search to find.
    fn settle(&mut self, schedule: &mut Schedule<'p>) {
        if let Some(Walk { explorer: main, .. }) = &mut schedule.walks[Lane::Main as usize] {
            self.ledger.steps += main.path.ledger.steps;
            schedule.outcome.describe(main);
        }
        (schedule.is_main_over, schedule.outcome.is_settled) = (true, true);
        self.drop_walks(schedule, |lane| lane != Lane::Aside);
    }

    /// Some queries were too hard. They get more time, or a plan without conditional values.
    fn start_again(&mut self, schedule: &mut Schedule<'p>, plan: Plan, is_patient: bool) {
        self.drop_walks(schedule, |lane| lane != Lane::Aside);
        (schedule.plan, schedule.is_patient, schedule.has_tried_whole) = (plan, is_patient, false);
        (schedule.outcome.plan, schedule.deep) = (schedule.plan, DeepStages::new(self.entries.len()));
        self.redraw();
    }

    /// Threads must be able to switch at more places. Only the findings so far are kept.
    fn begin_anew(&mut self, schedule: &mut Schedule<'p>) {
        self.drop_walks(schedule, |_| true);
        let plan = Plan { contested: self.contested.len(), ..schedule.plan };
        *schedule = Schedule { is_patient: schedule.is_patient, ..*Schedule::new(plan, self.entries.len()) };
        self.redraw();
    }

    /// Between two turns of a main walk that goes on.
    fn look_up_from_main(&mut self, schedule: &mut Schedule<'p>) {
        let Some(Walk { explorer: main, .. }) = &mut schedule.walks[Lane::Main as usize] else { return };
        if self.sweep_if_due(main) && main.is_stuck_on_text() {
            self.start_again(schedule, schedule.plan.unconditional(), false);
        }
    }

    pub(super) fn drop_walks(&mut self, schedule: &mut Schedule<'p>, is_dropped: impl Fn(Lane) -> bool) {
        for lane in LANES.into_iter().filter(|&lane| is_dropped(lane)) {
            schedule.walks[lane as usize].take().into_iter().for_each(|walk| self.retire(&walk.explorer));
        }
    }

    /// Says where the run was when it had to end, unless it has explored everything by then.
    pub(super) fn cut_short(&mut self, schedule: &mut Schedule<'p>, reason: CutReason) {
        let (options, entry) = (&self.setup.settings.options, self.outcomes.len());
        let message = match reason {
            CutReason::MaxSteps => {
                format!("the run takes more than {} steps (--max-steps)", options.max_steps)
            }
            CutReason::Timeout => format!("the run takes more than {} seconds (--timeout)", options.timeout),
            _ => "the run was stopped".to_owned(),
        };
        schedule.outcome.is_stopped = true;
        if let Some(Walk { explorer: main, .. }) = &mut schedule.walks[Lane::Main as usize] {
            main.cut(reason, message);
            schedule.outcome.describe(main);
        } else if !(schedule.outcome.is_complete() || schedule.outcome.is_settled)
            || entry + 1 < self.entries.len()
        {
            let running = schedule.walks.iter().flatten().last().map(|walk| walk.explorer.path.span());
            let span = running.unwrap_or(self.code.program.functions[self.entries[entry]].span);
            schedule.outcome.cuts.push(Cut::new(reason, self.code.place(span), message));
        }
    }
}
