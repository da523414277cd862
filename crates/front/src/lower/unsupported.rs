//! A construct that is not modelled. A run ends at it, but the static analyses read on, so what follows it says that its
//! value is unknown, and that it may call the functions and write the globals which it names.

use pathfold_ir::{Argument, Call, Callee, FunctionId, GlobalId, Op, Operand, Scalar};

use super::function::Builder;
use super::value::{NOTHING, Want};
use crate::tree::{Entity, Expr, Place};
use crate::types::Ty;

impl<'a> Builder<'a, '_, '_> {
    // Inlined, these would widen the frames that deep expressions stack up.
    #[inline(never)]
    pub(super) fn unsupported(&mut self, name: &str, expr: Expr<'a>, want: Want) -> Operand {
        let place = expr.place;
        self.graph.emit(Op::Unsupported(name.into()), place);
        for &(_, entity) in self.definition.named.iter().filter(|it| place.span.contains(it.0)) {
            let mark = self.mark();
            let effect = match entity {
                Entity::Function(function) => self.unknown_call(function, place),
                Entity::Global(global) => self.unknown_write(global, place),
            };
            // It need not happen.
            for op in effect.into_iter().flat_map(|it| [it, Op::Unsupported(name.into())]) {
                self.graph.emit(op, place);
            }
            self.release(mark);
        }
        if want == Want::Nowhere || expr.ty.is_void() { NOTHING } else { self.unknown(expr.ty, place) }
    }

    fn unknown_call(&mut self, id: FunctionId, place: Place) -> Option<Op> {
        let function = &self.output.tree.functions[id];
        let argument = |&(_, ty): &(_, Ty<'a>)| Argument {
            value: self.unknown(ty, place),
            ty: self.output.ty(ty),
            span: place.span,
        };
        let arguments = function.definition.as_ref()?.parameters.iter().map(argument).collect();
        let (callee, callee_ty) = (Callee::Direct(self.output.function(id)), self.output.ty(function.ty));
        let result_ty = self.output.ty(Ty::VOID);
        Some(Op::Call(Box::new(Call { callee, callee_ty, arguments, result_ty, to: None, record: None })))
    }

    fn unknown_write(&mut self, id: GlobalId, place: Place) -> Option<Op> {
        let ty = self.output.tree.globals[id].ty;
        let size = ty.size().filter(|_| !ty.qualifiers.is_const)?;
        let (target, source) = (Operand::Global(self.output.global(id)), self.unknown(Ty::VOID, place));
        Some(Op::CopyBytes { target, source, size })
    }

    /// As a number that becomes a pointer, it may be null or lead anywhere.
    #[inline(never)]
    pub(super) fn unknown(&mut self, ty: Ty<'a>, place: Place) -> Operand {
        let (to, number) = (self.temporary_for(ty, place.span), self.temporary_for(Ty::INT, place.span));
        let (to_ty, operand) = (ty.scalar().unwrap_or(Scalar::Pointer), Operand::Slot(number));
        self.graph.emit(Op::Unset { slot: number }, place);
        self.graph.emit(Op::Convert { to, from_ty: Scalar::INT, to_ty, operand }, place);
        Operand::Slot(to)
    }
}
