//! The user's files as one text, with their own headers in place and every line keeping its number.

use pathfold_ir::{SourceFile, Sources};

use super::string_literal;

/// Headers that include each other many times over are copied no more once the text has this size.
const MOST_BYTES: usize = 8 << 20;

pub(super) fn flatten(sources: &Sources, include_dirs: &[String], unit: &SourceFile) -> String {
    let files = sources.values().filter(|file| !file.built_in).collect();
    let mut flattener = Flattener { files, include_dirs, open: Vec::new(), text: String::new() };
    flattener.copy(unit);
    flattener.text
}

struct Flattener<'a> {
    files: Vec<&'a SourceFile>,
    include_dirs: &'a [String],
    open: Vec<&'a str>,
    text: String,
}

impl<'a> Flattener<'a> {
    fn copy(&mut self, file: &'a SourceFile) {
        self.open.push(&file.name);
        let text = file.text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\u{a0}', " ");
        let mut ending = "";
        let (mut in_comment, mut has_included) = (false, false);
        self.resume(file, 1);
        for (next, line) in (2..).zip(text.split_terminator(['\n', '\r'])) {
            let directive =
                line.trim_start().strip_prefix('#').filter(|_| !in_comment).unwrap_or_default().trim();
            in_comment = ends_in_comment(line, in_comment);
            let renumber = if let Some(header) = self.included(file, directive) {
                if !self.open.contains(&header.name.as_str()) && self.text.len() < MOST_BYTES {
                    self.copy(header);
                }
                has_included = true;
                true
            } else if directive.starts_with("include") && directive.contains("klee.h") {
                self.text += "#define klee_assert(condition) __pathfold_assert(!!(condition), #condition)\n";
                true
            } else if is_line_marker(directive) && !in_comment {
                // A finding names the line of the file as it is.
                true
            } else if directive.split_whitespace().take(2).eq(["pragma", "once"]) {
                let number = self.files.iter().position(|it| it.name == file.name).unwrap_or_default();
                self.text += &format!("#ifndef PATHFOLD_ONCE_{number}\n#define PATHFOLD_ONCE_{number}\n");
                ending = "#endif\n";
                true
            } else {
                self.text += line;
                self.text.push('\n');
                // A `#line` in a group that is skipped has no effect.
                let ends_group = ["el", "endif"].iter().any(|it| directive.starts_with(it));
                if has_included && ends_group && !in_comment && !line.ends_with('\\') {
                    self.resume(file, next);
                }
                false
            };
            if renumber {
                self.resume(file, next - usize::from(in_comment));
                self.text += if in_comment { "/*\n" } else { "" };
            }
        }
        self.text += "\n";
        self.text += ending;
        self.open.pop();
    }

    fn resume(&mut self, file: &SourceFile, line: usize) {
        self.text += &format!("#line {line} {}\n", string_literal(file.name.as_bytes()));
    }

    /// The file of the user's that a directive includes.
    fn included(&self, from: &SourceFile, directive: &str) -> Option<&'a SourceFile> {
        let operand = directive.strip_prefix("include")?.trim_start();
        let (name, _) = operand.strip_prefix(['"', '<'])?.split_once(['"', '>'])?;
        let beside = operand.starts_with('"').then(|| from.name.rsplit_once('/').map_or("", |it| it.0));
        let mut directories =
            beside.into_iter().chain(self.include_dirs.iter().map(String::as_str)).chain([""]);
        directories.find_map(|directory| {
            let path = format!("{directory}/{name}");
            self.files.iter().copied().find(|file| components(&file.name) == components(&path))
        })
    }
}

fn is_line_marker(directive: &str) -> bool {
    directive
        .strip_prefix("line ")
        .unwrap_or(directive)
        .trim_start()
        .starts_with(|it: char| it.is_ascii_digit())
}

fn components(path: &str) -> Vec<&str> {
    let mut components = Vec::new();
    for component in path.split(['/', '\\']) {
        match component {
            "" | "." => {}
            ".." if components.last().is_some_and(|&last| last != "..") => _ = components.pop(),
            _ => components.push(component),
        }
    }
    components
}

fn ends_in_comment(line: &str, mut in_comment: bool) -> bool {
    let (mut rest, mut quote) = (line.as_bytes(), None);
    while !rest.is_empty() {
        let mut length = 1;
        match (rest, quote) {
            ([b'*', b'/', ..], _) if in_comment => (in_comment, length) = (false, 2),
            _ if in_comment => {}
            ([b'\\', _, ..], Some(_)) => length = 2,
            ([byte, ..], Some(open)) if *byte == open => quote = None,
            ([byte @ (b'"' | b'\''), ..], None) => quote = Some(*byte),
            ([b'/', b'*', ..], None) => (in_comment, length) = (true, 2),
            ([b'/', b'/', ..], None) => break,
            _ => {}
        }
        rest = &rest[length..];
    }
    in_comment
}
