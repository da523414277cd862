//! The undo log in the program's terms. The engine's own counters and temporaries are left out, and the bytes that
//! one step stores side by side are one change.

use pathfold_exec::Whole;
use pathfold_explore::Explorer;
use pathfold_ir::{FunctionId, Scalar, SlotId, Storage, TypeId};
use pathfold_state::{Byte, Life, Mark, ObjectId, Origin, Registers, Undo, Value};
use pathfold_wire::LogEntry;

use super::values::Speller;
use crate::view::View;

const MOST_LISTED: usize = 60;

#[derive(Default)]
pub(super) struct Changes {
    /// Each with its position in the log.
    list: Vec<(u32, Change)>,
    /// The length of the log when it was last read, and where the path was then.
    read: u32,
    at: Registers,
    thread: usize,
    /// For each fork of a retraced path: the length of the log there, and what to call it.
    forks: Vec<(u32, String)>,
}

enum Change {
    /// With its old value.
    Variable(FunctionId, SlotId, Value),
    Bytes {
        of: Subject,
        offset: u64,
        size: u64,
    },
    Death(Subject),
    Frame(FunctionId),
}

/// An object, whose number may be used again after its end.
struct Subject {
    id: ObjectId,
    /// Missing for a heap block, which is never dropped.
    name: Option<String>,
    ty: Option<TypeId>,
    is_pointer: bool,
}

impl Changes {
    pub(super) fn count(&self) -> u32 {
        self.list.len() as u32
    }

    pub(super) fn backtrack(&mut self, view: &View) {
        let log = view.state.log().length();
        while self.list.pop_if(|(position, _)| *position >= log).is_some() {}
        (self.read, self.at, self.thread) = (self.read.min(log), view.state.at(), view.state.running());
    }

    /// Once a path has threads, a mark does not tell in whose stack it was made.
    pub(super) fn note_fork(&mut self, view: &View, is_among_threads: bool) {
        let what = if is_among_threads { "the choice of a thread" } else { "the fork" };
        let (log, line) = (view.state.log().length(), view.code.place(view.span()).line);
        while self.forks.pop_if(|it| it.0 > log).is_some() {}
        self.forks.push((log, format!("{what} on line {line}")));
    }

    /// Reads what the last step has logged, while its frames and objects are still there.
    pub(super) fn catch_up(&mut self, view: &View) {
        let (length, known) = (view.state.log().length(), self.list.len());
        // What the first step finds was there from the start.
        let first = if self.at.depth == 0 { length } else { self.read.min(length) };
        let authors = if view.state.has_threads() { view.authors_since(first) } else { Vec::new() };
        for (position, undo) in (first..).zip(view.state.log().since(first)) {
            // A step sets up the frame of a thread that it creates.
            let is_foreign = authors.get((position - first) as usize).is_some_and(|&it| it != self.thread);
            if is_foreign && matches!(undo, Undo::Slot(..) | Undo::Frame(..)) {
                continue;
            } else if let (&Undo::Byte(object, at, _), [.., (start, Change::Bytes { of, offset, size })]) =
                (undo, &mut self.list[known..])
                && (of.id, *offset + *size, u64::from(*start) + *size) == (object, at, position.into())
            {
                *size += 1;
            } else if let Some(change) = view.change(undo, self.at, self.thread) {
                self.list.push((position, change));
            }
        }
        (self.read, self.at, self.thread) = (length, view.state.at(), view.state.running());
    }
}

impl View<'_, '_> {
    /// An input is filled in when it is first used, but to the program it was there all along.
    pub(super) fn makes_input(&self, undo: &Undo) -> bool {
        let Undo::Byte(id, _, Byte::Background) = *undo else { return false };
        self.state.objects().get(id).is_some_and(|object| matches!(object.origin, Origin::Input(_)))
    }

    fn change(&self, undo: &Undo, step: Registers, thread: usize) -> Option<Change> {
        match *undo {
            Undo::Slot(index, old) => self.change_of_variable(index as usize, old, step, thread),
            _ if self.makes_input(undo) => None,
            Undo::Byte(id, offset, _) => Some(Change::Bytes { of: self.logged_object(id)?, offset, size: 1 }),
            Undo::Header(id, ref old) => {
                let has_died = old.life == Life::Alive && !self.state.objects().get(id)?.is_alive();
                self.logged_object(id).filter(|_| has_died).map(Change::Death)
            }
            Undo::Roster(_) => None,
            Undo::Frame(_, ref old) => (!old.is_built_in).then_some(Change::Frame(old.function)),
        }
    }

    fn change_of_variable(&self, index: usize, old: Value, step: Registers, thread: usize) -> Option<Change> {
        let stack = self.state.stack(thread);
        // A frame that has just returned is still there, unless another thread runs by now.
        let frame_at = |depth: u32| match thread == self.state.running() {
            true => Some(self.state.frame_at(depth)),
            false => stack.frames().nth(depth as usize - 1),
        };
        // A step touches its own frame, its caller's and its callee's.
        let depths = step.depth.saturating_sub(1).max(1)..=stack.at.depth.clamp(step.depth, step.depth + 1);
        let mut frames = depths.filter_map(|depth| Some((depth, frame_at(depth)?)));
        let (depth, frame, id) = frames.find_map(|(depth, it)| Some((depth, it, it.own_slot(index)?)))?;
        let slot = &frame.body.slots[id];
        let is_result = frame.body.result == Some(id)
            && self.program.types.scalar(self.program.signature(frame.function).result).is_some();
        let is_variable =
            slot.name.is_some() && slot.storage == Storage::Value && slot.scope.start < slot.scope.end;
        let node = match depth.cmp(&step.depth) {
            std::cmp::Ordering::Less => frame_at(step.depth).map(|it| it.call_site().0),
            std::cmp::Ordering::Equal => Some(step.node),
            std::cmp::Ordering::Greater => None,
        };
        // Before its declaration, a variable's slot holds what an earlier one has left there.
        let is_new =
            node.and_then(|it| frame.body.nodes.get(it)).is_none_or(|it| it.span.contains(slot.span));
        let old = if is_new || is_result { Value::Unset } else { old };
        let is_change =
            [old, stack.slot(index)].iter().any(|it| !matches!(it, Value::Unset | Value::Unknown));
        ((is_variable || is_result) && is_change && !frame.is_built_in).then_some(Change::Variable(
            frame.function,
            id,
            old,
        ))
    }

    fn logged_object(&self, id: ObjectId) -> Option<Subject> {
        let name = match self.state.objects().get(id)?.origin {
            Origin::Heap(_) => None,
            Origin::Input(_) => Some(self.variable_name(id)?),
            _ => Some(self.declaration(id).and(self.variable_name(id))?),
        };
        Some(Subject { id, name, ty: self.object_type(id), is_pointer: self.is_named_by_pointer(id) })
    }

    /// The newest changes, with the forks among them that have a side left.
    pub(super) fn log_entries(
        &self,
        changes: &Changes,
        retracer: &Explorer,
        speller: &Speller,
    ) -> Vec<LogEntry> {
        let first = changes.list.len().saturating_sub(MOST_LISTED);
        let start = first.checked_sub(1).map_or(0, |hidden| changes.list[hidden].0 + 1);
        let marks = retracer.marks().filter(|mark| mark.log >= start);
        let (mut marks, mut entries) = (marks.peekable(), Vec::new());
        for &(position, ref change) in &changes.list[first..] {
            entries.extend(
                std::iter::from_fn(|| marks.next_if(|it| it.log <= position))
                    .map(|it| self.fork_entry(it, changes)),
            );
            entries.push(LogEntry { text: self.undoing(position, change, speller), is_mark: false });
        }
        entries.extend(marks.map(|mark| self.fork_entry(mark, changes)));
        entries
    }

    fn fork_entry(&self, mark: &Mark, changes: &Changes) -> LogEntry {
        if self.state.has_threads() {
            let fork = changes.forks.iter().find(|it| it.0 >= mark.log);
            return LogEntry { text: fork.map_or("a fork", |it| &it.1).to_owned(), is_mark: true };
        }
        // The frame that was running is either still there, or in the log.
        let logged = self.state.log().since(mark.log).find_map(|undo| match undo {
            Undo::Frame(index, frame) if index + 1 == mark.at.depth => Some(frame.body),
            _ => None,
        });
        let node = logged.unwrap_or_else(|| self.state.frame_at(mark.at.depth).body).nodes.get(mark.at.node);
        let line = node.map_or(0, |node| self.code.place(node.span).line);
        LogEntry { text: format!("the fork on line {line}"), is_mark: true }
    }

    fn undoing(&self, position: u32, change: &Change, speller: &Speller) -> String {
        let (functions, types) = (&self.program.functions, &self.program.types);
        let name = |of: &Subject| of.name.clone().unwrap_or_else(|| self.short_name(of.id));
        let (name, ty, old) = match *change {
            Change::Frame(function) => {
                return format!("the frame of {} comes back", functions[function].name);
            }
            Change::Death(ref of) => return format!("{} is alive again", name(of)),
            Change::Variable(function, slot, old) => {
                let function = &functions[function];
                let body = function.body.as_ref().expect("a frame has a body");
                let name = body.slots[slot].name.clone().filter(|_| body.result != Some(slot));
                (name.unwrap_or_else(|| format!("the result of {}", function.name)), body.slots[slot].ty, old)
            }
            Change::Bytes { ref of, offset, size } => {
                let (name, is_wanted) = (name(of), |ty| types.scalar(ty).map(Scalar::size) == Some(size));
                let whole = of.ty.or(speller.type_of(of.id));
                let whole = whole.map(|ty| Whole { name: &name, ty, is_pointer: of.is_pointer });
                match whole.and_then(|whole| whole.part(types, offset as i64, &is_wanted)) {
                    Some((name, ty)) => (name, ty, self.old_value(position, size, of)),
                    None if size == 1 => return format!("a byte of {name} goes back to what it held"),
                    None => return format!("{size} bytes of {name} go back to what they held"),
                }
            }
        };
        format!("{name} goes back to {}", speller.text(old, ty))
    }

    fn old_value(&self, position: u32, size: u64, of: &Subject) -> Value {
        let fill =
            self.state.objects().get(of.id).map_or(Byte::Unset, |object| object.header.background.fill);
        let byte = |undo: &Undo| match *undo {
            Undo::Byte(.., old) if old != Byte::Background => old,
            _ => fill,
        };
        self.assemble(&self.state.log().since(position).take(size as usize).map(byte).collect::<Vec<_>>())
    }
}
