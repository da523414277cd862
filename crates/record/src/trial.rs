//! Running the program on inputs that someone has typed in.

use std::cell::RefCell;
use std::rc::Rc;

use pathfold_exec::{Code, Ending, Example, Given, Notice, Path, Step};
use pathfold_explore::{Explorer, Observer};
use pathfold_ir::FunctionId;
use pathfold_wire::{InputView, Options, Site, Trial, Witness};

use crate::view::View;

/// Enough for a run that someone watches step by step.
const MOST_STEPS: u64 = 200_000;

/// The steps so far, each with its library outcomes, and how the run has ended.
#[derive(Default)]
struct Course(Vec<(Site, Vec<String>)>, Option<String>);

impl Observer for Course {
    fn step(&mut self, path: &Path) {
        self.0.extend((!path.state.frame().is_built_in).then(|| (path.site(), Vec::new())));
    }

    fn notice(&mut self, _: &Path, notice: Notice) {
        if let (Notice::OnlyOutcome(label), Some((_, outcomes))) = (notice, self.0.last_mut()) {
            outcomes.push(label.to_owned());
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
    let finding = run.finish(options.max_steps.min(MOST_STEPS)).findings.into_iter().next();
    let (Course(steps, how), asked) = (course.take(), run.path.witness(&Example::default()));
    let stopped = run.results().cuts.first().map(|cut| cut.message.clone());
    let fault = finding.as_ref().map(|finding| format!("{} on line {}", finding.kind, finding.place.line));
    let inputs = asked.inputs.into_iter().map(|it| InputView { name: it.name, ty: it.ty, example: it.value });
    Trial {
        steps,
        inputs: inputs.collect(),
        ending: fault.or(stopped).or(how).unwrap_or_default(),
        finding,
        output: asked.output,
    }
}
