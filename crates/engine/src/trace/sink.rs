//! Whether the fault happens at the sink.
//!
//! A lazy search tells a trace, on which a pointer is known to be null or freed, from a doubt, where it only
//! can't rule that out.

use pathfold_ir::{Operand, Span};
use pathfold_wire::{Finding, Kind, Remark, Witness};

use super::Plan;
use super::notes::Note;
use crate::machine::{Halt, Machine, Step};
use crate::state::Life;
use crate::value::Word;

enum Risk {
    None,
    Unknown,
    Real,
}

impl Machine<'_> {
    /// In an exact search the engine's own checks find the fault.
    pub(super) fn look_for_finding(&self, plan: &Plan) {
        let findings = &self.ledger.findings;
        let number = plan.target.sinks.iter().filter(|_| !findings.list.is_empty()).find_map(|sink| {
            let span = sink.span(self.program);
            findings.number(
                plan.target.kind,
                Span { start: sink.get(self.program).map_or(span.start, |it| it.caret), ..span },
            )
        });
        if let Some(number) = number {
            self.keep_trace(plan, findings.list[number as usize].clone());
        }
    }

    pub(super) fn is_at_sink(&mut self, plan: &Plan) -> bool {
        plan.target.sinks.contains(&self.point())
            && self.level(plan).is_some_and(|level| plan.next_in_chain(level).is_none())
            && (!plan.is_hunt() || self.is_at_last_waypoint(plan))
    }

    pub(super) fn check_sink(&mut self, plan: &Plan) -> Step {
        if plan.target.kind == Kind::UninitializedRead || !self.is_at_sink(plan) {
            return Ok(());
        }
        let (bad, good) = match plan.target.kind {
            Kind::NullDereference => ("goes through a null pointer", "gets a pointer that is not null"),
            Kind::DivisionByZero => ("divides by zero", "gets a divisor that is not zero"),
            Kind::DoubleFree => ("frees a block that is already freed", "gets no block that is freed"),
            _ => ("uses a block that is freed", "gets no block that is freed"),
        };
        let (subject, place) = (self.excerpt(), self.code.place(self.caret()));
        for operand in plan.target.operands_at(&plan.facts, self.point()) {
            match self.risk(plan.target.kind, operand)? {
                Risk::None => {}
                Risk::Unknown => {
                    let message = format!("it can't be ruled out that `{subject}` {bad}");
                    plan.outcome.borrow_mut().doubt.get_or_insert(Remark::new(place.clone(), message));
                }
                Risk::Real => return self.end_with_trace(plan, bad),
            }
        }
        self.note_miss(plan, format!("`{subject}` {good}"));
        self.take_note(plan, Note::Passed);
        Ok(())
    }

    fn risk(&mut self, kind: Kind, operand: Operand) -> Step<Risk> {
        let value = self.operand(operand);
        if kind == Kind::DivisionByZero {
            let divisor = self.use_value(value, 64)?;
            return self.risk_of(self.is(divisor, 0), false);
        }
        let (is_null, target) = self.sides_of(value);
        let header = target.map(|pointer| self.state.header(pointer.object).clone());
        match header {
            _ if kind == Kind::NullDereference => {
                self.risk_of(is_null, header.is_some_and(|it| it.alias.may_fail))
            }
            None if is_null == Word::TRUE => Ok(Risk::None),
            None => Ok(Risk::Unknown),
            Some(_) if !self.may(self.not(is_null))? => Ok(Risk::None),
            Some(header) if matches!(header.life, Life::Freed(_)) => Ok(Risk::Real),
            Some(header) => Ok(if header.alias.may_be_freed { Risk::Unknown } else { Risk::None }),
        }
    }

    /// An unknown value counts once the program's own tests have shown it to be bad.
    fn risk_of(&mut self, fault: Word, is_real: bool) -> Step<Risk> {
        if !self.may(fault)? {
            return Ok(Risk::None);
        }
        let is_possible = self.ask(fault, crate::explore::Purpose::Case)? == pathfold_smt::Answer::Sat;
        Ok(if is_possible && (is_real || !self.may(self.not(fault))?) { Risk::Real } else { Risk::Unknown })
    }

    pub(super) fn end_with_trace(&mut self, plan: &Plan, fault: &str) -> Step {
        let (place, message) = (self.code.place(self.caret()), format!("`{}` {fault}", self.excerpt()));
        let finding = Finding::new(plan.target.kind, place, message, Witness::default());
        self.record_finding(&finding);
        let number = self.ledger.findings.add(self.caret(), finding.clone());
        self.record_fault(number, Word::TRUE, true);
        self.ledger.paths += 1;
        if !self.is_guided() {
            self.keep_trace(plan, finding);
        }
        Err(Halt::PathEnded)
    }
}
