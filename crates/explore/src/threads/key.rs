//! The whole state of a path with threads as one number: equal for states that differ only in dead values, and in the
//! names of symbols, of objects, and of threads that nothing can tell apart.
//!
//! Each part is written as words, and equal words get equal numbers. So a state takes a few words, and no hash decides.

use std::num::NonZeroU32;

use indexmap::IndexSet;
use pathfold_exec::{Path, stated_bound};
use pathfold_ir::Id;
use pathfold_state::cell::{
    FORKING_ITERATIONS, FORKING_LEVEL, LIVE_BLOCKS, NEXT_ADDRESS, PATH, STACK_GROWTH,
};
use pathfold_state::{
    Byte, Fate, Hold, Key, ObjectId, Origin, Pause, Reach, Sleep, Spot, Thread, Value, Wait,
};
use pathfold_wire::{Kind, Size};
use rustc_hash::FxBuildHasher;

use crate::policy::THREAD_WORDS_PER_WORK;

pub(super) type StateId = u32;

const WORDS_PER_PART: usize = 10;

#[derive(Default)]
pub(super) struct Keys {
    parts: IndexSet<Box<[u32]>, FxBuildHasher>,
    words: usize,
    /// The globals that can change, and the library's objects.
    variables: Option<Vec<ObjectId>>,
}

/// What the numbers in a key stand for.
#[derive(PartialEq)]
pub(super) struct Naming {
    /// In the key's order. Those that have no name there come with the number of their part.
    pub(super) threads: Vec<(u16, Option<u32>)>,
    pub(super) objects: Vec<ObjectId>,
}

impl Naming {
    pub(super) fn words(&self) -> usize {
        2 * WORDS_PER_PART + 3 * self.threads.len() + self.objects.len()
    }

    /// Whether the state stays the same if the two swap.
    pub(super) fn are_alike(&self, one: usize, other: usize) -> bool {
        let part = |thread| self.threads.iter().find(|it| usize::from(it.0) == thread).and_then(|it| it.1);
        part(one).is_some_and(|own| part(other) == Some(own))
    }
}

struct Writer<'w, 'p> {
    keys: &'w mut Keys,
    path: &'w mut Path<'p>,
    key: Key,
    /// The numbers of the parts so far, and how many of the objects that were met are among them.
    parts: Vec<u32>,
    written: usize,
    words: usize,
    current: Option<usize>,
    /// Whether a bound on loops may be met, and whether a block may leak.
    counts_rounds: bool,
    minds_leaks: bool,
}

impl Keys {
    pub(super) fn words(&self) -> usize {
        self.words
    }

    /// `minds_current` says whether it matters which thread has run last.
    pub(super) fn of(&mut self, path: &mut Path, minds_current: bool) -> (StateId, Naming) {
        let is_bounded =
            |size| path.ledger.covered.contains_key(&size) || stated_bound(path.options(), size).is_some();
        let counts_rounds = path.settings.bounds.stage.is_some()
            || [Size::Iterations, Size::Levels, Size::Calls].into_iter().any(is_bounded);
        let minds_leaks = path.checks(Kind::MemoryLeak) && path.state.peek(LIVE_BLOCKS) > 0;
        let (key, current) =
            (Key::new(0, path.fixed_objects()), minds_current.then_some(path.state.running()));
        Writer {
            keys: self,
            path,
            key,
            parts: Vec::new(),
            written: 0,
            words: 0,
            current,
            counts_rounds,
            minds_leaks,
        }
        .state()
    }

    fn number(&mut self, words: &[u32]) -> u32 {
        self.parts.get_index_of(words).unwrap_or_else(|| {
            self.words += WORDS_PER_PART + words.len();
            self.parts.insert_full(words.into()).0
        }) as u32
    }
}

impl Writer<'_, '_> {
    fn state(mut self) -> (StateId, Naming) {
        self.globals();
        let roster = self.path.state.roster().clone();
        // Those that nobody can name any more, or that one joins all at once, by who that is.
        let mut classes: Vec<_> =
            roster.threads.iter().map(|it| (it.fate != Fate::Joinable).then_some(u32::MAX)).collect();
        for (joiner, thread) in roster.threads.iter().enumerate() {
            thread.awaited.iter().for_each(|&it| classes[it] = Some(joiner as u32));
        }
        for (number, (class, thread)) in classes.iter_mut().zip(&roster.threads).enumerate() {
            let has_name = number == 0 || thread.knows_itself || !thread.awaited.is_empty();
            *class = class.filter(|_| self.path.options().reduction && !has_name);
            self.key.extend([class.map_or(0, |it| it.wrapping_add(2)) << 2 | thread.fate as u32]);
        }
        self.key.extend([self.counts_rounds.into()]);
        self.end_part();
        let mut threads = Vec::with_capacity(classes.len());
        for number in (0..classes.len()).filter(|&it| classes[it].is_none()) {
            self.thread(number, &roster.threads[number], 0);
            self.end_part();
            threads.push((number as u16, None));
        }
        self.objects();
        self.nameless_threads(&roster.threads, &classes, &mut threads);
        self.remains();
        self.path.ledger.extra_work += (self.words + self.parts.len()) as u64 / THREAD_WORDS_PER_WORK;
        (
            self.keys.number(&self.parts),
            Naming { threads, objects: self.key.objects.iter().copied().collect() },
        )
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
        // Each thread has its own.
        let errno = self.path.errno();
        let numbers: Vec<_> =
            variables.iter().filter(|&&it| it != errno).map(|&it| self.object(it)).collect();
        self.keys.variables = Some(variables);
        self.words += numbers.len();
        self.key.extend(numbers);
        let (path, key) = (&*self.path, &mut self.key);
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
        let (path, key) = (&*self.path, &mut self.key);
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
        let mut numbers = Vec::new();
        while let Some(&object) = self.key.objects.get_index(self.written) {
            numbers.push(self.object(object));
            self.written += 1;
        }
        self.words += numbers.len();
        self.parts.push(self.keys.number(&numbers));
    }

    /// They are sorted by what each would be written as if it came first.
    fn nameless_threads(
        &mut self,
        all: &[std::rc::Rc<Thread>],
        classes: &[Option<u32>],
        threads: &mut Vec<(u16, Option<u32>)>,
    ) {
        let (symbols, objects, parts) = (self.key.symbols.len(), self.key.objects.len(), self.parts.len());
        let mut order = Vec::new();
        for (number, class) in classes.iter().enumerate().filter_map(|(number, it)| Some((number, (*it)?))) {
            self.thread(number, &all[number], class);
            let own = self.take_part();
            let has_own = (self.key.symbols.len(), self.key.objects.len()) != (symbols, objects);
            if has_own {
                self.objects();
            }
            order.push((own, self.parts.get(parts).copied(), number, class));
            self.key.symbols.truncate(symbols);
            self.key.objects.truncate(objects);
            self.parts.truncate(parts);
            self.written = objects;
        }
        order.sort_unstable();
        for (mut own, contents, number, class) in order {
            if contents.is_some() {
                self.thread(number, &all[number], class);
                own = self.take_part();
            }
            self.parts.push(own);
            threads.push((number as u16, Some(own).filter(|_| contents.is_none())));
        }
    }

    /// What only the end of the run looks at, and what is known of the symbols.
    fn remains(&mut self) {
        let has_addresses = self.path.state.get(NEXT_ADDRESS) != 0;
        let looks_at_all = self.minds_leaks || has_addresses || !self.path.is_program();
        let (state, fixed) = (&self.path.state, self.path.fixed_objects());
        for (id, object) in state.objects_since(if looks_at_all { fixed } else { u32::MAX }) {
            self.words += 1;
            if object.is_alive() && (object.has_escaped() || matches!(object.origin, Origin::Input(_))) {
                self.key.object(id);
            }
        }
        self.end_part();
        self.objects();
        let (path, key) = (&mut *self.path, &mut self.key);
        let lost = path
            .state
            .objects_since(if self.minds_leaks { fixed } else { u32::MAX })
            .filter(|it| it.1.is_alive() && !key.objects.contains(&it.0));
        let mut sites: Vec<_> = lost
            .filter_map(|it| if let Origin::Heap(site) = it.1.origin { Some(site) } else { None })
            .collect();
        sites.sort_unstable();
        sites.dedup();
        key.number(sites.len() as u64);
        sites.into_iter().for_each(|site| key.span(site));
        if !key.symbols.is_empty() {
            let positions = crate::merge::clauses_about(path, key);
            let mut clauses: Vec<_> = positions.into_iter().map(|at| path.solver.constraints()[at]).collect();
            clauses.sort_unstable();
            clauses.dedup();
            key.clauses(path, clauses.into_iter());
        }
        self.end_part();
    }

    fn thread(&mut self, number: usize, thread: &Thread, class: u32) {
        let is_running = number == self.path.state.running();
        let errno = if is_running { self.path.own_errno() } else { thread.errno };
        let (path, key) = (&*self.path, &mut self.key);
        let Thread {
            pause,
            result,
            fate,
            held,
            unordered,
            atomic_depth,
            sleep,
            awaited,
            locals,
            specific,
            cleanups,
            ..
        } = thread;
        let flags = u32::from(self.current == Some(number) && !thread.has_ended())
            | u32::from(thread.has_ended()) << 1;
        key.extend([
            class,
            flags | (*fate as u32) << 2 | (held.len() as u32) << 4,
            unordered.all().len() as u32,
        ]);
        held.iter().for_each(|hold| write_hold(key, hold));
        for (accessor, extent) in unordered.all() {
            key.object(accessor.object);
            key.span(accessor.at);
            key.extend([
                accessor.manner as u32 | (extent.conditional.len() as u32) << 3,
                extent.ranges.len() as u32,
            ]);
            extent.ranges.iter().flat_map(|it| [it.start, it.end]).for_each(|it| key.number(it));
            let words = extent
                .conditional
                .iter()
                .flat_map(|&Reach { guard, offset, length }| [guard, offset, length]);
            words.for_each(|word| key.word(path, word));
        }
        let Some(Pause { wait, gate }) = *pause else {
            return key.value(path, result.filter(|_| *fate == Fate::Joinable).unwrap_or_default());
        };
        write_wait(key, wait);
        let sleep_flags = sleep.map_or(0, |Sleep { is_over, has_timed_out, .. }| {
            1 | u32::from(is_over) << 1 | u32::from(has_timed_out) << 2
        });
        let lengths =
            [awaited.len(), locals.len(), specific.len(), cleanups.len(), thread.cleanup_depths.len()];
        key.extend([gate as u32 | sleep_flags << 2 | atomic_depth << 8, thread.destructions]);
        key.extend(lengths.map(|it| it as u32));
        key.extend(awaited.iter().map(|&it| it as u32).chain(thread.cleanup_depths.iter().copied()));
        sleep.and_then(|it| it.hold).iter().for_each(|hold| write_hold(key, hold));
        for &(global, object) in locals {
            key.extend([global.0]);
            key.object(object);
        }
        let values = specific
            .iter()
            .copied()
            .chain(cleanups.iter().flat_map(|&(handler, argument)| [handler, argument]));
        values.chain([errno]).for_each(|value| key.value(path, value));
        self.frames(number);
    }

    fn frames(&mut self, thread: usize) {
        let (path, key, stack) = (&*self.path, &mut self.key, self.path.state.stack(thread));
        for activation in path.activations_of(thread) {
            let (frame, live) = (activation.frame, path.live_slots(&activation));
            key.extend([frame.function.0, activation.node.0, activation.index]);
            live.read.iter().for_each(|&slot| key.value(path, stack.slot(frame.slot(slot))));
            for &slot in live.holding.iter().filter(|_| self.minds_leaks) {
                let value = stack.slot(frame.slot(slot));
                key.value(
                    path,
                    if matches!(value, Value::Pointer(_) | Value::Compound(_)) {
                        value
                    } else {
                        Value::Unset
                    },
                );
            }
            key.value(path, stack.slot(STACK_GROWTH.slot_in(frame)));
            if self.counts_rounds {
                let loops = path
                    .code
                    .loops(frame)
                    .around(activation.node)
                    .map(|of| FORKING_ITERATIONS.of(of.index()));
                loops
                    .chain([FORKING_LEVEL])
                    .for_each(|cell| key.value(path, stack.slot(cell.slot_in(frame))));
            }
        }
    }
}

fn write_spot(key: &mut Key, spot: Spot) {
    key.object(spot.object);
    key.number(spot.offset);
}

fn write_hold(key: &mut Key, &Hold { lock, is_shared, count }: &Hold) {
    write_spot(key, lock);
    key.extend([count << 1 | u32::from(is_shared)]);
}

/// The rest follows from the call's arguments.
fn write_wait(key: &mut Key, wait: Wait) {
    key.extend([match wait {
        Wait::Nothing | Wait::Slice => 0,
        Wait::Yield | Wait::Use(_) | Wait::Count(_) | Wait::Barrier(_) | Wait::Signal { .. } => 1,
        Wait::Lock { .. } => 2,
        Wait::Join { thread, .. } => 3 + thread as u32,
    }]);
}
