//! The two programs, and what all walks of their comparison have in common.

use std::cell::{Cell, RefCell};
use std::rc::Rc;
use std::sync::Arc;

use pathfold_exec::{Code, Settings, Watcher, place};
use pathfold_ir::{FunctionId, IntKind, Program, Type, TypeId};
use pathfold_wire::{
    CompareOptions, Coverage, Diagnostic, Ignore, Kind, Merge, OnFault, Options, Place, Severity, Witness,
};

use crate::doubts;
use crate::link::{are_alike, join};
use crate::text::Vocabulary;

/// A reference and a submission as one program.
pub struct Linked {
    pub program: Program,
    /// Those of the reference and of the submission, or why the submission has none.
    pub entries: Result<[FunctionId; 2], Box<Diagnostic>>,
    pub are_alike: bool,
}

/// The function of a reference that is compared: the one that is named, or `main`, or the only one that no other calls.
pub fn reference_entry(code: &Code, options: &Options) -> Result<FunctionId, Box<Diagnostic>> {
    match code.entries(options.entry.as_deref())?[..] {
        [only] => Ok(only),
        ref several => {
            let names = Vec::from_iter(several.iter().map(|&it| code.program.functions[it].name.as_str()));
            let message = format!(
                "the reference has no main: say which of {} to compare, with --entry",
                names.join(", ")
            );
            Err(error(Place::default(), message))
        }
    }
}

pub fn link(reference: &Program, entry: FunctionId, submission: &Program) -> Linked {
    let (name, (program, shift)) = (&reference.functions[entry].name, join(reference, submission));
    let own = submission.definition(name);
    let entries = match own.map(|own| [entry, FunctionId(own.0 + shift)]) {
        None => Err(error(Place::default(), format!("the function `{name}` is not defined"))),
        Some(entries) if name == "main" || can_stand_in(&program, entries) => Ok(entries),
        Some(entries) => {
            let [wanted, found] = entries.map(|it| program.types.declare(program.functions[it].ty, name));
            let message = match wanted == found {
                true => format!("a structure in `{found}` has other members than in the reference"),
                false => format!("this is `{found}`, but the reference has `{wanted}`"),
            };
            Err(error(place(&program.sources, program.functions[entries[1]].span), message))
        }
    };
    Linked { program, entries, are_alike: own == Some(entry) && are_alike(reference, submission) }
}

fn error(place: Place, message: String) -> Box<Diagnostic> {
    Box::new(Diagnostic::new(Severity::Error, place, message))
}

/// Integers may have other types, since a call converts them.
fn can_stand_in(program: &Program, entries: [FunctionId; 2]) -> bool {
    let is_integer = |ty: TypeId| matches!(program.types[ty], Type::Int(_));
    let [wanted, found] = entries.map(|entry| {
        let (signature, body) = (program.signature(entry), program.functions[entry].body.as_ref());
        let parameters =
            body.into_iter().flat_map(|body| body.parameters.iter().map(|&it| body.slots[it].ty));
        (signature.result, signature.variadic, Vec::from_iter(parameters), signature.parameters.clone())
    });
    let fits = |(&a, &b): (&TypeId, &TypeId)| {
        a == b || (is_integer(a) && is_integer(b) && program.types[b] != Type::Int(IntKind::Bool))
    };
    (wanted.0 == found.0 || (is_integer(wanted.0) && is_integer(found.0)))
        && (wanted.1, wanted.2.len()) == (found.1, found.2.len())
        && wanted.2.iter().zip(&found.2).chain(wanted.3.iter().zip(&found.3)).all(fits)
}

pub(crate) struct Pair {
    pub(crate) entries: [FunctionId; 2],
    /// Whether those are `main`, so that only the output counts.
    pub(crate) are_programs: bool,
    pub(crate) ignore: Vec<Ignore>,
    /// Empty unless text is ignored.
    pub(crate) vocabulary: Vocabulary,
    pub(crate) has_open_orders: bool,
    pub(crate) has_nan_constant: bool,
    pub(crate) may_have_other_nans: bool,
    pub(crate) settings: Settings,
    /// While the page watches: the inputs of the runs that it may step through.
    pub(crate) routes: RefCell<Option<Vec<Witness>>>,
    /// Whether the tree that it gets may merge values, as the search does.
    pub(crate) draws_merges: Cell<bool>,
}

impl Pair {
    pub(crate) fn new(
        code: &Code,
        entries: [FunctionId; 2],
        options: &Options,
        own: &CompareOptions,
        watcher: Option<Arc<dyn Watcher>>,
    ) -> Rc<Self> {
        let mut options = options.clone();
        // A leak shows in no output, and one in the reference would leave out every input.
        options.no_check.push(Kind::MemoryLeak);
        (options.tests, options.coverage, options.on_fault) = (false, Coverage::Paths, OnFault::Stop);

        options.merge = if options.merge == Merge::Values { Merge::Values } else { Merge::None };
        let program = &code.program;
        let are_programs = program.functions[entries[0]].name == "main";
        let vocabulary = || Vocabulary::new(program, entries.map(|it| program.functions[it].span.file));
        let has_nan_constant = doubts::has_nan_constant(program);
        Rc::new(Self {
            entries,
            are_programs,
            vocabulary: own.ignore.contains(&Ignore::Text).then(vocabulary).unwrap_or_default(),
            has_open_orders: doubts::has_open_orders(program),
            has_nan_constant,
            may_have_other_nans: !are_programs || has_nan_constant || doubts::may_have_other_nans(program),
            ignore: own.ignore.clone(),
            settings: Settings { splits_text: true, watcher, ..Settings::new(options) },
            routes: RefCell::new(None),
            draws_merges: Cell::new(true),
        })
    }
}
