//! An assumption about several variables speaks of each as it was read, whatever the program has done to it since. So
//! each has a hidden copy.

use pathfold_ir::Span;

use super::{Binding, Checker, Entity, Meaning};
use crate::contract::Reference;
use crate::tree::{Expr, Kind};
use crate::types::Ty;

#[derive(Clone, Copy)]
pub(super) struct AsRead<'a> {
    pub(super) value: Binding<'a>,
    pub(super) is_read: Binding<'a>,
}

impl<'a> Checker<'a, '_> {
    /// Whether a variable of an assumption has a copy. An index has none, since it names the element being read.
    pub(super) fn is_copied(&self, given: usize, variable: &Reference<'a>) -> bool {
        let (all, name) = (&self.stated.given[given].references, variable.name());
        self.names.get(name).is_some_and(|it| it.ty.is_arithmetic() && it.ty.scalar().is_some())
            && all.iter().any(|it| it.name() != name)
            && !all.iter().any(|it| it.indices.contains(&name))
            && (self.is_parameter(name) || self.reads_of(variable).next().is_some())
    }

    pub(super) fn copy_of(&mut self, name: &str, span: Span) -> Option<AsRead<'a>> {
        let original = self.names.get(name)?;
        let types = [original.ty.unqualified(), Ty::INT];
        match original.meaning {
            Meaning::Local(local) if !self.frame.reading.copies.contains_key(&local) => {
                let [value, is_read] = types.map(|ty| Binding {
                    meaning: Meaning::Local(self.add_local(None, ty, span)),
                    ty,
                    span,
                });
                let copy = AsRead { value, is_read };
                let start = match self.is_parameter(name) {
                    true => self.copying(original, copy, span),
                    false => self.setting(is_read, self.integer(0, Ty::INT, span), span),
                };
                self.frame.reading.on_entry.push(start);
                self.frame.reading.copies.insert(local, copy);
                Some(copy)
            }
            Meaning::Local(local) => self.frame.reading.copies.get(&local).copied(),
            Meaning::Entity(Entity::Global(global)) => {
                if !self.linker.claims.copies_of_globals.contains_key(&global) {
                    let [value, is_read] = types.map(|ty| self.hidden_global(ty, original.span));
                    self.linker.claims.copies_of_globals.insert(global, AsRead { value, is_read });
                }
                self.linker.claims.copies_of_globals.get(&global).copied()
            }
            _ => None,
        }
    }

    pub(super) fn hidden_global(&mut self, ty: Ty<'a>, span: Span) -> Binding<'a> {
        let hidden = self.add_global(None, ty, span);
        self.linker.tree.globals[hidden].initial = Some(Vec::new());
        Binding { meaning: Meaning::Entity(Entity::Global(hidden)), ty, span }
    }

    /// What follows a read of the variable.
    pub(super) fn copying(&self, original: Binding<'a>, copy: AsRead<'a>, span: Span) -> Expr<'a> {
        let value = self.setting(copy.value, self.loading(original, span), span);
        let noted = self.setting(copy.is_read, self.integer(1, Ty::INT, span), span);
        self.sequence(&[value], self.convert(noted, Ty::VOID), span.into())
    }

    pub(super) fn only_if(&mut self, flag: Binding<'a>, effect: Expr<'a>) -> Expr<'a> {
        let span = effect.span();
        let nothing = self.convert(self.integer(0, Ty::INT, span), Ty::VOID);
        let Ok(test) = self.truth(self.loading(flag, span)) else { return effect };
        self.make(Kind::Conditional(test, effect, nothing), Ty::VOID, span)
    }

    fn lvalue_of(&self, variable: Binding<'a>, span: Span) -> Expr<'a> {
        let kind = match variable.meaning {
            Meaning::Local(local) => Kind::Local(local),
            Meaning::Entity(Entity::Global(global)) => Kind::Global(global),
            _ => unreachable!("only variables have copies"),
        };
        self.make(kind, variable.ty, span)
    }

    pub(super) fn loading(&self, variable: Binding<'a>, span: Span) -> Expr<'a> {
        self.make(Kind::Load(self.lvalue_of(variable, span)), variable.ty.unqualified(), span)
    }

    pub(super) fn setting(&self, variable: Binding<'a>, value: Expr<'a>, span: Span) -> Expr<'a> {
        self.make(Kind::Assign(self.lvalue_of(variable, span), value), variable.ty, span)
    }
}
