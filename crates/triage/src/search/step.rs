//! The control flow of a lazy search: its start, its decisions and its loops.

use pathfold_exec::{ForkLabels, Next, Step};
use pathfold_flow::{LoopId, Use};
use pathfold_ir::{Comparison, Id, NodeId, Op, Operand, Scalar, Terminator};
use pathfold_state::Value;
use pathfold_state::cell::FORKING_ITERATIONS;

use super::invariant::SUMMARISED;
use super::notes::Note;
use super::plan::Nodes;
use super::{Tracer, Zeal};

/// An iteration that forks counts for this many that don't.
const FORKING_ITERATION: u64 = 16;
/// What an instruction costs here, against a step of an ordinary run.
const INSTRUCTION_WORK: u64 = 4;

impl Tracer<'_, '_> {
    pub(super) fn run_node_lazily(&mut self) -> Step<Next> {
        let node = &self.state.frame().body.nodes[self.state.at().node];
        while let Some(instr) = node.instrs.get(self.state.at().instr as usize) {
            let is_protection = matches!(instr.op, Op::SetReadOnly { .. });
            if (is_protection && self.plan.target.fault != crate::Fault::Bounds)
                || matches!(
                    instr.op,
                    Op::Destroy { .. }
                        | Op::NoResult
                        | Op::Invariant { .. }
                        | Op::CheckList { .. }
                        | Op::CheckPointer { .. }
                        | Op::CheckSequenced { .. }
                        | Op::SpanRows { .. }
                        | Op::Meet { .. }
                        | Op::Turn { .. }
                )
            {
                self.state.pass_instruction();
                continue;
            }
            self.ledger.extra_work += INSTRUCTION_WORK;
            self.begin_attempt();
            self.settle_operands(instr.op.operands());
            self.execute_lazily(&instr.op)?;
            self.end_attempt();
            if self.state.at().arriving {
                return Ok(Next::Moved);
            }
            self.state.pass_instruction();
        }
        self.begin_attempt();
        self.check_sink()?;
        self.use_nothing_unset(node.terminator.operands())?;
        let next = match &node.terminator {
            Terminator::Jump(target) => *target,
            Terminator::Return => {
                self.end_attempt();
                return self.leave_function();
            }
            decision => match self.bypass(decision) {
                Some(end) => end,
                None => self.decide_lazily(decision)?,
            },
        };
        self.travel(next)?;
        self.end_attempt();
        Ok(Next::Moved)
    }

    pub(super) fn start_lazily(&mut self) {
        let (function, facts) = (&self.program.functions[self.entry], &self.plan.facts);
        let body = function.body.as_ref().expect("a search starts in a function with a body");
        self.begin_path(body);
        let is_root = facts.callers(self.entry).is_empty()
            && (facts.is_entry(self.entry) || !facts.can_run(self.entry));
        for &global in &facts.variables {
            if !(is_root && function.name == "main") || self.program.globals[global].initial.is_none() {
                self.forget_contents(self.global_pointer(global).object);
            }
        }
        for &slot in body.parameters.iter().chain(&body.variadic).chain(&body.result) {
            self.assign(slot, Value::Unknown);
        }
        for &slot in &body.parameters {
            let value = self.settle(slot);
            if let (Some(pointer), true) = (self.sides_of(value).1, is_root) {
                self.state.change_header(pointer.object, |header| header.alias.may_be_freed = false);
            }
        }
        if let (&[_, arguments, ..], true) = (&body.parameters[..], is_root && function.name == "main") {
            self.name_the_program(arguments);
        }
        self.end_attempt();
    }

    /// Passes over a decision that is not in the slice, and gives the node where its sides meet.
    fn bypass(&mut self, decision: &Terminator) -> Option<NodeId> {
        let point = Some(self.point()).filter(|_| self.plan.options.slice)?;
        let end = self.plan.relevance(self.plan.level(&self.state), point.function).bypass(point.node)?;
        if self.loops().test(point.node).is_none() && self.is_foregone(decision) {
            return None;
        }
        let between = Nodes::Between(point.node, Some(end));
        if self.is_disturbed_by(between, &[])
            || self.may_be_displaced_by(&self.stretch(between).effects)
            || self.may_crash_in(between)
        {
            return None;
        }
        self.take_note(Note::Sliced(Some(end)));
        self.forget_effects_of(between, &[]);
        Some(end)
    }

    /// Whether the nodes may use a null pointer that the path has, so that a trace must not pass over them.
    fn may_crash_in(&mut self, which: Nodes) -> bool {
        if !self.minds_crashes() {
            return false;
        }
        let (stretch, facts, function) = (self.stretch(which), &self.plan.facts, self.point().function);
        let used = stretch
            .dereferenced
            .get_or_init(|| facts.used_in(Use::Dereference, function, &stretch.nodes, &[]));
        stretch.read.iter().any(|&slot| {
            used.has(slot) && self.is_live_after(which, slot) && {
                let value = self.operand(Operand::Slot(slot));
                self.may_be_the_null(value)
            }
        })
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

    fn decide_lazily(&mut self, decision: &Terminator) -> Step<NodeId> {
        self.settle_operands(decision.operands());
        match *decision {
            Terminator::Branch { ref condition, then, otherwise } => {
                let holds = match condition.ty {
                    Scalar::Int { .. } => self.compare(condition)?,
                    _ => self.compare_lazily(condition),
                };
                let side = self.machine.branch(&[holds, self.not(holds)], ForkLabels::of_decision)?;
                let equal_side = usize::from(condition.comparison == Comparison::NotEqual);
                let is_equality = matches!(condition.comparison, Comparison::Equal | Comparison::NotEqual);
                if condition.ty == Scalar::Pointer && is_equality && side == equal_side {
                    self.unify(condition.left, condition.right);
                }
                Ok(if side == 0 { then } else { otherwise })
            }
            Terminator::Switch { value, ty, ref cases, default } => {
                Ok(self.switch(value, ty, cases)?.unwrap_or(default))
            }
            Terminator::Jump(_) | Terminator::Return => unreachable!("only a decision is decided"),
        }
    }

    fn travel(&mut self, to: NodeId) -> Step {
        let from = self.state.at().node;
        self.state.move_to(to, 0);
        let loops = self.loops();
        for around in loops.around(to) {
            if loops.contains(around, from) {
                return if loops.head(around) == to { self.repeat(around) } else { Ok(()) };
            }
            self.enter_loop(around);
        }
        Ok(())
    }

    /// After a few iterations, the loop is summarised.
    fn repeat(&mut self, of: LoopId) -> Step {
        let (counter, has_forked) = (FORKING_ITERATIONS.of(of.index()), self.has_forked_in(of));
        self.state.depend_on(counter);
        let count = self.state.get(counter);
        let next = count + if has_forked { FORKING_ITERATION } else { 1 };
        let is_due = match self.plan.zeal() {
            Zeal::Proof if has_forked => true,
            _ => count >= SUMMARISED || next >= FORKING_ITERATION * u64::from(self.plan.options.unroll),
        };
        if is_due {
            self.summarise(of, count)?;
        } else {
            self.state.set(counter, next);
        }
        self.begin_iteration(of, has_forked);
        Ok(())
    }
}
