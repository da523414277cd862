//! From C text to typed control-flow graphs. Internal to Pathfold: this API may change in any release.
//!
//! Each file is preprocessed into tokens, parsed by lang-c and checked into a typed tree, which links the
//! files as it grows. The tree is then lowered to the IR.

mod check;
mod constant;
mod contract;
mod damage;
mod diagnostic;
mod files;
mod float;
mod lex;
mod library;
mod limits;
mod literal;
mod lower;
mod machine;
mod parse;
mod preprocess;
mod scopes;
mod tree;
mod types;

use bumpalo::Bump;
pub use diagnostic::{Diagnostic, Fix, Severity};
use pathfold_ir::{FileId, Id, Program, Sources};

use crate::check::Linker;
use crate::diagnostic::Shortfall;
use crate::files::Files;
use crate::library::Forgotten;
use crate::machine::Machine;

/// Compiles and links `files`. `read` gives the text of a path that an `#include` tries.
///
/// The files keep their order in the result's sources: the first is `FileId(0)`.
pub fn compile(files: &[File], config: &Config, read: &dyn Fn(&str) -> Option<String>) -> Compiled {
    const NOTHING: Shortfall = (0, 0);
    const ANY: Shortfall = (usize::MAX, 0);
    let with = |machine, tolerated| Task { files, config, read, machine, tolerated }.compile();
    if cfg!(target_family = "wasm") || config.machine_dirs.is_empty() {
        return with(None, ANY).expect("any shortfall is tolerated").0;
    }
    // The two sets of headers don't mix. The built-in one is taken unless the machine's leaves out less.
    if let Some((whole, _)) = with(None, NOTHING) {
        return whole;
    }
    let machine = Machine::new(files, config);
    let (compiled, shortfall) = with(Some(&machine), ANY).expect("any shortfall is tolerated");
    (shortfall > NOTHING).then(|| with(None, shortfall)).flatten().map_or(compiled, |it| it.0)
}

/// A translation unit.
#[derive(Clone, Debug)]
pub struct File {
    pub name: String,
    pub text: String,
}

#[derive(Clone, Debug, Default)]
pub struct Config {
    /// As for `-I`.
    pub include_dirs: Vec<String>,
    /// As for `-D`: `NAME` or `NAME=VALUE`.
    pub defines: Vec<String>,
    /// As for `--assume`.
    pub assume: Vec<String>,
    /// These two say which functions' parameters an assumption may be about.
    pub entry: Option<String>,
    pub all_entries: bool,
    /// A function that can't be lowered loses its body with a warning, instead of failing the program.
    /// So a faulty declaration and a missing header are left out.
    pub lenient: bool,
    /// Operands are only evaluated from left to right, which spares finding out where their order matters.
    pub has_one_order: bool,
    /// Further options for each file, in order.
    pub flags: Vec<Flags>,
    /// Where the machine has its own headers, for a lenient compilation that the built-in ones don't suffice for.
    pub machine_dirs: Vec<String>,
}

/// The options of one translation unit.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Flags {
    /// As for `-I`.
    pub include_dirs: Vec<String>,
    /// As for `-D`.
    pub defines: Vec<String>,
    /// As for `-U`, before any of the `defines`.
    pub undefines: Vec<String>,
    /// As for `-iquote`.
    pub quote_dirs: Vec<String>,
    /// As for `-isystem`.
    pub system_dirs: Vec<String>,
    /// As for `-idirafter`.
    pub after_dirs: Vec<String>,
    /// As for `-include`.
    pub includes: Vec<String>,
    /// As for `-std`. It only tells the machine's headers what to declare.
    pub standard: Option<String>,
}

#[derive(Debug)]
pub struct Compiled {
    /// After an error, only the sources to which the diagnostics point.
    pub program: Result<Program, Sources>,
    pub diagnostics: Vec<Diagnostic>,
    /// Whether a lenient compilation has left out a function's body or a declaration.
    pub is_partial: bool,
}

/// A compilation with one set of headers.
struct Task<'t> {
    files: &'t [File],
    config: &'t Config,
    read: &'t dyn Fn(&str) -> Option<String>,
    machine: Option<&'t Machine>,
    /// It gives up at the first unit that takes it past this.
    tolerated: Shortfall,
}

impl Task<'_> {
    fn compile(&self) -> Option<(Compiled, Shortfall)> {
        const MOST_FORGOTTEN: usize = 8;
        // A fragment often comes without its includes. Each attempt adds those that the last one missed.
        let mut forgotten: Vec<Forgotten> = Vec::new();
        loop {
            let (mut compiled, shortfall) = self.attempt(&forgotten)?;
            let known = forgotten.len();
            if let Err(sources) = &compiled.program {
                for next in compiled.diagnostics.iter().filter_map(|error| Forgotten::behind(error, sources))
                {
                    if next.file().index() < self.files.len()
                        && !forgotten.iter().any(|it| it.file() == next.file() && it.header == next.header)
                    {
                        forgotten.push(next);
                    }
                }
            }
            if forgotten.len() == known || known >= MOST_FORGOTTEN {
                compiled.diagnostics.splice(..0, forgotten.into_iter().take(known).map(|it| it.warning));
                return Some((compiled, shortfall));
            }
        }
    }

    fn attempt(&self, forgotten: &[Forgotten]) -> Option<(Compiled, Shortfall)> {
        let arena = Bump::new();
        let mut linker = Linker::new(Files::new(self.files, self.read, self.machine, &arena), self.config);
        for file in (0..self.files.len()).map(FileId::new) {
            let (errors, listed) = (linker.log.errors, linker.log.diagnostics.len());
            let headers: Vec<_> =
                forgotten.iter().filter(|it| it.file() == file).map(|it| it.header).collect();
            linker.add_unit(file, &headers);
            if linker.log.shortfall() > self.tolerated {
                return None;
            }
            if linker.log.errors > errors {
                damage::explain(listed, &mut linker.files, &mut linker.log);
            }
        }
        let shortfall = linker.log.shortfall();
        if linker.log.errors == 0 {
            linker.report_unused_clauses();
            linker.add_runtime();
        }
        if linker.files.uses_machine() {
            machine::disown_unknown(&mut linker.tree, &linker.files);
        }
        let Linker { files: Files { sources, .. }, log, tree, .. } = linker;
        let has_one_order = self.config.has_one_order;
        let program =
            if log.errors == 0 { Ok(lower::lower(&tree, sources, has_one_order)) } else { Err(sources) };
        debug_assert_eq!(program.as_ref().map_or(Ok(()), pathfold_ir::verify), Ok(()));
        Some((Compiled { program, diagnostics: log.diagnostics, is_partial: log.has_left_out }, shortfall))
    }
}

fn plural(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
