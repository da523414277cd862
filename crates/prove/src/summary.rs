//! The summary of one loop on one path, and the rounds that find it (Flanagan and Leino's Houdini).
//!
//! Each round starts from the state on entry, makes unknown what the loop writes, assumes the guesses that still stand,
//! and runs one iteration. A round in which the plan does not grow and no guess falls shows that the summary covers
//! every state at the loop's head.

use pathfold_exec::{Machine, Path, Step};
use pathfold_flow::LoopId;
use pathfold_ir::{FunctionId, NodeId, Span};
use pathfold_state::cell::SYMBOLS;
use pathfold_state::{Mark, Value, Word};
use pathfold_wire::Guess;

use crate::fact::{self, Fact};
use crate::guesses::guesses;
use crate::linear::Linear;
use crate::may;
use crate::names::Names;
use crate::plan::{Growth, Plan};
use crate::progress::{Motion, Reckoning, has_taken_input};
use crate::survey::Survey;
use crate::variable::Number;

/// A loop in one activation, or a recursion from its outermost call on.
#[derive(Clone, Copy)]
pub(crate) struct Site {
    pub(crate) function: FunctionId,
    /// Missing for a recursion, whose head is the function's start.
    pub(crate) of: Option<LoopId>,
    pub(crate) head: NodeId,
    pub(crate) depth: u32,
    /// Missing in a built-in function.
    pub(crate) shown_at: Option<Span>,
    /// The node after the invariants that the program states, if it does.
    pub(crate) stated_until: Option<NodeId>,
}

/// What rounds have learnt. An inner loop keeps it from one round of the outer loop to the next.
#[derive(Clone, Default)]
pub(crate) struct Knowledge {
    pub(crate) plan: Plan,
    pub(crate) facts: Vec<Fact>,
    pub(crate) motion: Motion,
    /// One from within an outer loop's survey. The guesses wait for an entry of which something is known.
    survey: Option<Survey>,
    /// Whether the latest round has kept every fact.
    is_settled: bool,
    rounds: u32,
    /// Of a recursion: the most stack that lies between one call and the next.
    pub(crate) level_bytes: u64,
    /// Those that have fallen, if the page wants them.
    pub(crate) fallen: Option<Vec<Guess>>,
}

pub(crate) enum Round {
    /// Only checks the stated invariants in the state on entry.
    Entry,
    /// Assumes nothing, to see what the loop writes and tests. Its faults and cuts are imagined.
    Survey(Survey),
    Trial,
    /// Of a recursion: the summary takes the place of the outermost call.
    Call,
    /// Of one that has no summary from here: the outermost call runs as it is.
    Peeled,
}

/// When the facts are checked.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Moment {
    Entry,
    /// Or at a recursive call.
    IterationEnd,
    Return,
}

pub(crate) struct Summary {
    pub(crate) site: Site,
    pub(crate) known: Knowledge,
    pub(crate) round: Round,
    /// The state on entry.
    pub(crate) mark: Mark,
    pub(crate) first_symbol: u32,
    pub(crate) names: Names,
    /// The variables on entry, and at the head in this round.
    pub(crate) entry: Vec<Number>,
    pub(crate) now: Vec<Number>,
    rounds_gone: Word,
    /// Of a recursion: the outermost call's arguments, and the stack that this round's activation stands for.
    pub(crate) arguments: Vec<Value>,
    pub(crate) stack_below: Value,
    growth: Option<Growth>,
    pub(crate) has_fallen: bool,
    /// Whether it lies in an outer loop's survey, which needs no facts.
    pub(crate) is_imagined: bool,
    is_thorough: bool,
    is_new: bool,
    pub(crate) is_misshapen: bool,
}

impl Summary {
    pub(crate) fn new(
        path: &mut Path,
        site: Site,
        known: Option<Knowledge>,
        is_imagined: bool,
        brief: &pathfold_explore::Brief,
    ) -> Self {
        let is_new = known.is_none() || is_imagined;
        let fallen = brief.explains.then(Vec::new);
        let known = known.unwrap_or_else(|| Knowledge {
            plan: Plan::new(path, site.of),
            fallen,
            ..Knowledge::default()
        });
        let mut summary = Self {
            site,
            known,
            round: Round::Entry,
            mark: Mark::default(),
            first_symbol: path.state.peek(SYMBOLS),
            names: Names::default(),
            entry: Vec::new(),
            now: Vec::new(),
            rounds_gone: Word::size(0),
            arguments: Vec::new(),
            stack_below: Value::Known(0),
            growth: None,
            has_fallen: false,
            is_imagined,
            is_thorough: brief.is_thorough,
            is_new,
            is_misshapen: false,
        };
        if site.stated_until.is_none() || is_imagined {
            summary.advance(path);
        }
        summary
    }

    /// The path is back at the entry. Gives whether there is another round.
    pub(crate) fn advance(&mut self, path: &mut Path) -> bool {
        let has_fallen = std::mem::take(&mut self.has_fallen);
        match (std::mem::replace(&mut self.round, Round::Trial), self.growth.take()) {
            (Round::Call | Round::Peeled, _) => return false,
            _ if self.is_misshapen => (self.round, self.is_misshapen) = (Round::Peeled, false),
            (Round::Entry, _) if !self.is_new && self.fits(path) => self.begin_trials(path),
            (Round::Entry, _) => self.begin_survey(path, Growth::default(), Vec::new()),
            (Round::Survey(survey), Some(growth)) => self.begin_survey(path, growth, survey.tests),
            (Round::Trial, Some(growth)) => self.begin_survey(path, growth, Vec::new()),
            (Round::Survey(survey), _) => {
                self.known.survey = Some(survey);
                if self.is_imagined {
                    return self.end_trials();
                }
                self.begin_trials(path);
            }
            (Round::Trial, _) if self.known.is_settled && !has_fallen => return self.end_trials(),
            (Round::Trial, _) => self.known.is_settled = !has_fallen,
        }
        self.known.rounds += u32::from(matches!(self.round, Round::Trial));
        true
    }

    /// What is worth remembering for the next time that a path like this one comes here.
    pub(crate) fn knowledge(&self) -> Option<Knowledge> {
        (self.known.is_settled || self.known.survey.is_some()).then(|| self.known.clone())
    }

    /// Whether the whole plan does.
    fn fits(&mut self, path: &Path) -> bool {
        let rigid = self.known.plan.rigid.len();
        self.entry = self.known.plan.fit(path);
        self.names = Names::new(path, &self.known.plan, &self.entry, self.is_thorough);
        self.known.plan.rigid.len() == rigid
    }

    /// The tests that the last survey has seen are kept: one against an array's terminator is lost once that is unknown.
    fn begin_survey(&mut self, path: &Path, growth: Growth, tests: Vec<(Linear, bool)>) {
        let mut plan = std::mem::take(&mut self.known.plan);
        let homes: Vec<_> = plan.variables.iter().map(|it| it.home).collect();
        plan.grow(growth);
        self.known =
            Knowledge { plan, fallen: self.known.fallen.is_some().then(Vec::new), ..Knowledge::default() };
        self.fits(path);
        // A value that may be uninitialised would hide in a mask what is done with it.
        self.known.facts.extend(self.known.plan.result().map(Fact::IsSet));
        self.known.facts.extend(
            (0..self.entry.len()).filter(|&it| self.entry[it].unset.known() == Some(0)).map(Fact::IsSet),
        );
        let index = |old: usize| self.known.plan.variables.iter().position(|it| it.home == homes[old]);
        let tests = tests.into_iter().filter(|(form, _)| form.variables().all(|it| index(it).is_some()));
        let tests = tests.map(|(form, is_equality)| {
            (form.substituted(|it| Linear::now(index(it).unwrap_or_default())), is_equality)
        });
        self.round = Round::Survey(Survey { tests: tests.collect(), ..Survey::default() });
    }

    fn begin_trials(&mut self, path: &mut Path) {
        if let Some(survey) = self.known.survey.take() {
            self.known.facts = guesses(path, &self.known.plan, &survey, &self.entry, self.is_thorough);
            self.known.motion = Motion::new(&self.known.plan, &survey, self.site.of.is_none());
        }
        self.known.is_settled &= !self.weed(path, &self.entry.clone(), Moment::Entry);
    }

    /// The paths that leave a loop have gone on already. The caller of a recursion still waits for its result.
    fn end_trials(&mut self) -> bool {
        self.round = Round::Call;
        self.site.of.is_none()
    }

    /// Puts the path into the summary's state.
    pub(crate) fn assume(&mut self, machine: &mut Machine) -> Step {
        let (plan, result) = (&self.known.plan, self.known.plan.result());
        let facts: Vec<_> =
            self.known.facts.iter().filter(|it| plan.is_due(it, Moment::Entry)).cloned().collect();
        self.now = fact::assume(machine, plan, &facts, |it| (Some(it) == result).then(|| self.entry[it]))?;
        let rounds = machine.unknown(32);
        self.rounds_gone = machine.resize(rounds, 64, false);
        Ok(())
    }

    /// The rest of the program is explored only in a round that may well be the last.
    pub(crate) fn lets_paths_leave(&self) -> bool {
        match self.round {
            Round::Entry | Round::Call | Round::Peeled => true,
            Round::Survey(_) => self.is_imagined && self.growth.is_none(),
            Round::Trial => self.known.is_settled && !self.has_fallen,
        }
    }

    pub(crate) fn is_surveying(&self) -> bool {
        matches!(self.round, Round::Survey(_))
    }

    /// Whether the rest of this round is of no use.
    pub(crate) fn has_grown(&self) -> bool {
        self.is_misshapen || (self.growth.is_some() && !self.is_surveying())
    }

    pub(crate) fn grow(&mut self, growth: Growth) {
        let all = self.growth.get_or_insert_default();
        all.variables.extend(growth.variables);
        all.regions.extend(growth.regions);
    }

    /// An iteration has ended in a state of the same shape. Gives whether it may have run on the spot.
    pub(crate) fn check(
        &mut self,
        path: &mut Path,
        after: &[Number],
        inner: Reckoning,
        must_end: bool,
    ) -> bool {
        self.has_fallen |= self.weed(path, after, Moment::IterationEnd);
        // Another round follows anyway.
        if self.has_fallen {
            return false;
        }
        let (count, motion) = (self.known.motion.count(), &mut self.known.motion);
        motion.weed_strides(path, &self.now, after, inner);
        let may_stand_still = must_end
            && motion.may_stand_still(path, path.not(has_taken_input(path, &self.mark)), &self.now, after);
        // No round assumes these, so only the one that was to be the last needs repeating.
        self.has_fallen = self.known.is_settled && motion.count() < count;
        may_stand_still
    }

    /// Drops the facts that the path's state may belie. Gives whether there were any.
    pub(crate) fn weed(&mut self, path: &mut Path, values: &[Number], moment: Moment) -> bool {
        let is_entry = moment == Moment::Entry;
        let Knowledge { plan, facts, fallen, rounds, .. } = &mut self.known;
        let (count, mut kept) = (facts.len(), Vec::<Fact>::new());
        for fact in std::mem::take(facts) {
            let is_unmoved = |it: usize| values[it] == self.now[it];
            let is_unmoved =
                !is_entry && matches!(&fact, Fact::Holds(claim) if claim.form.variables().all(is_unmoved));
            // It may outlast the stronger fact, and the entry is not looked at again.
            let is_implied = !(is_entry && fact.needs_own_check(path, values))
                && kept.iter().any(|it| it.implies(&fact) && plan.is_due(it, moment));
            let is_plain = is_unmoved || is_implied || !plan.is_due(&fact, moment);
            let fails = if is_plain { Word::FALSE } else { fact.fails(path, plan, values) };
            if !may(path, fails) {
                kept.push(fact);
            } else if let Some(fallen) = fallen {
                let states = if is_entry { [values, &[]] } else { [&self.now[..], values] };
                fallen.extend(self.names.explain_fall(
                    path,
                    &fact,
                    fails,
                    states,
                    if is_entry { 0 } else { *rounds },
                ));
            }
        }
        *facts = kept;
        facts.len() < count
    }

    pub(crate) fn reckoning(&self, path: &Path) -> Reckoning {
        match self.round {
            Round::Trial => self.known.motion.reckoning(path, &self.entry, &self.now, self.rounds_gone),
            _ => Reckoning::NONE,
        }
    }
}
