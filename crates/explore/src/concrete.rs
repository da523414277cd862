//! Runs on given inputs. They use the same machine, on which nothing then forks.

use pathfold_exec::{Code, Console, Example, Given, Path, Step};
use pathfold_ir::FunctionId;
use pathfold_smt::{SharedZ3, Solver, Z3, Z3Error};
use pathfold_state::Value;
use pathfold_wire::{Cut, CutReason, Finding, Kind, Merge, Options, Witness};

use crate::policy::WORK_BETWEEN_LOOKS;
use crate::report::Reporting;
use crate::results::{Findings, Results};
use crate::{Explorer, Progress, Setup};

/// How a concrete run went.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Ran {
    /// The exit status, if the program reached its end.
    pub status: Option<i32>,
    /// The faults that it met. There are several only if they are leaks, or the run goes on after faults.
    pub findings: Vec<Finding>,
    /// What kept it from going on, if that was no fault.
    pub cut: Option<Cut>,
    /// Its standard output, unless that went to a console.
    pub output: String,
}

/// Runs `main` for real, with every check but that for leaks. The first argument is the program's name.
pub fn run<'p>(
    code: &'p Code,
    main: FunctionId,
    arguments: &'p [String],
    console: &'p mut dyn Console,
) -> Ran {
    let mut options = Options::default();
    (options.no_check, options.max_steps) = (vec![Kind::MemoryLeak], u64::MAX);
    let mut given = Given::default();
    (given.console, given.arguments) = (Some(console), arguments);
    Explorer::on_input(code, options, main, given).finish(u64::MAX)
}

/// Runs an entry function on a witness. Inputs are taken in order, and missing ones are 0.
pub fn replay(code: &Code, options: &Options, entry: FunctionId, witness: &Witness) -> Ran {
    Explorer::on_input(code, options.clone(), entry, Given::from_witness(witness)).finish(options.max_steps)
}

/// The faults that a witness leads to, by kind and place only, and the work that it took to see.
pub(crate) fn faults(finder: &Path, kind: Kind, witness: &Witness) -> Step<(Findings, u64)> {
    let mut options = finder.options().clone();
    // Only the search can tell a read from a call that fails whatever the input is.
    options.valid_input = false;
    let mut run = Explorer::on_input(finder.code, options, finder.entry, Given::from_witness(witness));
    run.search.reporting = Reporting::Bare;
    // The path can't be longer than the exploration so far.
    let mut steps = finder.ledger.steps.saturating_add(1000);
    if kind == Kind::EndlessLoop {
        // But it looks for an endless loop at other iterations than a path that forks, and may need the solver then.
        steps = steps.max(finder.options().max_steps);
        run.path.solver = Solver::new(finder.z3.clone());
    } else {
        run.path.given.iter_mut().for_each(Given::end_with_schedule);
    }
    while run.path.ledger.steps < steps
        && run.explore(steps, run.path.work() + WORK_BETWEEN_LOOKS) == Progress::Running
    {
        finder.heed_watcher()?;
    }
    Ok((run.search.results.findings, run.path.work()))
}

impl<'p> Explorer<'p> {
    pub fn on_input(code: &'p Code, options: Options, entry: FunctionId, given: Given<'p>) -> Self {
        let mut run =
            Self::new(code, Setup { merge: Merge::None, ..Setup::new(options) }, entry, SharedZ3::new(NoZ3));
        run.path.settings.runs_threads = true;
        run.give(given);
        run
    }

    pub(crate) fn give(&mut self, given: Given<'p>) {
        (self.path.given, self.search.reporting) = (Some(given), Reporting::Explained);
    }

    pub fn finish(&mut self, steps: u64) -> Ran {
        if self.explore(steps, u64::MAX) != Progress::Done {
            self.cut(CutReason::MaxSteps, format!("the run takes more than {steps} steps"));
        }
        let Results { status, findings, cuts, .. } = self.results();
        Ran {
            output: self.path.witness(&Example::default()).output,
            status: status
                .map(|status| if let Value::Known(bits) = status { i32::from(bits as u8) } else { 0 }),
            cut: cuts.last().cloned(),
            findings: findings.list.clone(),
        }
    }
}

pub struct NoZ3;

impl Z3 for NoZ3 {
    fn eval(&mut self, _: &str) -> Result<String, Z3Error> {
        Err(Z3Error::Unavailable("a concrete run has no solver".to_owned()))
    }
}
