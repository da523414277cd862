//! What the two programs of a comparison have read and printed on the current path.

use std::cell::RefCell;
use std::rc::Rc;

use pathfold_exec::Path;
use pathfold_state::Word;
use pathfold_state::cell::TRANSCRIPT;

use super::{History, Piece};

/// A part of the input, as the reference has read it.
#[derive(Clone, Copy, PartialEq)]
pub enum Item {
    Byte(Word),
    /// Any white space that `scanf` has skipped. It is written as this byte, where one is needed.
    Gap(Option<u8>),
    /// In any spelling that `scanf` takes.
    Number(Word, Notation),
    /// The start of a number, such as a sign, at which `scanf` fails.
    Broken(Notation),
    /// Nothing is known of where a program is that reads on from here.
    Break,
    End,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Notation {
    /// In base 0, a prefix tells the base.
    Integer {
        base: u8,
        is_signed: bool,
    },
    Real,
}

/// Makes the input up, in place of symbols. Each answer depends only on the number of items so far.
pub trait Dice {
    fn ends(&self, items: usize) -> bool;

    /// The first of these that the reference allows is taken.
    fn bytes(&self, items: usize) -> Vec<u8>;

    fn integer(&self, items: usize) -> i64;

    fn real(&self, items: usize) -> f64;
}

/// Where the running program is in the input.
#[derive(Clone, Default, PartialEq)]
pub(crate) struct Reader {
    /// The index of the next item.
    pub(crate) next: usize,
    /// The bytes that come before that.
    pub(crate) ahead: Vec<Word>,
    /// One byte is still to be skipped, before any white space.
    pub(crate) skips_byte: bool,
    /// White space is still to be skipped. It comes with the byte that suits a gap here.
    pub(crate) skips: Option<u8>,
    /// `scanf` has looked for the byte after a number, which only `feof` can tell.
    pub(crate) has_looked: bool,
    pub(crate) shows_end: bool,
}

#[derive(Clone, Default)]
struct Version {
    items: usize,
    pieces: usize,
    /// Those of the reference, once it has ended.
    expected_pieces: Option<usize>,
    reader: Reader,
    /// Where the reference has stopped.
    expected_reader: Reader,
}

/// How far a program has come, at a place where a proof forgets what went before.
#[derive(Clone, PartialEq)]
pub struct Checkpoint {
    pub items: usize,
    /// Of its own output.
    pub pieces: usize,
    reader: Reader,
    has_ended: bool,
}

impl Checkpoint {
    /// Whether the same reads would do the same from both on.
    pub fn is_like(&self, other: &Self) -> bool {
        (&self.reader, self.has_ended) == (&other.reader, other.has_ended)
    }
}

pub struct Transcript {
    history: History<Version>,
    /// The current version says how many of these two are on the path.
    items: RefCell<Vec<Item>>,
    pieces: RefCell<Vec<Piece>>,
    pub(crate) dice: Option<Box<dyn Dice>>,
}

impl Transcript {
    /// Makes the path that of a comparison. Call it before the first step.
    pub fn begin(path: &mut Path, dice: Option<Box<dyn Dice>>) {
        let (items, pieces) = Default::default();
        path.transcript = Some(Rc::new(Self { history: History::new(TRANSCRIPT), items, pieces, dice }));
    }

    pub fn of(path: &Path) -> Rc<Self> {
        path.transcript.clone().and_then(|it| it.downcast().ok()).expect("the path is that of a comparison")
    }

    pub fn items(&self, path: &Path) -> Vec<Item> {
        self.items.borrow()[..self.item_count(path)].to_vec()
    }

    /// What the reference has printed, and what the submission has.
    pub fn outputs(&self, path: &Path) -> [Vec<Piece>; 2] {
        let ([expected, got], pieces) = (self.piece_counts(path), self.pieces.borrow());
        [pieces[..expected].to_vec(), pieces[expected..expected + got].to_vec()]
    }

    pub fn piece_counts(&self, path: &Path) -> [usize; 2] {
        self.history.read(path, |it| it.expected_pieces.map_or([it.pieces, 0], |own| [own, it.pieces - own]))
    }

    /// Nothing while the program has looked at bytes that it has not read.
    pub fn checkpoint(&self, path: &Path) -> Option<Checkpoint> {
        let (reader, [expected, got]) = (self.reader(path), self.piece_counts(path));
        let (items, pieces) = (reader.next, if path.is_reference() { expected } else { got });
        let has_ended = self.item(path, items) == Some(Item::End);
        let is_lost = path.is_reference() && self.item(path, items) == Some(Item::Break);
        (reader.ahead.is_empty() && !is_lost).then_some(Checkpoint {
            items,
            pieces,
            reader: Reader { next: 0, ..reader },
            has_ended,
        })
    }

    /// From a checkpoint on, the input is any that may follow, unless it has ended.
    pub fn skip_ahead(&self, path: &mut Path) {
        let next = self.reader(path).next;
        if self.item(path, next) != Some(Item::End) {
            if path.is_reference() {
                self.add_item(path, Item::Break);
            }
            self.history.change(path, |it| it.reader.next = next + 1);
        }
    }

    pub(super) fn rewind(&self, path: &mut Path) {
        self.history.change(path, |it| {
            (it.expected_pieces, it.expected_reader) = (Some(it.pieces), std::mem::take(&mut it.reader))
        });
    }

    /// Whether the two programs leave the same input for a later read.
    pub fn have_read_alike(&self, path: &Path) -> bool {
        let place = |it: &Reader| (it.next, it.ahead.clone(), it.skips_byte, it.skips.is_some());
        self.history.read(path, |it| place(&it.reader) == place(&it.expected_reader))
    }

    pub(crate) fn item_count(&self, path: &Path) -> usize {
        self.history.read(path, |it| it.items)
    }

    pub(crate) fn item(&self, path: &Path, index: usize) -> Option<Item> {
        (index < self.item_count(path)).then(|| self.items.borrow()[index])
    }

    pub(crate) fn reader(&self, path: &Path) -> Reader {
        self.history.read(path, |it| it.reader.clone())
    }

    pub(crate) fn set_reader(&self, path: &mut Path, reader: Reader) {
        self.history.change(path, |it| it.reader = reader);
    }

    pub(crate) fn add_item(&self, path: &mut Path, item: Item) {
        self.history.change(path, |it| it.items = append(&self.items, it.items, [item]));
    }

    pub(crate) fn add_pieces(&self, path: &mut Path, pieces: Vec<Piece>) {
        self.history.change(path, |it| it.pieces = append(&self.pieces, it.pieces, pieces));
    }
}

/// What lies past `count` is left from other paths. Gives the new count.
fn append<T>(list: &RefCell<Vec<T>>, count: usize, more: impl IntoIterator<Item = T>) -> usize {
    let mut list = list.borrow_mut();
    list.truncate(count);
    list.extend(more);
    list.len()
}
