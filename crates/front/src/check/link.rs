//! Names with linkage: which declarations mean the same function or variable (C17 6.2.2).

use pathfold_ir::{FunctionId, GlobalId, Span};

use super::declarator::Declarator;
use super::specifier::Specifiers;
use super::{Binding, Checker, Entity, Meaning};
use crate::diagnostic::{Problem, Result, fail};
use crate::lex::{Kind, Token};
use crate::library;
use crate::preprocess::preprocess;
use crate::tree::{Function, Global};
use crate::types::{Length, Ty};

/// Its address may be null.
const WEAK: &str = "a weak symbol that no file defines";

impl<'a> Checker<'a, '_> {
    pub(super) fn declare_function(
        &mut self,
        name: &Token<'a>,
        specifiers: &Specifiers<'a>,
        declarator: &Declarator<'a>,
    ) -> Result<FunctionId> {
        let (Entity::Function(id), ty) = self.link(name, declarator.ty, specifiers.storage == "static")?
        else {
            return fail(name.span, format!("another file has a variable named '{}'", name.text));
        };
        let is_system = self.is_system(name.span);
        let function = &mut self.linker.tree.functions[id];
        // It is the library's even if the program has declared it first.
        if is_system && function.definition.is_none() {
            (function.span, function.ty) = (name.span, ty);
        }
        function.is_undeclared = false;
        if declarator.attributes.is_weak && function.span == name.span && !is_system {
            function.unsupported = Some(WEAK);
        }
        function.never_returns |= declarator.attributes.never_returns;
        function.runs_unasked |= declarator.attributes.runs_unasked;
        if function.definition.is_none() && function.ty.signature().is_some_and(|it| !it.is_prototype) {
            function.ty = ty;
        }
        self.note_contract(id, name, &declarator.parameters);
        Ok(id)
    }

    /// Also gives the type, as earlier declarations complete it.
    pub(super) fn declare_global(
        &mut self,
        name: &Token<'a>,
        ty: Ty<'a>,
        is_static: bool,
    ) -> Result<(GlobalId, Ty<'a>)> {
        match self.link(name, ty, is_static)? {
            (Entity::Global(global), ty) => Ok((global, ty)),
            _ => fail(name.span, format!("another file has a function named '{}'", name.text)),
        }
    }

    pub(super) fn declare_alias(&mut self, name: &Token<'a>, ty: Ty<'a>) -> Result<()> {
        let unsupported = Some("the alias attribute");
        match self.link(name, ty, false)?.0 {
            Entity::Function(function) => {
                let function = &mut self.linker.tree.functions[function];
                (function.unsupported, function.is_undeclared) = (unsupported, false);
            }
            Entity::Global(global) => self.linker.tree.globals[global].unsupported = unsupported,
        }
        Ok(())
    }

    fn link(&mut self, name: &Token<'a>, ty: Ty<'a>, is_static: bool) -> Result<(Entity, Ty<'a>)> {
        let is_ours = !self.is_built_in(name.span);
        let has_no_linkage = |it: &Binding| !matches!(it.meaning, Meaning::Entity(_) | Meaning::Implicit(_));
        let earlier = self.linked.get(name.text).copied();
        if self.names.get_here(name.text).as_ref().is_some_and(has_no_linkage) {
            if !is_ours {
                return Ok((self.add_entity(name, ty, true), ty));
            }
            self.declare(name, Meaning::Faulty, ty)?;
        }
        let (entity, ty) = match earlier {
            Some(earlier) if !is_ours && !self.agrees(&earlier, ty) => {
                return Ok((self.add_entity(name, ty, true), ty));
            }
            Some(earlier)
                if self.is_binding(&earlier)
                    || (self.agrees(&earlier, ty) && (!is_static || self.is_system(name.span))) =>
            {
                self.redeclare(name, &earlier, ty)?
            }
            _ if is_static => (self.add_entity(name, ty, true), ty),
            _ => (self.external(name, ty), ty),
        };
        let binding = Binding { meaning: Meaning::Entity(entity), ty, span: name.span };
        self.names.declare(name.text, binding);
        self.linked.insert(name.text, binding);
        Ok((entity, ty))
    }

    fn agrees(&self, earlier: &Binding<'a>, ty: Ty<'a>) -> bool {
        earlier.ty.matches(ty) && earlier.ty.qualifiers == ty.qualifiers
    }

    fn redeclare(&mut self, name: &Token<'a>, earlier: &Binding<'a>, ty: Ty<'a>) -> Result<(Entity, Ty<'a>)> {
        let conflict = |note: &str| {
            let message = format!("'{}' has the type '{ty}' here, but '{}' before", name.text, earlier.ty);
            Err(Problem::new(name.span, message).note(earlier.span, note))
        };
        match earlier.meaning {
            Meaning::Entity(entity) if self.agrees(earlier, ty) => {
                let says_less = matches!(ty.elements(), Some((_, Length::Unknown)))
                    || ty.signature().is_some_and(|signature| !signature.is_prototype);
                Ok((entity, if says_less { earlier.ty } else { ty }))
            }
            Meaning::Implicit(function)
                if ty.signature().is_some_and(|it| it.result.is_void() || it.result.is_integer()) =>
            {
                Ok((Entity::Function(function), ty))
            }
            Meaning::Implicit(_) => {
                conflict("this call comes before any declaration: declare the function above it")
            }
            _ => conflict("the earlier declaration is here"),
        }
    }

    fn external(&mut self, name: &Token<'a>, ty: Ty<'a>) -> Entity {
        let known = self.linker.externals.get(name.text).copied();
        let is_same_kind = |known: &Entity| matches!(known, Entity::Function(_)) == ty.signature().is_some();
        // A program may have a variable with the name of a library function.
        let is_users = |known: &Entity| {
            !self.is_built_in(match *known {
                Entity::Function(function) => self.linker.tree.functions[function].span,
                Entity::Global(global) => self.linker.tree.globals[global].span,
            })
        };
        match known {
            Some(known) if is_same_kind(&known) => known,
            Some(_) if self.is_built_in(name.span) => self.add_entity(name, ty, false),
            Some(known) if is_users(&known) => known,
            _ => {
                let entity = self.add_entity(name, ty, false);
                self.linker.externals.insert(name.text, entity);
                entity
            }
        }
    }

    fn add_entity(&mut self, name: &Token<'a>, ty: Ty<'a>, is_static: bool) -> Entity {
        if ty.signature().is_none() {
            return Entity::Global(self.add_global(Some(name.text), ty, name.span));
        }
        let (name, span) = (name.text, name.span);
        let (never_returns, is_referenced, runs_unasked, unsupported, definition) = Default::default();
        let function = Function {
            name,
            ty,
            span,
            is_static,
            never_returns,
            is_undeclared: true,
            is_referenced,
            runs_unasked,
            unsupported,
            definition,
        };
        Entity::Function(self.linker.tree.functions.push(function))
    }

    pub(super) fn add_global(&mut self, name: Option<&'a str>, ty: Ty<'a>, span: Span) -> GlobalId {
        let (owner, is_string, initial, has_initializer, extent, thread_local, unsupported) =
            Default::default();
        let global = Global {
            name,
            ty,
            span,
            owner,
            is_string,
            initial,
            has_initializer,
            extent,
            thread_local,
            unsupported,
        };
        self.linker.tree.globals.push(global)
    }

    /// Declares a function that is called without a declaration.
    pub(super) fn implicit_function(&mut self, name: &Token<'a>) -> Result<Binding<'a>> {
        if let Some(&binding) = self.linked.get(name.text) {
            return Ok(binding);
        }
        let message = format!("'{}' is called without a declaration", name.text);
        let standard = if self.declares_later(name.text) { None } else { self.library_function(name.text) };
        let binding = if let Some(binding) = standard {
            if !self.linker.files.sources[binding.span.file].name.starts_with("<pathfold/")
                && !name.text.starts_with("klee_")
            {
                self.linker.log.warning(library::suggest_header(
                    Problem::new(name.span, message),
                    name.text,
                    name.span,
                ));
            }
            binding
        } else {
            self.linker.log.gaps += 1;
            self.warn(name.span, message + ", so it is taken to return 'int'");
            self.unknown_function(name, Ty::INT)?
        };
        self.linked.insert(name.text, binding);
        Ok(binding)
    }

    pub(super) fn unknown_function(&mut self, name: &Token<'a>, result: Ty<'a>) -> Result<Binding<'a>> {
        let ty = self.function_without_prototype(result, &[]);
        let Entity::Function(function) = self.external(name, ty) else {
            return fail(name.span, format!("another file has a variable named '{}'", name.text));
        };
        Ok(Binding { meaning: Meaning::Implicit(function), ty, span: name.span })
    }

    /// Whether the unit has a function of its own with the name of one in the library.
    pub(super) fn declares_later(&self, name: &str) -> bool {
        library::mentions(name) && self.has_function(name)
    }

    pub(super) fn has_function(&self, name: &str) -> bool {
        let mut depth = 0;
        self.unit.windows(2).any(|pair| {
            depth += i32::from(pair[0].text == "{") - i32::from(pair[0].text == "}");
            depth == 0 && pair[0].text == name && pair[1].text == "(" && !self.is_built_in(pair[0].span)
        })
    }

    /// Looks in all built-in headers, whichever the unit includes.
    pub(super) fn library_function(&mut self, name: &'a str) -> Option<Binding<'a>> {
        let linker = &mut *self.linker;
        if !library::mentions(name) {
            return None;
        }
        if linker.library.is_none() {
            let everything = linker.files.built_in(library::header(library::EVERYTHING)?);
            linker.library =
                preprocess(everything, &[], linker.config, &mut linker.files, &mut linker.log).ok();
        }
        let tokens = library::prune(linker.library.as_ref()?, &linker.files.sources, Some(name));
        let is_declared = tokens[0].kind != Kind::End;
        is_declared
            .then(|| linker.check(tokens).get(name))?
            .filter(|binding| binding.ty.signature().is_some())
    }

    /// At the end of a unit, `int a[];` has one element, and every other definition needs a size.
    pub(super) fn complete_tentative_definitions(&mut self) {
        let global = |binding: &Binding| match binding.meaning {
            Meaning::Entity(Entity::Global(global)) => Some(global),
            _ => None,
        };
        let mut globals: Vec<_> = self.linked.values().filter_map(|it| Some((global(it)?, it.ty))).collect();
        globals.sort_by_key(|&(global, _)| global);
        for (global, last_type) in globals {
            let global = &mut self.linker.tree.globals[global];
            if global.ty.size().is_none() {
                global.ty = last_type;
            }
            match global.ty.elements() {
                _ if global.initial.is_none() || global.ty.size().is_some() => {}
                Some((element, _)) => global.ty = element.array(Length::Fixed(1), self.arena),
                None => {
                    global.initial = None;
                    let message = format!("this variable can't have the incomplete type '{}'", global.ty);
                    self.frame.problems.push(Problem::new(global.span, message));
                }
            }
        }
        self.report_problems();
    }
}
