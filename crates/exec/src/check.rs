//! Checks: if a fault is possible it is reported with an input, and the path goes on without it.

use pathfold_ir::Span;
use pathfold_smt::Answer;
use pathfold_state::Word;
use pathfold_wire::{CutReason, Kind};

use crate::{Assumption, Ending, Example, Machine, Path, Purpose, Step};

/// What went wrong, in the program's own terms.
pub struct Explanation {
    pub message: String,
    pub related: Vec<(Span, String)>,
}

impl From<String> for Explanation {
    fn from(message: String) -> Self {
        Self { message, related: Vec::new() }
    }
}

/// One that some input on the path may meet.
pub struct Fault<'a, 'p> {
    pub kind: Kind,
    pub at: Span,
    pub condition: Word,
    /// False if the solver could not decide that an input meets it.
    pub is_possible: bool,
    /// Whether the path ends, since every input meets it.
    pub is_certain: bool,
    pub explain: Explain<'a, 'p>,
}

pub type Explain<'a, 'p> = &'a dyn Fn(&Path<'p>, &Example) -> Explanation;

impl<'p> Machine<'_, 'p> {
    #[inline]
    pub fn check<E: Into<Explanation>>(
        &mut self,
        kind: Kind,
        fault: Word,
        explain: impl Fn(&Path<'p>, &Example) -> E,
    ) -> Step {
        if fault == Word::FALSE {
            return Ok(());
        }
        self.check_possible(kind, fault, None, &|path, example| explain(path, example).into())
    }

    /// The same for a fault that is reported at another place.
    pub(crate) fn check_at(&mut self, kind: Kind, fault: Word, at: Span, explain: Explain<'_, 'p>) -> Step {
        self.check_possible(kind, fault, Some(at), explain)
    }

    fn check_possible(
        &mut self,
        kind: Kind,
        fault: Word,
        at: Option<Span>,
        explain: Explain<'_, 'p>,
    ) -> Step {
        let possible = self.ask(fault, Purpose::Fault(kind))?;
        if possible == Answer::Unsat {
            return Ok(());
        }
        if self.is_assuming() {
            return self.leave_undefined(kind, fault);
        } else if !self.checks(kind) {
            self.ledger.assume(Assumption::Unchecked(kind));
            return self.assume(self.not(fault), |_| format!("{kind} is not checked"));
        }
        let avoidable = self.ask(self.not(fault), Purpose::NoFault(kind))?;
        let (is_possible, is_certain) = (possible == Answer::Sat, avoidable == Answer::Unsat);
        let at = at.unwrap_or_else(|| self.caret());
        self.report(&Fault { kind, at, condition: fault, is_possible, is_certain, explain })?;
        match avoidable {
            Answer::Sat => self.constrain(self.not(fault)),
            Answer::Unsat => return self.end(Ending::Fault),
            Answer::Unknown if self.settings.is_proof => {}
            Answer::Unknown => {
                return self.cut(CutReason::Solver, self.undecided("whether the path goes on"));
            }
        }
        Ok(())
    }

    /// Reports a fault after which the path goes on as it is. Gives whether the fault may happen.
    pub fn check_and_go_on(
        &mut self,
        kind: Kind,
        fault: Word,
        at: Span,
        explain: Explain<'_, 'p>,
    ) -> Step<bool> {
        if self.is_reference() {
            return self
                .assume(self.not(fault), |_| format!("the reference meets a fault of the kind {kind}"))
                .and(Ok(false));
        }
        let possible = self.ask(fault, Purpose::Fault(kind))?;
        if possible != Answer::Unsat {
            if self.is_assuming() {
                return self.leave_undefined(kind, fault).and(Ok(false));
            }
            let is_possible = possible == Answer::Sat;
            self.report(&Fault { kind, at, condition: fault, is_possible, is_certain: false, explain })?;
        }
        Ok(possible != Answer::Unsat)
    }

    fn report(&mut self, fault: &Fault<'_, 'p>) -> Step {
        let fault = &Fault { is_possible: fault.is_possible || self.settings.is_proof, ..*fault };
        self.path.once(|path| self.host.report(path, fault).and(Ok(0))).map(drop)
    }
}
