//! Terms as C expressions over the inputs' names.
//!
//! What is printed is true as C on x86-64, where signed arithmetic wraps. A term has no sign and any width, so each
//! part is printed with its C type, and is cast wherever C's own conversions would give another value.

mod float;
mod integer;
mod number;
mod predicate;
#[cfg(test)]
mod tests;

use std::cell::{Cell, OnceCell};

use pathfold_ir::{FloatKind, IntKind, Scalar, Type};
use pathfold_smt::{Node, Symbol, Term};
use pathfold_state::{Happening, InputType, Values, Word};
use rustc_hash::FxHashMap;

use self::number::{Number, Phrase, Reading};
use crate::view::View;

const MOST_OPERATORS: u32 = 40;
/// A longer expression is shown to the first of these depths at which it fits, with ellipses for what lies deeper.
/// This also bounds the recursion.
const DEPTHS: [u32; 4] = [MOST_OPERATORS, 12, 6, 3];

pub(crate) struct Printer<'m> {
    values: &'m Values<'m>,
    /// Most of what is printed has no input in it.
    find_names: Box<dyn Fn() -> Names + 'm>,
    names: OnceCell<Names>,
    /// The operators and the levels that are left.
    budget: Cell<u32>,
    depth: Cell<u32>,
}

type Names = FxHashMap<Symbol, Name>;

struct Name {
    text: String,
    ty: InputType,
    /// Whether it is a character, or else the size of a string.
    is_text: bool,
    /// For a character of a string: that the string is long enough to have it.
    exists: Option<Term>,
}

impl View<'_, '_> {
    pub(crate) fn printer(&self) -> Printer<'_> {
        Printer::new(self, Box::new(|| self.input_names()))
    }

    /// Numbered from the second of a name on. A call that made an input is shortened.
    fn input_names(&self) -> Names {
        let (mut names, mut uses) = (Names::default(), FxHashMap::<&str, u32>::default());
        let types = &self.program.types;
        let guards = self.state.journal().iter().filter_map(|entry| match (&entry.what, entry.guard) {
            (Happening::Input(input), Word::Symbolic { term, .. })
                if input.ty == InputType::Int(IntKind::Char) =>
            {
                Some((input.symbol.filter(|_| input.name.ends_with(']'))?, term))
            }
            _ => None,
        });
        let guards: FxHashMap<_, _> = guards.collect();
        for (symbol, input) in self.inputs().filter_map(|input| Some((input.symbol?, input))) {
            names.entry(symbol).or_insert_with(|| {
                let count = uses.entry(&input.name).and_modify(|count| *count += 1).or_insert(1);
                let name = input.name.strip_prefix("__VERIFIER_").unwrap_or(&input.name);
                let name = if name.starts_with("nondet") { "input" } else { name.trim_end_matches("()") };
                let is_text = match input.ty {
                    InputType::Int(IntKind::UnsignedChar) => input.source.is_empty(),
                    InputType::Pointer(ty) => {
                        types.element(ty).is_some_and(|it| types[it] == Type::Int(IntKind::Char))
                    }
                    ty => ty == InputType::Int(IntKind::Char),
                };
                Name {
                    text: pathfold_wire::numbered(name, *count),
                    ty: input.ty,
                    is_text,
                    exists: guards.get(&symbol).copied(),
                }
            });
        }
        names
    }
}

impl<'m> Printer<'m> {
    fn new(values: &'m Values<'m>, find_names: Box<dyn Fn() -> Names + 'm>) -> Self {
        Self { values, find_names, names: OnceCell::new(), budget: Cell::new(0), depth: Cell::new(0) }
    }

    pub(crate) fn condition(&self, condition: Word) -> String {
        self.number(condition, Scalar::SIZE)
    }

    pub(crate) fn number(&self, word: Word, ty: Scalar) -> String {
        let reading = Reading { signed: ty.is_signed(), is_text: ty == IntKind::Char.scalar() };
        match (word, ty) {
            (Word::Known { bits, width }, Scalar::Float(_)) => {
                InputType::Float(if width == 32 { FloatKind::Float } else { FloatKind::Double }).spell(bits)
            }
            (Word::Known { bits, width }, _) => number::spelled(bits, width, reading),
            (Word::Symbolic { term, .. }, Scalar::Float(_)) => self.fitted(&|| self.float(term)),
            (Word::Symbolic { term, .. }, _) => self.fitted(&|| self.exact(term, reading).code),
        }
    }

    fn fitted(&self, print: &dyn Fn() -> Phrase) -> String {
        let mut text = String::new();
        for depth in DEPTHS {
            self.budget.set(MOST_OPERATORS);
            self.depth.set(depth);
            text = print().text;
            if self.budget.get() > 0 {
                break;
            }
        }
        text
    }

    /// What the program calls an input.
    pub(crate) fn name(&self, symbol: Symbol) -> String {
        self.input(symbol).map_or_else(|| format!("input{}", symbol.index), |name| name.text.clone())
    }

    /// What its symbol stands for. That of a pointer is a number of elements.
    pub(crate) fn symbol_name(&self, symbol: Symbol) -> String {
        match self.input(symbol) {
            Some(Name { text, ty: InputType::Pointer(_), .. }) => format!("size({text})"),
            _ => self.name(symbol),
        }
    }

    fn input(&self, symbol: Symbol) -> Option<&Name> {
        self.names.get_or_init(&self.find_names).get(&symbol)
    }

    /// A string's element is its character or else the terminator, and C has one name for both.
    fn node(&self, term: Term) -> Node {
        let node = self.plain_node(term);
        if let Node::Ite(condition, character, otherwise) = node
            && self.constant(otherwise) == Some(0)
            && let own @ Node::Symbol(symbol) = self.plain_node(character)
            && self.input(symbol).is_some_and(|name| name.exists == Some(condition))
        {
            return own;
        }
        node
    }

    fn plain_node(&self, term: Term) -> Node {
        self.values.terms().node(term)
    }

    fn width(&self, term: Term) -> u8 {
        self.values.terms().width(term)
    }

    fn constant(&self, term: Term) -> Option<u64> {
        self.values.terms().as_constant(term)
    }

    /// Prints an operator with its operands, unless there is no room for it.
    fn nested<T>(&self, print: &dyn Fn() -> T) -> Option<T> {
        let (budget, depth) = (self.budget.get().checked_sub(1)?, self.depth.get().checked_sub(1)?);
        self.budget.set(budget);
        self.depth.set(depth);
        let printed = print();
        self.depth.set(depth + 1);
        Some(printed)
    }

    /// An expression whose value is the term's, in this reading.
    fn exact(&self, term: Term, reading: Reading) -> Number {
        self.integer(term, reading).read_as(self.width(term), reading.signed)
    }

    /// How the term reads where the context does not say, going by its first input.
    fn natural(&self, term: Term) -> Reading {
        let (width, input) = (self.width(term), self.first_symbol(term).and_then(|it| self.input(it)));
        let signed = match input.map(|input| input.ty) {
            _ if !matches!(width, 8 | 16 | 32 | 64) => false,
            Some(InputType::Int(kind)) => kind.is_signed() || kind.bits() < width.min(32),
            Some(InputType::Pointer(_)) => false,
            _ => true,
        };
        let is_byte = width == 8 && !matches!(self.node(term), Node::Binary(..));
        Reading { signed, is_text: is_byte && input.is_some_and(|input| input.is_text) }
    }

    /// The leftmost input, among the values and not the conditions.
    fn first_symbol(&self, mut term: Term) -> Option<Symbol> {
        for _ in 0..MOST_OPERATORS {
            term = match self.node(term) {
                Node::Symbol(symbol) => return Some(symbol),
                Node::Constant(_) => return None,
                Node::Binary(op, ..) if op.is_predicate() => return None,
                Node::Unary(_, inner) | Node::Extract { of: inner, .. } => inner,
                Node::Binary(_, first, second) | Node::Ite(_, first, second) => {
                    if self.constant(first).is_some() { second } else { first }
                }
            };
        }
        None
    }
}
