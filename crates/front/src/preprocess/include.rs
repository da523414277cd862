//! Finds and enters the file that an `#include` names.

use pathfold_ir::{FileId, Span};

use super::search_path::Location;
use super::{OpenFile, Preprocessor, spell};
use crate::diagnostic::{Problem, Result, fail};
use crate::lex::{Kind, Token};
use crate::{library, limits, machine};

impl<'a> Preprocessor<'a, '_> {
    pub(super) fn include(&mut self, rest: &[Token<'a>], is_next: bool, span: Span) -> Result<()> {
        let (name, is_quoted) = self.header_name(rest, span)?;
        let found = self.find(&name, is_quoted, is_next);
        self.include_found(found, &name, is_quoted, span)
    }

    /// For `-include`. A name that is no file's path is looked for like one in quotes.
    pub(super) fn include_first(&mut self, name: &str, span: Span) -> Result<()> {
        let found = self.files.open(name).map(Found::at_path).or_else(|| self.search(name, 0));
        self.include_found(found, name, true, span)
    }

    fn include_found(&mut self, found: Option<Found>, name: &str, is_quoted: bool, span: Span) -> Result<()> {
        let Some(Found { file, directory, is_read_once }) = found else {
            let advice = match is_quoted || self.uses_machine() {
                true => "add that file, or its directory with -I",
                false => "it is not built in",
            };
            let problem = Problem::new(span, format!("can't find the header '{name}': {advice}"));
            if !self.is_lenient {
                return Err(problem);
            }
            self.log.gaps += 1;
            self.log.warning(problem);
            return Ok(());
        };
        if self.state.once.contains(&file) {
            return Ok(());
        }
        if is_read_once {
            self.state.once.insert(file);
        }
        self.enter(file, directory, span)
    }

    pub(super) fn enter(&mut self, file: FileId, directory: Option<usize>, span: Span) -> Result<()> {
        if self.state.open.len() > limits::INCLUDE_DEPTH {
            let limit = limits::INCLUDE_DEPTH;
            return fail(
                span,
                format!("includes nest deeper than the limit of {limit}: does a file include itself?"),
            );
        }
        let tokens = self.files.tokens(file)?;
        self.spend(tokens.len().max(self.files.sources[file].text.len() / 16), span)?;
        let (conditionals, presumed_name) = (Vec::new(), None);
        self.state.open.push(OpenFile {
            file,
            tokens,
            next: 0,
            directory,
            conditionals,
            line_shift: 0,
            presumed_name,
        });
        Ok(())
    }

    /// The name, and whether it stands in quotes.
    pub(super) fn header_name(&mut self, rest: &[Token<'a>], span: Span) -> Result<(String, bool)> {
        let is_computed = rest.first().is_some_and(|token| token.kind == Kind::Word);
        let tokens = if is_computed { self.expand_all(rest, span)? } else { rest.to_vec() };
        match (tokens.first(), tokens.iter().position(|token| token.text == ">")) {
            (Some(first), _) if first.kind == Kind::String => {
                Ok((first.text.trim_matches('"').to_owned(), true))
            }
            (Some(first), Some(end)) if first.text == "<" => Ok((spell(&tokens[1..end]), false)),
            _ => fail(span, "expected a header's name, as <name.h> or \"name.h\""),
        }
    }

    /// Looks beside the including file, and then along the search path.
    pub(super) fn find(&mut self, name: &str, is_quoted: bool, is_next: bool) -> Option<Found> {
        let (from, directory) = (self.file().file, self.file().directory);
        if self.files.sources[from].built_in && !self.uses_machine() {
            return self.built_in(name, None);
        }
        if name.starts_with('/') {
            return self.files.open(name).map(Found::at_path);
        }
        let including = &self.files.sources[from].name;
        if is_quoted && !is_next {
            let beside =
                format!("{}{name}", &including[..including.rfind(['/', '\\']).map_or(0, |at| at + 1)]);
            if let Some(file) = self.files.open(&beside) {
                return Some(Found { directory, ..Found::at_path(file) });
            }
        }
        let first = if is_quoted { 0 } else { self.path.quoted };
        self.search(name, directory.filter(|_| is_next).map_or(first, |index| index + 1))
    }

    fn search(&mut self, name: &str, first: usize) -> Option<Found> {
        self.path.locations.iter().enumerate().skip(first).find_map(|(index, location)| match location {
            Location::BuiltIn => self.built_in(name, Some(index)),
            Location::Directory(directory) => {
                let file = self.files.open(&format!("{directory}/{name}"))?;
                Some(Found { directory: Some(index), ..Found::at_path(file) })
            }
        })
    }

    fn built_in(&mut self, name: &str, directory: Option<usize>) -> Option<Found> {
        // Built-in headers have no guards. `assert.h` follows NDEBUG anew each time.
        let (header, is_read_again) = match self.uses_machine() {
            true => machine::compiler_header(name)?,
            false => (library::header(name)?, name == "assert.h"),
        };
        Some(Found { file: self.files.built_in(header), directory, is_read_once: !is_read_again })
    }
}

pub(super) struct Found {
    file: FileId,
    directory: Option<usize>,
    is_read_once: bool,
}

impl Found {
    fn at_path(file: FileId) -> Self {
        Self { file, directory: None, is_read_once: false }
    }
}
