//! Declarations of variables, functions and typedefs.

use lang_c::ast;

use super::declarator::Declarator;
use super::record::UNNAMED;
use super::specifier::Specifiers;
use super::{Binding, Checker, Entity, Meaning, Syntax};
use crate::diagnostic::{Problem, Result, fail};
use crate::lex::{self, Token};
use crate::tree::Declared;
use crate::types::Ty;

type Initializer<'n> = Option<&'n Syntax<ast::Initializer>>;

impl<'a> Checker<'a, '_> {
    /// Gives what happens when the declaration is reached.
    pub(super) fn declaration(&mut self, node: &Syntax<ast::Declaration>) -> Result<Vec<Declared<'a>>> {
        let (mut steps, lengths) = (Vec::new(), self.frame.lengths.len());
        let specifiers =
            self.specifiers(&node.node.specifiers).map_err(|problem| self.frame.problems.push(problem));
        for item in &node.node.declarators {
            let Some(name) = self.declarator_name(&item.node.declarator) else { continue };
            let name = &self.tokens[name];
            let result = specifiers.map_err(|()| Problem::REPORTED).and_then(|specifiers| {
                let declarator = self.declarator(&specifiers, Some(&item.node.declarator))?;
                steps.extend(self.frame.lengths.drain(lengths..).map(Declared::Effect));
                self.init_declarator(
                    name,
                    &specifiers,
                    declarator,
                    item.node.initializer.as_ref(),
                    &mut steps,
                )
            });
            if let Err(problem) = result {
                self.frame.problems.push(problem);
                if self.names.get_here(name.text).is_none() {
                    self.names.declare(
                        name.text,
                        Binding { meaning: Meaning::Faulty, ty: Ty::INT, span: name.span },
                    );
                }
            }
        }
        Ok(steps)
    }

    fn init_declarator(
        &mut self,
        name: &Token<'a>,
        specifiers: &Specifiers<'a>,
        mut declarator: Declarator<'a>,
        initializer: Initializer,
        steps: &mut Vec<Declared<'a>>,
    ) -> Result<()> {
        if let (true, Some(ast::Initializer::Expression(value))) =
            (specifiers.is_inferred, initializer.map(|it| &it.node))
        {
            // Checking the initialiser twice would take time exponential in the nesting of macros.
            return self.inferred_variable(name, specifiers, value, steps);
        }
        let is_function = declarator.ty.signature().is_some();
        if initializer.is_some() && (is_function || specifiers.storage == "typedef") {
            return fail(name.span, format!("'{}' is not a variable, so it can't be initialised", name.text));
        }
        declarator.ty.align_shift =
            declarator.attributes.align.map(|it| it.ilog2() as u8).or(declarator.ty.align_shift);
        if specifiers.storage == "typedef" {
            // Such a union is how glibc lets a parameter take a pointer to any kind of socket address.
            let takes_any_pointer = declarator.attributes.is_transparent
                && self.is_system(name.span)
                && declarator.ty.size() == Some(8);
            return self
                .typedef(name, if takes_any_pointer { Ty::VOID.pointer(self.arena) } else { declarator.ty });
        }
        if declarator.attributes.is_alias {
            return self.declare_alias(name, declarator.ty);
        }
        if is_function {
            return self.declare_function(name, specifiers, &declarator).map(drop);
        }
        if self.names.depth() == 0 || !specifiers.storage.is_empty() {
            return self.static_variable(name, specifiers, declarator.ty, initializer);
        }
        if specifiers.is_thread_local {
            return fail(
                name.span,
                "inside a function, a thread-local variable must also be 'static' or 'extern'",
            );
        }
        steps.push(self.local_variable(name, declarator.ty, initializer)?);
        if let Some(initializer) = initializer {
            steps.extend(self.after_receiving(self.index(initializer)).map(Declared::Effect));
        }
        if let Some(cleanup) = declarator.attributes.cleanup {
            steps.push(self.cleanup(name, cleanup)?);
        }
        Ok(())
    }

    /// Declares a name without linkage.
    pub(super) fn declare(&mut self, name: &Token<'a>, meaning: Meaning, ty: Ty<'a>) -> Result<()> {
        if let Some(earlier) = self.names.get_here(name.text).filter(|earlier| self.is_binding(earlier)) {
            let problem =
                Problem::new(name.span, format!("'{}' is already declared in this scope", name.text));
            return Err(problem.note(earlier.span, "the earlier declaration is here"));
        }
        self.names.declare(name.text, Binding { meaning, ty, span: name.span });
        Ok(())
    }

    /// The built-in headers declare more than the real ones, so the user's declaration replaces theirs.
    pub(super) fn is_binding(&self, earlier: &Binding) -> bool {
        earlier.meaning != Meaning::Faulty && !self.is_built_in(earlier.span)
    }

    #[inline(never)]
    fn typedef(&mut self, name: &Token<'a>, ty: Ty<'a>) -> Result<()> {
        if let Some(record) = ty.record().filter(|record| record.name.get().ends_with(UNNAMED)) {
            record.name.set(name.text);
        }
        if let Some(size) = ty.size() {
            let known = self.linker.tree.named_sizes.entry(name.text).or_insert(Some(size));
            *known = known.filter(|&it| it == size);
        }
        match self.names.get_here(name.text) {
            Some(earlier)
                if earlier.meaning == Meaning::Type
                    && (earlier.ty.matches(ty) || self.is_built_in(name.span)) =>
            {
                Ok(())
            }
            _ => self.declare(name, Meaning::Type, ty),
        }
    }

    fn local_variable(
        &mut self,
        name: &Token<'a>,
        mut ty: Ty<'a>,
        initializer: Initializer,
    ) -> Result<Declared<'a>> {
        if initializer.is_none() || ty.elements().is_none() {
            self.require_size(name, ty)?;
        }
        let local = self.add_local(Some(name.text), ty, name.span);
        self.declare(name, Meaning::Local(local), ty)?;
        self.frame.variables.push(local);
        let (temporaries, mut parts) = (self.frame.temporaries.len(), None);
        if let Some(initializer) = initializer {
            let values;
            (ty, values) = self.initializer(ty, initializer)?;
            if values.iter().any(|part| Some(part.offset + part.size) > ty.size()) {
                return fail(name.span, "only a static variable can initialise a flexible array member");
            }
            self.names.declare(name.text, Binding { meaning: Meaning::Local(local), ty, span: name.span });
            self.frame.locals[local].ty = ty;
            if let ([part], true) = (values, is_foldable(ty)) {
                self.frame.locals[local].constant = self.evaluate_bits(part.value);
            }
            parts = Some(values);
        }
        let size = self.size_of(ty, name.span.into())?;
        Ok(Declared::Variable { local, size, parts, temporaries: self.take_temporaries(temporaries) })
    }

    fn inferred_variable(
        &mut self,
        name: &Token<'a>,
        specifiers: &Specifiers<'a>,
        value: &Syntax<ast::Expression>,
        steps: &mut Vec<Declared<'a>>,
    ) -> Result<()> {
        if self.names.depth() == 0 || !specifiers.storage.is_empty() {
            return fail(name.span, "only a local variable can take its type from its initialiser");
        }
        let value = self.value(value)?;
        let ty = value.ty.qualified(specifiers.ty.qualifiers);
        let mut variable = self.local_variable(name, ty, None)?;
        if let Declared::Variable { parts, .. } = &mut variable {
            *parts = Some(self.arena.alloc([self.whole_part(value)]));
        }
        steps.push(variable);
        Ok(())
    }

    fn static_variable(
        &mut self,
        name: &Token<'a>,
        &Specifiers { storage, is_thread_local, .. }: &Specifiers<'a>,
        ty: Ty<'a>,
        initializer: Initializer,
    ) -> Result<()> {
        if ty.has_variable_size() {
            return fail(
                name.span,
                format!("'{}' is global or static, so its length must be a constant", name.text),
            );
        }
        let is_local = self.names.depth() > 0;
        if is_local && storage == "extern" && initializer.is_some() {
            return fail(name.span, "an 'extern' variable can't be initialised inside a function");
        }
        let (global, mut ty) = if is_local && storage == "static" {
            let global = self.add_global(Some(name.text), ty, name.span);
            self.declare(name, Meaning::Entity(Entity::Global(global)), ty)?;
            self.linker.tree.globals[global].owner = self.frame.function.map(|(function, _)| function);
            (global, ty)
        } else {
            self.declare_global(name, ty, storage == "static")?
        };
        if is_thread_local {
            let finder = self.library_id("__pathfold_thread_local", name.span)?;
            self.linker.tree.globals[global].thread_local = Some(finder);
        }
        if let Some(initializer) = initializer {
            let earlier = &self.linker.tree.globals[global];
            if earlier.has_initializer {
                let problem = Problem::new(name.span, format!("'{}' is defined twice", name.text));
                return Err(problem.note(earlier.span, "the first definition is here"));
            }
            ty = self.initialize_global(global, name.span, |this| this.initializer(ty, initializer))?;
            let binding = Binding { meaning: Meaning::Entity(Entity::Global(global)), ty, span: name.span };
            self.names.declare(name.text, binding);
            if !is_local {
                self.linked.insert(name.text, binding);
            }
        } else if storage != "extern" {
            if is_local || ty.is_void() {
                self.require_size(name, ty)?;
            }
            let global = &mut self.linker.tree.globals[global];
            if global.initial.is_none() || (!global.has_initializer && global.ty.size() < ty.size()) {
                (global.ty, global.span, global.initial) = (ty, name.span, Some(Vec::new()));
            }
        }
        Ok(())
    }

    pub(super) fn require_size(&self, name: &Token, ty: Ty<'a>) -> Result<()> {
        match ty.size() {
            None if ty.has_variable_size() => Ok(()),
            None if ty.elements().is_some() => {
                fail(name.span, format!("the array '{}' needs a length", name.text))
            }
            None => fail(name.span, format!("'{}' can't have the incomplete type '{ty}'", name.text)),
            Some(_) => Ok(()),
        }
    }

    pub(super) fn static_assertion(&mut self, node: &Syntax<ast::StaticAssert>) -> Result<()> {
        if self.integer_constant(&node.node.expression, "a static assertion")? != 0 {
            return Ok(());
        }
        let message = self.token(&node.node.message);
        let span = self.span(&node.node.expression);
        let reason =
            if message.kind == lex::Kind::String { message.text.to_owned() } else { self.quote(span) };
        fail(span, format!("this static assertion fails: {reason}"))
    }
}

/// Whether a variable of this type keeps the value of its initialiser.
pub(super) fn is_foldable(ty: Ty) -> bool {
    ty.is_arithmetic() && ty.qualifiers.is_const && !ty.qualifiers.is_volatile
}
