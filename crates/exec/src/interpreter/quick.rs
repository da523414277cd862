//! Shortcuts for the commonest instructions, when their operands are concrete and nothing can go wrong.
//!
//! Each gives up, having changed nothing, as soon as that is in doubt. The general rule then decides.

use pathfold_flow::LoopId;
use pathfold_ir::{Arithmetic, Comparison, Condition, Id, NodeId, NodeKind, Op, Operand, Scalar, Terminator};
use pathfold_smt::{mask, sign_extend};
use pathfold_state::cell::IS_LOOK_DUE;
use pathfold_state::{Offset, Pointer, Value};

use crate::{Access, Machine, Step};

impl Machine<'_, '_> {
    /// Runs the rest of this step and at most so many further ones. Gives the node that follows them, or nothing if it
    /// has stopped at something that is left to the general rule.
    ///
    /// The position and the count of steps are stored only where someone may look, since stores are the bottleneck.
    #[inline(always)]
    pub(super) fn run_quickly(&mut self, mut further: u64, passes_joins: bool) -> Step<Option<NodeId>> {
        let (nodes, loops, mut id) = (&self.state.frame().body.nodes, self.loops(), self.state.at().node);
        let (mut node, mut uncounted, is_watched) = (&nodes[id], further, further == 0);
        let mut rest = node.instrs.get(self.state.at().instr as usize..).unwrap_or_default();
        let next = 'nodes: loop {
            while let [instr, later @ ..] = rest {
                if self.execute_quickly(&instr.op, is_watched).is_none() {
                    break 'nodes None;
                }
                rest = later;
            }
            let next = match node.terminator {
                Terminator::Jump(target) if !self.state.peek(IS_LOOK_DUE) => target,
                Terminator::Branch { ref condition, then, otherwise } => {
                    match self.decide_quickly(condition, loops.test(id)) {
                        Some(true) => then,
                        Some(false) => otherwise,
                        None => break None,
                    }
                }
                _ => break None,
            };
            if further == 0 || (!passes_joins && nodes[next].kind == NodeKind::Connector) {
                break Some(next);
            }
            if loops.is_boundary(id, next) && !self.count_on(loops, id, next) {
                self.ledger.steps += std::mem::replace(&mut uncounted, further) - further;
                self.state.move_to(next, 0);
                self.cross_loop_boundary(loops, id, next)?;
            }
            let (busy, empty) = loops.past_empty_nodes(next);
            let skips = passes_joins && u64::from(empty) < further && !self.state.peek(IS_LOOK_DUE);
            (id, further) = if skips { (busy, further - 1 - u64::from(empty)) } else { (next, further - 1) };
            node = &nodes[id];
            rest = &node.instrs;
        };
        self.ledger.steps += uncounted - further;
        self.state.move_to(id, (node.instrs.len() - rest.len()) as u32);
        self.state.begin_step();
        Ok(next)
    }

    /// Gives nothing if the instruction is left to the general rule. A host that lets the machine run on by itself need
    /// not hear of stores.
    #[inline(always)]
    pub(crate) fn execute_quickly(&mut self, op: &Op, is_watched: bool) -> Option<()> {
        match *op {
            Op::Arithmetic { to, op, ty: Scalar::Int { bits, signed }, left, right } => {
                let (left, right) = (self.known(left, bits, signed)?, self.known(right, bits, signed)?);
                self.assign(to, Value::Known(arithmetic(op, bits, signed, left, right)?));
            }
            Op::Convert {
                to,
                from_ty: Scalar::Int { bits, signed },
                to_ty: Scalar::Int { bits: to_bits, .. },
                operand,
            } => {
                let value = self.known(operand, bits, signed)?;
                self.assign(to, Value::Known(value as u64 & mask(to_bits)));
            }
            Op::Offset { to, base, index, index_ty: Scalar::Int { bits, signed }, scale, is_checked } => {
                let bytes = self.known(index, bits, signed)?.checked_mul(scale)?;
                let Value::Pointer(base) = self.operand(base) else { return None };
                let offset = base.offset.as_small()?.checked_add(bytes)?;
                if is_checked && offset as u64 > self.state.header(base.object).size.known()? {
                    return None;
                }
                self.assign(to, Pointer { offset: Offset::small(offset)?, ..base }.into());
            }
            Op::Copy { to, from } => {
                match self.operand(from) {
                    // Moving just the word that was written last spares the processor a stall.
                    Value::Known(bits) => self.assign(to, Value::Known(bits)),
                    value => self.assign(to, value),
                }
            }
            Op::Load { to, ty, address, bits: None } => {
                let (address, size) = (self.operand(address), ty.size());
                let (object, offset) = self.plain_place(address, size, Access::Read)?;
                if let Some(bits) = self.state.known_bytes(object, offset, size as u8) {
                    self.assign(to, Value::Known(bits));
                    return Some(());
                }
                let value = self.read_at(object, offset, size as u8);
                if ty == Scalar::Pointer && !matches!(value, Value::Pointer(_) | Value::Known(_)) {
                    return None;
                }
                let value = self.plain_if_split(value);
                self.assign(to, value);
            }
            Op::Store { address, ty, value, bits: None } => {
                let (address, value, size) = (self.operand(address), self.operand(value), ty.size());
                let (object, offset) = self.plain_place(address, size, Access::Write)?;
                match (value, size) {
                    (Value::Known(bits), 1) if !is_watched => {
                        self.state.set_known_bytes(object, offset, 1, bits)
                    }
                    (Value::Known(bits), 4) if !is_watched => {
                        self.state.set_known_bytes(object, offset, 4, bits)
                    }
                    _ => {
                        self.state.note_kept(value);
                        self.write_at(object, offset, size as u8, value);
                    }
                }
            }
            Op::CheckPointer { pointer, target, align, is_accessed, through } => {
                let Value::Pointer(pointer) = self.operand(pointer) else { return None };
                let is_aligned = pointer.offset.as_small()? & i64::from(align - 1) == 0;
                let holds_target =
                    || self.declared_element(pointer.object).is_none_or(|it| it == through.unwrap_or(target));
                return (is_aligned && (!is_accessed || holds_target())).then_some(());
            }
            Op::CheckSequenced { address, other, .. } => {
                let are_apart = match (self.operand(address), self.operand(Operand::Slot(other))) {
                    (Value::Pointer(one), Value::Pointer(other)) => one.object != other.object,
                    (_, other) => other == Value::NULL,
                };
                return are_apart.then_some(());
            }
            _ => return None,
        }
        Some(())
    }

    #[inline(always)]
    fn decide_quickly(&mut self, condition: &Condition, test: Option<(usize, LoopId)>) -> Option<bool> {
        let Scalar::Int { bits, signed } = condition.ty else { return None };
        let (left, right) =
            (self.known(condition.left, bits, signed)?, self.known(condition.right, bits, signed)?);
        let order = if signed { left.cmp(&right) } else { (left as u64).cmp(&(right as u64)) };
        self.watch_loop_test(test, |_| {
            Some(if signed { left.abs_diff(right) } else { (left as u64).abs_diff(right as u64) })
        });
        Some(holds(condition.comparison, order))
    }

    /// A concrete integer, extended to 64 bits.
    #[inline(always)]
    fn known(&mut self, operand: Operand, bits: u8, signed: bool) -> Option<i64> {
        let word = match operand {
            Operand::Slot(slot) => {
                self.path.state.known_slot(self.state.at().base as usize + slot.index())?
            }
            Operand::Constant(word) => word,
            Operand::Global(_) | Operand::Function(_) => return None,
        };
        Some(if signed { sign_extend(word, bits) } else { (word & mask(bits)) as i64 })
    }
}

#[inline(always)]
fn arithmetic(op: Arithmetic, bits: u8, signed: bool, left: i64, right: i64) -> Option<u64> {
    let (result, overflows) = match op {
        Arithmetic::Add => left.overflowing_add(right),
        Arithmetic::Subtract => left.overflowing_sub(right),
        Arithmetic::Multiply => left.overflowing_mul(right),
        Arithmetic::Divide | Arithmetic::Remainder if right <= 0 || (left < 0 && !signed) => return None,
        Arithmetic::Divide => (left / right, false),
        Arithmetic::Remainder => (left % right, false),
        Arithmetic::And => (left & right, false),
        Arithmetic::Or => (left | right, false),
        Arithmetic::Xor => (left ^ right, false),
    };
    let fits = !signed || (!overflows && sign_extend(result as u64, bits) == result);
    fits.then_some(result as u64 & mask(bits))
}

#[inline(always)]
pub(super) fn holds(comparison: Comparison, order: std::cmp::Ordering) -> bool {
    match comparison {
        Comparison::Equal => order.is_eq(),
        Comparison::NotEqual => order.is_ne(),
        Comparison::Less => order.is_lt(),
        Comparison::LessOrEqual => order.is_le(),
        Comparison::Greater => order.is_gt(),
        Comparison::GreaterOrEqual => order.is_ge(),
    }
}
