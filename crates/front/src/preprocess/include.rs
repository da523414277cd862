//! Finds and enters the file that an `#include` names.

use pathfold_ir::{FileId, Span};

use super::{OpenFile, Preprocessor, spell};
use crate::diagnostic::{Problem, Result, fail};
use crate::lex::{Kind, Token};
use crate::{library, limits};

impl<'a> Preprocessor<'a, '_> {
    pub(super) fn include(&mut self, rest: &[Token<'a>], is_next: bool, span: Span) -> Result<()> {
        let (name, is_quoted) = self.header_name(rest, span)?;
        let Some((file, directory)) = self.find(&name, is_quoted, is_next) else {
            let advice =
                if is_quoted { "add that file, or its directory with -I" } else { "it is not built in" };
            let problem = Problem::new(span, format!("can't find the header '{name}': {advice}"));
            if !self.is_lenient {
                return Err(problem);
            }
            self.log.warning(problem);
            return Ok(());
        };
        if self.state.once.contains(&file) {
            return Ok(());
        }
        // Built-in headers have no guards. `assert.h` follows NDEBUG anew each time.
        if self.files.sources[file].built_in && name != "assert.h" {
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

    /// Looks beside the including file, in the `-I` directories and among the built-in headers, in that order.
    pub(super) fn find(
        &mut self,
        name: &str,
        is_quoted: bool,
        is_next: bool,
    ) -> Option<(FileId, Option<usize>)> {
        let (from, found_in) = (self.file().file, self.file().directory);
        if !self.files.sources[from].built_in {
            if name.starts_with('/') {
                return Some((self.files.open(name)?, None));
            }
            if is_quoted && !is_next {
                let including = &self.files.sources[from].name;
                let beside =
                    format!("{}{name}", &including[..including.rfind(['/', '\\']).map_or(0, |at| at + 1)]);
                if let Some(file) = self.files.open(&beside) {
                    return Some((file, found_in));
                }
            }
            let first = found_in.filter(|_| is_next).map_or(0, |index| index + 1);
            for (index, directory) in self.include_dirs.iter().enumerate().skip(first) {
                if let Some(file) = self.files.open(&format!("{directory}/{name}")) {
                    return Some((file, Some(index)));
                }
            }
        }
        Some((self.files.built_in(library::header(name)?), None))
    }
}
