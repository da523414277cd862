//! Running iterations of a loop, and taking them back.

use std::collections::BTreeMap;

use pathfold_flow::LoopId;
use pathfold_ir::{NodeId, Span, Terminator};
use pathfold_smt::Answer;
use pathfold_state::cell::{IS_LOOK_DUE, LOOKS};
use pathfold_state::{Happening, Location, Mark, Word};

use super::INSIDE_A_LOOK;
use super::changes::Loose;
use super::scout::Scout;
use crate::{Assumption, Given, Halt, Machine, Next, Path, Purpose, Step, WorldAssumption};

/// A look is one step, which must stay short.
const MOST_WORK: u64 = 1 << 20;
/// How often what changes may turn out to be more. A carry may take one for each byte.
const MOST_PASSES: usize = 16;

pub(super) struct Plan {
    pub(super) of: LoopId,
    /// Within which the state may come back.
    pub(super) iterations: u64,
    pub(super) follows_forks: bool,
    pub(super) tries_any_values: bool,
}

pub(super) struct Endless {
    /// The inputs on which it is.
    pub(super) condition: Word,
    pub(super) reason: Reason,
    /// The tests that could have ended it, each with its value.
    pub(super) tests: Vec<(Span, bool)>,
    /// See [`Scout::calls`].
    pub(super) calls: Vec<(Span, String, bool)>,
}

pub(super) enum Reason {
    /// The state is the same after so many iterations.
    Period(u64),
    /// It goes round whatever these places hold, and changes no others.
    AnyValues(Vec<Location>),
}

struct Look<'a, 'p> {
    path: &'a mut Path<'p>,
    /// The given inputs of a concrete run. The path has only their start, since no mark restores them.
    given: Option<&'a Given<'p>>,
    scout: Scout,
    of: LoopId,
    start: Mark,
    until_work: u64,
    tests: Vec<(Span, bool)>,
}

impl<'p> Path<'p> {
    /// From the end of the loop's head.
    pub(super) fn look_ahead(&mut self, plan: &Plan) -> Step<Option<Endless>> {
        self.in_private(|path, given, start| {
            let (until_work, (scout, tests)) = (path.work() + MOST_WORK, Default::default());
            Look { path, given, scout, of: plan.of, start, until_work, tests }.run(plan)
        })
    }

    pub(crate) fn begin_look(&mut self, given: Option<&Given<'p>>) {
        self.state.set(LOOKS, INSIDE_A_LOOK);
        self.state.set(IS_LOOK_DUE, false);
        self.given = given.map(Given::start_of_streams);
    }

    /// Does something that leaves no trace but its work and its reads. It is given the inputs, and the state so far.
    pub(crate) fn in_private<T>(
        &mut self,
        action: impl FnOnce(&mut Self, Option<&Given<'p>>, Mark) -> T,
    ) -> T {
        let (attempt, ledger) = (std::mem::take(&mut self.attempt), std::mem::take(&mut self.ledger));
        let (given, was_verbose) = (self.given.take(), self.state.log_every_change(false));
        let start = self.mark();
        let outcome = action(self, given.as_ref(), start);
        self.backtrack(&start);
        self.state.release(&start);
        self.state.log_every_change(was_verbose);
        let own = std::mem::replace(&mut self.ledger, ledger);
        self.ledger.extra_work += own.steps + own.extra_work;
        (self.attempt, self.given) = (attempt, given);
        outcome
    }
}

impl<'p> Look<'_, 'p> {
    fn run(mut self, plan: &Plan) -> Step<Option<Endless>> {
        let mut outcome = self.find_period(plan)?;
        if outcome.is_none() && plan.tries_any_values {
            outcome = unless_ended(self.try_any_values())?.map(|reason| (Word::TRUE, reason));
        }
        let (tests, calls) = (self.tests, self.scout.calls);
        Ok(outcome.map(|(condition, reason)| Endless { condition, reason, tests, calls }))
    }

    fn find_period(&mut self, plan: &Plan) -> Step<Option<(Word, Reason)>> {
        self.scout.begin(plan.follows_forks, false);
        loop {
            let outcome = unless_ended(self.follow_way(plan.iterations))?;
            if outcome.is_some() || self.scout.turn() != Some(true) {
                return Ok(outcome);
            }
        }
    }

    fn follow_way(&mut self, iterations: u64) -> Step<(Word, Reason)> {
        self.go_back();
        for period in 1..=iterations {
            self.iterate()?;
            let same = if self.has_read() { Word::FALSE } else { self.path.is_unchanged(&self.start) };
            if same == Word::TRUE || (period == 1 && self.ask(same)? == Answer::Sat) {
                let clauses = &self.path.solver.constraints()[self.start.constraints as usize..];
                let way = self.path.terms_mut().all(clauses.iter().copied());
                let way = Word::of(&self.path.terms(), way);
                return Ok((self.path.and(way, same), Reason::Period(period)));
            }
        }
        Err(Halt::PathEnded)
    }

    /// Loosens what an iteration changes until every way leads back to such a state, with no fault.
    fn try_any_values(&mut self) -> Step<Reason> {
        let mut loose = BTreeMap::<Location, Loose>::new();
        for _ in 0..MOST_PASSES {
            let assumed = loose.clone();
            self.scout.begin(true, true);
            loop {
                self.go_back();
                Machine::new(self.path, &mut self.scout).loosen(&assumed);
                self.iterate()?;
                if self.has_read() {
                    return Err(Halt::PathEnded);
                }
                Machine::new(self.path, &mut self.scout).cover_changes(&self.start, &mut loose)?;
                if !self.scout.turn().ok_or(Halt::PathEnded)? {
                    break;
                }
            }
            if loose == assumed {
                return Ok(Reason::AnyValues(loose.into_keys().collect()));
            }
        }
        Err(Halt::PathEnded)
    }

    fn go_back(&mut self) {
        self.path.backtrack(&self.start);
        self.path.begin_look(self.given);
        self.path.ledger.assumptions.clear();
        if !self.scout.is_strict {
            self.tests.clear();
        }
    }

    fn ask(&mut self, condition: Word) -> Step<Answer> {
        let mut machine = Machine::new(self.path, &mut self.scout);
        let answer = machine.ask(condition, Purpose::Case)?;
        machine.end_attempt();
        Ok(answer)
    }

    /// From the end of the head to there again. The path ends if it leaves the loop, or learns from outside.
    fn iterate(&mut self) -> Step {
        let (loops, depth, head) = (self.path.loops(), self.start.at.depth, self.start.at.node);
        let (mut journal, mut has_left_head) = (self.path.state.journal().len(), false);
        loop {
            let at = self.path.state.at();
            let is_own = at.depth == depth;
            if at.depth < depth || (is_own && !loops.contains(self.of, at.node)) || self.is_hopeless(journal)
            {
                return Err(Halt::PathEnded);
            }
            journal = self.path.state.journal().len();
            self.path.begin_step();
            let mut machine = Machine::new(self.path, &mut self.scout);
            match machine.run_node()? {
                Next::Node(_) if is_own && at.node == head && has_left_head => {
                    return if self.is_hopeless(journal) { Err(Halt::PathEnded) } else { Ok(()) };
                }
                // No bound counts these iterations.
                Next::Node(next) if is_own && next == head => machine.state.move_to(head, 0),
                Next::Node(next) => machine.go_to(next)?,
                Next::Return => machine.return_from_call(),
                Next::Moved => {}
            }
            if is_own {
                self.note_test(at.node);
            }
            has_left_head = true;
        }
    }

    /// The journal is new from this entry on.
    fn is_hopeless(&self, journal: usize) -> bool {
        let (path, body) = (&*self.path, self.path.state.frame().body);
        let is_bodiless = |it: &Assumption| matches!(it, Assumption::World(WorldAssumption::Bodiless(_)));
        let instrs = &body.nodes[path.state.at().node].instrs;
        self.scout.has_lost_inputs
            || path.work() > self.until_work
            || path.state.journal()[journal..].iter().any(|it| !matches!(it.what, Happening::Output(_)))
            || path.ledger.assumptions.iter().any(is_bodiless)
            || body.volatile_accesses.iter().any(|&span| instrs.iter().any(|it| it.span.contains(span)))
    }

    /// Whether a concrete run has moved on in a stream.
    fn has_read(&self) -> bool {
        self.given.zip(self.path.given.as_ref()).is_some_and(|(whole, start)| !whole.starts_with(start))
    }

    fn note_test(&mut self, node: NodeId) {
        let (at, loops) = (self.path.state.at(), self.path.loops());
        if at.depth == self.start.at.depth
            && let node = &self.path.state.frame().body.nodes[node]
            && let Terminator::Branch { then, otherwise, .. } = node.terminator
            && [[then, otherwise], [otherwise, then]]
                .iter()
                .any(|&[taken, other]| taken == at.node && !loops.contains(self.of, other))
            && !self.tests.iter().any(|it| it.0 == node.span)
        {
            self.tests.push((node.span, at.node == then));
        }
    }
}

fn unless_ended<T>(step: Step<T>) -> Step<Option<T>> {
    match step {
        Err(Halt::PathEnded) => Ok(None),
        step => step.map(Some),
    }
}
