//! The assumptions from the options. Each stands at the start of an entry function, or after the reads of its variables.

use std::ops::Range;

use pathfold_ir::{Clause, ClauseKind, Span};
use rustc_hash::FxHashMap;

use super::as_read::AsRead;
use super::contract::statement;
use super::invariant::Role;
use super::{Binding, Checker, Entity, Meaning};
use crate::contract::{Claim, Outcome, Read, Reference, changes, is_quantifier};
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
    parameters: Vec<LocalId>,
    /// The token that opens the body, and the tokens of each loop around, the outermost first.
    pub(super) body: usize,
    pub(super) loops: Vec<Range<usize>>,
    /// The copies of variables as they were read, and what prepares them.
    pub(super) copies: FxHashMap<LocalId, AsRead<'a>>,
    pub(super) on_entry: Vec<Expr<'a>>,
}

impl Reading<'_> {
    pub(super) fn begin(&mut self, parameters: &[LocalId], body: usize) {
        (self.parameters, self.body) = (parameters.to_vec(), body);
    }

    pub(super) fn waiting(&self) -> usize {
        self.waiting.len()
    }
}

impl<'a> Checker<'a, '_> {
    /// The calls that assume what is given of the function's parameters.
    pub(super) fn given_of_parameters(&mut self) -> Vec<Expr<'a>> {
        // A number is an input when the call starts, even if a read replaces it later.
        let is_given = |it: &Reference<'a>| {
            (self.is_parameter(it.name()) && self.is_number(it)) || self.reads_of(it).next().is_none()
        };
        let applies = |&index: &usize| {
            let references = &self.stated.given[index].references;
            self.may_be_entry()
                && references.iter().all(is_given)
                && (self.function_name() != "main"
                    || references.iter().any(|it| self.is_parameter(it.name())))
        };
        let own: Vec<_> = self.candidates().filter(applies).collect();
        own.into_iter()
            .flat_map(|index| self.assuming(index, self.stated.given[index].claim, ClauseKind::OfParameters))
            .collect()
    }

    pub(super) fn is_parameter(&self, name: &str) -> bool {
        matches!(self.names.get(name).map(|it| it.meaning), Some(Meaning::Local(it)) if self.frame.reading.parameters.contains(&it))
    }

    fn is_number(&self, reference: &Reference) -> bool {
        self.names.get(reference.name()).is_some_and(|it| it.ty.is_arithmetic())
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

    /// Where the variable that has this name here is read. A function of the program's may as well change what was read
    /// before. So unless it hands on just what it has read, only the first such counts, and only for a variable that is no
    /// input in another way.
    pub(super) fn reads_of(&self, reference: &Reference<'a>) -> impl Iterator<Item = &Read<'a>> {
        let meaning = self.names.get(reference.name()).map(|it| it.meaning);
        let is_global = matches!(meaning, Some(Meaning::Entity(Entity::Global(_))));
        let reads =
            self.stated.reads.iter().filter(move |read| is_global || read.body == self.frame.reading.body);
        let reads: Vec<_> = reads.filter(|read| self.stored(read, reference).next().is_some()).collect();
        let is_direct = self.is_parameter(reference.name()) || reads.iter().any(|it| it.through.is_none());
        let through = reads.first().and_then(|it| it.through).filter(|_| !is_direct);
        reads.into_iter().filter(move |it| it.through == through || it.is_unchanged)
    }

    /// What a call stores into a variable, with its position in the call. A number that is passed is not stored into.
    fn stored<'r>(
        &'r self,
        read: &'r Read<'a>,
        reference: &'r Reference<'a>,
    ) -> impl Iterator<Item = (&'r Reference<'a>, usize)> {
        let is_number = self.is_number(reference);
        let stored =
            read.targets.iter().filter(move |it| it.0.may_overlap(reference) && (it.2 || !is_number));
        stored.map(|it| (&it.0, it.1))
    }

    /// The same, if the call counts as a read of the variable.
    pub(super) fn targets<'r>(
        &'r self,
        read: &'r Read<'a>,
        reference: &'r Reference<'a>,
    ) -> Vec<(&'r Reference<'a>, usize)> {
        self.stored(read, reference).filter(|_| self.reads_of(reference).any(|it| it.at == read.at)).collect()
    }

    /// `claim` is the assumption, or its part for one element.
    fn assuming(&mut self, index: usize, claim: Claim<'a>, kind: ClauseKind) -> Vec<Expr<'a>> {
        let (given, span) = (&self.stated.given[index], self.stated.given[index].claim.span());
        let copied =
            given.references.iter().filter(|it| kind == ClauseKind::OfInput && self.is_copied(index, it));
        let mut names: Vec<_> = copied.map(Reference::name).collect();
        names.sort_unstable();
        names.dedup();
        let copies: Vec<_> =
            names.into_iter().filter_map(|name| Some((name, self.copy_of(name, span)?))).collect();
        let turn = if kind == ClauseKind::OfInput { self.turn_flag(index) } else { None };
        let flags = Vec::from_iter(copies.iter().map(|it| it.1.is_read).chain(turn));
        self.names.enter();
        for &(name, copy) in &copies {
            self.names.declare(name, copy.value);
        }
        let stated = self.stating(claim, Role::Precondition, "__pathfold_assumes", &mut Vec::new());
        self.names.leave();
        match stated {
            Ok(calls) => {
                self.linker.claims.used.insert(span);
                self.frame.contract.clauses.push(Clause { kind, span });
                calls
                    .into_iter()
                    .map(|call| flags.iter().fold(call, |call, &flag| self.only_if(flag, call)))
                    .collect()
            }
            Err(problem) => {
                self.linker.claims.refusals.entry(span).or_insert(problem.message().to_owned());
                Vec::new()
            }
        }
    }

    /// Whether another variable of an assumption is yet to be read in this round, so that its value is none or an old one.
    fn lacks_partner(&self, index: usize, read: &Read<'a>) -> bool {
        let places = |it: &Reference<'a>| {
            Vec::from_iter(self.reads_of(it).filter(|it| it.body == read.body).map(|it| it.at))
        };
        let references = self.stated.given[index].references.iter();
        let (own, partners): (Vec<_>, Vec<_>) =
            references.map(|it| (it, places(it))).partition(|it| it.1.contains(&read.at));
        let so_far = |places: &[usize]| places.iter().filter(|&&it| it <= read.at).count();
        let (first, rounds) = (own.iter().map(|it| it.1[0]).max(), own.iter().map(|it| so_far(&it.1)).min());
        let round_start = self.frame.reading.loops.first().map_or(read.at, |it| it.start);
        partners.iter().any(|(partner, places)| match places.last() {
            _ if self.takes_turns(index) && self.is_read_global(partner) => false,
            None => {
                !self.is_copied(index, partner)
                    && self.reads_of(partner).next().is_some_and(|it| it.at > read.at)
            }
            Some(&last) if Some(places[0]) > first => last > round_start,
            Some(&last) => last > read.at && Some(so_far(places)) < rounds,
        })
    }

    /// Whether these tokens change a variable, other than by reading it.
    fn is_changed(&self, variable: &Reference<'a>, tokens: Range<usize>) -> bool {
        let is_read = |at| self.stated.reads.iter().any(|it| it.at == tokens.start + at);
        let all = changes(self.unit.get(tokens.clone()).unwrap_or_default());
        all.iter().any(|(at, it)| it.may_overlap(variable) && !is_read(*at))
    }

    /// The indices that a read gives the variables of a `\forall`, if that speaks of one element at a time.
    fn instance(
        &self,
        index: usize,
        targets: &[(&Reference<'a>, usize)],
    ) -> Option<Vec<(&'a str, Binding<'a>)>> {
        let (given, (target, _)) = (&self.stated.given[index], targets.first()?);
        let (bound, around) = (&given.each.as_ref()?.0, self.frame.reading.loops.first()?);
        let suits = |it: &Reference<'a>| match it.may_overlap(target)
            || it.indices.iter().any(|it| bound.contains(it))
        {
            true => it.is_plain && it.indices == *bound,
            false => self.is_copied(index, it) || !self.is_changed(it, around.clone()),
        };
        let is_alike = targets.iter().all(|it| it.0.is_plain && it.0.indices == target.indices);
        let indices =
            bound.iter().zip(&target.indices).map(|(&name, index)| Some((name, self.names.get(index)?)));
        (is_alike && target.indices.len() == bound.len() && given.references.iter().all(suits))
            .then(|| indices.collect())?
    }

    /// Why an assumption would come too late after this read, or after the `loops` around it that fill an array.
    fn objection(&self, index: usize, read: &Read<'a>, loops: usize) -> Option<String> {
        let (given, around) = (&self.stated.given[index], &self.frame.reading.loops);
        let filling = around.get(around.len().saturating_sub(loops));
        given.references.iter().filter(|it| !self.is_copied(index, it)).find_map(|it| {
            let name = it.name();
            if self.targets(read, it).is_empty() {
                let first = self.reads_of(it).find(|it| it.body == read.body)?.at;
                let end = around.iter().find(|it| it.start > first).map_or(read.at, |it| it.end);
                let is_changed = !it.is_whole() && self.is_changed(it, first..end);
                return is_changed.then(|| format!("'{name}' is changed before the other variables are read"));
            }
            let tokens = filling.filter(|_| !it.is_whole())?;
            let uses = self.unit[tokens.clone()].iter().filter(|token| token.text == name).count();
            let reads = self.stated.reads.iter().filter(|it| tokens.contains(&it.at) && it.through.is_none());
            let is_used = uses > reads.flat_map(|it| &it.targets).filter(|it| it.0.name() == name).count().max(1);
            let is_of_all = given.claim.0.iter().any(|it| is_quantifier(it.text));
            ((is_used && is_of_all) || self.is_changed(it, tokens.clone())).then(|| {
                format!("the loop that reads '{name}' uses it too, so say what holds of each element, with that loop's index")
            })
        })
    }

    /// What to do after the read at a token, each with the position of the last target that it needs.
    fn due_after(&mut self, at: usize) -> Option<(Outcome, Vec<(usize, Expr<'a>)>)> {
        let is_code = self.frame.invariant.is_none() && self.frame.function.is_some();
        let read = self.stated.reads.iter().find(|read| read.at == at && is_code)?;
        let (outcome, mut due, mut waiting, mut objections) =
            (read.outcome, Vec::new(), Vec::new(), Vec::new());
        let (mut copied, mut turns) = (Vec::new(), Vec::new());
        for (index, given) in self.stated.given.iter().enumerate() {
            let last = given.references.iter().flat_map(|it| self.targets(read, it)).map(|it| it.1).max();
            turns.extend(last.map(|last| (last, index)));
            for variable in given.references.iter().filter(|it| self.is_copied(index, it)) {
                let is_new = copied.iter().all(|&(name, _, _)| name != variable.name());
                let position = self.targets(read, variable).iter().map(|it| it.1).max().filter(|_| is_new);
                copied.extend(position.map(|position| (variable.name(), position, given.claim.span())));
            }
        }
        for index in self.candidates() {
            let references = &self.stated.given[index].references;
            let targets: Vec<_> = references.iter().flat_map(|it| self.targets(read, it)).collect();
            let Some(position) =
                targets.iter().map(|it| it.1).max().filter(|_| !self.lacks_partner(index, read))
            else {
                continue;
            };
            let is_named = |name: &&str| references.iter().any(|it| it.name() == *name);
            let whole = targets.iter().filter(|it| !it.0.indices.iter().any(is_named));
            let loops = whole.map(|it| it.0.variable_subscripts()).max().unwrap_or(0);
            let instance = self.instance(index, &targets).filter(|_| loops > 0);
            let loops = if instance.is_some() { 0 } else { loops };
            objections.extend(self.objection(index, read, loops).map(|why| (index, why)));
            if loops == 0 {
                due.push((position, index, instance));
            } else if outcome != Outcome::NotEnd {
                waiting.push((index, self.frame.loops.saturating_sub(loops)));
            }
        }
        let read = read.clone();
        self.frame.reading.waiting.extend(waiting);
        for (index, why) in objections {
            let text = self.linker.files.sources.text(self.stated.given[index].claim.span());
            self.linker.log.refuse_assumption(text, &why);
        }
        let mut calls = Vec::new();
        for (name, position, span) in copied {
            let both = self.names.get(name).zip(self.copy_of(name, span));
            calls.extend(both.map(|(original, copy)| (position, self.copying(original, copy, span))));
        }
        for (position, index) in turns {
            calls.extend(self.taking_turn(index, &read).into_iter().map(|it| (position, it)));
        }
        for (position, index, instance) in due {
            let given = &self.stated.given[index];
            let claim = given.each.as_ref().filter(|_| instance.is_some()).map_or(given.claim, |it| it.1);
            self.names.enter();
            for (name, binding) in instance.into_iter().flatten() {
                self.names.declare(name, binding);
            }
            calls.extend(
                self.assuming(index, claim, ClauseKind::OfInput).into_iter().map(|call| (position, call)),
            );
            self.names.leave();
        }
        (!calls.is_empty()).then_some((outcome, calls))
    }

    /// A read can't overflow an array whose string is assumed to fit. Only the library can see to that in time.
    fn mark_short_strings(&mut self, call: Expr<'a>) {
        let Kind::Call { arguments, .. } = call.kind else { return };
        for (name, bytes) in Vec::from_iter(self.candidates().filter_map(|it| self.stated.given[it].longest))
        {
            let array = self.names.get(name).map(|it| it.ty).filter(|it| it.elements().is_some());
            let fits = array.and_then(|it| it.size()).is_some_and(|size| bytes.is_none_or(|it| it <= size));
            let spans = arguments
                .iter()
                .map(|it| it.span())
                .filter(|&it| fits && self.linker.files.sources.text(it) == name)
                .map(|it| if bytes.is_some() { it } else { Span { end: it.start, ..it } });
            self.frame.contract.clauses.extend(spans.map(|span| Clause { kind: ClauseKind::Extent, span }));
        }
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
        self.mark_short_strings(call);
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
        let calls: Vec<_> = due
            .into_iter()
            .flat_map(|index| self.assuming(index, self.stated.given[index].claim, ClauseKind::OfInput))
            .collect();
        self.block_of([looping].into_iter().chain(calls.into_iter().map(statement)), looping.span)
    }
}
