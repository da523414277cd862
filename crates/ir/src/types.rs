//! C types and their layout on x86-64 Linux.

use std::ops::Index;

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use crate::{Scalar, Table, id};

id!(pub TypeId);
id!(pub RecordId);

/// A type without its qualifiers, but for [`Signature::points_to_const`]. An enumeration is its underlying integer type.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    Void,
    Int(IntKind),
    Float(FloatKind),
    Pointer(TypeId),
    /// The length is missing where it is unspecified or variable.
    Array(TypeId, Option<u64>),
    Record(RecordId),
    Function(Signature),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum IntKind {
    Bool,
    Char,
    SignedChar,
    UnsignedChar,
    Short,
    UnsignedShort,
    Int,
    UnsignedInt,
    Long,
    UnsignedLong,
    LongLong,
    UnsignedLongLong,
}

impl IntKind {
    pub fn bits(self) -> u8 {
        match self {
            Self::Bool | Self::Char | Self::SignedChar | Self::UnsignedChar => 8,
            Self::Short | Self::UnsignedShort => 16,
            Self::Int | Self::UnsignedInt => 32,
            Self::Long | Self::UnsignedLong | Self::LongLong | Self::UnsignedLongLong => 64,
        }
    }

    pub fn is_signed(self) -> bool {
        matches!(self, Self::Char | Self::SignedChar | Self::Short | Self::Int | Self::Long | Self::LongLong)
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Bool => "_Bool",
            Self::Char => "char",
            Self::SignedChar => "signed char",
            Self::UnsignedChar => "unsigned char",
            Self::Short => "short",
            Self::UnsignedShort => "unsigned short",
            Self::Int => "int",
            Self::UnsignedInt => "unsigned int",
            Self::Long => "long",
            Self::UnsignedLong => "unsigned long",
            Self::LongLong => "long long",
            Self::UnsignedLongLong => "unsigned long long",
        }
    }

    pub fn scalar(self) -> Scalar {
        Scalar::Int { bits: self.bits(), signed: self.is_signed() }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum FloatKind {
    Float,
    Double,
    /// The 80-bit x87 format, stored in 16 bytes.
    LongDouble,
}

impl FloatKind {
    pub fn name(self) -> &'static str {
        match self {
            Self::Float => "float",
            Self::Double => "double",
            Self::LongDouble => "long double",
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Signature {
    pub result: TypeId,
    pub parameters: Vec<TypeId>,
    /// For each parameter, whether it points to something `const`.
    pub points_to_const: Vec<bool>,
    pub variadic: bool,
    /// False for `int f()`, which says nothing about the parameters.
    pub prototyped: bool,
}

/// A structure or union.
#[derive(Clone, Debug)]
pub struct Record {
    /// As a programmer would write it: `struct node`, or the typedef name of one without a tag.
    pub name: String,
    pub is_union: bool,
    pub fields: Vec<Field>,
    /// Missing while the type is incomplete.
    pub size: Option<u64>,
    pub align: u64,
}

#[derive(Clone, Debug)]
pub struct Field {
    /// Missing for an anonymous member.
    pub name: Option<String>,
    pub ty: TypeId,
    pub offset: u64,
    pub bits: Option<crate::BitField>,
}

/// All types of a program. Equal types have equal ids.
#[derive(Clone, Debug, Default)]
pub struct Types {
    types: IndexSet<Type, FxBuildHasher>,
    pub records: Table<RecordId, Record>,
    /// Of the types that `typedef` names, which are otherwise resolved.
    pub named_sizes: Vec<(String, u64)>,
}

impl Types {
    pub fn intern(&mut self, ty: Type) -> TypeId {
        TypeId(self.types.insert_full(ty).0 as u32)
    }

    /// The size in bytes, unless the type is incomplete, variable or too large to count.
    pub fn size(&self, ty: TypeId) -> Option<u64> {
        match &self[ty] {
            Type::Array(element, length) => self.size(*element)?.checked_mul((*length)?),
            Type::Record(record) => self.records[*record].size,
            _ => self.scalar(ty).map(Scalar::size),
        }
    }

    pub fn align(&self, ty: TypeId) -> u64 {
        match &self[ty] {
            Type::Array(element, _) => self.align(*element),
            Type::Record(record) => self.records[*record].align,
            _ => self.scalar(ty).map_or(1, Scalar::size),
        }
    }

    pub fn scalar(&self, ty: TypeId) -> Option<Scalar> {
        match self[ty] {
            Type::Int(kind) => Some(kind.scalar()),
            Type::Float(kind) => Some(Scalar::Float(kind)),
            Type::Pointer(_) => Some(Scalar::Pointer),
            _ => None,
        }
    }

    /// What a pointer points to, or what an array holds.
    pub fn element(&self, ty: TypeId) -> Option<TypeId> {
        match self[ty] {
            Type::Pointer(element) | Type::Array(element, _) => Some(element),
            _ => None,
        }
    }

    pub fn name(&self, ty: TypeId) -> String {
        self.declare(ty, "")
    }

    /// The C declaration of `name` with this type, without a semicolon.
    pub fn declare(&self, ty: TypeId, name: &str) -> String {
        let base = match &self[ty] {
            Type::Void => "void",
            Type::Int(kind) => kind.name(),
            Type::Float(kind) => kind.name(),
            Type::Record(record) => &self.records[*record].name,
            Type::Pointer(target) => {
                let binds_tighter = matches!(self[*target], Type::Array(..) | Type::Function(_));
                let inner = if binds_tighter { format!("(*{name})") } else { format!("*{name}") };
                return self.declare(*target, &inner);
            }
            Type::Array(element, length) => {
                let length = length.map(|length| length.to_string()).unwrap_or_default();
                return self.declare(*element, &format!("{name}[{length}]"));
            }
            Type::Function(signature) => {
                return self
                    .declare(signature.result, &format!("{name}({})", self.parameter_list(signature)));
            }
        };
        let space = if name.is_empty() || name.starts_with('[') { "" } else { " " };
        format!("{base}{space}{name}")
    }

    fn parameter_list(&self, signature: &Signature) -> String {
        let mut list: Vec<_> = signature.parameters.iter().map(|&ty| self.name(ty)).collect();
        list.extend(signature.variadic.then(|| "...".to_owned()));
        if list.is_empty() && signature.prototyped { "void".to_owned() } else { list.join(", ") }
    }
}

impl Index<TypeId> for Types {
    type Output = Type;

    fn index(&self, ty: TypeId) -> &Type {
        &self.types[ty.0 as usize]
    }
}
