//! Finds the clauses in ACSL comments. A compiler takes them for comments, so nothing here is an error.
//!
//! A clause that is understood becomes a marker, which no program can spell, and its expression in parentheses.

use pathfold_ir::Span;

use super::{Pending, Preprocessor};
use crate::contract::{ASSERT, ASSUME, ENSURES, GIVEN, REQUIRES};
use crate::diagnostic::{Problem, Result, fail};
use crate::lex::{Kind, Token, annotations_only, lex};
use crate::parse::ACSL_INVARIANT;

/// At the start of a line, they begin a clause even if the last one lacks its `;`.
const KEYWORDS: [&str; 7] = ["requires", "ensures", "assigns", "assumes", "assert", "behavior", "loop"];
/// Each has a `;` of its own.
const BINDERS: [&str; 4] = ["\\forall", "\\exists", "\\let", "\\lambda"];
/// What a condition may name without its header.
const CONSTANTS: [(&str, &str); 6] = [
    ("NULL", "nullptr"),
    ("INT_MAX", "2147483647"),
    ("INT_MIN", "(-2147483648)"),
    ("UINT_MAX", "4294967295"),
    ("LONG_MAX", "9223372036854775807"),
    ("LONG_MIN", "(-9223372036854775807-1)"),
];

impl<'a> Preprocessor<'a, '_> {
    /// Reads the comments before a token. Gives the loop invariants, which are to follow it, and adds the other
    /// clauses to `before`.
    #[inline]
    pub(super) fn annotations(&mut self, next: &Token<'a>, before: &mut Vec<Token<'a>>) -> Vec<Token<'a>> {
        let Some(start) = next.annotation.map(|at| at.get() - 1) else { return Vec::new() };
        let file = next.span.file;
        if self.files.is_system(file) {
            return Vec::new();
        }
        let mut near = Vec::new();
        let text = annotations_only(
            self.files.sources[file].text.get(start as usize..).unwrap_or_default(),
            &mut near,
        );
        for start in near.into_iter().map(|at| start + at as u32) {
            let why = "ACSL starts with '/*@' or '//@', with nothing before the '@'";
            self.log.ignore("annotation", Problem::new(Span { file, start, end: start + 2 }, why));
        }
        match self.logic_tokens(&text, Span { file, start, end: start }) {
            Ok(tokens) => self.clauses(&tokens, next, before),
            Err(problem) => {
                let comment = Span { file, start, end: start + 3 };
                self.log.ignore("annotation", Problem::new(comment, problem.message()));
                Vec::new()
            }
        }
    }

    fn clauses(
        &mut self,
        mut rest: &[Token<'a>],
        next: &Token<'a>,
        before: &mut Vec<Token<'a>>,
    ) -> Vec<Token<'a>> {
        // The `assumes` of the current behavior, on which its other clauses depend.
        let (mut invariants, mut cases) = (Vec::new(), Vec::new());
        while let [first, ..] = rest {
            if let [Token { text: "behavior", .. }, _, Token { text: ":", .. }, more @ ..] = rest {
                (rest, cases) = (more, Vec::new());
                continue;
            }
            let clause;
            (clause, rest) = rest.split_at(clause_length(rest));
            let clause =
                if clause[clause.len() - 1].text == ";" { &clause[..clause.len() - 1] } else { clause };
            let (marker, what) = match first.text {
                ";" => continue,
                "assumes" => {
                    cases.push(&clause[1..]);
                    continue;
                }
                "requires" => (REQUIRES, "precondition"),
                "ensures" => (ENSURES, "postcondition"),
                "assert" | "check" => (ASSERT, "assertion"),
                "assume" | "admit" => (ASSUME, "assumption"),
                _ => {
                    invariants.extend(self.other_clause(clause, next));
                    continue;
                }
            };
            let marker = Token::new(Kind::Word, marker, first.span);
            let read = match next.text {
                "#" => fail(marker.span, "a directive follows it"),
                _ => self.in_cases(marker, &clause[1..], &cases),
            };
            match read {
                Ok(tokens) => before.extend(tokens),
                Err(problem) => self.log.ignore(what, problem),
            }
        }
        invariants
    }

    fn other_clause(&mut self, clause: &[Token<'a>], next: &Token<'a>) -> Vec<Token<'a>> {
        let Some(start) = clause.windows(2).position(|it| it[0].text == "loop" && it[1].text == "invariant")
        else {
            let has_two_words = matches!(clause[0].text, "loop" | "complete" | "disjoint");
            let span = clause[0].to(clause.get(usize::from(has_two_words)).unwrap_or(&clause[0]));
            let name = self.files.sources.excerpt(span);
            self.log.ignore("annotation", Problem::new(span, format!("'{name}' is not supported")));
            return Vec::new();
        };
        let marker = Token::new(Kind::Word, ACSL_INVARIANT, clause[start].to(&clause[start + 1]));
        let read = if !matches!(next.text, "for" | "while" | "do") {
            fail(marker.span, "no loop follows it directly")
        } else if start > 0 {
            fail(marker.span, "behaviors are not supported")
        } else {
            self.in_cases(marker, &clause[2..], &[])
        };
        read.map_err(|problem| self.log.ignore_invariant(problem)).unwrap_or_default()
    }

    /// The marker, and the claim as it holds where all the cases do.
    fn in_cases(
        &mut self,
        marker: Token<'a>,
        claim: &[Token<'a>],
        cases: &[&[Token<'a>]],
    ) -> Result<Vec<Token<'a>>> {
        let mut claim = self.parenthesised(marker, unnamed(claim))?;
        for case in cases {
            let case = self.parenthesised(marker, unnamed(case))?;
            let made = |kind, text, beside: &Token<'a>| Token { kind, text, ..*beside };
            let old = (marker.text == ENSURES).then(|| made(Kind::Word, "\\old", &case[0]));
            let [open, equals, greater] = ["(", "==", ">"].map(|text| made(Kind::Punctuator, text, &case[0]));
            let close = claim[claim.len() - 1];
            claim = [&[open], old.as_slice(), &case, &[equals, greater], &claim, &[close]].concat();
        }
        Ok([&[marker], &claim[..]].concat())
    }

    /// One from the options, with the macros that are defined at the end of the unit. The name of the function that
    /// it is for, if any, stands before the parentheses.
    pub(super) fn assumption(&mut self, text: &str) -> Vec<Token<'a>> {
        let text = text.trim().trim_end_matches(';');
        let file = self.files.supply(format!("<assume {text}>"), text.to_owned().into());
        let marker = Token::new(Kind::Word, GIVEN, Span { file, start: 0, end: text.len() as u32 });
        let read = self.logic_tokens(text, marker.span).and_then(|tokens| {
            let (function, claim) = match &tokens[..] {
                [name @ Token { kind: Kind::Word, .. }, Token { text: ":", .. }, claim @ ..] => {
                    (Some(*name), claim)
                }
                claim => (None, claim),
            };
            Ok([&[marker][..], function.as_slice(), &self.parenthesised(marker, claim)?].concat())
        });
        read.map_err(|problem| self.log.refuse_assumption(text, problem.message())).unwrap_or_default()
    }

    /// The tokens of a text that starts at `origin`, where `\word` and `..` are one each.
    fn logic_tokens(&mut self, text: &str, origin: Span) -> Result<Vec<Token<'a>>> {
        let (arena, mut tokens) = (self.files.arena, Vec::<Token>::new());
        // In C, `0..n` is one number.
        for token in lex(arena.alloc_str(&text.replace("..", "##")), origin.file, arena)? {
            let span =
                Span { start: token.span.start + origin.start, end: token.span.end + origin.start, ..origin };
            let text = if token.text.contains("##") {
                arena.alloc_str(&token.text.replace("##", ".."))
            } else {
                token.text
            };
            let mut token = Token { starts_line: token.starts_line, ..Token::new(token.kind, text, span) };
            if let Some(backslash) = tokens.pop_if(|last| last.text == "\\" && token.kind == Kind::Word) {
                let (kind, text) = match token.text {
                    "true" => (Kind::Number, "1"),
                    "false" => (Kind::Number, "0"),
                    "null" => (Kind::Word, "nullptr"),
                    word => (Kind::Word, &*arena.alloc_str(&format!("\\{word}"))),
                };
                token = Token::new(kind, text, backslash.to(&token));
            }
            match CONSTANTS.iter().find(|it| it.0 == token.text && !self.state.macros.contains_key(it.0)) {
                Some((_, value)) => {
                    tokens.extend(
                        lex(value, origin.file, arena)?.iter().map(|it| Token::new(it.kind, it.text, span)),
                    );
                }
                None => tokens.push(token),
            }
            tokens.pop_if(|last| last.kind == Kind::End);
        }
        Ok(tokens)
    }

    fn parenthesised(&mut self, marker: Token<'a>, claim: &[Token<'a>]) -> Result<Vec<Token<'a>>> {
        let expression = self.expand_aside(claim, marker)?;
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
        Ok([&[bracket("(", first)], &expression[..], &[bracket(")", last)]].concat())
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

/// Of the first clause, with its `;` or its closing brace.
fn clause_length(tokens: &[Token]) -> usize {
    let (mut braces, mut binders) = (0, 0);
    for (index, token) in tokens.iter().enumerate() {
        match token.text {
            "{" => braces += 1,
            // A label, as in `p{L}(a)`, ends nothing.
            "}" if braces <= 1 && tokens.get(index + 1).is_none_or(|next| next.starts_line) => {
                return index + 1;
            }
            "}" => braces -= 1,
            _ if braces > 0 => {}
            ";" if binders == 0 => return index + 1,
            ";" => binders -= 1,
            text if BINDERS.contains(&text) => binders += 1,
            text if index > 0 && token.starts_line && KEYWORDS.contains(&text) => return index,
            _ => {}
        }
    }
    tokens.len()
}

fn unnamed<'t, 'a>(mut claim: &'t [Token<'a>]) -> &'t [Token<'a>] {
    while let [Token { kind: Kind::Word | Kind::String, .. }, Token { text: ":", .. }, rest @ ..] = claim {
        claim = rest;
    }
    claim
}
