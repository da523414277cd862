//! The conditions of decisions, and which of them may bear on a query.

use pathfold_flow::Point;
use pathfold_ir::{FunctionId, NodeId, Op, Operand, Scalar, Terminator};

use super::claim::Claim;
use super::query::{Condition, Query};
use super::range::Range;
use super::stepper::Stepper;
use super::term::{ANY, Term, TermId, slot_bit};

impl Stepper<'_> {
    /// Whether a node reads something that the query is about, so that its conditions may rule that out at once.
    pub(super) fn is_related(&self, at: Point, terms: impl Iterator<Item = TermId> + Clone) -> bool {
        let (node, typed) = (&self.body(at.function).nodes[at.node], &self.facts.typed);
        let (slots, loads) = terms
            .clone()
            .map(|it| self.terms.about(it))
            .fold((0, 0), |all, it| (all.0 | it.slots, all.1 | it.loads));
        let has =
            |is_wanted: &dyn Fn(Term) -> bool| terms.clone().any(|it| self.terms.any_part(it, is_wanted));
        let is_known = |operand| matches!(operand, Operand::Slot(slot) if slots & slot_bit(slot) != 0 && has(&|it| it == Term::Slot(slot)));
        let is_read = |op: &Op| match *op {
            Op::Load { ty, address, .. } if loads > 0 => {
                let read = typed.touched(at.function, address, Some(ty.size()));
                has(&|it| matches!(it, Term::Load(_, _, places) if typed.overlap(places, read)))
            }
            _ => false,
        };
        node.terminator.operands().into_iter().any(is_known)
            || node.instrs.iter().any(|it| is_read(&it.op) || it.op.operands().into_iter().any(is_known))
    }

    pub(super) fn is_about_fault(&self, at: Point, query: &Query) -> bool {
        query.claim().is_some_and(|it| self.is_related(at, it.terms()))
    }

    /// `side` is the start of the node that the decision leads to.
    pub(super) fn minds_side(&self, decision: Point, side: Point, query: &Query) -> bool {
        self.tracked.contains(&side) || self.is_related(decision, query.terms())
    }

    /// Adds what sends a decision to one of its sides.
    pub(super) fn take_side(&mut self, decision: Point, side: NodeId, mut query: Query) -> Option<Query> {
        let (function, origin) = (decision.function, Point { node: side, instr: 0, ..decision });
        match self.body(function).nodes[decision.node].terminator {
            Terminator::Branch { condition, then, otherwise }
                if then != otherwise && !matches!(condition.ty, Scalar::Float(_)) =>
            {
                let [left, right] = [condition.left, condition.right].map(|it| self.tested(function, it));
                self.assume(
                    origin,
                    query,
                    Claim::compared(condition.comparison, condition.ty, left, right, side == then),
                )
            }
            Terminator::Switch { value, ty, ref cases, default } => {
                let (value, range) = (self.term(function, value), |it: &pathfold_ir::Case| {
                    Range::between(it.low, it.high, ty.bits())
                });
                let ranges: Vec<_> = match Vec::from_iter(cases.iter().filter(|it| it.target == side))[..] {
                    [] => cases.iter().filter_map(|it| range(it).complement()).collect(),
                    [only] if side != default => vec![range(only)],
                    _ => Vec::new(),
                };
                let is_tracked = self.tracked.contains(&origin);
                for range in ranges {
                    self.put(
                        origin,
                        &mut query,
                        Condition { claim: Claim::Within(value, range), origin, is_tracked },
                    )?;
                }
                self.checked(origin, query)
            }
            _ => Some(query),
        }
    }

    /// The address of a member is not null even if the structure's is, so testing it shows nothing.
    pub(super) fn tested(&mut self, function: FunctionId, operand: Operand) -> TermId {
        match operand {
            Operand::Slot(slot) if self.graph(function).member_addresses.contains(&slot) => ANY,
            _ => self.term(function, operand),
        }
    }
}
