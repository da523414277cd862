//! Lines that start with `#`.

use std::rc::Rc;

use pathfold_ir::Span;

use super::{Preprocessor, spell};
use crate::diagnostic::{Result, fail};
use crate::lex::{Kind, Token, lex};

/// An `#if` whose `#endif` is still to come.
pub(super) struct Conditional {
    pub(super) span: Span,
    is_decided: bool,
    has_else: bool,
}

impl<'a> Preprocessor<'a, '_> {
    pub(super) fn directive(&mut self) -> Result<()> {
        let file = self.file();
        let (tokens, start) = (Rc::clone(&file.tokens), file.next);
        file.next += 1 + tokens[start + 1..].iter().take_while(|token| !token.starts_line).count();
        let line = &tokens[start..file.next];
        let [hash, name, rest @ ..] = line else { return Ok(()) };
        let span = hash.to(&line[line.len() - 1]);
        match name.text {
            "define" => self.define(&tokens, start + 2..start + line.len(), span)?,
            "undef" => drop(self.state.macros.remove(macro_name(rest, span)?)),
            "include" | "include_next" | "import" => self.include(rest, name.text == "include_next", span)?,
            "if" | "ifdef" | "ifndef" => {
                self.file().conditionals.push(Conditional { span, is_decided: false, has_else: false });
                self.group(name.text, rest, span)?;
            }
            "elif" | "elifdef" | "elifndef" | "else" => self.group(name.text, rest, span)?,
            "endif" if self.file().conditionals.pop().is_none() => {
                return fail(span, "this #endif has no #if");
            }
            "endif" | "ident" | "sccs" => {}
            "error" => return fail(span, format!("#error {}", spell(rest))),
            "warning" => self.log.warn(span, format!("#warning {}", spell(rest))),
            "pragma" => self.pragma(rest),
            "line" => {
                let rest = self.expand_all(rest, span)?;
                self.renumber(&rest, span)?;
            }
            _ if name.kind == Kind::Number => self.renumber(&line[1..], span)?,
            "embed" => return fail(span, "#embed is not supported"),
            _ => return fail(name.span, format!("'#{}' is not a preprocessor directive", name.text)),
        }
        Ok(())
    }

    /// Starts a group of lines of the innermost conditional, and skips it unless it is the chosen one.
    fn group(&mut self, directive: &str, rest: &[Token<'a>], span: Span) -> Result<()> {
        let Some(mut conditional) = self.file().conditionals.pop() else {
            return fail(span, format!("this #{directive} has no #if"));
        };
        if conditional.has_else {
            return fail(span, format!("this #{directive} comes after an #else"));
        }
        let is_chosen = !conditional.is_decided
            && match directive {
                "else" => true,
                "if" | "elif" => self.condition(rest, span)?,
                _ => self.state.macros.contains_key(macro_name(rest, span)?) != directive.ends_with("ndef"),
            };
        conditional.is_decided |= is_chosen;
        conditional.has_else = directive == "else";
        self.file().conditionals.push(conditional);
        if !is_chosen {
            self.skip_group();
        }
        Ok(())
    }

    fn skip_group(&mut self) {
        let file = self.file();
        let mut depth = 0;
        while let [token, name, ..] = &file.tokens[file.next..] {
            if token.starts_line && token.text == "#" && !name.starts_line {
                match name.text {
                    "if" | "ifdef" | "ifndef" => depth += 1,
                    "elif" | "elifdef" | "elifndef" | "else" | "endif" if depth == 0 => return,
                    "endif" => depth -= 1,
                    _ => {}
                }
            }
            file.next += 1;
        }
    }

    /// `#line` changes only `__LINE__` and `__FILE__`: messages point into the text that the user has.
    fn renumber(&mut self, rest: &[Token<'a>], span: Span) -> Result<()> {
        let Some(number) = rest.first().and_then(|token| token.text.parse::<u32>().ok()) else {
            return fail(span, "#line needs a line number");
        };
        let (line, _) = self.files.sources[span.file].position(span.end);
        let file = self.file();
        file.line_shift = i64::from(number) - i64::from(line) - 1;
        let name = rest.get(1).filter(|token| token.kind == Kind::String);
        file.presumed_name = name.map(|token| token.text).or(file.presumed_name);
        Ok(())
    }

    /// The operand of `_Pragma`.
    pub(super) fn quoted_pragma(&mut self, string: &Token) -> Result<()> {
        let text = string.text.trim_start_matches('L').trim_matches('"').replace("\\\"", "\"");
        match lex(self.files.arena.alloc_str(&text), string.span.file, self.files.arena) {
            Ok(tokens) => self.pragma(&tokens),
            Err(_) => return fail(string.span, "a comment in this pragma is never closed"),
        }
        Ok(())
    }

    fn pragma(&mut self, rest: &[Token<'a>]) {
        let file = self.file().file;
        let state = &mut self.state;
        let words: Vec<_> = rest.iter().map(|token| token.text.trim_matches('"')).collect();
        match words[..] {
            ["once", ..] => drop(state.once.insert(file)),
            ["push_macro", "(", name, ..] => {
                state.pushed_macros.push((name, state.macros.get(name).cloned()))
            }
            ["pop_macro", "(", name, ..] => {
                let Some(index) = state.pushed_macros.iter().rposition(|it| it.0 == name) else { return };
                match state.pushed_macros.remove(index).1 {
                    Some(definition) => state.macros.insert(name, definition),
                    None => state.macros.remove(name),
                };
            }
            ["pack", "(", ")", ..] => state.pack = 0,
            ["pack", "(", "pop", ..] => state.pack = state.pushed_packs.pop().unwrap_or(0),
            ["pack", "(", first, ..] => {
                if first == "push" {
                    state.pushed_packs.push(state.pack);
                }
                let size = words.iter().find_map(|word| word.parse::<u8>().ok());
                state.pack = size.filter(|size| size.is_power_of_two()).unwrap_or(state.pack);
            }
            _ => {}
        }
    }
}

pub(super) fn macro_name<'a>(rest: &[Token<'a>], span: Span) -> Result<&'a str> {
    match rest.first() {
        Some(name) if name.kind == Kind::Word => Ok(name.text),
        other => fail(other.map_or(span, |token| token.span), "expected the name of a macro"),
    }
}
