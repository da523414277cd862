//! Refuting a report by going backwards from its sink, with what it would take to get there with the fault.
//!
//! A `query` starts as "this pointer is null". Each `instruction` rewrites it, until it is false, or a
//! path comes to the start of the program. Whatever is dropped from a query makes it easier to meet, so a `round` in
//! which every path ends is a proof. The first round minds no condition. A path that survives it is gone over again with
//! all of them (`replay`), and the next round tracks those that matter.

mod call;
mod claim;
mod contradiction;
mod decision;
mod index;
mod instruction;
mod invariant;
mod numbers;
mod query;
mod range;
mod replay;
mod round;
mod salvage;
mod start;
mod stepper;
mod table;
mod tell;
mod term;
mod write;

use pathfold_flow::{Facts, Point};
use pathfold_ir::{Op, Operand, Scalar};
use pathfold_wire::Conflict;

use self::claim::Claim;
pub(crate) use self::index::Index;
use self::query::{Need, Query};
use self::replay::Lesson;
use self::round::{Event, Item, ItemId, Link, Round};
use self::stepper::Stepper;
use self::term::Term;
use crate::search::Target;
use crate::{Fault, Unset};

pub(crate) struct Refutation<'f> {
    stepper: Stepper<'f>,
    sinks: Vec<(Point, Claim)>,
    fault: Fault,
    budget: u64,
    round: Round,
    /// What the next round is to track as well.
    lessons: Vec<Point>,
    /// Why the last path that survived all its conditions was not ruled out.
    obstacle: Option<Obstacle>,
    /// Whether the sink's own function has the fault whenever it gets there. Nothing before the first path.
    is_inevitable: Option<bool>,
}

pub(crate) enum Outcome {
    Refuted(Vec<Conflict>),
    Open(Obstacle),
}

#[derive(Clone)]
pub(crate) struct Obstacle {
    pub(crate) reason: String,
    /// Whether the fault is inevitable at the sink, or a path leads to it from the start of the program, of which every
    /// condition has been followed.
    pub(crate) is_borne_out: bool,
}

impl<'f> Refutation<'f> {
    /// Nothing for a fault that is not about one value at the sink.
    pub(crate) fn new(facts: &'f Facts, index: &'f Index, target: &Target, budget: u64) -> Option<Self> {
        let (mut stepper, mut sinks) = (Stepper::new(facts, index), Vec::new());
        for &sink in &target.sinks {
            for operand in target.operands_at(facts, sink) {
                sinks.push((sink, stepper.claim_of(target.fault, sink, operand)?));
            }
        }
        let (round, lessons, obstacle, is_inevitable) = Default::default();
        let mut refutation =
            Self { stepper, sinks, fault: target.fault, budget, round, lessons, obstacle, is_inevitable };
        refutation.begin_round();
        Some(refutation).filter(|it| !it.sinks.is_empty())
    }

    fn begin_round(&mut self) {
        self.stepper.tracked.extend(self.lessons.drain(..));
        self.stepper.conflicts.clear();
        self.round = Round::default();
        for &(sink, claim) in &self.sinks {
            if let Some(fault) = self.stepper.need(sink, claim) {
                self.round.start(&self.stepper, sink, Query::new(fault), Link::Sink);
            }
        }
    }

    pub(crate) fn work(&self) -> u64 {
        self.stepper.work
    }

    /// Goes on for about this much work.
    pub(crate) fn advance(&mut self, work: u64) -> Option<Outcome> {
        let end = self.stepper.work.saturating_add(work);
        while self.stepper.work < end {
            match self.round.next(&mut self.stepper) {
                Event::Exhausted if self.lessons.is_empty() && self.stepper.is_resigned => {
                    return Some(self.give_up());
                }
                Event::Exhausted if self.lessons.is_empty() => {
                    return Some(Outcome::Refuted(self.conflicts()));
                }
                Event::Exhausted => self.begin_round(),
                _ if self.stepper.work > self.budget => return Some(self.give_up()),
                Event::Nothing => {}
                Event::Broken(invariant) => {
                    self.stepper.broken.insert(invariant);
                    self.begin_round();
                }
                Event::Path(last) if self.learn_from(last) => {}
                Event::Path(_) => return Some(self.give_up()),
            }
        }
        None
    }

    fn give_up(&mut self) -> Outcome {
        let reason = "the search back from the sink uses up its budget (--budget)".to_owned();
        let mut obstacle = self.obstacle.take().unwrap_or(Obstacle { reason, is_borne_out: false });
        obstacle.is_borne_out |= self.is_inevitable == Some(true);
        Outcome::Open(obstacle)
    }

    /// Whether a path has come to a bad value that the program makes, or that it can be started with.
    fn is_real(&self, last: ItemId) -> bool {
        let (facts, Item { at, query, .. }) = (self.stepper.facts, &self.round.items[last]);
        let names_function = |it| self.stepper.terms.any_part(it, &|it| matches!(it, Term::Function(_)));
        match query.fault {
            Need::Lost(_) | Need::Denied(_) => false,
            // A caller could pass that address, but hardly does.
            _ if query.terms().any(names_function) => false,
            Need::Source(_) => true,
            _ if facts.is_entry(at.function) && facts.program.functions[at.function].name == "main" => {
                query.claim().is_some_and(|it| it.terms().all(|it| self.stepper.terms.about(it).slots == 0))
            }
            _ => facts.is_entry(at.function) || !facts.can_run(at.function),
        }
    }

    /// Gives whether there is something left to try.
    fn learn_from(&mut self, last: ItemId) -> bool {
        // The other case of a `free` ends on a condition, and is no way round it.
        let is_good = |it: &(Point, Vec<Point>)| it.1.is_empty() || !self.fault.minds_frees();
        let has_good_value = self.stepper.conflicts.iter().any(is_good);
        // A global that nothing sets is as much a sign that nothing gets here.
        let is_never_set = matches!(self.round.items[last].query.fault, Need::Source(at)
            if at.get(&self.stepper.facts.program).is_some_and(|it| matches!(it.op, Op::Load { .. })));
        self.is_inevitable
            .get_or_insert_with(|| !has_good_value && !is_never_set && self.round.is_unanimous(last));
        let path = self.round.path(last);
        let lesson = self.stepper.replay(&self.round, &path);
        let (Lesson::Conflict(points) | Lesson::Consistent(points)) = &lesson;
        let new: Vec<_> = points.iter().copied().filter(|it| !self.stepper.tracked.contains(it)).collect();
        let is_spurious = matches!(lesson, Lesson::Conflict(_));
        self.lessons.extend(&new);
        if is_spurious && !new.is_empty() {
            return true;
        }
        match path.first().map(|&it| self.round.items[it].link) {
            Some(Link::Obligation(invariant)) => {
                self.stepper.broken.extend(new.is_empty().then_some(invariant))
            }
            _ => {
                let is_real =
                    !is_spurious && !path.is_empty() && !self.stepper.has_guessed && self.is_real(last);
                if is_real || !self.stepper.is_resigned {
                    self.obstacle = Some(Obstacle {
                        reason: self.reason_at(last),
                        is_borne_out: is_real && new.is_empty(),
                    });
                }
                if new.is_empty() && is_real {
                    return false;
                } else if new.is_empty() && std::mem::replace(&mut self.stepper.is_resigned, true) {
                    return true;
                }
            }
        }
        self.begin_round();
        true
    }
}

impl Stepper<'_> {
    /// That an operand of the sink causes the fault.
    fn claim_of(&mut self, fault: Fault, sink: Point, operand: Operand) -> Option<Claim> {
        let (facts, function) = (self.facts, sink.function);
        let (op, value) = (sink.get(&facts.program).map(|it| &it.op), self.term(function, operand));
        Some(match (fault, op) {
            (Fault::Null, _) => Claim::is_zero(value, 64),
            (Fault::Division, Some(&Op::Arithmetic { ty: Scalar::Int { bits, .. }, .. })) => {
                Claim::is_zero(value, bits)
            }
            (Fault::UseAfterFree | Fault::DoubleFree, _) => {
                self.blocks
                    .push((facts.typed.touched(function, operand, None), facts.points_to(function, operand)));
                Claim::Freed(value)
            }
            (Fault::Uninitialised(Unset::Copied), _) => return None,
            (Fault::Uninitialised(Unset::Memory), Some(Op::CopyBytes { .. } | Op::Call(_))) => return None,
            (Fault::Uninitialised(_), Some(op @ Op::Load { to, .. })) if operand == Operand::Slot(*to) => {
                Claim::Unset(self.value_of(sink, op))
            }
            (Fault::Uninitialised(_), _) => Claim::Unset(value),
            _ => return None,
        })
    }
}
