//! The assumptions from the options. Each stands at the start of an entry function, or after the reads of its variables.

use pathfold_ir::{Clause, ClauseKind, Span};

use super::contract::statement;
use super::invariant::Role;
use super::{Checker, Entity, Meaning};
use crate::contract::{Outcome, Read, Reference};
use crate::tree::{Expr, Kind, LocalId, Statement};
use crate::types::Ty;

/// The state within one function.
#[derive(Default)]
pub(super) struct Reading<'a> {
    /// Each read that is followed by assumptions, and its form for where the result is dropped. That must stay so,
    /// since a call whose result is taken counts as checked.
    discarded: Vec<(Expr<'a>, Expr<'a>)>,
    /// Assumptions about a whole array, each with the number of loops that will be left when that is filled.
    waiting: Vec<(usize, usize)>,
    /// What the latest `getchar` has given, before any conversion.
    character: Option<Expr<'a>>,
    pub(super) kept: Vec<super::as_read::Kept>,
}

impl Reading<'_> {
    pub(super) fn waiting(&self) -> usize {
        self.waiting.len()
    }
}

impl<'a> Checker<'a, '_> {
    /// The calls that assume what is given of the function whose body opens at the token `brace`.
    pub(super) fn given_of_parameters(&mut self, brace: usize, parameters: &[LocalId]) -> Vec<Expr<'a>> {
        let is_parameter = |it: &Reference| {
            self.names
                .get(it.name())
                .is_some_and(|it| parameters.iter().any(|&own| it.meaning == Meaning::Local(own)))
        };
        let applies = |&index: &usize| {
            let references = &self.stated.given[index].references;
            self.may_be_entry()
                && references.iter().all(|it| self.reads_of(it, brace).next().is_none())
                && (self.function_name() != "main" || references.iter().any(is_parameter))
        };
        let own: Vec<_> = self.candidates().filter(applies).collect();
        own.into_iter().flat_map(|index| self.assuming(index, ClauseKind::OfParameters)).collect()
    }

    /// The assumptions that are not for another function, and whose names all have a meaning here.
    fn candidates(&self) -> impl Iterator<Item = usize> {
        let is_known = |it: &Reference| {
            matches!(it.name(), "nullptr" | "true" | "false") || self.names.get(it.name()).is_some()
        };
        (0..self.stated.given.len()).filter(move |&index| {
            let given = &self.stated.given[index];
            given.function.is_none_or(|name| name == self.function_name())
                && given.references.iter().all(is_known)
        })
    }

    /// Where the variable that has this name here is read.
    fn reads_of(&self, reference: &Reference<'a>, body: usize) -> impl Iterator<Item = usize> {
        let meaning = self.names.get(reference.name()).map(|it| it.meaning);
        let is_global = matches!(meaning, Some(Meaning::Entity(Entity::Global(_))));
        let reads = self.stated.reads.iter().filter(move |read| is_global || read.body == body);
        reads.filter(move |read| self.targets(read, reference).next().is_some()).map(|read| read.at)
    }

    /// What a read stores into a variable, with its position in the call. A number that is passed is not stored into.
    fn targets<'r>(
        &'r self,
        read: &'r Read<'a>,
        reference: &'r Reference<'a>,
    ) -> impl Iterator<Item = (&'r Reference<'a>, usize)> {
        let is_number = self.names.get(reference.name()).is_some_and(|it| it.ty.is_arithmetic());
        let stored =
            read.targets.iter().filter(move |it| it.0.may_overlap(reference) && (it.2 || !is_number));
        stored.map(|it| (&it.0, it.1))
    }

    fn assuming(&mut self, index: usize, kind: ClauseKind) -> Vec<Expr<'a>> {
        let (claim, span) = (self.stated.given[index].claim, self.stated.given[index].claim.span());
        self.names.enter();
        let copies = self.name_as_read(index);
        let calls = self.stating(claim, Role::Precondition, "__pathfold_assumes", &mut Vec::new());
        self.names.leave();
        match calls {
            Ok(calls) => {
                self.linker.claims.used.insert(span);
                self.frame.contract.clauses.push(Clause { kind, span });
                [copies, calls].concat()
            }
            Err(problem) => {
                self.linker.claims.refusals.entry(span).or_insert(problem.message().to_owned());
                Vec::new()
            }
        }
    }

    /// What to assume after the read at a token, each with the position of the last target that it needs.
    fn due_after(&mut self, at: usize) -> Option<(Outcome, Vec<(usize, Expr<'a>)>)> {
        let is_code = self.frame.invariant.is_none() && self.frame.function.is_some();
        let read = self.stated.reads.iter().find(|read| read.at == at && is_code)?;
        let (outcome, mut due, mut waiting) = (read.outcome, Vec::new(), Vec::new());
        for index in self.candidates() {
            let references = &self.stated.given[index].references;
            let targets: Vec<_> = references.iter().flat_map(|it| self.targets(read, it)).collect();
            let is_unread =
                |it: &Reference<'a>| self.reads_of(it, read.body).next().is_some_and(|first| first > at);
            let is_named = |name: &&str| references.iter().any(|it| it.name() == *name);
            let whole = targets.iter().filter(|it| !it.0.indices.iter().any(is_named));
            let loops = whole.map(|it| it.0.variable_subscripts()).max().unwrap_or(0);
            match targets.iter().map(|it| it.1).max() {
                _ if references.iter().any(is_unread) => {}
                Some(position) if loops == 0 => due.push((position, index)),
                Some(_) if outcome != Outcome::NotEnd => {
                    waiting.push((index, self.frame.loops.saturating_sub(loops)))
                }
                _ => {}
            }
        }
        self.frame.reading.waiting.extend(waiting);
        let mut calls = self.keep_as_read(at, read.targets.clone());
        for (position, index) in due {
            calls.extend(self.assuming(index, ClauseKind::OfInput).into_iter().map(|call| (position, call)));
        }
        (!calls.is_empty()).then_some((outcome, calls))
    }

    /// A call that is named at a token, with what is assumed of the variables that it reads.
    pub(super) fn after_call(&mut self, name: usize, call: Expr<'a>) -> Expr<'a> {
        if self.stated.reads.is_empty() {
            return call;
        } else if matches!(self.tokens[name].text, "getchar" | "getc" | "fgetc") && self.is_assigned(name) {
            let (assignment, result) = self.remember(call);
            self.frame.reading.character = Some(result);
            return self.sequence(&[assignment], result, call.place);
        }
        let Some((outcome, due)) = self.due_after(name) else { return call };
        let all: Vec<_> = [call].into_iter().chain(due.iter().map(|it| it.1)).collect();
        let dropped = self.sequence(&all[..all.len() - 1], all[all.len() - 1], call.place);
        if call.ty.is_void() {
            return dropped;
        }
        let (assignment, result) = self.remember(call);
        let mut effects = vec![assignment];
        effects.extend(due.into_iter().map(|(position, it)| self.if_read(outcome, result, position, it)));
        let used = self.sequence(&effects, result, call.place);
        self.frame.reading.discarded.push((used, dropped));
        used
    }

    fn is_assigned(&self, call: usize) -> bool {
        self.frame.invariant.is_none()
            && self.frame.function.is_some()
            && self
                .stated
                .reads
                .iter()
                .any(|read| read.at < call && self.unit[read.at..call].iter().all(|it| it.text != ";"))
    }

    pub(super) fn discarded(&self, value: Expr<'a>) -> Expr<'a> {
        self.frame.reading.discarded.iter().rfind(|it| std::ptr::eq(it.0, value)).map_or(value, |it| it.1)
    }

    /// An assignment whose `=` is this token.
    pub(super) fn after_assignment(&mut self, equals: usize, assignment: Expr<'a>) -> Expr<'a> {
        let Some(assumed) = self.after_receiving(equals) else { return assignment };
        let (kept, value) = self.remember(assignment);
        self.sequence(&[kept, assumed], value, assignment.place)
    }

    /// What to assume of a variable that is assigned or initialised by the `=` at this token.
    pub(super) fn after_receiving(&mut self, equals: usize) -> Option<Expr<'a>> {
        let (outcome, due) = self.due_after(equals)?;
        let result = self.frame.reading.character.take().filter(|_| outcome == Outcome::NotEnd);
        let mut effects: Vec<_> = due
            .into_iter()
            .map(|(_, it)| result.map_or(it, |result| self.if_read(outcome, result, 0, it)))
            .collect();
        let last = effects.pop()?;
        Some(self.sequence(&effects, last, last.place))
    }

    /// Nothing is assumed where the program can see that the read has failed.
    fn if_read(
        &mut self,
        outcome: Outcome,
        result: Expr<'a>,
        position: usize,
        assumption: Expr<'a>,
    ) -> Expr<'a> {
        let span: Span = assumption.span();
        let (operator, limit) = match outcome {
            Outcome::Always => return assumption,
            Outcome::Fields => (">", position as u64),
            Outcome::Positive => (">", 0),
            Outcome::NotNull => ("!=", 0),
            Outcome::NotEnd => (">=", 0),
        };
        let Ok(test) = self.binary(operator, result, self.integer(limit, Ty::INT, span), span.into()) else {
            return assumption;
        };
        let nothing = self.convert(self.integer(0, Ty::INT, span), Ty::VOID);
        self.make(Kind::Conditional(test, assumption, nothing), Ty::VOID, span)
    }

    /// A loop, with what is assumed of the arrays that it has filled. `earlier` of those that wait are not its own.
    pub(super) fn after_loop(&mut self, looping: Statement<'a>, earlier: usize) -> Statement<'a> {
        let loops = self.frame.loops;
        let filled: Vec<_> = self.frame.reading.waiting.extract_if(earlier.., |it| it.1 >= loops).collect();
        let due: Vec<_> = self.candidates().filter(|index| filled.iter().any(|it| it.0 == *index)).collect();
        let calls: Vec<_> =
            due.into_iter().flat_map(|index| self.assuming(index, ClauseKind::OfInput)).collect();
        self.block_of([looping].into_iter().chain(calls.into_iter().map(statement)), looping.span)
    }
}
