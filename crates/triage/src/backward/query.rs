//! All that a path needs of the state at a point.

use std::rc::Rc;

use pathfold_flow::Point;

use super::claim::Claim;
use super::invariant::InvariantId;
use super::term::TermId;

const MOST_ALIKE: usize = 8;

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Query {
    pub(super) fault: Need,
    /// Sorted.
    pub(super) conditions: Vec<Condition>,
}

/// What it takes for the sink to have the fault.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Need {
    Claim(Claim),
    /// Nothing more: the bad value comes from here.
    Source(Point),
    /// Nothing more that can be said: the search has lost the value here.
    Lost(Point),
    /// It would have lost the value, but for this.
    Denied(InvariantId),
    /// It is no concern of this callee's.
    Outside,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Condition {
    pub(super) claim: Claim,
    /// The side of a decision, or the instruction, that asks for it.
    pub(super) origin: Point,
    /// Otherwise it lasts only while that costs nothing.
    pub(super) is_tracked: bool,
}

impl Query {
    pub(super) fn new(fault: Need) -> Self {
        Self { fault, conditions: Vec::new() }
    }

    pub(super) fn claim(&self) -> Option<Claim> {
        if let Need::Claim(claim) = self.fault { Some(claim) } else { None }
    }

    pub(super) fn claims(&self) -> impl Iterator<Item = Claim> + Clone {
        self.claim().into_iter().chain(self.conditions.iter().map(|it| it.claim))
    }

    pub(super) fn terms(&self) -> impl Iterator<Item = TermId> + Clone {
        self.claims().flat_map(Claim::terms)
    }

    /// Claims about one value lie side by side, so only its neighbours may make it needless, or it them.
    pub(super) fn add(&mut self, condition: Condition) {
        let replaces = |one: &Condition, other: &Condition| {
            one.is_tracked >= other.is_tracked && one.claim.implies(other.claim)
        };
        let mut at = self.conditions.partition_point(|it| it.claim < condition.claim);
        for neighbour in (at.saturating_sub(1)..self.conditions.len().min(at + 1)).rev() {
            if replaces(&self.conditions[neighbour], &condition) {
                return;
            } else if replaces(&condition, &self.conditions[neighbour]) {
                self.conditions.remove(neighbour);
                at = at.min(neighbour);
            }
        }
        self.conditions.insert(at, condition);
    }

    /// Where many queries about one value meet, a further one keeps only what it shares with the closest. Else each
    /// decision could double them.
    pub(super) fn widen(&mut self, others: &[Rc<Self>]) {
        let alike = || others.iter().filter(|it| it.claim() == self.claim());
        let shared = |other: &&Rc<Self>| self.conditions.iter().filter(|it| other.has(it.claim)).count();
        if alike().count() >= MOST_ALIKE
            && let Some(closest) = alike().max_by_key(shared)
        {
            self.conditions.retain(|it| closest.has(it.claim));
        }
    }

    fn has(&self, condition: Claim) -> bool {
        self.conditions.binary_search_by_key(&condition, |it| it.claim).is_ok()
            || self.conditions.iter().any(|it| it.claim.implies(condition))
    }

    /// Whether every state that meets the other meets this one.
    pub(super) fn covers(&self, other: &Self) -> bool {
        self.claim().is_none_or(|own| other.claim() == Some(own))
            && self.conditions.iter().all(|own| other.has(own.claim))
    }

    /// The origins of some conditions that can't hold together, or not with the fault.
    pub(super) fn conflict(&self, mut is_contradictory: impl FnMut(&[Claim]) -> bool) -> Option<Vec<Point>> {
        let all: Vec<_> = self.claims().collect();
        is_contradictory(&all).then(|| {
            let (mut core, first) = (all, usize::from(self.claim().is_some()));
            let mut origins: Vec<_> = self.conditions.iter().map(|it| it.origin).collect();
            // What is tracked anyway is left out last.
            for is_tracked in [false, true] {
                for index in (first..core.len()).rev() {
                    let claim = core.remove(index);
                    let is_due =
                        self.conditions.iter().any(|it| it.claim == claim && it.is_tracked == is_tracked);
                    if is_due && is_contradictory(&core) {
                        origins.remove(index - first);
                    } else {
                        core.insert(index, claim);
                    }
                }
            }
            origins
        })
    }
}
