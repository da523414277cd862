//! All that can change a path's future and is no variable or object of the program.
//!
//! Each kind is a row of the tables below, and a row does not compile without its type and its three rules: how
//! it is [`Logged`], [`Keyed`] and [`Combined`]. The [`State`] follows the rules, and has no other place to keep
//! anything. So backtracking and merging can't overlook a kind.

use std::marker::PhantomData;

use pathfold_ir::Types;

use crate::{Frame, Location, ObjectId, Pointer, Registers, State, Value};

/// Each row ends with its [`Keyed`], its [`Combined`], and what the page calls it.
macro_rules! cells {
    ($table:ident, $logged:expr; $($(#[$doc:meta])* $name:ident: $ty:ty, $keyed:ident, $combined:ident, $label:literal;)*) => {
        pub const $table: &[Rules] = &[$($name.rules),*];
        cells!(@ 0, $logged; $($(#[$doc])* $name: $ty, $keyed, $combined, $label;)*);
    };
    (@ $index:expr, $logged:expr;) => {};
    (@ $index:expr, $logged:expr; $(#[$doc:meta])* $name:ident: $ty:ty, $keyed:ident, $combined:ident, $label:literal; $($rest:tt)*) => {
        $(#[$doc])*
        pub const $name: Cell<$ty> = Cell {
            rules: Rules { logged: $logged, keyed: Keyed::$keyed, combined: Combined::$combined, label: $label },
            index: $index,
            instance: 0,
            depth: None,
            content: PhantomData,
        };
        cells!(@ $index + 1, $logged; $($rest)*);
    };
}

cells! { REGISTERS, Logged::ByMark;
    /// Those with several feasible sides. They only say where merging and the loop bound look.
    FORKS: u32, Never, Dropped, "the forks on the path";
    /// They only ask what the world does, so no loop bound counts them.
    SPARED_FORKS: u32, Never, Dropped, "the variations on the path";
    /// A bound on the forking iterations of any one loop so far, and on the forking levels of any recursion.
    ROUNDS: u32, Never, Dropped, "the rounds that the path takes";
    LAST_ITERATION_FORKED: bool, Never, Dropped, "whether the last iteration forked";
    /// This and the next only say when to look for an endless loop, which a later look would find as well.
    LOOKS: u32, Never, Dropped, "the looks for an endless loop";
    IS_LOOK_DUE: bool, Never, Dropped, "whether to look for an endless loop";
    /// Keys rename symbols.
    SYMBOLS: u32, Never, Dropped, "the symbols so far";
    /// It follows from the objects.
    LIVE_BLOCKS: u32, Never, Dropped, "the live blocks";
    /// They only tell the story of a path to a report's fault.
    NOTES: u32, Never, Dropped, "the notes so far";
    /// How many of a proof's records are about this path.
    PROOF_VISITS: u32, Never, Dropped, "the loops that a proof has met";
}

cells! { PATH, Logged::PerPath;
    /// Where the next object goes whose address the program looks at.
    NEXT_ADDRESS: u64, WhenRead, Apart, "the next free address";
    NEXT_TOKEN: Value, WhenRead, Apart, "the position of strtok";
    /// This and the next two are lists of objects, newest first.
    FILES: Option<ObjectId>, WhenRead, Apart, "the files";
    ENVIRONMENT: Option<ObjectId>, WhenRead, Apart, "the environment";
    EXIT_HANDLERS: Option<ObjectId>, WhenRead, Apart, "the functions given to atexit";
    FAILED_ALLOCATION: bool, WhenRead, Apart, "whether an allocation has failed";
    /// The first call on the path that has failed with nobody looking, and which of its targets were unset then.
    FAILED_CALL: Option<u64>, AtCut, Apart, "the unchecked call that has failed";
    UNSET_TARGETS: u64, Never, Apart, "what that call has left unset";
    /// This and the next four are objects that are made when they are first needed.
    ORDERS: Option<ObjectId>, WhenRead, Apart, "the orders of evaluation";
    GENERATOR: Option<ObjectId>, WhenRead, Apart, "the state of rand";
    CLASS_TABLE: Option<ObjectId>, WhenRead, Apart, "the table of character classes";
    LOWER_TABLE: Option<ObjectId>, WhenRead, Apart, "the table of tolower";
    UPPER_TABLE: Option<ObjectId>, WhenRead, Apart, "the table of toupper";
    /// In a proof, the inputs on which stdin is known to have ended. To forget that only admits more.
    KNOWN_END: Value, WhenRead, Dropped, "whether the input has ended";
    /// The block, stream or descriptor that a report is about, and what has become of it.
    WATCHED: Value, WhenRead, Apart, "the reported resource";
    CUSTODY: u32, WhenRead, Apart, "the state of the reported resource";
    /// This and the next two belong to a comparison, which makes no keys, and leaves a region before it changes them.
    IS_SUBMISSION: bool, Never, Dropped, "whether the submission has begun";
    TRANSCRIPT: u32, Never, Dropped, "what the two programs have read and printed";
    COURSE: u32, Never, Dropped, "how far the two programs have come";
}

cells! { CALL, Logged::PerCall;
    /// Each of the frame's objects names the one before it. The list only spares a search through all objects.
    NEWEST_OBJECT: Option<ObjectId>, Never, Dropped, "the frame's newest object";
    /// How many activations of this function below this one have forked.
    FORKING_LEVEL: u64, AtCut, Dropped, "the levels of recursion";
    /// An upper bound on the stack that this frame and those below it take.
    STACK_CEILING: u64, WhenRead, Dropped, "the stack in use";
    /// The bytes of the frame's own variable-length arrays and `alloca` blocks.
    STACK_GROWTH: Value, WhenRead, Dropped, "the frame's growth";
}

cells! { LOOP, Logged::PerLoop;
    FORKING_ITERATIONS: u64, AtCut, Dropped, "the iterations that count towards the bound";
    /// This and the next only say when to look whether the loop is endless.
    IDLE_ITERATIONS: u64, Never, Dropped, "the iterations since the last fork that have not counted down";
    HAS_LOOKED_AT_FORK: bool, Never, Dropped, "whether an iteration that forked has had a look";
    /// It only words a message, in a function that states invariants.
    HAS_GONE_ROUND: bool, Never, Dropped, "whether an iteration has ended";
    /// This and the next two only decide whether an iteration counts.
    FORKS_BEFORE_ITERATION: u32, Never, Dropped, "the forks when the iteration began";
    HAS_COUNTED_DOWN: bool, Never, Dropped, "whether a concrete counter has come closer to its end";
    /// A proof's latest record of the loop since it was entered. While that only watches the loop, a count of clauses.
    LATEST_VISIT: Option<u64>, Never, Dropped, "the proof's record of the loop";
}

cells! { LOOP_TEST, Logged::PerLoopTest;
    LEAST_DISTANCE: Option<u64>, Never, Dropped, "the least distance between the test's operands";
}

/// A place in the state that holds a `T`.
#[derive(Clone, Copy)]
pub struct Cell<T> {
    rules: Rules,
    index: usize,
    instance: usize,
    depth: Option<u32>,
    content: PhantomData<T>,
}

#[derive(Clone, Copy)]
pub struct Rules {
    logged: Logged,
    keyed: Keyed,
    combined: Combined,
    pub label: &'static str,
}

/// How backtracking gets the old content back.
#[derive(Clone, Copy, PartialEq)]
pub enum Logged {
    /// Each mark copies it.
    ByMark,
    /// From the undo log, like a variable. There is one for the path, or one for each of these.
    PerPath,
    PerCall,
    PerLoop,
    PerLoopTest,
}

/// When two paths must agree on it in order to merge.
#[derive(Clone, Copy, PartialEq)]
pub enum Keyed {
    WhenRead,
    /// Only if the future is cut or blamed on it, as [`State::depend_on`] says. It bears on the report, not the program.
    AtCut,
    Never,
}

/// What becomes of it when paths that differ in it come to the end of a region.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Combined {
    /// It becomes `c ? a : b`.
    Conditional,
    /// The paths go on separately.
    Apart,
    /// It goes back to what it was at the region's start.
    Dropped,
}

impl<T> Cell<T> {
    /// For a cell that is logged for the path.
    pub fn location(self) -> Location {
        debug_assert!(self.rules.logged == Logged::PerPath);
        Location::Slot(self.index as u32)
    }

    /// Its slot among those of a frame.
    #[inline(always)]
    pub fn slot_in(&self, frame: &Frame) -> usize {
        let (part, table) = match self.rules.logged {
            Logged::PerLoop => (1, LOOP),
            Logged::PerLoopTest => (2, LOOP_TEST),
            _ => (0, CALL),
        };
        frame.layout[part] as usize + self.instance * table.len() + self.index
    }

    /// That of the loop or the test with this index.
    #[inline(always)]
    pub fn of(self, instance: usize) -> Self {
        Self { instance, ..self }
    }

    /// That of the frame at this depth, not of the current one.
    #[inline(always)]
    pub fn at_depth(self, depth: u32) -> Self {
        Self { depth: Some(depth), ..self }
    }
}

/// What a cell can hold.
pub trait Content: Copy {
    fn from_value(value: Value) -> Self;
    fn into_value(self) -> Value;
}

macro_rules! contents {
    ($($ty:ty: $from:expr, $into:expr;)*) => {$(
        impl Content for $ty {
            #[inline(always)]
            fn from_value(value: Value) -> Self {
                $from(value)
            }

            #[inline(always)]
            fn into_value(self) -> Value {
                $into(self)
            }
        }
    )*};
}

contents! {
    Value: |it| it, |it| it;
    Option<u64>: |it| if let Value::Known(bits) = it { Some(bits) } else { None }, |it: Self| it.map_or(Value::Unset, Value::Known);
    u64: |it| Option::from_value(it).unwrap_or(0), Value::Known;
    u32: |it| u64::from_value(it) as u32, |it| Value::Known(u64::from(it));
    bool: |it| u64::from_value(it) != 0, |it| Value::Known(u64::from(it));
    Option<ObjectId>: |it| if let Value::Pointer(Pointer { object, .. }) = it { Some(object) } else { None },
        |it: Self| it.map_or(Value::NULL, |object| Pointer::to(object).into());
}

impl Registers {
    /// For a cell that is logged by marks.
    #[inline(always)]
    pub fn get<T: Content>(&self, cell: Cell<T>) -> T {
        debug_assert!(cell.rules.logged == Logged::ByMark);
        T::from_value(Value::Known(self.cells[cell.index].into()))
    }
}

impl State<'_> {
    #[inline(always)]
    pub fn get<T: Content>(&mut self, cell: Cell<T>) -> T {
        match self.slot_of(cell) {
            Some(slot) if cell.rules.keyed == Keyed::WhenRead => T::from_value(self.slot(slot)),
            _ => self.peek(cell),
        }
    }

    /// The same for a cell whose reads no key needs.
    #[inline(always)]
    pub fn peek<T: Content>(&self, cell: Cell<T>) -> T {
        debug_assert!(cell.rules.keyed != Keyed::WhenRead);
        self.slot_of(cell).map_or_else(|| self.at.get(cell), |slot| T::from_value(self.peek_slot(slot)))
    }

    /// The path is cut because of what the cell holds, which is part of the future of each open join.
    pub fn depend_on<T: Content>(&mut self, cell: Cell<T>) {
        debug_assert!(cell.rules.keyed == Keyed::AtCut);
        self.slot_of(cell).into_iter().for_each(|slot| _ = self.slot(slot));
    }

    #[inline(always)]
    pub fn set<T: Content>(&mut self, cell: Cell<T>, content: T) {
        if cell.rules.logged == Logged::PerPath {
            self.note_kept(content.into_value());
        }
        match self.slot_of(cell) {
            Some(slot) => self.set_slot(slot, content.into_value()),
            None => self.at.cells[cell.index] = u32::from_value(content.into_value()),
        }
    }

    /// Makes the new content from the old, which is not read yet: whoever reads the one depends on the other.
    #[inline(always)]
    pub fn update<T: Content>(&mut self, cell: Cell<T>, change: impl FnOnce(T) -> T) {
        match self.slot_of(cell) {
            Some(slot) => self.bump_slot(slot, change(T::from_value(self.peek_slot(slot))).into_value()),
            None => self.set(cell, change(self.at.get(cell))),
        }
    }

    #[inline(always)]
    fn slot_of<T>(&self, cell: Cell<T>) -> Option<usize> {
        match cell.rules.logged {
            Logged::ByMark => None,
            Logged::PerPath => Some(cell.index),
            _ => Some(cell.slot_in(self.frame_at(cell.depth.unwrap_or(self.at.depth)))),
        }
    }

    /// The rule for a slot or a byte that has changed in a region of the current frame.
    pub fn combined(&self, location: Location, types: &Types) -> Combined {
        let (frame, [call, loops, tests, end]) =
            (self.frame(), self.frame().layout.map(|slot| slot as usize));
        let slot = match location {
            Location::Slot(slot) => slot as usize,
            Location::Byte(object, _) => return self[object].origin.combined(types),
            _ => return Combined::Apart,
        };
        let tables =
            [(0..PATH.len(), PATH), (call..loops, CALL), (loops..tests, LOOP), (tests..end, LOOP_TEST)];
        match tables.into_iter().find(|(slots, _)| slots.contains(&slot)) {
            Some((slots, table)) => table[(slot - slots.start) % table.len()].combined,
            None if frame.own_slot(slot).is_some() => Combined::Conditional,
            // It belongs to a call that has returned.
            None => Combined::Dropped,
        }
    }
}

// A mark holds its own copy, which no key or region looks at.
const _: () = {
    let mut index = 0;
    while index < REGISTERS.len() {
        assert!(matches!(REGISTERS[index], Rules { keyed: Keyed::Never, combined: Combined::Dropped, .. }));
        index += 1;
    }
};
