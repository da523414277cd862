//! What a path has done and approximated, and how that is told to the user.

use pathfold_exec::{place, side_label};
use pathfold_flow::{Handling, Point};
use pathfold_ir::{Callee, FunctionId, NodeId, NodeKind, Op, Program, SlotId};
use pathfold_state::ObjectId;
use pathfold_state::cell::NOTES;
use pathfold_wire::{Conflict, Finding, Remark};

use super::{Plan, Tracer, Zeal};

/// A longer trace loses its middle.
const LONGEST_TRACE: usize = 120;
const MOST_CONFLICTS: usize = 6;
const CONDITIONS_IN_CONFLICT: usize = 6;

#[derive(Clone, Default)]
pub(crate) struct Evidence {
    pub(crate) trace: Option<Trace>,
    /// Why the first chance of the fault could not be ruled out.
    pub(crate) doubt: Option<String>,
    pub(crate) conflicts: Vec<Conflict>,
    pub(crate) skipped: Vec<FunctionId>,
}

#[derive(Clone)]
pub(crate) struct Trace {
    pub(crate) steps: Vec<Remark>,
    pub(crate) approximations: Vec<Remark>,
    pub(crate) finding: Finding,
    /// Whether it begins with a call of the library that fails, which that can whatever state the program is in.
    pub(crate) is_failure: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Note {
    Node,
    Skipped(FunctionId),
    Opaque,
    /// Up to this node.
    Sliced(Option<NodeId>),
    Widened,
    /// What is kept of the loop, by the number of its text.
    Invariant(u64),
    /// An unknown value was made for a slot, with its object if it is a pointer.
    Made(FunctionId, SlotId, Option<ObjectId>),
    /// A read from a stream fails.
    Failed,
    /// The watch begins.
    Origin,
    /// The search has lost sight of what it watches.
    Lost,
    /// The sink ran without the fault.
    Passed,
}

impl Plan {
    fn is_at_source(&self, point: Point) -> bool {
        self.target
            .source
            .is_some_and(|source| (source.function, source.node) == (point.function, point.node))
    }

    pub(super) fn has_passed_source(&self, notes: &[(Point, Note)]) -> bool {
        notes.get(self.source_note.get()).is_some_and(|&(point, _)| self.is_at_source(point))
    }
}

impl Tracer<'_, '_> {
    pub(super) fn take_note(&mut self, note: Note) {
        if self.takes_notes {
            let mut notes = self.plan.notes.borrow_mut();
            notes.truncate(self.state.peek(NOTES) as usize);
            if self.plan.is_at_source(self.point()) && !self.plan.has_passed_source(&notes) {
                self.plan.source_note.set(notes.len());
            }
            notes.push((self.point(), note));
            self.state.update(NOTES, |count| count + 1);
        }
    }

    /// Remembers why this path misses the fault, unless it has said so at the sink since its last invariant.
    pub(super) fn note_miss(&mut self, outcome: String) {
        let (notes, conflicts) = (self.plan.notes.borrow(), &mut self.plan.evidence.borrow_mut().conflicts);
        let notes = &notes[..self.state.peek(NOTES) as usize];
        if !self.takes_notes
            || conflicts.len() == MOST_CONFLICTS
            || notes
                .iter()
                .rev()
                .take_while(|it| !matches!(it.1, Note::Invariant(_)))
                .any(|it| it.1 == Note::Passed)
        {
            return;
        }
        let decisions = notes.iter().rev().filter_map(|&(point, note)| match note {
            Note::Node => decision_into(self.program, point),
            Note::Invariant(_) => self.tell(point, note),
            _ => None,
        });
        let mut conditions: Vec<_> = decisions.take(CONDITIONS_IN_CONFLICT).collect();
        conditions.reverse();
        let conflict = Conflict { conditions, outcome: Remark::new(self.code.place(self.span()), outcome) };
        if !conflicts.contains(&conflict) {
            conflicts.push(conflict);
        }
    }

    pub(super) fn keep_trace(&self, finding: Finding, is_failure: bool) {
        let notes = self.plan.notes.borrow();
        let notes = notes[..self.state.peek(NOTES) as usize]
            .iter()
            .filter(|it| !self.program.is_built_in(it.0.span(self.program)));
        // A handler of failures is often called through a pointer, and does not return.
        let may_be_handler = |&(point, note): &(Point, Note)| {
            note == Note::Opaque
                && point.call(self.program).is_some_and(|it| matches!(it.callee, Callee::Indirect(_)))
        };
        let is_failure = (is_failure || notes.clone().any(|it| it.1 == Note::Failed))
            && !notes.clone().any(may_be_handler);
        // A decision that is passed over takes no side, even if its sides meet at the start of one.
        let follows_bypass =
            std::iter::once(false).chain(notes.clone().map(|it| matches!(it.1, Note::Sliced(_))));
        let told = notes.clone().zip(follows_bypass).filter(|&(&(point, note), follows_bypass)| {
            !(follows_bypass && note == Note::Node && decision_into(self.program, point).is_some())
        });
        let mut steps: Vec<_> = told.filter_map(|(&(point, note), _)| self.tell(point, note)).collect();
        if steps.len() > LONGEST_TRACE {
            let (first, omitted) = (LONGEST_TRACE / 2, steps.len() - LONGEST_TRACE);
            let gap = Remark::new(steps[first].place.clone(), format!("{omitted} steps are left out"));
            steps.splice(first..first + omitted, [gap]);
        }
        steps.push(Remark::new(finding.place.clone(), &finding.message));
        let start = &self.program.functions[self.entry];
        let lazy =
            Remark::new(self.code.place(start.span), format!("{} starts with unknown inputs", start.name));
        let mut approximations = Vec::from_iter((!self.plan.is_exact()).then_some(lazy));
        let bold = Remark::new(self.code.place(start.span), "unknown objects are taken to be distinct");
        approximations.extend((self.plan.zeal() == Zeal::Bold).then_some(bold));
        for remark in notes
            .filter(|it| !matches!(it.1, Note::Node | Note::Origin | Note::Failed | Note::Invariant(_)))
            .filter_map(|&(point, note)| self.tell(point, note))
        {
            if approximations.len() < LONGEST_TRACE && !approximations.contains(&remark) {
                approximations.push(remark);
            }
        }
        self.plan.evidence.borrow_mut().trace = Some(Trace { steps, approximations, finding, is_failure });
    }

    fn tell(&self, point: Point, note: Note) -> Option<Remark> {
        let (span, function) = (point.span(self.program), &self.program.functions[point.function]);
        let node = &function.body.as_ref()?.nodes[point.node];
        let (span, message) = match (note, node.kind) {
            (Note::Skipped(callee), _) => {
                (span, format!("the call of {} is skipped", self.program.functions[callee].name))
            }
            (Note::Opaque, _) => (span, "unknown code is called".to_owned()),
            (Note::Sliced(Some(_)), _) => (
                node.span,
                format!("what depends on `{}` is passed over", self.program.sources.excerpt(node.span)),
            ),
            (Note::Sliced(None), _) => (span, "a `longjmp` comes back here".to_owned()),
            (Note::Origin | Note::Failed, _)
                if note == Note::Failed || self.plan.target.fault.follows_failure() =>
            {
                (span, format!("`{}` fails", self.program.sources.excerpt(span)))
            }
            (Note::Invariant(number), _) => (node.span, self.plan.invariants.get(number)),
            (Note::Widened, _) => (node.span, "the loop runs any number of times more".to_owned()),
            (Note::Node, NodeKind::Start) => (node.span, format!("{} starts", function.name)),
            (Note::Node, NodeKind::Branch) => return decision_into(self.program, point),
            (Note::Node, NodeKind::Statement) if self.is_worth_telling(point) => {
                (node.span, format!("`{}`", self.program.sources.excerpt(node.span)))
            }
            _ => return None,
        };
        Some(Remark::new(self.code.place(span), message))
    }

    fn is_worth_telling(&self, at: Point) -> bool {
        Point::in_node(self.program, at.function, at.node).any(|(point, op)| {
            let is_named = |slot| {
                self.program.functions[at.function]
                    .body
                    .as_ref()
                    .is_some_and(|it| it.slots[slot].name.is_some())
            };
            let result = self.program.functions[at.function].body.as_ref().and_then(|it| it.result);
            let mut externals = self.plan.facts.externals_at(point);
            self.plan.facts.freed_at(point).is_some()
                || externals.any(|it| it.acquires() || it.handling == Handling::Closes)
                || (self.plan.target.fault.is_leak() && op.result().is_some() && op.result() == result)
                || ((op.result().is_none_or(is_named) && !matches!(op, Op::Unset { .. }))
                    && self.plan.slice.moves_pointer(&self.plan.facts, point, op))
        })
    }
}

/// The decision that a branch node is a side of.
pub(crate) fn decision_into(program: &Program, branch: Point) -> Option<Remark> {
    let body = program.functions[branch.function].body.as_ref()?;
    if body.nodes[branch.node].kind != NodeKind::Branch || program.is_built_in(body.span) {
        return None;
    }
    let side_in = |node: &pathfold_ir::Node| node.terminator.successors().position(|it| it == branch.node);
    let (decision, side) = body.nodes.iter().find_map(|(id, node)| Some((id, side_in(node)?)))?;
    let (span, label) = (body.nodes[decision].span, side_label(program, body, decision, side));
    let verb = if matches!(&*label, "true" | "false") { "is" } else { "goes to" };
    Some(Remark::new(
        place(&program.sources, span),
        format!("`{}` {verb} {label}", program.sources.excerpt(span)),
    ))
}
