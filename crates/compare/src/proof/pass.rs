//! One walk of a proof: what happens at the anchor of a loop, and at the end of both programs.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use pathfold_exec::{Fault, FirstUse, Halt, Machine, Path, Step};
use pathfold_explore::Explorer;
use pathfold_flow::LoopId;
use pathfold_ir::{FunctionId, Id, NodeId, Operand, Scalar, Storage, Terminator};
use pathfold_libc::paired::{Checkpoint, History, Transcript};
use pathfold_prove::Footprint;
use pathfold_state::cell::{LATEST_VISIT, PROOF_VISITS, TRANSCRIPT};
use pathfold_state::{Compound, InputType, Mark, Value, Word};
use pathfold_wire::CutReason;
use rustc_hash::{FxHashMap, FxHashSet};

use super::anchor::{self, Anchor};
use super::facts::{self, Fact, Setting, View};
use super::lead::Lead;
use crate::output::{Part, Reading};
use crate::pair::Pair;
use crate::rules::{Course, Judge, Ruling};
use crate::{doubts, results};

/// Of the numbers that a loop's variables are compared with, so many may come from inputs, and from variables.
const MOST_BOUNDS: usize = 4;

/// In place of a visit: the first iteration is running apart.
const PEELED: u64 = u64::MAX;

#[derive(Clone, Copy)]
pub(super) struct Method {
    pub(super) anchor: Anchor,
    /// Whether a loop between known numbers is simply run.
    pub(super) unrolls_counts: bool,
    /// Whether each program runs the first iteration of an innermost loop apart. One may then lead in its output.
    pub(super) peels: [bool; 2],
}

/// What the passes so far have learnt. Each pass checks all of it again, so the keys bear only on precision.
#[derive(Default)]
pub(super) struct Knowledge {
    /// Each with the number of times that it has grown.
    footprints: RefCell<FxHashMap<Key, (Footprint, u32)>>,
    facts: RefCell<FxHashMap<Vec<Link>, Vec<Fact>>>,
    /// The loops whose iterations may end their output in a digit.
    digit_ends: RefCell<FxHashSet<Key>>,
    pub(super) has_changed: Cell<bool>,
}

/// A loop's anchor, the first slot of its frame, and the number of objects.
type Key = (FunctionId, NodeId, u32, usize);

/// A loop, the age of its footprint, and the numbers of its bounds and of its scalars.
type Link = (Key, u32, usize, usize);

/// A program has come to a loop.
struct Visit {
    key: Key,
    footprint: Footprint,
    /// Names the facts.
    lineage: Vec<Link>,
    setting: Setting,
    states: Vec<Vec<u64>>,
    /// The values that stand for any iteration.
    now: View,
    arrival: Progress,
    /// Only of the submission.
    output: Output,
    /// The state on arrival.
    mark: Mark,
    transcript: u32,
}

/// How the two outputs stand at an anchor.
#[derive(Default)]
struct Output {
    lead: Lead,
    /// Whether what both have printed may end in a digit.
    ends_in_digit: bool,
}

/// How far a program has come with its input and output.
#[derive(Clone)]
struct Progress {
    checkpoint: Checkpoint,
    drawn_inputs: usize,
}

#[derive(Clone, Default)]
struct Visits {
    /// The reference's, and as many of the submission's as have followed them.
    lists: [Vec<Rc<Visit>>; 2],
    /// The visit of which the reference has ended an iteration, and how.
    pause: Option<Rc<(usize, View, Progress)>>,
}

pub(super) struct Pass {
    pair: Rc<Pair>,
    method: Method,
    knowledge: Rc<Knowledge>,
    anchors: RefCell<FxHashMap<(FunctionId, LoopId), NodeId>>,
    visits: History<Visits>,
}

impl Judge for Pass {
    fn minds_each_step(&self) -> bool {
        true
    }

    fn before_step(&self, explorer: &mut Explorer, _: &History<Course>) -> Step<bool> {
        let (machine, at) = (&explorer.path, explorer.path.state.at());
        let Some(of) = machine.loops().innermost(at.node).filter(|_| at.arriving && at.instr == 0) else {
            return Ok(false);
        };
        let function = machine.state.frame().function;
        if *self
            .anchors
            .borrow_mut()
            .entry((function, of))
            .or_insert_with(|| self.method.anchor.node(machine, of))
            != at.node
        {
            return Ok(false);
        }
        let machine = &mut explorer.machine();
        match machine.state.peek(LATEST_VISIT.of(of.index())) {
            None if self.method.unrolls_counts && anchor::is_counted(machine, of) => Ok(false),
            None if self.method.peels[usize::from(machine.is_submission())]
                && anchor::is_innermost(machine, of) =>
            {
                machine.state.set(LATEST_VISIT.of(of.index()), Some(PEELED));
                Ok(false)
            }
            None | Some(PEELED) => self.arrive(machine, of).and(Ok(false)),
            Some(index) => match self.end_iteration(machine, index as usize)? {
                Some(pauses) => Ok(pauses),
                // All that was walked with the smaller footprint is void.
                None => {
                    explorer.give_up();
                    Err(Halt::PathEnded)
                }
            },
        }
    }

    fn fault<'p>(&self, path: &mut Path<'p>, fault: &Fault<'_, 'p>) -> Step<Ruling> {
        Ok(Ruling::Open(
            path.cut_here(CutReason::Unproved, format!("a fault of the kind {} may happen", fault.kind)),
        ))
    }

    fn verdict(&self, machine: &mut Machine, course: &Course) -> Step<Ruling> {
        let visits = self.visits.get(machine);
        let ([Some(theirs), Some(own)], true) = (course.ends, visits.lists[0].len() == visits.lists[1].len())
        else {
            return fail(machine, "the submission ends while the reference is in a loop");
        };
        self.require_same_output(machine, &visits, None, Some([0, 0]))?;
        if !self.pair.are_programs {
            let mismatch = results::compare(machine, self.pair.entries, course, [theirs, own])?.mismatch;
            require(machine, mismatch, "the results may differ")?;
        }
        Ok(Ruling::Settled(None))
    }
}

impl Pass {
    pub(super) fn new(pair: &Rc<Pair>, method: Method, knowledge: &Rc<Knowledge>) -> Self {
        let (pair, knowledge) = (pair.clone(), knowledge.clone());
        Self { pair, method, knowledge, anchors: RefCell::default(), visits: History::new(PROOF_VISITS) }
    }

    fn arrive(&self, machine: &mut Machine, of: LoopId) -> Step {
        machine.begin_attempt();
        machine.escape()?;
        let (visits, side) = (self.visits.get(machine), usize::from(machine.is_submission()));
        let index = visits.lists[side].len();
        let partner = visits.lists[0].get(index).filter(|_| side == 1);
        let arrival = progress(machine)?;
        let guesses_lead = self.method.peels != [false; 2];
        let mut output = match partner {
            Some(partner) => self.require_same_progress(
                machine,
                &visits,
                &partner.arrival,
                &arrival,
                (!guesses_lead).then_some([0, 0]),
            )?,
            None if side == 1 => return fail(machine, "the submission has a loop that the reference lacks"),
            None => Output::default(),
        };
        make_pointer_inputs(machine)?;

        let (frame, node) = (*machine.state.frame(), machine.state.at().node);
        let key = (frame.function, node, frame.base, machine.state.objects().len());
        output.ends_in_digit |= self.knowledge.digit_ends.borrow().contains(&key);
        let new = || (Footprint::new(machine, of, node), 0);
        let (footprint, age) = self.knowledge.footprints.borrow_mut().entry(key).or_insert_with(new).clone();
        let Some(mut own) = View::of(machine, &footprint) else {
            return fail(machine, "the loop's state has several shapes");
        };
        own.scalars.extend(output.lead.scalars());
        let (mut lineage, mut states, entry, others) = match partner {
            Some(it) => (it.lineage.clone(), it.states.clone(), it.setting.entry.clone(), it.now.clone()),
            None => Default::default(),
        };
        states.extend(own.scalars.iter().map(|it| facts::states(machine, it.slot)));
        let bounds = bounds(machine, of, &own);
        lineage.push((key, age, bounds.len(), own.scalars.len()));
        let setting =
            Setting { others: (entry.scalars.len(), entry.arrays.len()), entry: entry.then(own), bounds };
        self.knowledge.facts.borrow_mut().entry(lineage.clone()).or_insert_with(|| {
            self.knowledge.has_changed.set(true);
            facts::guesses(&setting, &states)
        });
        let facts = self.weed(machine, &lineage, &setting, &setting.entry)?;
        machine.end_attempt();

        Transcript::of(machine).skip_ahead(machine);
        let (mark, transcript) = (machine.mark(), machine.state.peek(TRANSCRIPT));
        let now = facts::assume(machine, &footprint, &setting, &facts, &others)?;
        machine.end_attempt();
        machine.state.set(LATEST_VISIT.of(of.index()), Some(index as u64));
        output.lead = output.lead.with_values(&now.scalars);
        let visit =
            Visit { key, footprint, lineage, setting, states, now, arrival, output, mark, transcript };
        self.visits.change(machine, |it| it.lists[side].push(Rc::new(visit)));
        Ok(())
    }

    /// Gives whether the reference pauses, and nothing if the loop has changed more than was thought.
    fn end_iteration(&self, machine: &mut Machine, index: usize) -> Step<Option<bool>> {
        machine.begin_attempt();
        machine.escape()?;
        let (visits, is_submission) = (self.visits.get(machine), machine.is_submission());
        let visit = &visits.lists[usize::from(is_submission)][index];
        // What is read and printed has its own checks.
        let (mut footprint, transcript) = (visit.footprint.clone(), machine.state.peek(TRANSCRIPT));
        machine.state.set(TRANSCRIPT, visit.transcript);
        let has_grown = footprint.cover(machine, &visit.mark);
        machine.state.set(TRANSCRIPT, transcript);
        if has_grown == Some(true) {
            self.knowledge
                .footprints
                .borrow_mut()
                .entry(visit.key)
                .and_modify(|it| *it = (footprint, it.1 + 1));
            self.knowledge.has_changed.set(true);
            return Ok(None);
        }
        let own = progress(machine)?;
        let Some(mut after) = has_grown
            .and_then(|_| View::of(machine, &footprint))
            .filter(|_| own.checkpoint.is_like(&visit.arrival.checkpoint))
        else {
            return fail(machine, "an iteration changes the shape of the state");
        };
        if !is_submission {
            self.weed(machine, &visit.lineage, &visit.setting, &after)?;
            machine.end_attempt();
            self.visits.change(machine, |it| it.pause = Some(Rc::new((index, after, own))));
            return Ok(Some(true));
        }
        let has_followed = visits.lists[0].len() == visits.lists[1].len();
        let Some((_, others, theirs)) = visits.pause.as_deref().filter(|it| it.0 == index && has_followed)
        else {
            return fail(machine, "the submission's loop goes on where the reference's does not");
        };
        let output =
            self.require_same_progress(machine, &visits, theirs, &own, Some(visit.output.lead.lengths()))?;
        if !output.lead.is_like(&visit.output.lead) {
            return fail(machine, "an iteration changes what one program has yet to print");
        }
        after.scalars.extend(output.lead.scalars());
        if output.ends_in_digit && !visit.output.ends_in_digit {
            self.knowledge.digit_ends.borrow_mut().insert(visit.key);
            self.knowledge.has_changed.set(true);
        }
        self.weed(machine, &visit.lineage, &visit.setting, &others.then(after))?;
        Err(Halt::PathEnded)
    }

    /// Drops the facts that may not hold, and gives the rest. Nothing forks after it in its step.
    fn weed(
        &self,
        machine: &mut Machine,
        lineage: &[Link],
        setting: &Setting,
        now: &View,
    ) -> Step<Vec<Fact>> {
        let (all, mut kept) = (self.knowledge.facts.borrow()[lineage].clone(), Vec::new());
        for fact in &all {
            if kept.iter().any(|it| fact.follows_from(it))
                || !machine.may(machine.not(fact.holds(machine, setting, now)))?
            {
                kept.push(fact.clone());
            }
        }
        if kept.len() < all.len() {
            self.knowledge.has_changed.set(true);
            self.knowledge.facts.borrow_mut().insert(lineage.to_vec(), kept.clone());
        }
        Ok(kept)
    }

    fn require_same_progress(
        &self,
        machine: &mut Machine,
        visits: &Visits,
        theirs: &Progress,
        own: &Progress,
        lead: Option<[usize; 2]>,
    ) -> Step<Output> {
        if (theirs.checkpoint.items, theirs.drawn_inputs) != (own.checkpoint.items, own.drawn_inputs) {
            return fail(machine, "the two have not read the same");
        }
        self.require_same_output(machine, visits, Some(theirs.checkpoint.pieces), lead)
    }

    /// Since the latest loop that both have come to, and up to a piece of the reference's or its end. Without the
    /// lengths of a lead, those are guessed.
    fn require_same_output(
        &self,
        machine: &mut Machine,
        visits: &Visits,
        until: Option<usize>,
        lead: Option<[usize; 2]>,
    ) -> Step<Output> {
        let mut outputs = Transcript::of(machine).outputs(machine);
        outputs[0].truncate(until.unwrap_or(usize::MAX));
        let latest = visits.lists[1].last();
        for (side, output) in outputs.iter_mut().enumerate() {
            if let Some(latest) = latest {
                let since = visits.lists[side][visits.lists[1].len() - 1].arrival.checkpoint.pieces;
                output.splice(..since, latest.output.lead.0[side].iter().copied());
            }
        }
        let lengths = lead.unwrap_or_else(|| Lead::guess(&outputs));
        let lead = Lead::split_off(&mut outputs, lengths);
        let follows_digit = latest.is_some_and(|it| it.output.ends_in_digit);
        let part =
            (latest.is_some() || until.is_some()).then_some(Part { follows_digit, is_last: until.is_none() });
        let reading = Reading { ignore: &self.pair.ignore, spells: true, part };
        let mismatch = reading.mismatch(machine, [&outputs[0], &outputs[1]])?;
        require(machine, mismatch, "the two may print differently")?;
        if self.pair.may_have_other_nans {
            require(machine, doubts::prints_nan(machine, [&outputs[0], &outputs[1]]), doubts::NAN)?;
        }
        Ok(Output { lead, ends_in_digit: reading.leaves_digit(machine, &outputs[1])? })
    }
}

fn fail<T>(machine: &mut Machine, why: &str) -> Step<T> {
    machine.cut(CutReason::Unproved, why.to_owned())
}

fn require(machine: &mut Machine, mismatch: Word, why: &str) -> Step {
    if machine.may(mismatch)? { fail(machine, why) } else { Ok(()) }
}

fn progress(machine: &mut Machine) -> Step<Progress> {
    let Some(checkpoint) = Transcript::of(machine).checkpoint(machine) else {
        return fail(machine, "the program has looked ahead in its input");
    };
    let (drawn, taken) = machine.drawn_inputs();
    Ok(Progress { checkpoint, drawn_inputs: if machine.is_reference() { drawn.len() } else { taken } })
}

/// One that is first used in an iteration would change the shape of the state.
fn make_pointer_inputs(machine: &mut Machine) -> Step {
    let (frame, node) = (*machine.state.frame(), machine.state.at().node);
    for slot in frame.body.slots.ids().filter(|&it| frame.body.slots[it].storage == Storage::Value) {
        if let Value::Compound(id) = machine.state.peek_slot(frame.slot(slot))
            && machine.code.liveness(&frame).is_live(node, slot)
            && let Compound::Lazy(holder) = machine.compound(id)
        {
            let pointer = machine.initialise_lazily(holder, FirstUse::NullTest)?;
            machine.assign(slot, pointer);
        }
    }
    Ok(())
}

/// The numbers that a loop's variables may well be bounded by: the constants of its tests, the variables that it does
/// not change, and the latest inputs.
fn bounds(path: &Path, of: LoopId, own: &View) -> Vec<Word> {
    let (frame, node, mut bounds) = (path.state.frame(), path.state.at().node, vec![Word::size(0)]);
    for test in anchor::tests(path, of) {
        if let Terminator::Branch { condition, .. } = frame.body.nodes[test].terminator
            && matches!(condition.ty, Scalar::Int { .. })
        {
            let constant = |it| {
                if let Operand::Constant(bits) = it { Some(facts::widened(bits, condition.ty)) } else { None }
            };
            bounds.extend([condition.left, condition.right].into_iter().filter_map(constant));
        }
    }
    let slots = frame.body.slots.iter().filter(|&(id, slot)| {
        slot.name.is_some()
            && path.code.liveness(frame).is_live(node, id)
            && own.scalars.iter().all(|it| it.slot != Some(id))
    });
    let variables = slots.filter_map(|(id, slot)| {
        match (path.state.peek_slot(frame.slot(id)), path.program.types.scalar(slot.ty)?) {
            (Value::Pointer(variable), Scalar::Int { bits, signed }) if slot.storage == Storage::Object => {
                let value = path.summarised_value(variable.object, Word::size(0), bits / 8);
                Some(path.resize(path.as_number(value, bits)?.bits, 64, signed))
            }
            (Value::Pointer(pointer), Scalar::Pointer) => Some(path.offset_of(pointer)),
            (value, Scalar::Int { bits, signed }) => {
                Some(path.resize(path.as_number(value, bits)?.bits, 64, signed))
            }
            _ => None,
        }
    });
    bounds.extend(variables.take(MOST_BOUNDS));
    let inputs = Vec::from_iter(path.inputs().filter_map(|input| match input.ty {
        InputType::Int(kind) if kind.bits() > 8 => Some(path.resize(input.value, 64, kind.is_signed())),
        InputType::Pointer(_) => Some(input.value),
        _ => None,
    }));
    bounds.extend(inputs.into_iter().take(MOST_BOUNDS));
    let mut seen = FxHashSet::default();
    bounds.retain(|&it| seen.insert(it));
    bounds
}
