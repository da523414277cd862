//! Macro expansion (C17 6.10.3).

use std::rc::Rc;

use pathfold_ir::Span;

use super::macros::Macro;
use super::{Pending, Preprocessor, spell, weight};
use crate::diagnostic::{Result, fail};
use crate::lex::{Kind, Token, first_token};
use crate::{limits, literal};

/// One use of a macro.
struct Use<'a> {
    definition: Rc<Macro<'a>>,
    /// The macro's name, with a span that takes in the arguments.
    place: Token<'a>,
    arguments: Vec<Vec<Token<'a>>>,
    expanded: Vec<Option<Vec<Token<'a>>>>,
}

impl<'a> Preprocessor<'a, '_> {
    pub(super) fn next_expanded(&mut self) -> Result<Token<'a>> {
        loop {
            let token = self.next_raw()?;
            if token.kind != Kind::Word || token.painted {
                return Ok(token);
            }
            if self.state.in_condition && token.text == "defined" {
                return self.defined(token);
            }
            let Some(definition) = self.state.macros.get(token.text).cloned() else { return Ok(token) };
            if definition.is_expanding.get() {
                return Ok(Token { painted: true, ..token });
            }
            if definition.is_dynamic {
                match self.dynamic(token)? {
                    Some(value) => return Ok(value),
                    None => continue,
                }
            }
            if definition.parameters.is_some() && !self.eat_parenthesis()? {
                return Ok(token);
            }
            self.expand(token, definition)?;
        }
    }

    /// Expands `tokens` as if nothing came after them.
    pub(super) fn expand_all(&mut self, tokens: &[Token<'a>], span: Span) -> Result<Vec<Token<'a>>> {
        if self.state.depth >= limits::NESTING {
            return fail(span, format!("macro calls nest deeper than the limit of {}", limits::NESTING));
        }
        self.spend(weight(tokens), span)?;
        self.state.depth += 1;
        self.state.pending.push(Pending::Token(Token::new(Kind::End, "", span)));
        self.state.pending.extend(tokens.iter().rev().copied().map(Pending::Token));
        let mut output = Vec::with_capacity(tokens.len());
        loop {
            match self.next_expanded()? {
                Token { kind: Kind::End, .. } => break,
                token => output.push(token),
            }
        }
        self.state.depth -= 1;
        Ok(output)
    }

    fn eat_parenthesis(&mut self) -> Result<bool> {
        let next = self.next_raw()?;
        if next.text != "(" {
            self.state.pending.push(Pending::Token(next));
        }
        Ok(next.text == "(")
    }

    fn expand(&mut self, name: Token<'a>, definition: Rc<Macro<'a>>) -> Result<()> {
        let (mut place, mut arguments) = (name, Vec::new());
        if let Some(parameters) = &definition.parameters {
            let most = if definition.is_variadic { parameters.len() } else { usize::MAX };
            let close;
            (arguments, close) = self.arguments(&name, most)?;
            if close.span.file == name.span.file {
                place.span = name.to(&close);
                place.site = (name.site.0.min(close.site.0), name.site.1.max(close.site.1));
            }
            if definition.is_variadic && arguments.len() + 1 == parameters.len() {
                arguments.push(Vec::new());
            }
            let given = if parameters.is_empty() && arguments[0].is_empty() {
                arguments.len() - 1
            } else {
                arguments.len()
            };
            if given != parameters.len() {
                let wanted = crate::plural(parameters.len(), "argument");
                return fail(
                    place.span,
                    format!("the macro '{}' takes {wanted}, but gets {given}", name.text),
                );
            }
        }
        let expanded = vec![None; arguments.len()];
        let mut call = Use { definition: Rc::clone(&definition), place, arguments, expanded };
        let mut output = self.substitute(&mut call, definition.body())?;
        if let Some(first) = output.first_mut() {
            first.follows_space = name.follows_space;
            first.annotation = name.annotation.or(first.annotation);
        }
        definition.is_expanding.set(true);
        self.state.pending.push(Pending::EndOf(definition));
        self.state.pending.extend(output.into_iter().rev().map(|token| {
            let span = if token.span.file == place.span.file { token.span } else { place.span };
            Pending::Token(Token { span, site: place.site, ..token })
        }));
        Ok(())
    }

    /// Reads up to the closing parenthesis, which it also gives. The last of `most` arguments keeps its commas.
    fn arguments(&mut self, name: &Token, most: usize) -> Result<(Vec<Vec<Token<'a>>>, Token<'a>)> {
        let (mut arguments, mut argument, mut depth) = (Vec::new(), Vec::new(), 0);
        loop {
            let mut token = self.next_raw()?;
            match token.text {
                "" => {
                    return fail(
                        name.span,
                        format!("the arguments of the macro '{}' are never closed", name.text),
                    );
                }
                ")" if depth == 0 => {
                    arguments.push(argument);
                    return Ok((arguments, token));
                }
                "," if depth == 0 && arguments.len() + 1 < most => {
                    arguments.push(std::mem::take(&mut argument));
                    continue;
                }
                "(" => depth += 1,
                ")" => depth -= 1,
                text => token.painted |= self.state.macros.get(text).is_some_and(|it| it.is_expanding.get()),
            }
            argument.push(token);
        }
    }

    fn substitute(&mut self, call: &mut Use<'a>, mut body: &[Token<'a>]) -> Result<Vec<Token<'a>>> {
        let mut output: Vec<Token> = Vec::with_capacity(body.len());
        // Where the left operand of a following `##` starts in the output.
        let mut left = 0;
        while let Some(first) = body.first() {
            let is_pasted = first.text == "##" && body.len() > 1;
            body = &body[usize::from(is_pasted)..];
            let start = output.len();
            let is_rest = call.definition.is_variadic
                && call.definition.parameter(&body[0]).is_some_and(|index| index + 1 == call.arguments.len());
            body = self.operand(call, body, is_pasted, &mut output)?;
            self.spend(1 + weight(&output[start..]), call.place.span)?;
            if !is_pasted {
                left = start;
            } else if is_rest && left < start && output[start - 1].text == "," {
                // GNU's `, ## __VA_ARGS__` drops the comma when there are no such arguments.
                output.truncate(if output.len() == start { start - 1 } else { output.len() });
            } else if left < start && start < output.len() {
                let right = output.remove(start);
                output[start - 1] = self.paste(&output[start - 1], &right, call.place.span)?;
            }
        }
        Ok(output)
    }

    /// Appends what the start of `body` stands for, and gives the rest.
    fn operand<'b>(
        &mut self,
        call: &mut Use<'a>,
        body: &'b [Token<'a>],
        is_pasted: bool,
        output: &mut Vec<Token<'a>>,
    ) -> Result<&'b [Token<'a>]> {
        let token = Token { span: call.place.span, starts_line: false, annotation: None, ..body[0] };
        let mut rest = &body[1..];
        let start = output.len();
        if token.text == "#" && call.definition.parameters.is_some() {
            let is_operand = |it: &Token| call.definition.parameter(it).is_some() || it.text == "__VA_OPT__";
            if !rest.first().is_some_and(is_operand) {
                return fail(body[0].span, "'#' must be followed by a parameter of the macro");
            }
            let mut operand = Vec::new();
            rest = self.operand(call, rest, true, &mut operand)?;
            output.push(self.made(Kind::String, &stringize(operand, self.files.arena), &token)?);
        } else if token.text == "__VA_OPT__" && call.definition.is_variadic {
            let close =
                optional_end(rest).map_or_else(|| fail(body[0].span, "expected __VA_OPT__(...)"), Ok)?;
            if !self.expanded_argument(call, call.arguments.len() - 1)?.is_empty() {
                output.extend(self.substitute(call, &rest[1..close])?);
            }
            rest = &rest[close + 1..];
        } else if let Some(index) = call.definition.parameter(&token) {
            if is_pasted || rest.first().is_some_and(|next| next.text == "##") {
                output.extend(&call.arguments[index]);
            } else {
                output.extend(self.expanded_argument(call, index)?);
            }
        } else {
            output.push(token);
        }
        if let Some(first) = output.get_mut(start) {
            first.follows_space = token.follows_space;
        }
        Ok(rest)
    }

    fn expanded_argument<'c>(&mut self, call: &'c mut Use<'a>, index: usize) -> Result<&'c [Token<'a>]> {
        if call.expanded[index].is_none() {
            call.expanded[index] = Some(self.expand_all(&call.arguments[index], call.place.span)?);
        }
        Ok(call.expanded[index].as_deref().unwrap_or_default())
    }

    fn paste(&mut self, left: &Token<'a>, right: &Token, span: Span) -> Result<Token<'a>> {
        let text = format!("{}{}", left.text, right.text);
        let (kind, length) = first_token(&text);
        if length != text.len() {
            return fail(
                span,
                format!("pasting '{}' and '{}' does not give one token", left.text, right.text),
            );
        }
        self.made(kind, &text, &Token { span, ..*left })
    }

    /// A token with new text, in the place of another.
    pub(super) fn made(&mut self, kind: Kind, text: &str, place: &Token<'a>) -> Result<Token<'a>> {
        self.spend(text.len() / 4, place.span)?;
        Ok(Token { kind, text: self.files.arena.alloc_str(text), painted: false, ..*place })
    }

    fn dynamic(&mut self, name: Token<'a>) -> Result<Option<Token<'a>>> {
        let (kind, text) = match name.text {
            "__LINE__" => {
                let (line, _) = self.files.sources[name.span.file].position(name.span.start);
                (Kind::Number, (i64::from(line) + self.file().line_shift).max(0).to_string())
            }
            "__FILE__" => match self.file().presumed_name {
                Some(presumed) => (Kind::String, presumed.to_owned()),
                None => (Kind::String, literal::quote(&self.files.sources[name.span.file].name)),
            },
            "__COUNTER__" => {
                self.state.counter += 1;
                (Kind::Number, (self.state.counter - 1).to_string())
            }
            _ if !self.eat_parenthesis()? => {
                return fail(name.span, format!("expected '(' after {}", name.text));
            }
            "_Pragma" => {
                let operand = self.arguments(&name, 1)?.0.concat();
                match self.expand_all(&operand, name.span)?[..] {
                    [string] if string.kind == Kind::String => self.quoted_pragma(&string)?,
                    _ => return fail(name.span, "_Pragma takes one string"),
                }
                return Ok(None);
            }
            _ => {
                let operand = self.arguments(&name, 1)?.0.concat();
                let (header, is_quoted) = self.header_name(&operand, name.span)?;
                let exists = self.find(&header, is_quoted, name.text.ends_with("next")).is_some();
                (Kind::Number, u8::from(exists).to_string())
            }
        };
        self.made(kind, &text, &name).map(Some)
    }
}

/// The parenthesis that closes the one with which `tokens` start, unless another `__VA_OPT__` comes first.
fn optional_end(tokens: &[Token]) -> Option<usize> {
    let mut depth = 0;
    let end = tokens.iter().take_while(|token| token.text != "__VA_OPT__").position(|token| {
        depth += i32::from(token.text == "(") - i32::from(token.text == ")");
        depth <= 0
    });
    end.filter(|&end| end > 0)
}

fn stringize<'a>(mut tokens: Vec<Token<'a>>, arena: &'a bumpalo::Bump) -> String {
    for token in tokens.iter_mut().filter(|token| token.text.contains(['"', '\''])) {
        let quoted = literal::quote(token.text);
        token.text = arena.alloc_str(&quoted[1..quoted.len() - 1]);
    }
    format!("\"{}\"", spell(&tokens))
}
