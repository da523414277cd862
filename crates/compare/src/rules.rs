//! The rules by which a path runs the reference, then the submission, and then comes before its judge.

use std::cell::Cell;
use std::rc::Rc;

use pathfold_exec::{
    Code, Ending, Fault, Fork, Halt, Host, Loss, Machine, Next, Notice, Path, Settings, Step,
};
use pathfold_explore::{Explorer, Semantics, Setup, SharedObserver, Strategy};
use pathfold_ir::{Body, FunctionId, SlotId, Span, Type};
use pathfold_libc::paired::{self, Dice, History, Transcript};
use pathfold_smt::SharedZ3;
use pathfold_state::cell::COURSE;
use pathfold_state::{Ask, Frontier, LazyPointer, Mark, ObjectId, PointerKind, Value, Word};
use pathfold_wire::{Cut, CutReason, Leaf};

use crate::pair::Pair;
use crate::policy::{MOST_PIECES, SURPLUS_PIECES};

/// Concrete code runs for so many steps before the rules look again.
const STRIDE: u64 = 1 << 10;

/// Says what becomes of a path.
#[expect(unused_variables, reason = "the names document the methods")]
pub(crate) trait Judge {
    /// Whether it must come before every step.
    fn minds_each_step(&self) -> bool {
        false
    }

    /// Gives whether the reference pauses here, for the submission to catch up.
    fn before_step(&self, explorer: &mut Explorer, course: &History<Course>) -> Step<bool> {
        Ok(false)
    }

    /// The submission may meet one.
    fn fault<'p>(&self, path: &mut Path<'p>, fault: &Fault<'_, 'p>) -> Step<Ruling>;

    /// Both programs have ended.
    fn verdict(&self, machine: &mut Machine, course: &Course) -> Step<Ruling>;

    /// A cut has ended the path in the submission.
    fn cut_short(&self, path: &mut Path) {}

    fn store(&self, object: ObjectId, offset: u64, size: u8) {}

    fn strategy(&self) -> Option<Box<dyn Strategy>> {
        None
    }
}

pub(crate) enum Ruling {
    /// It is settled. Only a tree that is drawn needs the leaf.
    Settled(Option<Box<Leaf>>),
    Open(Cut),
}

/// How far the two programs have come. Each array has the reference's part first.
#[derive(Clone, Default)]
pub(crate) struct Course {
    turn: Turn,
    /// The values of the entry functions' parameters, and then of the hidden ones.
    pub(crate) arguments: Vec<[Value; 2]>,
    /// That of a reference which has paused is missing.
    pub(crate) ends: [Option<End>; 2],
    /// In a concrete run: the bytes that the reference has not read.
    pub(crate) unread: usize,
}

impl Course {
    /// As if the submission had been the reference.
    pub(crate) fn of_reference_alone(&self) -> Self {
        Self { arguments: self.arguments.iter().map(|it| [it[0]; 2]).collect(), ..self.clone() }
    }
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Turn {
    #[default]
    Running,
    Handover,
    Verdict,
}

#[derive(Clone, Copy)]
pub(crate) struct End {
    /// The result, or the status of `exit`.
    pub(crate) value: Option<Value>,
    pub(crate) is_exit: bool,
    pub(crate) at: Span,
}

pub(crate) struct Rules {
    pair: Rc<Pair>,
    judge: Rc<dyn Judge>,
    pub(crate) course: History<Course>,
    /// Of a concrete run.
    stdin: Vec<u8>,
    /// What one program may take since the last fork was resumed, and the count at that time.
    most_steps: u64,
    steps_before: Cell<u64>,
}

impl Rules {
    pub(crate) fn new(pair: &Rc<Pair>, judge: Rc<dyn Judge>, most_steps: u64, stdin: &[u8]) -> Rc<Self> {
        let (course, stdin) = (History::new(COURSE), stdin.to_vec());
        Rc::new(Self { pair: pair.clone(), judge, course, stdin, most_steps, steps_before: Cell::new(0) })
    }

    pub(crate) fn walk<'p>(
        self: &Rc<Self>,
        code: &'p Code,
        settings: Settings,
        z3: SharedZ3,
        dice: Option<Box<dyn Dice>>,
    ) -> Explorer<'p> {
        let setup = Setup { merge: settings.options.merge, settings, semantics: Some(self.clone()) };
        let mut explorer = Explorer::new(code, setup, self.pair.entries[0], z3);
        explorer.approximate();
        Transcript::begin(&mut explorer.path, dice);
        explorer
    }

    fn take_turn(&self, explorer: &mut Explorer) -> Step {
        if explorer.path.state.at().depth == 0 {
            return self.start(&mut explorer.machine());
        }
        match self.course.read(&explorer.path, |it| it.turn) {
            Turn::Running => self.run(explorer),
            Turn::Handover if explorer.goes_on() => {
                self.hand_over(&mut explorer.machine())?;
                self.run(explorer)
            }
            Turn::Handover => Err(Halt::PathEnded),
            Turn::Verdict => {
                let (course, observer) = (self.course.get(&explorer.path), explorer.observer().cloned());
                explorer.path.begin_attempt();
                let ruling = self.judge.verdict(&mut explorer.machine(), &course)?;
                let (path, host) = explorer.path_and_host();
                announce(ruling, path, host, observer.as_ref(), false);
                Err(Halt::PathEnded)
            }
        }
    }

    fn start(&self, machine: &mut Machine) -> Step {
        machine.start()?;
        let (program, frame) = (machine.program, *machine.state.frame());
        let is_foreign = |it: &&pathfold_ir::Global| it.initial.is_none() && !program.is_built_in(it.span);
        if let Some(name) = program.globals.values().find(is_foreign).and_then(|it| it.name.as_ref()) {
            return machine.unsupported(&format!("a comparison in which no file defines {name}"));
        }
        let mut arguments = Vec::new();
        for slot in argument_slots(machine, frame.function, frame.body) {
            let value = machine.state.peek_slot(frame.slot(slot));
            arguments.push([value, machine.twin_of(value)]);
        }
        self.course.change(machine, |it| it.arguments = arguments);
        Ok(())
    }

    fn hand_over(&self, machine: &mut Machine) -> Step {
        let ([reference, submission], program) = (self.pair.entries, machine.program);
        let [theirs, own] =
            self.pair.entries.map(|it| program.functions[it].body.as_ref().expect("an entry has a body"));
        let unread = machine.given.as_mut().map_or(0, |given| given.unread(None).len());
        let (course, their_slots) = (self.course.get(machine), argument_slots(machine, reference, theirs));
        paired::begin_submission(machine, &self.stdin);
        machine.state.drop_frames();
        machine.enter_function(submission, own);
        for (index, slot) in argument_slots(machine, submission, own).into_iter().enumerate() {
            let ty = own.slots[slot].ty;
            let value = match course.arguments.get(index).map(|it| it[1]).filter(|&it| it != Value::Unset) {
                Some(value) => {
                    match [theirs.slots[their_slots[index]].ty, ty].map(|it| program.types.scalar(it)) {
                        [Some(from), Some(to)] if from != to => machine.convert(value, from, to)?,
                        _ => value,
                    }
                }
                // The reference takes no arguments from its command line, so there are none.
                None if index == 0 => Value::Known(1),
                None => {
                    let lazy = LazyPointer::new(Ask::new(own.parameter_name(slot), "parameter"), ty);
                    let length = Some(Word::size(u64::from(index == 1)));
                    machine.lazy_pointer(LazyPointer { length, kind: PointerKind::Arguments, ..lazy })
                }
            };
            machine.assign(slot, value);
        }
        self.course.change(machine, |it| (it.turn, it.unread) = (Turn::Running, unread));
        machine.end_attempt();
        self.steps_before.set(machine.ledger.steps);
        Ok(())
    }

    /// One step of the program whose turn it is.
    fn run(&self, explorer: &mut Explorer) -> Step {
        if self.judge.before_step(explorer, &self.course)? {
            self.course.change(&mut explorer.path, |it| it.turn = Turn::Handover);
            return Ok(());
        }
        explorer.arrive()?;
        let stride = if explorer.minds_each_step() || self.judge.minds_each_step() { 0 } else { STRIDE };
        let observer = explorer.observer().cloned();
        let (path, search) = explorer.path_and_host();
        let mut referee = Referee { search, judge: &*self.judge, observer, end: None, is_cut: false };
        let mut machine = Machine::new(path, &mut referee);
        let next = self.keep_to_limits(&mut machine).and_then(|()| machine.run_nodes(stride, true));
        let Referee { end, mut is_cut, .. } = referee;
        let step = match (next, end) {
            (_, Some(end)) => self.note_end(&mut explorer.machine(), end),
            (Ok(next), _) => {
                let follows_edge = matches!(next, Next::Node(_));
                // A path that is parked has not moved, and one that a loop's bound cuts has.
                explorer
                    .proceed(next)
                    .inspect_err(|_| is_cut = follows_edge && explorer.path.state.at().arriving)
            }
            (Err(halt), _) => {
                is_cut |= stride > 0 && explorer.path.state.at().arriving;
                Err(halt)
            }
        };
        if step == Err(Halt::PathEnded) && is_cut && explorer.path.is_submission() {
            self.judge.cut_short(&mut explorer.path);
        }
        step
    }

    fn keep_to_limits(&self, machine: &mut Machine) -> Step {
        let [expected, got] = Transcript::of(machine).piece_counts(machine);
        if machine.ledger.steps - self.steps_before.get() > self.most_steps {
            machine.cut(CutReason::MaxSteps, format!("a run takes more than {} steps", self.most_steps))
        } else if got > 2 * expected + SURPLUS_PIECES {
            machine.limit("the submission prints far more than the reference")
        } else if expected > MOST_PIECES {
            machine.limit(&format!("the reference prints more than {MOST_PIECES} characters and numbers"))
        } else {
            Ok(())
        }
    }

    fn note_end(&self, machine: &mut Machine, end: End) -> Step {
        machine.escape()?;
        machine.end_attempt();
        let (side, turn) = if machine.is_reference() { (0, Turn::Handover) } else { (1, Turn::Verdict) };
        self.course.change(machine, |it| (it.ends[side], it.turn) = (Some(end), turn));
        Ok(())
    }
}

impl Semantics for Rules {
    fn step(&self, explorer: &mut Explorer) -> Step {
        let step = self.take_turn(explorer);
        if step == Err(Halt::PathEnded) {
            self.steps_before.set(explorer.path.ledger.steps);
        }
        step
    }

    fn strategy(self: Rc<Self>) -> Option<Box<dyn Strategy>> {
        self.judge.strategy()
    }
}

/// The parameters, then the place for a structure that is returned, and the arguments after `...`.
fn argument_slots(path: &Path, function: FunctionId, body: &Body) -> Vec<SlotId> {
    let returns_record =
        matches!(path.program.types[path.program.signature(function).result], Type::Record(_));
    body.parameters
        .iter()
        .copied()
        .chain(body.result.filter(|_| returns_record))
        .chain(body.variadic)
        .collect()
}

fn announce(
    ruling: Ruling,
    path: &Path,
    search: &mut dyn Host,
    observer: Option<&SharedObserver>,
    is_partial: bool,
) {
    match (ruling, observer) {
        (Ruling::Open(cut), _) => {
            search.cut(path, cut, if is_partial { Loss::SomeInputs } else { Loss::Path })
        }
        (Ruling::Settled(Some(leaf)), Some(observer)) => {
            observer.borrow_mut().compared(path, *leaf, is_partial)
        }
        (Ruling::Settled(_), _) => {}
    }
}

/// Stands before the search, and keeps a program's faults and its end from it.
struct Referee<'a> {
    search: &'a mut dyn Host,
    judge: &'a dyn Judge,
    observer: Option<SharedObserver>,
    end: Option<End>,
    is_cut: bool,
}

impl Host for Referee<'_> {
    fn report<'p>(&mut self, path: &mut Path<'p>, fault: &Fault<'_, 'p>) -> Step {
        if path.is_submission() {
            let ruling = self.judge.fault(path, fault)?;
            announce(ruling, path, self.search, self.observer.as_ref(), !fault.is_certain);
        } else if fault.is_certain {
            let why =
                format!("the reference meets a fault of the kind {}, so the input is not valid", fault.kind);
            self.search.end(path, Ending::Dropped(&why))?;
        }
        Ok(())
    }

    fn end(&mut self, path: &mut Path, ending: Ending) -> Step {
        match ending {
            Ending::Return(value) => self.end = Some(End { value, is_exit: false, at: path.span() }),
            Ending::Exit(_, value) => self.end = Some(End { value, is_exit: true, at: path.span() }),
            Ending::Fault => {}
            Ending::Dropped(why) if path.is_submission() => {
                let message = format!("the submission leaves out inputs that the reference handles: {why}");
                self.cut(path, path.cut_here(CutReason::Unsupported, message), Loss::Path);
            }
            Ending::Dropped(_) => self.search.end(path, ending)?,
        }
        Ok(())
    }

    fn cut(&mut self, path: &Path, cut: Cut, loss: Loss) {
        self.is_cut |= loss == Loss::Path;
        self.search.cut(path, cut, loss);
    }

    fn store(&mut self, object: ObjectId, offset: u64, size: u8) {
        self.judge.store(object, offset, size);
        self.search.store(object, offset, size);
    }

    fn choose<'p>(&mut self, path: &mut Path<'p>, fork: &Fork<'_, 'p>) -> Step<u32> {
        self.search.choose(path, fork)
    }

    fn assume(&mut self, path: &Path, is_decision: bool) {
        self.search.assume(path, is_decision);
    }

    fn exceed(&mut self, path: &mut Path, frontier: &Frontier, condition: Word) -> Step {
        self.search.exceed(path, frontier, condition)
    }

    fn escape(&mut self) -> Step {
        self.search.escape()
    }

    fn meet(&mut self, path: &mut Path) -> Step {
        self.search.meet(path)
    }

    fn enter(&mut self, path: &mut Path, callee: FunctionId) -> (Mark, u32) {
        self.search.enter(path, callee)
    }

    fn holds(&self, mark: &Mark) -> bool {
        self.search.holds(mark)
    }

    fn notice(&mut self, path: &Path, notice: Notice) {
        self.search.notice(path, notice);
    }
}
