//! What slots and memory hold.

mod bytes;
mod select;
mod word;

use std::hash::Hash;
use std::rc::Rc;

use pathfold_ir::{Id, MemberArray, Table, id};
use pathfold_smt::Term;
use rustc_hash::FxHashMap;

pub(crate) use self::bytes::Byte;
pub(crate) use self::select::Shadowed;
pub(crate) use self::word::Word;
use crate::machine::Machine;
use crate::state::ObjectId;

/// A scalar. Its width comes from the instruction that handles it. Copying one never faults.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) enum Value {
    /// Uninitialised.
    #[default]
    Unset,
    /// An integer, the bits of a float, or a pointer that points to no object, such as null.
    Known(u64),
    Symbolic(Term),
    /// Also what a pointer becomes when it is cast to an integer, until the program computes with it.
    Pointer(Pointer),
    Rare(RareId),
}

impl Value {
    pub(crate) const NULL: Self = Self::Known(0);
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
pub(crate) struct Pointer {
    pub(crate) object: ObjectId,
    pub(crate) window: WindowId,
    pub(crate) offset: Offset,
}

impl Pointer {
    #[inline]
    pub(crate) fn to(object: ObjectId) -> Self {
        Self { object, window: WindowId::WHOLE, offset: Offset::ZERO }
    }
}

/// A byte offset in 32 bits, which keeps values small: a signed number, or else a term.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Offset(i32);

impl Offset {
    pub(crate) const ZERO: Self = Self(0);

    #[inline]
    pub(crate) fn small(bytes: i64) -> Option<Self> {
        i32::try_from(bytes).ok()?.checked_mul(2).map(Self)
    }

    #[inline]
    pub(crate) fn as_small(self) -> Option<i64> {
        (self.0 & 1 == 0).then_some(i64::from(self.0 >> 1))
    }
}

id!(pub(crate) WindowId);

impl WindowId {
    /// No narrower bounds than the object's.
    pub(crate) const WHOLE: Self = Self(u32::MAX);
}

/// The bounds of an array member.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Window<'p> {
    pub(crate) start: Word,
    pub(crate) member: &'p MemberArray,
    /// Bounds that apply as well, since these are not known to lie inside them.
    pub(crate) outer: WindowId,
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

id!(pub(crate) RareId);

/// The values that are too large for a [`Value`].
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Rare {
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
    Promised(ObjectId),
}

/// Gives equal items equal ids, so that values compare by their ids.
pub(crate) struct Interner<I, T> {
    items: Table<I, T>,
    ids: FxHashMap<T, I>,
}

impl<I: Id, T: Clone + Eq + Hash> Interner<I, T> {
    pub(crate) fn new() -> Self {
        Self { items: Table::default(), ids: FxHashMap::default() }
    }

    pub(crate) fn intern(&mut self, item: T) -> I {
        *self.ids.entry(item).or_insert_with_key(|item| self.items.push(item.clone()))
    }

    pub(crate) fn get(&self, id: I) -> &T {
        &self.items[id]
    }

    pub(crate) fn count(&self) -> usize {
        self.items.len()
    }
}

impl<'p> Machine<'p> {
    pub(crate) fn rare(&self, id: RareId) -> Rare {
        self.rares.borrow().get(id).clone()
    }

    pub(crate) fn rare_value(&self, rare: Rare) -> Value {
        Value::Rare(self.rares.borrow_mut().intern(rare))
    }

    /// The bounds of array members that apply to a pointer, from the inside out.
    pub(crate) fn windows(&self, pointer: Pointer) -> impl Iterator<Item = Window<'p>> {
        let window = |id| (id != WindowId::WHOLE).then(|| *self.windows.get(id));
        std::iter::successors(window(pointer.window), move |inner| window(inner.outer))
    }

    #[inline]
    pub(crate) fn offset_of(&self, pointer: Pointer) -> Word {
        match pointer.offset.as_small() {
            Some(bytes) => Word::size(bytes as u64),
            None => Word::of(&self.terms.borrow(), Term::from_index(pointer.offset.0 as u32 >> 1)),
        }
    }

    #[inline]
    pub(crate) fn with_offset(&self, pointer: Pointer, offset: Word) -> Pointer {
        let small = offset.known().and_then(|bytes| Offset::small(bytes as i64));
        let offset = small.unwrap_or_else(|| Offset((self.term(offset).index() << 1 | 1) as i32));
        Pointer { offset, ..pointer }
    }

    #[inline]
    pub(crate) fn moved(&self, pointer: Pointer, bytes: Word) -> Pointer {
        self.with_offset(pointer, self.add(self.offset_of(pointer), bytes))
    }
}
