//! Expressions. Precedence is left to lang-c.

use super::Parser;
use super::writer::Link;
use crate::contract::is_quantifier;
use crate::diagnostic::{Result, fail};
use crate::lex::Kind;

pub(crate) fn is_assignment(text: &str) -> bool {
    matches!(text, "=" | "+=" | "-=" | "*=" | "/=" | "%=" | "&=" | "|=" | "^=" | "<<=" | ">>=")
}

pub(super) fn is_infix(text: &str) -> bool {
    let is_arithmetic = matches!(text, "+" | "-" | "*" | "/" | "%" | "&" | "|" | "^" | "<<" | ">>");
    is_arithmetic
        || matches!(text, "&&" | "||" | "==" | "!=" | "<" | ">" | "<=" | ">=")
        || is_assignment(text)
}

impl Parser<'_, '_> {
    pub(super) fn expression(&mut self) -> Result<()> {
        self.assignment()?;
        while self.accept(",") {
            self.assignment()?;
        }
        Ok(())
    }

    /// An expression without a comma operator.
    pub(super) fn assignment(&mut self) -> Result<()> {
        if self.invariant.is_some() {
            return self.claim();
        }
        self.chain(|this| {
            this.unary()?;
            if this.accept("?") {
                if this.peek() == ":" {
                    this.put("0", this.at);
                } else {
                    this.nested(Self::expression)?;
                }
                return this.expect(":").map(|()| Some(Link::CONDITIONAL));
            }
            let operator = this.peek();
            let link = if is_assignment(operator) { Link::ASSIGNMENT } else { Link::OPERATOR };
            Ok((is_infix(operator) && this.accept(operator)).then_some(link))
        })
    }

    /// A constant, or GNU's `low ... high`.
    pub(super) fn range(&mut self) -> Result<()> {
        self.assignment()?;
        if self.accept("...") { self.assignment() } else { Ok(()) }
    }

    pub(super) fn argument(&mut self) -> Result<()> {
        if self.starts_type(0) { self.as_argument(Self::type_name) } else { self.assignment() }
    }

    pub(super) fn type_or_expression(&mut self) -> Result<()> {
        if self.starts_type(0) { self.argument() } else { self.expression() }
    }

    pub(super) fn unary(&mut self) -> Result<()> {
        match self.peek() {
            "+" | "-" | "!" | "~" | "*" | "&" | "++" | "--" => self.copy(),
            word if is_quantifier(word) => return self.quantifier(),
            "__real__" | "__imag__" => self.replace("+"),
            "sizeof" | "_Alignof" => self.replace("sizeof"),
            "&&" if self.is_name(1) => {
                self.replace("0");
                self.replace("");
                return Ok(());
            }
            "(" if self.starts_type(1) => {
                let is_measured =
                    self.at > 0 && matches!(self.tokens[self.at - 1].text, "sizeof" | "_Alignof");
                let start = self.text.origins.len();
                self.bracketed("(", Self::type_name)?;
                if self.peek() == "{" {
                    // Without these parentheses, lang-c ends `sizeof (T){...}` after the type.
                    self.initializer()?;
                    self.text.insert_parenthesis(start);
                    self.put(")", self.at - 1);
                    return self.postfixes();
                }
                if is_measured {
                    return Ok(());
                }
            }
            _ => {
                self.primary()?;
                return self.postfixes();
            }
        }
        self.nested(Self::unary)
    }

    fn primary(&mut self) -> Result<()> {
        let token = self.token();
        match (token.kind, token.text) {
            (Kind::Number | Kind::Character, _) => self.replace("0"),
            (Kind::String, _) => {
                self.replace("0");
                while self.token().kind == Kind::String {
                    self.replace("");
                }
            }
            (_, "(") if self.ahead(1).text == "{" => self.statement_expression()?,
            (_, "(") if self.is_cast_to_unknown_type() => {
                self.at += 1;
                return Err(self.unknown_type());
            }
            (_, "(") => self.bracketed("(", Self::expression)?,
            (_, "_Generic") => {
                self.copy();
                self.bracketed("(", Self::generic_associations)?;
            }
            _ if self.is_typedef_name(0) => {
                return fail(token.span, format!("expected a value, but '{}' is a type", token.text));
            }
            _ => drop(self.name("an expression")?),
        }
        Ok(())
    }

    fn is_cast_to_unknown_type(&self) -> bool {
        let is_cast = match self.ahead(2).text {
            "*" => self.ahead(3).text == ")",
            ")" => !self.ahead(3).starts_line && (self.is_name(3) || self.ahead(3).kind == Kind::Number),
            _ => false,
        };
        is_cast && self.is_name(1) && self.is_typedef.get(self.ahead(1).text).is_none()
    }

    fn statement_expression(&mut self) -> Result<()> {
        let inside = |this: &mut Self| this.bracketed("(", Self::block);
        if self.depth.backtracking == 0 {
            return self.repeated(inside);
        }
        self.put("0", self.at);
        self.aside(self.at, |this| this.repeated(inside))?;
        self.put("", self.at - 1);
        Ok(())
    }

    fn generic_associations(&mut self) -> Result<()> {
        self.assignment()?;
        while self.accept(",") {
            if !self.accept("default") {
                if !self.starts_type(0) {
                    return Err(if self.is_name(0) { self.unknown_type() } else { self.expected("a type") });
                }
                self.type_name()?;
            }
            self.expect(":")?;
            self.assignment()?;
        }
        Ok(())
    }

    fn postfixes(&mut self) -> Result<()> {
        self.chain(|this| {
            match this.peek() {
                "[" => this.bracketed("[", Self::expression)?,
                "(" if this.invariant.is_none() && super::has_logic(&this.tokens[this.at - 1..]) => {
                    this.as_claim(|this| this.bracketed("(", Self::arguments))?;
                }
                "(" => this.bracketed("(", Self::arguments)?,
                "++" | "--" => this.copy(),
                "." | "->" => {
                    this.copy();
                    this.name("the name of a member")?;
                }
                _ => return Ok(None),
            }
            Ok(Some(Link::OPERATOR))
        })
    }

    fn arguments(&mut self) -> Result<()> {
        let is_offsetof = self.tokens[self.at - 2].text == "__builtin_offsetof";
        let mut is_more = self.peek() != ")";
        while is_more {
            // A member may have the name of a typedef.
            if is_offsetof && self.tokens[self.at - 1].text == "," {
                self.name("the name of a member")?;
                self.postfixes()?;
            } else {
                self.argument()?;
            }
            is_more = self.accept(",");
        }
        Ok(())
    }
}
