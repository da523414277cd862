//! Comparing a submission with a reference, a slice of work at a time.

use std::sync::Arc;

use pathfold_compare::{Contest, Linked};
use pathfold_exec::{Code, Watcher};
use pathfold_explore::Progress;
use pathfold_ir::FunctionId;
use pathfold_libc::Libc;
use pathfold_record::{Inspection, Recording};
use pathfold_wire::{
    CompareOptions, Compared, CutReason, Diagnostic, Difference, Event, Leaf, Likeness, Options, Outline,
    Position, Stats, Witness,
};

use crate::{Program, Rejection, Z3};

self_cell::self_cell! {
    struct Run {
        owner: Code,
        #[not_covariant]
        dependent: Recorded,
    }
}

/// A submission that is rejected has no contest.
type Recorded<'p> = (Option<Contest<'p>>, Recording<'p>);

/// The comparison of two programs, or of two functions, on all inputs that the reference handles.
///
/// ```
/// use pathfold::{CompareOptions, Comparison, File, Likeness, Options, Program, Progress, Request, Z3};
///
/// let compile = |name, text| Program::compile(&Request::new(vec![File::new(name, text)], Options::default()));
/// let reference = compile("reference.c", "int is_odd(int n) { return n % 2 != 0; }")?;
/// let submission = compile("student.c", "int is_odd(int n) { return n % 2 == 1; }")?;
///
/// let (options, settings) = (Options::default(), CompareOptions::default());
/// let mut comparison = Comparison::new(&reference, &submission, &options, &settings, Z3::from_environment())?;
/// while comparison.advance(10_000) != Progress::Done {}
///
/// let result = comparison.result();
/// assert_eq!((result.verdict, result.difference.input_text().as_str()), (Likeness::Different, "n = -1"));
/// # Ok::<(), pathfold::Rejection>(())
/// ```
pub struct Comparison {
    file: String,
    entries: Result<[FunctionId; 2], Box<Diagnostic>>,
    run: Run,
}

impl Comparison {
    /// Compares nothing yet. `options` are those of the reference. Only that should be compiled with
    /// [`Options::assume`], since it says what input is valid.
    ///
    /// # Errors
    ///
    /// If the reference has no entry function, or several. A submission that lacks it is [`Likeness::Rejected`].
    pub fn new(
        reference: &Program,
        submission: &Program,
        options: &Options,
        settings: &CompareOptions,
        z3: Z3,
    ) -> Result<Self, Rejection> {
        Self::watched(reference, submission, (options, settings), z3, None)
    }

    pub(crate) fn watched(
        reference: &Program,
        submission: &Program,
        options: (&Options, &CompareOptions),
        z3: Z3,
        watcher: Option<Arc<dyn Watcher>>,
    ) -> Result<Self, Rejection> {
        reference.with_entries(options.0)?;
        let entry = pathfold_compare::reference_entry(&reference.code(), options.0)?;
        let Linked { program, entries, are_alike } =
            pathfold_compare::link(reference.ir(), entry, submission.ir());
        let library = Box::new(Libc::new(&program));
        let run = Run::new(Code::new(Arc::new(program), library), |code| {
            let contest = entries
                .as_ref()
                .ok()
                .map(|&entries| Contest::new(code, entries, are_alike, options, z3.0, watcher));
            (contest, Recording::default())
        });
        let file = submission.ir().sources.values().next().map(|it| it.name.clone()).unwrap_or_default();
        Ok(Self { file, entries, run })
    }

    /// As [`Analysis::advance`](crate::Analysis::advance).
    pub fn advance(&mut self, work: u64) -> Progress {
        self.run.with_dependent_mut(|_, (contest, _)| {
            contest.as_mut().map_or(Progress::Done, |it| it.advance(work))
        })
    }

    /// Ends the comparison where it is, with a cut for this reason.
    pub fn stop(&mut self, reason: CutReason) {
        self.run.with_dependent_mut(|_, (contest, _)| contest.iter_mut().for_each(|it| it.stop(reason)));
    }

    /// The result so far. A difference may yet give way to a smaller one.
    pub fn result(&self) -> Compared {
        let result = self.run.with_dependent(|_, (contest, _)| contest.as_ref().map(Contest::result));
        let errors = self.entries.clone().err();
        let mut result =
            result.unwrap_or_else(|| Compared::rejected("", errors.into_iter().map(|it| *it).collect()));
        result.file.clone_from(&self.file);
        result
    }

    /// The best so far.
    pub fn difference(&self) -> Option<Difference> {
        let result = self.result();
        matches!(result.verdict, Likeness::Different | Likeness::Faulty).then_some(result.difference)
    }

    /// The counts so far.
    pub fn stats(&self) -> Stats {
        self.run.with_dependent(|_, (contest, _)| contest.as_ref().map(Contest::stats).unwrap_or_default())
    }
}

/// For Pathfold's own page and tests. These may change in any release.
#[doc(hidden)]
impl Comparison {
    pub fn record(&mut self, draws_merges: bool) {
        self.run.with_dependent_mut(|_, (contest, recording)| {
            contest.iter_mut().for_each(|it| it.observe(recording.observer(), draws_merges))
        });
    }

    pub fn take_events(&mut self) -> Vec<Event> {
        self.run.with_dependent_mut(|_, (_, recording)| recording.take_events())
    }

    pub fn outline(&self) -> Outline {
        pathfold_record::outline(&self.run.borrow_owner().program, self.entries.as_ref().map_or(&[], |it| it))
    }

    pub fn inspect(&mut self, position: &Position) -> Inspection {
        self.run.with_dependent_mut(|_, (contest, recording)| {
            let retracer = contest.as_ref().and_then(|it| it.retracer(position));
            retracer.map_or(Inspection::Missing, |it| recording.inspect_with(it, position))
        })
    }

    pub fn retrace(&mut self, position: &Position) -> Option<Vec<Event>> {
        self.run.with_dependent_mut(|_, (contest, recording)| {
            let retracer = contest.as_ref().and_then(|it| it.retracer(position));
            retracer.map_or(Some(Vec::new()), |it| recording.retrace_with(it, position))
        })
    }

    pub fn try_input(&mut self, witness: &Witness) -> Leaf {
        self.run.with_dependent(|_, (contest, _)| {
            contest.as_ref().map(|it| it.try_input(witness)).unwrap_or_default()
        })
    }
}
