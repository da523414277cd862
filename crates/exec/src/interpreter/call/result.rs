//! Results that are missing, and returns that must not happen.

use pathfold_ir::{Call, Op, Operand, Span};
use pathfold_state::{Value, Word};
use pathfold_wire::Kind;

use crate::{Activation, Ending, Explanation, Machine, Step};

impl Machine<'_, '_> {
    /// The current function is about to end without a value. That is a fault only if the value is used
    /// (C17 6.9.1p12).
    pub(crate) fn check_missing_result(&mut self) -> Step {
        let Some(at) = self.use_of_result().filter(|_| self.checks(Kind::UninitializedRead)) else {
            return Ok(());
        };
        let (name, end) = (&self.program.functions[self.state.frame().function].name, self.span());
        self.check_and_go_on(Kind::UninitializedRead, Word::TRUE, at, &|_, _| {
            let message = format!("{name} ends without returning a value");
            if at == end {
                return message.into();
            }
            let related = vec![(end, format!("{name} ends here"))];
            Explanation { message: message + ", but its result is used", related }
        })?;
        self.end(Ending::Fault)
    }

    /// Where the current function's result is taken. A caller that only returns it leaves that to its own.
    fn use_of_result(&self) -> Option<Span> {
        let own = self.activations().take((self.state.at().depth + 1 - self.entry_depth()) as usize);
        let mut callers = own.skip(1).skip_while(|it| {
            call_of(it).is_some_and(|call| call.to.is_some() && call.to == it.frame.body.result)
        });
        let Some(caller) = callers.next() else {
            return (!self.is_program() && self.state.running() == 0).then(|| self.span());
        };
        let call = call_of(&caller)?;
        let is_dropped = |record| {
            let instrs = &caller.frame.body.nodes[caller.node].instrs;
            let mut rest =
                instrs.iter().skip_while(|&it| !caller.instr.is_some_and(|own| std::ptr::eq(own, it)));
            matches!(rest.nth(1).map(|it| &it.op), Some(&Op::Destroy { slot }) if Operand::Slot(slot) == record)
        };
        let is_used = call.to.is_some() || call.record.is_some_and(|record| !is_dropped(record));
        let own = std::iter::once(caller).chain(callers).find(|it| !it.frame.is_built_in)?;
        is_used.then(|| own.span())
    }

    /// The caller of the entry function uses the scalar that it returns.
    pub(crate) fn check_returned(&mut self, value: Value) -> Step {
        let function = self.state.frame().function;
        let Some(ty) = self.program.types.scalar(self.program.signature(function).result) else {
            return Ok(());
        };
        if !self.checks(Kind::UninitializedRead) {
            return Ok(());
        }
        let mut fault = Word::FALSE;
        for (guard, value) in self.alternatives(value)? {
            let is_unset = match self.as_number(value, ty.bits()) {
                Some(number) => self.not(self.is(number.unset, 0)),
                None => Word::truth(value == Value::Unset),
            };
            fault = self.or(fault, self.and(guard, is_unset));
        }
        let name = &self.program.functions[function].name;
        self.check(Kind::UninitializedRead, fault, |_, _| format!("{name} returns an uninitialised value"))
    }

    /// The current function is declared never to return, and has come to its end.
    #[cold]
    pub(super) fn check_forbidden_return(&mut self) -> Step {
        let name = &self.program.functions[self.state.frame().function].name;
        self.check_call(|_| format!("{name} returns, but it is declared as a function that never returns"))
    }
}

fn call_of<'p>(activation: &Activation<'_, 'p>) -> Option<&'p Call> {
    if let Op::Call(call) = &activation.instr?.op { Some(call) } else { None }
}
