//! Whether the fault happens at the sink.
//!
//! A lazy search tells a trace, on which a pointer is known to be null or freed, from a doubt, where it only
//! can't rule that out.

use pathfold_exec::{Halt, Purpose, Step};
use pathfold_explore::Explorer;
use pathfold_ir::Operand;
use pathfold_state::{Life, Word};
use pathfold_wire::{Finding, Witness};

use super::notes::Note;
use super::{Arguments, Plan, Tracer};
use crate::Fault;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Risk {
    None,
    Unknown,
    Real,
}

impl Plan {
    /// In an exact search the engine's own checks find the fault.
    pub(super) fn finding_at_sink(&self, explorer: &Explorer) -> Option<Finding> {
        let (findings, program) = (&explorer.results().findings, explorer.path.program);
        if !self.is_exact() || findings.list.is_empty() {
            return None;
        }
        let number = self
            .target
            .carets(program)
            .find_map(|at| self.target.kinds().find_map(|it| findings.number(it, at)));
        number.map(|number| findings.list[number as usize].clone())
    }
}

/// What the sink does if it has the fault, and if it has not.
fn outcomes(fault: Fault) -> (&'static str, &'static str) {
    match fault {
        Fault::Null => ("goes through a null pointer", "gets a pointer that is not null"),
        Fault::Division => ("divides by zero", "gets a divisor that is not zero"),
        Fault::DoubleFree => ("frees a block that is already freed", "gets no block that is freed"),
        Fault::Bounds => ("goes out of bounds", "stays within bounds"),
        Fault::Uninitialised(_) => ("reads an uninitialised value", "gets values that are initialised"),
        Fault::MemoryLeak => ("returns, and the block is lost", "returns, and loses no block"),
        Fault::ResourceLeak => ("returns, and leaves it open", "returns, and leaves nothing open"),
        Fault::ClosedDescriptor => ("uses a descriptor that is closed", "gets a descriptor that is open"),
        Fault::InvalidDescriptor => ("gets the -1 of a call that has failed", "gets a valid descriptor"),
        Fault::ReadAtEnd => ("reads from a stream that is at its end", "gets a stream that has not failed"),
        Fault::UseAfterError => ("uses a stream after an error", "gets a stream that has not failed"),
        Fault::ReturnedLocal => ("returns the address of a local", "returns no address of a local"),
        Fault::StoredLocal => ("returns, and leaves the address of a local behind", "returns"),
        _ => ("uses a block that is freed", "gets no block that is freed"),
    }
}

impl Tracer<'_, '_> {
    pub(super) fn is_at_sink(&mut self) -> bool {
        self.plan.target.sinks.contains(&self.point())
            && self.plan.level(&self.state).is_some_and(|level| self.plan.next_in_chain(level).is_none())
    }

    /// Before an instruction or a terminator.
    pub(super) fn check_sink(&mut self) -> Step {
        if !self.is_at_sink() {
            return Ok(());
        }
        let (fault, operands) =
            (self.plan.target.fault, self.plan.target.operands_at(&self.plan.facts, self.point()));
        let whole = match fault {
            Fault::MemoryLeak | Fault::ResourceLeak => self.risk_of_leak()?,
            Fault::StoredLocal => self.risk_of_stored_local(),
            Fault::Uninitialised(unset) => self.risk_of_unset(unset),
            _ if fault.is_watched() => self.risk_of_misuse(&operands)?,
            _ => Risk::None,
        };
        self.take_risk(whole, operands.last().copied())?;
        for operand in operands {
            let risk = self.risk(fault, operand)?;
            self.take_risk(risk, Some(operand))?;
        }
        // Only the last of the instructions that read an operand tells how the path has ended.
        if !self.seeks_uninitialised() || self.point() == self.plan.target.sinks[0] {
            self.note_miss(format!("{} {}", self.subject(), outcomes(fault).1));
            self.take_note(Note::Passed);
        }
        Ok(())
    }

    fn subject(&self) -> String {
        match self.state.at().node == self.state.frame().body.exit {
            true => self.program.functions[self.point().function].name.clone(),
            false => format!("`{}`", self.excerpt()),
        }
    }

    fn take_risk(&mut self, risk: Risk, operand: Option<Operand>) -> Step {
        match risk {
            Risk::None => {}
            Risk::Real if !operand.is_some_and(|it| self.may_be_null(it)) => {
                return self.end_with_trace(operand);
            }
            Risk::Real => self.doubt(|it| format!("{} is given null, which it may accept", it.subject())),
            Risk::Unknown => self.doubt(|it| it.explain_doubt(operand)),
        }
        Ok(())
    }

    /// The search can no longer refute. The first reason is kept.
    pub(super) fn doubt(&mut self, cause: impl FnOnce(&mut Self) -> String) {
        if self.takes_notes && self.plan.evidence.borrow().doubt.is_none() {
            let unknown = self.plan.target.fault.doubt();
            let cause = cause(self);
            self.plan.evidence.borrow_mut().doubt = Some(format!("{unknown}: {cause}"));
        }
    }

    /// Whether null is a fault only for some of the call's other arguments, as for `%s` and not for `%p`.
    fn may_be_null(&self, operand: Operand) -> bool {
        let point = self.point();
        let mut accesses =
            point.get(self.program).into_iter().flat_map(|it| self.plan.facts.accesses(point, &it.op));
        self.plan.target.fault == Fault::Null
            && self.plan.target.arguments == Arguments::Followed
            && !accesses.any(|it| it.is_required && it.pointer == operand)
    }

    fn risk(&mut self, fault: Fault, operand: Operand) -> Step<Risk> {
        let value = self.operand(operand);
        let (is_null, target) = self.sides_of(value);
        let mut header = || target.map(|pointer| self.state.header(pointer.object).clone());
        match fault {
            Fault::Null => {
                let may_fail = header().is_some_and(|it| it.alias.may_fail);
                self.risk_of(is_null, may_fail)
            }
            Fault::UseAfterFree | Fault::DoubleFree => Ok(match header() {
                None if is_null == Word::TRUE => Risk::None,
                None => Risk::Unknown,
                Some(_) if !self.machine.may(self.not(is_null))? => Risk::None,
                Some(header) if matches!(header.life, Life::Freed(_)) => Risk::Real,
                Some(header) if header.alias.may_be_freed => Risk::Unknown,
                Some(_) => Risk::None,
            }),
            Fault::Division => {
                let divisor = self.use_value(value, 64)?;
                self.risk_of(self.is(divisor, 0), false)
            }
            Fault::Bounds => match self.point().get(self.program) {
                Some(instr) => self.risk_of_overflow(&instr.op, operand),
                None => Ok(Risk::None),
            },
            Fault::ReturnedLocal => Ok(self.risk_of_returned_local()),
            _ => Ok(Risk::None),
        }
    }

    /// An unknown value counts once the program's own tests have shown it to be bad.
    pub(super) fn risk_of(&mut self, fault: Word, is_real: bool) -> Step<Risk> {
        Ok(match self.ask(fault, Purpose::Case)? {
            pathfold_smt::Answer::Unsat => Risk::None,
            pathfold_smt::Answer::Sat if is_real || !self.machine.may(self.not(fault))? => Risk::Real,
            _ => Risk::Unknown,
        })
    }

    fn end_with_trace(&mut self, operand: Option<Operand>) -> Step {
        let (fault, value) = (self.plan.target.fault, operand.map(|it| self.operand(it)));
        let made = value.filter(|_| fault == Fault::Null).and_then(|it| self.sides_of(it).1);
        let is_failure = made.is_some_and(|it| self.state.header(it.object).alias.may_fail);
        let (place, message) =
            (self.code.place(self.caret()), format!("{} {}", self.subject(), outcomes(fault).0));
        let finding = Finding::new(fault.kind(), place, message, Witness::default());
        self.found = Some((self.caret(), finding.clone()));
        if self.takes_notes {
            self.keep_trace(finding, is_failure);
        }
        Err(Halt::PathEnded)
    }
}
