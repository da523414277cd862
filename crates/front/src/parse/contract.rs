//! The clauses of contracts, and the logic that they have beyond that of invariants.

use super::{Item, Parser, TreeCache};
use crate::contract::{Claim, is_quantifier};
use crate::diagnostic::{Problem, Result};
use crate::lex::{Kind, Token};

const KNOWN: [&str; 11] = [
    "\\at",
    "\\old",
    "\\result",
    "\\valid",
    "\\valid_read",
    "\\separated",
    "\\forall",
    "\\exists",
    "__CPROVER_forall",
    "__CPROVER_exists",
    "..",
];

/// Its expression is the item's aside under the first token.
pub(crate) fn parse_claim(
    claim: Claim,
    is_type: &dyn Fn(&str) -> bool,
    cache: &mut TreeCache,
) -> Result<Item> {
    let mut parser = Parser::new(claim.0, false);
    for token in claim.0.iter().filter(|token| token.kind == Kind::Word && is_type(token.text)) {
        parser.is_typedef.declare(token.text, true);
    }
    parser.at = claim.0.len() - 1;
    parser.refuse_unsupported(0, &KNOWN)?;
    (parser.at, parser.invariant) = (1, Some(0));
    parser.put("int x;", 0);
    parser.aside(0, |this| this.bracketed("(", Parser::expression))?;
    parser.parse_text(cache)?.ok_or(Problem::REPORTED)
}

/// Whether the tokens start with a call that assumes or asserts more than C can say.
pub(crate) fn has_logic(call: &[Token]) -> bool {
    if !call[0].text.ends_with("assume") && !call[0].text.ends_with("assert") {
        return false;
    }
    let mut depth = 0;
    let mut arguments = call[1..].windows(2).take_while(|pair| {
        depth += i32::from(pair[0].text == "(") - i32::from(pair[0].text == ")");
        depth > 0
    });
    arguments.any(|pair| match (pair[0].text, pair[1].text) {
        ("==" | "=", ">") => true,
        (word, _) => word.starts_with("__CPROVER_") && (word.ends_with("_ok") || word.ends_with("_is_fresh")),
    })
}

impl Parser<'_, '_> {
    pub(super) fn as_claim(&mut self, inside: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        let outer = self.invariant;
        self.invariant = outer.or(Some(self.at));
        let result = inside(self);
        self.invariant = outer;
        result
    }

    /// `\forall T i, j; p` or `__CPROVER_forall { T i; p }`.
    pub(super) fn quantifier(&mut self) -> Result<()> {
        let word = self.at;
        debug_assert!(is_quantifier(self.peek()));
        self.at += 1;
        let has_braces = self.skip("{");
        self.as_claim(|this| this.nested(|this| this.binder(word, this.at)))?;
        if has_braces && !self.skip("}") {
            return Err(self.expected("'}'"));
        }
        // So the call ends where its text does.
        self.put(")", self.at - 1);
        Ok(())
    }

    /// One variable and all that follows it, but for the closing parenthesis. It may share the type at `ty`.
    fn binder(&mut self, word: usize, mut ty: usize) -> Result<()> {
        let start = self.at;
        if !matches!(self.ahead(1).text, "," | ";") {
            ty = start;
        }
        self.put("x(", word);
        self.at = ty;
        if self.peek() == "integer" && !self.is_typedef_name(0) {
            self.replace("0");
        } else if self.starts_type(0) {
            self.as_argument(|this| this.specifiers().map(drop))?;
        } else {
            return Err(self.expected("an integer type"));
        }
        self.at = self.at.max(start);
        self.put(",", self.at);
        self.name("the name of a variable")?;
        self.put(",", self.at - 1);
        if self.skip(",") {
            self.nested(|this| this.binder(word, ty))?;
            self.put(")", self.at - 1);
            Ok(())
        } else if self.skip(";") {
            self.claim()
        } else {
            Err(self.expected("';'"))
        }
    }
}
