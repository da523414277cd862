//! Declarations, their specifiers and their initialisers.

use super::declarator::{Declarator, Naming};
use super::keyword::{Keyword, keyword};
use super::{Anchor, Parser};
use crate::diagnostic::{Problem, Result, fail};
use crate::lex::Kind;
use crate::{damage, library};

impl<'a> Parser<'a, '_> {
    pub(super) fn external_declaration(&mut self) -> Result<()> {
        match self.peek() {
            ";" => self.at += 1,
            "asm" => {
                self.log.warn(self.token().span, "assembly outside a function is ignored");
                self.at += 1;
                self.skip_group();
            }
            "}" => return fail(self.token().span, "this '}' closes nothing"),
            _ if self.starts_bare_statement() => return Err(damage::bare_statement(self.tokens, self.at)),
            _ if self.starts_declaration() || self.is_name(0) || self.peek() == "*" => self.declaration()?,
            _ => return Err(self.expected("a declaration")),
        }
        Ok(())
    }

    /// Tells a statement outside any function from an old declaration with an implicit `int`.
    fn starts_bare_statement(&self) -> bool {
        if !self.is_name(0) || self.is_typedef_name(0) {
            return matches!(self.peek(), "if" | "for" | "while" | "do" | "switch" | "return" | "++" | "--");
        }
        match self.ahead(1).text {
            "(" => {
                let mut depth = 0;
                let arguments = self.tokens[self.at + 1..].iter().take_while(|token| {
                    depth += i32::from(token.text == "(") - i32::from(token.text == ")");
                    depth > 0
                });
                let is_call = self.ahead(arguments.count() + 2).text == ";" && !self.starts_type(2);
                is_call && (self.ahead(2).text != ")" || self.is_typedef.get(self.peek()).is_some())
            }
            "=" | "[" => self.is_typedef.get(self.peek()).is_some(),
            next => matches!(next, "." | "->" | "++" | "--") || super::expression::is_assignment(next),
        }
    }

    pub(super) fn starts_declaration(&self) -> bool {
        self.starts_type(0) || self.starts_attribute() || self.peek() == "_Static_assert"
    }

    pub(super) fn declaration(&mut self) -> Result<()> {
        if self.peek() == "_Static_assert" {
            return self.static_assertion();
        }
        let is_typedef = self.specifiers()?;
        if self.accept(";") {
            return Ok(());
        }
        let mut is_first = true;
        loop {
            let declarator = self.declarator(Naming::Required)?;
            let name = declarator.name.map_or(self.token(), |name| &self.tokens[name]);
            self.is_typedef.declare(name.text, is_typedef);
            if is_first && self.starts_definition(&declarator) {
                if self.is_typedef.depth() > 0 {
                    return fail(name.span, "nested functions are not supported: is a '}' missing above?");
                }
                self.definition(name.text, declarator.parameters.unwrap_or_default());
                return Ok(());
            }
            if self.accept("=") {
                self.initializer()?;
            }
            if !self.accept(",") {
                return self.semicolon("this declaration");
            }
            is_first = false;
        }
    }

    fn starts_definition(&self, declarator: &Declarator) -> bool {
        let declares_parameters = declarator.is_old_style && self.starts_type(0);
        declarator.parameters.is_some() && (self.peek() == "{" || declares_parameters)
    }

    /// After an error in the body, what remains is a declaration.
    fn definition(&mut self, name: &str, parameters: Vec<(&'a str, bool)>) {
        let (head, asides, start) = (self.text.origins.len(), self.asides.len(), self.at);
        self.is_typedef.enter();
        parameters.into_iter().for_each(|(name, is_typedef)| self.is_typedef.declare(name, is_typedef));
        let mut result = Ok(());
        while result.is_ok() && self.starts_type(0) {
            result = self.declaration();
        }
        if let Err(problem) = result.and_then(|()| self.block()) {
            self.report_in(name, problem);
            self.text.truncate(head);
            self.asides.truncate(asides);
            self.put(";", start);
            (self.at, self.depth) = (start, Default::default());
            while !matches!(self.peek(), "{" | "") {
                self.at += 1;
            }
            self.skip_group();
        }
        self.leave_inner_scopes();
    }

    pub(super) fn static_assertion(&mut self) -> Result<()> {
        self.copy();
        self.bracketed("(", |this| {
            this.assignment()?;
            if this.skip(",") && this.token().kind != Kind::String {
                return Err(this.expected("a string"));
            }
            this.put(",\"\"", this.at);
            while this.token().kind == Kind::String {
                this.at += 1;
            }
            Ok(())
        })?;
        self.semicolon("this assertion")
    }

    /// Says whether `typedef` is among them.
    pub(super) fn specifiers(&mut self) -> Result<bool> {
        let (mut has_type, mut is_typedef, mut is_inferred, mut attributes) =
            (false, false, false, Vec::new());
        self.attributes(&mut attributes)?;
        let first = self.at;
        loop {
            self.attributes(&mut attributes)?;
            let word = self.peek();
            match keyword(word) {
                Some(Keyword::Type) => {
                    self.replace("int");
                    has_type |= word != "_Complex" || !self.is_typedef_name(0);
                }
                Some(Keyword::TypeOf | Keyword::Qualifier) if self.starts_type_operator() => {
                    self.replace("typeof");
                    self.bracketed("(", Self::type_or_expression)?;
                    has_type = true;
                }
                Some(Keyword::Qualifier | Keyword::Storage) => {
                    self.replace("const");
                    is_typedef |= word == "typedef";
                    is_inferred |= word == "auto";
                }
                Some(Keyword::Tag) => {
                    self.tagged_type()?;
                    has_type = true;
                }
                None if !has_type && self.is_typedef_name(0) => {
                    self.replace("int");
                    has_type = true;
                }
                _ => break,
            }
        }
        if !has_type {
            self.implicit_int(is_inferred)?;
        }
        self.attach(Anchor::Specifiers, first, attributes);
        Ok(is_typedef)
    }

    fn starts_type_operator(&self) -> bool {
        matches!(self.peek(), "typeof" | "typeof_unqual" | "_Atomic") && self.ahead(1).text == "("
    }

    fn implicit_int(&mut self, is_inferred: bool) -> Result<()> {
        let next = self.ahead(1);
        let is_unknown_type =
            next.kind == Kind::Word || next.text == "*" || (next.text == "(" && self.ahead(2).text == "*");
        if self.is_name(0) && is_unknown_type {
            return Err(self.unknown_type());
        }
        if !self.is_name(0) && !matches!(self.peek(), "*" | "(" | ")" | "," | ":" | ";") {
            return Err(self.expected("a type"));
        }
        if !is_inferred && self.peek() != ";" {
            self.log.warn(self.token().span, "no type is given, so 'int' is assumed");
        }
        self.put("signed", self.at);
        Ok(())
    }

    pub(super) fn unknown_type(&self) -> Problem {
        let name = self.token();
        let problem = Problem::new(name.span, format!("unknown type name '{}'", name.text));
        let is_tag = |pair: &&[crate::lex::Token]| {
            pair[1].text == name.text && keyword(pair[0].text) == Some(Keyword::Tag)
        };
        match self.tokens[..self.at].windows(2).find(is_tag) {
            Some(pair) => {
                let full = format!("{} {}", pair[0].text, name.text);
                problem
                    .note(pair[1].span, format!("in C this type is called '{full}'"))
                    .fix(format!("Write '{full}'"), vec![(name.span, full)])
            }
            None => library::suggest_header(problem, name.text, name.span),
        }
    }

    fn tagged_type(&mut self) -> Result<()> {
        let is_mere_use = self.is_name(1) && !matches!(self.ahead(2).text, "{" | ":");
        if is_mere_use {
            self.copy();
            return self.name("a tag").map(drop);
        }
        self.repeated_type(self.at, Self::tag_definition)?;
        let last = &self.tokens[self.at - 1];
        let starts_another = matches!(keyword(self.peek()), Some(Keyword::Type | Keyword::Tag))
            || (self.is_typedef_name(0) && (self.is_name(1) || self.ahead(1).text == "*"));
        if starts_another && last.text == "}" {
            let problem = Problem::new(last.span, "expected ';' after this type's definition");
            return Err(problem.fix("Add ';'", vec![(last.after(), ";".to_owned())]));
        }
        Ok(())
    }

    fn tag_definition(&mut self) -> Result<()> {
        let (keyword, is_enum, mut attributes) = (self.at, self.peek() == "enum", Vec::new());
        self.copy();
        self.attributes(&mut attributes)?;
        if !matches!(self.peek(), "{" | ":") {
            self.name("a tag or '{'")?;
        }
        if is_enum && self.peek() == ":" && self.starts_type(1) {
            attributes.push(self.at);
            self.at += 1;
            self.aside(self.at - 1, |this| this.as_argument(|this| this.nested(Self::specifiers).map(drop)))?;
        }
        if self.peek() == "{" {
            self.bracketed("{", if is_enum { Self::enumerators } else { Self::members })?;
            while self.peek() == "__attribute__" {
                self.attributes(&mut attributes)?;
            }
        }
        self.attach(Anchor::Tag, keyword, attributes);
        Ok(())
    }

    fn enumerators(&mut self) -> Result<()> {
        loop {
            let name = self.name("the name of a constant")?;
            self.attributes(&mut Vec::new())?;
            if self.accept("=") {
                self.assignment()?;
            }
            self.is_typedef.declare(self.tokens[name].text, false);
            if !self.accept(",") || self.peek() == "}" {
                return Ok(());
            }
        }
    }

    fn members(&mut self) -> Result<()> {
        while !matches!(self.peek(), "}" | "") {
            match self.peek() {
                ";" => self.at += 1,
                "_Static_assert" => self.static_assertion()?,
                _ => self.member()?,
            }
        }
        Ok(())
    }

    fn member(&mut self) -> Result<()> {
        self.specifiers()?;
        while self.peek() != ";" {
            let name = if self.peek() == ":" { None } else { self.declarator(Naming::Required)?.name };
            if self.accept(":") {
                self.assignment()?;
                let mut attributes = Vec::new();
                self.attributes(&mut attributes)?;
                self.attach(Anchor::Name, name.unwrap_or(self.at), attributes);
            }
            if self.peek() == "=" {
                return fail(self.token().span, "in C a member can't have an initial value");
            }
            if !self.accept(",") {
                break;
            }
        }
        self.semicolon("this member")
    }

    pub(super) fn initializer(&mut self) -> Result<()> {
        if self.peek() != "{" {
            return self.assignment();
        }
        self.bracketed("{", |this| {
            if this.peek() == "}" {
                this.put("0", this.at);
            }
            while this.peek() != "}" {
                this.designation()?;
                this.initializer()?;
                if !this.accept(",") {
                    break;
                }
            }
            Ok(())
        })
    }

    fn designation(&mut self) -> Result<()> {
        let start = self.at;
        // GNU's old form, `member: value`.
        if self.is_name(0) && self.ahead(1).text == ":" {
            self.put(".", start);
            self.replace("x");
            self.at += 1;
        }
        while matches!(self.peek(), "." | "[") {
            self.check_nesting((self.at - start) / 8)?;
            if self.accept(".") {
                self.name("the name of a member")?;
            } else {
                self.bracketed("[", Self::range)?;
            }
        }
        if self.at > start && !self.accept("=") {
            self.put("=", self.at - 1);
        }
        Ok(())
    }
}
