//! C types as the checker needs them: with qualifiers, variable lengths, and the types that are not modelled.

use std::cell::Cell;
use std::fmt;
use std::num::NonZeroU32;

use bumpalo::Bump;
use pathfold_ir::{BitField, FloatKind, IntKind, Scalar};

use crate::tree::LocalId;

#[derive(Clone, Copy)]
pub(crate) struct Ty<'a> {
    pub(crate) shape: Shape<'a>,
    /// An array has those of its elements.
    pub(crate) qualifiers: Qualifiers,
    /// The logarithm of the alignment that a declaration asks for.
    pub(crate) align_shift: Option<u8>,
    /// Tells enumerations apart, though each is compatible with its integer type.
    pub(crate) enumeration: Option<NonZeroU32>,
    /// How deep and how large the type is when spelled out. Typedefs can double it on each line.
    pub(crate) depth: u32,
    pub(crate) weight: u32,
}

#[derive(Clone, Copy)]
pub(crate) enum Shape<'a> {
    Void,
    Int(IntKind),
    Float(FloatKind),
    Pointer(&'a Ty<'a>),
    Array(&'a Array<'a>),
    Record(&'a Record<'a>),
    Function(&'a Signature<'a>),
    Opaque(&'a Opaque),
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Qualifiers {
    pub(crate) is_const: bool,
    pub(crate) is_volatile: bool,
    pub(crate) is_atomic: bool,
}

pub(crate) struct Array<'a> {
    pub(crate) element: Ty<'a>,
    pub(crate) length: Length,
    /// Whether the length follows `static`.
    pub(crate) is_minimum: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Length {
    Unknown,
    Fixed(u64),
    /// Held by a hidden `size_t` variable.
    Variable(LocalId),
}

pub(crate) struct Signature<'a> {
    pub(crate) result: Ty<'a>,
    pub(crate) parameters: &'a [Ty<'a>],
    pub(crate) is_variadic: bool,
    pub(crate) is_prototype: bool,
}

pub(crate) struct Record<'a> {
    pub(crate) name: Cell<&'a str>,
    pub(crate) is_union: bool,
    pub(crate) is_built_in: bool,
    pub(crate) layout: Cell<Option<Layout<'a>>>,
}

#[derive(Clone, Copy)]
pub(crate) struct Layout<'a> {
    /// Without the unnamed bit-fields.
    pub(crate) members: &'a [Member<'a>],
    /// In order, each name and the member that has or holds it.
    pub(crate) names: &'a [(&'a str, usize)],
    pub(crate) size: u64,
    pub(crate) align: u64,
    /// Of records inside records.
    pub(crate) depth: u32,
}

#[derive(Clone, Copy)]
pub(crate) struct Member<'a> {
    pub(crate) name: Option<&'a str>,
    pub(crate) ty: Ty<'a>,
    pub(crate) offset: u64,
    pub(crate) bits: Option<BitField>,
}

/// A type that is no scalar to the engine. Only the values of `__int128` are modelled.
pub(crate) struct Opaque {
    pub(crate) name: &'static str,
    pub(crate) size: u64,
    pub(crate) align: u64,
}

const INT128: Opaque = Opaque { name: "__int128", size: 16, align: 16 };
const UNSIGNED_INT128: Opaque = Opaque { name: "unsigned __int128", ..INT128 };

impl Opaque {
    /// Whether an integer of 128 bits is signed. Nothing for any other type.
    pub(crate) fn wide_sign(&self) -> Option<bool> {
        self.name.ends_with(INT128.name).then_some(self.name == INT128.name)
    }
}

impl Shape<'_> {
    pub(crate) const fn wide(is_signed: bool) -> Self {
        Self::Opaque(if is_signed { &INT128 } else { &UNSIGNED_INT128 })
    }
}

impl Qualifiers {
    pub(crate) const NONE: Self = Self { is_const: false, is_volatile: false, is_atomic: false };

    pub(crate) fn add(&mut self, word: &str) {
        self.is_const |= matches!(word, "const" | "constexpr");
        self.is_volatile |= word == "volatile";
        self.is_atomic |= word == "_Atomic";
    }
}

impl<'a> Ty<'a> {
    pub(crate) const VOID: Self = Self::new(Shape::Void);
    pub(crate) const INT: Self = Self::int(IntKind::Int);
    pub(crate) const LONG: Self = Self::int(IntKind::Long);
    pub(crate) const SIZE: Self = Self::int(IntKind::UnsignedLong);

    pub(crate) const fn new(shape: Shape<'a>) -> Self {
        Self {
            shape,
            qualifiers: Qualifiers::NONE,
            align_shift: None,
            enumeration: None,
            depth: 0,
            weight: 1,
        }
    }

    pub(crate) const fn int(kind: IntKind) -> Self {
        Self::new(Shape::Int(kind))
    }

    fn derived(self, shape: Shape<'a>) -> Self {
        Self { depth: self.depth + 1, weight: self.weight, ..Self::new(shape) }
    }

    pub(crate) fn pointer(self, arena: &'a Bump) -> Self {
        self.derived(Shape::Pointer(arena.alloc(self)))
    }

    pub(crate) fn array(self, length: Length, arena: &'a Bump) -> Self {
        let array = arena.alloc(Array { element: self.unqualified(), length, is_minimum: false });
        self.derived(Shape::Array(array)).qualified(self.qualifiers)
    }

    pub(crate) fn function(signature: Signature<'a>, arena: &'a Bump) -> Self {
        let mut ty = signature.result;
        for parameter in signature.parameters {
            ty.depth = ty.depth.max(parameter.depth);
            ty.weight = ty.weight.saturating_add(parameter.weight);
        }
        ty.derived(Shape::Function(arena.alloc(signature)))
    }

    pub(crate) fn qualified(mut self, more: Qualifiers) -> Self {
        self.qualifiers.is_const |= more.is_const;
        self.qualifiers.is_volatile |= more.is_volatile;
        self.qualifiers.is_atomic |= more.is_atomic;
        self
    }

    pub(crate) fn unqualified(self) -> Self {
        Self { qualifiers: Qualifiers::NONE, ..self }
    }

    pub(crate) fn scalar(self) -> Option<Scalar> {
        match self.shape {
            Shape::Int(kind) => Some(kind.scalar()),
            Shape::Float(kind) => Some(Scalar::Float(kind)),
            Shape::Pointer(_) => Some(Scalar::Pointer),
            _ => None,
        }
    }

    pub(crate) fn is_void(self) -> bool {
        matches!(self.shape, Shape::Void)
    }

    pub(crate) fn is_bool(self) -> bool {
        matches!(self.shape, Shape::Int(IntKind::Bool))
    }

    pub(crate) fn is_integer(self) -> bool {
        matches!(self.shape, Shape::Int(_))
    }

    pub(crate) fn is_arithmetic(self) -> bool {
        matches!(self.shape, Shape::Int(_) | Shape::Float(_))
    }

    pub(crate) fn is_pointer(self) -> bool {
        self.pointee().is_some()
    }

    pub(crate) fn pointee(self) -> Option<Self> {
        if let Shape::Pointer(target) = self.shape { Some(*target) } else { None }
    }

    /// The element type and length of an array.
    pub(crate) fn elements(self) -> Option<(Self, Length)> {
        let Shape::Array(array) = self.shape else { return None };
        Some((array.element.qualified(self.qualifiers), array.length))
    }

    pub(crate) fn record(self) -> Option<&'a Record<'a>> {
        if let Shape::Record(record) = self.shape { Some(record) } else { None }
    }

    pub(crate) fn layout(self) -> Option<Layout<'a>> {
        self.record()?.layout.get()
    }

    pub(crate) fn signature(self) -> Option<&'a Signature<'a>> {
        if let Shape::Function(signature) = self.shape { Some(signature) } else { None }
    }

    pub(crate) fn wide_sign(self) -> Option<bool> {
        if let Shape::Opaque(opaque) = self.shape { opaque.wide_sign() } else { None }
    }

    /// What is not modelled about the values of this type.
    pub(crate) fn unsupported(self) -> Option<&'static str> {
        if let Shape::Opaque(opaque) = self.shape { Some(opaque.name) } else { None }
    }

    /// Missing for an incomplete type, a function and a variable-length array.
    pub(crate) fn size(self) -> Option<u64> {
        match self.shape {
            Shape::Array(&Array { element, length: Length::Fixed(length), .. }) => {
                Some(element.size()?.saturating_mul(length))
            }
            Shape::Record(record) => Some(record.layout.get()?.size),
            Shape::Opaque(opaque) => Some(opaque.size),
            _ => self.scalar().map(Scalar::size),
        }
    }

    pub(crate) fn align(self) -> u64 {
        match (self.align_shift, self.shape) {
            (Some(shift), _) => 1 << shift,
            (_, Shape::Array(array)) => array.element.align(),
            (_, Shape::Record(record)) => record.layout.get().map_or(1, |layout| layout.align),
            (_, Shape::Opaque(opaque)) => opaque.align,
            _ => self.size().unwrap_or(1),
        }
    }

    pub(crate) fn has_variable_size(self) -> bool {
        self.elements().is_some_and(|(element, length)| match length {
            Length::Unknown => false,
            Length::Fixed(_) => element.has_variable_size(),
            Length::Variable(_) => true,
        })
    }

    /// Compatibility (C17 6.2.7), the outermost qualifiers aside.
    pub(crate) fn matches(self, other: Self) -> bool {
        match (self.shape, other.shape) {
            (Shape::Void, Shape::Void) => true,
            (Shape::Int(own), Shape::Int(others)) => {
                own == others && self.enumeration.zip(other.enumeration).is_none_or(|(a, b)| a == b)
            }
            (Shape::Float(one), Shape::Float(other)) => one == other,
            (Shape::Pointer(one), Shape::Pointer(other)) => {
                one.qualifiers == other.qualifiers && one.matches(*other)
            }
            (Shape::Array(one), Shape::Array(other)) => {
                let differ =
                    matches!((one.length, other.length), (Length::Fixed(a), Length::Fixed(b)) if a != b);
                !differ && one.element.matches(other.element)
            }
            (Shape::Record(one), Shape::Record(other)) => {
                std::ptr::eq(one, other) || (one.is_built_in && other.is_built_in && one.name == other.name)
            }
            (Shape::Function(one), Shape::Function(other)) => one.matches(other),
            (Shape::Opaque(one), Shape::Opaque(other)) => one.name == other.name && one.size == other.size,
            _ => false,
        }
    }

    fn declare(self, inner: &str) -> String {
        let Qualifiers { is_const, is_volatile, is_atomic } = self.qualifiers;
        let qualifiers = [(is_const, "const "), (is_volatile, "volatile "), (is_atomic, "_Atomic ")]
            .map(|(is, word)| if is { word } else { "" })
            .concat();
        let base = match self.shape {
            Shape::Void => "void",
            Shape::Int(kind) => kind.name(),
            Shape::Float(kind) => kind.name(),
            Shape::Record(record) => record.name.get(),
            Shape::Opaque(opaque) => opaque.name,
            Shape::Pointer(target) => {
                let pointer = format!("*{qualifiers}{inner}");
                let needs_parentheses = matches!(target.shape, Shape::Array(_) | Shape::Function(_));
                return target.declare(&if needs_parentheses { format!("({pointer})") } else { pointer });
            }
            Shape::Array(array) => {
                let length =
                    if let Length::Fixed(length) = array.length { length.to_string() } else { String::new() };
                return array.element.qualified(self.qualifiers).declare(&format!("{inner}[{length}]"));
            }
            Shape::Function(signature) => {
                let mut list: Vec<_> = signature.parameters.iter().map(Ty::to_string).collect();
                list.extend(signature.is_variadic.then(|| "...".to_owned()));
                list.extend((list.is_empty() && signature.is_prototype).then(|| "void".to_owned()));
                return signature.result.declare(&format!("{inner}({})", list.join(", ")));
            }
        };
        let space = if inner.starts_with('[') { "" } else { " " };
        format!("{qualifiers}{base}{space}{inner}")
    }
}

impl fmt::Display for Ty<'_> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(self.declare("").trim_end())
    }
}

impl Signature<'_> {
    fn matches(&self, other: &Self) -> bool {
        let parameters_match = self.is_variadic == other.is_variadic
            && self.parameters.len() == other.parameters.len()
            && self.parameters.iter().zip(other.parameters).all(|(one, other)| one.matches(*other));
        self.result.matches(other.result) && (parameters_match || !self.is_prototype || !other.is_prototype)
    }
}

impl Layout<'_> {
    /// The indices that lead to a member through anonymous ones, the innermost first.
    pub(crate) fn path_to(&self, name: &str) -> Option<Vec<usize>> {
        let (_, index) = self.names[self.names.binary_search_by_key(&name, |&(name, _)| name).ok()?];
        let member = &self.members[index];
        let mut path = if member.name.is_some() { Vec::new() } else { member.ty.layout()?.path_to(name)? };
        path.push(index);
        Some(path)
    }
}
