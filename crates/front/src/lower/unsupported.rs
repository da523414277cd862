//! A construct that is not modelled. A run ends at it, but the static analyses read on, so what follows it says that its
//! value is unknown, and that it may call the functions which it names.

use pathfold_ir::{Argument, Call, Callee, Op, Operand, Scalar};

use super::function::Builder;
use crate::tree::Place;
use crate::types::Ty;

impl<'a> Builder<'a, '_, '_> {
    pub(super) fn unsupported(&mut self, name: &str, place: Place) {
        self.graph.emit(Op::Unsupported(name.into()), place);
        for &(_, id) in self.definition.functions_named.iter().filter(|it| place.span.contains(it.0)) {
            let function = &self.output.tree.functions[id];
            let Some(definition) = &function.definition else { continue };
            let mark = self.mark();
            let argument = |&(_, ty): &(_, Ty<'a>)| Argument {
                value: self.unknown(ty, place),
                ty: self.output.ty(ty),
                span: place.span,
            };
            let arguments = definition.parameters.iter().map(argument).collect();
            let (callee, callee_ty) = (Callee::Direct(self.output.function(id)), self.output.ty(function.ty));
            let call = Call {
                callee,
                callee_ty,
                arguments,
                result_ty: self.output.ty(Ty::VOID),
                to: None,
                record: None,
            };
            self.graph.emit(Op::Call(Box::new(call)), place);
            self.release(mark);
            // The call need not happen.
            self.graph.emit(Op::Unsupported(name.into()), place);
        }
    }

    /// As a number that becomes a pointer, it may be null or lead anywhere.
    pub(super) fn unknown(&mut self, ty: Ty<'a>, place: Place) -> Operand {
        let (to, number) = (self.temporary_for(ty, place.span), self.temporary_for(Ty::INT, place.span));
        let (to_ty, operand) = (ty.scalar().unwrap_or(Scalar::Pointer), Operand::Slot(number));
        self.graph.emit(Op::Unset { slot: number }, place);
        self.graph.emit(Op::Convert { to, from_ty: Scalar::INT, to_ty, operand }, place);
        Operand::Slot(to)
    }
}
