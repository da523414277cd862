//! An assumption speaks of the input. Where it ties one read to a later one, it sees the first number as it was read,
//! whatever the function has done to the variable since.

use pathfold_ir::Span;

use super::{Binding, Checker, Meaning};
use crate::contract::{Given, Reference};
use crate::tree::{Expr, Kind, LocalId};
use crate::types::Ty;

#[derive(Clone, Copy)]
pub(super) struct Kept {
    variable: Meaning,
    value: LocalId,
    /// A path may go round the read.
    is_read: LocalId,
}

impl<'a> Checker<'a, '_> {
    /// What keeps the numbers that a read has stored, each with its position in the call.
    pub(super) fn keep_as_read(
        &mut self,
        at: usize,
        targets: Vec<(Reference<'a>, usize, bool)>,
    ) -> Vec<(usize, Expr<'a>)> {
        let (mut effects, span) = (Vec::new(), self.unit[at].span);
        for (target, position, is_stored) in &targets {
            let name = target.name();
            let is_tied = |given: &Given| {
                given.references.iter().any(|it| it.name() == name)
                    && given.references.iter().any(|it| it.name() != name)
            };
            let Some(binding) = self.number_named(name) else { continue };
            if !is_stored || !self.stated.given.iter().any(is_tied) || !self.may_change(name, at) {
                continue;
            }
            let kept = self.kept(binding).unwrap_or_else(|| {
                let (value, is_read) =
                    (self.add_temporary(binding.ty, span), self.add_temporary(Ty::INT, span));
                let kept = Kept { variable: binding.meaning, value, is_read };
                self.frame.reading.kept.push(kept);
                kept
            });
            let Some(value) = self.current(binding, span) else { continue };
            effects.push((*position, self.set(kept.value, value)));
            effects.push((*position, self.set(kept.is_read, self.integer(1, Ty::INT, span))));
        }
        effects
    }

    /// Declares each kept name of an assumption anew in the current scope. Gives what sets those variables.
    pub(super) fn name_as_read(&mut self, index: usize) -> Vec<Expr<'a>> {
        let (claim, references) =
            (self.stated.given[index].claim, self.stated.given[index].references.clone());
        let (mut effects, span) = (Vec::new(), claim.span());
        for name in references.iter().map(|it| it.name()) {
            // A subscript says which element has just been read.
            let is_current = references.iter().any(|it| it.indices.contains(&name))
                || claim.0.windows(2).any(|it| [it[0].text, it[1].text] == ["&", name]);
            let Some(binding) = self.number_named(name).filter(|_| !is_current) else { continue };
            let Some((kept, now)) = self.kept(binding).zip(self.current(binding, span)) else { continue };
            let Ok(is_read) = self.truth(self.get(kept.is_read, span)) else { continue };
            let (seen, ty) = (self.add_temporary(binding.ty, span), now.ty);
            effects.push(
                self.set(
                    seen,
                    self.make(Kind::Conditional(is_read, self.get(kept.value, span), now), ty, span),
                ),
            );
            self.names.declare(name, Binding { meaning: Meaning::Local(seen), ty, span });
        }
        effects
    }

    /// For the start of the function, once its body is checked.
    pub(super) fn nothing_read_yet(&mut self) -> Vec<Expr<'a>> {
        let clear =
            |it: Kept| self.set(it.is_read, self.integer(0, Ty::INT, self.frame.locals[it.is_read].span));
        self.frame.reading.kept.iter().copied().map(clear).collect()
    }

    fn number_named(&self, name: &str) -> Option<Binding<'a>> {
        let binding =
            self.names.get(name).map(|it| Binding { meaning: it.meaning, ty: it.ty, span: it.span });
        binding.filter(|it| it.ty.is_arithmetic() && it.ty.scalar().is_some())
    }

    fn kept(&self, binding: Binding) -> Option<Kept> {
        self.frame.reading.kept.iter().copied().find(|it| it.variable == binding.meaning)
    }

    /// As far as the tokens show, outside the statement of the read at `read`.
    fn may_change(&self, name: &str, read: usize) -> bool {
        let length = self.unit[read..].iter().take_while(|it| !matches!(it.text, ";" | "{")).count();
        self.unit.windows(3).enumerate().any(|(at, it)| {
            let assigns = it[2].text.ends_with('=') && !matches!(it[2].text, "==" | "!=" | "<=" | ">=");
            it[1].text == name
                && !(read.saturating_sub(2)..read + length).contains(&at)
                && (assigns || matches!(it[0].text, "++" | "--" | "&") || matches!(it[2].text, "++" | "--"))
        })
    }

    fn current(&self, binding: Binding<'a>, span: Span) -> Option<Expr<'a>> {
        let kind = match binding.meaning {
            Meaning::Local(local) => Kind::Local(local),
            Meaning::Entity(super::Entity::Global(global)) => Kind::Global(global),
            _ => return None,
        };
        Some(self.make(Kind::Load(self.make(kind, binding.ty, span)), binding.ty.unqualified(), span))
    }

    fn get(&self, local: LocalId, span: Span) -> Expr<'a> {
        let ty = self.frame.locals[local].ty;
        self.make(Kind::Load(self.make(Kind::Local(local), ty, span)), ty, span)
    }

    fn set(&self, local: LocalId, value: Expr<'a>) -> Expr<'a> {
        let target = self.make(Kind::Local(local), value.ty, value.place);
        self.convert(self.make(Kind::Assign(target, value), value.ty, value.place), Ty::VOID)
    }
}
