//! Reading the tokens, and writing the text for lang-c.

use super::keyword::{Keyword, is_keyword, keyword};
use super::{Depth, Parser};
use crate::diagnostic::{Problem, Result, fail};
use crate::lex::{Kind, Token};
use crate::{damage, limits};

/// What joins the parts of a chain, as an error names it.
pub(super) struct Link(&'static str);

impl Link {
    pub(super) const OPERATOR: Self = Self("operators");
    pub(super) const ASSIGNMENT: Self = Self("assignments");
    pub(super) const CONDITIONAL: Self = Self("'?:' operators");
    pub(super) const ELSE_IF: Self = Self("'else if's");
}

const NESTING_HEIGHT: usize = 2;

#[derive(Default)]
pub(super) struct Text {
    pub(super) dialect: String,
    /// The token of each byte.
    pub(super) origins: Vec<u32>,
}

impl Text {
    pub(super) fn append(&mut self, other: &Text) {
        self.dialect.push_str(&other.dialect);
        self.origins.extend(&other.origins);
    }

    pub(super) fn truncate(&mut self, length: usize) {
        self.dialect.truncate(length);
        self.origins.truncate(length);
    }

    pub(super) fn insert_parenthesis(&mut self, at: usize) {
        self.dialect.insert(at, '(');
        self.origins.insert(at, self.origins[at]);
    }
}

impl<'a, 't> Parser<'a, 't> {
    pub(super) fn token(&self) -> &'t Token<'a> {
        self.ahead(0)
    }

    pub(super) fn ahead(&self, distance: usize) -> &'t Token<'a> {
        &self.tokens[(self.at + distance).min(self.tokens.len() - 1)]
    }

    pub(super) fn peek(&self) -> &'a str {
        self.token().text
    }

    pub(super) fn is_name(&self, distance: usize) -> bool {
        let token = self.ahead(distance);
        token.kind == Kind::Word && !is_keyword(token.text)
    }

    pub(super) fn is_typedef_name(&self, distance: usize) -> bool {
        self.is_typedef.get(self.ahead(distance).text) == Some(true)
    }

    /// Whether specifiers start there.
    pub(super) fn starts_type(&self, distance: usize) -> bool {
        let token = self.ahead(distance);
        token.kind == Kind::Word
            && keyword(token.text).map_or_else(|| self.is_typedef_name(distance), |it| it != Keyword::Other)
    }

    /// Writes `text` on behalf of a token.
    pub(super) fn put(&mut self, text: &str, token: usize) {
        self.depth.size += self.depth.nesting;
        self.text.dialect.push_str(text);
        if !text.ends_with(['(', ')', '[', ']', '{', '}', ',', ';']) {
            self.text.dialect.push(' ');
        }
        self.text.origins.resize(self.text.dialect.len(), token as u32);
    }

    /// Writes `text` in the place of the next token, which is not the end.
    pub(super) fn replace(&mut self, text: &str) {
        self.put(text, self.at);
        self.at += 1;
    }

    pub(super) fn copy(&mut self) {
        self.replace(self.peek());
    }

    /// Copies the next token if it is `text`.
    pub(super) fn accept(&mut self, text: &str) -> bool {
        let is_next = self.peek() == text;
        if is_next {
            self.copy();
        }
        is_next
    }

    /// Drops the next token if it is `text`.
    pub(super) fn skip(&mut self, text: &str) -> bool {
        let is_next = self.peek() == text;
        self.at += usize::from(is_next);
        is_next
    }

    /// Drops the next token, or the whole bracketed group that it opens.
    pub(super) fn skip_group(&mut self) {
        let open = self.peek();
        let close = closer(open);
        let mut depth = 0;
        while self.token().kind != Kind::End {
            depth += i32::from(self.peek() == open && !close.is_empty()) - i32::from(self.peek() == close);
            self.at += 1;
            if depth == 0 {
                return;
            }
        }
    }

    pub(super) fn expect(&mut self, text: &str) -> Result<()> {
        if self.accept(text) { Ok(()) } else { Err(self.expected(&format!("'{text}'"))) }
    }

    pub(super) fn name(&mut self, what: &str) -> Result<usize> {
        if !self.is_name(0) {
            return Err(self.expected(what));
        }
        self.replace("x");
        Ok(self.at - 1)
    }

    /// Copies `open`, then what `inside` reads, then the matching bracket.
    pub(super) fn bracketed<T>(
        &mut self,
        open: &str,
        inside: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        let (opened, close) = (self.token(), closer(open));
        self.expect(open)?;
        let result = self.nested(inside)?;
        if self.token().kind == Kind::End {
            return fail(opened.span, format!("this '{open}' is never closed"));
        }
        self.expect(close).map_err(|problem| problem.note(opened.span, format!("to match this '{open}'")))?;
        Ok(result)
    }

    /// A missing `;` at the end of a line does not stop the parser.
    pub(super) fn semicolon(&mut self, after: &str) -> Result<()> {
        if self.accept(";") {
            return Ok(());
        }
        let (next, last) = (self.token(), &self.tokens[self.at - 1]);
        let ends_line = next.starts_line || next.text == "}" || next.site != (next.span.start, next.span.end);
        if next.kind == Kind::Stray || !ends_line {
            return Err(self.expected("';'"));
        }
        let problem = Problem::new(last.span, format!("expected ';' after {after}"))
            .fix("Add ';'", vec![(last.after(), ";".to_owned())]);
        if self.is_lenient {
            return Err(problem);
        }
        self.log.error(problem);
        self.put(";", self.at - 1);
        Ok(())
    }

    pub(super) fn expected(&self, what: &str) -> Problem {
        let token = self.token();
        match token.kind {
            Kind::Stray => damage::stray(token),
            Kind::End => Problem::new(token.span, format!("expected {what} at the end of the file")),
            Kind::String => Problem::new(token.span, format!("expected {what} before this string")),
            Kind::Character => Problem::new(token.span, format!("expected {what} before {}", token.text)),
            _ if token.text == "_BitInt" => Problem::new(token.span, "_BitInt is not supported"),
            _ => Problem::new(token.span, format!("expected {what} before '{}'", token.text)),
        }
    }

    pub(super) fn nested<T>(&mut self, inside: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.depth.nesting += 1;
        self.check_nesting(0)?;
        let outer = std::mem::take(&mut self.depth.height);
        let result = inside(self)?;
        self.depth.height = outer.max(self.depth.height + NESTING_HEIGHT);
        self.depth.nesting -= 1;
        Ok(result)
    }

    pub(super) fn check_nesting(&self, more: usize) -> Result<()> {
        if self.depth.nesting + more > limits::NESTING {
            return fail(
                self.token().span,
                format!("this nests deeper than the limit of {}", limits::NESTING),
            );
        }
        Ok(())
    }

    /// Bounds the height of the tree. `part` reads a part of a chain, and the link to the next if there is one.
    pub(super) fn chain(&mut self, mut part: impl FnMut(&mut Self) -> Result<Option<Link>>) -> Result<()> {
        let outer = std::mem::take(&mut self.depth.height);
        let mut length = 0;
        while let Some(Link(name)) = part(self)? {
            length += 1;
            if length + self.depth.height > limits::HEIGHT {
                let message = format!("this is past the limit of {} {name} in a row", limits::HEIGHT);
                return fail(self.token().span, message);
            }
        }
        if self.depth.size > limits::DEFINITION_SIZE {
            return fail(self.token().span, "this definition is past the limit on size: split it up");
        }
        self.depth.height = outer.max(length + self.depth.height);
        Ok(())
    }

    /// Has the expression that `inside` writes parsed apart, under the token `key`.
    pub(super) fn aside(&mut self, key: usize, inside: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        let (outer, Depth { backtracking, parameters, .. }) = (std::mem::take(&mut self.text), self.depth);
        (self.depth.backtracking, self.depth.parameters) = (0, 0);
        self.put("int x=", key);
        let result = inside(self);
        self.put(";", key);
        let text = std::mem::replace(&mut self.text, outer);
        (self.depth.backtracking, self.depth.parameters) = (backtracking, parameters);
        self.asides.push((key, text));
        result
    }

    /// Reads a type that lang-c parses repeatedly. One inside another goes aside, under the token `key`.
    pub(super) fn repeated_type(&mut self, key: usize, inside: fn(&mut Self) -> Result<()>) -> Result<()> {
        if self.depth.backtracking == 0 {
            return self.repeated(inside);
        }
        self.put("int", key);
        self.aside(key, |this| this.as_argument(|this| this.repeated(inside)))
    }

    pub(super) fn repeated(&mut self, inside: fn(&mut Self) -> Result<()>) -> Result<()> {
        self.depth.backtracking += 1;
        inside(self)?;
        self.depth.backtracking -= 1;
        Ok(())
    }

    /// Wraps the type that `inside` writes, so that it can stand where an expression does.
    pub(super) fn as_argument(&mut self, inside: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        self.put("sizeof(", self.at);
        inside(self)?;
        self.put(")", self.at - 1);
        Ok(())
    }
}

fn closer(open: &str) -> &'static str {
    match open {
        "(" => ")",
        "[" => "]",
        "{" => "}",
        _ => "",
    }
}
