//! Takes contracts, assertions in comments and the options' assumptions out of a unit's tokens.
//!
//! The checker parses each where it applies, since only there do its names have a meaning.

mod forms;
mod reads;

use bumpalo::Bump;
use pathfold_ir::Span;
use rustc_hash::FxHashMap;

pub(crate) use self::reads::{Outcome, Read, Reference, changes, references};
use crate::diagnostic::{Log, Problem};
use crate::lex::{Kind, Token};
use crate::parse::is_keyword;

// Markers from the preprocessor. With their space, no program can spell them.
pub(crate) const REQUIRES: &str = "acsl requires";
pub(crate) const ENSURES: &str = "acsl ensures";
pub(crate) const ASSERT: &str = "acsl assert";
pub(crate) const ASSUME: &str = "acsl assume";
pub(crate) const GIVEN: &str = "given assumption";

/// A marker, an expression in parentheses, and an end.
#[derive(Clone, Copy)]
pub(crate) struct Claim<'a>(pub(crate) &'a [Token<'a>]);

impl<'a> Claim<'a> {
    fn new(marker: Token<'a>, expression: &[Token<'a>], arena: &'a Bump) -> Self {
        let (first, last) = (expression.first().unwrap_or(&marker), expression.last().unwrap_or(&marker));
        let made = |kind, text, beside: &Token<'a>| Token { kind, text, ..*beside };
        let start = [marker, made(Kind::Punctuator, "(", first)];
        let end = [made(Kind::Punctuator, ")", last), made(Kind::End, "", last)];
        Self(arena.alloc_slice_copy(&[&start, expression, &end].concat()))
    }

    pub(crate) fn marker(self) -> &'a Token<'a> {
        &self.0[0]
    }

    pub(crate) fn span(self) -> Span {
        self.0[1].to(&self.0[self.0.len() - 2])
    }

    /// As messages call it.
    pub(crate) fn noun(self) -> &'static str {
        match self.marker().text {
            REQUIRES | "__CPROVER_requires" => "precondition",
            ENSURES | "__CPROVER_ensures" => "postcondition",
            ASSERT => "assertion",
            _ => "assumption",
        }
    }
}

/// One part of the conjunction that an option states.
pub(crate) struct Given<'a> {
    pub(crate) claim: Claim<'a>,
    pub(crate) function: Option<&'a str>,
    pub(crate) references: Vec<Reference<'a>>,
    /// If it is a `\forall`: the variables of that, and what it claims of them.
    pub(crate) each: Option<(Vec<&'a str>, Claim<'a>)>,
    /// If it limits a string's length: what [`forms::longest`] says.
    pub(crate) longest: Option<(&'a str, Option<u64>)>,
}

/// What a unit states. Positions are among the tokens that are left.
#[derive(Default)]
pub(crate) struct Stated<'a> {
    /// By the function's name in the declaration that has them.
    pub(crate) contracts: FxHashMap<usize, Vec<Claim<'a>>>,
    /// By the token that follows them.
    pub(crate) statements: FxHashMap<usize, Vec<Claim<'a>>>,
    pub(crate) given: Vec<Given<'a>>,
    /// Only if an assumption is given, as is the next.
    pub(crate) reads: Vec<Read<'a>>,
    pub(crate) has_main: bool,
}

pub(crate) fn extract<'a>(
    tokens: &mut Vec<Token<'a>>,
    is_built_in: &dyn Fn(&Token) -> bool,
    arena: &'a Bump,
    log: &mut Log,
) -> Stated<'a> {
    let mut stated = Stated::default();
    if !tokens.iter().any(|token| is_marker(token, 0)) {
        return stated;
    }
    let (all, mut at, mut depth, mut contracts) = (std::mem::take(tokens), 0, 0, Vec::new());
    while let Some(&marker) = all.get(at) {
        let function = all.get(at + 1).filter(|it| marker.text == GIVEN && it.kind == Kind::Word);
        let open = at + 1 + usize::from(function.is_some());
        let Some(close) = is_marker(&marker, depth).then(|| closing(&all, open)).flatten() else {
            depth += i32::from(marker.text == "{") - i32::from(marker.text == "}");
            tokens.push(marker);
            at += 1;
            continue;
        };
        let expression = &all[open + 1..close];
        let claim = Claim::new(marker, expression, arena);
        at = close + 1;
        match marker.text {
            GIVEN => {
                stated.given.extend(
                    conjuncts(expression).into_iter().map(|part| Given {
                        claim: Claim::new(marker, part, arena),
                        function: function.map(|name| name.text),
                        references: references(part),
                        each: forms::universal(part)
                            .map(|(names, claim)| (names, Claim::new(marker, claim, arena))),
                        longest: forms::longest(part),
                    }),
                )
            }
            ASSERT | ASSUME => stated.statements.entry(tokens.len()).or_default().push(claim),
            "__CPROVER_assigns" | "__CPROVER_frees" => {
                log.warn(marker.span, format!("{} is ignored", marker.text))
            }
            _ => contracts.push((claim, (depth == 0).then_some(tokens.len()))),
        }
    }
    for (claim, position) in contracts {
        let find = if claim.marker().text.contains(' ') { next_function } else { last_function };
        match position.and_then(|position| find(tokens, position)) {
            Some(name) => stated.contracts.entry(name).or_default().push(claim),
            None => log.ignore(claim.noun(), misplaced(claim)),
        }
    }
    if !stated.given.is_empty() {
        (stated.reads, stated.has_main) = reads::find(tokens, is_built_in);
    }
    stated
}

pub(crate) fn misplaced(claim: Claim) -> Problem {
    let place = match claim.marker().text {
        ASSERT | ASSUME => "between the statements of a block",
        REQUIRES | ENSURES => "directly before a function",
        _ => "after a function's parameters",
    };
    Problem::new(claim.marker().span, format!("it must stand {place}"))
}

/// Inside a function, CBMC's clauses belong to loops.
fn is_marker(token: &Token, depth: i32) -> bool {
    match token.text {
        REQUIRES | ENSURES | ASSERT | ASSUME | GIVEN => true,
        "__CPROVER_requires" | "__CPROVER_ensures" | "__CPROVER_assigns" | "__CPROVER_frees" => depth == 0,
        _ => false,
    }
}

fn nesting(token: &Token) -> i32 {
    i32::from(matches!(token.text, "(" | "[")) - i32::from(matches!(token.text, ")" | "]"))
}

/// The parenthesis that closes the one at `open`.
fn closing(tokens: &[Token], open: usize) -> Option<usize> {
    let mut depth = 0;
    let rest = tokens.get(open..).filter(|rest| rest.first().is_some_and(|it| it.text == "("))?;
    let is_last = |token: &Token| {
        depth += i32::from(token.text == "(") - i32::from(token.text == ")");
        depth == 0
    };
    rest.iter().position(is_last).map(|distance| open + distance)
}

/// The bracket that opens the one at `close`.
fn opening(tokens: &[Token], close: usize) -> Option<usize> {
    let mut depth = 0;
    tokens[..=close].iter().rposition(|token| {
        depth += nesting(token);
        depth == 0
    })
}

/// Splits at each separator that is in no brackets.
fn parts<'t, 'a>(tokens: &'t [Token<'a>], separator: &str) -> Vec<&'t [Token<'a>]> {
    let mut depth = 0;
    let separates = |token: &Token| {
        depth += nesting(token);
        depth == 0 && token.text == separator
    };
    tokens.split(separates).collect()
}

/// Each may apply at a place of its own, since its variables may be read at different ones.
fn conjuncts<'t, 'a>(expression: &'t [Token<'a>]) -> Vec<&'t [Token<'a>]> {
    let (mut depth, mut end) = (0, expression.len());
    for (index, token) in expression.iter().enumerate() {
        depth += nesting(token);
        let ends_arrow = token.text == ">" && index > 0 && matches!(expression[index - 1].text, "==" | "=");
        if depth == 0 && (ends_arrow || matches!(token.text, "||" | "?" | ",")) {
            return vec![expression];
        } else if depth == 0 && is_quantifier(token.text) {
            end = index;
            break;
        }
    }
    // A quantifier reaches to the end.
    let mut conjuncts = parts(&expression[..end], "&&");
    let start = end - conjuncts.pop().map_or(0, <[_]>::len);
    conjuncts.push(&expression[start..]);
    // Only the whole shows what is missing.
    if conjuncts.iter().any(|it| it.is_empty()) { vec![expression] } else { conjuncts }
}

pub(crate) fn is_quantifier(word: &str) -> bool {
    matches!(word, "\\forall" | "\\exists" | "__CPROVER_forall" | "__CPROVER_exists")
}

fn is_name(token: &Token) -> bool {
    token.kind == Kind::Word && !is_keyword(token.text)
}

/// The name of the function whose declaration starts here.
fn next_function(tokens: &[Token], mut at: usize) -> Option<usize> {
    loop {
        match tokens.get(at..at + 2)? {
            [Token { text: ";" | "{" | "=" | "typedef", .. }, _] => return None,
            [Token { text: "__attribute__", .. }, _] => at = closing(tokens, at + 1)?,
            [name, Token { text: "(", .. }] if is_name(name) => return Some(at),
            _ => at += 1,
        }
    }
}

/// The name of the function whose parameters end here.
fn last_function(tokens: &[Token], at: usize) -> Option<usize> {
    let close = at.checked_sub(1).filter(|&close| tokens[close].text == ")")?;
    opening(tokens, close)?.checked_sub(1).filter(|&name| is_name(&tokens[name]))
}
