//! Runs on given inputs. They use the same machine, on which nothing then forks.

use std::rc::Rc;

use pathfold_ir::FunctionId;
use pathfold_smt::{SharedZ3, Z3, Z3Error};
use pathfold_wire::{Cut, CutReason, Finding, InputView, Kind, Merge, Options, Trial, Witness};

use crate::code::Code;
use crate::inputs::{Console, Example, Given};
use crate::machine::{Machine, Progress, Settings};

/// Enough for a run that someone watches step by step.
const MOST_TRIAL_STEPS: u64 = 200_000;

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
    ran(finish(code, Rc::new(options), main, given, u64::MAX))
}

/// Runs an entry function on a witness. Inputs are taken in order, and missing ones are 0.
pub fn replay(code: &Code, options: &Options, entry: FunctionId, witness: &Witness) -> Ran {
    ran(finish(code, Rc::new(options.clone()), entry, Given::from_witness(witness), options.max_steps))
}

/// The same, with the steps that it takes.
pub fn try_input(code: &Code, options: &Options, entry: FunctionId, witness: &Witness) -> Trial {
    let mut given = Given::from_witness(witness);
    given.trail = Some(Vec::new());
    let mut machine =
        finish(code, Rc::new(options.clone()), entry, given, options.max_steps.min(MOST_TRIAL_STEPS));
    let asked = machine.witness(&Example::default());
    let given = machine.given.take().unwrap_or_default();
    let finding = machine.ledger.findings.list.first().cloned();
    let stopped = machine.ledger.cuts.first().map(|cut| cut.message.clone());
    let fault = finding.as_ref().map(|finding| format!("{} on line {}", finding.kind, finding.place.line));
    Trial {
        steps: given.trail.unwrap_or_default(),
        inputs: asked
            .inputs
            .into_iter()
            .map(|it| InputView { name: it.name, ty: it.ty, example: it.value })
            .collect(),
        ending: fault.or(stopped).or(given.ending.map(|(how, _)| how)).unwrap_or_default(),
        finding,
        output: asked.output,
    }
}

/// Whether a finding's witness leads to that finding.
pub(crate) fn confirms(finder: &Machine, finding: &Finding) -> bool {
    let mut options = finder.options().clone();
    options.tests = false;
    // The path can't be longer than the exploration so far.
    let steps = finder.ledger.steps.saturating_add(1000);
    let machine =
        finish(finder.code, Rc::new(options), finder.entry, Given::from_witness(&finding.witness), steps);
    machine.ledger.findings.list.iter().any(|met| met.kind == finding.kind && met.place == finding.place)
}

fn finish<'p>(
    code: &'p Code,
    options: Rc<Options>,
    entry: FunctionId,
    given: Given<'p>,
    steps: u64,
) -> Machine<'p> {
    let settings = Settings::new(options, Merge::None);
    let mut machine = Machine::new(code, settings, entry, SharedZ3::new(NoZ3));
    machine.steering.is_active = given.trail.is_some();
    machine.given = Some(given);
    if machine.explore(steps, u64::MAX) != Progress::Done {
        machine.note_cut(CutReason::MaxSteps, format!("the run takes more than {steps} steps"), false);
    }
    machine
}

fn ran(mut machine: Machine) -> Ran {
    Ran {
        output: machine.witness(&Example::default()).output,
        status: machine.given.take().and_then(|given| given.ending?.1),
        cut: machine.ledger.cuts.pop(),
        findings: machine.ledger.findings.list,
    }
}

struct NoZ3;

impl Z3 for NoZ3 {
    fn eval(&mut self, _: &str) -> Result<String, Z3Error> {
        Err(Z3Error::Unavailable("a concrete run has no solver".to_owned()))
    }
}
