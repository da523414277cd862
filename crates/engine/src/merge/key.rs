//! Writing parts of a state as words, so that two states can be compared in full and up to renaming.
//!
//! Symbols and objects are numbered in the order in which they are met. Equal words therefore mean that the
//! parts are the same under a one-to-one renaming.

use std::hash::Hash;
use std::rc::Rc;

use pathfold_ir::Span;
use pathfold_smt::{Node, Symbol, Term};
use rustc_hash::FxHashMap;

use crate::inputs::Promise;
use crate::machine::Machine;
use crate::state::{Background, Life, ObjectId, Origin};
use crate::value::{Byte, Pointer, Rare, RareId, Value, Word};

pub(super) struct Key {
    words: Vec<u32>,
    pub(super) symbols: Numbering<Symbol>,
    pub(super) objects: Numbering<ObjectId>,
    /// Symbols and objects below these are the same on both paths, and stand for themselves.
    shared_symbols: u32,
    shared_objects: u32,
    terms: Numbering<Term>,
    rares: Numbering<RareId>,
}

/// Every item starts with one of these, which fixes what follows. So no two states share their words.
#[derive(Clone, Copy)]
enum Tag {
    Unset,
    Background,
    Known,
    Term,
    Pointer,
    Rare,
    Seen,
    Shared,
    Renamed,
    Unary,
    Binary,
    Ite,
    Extract,
    Partial,
    Either,
    Bytes,
    LongDouble,
    Promised,
    NextByte,
}

impl Key {
    pub(super) fn new(shared_symbols: u32, shared_objects: u32) -> Self {
        let (symbols, objects, terms, rares) = Default::default();
        Self { words: Vec::new(), symbols, objects, shared_symbols, shared_objects, terms, rares }
    }

    pub(super) fn words(&self) -> &[u32] {
        &self.words
    }

    /// Starts new words, under the same renaming.
    pub(super) fn clear(&mut self) {
        self.words.clear();
        self.terms.truncate(0);
        self.rares.truncate(0);
    }

    pub(super) fn is_shared(&self, object: ObjectId) -> bool {
        object.0 < self.shared_objects
    }

    pub(super) fn number(&mut self, number: u64) {
        self.words.extend([number as u32, (number >> 32) as u32]);
    }

    fn tag(&mut self, tag: Tag, detail: u32) {
        self.words.push(tag as u32 | detail << 8);
    }

    pub(super) fn span(&mut self, span: Span) {
        self.words.extend([span.file.0, span.start]);
    }

    pub(super) fn object(&mut self, object: ObjectId) {
        let (tag, number) = if self.is_shared(object) {
            (Tag::Shared, object.0)
        } else {
            (Tag::Renamed, self.objects.number(object).0)
        };
        self.words.extend([tag as u32, number]);
    }

    pub(super) fn word(&mut self, machine: &Machine, word: Word) {
        match word {
            Word::Known { bits, width } => {
                self.tag(Tag::Known, width.into());
                self.number(bits);
            }
            Word::Symbolic { term, .. } => self.term(machine, term),
        }
    }

    pub(super) fn term(&mut self, machine: &Machine, term: Term) {
        let terms = machine.terms.borrow();
        let mut pending = vec![term];
        while let Some(term) = pending.pop() {
            let (number, is_new) = self.terms.number(term);
            if !is_new {
                self.words.extend([Tag::Seen as u32, number]);
                continue;
            }
            let (node, width) = (terms.node(term), u32::from(terms.width(term)));
            match node {
                Node::Constant(bits) => {
                    self.tag(Tag::Known, width);
                    self.number(bits);
                }
                Node::Symbol(symbol) => {
                    let (number, _) = self.symbols.number(symbol);
                    let is_shared = symbol.index < self.shared_symbols;
                    self.tag(if is_shared { Tag::Shared } else { Tag::Renamed }, width);
                    self.words.push(if is_shared { symbol.index } else { number });
                }
                Node::Unary(op, _) => self.tag(Tag::Unary, width | (op as u32) << 8),
                Node::Binary(op, ..) => self.tag(Tag::Binary, width | (op as u32) << 8),
                Node::Ite(..) => self.tag(Tag::Ite, width),
                Node::Extract { low, .. } => self.tag(Tag::Extract, width | u32::from(low) << 8),
            }
            pending.extend(node.children());
        }
    }

    pub(super) fn value(&mut self, machine: &Machine, value: Value) {
        let mut pending = Vec::new();
        let mut next = Some(value);
        while let Some(value) = next {
            match value {
                Value::Unset => self.tag(Tag::Unset, 0),
                Value::Known(bits) => self.word(machine, Word::size(bits)),
                Value::Symbolic(term) => {
                    self.tag(Tag::Term, 0);
                    self.term(machine, term);
                }
                Value::Pointer(pointer) => self.pointer(machine, pointer),
                Value::Rare(id) => self.rare(machine, id, &mut pending),
            }
            next = pending.pop();
        }
    }

    fn pointer(&mut self, machine: &Machine, pointer: Pointer) {
        self.tag(Tag::Pointer, machine.windows(pointer).count() as u32);
        self.object(pointer.object);
        self.word(machine, machine.offset_of(pointer));
        for window in machine.windows(pointer) {
            self.word(machine, window.start);
            self.number(window.member.size);
        }
    }

    fn rare(&mut self, machine: &Machine, id: RareId, parts: &mut Vec<Value>) {
        let (number, is_new) = self.rares.number(id);
        if !is_new {
            return self.words.extend([Tag::Rare as u32, number]);
        }
        match machine.rare(id) {
            Rare::Partial(number) => {
                self.tag(Tag::Partial, 0);
                self.word(machine, number.bits);
                self.word(machine, number.unset);
            }
            Rare::Either { condition, then, otherwise, width } => {
                self.tag(Tag::Either, width.into());
                self.term(machine, condition);
                parts.extend([then, otherwise]);
            }
            Rare::Bytes(bytes) => {
                self.tag(Tag::Bytes, bytes.len() as u32);
                self.words.extend(bytes.iter().map(|byte| u32::from(byte.source().1)));
                parts.extend(bytes.iter().map(|byte| byte.source().0));
            }
            Rare::LongDouble(bits) => {
                self.tag(Tag::LongDouble, 0);
                self.number(bits as u64);
                self.number((bits >> 64) as u64);
            }
            Rare::Promised(object) => {
                self.tag(Tag::Promised, 0);
                self.object(object);
            }
        }
    }

    /// The reader must know how many bytes follow.
    pub(super) fn bytes(&mut self, machine: &Machine, bytes: impl IntoIterator<Item = Byte>) {
        let mut expected = None;
        for byte in bytes {
            let (whole, index) = byte.source();
            match byte {
                Byte::Background => self.tag(Tag::Background, 0),
                Byte::Unset => self.tag(Tag::Unset, 0),
                Byte::Known(byte) => self.tag(Tag::Known, byte.into()),
                _ if expected == Some((whole, index)) => self.tag(Tag::NextByte, 0),
                _ => {
                    self.tag(Tag::Bytes, index.into());
                    self.value(machine, whole);
                }
            }
            expected = Some((whole, index + 1));
        }
    }

    pub(super) fn placed_bytes(&mut self, machine: &Machine, bytes: &[(u64, Byte)]) {
        let runs: Vec<_> = bytes.chunk_by(|a, b| a.0 + 1 == b.0).collect();
        self.number(runs.len() as u64);
        for run in runs {
            self.number(run[0].0);
            self.number(run.len() as u64);
            self.bytes(machine, run.iter().map(|&(_, byte)| byte));
        }
    }

    /// Everything about an object but its bytes. Gives whether it is alive, and so whether they matter.
    pub(super) fn header(&mut self, machine: &Machine, id: ObjectId) -> bool {
        let object = &machine.state.objects[id];
        let header = &object.header;
        match &object.origin {
            Origin::Null | Origin::Function(_) | Origin::Global(_) => self.number(0),
            Origin::Stack { depth, .. } => self.words.extend([1, *depth]),
            Origin::Heap(span) => {
                self.number(2);
                self.span(if header.life == Life::Alive { *span } else { Span::default() });
            }
            Origin::Library(_) => self.number(3),
            Origin::Promise(promise) => self.promise(machine, promise),
            Origin::Input(_) => self.number(4),
        }
        let life = match header.life {
            Life::Alive => 0,
            Life::Freed(_) => 1,
            Life::OutOfScope(_) | Life::Forgotten => 2,
        };
        self.words.extend([
            life,
            header.is_read_only.into(),
            header.is_elastic.into(),
            header.is_text.into(),
        ]);
        self.number(header.address.unwrap_or_default());
        self.word(machine, header.size);
        if machine.settings.trace.is_some() {
            self.words.extend(header.alias.words());
        }
        if header.life == Life::Alive {
            self.background(machine, &header.background);
        }
        header.life == Life::Alive
    }

    fn promise(&mut self, machine: &Machine, promise: &Rc<Promise>) {
        self.words.extend([5, promise.ty.0, promise.links, promise.role as u32]);
        self.value(machine, promise.count.map_or(Value::Unset, Value::from));
    }

    pub(super) fn background(&mut self, machine: &Machine, background: &Background) {
        self.bytes(machine, [background.fill]);
        self.number(background.layers().len() as u64);
        for layer in background.layers() {
            [layer.start, layer.length, layer.from].into_iter().for_each(|word| self.word(machine, word));
            self.placed_bytes(machine, &layer.image.bytes);
            self.background(machine, &layer.image.background);
        }
    }

    pub(super) fn contents(&mut self, machine: &Machine, id: ObjectId) {
        self.placed_bytes(machine, &machine.state.objects[id].written_bytes().collect::<Vec<_>>());
    }

    /// The clauses of the path condition at these positions.
    pub(super) fn clauses(&mut self, machine: &Machine, positions: &[usize]) {
        if !machine.settings.forgets_constraints {
            self.number(positions.len() as u64);
            positions.iter().for_each(|&position| self.term(machine, machine.solver.constraints()[position]));
        }
    }
}

/// Numbers things in the order in which they are first met.
pub(super) struct Numbering<T> {
    items: Vec<T>,
    numbers: FxHashMap<T, u32>,
}

impl<T> Default for Numbering<T> {
    fn default() -> Self {
        Self { items: Vec::new(), numbers: FxHashMap::default() }
    }
}

impl<T: Copy + Eq + Hash> Numbering<T> {
    /// The item's number, and whether it is new.
    fn number(&mut self, item: T) -> (u32, bool) {
        let next = self.items.len() as u32;
        let number = *self.numbers.entry(item).or_insert(next);
        if number == next {
            self.items.push(item);
        }
        (number, number == next)
    }

    pub(super) fn get(&self, item: T) -> Option<u32> {
        self.numbers.get(&item).copied()
    }

    pub(super) fn items(&self) -> &[T] {
        &self.items
    }

    pub(super) fn truncate(&mut self, count: usize) {
        for item in self.items.drain(count..) {
            self.numbers.remove(&item);
        }
    }
}
