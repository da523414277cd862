//! The threads of a path. The state runs one of them, and keeps the frames and slots of the others aside.

mod unordered;

use std::rc::Rc;

use pathfold_ir::{FunctionId, GlobalId, Span};

pub use self::unordered::{Accessor, Extent, Manner, Reach, Unordered};
use crate::cell::{FORKS, PATH, SPARED_FORKS};
use crate::{Frame, ObjectId, Registers, State, Tracked, Undo, Value};

/// A path has one from its first call of the thread library on. It is logged as a whole, and its parts are shared.
#[derive(Clone, Default)]
pub struct Roster {
    /// In the order of their creation.
    pub threads: Vec<Rc<Thread>>,
    pub current: usize,
    pub unfinished: usize,
    /// Whether the current thread has paused or ended, so that the next step chooses one.
    pub is_choosing: bool,
    pub gate: Gate,
    /// The destructor of each key of thread-specific data, unless the key is deleted.
    pub keys: Vec<Option<Value>>,
    pub tally: Tally,
}

/// How the path has come here. It says where threads may switch and what a bound leaves out, not what the program does.
#[derive(Clone, Copy, Default)]
pub struct Tally {
    pub operations: u64,
    pub choices: u64,
    pub switches: u32,
    pub preemptions: u32,
    pub spurious_wakeups: u32,
    /// Those of the operations and of the path's forks that came before the latest choice.
    pub operations_at_choice: u64,
    pub forks_at_choice: u32,
    /// How many choices in a row were made only because a thread had run for long.
    pub slices: u32,
}

/// How far the current instruction has come. A thread may be stopped before any, and in one that synchronises.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Gate {
    #[default]
    Before,
    Running,
    Synchronising,
}

#[derive(Clone)]
pub struct Thread {
    pub function: FunctionId,
    /// Missing while it runs, and once it has ended.
    pub pause: Option<Pause>,
    /// Its result, once it has ended.
    pub result: Option<Value>,
    pub fate: Fate,
    /// Whether it has asked for its own handle, by which it can be told from others that do the same.
    pub knows_itself: bool,
    pub held: Vec<Hold>,
    /// Its accesses since it last synchronised.
    pub unordered: Rc<Unordered>,
    /// How many atomic sections it is in.
    pub atomic_depth: u32,
    /// In a wait on a condition variable or at a barrier, which takes several turns.
    pub sleep: Option<Sleep>,
    /// The threads that it is about to join one after the other, with nothing in between that another can see.
    pub awaited: Vec<usize>,
    /// It is made when it is first needed. The first thread has the library's own.
    pub errno: Option<ObjectId>,
    /// Unless it is the usual one.
    pub stack_size: Option<u64>,
    /// Its copies of `_Thread_local` variables. The first thread has the originals.
    pub locals: Vec<(GlobalId, ObjectId)>,
    /// By key.
    pub specific: Vec<Value>,
    /// The handlers of `pthread_cleanup_push`, with their arguments.
    pub cleanups: Vec<(Value, Value)>,
    /// Those of the calls of `pthread_cleanup_pop` whose handlers are running.
    pub cleanup_depths: Vec<u32>,
    /// How many destructors of keys it has called.
    pub destructions: u32,
    /// These two are as they were when it last ran.
    at: Registers,
    counted_forks: u32,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Fate {
    Joinable,
    Detached,
    Joined,
}

#[derive(Clone, Copy, PartialEq)]
pub struct Pause {
    pub wait: Wait,
    /// The gate with which it goes on.
    pub gate: Gate,
}

/// What a paused thread does next.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Wait {
    Nothing,
    /// It has run for long, and the others should have a turn.
    Slice,
    /// It sleeps or yields.
    Yield,
    /// Something that never blocks, with an object of the thread library.
    Use(Spot),
    Lock {
        lock: Spot,
        is_shared: bool,
    },
    /// To take one from a semaphore, whose first byte is 1 if that is possible.
    Count(Spot),
    Join {
        thread: usize,
        takes_result: bool,
    },
    Signal {
        condition: Spot,
        mutex: Spot,
        is_timed: bool,
    },
    Barrier(Spot),
}

/// Where a mutex or the like lies.
#[derive(Clone, Copy, Debug)]
pub struct Spot {
    pub object: ObjectId,
    pub offset: u64,
    /// These two only serve to name it.
    pub size: u8,
    pub text: Span,
}

impl PartialEq for Spot {
    fn eq(&self, other: &Self) -> bool {
        (self.object, self.offset) == (other.object, other.offset)
    }
}

#[derive(Clone, Copy, PartialEq)]
pub struct Hold {
    pub lock: Spot,
    pub is_shared: bool,
    pub count: u32,
}

#[derive(Clone, Copy, PartialEq)]
pub struct Sleep {
    /// The mutex that it has given up.
    pub hold: Option<Hold>,
    pub is_over: bool,
    pub has_timed_out: bool,
}

impl Thread {
    pub fn new(function: FunctionId) -> Self {
        let (pause, result, knows_itself, held, unordered, atomic_depth, sleep, awaited) = Default::default();
        let (locals, specific, cleanups, destructions, cleanup_depths, at, counted_forks) =
            Default::default();
        Self {
            function,
            pause,
            result,
            fate: Fate::Joinable,
            knows_itself,
            held,
            unordered,
            atomic_depth,
            sleep,
            awaited,
            errno: None,
            stack_size: None,
            locals,
            specific,
            cleanups,
            destructions,
            cleanup_depths,
            at,
            counted_forks,
        }
    }

    pub fn has_ended(&self) -> bool {
        self.result.is_some()
    }

    pub fn wait(&self) -> Option<Wait> {
        self.pause.map(|pause| pause.wait)
    }

    /// For its mutex, unless that is recursive and still its own.
    pub fn wait_after_sleep(&self) -> Wait {
        let lock = self.sleep.and_then(|it| it.hold).map(|it| it.lock).filter(|&it| self.hold(it).is_none());
        lock.map_or(Wait::Nothing, |lock| Wait::Lock { lock, is_shared: false })
    }

    pub fn hold(&self, lock: Spot) -> Option<Hold> {
        self.held.iter().copied().find(|it| it.lock == lock)
    }
}

/// The frames and slots of a thread that is not running.
#[derive(Default)]
pub(crate) struct Shelf<'p> {
    frames: Vec<Tracked<Frame<'p>>>,
    slots: Vec<Tracked<Value>>,
}

/// A thread's calls, whether it runs or not. To look at them counts as no read.
#[derive(Clone, Copy)]
pub struct Stack<'s, 'p> {
    pub at: Registers,
    frames: &'s [Tracked<Frame<'p>>],
    slots: &'s [Tracked<Value>],
}

impl<'s, 'p> Stack<'s, 'p> {
    /// Outermost first.
    pub fn frames(self) -> impl DoubleEndedIterator<Item = &'s Frame<'p>> + ExactSizeIterator {
        self.frames[..self.at.depth as usize].iter().map(|frame| &frame.content)
    }

    pub fn slot(self, index: usize) -> Value {
        self.slots[index].content
    }
}

impl<'p> State<'p> {
    #[inline(always)]
    pub fn has_threads(&self) -> bool {
        self.roster.content.is_some()
    }

    /// Only if the path [has threads](Self::has_threads).
    #[inline]
    pub fn roster(&self) -> &Roster {
        self.roster.content.as_deref().expect("the path has threads")
    }

    #[inline]
    pub fn roster_mut(&mut self) -> &mut Roster {
        if self.log.guards(self.roster.written) {
            self.log_roster(self.roster.written);
        }
        Rc::make_mut(self.roster.content.get_or_insert_default())
    }

    #[inline(never)]
    fn log_roster(&mut self, written: u32) {
        self.log.push(written, Undo::Roster(self.roster.content.clone()));
        self.roster.written = self.log.now;
    }

    /// The number of the thread that runs. It is 0 on a path without threads.
    #[inline]
    pub fn running(&self) -> usize {
        self.running
    }

    #[inline]
    pub fn thread(&self) -> &Thread {
        &self.roster().threads[self.running]
    }

    pub fn thread_mut(&mut self, thread: usize) -> &mut Thread {
        Rc::make_mut(&mut self.roster_mut().threads[thread])
    }

    #[inline]
    pub fn stack(&self, thread: usize) -> Stack<'_, 'p> {
        if thread == self.running {
            return Stack { at: self.at, frames: &self.frames, slots: &self.slots };
        }
        let Shelf { frames, slots } = &self.shelves[thread];
        Stack { at: self.roster().threads[thread].at, frames, slots }
    }

    /// A new thread has no frame yet. The loop bound counts only the forks that a thread has made itself.
    pub fn switch_to(&mut self, thread: usize) {
        let (from, at, forks) = (self.running, self.at, self.peek(FORKS));
        if thread == from {
            return;
        }
        // The entries before and after this one are about different slots, so each switch needs its own.
        if self.log.guards(0) {
            self.log_roster(0);
        }
        let old = self.thread_mut(from);
        (old.at, old.counted_forks) = (at, forks - at.get(SPARED_FORKS));
        self.roster_mut().current = thread;
        self.swap_stacks(thread);
        let Thread { at, counted_forks, .. } = *self.thread();
        self.at = Registers { cells: self.at.cells, ..at };
        self.set(SPARED_FORKS, forks - counted_forks);
    }

    pub(crate) fn restore_roster(&mut self, old: Option<Rc<Roster>>, written: u32) {
        self.swap_stacks(old.as_ref().map_or(0, |it| it.current));
        self.roster = Tracked { content: old, written, seen_by: 0 };
    }

    /// The cells of the path lie in the first slots, and stay.
    fn swap_stacks(&mut self, to: usize) {
        let from = std::mem::replace(&mut self.running, to);
        if from == to {
            return;
        }
        self.shelves.resize_with(self.shelves.len().max(from.max(to) + 1), Shelf::default);
        let Shelf { frames, mut slots } = std::mem::take(&mut self.shelves[to]);
        slots.resize(slots.len().max(PATH.len()), Tracked::default());
        slots[..PATH.len()].copy_from_slice(&self.slots[..PATH.len()]);
        self.shelves[from] = Shelf {
            frames: std::mem::replace(&mut self.frames, frames),
            slots: std::mem::replace(&mut self.slots, slots),
        };
    }
}
