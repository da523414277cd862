//! Checks: if a fault is possible it is reported with an input, and the path goes on without it.

use pathfold_ir::Span;
use pathfold_smt::Answer;
use pathfold_wire::{CutReason, Finding, Kind, Remark};

use super::Purpose;
use crate::concrete;
use crate::inputs::Example;
use crate::machine::{Halt, Machine, Step};
use crate::value::Word;

/// What went wrong, in the program's own terms.
pub(crate) struct Explanation {
    pub(crate) message: String,
    pub(crate) related: Vec<(Span, String)>,
}

impl From<String> for Explanation {
    fn from(message: String) -> Self {
        Self { message, related: Vec::new() }
    }
}

type Explain<'a, 'p> = &'a dyn Fn(&Machine<'p>, &Example) -> Explanation;

impl<'p> Machine<'p> {
    #[inline]
    pub(crate) fn check<E: Into<Explanation>>(
        &mut self,
        kind: Kind,
        fault: Word,
        explain: impl Fn(&Self, &Example) -> E,
    ) -> Step {
        if fault == Word::FALSE {
            return Ok(());
        }
        self.check_possible(kind, fault, &|machine, example| explain(machine, example).into())
    }

    fn check_possible(&mut self, kind: Kind, fault: Word, explain: Explain<'_, 'p>) -> Step {
        let possible = self.ask(fault, Purpose::Fault(kind))?;
        if possible == Answer::Unsat {
            return Ok(());
        }
        if !self.checks(kind) {
            self.ledger.assume(&format!("runs that meet a fault of the kind {kind} are left out"));
            return self.assume(self.not(fault), |_| format!("{kind} is not checked"));
        }
        let avoidable = self.ask(self.not(fault), Purpose::NoFault(kind))?;
        self.report(kind, fault, possible, self.caret(), avoidable == Answer::Unsat, explain)?;
        match avoidable {
            Answer::Sat => self.constrain(self.not(fault)),
            Answer::Unsat => {
                self.ledger.paths += 1;
                return Err(Halt::PathEnded);
            }
            Answer::Unknown => {
                return self.cut(CutReason::Solver, self.undecided("whether the path goes on"));
            }
        }
        Ok(())
    }

    /// Reports a fault after which the path goes on as it is. Gives whether the fault may happen.
    pub(crate) fn check_and_go_on(
        &mut self,
        kind: Kind,
        fault: Word,
        at: Span,
        explain: Explain<'_, 'p>,
    ) -> Step<bool> {
        let possible = self.ask(fault, Purpose::Fault(kind))?;
        if possible != Answer::Unsat {
            self.report(kind, fault, possible, at, false, explain)?;
        }
        Ok(possible != Answer::Unsat)
    }

    fn report(
        &mut self,
        kind: Kind,
        fault: Word,
        possible: Answer,
        at: Span,
        is_certain: bool,
        explain: Explain<'_, 'p>,
    ) -> Step {
        self.once(|machine| {
            let number = match machine.ledger.findings.number(kind, at) {
                _ if possible == Answer::Unknown && !is_certain => None,
                None => machine.add_finding(kind, fault, at, explain)?,
                known => known,
            };
            match number {
                Some(number) => machine.record_fault(number, fault, is_certain),
                None => machine.note_cut(
                    CutReason::Solver,
                    machine.undecided(&format!("the check for {kind}")),
                    true,
                ),
            }
            Ok(0)
        })?;
        Ok(())
    }

    fn add_finding(
        &mut self,
        kind: Kind,
        fault: Word,
        at: Span,
        explain: Explain<'_, 'p>,
    ) -> Step<Option<u32>> {
        let Some(example) = self.example(fault)? else { return Ok(None) };
        let Explanation { message, related } = explain(self, &example);
        let remark = |(span, message): (Span, String)| Remark::new(self.code.place(span), message);
        let mut finding = Finding::new(kind, self.code.place(at), message, self.witness(&example));
        finding.related =
            related.into_iter().filter(|(span, _)| !self.program.is_built_in(*span)).map(remark).collect();
        finding.callers = self.callers().map(remark).collect();
        finding.replayed = self.given.is_some() || self.is_guided() || concrete::confirms(self, &finding);
        self.record_finding(&finding);
        Ok(Some(self.ledger.findings.add(at, finding)))
    }

    fn callers(&self) -> impl Iterator<Item = (Span, String)> {
        const MOST_SHOWN: usize = 16;
        let callers = self.own_activations().skip(1).take(MOST_SHOWN);
        callers
            .map(|it| (it.span(), format!("called from {}", self.program.functions[it.frame.function].name)))
    }
}
