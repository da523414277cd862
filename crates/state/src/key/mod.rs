//! Writing parts of a state as words, so that two states can be compared in full and up to renaming.
//!
//! Symbols and objects are numbered in the order in which they are met. Equal words therefore mean that the
//! parts are the same under a one-to-one renaming.

mod header;

use indexmap::IndexSet;
use pathfold_ir::Span;
use pathfold_smt::{Node, Symbol, Term};
use rustc_hash::FxBuildHasher;

use crate::{Background, Byte, Compound, CompoundId, ObjectId, Pointer, State, Value, Values, Word};

pub struct Key {
    words: Vec<u32>,
    pub symbols: Numbering<Symbol>,
    pub objects: Numbering<ObjectId>,
    /// Symbols and objects below these are the same on both paths, and stand for themselves.
    shared_symbols: u32,
    shared_objects: u32,
    terms: Numbering<Term>,
    compounds: Numbering<CompoundId>,
    is_plain: bool,
}

/// Every item starts with one of these, which fixes what follows. So no two states share their words.
#[derive(Clone, Copy)]
enum Tag {
    Unset,
    Unknown,
    Background,
    Known,
    Term,
    Pointer,
    Compound,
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
    Lazy,
    NextByte,
}

impl Key {
    pub fn new(shared_symbols: u32, shared_objects: u32) -> Self {
        let (symbols, objects, terms, compounds) = Default::default();
        Self {
            words: Vec::new(),
            symbols,
            objects,
            shared_symbols,
            shared_objects,
            terms,
            compounds,
            is_plain: true,
        }
    }

    pub fn words(&self) -> &[u32] {
        &self.words
    }

    /// Starts new words, under the same renaming.
    pub fn clear(&mut self) {
        self.words.clear();
        self.terms.clear();
        self.compounds.clear();
        self.is_plain = true;
    }

    /// Whether the words are the same under any renaming.
    pub fn is_plain(&self) -> bool {
        self.is_plain
    }

    pub fn is_shared(&self, object: ObjectId) -> bool {
        object.0 < self.shared_objects
    }

    pub fn number(&mut self, number: u64) {
        self.words.extend([number as u32, (number >> 32) as u32]);
    }

    pub fn extend(&mut self, words: impl IntoIterator<Item = u32>) {
        self.words.extend(words);
    }

    fn tag(&mut self, tag: Tag, detail: u32) {
        self.words.push(tag as u32 | detail << 8);
    }

    pub fn span(&mut self, span: Span) {
        self.words.extend([span.file.0, span.start]);
    }

    pub fn object(&mut self, object: ObjectId) {
        let (tag, number) = if self.is_shared(object) {
            (Tag::Shared, object.0)
        } else {
            self.is_plain = false;
            (Tag::Renamed, self.objects.insert_full(object).0 as u32)
        };
        self.words.extend([tag as u32, number]);
    }

    pub fn word(&mut self, values: &Values, word: Word) {
        match word {
            Word::Known { bits, width } => {
                self.tag(Tag::Known, width.into());
                self.number(bits);
            }
            Word::Symbolic { term, .. } => self.term(values, term),
        }
    }

    pub fn term(&mut self, values: &Values, term: Term) {
        let terms = values.terms();
        let mut pending = vec![term];
        while let Some(term) = pending.pop() {
            let (number, is_new) = self.terms.insert_full(term);
            if !is_new {
                self.words.extend([Tag::Seen as u32, number as u32]);
                continue;
            }
            let (node, width) = (terms.node(term), u32::from(terms.width(term)));
            match node {
                Node::Constant(bits) => {
                    self.tag(Tag::Known, width);
                    self.number(bits);
                }
                Node::Symbol(symbol) => {
                    self.is_plain = false;
                    let (number, _) = self.symbols.insert_full(symbol);
                    let is_shared = symbol.index < self.shared_symbols;
                    self.tag(if is_shared { Tag::Shared } else { Tag::Renamed }, width);
                    self.words.push(if is_shared { symbol.index } else { number as u32 });
                }
                Node::Unary(op, _) => self.tag(Tag::Unary, width | op.code() << 8),
                Node::Binary(op, ..) => self.tag(Tag::Binary, width | (op as u32) << 8),
                Node::Ite(..) => self.tag(Tag::Ite, width),
                Node::Extract { low, .. } => self.tag(Tag::Extract, width | u32::from(low) << 8),
            }
            pending.extend(node.children());
        }
    }

    pub fn value(&mut self, values: &Values, value: Value) {
        let mut pending = Vec::new();
        let mut next = Some(value);
        while let Some(value) = next {
            match value {
                Value::Unset => self.tag(Tag::Unset, 0),
                Value::Unknown => self.tag(Tag::Unknown, 0),
                Value::Known(bits) => self.word(values, Word::size(bits)),
                Value::Symbolic(term) => {
                    self.tag(Tag::Term, 0);
                    self.term(values, term);
                }
                Value::Pointer(pointer) => self.pointer(values, pointer),
                Value::Compound(id) => self.compound(values, id, &mut pending),
            }
            next = pending.pop();
        }
    }

    fn pointer(&mut self, values: &Values, pointer: Pointer) {
        self.tag(Tag::Pointer, values.windows(pointer).count() as u32);
        self.object(pointer.object);
        self.word(values, values.offset_of(pointer));
        for window in values.windows(pointer) {
            self.word(values, window.start);
            self.number(window.member.size);
            self.number(window.member.trailing_in.unwrap_or_default());
        }
    }

    fn compound(&mut self, values: &Values, id: CompoundId, parts: &mut Vec<Value>) {
        let (number, is_new) = self.compounds.insert_full(id);
        if !is_new {
            return self.words.extend([Tag::Compound as u32, number as u32]);
        }
        match values.compound(id) {
            Compound::Partial(number) => {
                self.tag(Tag::Partial, 0);
                self.word(values, number.bits);
                self.word(values, number.unset);
            }
            Compound::Either { condition, then, otherwise, width } => {
                self.tag(Tag::Either, width.into());
                self.term(values, condition);
                parts.extend([then, otherwise]);
            }
            Compound::Bytes(bytes) => {
                self.tag(Tag::Bytes, bytes.len() as u32);
                self.words.extend(bytes.iter().map(|byte| u32::from(byte.source().1)));
                parts.extend(bytes.iter().map(|byte| byte.source().0));
            }
            Compound::LongDouble(bits) => {
                self.tag(Tag::LongDouble, 0);
                self.number(bits as u64);
                self.number((bits >> 64) as u64);
            }
            Compound::Lazy(object) => {
                self.tag(Tag::Lazy, 0);
                self.object(object);
            }
        }
    }

    /// The reader must know how many bytes follow.
    pub fn bytes(&mut self, values: &Values, bytes: impl IntoIterator<Item = Byte>) {
        let mut expected = None;
        for byte in bytes {
            let (whole, index) = byte.source();
            match byte {
                Byte::Background => self.tag(Tag::Background, 0),
                Byte::Unset => self.tag(Tag::Unset, 0),
                Byte::Unknown => self.tag(Tag::Unknown, 0),
                Byte::Known(byte) => self.tag(Tag::Known, byte.into()),
                _ if expected == Some((whole, index)) => self.tag(Tag::NextByte, 0),
                _ => {
                    self.tag(Tag::Bytes, index.into());
                    self.value(values, whole);
                }
            }
            expected = Some((whole, index + 1));
        }
    }

    pub fn placed_bytes(&mut self, values: &Values, bytes: &[(u64, Byte)]) {
        let runs: Vec<_> = bytes.chunk_by(|a, b| a.0 + 1 == b.0).collect();
        self.number(runs.len() as u64);
        for run in runs {
            self.number(run[0].0);
            self.number(run.len() as u64);
            self.bytes(values, run.iter().map(|&(_, byte)| byte));
        }
    }

    pub fn background(&mut self, values: &Values, background: &Background) {
        self.bytes(values, [background.fill]);
        self.number(background.layers().len() as u64);
        for layer in background.layers() {
            [layer.start, layer.length, layer.from].into_iter().for_each(|word| self.word(values, word));
            self.placed_bytes(values, &layer.image.bytes);
            self.background(values, &layer.image.background);
        }
    }

    pub fn contents(&mut self, values: &Values, state: &State, id: ObjectId) {
        self.placed_bytes(values, &state[id].written_bytes().collect::<Vec<_>>());
    }

    pub fn clauses(&mut self, values: &Values, clauses: impl ExactSizeIterator<Item = Term>) {
        self.number(clauses.len() as u64);
        clauses.for_each(|clause| self.term(values, clause));
    }
}

/// Numbers things in the order in which they are first met.
type Numbering<T> = IndexSet<T, FxBuildHasher>;
