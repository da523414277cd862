//! Lifts the clauses of a loop's contract out of the text.

use super::expression::{is_assignment, is_infix};
use super::writer::Link;
use super::{Anchor, Parser};
use crate::contract::is_quantifier;
use crate::diagnostic::{Result, fail};
use crate::lex::Kind;
use crate::limits;

/// The token that the preprocessor puts before an invariant from a comment. No program can spell it.
pub(crate) const ACSL_INVARIANT: &str = "loop invariant";

/// How the arrows fall into tokens of C.
const IMPLIES: &[&str] = &["==", ">"];
const IF_AND_ONLY_IF: &[&str] = &["<=", "=", ">"];

impl Parser<'_, '_> {
    /// Puts each invariant here aside, for the loop that starts at the token `keyword`.
    pub(super) fn loop_clauses(&mut self, keyword: usize) -> Result<()> {
        loop {
            let (marker, name) = (self.at, self.token());
            let is_invariant = match name.text {
                ACSL_INVARIANT | "__CPROVER_loop_invariant" => true,
                "__CPROVER_assigns" | "__CPROVER_decreases" => false,
                _ => return Ok(()),
            };
            self.at += 1;
            if self.peek() != "(" {
                return Err(self.expected("'('"));
            }
            self.skip_group();
            if !is_invariant {
                self.log.warn(name.span, format!("{} is ignored", name.text));
            } else if let Err(problem) = self.refuse_unsupported(marker, &["\\at"]) {
                self.log.ignore_invariant(problem);
            } else if self.invariant(marker)? {
                self.attach(Anchor::Loop, keyword, vec![marker]);
            }
        }
    }

    /// Looks through the clause that has just been skipped. Of the words of logic, it may have the `known` ones.
    pub(super) fn refuse_unsupported(&self, marker: usize, known: &[&str]) -> Result<()> {
        let (name, tokens) = (&self.tokens[marker], &self.tokens[marker + 1..self.at]);
        if tokens.len() > limits::INVARIANT_TOKENS {
            return fail(name.span, format!("it has more than {} tokens", limits::INVARIANT_TOKENS));
        }
        for (index, token) in tokens.iter().enumerate() {
            let is_arrow = token.text == "=" && tokens[index - 1].text == "<=";
            let what = match token.text {
                text if known.contains(&text) => continue,
                "{" if is_quantifier(tokens[index - 1].text) => continue,
                "__CPROVER_forall" | "__CPROVER_exists" | "{" | ".." => "is not supported",
                text if text.starts_with('\\') && token.kind == Kind::Word => "is not supported",
                text if !is_arrow && (is_assignment(text) || matches!(text, "++" | "--")) => {
                    "changes a value"
                }
                _ => continue,
            };
            return fail(token.span, format!("'{}' {what}", token.text));
        }
        Ok(())
    }

    /// Goes back to read the clause that has just been skipped. Says whether that worked.
    fn invariant(&mut self, marker: usize) -> Result<bool> {
        let (end, depth, asides, scopes) = (self.at, self.depth, self.asides.len(), self.is_typedef.depth());
        (self.at, self.invariant) = (marker + 1, Some(marker));
        let result = self.aside(marker, |this| this.bracketed("(", Self::expression));
        self.invariant = None;
        match result {
            Err(problem) if self.tokens[marker].text == ACSL_INVARIANT => {
                self.log.ignore_invariant(problem);
                (self.at, self.depth) = (end, depth);
                self.asides.truncate(asides);
                while self.is_typedef.depth() > scopes {
                    self.is_typedef.leave();
                }
                Ok(false)
            }
            result => result.and(Ok(true)),
        }
    }

    /// What an invariant has in the place of an assignment expression.
    pub(super) fn claim(&mut self) -> Result<()> {
        self.joined_by(IF_AND_ONLY_IF, |this| this.joined_by(IMPLIES, Self::operations))?;
        if self.accept("?") {
            self.nested(Self::claim)?;
            self.expect(":")?;
            self.nested(Self::claim)?;
        } else if self.peek() == ".." {
            self.replace(",");
            self.nested(Self::claim)?;
        }
        Ok(())
    }

    /// Writes `a ==> b` as `(a) || (b)`, grouped to the right. The checker tells the operator by its first token.
    fn joined_by(&mut self, arrow: &[&str], operand: fn(&mut Self) -> Result<()>) -> Result<()> {
        let start = self.text.origins.len();
        operand(self)?;
        if self.is_at(arrow) {
            self.text.insert_parenthesis(start);
            self.put(")", self.at - 1);
            self.put("||", self.at);
            self.at += arrow.len();
            self.put("(", self.at);
            self.nested(|this| this.joined_by(arrow, operand))?;
            self.put(")", self.at - 1);
        }
        Ok(())
    }

    fn operations(&mut self) -> Result<()> {
        self.chain(|this| {
            this.unary()?;
            let operator = this.peek();
            if this.is_at(IMPLIES)
                || this.is_at(IF_AND_ONLY_IF)
                || !is_infix(operator)
                || is_assignment(operator)
            {
                return Ok(None);
            }
            // The comparisons of a chain have one precedence.
            let is_acsl = this.invariant.is_some_and(|marker| this.tokens[marker].text.contains(' '));
            let is_link = is_acsl && matches!(operator, "==" | "!=");
            this.replace(if is_link { "<" } else { operator });
            Ok(Some(Link::OPERATOR))
        })
    }

    fn is_at(&self, tokens: &[&str]) -> bool {
        tokens.iter().enumerate().all(|(distance, text)| self.ahead(distance).text == *text)
    }
}
