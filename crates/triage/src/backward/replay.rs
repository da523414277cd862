//! Going over one path again with all of its conditions, to learn which of them are worth tracking.

use pathfold_flow::{Point, Use};
use pathfold_ir::{FunctionId, Op, Scalar};
use rustc_hash::FxHashSet;

use super::call::Frame;
use super::claim::Claim;
use super::query::{Condition, Query};
use super::range::EQUAL;
use super::round::{ItemId, Link, Round};
use super::stepper::Stepper;
use super::term::Term;

/// Of the ways in which one path's writes may overlap, so many are followed.
const MOST_CASES: usize = 4;

pub(super) enum Lesson {
    /// These conditions of the path contradict each other, or the fault.
    Conflict(Vec<Point>),
    /// None do. These may yet, if they are followed further, into callees and callers.
    Consistent(Vec<Point>),
}

impl Stepper<'_> {
    pub(super) fn replay(&mut self, round: &Round, path: &[ItemId]) -> Lesson {
        let item = |id: ItemId| &round.items[id];
        let mut cases: Vec<(Query, Vec<Frame>)> =
            Vec::from_iter(path.first().map(|&it| (Query::clone(&item(it).query), Vec::new())));
        (self.dropped, self.has_guessed) = (Some(Vec::new()), false);
        // In the callers of the function that has the source, a condition matters only if it bears on one from before.
        let (mut is_past_source, mut own) = (false, FxHashSet::default());
        for pair in path.windows(2) {
            let (old, new) = (item(pair[0]), item(pair[1]));
            let (first_conflict, mut next) = (self.conflicts.len(), Vec::new());
            is_past_source |= matches!(new.link, Link::Caller(_)) && old.query.claim().is_none();
            for (mut query, mut frames) in cases {
                if old.at.instr == 0 {
                    query
                        .conditions
                        .retain(|it| it.is_tracked || !is_past_source || own.contains(&it.origin));
                }
                own.extend(query.conditions.iter().map(|it| it.origin).filter(|_| !is_past_source));
                self.work += 1 + query.conditions.len() as u64;
                let call = Point { instr: old.at.instr.saturating_sub(1), ..old.at };
                let queries = match new.link {
                    Link::Instructions(_) => self.run(old.at, query).1,
                    Link::Edge { matters, .. } if matters || self.is_about_fault(new.at, &query) => {
                        let kept =
                            query.conditions.iter().filter(|it| own.contains(&it.origin) || it.is_tracked);
                        own.extend(
                            self.is_related(new.at, kept.flat_map(|it| it.claim.terms())).then_some(old.at),
                        );
                        Vec::from_iter(self.take_side(new.at, old.at.node, query))
                    }
                    Link::Over(_, callee) => {
                        let may_refuse = self.may_refuse(call, callee, &query);
                        own.extend(may_refuse.then_some(call));
                        self.dropped.iter_mut().for_each(|it| it.extend(may_refuse.then_some(call)));
                        Vec::from_iter(self.pass_over(call, callee, query))
                    }
                    Link::Exit => {
                        Vec::from_iter(self.enter(call, new.at.function, &query).map(|(frame, exit)| {
                            frames.push(frame);
                            exit
                        }))
                    }
                    Link::Through(..) => {
                        Vec::from_iter(frames.pop().and_then(|frame| self.leave(&frame, &query)))
                    }
                    Link::Caller(_) => Vec::from_iter(self.at_call(new.at, old.at.function, &[], &query)),
                    _ => vec![query],
                };
                let is_on_path =
                    |it: &Query| it.fault == new.query.fault || it.claim().or(new.query.claim()).is_none();
                next.extend(queries.into_iter().filter(is_on_path).map(|it| (it, frames.clone())));
            }
            next.truncate(MOST_CASES);
            cases = next;
            if cases.is_empty() {
                self.dropped = None;
                return Lesson::Conflict(
                    self.conflicts.drain(first_conflict..).flat_map(|it| it.1).collect(),
                );
            }
            self.conflicts.truncate(first_conflict);
        }
        let mut loose = self.dropped.take().unwrap_or_default();
        let left = cases.iter().flat_map(|it| &it.0.conditions);
        loose.extend(left.filter(|it| !self.is_incidental(it)).map(|it| it.origin));
        loose.retain(|it| own.contains(it) || !is_past_source);
        Lesson::Consistent(loose)
    }

    /// What the library gives is an input, and a search for a trace knows all about integers. Other values are not free.
    pub(super) fn drop_condition(&mut self, at: Point, condition: Condition) {
        let is_incidental = self.is_incidental(&condition);
        let Some(dropped) = self.dropped.as_mut().filter(|_| !is_incidental) else { return };
        dropped.push(condition.origin);
        let (facts, op) = (self.facts, at.get(&self.facts.program).map(|it| &it.op));
        let is_free = match op {
            Some(op @ Op::Call(_)) => !facts.is_opaque(at, op) && facts.externals_at(at).next().is_some(),
            Some(Op::Convert { from_ty, .. }) => matches!(from_ty, Scalar::Int { .. }),
            Some(Op::Arithmetic { .. } | Op::Shift { .. } | Op::Copy { .. } | Op::Offset { .. }) | None => {
                true
            }
            _ => false,
        };
        // What lies behind a lost pointer is not free, nor what a lost index selects, unless that is text.
        let is_hidden = |term| match term {
            Term::Load(address, width, _) if self.terms.about(address).is_vague => {
                width.bits > 8 || self.terms.about(self.terms.object(address)).is_vague
            }
            _ => false,
        };
        let is_free = is_free && !condition.claim.terms().any(|it| self.terms.any_part(it, &is_hidden));
        self.has_guessed |= condition.is_tracked && !is_free;
    }

    /// A flag that is set on this path may not be on another, so the decisions before that matter too.
    pub(super) fn note_met(&mut self, at: Point, condition: Condition) {
        let counts = at != condition.origin && !self.is_incidental(&condition);
        self.dropped.iter_mut().for_each(|it| it.extend(counts.then_some(condition.origin)));
    }

    /// That a pointer is followed, or that a write misses, nearly always holds. It is tracked only for a conflict.
    fn is_incidental(&self, condition: &Condition) -> bool {
        match condition.claim {
            Claim::Followed(_) | Claim::Together(_, _, false) => true,
            Claim::Ordered { orders, .. } if orders != EQUAL => {
                condition.origin.get(&self.facts.program).is_some_and(|it| matches!(it.op, Op::Store { .. }))
            }
            _ => false,
        }
    }

    /// Whether a callee is given something that the fault is about, and may not return for that.
    fn may_refuse(&self, call: Point, callee: FunctionId, query: &Query) -> bool {
        let (facts, parameters) = (self.facts, &self.body(callee).parameters);
        let used = facts.used(Use::Dereference, callee);
        self.is_about_fault(call, query)
            && (facts.may_refuse(callee) || parameters.iter().any(|&it| used.has(it)))
    }
}
