//! glibc's `error` and `error_at_line`, which end the program unless their first argument is 0.

use pathfold_ir::{FunctionId, Span};

use super::Checker;
use crate::diagnostic::Result;
use crate::tree::{Expr, Kind};
use crate::types::Ty;

impl<'a> Checker<'a, '_> {
    /// The call, and an `exit` after it.
    pub(super) fn error_call(
        &mut self,
        function: FunctionId,
        callee: Expr<'a>,
        mut arguments: Vec<Expr<'a>>,
        span: Span,
    ) -> Result<Expr<'a>> {
        let status = arguments.first().filter(|it| it.ty.is_integer()).map(|it| self.convert(it, Ty::INT));
        let Some(mut status) = status.filter(|it| it.constant() != Some(0)) else {
            return self.call_with(callee, arguments, span);
        };
        let mut steps = Vec::new();
        if status.constant().is_none() {
            let keep;
            (keep, status) = self.remember(status);
            arguments[0] = status;
            steps.push(keep);
        }
        steps.push(self.call_with(callee, arguments, span)?);
        let mut exit = self.library_call("exit", vec![status], span)?;
        if status.constant().is_none() {
            let (is_fatal, nothing) = (self.truth(status)?, self.convert(status, Ty::VOID));
            exit = self.make(Kind::Conditional(is_fatal, exit, nothing), Ty::VOID, span);
        }
        Ok(self.sequence(&steps, self.make(Kind::UnlessDefined(function, exit), Ty::VOID, span), span.into()))
    }
}
