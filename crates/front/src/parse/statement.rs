//! Statements.

use super::writer::Link;
use super::{Anchor, Parser};
use crate::diagnostic::{Result, fail};
use crate::lex::Kind;

impl Parser<'_, '_> {
    pub(super) fn block(&mut self) -> Result<()> {
        self.is_typedef.enter();
        self.bracketed("{", |this| {
            while !matches!(this.peek(), "}" | "") {
                this.block_item()?;
            }
            Ok(())
        })?;
        self.is_typedef.leave();
        Ok(())
    }

    fn block_item(&mut self) -> Result<()> {
        self.skip_statement_attributes();
        if self.label()? {
            // As a statement of its own, a label may come before a declaration or a `}`, and does not nest.
            self.put(";", self.at - 1);
        } else if self.skip("__label__") {
            while self.is_name(0) || self.peek() == "," {
                self.at += 1;
            }
        } else if self.starts_declaration() {
            self.declaration()?;
        } else {
            self.statement()?;
        }
        Ok(())
    }

    /// Skips attributes such as `fallthrough`, but not those that start a declaration.
    fn skip_statement_attributes(&mut self) {
        let start = self.at;
        while self.starts_attribute() {
            self.at += usize::from(self.peek() != "[");
            self.skip_group();
        }
        if self.starts_type(0) {
            self.at = start;
        }
    }

    fn label(&mut self) -> Result<bool> {
        if self.accept("case") {
            self.range()?;
        } else if self.ahead(1).text == ":" && self.is_name(0) {
            self.replace("x");
        } else if !self.accept("default") {
            return Ok(false);
        }
        self.expect(":")?;
        Ok(true)
    }

    fn statement(&mut self) -> Result<()> {
        self.skip_statement_attributes();
        if self.label()? {
            return self.substatement();
        }
        let keyword = self.at;
        match self.peek() {
            "{" => self.block(),
            ";" => self.expect(";"),
            "if" => self.chain(Self::if_link),
            "else" => fail(
                self.token().span,
                "this 'else' has no 'if': is there a ';' too many, or are braces missing?",
            ),
            "while" => {
                self.copy();
                self.loop_header(keyword, Self::expression)?;
                self.substatement()
            }
            "switch" => {
                self.copy();
                self.bracketed("(", Self::expression)?;
                self.substatement()
            }
            "do" => {
                self.copy();
                self.loop_clauses(keyword)?;
                self.substatement()?;
                self.expect("while")?;
                self.loop_header(keyword, Self::expression)?;
                self.semicolon("this loop")
            }
            "for" => self.for_loop(),
            "goto" | "return" | "break" | "continue" => self.jump(),
            "asm" => self.assembly(),
            _ if self.starts_declaration() => {
                fail(self.token().span, "a declaration can only stand here inside braces")
            }
            _ if self.starts_with_unknown_type() => Err(self.unknown_type()),
            _ => {
                self.expression()?;
                self.semicolon("this expression")
            }
        }
    }

    fn starts_with_unknown_type(&self) -> bool {
        let is_declarator = match self.ahead(1).text {
            "*" => {
                self.ahead(2).text == "*"
                    || (self.is_name(2) && matches!(self.ahead(3).text, "=" | ";" | "," | "["))
            }
            _ => self.is_name(1) && !self.ahead(1).starts_line,
        };
        is_declarator && self.is_name(0) && self.is_typedef.get(self.peek()).is_none()
    }

    fn substatement(&mut self) -> Result<()> {
        if self.peek() == "{" { self.block() } else { self.nested(Self::statement) }
    }

    /// Reads an `if`, and says whether its `else` is another.
    fn if_link(&mut self) -> Result<Option<Link>> {
        self.copy();
        self.bracketed("(", Self::expression)?;
        self.substatement()?;
        if !self.accept("else") {
            return Ok(None);
        }
        if self.peek() == "if" {
            return Ok(Some(Link::ELSE_IF));
        }
        self.substatement().map(|()| None)
    }

    /// The invariants from comments stand before the parentheses, and those of CBMC after them.
    fn loop_header(&mut self, keyword: usize, inside: fn(&mut Self) -> Result<()>) -> Result<()> {
        self.loop_clauses(keyword)?;
        self.bracketed("(", inside)?;
        self.loop_clauses(keyword)
    }

    fn for_loop(&mut self) -> Result<()> {
        self.copy();
        self.is_typedef.enter();
        self.loop_header(self.at - 1, |this| {
            if this.starts_declaration() {
                this.declaration()?;
            } else if this.starts_with_unknown_type() {
                return Err(this.unknown_type());
            } else {
                this.expression_before(";")?;
                this.expect(";")?;
            }
            this.expression_before(";")?;
            this.expect(";")?;
            this.expression_before(")")
        })?;
        self.substatement()?;
        self.is_typedef.leave();
        Ok(())
    }

    fn expression_before(&mut self, end: &str) -> Result<()> {
        if self.peek() == end { Ok(()) } else { self.expression() }
    }

    fn jump(&mut self) -> Result<()> {
        match self.peek() {
            "goto" if self.ahead(1).text == "*" => {
                self.replace("return");
                self.at += 1;
                self.expression()?;
            }
            "goto" => {
                self.copy();
                self.name("the name of a label")?;
            }
            "return" => {
                self.copy();
                if self.peek() != "}" {
                    self.expression_before(";")?;
                }
            }
            _ => self.copy(),
        }
        self.semicolon("this statement")
    }

    fn assembly(&mut self) -> Result<()> {
        let keyword = self.at;
        self.at += 1;
        while matches!(self.peek(), "volatile" | "inline" | "goto") {
            self.at += 1;
        }
        if self.peek() != "(" {
            return Err(self.expected("'('"));
        }
        let open = self.at;
        self.skip_group();
        // Without instructions or operands it only restrains the optimiser.
        let is_barrier = matches!(&self.tokens[open + 1..self.at], [template, rest @ ..]
if template.text == "\"\"" && rest.first().is_some_and(|next| matches!(next.text, ":" | ")")) && rest.iter().all(|token| token.text != "("));
        if !is_barrier {
            self.put("break", keyword);
            if self.is_lenient && self.tokens[keyword..open].iter().all(|token| token.text != "goto") {
                self.assembly_operands(keyword, open)?;
            }
        }
        self.semicolon("this statement")
    }

    /// Goes back to the parenthesis at `open`, and puts each operand aside under its constraint.
    fn assembly_operands(&mut self, keyword: usize, open: usize) -> Result<()> {
        let (end, mut found) = (std::mem::replace(&mut self.at, open + 1), vec![open + 1]);
        while self.at < end {
            let constraint = self.at;
            while self.token().kind == Kind::String {
                self.at += 1;
            }
            if self.at > constraint && self.peek() == "(" {
                self.aside(constraint, |this| this.bracketed("(", Self::expression))?;
                found.push(constraint);
            } else {
                self.at += 1;
            }
        }
        self.at = end;
        self.attach(Anchor::Assembly, keyword, found);
        Ok(())
    }
}
