//! Statements and blocks.

use lang_c::ast::{self, BlockItem, ForInitializer};
use pathfold_ir::Span;

use super::declarator::Parameters;
use super::{Checker, Syntax};
use crate::diagnostic::{Problem, Result, fail};
use crate::lex::Token;
use crate::tree::{Block, Expr, Label, LabelId, Loop, Statement, StatementKind};
use crate::types::Ty;

/// Where the frame's lists stood when a block was opened.
#[derive(Clone, Copy)]
pub(super) struct OpenBlock {
    variables: usize,
    literals: usize,
    temporaries: usize,
    labels: usize,
}

impl<'a> Checker<'a, '_> {
    pub(super) fn function_body(
        &mut self,
        node: &Syntax<ast::Statement>,
        parameters: &Parameters<'a>,
    ) -> Block<'a> {
        // The parameters' lengths may have made temporaries already.
        let block = OpenBlock { literals: 0, temporaries: 0, ..self.open_block() };
        parameters.scope.iter().rev().for_each(|&(name, binding)| self.names.declare(name, binding));
        let statements =
            self.under_contract(&parameters.locals, self.index(node), |this| this.compound(node));
        self.close_block(block, &statements, self.last_token(node).span)
    }

    pub(super) fn open_block(&mut self) -> OpenBlock {
        self.names.enter();
        self.tags.enter();
        let frame = &self.frame;
        let (variables, literals, temporaries) =
            (frame.variables.len(), frame.literals.len(), frame.temporaries.len());
        OpenBlock { variables, literals, temporaries, labels: frame.labels_defined }
    }

    pub(super) fn close_block(
        &mut self,
        open: OpenBlock,
        statements: &[Statement<'a>],
        close: Span,
    ) -> Block<'a> {
        self.names.leave();
        self.tags.leave();
        let frame = &mut self.frame;
        let mut early: Vec<_> = frame
            .literals
            .drain(open.literals..)
            .chain(frame.temporaries.drain(open.temporaries..))
            .collect();
        for id in frame.variables.drain(open.variables..) {
            let local = &mut frame.locals[id];
            local.scope_end = close.end;
            local.is_early = frame.labels_defined > open.labels && !local.ty.has_variable_size();
            early.extend(local.is_early.then_some(id));
        }
        Block {
            statements: self.arena.alloc_slice_copy(statements),
            early: self.arena.alloc_slice_copy(&early),
            close,
        }
    }

    fn compound(&mut self, block: &Syntax<ast::Statement>) -> Vec<Statement<'a>> {
        let mut statements = self.claims_before(self.index(block) + 1);
        statements.extend(self.block_items(block));
        statements
    }

    pub(super) fn block_items(&mut self, block: &Syntax<ast::Statement>) -> Vec<Statement<'a>> {
        let (items, hidden) = (items_of(block), self.hide_labels(self.index(block) + 1));
        let mut statements = Vec::with_capacity(items.len());
        for item in items {
            statements.push(match &item.node {
                BlockItem::Statement(statement) => self.statement(statement),
                BlockItem::Declaration(declaration) => self.declaration_statement(declaration),
                BlockItem::StaticAssert(assertion) => {
                    let result = self.static_assertion(assertion);
                    self.finish_statement(assertion, result.map(|()| StatementKind::Empty))
                }
            });
            statements.extend(self.claims_before(self.last_index(item) + 1));
        }
        for (name, outer) in hidden.into_iter().rev() {
            self.frame.label_ids.remove(name);
            self.frame.label_ids.extend(outer.map(|outer| (name, outer)));
        }
        statements
    }

    /// Frees the names that `__label__` declares from the token `at` on, and gives what they meant.
    fn hide_labels(&mut self, mut at: usize) -> Vec<(&'a str, Option<LabelId>)> {
        let mut hidden = Vec::new();
        while self.tokens[at].text == "__label__" {
            for token in self.tokens[at + 1..].iter().take_while(|it| !matches!(it.text, ";" | "")) {
                hidden.push((token.text, self.frame.label_ids.remove(token.text)));
                at += 1;
            }
            at = (at + 2).min(self.tokens.len() - 1);
        }
        hidden
    }

    fn declaration_statement(&mut self, node: &Syntax<ast::Declaration>) -> Statement<'a> {
        let kind = self.declaration(node).map(|steps| match steps[..] {
            [] => StatementKind::Empty,
            _ => StatementKind::Declaration(self.arena.alloc_slice_copy(&steps)),
        });
        self.finish_statement(node, kind)
    }

    /// An error leaves an empty statement, so that checking goes on.
    pub(super) fn finish_statement<T>(
        &mut self,
        node: &Syntax<T>,
        kind: Result<StatementKind<'a>>,
    ) -> Statement<'a> {
        let kind = kind.map_err(|problem| self.frame.problems.push(problem)).unwrap_or(StatementKind::Empty);
        Statement { kind, span: self.span(node), keyword: self.token(node).span }
    }

    pub(super) fn statement(&mut self, node: &Syntax<ast::Statement>) -> Statement<'a> {
        let is_loop =
            matches!(self.token(node).text, "for" | "while" | "do") && !self.stated.reads.is_empty();
        let (depth, tokens) =
            (self.frame.reading.loops.len(), is_loop.then(|| self.index(node)..self.last_index(node)));
        self.frame.reading.loops.extend(tokens);
        let (waiting, kind) = (self.frame.reading.waiting(), self.statement_kind(node));
        self.frame.reading.loops.truncate(depth);
        let statement = self.finish_statement(node, kind);
        match self.token(node).text {
            "for" | "while" | "do" if self.frame.reading.waiting() > waiting => {
                self.after_loop(statement, waiting)
            }
            _ => statement,
        }
    }

    fn statement_kind(&mut self, node: &Syntax<ast::Statement>) -> Result<StatementKind<'a>> {
        let keyword = self.token(node);
        Ok(match &node.node {
            ast::Statement::Expression(None) => StatementKind::Empty,
            ast::Statement::Expression(Some(expression)) => self.expression_statement(expression)?,
            ast::Statement::Compound(_) => {
                let block = self.open_block();
                let statements = self.compound(node);
                StatementKind::Block(self.arena.alloc(self.close_block(
                    block,
                    &statements,
                    self.last_token(node).span,
                )))
            }
            ast::Statement::If(choice) => {
                let test = self.test(&choice.node.condition);
                let then = self.arena.alloc(self.statement(&choice.node.then_statement));
                let otherwise =
                    choice.node.else_statement.as_ref().map(|it| &*self.arena.alloc(self.statement(it)));
                StatementKind::If(test, then, otherwise)
            }
            ast::Statement::While(it) => {
                self.looping(self.index(node), Some(&it.node.expression), None, &it.node.statement)
            }
            ast::Statement::DoWhile(it) => {
                self.looping(self.index(node), Some(&it.node.expression), None, &it.node.statement)
            }
            ast::Statement::For(it) => self.for_loop(it),
            ast::Statement::Switch(switch) => self.switch(&switch.node),
            ast::Statement::Labeled(labeled) => self.labeled(&labeled.node),
            ast::Statement::Goto(label) => StatementKind::Goto(self.label(self.token(label))),
            ast::Statement::Break | ast::Statement::Asm(_) if keyword.text == "asm" => {
                let temporaries = self.frame.temporaries.len();
                let call = self.assembly(self.index(node), self.span(node))?;
                StatementKind::Expression(call, self.take_temporaries(temporaries))
            }
            ast::Statement::Continue if self.frame.loops > 0 => StatementKind::Continue,
            ast::Statement::Continue => return fail(keyword.span, "'continue' can only stand inside a loop"),
            ast::Statement::Break if self.frame.loops + self.frame.switches.len() > 0 => StatementKind::Break,
            ast::Statement::Return(Some(target)) if keyword.text == "goto" => {
                let target = self.value(target)?;
                StatementKind::ComputedGoto(self.cast(target, Ty::SIZE, target.place)?)
            }
            ast::Statement::Return(value) => self.return_statement(value.as_deref(), keyword.span)?,
            _ => return fail(keyword.span, "'break' can only stand inside a loop or a switch"),
        })
    }

    pub(super) fn expression_statement(
        &mut self,
        node: &Syntax<ast::Expression>,
    ) -> Result<StatementKind<'a>> {
        let temporaries = self.frame.temporaries.len();
        let expression = self.value(node)?;
        Ok(StatementKind::Expression(self.discarded(expression), self.take_temporaries(temporaries)))
    }

    fn test(&mut self, node: &Syntax<ast::Expression>) -> Expr<'a> {
        let test = self.value(node).and_then(|value| self.truth(value));
        self.recover(test)
    }

    /// Notes an error, and gives a stand-in.
    pub(super) fn recover(&mut self, result: Result<Expr<'a>>) -> Expr<'a> {
        result.unwrap_or_else(|problem| {
            self.frame.problems.push(problem);
            self.integer(0, Ty::LONG, Span::default())
        })
    }

    fn looping(
        &mut self,
        keyword: usize,
        test: Option<&Syntax<ast::Expression>>,
        step: Option<&Syntax<ast::Expression>>,
        body: &Syntax<ast::Statement>,
    ) -> StatementKind<'a> {
        let test = test.map(|test| self.test(test));
        let step = step.map(|step| self.value(step)).map(|step| self.recover(step));
        let step = step.map(|step| self.discarded(step));
        let labels = self.frame.labels_defined + self.case_count();
        self.frame.loops += 1;
        let body = self.statement(body);
        self.frame.loops -= 1;
        let invariants = self.invariants(keyword, self.frame.labels_defined + self.case_count() > labels);
        let tests_first = self.tokens[keyword].text != "do";
        StatementKind::Loop(self.arena.alloc(Loop { test, step, body, tests_first, invariants }))
    }

    fn for_loop(&mut self, node: &Syntax<ast::ForStatement>) -> StatementKind<'a> {
        let ast::ForStatement { initializer, condition, step, statement } = &node.node;
        let block = self.open_block();
        let first = match &initializer.node {
            ForInitializer::Declaration(declaration) => Some(self.declaration_statement(declaration)),
            ForInitializer::Expression(expression) => {
                let kind = self.expression_statement(expression);
                Some(self.finish_statement(expression, kind))
            }
            ForInitializer::Empty | ForInitializer::StaticAssert(_) => None,
        };
        let kind = self.looping(self.index(node), condition.as_deref(), step.as_deref(), statement);
        let statements: Vec<_> = first.into_iter().chain([self.finish_statement(node, Ok(kind))]).collect();
        StatementKind::Block(self.arena.alloc(self.close_block(
            block,
            &statements,
            self.last_token(node).span,
        )))
    }

    fn labeled(&mut self, node: &ast::LabeledStatement) -> StatementKind<'a> {
        let kind = match &node.label.node {
            ast::Label::Identifier(name) => self.define_label(self.token(name)),
            _ => self.case(&node.label),
        };
        let label = self.finish_statement(&node.label, kind);
        let statement = self.statement(&node.statement);
        let statements = self.arena.alloc([label, statement]);
        StatementKind::Block(self.arena.alloc(Block { statements, early: &[], close: statement.span }))
    }

    pub(super) fn label(&mut self, name: &Token<'a>) -> LabelId {
        let label = Label { name: name.text, span: name.span, is_defined: false, has_address: false };
        *self.frame.label_ids.entry(name.text).or_insert_with(|| self.frame.labels.push(label))
    }

    fn define_label(&mut self, name: &Token<'a>) -> Result<StatementKind<'a>> {
        let id = self.label(name);
        let label = &mut self.frame.labels[id];
        if label.is_defined {
            let problem = Problem::new(name.span, format!("the label '{}' is defined twice", name.text));
            return Err(problem.note(label.span, "the first is here"));
        }
        (label.span, label.is_defined) = (name.span, true);
        self.frame.labels_defined += 1;
        Ok(StatementKind::Label(id))
    }

    fn return_statement(
        &mut self,
        value: Option<&Syntax<ast::Expression>>,
        keyword: Span,
    ) -> Result<StatementKind<'a>> {
        let result = self.frame.function.map_or(Ty::VOID, |(_, result)| result);
        let Some(value) = value else {
            if !result.is_void() {
                self.warn(keyword, format!("this gives no value, but the function returns '{result}'"));
            }
            return Ok(StatementKind::Return(None));
        };
        let value = self.value(value)?;
        if !result.is_void() {
            return Ok(StatementKind::Return(Some(
                self.assignable(value, result, &|_| "the function's result".to_owned())?,
            )));
        }
        if !value.ty.is_void() {
            self.warn(value.span(), "this value is dropped, since the function returns 'void'");
        }
        Ok(StatementKind::Return(Some(value)))
    }
}

pub(super) fn items_of(block: &Syntax<ast::Statement>) -> &[Syntax<BlockItem>] {
    if let ast::Statement::Compound(items) = &block.node { items } else { &[] }
}
