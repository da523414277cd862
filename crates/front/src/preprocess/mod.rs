//! The preprocessor: from a file to the tokens of its translation unit, each with its place in the source.

mod annotation;
mod condition;
mod directive;
mod expand;
mod include;
mod macros;
mod search_path;

use std::rc::Rc;

use pathfold_ir::{FileId, Span};
use rustc_hash::{FxHashMap, FxHashSet};

use self::macros::Macro;
use self::search_path::SearchPath;
use crate::diagnostic::{Log, Result, fail};
use crate::files::Files;
use crate::lex::{Kind, Token};
use crate::{Config, library, limits, machine};

/// Reads the prelude, the built-in `headers` and then `file`. The last token is a [`Kind::End`].
/// The user's `config` does not apply to a built-in file.
pub(crate) fn preprocess<'a>(
    file: FileId,
    headers: &[&str],
    config: &Config,
    files: &mut Files<'a>,
    log: &mut Log,
) -> Result<Vec<Token<'a>>> {
    let is_built_in = files.sources[file].built_in;
    let own = config.flags.get(file.0 as usize).filter(|_| !is_built_in).cloned().unwrap_or_default();
    let uses_machine = files.uses_machine() && !is_built_in;
    let path = &match is_built_in {
        true => SearchPath::built_in(),
        false => SearchPath::new(&own, config, if uses_machine { &config.machine_dirs } else { &[] }),
    };
    let state = State::default();
    let mut preprocessor =
        Preprocessor { files, log, path, is_own: !is_built_in, is_lenient: config.lenient, state };
    preprocessor.define_dynamic_macros();
    // What is entered last is read first.
    preprocessor.enter(file, None, Span { file, start: 0, end: 0 })?;
    for name in own.includes.iter().rev() {
        preprocessor.include_first(name, Span { file, start: 0, end: 0 })?;
    }
    if !is_built_in && !config.defines.is_empty() {
        let options =
            preprocessor.files.supply("<command line>".to_owned(), directives(&config.defines).into());
        preprocessor.enter(options, None, Span::default())?;
    }
    let mut options =
        if uses_machine { machine::dialect_macros(own.standard.as_deref()) } else { String::new() };
    options
        .extend(own.undefines.iter().map(|name| format!("#undef {name}").replace(['\n', '\r'], " ") + "\n"));
    options += &directives(&own.defines);
    if !options.is_empty() {
        let name = format!("<command line of {}>", preprocessor.files.sources[file].name);
        let options = preprocessor.files.supply(name, options.into());
        preprocessor.enter(options, None, Span::default())?;
    }
    let headers = headers.iter().filter_map(|name| library::header(name));
    for header in
        headers.chain(uses_machine.then_some(&machine::PRELUDE)).chain(library::header(library::PRELUDE))
    {
        let header = preprocessor.files.built_in(header);
        preprocessor.state.once.insert(header);
        preprocessor.enter(header, None, Span::default())?;
    }
    preprocessor.run(if is_built_in { &[] } else { &config.assume })
}

fn directives(defines: &[String]) -> String {
    let directive = |define: &String| {
        let (name, value) = define.split_once('=').unwrap_or((define, "1"));
        format!("#define {name} {value}").replace(['\n', '\r'], " ") + "\n"
    };
    defines.iter().map(directive).collect()
}

struct Preprocessor<'a, 'p> {
    files: &'p mut Files<'a>,
    log: &'p mut Log,
    path: &'p SearchPath,
    /// Whether the unit is the program's, and not a part of the built-in library.
    is_own: bool,
    is_lenient: bool,
    state: State<'a>,
}

#[derive(Default)]
struct State<'a> {
    /// The files that are being read, the innermost last.
    open: Vec<OpenFile<'a>>,
    /// What macros gave and is still to be read, the next item last.
    pending: Vec<Pending<'a>>,
    macros: FxHashMap<&'a str, Rc<Macro<'a>>>,
    pushed_macros: Vec<(&'a str, Option<Rc<Macro<'a>>>)>,
    /// Files that are not read again.
    once: FxHashSet<FileId>,
    pack: u8,
    pushed_packs: Vec<u8>,
    counter: u32,
    /// Tokens read and made so far.
    work: usize,
    /// How many expansions wait for that of an argument.
    depth: usize,
    in_condition: bool,
}

struct OpenFile<'a> {
    file: FileId,
    tokens: Rc<Vec<Token<'a>>>,
    next: usize,
    /// Which location of the search path held the file, for `#include_next`.
    directory: Option<usize>,
    conditionals: Vec<directive::Conditional>,
    /// What `#line` adds to `__LINE__`, and makes of `__FILE__`.
    line_shift: i64,
    presumed_name: Option<&'a str>,
}

enum Pending<'a> {
    Token(Token<'a>),
    /// From here on the macro may expand again.
    EndOf(Rc<Macro<'a>>),
}

impl<'a> Preprocessor<'a, '_> {
    fn run(&mut self, assumptions: &[String]) -> Result<Vec<Token<'a>>> {
        let mut output = Vec::with_capacity(4096);
        loop {
            let token = self.next_expanded()?;
            let invariants = self.annotations(&token, &mut output);
            if token.kind != Kind::End {
                output.push(Token { pack: self.state.pack, ..token });
                output.extend(invariants);
                continue;
            }
            if let Some(conditional) = self.file().conditionals.last() {
                return fail(conditional.span, "this conditional has no #endif");
            }
            if self.state.open.len() == 1 {
                assumptions.iter().for_each(|text| output.extend(self.assumption(text)));
                output.push(token);
                return Ok(output);
            }
            self.state.open.pop();
        }
    }

    /// The next token, after any directives. A file's end is given again and again.
    fn next_raw(&mut self) -> Result<Token<'a>> {
        while let Some(pending) = self.state.pending.pop() {
            match pending {
                Pending::Token(token) => return Ok(token),
                Pending::EndOf(definition) => definition.is_expanding.set(false),
            }
        }
        loop {
            let file = self.file();
            let token = file.tokens[file.next];
            if token.starts_line && token.text == "#" {
                // It only warns, since a directive is no loop, function or statement.
                self.annotations(&token, &mut Vec::new());
                self.directive()?;
            } else {
                file.next += usize::from(token.kind != Kind::End);
                return Ok(token);
            }
        }
    }

    fn uses_machine(&self) -> bool {
        self.files.uses_machine() && self.is_own
    }

    fn file(&mut self) -> &mut OpenFile<'a> {
        self.state.open.last_mut().expect("reading stops when the last file is closed")
    }

    fn spend(&mut self, tokens: usize, span: Span) -> Result<()> {
        self.state.work += tokens;
        if self.state.work > limits::TOKENS {
            let message =
                format!("macros and includes expand to more than the limit of {} tokens", limits::TOKENS);
            return fail(span, message);
        }
        Ok(())
    }
}

/// A long token counts as several against the limit.
fn weight(tokens: &[Token]) -> usize {
    tokens.iter().map(|token| 1 + token.text.len() / 16).sum()
}

/// The tokens as text, with a space where there was any.
fn spell(tokens: &[Token]) -> String {
    let mut text = String::new();
    for token in tokens {
        if token.follows_space && !text.is_empty() {
            text.push(' ');
        }
        text.push_str(token.text);
    }
    text
}
