//! Names, literals and statement expressions.

use std::rc::Rc;

use lang_c::ast::{self, BlockItem};
use pathfold_ir::{IntKind, Span};

use super::statement::items_of;
use super::{Binding, Checker, Entity, Meaning, Syntax};
use crate::diagnostic::{Problem, Result, fail};
use crate::lex::{self, Token};
use crate::library;
use crate::literal::{self, Number};
use crate::tree::{Expr, Kind, StatementKind};
use crate::types::{Opaque, Shape, Ty};

impl<'a> Checker<'a, '_> {
    pub(super) fn identifier(&mut self, name: &Token<'a>) -> Result<Expr<'a>> {
        let span = name.span;
        if let Some(binding) = self.names.get(name.text) {
            return self.bound(name, binding);
        }
        match name.text {
            "true" | "false" => Ok(self.integer((name.text == "true").into(), Ty::int(IntKind::Bool), span)),
            "nullptr" => Ok(self.integer(0, Ty::VOID.pointer(self.arena), span)),
            "__func__" | "__FUNCTION__" | "__PRETTY_FUNCTION__" => {
                let function = self.frame.function.map_or("", |(id, _)| self.linker.tree.functions[id].name);
                Ok(self.string(function.bytes().chain([0]).collect(), IntKind::Char, span))
            }
            _ => {
                let problem = self.undeclared(name);
                if self.names.depth() > 0 {
                    self.names.declare(name.text, Binding { meaning: Meaning::Faulty, ty: Ty::INT, span });
                }
                Err(problem)
            }
        }
    }

    #[inline(never)]
    pub(super) fn bound(&mut self, name: &Token, binding: Binding<'a>) -> Result<Expr<'a>> {
        if let Meaning::Entity(entity) = binding.meaning {
            self.frame.named.push((name.span, entity));
        }
        let kind = match binding.meaning {
            Meaning::Local(local) => Kind::Local(local),
            Meaning::Entity(Entity::Global(global)) => Kind::Global(global),
            Meaning::Entity(Entity::Function(function)) | Meaning::Implicit(function) => {
                self.linker.tree.functions[function].is_referenced = true;
                Kind::Function(function)
            }
            Meaning::Constant(bits) => Kind::Constant(bits.into()),
            Meaning::Faulty if !self.linker.config.lenient => return Err(Problem::REPORTED),
            Meaning::Faulty | Meaning::Type => {
                return fail(name.span, format!("'{}' has no usable declaration", name.text));
            }
        };
        Ok(self.make(kind, binding.ty, name.span))
    }

    fn undeclared(&self, name: &Token) -> Problem {
        let problem = Problem::new(name.span, format!("'{}' is not declared", name.text));
        if self.linker.log.errors + self.frame.problems.len() > crate::limits::DIAGNOSTICS {
            return problem;
        }
        let similar = self.names.names().filter(|known| is_slip(name.text, known)).min();
        let problem = match similar.and_then(|known| Some((known, self.names.get(known)?))) {
            Some((known, binding)) if binding.meaning != Meaning::Faulty => problem
                .note(binding.span, format!("did you mean '{known}'?"))
                .fix(format!("Write '{known}'"), vec![(name.span, known.to_owned())]),
            _ => problem,
        };
        library::suggest_header(problem, name.text, name.span)
    }

    /// What the token pass wrote as `0`, starting at the token `index`.
    pub(super) fn literal(&mut self, index: usize, span: Span) -> Result<Expr<'a>> {
        let token = &self.tokens[index];
        match token.kind {
            lex::Kind::Number => Ok(match literal::number(token)? {
                Number::Int(bits, kind) => self.integer(bits, Ty::int(kind), span),
                Number::Float(bits, kind) => {
                    self.make(Kind::Constant(bits), Ty::new(Shape::Float(kind)), span)
                }
                Number::Unsupported(name) => {
                    let ty = Ty::new(Shape::Opaque(self.arena.alloc(Opaque { name, size: 16, align: 16 })));
                    self.make(Kind::Unsupported(name), ty, span)
                }
            }),
            lex::Kind::Character => {
                literal::character(token).map(|(bits, kind)| self.integer(bits, Ty::int(kind), span))
            }
            lex::Kind::String => {
                let count =
                    self.tokens[index..].iter().take_while(|token| token.kind == lex::Kind::String).count();
                let (bytes, letter) = literal::string(&self.tokens[index..index + count])?;
                Ok(self.string(bytes, letter, span))
            }
            _ if token.text == "&&" && self.frame.function.is_some() => {
                let label = self.label(&self.tokens[index + 1]);
                self.frame.labels[label].has_address = true;
                Ok(self.integer(label.address(), Ty::VOID.pointer(self.arena), span))
            }
            _ => match Rc::clone(&self.item).aside(index) {
                Some(aside) => self.expression(aside),
                None => fail(span, "expected an expression"),
            },
        }
    }

    pub(super) fn compound_literal(&mut self, node: &Syntax<ast::CompoundLiteral>) -> Result<Expr<'a>> {
        let (ty, span) = (self.type_name(&node.node.type_name)?, self.span(node));
        let items = &node.node.initializer_list;
        if self.frame.in_static_initializer {
            let global = self.add_global(None, ty, span);
            let ty = self.initialize_global(global, span, |this| this.initializer_list(ty, items, span))?;
            return Ok(self.make(Kind::Global(global), ty, span));
        }
        let (ty, parts) = self.initializer_list(ty, items, span)?;
        let local = self.add_local(None, ty, span);
        self.frame.locals[local].is_in_memory = true;
        self.frame.literals.push(local);
        Ok(self.make(Kind::CompoundLiteral(local, parts), ty, span))
    }

    /// The last statement assigns the value to a hidden variable, which outlives the block.
    pub(super) fn statement_expression(
        &mut self,
        node: &Syntax<ast::Statement>,
        span: Span,
    ) -> Result<Expr<'a>> {
        if self.frame.function.is_none() {
            return fail(span, "a statement expression can only stand inside a function");
        }
        let (block, items) = (self.open_block(), items_of(node));
        let problems = self.frame.problems.len();
        let mut statements = self.block_items(node);
        let gives_value = matches!(items.last().map(|item| &item.node), Some(BlockItem::Statement(_)));
        let mut result = None;
        if let Some(StatementKind::Expression(value, _)) =
            statements.last_mut().filter(|_| gives_value).map(|it| &mut it.kind)
            && !value.ty.is_void()
        {
            let local = self.add_local(None, value.ty, span);
            let target = self.make(Kind::Local(local), value.ty, span);
            result = Some((local, self.make(Kind::Load(target), value.ty, span)));
            *value = self.make(Kind::Assign(target, value), value.ty, value.place);
        }
        let block = self.close_block(block, &statements, self.last_token(node).span);
        if self.frame.problems.len() > problems {
            return Err(Problem::REPORTED);
        }
        let block = self.make(Kind::Block(self.arena.alloc(block)), Ty::VOID, span);
        let Some((local, value)) = result else { return Ok(block) };
        self.frame.temporaries.extend(value.ty.scalar().is_none().then_some(local));
        Ok(self.sequence(&[block], value, span.into()))
    }
}

/// Whether one slip of the fingers, or a change of case, makes `typed` of `known`.
pub(super) fn is_slip(typed: &str, known: &str) -> bool {
    let prefix = typed.bytes().zip(known.bytes()).take_while(|(one, other)| one == other).count();
    let (one, other) = (&typed.as_bytes()[prefix..], &known.as_bytes()[prefix..]);
    let suffix = one.iter().rev().zip(other.iter().rev()).take_while(|(one, other)| one == other).count();
    let is_near = match (&one[..one.len() - suffix], &other[..other.len() - suffix]) {
        ([a, b], [c, d]) => a == d && b == c,
        (one, other) => one.len() <= 1 && other.len() <= 1,
    };
    (is_near && typed.len() > 2 && known.len() > 2) || typed.eq_ignore_ascii_case(known)
}
