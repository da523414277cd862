//! From tokens to lang-c's syntax trees, one external declaration at a time.
//!
//! lang-c misreads some uses of typedef names, lacks much of GNU C and C23, and has no messages. So a pass
//! over the tokens first tracks the typedef names, reports syntax errors, bounds the nesting, and writes
//! the same structure in a dialect that lang-c can't misread. Each byte of that text remembers its token,
//! and the checker reads names, literals and specifiers from the tokens:
//!
//! | Source                                      | What lang-c gets                  |
//! |---------------------------------------------|-----------------------------------|
//! | a name                                      | `x`                               |
//! | a literal, `&&label`, the gap in `?:`, `{}` | `0`                               |
//! | a basic type's keyword, a typedef name      | `int`                             |
//! | an implicit `int`                           | `signed`                          |
//! | a qualifier, a storage class                | `const`                           |
//! | a type as an argument                       | `sizeof(type)`                    |
//! | `goto *e`, `asm(...)`                       | `return e`, `break`               |
//! | `a ==> b`, `a <==> b`                       | `(a) \|\| (b)`                    |
//! | `\forall T i; p`                            | `x(sizeof(T), x, p)`              |
//! | `a .. b`                                    | `a, b`                            |
//! | an attribute, a loop invariant              | nothing: see [`Item::attributes`] |

mod attribute;
mod contract;
mod declaration;
mod declarator;
mod expression;
mod invariant;
mod keyword;
mod statement;
mod trees;
mod writer;

use std::rc::Rc;

use lang_c::ast::{Expression, ExternalDeclaration};
use lang_c::span::Node;
use rustc_hash::FxHashMap;

pub(crate) use self::attribute::Anchor;
pub(crate) use self::contract::{has_logic, parse_claim};
pub(crate) use self::expression::is_assignment;
pub(crate) use self::invariant::ACSL_INVARIANT;
pub(crate) use self::keyword::{Keyword, is_keyword, keyword};
pub(crate) use self::trees::TreeCache;
use self::trees::Trees;
use self::writer::Text;
use crate::diagnostic::{Log, Problem, Result};
use crate::lex::{Kind, Token};
use crate::scopes::Scopes;

/// An external declaration.
#[derive(Default)]
pub(crate) struct Item {
    trees: Rc<Trees>,
    /// The token of each byte that the trees' spans count.
    pub(crate) origins: Vec<u32>,
    /// The tokens that name attributes and invariants, by the token to which they apply.
    pub(crate) attributes: FxHashMap<(Anchor, usize), Vec<usize>>,
    asides: FxHashMap<usize, usize>,
}

impl Item {
    pub(crate) fn tree(&self) -> Option<&ExternalDeclaration> {
        self.trees.main.as_ref()
    }

    /// What was parsed apart under this token: the argument of an attribute, or a construct for which
    /// lang-c's time is exponential in its nesting.
    pub(crate) fn aside(&self, token: usize) -> Option<&Node<Expression>> {
        self.trees.asides.get(*self.asides.get(&token)?)
    }
}

/// Gives each keyword its standard spelling.
pub(crate) fn normalize(tokens: &mut Vec<Token>) {
    tokens.retain_mut(|token| {
        token.kind != Kind::Word
            || keyword::standard_spelling(token.text).map(|text| token.text = text).is_some()
    });
}

pub(crate) struct Parser<'a, 't> {
    tokens: &'t [Token<'a>],
    at: usize,
    is_typedef: Scopes<'a, bool>,
    is_lenient: bool,
    log: Log,
    text: Text,
    asides: Vec<(usize, Text)>,
    attributes: FxHashMap<(Anchor, usize), Vec<usize>>,
    depth: Depth,
    /// The first token of the invariant, or other claim, that is being read.
    invariant: Option<usize>,
}

#[derive(Default, Clone, Copy)]
struct Depth {
    nesting: usize,
    /// The tallest tree among the finished parts of the current construct.
    height: usize,
    /// Enclosing constructs that lang-c parses more than once.
    backtracking: usize,
    parameters: usize,
    /// See [`limits::DEFINITION_SIZE`](crate::limits::DEFINITION_SIZE).
    size: usize,
}

impl<'a, 't> Parser<'a, 't> {
    pub(crate) fn new(tokens: &'t [Token<'a>], is_lenient: bool) -> Self {
        let (is_typedef, log, text, asides, attributes, depth) = Default::default();
        Self { tokens, at: 0, is_typedef, is_lenient, log, text, asides, attributes, depth, invariant: None }
    }

    /// Stops early where an error makes the rest unreliable.
    pub(crate) fn next_item(&mut self, cache: &mut TreeCache, log: &mut Log) -> Option<Item> {
        std::mem::swap(&mut self.log, log);
        let mut item = None;
        while item.is_none() && self.token().kind != Kind::End {
            let start = self.at;
            self.depth.size = 0;
            match self.external_declaration().and_then(|()| self.parse_text(cache)) {
                Ok(parsed) => item = parsed,
                Err(problem) if self.is_lenient => {
                    self.log.excuse(problem, None);
                    self.skip_item(start);
                }
                Err(problem) => {
                    self.log.error(problem);
                    self.at = self.tokens.len() - 1;
                }
            }
        }
        std::mem::swap(&mut self.log, log);
        item
    }

    fn parse_text(&mut self, cache: &mut TreeCache) -> Result<Option<Item>> {
        let (mut text, asides) = (std::mem::take(&mut self.text), std::mem::take(&mut self.asides));
        let attributes = std::mem::take(&mut self.attributes);
        if text.origins.is_empty() {
            return Ok(None);
        }
        asides.iter().for_each(|(_, aside)| text.append(aside));
        let trees = cache.parse(text.dialect).map_err(|offset| {
            let token = &self.tokens[text.origins[offset.min(text.origins.len() - 1)] as usize];
            // The token pass knows no precedence, so this is the one error that it lets through.
            let message = if is_assignment(token.text) {
                format!("the left side of '{}' is not something to assign to", token.text)
            } else {
                format!("'{}' is not expected here", token.text)
            };
            Problem::new(token.span, message)
        })?;
        let asides = asides.iter().map(|&(key, _)| key).zip(0..).collect();
        Ok(Some(Item { trees, origins: text.origins, attributes, asides }))
    }

    /// Moves past the `;` or the function body that ends the faulty item at `start`.
    fn skip_item(&mut self, start: usize) {
        (self.text, self.asides, self.attributes, self.depth) = Default::default();
        self.leave_inner_scopes();
        self.at = start;
        while !matches!(self.peek(), "" | ";") {
            let is_body = self.peek() == "{" && self.at > 0 && self.tokens[self.at - 1].text == ")";
            self.skip_group();
            if is_body {
                return;
            }
        }
        self.skip(";");
    }

    fn leave_inner_scopes(&mut self) {
        while self.is_typedef.depth() > 0 {
            self.is_typedef.leave();
        }
    }

    /// Reports an error in the body of the function `name`.
    fn report_in(&mut self, name: &str, problem: Problem) {
        if self.is_lenient { self.log.excuse(problem, Some(name)) } else { self.log.error(problem) }
    }
}
