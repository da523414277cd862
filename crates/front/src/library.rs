//! The built-in headers, and the library functions that are written in C.

use pathfold_ir::{FileId, Sources, Span};
use rustc_hash::FxHashSet;

use crate::diagnostic::{Diagnostic, Problem, Severity};
use crate::lex::{Kind, Token};
use crate::parse::is_keyword;

pub(crate) struct BuiltIn {
    pub(crate) name: &'static str,
    pub(crate) text: &'static str,
}

pub(crate) struct RuntimeFile {
    pub(crate) name: &'static str,
    pub(crate) text: fn() -> String,
    /// The functions that it exports.
    defines: &'static str,
}

include!(concat!(env!("OUT_DIR"), "/files.rs"));

/// Read before every translation unit.
pub(crate) const PRELUDE: &str = "pathfold/prelude.h";
/// Declares every function that may be called without a header.
pub(crate) const EVERYTHING: &str = "pathfold/everything.h";

pub(crate) fn header(name: &str) -> Option<&'static BuiltIn> {
    HEADERS.iter().find(|header| header.name == name)
}

/// A quick test that holds for every function that a header declares.
pub(crate) fn mentions(function: &str) -> bool {
    let declarator = format!("{function}(");
    let declares =
        |text: &str| text.match_indices(&declarator).any(|(at, _)| text[..at].ends_with([' ', '*']));
    HEADERS.iter().any(|header| declares(header.text))
}

/// The file of the runtime that defines this function.
pub(crate) fn implementation(function: &str) -> Option<&'static RuntimeFile> {
    RUNTIME.iter().find(|file| file.defines.split(' ').any(|it| it == function))
}

/// Offers the standard header that declares `name`, if one does.
pub(crate) fn suggest_header(problem: Problem, name: &str, span: Span) -> Problem {
    let Some(header) = home_of(name) else { return problem };
    let edit = (Span { start: 0, end: 0, ..span }, format!("#include <{header}>\n"));
    problem.note(span, format!("<{header}> declares it")).fix(include_title(header), vec![edit])
}

/// A common header that a file needs and does not include.
pub(crate) struct Forgotten {
    pub(crate) header: &'static str,
    pub(crate) warning: Diagnostic,
}

impl Forgotten {
    /// Recognises an error about a standard type or constant, for which [`suggest_header`] made an offer.
    pub(crate) fn behind(error: &Diagnostic, sources: &Sources) -> Option<Self> {
        const COMMON: &str = "errno.h float.h limits.h math.h pthread.h semaphore.h stdarg.h stdatomic.h stddef.h \
            stdint.h stdio.h stdlib.h sys/types.h threads.h time.h";
        let fix = error.fix.as_ref().filter(|_| error.severity == Severity::Error)?;
        let header = COMMON.split(' ').find(|header| fix.title == include_title(header))?;
        let name = sources.excerpt(error.span);
        let message = format!("'{name}' needs <{header}>, which is taken as included");
        let warning = Diagnostic { severity: Severity::Warning, message, notes: Vec::new(), ..error.clone() };
        // An undeclared `time` or `round` is more likely a variable than the library's function.
        (!mentions(&name)).then_some(Self { header, warning })
    }

    pub(crate) fn file(&self) -> FileId {
        self.warning.span.file
    }
}

fn include_title(header: &str) -> String {
    format!("Include <{header}>")
}

pub(crate) fn home_of(name: &str) -> Option<&'static str> {
    match name {
        "NULL" | "size_t" | "ptrdiff_t" | "wchar_t" => return Some("stddef.h"),
        "ssize_t" | "off_t" | "pid_t" => return Some("sys/types.h"),
        "time_t" | "clock_t" => return Some("time.h"),
        "FILE" => return Some("stdio.h"),
        _ if name.ends_with("_t") && header("pathfold/integers.h")?.text.contains(&format!(" {name};")) => {
            return Some("stdint.h");
        }
        _ => {}
    }
    let declares = |line: &str| {
        let mut words = line.split(|letter: char| !letter.is_alphanumeric() && letter != '_');
        if line.starts_with("#define") {
            return words.nth(2) == Some(name);
        }
        let declarator = line.rsplit('}').next().unwrap_or(line);
        let head = declarator.split(['(', ';']).next().filter(|_| line.starts_with(char::is_alphabetic));
        head.and_then(|head| head.rsplit([' ', '*']).next()) == Some(name)
    };
    let public = HEADERS.iter().filter(|header| !header.name.starts_with("pathfold/"));
    public
        .filter(|header| header.text.lines().any(declares))
        .map(|it| it.name)
        .min_by_key(|it| it.contains('/'))
}

/// Drops the declarations of built-in headers that nothing else in `tokens` or `wanted` leads to, so that
/// the parser never sees them.
///
/// For this a header names no parameters, has no enumerations and defines a structure before its uses.
pub(crate) fn prune<'a>(tokens: &[Token<'a>], sources: &Sources, wanted: Option<&'a str>) -> Vec<Token<'a>> {
    let is_header: Vec<_> = sources.values().map(|it| it.built_in && it.name.ends_with(".h>")).collect();
    let in_header = |token: &Token| is_header[token.span.file.0 as usize] && token.kind != Kind::End;
    let words = |token: &Token<'a>| (token.kind == Kind::Word).then_some(token.text);
    let mut mentioned: FxHashSet<_> = tokens.iter().filter(|it| !in_header(it)).filter_map(words).collect();
    mentioned.extend(wanted);

    let mut depth = 0;
    let mut pieces: Vec<_> = tokens
        .chunk_by(|token, next| {
            depth +=
                i32::from(in_header(token)) * (i32::from(token.text == "{") - i32::from(token.text == "}"));
            in_header(token) == in_header(next) && !(in_header(token) && token.text == ";" && depth == 0)
        })
        .collect();
    for piece in pieces.iter_mut().rev().filter(|piece| in_header(&piece[0])) {
        if declared_names(piece).any(|name| mentioned.contains(name)) {
            mentioned.extend(piece.iter().filter_map(words));
        } else {
            *piece = &[];
        }
    }
    pieces.concat()
}

/// The tag that a header's declaration defines, and the name in its declarator.
fn declared_names<'a>(declaration: &[Token<'a>]) -> impl Iterator<Item = &'a str> {
    let body = declaration.iter().position(|token| token.text == "{");
    let tag = body.and_then(|body| declaration[..body].last());
    let rest = &declaration[declaration.iter().rposition(|token| token.text == "}").unwrap_or(0)..];
    let ends_name =
        |pair: &&[Token]| matches!(pair[1].text, "(" | ")" | "[" | ";") && pair[0].kind == Kind::Word;
    let name = rest.windows(2).filter(ends_name).map(|pair| pair[0].text).find(|word| !is_keyword(word));
    tag.map(|tag| tag.text).filter(|word| !is_keyword(word)).into_iter().chain(name)
}
