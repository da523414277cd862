//! A function's contract, and claims between statements. Each becomes code that calls the library.

use std::rc::Rc;

use lang_c::ast::{self, Expression};
use pathfold_ir::{Clause, ClauseKind, FunctionId, GlobalId, Span};
use rustc_hash::{FxHashMap, FxHashSet};

use super::as_read::AsRead;
use super::declarator::Parameters;
use super::invariant::{Invariant, Role, add_conjuncts};
use super::turns::Turns;
use super::{Binding, Checker, Linker, Meaning, Syntax};
use crate::contract::{ASSERT, Claim, GIVEN, is_quantifier, misplaced};
use crate::diagnostic::{Problem, Result, fail};
use crate::lex::Token;
use crate::parse::{has_logic, parse_claim};
use crate::tree::{Block, Expr, Kind, LocalId, Statement, StatementKind};

/// What all units have stated.
#[derive(Default)]
pub(super) struct Claims<'a> {
    /// Each with the names that its declaration gives the parameters.
    contracts: Vec<(FunctionId, Claim<'a>, Vec<Option<&'a str>>)>,
    pub(super) given: Vec<Claim<'a>>,
    /// Those that have been read where they belong.
    pub(super) used: FxHashSet<Span>,
    /// Why an assumption did not suit a place that its names point to.
    pub(super) refusals: FxHashMap<Span, String>,
    pub(super) copies_of_globals: FxHashMap<GlobalId, AsRead<'a>>,
    pub(super) turns: FxHashMap<Span, Turns<'a>>,
}

impl Linker<'_> {
    pub(crate) fn report_unused_clauses(&mut self) {
        let Claims { contracts, given, used, refusals, .. } = &self.claims;
        for (function, claim, _) in contracts.iter().filter(|it| !used.contains(&it.1.span())) {
            let function = &self.tree.functions[*function];
            let why = match function.definition {
                Some(_) => format!("it comes after the body of '{}'", function.name),
                None => format!("'{}' has no body", function.name),
            };
            self.log.ignore(claim.noun(), Problem::new(claim.marker().span, why));
        }
        for span in given.iter().map(|claim| claim.span()).filter(|span| !used.contains(span)) {
            let usual = "its variables are neither parameters of an entry function nor read from input";
            self.log
                .refuse_assumption(self.files.sources.text(span), refusals.get(&span).map_or(usual, |it| it));
        }
    }
}

impl<'a> Checker<'a, '_> {
    /// A function is declared, perhaps with a contract.
    pub(super) fn note_contract(&mut self, function: FunctionId, name: &Token, parameters: &Parameters<'a>) {
        let own = self
            .stated
            .contracts
            .extract_if(|&at, _| self.unit[at].span == name.span && self.unit[at].text == name.text);
        for claim in own.flat_map(|it| it.1) {
            let names = parameters.locals.iter().map(|&local| self.frame.locals[local].name);
            self.linker.claims.contracts.push((function, claim, names.collect()));
        }
    }

    /// At the end of a unit.
    pub(super) fn note_unused_claims(&mut self) {
        let (contracts, statements) = (self.stated.contracts.drain(), self.stated.statements.drain());
        let mut left: Vec<_> = contracts.chain(statements).flat_map(|it| it.1).collect();
        left.sort_by_key(|claim| claim.span());
        for claim in left.into_iter().filter(|_| self.linker.log.errors == 0).collect::<Vec<_>>() {
            self.linker.log.ignore(claim.noun(), misplaced(claim));
        }
        self.linker.claims.given.extend(self.stated.given.iter().map(|it| it.claim));
    }

    /// The statements of the function whose body opens at the token `brace`, after those of its preconditions.
    pub(super) fn under_contract(
        &mut self,
        parameters: &[LocalId],
        brace: usize,
        body: impl FnOnce(&mut Self) -> Vec<Statement<'a>>,
    ) -> Vec<Statement<'a>> {
        let Some((function, _)) = self.frame.function else { return body(self) };
        self.frame.reading.begin(parameters, brace);
        let mut seen = FxHashSet::default();
        let own =
            self.linker.claims.contracts.iter().filter(|it| it.0 == function && seen.insert(it.1.span()));
        let (before, after): (Vec<_>, Vec<_>) = own.cloned().partition(|it| it.1.noun() == "precondition");
        let (mut required, mut kept) = (Vec::new(), Vec::new());
        for (_, claim, names) in before {
            required.extend(self.clause(claim, &names, parameters, &mut Vec::new()));
        }
        let given = self.given_of_parameters();
        if !after.is_empty() {
            let copies = self.prepare_epilogue(parameters, &mut kept);
            for (_, claim, names) in after {
                let checks = self.clause(claim, &names, &copies, &mut kept);
                self.frame.contract.epilogue.extend(checks.into_iter().map(statement));
            }
        }
        let body = body(self);
        let mut statements = Vec::from_iter(self.frame.reading.on_entry.drain(..).map(statement));
        if self.may_be_entry() {
            let extents = self.early_extents(&[&required[..], &given].concat(), &body, parameters);
            statements.extend(self.on_entry_only(&extents));
        }
        statements.extend(required.into_iter().map(statement));
        statements.extend(self.on_entry_only(&given));
        statements.into_iter().chain(kept.into_iter().map(statement)).chain(body).collect()
    }

    pub(super) fn may_be_entry(&self) -> bool {
        let (config, name) = (self.linker.config, self.function_name());
        config
            .entry
            .as_ref()
            .map_or(name == "main" || config.all_entries || !self.stated.has_main, |it| it == name)
    }

    pub(super) fn function_name(&self) -> &'a str {
        self.frame.function.map_or("", |(id, _)| self.linker.tree.functions[id].name)
    }

    fn on_entry_only(&mut self, calls: &[Expr<'a>]) -> Option<Statement<'a>> {
        let span = calls.first()?.span();
        let test =
            self.library_call("__pathfold_is_entry", Vec::new(), span).and_then(|it| self.truth(it)).ok()?;
        let block = self.block_of(calls.iter().copied().map(statement), span);
        Some(Statement { kind: StatementKind::If(test, self.arena.alloc(block), None), span, keyword: span })
    }

    /// A postcondition speaks of the parameters as they were on entry. Gives their copies.
    fn prepare_epilogue(&mut self, parameters: &[LocalId], kept: &mut Vec<Expr<'a>>) -> Vec<LocalId> {
        let Some((function, result)) = self.frame.function else { return Vec::new() };
        let name = self.linker.tree.functions[function].span;
        self.frame.contract.result =
            (!result.is_void()).then(|| self.add_local(None, result.unqualified(), name));
        let (mut copies, mut assignments) = (Vec::new(), Vec::new());
        for &parameter in parameters {
            let (ty, span) =
                (self.frame.locals[parameter].ty.unqualified(), self.frame.locals[parameter].span);
            let [copy, original] = [self.add_temporary(ty, span), parameter];
            let value = self.make(Kind::Load(self.make(Kind::Local(original), ty, span)), ty, span);
            assignments.push(self.make(
                Kind::Assign(self.make(Kind::Local(copy), ty, span), value),
                ty,
                span,
            ));
            copies.push(copy);
        }
        kept.extend(assignments.pop().map(|last| self.sequence(&assignments, last, name.into())));
        copies
    }

    /// The calls that state one clause. `kept` receives what must be computed on entry.
    fn clause(
        &mut self,
        claim: Claim<'a>,
        names: &[Option<&'a str>],
        parameters: &[LocalId],
        kept: &mut Vec<Expr<'a>>,
    ) -> Vec<Expr<'a>> {
        let (kind, role, function) = match claim.noun() {
            "precondition" => (ClauseKind::Requires, Role::Precondition, "__pathfold_requires"),
            _ => (ClauseKind::Ensures, Role::Postcondition, "__pathfold_ensures"),
        };
        self.linker.claims.used.insert(claim.span());
        let result = self.frame.contract.result.filter(|_| role == Role::Postcondition);
        let results = ["\\result", "__CPROVER_return_value"].map(|name| Some(name).zip(result));
        let named = names.iter().zip(parameters).map(|(name, &local)| name.zip(Some(local)));
        let bindings: Vec<_> = named.chain(results).flatten().collect();
        self.names.enter();
        for &(name, local) in &bindings {
            let (ty, span) = (self.frame.locals[local].ty, self.frame.locals[local].span);
            self.names.declare(name, Binding { meaning: Meaning::Local(local), ty, span });
        }
        let mut calls = self.stating(claim, role, function, kept);
        self.names.leave();
        for (_, local) in bindings.into_iter().filter(|_| role == Role::Postcondition) {
            let local = &mut self.frame.locals[local];
            if local.ty.scalar().is_some() && std::mem::take(&mut local.is_in_memory) {
                calls = fail(claim.span(), "a parameter or the result has no address here");
            }
        }
        self.frame.contract.clauses.extend(calls.is_ok().then_some(Clause { kind, span: claim.span() }));
        calls.map_err(|problem| self.linker.log.ignore(claim.noun(), problem)).unwrap_or_default()
    }

    /// Those in comments before a token.
    pub(super) fn claims_before(&mut self, token: usize) -> Vec<Statement<'a>> {
        let mut statements = Vec::new();
        for claim in self.stated.statements.remove(&token).unwrap_or_default() {
            let function =
                if claim.marker().text == ASSERT { "__pathfold_ensures" } else { "__pathfold_assumes" };
            match self.stating(claim, Role::Assertion, function, &mut Vec::new()) {
                Ok(calls) => statements.extend(calls.into_iter().map(statement)),
                Err(problem) => self.linker.log.ignore(claim.noun(), problem),
            }
        }
        statements
    }

    /// A call of the function for each part of the claim's conjunction, in the current scope.
    pub(super) fn stating(
        &mut self,
        claim: Claim<'a>,
        role: Role,
        function: &'static str,
        kept: &mut Vec<Expr<'a>>,
    ) -> Result<Vec<Expr<'a>>> {
        let is_type = |name: &str| self.names.get(name).is_some_and(|it| it.meaning == Meaning::Type);
        let item = Rc::new(parse_claim(claim, &is_type, &mut self.linker.trees)?);
        let outer =
            (std::mem::replace(&mut self.tokens, claim.0), std::mem::replace(&mut self.item, item.clone()));
        let (temporaries, lengths) = (self.frame.temporaries.len(), self.frame.lengths.len());
        let around = self.frame.invariant.replace(Invariant::new(role, claim.marker().text.contains(' ')));
        self.names.enter();
        self.tags.enter();
        let holds = item.aside(0).ok_or(Problem::REPORTED).and_then(|node| self.value(node));
        let holds = holds.and_then(|value| self.truth(value));
        self.names.leave();
        self.tags.leave();
        let state = std::mem::replace(&mut self.frame.invariant, around).unwrap_or_default();
        (self.tokens, self.item) = outer;
        if holds.is_err() {
            self.frame.temporaries.truncate(temporaries);
            self.frame.lengths.truncate(lengths);
        }
        let mut conjuncts = Vec::new();
        let holds = if role == Role::Precondition { self.promising_last(holds?) } else { holds? };
        add_conjuncts(holds, &mut conjuncts);
        kept.extend(state.on_entry);
        let closing = self.closing_extents(holds, true).into_iter().chain(state.closing).map(Ok);
        conjuncts
            .into_iter()
            .map(|it| self.library_call(function, vec![it], it.span()))
            .chain(closing)
            .collect()
    }

    /// Gives nothing for a call that means what it does in C.
    pub(super) fn call_of_logic(&mut self, node: &Syntax<ast::CallExpression>) -> Result<Option<Expr<'a>>> {
        let (name, span) = (self.token(&node.node.callee), self.span(node));
        let Some(role) = self.frame.invariant.as_ref().map(|it| it.role) else {
            if !is_quantifier(name.text) && !has_logic(&self.tokens[self.index(&node.node.callee)..]) {
                return Ok(None);
            }
            let role = if name.text.ends_with("assume") { Role::Precondition } else { Role::Assertion };
            self.frame.invariant = Some(Invariant::new(role, false));
            let value = if is_quantifier(name.text) { self.quantifier(node) } else { self.plain_call(node) };
            let state = self.frame.invariant.take().unwrap_or_default();
            let mut effects = vec![value?];
            if let Kind::Call { arguments: &[claim], .. } = effects[0].kind {
                effects.extend(self.closing_extents(claim, true).into_iter().chain(state.closing));
            }
            return Ok(effects.pop().map(|last| self.sequence(&effects, last, last.place)));
        };
        let old = match (name.text, &node.node.arguments[..]) {
            _ if role == Role::Invariant => return self.call_in_invariant(node),
            (word, _) if is_quantifier(word) => return self.quantifier(node).map(Some),
            ("\\at", [value, label]) if matches!(self.token(label).text, "Here" | "Post") => {
                return self.value(value).map(Some);
            }
            ("\\at", [value, label]) if matches!(self.token(label).text, "Pre" | "Old") => value,
            ("\\old" | "__CPROVER_old", [value]) => value,
            ("\\at" | "\\old" | "__CPROVER_old", _) => return fail(span, "this form is not supported"),
            _ => return self.predicate(node),
        };
        if role != Role::Postcondition {
            return fail(span, "only a postcondition can speak of a value on entry");
        }
        self.value_on_entry(old, span).map(Some)
    }

    /// ACSL calls no functions of C, but an assumption from the options may.
    fn predicate(&mut self, node: &Syntax<ast::CallExpression>) -> Result<Option<Expr<'a>>> {
        if let Some(value) = self.validity(node)? {
            return Ok(Some(value));
        }
        let (name, span) = (self.token(&node.node.callee), self.span(node));
        if !self.is_in_acsl() {
            return Ok(None);
        } else if self.tokens[0].text != GIVEN && !matches!(name.text, "strlen" | "strcmp") {
            return fail(span, "logic functions and predicates are not supported");
        } else if self.names.get(name.text).is_some()
            || !matches!(node.node.callee.node, Expression::Identifier(_))
        {
            return Ok(None);
        }
        let arguments = node.node.arguments.iter().map(|it| self.value(it)).collect::<Result<_>>()?;
        self.library_call(name.text, arguments, span).map(Some)
    }

    pub(super) fn block_of(
        &self,
        statements: impl IntoIterator<Item = Statement<'a>>,
        span: Span,
    ) -> Statement<'a> {
        let statements = self.arena.alloc_slice_copy(&Vec::from_iter(statements));
        let block = self.arena.alloc(Block { statements, early: &[], close: span });
        Statement { kind: StatementKind::Block(block), span, keyword: span }
    }
}

pub(super) fn statement(effect: Expr) -> Statement {
    Statement { kind: StatementKind::Expression(effect, &[]), span: effect.span(), keyword: effect.span() }
}
