//! Splits text into preprocessing tokens. Anything is a token here: a skipped `#if` may hold any text.

use std::num::NonZeroU32;

use bumpalo::Bump;
use pathfold_ir::{FileId, Span};

use crate::diagnostic::{Result, fail};

#[derive(Clone, Copy, Debug)]
pub(crate) struct Token<'a> {
    pub(crate) kind: Kind,
    pub(crate) text: &'a str,
    pub(crate) span: Span,
    /// The start and end of the outermost macro use that gave this token, or else of the token.
    pub(crate) site: (u32, u32),
    pub(crate) starts_line: bool,
    pub(crate) follows_space: bool,
    /// A macro's name, met inside that macro: it never expands.
    pub(crate) painted: bool,
    /// The `#pragma pack` in force, or 0.
    pub(crate) pack: u8,
    /// One more than the offset of the first ACSL comment between the last token and this one.
    pub(crate) annotation: Option<NonZeroU32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    Word,
    Number,
    Character,
    String,
    Punctuator,
    /// A character that C has no use for, or a quote that is never closed.
    Stray,
    End,
}

impl<'a> Token<'a> {
    pub(crate) fn new(kind: Kind, text: &'a str, span: Span) -> Self {
        let site = (span.start, span.end);
        let (starts_line, follows_space, painted, pack, annotation) = Default::default();
        Self { kind, text, span, site, starts_line, follows_space, painted, pack, annotation }
    }

    /// From this token to `last`. It holds the whole of any macro use that it reaches out of.
    pub(crate) fn to(&self, last: &Token) -> Span {
        let (first, file) = (self.span, self.span.file);
        if file != last.span.file {
            first
        } else if self.site == last.site {
            Span { file, start: first.start.min(last.span.start), end: first.end.max(last.span.end) }
        } else {
            Span { file, start: self.site.0.min(last.site.0), end: self.site.1.max(last.site.1) }
        }
    }

    /// The empty place just after the token, in the text as it is written.
    pub(crate) fn after(&self) -> Span {
        Span { file: self.span.file, start: self.site.1, end: self.site.1 }
    }
}

/// The tokens of `text`, the last being a [`Kind::End`].
pub(crate) fn lex<'a>(text: &'a str, file: FileId, arena: &'a Bump) -> Result<Vec<Token<'a>>> {
    let (text, splices) = splice_lines(text, arena);
    let original = |at: usize| {
        let passed = splices.partition_point(|splice| splice.at <= at);
        (at + splices[..passed].last().map_or(0, |splice| splice.removed)) as u32
    };
    let span = |start: usize, end: usize| Span { file, start: original(start), end: original(end - 1) + 1 };
    let mut tokens = Vec::with_capacity(text.len() / 5 + 1);
    let (mut at, mut starts_line, mut follows_space) = (0, true, false);
    let mut annotation = None;
    while at < text.len() {
        let rest = &text[at..];
        let blank = match rest.as_bytes() {
            [b' ' | b'\t' | 0x0b | 0x0c | 0x1a, ..] => 1,
            [b'\n' | b'\r', ..] => {
                starts_line = true;
                1
            }
            [b'/', b'/', ..] => line_length(rest),
            [b'/', b'*', ..] => match comment_length(rest) {
                Some(length) => length,
                None => return fail(span(at, at + 2), "this comment is never closed"),
            },
            [0x80..=0xff, ..] => {
                rest.chars().next().filter(|&letter| is_blank(letter)).map_or(0, char::len_utf8)
            }
            _ => 0,
        };
        if blank > 0 {
            if blank > 2 && (rest.as_bytes()[2] == b'@' || is_near_acsl(&rest[..blank])) {
                annotation = annotation.or(NonZeroU32::new(original(at) + 1));
            }
            (at, follows_space) = (at + blank, true);
            continue;
        }
        let (kind, length) = first_token(rest);
        let token = Token::new(kind, plain_spelling(kind, &rest[..length], arena), span(at, at + length));
        tokens.push(Token { starts_line, follows_space, annotation: annotation.take(), ..token });
        (at, starts_line, follows_space) = (at + length, false, false);
    }
    let end = tokens.last().map_or(Span { file, start: 0, end: 0 }, Token::after);
    tokens.push(Token { starts_line: true, annotation, ..Token::new(Kind::End, "", end) });
    Ok(tokens)
}

/// The comments with which `text` starts, with blanks for all but what stands inside those of ACSL. `near`
/// receives the starts of those that were meant to be.
pub(crate) fn annotations_only(text: &str, near: &mut Vec<usize>) -> String {
    let mut kept = String::new();
    loop {
        let rest = &text[kept.len()..];
        let (length, close) = match rest.as_bytes() {
            [b'/', b'/', ..] => (line_length(rest), 0),
            [b'/', b'*', ..] => (comment_length(rest).unwrap_or(0), 2),
            _ => (rest.len() - rest.trim_start_matches(is_blank).len(), 0),
        };
        if length == 0 {
            return kept;
        }
        let end = kept.len() + length;
        near.extend(is_near_acsl(&rest[..length]).then_some(kept.len()));
        if length > 2 && rest.as_bytes()[2] == b'@' && is_acsl(&rest[3..length - close]) {
            kept += "\n  ";
            kept += &rest[3..length - close].replace('@', " ");
        }
        kept += &" ".repeat(end - kept.len());
    }
}

/// As in `// @ requires` and `/** @ ensures`. Doxygen's `@requires` has neither a space nor a semicolon.
fn is_near_acsl(comment: &str) -> bool {
    let inside = comment.get(2..).filter(|it| comment.starts_with('/') && !it.starts_with('@'));
    let marked =
        inside.and_then(|it| it.trim_start_matches(['*', '/', ' ', '\t', '\r', '\n']).strip_prefix('@'));
    marked.filter(|it| it.starts_with(' ') || it.contains(';')).is_some_and(|it| {
        ["requires", "ensures", "assert ", "assume ", "loop "]
            .iter()
            .any(|word| it.trim_start().starts_with(word))
    })
}

/// Doxygen's `//@{` and Splint's `/*@null@*/` start alike.
fn is_acsl(comment: &str) -> bool {
    comment.starts_with(is_blank)
        || comment.contains(';')
        || ["requires", "ensures", "assert ", "loop "].iter().any(|keyword| comment.starts_with(keyword))
}

/// The kind and length of the token with which `text` starts.
pub(crate) fn first_token(text: &str) -> (Kind, usize) {
    let length = match text.as_bytes() {
        [b'"' | b'\'', ..] => return quoted(text, 0),
        [b'L' | b'u' | b'U', b'"' | b'\'', ..] => return quoted(text, 1),
        [b'u', b'8', b'"' | b'\'', ..] => return quoted(text, 2),
        [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..] => return (Kind::Number, number_length(text.as_bytes())),
        [b'%', b':', b'%', b':', ..] => 4,
        [b'.', b'.', b'.', ..] | [b'<', b'<', b'=', ..] | [b'>', b'>', b'=', ..] => 3,
        [b'<' | b'>' | b'=' | b'!' | b'+' | b'-' | b'*' | b'/' | b'%' | b'&' | b'|' | b'^', b'=', ..]
        | [b'-' | b':' | b'%', b'>', ..]
        | [b'<', b':' | b'%', ..]
        | [b'%', b':', ..] => 2,
        [first @ (b'<' | b'>' | b'+' | b'-' | b'&' | b'|' | b'#'), second, ..] if first == second => 2,
        [b'!' | b'#' | b'%' | b'&' | b'('..=b'/' | b':'..=b'?' | b'[' | b']' | b'^' | b'{'..=b'~', ..] => 1,
        _ => {
            return match word_length(text) {
                0 => (Kind::Stray, text.chars().next().map_or(0, char::len_utf8)),
                length => (Kind::Word, length),
            };
        }
    };
    (Kind::Punctuator, length)
}

/// Replaces a digraph, and the `\u` escapes in a name.
fn plain_spelling<'a>(kind: Kind, text: &'a str, arena: &'a Bump) -> &'a str {
    match (kind, text) {
        (Kind::Punctuator, "<:") => "[",
        (Kind::Punctuator, ":>") => "]",
        (Kind::Punctuator, "<%") => "{",
        (Kind::Punctuator, "%>") => "}",
        (Kind::Punctuator, "%:") => "#",
        (Kind::Punctuator, "%:%:") => "##",
        (Kind::Word, _) if text.contains('\\') => unescape(text).map_or(text, |name| arena.alloc_str(&name)),
        _ => text,
    }
}

fn unescape(name: &str) -> Option<String> {
    let mut parts = name.split('\\');
    let mut plain = parts.next()?.to_owned();
    for part in parts {
        let (digits, rest) = part[1..].split_at_checked(if part.starts_with('u') { 4 } else { 8 })?;
        plain.push(char::from_u32(u32::from_str_radix(digits, 16).ok()?).filter(|it| !it.is_ascii())?);
        plain.push_str(rest);
    }
    Some(plain)
}

/// No-break and zero-width spaces come with text copied from a page, and can't be seen.
fn is_blank(letter: char) -> bool {
    letter.is_whitespace() || matches!(letter, '\u{feff}' | '\u{ad}' | '\u{200b}'..='\u{200f}' | '\u{2060}')
}

fn line_length(text: &str) -> usize {
    text.bytes().position(|byte| byte == b'\n' || byte == b'\r').unwrap_or(text.len())
}

fn comment_length(text: &str) -> Option<usize> {
    let closes = |&at: &usize| at > 2 && text.as_bytes()[at - 1] == b'*';
    text.match_indices('/').map(|(at, _)| at).find(closes).map(|at| at + 1)
}

fn word_length(text: &str) -> usize {
    let mut length = 0;
    loop {
        length += match text.as_bytes()[length..] {
            [b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9' | b'_' | b'$', ..] => 1,
            [b'\\', b'u' | b'U', digit, ..] if digit.is_ascii_hexdigit() => 2,
            [0x80..=0xff, ..] => match text[length..].chars().next() {
                Some(letter) if is_letter(letter) => letter.len_utf8(),
                _ => return length,
            },
            _ => return length,
        };
    }
}

/// Ligatures and full-width forms are damage from a PDF or an input method, not a choice of name.
fn is_letter(letter: char) -> bool {
    let is_damage = matches!(letter, '\u{fb00}'..='\u{fb04}' | '\u{ff01}'..='\u{ff5e}' | '\u{2c6}');
    (letter.is_alphanumeric() || matches!(letter, '\u{300}'..='\u{36f}')) && !is_damage
}

fn number_length(bytes: &[u8]) -> usize {
    let mut length = 1;
    loop {
        length += match bytes[length..] {
            [b'e' | b'E' | b'p' | b'P', b'+' | b'-', ..] => 2,
            [b'\'', digit, ..] if digit.is_ascii_hexdigit() => 2,
            [byte, ..] if byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'.' => 1,
            _ => return length,
        };
    }
}

fn quoted(text: &str, prefix: usize) -> (Kind, usize) {
    let bytes = text.as_bytes();
    let quote = bytes[prefix];
    let mut at = prefix + 1;
    loop {
        at += match bytes[at..] {
            [] | [b'\n' | b'\r', ..] => return (Kind::Stray, at),
            [b'\\', b'\\' | b'"' | b'\'', ..] => 2,
            [byte, ..] if byte == quote => {
                return (if quote == b'"' { Kind::String } else { Kind::Character }, at + 1);
            }
            _ => 1,
        };
    }
}

/// A place in the spliced text, and all the bytes that were removed up to there.
struct Splice {
    at: usize,
    removed: usize,
}

/// Joins each line that ends in a backslash with the next.
fn splice_lines<'a>(text: &'a str, arena: &'a Bump) -> (&'a str, Vec<Splice>) {
    let (mut spliced, mut splices, mut copied) = (String::new(), Vec::new(), 0);
    for (at, _) in text.match_indices('\\') {
        let rest = text[at + 1..].trim_start_matches([' ', '\t', '\u{a0}']);
        let Some(rest) = rest.strip_prefix("\r\n").or_else(|| rest.strip_prefix(['\n', '\r'])) else {
            continue;
        };
        spliced.push_str(&text[copied..at]);
        copied = text.len() - rest.len();
        splices.push(Splice { at: spliced.len(), removed: copied - spliced.len() });
    }
    if splices.is_empty() {
        return (text, splices);
    }
    spliced.push_str(&text[copied..]);
    (arena.alloc_str(&spliced), splices)
}
