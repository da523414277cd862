//! An assumption may relate globals that different functions read, and then only the run shows in which order. It is
//! due after each read of the one that is first read last, so that no new value is held against a partner's old one.

use pathfold_ir::Span;

use super::{Binding, Checker, Entity, Meaning};
use crate::contract::{Read, Reference};
use crate::tree::Expr;
use crate::types::Ty;

/// Hidden flags of one assumption.
#[derive(Clone)]
pub(super) struct Turns<'a> {
    is_due: Binding<'a>,
    /// For each of its variables: whether it has been read, and whether another was first read after it.
    flags: Vec<[Binding<'a>; 2]>,
}

impl<'a> Checker<'a, '_> {
    pub(super) fn is_read_global(&self, variable: &Reference<'a>) -> bool {
        let meaning = self.names.get(variable.name()).map(|it| it.meaning);
        matches!(meaning, Some(Meaning::Entity(Entity::Global(_))))
            && self.reads_of(variable).next().is_some()
    }

    /// Whether an assumption relates a variable to a global that another function reads.
    pub(super) fn takes_turns(&self, given: usize) -> bool {
        let all = &self.stated.given[given].references;
        let read = Vec::from_iter(all.iter().filter(|it| self.reads_of(it).next().is_some()));
        let mut globals = read.iter().filter(|it| self.is_read_global(it));
        read.iter().any(|it| !it.may_overlap(read[0]))
            && globals.any(|it| self.reads_of(it).any(|it| it.body != self.frame.reading.body))
    }

    fn turns(&mut self, given: usize) -> Turns<'a> {
        let (span, count) =
            (self.stated.given[given].claim.span(), self.stated.given[given].references.len());
        if !self.linker.claims.turns.contains_key(&span) {
            let flags = (0..count).map(|_| [(); 2].map(|()| self.hidden_global(Ty::INT, span))).collect();
            let turns = Turns { is_due: self.hidden_global(Ty::INT, span), flags };
            self.linker.claims.turns.insert(span, turns);
        }
        self.linker.claims.turns[&span].clone()
    }

    /// What follows a read of an assumption's variables.
    pub(super) fn taking_turn(&mut self, given: usize, read: &Read<'a>) -> Vec<Expr<'a>> {
        let (all, span) = (&self.stated.given[given].references, self.stated.given[given].claim.span());
        let globals = (0..all.len()).filter(|&at| self.is_read_global(&all[at]));
        let (own, partners): (Vec<_>, Vec<_>) =
            globals.partition(|&at| !self.targets(read, &all[at]).is_empty());
        if all.iter().all(|it| it.may_overlap(&all[0])) || (own.is_empty() && !self.takes_turns(given)) {
            return Vec::new();
        }
        let Turns { is_due, flags } = self.turns(given);
        let [no, yes] = [0, 1].map(|it| self.integer(it, Ty::INT, span));
        let mut effects = Vec::new();
        for &[is_read, _] in own.iter().map(|&at| &flags[at]) {
            for &[was_read, is_early] in partners.iter().map(|&at| &flags[at]) {
                let overtakes = self.setting(is_early, self.loading(was_read, span), span);
                effects.extend(self.conditional(self.loading(is_read, span), no, overtakes, span.into()));
            }
            effects.push(self.setting(is_read, yes, span));
        }
        let mut due = self.all_flags(partners.iter().map(|&at| flags[at][0]), span);
        if !own.is_empty() {
            let are_early = self.all_flags(own.iter().map(|&at| flags[at][1]), span);
            due = self.binary(">", due, are_early, span.into()).unwrap_or(due);
        }
        effects.push(self.convert(self.setting(is_due, due, span), Ty::VOID));
        let last = effects.pop().into_iter();
        last.map(|last| self.sequence(&effects, last, span.into())).collect()
    }

    fn all_flags(&mut self, flags: impl Iterator<Item = Binding<'a>>, span: Span) -> Expr<'a> {
        flags.fold(self.integer(1, Ty::INT, span), |all, flag| {
            self.binary("&", all, self.loading(flag, span), span.into()).unwrap_or(all)
        })
    }

    /// The flag that says whether the latest read has made an assumption due, if it takes turns.
    pub(super) fn turn_flag(&mut self, given: usize) -> Option<Binding<'a>> {
        self.takes_turns(given).then(|| self.turns(given).is_due)
    }
}
