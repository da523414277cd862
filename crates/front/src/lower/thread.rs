//! What threads need in the graphs: atomic operations, atomic functions and thread-local variables.

use pathfold_ir::{Argument, Call, Callee, FunctionId, GlobalId, Op, Operand, SlotId};

use super::function::Builder;
use super::value::Want;
use crate::tree::{Atomic, Expr};
use crate::types::Ty;

/// The atomic operation whose steps are being lowered.
#[derive(Clone, Copy)]
pub(super) struct Section {
    pub(super) address: Operand,
    pub(super) is_operator: bool,
}

impl<'a> Builder<'a, '_, '_> {
    #[inline(never)]
    pub(super) fn atomic(&mut self, expr: Expr<'a>, atomic: &Atomic<'a>, want: Want) -> Operand {
        let Atomic { target, operands, steps, writes, is_operator } = *atomic;
        let site = self.begin_operands(expr, &[&[target], operands].concat());
        let address = self.address_into(target, true, Want::Anywhere);
        let address = self.protect(address, !operands.is_empty(), target);
        operands.iter().for_each(|operand| self.next_effect(site, operand));
        self.end_operands(site);
        self.before_access(target, address, writes);
        self.section = Some(Section { address, is_operator });
        let result = self.compute(steps, want);
        self.section = None;
        result
    }

    /// The address of the running thread's copy of a global.
    pub(super) fn own_copy(&mut self, variable: Expr<'a>, global: GlobalId, finder: FunctionId) -> Operand {
        let ty = self.output.pointer_to(variable.ty);
        let (span, to) = (variable.span(), self.temporary(ty, variable.span()));
        let call =
            self.implied_call(finder, vec![Argument { value: Operand::Global(global), ty, span }], Some(to));
        self.graph.emit(call, variable.place);
        Operand::Slot(to)
    }

    /// A call of the library that the text does not spell out.
    pub(super) fn implied_call(
        &mut self,
        function: FunctionId,
        arguments: Vec<Argument>,
        to: Option<SlotId>,
    ) -> Op {
        let ty = self.output.tree.functions[function].ty;
        self.note_implied_call(function);
        Op::Call(Box::new(Call {
            callee: Callee::Direct(self.output.function(function)),
            callee_ty: self.output.ty(ty),
            arguments,
            result_ty: self.output.ty(ty.signature().map_or(Ty::VOID, |signature| signature.result)),
            to,
            record: None,
        }))
    }
}
