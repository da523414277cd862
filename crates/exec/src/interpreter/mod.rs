//! The interpreter: one step runs one node of the control-flow graph.

mod arithmetic;
mod assignment;
mod call;
mod exit_handlers;
mod finish;
mod float;
mod invariant;
mod jump;
mod loops;
mod order;
mod pointer;
mod progress;
mod quick;
mod small_inputs;
mod validity;

use pathfold_ir::{Case, Condition, Id, NodeId, Op, Operand, Scalar, SlotId, Terminator};
use pathfold_smt::BinaryOp;
use pathfold_state::{Compound, Value, Word};

use crate::{Access, ForkLabels, Machine, Path, Step};

/// What is left to do when a node has run.
pub enum Next {
    /// To [follow the edge](Machine::go_to) to this one.
    Node(NodeId),
    /// To [return](Machine::return_from_call). The function's objects have ended.
    Return,
    /// Nothing: a call or a jump has moved the path.
    Moved,
}

impl<'p> Machine<'_, 'p> {
    /// Runs the current node up to its end, or up to a call of a function with a body.
    #[inline(always)]
    pub fn run_node(&mut self) -> Step<Next> {
        self.run_nodes(0, false)
    }

    /// The same, but while all is concrete it goes on by itself, for at most so many further steps.
    #[inline(never)]
    pub fn run_nodes(&mut self, mut further: u64, passes_joins: bool) -> Step<Next> {
        loop {
            if let Some(next) = self.run_quickly(std::mem::take(&mut further), passes_joins)? {
                self.end_attempt();
                return Ok(Next::Node(next));
            }
            let node = &self.state.frame().body.nodes[self.state.at().node];
            let Some(instr) = node.instrs.get(self.state.at().instr as usize) else {
                return self.leave_node(&node.terminator);
            };
            self.execute(&instr.op)?;
            self.end_attempt();
            if self.state.at().arriving {
                return Ok(Next::Moved);
            }
            self.state.pass_instruction();
        }
    }

    #[inline(never)]
    pub(crate) fn leave_node(&mut self, terminator: &Terminator) -> Step<Next> {
        let next = match *terminator {
            Terminator::Jump(target) => self.check_endless_loop().and(Ok(target))?,
            Terminator::Branch { ref condition, then, otherwise } => {
                if self.settings.splits_inputs && self.loops().test(self.state.at().node).is_some() {
                    self.split_few_inputs()?;
                }
                if self.decide(condition)? { then } else { otherwise }
            }
            Terminator::Switch { value, ty, ref cases, default } => {
                self.switch(value, ty, cases)?.unwrap_or(default)
            }
            Terminator::Return => return self.leave_function(),
        };
        self.end_attempt();
        Ok(Next::Node(next))
    }

    #[inline(always)]
    pub fn go_to(&mut self, node: NodeId) -> Step {
        let (loops, from) = (self.loops(), self.state.at().node);
        self.state.move_to(node, 0);
        if loops.is_boundary(from, node) {
            self.cross_loop_boundary(loops, from, node)?;
        }
        Ok(())
    }

    #[inline(never)]
    pub fn execute(&mut self, op: &'p Op) -> Step {
        let (to, value) = match *op {
            Op::Copy { to, from } => (to, self.operand(from)),
            Op::LongDouble { to, ref bits } => (to, self.compound_value(Compound::LongDouble(**bits))),
            Op::Unary { to, op, ty, operand } => (to, self.negate_or_complement(op, ty, operand)?),
            Op::Arithmetic { to, op, ty, left, right } => (to, self.arithmetic(op, ty, left, right)?),
            Op::Shift { to, leftward, ty, value, count_ty, count } => {
                let (value, count) = (self.use_operand(value, ty)?, self.use_operand(count, count_ty)?);
                (to, self.shift(leftward, ty, value, count_ty, count)?.into())
            }
            Op::Compare { to, ref condition } => {
                let holds = self.compare(condition)?;
                (to, self.resize(holds, 32, false).into())
            }
            Op::Convert { to, from_ty, to_ty, operand } => {
                let value = self.operand(operand);
                (to, self.convert(value, from_ty, to_ty)?)
            }
            Op::Offset { to, base, index, index_ty, scale, is_checked } => {
                (to, self.index(base, index, index_ty, scale, is_checked)?)
            }
            Op::Distance { to, left, right, scale } => (to, self.distance(left, right, scale)?.into()),
            Op::Member { to, base, offset, ref array } => (to, self.member(base, offset, array.as_deref())?),
            Op::Widen { to, pointer, size } => (to, self.widen(pointer, size)),
            Op::Load { to, ty, address, bits } => {
                let address = self.operand(address);
                match bits {
                    None => (to, self.load(address, ty).map(|value| self.plain_if_split(value))?),
                    Some(bits) => (to, self.load_bits(address, ty, bits)?),
                }
            }
            Op::Unset { slot } => (slot, self.uninitialised_variable(slot)),
            Op::Create { slot, size } => {
                let size = self.use_operand(size, Scalar::SIZE)?;
                (slot, self.create_variable(slot, size)?.into())
            }
            _ => return self.execute_effect(op),
        };
        self.assign(to, value);
        Ok(())
    }

    fn execute_effect(&mut self, op: &'p Op) -> Step {
        match *op {
            Op::CheckIndex { index, index_ty, length } => self.check_index(index, index_ty, length),
            Op::CheckPointer { pointer, target, align, is_accessed, .. } => {
                self.check_pointer(pointer, target, align.into(), is_accessed)
            }
            Op::CheckSequenced { address, other, ref clash } => self.check_sequenced(address, other, clash),
            Op::SpanRows { slot, count, size } => self.span_rows(slot, count, size),
            Op::Meet { site } => self.meet_before_site(site),
            Op::Turn { site, is_first, reversed } => self.turn(site, is_first, reversed),
            Op::Store { address, ty, value, bits } => {
                let (address, value) = (self.operand(address), self.operand(value));
                match bits {
                    None => self.store(address, ty, value),
                    Some(bits) => self.store_bits(address, ty, bits, value),
                }
            }
            Op::CopyBytes { target, source, size } => {
                let (target, source) = (self.operand(target), self.operand(source));
                self.assign_record(target, source, Word::size(size))
            }
            Op::ZeroBytes { target, size } => {
                let target = self.operand(target);
                let area = self.access(target, Word::size(size), Access::Write)?;
                self.fill(&area, Word::size(size), Word::new(0, 8))
            }
            Op::SetReadOnly { slot, is_read_only } => {
                if let Value::Pointer(pointer) = self.operand(Operand::Slot(slot)) {
                    self.state.change_header(pointer.object, |header| header.is_read_only = is_read_only);
                }
                Ok(())
            }
            Op::Destroy { slot } => {
                self.destroy_variable(slot);
                Ok(())
            }
            Op::Call(ref call) => self.call(call),
            Op::NoResult => self.check_missing_result(),
            Op::CheckList { list, wanted } => {
                let list = self.operand(list);
                self.check_list(list, wanted)
            }
            Op::Invariant { holds } => self.invariant(holds),
            Op::Unsupported(ref what) => self.unsupported(what),
            _ => unreachable!("an instruction with a result is executed by `execute`"),
        }
    }

    #[inline(always)]
    pub fn operand(&mut self, operand: Operand) -> Value {
        match operand {
            Operand::Slot(slot) => self.path.state.slot(self.state.at().base as usize + slot.index()),
            Operand::Constant(bits) => Value::Known(bits),
            Operand::Global(global) => self.global_pointer(global).into(),
            Operand::Function(function) => self.function_pointer(function).into(),
        }
    }

    /// An operand as a number, which must be initialised.
    #[inline]
    fn use_operand(&mut self, operand: Operand, ty: Scalar) -> Step<Word> {
        match self.operand(operand) {
            Value::Known(bits) => Ok(Word::new(bits, ty.bits())),
            value => self.use_if(Word::TRUE, value, ty.bits(), &|path| path.operand_name(operand)),
        }
    }

    #[inline(always)]
    pub fn assign(&mut self, slot: SlotId, value: Value) {
        self.path.state.set_slot(self.state.at().base as usize + slot.index(), value);
    }

    #[inline(never)]
    fn decide(&mut self, condition: &Condition) -> Step<bool> {
        let holds = self.compare(condition)?;
        let test = self.loops().test(self.state.at().node);
        if let Some(holds) = holds.known() {
            self.watch_loop_test(test, |path| path.pointer_distance(condition));
            return Ok(holds != 0);
        }
        let side = self.branch(&[holds, self.not(holds)], ForkLabels::of_decision)?;
        self.watch_loop_test(test, |path| path.rounds_left(condition));
        Ok(side == 0)
    }

    /// The target of the case that matches, if one does.
    pub fn switch(&mut self, value: Operand, ty: Scalar, cases: &[Case]) -> Step<Option<NodeId>> {
        let value = self.use_operand(value, ty)?;
        let at_most = if ty.is_signed() { BinaryOp::Sle } else { BinaryOp::Ule };
        let matches = |path: &Path, case: &Case| {
            let (low, high) = (Word::new(case.low, ty.bits()), Word::new(case.high, ty.bits()));
            if low == high {
                return path.eq(value, low);
            }
            path.and(path.binary(at_most, low, value), path.binary(at_most, value, high))
        };
        if let Some(bits) = value.known() {
            let is_hit = |case: &&Case| {
                (case.low == bits || case.low != case.high) && matches(self, case) == Word::TRUE
            };
            return Ok(cases.iter().find(is_hit).map(|case| case.target));
        }
        let condition = |path: &Path, side: usize| match cases.get(side) {
            Some(case) => matches(path, case),
            None => cases.iter().fold(Word::TRUE, |none, case| path.and(none, path.not(matches(path, case)))),
        };
        let side = self.branch_widely(cases.len() + 1, &condition, &ForkLabels::of_decision)?;
        Ok(cases.get(side).map(|case| case.target))
    }
}

impl Path<'_> {
    fn operand_name(&self, operand: Operand) -> Option<String> {
        let Operand::Slot(slot) = operand else { return None };
        self.state.frame().body.slots[slot].name.clone()
    }
}
