//! The control flow of a lazy search: its start, its decisions and its loops.

use pathfold_flow::LoopId;
use pathfold_ir::{Comparison, NodeId, Op, Scalar, Terminator};
use pathfold_wire::TreeKind;

use super::Plan;
use super::notes::Note;
use super::plan::Extent;
use crate::machine::{Machine, Step};
use crate::record::ForkLabels;
use crate::value::Value;

/// An iteration that forks counts for this many that don't.
const FORKING_ITERATION: u64 = 16;
/// The count of a loop whose state at the head stands for all later iterations.
const WIDENED: u64 = u64::MAX;
/// What an instruction costs here, against a step of an ordinary run.
const INSTRUCTION_WORK: u64 = 4;

impl Machine<'_> {
    pub(super) fn run_node_lazily(&mut self, plan: &Plan) -> Step {
        if self.state.at.depth == 0 {
            self.start_lazily(plan);
            return Ok(());
        }
        let node = self.enter_node()?;
        while let Some(instr) = node.instrs.get(self.state.at.instr as usize) {
            if matches!(instr.op, Op::Destroy { .. } | Op::CheckIndex { .. }) {
                self.state.at.instr += 1;
                continue;
            }
            self.ledger.extra_work += INSTRUCTION_WORK;
            self.begin_attempt();
            self.settle_operands(plan, instr.op.operands());
            match self.waypoint_here(plan) {
                Some(waypoint) => {
                    self.pass_waypoint(plan, waypoint, &instr.op, |it| it.execute_lazily(plan, &instr.op))?
                }
                None => self.execute_lazily(plan, &instr.op)?,
            }
            self.end_attempt();
            if self.state.at.arriving {
                return Ok(());
            }
            self.state.at.instr += 1;
        }
        self.begin_attempt();
        self.use_no_garbage(plan, node.terminator.operands())?;
        self.pass_terminator(plan)?;
        let next = match &node.terminator {
            Terminator::Jump(target) => *target,
            Terminator::Return => {
                self.end_attempt();
                return self.leave_function();
            }
            decision => match self.bypass(plan, decision) {
                Some(end) => end,
                None => self.decide_lazily(plan, decision)?,
            },
        };
        self.end_attempt();
        self.travel(plan, next)
    }

    fn start_lazily(&mut self, plan: &Plan) {
        let (function, facts) = (&self.program.functions[self.entry], &plan.facts);
        let body = function.body.as_ref().expect("a search starts in a function with a body");
        self.create_fixed_objects();
        self.enter_function(self.entry, body);
        self.record_node(|_| TreeKind::Root);
        let is_root = facts.callers(self.entry).is_empty();
        for &global in &plan.variables {
            if !(is_root && function.name == "main") || self.program.globals[global].initial.is_none() {
                self.forget_contents(plan, self.global_pointer(global).object);
            }
        }
        for &slot in body.parameters.iter().chain(&body.variadic).chain(&body.result) {
            self.assign(slot, Value::Unset);
        }
        for &slot in &body.parameters {
            let value = self.settle(plan, slot);
            if let (Some(pointer), true) = (self.sides_of(value).1, is_root) {
                self.state.change_header(pointer.object, |header| header.alias.may_be_freed = false);
            }
        }
        if let (&[_, arguments, ..], true) = (&body.parameters[..], is_root && function.name == "main") {
            self.name_the_program(plan, arguments);
        }
        self.end_attempt();
    }

    /// Passes over a decision that is not in the slice, and gives the node where its sides meet.
    fn bypass(&mut self, plan: &Plan, decision: &Terminator) -> Option<NodeId> {
        let point = Some(self.point()).filter(|_| plan.options.slice)?;
        let end = plan.relevance(self.level(plan), point.function).bypass(point.node)?;
        if self.state.frame().routine.loops.test(point.node).is_none() && self.is_foregone(decision) {
            return None;
        }
        self.take_note(plan, Note::Sliced);
        self.forget_effects_of(plan, Extent::Between(point.node, Some(end)));
        Some(end)
    }

    /// Whether the values decide it without a fork, so that following it costs little and forgets nothing.
    fn is_foregone(&mut self, decision: &Terminator) -> bool {
        let values: Vec<_> = decision.operands().into_iter().map(|it| self.operand(it)).collect();
        let is_float = matches!(decision, Terminator::Branch { condition, .. } if matches!(condition.ty, Scalar::Float(_)));
        !is_float
            && matches!(
                values[..],
                [Value::Known(_)]
                    | [Value::Known(_), Value::Known(_)]
                    | [Value::Pointer(_), Value::NULL]
                    | [Value::NULL, Value::Pointer(_)]
            )
    }

    fn decide_lazily(&mut self, plan: &Plan, decision: &Terminator) -> Step<NodeId> {
        self.settle_operands(plan, decision.operands());
        match *decision {
            Terminator::Branch { ref condition, then, otherwise } => {
                let holds = match condition.ty {
                    Scalar::Int { .. } => self.compare(condition)?,
                    _ => self.compare_lazily(condition),
                };
                let side = self.branch(&[holds, self.not(holds)], ForkLabels::of_decision)?;
                let equal_side = usize::from(condition.comparison == Comparison::NotEqual);
                let is_equality = matches!(condition.comparison, Comparison::Equal | Comparison::NotEqual);
                if condition.ty == Scalar::Pointer && is_equality && side == equal_side {
                    self.unify(plan, condition.left, condition.right);
                }
                Ok(if side == 0 { then } else { otherwise })
            }
            Terminator::Switch { value, ty, ref cases, default } => {
                Ok(self.switch(value, ty, cases)?.unwrap_or(default))
            }
            Terminator::Jump(_) | Terminator::Return => unreachable!("only a decision is decided"),
        }
    }

    fn travel(&mut self, plan: &Plan, to: NodeId) -> Step {
        let from = std::mem::replace(&mut self.state.at.node, to);
        (self.state.at.instr, self.state.at.arriving) = (0, true);
        let loops = &self.state.frame().routine.loops;
        for around in loops.around(to) {
            if loops.contains(around, from) {
                return if loops.head(around) == to { self.repeat(plan, around) } else { Ok(()) };
            }
            self.enter_loop(around);
            if plan.widens_on_entry() && loops.head(around) == to && loops.innermost(to) == Some(around) {
                self.widen_loop(plan, around);
            }
        }
        Ok(())
    }

    /// After a few iterations, all that the loop may change becomes unknown. One more then stands for the rest.
    fn repeat(&mut self, plan: &Plan, of: LoopId) -> Step {
        let (counter, has_forked) = (self.state.frame().forking_iterations(of), self.has_forked_in(of));
        let count = match self.state.slot(counter) {
            Value::Known(count) if count != WIDENED => count + if has_forked { FORKING_ITERATION } else { 1 },
            _ => return self.drop_path("the iteration before stands for all later ones".to_owned()),
        };
        self.state.set_slot(counter, Value::Known(count));
        if plan.widens_at_once() || count >= FORKING_ITERATION * u64::from(plan.options.unroll) {
            self.widen_loop(plan, of);
        }
        self.state.at.last_iteration_forked = has_forked;
        self.begin_iteration(of);
        Ok(())
    }

    fn widen_loop(&mut self, plan: &Plan, of: LoopId) {
        self.take_note(plan, Note::Widened);
        self.forget_effects_of(plan, Extent::Loop(self.state.at.node));
        self.state.set_slot(self.state.frame().forking_iterations(of), Value::Known(WIDENED));
    }
}
