//! Function definitions.

use lang_c::ast;
use pathfold_ir::FunctionId;

use super::declarator::{Declarator, Parameters};
use super::{Checker, Meaning, Syntax};
use crate::diagnostic::{Problem, Result, fail};
use crate::lex::Token;
use crate::tree::{Definition, LocalId};
use crate::types::Ty;

impl<'a> Checker<'a, '_> {
    pub(super) fn function_definition(&mut self, node: &Syntax<ast::FunctionDefinition>) -> Result<()> {
        let specifiers = self.specifiers(&node.node.specifiers)?;
        let mut declarator = self.declarator(&specifiers, Some(&node.node.declarator))?;
        let (Some(name), Some(signature), false) =
            (declarator.name, declarator.ty.signature(), specifiers.storage == "typedef")
        else {
            return fail(self.span(&node.node.declarator), "only a function can have a body");
        };
        if !signature.is_prototype {
            self.old_style_parameters(&node.node.declarations, &mut declarator.parameters)?;
        }
        let parameters = self.arrivals(&name, &mut declarator)?;
        let function = self.declare_function(&name, &specifiers, &declarator)?;
        self.frame.function = Some((function, signature.result));
        if signature.result.size().is_none() && !signature.result.is_void() {
            return fail(
                name.span,
                format!("'{}' can't return the incomplete type '{}'", name.text, signature.result),
            );
        }
        if signature.is_variadic {
            self.frame.variadic = Some(self.add_local(None, self.va_list(), name.span));
        }
        self.frame.variables.clone_from(&declarator.parameters.locals);
        let body = self.function_body(&node.node.statement, &declarator.parameters);
        self.finish_frame(&declarator.parameters.locals, body.close.end);
        if !self.frame.problems.is_empty() {
            return Ok(());
        }
        let is_built_in = self.is_built_in(name.span);
        let is_in_header = Some(name.span.file) != self.tokens.last().map(|end| end.span.file);
        let atomic_section = match name.text.strip_prefix("__VERIFIER_atomic_") {
            None | Some("begin" | "end") => None,
            Some(_) => Some([
                self.library_id("__VERIFIER_atomic_begin", name.span)?,
                self.library_id("__VERIFIER_atomic_end", name.span)?,
            ]),
        };
        let definition = Definition {
            span: self.span(node),
            is_replaceable: is_built_in || specifiers.is_inline || declarator.attributes.is_weak,
            is_optional: is_built_in
                || (is_in_header && (specifiers.is_inline || specifiers.storage == "static")),
            locals: std::mem::take(&mut self.frame.locals),
            parameters,
            variadic: self.frame.variadic,
            lengths: declarator.parameters.lengths,
            labels: std::mem::take(&mut self.frame.labels),
            body,
            named: std::mem::take(&mut self.frame.named),
            contract: std::mem::take(&mut self.frame.contract),
            atomic_section,
        };
        self.define(function, &name, declarator.ty, definition)
    }

    fn old_style_parameters(
        &mut self,
        list: &[Syntax<ast::Declaration>],
        parameters: &mut Parameters<'a>,
    ) -> Result<()> {
        self.names.enter();
        let result =
            list.iter().try_for_each(|node| self.old_style_declaration(&node.node, &parameters.names));
        let local = |name: &Token<'a>| match self.names.get_here(name.text).map(|binding| binding.meaning) {
            Some(Meaning::Local(local)) if self.frame.locals[local].span != name.span => Ok(local),
            _ => self.parameter(Some(*name), Ty::INT, name.span),
        };
        let locals: Result<_> = parameters.names.iter().map(local).collect();
        (parameters.scope, parameters.lengths) =
            (self.names.leave(), std::mem::take(&mut self.frame.lengths));
        parameters.locals = locals?;
        result
    }

    fn old_style_declaration(&mut self, node: &ast::Declaration, names: &[Token]) -> Result<()> {
        let specifiers = self.specifiers(&node.specifiers)?;
        for item in &node.declarators {
            let Declarator { name, ty, .. } = self.declarator(&specifiers, Some(&item.node.declarator))?;
            if !names.iter().any(|listed| name.is_some_and(|name| name.text == listed.text)) {
                return fail(self.span(item), "this is not in the function's list of parameters");
            }
            self.parameter(name, ty, self.span(item))?;
        }
        Ok(())
    }

    /// The type in which each argument arrives. Without a prototype it is promoted, and joins the function's type.
    fn arrivals(
        &mut self,
        name: &Token<'a>,
        declarator: &mut Declarator<'a>,
    ) -> Result<Vec<(LocalId, Ty<'a>)>> {
        let old_style = declarator.ty.signature().filter(|signature| !signature.is_prototype);
        let earlier = self.linked.get(name.text).and_then(|binding| binding.ty.signature());
        let prototype =
            earlier.filter(|it| it.is_prototype && it.parameters.len() == declarator.parameters.locals.len());
        let mut arrivals = Vec::new();
        for (index, &id) in declarator.parameters.locals.iter().enumerate() {
            let local = &self.frame.locals[id];
            if local.ty.size().is_none() {
                return fail(
                    local.span,
                    format!("a parameter can't have the incomplete type '{}'", local.ty),
                );
            }
            let is_narrow = prototype.is_some_and(|prototype| prototype.parameters[index].matches(local.ty));
            let is_promoted = old_style.is_some() && !is_narrow;
            arrivals.push((
                id,
                if is_promoted { super::convert::argument_type(local.ty) } else { local.ty.unqualified() },
            ));
        }
        if let Some(signature) = old_style {
            let types = self.arena.alloc_slice_fill_iter(arrivals.iter().map(|&(_, ty)| ty));
            declarator.ty = self.function_without_prototype(signature.result, types);
        }
        Ok(arrivals)
    }

    fn finish_frame(&mut self, parameters: &[LocalId], end: u32) {
        let frame = &mut self.frame;
        parameters.iter().for_each(|&parameter| frame.locals[parameter].scope_end = end);
        for label in frame.labels.values().filter(|label| !label.is_defined) {
            frame
                .problems
                .push(Problem::new(label.span, format!("this function has no label named '{}'", label.name)));
        }
        // After a `longjmp`, a variable has the last value that it was given.
        if frame.calls_setjmp {
            frame.locals.values_mut().for_each(|local| local.is_in_memory |= local.name.is_some());
        }
    }

    fn define(
        &mut self,
        id: FunctionId,
        name: &Token<'a>,
        ty: Ty<'a>,
        definition: Definition<'a>,
    ) -> Result<()> {
        let was_built_in = self.is_built_in(self.linker.tree.functions[id].span);
        let function = &mut self.linker.tree.functions[id];
        match &function.definition {
            Some(_) if definition.is_replaceable => {}
            Some(earlier) if !earlier.is_replaceable => {
                let problem = Problem::new(name.span, format!("'{}' is defined twice", name.text));
                self.frame.function = None;
                return Err(problem.note(function.span, "the first definition is here"));
            }
            _ => {
                function.never_returns &= !was_built_in;
                (function.ty, function.span, function.definition) = (ty, name.span, Some(definition));
            }
        }
        Ok(())
    }
}
