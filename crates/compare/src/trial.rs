//! A concrete run of both programs. Only what such a run shows is reported.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use pathfold_exec::{Code, Example, Explanation, Fault, Given, Halt, Machine, Path, Step};
use pathfold_explore::{Explorer, NoZ3};
use pathfold_ir::{NodeKind, Span};
use pathfold_libc::paired::{History, Transcript};
use pathfold_smt::SharedZ3;
use pathfold_state::{ObjectId, Undo, Word};
use pathfold_wire::wording::quoted;
use pathfold_wire::{Detour, Difference, Finding, Ignore, Leaf, Likeness, Merge, Position, Remark, Witness};
use rustc_hash::FxHashMap;

use crate::output::{Reading, bytes};
use crate::pair::Pair;
use crate::policy::TRIAL_WORK;
use crate::rules::{Course, Judge, Rules, Ruling};
use crate::{doubts, results};

/// Of each output in a report.
const LONGEST_OUTPUT: usize = 1 << 16;

pub(crate) struct Trial {
    /// Nothing if the reference does not handle the input. It is unknown if the submission did not get to its end.
    pub(crate) verdict: Option<Likeness>,
    pub(crate) difference: Difference,
    /// The bytes of stdin that the reference has not read.
    pub(crate) unread: usize,
    pub(crate) work: u64,
    why_unknown: String,
    /// Why it is unknown, although the run has shown a verdict.
    pub(crate) doubt: Option<&'static str>,
}

/// `explains` costs time, and gives the lines of a function's differences and the route for the page.
pub(crate) fn run(code: &Code, pair: &Rc<Pair>, witness: &Witness, most_steps: u64, explains: bool) -> Trial {
    let mut trial = run_in_order(code, pair, witness, most_steps, explains, false);
    if trial.is_wrong() && pair.has_open_orders {
        let other = run_in_order(code, pair, witness, most_steps, false, true);
        trial.work += other.work;
        if (other.verdict, other.difference.outputs()) != (trial.verdict, trial.difference.outputs()) {
            trial.doubt = Some(doubts::ORDER);
        }
    }
    if let Some(doubt) = trial.doubt {
        (trial.verdict, trial.why_unknown) = (Some(Likeness::Unknown), doubt.to_owned());
        trial.difference.fault = None;
    }
    trial
}

fn run_in_order(
    code: &Code,
    pair: &Rc<Pair>,
    witness: &Witness,
    most_steps: u64,
    explains: bool,
    reverses: bool,
) -> Trial {
    let clerk = Rc::new(Clerk { explains, ..Clerk::default() });
    let rules = Rules::new(pair, clerk.clone(), most_steps, &witness.stdin);
    let mut explorer = walk(code, pair, &rules, witness, reverses);
    explorer.explore(u64::MAX, u64::MAX);
    let (course, mut cuts) = (rules.course.get(&explorer.path), explorer.take_cuts());
    let has_other_nan = cuts.extract_if(.., |it| it.message == Path::OTHER_NAN).count() > 0
        || pair.has_nan_constant
        || witness.inputs.iter().any(|it| it.value.to_lowercase().contains("nan"))
        || witness.stdin.windows(3).any(|it| it.eq_ignore_ascii_case(b"nan"));
    let why_unknown = cuts.pop().map(|it| it.message);
    let mut difference = Difference::default();
    let verdict = clerk
        .judge(&mut explorer.machine(), pair, &course, &mut difference)
        .unwrap_or(Some(Likeness::Unknown));
    let doubt = verdict.and_then(|it| doubt(&mut explorer.machine(), pair, it, has_other_nan));
    let inputs = explorer.path.witness(&Example::default()).inputs;
    (difference.stdin, difference.inputs) = (witness.stdin.clone(), inputs);
    difference.line = difference.place.as_ref().map(|it| it.line);
    if let Some(fault) = &mut difference.fault {
        (fault.witness.stdin, fault.witness.inputs) = (difference.stdin.clone(), difference.inputs.clone());
        fault.witness.entry = code.program.functions[pair.entries[1]].name.clone();
        fault.witness.output = difference.got.clone();
    }
    if let Some(routes) = pair.routes.borrow_mut().as_mut().filter(|_| explains) {
        let index = routes.iter().position(|it| it == witness).unwrap_or(routes.len());
        routes.extend((index == routes.len()).then(|| witness.clone()));
        difference.route = Some(route(index, clerk.steps.get()));
    }
    let work = explorer.path.work() + TRIAL_WORK;
    Trial {
        verdict,
        difference,
        unread: course.unread,
        work,
        why_unknown: why_unknown.unwrap_or_default(),
        doubt,
    }
}

fn doubt(machine: &mut Machine, pair: &Pair, verdict: Likeness, has_other_nan: bool) -> Option<&'static str> {
    if !has_other_nan && (verdict != Likeness::Different || !pair.ignore.contains(&Ignore::Text)) {
        return None;
    }
    let [expected, got] = Transcript::of(machine).outputs(machine);
    if has_other_nan && doubts::prints_nan(machine, [&expected, &got]) == Word::TRUE {
        return Some(doubts::NAN);
    }
    let loosest =
        pair.vocabulary.loosest_reading([&expected, &got]).filter(|_| verdict == Likeness::Different)?;
    let reading = Reading { ignore: &pair.ignore, spells: true, part: None };
    let is_wording = reading.mismatch_of_view(machine, &loosest, true) == Ok(Word::FALSE)
        && reading.mismatch(machine, [&expected, &got]) == Ok(Word::TRUE);
    is_wording.then_some(doubts::WORDING)
}

/// The run again, for the page. It ends in this leaf.
pub(crate) fn retracer<'p>(
    code: &'p Code,
    pair: &Rc<Pair>,
    witness: &Witness,
    most_steps: u64,
    leaf: Leaf,
) -> Explorer<'p> {
    let clerk = Rc::new(Clerk { leaf: Some(Box::new(leaf)), ..Clerk::default() });
    walk(code, pair, &Rules::new(pair, clerk, most_steps, &witness.stdin), witness, false)
}

fn walk<'p>(
    code: &'p Code,
    pair: &Pair,
    rules: &Rc<Rules>,
    witness: &Witness,
    reverses: bool,
) -> Explorer<'p> {
    let mut settings = pair.settings.with(|it| it.merge = Merge::None);
    (settings.watcher, settings.reverses_operands) = (None, reverses);
    let mut explorer = rules.walk(code, settings, SharedZ3::new(NoZ3), None);
    explorer.path.given = Some(Given::from_witness(witness));
    explorer
}

fn route(index: usize, steps: u32) -> Position {
    let (combines_values, splits_text, splits_inputs, bounds) = Default::default();
    let detour = Detour {
        contested: 0,
        finding: index as u32,
        combines_values,
        splits_text,
        splits_inputs,
        is_concrete: true,
        bounds,
    };
    Position { steps, names_variations: true, detour: Some(Box::new(detour)), ..Position::default() }
}

impl Trial {
    pub(crate) fn is_wrong(&self) -> bool {
        matches!(self.verdict, Some(Likeness::Different | Likeness::Faulty))
    }

    pub(crate) fn into_leaf(self, pair: &Pair) -> Leaf {
        let ([expected, got], fault) = (self.difference.outputs(), &self.difference.fault);
        let show = |text: &[u8]| match pair.are_programs {
            true => quoted(text),
            false => String::from_utf8_lossy(text).trim_end().replace('\n', "; "),
        };
        let (input, verb) =
            (self.difference.input_text(), if pair.are_programs { "prints" } else { "gives" });
        let message = match (self.verdict, fault) {
            (None, _) if self.why_unknown.is_empty() => format!("the reference does not handle {input}"),
            (Some(Likeness::Same), _) if expected.is_empty() => format!("the two agree on {input}"),
            (Some(Likeness::Same), _) => {
                format!("the two agree on {input}: the reference {verb} {}", show(expected))
            }
            (Some(Likeness::Different), _) => {
                format!("on {input}, the submission {verb} {} instead of {}", show(got), show(expected))
            }
            (_, Some(fault)) => format!(
                "on {input}, the submission meets a fault on line {}: {}",
                fault.place.line, fault.message
            ),
            _ => format!("on {input}, {}", self.why_unknown),
        };
        Leaf { verdict: self.verdict.unwrap_or_default(), example: self.difference, message }
    }
}

/// Keeps what a concrete run meets.
#[derive(Default)]
struct Clerk {
    explains: bool,
    leaf: Option<Box<Leaf>>,
    fault: RefCell<Option<Finding>>,
    /// The rest is kept only if it explains. These are the steps that the page counts.
    steps: Cell<u32>,
    /// The latest statement of each entry function.
    statements: Cell<[Option<Span>; 2]>,
    /// The latest step: its place, and the length of the undo log and the number of objects before it.
    latest: Cell<(Span, u32, u32)>,
    writers: RefCell<FxHashMap<(ObjectId, u64), Span>>,
}

impl Judge for Clerk {
    fn minds_each_step(&self) -> bool {
        self.explains
    }

    fn before_step(&self, explorer: &mut Explorer, _: &History<Course>) -> Step<bool> {
        let (path, (span, log, objects)) = (&mut explorer.path, self.latest.get());
        if !self.explains {
            return Ok(false);
        }
        for undo in path.state.log().since(log.min(path.state.log().length())) {
            if let Undo::Byte(object, offset, _) = *undo
                && object.0 < objects
                && matches!(path.state.objects().get(object), Some(it) if matches!(it.origin, pathfold_state::Origin::Input(_)))
            {
                self.writers.borrow_mut().insert((object, offset), span);
            }
        }
        let (at, frame) = (path.state.at(), *path.state.frame());
        let (node, mut statements) = (&frame.body.nodes[at.node], self.statements.get());
        if at.depth == 1 && node.kind == NodeKind::Statement {
            statements[usize::from(path.is_submission())] = Some(node.span);
            self.statements.set(statements);
        }
        self.steps.set(self.steps.get().saturating_add(u32::from(!frame.is_built_in)));
        // Only a function's writes are compared, and a log of every change would fill the memory of a long run.
        path.state.log_every_change(
            path.program.functions[path.entry].name != "main" && self.steps.get() < 1 << 20,
        );
        self.latest.set((path.span(), path.state.log().length(), path.state.objects().len() as u32));
        Ok(false)
    }

    fn store(&self, object: ObjectId, offset: u64, _: u8) {
        if self.explains {
            self.writers.borrow_mut().insert((object, offset), self.latest.get().0);
        }
    }

    fn fault<'p>(&self, path: &mut Path<'p>, fault: &Fault<'_, 'p>) -> Step<Ruling> {
        if self.leaf.is_some() {
            return Ok(Ruling::Settled(self.leaf.clone()));
        }
        let Explanation { message, related } = (fault.explain)(path, &Example::default());
        let mut finding = Finding::new(fault.kind, path.code.place(fault.at), message, Witness::default());
        let related = related.into_iter().filter(|it| !path.program.is_built_in(it.0));
        finding.related =
            related.map(|(span, message)| Remark::new(path.code.place(span), message)).collect();
        finding.replayed = true;
        *self.fault.borrow_mut() = Some(finding);
        Err(Halt::PathEnded)
    }

    fn verdict(&self, _: &mut Machine, _: &Course) -> Step<Ruling> {
        Ok(Ruling::Settled(self.leaf.clone()))
    }
}

impl Clerk {
    /// Once the run is over.
    fn judge(
        &self,
        machine: &mut Machine,
        pair: &Pair,
        course: &Course,
        found: &mut Difference,
    ) -> Step<Option<Likeness>> {
        let [expected, got] = Transcript::of(machine).outputs(machine);
        let mut texts = [&expected, &got]
            .map(|it| Vec::from_iter(bytes(it).into_iter().take(LONGEST_OUTPUT).map(|it| it.0)));
        set_outputs(found, &texts);
        found.fault = self.fault.take();
        let Some(their_end) = course.ends[0] else { return Ok(None) };
        machine.end_attempt();
        let reading = Reading { ignore: &pair.ignore, spells: true, part: None };
        let printed = reading.first_difference(machine, [&expected, &got])?;
        let last_steps = [0, 1].map(|side| {
            course.ends[side]
                .map(|end| self.statements.get()[side].filter(|_| !end.is_exit).unwrap_or(end.at))
        });
        // Where an output has ended too soon, the last call that printed is the nearest.
        let mut places =
            printed.map(|[theirs, own]| [theirs, own.or(got.last().map(|it| it.at)).or(last_steps[1])]);
        let printed_lengths = [found.expected.len(), found.got.len()];
        if !pair.are_programs {
            let alone = Course::of_reference_alone(course);
            let (entries, course, own_end) = match course.ends[1] {
                Some(end) => (pair.entries, course, end),
                None => ([pair.entries[0]; 2], &alone, their_end),
            };
            let results = results::compare(machine, entries, course, [their_end, own_end])?;
            let sides = 1 + usize::from(last_steps[1].is_some());
            for (text, result) in
                texts.iter_mut().zip(results.texts).take(sides).filter(|it| !it.1.is_empty())
            {
                text.extend(text.last().is_some_and(|&it| it != b'\n').then_some(b'\n'));
                text.extend(result.bytes());
            }
            set_outputs(found, &texts);
            let writer = |side: usize| self.writers.borrow().get(&results.first?[side]).copied();
            places = places.or((results.mismatch == Word::TRUE)
                .then(|| [0, 1].map(|side| writer(side).or(last_steps[side]))));
        }
        if places.is_some() && pair.routes.borrow().is_some() && self.explains {
            // Within a number, or in a function's results, the bytes say where.
            let offsets = reading.first_offsets(machine, [&expected, &got])?;
            let [theirs, own] = offsets.unwrap_or(printed_lengths.map(|it| it as u32));
            let rest = found.expected.bytes().skip(theirs as usize).zip(found.got.bytes().skip(own as usize));
            let common = rest.take_while(|(a, b)| a == b).count() as u32;
            found.parts_at = Some((theirs + common, own + common));
        }
        if let Some(fault) = &found.fault {
            found.place = Some(fault.place.clone());
            return Ok(Some(Likeness::Faulty));
        } else if course.ends[1].is_none() && printed.is_none_or(|[_, own]| own.is_none()) {
            return Ok(Some(Likeness::Unknown));
        }
        [found.reference_place, found.place] =
            places.unwrap_or_default().map(|it| it.map(|it| machine.code.place(it)));
        Ok(Some(if places.is_some() { Likeness::Different } else { Likeness::Same }))
    }
}

fn set_outputs(difference: &mut Difference, texts: &[Vec<u8>; 2]) {
    [difference.expected, difference.got] =
        texts.each_ref().map(|it| String::from_utf8_lossy(it).into_owned());
    // Two bytes that are not UTF-8 would look alike.
    if difference.expected == difference.got && texts[0] != texts[1] {
        [difference.expected, difference.got] = texts.each_ref().map(|text| {
            text.utf8_chunks().map(|it| format!("{}{}", it.valid(), it.invalid().escape_ascii())).collect()
        });
    }
    difference.output_bytes = texts.iter().any(|it| str::from_utf8(it).is_err()).then(|| texts.clone());
}
