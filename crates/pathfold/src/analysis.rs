//! An analysis that its caller drives, a slice of work at a time.

use std::sync::Arc;

use pathfold_exec::{Code, Watcher};
use pathfold_explore::{Exploration, Progress, Setup};
use pathfold_record::{Inspection, Listing, PathList, Recording};
use pathfold_smt::SharedZ3;
use pathfold_wire::{
    CutReason, Event, Finding, Invariant, Options, Outline, Position, Report, Stage, Stats, Trial, Witness,
};

use crate::{Program, Rejection, TestSearch, Z3Backend};

/// The solver of last resort. Clones share it, and several analyses may use it in turn.
#[derive(Clone)]
pub struct Z3(pub(crate) SharedZ3);

impl Z3 {
    /// Any way of running SMT-LIB scripts in Z3.
    pub fn new(backend: impl Z3Backend + 'static) -> Self {
        Self(SharedZ3::new(backend))
    }

    /// The program that `PATHFOLD_Z3` names, else `z3`. It is started when a query first needs it.
    #[cfg(not(target_family = "wasm"))]
    pub fn from_environment() -> Self {
        Self::new(crate::Z3Process::from_environment())
    }
}

self_cell::self_cell! {
    struct Run {
        owner: Code,
        #[not_covariant]
        dependent: Recorded,
    }
}

type Recorded<'p> = (Exploration<'p>, Recording<'p>);

/// The exploration of all inputs of a program.
///
/// ```
/// use std::time::{Duration, Instant};
/// use pathfold::{Analysis, CutReason, File, Options, Program, Progress, Request, Verdict, Z3, Z3Process};
///
/// let request = Request::new(vec![File::new("a.c", "int main(void) { for (;;); }")], Options::default());
/// let deadline = Instant::now() + Duration::from_millis(50);
/// let z3 = Z3::new(Z3Process::from_environment().with_deadline(deadline));
///
/// let mut analysis = Analysis::new(&Program::compile(&request)?, &request.options, z3)?;
/// while analysis.advance(10_000) != Progress::Done {
///     if Instant::now() > deadline {
///         analysis.stop(CutReason::Timeout);
///     }
/// }
/// assert_eq!(analysis.report().verdict, Verdict::Unknown);
/// # Ok::<(), pathfold::Rejection>(())
/// ```
pub struct Analysis {
    program: Program,
    options: Options,
    run: Run,
    /// With the findings that it has been given, once they are all known.
    tests: Option<(Box<TestSearch>, Option<Vec<Finding>>)>,
    paths: Option<PathList>,
}

impl Analysis {
    /// Explores nothing yet. The options for compiling are those that the program was compiled with.
    ///
    /// # Errors
    ///
    /// If the program has no entry function.
    pub fn new(program: &Program, options: &Options, z3: Z3) -> Result<Self, Rejection> {
        let (program, entries) = program.with_entries(options)?;
        let tests =
            options.tests.then(|| (Box::new(TestSearch::of(&program, options, &entries, z3.clone())), None));
        let analysis = Self::of(&program, options, |code| {
            let exploration = Exploration::new(code, Setup::new(options.clone()), entries, z3.0);
            exploration
                .with_prover(pathfold_prove::start)
                .with_sequence(code.program.definition(Witness::SEQUENCE))
        });
        Ok(Self { tests, ..analysis })
    }

    pub(crate) fn of(
        program: &Program,
        options: &Options,
        start: impl FnOnce(&Code) -> Exploration<'_>,
    ) -> Self {
        Self {
            program: program.clone(),
            options: options.clone(),
            run: Run::new(program.code(), |code| (start(code), Recording::default())),
            tests: None,
            paths: None,
        }
    }

    /// Goes on for about this much work, of which one unit is a step or some 50 ns in the solver. The
    /// report does not depend on how the work is sliced.
    pub fn advance(&mut self, work: u64) -> Progress {
        let Some((tests, findings)) = &mut self.tests else {
            return self.run.with_dependent_mut(|_, (run, _)| run.advance(work));
        };
        // The two searches get equal work, so a timeout leaves both with a result.
        self.run.with_dependent_mut(|_, (run, _)| match findings {
            Some(findings) => match tests.advance(findings, work) {
                Progress::Done => run.advance(work),
                progress => progress,
            },
            None if !tests.is_searched() && tests.work() < run.work() => tests.search(work),
            None => match run.advance(work) {
                Progress::Done => tests.advance(findings.insert(run.findings().to_vec()), 1),
                progress => progress,
            },
        })
    }

    /// Has the report list the paths of the main search, or keeps its queries. Call it before the first
    /// [`Self::advance`].
    pub fn list(&mut self, listing: Listing) {
        self.paths =
            Some(self.run.with_dependent_mut(|_, (run, _)| PathList::start(run, &self.options, listing)));
    }

    /// The queries that [`Self::list`] has asked for, as one SMT-LIB script.
    pub fn queries(&self) -> String {
        self.paths.as_ref().map(PathList::queries).unwrap_or_default()
    }

    /// Ends the analysis where it is, with a cut for this reason.
    pub fn stop(&mut self, reason: CutReason) {
        self.run.with_dependent_mut(|_, (run, _)| run.stop(reason));
        if let Some((tests, findings)) = &mut self.tests {
            tests.stop(
                findings
                    .get_or_insert_with(|| self.run.with_dependent(|_, (run, _)| run.findings().to_vec())),
            );
        }
    }

    /// The findings so far.
    pub fn findings(&self) -> &[Finding] {
        self.run.with_dependent(|_, (run, _)| run.findings())
    }

    /// The counts so far.
    pub fn stats(&self) -> Stats {
        self.run.with_dependent(|_, (run, _)| run.stats())
    }

    /// The report so far, which is incomplete until the analysis is done.
    pub fn report(&self) -> Report {
        let mut report = self.run.with_dependent(|_, (run, _)| run.report());
        report.warnings = self.program.warnings().to_vec();
        if let Some(suite) = self.tests.as_ref().map(|(tests, _)| tests.suite(&report.findings)) {
            (report.tests, report.coverage) = (suite.tests, Some(suite.coverage));
        }
        self.paths.iter().for_each(|paths| paths.add_to(&mut report, self.findings()));
        report
    }
}

/// For Pathfold's own page and tests. These may change in any release.
#[doc(hidden)]
impl Analysis {
    pub fn record(&mut self) {
        self.run.with_dependent_mut(|_, (run, recording)| recording.start(run));
    }

    pub fn watch(&mut self, watcher: Arc<dyn Watcher>) {
        self.run.with_dependent_mut(|_, (run, _)| run.watch(watcher));
    }

    pub fn show(&mut self, stage: Option<Stage>) {
        self.run.with_dependent_mut(|_, (run, _)| run.show(stage));
    }

    /// The stage on show, if there is a choice, and whether all its events have been made.
    pub fn shown(&self) -> (Option<Stage>, bool) {
        self.run.with_dependent(|_, (run, _)| (run.shown_stage(), run.is_drawn()))
    }

    pub fn steps(&self) -> u64 {
        self.run.with_dependent(|_, (run, _)| run.steps())
    }

    pub fn take_events(&mut self) -> Vec<Event> {
        self.run.with_dependent_mut(|_, (_, recording)| recording.take_events())
    }

    pub fn explain_invariants(&self) -> Vec<Invariant> {
        self.run.with_dependent(|_, (run, _)| run.explain_invariants())
    }

    pub fn outline(&self) -> Outline {
        self.run.with_dependent(|code, (run, _)| Outline {
            parameters: crate::parameters::describe(code, &run.entries(), &self.options),
            ..pathfold_record::outline(self.program.ir(), &run.entries())
        })
    }

    /// Whether no input of any size meets a fault of this kind at this place.
    pub fn has_ruled_out(&self, kind: pathfold_wire::Kind, place: &pathfold_wire::Place) -> bool {
        self.run.with_dependent(|_, (run, _)| run.has_ruled_out(kind, place))
    }

    pub fn inspect(&mut self, position: &Position) -> Inspection {
        self.run.with_dependent_mut(|_, (run, recording)| recording.inspect(run, position))
    }

    pub fn retrace(&mut self, position: &Position) -> Option<Vec<Event>> {
        self.run.with_dependent_mut(|_, (run, recording)| recording.retrace(run, position))
    }

    pub fn try_input(&self, witness: &Witness) -> Trial {
        self.run.with_dependent(|code, (run, _)| {
            let mut entries = run.entries().into_iter();
            let named = entries.find(|&entry| self.program.ir().functions[entry].name == witness.entry);
            pathfold_record::try_input(code, &self.options, named.unwrap_or(run.entries()[0]), witness)
        })
    }
}
