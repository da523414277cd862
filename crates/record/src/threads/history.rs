//! What the threads of one path have done, in order, and which of it happens before what.

use std::collections::{BTreeMap, VecDeque};

use pathfold_exec::{Deed, Whole};
use pathfold_ir::{Scalar, Span, TypeId};
use pathfold_state::{Manner, ObjectId, Origin, Reach, Spot};
use pathfold_wire::{Finding, Kind};

use crate::scene::Scene;
use crate::view::View;

/// The oldest entries make way.
const MOST_ENTRIES: usize = 20_000;

/// Entries are numbered from 0, with those that have made way.
pub(super) type Number = usize;

#[derive(Default)]
pub(crate) struct History {
    pub(super) entries: VecDeque<Entry>,
    pub(super) first: Number,
    /// How many decisions the path has taken, and how many steps since.
    pub(crate) moment: Option<(u32, u32)>,
    /// For each thread: what its next start or wake-up follows from, and its latest entry.
    causes: BTreeMap<usize, Number>,
    pub(super) latest: BTreeMap<usize, Number>,
    /// The latest release of each lock, post of each semaphore and write of each atomic object.
    releases: BTreeMap<(ObjectId, u64), Number>,
    /// The write that each thread has last read from each atomic object.
    seen: BTreeMap<(usize, (ObjectId, u64)), Number>,
    /// The locks that are held, each with its thread and its entry.
    pub(super) holds: Vec<(usize, Spot, Number)>,
    /// How many objects have had each id.
    lives: BTreeMap<ObjectId, u32>,
    /// A write whose value is not there yet: its entry, the operations so far, its offset and its type.
    unwritten: Option<(Number, u64, u64, TypeId)>,
    /// Of the path's findings.
    kinds: Vec<Kind>,
}

#[derive(Default)]
pub(super) struct Entry {
    pub(super) thread: usize,
    pub(super) text: String,
    pub(super) sign: Sign,
    pub(super) line: u32,
    pub(super) moment: Option<(u32, u32)>,
    /// Entries of other threads that happen before it, by the rules of the synchronisation.
    pub(super) causes: Vec<Number>,
    /// The taking of the lock that it gives up.
    pub(super) releases: Option<Number>,
    pub(super) races_with: Option<Number>,
    pub(super) access: Option<Access>,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Sign {
    #[default]
    Sync,
    Read,
    Write,
    End,
    /// What a thread is blocked on now.
    Wait,
    Fault(Kind),
}

pub(super) struct Access {
    pub(super) object: (ObjectId, u32),
    /// Missing if the bytes depend on inputs, or are more than a scalar has.
    pub(super) offset: Option<u64>,
    /// Whether threads are known to race for the object.
    pub(super) is_contested: bool,
    at: Span,
}

impl History {
    pub(super) fn get(&self, number: Number) -> Option<&Entry> {
        self.entries.get(number.checked_sub(self.first)?)
    }

    fn get_mut(&mut self, number: Number) -> Option<&mut Entry> {
        self.entries.get_mut(number.checked_sub(self.first)?)
    }

    fn next_number(&self) -> Number {
        self.first + self.entries.len()
    }

    fn push(&mut self, view: &View, text: String, cause: Option<Number>) -> &mut Entry {
        let (thread, line) = (view.state.running(), view.code.place(view.span()).line);
        let causes = Vec::from_iter(cause.filter(|&it| self.get(it).is_some_and(|it| it.thread != thread)));
        if self.entries.len() == MOST_ENTRIES {
            self.entries.pop_front();
            self.first += 1;
        }
        self.latest.insert(thread, self.next_number());
        self.entries.push_back(Entry { thread, text, line, moment: self.moment, causes, ..Entry::default() });
        self.entries.back_mut().expect("one was just added")
    }

    #[inline(never)]
    pub(crate) fn note(&mut self, view: &View, deed: Deed) {
        if self.unwritten.is_some_and(|it| it.1 != view.state.roster().tally.operations) {
            self.settle(view);
        }
        let (thread, number) = (view.state.running(), self.next_number());
        let (verb, name) = (view.verb_of(thread), |spot| view.spot_name(spot));
        match deed {
            Deed::Turn { .. } if !self.latest.contains_key(&thread) => {
                let creation = self.causes.remove(&thread);
                self.push(view, "start".to_owned(), creation);
            }
            Deed::Turn { .. } => {}
            Deed::Create(new) => {
                self.push(view, format!("create {new}"), None);
                self.causes.insert(new, number);
            }
            Deed::Join(other) => {
                _ = self.push(view, format!("join {other}"), self.latest.get(&other).copied())
            }
            Deed::End => self.push(view, "end".to_owned(), None).sign = Sign::End,
            Deed::Acquire(spot) => {
                let hold = view.state.thread().hold(spot);
                let verb = hold.map_or(verb, |it| if it.is_shared { "rdlock" } else { "lock" });
                self.push(
                    view,
                    format!("{verb} {}", name(spot)),
                    self.releases.get(&(spot.object, spot.offset)).copied(),
                );
                self.holds.extend(hold.map(|_| (thread, spot, number)));
            }
            Deed::Release(spot) => {
                let hold = self.holds.iter().rposition(|it| (it.0, it.1) == (thread, spot));
                let taken = hold.map(|index| self.holds.remove(index).2);
                let verb = if taken.is_some() { "unlock" } else { verb };
                self.push(view, format!("{verb} {}", name(spot)), None).releases = taken;
                self.releases.insert((spot.object, spot.offset), number);
            }
            Deed::Fail(spot) => _ = self.push(view, format!("{verb} {} fails", name(spot)), None),
            Deed::Sleep(spot) => _ = self.push(view, format!("wait {}", name(spot)), None),
            Deed::Resume => {
                let signal = self.causes.remove(&thread);
                self.push(
                    view,
                    if signal.is_some() { "wake up" } else { "wake, unsignalled" }.to_owned(),
                    signal,
                );
            }
            Deed::Signal(spot) => {
                let sleepers = view.sleepers(spot);
                let is_barrier = verb == "wait";
                let effect = if sleepers.is_empty() && !is_barrier { ", unheard" } else { "" };
                let arrivals =
                    sleepers.iter().filter(|_| is_barrier).filter_map(|it| self.latest.get(it).copied());
                let arrivals = arrivals.collect();
                self.push(view, format!("{verb} {}{effect}", name(spot)), None).causes = arrivals;
            }
            Deed::Wake(sleeper) => {
                self.causes.extend(self.latest.get(&thread).map(|&signal| (sleeper, signal)))
            }
            Deed::Access { object, manner: Manner::End, .. } => *self.lives.entry(object).or_default() += 1,
            Deed::Access { object, reach, manner, is_atomic } => {
                self.note_access(view, object, reach, manner, is_atomic)
            }
        }
    }

    fn note_access(&mut self, view: &View, object: ObjectId, reach: Reach, manner: Manner, is_atomic: bool) {
        let is_private = match view.state[object].origin {
            Origin::Stack { .. } => !view.state[object].may_be_pointed_to(),
            Origin::Global(_) | Origin::Heap(_) | Origin::Input(_) => false,
            _ => true,
        };
        if is_private {
            return;
        }
        let bytes = reach.known().filter(|it| it.end - it.start <= 8 && manner != Manner::Free);
        let (offset, number) = (bytes.as_ref().map(|it| it.start), self.next_number());
        let part = bytes.and_then(|it| view.scalar_at(object, it.start, it.end - it.start));
        let name = match &part {
            Some((name, _)) => name.clone(),
            None if view.verb_of(view.state.running()).is_empty() => view.subject_of(view.state.running()),
            None => view.short_name(object),
        };
        let scalar = offset.zip(part.map(|it| it.1));
        let text = match (manner, scalar) {
            (Manner::Free, _) => format!("free {name}"),
            (Manner::Write, _) => format!("write {name}"),
            (_, Some((offset, ty))) => format!("read {name}: {}", view.value_at(object, offset, ty)),
            _ => format!("read {name}"),
        };
        let spot = offset.filter(|_| is_atomic).map(|offset| (object, offset));
        let cause = spot.filter(|_| !manner.writes()).and_then(|it| self.releases.get(&it).copied());
        // A spin reads one write many times, and the first read says it all.
        let reader = spot.map(|it| (view.state.running(), it));
        let cause = cause
            .zip(reader)
            .filter(|&(write, it)| self.seen.insert(it, write) != Some(write))
            .map(|it| it.0);
        let life = self.lives.get(&object).copied().unwrap_or_default();
        let entry = self.push(view, text, cause);
        entry.sign = if manner.writes() { Sign::Write } else { Sign::Read };
        let is_contested = view.is_contested_object(object);
        entry.access = Some(Access { object: (object, life), offset, is_contested, at: view.caret() });
        if manner == Manner::Write {
            self.releases.extend(spot.map(|it| (it, number)));
            self.unwritten =
                scalar.map(|(offset, ty)| (number, view.state.roster().tally.operations, offset, ty));
        }
    }

    /// The instruction of the latest write is over, so its value can be seen.
    #[inline(never)]
    pub(crate) fn settle(&mut self, view: &View) {
        let Some((number, _, offset, ty)) = self.unwritten.take() else { return };
        if let Some(Entry { text, access: Some(Access { object: (object, _), .. }), .. }) =
            self.get_mut(number)
            && view.state.objects().get(*object).is_some_and(|it| it.is_alive())
        {
            *text += &format!(": {}", view.value_at(*object, offset, ty));
        }
    }

    pub(crate) fn note_finding(&mut self, finding: &Finding) {
        self.kinds.push(finding.kind);
    }

    #[inline(never)]
    pub(crate) fn note_fault(&mut self, view: &View, finding: u32) {
        let Some(&kind) = self.kinds.get(finding as usize) else { return };
        match self.rival(view).filter(|_| kind == Kind::DataRace) {
            Some(rival) => self.entries.back_mut().into_iter().for_each(|it| it.races_with = Some(rival)),
            None if self.entries.back().is_some_and(|it| it.sign == Sign::Fault(kind)) => {}
            None => {
                let text = if kind == Kind::Assertion {
                    "assertion fails".to_owned()
                } else {
                    kind.name().replace('-', " ")
                };
                self.push(view, text, None).sign = Sign::Fault(kind);
            }
        }
    }

    /// The latest access that conflicts with the newest entry, and after which its thread has not synchronised.
    fn rival(&self, view: &View) -> Option<Number> {
        let newest = self.entries.back()?;
        let own = newest.access.as_ref().filter(|it| it.at == view.caret())?;
        let is_rival = |other: &Entry| {
            let Some(theirs) = other.access.as_ref().filter(|it| it.object == own.object) else {
                return false;
            };
            let unordered = view.state.roster().threads[other.thread].unordered.of(own.object.0);
            other.thread != newest.thread
                && [newest.sign, other.sign].contains(&Sign::Write)
                && own.offset.zip(theirs.offset).is_none_or(|(one, other)| one == other)
                && unordered.iter().any(|it| it.0.at == theirs.at)
        };
        self.entries.iter().rposition(is_rival).map(|index| self.first + index)
    }
}

impl View<'_, '_> {
    fn scalar_at(&self, object: ObjectId, offset: u64, size: u64) -> Option<(String, TypeId)> {
        let (name, types) = (self.variable_name(object)?, &self.program.types);
        let whole = Whole {
            name: &name,
            ty: self.object_type(object)?,
            is_pointer: self.is_named_by_pointer(object),
        };
        whole.part(types, offset as i64, &|ty| types.scalar(ty).map(Scalar::size) == Some(size))
    }

    fn value_at(&self, object: ObjectId, offset: u64, ty: TypeId) -> String {
        let size = self.program.types.size(ty).unwrap_or_default();
        self.speller(&Scene::default()).text(self.peek_value(object, offset, size), ty)
    }
}
