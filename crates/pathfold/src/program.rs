//! Compiling a request, and running the result concretely.

use std::cell::RefCell;
use std::sync::Arc;

use pathfold_exec::{Code, Console, place};
use pathfold_explore::Ran;
use pathfold_front as front;
use pathfold_ir::Sources;
use pathfold_libc::Libc;
use pathfold_wire::{
    Cut, CutReason, Diagnostic, File, Finding, Fix, Options, Place, Remark, Request, Severity, Witness,
};

use crate::Rejection;

/// A compiled and linked C program. Cloning it is cheap.
#[derive(Clone, Debug)]
pub struct Program {
    ir: Arc<pathfold_ir::Program>,
    warnings: Arc<[Diagnostic]>,
    config: Arc<front::Config>,
    /// How many of the sources, from the first, are translation units.
    units: usize,
    /// Whether code that could not be compiled was left out.
    pub(crate) is_partial: bool,
}

impl Program {
    /// Compiles a request, whose `#include`s find its own files and the built-in headers.
    ///
    /// # Errors
    ///
    /// If the program is not valid C.
    pub fn compile(request: &Request) -> Result<Self, Rejection> {
        Self::compile_with(request, &|_| None)
    }

    /// The same, where `read` gives the text of any other path that an `#include` tries.
    ///
    /// # Errors
    ///
    /// If the program is not valid C.
    pub fn compile_with(request: &Request, read: &dyn Fn(&str) -> Option<String>) -> Result<Self, Rejection> {
        Self::build(request, front::Config::default(), read)
    }

    /// The same for triage: a function that can't be compiled loses its body with a warning. `flags` are
    /// further options for each of the request's C files, in order.
    ///
    /// # Errors
    ///
    /// If the program is not valid C.
    pub fn compile_project(
        request: &Request,
        flags: &[front::Flags],
        read: &dyn Fn(&str) -> Option<String>,
    ) -> Result<Self, Rejection> {
        Self::build(
            request,
            front::Config { lenient: true, flags: flags.to_vec(), ..Default::default() },
            read,
        )
    }

    /// The same for triage alone, which follows one order of evaluation. The headers in `machine_dirs` take the place
    /// of the built-in ones if less is left out then.
    #[doc(hidden)]
    pub fn compile_for_triage(
        request: &Request,
        flags: &[front::Flags],
        machine_dirs: Vec<String>,
        read: &dyn Fn(&str) -> Option<String>,
    ) -> Result<Self, Rejection> {
        let flags = flags.to_vec();
        let config =
            front::Config { lenient: true, has_one_order: true, flags, machine_dirs, ..Default::default() };
        Self::build(request, config, read)
    }

    fn build(
        request: &Request,
        config: front::Config,
        read: &dyn Fn(&str) -> Option<String>,
    ) -> Result<Self, Rejection> {
        let included = RefCell::new(Vec::new());
        let find = |path: &str| {
            let is_it = |file: &&File| file.name.trim_start_matches("./") == path.trim_start_matches("./");
            let known =
                request.files.iter().chain(&*included.borrow()).find(is_it).map(|file| file.text.clone());
            known.or_else(|| {
                let mut file = File::new(path, read(path)?);
                file.included = true;
                included.borrow_mut().push(file.clone());
                Some(file.text)
            })
        };
        // A header that is given alone is meant to be analysed.
        let has_units = request.files.iter().any(|file| !file.is_header());
        let units = request.files.iter().filter(|file| !(has_units && file.is_header()));
        let units: Vec<_> =
            units.map(|file| front::File { name: file.name.clone(), text: file.text.clone() }).collect();
        let Options { include_dirs, defines, mut assume, entry, all_entries, .. } = request.options.clone();
        assume.retain(|text| !text.trim().is_empty());
        let config = front::Config { include_dirs, defines, assume, entry, all_entries, ..config };
        let compiled = front::compile(&units, &config, &find);
        let convert =
            |sources| compiled.diagnostics.iter().map(|it| diagnostic(sources, it)).collect::<Vec<_>>();
        match compiled.program {
            Ok(ir) => Ok(Self {
                warnings: convert(&ir.sources).into(),
                ir: Arc::new(ir),
                config: Arc::new(config),
                units: units.len(),
                is_partial: compiled.is_partial,
            }),
            Err(sources) => Err(Rejection(convert(&sources))),
        }
    }

    /// The compiler's warnings.
    pub fn warnings(&self) -> &[Diagnostic] {
        &self.warnings
    }

    /// Runs `main` once, with every check but that for leaks. The first argument is the program's name.
    #[doc(hidden)]
    pub fn run(&self, arguments: &[String], console: &mut dyn Console) -> Ran {
        match self.ir.definition("main") {
            Some(main) => pathfold_explore::run(&self.code(), main, arguments, console),
            None => without_entry("main"),
        }
    }

    /// Runs the program on given inputs. They are taken in order, and missing ones are 0.
    pub fn replay(&self, options: &Options, witness: &Witness) -> Ran {
        let named = Some(witness.entry.as_str()).filter(|name| !name.is_empty());
        let name = named.or(options.entry.as_deref()).unwrap_or("main");
        match self.ir.definition(name) {
            Some(entry) => pathfold_explore::replay(&self.code(), options, entry, witness),
            None if name == Witness::SEQUENCE => self
                .with_calls(witness)
                .map_or_else(without_entry, |program| program.replay(options, witness)),
            None => without_entry(name),
        }
    }

    /// One C file that shows the finding when a compiler builds it with sanitizers, as its first comment says.
    pub fn reproducer(&self, finding: &Finding) -> String {
        crate::reproducer::reproducer(&self.ir, &self.config, self.units, finding)
    }

    /// One C file that runs tests and checks their results. `locate` gives the path by which it can include a file of
    /// the program, so that it tests that as it is then. Otherwise it tests a copy.
    pub fn test_driver(&self, tests: &[Witness], locate: &dyn Fn(&str) -> Option<String>) -> String {
        crate::reproducer::driver(&self.ir, &self.config, self.units, tests, locate)
    }

    #[doc(hidden)]
    pub fn ir(&self) -> &pathfold_ir::Program {
        &self.ir
    }

    /// In the form that the pointer analyses need.
    pub(crate) fn for_triage(&self) -> Self {
        Self { ir: Arc::new(pathfold_flow::with_separate_temporaries(&self.ir)), ..self.clone() }
    }

    /// Compiles the same files again, with these options' assumptions and entries.
    pub(crate) fn recompiled(&self, options: &Options) -> Result<Self, Rejection> {
        let own = self.ir.sources.values().enumerate().filter(|(_, it)| !it.built_in);
        let file = |(index, it): (usize, &pathfold_ir::SourceFile)| {
            let mut file = File::new(&it.name, it.text.clone());
            file.included = index >= self.units;
            file
        };
        let mut request = Request::new(own.map(file).collect(), options.clone());
        request.options.include_dirs.clone_from(&self.config.include_dirs);
        request.options.defines.clone_from(&self.config.defines);
        Self::build(&request, front::Config::clone(&self.config), &|_| None)
    }

    pub(crate) fn changed(&self, change: impl FnOnce(&mut pathfold_ir::Program)) -> Self {
        let mut changed = self.clone();
        change(Arc::make_mut(&mut changed.ir));
        changed
    }

    pub(crate) fn shared_ir(&self) -> Arc<pathfold_ir::Program> {
        self.ir.clone()
    }

    #[doc(hidden)]
    pub fn code(&self) -> Code {
        load(self.ir.clone())
    }
}

pub(crate) fn load(ir: Arc<pathfold_ir::Program>) -> Code {
    let library = Box::new(Libc::new(&ir));
    Code::new(ir, library)
}

fn without_entry(name: &str) -> Ran {
    let mut ran = Ran::default();
    ran.cut = Some(Cut::new(
        CutReason::Unsupported,
        Place::default(),
        format!("the program does not define {name}"),
    ));
    ran
}

fn diagnostic(sources: &Sources, from: &front::Diagnostic) -> Diagnostic {
    let place = |span: pathfold_ir::Span| {
        if sources.get(span.file).is_some() { place(sources, span) } else { Place::default() }
    };
    let severity = match from.severity {
        front::Severity::Error => Severity::Error,
        front::Severity::Warning => Severity::Warning,
    };
    let mut diagnostic = Diagnostic::new(severity, place(from.span), &from.message);
    diagnostic.notes = from.notes.iter().map(|(span, message)| Remark::new(place(*span), message)).collect();
    diagnostic.fix = from.fix.as_ref().map(|fix| {
        Fix::new(
            fix.title.clone(),
            fix.edits.iter().map(|(span, text)| (place(*span), text.clone())).collect(),
        )
    });
    diagnostic
}
