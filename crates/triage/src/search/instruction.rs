//! Instructions in a lazy search. Integers are exact, and floats unknown.

use pathfold_exec::Step;
use pathfold_flow::Object;
use pathfold_ir::{Arithmetic, BitField, Comparison, Condition, IntKind, Op, Operand, Scalar};
use pathfold_smt::BinaryOp;
use pathfold_state::{Value, Word};

use super::Tracer;
use super::lazy::{NULL_PAGES, Reference};

const BYTE: Scalar = Scalar::Int { bits: 8, signed: false };

impl<'p> Tracer<'_, 'p> {
    pub(super) fn execute_lazily(&mut self, op: &'p Op) -> Step {
        self.check_sink()?;
        self.watch_instruction(op);
        if self.move_unset(op)? || self.move_bounds(op)? {
            return Ok(());
        }
        if self.is_easy(op) {
            return self.execute(op);
        }
        let value = match op {
            Op::Call(call) => return self.call_lazily(call),
            Op::Load { .. } | Op::Store { .. } | Op::CopyBytes { .. } | Op::ZeroBytes { .. } => {
                self.access_lazily(op)?
            }
            _ => self.evaluate_lazily(op)?,
        };
        if let Some(to) = op.result() {
            self.assign(to, value);
        }
        Ok(())
    }

    /// Whether the ordinary rule applies, without a fault or a hard query.
    fn is_easy(&mut self, op: &Op) -> bool {
        let mut known = |operand| match self.operand(operand) {
            Value::Known(bits) => Some(bits),
            _ => None,
        };
        match *op {
            Op::Copy { .. }
            | Op::Unary { ty: Scalar::Int { .. }, .. }
            | Op::Compare { condition: Condition { ty: Scalar::Int { .. }, .. }, .. }
            | Op::Convert { from_ty: Scalar::Int { .. }, to_ty: Scalar::Int { .. }, .. } => true,
            Op::Unsupported(_) => true,
            Op::Arithmetic { op, ty: Scalar::Int { .. }, left, right, .. } => match op {
                Arithmetic::Multiply => known(left).or(known(right)).is_some(),
                Arithmetic::Divide | Arithmetic::Remainder => {
                    known(right).is_some_and(|it| it.is_power_of_two() || (it != 0 && known(left).is_some()))
                }
                _ => true,
            },
            Op::Shift { ty, count, .. } => known(count).is_some_and(|count| count < ty.bits().into()),
            _ => false,
        }
    }

    fn evaluate_lazily(&mut self, op: &Op) -> Step<Value> {
        Ok(match *op {
            Op::Compare { ref condition, .. } => {
                let holds = self.compare_lazily(condition);
                self.resize(holds, 32, false).into()
            }
            Op::Widen { pointer: operand, .. }
            | Op::Convert { from_ty: Scalar::Pointer, to_ty: Scalar::Pointer, operand, .. } => {
                self.operand(operand)
            }
            Op::Convert { from_ty, to_ty, operand, .. } => match (self.operand(operand), from_ty, to_ty) {
                (_, Scalar::Float(_), _) | (_, _, Scalar::Float(_)) => Value::Unknown,
                (known @ Value::Known(_), ..) => self.convert(known, from_ty, to_ty)?,
                (value, ..) => {
                    self.expose(value);
                    Value::Unknown
                }
            },
            Op::Arithmetic { op, ty: Scalar::Int { bits, signed }, left, right, .. } => {
                let (left, right) = (self.number_in(left, bits)?, self.number_in(right, bits)?);
                let op = match (op, signed) {
                    (Arithmetic::Divide, true) => BinaryOp::SDiv,
                    (Arithmetic::Divide, false) => BinaryOp::UDiv,
                    (Arithmetic::Remainder, true) => BinaryOp::SRem,
                    (Arithmetic::Remainder, false) => BinaryOp::URem,
                    _ => return Ok(self.mul(left, right).into()),
                };
                let divides = self.not(self.is(right, 0));
                self.machine
                    .assume(divides, |path| format!("`{}` crashes on a divisor of 0", path.excerpt()))?;
                self.binary(op, left, right).into()
            }
            Op::Member { base, offset, .. } => {
                let base = self.operand(base);
                self.shifted(base, Word::size(offset))
            }
            Op::Offset { base, index, index_ty, scale, .. } => {
                let (base, index) = (self.operand(base), self.operand(index));
                let index = self.use_value(index, index_ty.bits())?;
                self.shifted(
                    base,
                    self.mul(self.resize(index, 64, index_ty.is_signed()), Word::size(scale as u64)),
                )
            }
            Op::Create { slot, size } => {
                let size = self.operand(size);
                let fixed = if let Value::Known(size) = size { size.min(i64::MAX as u64) } else { 0 };
                let pointer = self.create_variable(slot, Word::size(fixed))?;
                self.set_size(pointer.object, &[size])?;
                let set = self.plan.facts.address(Object::Local(self.point().function, slot));
                self.state.change_header(pointer.object, |header| header.alias.set = set.0);
                self.leave_uninitialised(pointer.object);
                pointer.into()
            }
            _ => Value::Unknown,
        })
    }

    fn number_in(&mut self, operand: Operand, bits: u8) -> Step<Word> {
        let value = self.operand(operand);
        self.use_value(value, bits)
    }

    fn access_lazily(&mut self, op: &Op) -> Step<Value> {
        let function = self.point().function;
        let site = |pointer, size| Reference { function, pointer, size: Some(size) };
        match *op {
            Op::Load { to, ty, address, bits } => {
                let (site, address) = (site(address, ty.size()), self.operand(address));
                return match bits {
                    None => self.load_lazily(site, address, ty, to),
                    Some(bits) if bits.shift + bits.width <= 8 => {
                        let byte = self.load_lazily(site, address, BYTE, to)?;
                        let field =
                            self.use_value(byte, 8).map(|byte| self.extract(byte, bits.shift, bits.width))?;
                        Ok(self.resize(field, ty.bits(), ty.is_signed()).into())
                    }
                    Some(_) => self.dereference(address).map(|_| Value::Unknown),
                };
            }
            Op::Store { address, ty, value, bits } => {
                let (site, address, value) =
                    (site(address, ty.size()), self.operand(address), self.operand(value));
                match (bits, ty) {
                    (Some(BitField { shift, width, .. }), _) => {
                        self.store_lazily(site, address, (shift + width).div_ceil(8), Value::Unknown)?;
                    }
                    (_, Scalar::Float(_)) => {
                        self.store_lazily(site, address, ty.size() as u8, Value::Unknown)?
                    }
                    _ => self.store_lazily(site, address, ty.size() as u8, value)?,
                }
            }
            Op::CopyBytes { target, source, size } => {
                let (from, to) = (self.operand(source), self.operand(target));
                let (from, to) = (self.dereference(from)?, self.dereference(to)?);
                self.overwrite(site(target, size), to, Some(size), super::lazy::Bytes::From(from))?;
            }
            Op::ZeroBytes { target, size } => {
                let to = self.operand(target);
                let to = self.dereference(to)?;
                self.overwrite(site(target, size), to, Some(size), super::lazy::Bytes::Zero)?;
            }
            _ => {}
        }
        Ok(Value::Unknown)
    }

    /// A comparison of pointers or floats.
    pub(super) fn compare_lazily(&mut self, condition: &Condition) -> Word {
        let (left, right) = (self.operand(condition.left), self.operand(condition.right));
        let known = (condition.ty == Scalar::Pointer).then(|| match condition.comparison {
            Comparison::Equal => self.are_equal(left, right),
            Comparison::NotEqual => self.are_equal(left, right).map(|equal| self.not(equal)),
            Comparison::Less => self.is_before(left, right),
            Comparison::Greater => self.is_before(right, left),
            Comparison::LessOrEqual => self.is_before(right, left).map(|after| self.not(after)),
            Comparison::GreaterOrEqual => self.is_before(left, right).map(|before| self.not(before)),
        });
        known.flatten().unwrap_or_else(|| self.unknown_truth(&format!("({})", self.excerpt())))
    }

    fn are_equal(&mut self, left: Value, right: Value) -> Option<Word> {
        if left == right {
            return Some(Word::TRUE);
        }
        let (value, other) = if left == Value::NULL { (right, left) } else { (left, right) };
        match (self.split(value), value, other) {
            (Some((is_null, Value::NULL, _)), _, Value::NULL) => Some(is_null),
            (_, Value::Known(_), Value::Known(_)) => Some(Word::FALSE),
            _ if [(left, right), (right, left)]
                .iter()
                .any(|&(pointer, mark)| self.is_mark_apart(pointer, mark)) =>
            {
                Some(Word::FALSE)
            }
            (_, Value::Pointer(_), Value::NULL) if self.sides_of(value).0 == Word::FALSE => Some(Word::FALSE),
            (_, Value::Pointer(a), Value::Pointer(b)) if a.object == b.object => {
                Some(self.eq(self.offset_of(a), self.offset_of(b)))
            }
            (_, Value::Pointer(a), Value::Pointer(b))
                if !self.is_lazy(a.object) && !self.is_lazy(b.object) =>
            {
                Some(Word::FALSE)
            }
            _ => None,
        }
    }

    /// Programs use small numbers as pointers that mean something special. What they allocate is none of those.
    fn is_mark_apart(&self, pointer: Value, mark: Value) -> bool {
        matches!(mark, Value::Known(1..NULL_PAGES))
            && self.split(pointer).is_none_or(|it| it.1 == Value::NULL)
            && self.sides_of(pointer).1.is_some_and(|it| !self.is_lazy(it.object))
    }

    fn is_before(&self, left: Value, right: Value) -> Option<Word> {
        let (Value::Pointer(left), Value::Pointer(right)) = (left, right) else { return None };
        (left.object == right.object)
            .then(|| self.binary(BinaryOp::Slt, self.offset_of(left), self.offset_of(right)))
    }

    pub(super) fn unknown_truth(&mut self, name: &str) -> Word {
        let truth = self.unknown_number(name, IntKind::Bool);
        self.not(self.is(truth, 0))
    }

    pub(super) fn settle_operands(&mut self, operands: Vec<Operand>) {
        for operand in operands {
            if let Operand::Slot(slot) = operand {
                self.settle(slot);
            }
        }
    }
}
