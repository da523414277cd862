//! Objects: variables in memory, heap blocks, literals and functions.

use std::rc::Rc;

use pathfold_ir::{FunctionId, GlobalId, Slot, Span, id};
use rustc_hash::FxHashMap;

use super::{Epoch, Tracked};
use crate::inputs::Promise;
use crate::value::{Byte, Word};

id!(pub(crate) ObjectId);

impl ObjectId {
    /// What a pointer points into that was derived from null.
    pub(crate) const NULL: Self = Self(0);
}

/// Where an object comes from.
#[derive(Clone)]
pub(crate) enum Origin<'p> {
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
    Promise(Rc<Promise>),
    /// What a pointer input points to.
    Input(Rc<Promise>),
}

/// What can change about an object, apart from its bytes.
#[derive(Clone)]
pub(crate) struct Header {
    pub(crate) size: Word,
    pub(crate) life: Life,
    pub(crate) is_read_only: bool,
    /// Whether the size is only a guess, so that accesses are assumed to stay within it.
    pub(crate) is_elastic: bool,
    /// Whether it is an input string that has only been read, and so ends at its terminator.
    pub(crate) is_text: bool,
    /// Given out when the program first looks at it.
    pub(crate) address: Option<u64>,
    pub(crate) background: Background,
    pub(crate) alias: crate::trace::Alias,
}

impl Header {
    pub(crate) fn new(size: Word, fill: Byte) -> Self {
        let background = Background { fill, layers: None };
        Self {
            size,
            life: Life::Alive,
            is_read_only: false,
            is_elastic: false,
            is_text: false,
            address: None,
            background,
            alias: Default::default(),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Life {
    Alive,
    Freed(Span),
    OutOfScope(Span),
    /// Out of scope, with no pointer to it left.
    Forgotten,
}

/// What the bytes hold that were never written one by one.
#[derive(Clone)]
pub(crate) struct Background {
    pub(crate) fill: Byte,
    /// Writes that could reach too many bytes to update each, oldest first.
    pub(crate) layers: Option<Rc<[Layer]>>,
}

impl Background {
    pub(crate) fn layers(&self) -> &[Layer] {
        self.layers.as_deref().unwrap_or_default()
    }
}

/// `length` bytes at `start` are those of `image` at `from`.
#[derive(Clone)]
pub(crate) struct Layer {
    pub(crate) start: Word,
    pub(crate) length: Word,
    pub(crate) from: Word,
    pub(crate) image: Rc<Image>,
}

/// Frozen contents.
pub(crate) struct Image {
    /// By ascending offset.
    pub(crate) bytes: Vec<(u64, Byte)>,
    pub(crate) background: Background,
}

impl Image {
    pub(crate) fn new(bytes: Vec<(u64, Byte)>, fill: Byte) -> Rc<Self> {
        Rc::new(Self { bytes, background: Background { fill, layers: None } })
    }
}

const PAGE: u64 = 256;

type Cell = Tracked<Byte>;

pub(crate) struct Object<'p> {
    pub(crate) origin: Origin<'p>,
    pub(crate) header: Header,
    /// These two only ever turn true, and only spare work, so they are not undone.
    pub(crate) may_hold_pointers: bool,
    pub(crate) may_be_pointed_to: bool,
    pub(super) born: Epoch,
    pub(super) seen_by: u32,
    /// Cells are made when they are first written, so a huge object costs only what is used of it.
    first_page: Vec<Cell>,
    later_pages: FxHashMap<u64, Box<[Cell]>>,
}

impl<'p> Object<'p> {
    pub(super) fn new(origin: Origin<'p>, header: Header, born: Epoch) -> Self {
        Self {
            origin,
            header,
            may_hold_pointers: false,
            may_be_pointed_to: false,
            born,
            seen_by: 0,
            first_page: Vec::new(),
            later_pages: FxHashMap::default(),
        }
    }

    pub(crate) fn is_alive(&self) -> bool {
        self.header.life == Life::Alive
    }

    pub(crate) fn is_live_block(&self) -> bool {
        matches!(self.origin, Origin::Heap(_)) && self.is_alive()
    }

    /// A byte, without counting it as read.
    #[inline]
    pub(crate) fn peek(&self, offset: u64) -> Byte {
        self.cells(offset, 1).map_or(Byte::Background, |cells| cells[0].content)
    }

    /// Cells that have been made, and lie in one page.
    #[inline]
    pub(super) fn cells(&self, offset: u64, count: u8) -> Option<&[Cell]> {
        let page =
            if offset < PAGE { &self.first_page[..] } else { self.later_pages.get(&(offset / PAGE))? };
        page.get((offset % PAGE) as usize..)?.get(..count.into())
    }

    /// The bytes that are not the background's, by ascending offset.
    pub(crate) fn written_bytes(&self) -> impl Iterator<Item = (u64, Byte)> {
        let mut pages: Vec<_> =
            self.later_pages.iter().map(|(number, page)| (number * PAGE, &page[..])).collect();
        pages.sort_unstable_by_key(|&(start, _)| start);
        let pages = std::iter::once((0, &self.first_page[..])).chain(pages);
        let cells = pages
            .flat_map(|(start, page)| page.iter().zip(0..).map(move |(cell, at)| (start + at, cell.content)));
        cells.filter(|&(_, byte)| byte != Byte::Background)
    }

    /// Frees the cells of an object that no mark will bring back to life.
    pub(super) fn discard_cells(&mut self) {
        (self.first_page, self.later_pages) = Default::default();
    }

    pub(super) fn cell_count(&self) -> usize {
        self.first_page.len() + self.later_pages.len() * PAGE as usize
    }

    /// Adds the cells that it has to make to `made`.
    #[inline]
    pub(super) fn cell(&mut self, offset: u64, made: &mut usize) -> &mut Cell {
        if offset >= PAGE {
            let page = self.later_pages.entry(offset / PAGE).or_insert_with(|| {
                *made += PAGE as usize;
                vec![Cell::default(); PAGE as usize].into()
            });
            return &mut page[(offset % PAGE) as usize];
        }
        if self.first_page.len() <= offset as usize {
            let length = self.header.size.known().unwrap_or(PAGE).clamp(offset + 1, PAGE) as usize;
            *made += length;
            self.first_page.resize(length, Cell::default());
        }
        &mut self.first_page[offset as usize]
    }
}

impl super::State<'_> {
    pub(crate) fn end_object(&mut self, id: ObjectId, life: Life) {
        self.change_header(id, |header| header.life = life);
        if !self.log.wants(self.objects[id].born) {
            self.objects[id].discard_cells();
        }
    }
}
