//! The files of one compilation. Each is read and split into tokens once, however often it is included.

use std::borrow::Cow;
use std::rc::Rc;

use bumpalo::Bump;
use pathfold_ir::{FileId, SourceFile, Sources, Span};
use rustc_hash::FxHashMap;

use crate::diagnostic::{Result, fail};
use crate::lex::{Token, lex};
use crate::library::BuiltIn;
use crate::machine::Machine;
use crate::{File, limits};

pub(crate) struct Files<'a> {
    pub(crate) sources: Sources,
    pub(crate) arena: &'a Bump,
    read: &'a dyn Fn(&str) -> Option<String>,
    machine: Option<&'a Machine>,
    by_name: FxHashMap<String, Option<FileId>>,
    tokens: FxHashMap<FileId, Rc<Vec<Token<'a>>>>,
}

impl<'a> Files<'a> {
    pub(crate) fn new(
        units: &[File],
        read: &'a dyn Fn(&str) -> Option<String>,
        machine: Option<&'a Machine>,
        arena: &'a Bump,
    ) -> Self {
        let sources: Sources =
            units.iter().map(|it| SourceFile::new(&it.name, it.text.clone(), false)).collect();
        let by_name = sources.iter().map(|(id, file)| (normalize(&file.name), Some(id))).collect();
        Self { sources, arena, read, machine, by_name, tokens: FxHashMap::default() }
    }

    /// Whether the machine's headers take the place of the built-in ones. The page is spared the code for that.
    pub(crate) fn uses_machine(&self) -> bool {
        !cfg!(target_family = "wasm") && self.machine.is_some()
    }

    /// Whether it is one of the machine's headers. They count as built in, since they are not the program's.
    pub(crate) fn is_system(&self, file: FileId) -> bool {
        self.uses_machine() && self.sources[file].built_in && !self.sources[file].name.starts_with('<')
    }

    /// The file at `path`, if there is one.
    pub(crate) fn open(&mut self, path: &str) -> Option<FileId> {
        *self.by_name.entry(normalize(path)).or_insert_with_key(|path| {
            let is_system = self.machine.is_some_and(|it| it.owns(path));
            (self.read)(path).map(|text| self.sources.push(SourceFile::new(path, text, is_system)))
        })
    }

    pub(crate) fn built_in(&mut self, file: &BuiltIn) -> FileId {
        self.supply(format!("<{}>", file.name), file.text.into())
    }

    /// Adds a file that is not the user's.
    pub(crate) fn supply(&mut self, name: String, text: Cow<'static, str>) -> FileId {
        let known = self.by_name.get(&name).copied().flatten().filter(|&id| self.sources[id].built_in);
        known.unwrap_or_else(|| {
            let id = self.sources.push(SourceFile::new(&name, text, true));
            self.by_name.insert(name, Some(id));
            id
        })
    }

    pub(crate) fn tokens(&mut self, file: FileId) -> Result<Rc<Vec<Token<'a>>>> {
        if let Some(tokens) = self.tokens.get(&file) {
            return Ok(Rc::clone(tokens));
        }
        let text = match &self.sources[file].text {
            Cow::Borrowed(text) => *text,
            Cow::Owned(text) if text.len() > limits::FILE_SIZE => {
                let message =
                    format!("this file is larger than the limit of {} MiB", limits::FILE_SIZE >> 20);
                return fail(Span { file, start: 0, end: 0 }, message);
            }
            Cow::Owned(text) => self.arena.alloc_str(text),
        };
        let tokens = Rc::new(lex(text, file, self.arena)?);
        self.tokens.insert(file, Rc::clone(&tokens));
        Ok(tokens)
    }
}

/// Resolves `.` and `..`, so that one file has one name.
pub(crate) fn normalize(path: &str) -> String {
    let mut parts: Vec<&str> = Vec::new();
    for (index, part) in path.split('/').enumerate() {
        match part {
            "." => {}
            "" if index > 0 => {}
            ".." if parts.last().is_some_and(|last| !matches!(*last, ".." | "")) => drop(parts.pop()),
            _ => parts.push(part),
        }
    }
    parts.join("/")
}
