//! Whether the fault happens at the sink.
//!
//! A lazy search tells a trace, on which a pointer is known to be null or freed, from a doubt, where it only
//! can't rule that out.

use pathfold_exec::{Halt, Purpose, Step};
use pathfold_explore::Explorer;
use pathfold_ir::{Operand, Span};
use pathfold_state::{Life, Word};
use pathfold_wire::{Finding, Kind, Remark, Witness};

use super::notes::Note;
use super::{Plan, Tracer};

enum Risk {
    None,
    Unknown,
    Real,
}

impl Plan {
    /// In an exact search the engine's own checks find the fault.
    pub(super) fn finding_at_sink(&self, explorer: &Explorer) -> Option<Finding> {
        let (findings, program) = (&explorer.results().findings, explorer.path.program);
        let mut sinks = self.target.sinks.iter().filter(|_| self.is_exact() && !findings.list.is_empty());
        let number = sinks.find_map(|sink| {
            let span = sink.span(program);
            findings.number(
                self.target.kind,
                Span { start: sink.get(program).map_or(span.start, |it| it.caret), ..span },
            )
        });
        number.map(|number| findings.list[number as usize].clone())
    }
}

impl Tracer<'_, '_> {
    pub(super) fn is_at_sink(&mut self) -> bool {
        self.plan.target.sinks.contains(&self.point())
            && self.plan.level(&self.state).is_some_and(|level| self.plan.next_in_chain(level).is_none())
            && (!self.plan.is_hunt() || self.is_at_last_waypoint())
    }

    pub(super) fn check_sink(&mut self) -> Step {
        if self.plan.target.kind == Kind::UninitializedRead || !self.is_at_sink() {
            return Ok(());
        }
        let (bad, good) = match self.plan.target.kind {
            Kind::NullDereference => ("goes through a null pointer", "gets a pointer that is not null"),
            Kind::DivisionByZero => ("divides by zero", "gets a divisor that is not zero"),
            Kind::DoubleFree => ("frees a block that is already freed", "gets no block that is freed"),
            _ => ("uses a block that is freed", "gets no block that is freed"),
        };
        let (subject, place) = (self.excerpt(), self.code.place(self.caret()));
        for operand in self.plan.target.operands_at(&self.plan.facts, self.point()) {
            match self.risk(self.plan.target.kind, operand)? {
                Risk::None => {}
                Risk::Real if !self.may_be_null(operand) => return self.end_with_trace(bad),
                Risk::Unknown | Risk::Real => {
                    let message = format!("it can't be ruled out that `{subject}` {bad}");
                    self.plan.evidence.borrow_mut().doubt.get_or_insert(Remark::new(place.clone(), message));
                }
            }
        }
        self.note_miss(format!("`{subject}` {good}"));
        self.take_note(Note::Passed);
        Ok(())
    }

    /// Whether null is a fault only for some of the call's other arguments, as for `%s` and not for `%p`.
    fn may_be_null(&self, operand: Operand) -> bool {
        let point = self.point();
        let mut accesses =
            point.get(self.program).into_iter().flat_map(|it| self.plan.facts.accesses(point, &it.op));
        self.plan.target.kind == Kind::NullDereference
            && !accesses.any(|it| it.is_required && it.pointer == operand)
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
            Some(_) if !self.machine.may(self.not(is_null))? => Ok(Risk::None),
            Some(header) if matches!(header.life, Life::Freed(_)) => Ok(Risk::Real),
            Some(header) => Ok(if header.alias.may_be_freed { Risk::Unknown } else { Risk::None }),
        }
    }

    /// An unknown value counts once the program's own tests have shown it to be bad.
    fn risk_of(&mut self, fault: Word, is_real: bool) -> Step<Risk> {
        if !self.may(fault)? {
            return Ok(Risk::None);
        }
        let is_possible = self.ask(fault, Purpose::Case)? == pathfold_smt::Answer::Sat;
        Ok(if is_possible && (is_real || !self.machine.may(self.not(fault))?) {
            Risk::Real
        } else {
            Risk::Unknown
        })
    }

    pub(super) fn end_with_trace(&mut self, fault: &str) -> Step {
        let (place, message) = (self.code.place(self.caret()), format!("`{}` {fault}", self.excerpt()));
        let finding = Finding::new(self.plan.target.kind, place, message, Witness::default());
        self.found = Some((self.caret(), finding.clone()));
        if self.takes_notes {
            self.keep_trace(finding);
        }
        Err(Halt::PathEnded)
    }
}
