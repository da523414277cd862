//! Type-checks lang-c's syntax trees, and links the translation units into one [`Tree`].

mod as_read;
mod assembly;
mod assign;
mod atomic;
mod atomic_builtin;
mod attribute;
mod builtin;
mod call;
mod conditional;
mod contract;
mod convert;
mod declaration;
mod declarator;
mod enumeration;
mod error_call;
mod evaluate;
mod expression;
mod function;
mod given;
mod initializer;
mod invariant;
mod link;
mod object;
mod operator;
mod primary;
mod quantifier;
mod record;
mod specifier;
mod statement;
mod static_data;
mod switch;
mod turns;
mod validity;
mod wide;

use std::rc::Rc;

use bumpalo::Bump;
use lang_c::ast::{self, ExternalDeclaration};
use lang_c::span::Node as Syntax;
use pathfold_ir::{FileId, FunctionId, Span, Table};
use rustc_hash::FxHashMap;

use crate::contract::Stated;
use crate::diagnostic::{Log, Problem};
use crate::files::Files;
use crate::lex::Token;
use crate::parse::{self, Item, Parser, TreeCache};
use crate::preprocess::preprocess;
use crate::scopes::Scopes;
use crate::tree::{Contract, Entity, Expr, Label, LabelId, Local, LocalId, Tree};
use crate::types::Ty;
use crate::{Config, library, machine};

/// What the translation units of one program share.
pub(crate) struct Linker<'a> {
    pub(crate) files: Files<'a>,
    pub(crate) log: Log,
    pub(crate) tree: Tree<'a>,
    config: &'a Config,
    externals: FxHashMap<&'a str, Entity>,
    /// The tokens of all built-in headers, once an undeclared function has needed them.
    library: Option<Vec<Token<'a>>>,
    repeated_values: u64,
    trees: TreeCache,
    claims: contract::Claims<'a>,
}

impl<'a> Linker<'a> {
    pub(crate) fn new(files: Files<'a>, config: &'a Config) -> Self {
        let (log, tree, externals, library, repeated_values, trees, claims) = Default::default();
        Self { files, log, tree, config, externals, library, repeated_values, trees, claims }
    }

    /// The built-in `headers` are included first.
    pub(crate) fn add_unit(&mut self, file: FileId, headers: &[&str]) {
        match preprocess(file, headers, self.config, &mut self.files, &mut self.log) {
            Ok(mut tokens) => {
                if self.files.uses_machine() {
                    parse::normalize(&mut tokens);
                    tokens = machine::prune(&tokens, |token| self.files.is_system(token.span.file));
                }
                self.check(library::prune(&tokens, &self.files.sources, None));
            }
            Err(problem) => self.log.error(problem),
        }
    }

    /// Adds the files of the runtime that define what the program uses and lacks.
    pub(crate) fn add_runtime(&mut self) {
        let mut added = Vec::new();
        loop {
            let missing =
                self.tree.functions.values().filter(|it| it.is_referenced && it.definition.is_none());
            let mut files = missing.filter_map(|function| library::implementation(function.name));
            let Some(file) = files.find(|file| !added.contains(&file.name)) else { return };
            added.push(file.name);
            let file = self.files.supply(format!("<{}>", file.name), (file.text)().into());
            self.add_unit(file, &[]);
        }
    }

    /// Gives the scope of the file.
    fn check(&mut self, mut tokens: Vec<Token<'a>>) -> Scopes<'a, Binding<'a>> {
        parse::normalize(&mut tokens);
        let is_built_in = |token: &Token| self.files.sources[token.span.file].built_in;
        let stated = crate::contract::extract(&mut tokens, &is_built_in, self.files.arena, &mut self.log);
        let mut parser = Parser::new(&tokens, self.config.lenient);
        let (item, names, tags, linked, frame) = Default::default();
        let arena = self.files.arena;
        let (tokens, unit) = (&tokens[..], &tokens[..]);
        let mut checker =
            Checker { linker: self, arena, tokens, unit, stated, item, names, tags, linked, frame };
        while let Some(item) = parser.next_item(&mut checker.linker.trees, &mut checker.linker.log) {
            checker.external_declaration(Rc::new(item));
        }
        checker.complete_tentative_definitions();
        checker.note_unused_claims();
        checker.names
    }
}

/// Checks one translation unit.
struct Checker<'a, 'c> {
    linker: &'c mut Linker<'a>,
    arena: &'a Bump,
    /// Those of the unit, or of the claim that is being checked.
    tokens: &'c [Token<'a>],
    unit: &'c [Token<'a>],
    stated: Stated<'a>,
    item: Rc<Item>,
    names: Scopes<'a, Binding<'a>>,
    tags: Scopes<'a, Binding<'a>>,
    /// The names with linkage that any scope of this unit has declared.
    linked: FxHashMap<&'a str, Binding<'a>>,
    frame: Frame<'a>,
}

#[derive(Clone, Copy)]
struct Binding<'a> {
    meaning: Meaning,
    ty: Ty<'a>,
    span: Span,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Meaning {
    Type,
    Local(LocalId),
    Entity(Entity),
    /// A function that was called without a declaration.
    Implicit(FunctionId),
    Constant(u64),
    /// Its declaration had an error, so its uses report none.
    Faulty,
}

/// The state within one external declaration.
#[derive(Default)]
struct Frame<'a> {
    /// The function whose body this is, and its result type.
    function: Option<(FunctionId, Ty<'a>)>,
    locals: Table<LocalId, Local<'a>>,
    variadic: Option<LocalId>,
    labels: Table<LabelId, Label<'a>>,
    label_ids: FxHashMap<&'a str, LabelId>,
    labels_defined: usize,
    /// The variables of the open blocks, and their compound literals.
    variables: Vec<LocalId>,
    literals: Vec<LocalId>,
    /// Records that expressions give, until a statement or a block takes charge of them.
    temporaries: Vec<LocalId>,
    /// Assignments to the lengths in the variable-length array types that were just read.
    lengths: Vec<Expr<'a>>,
    loops: usize,
    switches: Vec<switch::Cases<'a>>,
    invariant: Option<invariant::Invariant<'a>>,
    contract: Contract<'a>,
    reading: given::Reading<'a>,
    in_static_initializer: bool,
    calls_setjmp: bool,
    named: Vec<(Span, Entity)>,
    /// Errors after which checking went on.
    problems: Vec<Problem>,
}

impl<'a, 'c> Checker<'a, 'c> {
    fn external_declaration(&mut self, item: Rc<Item>) {
        (self.item, self.frame) = (Rc::clone(&item), Frame::default());
        let result = match item.tree() {
            Some(ExternalDeclaration::Declaration(declaration)) => self.declaration(declaration).map(drop),
            Some(ExternalDeclaration::StaticAssert(assertion)) => self.static_assertion(assertion),
            Some(ExternalDeclaration::FunctionDefinition(definition)) => self.function_definition(definition),
            None => Ok(()),
        };
        self.frame.problems.extend(result.err());
        self.report_problems();
    }

    fn report_problems(&mut self) {
        let function =
            self.frame.function.take().map(|(function, _)| self.linker.tree.functions[function].name);
        for problem in self.frame.problems.drain(..) {
            if self.linker.config.lenient {
                self.linker.log.excuse(problem, function);
            } else {
                self.linker.log.error(problem);
            }
        }
    }

    /// The position of the node's first token.
    fn index<T>(&self, node: &Syntax<T>) -> usize {
        self.item.origins[node.span.start] as usize
    }

    fn token<T>(&self, node: &Syntax<T>) -> &'c Token<'a> {
        &self.tokens[self.index(node)]
    }

    fn last_index<T>(&self, node: &Syntax<T>) -> usize {
        self.item.origins[node.span.end.max(node.span.start + 1) - 1] as usize
    }

    fn last_token<T>(&self, node: &Syntax<T>) -> &'c Token<'a> {
        &self.tokens[self.last_index(node)]
    }

    fn span<T>(&self, node: &Syntax<T>) -> Span {
        self.token(node).to(self.last_token(node))
    }

    /// The type that the token pass wrapped in `sizeof` to pass it as an argument.
    fn type_argument<'n>(&self, node: &'n Syntax<ast::Expression>) -> Option<&'n Syntax<ast::TypeName>> {
        let ast::Expression::SizeOfTy(wrapper) = &node.node else { return None };
        (!matches!(self.token(wrapper).text, "sizeof" | "_Alignof")).then_some(&wrapper.node.0)
    }

    fn is_built_in(&self, span: Span) -> bool {
        self.linker.files.sources[span.file].built_in
    }

    fn is_system(&self, span: Span) -> bool {
        self.linker.files.is_system(span.file)
    }

    fn quote(&self, span: Span) -> String {
        format!("'{}'", self.linker.files.sources.excerpt(span))
    }

    fn warn(&mut self, span: Span, message: impl Into<String>) {
        self.linker.log.warn(span, message);
    }

    fn add_local(&mut self, name: Option<&'a str>, ty: Ty<'a>, span: Span) -> LocalId {
        let is_in_memory = ty.scalar().is_none() || ty.qualifiers.is_volatile || ty.qualifiers.is_atomic;
        let scope_end = span.end;
        self.frame.locals.push(Local {
            name,
            ty,
            span,
            written: None,
            scope_end,
            is_in_memory,
            is_early: false,
            constant: None,
        })
    }

    /// A hidden variable that lasts for the current statement.
    fn add_temporary(&mut self, ty: Ty<'a>, span: Span) -> LocalId {
        let local = self.add_local(None, ty.unqualified(), span);
        if ty.scalar().is_none() {
            self.frame.temporaries.push(local);
        }
        local
    }

    fn take_temporaries(&mut self, from: usize) -> &'a [LocalId] {
        self.arena.alloc_slice_fill_iter(self.frame.temporaries.drain(from..))
    }
}
