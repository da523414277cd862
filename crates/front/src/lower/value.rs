//! Expressions. A record's value is its address.

use pathfold_ir::{Argument, Call, Callee, FloatKind, Op, Operand, Scalar, SlotId, Storage};

use super::cell::direct_callee;
use super::function::Builder;
use crate::tree::{Expr, Kind, LocalId};

/// Stands for the value of an expression that has none.
pub(super) const NOTHING: Operand = Operand::Constant(0);

/// Where an expression's value is wanted.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Want {
    Nowhere,
    Anywhere,
    /// Preferably in this slot, which only the last instruction may write.
    In(SlotId),
}

impl<'a> Builder<'a, '_, '_> {
    pub(super) fn value(&mut self, expr: Expr<'a>) -> Operand {
        self.compute(expr, Want::Anywhere)
    }

    pub(super) fn effect(&mut self, expr: Expr<'a>) {
        let mark = self.mark();
        self.compute(expr, Want::Nowhere);
        self.release(mark);
    }

    pub(super) fn value_into(&mut self, expr: Expr<'a>, to: SlotId) {
        if Some(to) == self.result {
            self.note_flow(None, expr);
        }
        let mark = self.mark();
        let from = self.compute(expr, Want::In(to));
        if from != Operand::Slot(to) {
            self.graph.emit(Op::Copy { to, from }, expr.place);
        }
        self.release(mark);
    }

    /// The two operands of `whole`.
    pub(super) fn pair(&mut self, whole: Expr<'a>, left: Expr<'a>, right: Expr<'a>) -> (Operand, Operand) {
        let site = self.begin_operands(whole, &[left, right]);
        let first = self.value(left);
        (self.protect(first, right.assigns, left), self.last_operand(site, right))
    }

    /// Copies a variable that a later operand may assign.
    pub(super) fn protect(&mut self, operand: Operand, may_change: bool, expr: Expr<'a>) -> Operand {
        match operand {
            Operand::Slot(slot)
                if may_change
                    && self.slots[slot].name.is_some()
                    && self.slots[slot].storage == Storage::Value =>
            {
                let to = self.temporary(self.slots[slot].ty, expr.span());
                self.graph.emit(Op::Copy { to, from: operand }, expr.place);
                Operand::Slot(to)
            }
            _ => operand,
        }
    }

    /// Emits the last instruction of `expr`, whose operands took the temporaries since `mark`.
    pub(super) fn finish(
        &mut self,
        expr: Expr<'a>,
        want: Want,
        mark: usize,
        op: impl FnOnce(SlotId) -> Op,
    ) -> Operand {
        self.release(mark);
        let to = if let Want::In(to) = want { to } else { self.temporary_for(expr.ty, expr.span()) };
        self.graph.emit(op(to), expr.place);
        Operand::Slot(to)
    }

    /// Its frame is on the stack once for each level of an expression, and a browser's stack is small. So what it
    /// calls is kept out of line.
    pub(super) fn compute(&mut self, expr: Expr<'a>, want: Want) -> Operand {
        match expr.kind {
            Kind::Constant(bits) if scalar(expr) != Scalar::Float(FloatKind::LongDouble) => {
                Operand::Constant(bits as u64)
            }
            Kind::Load(source) => self.load(expr, source, want),
            Kind::Address(target) => self.address_value(expr, target, want),
            Kind::Convert(operand) => self.guarded_conversion(expr, operand, want),
            Kind::Assign(target, value) => self.assign(expr, target, value, want),
            Kind::Update { target, operand, value, gives_old } => {
                self.update(expr, [target, operand, value], gives_old, want)
            }
            Kind::Atomic(atomic) => self.atomic(expr, atomic, want),
            Kind::Old => self.update[0],
            Kind::Operand => self.update[1],
            Kind::Call { callee, arguments, temporary } => {
                self.call(expr, callee, arguments, temporary, want)
            }
            Kind::Constant(_)
            | Kind::Unary(..)
            | Kind::Arithmetic(..)
            | Kind::Shift { .. }
            | Kind::Compare(..)
            | Kind::Offset { .. }
            | Kind::Distance { .. } => self.operation(expr, want),
            _ => self.control(expr, want),
        }
    }

    #[inline(never)]
    fn operation(&mut self, expr: Expr<'a>, want: Want) -> Operand {
        let (mark, ty) = (self.mark(), scalar(expr));
        match expr.kind {
            Kind::Constant(bits) => {
                self.finish(expr, want, mark, |to| Op::LongDouble { to, bits: Box::new(bits) })
            }
            Kind::Unary(op, operand) => {
                let operand = self.value(operand);
                self.finish(expr, want, mark, |to| Op::Unary { to, op, ty, operand })
            }
            Kind::Arithmetic(op, left, right) => {
                let (left, right) = self.pair(expr, left, right);
                self.finish(expr, want, mark, |to| Op::Arithmetic { to, op, ty, left, right })
            }
            Kind::Shift { is_leftward: leftward, value, count } => {
                let (count_ty, (value, count)) = (scalar(count), self.pair(expr, value, count));
                self.finish(expr, want, mark, |to| Op::Shift { to, leftward, ty, value, count_ty, count })
            }
            Kind::Compare(comparison, left, right) => {
                let condition = self.condition(expr, comparison, left, right);
                self.finish(expr, want, mark, |to| Op::Compare { to, condition })
            }
            Kind::Offset { base, index, scale } => {
                let (index_ty, (base, index)) = (scalar(index), self.pair(expr, base, index));
                let is_checked = self.is_checked_move(expr, index);
                self.finish(expr, want, mark, |to| Op::Offset {
                    to,
                    base,
                    index,
                    index_ty,
                    scale,
                    is_checked,
                })
            }
            Kind::Distance { left, right, scale } => {
                let (left, right) = self.pair(expr, left, right);
                self.finish(expr, want, mark, |to| Op::Distance { to, left, right, scale })
            }
            _ => unreachable!("it is one instruction"),
        }
    }

    /// The expressions that order or skip others.
    #[inline(never)]
    fn control(&mut self, expr: Expr<'a>, want: Want) -> Operand {
        let branches = matches!(expr.kind, Kind::Logical { .. } | Kind::Conditional(..));
        let to = (branches && want != Want::Nowhere && !expr.ty.is_void())
            .then(|| self.temporary_for(expr.ty, expr.span()));
        match expr.kind {
            Kind::Logical { is_and, left, right } => self.logical(expr, is_and, [left, right], to),
            Kind::Conditional(test, then, otherwise) => self.conditional(expr, [test, then, otherwise], to),
            Kind::Comma([first @ .., last]) => {
                first.iter().for_each(|operand| self.effect(operand));
                return self.compute(last, want);
            }
            Kind::CheckList(list, wanted) => {
                let (list, wanted) = (self.value(list), wanted.map(|&ty| self.output.ty(ty)));
                self.graph.emit(Op::CheckList { list, wanted }, expr.place);
            }
            Kind::Block(block) => self.block(block),
            Kind::UnlessDefined(function, _) if self.output.tree.functions[function].definition.is_some() => {
            }
            Kind::UnlessDefined(_, effect) => self.effect(effect),
            Kind::Unsupported(name) => return self.unsupported(name, expr, want),
            _ => unreachable!("the checker loads each lvalue that is used as a value"),
        }
        to.map_or(NOTHING, Operand::Slot)
    }

    pub(super) fn convert(&mut self, expr: Expr<'a>, source: Expr<'a>, want: Want) -> Operand {
        let (mark, from_ty, to_ty) = (self.mark(), scalar(source), scalar(expr));
        if expr.ty.is_void() {
            self.effect(source);
            return NOTHING;
        }
        let is_new_record =
            |target: &crate::types::Ty<'a>| source.ty.pointee().is_some_and(|old| !old.matches(*target));
        let record = expr.ty.pointee().filter(is_new_record).and_then(|target| target.layout());
        if from_ty == to_ty && record.is_none() {
            return self.compute(source, want);
        }
        match (self.value(source), record) {
            (pointer @ Operand::Slot(_), Some(record)) => {
                self.finish(expr, want, mark, |to| Op::Widen { to, pointer, size: record.size })
            }
            (pointer, Some(_)) => pointer,
            (operand, None) => {
                self.finish(expr, want, mark, |to| Op::Convert { to, from_ty, to_ty, operand })
            }
        }
    }

    #[inline(never)]
    fn call(
        &mut self,
        expr: Expr<'a>,
        callee: Expr<'a>,
        arguments: &[Expr<'a>],
        temporary: Option<LocalId>,
        want: Want,
    ) -> Operand {
        let (mark, last_assigning) = (self.mark(), arguments.iter().rposition(|argument| argument.assigns));
        let callee_ty = self.output.ty(callee.ty.pointee().expect("the checker calls only through pointers"));
        let (site, confined) =
            (self.begin_operands(expr, &[&[callee], arguments].concat()), self.confine(callee, arguments));
        let target = match callee.kind {
            // Calling a function does not give its address away.
            Kind::Address(function) if direct_callee(callee).is_some() => {
                self.address_into(function, false, Want::Anywhere)
            }
            _ => self.value(callee),
        };
        let target = match target {
            Operand::Function(function) => Callee::Direct(function),
            pointer => Callee::Indirect(self.protect(pointer, last_assigning.is_some(), callee)),
        };
        let argument = |(index, argument): (usize, &Expr<'a>)| {
            let value = self.next_operand(site, argument, last_assigning > Some(index));
            Argument { value, ty: self.output.ty(argument.ty), span: argument.span() }
        };
        let values: Vec<_> = arguments.iter().enumerate().map(argument).collect();
        self.end_operands(site);
        self.end_confinement(confined, expr, &values);
        self.note_call(callee, arguments);
        let (callee, arguments) = (target, values);
        let record = temporary.map(|local| Operand::Slot(self.variable(local)));
        let call =
            Call { callee, callee_ty, arguments, result_ty: self.output.ty(expr.ty), to: None, record };
        if expr.ty.scalar().is_some() && want != Want::Nowhere {
            return self.finish(expr, want, mark, |to| Op::Call(Box::new(Call { to: Some(to), ..call })));
        }
        self.release(mark);
        self.graph.emit(Op::Call(Box::new(call)), expr.place);
        record.unwrap_or(NOTHING)
    }
}

/// How the machine holds the value.
pub(super) fn scalar(expr: Expr) -> Scalar {
    expr.ty.scalar().unwrap_or(Scalar::Pointer)
}
