//! Names the cause when text is not C: damage from slides, PDFs and chats, another language, binary data.

use pathfold_ir::{FileId, Span};

use crate::diagnostic::{Log, NO_FILE, Problem, Severity};
use crate::files::Files;
use crate::lex::{Kind, Token};

/// Replaces the diagnostics from `first` on with their cause, if the text shows one.
pub(crate) fn explain(first: usize, files: &mut Files, log: &mut Log) {
    let mut errors = log.diagnostics[first..].iter().filter(|it| it.severity == Severity::Error);
    let Some(error) = errors.find(|it| it.span.file != NO_FILE) else {
        return;
    };
    let (file, at) = (error.span.file, error.span.start);
    let tokens = files.tokens(file).unwrap_or_default();
    let source = &files.sources[file];
    // A sign of C++ elsewhere may be in a skipped group, or be C after all.
    let line = source.position(at).0;
    let start = tokens.partition_point(|token| source.position(token.span.start).0 < line);
    let end = tokens.partition_point(|token| source.position(token.span.start).0 <= line);
    let nearby = &tokens[start..tokens.len().min(end + 1)];
    let text = &source.text;
    if let Some(cause) = binary(file, text).or_else(|| pasted(file, text, &tokens)).or_else(|| cpp(nearby)) {
        log.replace_from(first, cause);
    }
}

pub(crate) fn stray(token: &Token) -> Problem {
    let message = match token.text.trim_start_matches(['L', 'U', 'u', '8']).chars().next().unwrap_or_default()
    {
        '"' => "this string is not closed on its line".to_owned(),
        '\'' => "this character constant is not closed on its line".to_owned(),
        letter if letter.is_ascii_graphic() => format!("'{letter}' has no meaning in C"),
        letter => format!("the character U+{:04X} has no meaning in C", u32::from(letter)),
    };
    Problem::new(token.span, message)
}

/// The statement at `tokens[at]` stands outside any function.
pub(crate) fn bare_statement(tokens: &[Token], at: usize) -> Problem {
    let statement = tokens[at].span;
    let problem = Problem::new(statement, "a statement can only stand inside a function");
    let own: Vec<_> = tokens.iter().filter(|token| token.span.file == statement.file).collect();
    let is_main = |pair: &[&Token]| pair[0].text == "main" && pair[1].text == "(";
    let Some(end) = own.last().filter(|_| !own.windows(2).any(is_main)) else { return problem };
    // The declarations before it move in too, back to the last function definition.
    let (mut first, mut depth, mut in_body) = (0, 0, false);
    for (index, token) in own.iter().enumerate().take_while(|(_, token)| token.site.0 < statement.start) {
        in_body |= depth == 0 && token.text == "{" && index > 0 && own[index - 1].text == ")";
        depth += i32::from(token.text == "{") - i32::from(token.text == "}");
        if in_body && depth == 0 {
            (first, in_body) = (index + 1, false);
        }
    }
    let start = own.get(first).map_or(statement.start, |token| token.site.0);
    let edits = [(Span { start, end: start, ..statement }, "int main(void) {\n"), (end.after(), "\n}")];
    problem.fix("Wrap the statements in main", edits.map(|(span, text)| (span, text.to_owned())).into())
}

fn binary(file: FileId, text: &str) -> Option<Problem> {
    let at = text.find(|letter: char| letter < '\x07')? as u32;
    let is_wide = text.matches('\0').count() * 3 > text.len();
    let cause = if is_wide { "is binary data or UTF-16" } else { "holds binary data" };
    Some(Problem::new(Span { file, start: at, end: at + 1 }, format!("this file {cause}, not C source text")))
}

/// Mends all that pasting did at once, and names the first cause.
fn pasted(file: FileId, text: &str, tokens: &[Token]) -> Option<Problem> {
    let mut offset = 0;
    let place = |line: &str| {
        offset += line.len() as u32;
        Span { file, start: offset - line.len() as u32, end: offset }
    };
    let lines: Vec<_> =
        text.split_inclusive(['\n', '\r']).zip(text.split_inclusive(['\n', '\r']).map(place)).collect();
    // A comment may hold fences too.
    let has_fence = tokens.iter().any(|token| token.text == "`");
    let causes = [
        (
            "Markdown fences (```) are not C",
            "Remove the Markdown",
            fences(if has_fence { &lines } else { &[] }),
        ),
        ("this is how HTML writes a character, not C", "Decode the HTML", entities(tokens)),
        (
            "the lines start with their numbers, which are not C",
            "Remove the line numbers",
            line_numbers(&lines),
        ),
    ];
    let mut found: Vec<_> = causes.map(|(message, title, edits)| (message.to_owned(), title, edits)).into();
    found.extend(typography(tokens).map(|(message, edits)| (message, "Use plain characters", edits)));
    found.retain(|cause| !cause.2.is_empty());
    let (message, title, first) = found.first()?;
    let mut edits: Vec<_> = found.iter().flat_map(|cause| cause.2.clone()).collect();
    edits.sort_by_key(|(span, _)| (span.start, std::cmp::Reverse(span.end)));
    edits.dedup_by(|later, earlier| later.0.start < earlier.0.end);
    let shown =
        first.iter().map(|edit| edit.0).min_by_key(|span| !text[span.start as usize..].starts_with('`'))?;
    let problem = Problem::new(shown, message.clone());
    Some(problem.fix(if found.len() > 1 { "Mend the pasted text" } else { title }, edits))
}

type Edits = Vec<(Span, String)>;

/// Removes the fences, and the prose outside them.
fn fences(lines: &[(&str, Span)]) -> Edits {
    let is_fence = |line: &str| line.trim_start_matches(['\u{feff}', ' ', '\t']).starts_with("```");
    let count = lines.iter().filter(|(line, _)| is_fence(line)).count();
    let mut is_inside = false;
    let is_removed = |(line, _): &&(&str, Span)| {
        is_inside ^= is_fence(line);
        is_fence(line) || (!is_inside && count > 0 && count % 2 == 0)
    };
    lines.iter().filter(is_removed).map(|&(_, span)| (span, String::new())).collect()
}

fn entities(tokens: &[Token]) -> Edits {
    let entity = |window: &[Token]| {
        let plain = match [window[0].text, window[1].text, window[2].text] {
            _ if window[1].follows_space || window[2].follows_space => return None,
            ["&", "lt", ";"] => "<",
            ["&", "gt", ";"] => ">",
            ["&", "amp", ";"] => "&",
            ["&", "quot", ";"] => "\"",
            _ => return None,
        };
        Some((window[0].to(&window[2]), plain.to_owned()))
    };
    let edits: Edits = tokens.windows(3).filter_map(entity).collect();
    // A single one may be an address, as in `p = &amp;`.
    if edits.len() > 1 { edits } else { Vec::new() }
}

fn line_numbers(lines: &[(&str, Span)]) -> Edits {
    let numbered = |&(line, span): &(&str, Span)| {
        let digits = line.trim_start_matches(['\u{feff}', '\u{a0}', ' ', '\t']);
        let rest = digits.trim_start_matches(|letter: char| letter.is_ascii_digit());
        let number: u64 = digits[..digits.len() - rest.len()].parse().ok()?;
        let rest =
            rest.strip_prefix(" |").or_else(|| rest.strip_prefix([':', '.', '|', ')'])).unwrap_or(rest);
        let rest = rest.strip_prefix([' ', '\t']).unwrap_or(rest);
        Some((number, Span { end: span.end - rest.len() as u32, ..span }))
    };
    let numbers: Vec<_> = lines.iter().filter_map(numbered).collect();
    let is_written = |(line, _): &&(&str, Span)| !line.trim().is_empty() && !line.starts_with("```");
    let written = lines.iter().filter(is_written).count();
    let is_listing = numbers.len() * 4 >= written * 3
        && numbers.is_sorted_by(|above, below| above.0 < below.0)
        && lines.iter().find(is_written).and_then(numbered).is_some();
    numbers.into_iter().filter(|_| is_listing).map(|(_, span)| (span, String::new())).collect()
}

/// Looks only outside strings and comments, where such characters do no harm.
fn typography(tokens: &[Token]) -> Option<(String, Edits)> {
    let (mut message, mut edits, mut open_quote) = (None, Vec::new(), None);
    for token in tokens.iter().filter(|token| token.starts_line || token.kind == Kind::Stray) {
        open_quote = open_quote.filter(|_| !token.starts_line);
        for (at, letter) in token.text.char_indices().filter(|_| token.kind == Kind::Stray) {
            let Some((plain, name)) = plain_form(letter) else { continue };
            let is_quote = matches!(&*plain, "\"" | "'");
            if open_quote.as_ref().is_some_and(|open| *open != plain) {
                continue;
            }
            if is_quote {
                open_quote = open_quote.xor(Some(plain.clone()));
            }
            message.get_or_insert_with(|| {
                format!("{letter} is {name}, as slides and documents have: C needs {plain}")
            });
            let start = token.span.start + at as u32;
            edits.push((Span { start, end: start + letter.len_utf8() as u32, ..token.span }, plain));
        }
    }
    Some((message?, edits))
}

fn plain_form(letter: char) -> Option<(String, &'static str)> {
    let symbol = "a typographic symbol";
    let (plain, name) = match letter {
        '“' | '”' | '„' | '″' | '«' | '»' => ("\"", "a curly quote"),
        '‘' | '’' | '‚' | '′' | '´' => ("'", "a curly quote"),
        '−' | '–' | '‐' | '‑' | '‒' => ("-", "a typographic minus or dash"),
        '—' => ("--", "a typographic minus or dash"),
        '∗' | '×' => ("*", symbol),
        '÷' | '∕' => ("/", symbol),
        '≤' => ("<=", symbol),
        '≥' => (">=", symbol),
        '≠' => ("!=", symbol),
        '→' => ("->", symbol),
        '…' => ("...", symbol),
        'ˆ' => ("^", symbol),
        '˜' | '∼' => ("~", symbol),
        '\u{fb00}'..='\u{fb04}' => (["ff", "fi", "fl", "ffi", "ffl"][letter as usize - 0xfb00], "a ligature"),
        '\u{ff01}'..='\u{ff5e}' => {
            return Some((char::from((letter as u32 - 0xfee0) as u8).to_string(), "a full-width character"));
        }
        _ => return None,
    };
    Some((plain.to_owned(), name))
}

fn cpp(tokens: &[Token]) -> Option<Problem> {
    let sign = |window: &[Token]| {
        let is_word = |index: usize| window[index].kind == Kind::Word;
        let (length, what) = match [window[0].text, window[1].text, window[2].text] {
            ["include", "<", header] if is_word(2) && is_cpp_header(header) => (3, "a header"),
            ["using", "namespace", _]
            | ["template", "<", _]
            | ["cout" | "cerr", "<<", _]
            | ["cin", ">>", _] => (2, "a construct"),
            ["class" | "namespace", _, "{" | ":"] if is_word(1) => (2, "a construct"),
            ["public" | "private", ":", _] => (2, "a construct"),
            [scope, ":", ":"]
                if is_word(0) && !window[2].follows_space && !matches!(scope, "gnu" | "clang") =>
            {
                (3, "a construct")
            }
            ["=", "new", _] | [_, "delete", _] if is_word(2) => return Some((window[1].span, "a construct")),
            ["int" | "char" | "double" | "float", "&", _] => (2, "a reference"),
            _ => return None,
        };
        Some((window[0].to(&window[length - 1]), what))
    };
    let (span, what) = tokens.windows(3).find_map(sign)?;
    Some(Problem::new(span, format!("this is {what} of C++, and Pathfold reads only C")))
}

fn is_cpp_header(name: &str) -> bool {
    const NAMES: &str = "algorithm array cassert cmath cstdint cstdio cstdlib cstring fstream iomanip iostream \
                         map memory queue set sstream stack unordered_map vector";
    NAMES.split(' ').any(|header| header == name)
}
