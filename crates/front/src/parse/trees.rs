//! The calls of lang-c.

use std::rc::Rc;

use lang_c::ast::{Expression, ExternalDeclaration, Initializer};
use lang_c::driver::{self, Config, Flavor};
use lang_c::span::Node;
use rustc_hash::FxHashMap;

/// An external declaration, and the expressions that were written after it.
#[derive(Default)]
pub(super) struct Trees {
    pub(super) main: Option<ExternalDeclaration>,
    pub(super) asides: Vec<Node<Expression>>,
}

/// Without their names and literals, most short declarations are the same text, which is parsed once.
#[derive(Default)]
pub(crate) struct TreeCache(FxHashMap<String, Rc<Trees>>);

impl TreeCache {
    /// An error is the offset at which lang-c stopped.
    pub(super) fn parse(&mut self, text: String) -> Result<Rc<Trees>, usize> {
        const SHORT: usize = 200;
        if let Some(trees) = self.0.get(&text) {
            return Ok(Rc::clone(trees));
        }
        let config = Config { cpp_command: String::new(), cpp_options: Vec::new(), flavor: Flavor::GnuC11 };
        let parse = driver::parse_preprocessed(&config, text).map_err(|error| error.offset)?;
        let mut all = parse.unit.0.into_iter().map(|tree| tree.node);
        let trees = Rc::new(Trees { main: all.next(), asides: all.filter_map(initializer_of).collect() });
        if parse.source.len() <= SHORT {
            self.0.insert(parse.source, Rc::clone(&trees));
        }
        Ok(trees)
    }
}

fn initializer_of(tree: ExternalDeclaration) -> Option<Node<Expression>> {
    let ExternalDeclaration::Declaration(mut declaration) = tree else { return None };
    match declaration.node.declarators.pop()?.node.initializer?.node {
        Initializer::Expression(expression) => Some(*expression),
        Initializer::List(_) => None,
    }
}
