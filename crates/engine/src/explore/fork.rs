//! Asking the solver, and splitting a path.

use pathfold_smt::Answer;
use pathfold_wire::{CutReason, Kind};

use super::{Fork, Pending};
use crate::machine::{Halt, Machine, Step};
use crate::record::ForkLabels;
use crate::value::Word;

/// What a question to the solver is for.
#[derive(Clone, Copy)]
pub(crate) enum Purpose {
    Side(usize),
    Fault(Kind),
    NoFault(Kind),
    Assumption,
    /// A library model wants to know whether a case can arise.
    Case,
}

/// How the sides of a fork relate.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Sides {
    /// Every input takes exactly one.
    Partition,
    /// The world outside chooses among those that are possible.
    Outcomes,
}

impl Machine<'_> {
    /// Whether some input on this path makes the condition true.
    pub(crate) fn ask(&mut self, condition: Word, purpose: Purpose) -> Step<Answer> {
        const ANSWERS: [Answer; 3] = [Answer::Sat, Answer::Unsat, Answer::Unknown];
        let term = match condition {
            Word::Known { bits: 0, .. } => return Ok(Answer::Unsat),
            Word::Known { .. } => return Ok(Answer::Sat),
            Word::Symbolic { term, .. } => term,
        };
        let answer = self.once(|machine| {
            let outcome = machine.solver.check(machine.terms.get_mut(), term)?;
            machine.record_query(term, purpose, &outcome);
            Ok(ANSWERS.iter().position(|&answer| answer == outcome.answer).unwrap_or_default() as u64)
        })?;
        Ok(ANSWERS[answer as usize])
    }

    /// False only if the condition is known never to hold on this path.
    pub(crate) fn may(&mut self, condition: Word) -> Step<bool> {
        Ok(self.ask(condition, Purpose::Case)? != Answer::Unsat)
    }

    /// Goes on only with the inputs that meet a condition, if there are any.
    pub(crate) fn assume(&mut self, condition: Word, what: impl FnOnce(&Self) -> String) -> Step {
        match self.ask(condition, Purpose::Assumption)? {
            Answer::Sat => self.constrain(condition),
            Answer::Unsat => return self.drop_path(what(self)),
            Answer::Unknown => {
                return self.cut(CutReason::Solver, self.undecided("whether the assumption can hold"));
            }
        }
        Ok(())
    }

    /// Adds to the path condition what is known to be satisfiable with it.
    pub(crate) fn constrain(&mut self, condition: Word) {
        if condition.known().is_none() {
            self.note_narrowed_region();
            self.add_clause(condition, false);
        }
    }

    pub(crate) fn add_clause(&mut self, condition: Word, is_decision: bool) {
        if let Word::Symbolic { term, .. } = condition {
            self.record_clause(is_decision);
            self.solver.assume(self.terms.get_mut(), term);
        }
    }

    /// Takes each feasible side in turn, where every input meets exactly one of the conditions.
    pub(crate) fn branch(
        &mut self,
        conditions: &[Word],
        labels: impl Fn(&Self) -> ForkLabels,
    ) -> Step<usize> {
        match conditions.iter().position(|&condition| condition == Word::TRUE) {
            Some(side) => Ok(side),
            None => self.fork(conditions, Sides::Partition, &labels),
        }
    }

    /// Takes each possible outcome of a library call in turn. Several may be possible on the same inputs.
    pub(crate) fn outcome(&mut self, outcomes: &[(&str, Word)]) -> Step<usize> {
        let mut possible =
            outcomes.iter().enumerate().filter(|(_, (_, condition))| *condition != Word::FALSE);
        if let (Some((only, (label, Word::TRUE))), None) = (possible.next(), possible.next()) {
            self.note_outcome(label);
            return Ok(only);
        }
        self.escape_region()?;
        let conditions: Vec<_> = outcomes.iter().map(|&(_, condition)| condition).collect();
        let labels = |machine: &Self| ForkLabels {
            question: machine.excerpt(),
            sides: outcomes.iter().map(|(label, _)| label.to_string()).collect(),
        };
        self.fork(&conditions, Sides::Outcomes, &labels)
    }

    fn fork(
        &mut self,
        conditions: &[Word],
        sides: Sides,
        labels: &dyn Fn(&Self) -> ForkLabels,
    ) -> Step<usize> {
        let mut answers = Vec::with_capacity(conditions.len());
        for (side, &condition) in conditions.iter().enumerate() {
            answers.push(self.ask(condition, Purpose::Side(side))?);
        }
        let side = self.once(|machine| machine.open_fork(conditions, &answers, labels))? as usize;
        let count = |wanted| answers.iter().filter(|&&answer| answer == wanted).count();
        self.state.at.forks += u32::from(count(Answer::Sat) > 1);
        // A side that is the only one follows from the path condition, which is better off without it.
        if sides == Sides::Outcomes || count(Answer::Unsat) + 1 < answers.len() {
            self.add_clause(conditions[side], true);
        }
        Ok(side)
    }

    /// Notes the later sides for backtracking, and gives the first.
    fn open_fork(
        &mut self,
        conditions: &[Word],
        answers: &[Answer],
        labels: &dyn Fn(&Self) -> ForkLabels,
    ) -> Step<u64> {
        let tree = self.record_fork(conditions, answers, labels);
        if answers.contains(&Answer::Unknown) {
            self.note_cut(CutReason::Solver, self.undecided("whether a side can be taken"), true);
        }
        let feasible = (0..answers.len() as u32).rev().filter(|&side| answers[side as usize] == Answer::Sat);
        let mut sides: Vec<_> = feasible.collect();
        self.order_sides(&mut sides);
        let mark = self.begin_attempt();
        let may_combine = self.follow_guide(&mut sides)?;
        if may_combine && sides.len() > 1 {
            self.open_region(mark, tree);
        }
        let first = sides.pop().ok_or(Halt::PathEnded)?;
        if !sides.is_empty() {
            let deadline = self.ration(sides.len());
            let script = self.attempt.script().to_vec();
            self.pending.push(Pending::Fork(Fork {
                mark,
                script,
                sides,
                region: self.region,
                tree,
                deadline,
            }));
        }
        self.record_take(tree, first);
        Ok(first.into())
    }

    pub(super) fn undecided(&self, what: &str) -> String {
        let why = self.solver.failure().map(|failure| format!(": {failure}")).unwrap_or_default();
        format!("the solver could not decide {what}{why}")
    }
}
