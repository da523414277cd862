//! What slots and memory hold.

mod arbitrary;
mod bytes;
mod select;
mod word;

use std::cell::{Ref, RefCell, RefMut};
use std::hash::Hash;
use std::rc::Rc;

use indexmap::IndexSet;
use pathfold_ir::{Id, MemberArray, id};
use pathfold_smt::{Term, Terms};
use rustc_hash::FxBuildHasher;

pub use self::bytes::Byte;
pub use self::select::Shadowed;
pub use self::word::Word;
use crate::ObjectId;

/// A scalar. Its width comes from the instruction that handles it. Copying one never faults.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Value {
    /// Uninitialised.
    #[default]
    Unset,
    /// Any value, of which nothing has been asked yet. Only a search that starts in an unknown state has it.
    Unknown,
    /// An integer, the bits of a float, or a pointer that points to no object, such as null.
    Known(u64),
    Symbolic(Term),
    /// Also what a pointer becomes when it is cast to an integer, until the program computes with it.
    Pointer(Pointer),
    Compound(CompoundId),
}

impl Value {
    pub const NULL: Self = Self::Known(0);
}

impl From<Word> for Value {
    #[inline]
    fn from(word: Word) -> Self {
        match word {
            Word::Known { bits, .. } => Self::Known(bits),
            Word::Symbolic { term, .. } => Self::Symbolic(term),
        }
    }
}

impl From<Pointer> for Value {
    #[inline]
    fn from(pointer: Pointer) -> Self {
        let is_null = pointer.object == ObjectId::NULL && pointer.offset == Offset::ZERO;
        if is_null { Self::NULL } else { Self::Pointer(pointer) }
    }
}

/// An object, an offset into it, and the bounds within which it may be used.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Pointer {
    pub object: ObjectId,
    pub window: WindowId,
    pub offset: Offset,
}

impl Pointer {
    #[inline]
    pub fn to(object: ObjectId) -> Self {
        Self { object, window: WindowId::WHOLE, offset: Offset::ZERO }
    }
}

/// A byte offset in 32 bits, which keeps values small: a signed number, or else a term.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Offset(i32);

impl Offset {
    pub const ZERO: Self = Self(0);

    #[inline]
    pub fn small(bytes: i64) -> Option<Self> {
        i32::try_from(bytes).ok()?.checked_mul(2).map(Self)
    }

    #[inline]
    pub fn as_small(self) -> Option<i64> {
        (self.0 & 1 == 0).then_some(i64::from(self.0 >> 1))
    }
}

id!(pub WindowId);

impl WindowId {
    /// No narrower bounds than the object's.
    pub const WHOLE: Self = Self(u32::MAX);
}

/// The bounds of an array member.
#[derive(Clone, Copy, Debug)]
pub struct Window<'p> {
    pub start: Word,
    pub member: &'p MemberArray,
    /// Bounds that apply as well, since these are not known to lie inside them.
    pub outer: WindowId,
}

impl Window<'_> {
    fn identity(&self) -> (Word, u64, &str, WindowId) {
        (self.start, self.member.size, &self.member.name, self.outer)
    }
}

impl PartialEq for Window<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.identity() == other.identity()
    }
}

impl Eq for Window<'_> {}

impl Hash for Window<'_> {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        self.identity().hash(state);
    }
}

id!(pub CompoundId);

/// The values that are too large for a [`Value`].
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Compound {
    /// A number that is initialised only in part, or only on some inputs.
    Partial(Shadowed),
    /// One of two values that are not both numbers, such as pointers to different objects.
    Either {
        condition: Term,
        then: Value,
        otherwise: Value,
        width: u8,
    },
    /// Bytes that are no number and no whole pointer, such as half of one.
    Bytes(Rc<[Byte]>),
    LongDouble(u128),
    /// A pointer input that is made when it is first used. The object holds it from then on.
    Lazy(ObjectId),
}

/// What values refer to. Equal parts get equal ids, so values compare by their ids. Backtracking leaves it alone.
#[derive(Default)]
pub struct Values<'p> {
    terms: RefCell<Terms>,
    compounds: RefCell<IndexSet<Compound, FxBuildHasher>>,
    windows: IndexSet<Window<'p>, FxBuildHasher>,
    samples: RefCell<IndexSet<arbitrary::Sample, FxBuildHasher>>,
}

impl<'p> Values<'p> {
    #[inline]
    pub fn terms(&self) -> Ref<'_, Terms> {
        self.terms.borrow()
    }

    #[inline]
    pub fn terms_mut(&self) -> RefMut<'_, Terms> {
        self.terms.borrow_mut()
    }

    /// How many distinct ones have been made.
    pub fn count(&self) -> usize {
        self.terms().len() + self.compounds.borrow().len() + self.windows.len()
    }

    pub fn window(&mut self, window: Window<'p>) -> WindowId {
        WindowId::new(self.windows.insert_full(window).0)
    }

    pub fn compound(&self, id: CompoundId) -> Compound {
        self.compounds.borrow()[id.index()].clone()
    }

    pub fn compound_value(&self, compound: Compound) -> Value {
        Value::Compound(CompoundId::new(self.compounds.borrow_mut().insert_full(compound).0))
    }

    /// The bounds of array members that apply to a pointer, from the inside out.
    pub fn windows(&self, pointer: Pointer) -> impl Iterator<Item = Window<'p>> {
        let window = |id: WindowId| self.windows.get_index(id.index()).copied();
        std::iter::successors(window(pointer.window), move |inner| window(inner.outer))
    }

    #[inline]
    pub fn offset_of(&self, pointer: Pointer) -> Word {
        match pointer.offset.as_small() {
            Some(bytes) => Word::size(bytes as u64),
            None => Word::of(&self.terms.borrow(), Term::from_index(pointer.offset.0 as u32 >> 1)),
        }
    }

    #[inline]
    pub fn with_offset(&self, pointer: Pointer, offset: Word) -> Pointer {
        let small = offset.known().and_then(|bytes| Offset::small(bytes as i64));
        let offset = small.unwrap_or_else(|| Offset((self.term(offset).index() << 1 | 1) as i32));
        Pointer { offset, ..pointer }
    }

    #[inline]
    pub fn moved(&self, pointer: Pointer, bytes: Word) -> Pointer {
        self.with_offset(pointer, self.add(self.offset_of(pointer), bytes))
    }
}
