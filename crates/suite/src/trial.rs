//! The concrete run of one input, which tells what a test reaches and what to expect of it.

use std::cell::RefCell;
use std::rc::Rc;

use pathfold_exec::{Assumption, Ending, Given, Path, Step};
use pathfold_explore::{Explorer, Observer, Progress};
use pathfold_ir::{FunctionId, Initial, Program};
use pathfold_smt::Solver;
use pathfold_state::{Happening, Value};
use pathfold_wire::{Expected, ExpectedFault, Finding, Input, Kind, Options, Witness};

use crate::map::Map;
use crate::pool::{Candidate, Grade};
use crate::{Context, leftovers};

/// The journal keeps no more output than this many pieces.
const MOST_PIECES: usize = 1 << 18;
const LONGEST_SHOWN: usize = 1 << 16;

pub(crate) struct Trial<'p> {
    run: Explorer<'p>,
    course: Rc<RefCell<Course>>,
    most_steps: u64,
    is_over: bool,
}

struct Course {
    map: Rc<Map>,
    input: Witness,
    hits: Vec<u64>,
    /// Of each call of a sequence.
    results: Vec<Option<Input>>,
    /// Missing until the run has come to its end without a fault.
    expected: Option<Expected>,
    is_dropped: bool,
}

impl Observer for Course {
    fn step(&mut self, path: &Path) {
        self.hits[self.map.here(path)] += 1;
        let (at, frame) = (path.state.at(), path.state.frame());
        if at.depth == 2 && at.node == frame.body.exit && path.is_sequence() {
            self.results.push(leftovers::of_call(path, self.results.len() + 1));
        }
    }

    fn end(&mut self, path: &Path, ending: Ending) -> Step {
        let mut expected = Expected::default();
        let status =
            |value| if let Some(Value::Known(bits)) = value { Some(i32::from(bits as u8)) } else { None };
        match ending {
            Ending::Return(value) if path.program.functions[path.entry].name == "main" => {
                expected.status = status(value)
            }
            Ending::Return(value) => {
                (expected.returns, expected.values) = leftovers::of(path, value, &self.input)
            }
            Ending::Exit("abort", _) => expected.aborts = true,
            // The driver defines a function that never returns as `exit(0)`.
            Ending::Exit(_, value) => expected.status = status(value).or(Some(0)),
            Ending::Dropped(_) => self.is_dropped = true,
            Ending::Fault => return Ok(()),
        }
        if matches!(ending, Ending::Return(_)) && path.is_sequence() {
            expected.returns = self.results.last().cloned().flatten().map(|it| it.value);
            expected.values.splice(..0, self.results.drain(..).flatten());
        }
        self.expected = Some(expected);
        Ok(())
    }
}

impl<'p> Trial<'p> {
    /// A leak does not spoil a test, whose results are all defined.
    pub(crate) fn of_input(
        context: &Context<'p>,
        entry: FunctionId,
        input: Witness,
        most_steps: u64,
    ) -> Self {
        let mut options = context.options.clone();
        options.no_check.push(Kind::MemoryLeak);
        Self::new(context, options, entry, input, most_steps)
    }

    /// `options` are those under which it was found.
    pub(crate) fn of_finding(context: &Context<'p>, options: &Options, finding: &Finding) -> Option<Self> {
        let entry = context.subject.code.program.definition(&finding.witness.entry)?;
        let mut trial =
            Self::new(context, options.clone(), entry, finding.witness.clone(), options.max_steps);
        // To see that a loop is endless may take the solver.
        trial.run.path.solver = Solver::new(context.z3.clone());
        Some(trial)
    }

    fn new(
        context: &Context<'p>,
        options: Options,
        entry: FunctionId,
        input: Witness,
        most_steps: u64,
    ) -> Self {
        let mut run = Explorer::on_input(&context.subject.code, options, entry, Given::from_witness(&input));
        let (map, hits) = (context.map.clone(), vec![0; context.map.len()]);
        let course = Rc::new(RefCell::new(Course {
            map,
            input,
            hits,
            results: Vec::new(),
            expected: None,
            is_dropped: false,
        }));
        run.observe(course.clone(), 0);
        Self { run, course, most_steps, is_over: false }
    }

    pub(crate) fn work(&self) -> u64 {
        self.run.path.work()
    }

    pub(crate) fn advance(&mut self, work: u64) -> Progress {
        let progress = self.run.explore(self.most_steps, self.work().saturating_add(work));
        self.is_over = progress == Progress::Done;
        if self.run.path.ledger.steps >= self.most_steps { Progress::Done } else { progress }
    }

    /// Nothing if the input breaks an assumption, or the run may never end.
    pub(crate) fn into_candidate(self) -> Option<Candidate> {
        let (course, results) = (&mut *self.course.borrow_mut(), self.run.results());
        if course.is_dropped || !self.is_over {
            return None;
        }
        let mut expected = course.expected.take().unwrap_or_default();
        expected.fault = results.findings.list.first().map(expected_fault);
        let journal = self.run.path.state.journal();
        let too_much = (journal.len() >= MOST_PIECES).then(|| "it prints too much".to_owned());
        expected.uncertain = results.cuts.first().map(|cut| cut.message.clone()).or(too_much);
        let grade = match expected {
            Expected { fault: Some(_), .. } => Grade::Faulty,
            Expected { uncertain: Some(_), .. } => Grade::Unfinished,
            _ => Grade::Clean,
        };
        let mut output = Vec::new();
        for entry in journal.iter().filter(|it| it.guard.known() == Some(1)) {
            if let Happening::Output(text) = &entry.what {
                output.extend(
                    text.spell(&Vec::from_iter(text.words.iter().map(|it| it.known().unwrap_or_default()))),
                );
            }
        }
        let path = &self.run.path;
        let prints_address = output.windows(2).any(|it| it == b"0x") && has_pointer_format(path.program);
        if prints_address || path.ledger.assumptions.contains(&Assumption::FixedAddresses) {
            expected.uncertain.get_or_insert_with(|| "it prints an address or computes with one".to_owned());
        }
        let mut test = std::mem::take(&mut course.input);
        if test.schedule.is_empty() {
            test.schedule = path.schedule();
        }
        test.output = String::from_utf8_lossy(&output[..output.len().min(LONGEST_SHOWN)]).into_owned();
        expected.output_bytes = (test.output.as_bytes() != output).then_some(output);
        test.expected = Some(Box::new(expected));
        let hits =
            course.hits.iter().copied().enumerate().filter(|it| it.1 > 0 && course.map.goals[it.0].is_some());
        Some(Candidate { test, grade, hits: hits.collect(), beyond: Vec::new() })
    }
}

/// Whether a string of the program holds a `%p`.
fn has_pointer_format(program: &Program) -> bool {
    let is_pointer = |spec: &[u8]| spec.iter().find(|it| !b"-+ #*0123456789".contains(it)) == Some(&b'p');
    let mut initials = program.globals.values().flat_map(|it| it.initial.iter().flatten());
    initials.any(
        |it| matches!(&it.1, Initial::Bytes(text) if text.split(|&it| it == b'%').skip(1).any(is_pointer)),
    )
}

pub(crate) fn expected_fault(finding: &Finding) -> ExpectedFault {
    ExpectedFault::new(finding.kind, finding.place.clone(), finding.message.clone())
}
