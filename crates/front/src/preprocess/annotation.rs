//! Finds the loop invariants in ACSL comments. A compiler takes them for comments, so nothing here is an error.

use super::{Pending, Preprocessor};
use crate::diagnostic::{Result, fail};
use crate::lex::{Kind, Token, annotations_only, lex};
use crate::parse::ACSL_INVARIANT;

impl<'a> Preprocessor<'a, '_> {
    /// The invariants in the comments before a loop's keyword, as tokens to follow it: each is an
    /// [`ACSL_INVARIANT`] and its expression in parentheses.
    pub(super) fn annotated_invariants(&mut self, next: &Token<'a>) -> Vec<Token<'a>> {
        let (tokens, mut output) = (self.annotation_tokens(next), Vec::new());
        for start in 0..tokens.len() {
            let [first @ Token { text: "loop", .. }, second @ Token { text: "invariant", .. }, rest @ ..] =
                &tokens[start..]
            else {
                continue;
            };
            let marker = Token::new(Kind::Word, ACSL_INVARIANT, first.to(second));
            let clause = if !matches!(next.text, "for" | "while" | "do") {
                fail(marker.span, "no loop follows it directly")
            } else if start > 0 && tokens[start - 1].text == ":" {
                fail(marker.span, "behaviors are not supported")
            } else {
                self.clause(marker, rest)
            };
            match clause {
                Ok(clause) => output.extend(clause),
                Err(problem) => self.log.ignore_invariant(problem),
            }
        }
        output
    }

    fn annotation_tokens(&mut self, next: &Token<'a>) -> Vec<Token<'a>> {
        let (file, arena) = (next.span.file, self.files.arena);
        let Some(start) = next.annotation.map(|at| at.get() - 1) else { return Vec::new() };
        let text = annotations_only(self.files.sources[file].text.get(start as usize..).unwrap_or_default());
        let mut tokens: Vec<Token> = Vec::new();
        for token in lex(arena.alloc_str(&text), file, arena).unwrap_or_default() {
            let span =
                pathfold_ir::Span { file, start: token.span.start + start, end: token.span.end + start };
            let mut token = Token::new(token.kind, token.text, span);
            if let Some(backslash) = tokens.pop_if(|last| last.text == "\\" && token.kind == Kind::Word) {
                let (kind, text) = match token.text {
                    "true" => (Kind::Number, "1"),
                    "false" => (Kind::Number, "0"),
                    "null" => (Kind::Word, "nullptr"),
                    word => (Kind::Word, &*arena.alloc_str(&format!("\\{word}"))),
                };
                token = Token::new(kind, text, backslash.to(&token));
            }
            tokens.push(token);
        }
        tokens
    }

    fn clause(&mut self, marker: Token<'a>, mut rest: &[Token<'a>]) -> Result<Vec<Token<'a>>> {
        while let [Token { kind: Kind::Word | Kind::String, .. }, Token { text: ":", .. }, more @ ..] = rest {
            rest = more;
        }
        let length = rest.iter().take_while(|token| !matches!(token.text, ";" | "")).count();
        let expression = self.expand_aside(&rest[..length], marker)?;
        let mut depth = 0;
        let mut is_inside = |token: &Token| {
            depth += i32::from(token.text == "(") - i32::from(token.text == ")");
            depth >= 0
        };
        if !expression.iter().all(&mut is_inside) || depth != 0 {
            return fail(marker.span, "its parentheses do not match");
        }
        let (first, last) = (expression.first().unwrap_or(&marker), expression.last().unwrap_or(&marker));
        let bracket = |text, beside: &Token<'a>| Token { kind: Kind::Punctuator, text, ..*beside };
        Ok([&[marker, bracket("(", first)], &expression[..], &[bracket(")", last)]].concat())
    }

    /// Expands macros, and leaves nothing half read after an error.
    fn expand_aside(&mut self, tokens: &[Token<'a>], marker: Token) -> Result<Vec<Token<'a>>> {
        let (pending, depth) = (self.state.pending.len(), self.state.depth);
        let expanded = self.expand_all(tokens, marker.span);
        for left in self.state.pending.drain(pending..) {
            if let Pending::EndOf(definition) = left {
                definition.is_expanding.set(false);
            }
        }
        self.state.depth = depth;
        expanded
    }
}
