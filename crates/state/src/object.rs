//! Objects: variables in memory, heap blocks, literals and functions.

use std::num::NonZeroU32;
use std::ops::Range;
use std::rc::Rc;

use pathfold_ir::{FunctionId, GlobalId, Slot, Span, Type, Types, id};
use pathfold_smt::Term;

use crate::cell::Combined;
use crate::pages::{PAGE, Pages};
use crate::{Byte, Epoch, Frontier, LazyPointer, Tracked, Word};

id!(pub ObjectId);

impl ObjectId {
    /// What a pointer points into that was derived from null.
    pub const NULL: Self = Self(0);
}

/// Where an object comes from.
#[derive(Clone)]
pub enum Origin<'p> {
    Null,
    Function(FunctionId),
    Global(GlobalId),
    /// Ends at the latest with the frame at `depth`, whose previous object is `older`. It has no slot if it
    /// comes from `alloca` or holds variadic arguments.
    Stack {
        slot: Option<&'p Slot>,
        span: Span,
        depth: u32,
        older: ObjectId,
    },
    Heap(Span),
    /// The library's own, such as `errno`.
    Library(&'static str),
    /// Holds a pointer input, once that is made.
    Lazy(Rc<LazyPointer>),
    /// What a pointer input points to.
    Input(Rc<LazyPointer>),
}

/// What can change about an object, apart from its bytes.
#[derive(Clone)]
pub struct Header {
    pub size: Word,
    pub life: Life,
    pub is_read_only: bool,
    /// Whether the size is only a guess, since nothing says how much the caller has given.
    pub is_elastic: bool,
    /// Whether it is an input string that has only been read, and so ends at its terminator.
    pub is_text: bool,
    pub frontier: Option<Rc<Frontier>>,
    /// Whether a function without a body was given it, and may have kept it, so that it never leaks.
    pub is_kept: bool,
    /// Given out when the program first looks at it.
    pub address: Option<u64>,
    pub background: Background,
    pub alias: Alias,
}

/// What a search that starts in an unknown state knows about an object besides its contents.
#[derive(Clone, Copy, Default)]
pub struct Alias {
    /// The number of the points-to set of a pointer to its start.
    pub set: u32,
    /// Whether a pointer that the search does not know may lead to it.
    pub is_exposed: bool,
    pub may_be_freed: bool,
    /// Whether it comes from a call that can really give null instead.
    pub may_fail: bool,
}

impl Origin<'_> {
    /// The program's code is ready for a conditional value anywhere. The library's is not: it takes a flag for
    /// true or false.
    pub(crate) fn combined(&self, types: &Types) -> Combined {
        // What has no complete type may be a `FILE`.
        let is_data = |ty| {
            matches!(types[ty], Type::Array(..)) || (types[ty] != Type::Void && types.size(ty).is_some())
        };
        match self {
            Self::Global(_) | Self::Stack { .. } | Self::Heap(_) => Combined::Conditional,
            Self::Input(lazy) if types.element(lazy.ty).is_some_and(is_data) => Combined::Conditional,
            Self::Input(_) | Self::Lazy(_) | Self::Library(_) | Self::Function(_) | Self::Null => {
                Combined::Apart
            }
        }
    }
}

impl Header {
    pub fn new(size: Word, fill: Byte) -> Self {
        let background = Background { fill, layers: None };
        Self {
            size,
            life: Life::Alive,
            is_read_only: false,
            is_elastic: false,
            is_text: false,
            frontier: None,
            is_kept: false,
            address: None,
            background,
            alias: Default::default(),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Life {
    Alive,
    Freed(Span),
    OutOfScope(Span),
    /// Out of scope, with no pointer to it left.
    Forgotten,
}

/// What the bytes hold that were never written one by one.
#[derive(Clone)]
pub struct Background {
    pub fill: Byte,
    /// Writes that could reach too many bytes to update each, oldest first.
    pub layers: Option<Rc<[Layer]>>,
}

impl Background {
    pub fn layers(&self) -> &[Layer] {
        self.layers.as_deref().unwrap_or_default()
    }
}

/// `length` bytes at `start` are those of `image` at `from`.
#[derive(Clone)]
pub struct Layer {
    pub start: Word,
    pub length: Word,
    pub from: Word,
    pub image: Rc<Image>,
    /// It is known to lie within these offsets.
    pub hull: Range<u64>,
}

impl Layer {
    pub const ANYWHERE: Range<u64> = 0..u64::MAX;
}

/// Frozen contents.
pub struct Image {
    /// By ascending offset.
    pub bytes: Vec<(u64, Byte)>,
    pub background: Background,
    /// Takes the place of both. Only a proof has it, and a proof makes no keys.
    pub arbitrary: Option<Arbitrary>,
}

/// Contents of which nothing is known, but that they stay the same.
#[derive(Clone, Copy)]
pub struct Arbitrary {
    /// A symbol that stands for them.
    pub source: Term,
    pub may_be_unset: bool,
}

impl Image {
    pub fn new(bytes: Vec<(u64, Byte)>, fill: Byte) -> Rc<Self> {
        Rc::new(Self { bytes, background: Background { fill, layers: None }, arbitrary: None })
    }

    pub fn arbitrary(source: Term, may_be_unset: bool) -> Rc<Self> {
        let background = Background { fill: Byte::Unset, layers: None };
        Rc::new(Self { bytes: Vec::new(), background, arbitrary: Some(Arbitrary { source, may_be_unset }) })
    }
}

pub struct Object<'p> {
    pub origin: Origin<'p>,
    pub header: Header,
    /// These two only ever turn true, and only spare work, so they are not undone.
    pub(crate) may_hold_pointers: bool,
    pub(crate) may_be_pointed_to: bool,
    /// On any path so far.
    pub(crate) was_written: bool,
    pub(crate) digest: Option<NonZeroU32>,
    pub(crate) born: Epoch,
    pub(crate) seen_by: u32,
    /// Bytes are made when they are first written, so a huge object costs only what is used of it.
    first_page: Vec<Tracked<Byte>>,
    later_pages: Pages,
}

impl<'p> Object<'p> {
    pub(crate) fn new(origin: Origin<'p>, header: Header, born: Epoch) -> Self {
        Self {
            origin,
            header,
            may_hold_pointers: false,
            may_be_pointed_to: false,
            was_written: false,
            digest: None,
            born,
            seen_by: 0,
            first_page: Vec::new(),
            later_pages: Pages::default(),
        }
    }

    pub fn is_alive(&self) -> bool {
        self.header.life == Life::Alive
    }

    pub fn is_live_block(&self) -> bool {
        matches!(self.origin, Origin::Heap(_)) && self.is_alive()
    }

    /// Whether something may lead to it that is no pointer in the state.
    pub fn has_escaped(&self) -> bool {
        self.header.address.is_some() || self.header.is_kept
    }

    pub fn may_hold_pointers(&self) -> bool {
        self.may_hold_pointers
    }

    pub fn may_be_pointed_to(&self) -> bool {
        self.may_be_pointed_to
    }

    pub fn was_written(&self) -> bool {
        self.was_written
    }

    pub fn digest(&self) -> Option<NonZeroU32> {
        self.digest
    }

    /// A byte, without counting it as read.
    #[inline]
    pub fn peek(&self, offset: u64) -> Byte {
        self.run(offset, 1).map_or(Byte::Background, |places| places[0].content)
    }

    /// Bytes that have been made, and lie in one page.
    #[inline]
    pub(crate) fn run(&self, offset: u64, count: usize) -> Option<&[Tracked<Byte>]> {
        self.page(offset).get((offset % PAGE) as usize..)?.get(..count)
    }

    /// Appends the bytes in a range to a list, without counting them as read.
    pub fn peek_range(&self, mut range: Range<u64>, bytes: &mut Vec<Byte>) {
        while !range.is_empty() {
            let count = (PAGE - range.start % PAGE).min(range.end - range.start) as usize;
            let (made, end) =
                (self.page(range.start).get((range.start % PAGE) as usize..), bytes.len() + count);
            bytes.extend(made.unwrap_or_default().iter().take(count).map(|place| place.content));
            bytes.resize(end, Byte::Background);
            range.start += count as u64;
        }
    }

    /// Whether the page that holds this offset has been made. If not, all its bytes are the background's.
    pub fn has_page(&self, offset: u64) -> bool {
        !self.page(offset).is_empty()
    }

    #[inline]
    fn page(&self, offset: u64) -> &[Tracked<Byte>] {
        if offset < PAGE { &self.first_page } else { self.later_pages.get(offset / PAGE) }
    }

    /// The bytes that are not the background's, by ascending offset.
    pub fn written_bytes(&self) -> impl Iterator<Item = (u64, Byte)> {
        let pages = std::iter::once((0, &self.first_page[..])).chain(self.later_pages.in_order());
        let places = pages.flat_map(|(start, page)| {
            page.iter().zip(0..).map(move |(place, at)| (start + at, place.content))
        });
        places.filter(|&(_, byte)| byte != Byte::Background)
    }

    /// Frees the places of an object that no mark will bring back to life.
    pub(crate) fn discard_bytes(&mut self) {
        (self.first_page, self.later_pages) = Default::default();
    }

    pub(crate) fn byte_count(&self) -> usize {
        self.first_page.len() + self.later_pages.byte_count()
    }

    /// Adds the places that it has to make to `made`.
    #[inline]
    pub(crate) fn place(&mut self, offset: u64, made: &mut usize) -> &mut Tracked<Byte> {
        &mut self.places(offset, 1, made)[0]
    }

    /// The same for as many of `count` places as lie in one page.
    #[inline(always)]
    pub(crate) fn places(&mut self, offset: u64, count: usize, made: &mut usize) -> &mut [Tracked<Byte>] {
        let start = (offset % PAGE) as usize;
        let end = (start + count).min(PAGE as usize);
        if offset >= PAGE {
            return &mut self.later_pages.make(offset / PAGE, made)[start..end];
        }
        if self.first_page.len() < end {
            self.grow_first_page(end, made);
        }
        &mut self.first_page[start..end]
    }

    #[inline(never)]
    fn grow_first_page(&mut self, least: usize, made: &mut usize) {
        let length = self.header.size.known().unwrap_or(PAGE).clamp(least as u64, PAGE) as usize;
        *made += length;
        self.first_page.resize(length, Tracked::default());
    }
}
