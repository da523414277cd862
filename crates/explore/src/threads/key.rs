//! The whole state of a path with threads as one number: equal for states that differ only in dead values, and in the
//! names of symbols, of objects, and of threads that nothing can tell apart.
//!
//! Each part is written as words, and equal words get equal numbers. So a state takes a few words, and no hash decides.

use std::num::NonZeroU32;
use std::rc::Rc;

use indexmap::IndexSet;
use pathfold_exec::{Path, stated_bound};
use pathfold_ir::Span;
use pathfold_smt::Symbol;
use pathfold_state::cell::{LIVE_BLOCKS, NEXT_ADDRESS, PATH};
use pathfold_state::{Byte, Fate, Key, ObjectId, Origin, Thread, Value};
use pathfold_wire::{Kind, Size};
use rustc_hash::FxBuildHasher;

use super::thread_key::{Concerns, write_thread};
use crate::merge::clauses_about;
use crate::policy::THREAD_WORDS_PER_WORK;

pub(super) type StateId = u32;

const WORDS_PER_PART: usize = 10;

#[derive(Default)]
pub(super) struct Keys {
    parts: IndexSet<Box<[u32]>, FxBuildHasher>,
    words: usize,
    /// The globals that can change, and the library's objects.
    variables: Option<Vec<ObjectId>>,
    /// The latest part of each thread. Most have not moved since.
    threads: Vec<Option<ThreadPart>>,
    /// These two are kept for their memory.
    key: Option<Box<Key>>,
    thread_key: Option<Box<Key>>,
}

/// A thread by itself, with its own numbers for the objects and symbols that it knows.
struct ThreadPart {
    /// Whoever changes it makes a copy first, since this holds on to it.
    thread: Rc<Thread>,
    concerns: Concerns,
    number: u32,
    objects: Vec<ObjectId>,
    symbols: Vec<Symbol>,
}

/// What the numbers in a key stand for.
#[derive(PartialEq)]
pub(super) struct Naming {
    /// In the key's order, each with the first of those that it could swap with, and leave the state as it is.
    pub(super) threads: Vec<(u16, u16)>,
    pub(super) objects: Vec<ObjectId>,
    /// Where a block was allocated that is none of those.
    pub(super) lost: Option<Span>,
}

impl Naming {
    pub(super) fn words(&self) -> usize {
        2 * WORDS_PER_PART + self.threads.len() + self.objects.len()
    }
}

struct Writer<'w, 'p> {
    keys: &'w mut Keys,
    path: &'w mut Path<'p>,
    key: &'w mut Key,
    /// The numbers of the parts so far, and how many of the objects that were met are among them.
    parts: Vec<u32>,
    written: usize,
    words: usize,
    concerns: Concerns,
}

impl Keys {
    pub(super) fn words(&self) -> usize {
        self.words
    }

    /// `minds_current` says whether it matters which thread has run last.
    pub(super) fn of(&mut self, path: &mut Path, minds_current: bool) -> (StateId, Naming) {
        let is_bounded =
            |size| path.ledger.covered.contains_key(&size) || stated_bound(path.options(), size).is_some();
        let concerns = Concerns {
            rounds: path.settings.bounds.stage.is_some()
                || [Size::Iterations, Size::Levels, Size::Calls].into_iter().any(is_bounded),
            leaks: path.checks(Kind::MemoryLeak) && path.state.peek(LIVE_BLOCKS) > 0,
        };
        let (mut key, current) =
            (renewed(self.key.take(), path), minds_current.then_some(path.state.running()));
        let parts = Vec::with_capacity(64);
        let state =
            Writer { keys: self, path, key: &mut key, parts, written: 0, words: 0, concerns }.state(current);
        self.key = Some(key);
        state
    }

    fn number(&mut self, words: &[u32]) -> u32 {
        self.parts.get_index_of(words).unwrap_or_else(|| {
            self.words += WORDS_PER_PART + words.len();
            self.parts.insert_full(words.into()).0
        }) as u32
    }

    /// Gives the words that it took.
    fn update_thread(&mut self, path: &Path, number: usize, concerns: Concerns) -> usize {
        let thread = &path.state.roster().threads[number];
        self.threads.resize_with(self.threads.len().max(number + 1), || None);
        if self.threads[number]
            .as_ref()
            .is_some_and(|it| Rc::ptr_eq(&it.thread, thread) && it.concerns == concerns)
        {
            return 1;
        }
        let mut key = renewed(self.thread_key.take(), path);
        write_thread(&mut key, path, number, concerns);
        let (objects, symbols) =
            (key.objects.iter().copied().collect(), key.symbols.iter().copied().collect());
        let part = ThreadPart {
            thread: thread.clone(),
            concerns,
            number: self.number(key.words()),
            objects,
            symbols,
        };
        let words = WORDS_PER_PART + key.words().len();
        (self.threads[number], self.thread_key) = (Some(part), Some(key));
        words
    }
}

fn renewed(old: Option<Box<Key>>, path: &Path) -> Box<Key> {
    let mut key = old.unwrap_or_else(|| Box::new(Key::new(0, path.fixed_objects())));
    key.clear();
    key.objects.clear();
    key.symbols.clear();
    key
}

/// What is known of a thread besides its own part: whether it has run last, and who it is to the others.
type Standing = u32;
const NAMED: Standing = 0;
const RUNS: Standing = 1;

impl Writer<'_, '_> {
    fn state(mut self, current: Option<usize>) -> (StateId, Naming) {
        self.globals();
        let mut standings = self.standings();
        self.parts.push(standings.len() as u32);
        let fates = self.path.state.roster().threads.iter().map(|it| it.fate as u32);
        self.key.extend(standings.iter().zip(fates).map(|(standing, fate)| standing << 2 | fate));
        self.key.extend([self.concerns.rounds.into()]);
        self.end_part();
        current.into_iter().for_each(|it| standings[it] |= RUNS);
        let mut threads = Vec::with_capacity(standings.len());
        for (number, &standing) in standings.iter().enumerate() {
            self.words += self.keys.update_thread(self.path, number, self.concerns);
            if standing <= RUNS {
                self.thread(number, standing);
                threads.push((number as u16, number as u16));
            }
        }
        self.objects();
        self.nameless_threads(&standings, &mut threads);
        let lost = self.remains();
        self.path.ledger.extra_work += (self.words + self.parts.len()) as u64 / THREAD_WORDS_PER_WORK;
        (
            self.keys.number(&self.parts),
            Naming { threads, objects: self.key.objects.iter().copied().collect(), lost },
        )
    }

    /// A thread has no name if nobody can use its handle any more, or if one joins it at once with others.
    fn standings(&self) -> Vec<Standing> {
        let threads = &self.path.state.roster().threads;
        let mut standings: Vec<_> =
            threads.iter().map(|it| if it.fate == Fate::Joinable { NAMED } else { 2 }).collect();
        for (joiner, thread) in (0..).zip(threads) {
            thread.awaited.iter().for_each(|&it| standings[it] = 4 + 2 * joiner);
        }
        for (number, (standing, thread)) in standings.iter_mut().zip(threads).enumerate() {
            if number == 0
                || thread.knows_itself
                || !thread.awaited.is_empty()
                || !self.path.options().reduction
            {
                *standing = NAMED;
            }
        }
        standings
    }

    fn thread(&mut self, number: usize, standing: Standing) {
        let part = self.keys.threads[number].as_ref().expect("it is up to date");
        self.parts.extend([part.number, standing]);
        self.parts.extend(part.objects.iter().map(|&it| self.key.objects.insert_full(it).0 as u32));
        self.parts.extend(part.symbols.iter().map(|&it| self.key.symbols.insert_full(it).0 as u32));
    }

    fn take_part(&mut self) -> u32 {
        let number = self.keys.number(self.key.words());
        self.words += WORDS_PER_PART + self.key.words().len();
        self.key.clear();
        number
    }

    fn end_part(&mut self) {
        let number = self.take_part();
        self.parts.push(number);
    }

    fn globals(&mut self) {
        let state = &self.path.state;
        let can_change = |&id: &ObjectId| {
            matches!(state[id].origin, Origin::Global(_) | Origin::Library(_))
                && !state[id].header.is_read_only
        };
        let fixed = (0..self.path.fixed_objects()).map(ObjectId);
        let variables = self.keys.variables.take().unwrap_or_else(|| fixed.filter(can_change).collect());

        let numbers: Vec<_> = variables.iter().map(|&it| self.object(it)).collect();
        self.keys.variables = Some(variables);
        self.words += numbers.len();
        self.key.extend(numbers);
        let (path, key) = (&*self.path, &mut *self.key);
        (0..PATH.len()).for_each(|slot| match path.state.peek_slot(slot) {
            Value::NULL => {}
            value => {
                key.extend([slot as u32]);
                key.value(path, value);
            }
        });
        key.extend([u32::MAX]);
        path.state.roster().keys.iter().for_each(|it| key.value(path, it.unwrap_or_default()));
        self.end_part();
    }

    /// The number of its header and contents.
    fn object(&mut self, id: ObjectId) -> u32 {
        let (path, key) = (&*self.path, &mut *self.key);
        let Some(object) = path.state.objects().get(id) else { return u32::MAX };
        if let Some(digest) = object.digest() {
            return digest.get() - 1;
        }
        if key.header(path, &path.state, id) {
            let background = &object.header.background;
            let is_news = |it: &(u64, Byte)| it.1 != background.fill || background.layers.is_some();
            key.placed_bytes(path, &Vec::from_iter(object.written_bytes().filter(is_news)));
        }
        let (is_plain, number) = (key.is_plain(), self.take_part());
        if is_plain {
            self.path.state.set_digest(id, NonZeroU32::MIN.saturating_add(number));
        }
        number
    }

    /// Those that have been met, and those that they lead to.
    fn objects(&mut self) {
        while let Some(&object) = self.key.objects.get_index(self.written) {
            let number = self.object(object);
            self.parts.push(number);
            self.written += 1;
        }
    }

    /// They are sorted by what each would be written as if it came first.
    fn nameless_threads(&mut self, standings: &[Standing], threads: &mut Vec<(u16, u16)>) {
        let (symbols, objects, parts) = (self.key.symbols.len(), self.key.objects.len(), self.parts.len());
        let (mut order, mut trials) =
            (Vec::with_capacity(standings.len()), Vec::with_capacity(4 * standings.len()));
        for (number, &standing) in standings.iter().enumerate().filter(|it| *it.1 > RUNS) {
            self.thread(number, standing);
            let has_own = (self.key.symbols.len(), self.key.objects.len()) != (symbols, objects);
            if has_own {
                self.objects();
                self.key.symbols.truncate(symbols);
                self.key.objects.truncate(objects);
                self.written = objects;
            }
            let start = trials.len();
            trials.extend(self.parts.drain(parts..));
            order.push((start..trials.len(), number as u16, has_own));
        }
        order.sort_unstable_by_key(|(trial, number, _)| (&trials[trial.clone()], *number));
        for alike in order.chunk_by(|one, other| !one.2 && trials[one.0.clone()] == trials[other.0.clone()]) {
            for &(_, number, _) in alike {
                self.thread(number.into(), standings[usize::from(number)]);
                threads.push((number, alike[0].1));
            }
        }
    }

    /// What only the end of the run looks at, and what is known of the symbols.
    fn remains(&mut self) -> Option<Span> {
        let has_addresses = self.path.state.get(NEXT_ADDRESS) != 0;
        let looks_at_all = self.concerns.leaks || has_addresses || !self.path.is_program();
        let (state, fixed) = (&self.path.state, self.path.fixed_objects());
        for (id, object) in state.objects_since(if looks_at_all { fixed } else { u32::MAX }) {
            self.words += 1;
            if object.is_alive() && (object.has_escaped() || matches!(object.origin, Origin::Input(_))) {
                self.key.object(id);
            }
        }
        self.end_part();
        self.objects();
        let (path, key) = (&mut *self.path, &mut *self.key);
        let lost = path
            .state
            .objects_since(if self.concerns.leaks { fixed } else { u32::MAX })
            .filter(|it| it.1.is_alive() && !key.objects.contains(&it.0));
        let mut sites: Vec<_> = lost
            .filter_map(|it| if let Origin::Heap(site) = it.1.origin { Some(site) } else { None })
            .collect();
        sites.sort_unstable();
        sites.dedup();
        key.number(sites.len() as u64);
        sites.iter().for_each(|&site| key.span(site));
        if !key.symbols.is_empty() {
            let positions = clauses_about(path, key);
            let mut clauses: Vec<_> = positions.into_iter().map(|at| path.solver.constraints()[at]).collect();
            clauses.sort_unstable();
            clauses.dedup();
            key.clauses(path, clauses.into_iter());
        }
        self.end_part();
        sites.first().copied()
    }
}
