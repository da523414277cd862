//! Source files and places in them.

use std::borrow::Cow;
use std::sync::OnceLock;

use crate::{Table, id};

id!(pub FileId);

/// Bytes of a source file. What a macro expands to lies at the macro's use, except for its arguments.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Span {
    pub file: FileId,
    pub start: u32,
    pub end: u32,
}

impl Span {
    pub fn contains(self, inner: Span) -> bool {
        self.file == inner.file && self.start <= inner.start && inner.end <= self.end
    }
}

#[derive(Clone, Debug)]
pub struct SourceFile {
    pub name: String,
    /// The text as it was given, so that spans match what an editor shows.
    pub text: Cow<'static, str>,
    /// Whether Pathfold supplies the file, as it does the standard headers.
    pub built_in: bool,
    line_starts: OnceLock<Vec<u32>>,
}

impl SourceFile {
    pub fn new(name: impl Into<String>, text: impl Into<Cow<'static, str>>, built_in: bool) -> Self {
        Self { name: name.into(), text: text.into(), built_in, line_starts: OnceLock::new() }
    }

    /// The line and column of a byte, from 1. Columns count characters, and a byte order mark is none.
    pub fn position(&self, offset: u32) -> (u32, u32) {
        let starts = self.line_starts.get_or_init(|| line_starts(&self.text));
        let line = starts.partition_point(|&start| start <= offset);
        let before = self.text.get(starts[line - 1] as usize..offset as usize).unwrap_or_default();
        (line as u32, before.trim_start_matches('\u{feff}').chars().count() as u32 + 1)
    }
}

/// Lines end with LF, CRLF or a lone CR.
fn line_starts(text: &str) -> Vec<u32> {
    let bytes = text.as_bytes();
    let ends_line =
        |&at: &usize| bytes[at] == b'\n' || (bytes[at] == b'\r' && bytes.get(at + 1) != Some(&b'\n'));
    std::iter::once(0).chain((0..bytes.len()).filter(ends_line).map(|at| at as u32 + 1)).collect()
}

pub type Sources = Table<FileId, SourceFile>;

impl Sources {
    pub fn text(&self, span: Span) -> &str {
        self[span.file].text.get(span.start as usize..span.end as usize).unwrap_or_default()
    }

    /// The span's text on one line, shortened to fit in a message or a label.
    pub fn excerpt(&self, span: Span) -> String {
        const LONGEST: usize = 60;
        let words = self.text(span).split_whitespace();
        let mut characters = words.flat_map(|word| std::iter::once(' ').chain(word.chars())).skip(1);
        let mut excerpt: String = characters.by_ref().take(LONGEST).collect();
        excerpt.extend(characters.next().map(|_| '…'));
        excerpt
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn positions_count_characters_after_any_line_end() {
        let file = SourceFile::new("a.c", "\u{feff}a\r\né b\rc\nd", false);
        let at = |letter| file.position(file.text.find(letter).unwrap() as u32);
        assert_eq!([at('a'), at('b'), at('c'), at('d')], [(1, 1), (2, 3), (3, 1), (4, 1)]);
    }
}
