//! Macro definitions.

use std::cell::Cell;
use std::ops::Range;
use std::rc::Rc;

use pathfold_ir::Span;

use super::Preprocessor;
use super::directive::macro_name;
use crate::diagnostic::{Result, fail};
use crate::lex::{Kind, Token};

#[derive(Default)]
pub(super) struct Macro<'a> {
    /// Missing for an object-like macro.
    pub(super) parameters: Option<Vec<&'a str>>,
    pub(super) is_variadic: bool,
    /// Whether the preprocessor computes the value, as for `__LINE__`.
    pub(super) is_dynamic: bool,
    pub(super) is_expanding: Cell<bool>,
    file: Rc<Vec<Token<'a>>>,
    body: Range<usize>,
}

impl<'a> Macro<'a> {
    pub(super) fn body(&self) -> &[Token<'a>] {
        &self.file[self.body.clone()]
    }

    pub(super) fn parameter(&self, token: &Token) -> Option<usize> {
        self.parameters.as_ref()?.iter().position(|&name| name == token.text)
    }
}

impl<'a> Preprocessor<'a, '_> {
    pub(super) fn define_dynamic_macros(&mut self) {
        self.state.macros.reserve(800);
        for name in ["__LINE__", "__FILE__", "__COUNTER__", "_Pragma", "__has_include", "__has_include_next"]
        {
            self.state.macros.insert(name, Rc::new(Macro { is_dynamic: true, ..Macro::default() }));
        }
    }

    /// `line` is what follows `#define` in `file`.
    pub(super) fn define(&mut self, file: &Rc<Vec<Token<'a>>>, line: Range<usize>, span: Span) -> Result<()> {
        let tokens = &file[line.clone()];
        let name = macro_name(tokens, span)?;
        let (mut parameters, mut is_variadic, mut body) = (None, false, line.start + 1..line.end);
        if tokens.get(1).is_some_and(|token| token.text == "(" && !token.follows_space) {
            let Some(close) = tokens.iter().position(|token| token.text == ")") else {
                return fail(tokens[1].span, "this list of parameters is never closed");
            };
            parameters = Some(parameter_names(&tokens[2..close], span)?);
            is_variadic = tokens[close - 1].text == "...";
            body.start += close;
        }
        let (file, is_expanding) = (Rc::clone(file), Cell::new(false));
        let definition = Macro { parameters, is_variadic, is_dynamic: false, is_expanding, file, body };
        let ends = [definition.body().first(), definition.body().last()];
        if let Some(paste) = ends.into_iter().flatten().find(|token| token.text == "##") {
            return fail(paste.span, "'##' needs a token on each side");
        }
        self.state.macros.insert(name, Rc::new(definition));
        Ok(())
    }
}

fn parameter_names<'a>(list: &[Token<'a>], span: Span) -> Result<Vec<&'a str>> {
    const MOST: usize = 1024;
    if list.len() > 2 * MOST {
        return fail(span, format!("this macro has more than the limit of {MOST} parameters"));
    }
    let name = |parameter: &[Token<'a>]| match parameter {
        [dots] if dots.text == "..." => Ok("__VA_ARGS__"),
        [name] | [name, Token { text: "...", .. }] if name.kind == Kind::Word => Ok(name.text),
        _ => {
            fail(parameter.first().map_or(span, |token| token.span), "expected the name of a macro parameter")
        }
    };
    list.split(|token| token.text == ",").filter(|_| !list.is_empty()).map(name).collect()
}
