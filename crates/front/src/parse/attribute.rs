//! Lifts attributes and `_Alignas` out of the text.

use super::Parser;
use crate::diagnostic::Result;
use crate::lex::Kind;

/// What attributes apply to.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Anchor {
    /// A whole declaration, by its first specifier.
    Specifiers,
    /// A structure, union or enumeration, by its keyword. An enumeration's `:` counts as an attribute.
    Tag,
    /// One declarator, by its name.
    Name,
    /// A loop, by its keyword. Its invariants count as attributes.
    Loop,
    /// Inline assembly whose operands were read, by its keyword. Its template and constraints count as attributes.
    Assembly,
}

impl Parser<'_, '_> {
    pub(super) fn starts_attribute(&self) -> bool {
        matches!(self.peek(), "__attribute__" | "_Alignas" | "__declspec")
            || (self.peek() == "[" && self.ahead(1).text == "[")
    }

    /// Adds the names of any attributes here to `found`.
    pub(super) fn attributes(&mut self, found: &mut Vec<usize>) -> Result<()> {
        while self.starts_attribute() {
            match self.peek() {
                "_Alignas" => self.attribute(found)?,
                "__declspec" => {
                    self.at += 1;
                    self.skip_group();
                }
                "[" => self.attribute_list("[", "]", found)?,
                _ => {
                    self.at += 1;
                    self.attribute_list("(", ")", found)?;
                }
            }
        }
        Ok(())
    }

    pub(super) fn attach(&mut self, anchor: Anchor, token: usize, found: Vec<usize>) {
        if !found.is_empty() {
            self.attributes.entry((anchor, token)).or_default().extend(found);
        }
    }

    fn attribute_list(&mut self, open: &str, close: &str, found: &mut Vec<usize>) -> Result<()> {
        self.drop_twice(open)?;
        loop {
            if self.token().kind == Kind::Word {
                self.attribute(found)?;
            } else if !self.skip(",") && !self.skip(":") {
                return self.drop_twice(close);
            }
        }
    }

    fn drop_twice(&mut self, bracket: &str) -> Result<()> {
        if self.skip(bracket) && self.skip(bracket) {
            Ok(())
        } else {
            Err(self.expected(&format!("'{bracket}'")))
        }
    }

    fn attribute(&mut self, found: &mut Vec<usize>) -> Result<()> {
        let name = self.at;
        self.at += 1;
        found.push(name);
        match (self.tokens[name].text.trim_matches('_'), self.peek()) {
            ("Alignas" | "aligned" | "vector_size" | "cleanup", "(") => {
                self.aside(name, |this| this.bracketed("(", Self::argument))?;
            }
            (_, "(") => self.skip_group(),
            _ => {}
        }
        Ok(())
    }
}
