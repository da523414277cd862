//! The table of shared terms. Equal terms have equal handles, and a term is always newer than its operands.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::facts::{self, Facts, KnownBits};
use crate::op::{BinaryOp, UnaryOp, mask};

/// Every term built so far. The constructors, such as [`Terms::binary`], simplify as they go.
pub struct Terms {
    entries: Vec<Entry>,
    handles: FxHashMap<(Node, u8), Term>,
    decimal_texts: FxHashMap<Term, Box<[Term]>>,
    /// How many more rewrites the running constructor may make; `None` between constructors.
    pub(crate) fuel: Option<u32>,
}

/// A bit-vector of 1 to 64 bits. Truth values have one bit, and floats are their IEEE 754 patterns.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Term(u32);

/// An input. The same index at two widths makes two symbols.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Symbol {
    pub index: u32,
    pub width: u8,
}

/// The top of a term, with operands of type `T`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Node<T = Term> {
    Constant(u64),
    Symbol(Symbol),
    Unary(UnaryOp, T),
    Binary(BinaryOp, T, T),
    Ite(T, T, T),
    Extract { of: T, low: u8 },
}

/// A node with the widths that it takes to compute it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Operation<T = Term> {
    pub node: Node<T>,
    pub width: u8,
    /// The width of the last operand.
    pub operand_width: u8,
}

struct Entry {
    operation: Operation,
    facts: Facts,
    support: Support,
    /// For a tree of ites over constants, its number of leaves (saturating); otherwise 0.
    constant_leaves: u8,
    is_decimal: bool,
}

/// The symbols below a term, as far as they fit in a word.
#[derive(Clone, Copy, PartialEq)]
enum Support {
    None,
    One(Term),
    Many,
}

impl Term {
    pub const FALSE: Self = Self(0);
    pub const TRUE: Self = Self(1);

    #[inline]
    pub const fn index(self) -> u32 {
        self.0
    }

    #[inline]
    pub const fn from_index(index: u32) -> Self {
        Self(index)
    }

    #[inline]
    pub(crate) const fn slot(self) -> usize {
        self.0 as usize
    }
}

impl<T: Copy> Node<T> {
    /// The operands, left to right.
    #[inline]
    pub fn children(self) -> impl Iterator<Item = T> {
        let operands = match self {
            Self::Constant(_) | Self::Symbol(_) => [None; 3],
            Self::Unary(_, a) | Self::Extract { of: a, .. } => [Some(a), None, None],
            Self::Binary(_, a, b) => [Some(a), Some(b), None],
            Self::Ite(c, a, b) => [Some(c), Some(a), Some(b)],
        };
        (0..3).map_while(move |position| operands[position])
    }

    pub(crate) fn map<U>(self, operand: impl Fn(T) -> U) -> Node<U> {
        match self {
            Self::Constant(value) => Node::Constant(value),
            Self::Symbol(symbol) => Node::Symbol(symbol),
            Self::Unary(op, a) => Node::Unary(op, operand(a)),
            Self::Binary(op, a, b) => Node::Binary(op, operand(a), operand(b)),
            Self::Ite(c, a, b) => Node::Ite(operand(c), operand(a), operand(b)),
            Self::Extract { of, low } => Node::Extract { of: operand(of), low },
        }
    }

    pub(crate) fn is_float(self) -> bool {
        match self {
            Self::Unary(op, _) => op.is_float(),
            Self::Binary(op, ..) => op.is_float(),
            _ => false,
        }
    }
}

impl<T: Copy> Operation<T> {
    /// The result, given the operands' values; `None` for a symbol.
    #[inline]
    pub(crate) fn compute(&self, value: impl Fn(T) -> u64) -> Option<u64> {
        Some(match self.node {
            Node::Constant(constant) => constant,
            Node::Symbol(_) => return None,
            Node::Unary(op, a) => op.apply(self.operand_width, self.width, value(a)),
            Node::Binary(op, a, b) => op.apply(self.operand_width, value(a), value(b)),
            Node::Ite(c, a, b) => value(if value(c) != 0 { a } else { b }),
            Node::Extract { of, low } => (value(of) >> low) & mask(self.width),
        })
    }
}

impl Default for Terms {
    fn default() -> Self {
        let mut terms = Self {
            entries: Vec::new(),
            handles: FxHashMap::default(),
            decimal_texts: FxHashMap::default(),
            fuel: None,
        };
        terms.constant(0, 1);
        terms.constant(1, 1);
        terms
    }
}

impl Terms {
    #[inline]
    pub fn node(&self, term: Term) -> Node {
        self.operation(term).node
    }

    #[inline]
    pub fn width(&self, term: Term) -> u8 {
        self.operation(term).width
    }

    /// A constant's value, zero-extended.
    #[inline]
    pub fn as_constant(&self, term: Term) -> Option<u64> {
        match self.node(term) {
            Node::Constant(value) => Some(value),
            _ => None,
        }
    }

    /// The number of terms; every handle's index is below it.
    #[expect(clippy::len_without_is_empty, reason = "the two truth values are always there")]
    pub fn len(&self) -> usize {
        self.entries.len()
    }

    /// Bounds that hold for all inputs.
    pub fn unsigned_range(&self, term: Term) -> (u64, u64) {
        self.facts(term).unsigned()
    }

    /// Bounds that hold for all inputs.
    pub fn signed_range(&self, term: Term) -> (i64, i64) {
        self.facts(term).signed()
    }

    /// The bits that are the same for all inputs.
    pub fn known_bits(&self, term: Term) -> KnownBits {
        self.facts(term).bits()
    }

    /// The symbols in a term, ascending.
    pub fn symbols(&self, term: Term) -> Vec<Symbol> {
        let mut seen = FxHashSet::default();
        let mut found = Vec::new();
        self.collect_symbols(term, &mut Vec::new(), |term| seen.insert(term), &mut found);
        let mut symbols: Vec<_> = found.into_iter().filter_map(|term| self.as_symbol(term)).collect();
        symbols.sort_unstable();
        symbols
    }

    /// The symbol in a term that has just one, in constant time.
    pub fn only_symbol(&self, term: Term) -> Option<Symbol> {
        match self.entries[term.slot()].support {
            Support::One(symbol) => self.as_symbol(symbol),
            Support::None | Support::Many => None,
        }
    }

    /// Says that `value` is the number that the bytes `text` spell in decimal, up to the first newline.
    /// Each byte is a symbol, or an ite whose then-side leads to one. A wrong hint costs only time.
    pub fn hint_decimal(&mut self, value: Term, text: &[Term]) {
        if self.node(value).children().next().is_some() && !self.is_decimal(value) {
            self.entries[value.slot()].is_decimal = true;
            self.decimal_texts.insert(value, text.into());
        }
    }

    /// The text that [`Terms::hint_decimal`] gave for a term.
    pub fn decimal_text(&self, value: Term) -> Option<&[Term]> {
        self.is_decimal(value).then(|| &*self.decimal_texts[&value])
    }

    /// The low `width` bits of `value`.
    pub fn constant(&mut self, value: u64, width: u8) -> Term {
        self.intern(Node::Constant(value & mask(width)), width)
    }

    pub fn truth(&self, value: bool) -> Term {
        if value { Term::TRUE } else { Term::FALSE }
    }

    pub fn symbol(&mut self, symbol: Symbol) -> Term {
        self.intern(Node::Symbol(symbol), symbol.width)
    }

    #[inline]
    pub(crate) fn operation(&self, term: Term) -> &Operation {
        &self.entries[term.slot()].operation
    }

    #[inline]
    pub(crate) fn facts(&self, term: Term) -> &Facts {
        &self.entries[term.slot()].facts
    }

    pub(crate) fn constant_leaves(&self, term: Term) -> u8 {
        self.entries[term.slot()].constant_leaves
    }

    pub(crate) fn is_decimal(&self, term: Term) -> bool {
        self.entries[term.slot()].is_decimal
    }

    pub(crate) fn as_symbol(&self, term: Term) -> Option<Symbol> {
        match self.node(term) {
            Node::Symbol(symbol) => Some(symbol),
            _ => None,
        }
    }

    /// The term with this node, if it was ever built.
    pub(crate) fn find(&self, node: Node, width: u8) -> Option<Term> {
        self.handles.get(&(node, width)).copied()
    }

    /// `b <= a` for `a < b` and the reverse, if it was ever built.
    pub(crate) fn find_opposite_order(&self, term: Term) -> Option<Term> {
        let Node::Binary(op, a, b) = self.node(term) else { return None };
        self.find(Node::Binary(op.opposite_order()?, b, a), 1)
            .filter(|&found| self.as_constant(found).is_none())
    }

    /// Appends the symbols below `root` for which `first_visit` holds. `pending` is scratch space.
    pub(crate) fn collect_symbols(
        &self,
        root: Term,
        pending: &mut Vec<Term>,
        mut first_visit: impl FnMut(Term) -> bool,
        found: &mut Vec<Term>,
    ) {
        pending.push(root);
        while let Some(term) = pending.pop() {
            match self.entries[term.slot()].support {
                Support::One(symbol) if first_visit(symbol) => found.push(symbol),
                Support::Many if first_visit(term) => pending.extend(self.node(term).children()),
                _ => {}
            }
        }
    }

    /// The term for a node as it stands, or a constant if the operands' facts leave only one value.
    pub(crate) fn intern(&mut self, node: Node, width: u8) -> Term {
        debug_assert!((1..=64).contains(&width));
        if let Some(term) = self.find(node, width) {
            return term;
        }
        let operand_width = node.children().last().map_or(width, |last| self.width(last));
        let operation = Operation { node, width, operand_width };
        let facts = facts::forward(&operation, |operand| self.facts(operand));
        let term = match facts.as_constant() {
            Some(value) if !matches!(node, Node::Constant(_)) => self.constant(value, width),
            _ => self.push(operation, facts),
        };
        self.handles.insert((node, width), term);
        term
    }

    fn push(&mut self, operation: Operation, facts: Facts) -> Term {
        assert!(self.entries.len() < 1 << 31, "the table of terms is full");
        let term = Term(self.entries.len() as u32);
        let support = match operation.node {
            Node::Symbol(_) => Support::One(term),
            node => node.children().fold(Support::None, |sum, operand| {
                match (sum, self.entries[operand.slot()].support) {
                    (Support::None, only) | (only, Support::None) => only,
                    (left, right) if left == right => left,
                    _ => Support::Many,
                }
            }),
        };
        let constant_leaves = match operation.node {
            Node::Constant(_) => 1,
            Node::Ite(_, a, b) => match (self.constant_leaves(a), self.constant_leaves(b)) {
                (0, _) | (_, 0) => 0,
                (left, right) => left.saturating_add(right),
            },
            _ => 0,
        };
        self.entries.push(Entry { operation, facts, support, constant_leaves, is_decimal: false });
        term
    }
}

/// A value for some of the terms, which can all be forgotten in constant time.
#[derive(Default)]
pub(crate) struct TermMap<V> {
    slots: Vec<(u64, V)>,
    clearings: u64,
}

impl<V: Copy + Default> TermMap<V> {
    #[inline]
    pub(crate) fn clear(&mut self) {
        self.clearings += 1;
    }

    #[inline]
    pub(crate) fn get(&self, term: Term) -> Option<V> {
        self.slots.get(term.slot()).filter(|slot| slot.0 > self.clearings).map(|slot| slot.1)
    }

    /// Returns whether the term had no value before.
    #[inline]
    pub(crate) fn insert(&mut self, term: Term, value: V) -> bool {
        if term.slot() >= self.slots.len() {
            self.slots.resize(term.slot() + 1, Default::default());
        }
        let (stamp, _) = std::mem::replace(&mut self.slots[term.slot()], (self.clearings + 1, value));
        stamp <= self.clearings
    }
}
