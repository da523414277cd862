//! What a path has taken in and put out. Only witnesses and pictures are read from it, so no key holds it.

use std::rc::Rc;

use pathfold_ir::{FloatKind, IntKind, Scalar, Span, TypeId, Types};
use pathfold_smt::{Symbol, sign_extend};
use pathfold_wire::Stop;

use crate::{LazyPointer, ObjectId, Word};

/// One thing that happened.
#[derive(Clone)]
pub struct JournalEntry {
    /// The inputs on which it happened.
    pub guard: Word,
    pub what: Happening,
}

#[derive(Clone)]
pub enum Happening {
    Input(Rc<Input>),
    /// Names a symbol that is reported only as part of a stream's bytes.
    Hidden(Rc<Input>),
    Rest(Rc<Rest>),
    Stdin(Text),
    /// An input file is opened as this stream. Its value is all the bytes that follow for the stream.
    File(ObjectId, Rc<str>),
    FileBytes(ObjectId, Text),
    Output(Text),
    Switch(Rc<Switch>),
}

/// One thread's turn ends, and another's begins.
pub struct Switch {
    pub from: usize,
    pub at: Span,
    pub stop: Stop,
    /// Those of the path so far.
    pub operations: u64,
    /// Whether the next turn begins with a wake-up that nobody has signalled.
    pub is_spurious: bool,
}

pub struct Input {
    pub name: String,
    pub ty: InputType,
    pub source: String,
    pub value: Word,
    pub symbol: Option<Symbol>,
    /// Whether it says that the usual thing happened, which a witness need not list.
    pub is_usual: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum InputType {
    Int(IntKind),
    Float(FloatKind),
    /// Its value is the number of elements that it points to.
    Pointer(TypeId),
    /// The same for one that is not null, even if it points to none.
    Array(TypeId),
}

impl InputType {
    /// A NaN keeps its bits, so that it replays exactly.
    pub fn spell(self, bits: u64) -> String {
        match self {
            Self::Int(kind) if kind.is_signed() => sign_extend(bits, kind.bits()).to_string(),
            Self::Array(_) if bits == 0 => pathfold_wire::Input::EMPTY.to_owned(),
            Self::Int(_) | Self::Pointer(_) | Self::Array(_) => bits.to_string(),
            Self::Float(FloatKind::Float) if !f32::from_bits(bits as u32).is_nan() => {
                format!("{:?}", f32::from_bits(bits as u32))
            }
            Self::Float(FloatKind::Double) if !f64::from_bits(bits).is_nan() => {
                format!("{:?}", f64::from_bits(bits))
            }
            Self::Float(_) => format!("nan({bits:#x})"),
        }
    }

    pub fn name(self, types: &Types) -> String {
        match self {
            Self::Int(kind) => kind.name().to_owned(),
            Self::Float(kind) => kind.name().to_owned(),
            Self::Pointer(ty) | Self::Array(ty) => types.name(ty),
        }
    }

    pub fn scalar(self) -> Scalar {
        match self {
            Self::Int(kind) => kind.scalar(),
            Self::Float(kind) => Scalar::Float(kind),
            Self::Pointer(_) | Self::Array(_) => Scalar::SIZE,
        }
    }
}

type Spell = Rc<dyn Fn(&[u64]) -> Vec<u8>>;

/// Bytes that are spelled out only once the inputs are known.
#[derive(Clone)]
pub struct Text {
    pub words: Rc<[Word]>,
    spell: Spell,
    /// In a comparison: the output before it is the reference's, and is no longer shown.
    pub is_divider: bool,
}

impl Text {
    /// `spell` is given the values of `words`.
    pub fn new(words: Vec<Word>, spell: impl Fn(&[u64]) -> Vec<u8> + 'static) -> Self {
        Self { words: words.into(), spell: Rc::new(spell), is_divider: false }
    }

    pub fn spell(&self, values: &[u64]) -> Vec<u8> {
        (self.spell)(values)
    }
}

/// Describes an input that is about to be made.
#[derive(Clone, Copy)]
pub struct Ask<'a> {
    pub name: &'a str,
    /// The function that gives it, or `parameter`, `global` or `uninitialized`.
    pub source: &'a str,
    /// The inputs on which the program asks for it.
    pub guard: Word,
}

impl<'a> Ask<'a> {
    pub fn new(name: &'a str, source: &'a str) -> Self {
        Self { name, source, guard: Word::TRUE }
    }
}

/// The elements of an input that were not made, which a witness fills in.
pub struct Rest {
    pub lazy: Rc<LazyPointer>,
    /// Missing for the characters of a string.
    pub element: Option<TypeId>,
    pub made: u64,
    pub count: Word,
    /// The size of the array that holds a string, if it has one. A witness then lists the terminator.
    pub room: Option<Word>,
}
