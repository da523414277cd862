//! Asking the solver, and splitting a path.

use pathfold_ir::{Body, NodeId, Program, Scalar, Terminator};
use pathfold_smt::{Answer, sign_extend};
use pathfold_state::Word;
use pathfold_state::cell::FORKS;
use pathfold_wire::{CutReason, Kind};

use crate::attempt::Summary;
use crate::{Machine, Notice, Offer, Path, Step};

/// What a question to the solver is for.
#[derive(Clone, Copy)]
pub enum Purpose {
    Side(usize),
    Fault(Kind),
    NoFault(Kind),
    Assumption,
    /// A library model wants to know whether a case can arise.
    Case,
}

/// A place where the path may go several ways.
pub struct Fork<'a, 'p> {
    pub conditions: &'a [Word],
    /// Whether each side is feasible.
    pub answers: &'a [Answer],
    /// Whether the first side is what usually happens.
    pub is_variation: bool,
    /// If the sides are the threads, by their numbers.
    pub offer: Option<&'a Offer>,
    pub labels: &'a dyn Fn(&Path<'p>) -> ForkLabels,
}

/// What a fork asks, and what its sides are called.
pub struct ForkLabels {
    pub question: String,
    pub sides: Vec<String>,
}

impl ForkLabels {
    /// For the decision that ends the current node.
    pub fn of_decision(path: &Path) -> Self {
        let (body, node) = (path.state.frame().body, path.state.at().node);
        let sides = 0..body.nodes[node].terminator.successors().count();
        Self {
            question: path.excerpt(),
            sides: sides.map(|side| side_label(path.program, body, node, side)).collect(),
        }
    }
}

pub fn side_label(program: &Program, body: &Body, decision: NodeId, side: usize) -> String {
    let Terminator::Switch { cases, ty, .. } = &body.nodes[decision].terminator else {
        return (side == 0).to_string();
    };
    let Some(case) = cases.get(side) else { return "default".to_owned() };
    let written = program.sources.excerpt(body.nodes[case.target].span);
    match written.starts_with("case") {
        true => written.trim_end_matches([':', ' ']).to_owned(),
        false if matches!(ty, Scalar::Int { signed: true, .. }) => {
            format!("case {}", sign_extend(case.low, ty.bits()))
        }
        false => format!("case {}", case.low),
    }
}

/// How the sides of a fork relate.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Sides {
    /// Every input takes exactly one.
    Partition,
    /// The world outside chooses among those that are possible.
    Outcomes,
    /// The same, where the first is the usual one.
    Variations,
}

impl<'p> Machine<'_, 'p> {
    /// Whether some input on this path makes the condition true.
    pub fn ask(&mut self, condition: Word, purpose: Purpose) -> Step<Answer> {
        const ANSWERS: [Answer; 3] = [Answer::Sat, Answer::Unsat, Answer::Unknown];
        let term = match condition {
            Word::Known { bits: 0, .. } => return Ok(Answer::Unsat),
            Word::Known { .. } => return Ok(Answer::Sat),
            Word::Symbolic { term, .. } => term,
        };
        let answer = self.path.once(|path| {
            let outcome = path.solver.check(&mut path.values.terms_mut(), term)?;
            self.host.notice(path, Notice::Query(term, purpose, &outcome));
            Ok(ANSWERS.iter().position(|&answer| answer == outcome.answer).unwrap_or_default() as u64)
        })?;
        Ok(ANSWERS[answer as usize])
    }

    /// False only if the condition is known never to hold on this path.
    pub fn may(&mut self, condition: Word) -> Step<bool> {
        Ok(self.ask(condition, Purpose::Case)? != Answer::Unsat)
    }

    /// Goes on only with the inputs that meet a condition, if there are any.
    pub fn assume(&mut self, condition: Word, what: impl FnOnce(&Path<'p>) -> String) -> Step {
        if self.is_submission() && self.may(self.not(condition))? {
            let message =
                format!("the submission leaves out inputs that the reference handles: {}", what(self));
            return self.cut_inputs(self.not(condition), CutReason::Unsupported, &message);
        }
        match self.ask(condition, Purpose::Assumption)? {
            Answer::Sat => self.constrain(condition),
            Answer::Unsat => return self.drop_path(what(self)),
            Answer::Unknown if self.settings.is_proof => {}
            Answer::Unknown => {
                return self.cut(CutReason::Solver, self.undecided("whether the assumption can hold"));
            }
        }
        Ok(())
    }

    /// Adds to the path condition what is known to be satisfiable with it.
    pub fn constrain(&mut self, condition: Word) {
        self.add_clause(condition, false);
    }

    pub fn add_clause(&mut self, condition: Word, is_decision: bool) {
        if let Word::Symbolic { term, .. } = condition {
            self.host.assume(self.path, is_decision);
            self.threading.has_narrowed |= !is_decision;
            self.path.solver.assume(&mut self.path.values.terms_mut(), term);
        }
    }

    /// Takes each feasible side in turn, where every input meets exactly one of the conditions.
    pub fn branch(&mut self, conditions: &[Word], labels: impl Fn(&Path<'p>) -> ForkLabels) -> Step<usize> {
        match conditions.iter().position(|&condition| condition == Word::TRUE) {
            Some(side) => Ok(side),
            None => self.fork(conditions, Sides::Partition, &labels),
        }
    }

    /// The same for a great many sides. To take a later one, it builds only that side's condition again.
    pub(crate) fn branch_widely(
        &mut self,
        count: usize,
        condition: &dyn Fn(&Path<'p>, usize) -> Word,
        labels: &dyn Fn(&Path<'p>) -> ForkLabels,
    ) -> Step<usize> {
        let certain = |path: &Path<'p>| (0..count).find(|&side| condition(path, side) == Word::TRUE);
        let certain = self.path.once(|path| Ok(certain(path).unwrap_or(count) as u64))? as usize;
        if certain < count {
            return Ok(certain);
        }
        if let Some((summary, side)) = self.recall_choice() {
            return Ok(self.take_side(side, condition(self, side), summary));
        }
        self.fork(&Vec::from_iter((0..count).map(|side| condition(self, side))), Sides::Partition, labels)
    }

    /// Takes each possible outcome of a library call in turn. Several may be possible on the same inputs.
    pub fn outcome(&mut self, outcomes: &[(&str, Word)]) -> Step<usize> {
        self.take_outcomes(outcomes, Sides::Outcomes)
    }

    /// The same where the first is what usually happens. A link need not name such a fork to pass it.
    pub fn variation(&mut self, outcomes: &[(&str, Word)]) -> Step<usize> {
        self.take_outcomes(outcomes, Sides::Variations)
    }

    /// Whether a condition holds that seldom does. The fork is a variation, whose first side is the usual one.
    pub fn rarely(&mut self, usual: &str, condition: Word, rare: &str) -> Step<bool> {
        Ok(self.may(condition)? && self.variation(&[(usual, self.not(condition)), (rare, condition)])? == 1)
    }

    fn take_outcomes(&mut self, outcomes: &[(&str, Word)], sides: Sides) -> Step<usize> {
        self.answer(&Path::excerpt, outcomes, sides)
    }

    /// Outcomes of something that has no text in the program.
    pub(crate) fn outcome_of(&mut self, question: &str, outcomes: &[(&str, Word)]) -> Step<usize> {
        self.answer(&|_| question.to_owned(), outcomes, Sides::Outcomes)
    }

    fn answer(
        &mut self,
        question: &dyn Fn(&Path<'p>) -> String,
        outcomes: &[(&str, Word)],
        sides: Sides,
    ) -> Step<usize> {
        let mut possible =
            outcomes.iter().enumerate().filter(|(_, (_, condition))| *condition != Word::FALSE);
        if let (Some((only, (label, Word::TRUE))), None) = (possible.next(), possible.next()) {
            self.notice(Notice::OnlyOutcome(label));
            return Ok(only);
        }
        self.host.escape()?;
        let conditions: Vec<_> = outcomes.iter().map(|&(_, condition)| condition).collect();
        let labels = |path: &Path<'p>| ForkLabels {
            question: question(path),
            sides: outcomes.iter().map(|(label, _)| label.to_string()).collect(),
        };
        self.fork(&conditions, sides, &labels)
    }

    fn fork(
        &mut self,
        conditions: &[Word],
        sides: Sides,
        labels: &dyn Fn(&Path<'p>) -> ForkLabels,
    ) -> Step<usize> {
        if let Some((summary, side)) = self.recall_choice() {
            return Ok(self.take_side(side, conditions[side], summary));
        }
        let (start, mut answers) = (self.answers_so_far(), Vec::with_capacity(conditions.len()));
        for (side, &condition) in conditions.iter().enumerate() {
            answers.push(self.ask(condition, Purpose::Side(side))?);
        }
        if self.settings.is_proof && answers.contains(&Answer::Unknown) {
            return self.fork_blindly(&answers, labels);
        }
        let count = |wanted| answers.iter().filter(|&&answer| answer == wanted).count();
        // A side that is the only one follows from the path condition, which is better off without it.
        let is_news = sides != Sides::Partition || count(Answer::Unsat) + 1 < answers.len();
        let summary = Summary { has_several_sides: count(Answer::Sat) > 1, is_news };
        let fork = Fork {
            conditions,
            answers: &answers,
            is_variation: sides == Sides::Variations,
            offer: None,
            labels,
        };
        let side = self.path.choose_once(start, summary, |path| self.host.choose(path, &fork))?;
        Ok(self.take_side(side, conditions[side], summary))
    }

    fn take_side(&mut self, side: usize, condition: Word, summary: Summary) -> usize {
        self.state.update(FORKS, |forks| forks + u32::from(summary.has_several_sides));
        if summary.is_news {
            self.add_clause(condition, true);
        }
        side
    }

    /// Takes each side that was not refuted, and learns nothing from it.
    fn fork_blindly(&mut self, answers: &[Answer], labels: &dyn Fn(&Path<'p>) -> ForkLabels) -> Step<usize> {
        let choice = self.unknown(32);
        let side = |(&answer, side)| self.and(Word::truth(answer != Answer::Unsat), self.is(choice, side));
        let conditions: Vec<_> = answers.iter().zip(0..).map(side).collect();
        self.host.escape()?;
        self.fork(&conditions, Sides::Outcomes, labels)
    }
}
