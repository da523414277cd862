//! Running the program on inputs that someone has typed in.

use std::cell::RefCell;
use std::rc::Rc;

use pathfold_exec::{Code, Ending, Example, Given, Notice, Path, Step};
use pathfold_explore::{Explorer, Observer};
use pathfold_ir::FunctionId;
use pathfold_state::Word;
use pathfold_wire::{Finding, InputView, Options, Site, Trial, Witness};

use crate::threads::History;
use crate::view::View;

/// Enough for a run that someone watches step by step.
const MOST_STEPS: u64 = 200_000;

/// The steps so far, each with its library outcomes, how the run has ended, and what its threads have done.
#[derive(Default)]
struct Course(Vec<(Site, Vec<String>)>, Option<String>, History);

impl Observer for Course {
    fn step(&mut self, path: &Path) {
        self.0.extend(View(path).begins_shown_step().then(|| (path.site(), Vec::new())));
    }

    fn notice(&mut self, path: &Path, notice: Notice) {
        match (notice, self.0.last_mut()) {
            (Notice::OnlyOutcome(label), Some((_, outcomes))) => outcomes.push(label.to_owned()),
            (Notice::Deed(deed), _) => self.2.note(&View(path), deed),
            _ => {}
        }
    }

    fn found(&mut self, _: &Path, _: u32, finding: &Finding) {
        self.2.note_finding(finding);
    }

    fn fault(&mut self, path: &Path, finding: u32, _: Word, _: bool) {
        if path.state.has_threads() {
            self.2.note_fault(&View(path), finding);
        }
    }

    fn end(&mut self, path: &Path, ending: Ending) -> Step {
        self.1 = View(path).about_ending(ending);
        Ok(())
    }
}

/// Inputs are taken in order, and missing ones are 0.
pub fn try_input(code: &Code, options: &Options, entry: FunctionId, witness: &Witness) -> Trial {
    let (mut given, course) = (Given::from_witness(witness), Rc::<RefCell<Course>>::default());
    given.is_typed_in = true;
    let mut run = Explorer::on_input(code, options.clone(), entry, given);
    run.observe(course.clone(), 0);
    let mut findings = run.finish(options.max_steps.min(MOST_STEPS)).findings.into_iter();
    // A run goes on after a race, to the harm that it does.
    let finding = if run.path.state.has_threads() { findings.next_back() } else { findings.next() };
    let (Course(steps, how, history), asked) = (course.take(), run.path.witness(&Example::default()));
    let stopped = run.results().cuts.first().map(|cut| cut.message.clone());
    let fault = finding.as_ref().map(|finding| format!("{} on line {}", finding.kind, finding.place.line));
    let inputs = asked.inputs.into_iter().map(|it| InputView { name: it.name, ty: it.ty, example: it.value });
    Trial {
        steps,
        inputs: inputs.collect(),
        ending: fault.or(stopped).or(how).unwrap_or_default(),
        finding,
        output: asked.output,
        lanes: history.lanes(&View(&run.path)),
    }
}
