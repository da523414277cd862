//! Plain enumeration of all schedules, with a switch before every statement. It shares no code with the engine.

use std::collections::{BTreeSet, HashSet};

use super::program::{ATOMIC, MUTEXES, PLAIN, Program, Statement, VALUES};

/// What some schedule meets on some input.
#[derive(Debug, Default, PartialEq)]
pub(super) struct Truth {
    /// By line.
    pub(super) assertions: BTreeSet<u32>,
    pub(super) misuses: BTreeSet<u32>,
    pub(super) races: bool,
    pub(super) gets_stuck: bool,
}

#[derive(Clone, Default, PartialEq, Eq, Hash)]
struct World {
    input: u8,
    memory: [u8; PLAIN + ATOMIC],
    owners: [Option<usize>; MUTEXES],
    writer: Option<usize>,
    semaphore: u8,
    threads: Vec<Thread>,
}

#[derive(Clone, Default, PartialEq, Eq, Hash)]
struct Thread {
    function: usize,
    at: usize,
    r: u8,
    is_reader: bool,
    stage: Stage,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
enum Stage {
    #[default]
    Before,
    /// The test of a loop around a wait has failed.
    MustWait,
    Asleep,
    Woken,
    AtBarrier,
}

struct Search<'a> {
    program: &'a Program,
    lines: &'a [Vec<u32>],
    truth: Truth,
}

pub(super) fn enumerate(program: &Program, lines: &[Vec<u32>]) -> Truth {
    let main = Thread { function: program.functions.len() - 1, ..Thread::default() };
    let start = |input| World {
        input,
        semaphore: program.semaphore,
        threads: vec![main.clone()],
        ..World::default()
    };
    let (mut pending, mut seen) = (vec![start(0), start(1)], HashSet::new());
    let mut search = Search { program, lines, truth: Truth::default() };
    while let Some(world) = pending.pop() {
        if seen.insert(world.clone()) {
            search.visit(&world, &mut pending);
        }
    }
    search.truth
}

impl Search<'_> {
    fn next(&self, world: &World, thread: usize) -> Option<Statement> {
        let Thread { function, at, .. } = world.threads[thread];
        self.program.functions[function].get(at).copied()
    }

    fn visit(&mut self, world: &World, pending: &mut Vec<World>) {
        let threads = 0..world.threads.len();
        let accesses: Vec<_> = threads.clone().filter_map(|it| self.plain_access(world, it)).collect();
        let conflicts =
            |at: usize| accesses[..at].iter().any(|it| it.0 == accesses[at].0 && (it.1 || accesses[at].1));
        self.truth.races |= (0..accesses.len()).any(conflicts);
        // At the end of `main` the program may stop at any time.
        let mut goes_on = self.next(world, 0).is_none();
        for thread in threads.clone() {
            let Some(statement) = self.next(world, thread) else { continue };
            if world.threads[thread].stage == Stage::Asleep {
                let mut woken = world.clone();
                woken.threads[thread].stage = Stage::Woken;
                pending.push(woken);
            } else if let Some(worlds) = self.run(world.clone(), thread, statement) {
                goes_on = true;
                pending.extend(worlds);
            }
        }
        self.truth.gets_stuck |= !goes_on || threads.into_iter().any(|it| self.waits_for_ever(world, it));
    }

    /// The variable, and whether it is written.
    fn plain_access(&self, world: &World, thread: usize) -> Option<(usize, bool)> {
        match self.next(world, thread).filter(|_| world.threads[thread].stage == Stage::Before)? {
            Statement::Load(it) | Statement::Spin(it, _) | Statement::WaitFor(it, _) => Some((it, false)),
            Statement::Store(it, _) | Statement::Put(it, _) => Some((it, true)),
            _ => None,
        }
        .filter(|it| it.0 < PLAIN)
    }

    /// Whether it is in a circle of threads that wait for each other's locks, or waits for one that has ended.
    fn waits_for_ever(&self, world: &World, first: usize) -> bool {
        let awaited = |thread: usize| match (self.next(world, thread), world.threads[thread].stage) {
            (Some(Statement::Lock(mutex)), _) => Vec::from_iter(world.owners[mutex]),
            (_, Stage::Woken) => Vec::from_iter(world.owners[0]),
            (Some(Statement::ReadLock | Statement::WriteLock), _) => Vec::from_iter(world.writer),
            (Some(Statement::Join(other)), _) => Vec::from_iter(self.next(world, other).map(|_| other)),
            _ => Vec::new(),
        };
        let mut others = awaited(first);
        for _ in 0..world.threads.len() {
            if others.iter().any(|&it| it == first || (it > 0 && self.next(world, it).is_none())) {
                return true;
            }
            others = others.into_iter().flat_map(awaited).collect();
        }
        false
    }

    /// Nothing if the thread is blocked or spins.
    fn run(&mut self, mut world: World, own: usize, statement: Statement) -> Option<Vec<World>> {
        let Thread { function, at, mut r, stage, .. } = world.threads[own];
        let (line, mut length) = (self.lines[function][at], 1);
        let sleepers: Vec<_> =
            (0..world.threads.len()).filter(|&it| world.threads[it].stage == Stage::Asleep).collect();
        let mut next_stage = Stage::Before;
        match statement {
            Statement::Input => r = world.input,
            Statement::Load(from) => r = world.memory[from],
            Statement::Store(to, more) => world.memory[to] = (r + more) % VALUES,
            Statement::Put(to, value) => world.memory[to] = value,
            Statement::Exchange(with, value) => r = std::mem::replace(&mut world.memory[with], value),
            Statement::Spin(on, value) => (world.memory[on] == value).then_some(())?,
            Statement::Assert(value) | Statement::Assume(value) if r == value => {
                self.truth.assertions.extend(matches!(statement, Statement::Assert(_)).then_some(line));
                return Some(Vec::new());
            }
            Statement::Assert(_) | Statement::Assume(_) | Statement::Yield | Statement::Signal => {}
            Statement::If(value, skipped) => length += if r == value { 0 } else { skipped },
            Statement::Lock(mutex) => world.owners[mutex].replace(own).is_none().then_some(())?,
            Statement::TryLock(mutex) => {
                (r, world.owners[mutex]) =
                    (world.owners[mutex].is_some().into(), world.owners[mutex].or(Some(own)))
            }
            Statement::Unlock(mutex) if world.owners[mutex] != Some(own) => {
                self.truth.misuses.insert(line);
                return Some(Vec::new());
            }
            Statement::Unlock(mutex) => world.owners[mutex] = None,
            Statement::Wait | Statement::WaitFor(..) if stage == Stage::Woken => {
                world.owners[0].replace(own).is_none().then_some(())?;
                length = matches!(statement, Statement::Wait).into();
            }
            Statement::WaitFor(on, value) if stage == Stage::Before && world.memory[on] == value => {}
            Statement::WaitFor(..) if stage == Stage::Before => (next_stage, length) = (Stage::MustWait, 0),
            Statement::Wait | Statement::WaitFor(..) => {
                (world.owners[0], next_stage, length) = (None, Stage::Asleep, 0)
            }
            Statement::Broadcast => sleepers.iter().for_each(|&it| world.threads[it].stage = Stage::Woken),
            Statement::Take => world.semaphore = world.semaphore.checked_sub(1)?,
            Statement::TryTake => {
                (r, world.semaphore) = ((world.semaphore == 0).into(), world.semaphore.saturating_sub(1))
            }
            Statement::Post => world.semaphore += 1,
            Statement::ReadLock => world.threads[own].is_reader = world.writer.is_none().then_some(true)?,
            Statement::WriteLock => (world.writer.replace(own).is_none()
                && !world.threads.iter().any(|it| it.is_reader))
            .then_some(())?,
            Statement::Release => (world.writer, world.threads[own].is_reader) = (None, false),
            Statement::Barrier if stage == Stage::AtBarrier => return None,
            Statement::Barrier => match world.threads.iter_mut().find(|it| it.stage == Stage::AtBarrier) {
                Some(other) => (other.stage, other.at, other.r, r) = (Stage::Before, other.at + 1, 0, 1),
                None => (next_stage, length) = (Stage::AtBarrier, 0),
            },
            Statement::Create(thread) => {
                world.threads.push(Thread { function: self.program.threads[thread - 1], ..Thread::default() })
            }
            Statement::Join(thread) => self.next(&world, thread).is_none().then_some(())?,
        }
        let thread = &mut world.threads[own];
        (thread.r, thread.at, thread.stage) = (r, at + length, next_stage);
        if !matches!(statement, Statement::Signal) || sleepers.is_empty() {
            return Some(vec![world]);
        }
        let wake = |sleeper: usize| {
            let mut world = world.clone();
            world.threads[sleeper].stage = Stage::Woken;
            world
        };
        Some(sleepers.into_iter().map(wake).collect())
    }
}
