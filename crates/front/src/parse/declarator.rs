//! Declarators and type names.

use super::{Anchor, Parser};
use crate::diagnostic::{Result, fail};
use crate::limits;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Naming {
    Required,
    Optional,
    Forbidden,
}

#[derive(Default)]
pub(super) struct Declarator<'a> {
    pub(super) name: Option<usize>,
    /// If it declares a function: the names in the scope of its parameters, and whether each is a typedef.
    pub(super) parameters: Option<Vec<(&'a str, bool)>>,
    /// Whether the parameters are a list of bare names.
    pub(super) is_old_style: bool,
    /// Whether it is known that the name is a pointer, an array or a function.
    is_derived: bool,
}

impl<'a> Parser<'a, '_> {
    pub(super) fn type_name(&mut self) -> Result<()> {
        let is_word = matches!(self.ahead(1).text, ")" | ",");
        let inside = |this: &mut Self| {
            this.specifiers()?;
            this.declarator(Naming::Forbidden).map(drop)
        };
        if is_word { inside(self) } else { self.repeated_type(self.at - 1, inside) }
    }

    pub(super) fn declarator(&mut self, naming: Naming) -> Result<Declarator<'a>> {
        let mut attributes = Vec::new();
        let declarator = self.declarator_level(naming, &mut attributes)?;
        if self.skip("asm") {
            self.skip_group();
        }
        self.attributes(&mut attributes)?;
        if let Some(name) = declarator.name {
            self.attach(Anchor::Name, name, attributes);
        }
        Ok(declarator)
    }

    fn declarator_level(&mut self, naming: Naming, attributes: &mut Vec<usize>) -> Result<Declarator<'a>> {
        let is_pointer = self.pointers(attributes)?;
        let mut declarator = if naming != Naming::Forbidden && self.is_name(0) {
            Declarator { name: Some(self.name("a name")?), ..Declarator::default() }
        } else if self.peek() == "(" && (naming == Naming::Required || self.groups_declarator(naming)) {
            self.bracketed("(", |this| this.declarator_level(naming, attributes))?
        } else if naming == Naming::Required {
            return Err(self.expected("a name"));
        } else {
            Declarator::default()
        };
        loop {
            self.attributes(attributes)?;
            match self.peek() {
                "[" => self.bracketed("[", Self::array_length)?,
                "(" => {
                    let is_old_style = self.is_name(1)
                        && !self.is_typedef_name(1)
                        && matches!(self.ahead(2).text, "," | ")");
                    self.is_typedef.enter();
                    self.bracketed("(", if is_old_style { Self::parameter_names } else { Self::parameters })?;
                    let parameters = Some(self.is_typedef.leave());
                    if !declarator.is_derived {
                        declarator = Declarator { parameters, is_old_style, ..declarator };
                    }
                }
                _ => return Ok(Declarator { is_derived: declarator.is_derived || is_pointer, ..declarator }),
            }
            declarator.is_derived = true;
        }
    }

    fn pointers(&mut self, attributes: &mut Vec<usize>) -> Result<bool> {
        let mut is_pointer = false;
        loop {
            self.attributes(attributes)?;
            match self.peek() {
                "*" => self.copy(),
                "const" | "volatile" | "restrict" | "_Atomic" if is_pointer => self.replace("const"),
                _ => return Ok(is_pointer),
            }
            is_pointer = true;
        }
    }

    /// Whether the parenthesis here groups a declarator, and does not list parameters (C17 6.7.6.3p11).
    fn groups_declarator(&mut self, naming: Naming) -> bool {
        let start = self.at;
        self.at += 1;
        while self.skip("__attribute__") {
            self.skip_group();
        }
        let is_name = naming == Naming::Optional && self.is_name(0) && !self.is_typedef_name(0);
        let groups =
            is_name || matches!(self.peek(), "*" | "(") || (self.peek() == "[" && !self.starts_attribute());
        self.at = start;
        groups
    }

    fn array_length(&mut self) -> Result<()> {
        while matches!(self.peek(), "static" | "const" | "volatile" | "restrict" | "_Atomic") {
            self.at += 1;
        }
        match (self.peek(), self.ahead(1).text) {
            ("*", "]") => self.copy(),
            ("]", _) => {}
            _ => self.assignment()?,
        }
        Ok(())
    }

    fn parameter_names(&mut self) -> Result<()> {
        loop {
            let name = self.name("the name of a parameter")?;
            self.is_typedef.declare(self.tokens[name].text, false);
            if !self.accept(",") {
                return Ok(());
            }
        }
    }

    fn parameters(&mut self) -> Result<()> {
        self.depth.parameters += 1;
        if self.depth.parameters > limits::PARAMETER_NESTING {
            let limit = limits::PARAMETER_NESTING;
            return fail(
                self.token().span,
                format!("parameter lists nest deeper than the limit of {limit}: use a typedef"),
            );
        }
        if self.peek() == "..." {
            // lang-c wants a parameter before the dots.
            self.put("int,", self.at);
        }
        let mut is_more = self.peek() != ")";
        while is_more && !self.accept("...") {
            if !self.starts_declaration() && !self.is_name(0) {
                return Err(self.expected("a parameter"));
            }
            self.repeated(|this| {
                this.specifiers()?;
                if let Some(name) = this.declarator(Naming::Optional)?.name {
                    this.is_typedef.declare(this.tokens[name].text, false);
                }
                Ok(())
            })?;
            is_more = self.accept(",");
        }
        self.depth.parameters -= 1;
        Ok(())
    }
}
