//! Following one path again from its decisions, and noting what a snapshot will say of it.

use std::cell::RefCell;
use std::ops::Range;
use std::rc::Rc;

use pathfold_exec::{Example, Fault, Halt, Notice, Path, Purpose, Step};
use pathfold_explore::Strategy;
use pathfold_ir::Span;
use pathfold_smt::{Answer, Term};
use pathfold_state::{Pointer, Registers, Word};
use pathfold_wire::{Decision, Kind, Position, TreeKind};

use crate::recorder::Recorder;
use crate::threads::History;
use crate::view::View;

/// Where to go, and what has been seen on the way.
#[derive(Default)]
pub(crate) struct Guide {
    position: Position,
    /// How many decisions have been followed.
    followed: usize,
    /// While a region is explored for the sake of this one of its groups.
    group: Option<u32>,
    /// The origin of each clause of the path condition, and the decision that added it.
    pub(super) clauses: Vec<(Span, Option<u32>)>,
    /// The clauses that only say what a string is.
    pub(super) definitions: Vec<Range<usize>>,
    pub(super) step: LastStep,
    pub(super) fault: Option<MetFault>,
    pub(super) history: History,
}

/// The fault at which the path has stopped.
pub(super) struct MetFault {
    pub(super) kind: Kind,
    /// Inputs that meet it, and what goes wrong on those.
    pub(super) example: Example,
    pub(super) message: String,
    pub(super) touch: Option<Touch>,
    pub(super) clauses_before: usize,
}

/// The memory that an instruction is being checked for.
#[derive(Clone, Copy)]
pub(super) struct Touch {
    pub(super) pointer: Pointer,
    pub(super) length: Word,
    /// The instruction, among those of its step.
    by: (u32, u32),
}

/// What the step that is running, or has just run, has done.
#[derive(Default)]
pub(super) struct LastStep {
    pub(super) at: Registers,
    pub(super) log: u32,
    pub(super) thread: usize,
    /// How often a thread had been chosen before it.
    pub(super) choices: u64,
    /// Each with the length of the path condition at the time.
    pub(super) queries: Vec<(Term, Purpose, Answer, usize)>,
    pub(super) nodes: Vec<TreeKind>,
    pub(super) side: Option<u32>,
    touch: Option<Touch>,
}

impl Guide {
    pub(crate) fn new(position: &Position) -> Self {
        Self { position: position.clone(), ..Self::default() }
    }

    pub(crate) fn has_followed_all(&self) -> bool {
        self.followed == self.position.decisions.len() && self.group.is_none()
    }

    pub(crate) fn notice(&mut self, path: &Path, notice: Notice) {
        let (at, clauses) = (path.state.at(), path.solver.depth());
        match notice {
            Notice::Query(term, purpose, outcome) if self.group.is_none() => {
                self.step.queries.push((term, purpose, outcome.answer, clauses));
            }
            Notice::Access(pointer, length) => {
                self.step.touch = Some(Touch { pointer, length, by: (at.depth, at.instr) })
            }
            Notice::Deed(deed) => self.history.note(&View(path), deed),
            Notice::Definitions(first) => self.definitions.push(first..clauses),
            _ => {}
        }
    }

    pub(crate) fn note_clause(&mut self, path: &Path, is_decision: bool) {
        let (position, decision) =
            (path.solver.depth(), self.followed.checked_sub(1).filter(|_| is_decision));
        self.clauses.truncate(position);
        self.definitions.retain(|clauses| clauses.end <= position);
        self.clauses.push((path.span(), decision.map(|index| index as u32)));
    }

    pub(crate) fn note_node(&mut self, kind: &TreeKind) {
        // What a step did says more than that a thread is chosen after it.
        let is_choice =
            matches!(kind, TreeKind::Fork { sides, .. } if sides.iter().any(|it| it.prospect.is_some()));
        if self.group.is_none() && !is_choice {
            self.step.nodes.push(kind.clone());
            self.step.side = None;
        }
    }
}

/// The strategy that takes the sides which the recorder's guide names, and ends the path at its position.
pub(crate) struct Retrace(pub(crate) Rc<RefCell<Recorder>>);

impl Retrace {
    /// Also tells `action` whether the path is at the position.
    fn with_guide<T>(&self, action: impl FnOnce(&mut Guide, bool) -> T) -> T {
        let Recorder { guide, steps_since_decision, .. } = &mut *self.0.borrow_mut();
        let guide = guide.as_mut().expect("the recorder of a retraced path has a guide");
        action(guide, guide.has_followed_all() && *steps_since_decision >= guide.position.steps)
    }
}

impl Strategy for Retrace {
    fn goes_on(&mut self, path: &Path) -> bool {
        self.with_guide(|guide, is_there| {
            let is_shown = !path.state.frame().is_built_in && guide.group.is_none();
            if is_shown && !is_there {
                let (at, log, thread) = (path.state.at(), path.state.log().length(), path.state.running());
                guide.step =
                    LastStep { at, log, thread, choices: View(path).choices(), ..LastStep::default() };
            }
            !(is_shown && is_there)
        })
    }

    /// The later sides stay, since the undo log shows the forks that have some.
    fn order(&mut self, _: &mut Path, sides: &mut Vec<u32>) {
        self.with_guide(|guide, _| {
            match guide.position.decisions.get(guide.followed) {
                _ if guide.group.is_some() => return,
                Some(&Decision::Side(side)) if let Some(index) = sides.iter().position(|&it| it == side) => {
                    sides.truncate(index + 1);
                    guide.step.side = Some(side);
                }
                Some(&Decision::Both(group)) => guide.group = Some(group),
                _ => return sides.clear(),
            }
            guide.followed += 1;
        });
    }

    /// At the one that the position names, the path ends with the inputs that meet it.
    fn meet_fault<'p>(&mut self, path: &mut Path<'p>, fault: &Fault<'_, 'p>) -> Step {
        use Kind::*;
        let Fault { kind, at, condition, explain, .. } = *fault;
        self.with_guide(|guide, is_there| {
            if !is_there || guide.position.fault.as_deref() != Some(&(kind, path.code.place(at))) {
                return Ok(());
            }
            let is_about_memory = matches!(
                kind,
                OutOfBounds | UseAfterFree | UseAfterScope | DoubleFree | InvalidFree | MemoryLeak
            );
            let here = (path.state.at().depth, path.state.at().instr);
            let touch = guide.step.touch.filter(|touch| is_about_memory && touch.by == here);
            let Some(example) = path.example(condition)? else { return Ok(()) };
            let (message, clauses_before) = (explain(path, &example).message, path.solver.depth());
            if let Word::Symbolic { term, .. } = condition {
                guide.note_clause(path, false);
                path.solver.assume(&mut path.values.terms_mut(), term);
            }
            guide.fault = Some(MetFault { kind, example, message, touch, clauses_before });
            Err(Halt::PathEnded)
        })
    }

    fn insists_on_combining(&self) -> Option<bool> {
        self.with_guide(|guide, _| Some(guide.group.is_some()))
    }

    fn first_group(&mut self) -> Option<usize> {
        self.with_guide(|guide, _| guide.group.take().map(|group| group as usize))
    }
}
